import type { HeightfieldDesc, ShapeDesc, ShapeSource } from './desc/shape.js';
import { DrystoneError, checkKeys, checkObject, relabel } from './error.js';
import { itemFromJson, toJson } from './json.js';
import type { Bits, Bounds, Vec3 } from './math.js';
import { Made, Resource } from './resource.js';
import { isTypedArray } from './wire/arguments.js';
import { type Call, call } from './wire/call.js';

/** The field that holds most of a descriptor's data, for the types that have one. */
const LONG_LISTS: Record<string, string | undefined> = {
  convex: 'points',
  trimesh: 'vertices',
  heightfield: 'heights',
};

/** @internal Whether a descriptor holds its data in a typed array. */
export function hasLongLists(desc: Record<string, unknown>): boolean {
  return typeof desc.type === 'string' && isTypedArray(desc[LONG_LISTS[desc.type] ?? '']);
}

/** Triangles, as a renderer takes them. */
export interface Triangles {
  /** Three numbers for each vertex. */
  vertices: Float32Array;
  /** Three for each triangle, counter-clockwise from outside. */
  indices: Uint32Array;
}

/**
 * A shape that is built once, and that bodies and queries in any world can share. A plain descriptor does wherever a
 * shape does, so you need this only to save building one again, or to draw one.
 */
export class Shape extends Resource {
  constructor(desc: ShapeDesc);
  /** @internal */
  constructor(made: Made);
  constructor(desc: ShapeDesc | Made) {
    super(desc instanceof Made ? desc.id : build(desc), 'shape');
  }

  /** Loads what `toBytes` gave, without building its meshes or hulls again. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer): Shape {
    return new Shape(new Made(call('Shape.fromBytes').bytes(bytes, 'bytes').run().whole()));
  }

  #call(name: string): Call {
    return call(name).raw(this.use(name));
  }

  /** The type of its descriptor. */
  get type(): ShapeDesc['type'] {
    return this.#call('Shape.type').run().text() as ShapeDesc['type'];
  }

  /** In m³. Open meshes, heightfields and planes have none. */
  get volume(): number {
    return this.#call('Shape.volume').run().number();
  }

  /** The box around it. */
  bounds(): Bounds {
    return this.#call('Shape.bounds').run().bounds();
  }

  /** In its own frame. */
  centerOfMass(): Vec3 {
    return this.#call('Shape.centerOfMass').run().vector();
  }

  /** The descriptor that builds it. */
  desc(): ShapeDesc {
    return (itemFromJson(this.#call('Shape.desc').run().text(), 'bodies') as { shape: ShapeDesc }).shape;
  }

  /** Its surface, for drawing. What is round has 48 sides, and a plane is a square 1 km wide. */
  mesh(): Triangles {
    const results = this.#call('Shape.mesh').run();
    return { vertices: new Float32Array(results.flat(3)), indices: new Uint32Array(results.flat(3)) };
  }

  /** The built shape as bytes, which load faster than it is built. They are the same on every platform. */
  toBytes(): Uint8Array {
    return this.#call('Shape.toBytes').run().bytes().slice();
  }
}

function build(desc: ShapeDesc): number {
  const name = 'new Shape';
  checkObject(name, '', desc);
  const rest: Record<string, unknown> = { ...desc };
  const take = (field: string, width: number): ArrayLike<number> | undefined => {
    const list = rest[field];
    if (!isTypedArray(list)) return undefined;
    if (list.length % width !== 0) {
      throw new DrystoneError('invalid', name, field, `has ${list.length} numbers, which is no multiple of ${width}`);
    }
    rest[field] = [];
    return list;
  };
  const field = LONG_LISTS[desc.type] ?? '';
  const values = take(field, desc.type === 'heightfield' ? 1 : 3);
  const indices = take('indices', 3);
  const json = toJson(name, rest);
  const request = call(name).text(json);
  if (request.has(values)) request.numbers(values, field);
  if (request.has(indices)) request.wholes(indices, 'indices');
  return request.run().whole();
}

/** @internal Hands `use` the number of a shape, which is built just for that if it is a descriptor. */
export function withShape<T>(name: string, source: ShapeSource, use: (id: number) => T): T {
  if (source instanceof Shape) return use(source.use(name, 'shape'));
  let shape: Shape;
  try {
    shape = new Shape(source);
  } catch (error) {
    throw relabel(error, name, 'shape');
  }
  try {
    return use(shape.use(name));
  } finally {
    shape.dispose();
  }
}

/** What `generateHeightfield` makes. */
export interface TerrainOptions {
  /** The samples along each side. */
  size: number;
  /** Between samples, in metres. By default 1. */
  spacing?: number;
  /** Of the first octave, in metres. By default 1. */
  amplitude?: number;
  /** Of the first octave, in cycles per metre. By default 4 cycles across the field. */
  frequency?: number;
  /** How many layers of noise are summed. By default 4. */
  octaves?: number;
  /** The factor from each octave's frequency to the next one's. By default 2. */
  lacunarity?: number;
  /** The factor from each octave's amplitude to the next one's. By default 0.5. */
  gain?: number;
  /** By default `psrd`. The hills of `simplex` are a little smaller. */
  noise?: 'psrd' | 'simplex';
  /** Chooses the landscape. By default 0. */
  seed?: Bits;
  /** The x and z of the field's centre in that landscape, for making it tile by tile. */
  center?: readonly [x: number, z: number];
}

const TERRAIN_NUMBERS = ['spacing', 'amplitude', 'lacunarity', 'gain'] as const;

/** Makes hills from noise. The same options give the same heights on every machine. */
export function generateHeightfield(options: TerrainOptions): HeightfieldDesc & { heights: Float32Array } {
  const request = call('generateHeightfield');
  const others = ['size', 'frequency', 'octaves', 'noise', 'seed', 'center'];
  checkKeys(request.name, 'options', options, [...TERRAIN_NUMBERS, ...others]);
  const { size, spacing = 1, noise = 'psrd', seed = 0, center = [0, 0] } = options;
  request.whole(size, 'size');
  for (const field of TERRAIN_NUMBERS) request.optionalNumber(options[field], field);
  request.optionalWhole(options.octaves, 'octaves').choice(noise, 'noise', ['psrd', 'simplex']);
  request.optionalNumber(options.frequency, 'frequency').bits(seed, 'seed').components(center, 'center', 2, false);
  const heights = new Float32Array(request.run().flat(1));
  return { type: 'heightfield', heights, sampleCount: size, scale: [spacing, 1, spacing] };
}

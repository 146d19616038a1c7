import { checkKeys } from './error.js';
import type { Vec3Like } from './math.js';
import { call } from './wire/call.js';
import type { World } from './world.js';

/** What the debug lines show. */
export interface DebugOptions {
  /** The colliders' edges, the wheels, the water's surface and the wind. By default shown. */
  shapes?: boolean;
  /** The colliders' bounds. By default not shown. */
  bounds?: boolean;
  /** The normals at points of contact. By default shown. */
  contacts?: boolean;
  /** The joints, couplings, pulleys and paths. By default shown. */
  joints?: boolean;
  /** The dynamic bodies' centres of mass. By default not shown. */
  centersOfMass?: boolean;
  /** The length of normals and axes, in metres. By default 0.25. */
  markerSize?: number;
  /** Is subtracted from every position, for a camera that is far from the world's origin. */
  origin?: Vec3Like;
  /** Only what reaches into this box is shown. It is given from `origin`. */
  region?: { minimum: Vec3Like; maximum: Vec3Like };
}

/** Line segments, with two vertices each. */
export interface DebugLines {
  /** Three numbers for each vertex. */
  positions: Float32Array;
  /** The red, green and blue of each vertex, in sRGB from 0 to 255. */
  colors: Uint8Array;
}

const SWITCHES = ['shapes', 'bounds', 'contacts', 'joints', 'centersOfMass'] as const;

/** @internal The numbers that each line has: its ends, and its colour as 0xRRGGBB. */
export const LINE_WIDTH = 7;

/** @internal A view of the lines, which lasts until the next call. */
export function rawLines(world: World, options: DebugOptions): Float64Array {
  const request = call('World.debugLines', world);
  checkKeys(request.name, 'options', options, [...SWITCHES, 'markerSize', 'origin', 'region']);
  for (const field of SWITCHES) request.optionalBoolean(options[field], field);
  request.optionalNumber(options.markerSize, 'markerSize').optionalVector(options.origin, 'origin');
  const { region } = options;
  if (request.has(region))
    request.vector(region.minimum, 'region.minimum', true).vector(region.maximum, 'region.maximum', true);
  return request.run().flat(LINE_WIDTH);
}

/** @internal */
export function debugLines(world: World, options: DebugOptions): DebugLines {
  const lines = rawLines(world, options);
  const count = lines.length / LINE_WIDTH;
  const [positions, colors] = [new Float32Array(6 * count), new Uint8Array(6 * count)];
  for (let line = 0; line < count; line++) {
    for (let part = 0; part < 6; part++) {
      positions[6 * line + part] = lines[LINE_WIDTH * line + part];
      colors[6 * line + part] = lines[LINE_WIDTH * line + 6] >> (16 - 8 * (part % 3));
    }
  }
  return { positions, colors };
}

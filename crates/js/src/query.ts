// The options and results of rays, sweeps and overlaps.

import { Body } from './body.js';
import { Collider } from './collider.js';
import { DrystoneError, checkFunction, checkKeys } from './error.js';
import { putHandles } from './handle.js';
import type { Bits, QuatLike, Vec3, Vec3Like } from './math.js';
import { idOf } from './resource.js';
import { Snapshot } from './snapshot.js';
import type { Call } from './wire/call.js';
import type { Results } from './wire/results.js';
import type { World } from './world.js';

/** What a query sees. */
export interface QueryOptions {
  /** It sees only what is in one of these layers. By default all. */
  collidesWith?: Bits;
  /** It passes over whatever is in one of these layers. By default none. */
  ignores?: Bits;
  /** Whether it sees sensors. By default it does not. */
  sensors?: boolean;
  /** Bodies that it passes over. */
  exclude?: readonly Body[];
  /** A test that colliders must pass too. It cannot call the engine. */
  filter?: (candidate: { body: Body; collider: Collider; userData: Bits }) => boolean;
  /** Asks about the world as it was in this snapshot, as a server does to allow for a player's lag. */
  at?: Snapshot;
}

/** The options of a ray, a sweep, or a search for the closest point. */
export interface CastOptions extends QueryOptions {
  /** In metres. By default there is no end. */
  maximumDistance?: number;
}

/** The options of an overlap. */
export interface OverlapOptions extends QueryOptions {
  /** Whether it lists every child of a compound that it touches. By default it lists each collider once. */
  everyChild?: boolean;
}

/** The option of the queries that take a shape. */
export interface ShapeOptions {
  /** Of the shape. */
  rotation?: QuatLike;
}

/** A collider that a query found. */
export interface Overlap {
  body: Body;
  collider: Collider;
  /** The index of the compound's child, or 0 if there is no compound. */
  child: number;
  /** That child's `userData`. */
  childUserData: number;
}

/** A place on a collider that something touches. */
export interface Touch extends Overlap {
  /** The index of the mesh's or heightfield's material there. */
  material: number | undefined;
  /** On the collider's surface, in the world. */
  point: Vec3;
  /** Unit length, out of the collider. */
  normal: Vec3;
}

/** Where a ray or a sweep met a collider. */
export interface Hit extends Touch {
  /** On a mesh, the triangle's index. On a heightfield, twice the quad's index, plus 0 or 1. */
  triangle: number | undefined;
  /** From the start, in metres. */
  distance: number;
  /** Whether the query starts inside the collider. The distance is then 0. */
  inside: boolean;
  /** How far along the normal a shape or a point that starts inside must go to be clear. */
  depth: number;
}

const COMMON = ['collidesWith', 'ignores', 'sensors', 'exclude', 'filter', 'at'];
/** @internal The options that each sort of query knows. */
export const KEYS = {
  cast: [...COMMON, 'maximumDistance'],
  castShape: [...COMMON, 'maximumDistance', 'rotation'],
  overlap: [...COMMON, 'everyChild'],
  overlapShape: [...COMMON, 'everyChild', 'rotation'],
};

type AnyOptions = CastOptions & OverlapOptions & ShapeOptions;

/** @internal The engine's queries find nothing for a bad value. Here that is an error. */
export function putDirection(request: Call, direction: Vec3Like): Call {
  request.vector(direction, 'direction');
  if (request.lastLength(3) > 0) return request;
  throw new DrystoneError('invalid', request.name, 'direction', 'must have a length above 0');
}

/** @internal */
export function putRotation(request: Call, options: ShapeOptions | undefined): Call {
  const length = request.quaternion(options?.rotation ?? [0, 0, 0, 1], 'rotation').lastLength(4);
  if (Math.abs(length - 1) < 0.05) return request;
  throw new DrystoneError('invalid', request.name, 'rotation', `must have a length of 1, but has ${length}`);
}

/** @internal Writes the options, which come last, and makes the query. */
export function ask(world: World, request: Call, keys: readonly string[], options: AnyOptions = {}): Results {
  const { name } = request;
  checkKeys(name, 'options', options, keys);
  const { collidesWith = -1, ignores = 0, sensors = false, everyChild = false, exclude, filter, at } = options;
  if (keys.includes('maximumDistance')) request.distance(options.maximumDistance ?? Infinity, 'maximumDistance');
  request.bits(collidesWith, 'collidesWith').bits(ignores, 'ignores');
  request.boolean(sensors, 'sensors').boolean(everyChild, 'everyChild');
  if (request.has(exclude)) putHandles(request, exclude, 'exclude', Body, world);
  if (request.has(filter)) checkFunction(name, 'filter', filter);
  if (request.has(at)) request.raw(idOf(name, 'at', at, Snapshot, 'a Snapshot'));
  if (!filter) return request.run();
  return request.runWith({
    filter(results, answer) {
      const [body, collider] = [world.objects.read(Body, results), world.objects.read(Collider, results)];
      const isSeen = filter({ body, collider, userData: results.bits() });
      answer().raw(isSeen ? 1 : 0);
    },
  });
}

/** @internal */
export function readOverlap(world: World, results: Results): Overlap {
  const [body, collider] = [world.objects.read(Body, results), world.objects.read(Collider, results)];
  return { body, collider, child: results.whole(), childUserData: results.whole() };
}

/** @internal */
export function readTouch(world: World, results: Results): Touch {
  const overlap = readOverlap(world, results);
  return Object.assign(overlap, {
    material: results.optionalWhole(),
    point: results.vector(),
    normal: results.vector(),
  });
}

/** @internal */
export function readHit(world: World, results: Results): Hit {
  return {
    body: world.objects.read(Body, results),
    collider: world.objects.read(Collider, results),
    child: results.whole(),
    childUserData: results.whole(),
    triangle: results.optionalWhole(),
    material: results.optionalWhole(),
    distance: results.number(),
    point: results.vector(),
    normal: results.vector(),
    inside: results.boolean(),
    depth: results.number(),
  };
}

/** @internal */
export function readOptionalHit(world: World, results: Results): Hit | undefined {
  return results.boolean() ? readHit(world, results) : undefined;
}

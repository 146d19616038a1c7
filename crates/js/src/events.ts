// Events and contacts.

import { Body } from './body.js';
import { Collider } from './collider.js';
import { Joint } from './joint.js';
import type { Bits, Vec3 } from './math.js';
import type { Results } from './wire/results.js';
import type { World } from './world.js';

/** One side of a contact or an overlap. Its body and collider may have been removed since. */
export interface Side {
  body: Body;
  collider: Collider;
  /** The collider's user data, or else the body's. */
  userData: Bits;
  /** The index of the compound's child that touches, or 0 if there is no compound. Sensor events have none. */
  child: number | undefined;
  /** That child's `userData`. */
  childUserData: number | undefined;
  /** The triangle of a mesh or a heightfield that touches. */
  triangle: number | undefined;
}

/** Where and how hard two colliders met. */
export interface Impact {
  /** In the world. */
  point: Vec3;
  /** Unit length, from the first side to the second. */
  normal: Vec3;
  /** How fast they were closing along the normal, in m/s. */
  approachSpeed: number;
  /** Along the normal, in N·s. */
  impulse: number;
  /** The index of the mesh's or heightfield's material that was touched. */
  material: number | undefined;
}

/** Something that happened in a step. `step` is the world's `stepCount` after that step. */
export type PhysicsEvent = { step: number } & (
  | ({
      /** Two colliders started to touch; or they hit at their `minimumHitSpeed`, even if they touched already. */
      type: 'begin' | 'hit';
      first: Side;
      second: Side;
    } & Impact)
  | {
      /** Two colliders stopped touching. Falling asleep ends nothing. */
      type: 'end';
      first: Side;
      second: Side;
    }
  | {
      /** A collider started or stopped overlapping a sensor. */
      type: 'enter' | 'exit';
      sensor: Side;
      other: Side;
    }
  | { type: 'sleep' | 'wake'; body: Body }
  | {
      /** A joint went over its break force or torque, and is now disabled. */
      type: 'break';
      joint: Joint;
      /** The bodies of its ends. `undefined` is the world. */
      bodies: [Body | undefined, Body | undefined];
    }
);

/** An area where two colliders touch. */
export interface Contact {
  first: Side;
  second: Side;
  /** Unit length, from the first side to the second. */
  normal: Vec3;
  /** What the first side put on the second, friction included, in N. */
  force: Vec3;
  /** The index of the mesh's or heightfield's material that is touched. */
  material: number | undefined;
  /** One to four points in the world, each with the gap there in metres, which is negative in overlap. */
  points: { position: Vec3; separation: number }[];
}

/** In the order of `wasm/calls/events.rs`. */
const TYPES = ['begin', 'hit', 'end', 'enter', 'exit', 'sleep', 'wake', 'break'] as const;

/** @internal */
export function readSide(world: World, results: Results): Side {
  const body = world.objects.read(Body, results);
  const collider = world.objects.read(Collider, results);
  const userData = results.bits();
  const child = results.optionalWhole();
  const childUserData = child === undefined ? undefined : results.whole();
  return { body, collider, userData, child, childUserData, triangle: results.optionalWhole() };
}

/** @internal There is none for a kind that this release of the package does not know. */
export function readEvent(world: World, results: Results): PhysicsEvent | undefined {
  const type = TYPES.at(results.whole());
  const step = results.count();
  const { objects } = world;
  switch (type) {
    case 'begin':
    case 'hit':
      return {
        type,
        step,
        first: readSide(world, results),
        second: readSide(world, results),
        point: results.vector(),
        normal: results.vector(),
        approachSpeed: results.number(),
        impulse: results.number(),
        material: results.optionalWhole(),
      };
    case 'end':
      return { type, step, first: readSide(world, results), second: readSide(world, results) };
    case 'enter':
    case 'exit':
      return { type, step, sensor: readSide(world, results), other: readSide(world, results) };
    case 'sleep':
    case 'wake':
      return { type, step, body: objects.read(Body, results) };
    case 'break': {
      const joint = objects.read(Joint, results);
      return { type, step, joint, bodies: [objects.readOptional(Body, results), objects.readOptional(Body, results)] };
    }
    default:
      return undefined;
  }
}

/** @internal */
export function readEvents(world: World, results: Results): PhysicsEvent[] {
  return results.list(() => readEvent(world, results)).filter((event) => event !== undefined);
}

/** @internal */
export function readContacts(world: World, results: Results): Contact[] {
  return results.list(() => ({
    first: readSide(world, results),
    second: readSide(world, results),
    normal: results.vector(),
    force: results.vector(),
    material: results.optionalWhole(),
    points: results.list(() => ({ position: results.vector(), separation: results.number() })),
  }));
}

// A world file in the terms of the other engines, with Drystone's defaults filled in.

import { parseWorldFile, refuse } from './world-file.js';
import type { FileBody, FileJoint, Rotation, Shape, Vector } from './world-file.js';

export const TIME_STEP = 1 / 60;
export const FRICTION = 0.5;
export const ORIGIN: Vector = [0, 0, 0];
export const IDENTITY: Rotation = [0, 0, 0, 1];

export interface Body extends Required<Omit<FileBody, 'shape' | 'mass' | 'collidesWith'>> {
  /** Bodies that name one shape share the object. */
  shape: Shape;
  /** Overrides the density. */
  mass?: number;
  collides: boolean;
}

/** A ball joint, or a hinge about the bodies' X. */
export interface Joint {
  bodies: [number, number];
  /** In each body's frame. */
  anchors: [Vector, Vector];
  hinge?: { range?: [number, number]; motor?: { speed: number; damping: number; torque: number } };
}

export interface Scene {
  gravity: Vector;
  sleeping: boolean;
  bodies: Body[];
  joints: Joint[];
}

function readBody({ shape, collidesWith, ...rest }: FileBody, shapes: Record<string, Shape>): Body {
  return {
    type: 'dynamic',
    position: ORIGIN,
    rotation: IDENTITY,
    velocity: ORIGIN,
    angularVelocity: ORIGIN,
    density: 1000,
    asleep: false,
    ...rest,
    shape: typeof shape === 'string' ? (shapes[shape] ?? refuse(`the missing shape "${shape}"`)) : shape,
    collides: collidesWith !== 0,
  };
}

function readJoint({ first, second, limits = [], drives = [] }: FileJoint): Joint {
  const joint: Joint = {
    bodies: [first.body, second.body],
    anchors: [first.position ?? ORIGIN, second.position ?? ORIGIN],
  };
  const kinds = limits.map(({ axes, angular, minimum, maximum }) => {
    const isLocked = minimum === 0 && maximum === 0;
    return `${isLocked ? 'locked' : 'limited'} ${angular ? 'about' : 'along'} ${axes.join('')}`;
  });
  const [point, axis, range] = ['locked along 012', 'locked about 12', 'limited about 0'];
  const has = (...expected: string[]) => kinds.length === expected.length && expected.every((k) => kinds.includes(k));
  if (has(point) && drives.length === 0) return joint;
  if (!has(point, axis) && !has(point, axis, range)) refuse('a joint other than a ball joint or a hinge about X');

  joint.hinge = {};
  const limit = limits[kinds.indexOf(range)];
  if (limit) joint.hinge.range = [finite(limit.minimum, "a hinge's range"), finite(limit.maximum, "a hinge's range")];
  for (const { axis, angular, velocityTarget = 0, damping = 0, maximumForce } of drives) {
    if (drives.length > 1 || axis !== 0 || !angular) refuse('a drive other than the motor of a hinge');
    joint.hinge.motor = { speed: velocityTarget, damping, torque: finite(maximumForce, "a motor's torque") };
  }
  return joint;
}

function finite(value: number | undefined, what: string): number {
  return typeof value === 'number' ? value : refuse(`${what} without a bound`);
}

export function readScene(text: string): Scene {
  const { settings, shapes = {}, bodies, joints = [] } = parseWorldFile(text);
  return {
    gravity: settings?.gravity ?? [0, -9.81, 0],
    sleeping: settings?.sleeping ?? true,
    bodies: bodies.map((body) => readBody(body, shapes)),
    joints: joints.map(readJoint),
  };
}

/** A heightfield's numbers of columns and rows. */
export function gridSize(sampleCount: number | [number, number]): [number, number] {
  return typeof sampleCount === 'number' ? [sampleCount, sampleCount] : sampleCount;
}

// Handing a scene's collisions to the callbacks of their bodies.

import type { Object3D } from 'three';
import { Body } from '../body.js';
import { type PhysicsEvent, readEvent } from '../events.js';
import type { Vec3 } from '../math.js';
import { call } from '../wire/call.js';
import type { World } from '../world.js';
import { ObjectBody } from './body.js';

/** The mesh of a body that a node stands for. */
export type PartOf = (body: ObjectBody, node: number) => Object3D;

/** Reads all that is due before it calls anything, since a callback may remove bodies. */
export function dispatchCollisions(name: string, world: World, partOf: PartOf): void {
  const listens = (index: number) => world.objects.some(Body, index, hasListeners);
  const results = call(name, world).run('Physics.collisionBodies');
  const wanted: number[] = [];
  for (let at = 0, count = results.whole(); at < count; at++) {
    const [first, second] = [results.whole(), results.whole()];
    if (listens(first) || listens(second)) wanted.push(at);
  }
  const due = wanted.flatMap((at) => {
    const one = call(name, world).raw(at).run('Physics.collision');
    const nodes = [one.whole(), one.whole()];
    const event = readEvent(world, one);
    return event ? callsFor(event, nodes, partOf) : [];
  });
  const errors: unknown[] = [];
  for (const callback of due) {
    try {
      callback();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}

function hasListeners(body: Body): boolean {
  return body instanceof ObjectBody && body.listeners !== undefined;
}

function callsFor(event: PhysicsEvent, nodes: number[], partOf: PartOf): (() => void)[] {
  if (event.type === 'sleep' || event.type === 'wake' || event.type === 'break') return [];
  const sides = 'sensor' in event ? [event.sensor, event.other] : 'first' in event ? [event.first, event.second] : [];
  const bodies = sides.map((side) => side.body).filter((body) => body instanceof ObjectBody);
  if (bodies.length < 2) return [];
  const parts = bodies.map((body, side) => partOf(body, nodes[side]));
  const { type } = event;
  return bodies.flatMap((body, side) => {
    const collision = { body, other: bodies[1 - side], part: parts[side], otherPart: parts[1 - side] };
    if ('normal' in event) {
      const { point, approachSpeed, impulse, material } = event;
      const normal = event.normal.map((part) => (side === 0 ? part : 0 - part)) as Vec3;
      Object.assign(collision, { point: [...point], normal, approachSpeed, impulse, material });
    }
    return (body.listeners?.[type] ?? []).map((listener) => () => {
      // An earlier callback may have taken this one off.
      if (body.listeners?.[type]?.includes(listener)) listener(collision);
    });
  });
}

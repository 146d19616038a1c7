// Reading many poses at once.

import { Body } from './body.js';
import { wrongType } from './error.js';
import { putHandles } from './handle.js';
import { call } from './wire/call.js';
import type { Results } from './wire/results.js';
import type { World } from './world.js';

/** A `Float32Array` or a `Float64Array`. The type is as wide as that of the arrays of three's attributes. */
export type NumberArray = ArrayBufferView & { [index: number]: number };

/** The engine gives each body's position, rotation and scale. */
const STRIDE = 10;

function read(
  name: string,
  world: World,
  bodies: readonly Body[],
  out: unknown,
  width: number,
  drawn: boolean,
): Results {
  const request = putHandles(call(name, world), bodies, 'bodies', Body, world);
  if (!(out instanceof Float32Array || out instanceof Float64Array) || out.length < width * bodies.length) {
    throw wrongType(name, 'out', `a Float32Array or Float64Array with room for ${width * bodies.length} numbers`, out);
  }
  return request.raw(drawn ? 1 : 0).run('World.readPoses');
}

export function readPoses(world: World, bodies: readonly Body[], out: NumberArray): void {
  const { at, module } = read('World.readPoses', world, bodies, out, 7, false);
  for (let body = 0; body < bodies.length; body++) {
    for (let part = 0; part < 7; part++) out[7 * body + part] = module.doubles[at + STRIDE * body + part];
  }
}

export function readMatrices(world: World, bodies: readonly Body[], out: NumberArray): void {
  const { at: start, module } = read('World.readMatrices', world, bodies, out, 16, true);
  const { doubles } = module;
  for (let body = 0; body < bodies.length; body++) {
    const at = start + STRIDE * body;
    const to = 16 * body;
    const x = doubles[at + 3];
    const y = doubles[at + 4];
    const z = doubles[at + 5];
    const w = doubles[at + 6];
    // The columns of a unit quaternion's rotation matrix, each times its scale.
    out[to] = (1 - 2 * (y * y + z * z)) * doubles[at + 7];
    out[to + 1] = 2 * (x * y + w * z) * doubles[at + 7];
    out[to + 2] = 2 * (x * z - w * y) * doubles[at + 7];
    out[to + 4] = 2 * (x * y - w * z) * doubles[at + 8];
    out[to + 5] = (1 - 2 * (x * x + z * z)) * doubles[at + 8];
    out[to + 6] = 2 * (y * z + w * x) * doubles[at + 8];
    out[to + 8] = 2 * (x * z + w * y) * doubles[at + 9];
    out[to + 9] = 2 * (y * z - w * x) * doubles[at + 9];
    out[to + 10] = (1 - 2 * (x * x + y * y)) * doubles[at + 9];
    for (let axis = 0; axis < 3; axis++) {
      out[to + 4 * axis + 3] = 0;
      out[to + 12 + axis] = doubles[at + axis];
    }
    out[to + 15] = 1;
  }
}

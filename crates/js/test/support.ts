import assert from 'node:assert/strict';
import { type Body, type BodyDesc, DrystoneError, type ErrorCode, type Vec3Like, World, init } from 'drystone';

await init();

export const GRAVITY = 9.81;

export function near(actual: number | ArrayLike<number>, expected: number | ArrayLike<number>, tolerance = 1e-4): void {
  const [got, wanted] = [actual, expected].map((value) => (typeof value === 'number' ? [value] : Array.from(value)));
  const isNear = got.length === wanted.length && got.every((value, at) => Math.abs(value - wanted[at]) <= tolerance);
  assert.ok(isNear, `${got.join(', ')} is not within ${tolerance} of ${wanted.join(', ')}`);
}

/** Checks that some work is refused with a code, and with a message that matches. */
export function refuses(work: () => unknown, code: ErrorCode, message: RegExp): void {
  assert.throws(work, (error) => {
    assert.ok(error instanceof DrystoneError, String(error));
    assert.match(error.message, message);
    assert.equal(error.code, code);
    return true;
  });
}

/** For what the types rule out, and a program in plain JavaScript can still pass. */
export function bad(value: unknown): never {
  return value as never;
}

export function run(stepper: { step(): void }, steps: number): void {
  for (let step = 0; step < steps; step++) stepper.step();
}

/** A world whose ground is at y = 0. */
export function withFloor(): { world: World; floor: Body } {
  const world = new World();
  return { world, floor: world.addBody({ name: 'floor', type: 'static', shape: { type: 'plane' } }) };
}

export function ball(position: Vec3Like, more: BodyDesc = {}): BodyDesc {
  return { shape: { type: 'sphere', radius: 0.5 }, position, ...more };
}

export function cube(position: Vec3Like, more: BodyDesc = {}): BodyDesc {
  return { shape: { type: 'box', size: 1 }, position, ...more };
}

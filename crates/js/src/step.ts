// Stepping, and the callbacks of a step.

import { DrystoneError, checkFunction, checkKeys } from './error.js';
import { type Side, readSide } from './events.js';
import type { Vec3, Vec3Like } from './math.js';
import type { Arguments } from './wire/arguments.js';
import { call } from './wire/call.js';
import type { Results } from './wire/results.js';
import type { World } from './world.js';

/** A contact that is about to be solved. Change the fields that are not read-only. */
export interface ContactEdit {
  /** A side that asked for the hook. */
  readonly first: Side;
  readonly second: Side;
  /** The deepest point, in the world. */
  readonly point: Vec3;
  /** Unit length, from the first side to the second. */
  readonly normal: Vec3;
  /** The gap there, in metres. It is negative in overlap. */
  readonly separation: number;
  /** The second side's velocity there, less the first's, in m/s. */
  readonly relativeVelocity: Vec3;
  /** The index of the mesh's or heightfield's material that is touched. */
  readonly material: number | undefined;
  /** Of the two sides combined. */
  friction: number;
  /** Of the two sides combined. */
  restitution: number;
  /** The velocity at which the first side's surface runs like a belt, in m/s along the world's axes. */
  surfaceVelocity: Vec3Like;
  /** Set it to false, and the two pass through each other. */
  enabled: boolean;
}

/** The callbacks of a step. If one throws, the steps go on without callbacks, and the call then throws that. */
export interface StepOptions {
  /** Is called before each step. Forces last one step, so they belong here. It can change the world. */
  beforeStep?: () => void;
  /** Can drop or change each contact of the colliders that have `contactHook` set. It cannot call the engine. */
  contactHook?: (contact: ContactEdit) => void;
}

const OPTIONS = ['beforeStep', 'contactHook'] as const;

/** @internal Refuses what would pull the world from under a step that is running. */
export function checkIdle(world: World, name: string): void {
  if (!world.isStepping) return;
  call(name, world);
  throw new DrystoneError('state', name, '', 'cannot be called inside beforeStep');
}

/** @internal Takes one step, or the steps that fit in some seconds. */
export function advance(world: World, name: string, options: StepOptions | undefined, seconds?: number): Results {
  checkIdle(world, name);
  const request = call(name, world);
  if (options !== undefined) {
    checkKeys(name, 'options', options, OPTIONS);
    for (const field of OPTIONS) if (options[field] !== undefined) checkFunction(name, field, options[field]);
  }
  if (request.has(options?.beforeStep)) request.raw(world.use(name));
  request.has(options?.contactHook);
  if (name.endsWith('update')) request.distance(seconds as number, 'seconds');
  if (options === undefined) return request.run();

  world.isStepping = true;
  try {
    return request.runWith(callbacksOf(world, options));
  } finally {
    world.isStepping = false;
  }
}

function callbacksOf(world: World, { beforeStep, contactHook }: StepOptions) {
  return {
    beforeStep: () => beforeStep?.(),
    contactHook(results: Results, answer: () => Arguments) {
      // Sealed, so that a slip in a field's name throws.
      const contact: ContactEdit = Object.seal({
        first: readSide(world, results),
        second: readSide(world, results),
        point: results.vector(),
        normal: results.vector(),
        separation: results.number(),
        relativeVelocity: results.vector(),
        material: results.optionalWhole(),
        friction: results.number(),
        restitution: results.number(),
        surfaceVelocity: results.vector(),
        enabled: true,
      });
      contactHook?.(contact);
      answer()
        .raw(1)
        .boolean(contact.enabled, 'contact.enabled')
        .number(contact.friction, 'contact.friction')
        .number(contact.restitution, 'contact.restitution')
        .vector(contact.surfaceVelocity, 'contact.surfaceVelocity');
    },
  };
}

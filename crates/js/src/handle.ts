import { DrystoneError, wrongType } from './error.js';
import { type Call, call } from './wire/call.js';
import type { World } from './world.js';

/** No handle has this. */
const NO_GENERATION = 2 ** 32 - 1;

/** @internal A class of handles. */
export interface HandleType<T extends Handle> {
  new (world: World, slot: number, generation: number): T;
  /** Its name, which a minifier cannot change. */
  readonly kind: string;
}

/**
 * Something in a world. A world gives the same object each time, so `===` and `Map` work. After a removal its methods
 * throw an error with the code `stale`, until a restore brings it back.
 */
export abstract class Handle {
  /** The world that it is in. */
  readonly world: World;
  /** A small number that nothing else of its kind in the world has. It is used again after a removal. */
  readonly index: number;
  /** @internal Tells it from others that have had its index. */
  readonly generation: number;
  /** @internal Where its world keeps the objects of its kind. */
  home: { readonly slots: readonly (Handle | undefined)[] } | undefined;

  /** @internal */
  constructor(world: World, index: number, generation: number) {
    this.world = world;
    this.index = index;
    this.generation = generation;
  }

  /** Whether it is still in its world. */
  get exists(): boolean {
    return (
      !this.world.disposed &&
      this.call(`${kindOf(this)}.exists`)
        .run()
        .boolean()
    );
  }

  /** Takes it out of its world. */
  remove(): void {
    this.call(`${kindOf(this)}.remove`).run();
  }

  /** For `JSON.stringify`, which three's `clone` calls on `userData`. It would otherwise write out the whole world. */
  toJSON(): { kind: string; index: number } {
    return { kind: kindOf(this), index: this.index };
  }

  /** @internal After a restore the engine issues handles again. An object from before must not reach their new owners. */
  get sentGeneration(): number {
    const latest = this.home?.slots[this.index];
    return latest && (latest === this || latest.generation > this.generation) ? this.generation : NO_GENERATION;
  }

  /** @internal Whether the engine has anything under its index and generation. */
  get isIssued(): boolean {
    return call(`${kindOf(this)}.exists`, this.world)
      .raw(this.index)
      .raw(this.generation)
      .run()
      .boolean();
  }

  /** @internal Comes before a call that depends on where it is. */
  sendEdits(_name: string): void {}

  /** @internal */
  call(name: string): Call {
    return call(name, this.world).raw(this.index).raw(this.sentGeneration);
  }
}

function kindOf(handle: Handle): string {
  return (handle.constructor as HandleType<Handle>).kind;
}

/** @internal Checks that a value is a handle of some type, in some world. */
export function checkHandle(name: string, field: string, value: unknown, type: HandleType<Handle>, world: World): void {
  if (!(value instanceof type)) throw wrongType(name, field, `a ${type.kind}`, value);
  if (value.world !== world) throw new DrystoneError('invalid', name, field, 'is of another world');
}

/** @internal */
export function putHandle(request: Call, value: Handle, field: string, type: HandleType<Handle>, world: World): Call {
  checkHandle(request.name, field, value, type, world);
  return request.raw(value.index).raw(value.sentGeneration);
}

/** @internal */
export function putHandles(
  request: Call,
  values: readonly Handle[],
  field: string,
  type: HandleType<Handle>,
  world: World,
): Call {
  if (!Array.isArray(values as unknown)) throw wrongType(request.name, field, 'a list', values);
  let at = request.reserve(2 * values.length);
  const { doubles } = request.module;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (!(value instanceof type) || value.world !== world) {
      checkHandle(request.name, `${field}[${index}]`, value, type, world);
    }
    doubles[at++] = value.index;
    doubles[at++] = value.sentGeneration;
  }
  return request;
}

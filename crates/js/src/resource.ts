/// <reference lib="esnext.disposable" preserve="true" />

import { DrystoneError, wrongType } from './error.js';
import { call, engine } from './wire/call.js';

function free(id: number): void {
  call('dispose').raw(id).run();
}

const collected = new FinalizationRegistry(free);

/** @internal Passed to a constructor in place of its usual argument, for what the module has already made. */
export class Made {
  constructor(readonly id: number) {}
}

/**
 * Something that holds memory in the engine. That is freed some time after the object is garbage, or at once by
 * `dispose`. The collector does not see the engine's memory, so dispose of what you make in every frame.
 */
export abstract class Resource {
  readonly #id: number;
  readonly #noun: string;
  #isDisposed = false;
  #crash: string | undefined;

  /** @internal */
  protected constructor(id: number, noun: string) {
    this.#id = id;
    this.#noun = noun;
    collected.register(this, id, this);
  }

  /** Whether `dispose` has been called. */
  get disposed(): boolean {
    return this.#isDisposed;
  }

  /** Frees its memory now. Any later use of it throws. Disposing of it again does nothing. */
  dispose(): void {
    if (this.#isDisposed) return;
    engine('dispose').checkAllowed('dispose');
    this.#isDisposed = true;
    collected.unregister(this);
    free(this.#id);
  }

  /** For a `using` declaration. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  use(name: string, field = ''): number {
    if (this.#isDisposed) throw new DrystoneError('stale', name, field, `the ${this.#noun} has been disposed`);
    if (this.#crash === undefined) return this.#id;
    throw new DrystoneError('crashed', name, field, `the ${this.#noun} was lost earlier: ${this.#crash}`);
  }

  /** @internal */
  lose(cause: string): void {
    this.#crash ??= cause;
  }
}

/** @internal The number of a resource that the user has passed. */
export function idOf(name: string, field: string, value: unknown, type: { prototype: Resource }, noun: string): number {
  if (!Object.prototype.isPrototypeOf.call(type.prototype, value as object)) throw wrongType(name, field, noun, value);
  return (value as Resource).use(name, field);
}

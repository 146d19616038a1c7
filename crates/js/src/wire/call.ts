// Making calls into the module, and taking its calls back.

import { DrystoneError, type ErrorCode } from '../error.js';
import { Arguments } from './arguments.js';
import { type Exports, Module } from './module.js';
import { Results } from './results.js';

/** The callbacks of `wasm/host.rs`, in its order. */
const CALLBACKS = ['beforeStep', 'contactHook', 'filter', 'panic'] as const;

/** Each reads what the engine hands it from `results`, and writes its answer to `answer()`. */
export type Callbacks = {
  [Name in (typeof CALLBACKS)[number]]?: ((results: Results, answer: () => Arguments) => void) | undefined;
};

/** What a call acts on. */
export interface Target {
  /** Its number in the module. This throws if it is gone. */
  use(call: string): number;
  /** A call on it has trapped. */
  lose(cause: string): void;
}

export class Call extends Arguments {
  readonly results: Results;
  readonly indices: ReadonlyMap<string, number>;
  /** The callback that is running, if the engine cannot be called from it. */
  private sealedBy: string | undefined;
  private target: Target | undefined;
  private resource = 0;
  private callbacks: Callbacks | undefined;
  private thrown: { error: unknown } | undefined;
  private panic: string | undefined;
  /** A trap leaves the module's stack as it was then, and it must be put back to this. */
  private stackTop: number;

  constructor(exports: Exports) {
    super(new Module(exports));
    this.results = new Results(this.module);
    const names = this.results.start('init').list((results) => results.text());
    this.indices = new Map(names.map((name, index) => [name, index]));
    this.stackTop = exports.__stack_pointer.value;
  }

  begin(name: string, target?: Target): this {
    this.checkAllowed(name);
    this.resource = target ? target.use(name) : 0;
    this.target = target;
    return this.reset(name);
  }

  checkAllowed(name: string): void {
    if (this.sealedBy === undefined) return;
    const advice = 'keep what you need, and make the call afterwards';
    throw new DrystoneError('state', name, '', `cannot be called inside ${this.sealedBy}; ${advice}`);
  }

  /** Makes the call. `row` is its name in the module's table, if errors give another. */
  run(row = this.name): Results {
    const { name, target, results } = this;
    const index = this.indices.get(row);
    if (index === undefined) throw new DrystoneError('state', name, '', 'the WebAssembly file is of another release');
    this.target = undefined;
    this.sent();
    let isDone: number;
    try {
      isDone = this.module.exports.call(index, this.resource);
    } catch (trap) {
      const cause = this.panic ?? `${String(trap)}, as when its memory has run out`;
      this.panic = undefined;
      this.module.exports.__stack_pointer.value = this.stackTop;
      this.module.renew();
      target?.lose(cause);
      throw new DrystoneError('crashed', name, '', `the engine stopped: ${cause}`);
    }
    results.start(name);
    if (isDone) return results;
    throw new DrystoneError(results.text() as ErrorCode, name, results.text(), results.text());
  }

  /** Makes a call that may call back. The first exception of a callback is thrown when the call has ended. */
  runWith(callbacks: Callbacks): Results {
    const { callbacks: outerCallbacks, thrown: outerThrown } = this;
    this.callbacks = callbacks;
    this.thrown = undefined;
    try {
      const results = this.run();
      const thrown = this.thrown as { error: unknown } | undefined;
      if (thrown) throw thrown.error;
      return results;
    } finally {
      this.callbacks = outerCallbacks;
      this.thrown = outerThrown;
    }
  }

  /** The module's one import. An exception must not pass through it, since Rust's frames cannot be unwound. */
  callBack(kind: number): void {
    const name = CALLBACKS[kind];
    const results = this.results.start(name);
    if (name === 'panic') {
      this.panic = results.text();
      return;
    }
    const { stackTop } = this;
    if (name === 'beforeStep') this.stackTop = this.module.exports.__stack_pointer.value;
    else this.sealedBy = name;
    try {
      if (!this.thrown) this.callbacks?.[name]?.(results, () => this.reset(name));
    } catch (error) {
      this.thrown = { error };
    }
    if (this.thrown) this.reset(name).raw(0);
    this.stackTop = stackTop;
    this.sealedBy = undefined;
  }
}

let running: Call | undefined;

export async function start(
  instantiate: (imports: WebAssembly.Imports) => Promise<WebAssembly.Instance>,
): Promise<void> {
  const instance = await instantiate({ host: { callback: (kind: number) => running?.callBack(kind) } });
  running = new Call(instance.exports as unknown as Exports);
}

/** The one call that is being put together. */
export function engine(name: string): Call {
  if (running) return running;
  throw new DrystoneError('state', name, '', 'the engine has not been loaded; call `await init()` first');
}

/** Starts a call. Write its arguments, and then `run` it with no other call in between. */
export function call(name: string, target?: Target): Call {
  return engine(name).begin(name, target);
}

// An engine in a thread of its own, so that it shares no garbage with the others, and can be replaced if it aborts.

import { once } from 'node:events';
import { Worker } from 'node:worker_threads';

import type { ENGINES } from './engines/index.js';
import type { Request, Result } from './measure.js';

export class Entrant {
  /** It is kept from course to course, and with it the code that V8 has optimised. */
  #worker: Worker | undefined;

  constructor(readonly name: keyof typeof ENGINES) {}

  async run(request: Request): Promise<Result> {
    this.#worker ??= new Worker(new URL('worker.js', import.meta.url), { workerData: this.name });
    this.#worker.postMessage(request);
    const [result] = (await once(this.#worker, 'message')) as [Result];
    if ('failure' in result) await this.stop();
    return result;
  }

  async stop() {
    await this.#worker?.terminate();
    this.#worker = undefined;
  }
}

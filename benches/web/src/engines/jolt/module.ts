// Jolt's module. Of the package's builds, only those with threads use SIMD, so the race runs one of them on one thread.

import initJolt from 'jolt-physics/wasm-multithread';

import type { Rotation, Vector } from '../../world-file.js';

export type { default as Types } from 'jolt-physics/wasm-multithread';

/** The last thing that Jolt printed, which is the reason if it aborts. */
let lastMessage = '';
const print = (message: string) => (lastMessage = message.startsWith('Aborted') ? lastMessage : message);

export const Jolt = await initJolt({ print, printErr: print });

export function explain(error: unknown): never {
  throw lastMessage ? new Error(lastMessage) : error;
}

/** Objects in Jolt's heap, which is too small to leave them there. */
export class Temporaries {
  #objects: object[] = [];

  /** They are destroyed when `work` returns. */
  static during<T>(work: (temporaries: Temporaries) => T): T {
    const temporaries = new Temporaries();
    const result = work(temporaries);
    for (const object of temporaries.#objects.reverse()) Jolt.destroy(object);
    return result;
  }

  keep<T extends object>(object: T): T {
    this.#objects.push(object);
    return object;
  }

  vector(vector: Vector) {
    return this.keep(new Jolt.Vec3(...vector));
  }

  point(point: Vector) {
    return this.keep(new Jolt.RVec3(...point));
  }

  /** Jolt asks for a length of 1, which a file's rounded numbers may lack. */
  rotation([x, y, z, w]: Rotation) {
    const length = Math.hypot(x, y, z, w);
    return this.keep(new Jolt.Quat(x / length, y / length, z / length, w / length));
  }
}

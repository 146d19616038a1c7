// What the race asks of an engine.

import type { Vector } from '../world-file.js';

export interface Simulation {
  step(): void;
  /** One for each of the file's bodies. */
  positions(): Vector[];
  dispose(): void;
}

export interface Engine {
  /** Loads the text of a world file, or throws the reason why it cannot. */
  start(text: string): Simulation;
  /** Throws if these steps would go wrong in a way that `step` does not report. */
  check?(text: string, steps: number): void;
}

/** Drystone is the first. Each is imported only by the thread that runs it. */
export const ENGINES = {
  Drystone: async () => (await import('./drystone.js')).load(),
  Rapier: async () => (await import('./rapier.js')).load(),
  Jolt: async () => (await import('./jolt/index.js')).load(),
} satisfies Record<string, () => Promise<Engine>>;

// A world file in Drystone.

import { init, World } from 'drystone';

import type { Vector } from '../world-file.js';
import type { Engine, Simulation } from './index.js';

function start(text: string): Simulation {
  const world = World.fromJSON(text);
  return {
    step: () => world.step(),
    positions: () => world.bodies().map((body) => [...body.position()] as Vector),
    dispose: () => world.dispose(),
  };
}

export async function load(): Promise<Engine> {
  await init();
  return { start };
}

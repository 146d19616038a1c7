import { World, init } from 'drystone';

export async function hashOf(url: string): Promise<string> {
  await init();
  const world = World.fromJSON(await (await fetch(url)).text());
  for (let step = 0; step < 60; step++) world.step();
  return world.stateHash();
}

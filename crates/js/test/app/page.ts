import { Physics } from 'drystone/three';
import { hashOf } from './hash.js';

const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
const answer = new Promise<string>((resolve) =>
  worker.addEventListener('message', ({ data }) => resolve(data as string)),
);
const own = await hashOf('/world.json');
// This throws if a bundler has given the two entry points an engine each.
new Physics().step();
document.title = `${own} ${await answer}`;

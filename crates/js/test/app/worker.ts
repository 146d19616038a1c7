import { hashOf } from './hash.js';

void hashOf('/world.json').then((hash) => postMessage(hash));

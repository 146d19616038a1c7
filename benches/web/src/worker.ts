// The thread of an `Entrant`.

import { parentPort, workerData } from 'node:worker_threads';

import { ENGINES } from './engines/index.js';
import { measure, type Request } from './measure.js';

const engine = await ENGINES[workerData as keyof typeof ENGINES]();
parentPort!.on('message', (request: Request) => parentPort!.postMessage(measure(engine, request)));

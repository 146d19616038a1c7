// Prints the hashes of the determinism scenes, on the same compiled engine as the package's module.

import { readFileSync } from 'node:fs';
import { compile } from './cargo.js';

const instance = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(compile('drystone-determinism'))));
const hashOf = instance.exports.drystone_scene_hash as (scene: number) => bigint;
for (let scene = 0, hash; (hash = hashOf(scene)); scene++) {
  console.log(BigInt.asUintN(64, hash).toString(16).padStart(16, '0'));
}

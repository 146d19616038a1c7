// Builds the package into `dist`. With `--quick` it leaves out wasm-opt, and keeps the functions' names for profilers.

import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { compile, run } from './cargo.js';

const WASM = 'dist/drystone.wasm';
/** Options of wasm-opt. Inlining makes the download larger, and copies of a generic function compress best side by side. */
const SHRINK = ['--no-inline=*', '-Oz', '--reorder-functions-by-name'];

/** Runs a program of one of the development dependencies, which are all scripts for Node. */
function runTool(script: string, args: string[]): void {
  run(process.execPath, [join('node_modules', script), ...args]);
}

function writeInlineEntry(wasm: Buffer): void {
  const entry = `import { init as load } from './index.js';

export * from './index.js';

const BASE64 = '${wasm.toString('base64')}';

export function init(source) {
  return load(source ?? Uint8Array.from(atob(BASE64), (letter) => letter.charCodeAt(0)));
}
`;
  writeFileSync('dist/inline.js', entry);
}

// JavaScript puts the stack back after a trap.
const compiled = compile('drystone-js', '-Clink-arg=--export=__stack_pointer');
rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
if (process.argv.includes('--quick')) copyFileSync(compiled, WASM);
else runTool('binaryen/bin/wasm-opt', [compiled, '-o', WASM, ...SHRINK]);
runTool('typescript/bin/tsc', []);
const wasm = readFileSync(WASM);
writeInlineEntry(wasm);
for (const licence of ['LICENSE-APACHE', 'LICENSE-MIT']) copyFileSync(`../../${licence}`, `dist/${licence}`);
const kilobytes = (bytes: Buffer) => Math.round(bytes.length / 1000);
console.log(`${WASM}: ${kilobytes(wasm)} kB, and ${kilobytes(gzipSync(wasm, { level: 9 }))} kB gzipped`);

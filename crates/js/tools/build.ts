// Builds the package into `dist`. With `--quick` it leaves out wasm-opt, and keeps the functions' names for profilers.

import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';

const TARGET = 'wasm32-unknown-unknown';
const WASM = 'dist/drystone.wasm';

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

function output(program: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync(program, args, { encoding: 'utf8' });
  return status === 0 ? stdout.trim() : undefined;
}

function run(program: string, args: string[], env: Record<string, string> = {}): void {
  const { status } = spawnSync(program, args, { stdio: 'inherit', env: { ...process.env, ...env } });
  if (status !== 0) fail(`${program} ${args.join(' ')} failed.`);
}

/** Runs a program of one of the development dependencies, which are all scripts for Node. */
function runTool(script: string, args: string[]): void {
  run(process.execPath, [join('node_modules', script), ...args]);
}

function requireRust(): void {
  const libraries = output('rustc', '--print', 'target-libdir', '--target', TARGET);
  if (libraries === undefined) fail('The build needs Rust 1.94 or later. Install it from https://rustup.rs.');
  if (existsSync(libraries)) return;
  console.log(`Adding Rust's standard library for ${TARGET}.`);
  if (output('rustup', 'target', 'add', TARGET) === undefined) {
    fail(`The build needs Rust's standard library for WebAssembly. Run \`rustup target add ${TARGET}\`, or install
the package rust-std-${TARGET} from where your Rust came from.`);
  }
}

/** Gives the path of the module that rustc has made. */
function compile(): string {
  // A panic names its source file, and must not name the folders of the machine that built it.
  const cargoHome = process.env.CARGO_HOME ?? join(homedir(), '.cargo');
  const flags = ['-Ctarget-feature=+simd128', `--remap-path-prefix=${cargoHome}=cargo`];
  // Runtimes make a call of each `memory.copy` and `memory.fill`, so short ones are better as vector stores: 8% of a step.
  if (Number(/^LLVM version: (\d+)/m.exec(output('rustc', '-vV') ?? '')?.[1]) >= 22) {
    flags.push(...['memcpy=16', 'memset=24', 'memmove=8'].map((limit) => `-Cllvm-args=-max-store-${limit}`));
  }
  const target = ['--package', 'drystone-js', '--profile', 'wasm', '--target', TARGET, '--locked'];
  // JavaScript puts the stack back after a trap.
  const link = '-Clink-arg=--export=__stack_pointer';
  run('cargo', ['rustc', ...target, '--', link], { CARGO_ENCODED_RUSTFLAGS: flags.join('\x1f') });
  const metadata = output('cargo', 'metadata', '--no-deps', '--format-version=1') ?? fail('cargo metadata failed.');
  const folder = (JSON.parse(metadata) as { target_directory: string }).target_directory;
  return resolve(folder, TARGET, 'wasm', 'drystone_js.wasm');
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

requireRust();
const compiled = compile();
rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
if (process.argv.includes('--quick')) copyFileSync(compiled, WASM);
else runTool('binaryen/bin/wasm-opt', [compiled, '-o', WASM, '-O1']);
runTool('typescript/bin/tsc', []);
const wasm = readFileSync(WASM);
writeInlineEntry(wasm);
const kilobytes = (bytes: Buffer) => Math.round(bytes.length / 1000);
console.log(`${WASM}: ${kilobytes(wasm)} kB, and ${kilobytes(gzipSync(wasm, { level: 9 }))} kB gzipped`);

// Compiles a crate of the workspace to WebAssembly.

import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

const TARGET = 'wasm32-unknown-unknown';

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

function output(program: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync(program, args, { encoding: 'utf8' });
  return status === 0 ? stdout.trim() : undefined;
}

export function run(program: string, args: string[], env: Record<string, string> = {}): void {
  const { status } = spawnSync(program, args, { stdio: 'inherit', env: { ...process.env, ...env } });
  if (status !== 0) fail(`${program} ${args.join(' ')} failed.`);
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

/** Gives the path of the module that rustc has made. The `options` are for that crate alone. */
export function compile(crate: string, ...options: string[]): string {
  requireRust();
  // A panic names its source file, and must not name the folders of the machine that built it.
  const cargoHome = process.env.CARGO_HOME ?? join(homedir(), '.cargo');
  const flags = ['-Ctarget-feature=+simd128', `--remap-path-prefix=${cargoHome}=cargo`];
  // Runtimes make a call of each `memory.copy` and `memory.fill`, so short ones are better as vector stores: 8% of a step.
  if (Number(/^LLVM version: (\d+)/m.exec(output('rustc', '-vV') ?? '')?.[1]) >= 22) {
    flags.push(...['memcpy=16', 'memset=24', 'memmove=8'].map((limit) => `-Cllvm-args=-max-store-${limit}`));
  }
  const target = ['--package', crate, '--lib', '--profile', 'wasm', '--target', TARGET, '--locked'];
  run('cargo', ['rustc', ...target, '--', ...options], { CARGO_ENCODED_RUSTFLAGS: flags.join('\x1f') });
  const metadata = output('cargo', 'metadata', '--no-deps', '--format-version=1') ?? fail('cargo metadata failed.');
  const folder = (JSON.parse(metadata) as { target_directory: string }).target_directory;
  return resolve(folder, TARGET, 'wasm', `${crate.replaceAll('-', '_')}.wasm`);
}

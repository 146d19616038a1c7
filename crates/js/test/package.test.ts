// What a user does with the packed tarball, in a folder outside the checkout.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { after, before, test } from 'node:test';
import type { Browser } from 'playwright-core';
import { build, createServer } from 'vite';
import { launch, serve } from './browser.js';

const app = mkdtempSync(join(tmpdir(), 'drystone-app-'));
const WORLDS = ['../cli/samples', '../determinism/src'].flatMap((folder) =>
  readdirSync(folder)
    .filter((file) => file.endsWith('.json'))
    .map((file) => resolve(folder, file)),
);
const STEPS = 60;
let browser: Browser;

function run(program: string, args: string[], cwd = app): string {
  return execFileSync(program, args, { cwd, encoding: 'utf8', maxBuffer: 1 << 28 }).trim();
}

/** The hash of the native program: the one that the variable `DRYSTONE` names, or else one that cargo builds. */
function nativeHash(file: string): string {
  const [program, ...start] = process.env.DRYSTONE
    ? [process.env.DRYSTONE]
    : ['cargo', 'run', '-qp', 'drystone-cli', '--'];
  const printed = run(program, [...start, 'run', file, '--steps', String(STEPS), '--json'], '.');
  return (JSON.parse(printed) as { hash: string }).hash;
}

before(async () => {
  const tarball = run('npm', ['pack', '--silent', '--pack-destination', app], '.');
  writeFileSync(join(app, 'package.json'), '{ "type": "module" }');
  const { devDependencies } = JSON.parse(readFileSync('package.json', 'utf8')) as {
    devDependencies: Record<string, string>;
  };
  const others = ['three', '@types/three'].map((name) => `${name}@${devDependencies[name]}`);
  run('npm', ['install', '--silent', '--prefer-offline', '--no-audit', `./${tarball}`, ...others]);
  cpSync('test/app', app, { recursive: true });
  cpSync('../cli/samples/shapes.json', join(app, 'public/world.json'));
  // Each program of the manual is checked against the packed types, and compiled.
  for (const page of ['../../docs/javascript.md', '../../docs/three.md', 'README.md']) {
    for (const [at, [, code]] of [
      ...readFileSync(page, 'utf8').matchAll(/^```(?:ts|js)\n(import .*?)^```$/gms),
    ].entries()) {
      writeFileSync(join(app, `manual-${page.replace(/\W/g, '')}-${at}.ts`), code);
    }
  }
  run(process.execPath, [resolve('node_modules/typescript/bin/tsc')]);
  browser = await launch();
});

after(async () => {
  await browser?.close();
  rmSync(app, { recursive: true });
});

test('the first program runs in Node', () => {
  const printed = run(process.execPath, ['first-program.js', readFileSync(WORLDS[0], 'utf8')]).split('\n');
  assert.match(printed[0], /^[0-9a-f]{16}$/);
  assert.deepEqual(printed.slice(1), ['floor', '0.50 3 0.50']);
});

test("the manual's programs run", () => {
  const programs = readdirSync(app).filter((file) => /^manual.*\.js$/.test(file));
  assert.ok(programs.length >= 6);
  for (const program of programs) run(process.execPath, [program]);
});

test('world files give the hashes of the native program, through both entry points', () => {
  assert.ok(WORLDS.length >= 5);
  const wanted = WORLDS.map(nativeHash);
  for (const entry of ['drystone', 'drystone/inline']) {
    const program = `
      import { readFileSync } from 'node:fs';
      import { init, World } from '${entry}';
      await init();
      for (const file of process.argv.slice(1)) {
        const world = World.fromJSON(readFileSync(file));
        for (let step = 0; step < ${STEPS}; step++) world.step();
        console.log(world.stateHash());
      }`;
    assert.deepEqual(run(process.execPath, ['--input-type=module', '-e', program, ...WORLDS]).split('\n'), wanted);
  }
});

/** Opens a page, and gives the hashes that it has put into its title. */
async function hashesAt(url: string): Promise<string[]> {
  const page = await browser.newPage();
  const failed = new Promise((_, reject) => page.on('pageerror', reject));
  await page.goto(url);
  await Promise.race([page.waitForFunction(() => document.title !== '', undefined, { timeout: 90_000 }), failed]);
  const title = await page.title();
  await page.close();
  return title.split(' ');
}

test('it loads with no configuration under Vite, in a worker, and from a plain script', async () => {
  const hash = nativeHash(join(app, 'public/world.json'));
  await build({ root: app, logLevel: 'error' });
  const development = await createServer({ root: app, logLevel: 'error', server: { host: '127.0.0.1', port: 0 } });
  await development.listen();
  const [built, plain] = [await serve(join(app, 'dist')), await serve(app)];
  try {
    assert.deepEqual(await hashesAt(built.url), [hash, hash]);
    assert.deepEqual(await hashesAt(development.resolvedUrls?.local[0] ?? ''), [hash, hash]);
    assert.deepEqual(await hashesAt(`${plain.url}plain.html`), [hash]);
  } finally {
    await Promise.all([development.close(), built.close(), plain.close()]);
  }
});

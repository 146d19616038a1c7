// The playground, built as a static site and used in a browser.

import assert from 'node:assert/strict';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, afterEach, before, test } from 'node:test';
import type { Vec3, World } from 'drystone';
import type { Browser, Page } from 'playwright-core';
import type { Camera, LineSegments, Object3D } from 'three';
import { build } from 'vite';
import { launch, serve } from './browser.js';

/** What the page offers to the browser's console. */
declare const playground: {
  demo: { world: World; root: Object3D; view: { follow: Object3D } };
  stage: { isStale: boolean; rig: { camera: Camera } };
  step(count: number): void;
  draw(): void;
};

const VIEWPORT = { width: 390, height: 560 };

let folder: string;
let site: Awaited<ReturnType<typeof serve>>;
let browser: Browser;
let page: Page;
const complaints: string[] = [];

before(async () => {
  folder = await mkdtemp(join(tmpdir(), 'drystone-playground-'));
  // It is served from a subfolder, as many hosts would.
  await build({ root: 'playground', logLevel: 'error', build: { outDir: join(folder, 'play') } });
  site = await serve(folder);
  browser = await launch();
  // Asking for less motion makes every scene start paused, so the tests take each step themselves.
  page = await browser.newPage({ viewport: VIEWPORT, deviceScaleFactor: 0.5, hasTouch: true, reducedMotion: 'reduce' });
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => {
    if (message.type() === 'error') complaints.push(message.text());
  });
  await page.route(
    (url) => !url.href.startsWith(`${site.url}play/`),
    (route) => {
      complaints.push(`fetched ${route.request().url()}`);
      return route.abort();
    },
  );
  await page.goto(`${site.url}play/#ragdolls`);
  await page.waitForSelector('#step:enabled');
});

afterEach(() => assert.deepEqual(complaints.splice(0), []));

after(async () => {
  await browser?.close();
  await site?.close();
  await rm(folder, { recursive: true, force: true });
});

/** Waits until the page shows what has changed. */
const drawn = () => page.waitForFunction(() => !playground.stage.isStale);
const step = (count: number) => page.evaluate((steps) => playground.step(steps), count);
const hash = () => page.evaluate(() => playground.demo.world.stateHash());
const stepCount = () => page.evaluate(() => playground.demo.world.stepCount);
const jointCount = () => page.evaluate(() => playground.demo.world.joints().length);
const cameraPosition = () => page.evaluate(() => playground.stage.rig.camera.position.toArray());
const playerPosition = () => page.evaluate(() => playground.demo.view.follow.position.toArray());
const distance = (from: Vec3, to: Vec3) => Math.hypot(...from.map((value, axis) => value - to[axis]));

async function text(selector: string): Promise<string> {
  await drawn();
  return (await page.textContent(selector)) ?? '';
}

async function press(name: string): Promise<void> {
  await page.getByRole('button', { name, exact: true }).click({ force: true });
  await drawn();
}

async function visit(title: string): Promise<void> {
  if ((await page.locator('[aria-current]').allTextContents()).includes(title)) return press('Restart');
  await page.getByRole('link', { name: title }).click({ force: true });
  await page.waitForSelector(`[aria-current]:text-is("${title}")`);
}

async function scrub(to: 'Home' | 'End' | 'ArrowRight'): Promise<void> {
  await drawn();
  await page.getByRole('slider', { name: 'Time' }).press(to);
  await drawn();
}

/** A coarse copy of the canvas, with a number for each pixel. */
function picture(): Promise<number[]> {
  return page.evaluate(() => {
    playground.draw();
    const pen = new OffscreenCanvas(64, 64).getContext('2d', { willReadFrequently: true })!;
    pen.drawImage(document.querySelector('canvas')!, 0, 0, 64, 64);
    return [...new Uint32Array(pen.getImageData(0, 0, 64, 64).data.buffer)];
  });
}

/** Where a point of the world is on the page. */
function onScreen(point: Vec3): Promise<[number, number]> {
  return page.evaluate((place): [number, number] => {
    const { camera } = playground.stage.rig;
    const { x, y } = camera.position.clone().fromArray(place).project(camera);
    return [((1 + x) * innerWidth) / 2, ((1 - y) * innerHeight) / 2];
  }, point);
}

/** Puts a finger down, moves it, and lifts it once `meanwhile` is done. */
async function swipe(from: number[], to: number[], meanwhile: () => Promise<unknown>): Promise<void> {
  const session = await page.context().newCDPSession(page);
  await session.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [{ x: from[0], y: from[1] }] });
  await session.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: [{ x: to[0], y: to[1] }] });
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await meanwhile();
  await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
  await session.detach();
}

async function choose(name: string, contents: string | Buffer): Promise<void> {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press('Open…')]);
  await chooser.setFiles({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(contents) });
  await answered(name);
}

async function drop(name: string, contents: string | Buffer): Promise<void> {
  await page.evaluate(
    (file) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(file.bytes)], file.name));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
    },
    { name, bytes: [...Buffer.from(contents)] },
  );
  await answered(name);
}

/** Both the hint for a good file and the message for a bad one name it. */
const answered = (name: string) => page.waitForFunction((part) => document.body.innerText.includes(part), name);

/** A binary glTF of a tetrahedron that is 500 units long and far from its origin. */
function glb(changes: object = {}): Buffer {
  const corners = [
    [0, 0, 0],
    [500, 0, 0],
    [0, 500, 0],
    [0, 0, 500],
  ];
  const data = Buffer.from(new Float32Array([0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3].flatMap((at) => corners[at])).buffer);
  const json = JSON.stringify({
    asset: { version: '2.0' },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0, translation: [9000, 0, 0] }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 12, type: 'VEC3', min: [0, 0, 0], max: [500, 500, 500] }],
    bufferViews: [{ buffer: 0, byteLength: data.length }],
    buffers: [{ byteLength: data.length }],
    ...changes,
  });
  const padded = Buffer.from(json.padEnd(4 * Math.ceil(json.length / 4)));
  const word = (value: number) => Buffer.from(new Uint32Array([value]).buffer);
  const chunks = Buffer.concat([
    word(padded.length),
    Buffer.from('JSON'),
    padded,
    word(data.length),
    Buffer.from('BIN\0'),
    data,
  ]);
  return Buffer.concat([Buffer.from('glTF'), word(2), word(12 + chunks.length), chunks]);
}

const CRATE_WORLD = JSON.stringify({
  bodies: [
    { type: 'static', shape: { type: 'plane' } },
    { name: 'crate', shape: { type: 'box', size: [1, 1, 1] }, position: [0, 1, 0] },
  ],
});
const cratePosition = () => page.evaluate(() => playground.demo.world.bodyNamed('crate')!.position());

void test('the address chooses the scene', async () => {
  assert.equal(await text('[aria-current]'), 'Ragdolls');
});

for (const title of ['Ragdolls', '10,000', 'Car', 'Character', 'Bridge', 'Boats', 'Wall']) {
  void test(`the scene "${title}" is drawn, moves, and goes back`, async () => {
    await visit(title);
    const [first, start] = [await picture(), await hash()];
    assert.ok(new Set(first).size > 100, 'the canvas is blank');
    await step(title === '10,000' ? 4 : 15);
    assert.notDeepEqual(await picture(), first);
    assert.match(await text('#step-time'), /^\d+\.\d+ ms$/);
    if (title === '10,000') assert.equal(await text('#bodies'), '10,001');
    await scrub('Home');
    assert.equal(await hash(), start);
  });
}

void test('it steps, plays, pauses and restarts', async () => {
  await choose('crate.json', CRATE_WORLD);
  await press('Step');
  assert.equal(await text('#time'), '0.02 s');
  await page.keyboard.press('.');
  assert.equal(await stepCount(), 2);
  await page.keyboard.press('p');
  await page.waitForFunction(() => playground.demo.world.stepCount > 3);
  await press('Pause');
  const paused = await stepCount();
  await page.evaluate(() => new Promise(requestAnimationFrame));
  assert.equal(await stepCount(), paused);
  await press('Restart');
  assert.equal(await stepCount(), 0);
  assert.deepEqual(await cratePosition(), [0, 1, 0]);
});

void test('going on from the past discards the future, and the past is bounded', async () => {
  await drop('falling.json', '{"bodies": [{"shape": {"type": "sphere", "radius": 1}}]}');
  await step(30);
  const end = await hash();
  await scrub('Home');
  await scrub('ArrowRight');
  assert.equal(await stepCount(), 3);
  await scrub('End');
  assert.equal(await hash(), end);
  await scrub('Home');
  await press('Step');
  assert.equal(await page.getAttribute('#scrubber', 'max'), '1');
  await step(1200);
  await scrub('Home');
  assert.equal(await page.getAttribute('#scrubber', 'max'), '299');
  assert.ok((await stepCount()) > 0);
});

void test('a mouse or a finger drags a body, and elsewhere turns the camera', async () => {
  await drop('crate.json', CRATE_WORLD);
  const camera = await cameraPosition();
  const [from, to] = [await onScreen([0, 1, 0]), await onScreen([0.5, 2, 0])];
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to);
  await step(60);
  await page.mouse.up();
  assert.ok((await cratePosition())[1] > 1.3);
  assert.equal(await jointCount(), 0);
  await scrub('Home');
  await scrub('End');
  assert.equal(await jointCount(), 0, 'the spring came back with the snapshot');

  await press('Restart');
  await swipe(from, to, () => step(60));
  assert.ok((await cratePosition())[1] > 1.3);
  assert.ok(distance(await cameraPosition(), camera) < 1e-6);
  await swipe([30, 150], [120, 150], drawn);
  assert.ok(distance(await cameraPosition(), camera) > 1);
});

void test('the debug view comes and goes', async () => {
  const plain = await picture();
  const lineCount = () =>
    page.evaluate(() => {
      const lines = playground.demo.root.parent!.getObjectByProperty('isLineSegments', true) as LineSegments;
      return lines.visible ? lines.geometry.drawRange.count / 2 : 0;
    });
  await press('Debug');
  assert.equal(await page.getAttribute('#debug', 'aria-pressed'), 'true');
  assert.ok((await lineCount()) >= 12);
  await press('Debug');
  assert.equal(await lineCount(), 0);
  assert.deepEqual(await picture(), plain);
});

void test('a thrown ball is there only after the moment of its throw', async () => {
  await visit('Wall');
  const shown = () => page.evaluate(() => playground.demo.root.children.filter(({ visible }) => visible).length);
  const atFirst = await shown();
  await page.touchscreen.tap(...(await onScreen([2, 2, 0])));
  await press('Step');
  assert.equal(await shown(), atFirst + 1);
  await scrub('Home');
  assert.equal(await shown(), atFirst);
  await scrub('End');
  assert.equal(await shown(), atFirst + 1);
});

void test("an object's body can be dragged", async () => {
  await visit('Character');
  const top = await page.evaluate(() => playground.demo.world.overlapPoint([0, 1.75, -3.5])[0].body.index);
  await swipe(await onScreen([0, 1.75, -3.5]), await onScreen([0, 4, -3.5]), () => step(40));
  const height = await page.evaluate(
    (index) =>
      playground.demo.world
        .bodies()
        .find((body) => body.index === index)!
        .position()[1],
    top,
  );
  assert.ok(height > 3);
});

for (const title of ['Character', 'Car']) {
  void test(`keys and the stick move the ${title.toLowerCase()}, and the camera follows`, async () => {
    await visit(title);
    const [start, camera] = [await playerPosition(), await cameraPosition()];
    await page.keyboard.down('ArrowUp');
    await step(50);
    await page.keyboard.up('ArrowUp');
    assert.ok((await playerPosition())[2] < start[2] - 0.5);
    assert.ok(distance(await cameraPosition(), camera) > 0.3);

    await press('Restart');
    const { x, y, width, height } = (await page.locator('#stick').boundingBox())!;
    await swipe([x + width / 2, y + height / 2], [x + width, y], () => step(70));
    const [right, , ahead] = await playerPosition();
    assert.ok(right > 0.1 && ahead < start[2] - 0.3);
  });
}

void test('the action button brakes the car, and makes the character jump', async () => {
  await page.locator('#action').tap({ force: true });
  await step(1);
  assert.equal(await page.evaluate(() => playground.demo.world.vehicles()[0].desc().handbrake), 1);
  await visit('Character');
  await step(10);
  await page.locator('#action').tap({ force: true });
  await step(15);
  assert.ok((await playerPosition())[1] > 1.5);
});

void test('every control fits on the screen, and none covers another', async () => {
  for (const viewport of [{ width: 844, height: 390 }, VIEWPORT]) {
    await page.setViewportSize(viewport);
    const unreachable = await page.evaluate(() =>
      [...document.querySelectorAll('nav a, footer button, #scrubber, #stick')]
        .filter((control) => {
          const { left, right, top, height } = control.getBoundingClientRect();
          return [left + 4, right - 4].some((x) => !control.contains(document.elementFromPoint(x, top + height / 2)));
        })
        .map((control) => control.id || control.textContent),
    );
    assert.deepEqual(unreachable, []);
  }
});

void test('a world file with vehicles, ragdolls and water opens', async () => {
  await drop('fairground.json', await readFile('../determinism/src/fairground.json'));
  assert.ok(await page.isHidden('#problem'));
  const first = await picture();
  await step(15);
  assert.notDeepEqual(await picture(), first);
});

void test('a .glb is scaled, and lands on the floor', async () => {
  await choose('pyramid.glb', glb());
  assert.equal(await text('#bodies'), '9');
  await step(200);
  const heights = await page.evaluate(() =>
    playground.demo.world
      .bodies()
      .slice(1)
      .map((body) => body.centerOfMass()[1]),
  );
  assert.ok(
    heights.every((height) => height > 0.1 && height < 3),
    String(heights),
  );
});

void test('a bad file gets a message with its cause, and the scene goes on', async () => {
  const state = await hash();
  const files: [string, string | Buffer, RegExp][] = [
    ['empty.json', '', /it is empty/],
    ['photo.png', Buffer.from([137, 80, 78, 71]), /neither a world file/],
    ['unfinished.json', '{"bodies": [', /line 1/],
    ['typo.json', '{"bodies": [{"masss": 1}]}', /bodies\[0\]\.masss: unknown field/],
    ['nothing.json', '{"bodies": []}', /no bodies/],
    ['<i>markup.json', '{"<i>field": 1}', /<i>markup\.json.*<i>field/],
    ['model.gltf', '{}', /as one \.glb/],
    ['text.glb', 'Not a model', /does not start as a \.glb/],
    ['short.glb', glb().subarray(0, 100), /cut short/],
    ['garbled.glb', glb().fill('?', 20, 30), /JSON chunk is damaged/],
    ['dangling.glb', glb({ bufferViews: [] }), /glTF data is damaged/],
    ['bare.glb', glb({ nodes: [{}] }), /no meshes/],
    ['linked.glb', glb({ buffers: [{ byteLength: 144, uri: `${site.url}data.bin` }] }), /another file, .*data\.bin/],
    ['packed.glb', glb({ extensionsRequired: ['KHR_draco_mesh_compression'] }), /compressed with KHR_draco/],
  ];
  for (const [name, contents, cause] of files) {
    await drop(name, contents);
    assert.match(await text('[role=alert]'), cause);
    assert.equal(await page.locator('i').count(), 0);
    assert.equal(await hash(), state);
  }
  await press('Dismiss the message');
  assert.ok(await page.isHidden('#problem'));
  await press('Step');
  assert.notEqual(await hash(), state);
});

void test('without WebGL or the engine, the page says so', async () => {
  const other = await browser.newPage({ viewport: VIEWPORT });
  await other.route('**/*.wasm', (route) => route.fulfill({ status: 404 }));
  await other.goto(`${site.url}play/`);
  await other
    .getByRole('alert')
    .getByText(/engine did not start.*404/)
    .waitFor();
  await other.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
  await other.reload();
  await other
    .getByRole('alert')
    .getByText(/needs WebGL 2/)
    .waitFor();
  await other.close();
});

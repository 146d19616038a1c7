import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { type Body, World, memoryBytes } from 'drystone';
import { Physics } from 'drystone/three';
import { BoxGeometry, IcosahedronGeometry, Mesh, Scene } from 'three';
import { ball, cube, withFloor } from './support.js';

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc') as () => void;

function heapBytes(): number {
  collect();
  return process.memoryUsage().heapUsed;
}

/** Plays frames to settle the memory, and then 100,000 more. A leak of 10 bytes a frame would show. */
function checkSteady(frame: (number: number) => void): void {
  for (let number = 0; number < 5000; number++) frame(number);
  const [engine, heap] = [memoryBytes(), heapBytes()];
  for (let number = 0; number < 100_000; number++) frame(number);
  // The allocator's gaps can take a further page of 64 kB at any time.
  assert.ok(memoryBytes() - engine <= 2 ** 17, `the engine grew by ${memoryBytes() - engine} bytes`);
  assert.ok(heapBytes() - heap < 1e6, `the heap grew by ${heapBytes() - heap} bytes`);
}

test('100,000 frames of adding and removing bodies do not grow the memory', () => {
  const { world } = withFloor();
  const bodies: Body[] = [];
  checkSteady((number) => {
    const shape = { type: 'sphere', radius: 0.3 + (number % 1000) / 1e4 + number / 1e7 } as const;
    bodies.push(world.addBody(ball([number % 4, 0.3, 0], { shape, name: `ball ${number}` })));
    if (bodies.length > 3) bodies.shift()?.remove();
    world.step();
    world.events();
  });
});

test('nor do 100,000 frames of adding and removing meshes', () => {
  const [physics, scene] = [new Physics(), new Scene()];
  physics.add(new Mesh(new BoxGeometry(20, 1, 20)).translateY(-0.5));
  const geometries = [new BoxGeometry(0.5, 0.5, 0.5), new IcosahedronGeometry(0.3)];
  let collisions = 0;
  checkSteady((number) => {
    const mesh = new Mesh(geometries[number % 2]).translateX(number % 4).translateY(0.25);
    scene.add(mesh);
    physics.add(mesh, { type: 'dynamic' }).onCollide(() => collisions++);
    const [oldest] = scene.children;
    if (scene.children.length > 3 && physics.remove(oldest)) scene.remove(oldest);
    physics.update(1 / 60);
  });
  assert.ok(collisions > 50_000);
});

test('a world that is dropped is freed without dispose', async () => {
  const descs = Array.from({ length: 2000 }, (_, at) => cube([2 * at, 0, 0]));
  const drop = async (count: number) => {
    for (let made = 0; made < count; made++) {
      new World().addBodies(descs);
      collect();
      await setTimeout(0);
    }
  };
  await drop(5);
  const before = memoryBytes();
  await drop(30);
  // Each world has about 2 MB.
  assert.ok(memoryBytes() - before < 6e6);
});

test('reading poses makes no garbage', () => {
  const world = new World();
  const bodies = world.addBodies(Array.from({ length: 100 }, (_, at) => ball([2 * at + 0.1, 0.1, 0.1])));
  world.step();
  const [vector, quaternion, matrices, moved] = [
    { x: 0.5, y: 0.5, z: 0.5 },
    new Float64Array(4),
    new Float32Array(1600),
    [...bodies],
  ];
  const read = (frames: number) => {
    for (let frame = 0; frame < frames; frame++) {
      for (let at = 0; at < bodies.length; at++) {
        bodies[at].position(vector);
        bodies[at].interpolatedRotation(quaternion);
      }
      world.readMatrices(world.moved(moved), matrices);
    }
  };
  const young = () =>
    getHeapSpaceStatistics().find((space) => space.space_name === 'new_space')?.space_used_size ?? NaN;
  // The compiler's last tier comes on another thread, so the best of several tries counts.
  const made = Array.from({ length: 20 }, () => {
    read(1000);
    collect();
    const before = young();
    read(50);
    return young() - before;
  });
  assert.ok(
    made.some((bytes) => bytes >= 0 && bytes < 5000),
    `10,000 reads made ${made.join(', ')} bytes`,
  );
});

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { Shape, World } from 'drystone';
import { bad, ball, cube, near, refuses, run, withFloor } from './support.js';

function runNode(flags: string[], program: string): string {
  return execFileSync(process.execPath, [...flags, '--input-type=module', '-e', program], { encoding: 'utf8' }).trim();
}

test('a bad value names its field, and changes nothing', () => {
  const { world } = withFloor();
  const body = world.addBody(ball([0, 1, 0]));
  const loop: Record<string, unknown> = { type: 'scaled', scale: 2 };
  loop.child = loop;
  const before = world.stateHash();
  const cases: [() => unknown, RegExp][] = [
    [() => world.addBody(ball([0, NaN, 0])), /^World.addBody: position\[1\]: must be a number, but is NaN$/],
    [() => world.addBody(ball([0, 0, 0], bad({ fricton: 1 }))), /: fricton: unknown field; did you mean "friction"\?$/],
    [() => world.addBody({ shape: { type: 'sphere', radius: -1 } }), /: shape.radius: must be above 0/],
    [() => world.addBody({ shape: { type: 'convex', points: new Float32Array(4) } }), /: shape.points: has 4 numbers/],
    [() => world.addBody({}), /needs a "shape"/],
    [() => world.addBody(bad(undefined)), /must be a plain object, but is undefined/],
    [() => world.addBody({ shape: bad(loop) }), /holds itself/],
    [() => world.addBody({ shape: bad(new Map()) }), /shape: must be plain data, but is an instance of Map/],
    [() => world.addBodies([ball([0, 5, 0]), ball([0, 9, 0], { mass: -1 })]), /\[1\].mass: /],
    [() => world.addJoint({ type: 'rope', first: body, length: -1 }), /: length: must be 0 or more/],
    [() => world.addJoint({ type: 'hinge', second: body, range: [1, 0] }), /: range: 1 is above 0/],
    [() => world.addJoint(bad({ type: 'ball', second: body, length: 1 })), /: length: a joint of the type ball/],
    [() => world.addJoint({ second: new World().addBody(ball([0, 0, 0])) }), /second.body: is of another world/],
    [() => world.addCharacter({ skin: -1 }), /: skin: /],
    [() => world.addVehicle(body, { wheels: [{ position: [0, 0, 0], radius: 0 }] }), /wheels\[0\].radius: /],
    [() => world.castRay([0, 0, 0], [0, 0, 0]), /: direction: /],
    [() => world.castRay([0, 0, 0], [1, 0, 0], bad({ maxDistance: 1 })), /maxDistance: unknown field.*maximumDistance/],
    [() => world.update(bad(undefined)), /^World.update: seconds: /],
    [() => world.update(-1), /: seconds: /],
    [() => world.set({ substeps: 0 }), /: substeps: /],
    [() => world.readPoses([body], new Float32Array(6)), /: out: .* 7 numbers/],
    [() => body.applyImpulse(bad([1, 2])), /^Body.applyImpulse: impulse: must be \[x, y, z\]/],
    [() => body.setVelocity({ x: 0, y: Infinity, z: 0 }), /: velocity.y: must be a finite number/],
    [() => body.teleport([0, 0, 0], [0, 0, 0, 0]), /: rotation: /],
    [() => body.set(bad({ position: [0, 0, 0] })), /: position: cannot be changed here; use teleport/],
    [() => body.position(bad(3)), /: out: /],
  ];
  for (const [work, message] of cases) refuses(work, 'invalid', message);
  assert.equal(world.stateHash(), before);
});

test('a stale handle throws, even after its index is used again, and the world goes on', () => {
  const { world } = withFloor();
  const gone = world.addBody(ball([0, 1, 0]));
  const joint = world.addJoint({ type: 'ball', second: gone });
  gone.remove();
  const next = world.addBody(ball([0, 3, 0]));
  assert.deepEqual([next.index, gone.exists, joint.exists], [gone.index, false, false]);
  refuses(() => gone.position(), 'stale', /^Body.position: the body has been removed/);
  refuses(() => gone.remove(), 'stale', /^Body.remove: /);
  refuses(() => joint.angle, 'stale', /the joint has been removed/);
  refuses(() => world.addJoint({ first: gone }), 'stale', /first.body: /);
  refuses(() => world.readPoses([next, gone], new Float64Array(14)), 'stale', /bodies\[1\]: /);
  run(world, 120);
  near(next.position(), [0, 0.5, 0], 2e-3);
});

test('what has been disposed throws', () => {
  const [world, shape] = [new World(), new Shape({ type: 'plane' })];
  const body = world.addBody(ball([0, 0, 0]));
  shape.dispose();
  refuses(() => world.addBody({ shape }), 'stale', /shape: the shape has been disposed/);
  world.dispose();
  world.dispose();
  new World().addBody(ball([0, 0, 0]));
  refuses(() => body.mass, 'stale', /the world has been disposed/);
  assert.equal(body.exists, false);
});

test('a call from inside a callback is refused by name', () => {
  const { world } = withFloor();
  const body = world.addBody(cube([0, 0.5, 0], { contactHook: true }));
  const contactHook = () => body.applyImpulse([0, 99, 0]);
  refuses(() => world.step({ contactHook }), 'state', /^Body.applyImpulse: cannot be called inside contactHook/);
  refuses(() => world.step({ contactHook: () => world.dispose() }), 'state', /inside contactHook/);
  const filter = () => world.bodies().length > 0;
  refuses(
    () => world.castRay([0, 5, 0], [0, -1, 0], { filter }),
    'state',
    /^World.bodies: cannot be called inside filter/,
  );
  refuses(
    () => world.step({ beforeStep: () => world.step() }),
    'state',
    /^World.step: cannot be called inside beforeStep/,
  );
  refuses(() => world.step({ beforeStep: () => world.dispose() }), 'state', /^World.dispose: .* beforeStep/);
  assert.equal(world.stepCount, 4);
  run(world, 10);
  near(body.position(), [0, 0.5, 0], 2e-3);
});

test("a callback's exception comes out of the call, which has taken all its steps", () => {
  const world = new World();
  const failure = new RangeError('mine');
  let calls = 0;
  const beforeStep = () => {
    calls++;
    throw failure;
  };
  assert.throws(() => world.update(3 / 60, { beforeStep }), failure);
  assert.deepEqual([calls, world.stepCount], [1, 3]);
});

test('a call before init says so', () => {
  const program = `import { World } from 'drystone'; try { new World() } catch (error) { console.log(error.message) }`;
  assert.match(runNode([], program), /^new World: .*await init\(\)/);
});

test('running out of memory loses one world, and the others go on', () => {
  const program = `
    import { init, World } from 'drystone';
    await init();
    const [kept, lost] = [new World(), new World()];
    const shape = { type: 'sphere', radius: 1 };
    const ball = kept.addBody({ shape });
    const codes = [];
    try { for (let x = 0; ; x += 9) lost.addBody({ shape, position: [x, 0, 0] }) } catch (error) { codes.push(error.code) }
    try { lost.step() } catch (error) { codes.push(error.code) }
    kept.step();
    console.log(codes.join(), ball.velocity()[1] < 0);`;
  assert.equal(runNode(['--wasm-max-mem-pages=200'], program), 'crashed,crashed true');
});

test('the calls that the package makes are those that the module has', () => {
  const namesIn = (folder: string, pattern: RegExp) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((file) => /\.(ts|rs)$/.test(file))
      .flatMap((file) => [...readFileSync(`${folder}/${file}`, 'utf8').matchAll(pattern)].map((match) => match[1]));
  const rows = namesIn('wasm/calls', /^\s*"([\w. ]+)" => \|/gm);
  const made = new Set(namesIn('src', /'([\w. ]+)'/g));
  const isBuiltFromKind = (row: string) => /\.(exists|remove)$/.test(row);
  assert.ok(rows.length > 200);
  assert.deepEqual(
    rows.filter((row) => !made.has(row) && !isBuiltFromKind(row)),
    [],
  );
  const called = namesIn('src', /(?:call|run)\('([\w. ]+)'(?:, \w+)?\)[^;]*?\.run\(\)/g).concat(
    namesIn('src', /\.run\('([\w. ]+)'\)/g),
  );
  assert.deepEqual(
    called.filter((name) => !rows.includes(name)),
    [],
  );
});

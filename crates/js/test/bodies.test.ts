import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Shape, World, generateHeightfield } from 'drystone';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { GRAVITY, ball, cube, near, refuses, run, withFloor } from './support.js';

const weightless = () => new World({ gravity: [0, 0, 0] });

test('a ball falls at g and comes to rest on the floor', () => {
  const { world } = withFloor();
  const body = world.addBody(ball([0, 10, 0]));
  run(world, 60);
  near(body.velocity(), [0, -GRAVITY, 0], 1e-3);
  run(world, 200);
  near(body.position(), [0, 0.5, 0], 2e-3);
  assert.ok(body.asleep);
  assert.equal(world.stepCount, 260);
});

test('impulses, forces and torques follow Newton', () => {
  const world = weightless();
  const body = world.addBody(cube([0, 0, 0], { mass: 6 }));
  near(body.inertia().moments, [1, 1, 1]);
  body.applyImpulse([6, 0, 0], [0, 0.5, 0]);
  near([...body.velocity(), ...body.angularVelocity()], [1, 0, 0, 0, 0, -3]);
  near(body.velocityAt([0, 1, 0]), [4, 0, 0]);
  body.applyAngularImpulse([0, 0, 3]);
  body.setVelocity([0, 0, 0]);
  body.applyForce([0, 0, 360]);
  body.applyTorque([60, 0, 0]);
  run(world, 2);
  near([...body.velocity(), ...body.angularVelocity()], [0, 0, 1, 1, 0, 0]);
  body.setAngularVelocity([0, 2, 0]);
  near(body.angularVelocity(), [0, 2, 0]);
});

test('vectors go in and come out as arrays, typed arrays and objects', () => {
  const turn = new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), 1);
  const body = weightless().addBody(
    cube(new Vector3(1, 2, 3), { rotation: turn, velocity: new Float32Array([4, 5, 6]) }),
  );
  const out = new Vector3();
  assert.equal(body.position(out), out);
  assert.deepEqual(out.toArray(), [1, 2, 3]);
  near(body.rotation(new Quaternion()).toArray(), turn.toArray(), 1e-6);
  assert.deepEqual(body.velocity(new Float64Array(3)), new Float64Array([4, 5, 6]));
  body.teleport({ x: 1e7 + 0.001, y: 0, z: 0 });
  assert.equal(body.position()[0], 1e7 + 0.001);
  near(body.rotation(), turn.toArray(), 1e-6);
});

test('bulk reads agree with single ones, and update interpolates', () => {
  const world = weightless();
  const moving = { velocity: [6, 0, 0], angularVelocity: [1, 2, 3] };
  const bodies = world.addBodies([cube([0, 0, 0], { ...moving, scale: [1, 2, 3] }), ball([0, 9, 0], { asleep: true })]);
  near(world.update(1.5 / 60), 0.5);
  near(bodies[0].interpolatedPosition(), [0.05, 0, 0]);
  const poses = bodies.flatMap((body) => [...body.position(), ...body.rotation()]);
  assert.deepEqual([...world.readPoses(bodies, new Float64Array(14))], poses);
  const [first] = bodies;
  const matrix = new Matrix4().compose(
    first.interpolatedPosition(new Vector3()),
    first.interpolatedRotation(new Quaternion()),
    first.scale(new Vector3()),
  );
  near(world.readMatrices([first], new Float32Array(16)), matrix.elements, 1e-6);
  assert.ok(world.moved().includes(first));
  world.removeBodies(bodies);
  assert.equal(world.bodyCount, 0);
});

test('every setting of a body and a collider can be changed, and reads back', () => {
  const body = weightless().addBody(cube([0, 0, 0]));
  const surface = {
    name: 'crate',
    density: 5,
    friction: 0.25,
    restitution: 0.75,
    rollingResistance: 0.125,
    frictionCombine: 'minimum',
    restitutionCombine: 'multiply',
    surfaceVelocity: [1, 0, 0],
    layers: 6,
    collidesWith: 2n ** 63n,
    ignores: 8,
    group: 3,
    sensor: true,
    contactHook: true,
    minimumHitSpeed: Infinity,
    enabled: false,
    userData: 2n ** 60n + 1n,
  } as const;
  const own = {
    type: 'kinematic',
    scale: [1, 2, 3],
    mass: 7,
    centerOfMass: [0, 0.25, 0],
    inertia: [1, 2, 2],
    inertiaRotation: [0, 1, 0, 0],
    gravityScale: 2,
    linearDamping: 1,
    angularDamping: 2,
    lockTranslation: [true, false, false],
    lockRotation: [false, true, false],
    canSleep: false,
    bullet: true,
    minimumSubsteps: 8,
    dynamicMeshStrategy: 'decompose',
  } as const;
  body.set({ ...surface, ...own });
  assert.deepEqual(body.desc(), { ...surface, ...own, shape: { type: 'box', size: [1, 1, 1] } });
  assert.deepEqual(
    [body.name, body.type, body.userData, body.enabled],
    ['crate', 'kinematic', surface.userData, false],
  );

  const [collider] = body.colliders();
  const placed = {
    ...surface,
    shape: { type: 'sphere', radius: 2 },
    position: [0, 1, 0],
    rotation: [0, 1, 0, 0],
  } as const;
  collider.set(placed);
  assert.deepEqual(collider.desc(), placed);
  assert.deepEqual([collider.name, collider.sensor, collider.userData], ['crate', true, surface.userData]);
  near([...collider.position(), ...collider.rotation()], [0, 2, 0, 0, 1, 0, 0]);
  collider.set({ friction: null });
  assert.equal(collider.desc().friction, undefined);
});

test('a refused change leaves the others unmade', () => {
  const { world, floor } = withFloor();
  const before = world.stateHash();
  refuses(() => floor.set({ friction: 0.1, restitution: -1 }), 'invalid', /^Body.set: restitution: /);
  refuses(() => floor.set({ friction: 0.1, scale: 2, type: 'dynamic' }), 'invalid', /plane/);
  assert.equal(world.stateHash(), before);
});

test('settings change one at a time', () => {
  const world = new World({ substeps: 8, friction: 0.1 });
  world.set({ gravity: [0, -1.62, 0], friction: null });
  const { gravity, substeps, friction, frictionCombine, minimumHitSpeed } = world.settings();
  assert.deepEqual([gravity, substeps, friction], [[0, -1.62, 0], 8, 0.5]);
  assert.deepEqual([frictionCombine, minimumHitSpeed], ['geometricMean', Infinity]);
});

test('mass follows the colliders, and a split shares it out', () => {
  const world = weightless();
  const body = world.addBody(cube([0, 0, 0], { name: 'pair' }));
  const second = body.addCollider({ name: 'end', shape: { type: 'box', size: 1 }, position: [2, 0, 0], density: 3000 });
  near([body.mass, ...body.centerOfMass()], [4000, 1.5, 0, 0], 0.01);
  near(body.bounds().maximum, [2.5, 0.5, 0.5]);
  near(second.bounds().minimum, [1.5, -0.5, -0.5]);
  assert.equal(world.colliderNamed('end'), second);
  const piece = body.split([second]);
  assert.equal(second.body, piece);
  near([world.bodyNamed('pair')?.mass ?? 0, piece.mass], [1000, 3000], 0.01);
  second.remove();
  assert.deepEqual([second.exists, piece.colliders()], [false, []]);
});

test('a kinematic body carries what is on it, and an excluded pair does not collide', () => {
  const world = new World();
  const lift = world.addBody(cube([0, 0, 0], { type: 'kinematic' }));
  const load = world.addBody(cube([0, 1, 0]));
  world.excludePair(lift, load);
  world.includePair(lift, load);
  for (let step = 1; step <= 60; step++) world.step({ beforeStep: () => lift.moveTo([0, step / 60, 0]) });
  near(load.position(), [0, 2, 0], 0.01);
  world.excludePair(lift, load);
  run(world, 90);
  assert.ok(load.position()[1] < 0);
  load.sleep();
  assert.ok(load.asleep);
  load.wake();
  assert.ok(!load.asleep);
});

test('a shape from typed arrays is the one that plain arrays give', () => {
  const [vertices, indices] = [
    [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1],
    [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3],
  ];
  const typed = new Shape({ type: 'trimesh', vertices: new Float32Array(vertices), indices: new Uint16Array(indices) });
  assert.deepEqual(typed.desc(), new Shape({ type: 'trimesh', vertices, indices }).desc());
  const corners = (points: ArrayLike<number>, order: Iterable<number>) =>
    [...order].map((at) => [0, 1, 2].map((axis) => points[3 * at + axis]));
  assert.deepEqual(corners(typed.mesh().vertices, typed.mesh().indices), corners(vertices, indices));
  const hull = Shape.fromBytes(new Shape({ type: 'convex', points: new Float32Array(vertices) }).toBytes());
  assert.equal(hull.type, 'convex');
  near([hull.volume, ...hull.centerOfMass(), ...hull.bounds().maximum], [1 / 6, 0.25, 0.25, 0.25, 1, 1, 1]);
  const body = weightless().addBody({ shape: { type: 'compound', children: [hull] }, scale: 2 });
  hull.dispose();
  near([body.colliders()[0].shape().volume, body.colliders()[0].effectiveShape().volume], [1 / 6, 8 / 6]);
});

test('a mutable compound is edited in place', () => {
  const body = weightless().addBody({ shape: { type: 'mutableCompound', children: [{ type: 'box', size: 1 }] } });
  const [collider] = body.colliders();
  assert.equal(collider.addChild({ type: 'box', size: 1, position: [2, 0, 0] }), 1);
  collider.addChild({ type: 'sphere', radius: 1, position: [0, 9, 0] });
  collider.removeChild(2);
  collider.moveChild(1, [4, 0, 0]);
  near(body.centerOfMass(), [2, 0, 0]);
  near(collider.splitChildren([1]).centerOfMass(), [4, 0, 0]);
});

test('terrain is generated, and edited', () => {
  const world = new World();
  const shape = generateHeightfield({ size: 9, spacing: 2, amplitude: 3, seed: 7 });
  assert.notDeepEqual(shape.heights, generateHeightfield({ size: 9, spacing: 2, amplitude: 3, seed: 8 }).heights);
  const materials = [{ friction: 0 }, { friction: 1 }];
  const [ground] = world
    .addBody({ type: 'static', shape: { ...shape, materials, materialIndices: new Uint8Array(64) } })
    .colliders();
  const under = (x: number, z: number) => world.castRay([x, 50, z], [0, -1, 0]);
  near(under(2, -4)?.point[1] ?? NaN, shape.heights[2 * 9 + 5]);
  ground.setHeights([4, 4], [2, 2], [9, 9, 9, 9]);
  ground.setMaterial([4, 4], 1);
  assert.deepEqual([under(1, 0.5)?.point[1], under(1, 0.5)?.material], [9, 1]);
  ground.setHole([4, 4], true);
  assert.equal(under(1, 0.5), undefined);
});

test('warnings, statistics and debug lines describe the world', () => {
  const { world } = withFloor();
  const fast = world.addBody(cube([0, 5, 0], { name: 'shot', velocity: [1e4, 0, 0] }));
  world.step();
  const [warning] = world.takeWarnings();
  assert.deepEqual([warning.kind, warning.body, world.takeWarnings()], ['speedCapped', fast, []]);
  assert.match(warning.message, /shot/);
  assert.equal(world.statistics().awakeBodies, 1);
  const { positions, colors } = world.debugLines({ region: { minimum: [0, 4, -1], maximum: [99, 6, 1] } });
  assert.deepEqual([positions.length, colors.length], [12 * 6, 12 * 6]);
});

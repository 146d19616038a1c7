import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Ragdoll, Vehicle, generateHeightfield } from 'drystone';
import { DebugView, Physics, shapeGeometry } from 'drystone/three';
import * as THREE from 'three';
import { BoxGeometry, Group, Mesh, Object3D, Raycaster, SphereGeometry, Vector3 } from 'three';
import { bad, near, refuses, run } from './support.js';

function stage() {
  const physics = new Physics({ restitution: 0 });
  const floor = Object.assign(new Mesh(new THREE.PlaneGeometry(400, 400)).rotateX(-Math.PI / 2), { name: 'floor' });
  physics.add(floor);
  return { physics, floor };
}

function box(x: number, y: number, z: number): Mesh {
  const mesh = new Mesh(new BoxGeometry());
  mesh.position.set(x, y, z);
  return mesh;
}

const inWorld = (object: Object3D) => object.getWorldPosition(new Vector3()).toArray();

test('every geometry is solid where three draws it, under any transform', () => {
  const outline = new THREE.Shape(
    [
      [0, 0],
      [1, 0],
      [1, 0.3],
      [0.3, 0.3],
      [0, 1],
    ].map(([x, y]) => new THREE.Vector2(x, y)),
  );
  const quantised = new BoxGeometry().toNonIndexed();
  const packed = Int16Array.from(
    { length: 4 * 36 },
    (_, at) => 2e4 * quantised.attributes.position.array[3 * (at >> 2) + ((at % 4) % 3)],
  );
  quantised.setAttribute(
    'position',
    new THREE.InterleavedBufferAttribute(new THREE.InterleavedBuffer(packed, 4), 3, 0, true),
  );
  const geometries: [THREE.BufferGeometry, string][] = [
    [new BoxGeometry(1, 0.5, 2), 'box'],
    [new SphereGeometry(0.8, 64, 32), 'sphere'],
    [new THREE.CapsuleGeometry(0.4, 0.8, 16, 64), 'capsule'],
    [new THREE.CylinderGeometry(0.5, 0.5, 1.5, 64), 'cylinder'],
    [new THREE.CylinderGeometry(0.2, 0.8, 1.5, 64), 'taperedCylinder'],
    [new THREE.ConeGeometry(0.8, 1.5, 64), 'taperedCylinder'],
    [new THREE.PlaneGeometry(2, 1), 'box'],
    [new THREE.CircleGeometry(1, 64), 'cylinder'],
    [new THREE.RingGeometry(0.4, 1, 64), ''],
    [new THREE.TorusGeometry(0.7, 0.2, 32, 64), ''],
    [new THREE.CylinderGeometry(0.8, 0.8, 1, 3), 'trimesh'],
    [new SphereGeometry(0.8, 16, 16, 0, Math.PI), 'trimesh'],
    [new BoxGeometry().translate(0.4, 0, 0), 'trimesh'],
    [new THREE.CylinderGeometry(0.5, 0.5, 1).rotateX(Math.PI / 2), 'trimesh'],
    [new THREE.IcosahedronGeometry(0.8, 1), 'trimesh'],
    [new THREE.ExtrudeGeometry(outline, { depth: 0.6, bevelEnabled: false }), 'trimesh'],
    [new THREE.TorusKnotGeometry(0.5, 0.15), 'trimesh'],
    [quantised, 'trimesh'],
  ];
  for (const [geometry, type] of geometries) {
    const [physics, parent, mesh] = [new Physics(), new Group(), new Mesh(geometry)];
    parent.add(mesh).rotateY(0.7).position.set(3, 1, 2);
    parent.scale.set(-2, 2, 2);
    mesh.rotateX(0.4).position.x = 1;
    const [collider] = physics.add(mesh).colliders();
    if (type) assert.match(JSON.stringify(collider.shape().desc()), new RegExp(`"${type}"`), geometry.type);
    parent.updateMatrixWorld();
    let [hits, misses] = [0, 0];
    for (let ray = 0; ray < 400; ray++) {
      const origin = mesh.localToWorld(new Vector3((ray % 20) / 9.1 - 1.03, Math.floor(ray / 20) / 9.1 - 1.02, 5));
      const direction = new Vector3(0.01, 0.02, -1).transformDirection(mesh.matrixWorld);
      const drawn = new Raycaster(origin, direction).intersectObject(mesh).at(0);
      const solid = physics.world.castRay(origin, direction);
      if (drawn) hits++;
      if (!drawn !== !solid || Math.abs((drawn?.distance ?? 0) - (solid?.distance ?? 0)) > 0.08) misses++;
    }
    // A few rays graze an outline, where a round shape and its facets differ.
    assert.ok(hits > 20 && misses <= 0.06 * hits, `${geometry.type}: ${misses} of ${hits} rays differ`);
  }
});

test('a group is one body, weighed from its parts and their scales', () => {
  const { physics } = stage();
  const [table, top, lamp, hidden] = [new Group(), box(0, 1, 0), box(0, 3, 0), box(0, 5, 0)];
  top.scale.set(4, 1, 2);
  hidden.visible = false;
  table.add(top, box(-1.5, 0, 0), box(1.5, 0, 0), lamp, hidden, new THREE.PointLight()).position.y = 2;
  table.scale.setScalar(0.5);
  const body = physics.add(table, { density: 8, ignore: [lamp] });
  near(body.mass, 10, 1e-3);
  const parts = new Set<Object3D>();
  body.onCollide(({ part }) => parts.add(part));
  run(physics, 120);
  near(table.position.y, 0.25, 0.01);
  assert.ok(parts.size === 2 && parts.has(table.children[1]) && physics.bodyOf(top) === body);
  hidden.visible = true;
  physics.refresh(table);
  near(body.mass, 11, 1e-3);
  const piece = physics.add(hidden, { type: 'dynamic', density: 8 });
  near([body.mass, piece.mass], [10, 1], 1e-3);
  physics.remove(table);
  run(physics, 120);
  assert.ok(!body.exists && piece.exists);
  near(inWorld(hidden)[1], 0.25, 0.01);
});

test('a squashed ball is as flat as it is drawn, with no warning', () => {
  const { physics } = stage();
  const mesh = new Mesh(new SphereGeometry(1)).translateY(1);
  mesh.scale.y = 0.25;
  physics.add(mesh, { type: 'dynamic' });
  run(physics, 90);
  near(mesh.position.y, 0.25, 0.01);
  assert.deepEqual(physics.world.takeWarnings(), []);
});

test('a mesh can be fitted, decomposed or replaced by a shape', () => {
  const physics = new Physics();
  const volume = (options: object) =>
    physics
      .add(new Mesh(new THREE.OctahedronGeometry(1)), { density: 1, ...options })
      .colliders()[0]
      .effectiveShape().volume;
  const fits = [{}, { collider: 'box' }, { collider: 'sphere' }, { shape: { type: 'box', size: 3 } }];
  near(fits.map(volume), [4 / 3, 8, (4 * Math.PI) / 3, 27], 0.01);
  const ring = new Mesh(new THREE.TorusGeometry(1, 0.2, 6, 12).translate(0, 0, 20));
  physics.add(ring, { type: 'dynamic', collider: 'decompose' });
  assert.deepEqual(
    [0, 1].map((x) => physics.world.overlapPoint([x * 0.95, 0.01, 20]).length),
    [0, 1],
  );
});

test('terrain is solid as a displaced plane or a drawn shape', () => {
  const displaced = new THREE.PlaneGeometry(16, 16, 16, 16);
  const { position } = displaced.attributes;
  for (let at = 0; at < position.count; at++) position.setZ(at, Math.sin(position.getX(at)) + 0.2 * position.getY(at));
  const shape = generateHeightfield({ size: 17, amplitude: 2 });
  const cases = [
    [new Mesh(displaced).rotateX(-Math.PI / 2), { collider: 'heightfield' }],
    [new Mesh(displaced.clone().rotateX(-Math.PI / 2)), { collider: 'heightfield' }],
    [new Mesh(shapeGeometry(shape)), { shape }],
  ] as const;
  for (const [mesh, options] of cases) {
    const physics = new Physics();
    assert.match(JSON.stringify(physics.add(mesh, options).desc()), /"heightfield"/);
    mesh.updateMatrixWorld();
    for (const origin of [new Vector3(2.3, 9, -4.1), new Vector3(-5.8, 9, 3.6)]) {
      const [drawn] = new Raycaster(origin, new Vector3(0, -1, 0)).intersectObject(mesh);
      near(physics.world.castRay(origin, [0, -1, 0])?.distance ?? NaN, drawn.distance, 1e-3);
    }
  }
});

test("a body is written in its parent's frame, between its steps, and only while it moves", () => {
  const { physics } = stage();
  const [parent, mesh] = [new Group(), box(1, 2, 0)];
  parent.add(mesh).rotateY(1).position.set(5, 0, 0);
  parent.scale.setScalar(2);
  const body = physics.add(mesh, { type: 'dynamic', velocity: [0, -6, 0] });
  physics.update(1.5 / 60);
  near(inWorld(mesh), body.interpolatedPosition());
  assert.ok(inWorld(mesh)[1] > body.position()[1] + 0.04);
  for (let frame = 0; frame < 200; frame++) physics.update(1 / 60);
  near(mesh.position.toArray(), [1, 0.5, 0], 0.01);
  let writes = 0;
  mesh.position.fromArray = () => (writes++, mesh.position);
  physics.update(1 / 60);
  assert.deepEqual([body.asleep, writes], [true, 0]);
});

test('moving an object teleports a dynamic or static body, and drives a kinematic one', () => {
  const { physics } = stage();
  const [crate, wall, lift, rider, arm] = [box(0, 0.5, 0), box(9, 0, 0), box(0, 0, 0), box(20, 2, 0), new Group()];
  arm.add(lift).position.set(20, 1, 0);
  const [loose, fixed] = [physics.add(crate, { mass: 1 }), physics.add(wall)];
  physics.add(lift, { type: 'kinematic' });
  physics.add(rider, { mass: 1 });
  crate.position.x = 4;
  wall.position.z = 3;
  wall.scale.y = 4;
  for (let frame = 0; frame < 60; frame++) {
    arm.position.y += 1 / 60;
    physics.step();
  }
  near([...loose.position(), ...fixed.bounds().maximum, rider.position.y], [4, 0.5, 0, 9.5, 2, 3.5, 3], 0.02);
  arm.attach(crate);
  physics.step();
  near([...inWorld(crate), ...loose.position()], [4, 0.5, 0, 4, 0.5, 0], 0.02);
  loose.teleport([-4, 0.5, 0]);
  fixed.set({ type: 'dynamic', friction: 0.9 });
  wall.position.y = 5;
  run(physics, 120);
  near([...inWorld(crate), wall.position.y, fixed.desc().friction ?? NaN], [-4, 0.5, 0, 2, 0.9], 0.02);
});

test('both objects get their callbacks, which may remove bodies', () => {
  const { physics, floor } = stage();
  const [mesh, zone] = [box(0, 3, 0), box(0, 2, 0)];
  zone.visible = false;
  const [body, ground] = [physics.add(mesh, { mass: 1 }), physics.bodyOf(floor)];
  const log: unknown[] = [];
  physics.add(zone, { sensor: true }).on('exit', ({ other }) => log.push(['exit', other === body]));
  body.onCollide(() => log.push('never'))();
  body.onCollide(({ other, normal }) => {
    log.push([other.object.name, Math.round(normal[1])]);
    refuses(() => physics.step(), 'state', /^Physics.step: cannot be called inside a collision callback/);
    body.remove();
  });
  ground?.onCollide(({ other, normal }) => log.push([other.object === mesh, Math.round(normal[1])]));
  ground?.on('end', ({ other }) => log.push(['end', other === body]));
  run(physics, 90);
  assert.deepEqual(log.map(String).toSorted(), ['end,true', 'exit,true', 'floor,-1', 'true,1']);
  assert.equal(physics.remove(mesh), false);
});

test('a character, a car and a ragdoll move their objects', () => {
  const { physics } = stage();
  const [hero, car, doll] = [new Group(), box(9, 0.85, 0), new Group()];
  const character = physics.addCharacter(hero.add(box(0, 1, 0)), { position: [0, 0.9, 0] });
  character.setWishVelocity([0, 0, 2]);
  const wheels = Array.from({ length: 4 }, () =>
    new Mesh(new THREE.CylinderGeometry(0.35, 0.35, 0.2)).rotateZ(Math.PI / 2),
  );
  const chassis = physics.add(car.add(...wheels), { mass: 500, vehicle: Vehicle.car([0.8, -0.5, 1.3], 0.35), wheels });
  chassis.vehicle?.drive({ throttle: 0.3 });
  const skeleton = Ragdoll.humanoid();
  const objects = skeleton.bones.map(() => box(0, 0, 0));
  doll.add(...objects).position.set(-9, 1, 0);
  const ragdoll = physics.addRagdoll(doll, { ...skeleton, objects });
  for (let frame = 0; frame < 120; frame++) {
    hero.rotation.y += 0.01;
    physics.step();
  }
  near([...hero.position.toArray(), hero.rotation.y], [0, 0, 4, 1.2], 0.06);
  assert.ok(character.body.object === hero && car.position.z > 1 && chassis.colliders().length === 1);
  near(inWorld(wheels[3]), chassis.vehicle?.wheels()[3].position() ?? []);
  near(inWorld(objects[2]), ragdoll.bodies()[2].position());
  assert.equal(physics.bodyOf(objects[2]), ragdoll.bodies()[2]);
  for (const made of [character, chassis, ragdoll]) made.remove();
  assert.equal(physics.world.bodyCount, 1);
  physics.add(wheels[0]);
});

test('a restore puts objects back, and replays to the bit', () => {
  const { physics } = stage();
  const [kept, removed, added] = [box(0, 3, 0), box(0.4, 1, 0), box(0, 9, 0)];
  const [, body] = [kept, removed].map((mesh) => physics.add(mesh, { mass: 1 }));
  const earlier = physics.snapshot();
  run(physics, 10);
  const [snapshot, then] = [physics.snapshot(earlier), kept.position.toArray()];
  const play = () => {
    run(physics, 30);
    body.remove();
    added.position.set(0, 9, 0);
    added.quaternion.identity();
    physics.add(added, { mass: 1 });
    run(physics, 90);
    return physics.world.stateHash();
  };
  const hash = play();
  physics.restore(snapshot);
  assert.deepEqual(kept.position.toArray(), then);
  assert.ok(physics.bodyOf(removed) === body && body.exists && !physics.bodyOf(added));
  assert.equal(play(), hash);
});

test('a refused object is named, and leaves nothing behind', () => {
  const { physics, floor } = stage();
  const mesh = Object.assign(box(0, 1, 0), { name: 'crate' });
  const flat = box(0, 0, 0);
  flat.scale.y = 0;
  const cases: [() => unknown, RegExp][] = [
    [() => physics.add(mesh, { mass: -1 }), /^Physics.add: mass: .* \(Mesh "crate"\)$/],
    [() => physics.add(mesh, bad({ colider: 'box' })), /colider: unknown field/],
    [() => physics.add(mesh, bad({ collider: 'cuboid' })), /collider: must be one of auto/],
    [() => physics.add(mesh, bad({ position: [0, 0, 0] })), /position: comes from the object/],
    [() => physics.add(mesh, { collider: 'heightfield' }), /grid/],
    [() => physics.add(mesh, { vehicle: { wheels: [] } }), /vehicle.wheels: /],
    [() => physics.add(flat), /scale/],
    [() => physics.add(new Group()), /no visible mesh/],
    [() => physics.add(bad({})), /object: must be an Object3D/],
    [() => physics.addInstances(bad(mesh)), /must be an InstancedMesh/],
  ];
  for (const [work, message] of cases) refuses(work, 'invalid', message);
  refuses(() => physics.add(floor), 'state', /added already \(Mesh "floor"\)/);
  refuses(() => physics.world.step(), 'state', /call physics.step/);
  refuses(() => physics.step({ beforeStep: () => physics.add(mesh) }), 'state', /^Physics.add: .* beforeStep/);
  assert.equal(physics.world.bodyCount, 1);
  const body = physics.add(mesh, { mass: 1 });
  mesh.position.x = NaN;
  refuses(() => physics.step(), 'invalid', /position.x: .*"crate"/);
  mesh.position.x = 2;
  physics.step();
  near(body.position()[0], 2);
  physics.dispose();
  refuses(() => physics.update(0), 'stale', /disposed/);
});

test('the debug view draws the edges of a box', () => {
  const physics = new Physics();
  const view = new DebugView(physics);
  physics.add(box(5, 0, 0));
  view.update();
  const { count } = view.geometry.drawRange;
  const bounds = new THREE.Box3().setFromArray(view.geometry.attributes.position.array.slice(0, 3 * count));
  assert.deepEqual([count, ...bounds.min.toArray(), ...bounds.max.toArray()], [24, 4.5, -0.5, -0.5, 5.5, 0.5, 0.5]);
});

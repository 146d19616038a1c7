// What users do to their objects between updates, and the ways in which three draws them.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { World } from 'drystone';
import { DebugView, Physics } from 'drystone/three';
import * as THREE from 'three';
import { BoxGeometry, Group, InstancedMesh, Matrix4, Mesh, MeshBasicMaterial, PlaneGeometry, Vector3 } from 'three';
import { ball, near, refuses, run } from './support.js';

const box = (x = 0, y = 0, z = 0) => new Mesh(new BoxGeometry()).translateX(x).translateY(y).translateZ(z);
const weightless = () => new Physics({ gravity: [0, 0, 0] });
const heightAt = ({ world }: Physics, x: number, z = 0) => world.castRay([x, 50, z], [0, -1, 0])?.point[1] ?? NaN;

function row(count: number): InstancedMesh {
  const mesh = new InstancedMesh(new BoxGeometry(), undefined, count);
  for (let at = 0; at < count; at++) mesh.setMatrixAt(at, new Matrix4().setPosition(2 * at, 0, 0));
  return mesh;
}

test('turning an object, or holding it to a plane, in every frame leaves the rest of its motion', () => {
  for (const rate of [30, 60, 144]) {
    const physics = weightless();
    const [turned, held] = [box(), box(0, 9)];
    new Group().rotateX(Math.PI).add(held);
    const bodies = [turned, held].map((mesh) => physics.add(mesh, { mass: 1, velocity: [5, 0, 1] }));
    for (let frame = 1; frame <= rate; frame++) {
      turned.rotation.y = frame / rate;
      held.position.z = 0;
      physics.update(1 / rate);
    }
    const seconds = physics.world.stepCount / 60;
    near(bodies[0].position(), [5 * seconds, 0, seconds]);
    near(bodies[0].rotation(), [0, Math.sin(0.5), 0, Math.cos(0.5)]);
    near(bodies[1].position()[0], 5 * seconds);
    near(bodies[1].position()[2], 0, 0.05);
  }
});

test('edits of an object and calls on its body count in the order in which they are made', () => {
  const physics = weightless();
  const mesh = box();
  const body = physics.add(mesh, { mass: 1 });
  body.teleport([9, 0, 0]);
  mesh.rotation.y = 1;
  physics.step();
  near([mesh.position.x, mesh.rotation.y], [9, 1]);

  mesh.position.x = 3;
  body.teleport([4, 0, 0]);
  physics.step();
  near(mesh.position.x, 4);

  mesh.position.x = 10;
  body.applyImpulse([0, 1, 0], mesh.position);
  near(body.angularVelocity(), [0, 0, 0]);

  mesh.position.x = 20;
  physics.world.addJoint({ type: 'ball', second: body, anchor: mesh.position });
  run(physics, 30);
  near(body.position(), [20, 0, 0], 1e-3);
});

test('teleporting a static or kinematic body takes its object along', () => {
  for (const type of ['static', 'kinematic'] as const) {
    const physics = new Physics();
    const [mesh, many] = [box(0, 0, 5), row(3)];
    new Group().translateY(1).rotateY(1).add(mesh, many).scale.setScalar(2);
    physics.add(mesh, { type }).teleport([40, 3, 0]);
    physics.addInstances(many, { type })[1].teleport([60, 5, 0]);
    run(physics, 2);
    near(mesh.getWorldPosition(new Vector3()).toArray(), [40, 3, 0]);
    near(many.localToWorld(new Vector3().fromArray(many.instanceMatrix.array, 16 + 12)).toArray(), [60, 5, 0]);
    near([heightAt(physics, 40), heightAt(physics, 60)], [4, 6]);
  }
});

test("an object that is taken out of three's scene leaves its body where it is", () => {
  const [physics, mesh] = [new Physics(), box()];
  new Group().translateX(10).add(mesh);
  const body = physics.add(mesh);
  mesh.removeFromParent();
  physics.step();
  near(body.position(), [10, 0, 0]);
});

test('a bad transform is reported once and stops nothing, and a scale of zero is no fault', () => {
  const physics = new Physics();
  const [spoiled, shrunk, flash] = [box(5), box(9), box(0, 3)];
  flash.scale.setScalar(0);
  physics.add(spoiled);
  physics.add(shrunk.add(flash));
  spoiled.position.x = NaN;
  shrunk.scale.setScalar(0);
  refuses(() => physics.step(), 'invalid', /position/);
  physics.step();
  assert.equal(physics.world.stepCount, 2);
  near([heightAt(physics, 5), heightAt(physics, 9)], [0.5, 0.5]);
});

test('triangles are solid from the sides from which they are drawn', () => {
  for (const side of [THREE.FrontSide, THREE.BackSide, THREE.DoubleSide]) {
    const sheet = new PlaneGeometry(4, 4).rotateX(Math.PI / 2);
    const material = new MeshBasicMaterial({ side });
    const many = new InstancedMesh(sheet, material, 1).translateX(10);
    const meshes = [new Mesh(sheet, material), many, new Mesh(sheet, material).translateX(20)];
    const physics = new Physics();
    for (const mesh of meshes) {
      if (mesh === many) physics.addInstances(many, { type: 'static' });
      else physics.add(mesh);
      for (const way of [1, -1]) {
        const ray = new THREE.Raycaster(new Vector3(mesh.position.x + 0.3, way, 0.1), new Vector3(0, -way, 0));
        const hit = physics.world.castRay(ray.ray.origin, ray.ray.direction);
        assert.equal(hit?.body.object, ray.intersectObject(mesh)[0]?.object);
      }
    }
  }

  const physics = new Physics({ restitution: 0 });
  physics.add(new Mesh(new BoxGeometry(8, 8, 8), new MeshBasicMaterial({ side: THREE.BackSide })));
  const inside = physics.add(box(), { mass: 1 });
  run(physics, 120);
  near(inside.position(), [0, -3.5, 0], 0.01);
});

test('a pivot counts, a scaled plane stays thin, and a BatchedMesh is refused', () => {
  const physics = weightless();
  const door = box();
  door.pivot = new Vector3(0.5, 0, 0);
  door.rotation.y = Math.PI;
  const body = physics.add(door, { mass: 1, angularVelocity: [0, 0, 1] });
  near(body.position(), [1, 0, 0]);
  run(physics, 30);
  near(door.getWorldPosition(new Vector3()).toArray(), [1, 0, 0]);

  const floor = new Mesh(new PlaneGeometry()).translateY(-9).rotateX(-Math.PI / 2);
  floor.scale.setScalar(1000);
  physics.add(floor);
  near(heightAt(physics, 100), -9, 0.002);
  refuses(() => physics.add(new THREE.BatchedMesh(1, 24, 36)), 'invalid', /BatchedMesh cannot be read/);
});

test('a stretched sphere collides as it is drawn after a refresh', () => {
  const [physics, mesh] = [new Physics(), new Mesh(new THREE.SphereGeometry(0.5))];
  physics.add(mesh);
  mesh.scale.x = 4;
  physics.step();
  near(heightAt(physics, 0), 2);
  physics.refresh(mesh);
  near(heightAt(physics, 0.01, 0.01), 0.5, 0.01);
});

test('a model that stands on its origin is a character with its feet on the floor', () => {
  const [physics, model] = [new Physics(), new Group().translateY(1)];
  physics.add(box(0, -0.5));
  physics.addCharacter(model, { position: [0, 0.9, 0] });
  run(physics, 60);
  near(model.position.y, 0, 0.02);
});

test('an instance that is set between an update and the drawing is uploaded', () => {
  const [physics, mesh] = [weightless(), row(1000)];
  physics.addInstances(mesh, { asleep: true })[0].setVelocity([0, 1, 0]);
  physics.step();
  mesh.setMatrixAt(900, new Matrix4().setPosition(0, 0, 90));
  mesh.instanceMatrix.needsUpdate = true;
  mesh.instanceMatrix.clearUpdateRanges();
  physics.step();
  assert.ok(mesh.instanceMatrix.updateRanges.some(({ start, count }) => start <= 16 * 900 && start + count > 16 * 900));
});

test('removing an instance uploads that one, and its place can be used again at once', () => {
  const [physics, mesh] = [weightless(), row(1000)];
  const bodies = physics.addInstances(mesh, { asleep: true });
  physics.step();
  mesh.instanceMatrix.clearUpdateRanges();
  bodies[7].remove();
  physics.step();
  assert.deepEqual(mesh.instanceMatrix.updateRanges, [{ start: 16 * 7, count: 16 }]);

  const old = bodies[8];
  old.remove();
  mesh.setMatrixAt(8, new Matrix4().setPosition(16, 0, 0));
  mesh.instanceMatrix.needsUpdate = true;
  physics.step();
  assert.deepEqual([bodies[7], old.exists, physics.world.bodyCount], [undefined, false, 999]);
  near(bodies[8].position(), [16, 0, 0]);
});

test('a body from after a snapshot never stands for another one', () => {
  const world = new World();
  const before = world.snapshot();
  const bullet = world.addBody(ball([0, 0, 0]));
  const withBullet = world.snapshot();
  world.restore(before);
  const other = world.addBody(ball([5, 0, 0]));
  assert.deepEqual([bullet.exists, other.exists], [false, true]);
  refuses(() => bullet.remove(), 'stale', /body/);
  world.restore(withBullet);
  assert.deepEqual([bullet.exists, other.exists], [true, false]);
  assert.equal(world.bodies()[0], bullet);
});

test('three can clone a scene that holds bodies and a debug view', () => {
  using physics = new Physics();
  const mesh = box();
  mesh.userData.body = physics.add(mesh);
  const [copy, view] = new Group().add(mesh, new DebugView(physics)).clone().children;
  assert.deepEqual(copy.userData, { body: { kind: 'Body', index: 0 } });
  assert.ok(view instanceof DebugView);
});

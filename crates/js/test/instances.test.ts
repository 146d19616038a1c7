import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Physics } from 'drystone/three';
import { BoxGeometry, InstancedMesh, Matrix4, Mesh, Raycaster, TorusGeometry, Vector3 } from 'three';
import { near, run } from './support.js';

/** Unit cubes in rows of 400, which stand on a floor at y = 0. */
function field(count: number) {
  const [physics, mesh] = [new Physics({ restitution: 0 }), new InstancedMesh(new BoxGeometry(), undefined, count)];
  physics.add(new Mesh(new BoxGeometry(4000, 2, 4000)).translateY(-1));
  for (let at = 0; at < count; at++)
    mesh.setMatrixAt(at, new Matrix4().setPosition(2 * (at % 400), 0.5, 2 * Math.floor(at / 400)));
  return { physics, mesh };
}

function placeOf(mesh: InstancedMesh, index: number): number[] {
  return [...mesh.instanceMatrix.array.subarray(16 * index + 12, 16 * index + 15)];
}

test('100,000 sleeping instances upload nothing, and one that wakes uploads one matrix', () => {
  const { physics, mesh } = field(100_000);
  const bodies = physics.addInstances(mesh, { asleep: true, mass: 1 });
  const { instanceMatrix } = mesh;
  physics.update(1 / 60);
  instanceMatrix.clearUpdateRanges();
  const { version } = instanceMatrix;
  for (let frame = 0; frame < 10; frame++) physics.update(1 / 50);
  assert.deepEqual([instanceMatrix.version, instanceMatrix.updateRanges], [version, []]);

  bodies[70_000].applyImpulse([0, 20, 0]);
  run(physics, 30);
  assert.deepEqual(instanceMatrix.updateRanges, [{ start: 16 * 70_000, count: 16 }]);
  assert.ok(instanceMatrix.version > version);
  near(placeOf(mesh, 70_000), bodies[70_000].position(), 1e-3);
  const kept = mesh.boundingBox?.clone();
  mesh.computeBoundingBox();
  near(
    [...(kept?.min ?? []), ...(kept?.max ?? [])],
    [...(mesh.boundingBox?.min ?? []), ...(mesh.boundingBox?.max ?? [])],
    0.01,
  );
  physics.dispose();
});

test('a raycast finds an instance that has left its first bounds, and its body', () => {
  const { physics, mesh } = field(3);
  mesh.position.x = 10;
  mesh.updateMatrixWorld();
  mesh.computeBoundingSphere();
  const bodies = physics.addInstances(mesh);
  const landed: unknown[] = [];
  bodies[1].teleport([50, 2, 50]);
  bodies[1].onCollide(({ body }) => landed.push(body.instanceId));
  run(physics, 90);
  const [hit] = new Raycaster(new Vector3(50, 9, 50), new Vector3(0, -1, 0)).intersectObject(mesh);
  assert.ok(physics.bodyOf(hit) === bodies[1] && physics.world.castRay([50, 9, 50], [0, -1, 0])?.body === bodies[1]);
  assert.deepEqual(landed, [1]);
});

test("the bodies follow the mesh's count and matrices", () => {
  const { physics, mesh } = field(4);
  mesh.count = 2;
  const bodies = physics.addInstances(mesh);
  const [first, second] = bodies;
  mesh.count = 4;
  mesh.setMatrixAt(0, new Matrix4().makeScale(2, 2, 2).setPosition(-9, 1, 0));
  mesh.instanceMatrix.needsUpdate = true;
  physics.step();
  assert.ok(bodies.length === 4 && bodies[0] === first && bodies[1] === second);
  near([...first.position(), first.mass / second.mass], [-9, 1, 0, 8], 0.01);
  const snapshot = physics.snapshot();
  second.remove();
  assert.deepEqual([second.exists, bodies[1], mesh.getMatrixAt(1, new Matrix4()).determinant()], [false, undefined, 0]);
  mesh.count = 1;
  physics.step();
  assert.equal(physics.world.bodyCount, 2);
  physics.restore(snapshot);
  assert.deepEqual([mesh.count, bodies.length, mesh.getMatrixAt(1, new Matrix4()).determinant() > 0.99], [4, 4, true]);
  assert.equal(bodies[1], second);
  physics.remove(mesh);
  assert.equal(physics.world.bodyCount, 1);
});

test('the ranges of a mesh that is never drawn stay few, and cover all that moved', () => {
  const { physics, mesh } = field(600);
  const bodies = physics.addInstances(mesh, { asleep: true });
  const awake = bodies.filter((_, at) => at % 50 === 7);
  for (const body of awake) body.setVelocity([0, 30, 0]);
  run(physics, 100);
  const ranges = mesh.instanceMatrix.updateRanges;
  assert.ok(ranges.length <= 256);
  for (const { instanceId = NaN } of awake) {
    assert.ok(ranges.some(({ start, count }) => start <= 16 * instanceId && 16 * (instanceId + 1) <= start + count));
  }
});

test('static instances keep their holes, and a fit fills them', () => {
  const isHollow = (options: object) => {
    const physics = new Physics();
    physics.addInstances(new InstancedMesh(new TorusGeometry(), undefined, 1), { type: 'static', ...options });
    assert.ok(physics.world.castRay([1, 0, 5], [0, 0, -1]));
    return !physics.world.castRay([0, 0, 5], [0, 0, -1]);
  };
  assert.deepEqual([{}, { collider: 'mesh' }, { collider: 'box' }].map(isHollow), [true, true, false]);
});

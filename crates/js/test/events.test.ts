import assert from 'node:assert/strict';
import { test } from 'node:test';
import { type ContactEdit, type PhysicsEvent, World } from 'drystone';
import { GRAVITY, ball, cube, near, refuses, run, withFloor } from './support.js';

function collect(world: World, steps: number): PhysicsEvent[] {
  return Array.from({ length: steps }, () => (world.step(), world.events())).flat();
}

test('a ball falls through a sensor, lands and sleeps', () => {
  const { world, floor } = withFloor();
  const zone = world.addBody(cube([0, 3, 0], { type: 'static', sensor: true }));
  const body = world.addBody(ball([0, 5.5, 0], { mass: 2, minimumHitSpeed: 1, userData: 7 }));
  const events = collect(world, 42);
  assert.deepEqual(
    world.sensorOverlaps().map(({ sensor, other }) => [sensor.body.index, other.userData]),
    [[zone.index, 7]],
  );
  events.push(...collect(world, 200));
  assert.deepEqual(events.map(({ type }) => type).toSorted(), ['begin', 'enter', 'exit', 'hit', 'sleep']);
  const hit = events.find((event) => event.type === 'hit');
  assert.ok(hit && 'impulse' in hit);
  const speed = Math.sqrt(2 * GRAVITY * 5);
  near([hit.approachSpeed, hit.impulse / 2], [speed, speed], 0.25);
  near(hit.point, [0, 0, 0], 0.02);
  const [contact] = body.contacts();
  assert.ok(contact.first.body === body && contact.second.body === floor && world.contacts().length === 1);
  near([...contact.normal, ...contact.force], [0, -1, 0, 0, -2 * GRAVITY, 0], 0.05);
  near(contact.points[0].position, [0, 0, 0], 0.01);
});

test('the end of a contact names the object of a removed body, though another has its index', () => {
  const { world } = withFloor();
  const body = world.addBody(cube([0, 0.5, 0]));
  run(world, 2);
  body.remove();
  const next = world.addBody(cube([0, 9, 0]));
  world.step();
  const [end] = body.events();
  assert.ok(end.type === 'end' && end.first.body === body);
  run(world, 3);
  assert.equal(world.bodies()[1], next);
});

test('the hook makes a one-way platform and a conveyor', () => {
  const world = new World();
  const platform = world.addBody({ type: 'static', shape: { type: 'box', size: [99, 0.2, 9] }, contactHook: true });
  const body = world.addBody(cube([0, -2, 0], { velocity: [0, 9, 0] }));
  const contactHook = (contact: ContactEdit) => {
    assert.equal(contact.first.body, platform);
    contact.enabled = contact.normal[1] > 0.5 && contact.relativeVelocity[1] < 0.5;
    contact.surfaceVelocity = [2, 0, 0];
  };
  for (let step = 0; step < 200; step++) world.step({ contactHook });
  near([body.position()[1], body.velocity()[0]], [0.6, 2], 0.01);
  refuses(() => world.step({ contactHook: (contact) => (contact.friction = -1) }), 'invalid', /contact.friction: /);
});

test('beforeStep runs before each step of an update, and can change the world', () => {
  const world = new World();
  const body = world.addBody(ball([0, 0, 0], { mass: 2 }));
  const beforeStep = () => {
    body.applyForce([0, 2 * GRAVITY, 0]);
    world.addBody(ball([9 + 9 * world.stepCount, 0, 0]));
  };
  world.update(5 / 60, { beforeStep });
  near(body.position(), [0, 0, 0]);
  assert.equal(world.bodyCount, 6);
});

test('queries find what geometry says, and honour their options', () => {
  const world = new World();
  const [first, second] = [2, 6].map((x) => world.addBody(ball([x, 0, 0], { type: 'static', layers: x, userData: x })));
  world.addBody(cube([1, 0, 0], { type: 'static', sensor: true }));
  const cast = (options = {}) => world.castRay([0, 0, 0], [3, 0, 0], options);
  const hit = cast();
  assert.ok(hit?.body === first && hit.collider === first.colliders()[0]);
  near([hit.distance, ...hit.point, ...hit.normal], [1.5, 1.5, 0, 0, -1, 0, 0]);
  const filter = ({ userData }: { userData: unknown }) => userData === 6;
  for (const options of [{ exclude: [first] }, { collidesWith: 4 }, { collidesWith: ~2 }, { filter }]) {
    assert.equal(cast(options)?.body, second);
  }
  assert.deepEqual([cast({ maximumDistance: 1 }), cast({ ignores: 2n })], [undefined, undefined]);
  near(cast({ sensors: true })?.distance ?? NaN, 0.5);
  near(
    world.castRayAll([0, 0, 0], [1, 0, 0]).map(({ distance }) => distance),
    [1.5, 5.5],
  );
  const [box, rotation] = [{ type: 'box', size: [1, 1, 2] } as const, [0, Math.SQRT1_2, 0, Math.SQRT1_2]];
  near(world.castShape(box, [0, 0, 0], [1, 0, 0], { rotation })?.distance ?? NaN, 0.5, 1e-3);
  near(world.closestPoint([6, 3, 0])?.point ?? [], [6, 0.5, 0]);
  assert.equal(world.overlapShape(box, [4.8, 0, 0], { rotation })[0].body, second);
  assert.equal(world.overlapBox([-Infinity, 0, 0], [Infinity, 1, 1]).length, 2);
  assert.equal(world.overlapPoint([2, 0, 0])[0].body, first);

  const at = world.snapshot();
  first.teleport([0, 9, 0]);
  assert.ok(cast()?.body === second && cast({ at })?.body === first);
});

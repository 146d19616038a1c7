import assert from 'node:assert/strict';
import { test } from 'node:test';
import { type JointDesc, Ragdoll, Vehicle, World } from 'drystone';
import { GRAVITY, ball, cube, near, refuses, run, withFloor } from './support.js';

test('each type of joint holds a weight where it should', () => {
  const top = { position: [0, 2, 0] };
  const cases: [JointDesc, number[]][] = [
    [{ type: 'fixed' }, [0, 0, 0]],
    [{ type: 'ball', anchor: [1, 0, 0] }, [1, -1, 0]],
    [{ type: 'hinge', anchor: [1, 0, 0], axis: [0, 0, 1], range: [0, 0.5] }, [1 - Math.cos(0.5), -Math.sin(0.5), 0]],
    [{ type: 'slider', axis: [0, 1, 0], range: [-3, 0] }, [0, -3, 0]],
    [{ type: 'swingTwist', anchor: [1, 0, 0], swing: 0.3, twist: 0.1 }, [1 - Math.cos(0.3), -Math.sin(0.3), 0]],
    [{ type: 'distance', first: top, length: 1 }, [0, 1, 0]],
    [{ type: 'rope', first: top, length: 5 }, [0, -3, 0]],
    [{ type: 'spring', first: top, length: 2, stiffness: 100, damping: 5 }, [0, (-10 * GRAVITY) / 100, 0]],
  ];
  for (const [desc, rest] of cases) {
    const world = new World({ sleeping: false });
    const weight = world.addBody(ball([0, 0, 0], { mass: 10, linearDamping: 3 }));
    const joint = world.addJoint({ ...desc, second: weight });
    run(world, 600);
    near(weight.position(), rest, 0.01);
    near(joint.force(), [0, 10 * GRAVITY, 0], 0.5);
  }
});

test('a joint is driven, changed, described and broken', () => {
  const world = new World({ gravity: [0, 0, 0] });
  const wheel = world.addBody(ball([0, 0, 0], { mass: 1 }));
  const drives = [{ axis: 0, angular: true, damping: 1e3 }] as const;
  const joint = world.addJoint({ name: 'axle', type: 'hinge', second: wheel, axis: [0, 1, 0], drives });
  joint.setVelocityTarget(8);
  run(world, 60);
  near([joint.angle, joint.angles()[0], joint.offset, ...joint.offsets()], [8, 8, 0, 0, 0, 0], 0.02);
  joint.set({ drives: [{ axis: 0, angular: true, stiffness: 100, damping: 10 }] });
  joint.setPositionTarget(7);
  run(world, 200);
  near([joint.angle, ...joint.torque(), ...joint.anchors()[1]], [7, 0, 0, 0, 0, 0, 0], 0.05);
  const copy = world.addJoint(joint.desc());
  assert.deepEqual(copy.desc(), joint.desc());
  copy.remove();
  assert.ok(world.jointNamed('axle') === joint && wheel.joints()[0] === joint && joint.bodies()[1] === wheel);

  joint.set({ breakForce: 5, name: 'weak' });
  wheel.applyForce([100, 0, 0]);
  world.step();
  const broken = world.events().find((event) => event.type === 'break');
  assert.ok(broken?.joint === joint && broken.bodies[1] === wheel);
  assert.deepEqual([joint.enabled, joint.name], [false, 'weak']);

  const muscle = world.addJoint({ type: 'ball', second: wheel, rotationDrive: { stiffness: 100, damping: 10 } });
  muscle.setRotationTarget([Math.sin(0.25), 0, 0, Math.cos(0.25)]);
  run(world, 200);
  near(muscle.angles(), [0.5, 0, 0], 0.01);
});

test('a gear, a pulley and a rail keep their laws', () => {
  const world = new World();
  const [pinion, wheel] = [0, 3].map((x) => world.addBody(ball([x, 0, 0])));
  const [first, second] = [pinion, wheel].map((body) => world.addJoint({ type: 'hinge', second: body }));
  const gear = world.addCoupling({ first: { joint: first }, second: { joint: second, factor: 2 } });
  gear.set({ first: { joint: first }, second: { joint: second, factor: 3 } });
  const [light, heavy] = [1, 3].map((mass) => world.addBody(ball([9 * mass, 0, 0], { mass })));
  const over = [
    [9, 9, 0],
    [27, 9, 0],
  ] as const;
  const pulley = world.addPulley({ first: light, second: heavy, over });
  const cart = world.addBody(ball([0, 0, 9], { mass: 1 }));
  const rail = world.addPath({
    second: cart,
    points: [
      [0, 0, 9],
      [10, 0, 9],
    ],
  });
  rail.setMotor({ velocityTarget: 2, damping: 1e4 });
  for (let step = 0; step < 60; step++) world.step({ beforeStep: () => pinion.applyTorque([50, 0, 0]) });

  assert.ok(first.angle > 0.1 && gear.joints()[1] === second);
  near([first.angle / second.angle, gear.forces()[1] / gear.forces()[0]], [-3, 3], 0.01);
  near([light.velocity()[1], pulley.tension, pulley.length], [GRAVITY / 2, 1.5 * GRAVITY, 18], 0.05);
  near(pulley.points()[1], over[0]);
  near([rail.speed, rail.distance, rail.length, ...rail.poseAt(4).position], [2, 2, 10, 4, 0, 9], 0.05);
  near(rail.outline().at(-1) ?? [], [10, 0, 9]);
  pulley.setLength(20);
  assert.equal(pulley.length, 20);
  const all = () => [...world.couplings(), ...world.pulleys(), ...world.paths()];
  assert.equal(all().length, 3);
  for (const link of all()) link.remove();
  assert.ok(!gear.exists && !pulley.exists && !rail.exists);
});

test('a character walks, climbs a step, jumps and crouches', () => {
  const { world, floor } = withFloor();
  const stair = world.addBody({ type: 'static', shape: { type: 'box', size: [20, 0.8, 9] }, position: [12, 0, 0] });
  const hero = world.addCharacter({ position: [0, 0.91, 0], stepHeight: 0.1 });
  hero.setWishVelocity([3, 0, 0]);
  run(world, 60);
  assert.ok(hero.grounded && hero.ground()?.body === floor && hero.contacts().some(({ body }) => body === stair));
  near(hero.position(), [1.69, 0.91, 0], 0.02);
  hero.set({ stepHeight: 0.5 });
  run(world, 60);
  near([hero.position()[1], ...hero.velocity()], [1.31, 3, 0, 0], 0.02);
  assert.deepEqual([hero.jump(4), hero.jump(4)], [true, false]);
  hero.launch([0, 9, 0]);
  world.step();
  near(hero.velocity()[1], 9, 0.2);
  hero.teleport([-5, 0.91, 0]);
  near(hero.moveBy([0, 0, 2]), [0, 0, 2], 0.01);
  assert.ok(hero.setShape({ type: 'sphere', radius: 0.3 }));
  near(hero.position()[1], 0.31, 0.01);
  hero.setHeading(1);
  near(hero.heading, 1);
  hero.topple();
  assert.deepEqual([hero.toppled, hero.body.type, hero.getUp()], [true, 'dynamic', true]);
  assert.ok(hero.body.character === hero && world.characters()[0] === hero);
  hero.remove();
  assert.deepEqual([hero.exists, world.bodyCount], [false, 2]);
});

test('a car stands on its wheels, drives, steers and brakes', () => {
  const { world, floor } = withFloor();
  const chassis = world.addBody({ shape: { type: 'box', size: [1.8, 0.5, 4.2] }, mass: 1400, position: [0, 0.6, 0] });
  const car = world.addVehicle(chassis, Vehicle.car([0.8, -0.25, 1.35], 0.35));
  assert.ok(car.chassis === chassis && chassis.vehicle === car && world.vehicles()[0] === car);
  run(world, 10);
  const [front] = car.wheels();
  near(front.state().load, (1400 * GRAVITY) / 4, 20);
  near([...front.position(), ...front.localPosition()], [0.8, 0.35, 1.35, 0.8, -0.25, 1.35], 0.01);
  near(front.rotation(), front.localRotation(), 0.01);
  assert.equal(front.ground()?.body, floor);
  refuses(() => car.drive({ throttle: 1, brake: 2 }), 'invalid', /^Vehicle.drive: brake: /);
  assert.equal(car.desc().throttle, undefined);
  car.drive({ throttle: 1 });
  car.drive({ steer: 0.1 });
  run(world, 240);
  assert.ok(car.speed > 10 && car.gear >= 1 && car.rpm > 1000 && chassis.position()[0] > 1);
  near(front.state().spin * 0.35, car.speed, 2);
  car.set({ antiLockBrakes: false, throttle: 0, steer: 0 });
  car.setGear(0);
  front.setSteering(0.01);
  front.setDriveTorque(1);
  for (const wheel of car.wheels()) wheel.setBrakeTorque(1e4);
  run(world, 400);
  near([car.speed, front.state().steering], [0, 0.01], 0.005);
  car.remove();
  assert.deepEqual([car.exists, chassis.exists], [false, true]);
  assert.equal(Vehicle.tank([1, 0, 2], 0.3, 5).tracks?.left.length, 5);
});

test('a ragdoll holds a pose, and falls when it goes limp', () => {
  const { world } = withFloor();
  const doll = world.addRagdoll({ ...Ragdoll.humanoid(1.8, 75), position: [3, 0, 0] });
  near(
    doll.bodies().reduce((sum, body) => sum + body.mass, 0),
    75,
    0.01,
  );
  assert.ok(doll.joints().length === 13 && world.ragdolls()[0] === doll);
  const [head, pose] = [doll.boneNamed('head') ?? NaN, doll.pose()];
  doll.setStrength(1);
  doll.setRootStrength(1);
  doll.setBoneStrength(head, 2);
  pose[head].rotation = [0, Math.sin(0.15), 0, Math.cos(0.15)];
  doll.follow(pose, 0.1);
  run(world, 60);
  near(doll.interpolatedPose()[head].rotation, pose[head].rotation, 0.02);
  const earlier = structuredClone(pose);
  earlier[0].position[2] -= 0.1;
  doll.setKinematic(true);
  assert.equal(doll.bodies()[0].type, 'kinematic');
  doll.goLimp();
  doll.setMovingPose(earlier, pose, 0.1);
  near(doll.bodies()[0].velocity(), [0, 0, 1], 0.01);
  run(world, 240);
  assert.ok(doll.bodies()[head].position()[1] < 0.6);
  doll.setPose(pose);
  near(doll.pose()[0].position, pose[0].position);
  doll.remove();
  assert.deepEqual([doll.exists, world.bodyCount], [false, 1]);
});

test('a raft floats as Archimedes says, wind carries a balloon, and a blast pushes', () => {
  const world = new World();
  const water = world.addWater({ level: 5, maximum: [50, Infinity, 50] });
  water.set({ level: 1, current: [0, 0, 0.5] });
  const raft = world.addBody({ shape: { type: 'box', size: [3, 0.4, 3] }, density: 250, position: [0, 1, 0] });
  const wind = world.addWind({ velocity: [1, 0, 0], minimum: [60, -Infinity, -Infinity] });
  wind.set({ velocity: [9, 0, 0] });
  const balloon = world.addBody(ball([70, 9, 0], { density: 0.2, gravityScale: 0 }));
  run(world, 600);
  near(
    [raft.position()[1], water.submergedVolume(raft), water.depthAt([0, 0, 0]), water.time],
    [1.1, 0.9, 1, 10],
    0.01,
  );
  near([...water.velocityAt([0, 0, 0]), balloon.velocity()[0]], [0, 0, 0.5, 9], 0.1);
  assert.deepEqual(
    [water.desc().maximum, wind.desc().velocity],
    [
      [50, Infinity, 50],
      [9, 0, 0],
    ],
  );
  for (const fluid of [...world.waters(), ...world.winds()]) fluid.remove();
  assert.ok(!water.exists && !wind.exists);

  const crate = world.addBody(cube([0, 50, 0], { mass: 10 }));
  const [pushed] = world.explode({ center: [-20, 50, 0], radius: 25, falloff: 0, impulsePerArea: 100 });
  assert.equal(pushed.body, crate);
  near([...pushed.impulse, crate.velocity()[0] * 10], [100, 0, 0, 100], 5);
});

import { Physics } from 'drystone/three';
import { CapsuleGeometry, CylinderGeometry, Group, type Object3D, SphereGeometry, Vector3 } from 'three';
import type { Demo } from '../demo';
import { ACCENTS, COLORS, addCrates, addFloor, basics, bevelled, blend, put, putBox } from '../kit';
import { addTrees } from '../trees';

const UP = new Vector3(0, 1, 0);
const SPEED = 5;

export function character(): Demo {
  const physics = new Physics();
  const { world } = physics;
  const root = new Group();
  addFloor(physics, root);
  addCourse(physics, root);
  const ferry = physics.add(putBox(root, [2.4, 0.3, 2.4], COLORS.gold, [0, 1.85, -8.5]), { type: 'kinematic' });

  const model = new Group();
  put(model, new CapsuleGeometry(0.35, 0.9, 8, 20), COLORS.clay);
  put(model, new CapsuleGeometry(0.13, 0.24, 6, 12).rotateZ(Math.PI / 2), COLORS.ink, [0, 0.42, 0.24]);
  put(model, bevelled([0.44, 0.55, 0.22]), COLORS.chalk, [0, 0.1, -0.38]);
  model.position.set(0, 0.82, 2);
  model.rotation.y = Math.PI;
  root.add(model);
  const walker = physics.addCharacter(model, {
    shape: { type: 'capsule', radius: 0.35, height: 0.9 },
    gravityScale: 1.8,
  });

  return {
    ...basics(physics, root),
    view: { from: [1.5, 4.6, 13], at: [0, 1.8, 2], reach: 22, follow: model },
    hint: 'Walk with WASD, the arrows or the stick. Space jumps.',
    action: 'Jump',
    beforeStep({ forward, right, action, yaw }) {
      const wish = new Vector3(right, 0, -forward).clampLength(0, 1).applyAxisAngle(UP, yaw);
      walker.setWishVelocity(wish.multiplyScalar(SPEED));
      if (action) walker.jump(7);
      if (wish.length() > 0.1)
        model.quaternion.rotateTowards(model.quaternion.clone().setFromAxisAngle(UP, Math.atan2(wish.x, wish.z)), 0.25);
      ferry.moveTo([2.2 * Math.sin(world.stepCount / 70), 1.85, -8.5]);
    },
  };
}

/** Stairs and a ramp up to two decks, a seesaw, and things to push. */
function addCourse(physics: Physics, root: Object3D): void {
  for (let step = 1; step <= 8; step++) {
    const color = blend([COLORS.teal, '#8fd0c4'], step / 8);
    physics.add(putBox(root, [3, 0.25 * step, 0.55], color, [-5.5, 0.125 * step, -1.825 - 0.55 * step]));
  }
  for (const x of [-5.5, 5.5]) physics.add(putBox(root, [4, 2, 4], COLORS.chalk, [x, 1, -8.5]));
  const ramp = putBox(root, [3, 0.2, 6.32], COLORS.blue, [5.5, 0.905, -3.53]);
  ramp.rotation.x = Math.atan(2 / 6);
  physics.add(ramp);

  const pivot = put(root, new CylinderGeometry(0.25, 0.25, 1.2, 16).rotateX(Math.PI / 2), COLORS.ink, [-5, 0.25, 2]);
  const plank = physics.add(putBox(root, [4.5, 0.12, 1.2], COLORS.wood, [-5, 0.56, 2]), { mass: 40 });
  physics.world.addJoint({
    type: 'hinge',
    first: physics.add(pivot),
    second: plank,
    anchor: [-5, 0.5, 2],
    axis: [0, 0, 1],
  });

  addCrates(physics, root, [0, 0, -3.5], 3, 0.7, 6);
  for (let at = 0; at < 4; at++) {
    const ball = put(root, new SphereGeometry(0.45, 24, 16), ACCENTS[at + 1], [3 + 1.1 * at, 1 + at, 1.5 + (at % 2)]);
    physics.add(ball, { mass: 4, restitution: 0.6, rollingResistance: 0.05 });
  }
  addTrees(
    physics,
    root,
    Array.from({ length: 36 }, (_, at) => [
      (18 + 4 * (at % 4)) * Math.sin(2.4 * at),
      0,
      (18 + 4 * (at % 4)) * Math.cos(2.4 * at) - 3,
    ]),
  );
}

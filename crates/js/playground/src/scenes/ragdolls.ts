import { type Bone, Ragdoll, type Vec3 } from 'drystone';
import { Physics } from 'drystone/three';
import { CapsuleGeometry, CylinderGeometry, Group, type Object3D, Vector3 } from 'three';
import type { Demo } from '../demo';
import { ACCENTS, COLORS, addFloor, basics, blend, put, putBox, scatter } from '../kit';

const STEPS = 12;
const [RISE, TREAD] = [0.4, 0.5];

export function ragdolls(): Demo {
  const physics = new Physics({ restitution: 0.1, friction: 0.3 });
  const root = new Group();
  addFloor(physics, root);
  for (let step = 1; step <= STEPS; step++) {
    const depth = step === STEPS ? 4 : TREAD;
    const color = blend(['#6fa6bd', COLORS.chalk], (0.6 * step) / STEPS + 0.3 * (step % 2));
    physics.add(putBox(root, [9, RISE * step, depth], color, [0, (RISE * step) / 2, -TREAD * step - depth / 2]));
  }
  for (const [x, step] of [
    [-2.5, 6],
    [0, 3],
    [2.5, 6],
  ]) {
    physics.add(
      put(root, new CylinderGeometry(0.14, 0.14, 1.2, 16), COLORS.ink, [x, RISE * step + 0.6, -TREAD * (step + 0.5)]),
    );
  }

  // Without friction in their joints they count as light ragdolls, which is what a crowd needs.
  const person = { ...Ragdoll.humanoid(), jointFriction: 0 };
  for (let at = 0; at < 28; at++) {
    const row = Math.floor(at / 7);
    const figure = new Group();
    figure.position.set(1.15 * ((at % 7) - 3), RISE * STEPS + 0.1, -TREAD * STEPS - 0.2 - 0.9 * row);
    figure.rotation.y = 2 * scatter(at) - 1;
    root.add(figure);
    const objects = person.bones.map((bone) => putBone(figure, bone, ACCENTS[at % ACCENTS.length]));
    const ragdoll = physics.addRagdoll(figure, { ...person, objects });
    // A shove that grows with height sends each one head first.
    for (const body of ragdoll.bodies()) {
      const height = body.position()[1] - figure.position.y;
      body.setVelocity([0, 1.5 + 1.5 * row, 0.8 + 0.6 * row + (0.8 + 1.4 * scatter(at + 50)) * height]);
    }
  }

  return {
    ...basics(physics, root),
    view: { from: [9, 6.5, 13], at: [0, 1.7, -1], reach: 14 },
    hint: 'Drag a ragdoll by any limb. Click or tap to blow them away.',
    tap(_ray, point) {
      if (point)
        physics.world.explode({ center: point.setY(point.y - 0.7), radius: 1.8, impulsePerArea: 900, cover: false });
    },
  };
}

/** An object at the bone's joint, with a capsule that reaches to its other end. */
function putBone(figure: Object3D, { name = '', position, end, radius = 0.05 }: Bone, shirt: string): Object3D {
  const joint = new Group();
  joint.position.set(...(position as Vec3));
  figure.add(joint);
  const along = new Vector3(...(end as Vec3)).sub(joint.position);
  const color = /chest|upper_arm/.test(name) ? shirt : /pelvis|thigh|shin/.test(name) ? COLORS.ink : '#e8b98f';
  // Limbs overlap at their joints, so that no gap opens when they bend.
  const length = Math.max(along.length() - (name === 'head' ? 2 : 1) * radius, 0.01);
  const limb = put(joint, new CapsuleGeometry(radius, length, 4, 12), color);
  limb.position.copy(along).multiplyScalar(0.5);
  limb.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), along.normalize());
  if (name === 'chest') limb.scale.set(1.25, 1, 0.9);
  return joint;
}

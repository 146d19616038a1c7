import { Physics } from 'drystone/three';
import { BoxGeometry, Group } from 'three';
import type { Demo } from '../demo';
import { COLORS, type Placement, addFloor, basics, blend, putMany } from '../kit';

const LAYERS = 25;
const CUBES_IN_A_LAYER = 400;
/** Turning by this from each cube to the next fills a disc evenly, as a sunflower's seeds do. */
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const RAINBOW = [COLORS.blue, COLORS.teal, COLORS.moss, COLORS.gold, COLORS.amber, COLORS.clay];

export function instances(): Demo {
  const physics = new Physics({ restitution: 0.2, friction: 0.7 });
  const root = new Group();
  addFloor(physics, root);

  const cubes: Placement[] = [];
  for (let layer = 0; layer < LAYERS; layer++) {
    const color = blend(RAINBOW, layer / (LAYERS - 1));
    for (let at = 0; at < CUBES_IN_A_LAYER; at++) {
      const [radius, turn] = [0.37 * Math.sqrt(at + 4 * layer + 1), GOLDEN_ANGLE * at + 0.1 * layer];
      cubes.push({ position: [radius * Math.sin(turn), 1 + 0.62 * layer, radius * Math.cos(turn)], turn, color });
    }
  }
  const bodies = physics.addInstances(putMany(root, new BoxGeometry(0.36, 0.36, 0.36), cubes));

  // The column starts with a spin and a toss. Its top flies furthest, so it lands as rings of colour.
  for (const body of bodies) {
    const [x, y, z] = body.position();
    const spin = 0.7 + 0.04 * y;
    body.setVelocity([spin * z, 7 + 0.25 * y, -spin * x]);
    body.setAngularVelocity([0.3 * z, spin, -0.3 * x]);
  }

  return {
    ...basics(physics, root),
    view: { from: [21, 27, 52], at: [0, 6, 0], reach: 45 },
    hint: '10,000 cubes in one InstancedMesh. Click or tap to set off a blast.',
    tap(_ray, point) {
      if (point) physics.world.explode({ center: point.setY(-2), radius: 4, impulsePerArea: 4500, cover: false });
    },
  };
}

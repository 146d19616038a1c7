import { Physics } from 'drystone/three';
import { BoxGeometry, Group, SphereGeometry } from 'three';
import type { Demo } from '../demo';
import { COLORS, type Placement, addFloor, basics, blend, put, putMany } from '../kit';

const SIDE = 20;
const LAYERS = 25;
const RAINBOW = [COLORS.blue, COLORS.teal, COLORS.moss, COLORS.gold, COLORS.amber, COLORS.clay];

export function instances(): Demo {
  const physics = new Physics({ restitution: 0, friction: 0.4 });
  const root = new Group();
  addFloor(physics, root);
  physics.add(put(root, new SphereGeometry(6, 48, 32), COLORS.chalk, [0, -0.5, 0]));

  // Each layer is turned a little from the one below, which makes a twisted column.
  const cubes: Placement[] = [];
  for (let layer = 0; layer < LAYERS; layer++) {
    const turn = 0.05 * layer;
    const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
    const color = blend(RAINBOW, layer / (LAYERS - 1));
    for (let at = 0; at < SIDE * SIDE; at++) {
      const [x, z] = [at % SIDE, Math.floor(at / SIDE)].map((place) => 0.62 * (place - (SIDE - 1) / 2));
      cubes.push({ position: [x * cos + z * sin, 7 + 0.62 * layer, z * cos - x * sin], turn, color });
    }
  }
  physics.addInstances(putMany(root, new BoxGeometry(0.42, 0.42, 0.42), cubes));

  return {
    ...basics(physics, root),
    view: { from: [24, 17, 37], at: [0, 7, 0], reach: 32 },
    hint: '10,000 cubes in one InstancedMesh. Click or tap to set off a blast.',
    tap(_ray, point) {
      if (point)
        physics.world.explode({ center: point.setY(point.y - 1), radius: 3, impulsePerArea: 5000, cover: false });
    },
  };
}

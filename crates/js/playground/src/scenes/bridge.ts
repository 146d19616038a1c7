import type { Vec3 } from 'drystone';
import { Physics } from 'drystone/three';
import { CylinderGeometry, Group, type Object3D, SphereGeometry, Vector3 } from 'three';
import type { Demo } from '../demo';
import { ACCENTS, COLORS, basics, bevelled, blend, put, putBox, scatter } from '../kit';
import { Pool } from '../pool';
import { Ropes } from '../ropes';
import { Sea } from '../sea';
import { addTrees } from '../trees';

const PLANKS = 22;
const HALF_SPAN = 7;
const HALF_WIDTH = 0.95;
const DECK = 5;
const RAIL = 1.15;

export function bridge(): Demo {
  const physics = new Physics({ restitution: 0.1, friction: 0.7, substeps: 8 });
  const root = new Group();
  const ropes = new Ropes(physics);
  const sides = [-HALF_WIDTH, HALF_WIDTH];

  const planks = Array.from({ length: PLANKS }, (_, at) => {
    const along = (2 * (at + 0.5)) / PLANKS - 1;
    const color = blend(['#9c6840', '#d3a06a'], scatter(at));
    const plank = putBox(root, [0.52, 0.09, 2.1], color, [HALF_SPAN * along, DECK - 0.9 * (1 - along ** 2), 0]);
    plank.rotation.z = Math.atan((1.8 * along) / HALF_SPAN);
    physics.add(plank, { mass: 12, linearDamping: 0.2, angularDamping: 0.5 });
    return plank;
  });
  const banks = [-1, 1].map((end) => addBank(physics, root, end));

  for (const z of sides) {
    const [left, right] = [-1, 1].map((end) => new Vector3(HALF_SPAN * end, DECK, z));
    const edge = (plank: Object3D, x: number) => plank.localToWorld(new Vector3(x, 0, z));
    // Each plank hangs from its neighbours by its corners.
    let last: [Object3D, Vector3] = [banks[0], left];
    for (const plank of planks) {
      ropes.tie(...last, plank, edge(plank, -0.2));
      last = [plank, edge(plank, 0.2)];
    }
    ropes.tie(...last, banks[1], right);

    // The hand rope is a row of knots, each tied to a plank.
    last = [banks[0], left.clone().setY(DECK + RAIL)];
    for (const plank of planks) {
      const knot = put(
        root,
        new SphereGeometry(0.06, 8, 6),
        COLORS.chalk,
        edge(plank, 0)
          .setY(plank.position.y + RAIL)
          .toArray(),
      );
      physics.add(knot, { mass: 3, linearDamping: 0.5, lockRotation: [true, true, true] });
      ropes.tie(...last, knot, knot.position);
      ropes.tie(plank, edge(plank, 0), knot, knot.position);
      last = [knot, knot.position];
    }
    ropes.tie(...last, banks[1], right.clone().setY(DECK + RAIL));
  }

  const crate = bevelled([0.75, 0.75, 0.75]);
  const crates = new Pool(
    physics,
    Array.from({ length: 18 }, (_, at) => put(root, crate, ACCENTS[at % ACCENTS.length])),
  );
  const drop = (x: number, y: number, z: number) =>
    crates.launch({ x, y, z }, { shape: { type: 'box', size: 0.75 }, density: 110, angularVelocity: [0, 1, 0.6] });
  for (let at = 0; at < 5; at++) drop(1.6 * at - 3, DECK + 1 + 1.2 * at, 0);

  const river = new Sea(
    physics.world.addWater({
      waves: [
        { amplitude: 0.1, length: 5, direction: [0.3, 0, 1] },
        { amplitude: 0.06, length: 3.3, direction: [-1, 0, 0.8] },
      ],
    }),
    [0, 0, 0],
    18,
  );
  root.add(river, ropes);

  return {
    ...basics(physics, root),
    view: { from: [4.5, 8.5, 17], at: [0, 4.4, 0], reach: 20 },
    hint: 'Drag a plank to shake the bridge. Click or tap to drop a crate.',
    tap(ray, point) {
      const { x, z } = point ?? ray.closestPointToPoint(new Vector3(0, DECK, 0), new Vector3());
      drop(x, DECK + 4, point ? z : 0);
    },
    beforeDraw() {
      crates.beforeDraw();
      ropes.update();
      river.update();
    },
  };
}

/** A cliff with two posts, at the −X or the +X end. */
function addBank(physics: Physics, root: Object3D, end: number): Object3D {
  const bank = new Group();
  root.add(bank);
  const stack = ([x, top, z]: Vec3, radius: number) => {
    const rock = put(
      bank,
      new CylinderGeometry(radius, 1.2 * radius, 10, 7, 1, false, x),
      blend([COLORS.stone, '#c4a484'], scatter(9 * z)),
      [x * end, top - 5.3, z],
    );
    const turf = put(bank, new CylinderGeometry(radius, 1.04 * radius, 0.3, 7, 1, false, x), COLORS.moss, [
      x * end,
      top - 0.15,
      z,
    ]);
    rock.material.flatShading = turf.material.flatShading = true;
  };
  stack([HALF_SPAN + 4.3, DECK - 0.05, 0], 4.6);
  stack([HALF_SPAN + 8, DECK + 1, -7], 5);
  stack([HALF_SPAN + 12, DECK - 1, 2], 5.5);
  stack([HALF_SPAN + 3, 1.6, -12 - 3 * end], 2.5);
  stack([HALF_SPAN + 9, 3, -30 + 5 * end], 6);
  for (const z of [-HALF_WIDTH, HALF_WIDTH]) {
    put(bank, new CylinderGeometry(0.13, 0.15, 2.2, 10), '#7a5638', [(HALF_SPAN + 0.12) * end, DECK + 0.35, z]);
  }
  physics.add(bank);
  const trees: Vec3[] = [
    [13, DECK, -2.5],
    [14, DECK + 1, -8],
    [17, DECK + 1, -6],
    [19, DECK - 1, 2],
    [15, 3, -30 + 5 * end],
    [18, 3, -29 + 5 * end],
  ];
  addTrees(
    physics,
    root,
    trees.map(([x, y, z]) => [x * end, y, z]),
    0.65,
  );
  return bank;
}

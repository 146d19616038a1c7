import type { Vec3 } from 'drystone';
import { type ObjectBody, Physics } from 'drystone/three';
import {
  BufferGeometry,
  ConeGeometry,
  CylinderGeometry,
  DoubleSide,
  Group,
  IcosahedronGeometry,
  type Object3D,
  Quaternion,
  SphereGeometry,
  Vector3,
} from 'three';
import { ConvexGeometry } from 'three/addons/geometries/ConvexGeometry.js';
import type { Demo } from '../demo';
import { ACCENTS, COLORS, basics, bevelled, put, putBox } from '../kit';
import { Pool } from '../pool';
import { Sea } from '../sea';

/** One side of a hull, whose bow is at +Z. */
const HALF_HULL: Vec3[] = [
  [0, 0.55, 2.5],
  [0.65, 0.48, 1.4],
  [0.9, 0.42, 0],
  [0.72, 0.42, -1.8],
  [0, -0.3, 1.8],
  [0.55, -0.35, 0.3],
  [0.45, -0.3, -1.6],
];
const HULL = HALF_HULL.flatMap(([x, y, z]) => [new Vector3(x, y, z), new Vector3(-x, y, z)]);

export function boats(): Demo {
  const physics = new Physics({ restitution: 0.1 });
  const root = new Group();
  const water = physics.world.addWater({
    waves: [
      { amplitude: 0.38, length: 17, direction: [1, 0, 0.5] },
      { amplitude: 0.17, length: 8, direction: [0.2, 0, 1], phase: 1 },
      { amplitude: 0.07, length: 4.5, direction: [1, 0, -0.6], phase: 2 },
    ],
  });
  const sea = new Sea(water, [0, 0, 0], 20);
  root.add(sea);
  addLighthouse(physics, root);
  const fleet = ACCENTS.slice(0, 5).map((color, at) => addBoat(physics, root, color, 0.5 + 1.257 * at));

  const crate = bevelled([0.8, 0.8, 0.8]);
  const crates = new Pool(
    physics,
    Array.from({ length: 18 }, () => put(root, crate, COLORS.wood)),
  );
  const drop = (x: number, z: number) =>
    crates.launch({ x, y: 4, z }, { shape: { type: 'box', size: 0.8 }, density: 300, angularVelocity: [1, 0, 2] });
  for (let at = 0; at < 5; at++) drop(3 * at - 4, 13 - 1.5 * (at % 3));

  return {
    ...basics(physics, root),
    view: { from: [9, 7.5, 24], at: [0, 1.6, 2], reach: 22 },
    hint: 'Drag a boat and try to capsize it. Click or tap to drop cargo.',
    beforeStep: () => fleet.forEach(sail),
    tap(ray, point) {
      const { x, z } = point ?? ray.at(Math.min(Math.abs(ray.origin.y / ray.direction.y), 50), new Vector3());
      drop(x, z);
    },
    beforeDraw() {
      crates.beforeDraw();
      sea.update();
    },
  };
}

function addBoat(physics: Physics, root: Object3D, color: string, bearing: number): ObjectBody {
  const boat = new Group();
  put(boat, new ConvexGeometry(HULL), color);
  const deck = HULL.filter(({ y }) => y > 0).flatMap(({ x, y, z }) =>
    [0, 0.04].map((up) => new Vector3(0.86 * x, y + up, 0.92 * z)),
  );
  put(boat, new ConvexGeometry(deck), '#e3c08d');
  putBox(boat, [0.8, 0.3, 1], COLORS.chalk, [0, 0.62, -0.3]);
  put(boat, new CylinderGeometry(0.04, 0.055, 4.2, 8), COLORS.wood, [0, 2.55, 0.55]);
  putSail(boat, COLORS.chalk, [
    [0, 4.6, 0.5],
    [0, 1, 0.5],
    [0.6, 1.05, -1.8],
  ]);
  putSail(boat, color, [
    [0, 4.1, 0.62],
    [0, 0.65, 2.4],
    [0.45, 0.9, 0.7],
  ]);
  boat.position.set(9 * Math.sin(bearing), 0.2, 9 * Math.cos(bearing));
  boat.rotation.y = bearing + Math.PI / 2;
  root.add(boat);
  // The hull is solid to the water and weighs what a hollow one would. A low centre of mass rights it, as a keel does.
  return physics.add(boat, { shape: { type: 'convex', points: HULL }, mass: 1000, centerOfMass: [0, -0.45, -0.1] });
}

function putSail(boat: Object3D, color: string, corners: Vec3[]): void {
  const geometry = new BufferGeometry().setFromPoints(corners.map((corner) => new Vector3(...corner)));
  geometry.computeVertexNormals();
  const cloth = put(boat, geometry, color);
  cloth.material.side = DoubleSide;
  cloth.receiveShadow = false;
}

/** Pushes a boat ahead, and steers it round the lighthouse. Forces last one step. */
function sail(boat: ObjectBody): void {
  const [x, , z] = boat.position();
  const ahead = new Vector3(0, 0, 1).applyQuaternion(boat.rotation(new Quaternion())).setY(0);
  const bearing = Math.atan2(x, z) + 0.7;
  const course = new Vector3(10 * Math.sin(bearing) - x, 0, 10 * Math.cos(bearing) - z).normalize();
  boat.applyTorque([0, 2500 * ahead.clone().cross(course).y - 1500 * boat.angularVelocity()[1], 0]);
  boat.applyForce(ahead.multiplyScalar(1000));
}

function addLighthouse(physics: Physics, root: Object3D): void {
  const island = new Group();
  for (const [x, z, radius] of [
    [0, 0, 2.6],
    [2, 1, 1.6],
    [-1.8, 1.3, 1.4],
    [-0.5, -2, 1.7],
  ]) {
    put(island, new IcosahedronGeometry(radius), COLORS.stone, [x, -0.5, z]).rotation.set(x, z, radius);
  }
  for (let band = 0; band < 5; band++) {
    const geometry = new CylinderGeometry(0.92 - 0.08 * band, 1 - 0.08 * band, 1, 20);
    put(island, geometry, band % 2 ? COLORS.clay : COLORS.chalk, [0, 1.6 + band, 0]);
  }
  put(island, new CylinderGeometry(0.85, 0.75, 0.15, 20), COLORS.ink, [0, 6.15, 0]);
  put(island, new SphereGeometry(0.42, 16, 12), COLORS.gold, [0, 6.55, 0]).material.emissive.set(COLORS.amber);
  put(island, new ConeGeometry(0.7, 0.6, 20), COLORS.clay, [0, 7.1, 0]);
  root.add(island);
  physics.add(island);
}

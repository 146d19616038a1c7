import { type Body, type Vec3, Vehicle, generateHeightfield } from 'drystone';
import { Physics, shapeGeometry } from 'drystone/three';
import { CylinderGeometry, Float32BufferAttribute, Group, MathUtils, type Object3D, Vector3 } from 'three';
import type { Demo } from '../demo';
import { COLORS, addCrates, basics, bevelled, blend, put, putBox, scatter } from '../kit';
import { addTrees } from '../trees';

const SAMPLES = 129;
const SPACING = 3;
const WHEEL_RADIUS = 0.46;

export function car(): Demo {
  const physics = new Physics({ restitution: 0.1 });
  const { world } = physics;
  const root = new Group();
  const terrain = addTerrain(physics, root);
  const groundAt = (x: number, z: number) =>
    world.castRay([x, 100, z], [0, -1, 0], { filter: ({ body }) => body === terrain })?.point[1] ?? -Infinity;
  addCrates(physics, root, [0, 0, -22], 5, 0.9, 12);
  const ramp = putBox(root, [5, 0.4, 8], COLORS.teal, [-9, 0.6, -16]);
  ramp.rotation.x = 0.22;
  physics.add(ramp, { friction: 1 });

  const desc = Vehicle.car([0.95, -0.35, 1.3], WHEEL_RADIUS);
  const model = makeBodywork();
  const wheels = desc.wheels.map(({ position }) => putWheel(model, position as Vec3));
  model.position.y = 0.85;
  model.rotation.y = Math.PI;
  root.add(model);
  const chassis = physics.add(model, {
    collider: 'box',
    mass: 1300,
    centerOfMass: [0, -0.35, 0],
    vehicle: desc,
    wheels,
  });
  const vehicle = chassis.vehicle as Vehicle;

  return {
    ...basics(physics, root),
    view: { from: [4.5, 4.2, 10], at: [0, 1.9, 0], reach: 36, follow: model, chase: true, groundAt },
    hint: 'Drive with WASD, the arrows or the stick. Space is the handbrake.',
    action: 'Brake',
    beforeStep({ forward, right, action }) {
      // A key is all or nothing, so the lock shrinks with speed to keep the car from spinning.
      const steer = -right / (1 + Math.abs(vehicle.speed) / 14);
      vehicle.drive({ throttle: forward, steer, handbrake: action ? 1 : 0 });

      const [x, y, z] = chassis.position();
      const isOnItsBack = new Vector3(0, 1, 0).applyQuaternion(model.quaternion).y < 0.3;
      const isStuck = isOnItsBack && Math.hypot(...chassis.velocity()) < 0.3 && world.stepCount % 30 === 0;
      if (!isStuck && y > -60) return;
      chassis.teleport(isStuck ? [x, y + 2, z] : [0, 2, 0], [0, 1, 0, 0]);
      chassis.setVelocity([0, 0, 0]);
    },
  };
}

/** Hills around a level clearing, inside a ring of mountains. */
function addTerrain(physics: Physics, root: Object3D): Body {
  const field = generateHeightfield({
    size: SAMPLES,
    spacing: SPACING,
    amplitude: 3.5,
    frequency: 0.011,
    gain: 0.4,
    seed: 7,
  });
  const placeOf = (at: number): Vec3 => [
    SPACING * ((at % SAMPLES) - (SAMPLES - 1) / 2),
    field.heights[at],
    SPACING * (Math.floor(at / SAMPLES) - (SAMPLES - 1) / 2),
  ];
  const trees: Vec3[] = [];
  for (let at = 0; at < field.heights.length; at++) {
    const [x, y, z] = placeOf(at);
    const distance = Math.hypot(x, z);
    const rim = MathUtils.smoothstep(distance, 110, 195);
    field.heights[at] = y * MathUtils.smoothstep(distance, 25, 60) + rim * (26 + 4 * y);
    // The way straight ahead is left clear.
    if (distance > 32 && distance < 150 && Math.abs(x + 3) > 10 && scatter(at) < 0.035) trees.push(placeOf(at));
  }

  const geometry = shapeGeometry(field);
  const { position } = geometry.attributes;
  const colors = Array.from({ length: position.count }, (_, at) => {
    const grass = blend(
      ['#6c9c52', '#9ab862', '#c2c274', COLORS.stone, COLORS.chalk],
      (position.getY(at) + 7) / 44 + 0.07 * scatter(at),
    );
    const distance = Math.hypot(position.getX(at), position.getZ(at) + 8);
    return grass
      .lerp(blend([COLORS.sand, '#cdb88f'], scatter(at)), 1 - MathUtils.smoothstep(distance, 16, 23))
      .toArray();
  });
  geometry.setAttribute('color', new Float32BufferAttribute(colors.flat(), 3));
  const terrain = put(root, geometry, 'white');
  Object.assign(terrain.material, { vertexColors: true, flatShading: true, roughness: 1 });
  terrain.castShadow = false;
  addTrees(physics, root, trees);
  return physics.add(terrain, { shape: field, friction: 1 });
}

/** A car's front is its +Z. */
function makeBodywork(): Group {
  const model = new Group();
  put(model, bevelled([1.75, 0.6, 3.9]), COLORS.clay, [0, 0.1, 0]);
  put(model, bevelled([1.5, 0.55, 1.9]), COLORS.ink, [0, 0.64, -0.35]).material.roughness = 0.25;
  put(model, bevelled([1.6, 0.1, 2.05]), COLORS.chalk, [0, 0.95, -0.38]);
  for (const end of [1, -1]) {
    put(model, bevelled([1.8, 0.2, 0.25]), COLORS.ink, [0, -0.12, 1.93 * end]);
    for (const x of [0.6, -0.6])
      putBox(model, [0.34, 0.14, 0.06], end > 0 ? COLORS.chalk : COLORS.gold, [x, 0.2, 1.94 * end]);
  }
  return model;
}

function putWheel(model: Object3D, position: Vec3): Object3D {
  const disc = (radius: number, width: number, sides: number) =>
    new CylinderGeometry(radius, radius, width, sides).rotateZ(Math.PI / 2);
  const wheel = put(model, disc(WHEEL_RADIUS, 0.36, 20), '#23272e', position);
  put(wheel, disc(0.26, 0.38, 5), COLORS.chalk);
  return wheel;
}

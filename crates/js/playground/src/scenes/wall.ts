import type { Vec3 } from 'drystone';
import { Physics } from 'drystone/three';
import { Group, SphereGeometry, Vector3 } from 'three';
import type { Demo } from '../demo';
import { COLORS, type Placement, addFloor, basics, bevelled, blend, put, putMany, scatter } from '../kit';
import { Pool } from '../pool';

const BRICK: Vec3 = [0.96, 0.45, 0.5];
const BALL_SPEED = 32;

export function wall(): Demo {
  const physics = new Physics({ restitution: 0.05, friction: 0.6 });
  const root = new Group();
  addFloor(physics, root);

  const bricks = putMany(root, bevelled(BRICK), [...curtain(), ...tower(-7.2), ...tower(7.2)]);
  physics.addInstances(bricks, { shape: { type: 'box', size: BRICK }, mass: 20 });

  const sphere = new SphereGeometry(0.55, 24, 16);
  const balls = new Pool(
    physics,
    Array.from({ length: 16 }, () => put(root, sphere, COLORS.ink)),
  );
  const throwBall = (from: Vector3, to: Vector3) => {
    const seconds = from.distanceTo(to) / BALL_SPEED;
    const velocity = to.clone().sub(from).divideScalar(seconds);
    // Aiming high by what it will fall makes it land on the point.
    velocity.y += (9.81 * seconds) / 2;
    balls.launch(from, { mass: 350, velocity, bullet: true, rollingResistance: 0.1 });
  };
  throwBall(new Vector3(-9, 2, 24), new Vector3(-1.5, 3.3, 0));

  return {
    ...basics(physics, root),
    view: { from: [11, 6, 18], at: [0.6, 2.8, 0], reach: 18 },
    hint: 'Click or tap to throw a ball. Drag a brick to pull it out.',
    tap: (ray, point) => throwBall(ray.origin, point ?? ray.at(40, new Vector3())),
    beforeDraw: () => balls.beforeDraw(),
  };
}

function brick(x: number, row: number, z: number, turn: number, stops: string[]): Placement {
  const color = blend(stops, row / 30 + 0.5 * scatter(Math.round(97 * x + 31 * z) + 1000 * row));
  return { position: [x, BRICK[1] * (row + 0.5), z], turn, color };
}

/** The straight part, with battlements. */
function curtain(): Placement[] {
  const bricks: Placement[] = [];
  for (let row = 0; row < 13; row++) {
    const count = 11 - (row % 2);
    for (let at = 0; at < count; at += row === 12 ? 2 : 1) {
      bricks.push(brick(0.98 * (at - (count - 1) / 2), row, 0, 0, ['#b8492f', COLORS.clay, COLORS.amber]));
    }
  }
  return bricks;
}

function tower(x: number): Placement[] {
  const bricks: Placement[] = [];
  for (let row = 0; row < 17; row++) {
    for (let at = 0; at < 8; at += row === 16 ? 2 : 1) {
      const turn = ((at + row / 2) * Math.PI) / 4;
      bricks.push(
        brick(x + 1.44 * Math.sin(turn), row, 1.44 * Math.cos(turn), turn, [COLORS.clay, COLORS.amber, COLORS.gold]),
      );
    }
  }
  return bricks;
}

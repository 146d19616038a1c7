import { type Body, World } from 'drystone';
import { Box3, CylinderGeometry, Group, Vector3 } from 'three';
import type { Demo, View } from '../demo';
import { COLORS, put } from '../kit';
import { Sea } from '../sea';
import { ColliderMeshes } from './colliders';

/** Runs a world file. It has no meshes, so it is drawn from its shapes. */
export function worldDemo(name: string, bytes: ArrayBuffer): Demo {
  const world = World.fromJSON(bytes);
  try {
    if (world.bodyCount === 0) throw new Error('it has no bodies, so there is nothing to show.');
    return describe(name, world);
  } catch (error) {
    world.dispose();
    throw error;
  }
}

function describe(name: string, world: World): Demo {
  const view = viewOf(world.bodies());
  const colliders = new ColliderMeshes(world, new Vector3(...view.at));
  const seas = world.waters().map((water) => new Sea(water, view.at, view.reach));
  const root = new Group().add(colliders, ...seas);
  const wheels = world.vehicles().flatMap((vehicle) =>
    vehicle.wheels().map((wheel) => {
      const { radius, width } = wheel.state();
      return {
        wheel,
        mesh: put(root, new CylinderGeometry(radius, radius, width, 12).rotateZ(Math.PI / 2), COLORS.ink),
      };
    }),
  );
  return {
    simulation: world,
    world,
    root,
    view,
    hint: `${name}. Drag any coloured body.`,
    bodyOf: (hit) => colliders.bodyOf(hit),
    beforeDraw() {
      colliders.update();
      for (const sea of seas) sea.update();
      for (const { wheel, mesh } of wheels) {
        wheel.position(mesh.position);
        wheel.rotation(mesh.quaternion);
      }
    },
  };
}

/** Frames the bodies that can move, since the ground is often far larger than what happens on it. */
function viewOf(bodies: Body[]): View {
  const moving = bodies.filter((body) => body.type !== 'static');
  const box = new Box3();
  for (const body of moving.length > 0 ? moving : bodies) {
    const { minimum, maximum } = body.bounds();
    // A plane has no end, and a body without colliders has no bounds.
    const isBounded = minimum.every((low, axis) => Math.abs(maximum[axis] - low) < 1e5);
    for (const point of isBounded ? [minimum, maximum] : [body.position()]) box.expandByPoint(new Vector3(...point));
  }
  // What falls should stay in sight, so the ground below counts too.
  const ground = bodies[0].world.castRay(box.getCenter(new Vector3()), [0, -1, 0], {
    exclude: moving,
    maximumDistance: 100,
  });
  if (ground) box.expandByPoint(new Vector3(...ground.point));
  const center = box.getCenter(new Vector3());
  const radius = Math.max(box.getSize(new Vector3()).length() / 2, 2);
  const from = new Vector3(1.1, 1.1, 2.4).multiplyScalar(radius).add(center);
  return { from: from.toArray(), at: center.toArray(), reach: 2.2 * radius };
}

// A world file in Rapier, with its default solver settings.

import RAPIER from '@dimforge/rapier3d-simd-compat';

import { FRICTION, gridSize, IDENTITY, ORIGIN, readScene, TIME_STEP, type Body, type Joint } from '../scene.js';
import type { Rotation, Shape, Vector } from '../world-file.js';
import type { Engine, Simulation } from './index.js';

const vector = ([x, y, z]: Vector) => ({ x, y, z });
const quaternion = ([x, y, z, w]: Rotation) => ({ x, y, z, w });

function build(shape: Shape): RAPIER.Shape {
  switch (shape.type) {
    case 'box':
      return new RAPIER.Cuboid(shape.size[0] / 2, shape.size[1] / 2, shape.size[2] / 2);
    case 'sphere':
      return new RAPIER.Ball(shape.radius);
    case 'capsule':
      return new RAPIER.Capsule(shape.height / 2, shape.radius);
    case 'cylinder':
      return new RAPIER.Cylinder(shape.height / 2, shape.radius);
    case 'convex':
      return new RAPIER.ConvexPolyhedron(new Float32Array(shape.points));
    case 'staticCompound':
      return new RAPIER.Compound(
        shape.children.map(build),
        shape.children.map((child) => vector(child.position ?? ORIGIN)),
        shape.children.map((child) => quaternion(child.rotation ?? IDENTITY)),
      );
    case 'trimesh': {
      const [vertices, indices] = [new Float32Array(shape.vertices), new Uint32Array(shape.indices)];
      return new RAPIER.TriMesh(vertices, indices, RAPIER.TriMeshFlags.FIX_INTERNAL_EDGES);
    }
    case 'heightfield': {
      // Rapier counts quads, lists the samples column after column, and scales the whole field.
      const [[columns, rows], [x, y, z]] = [gridSize(shape.sampleCount), shape.scale ?? [1, 1, 1]];
      const heights = Float32Array.from(shape.heights, (_, at) => {
        return shape.heights[(at % rows) * columns + Math.floor(at / rows)]!;
      });
      const size = vector([x * (columns - 1), y, z * (rows - 1)]);
      return new RAPIER.Heightfield(rows - 1, columns - 1, heights, size, RAPIER.HeightFieldFlags.FIX_INTERNAL_EDGES);
    }
  }
}

function addBody(world: RAPIER.World, body: Body, canSleep: boolean): RAPIER.RigidBody {
  const { Fixed, KinematicVelocityBased, Dynamic } = RAPIER.RigidBodyType;
  const desc = new RAPIER.RigidBodyDesc(
    { static: Fixed, kinematic: KinematicVelocityBased, dynamic: Dynamic }[body.type],
  )
    .setTranslation(...body.position)
    .setRotation(quaternion(body.rotation))
    .setLinvel(...body.velocity)
    .setAngvel(vector(body.angularVelocity))
    .setCanSleep(canSleep)
    .setSleeping(body.asleep);
  const collider = new RAPIER.ColliderDesc(build(body.shape)).setFriction(FRICTION).setDensity(body.density);
  if (body.mass !== undefined) collider.setMass(body.mass);
  if (!body.collides) collider.setCollisionGroups(0);
  const added = world.createRigidBody(desc);
  world.createCollider(collider, added);
  return added;
}

function addJoint(world: RAPIER.World, { bodies: ends, anchors, hinge }: Joint, bodies: RAPIER.RigidBody[]) {
  const [first, second] = [vector(anchors[0]), vector(anchors[1])];
  const data = hinge
    ? RAPIER.JointData.revolute(first, second, vector([1, 0, 0]))
    : RAPIER.JointData.spherical(first, second);
  const joint = world.createImpulseJoint(data, bodies[ends[0]]!, bodies[ends[1]]!, true);
  joint.setContactsEnabled(false);
  if (!(joint instanceof RAPIER.RevoluteImpulseJoint)) return;
  if (hinge?.range) joint.setLimits(...hinge.range);
  if (hinge?.motor) {
    joint.configureMotorVelocity(hinge.motor.speed, hinge.motor.damping);
    joint.setMotorMaxForce(hinge.motor.torque);
  }
}

/**
 * `World.step` also visits every body, collider and joint from JavaScript, to find those that soft bodies made or
 * removed. There are none here, so Rapier is spared that.
 */
function step(world: RAPIER.World) {
  world.physicsPipeline.step(
    world.gravity,
    world.integrationParameters,
    world.islands,
    world.broadPhase,
    world.narrowPhase,
    world.bodies,
    world.colliders,
    world.softBodies,
    world.impulseJoints,
    world.multibodyJoints,
    world.ccdSolver,
  );
}

function start(text: string): Simulation {
  const scene = readScene(text);
  const world = new RAPIER.World(vector(scene.gravity));
  world.timestep = TIME_STEP;
  const bodies = scene.bodies.map((body) => addBody(world, body, scene.sleeping));
  for (const joint of scene.joints) addJoint(world, joint, bodies);
  return {
    step: () => step(world),
    positions: () => bodies.map((body) => body.translation()).map(({ x, y, z }) => [x, y, z]),
    dispose: () => world.free(),
  };
}

export async function load(): Promise<Engine> {
  await RAPIER.init();
  return { start };
}

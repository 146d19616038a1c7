// A world file in Jolt, with its default solver: one collision step, of ten velocity and two position iterations.

import { readScene, TIME_STEP, type Scene } from '../../scene.js';
import type { Engine, Simulation } from '../index.js';
import { addBodies, addJoint, excludeJoinedPairs, LAYERS } from './bodies.js';
import { explain, Jolt, Temporaries, type Types } from './module.js';

// Jolt's buffers do not grow. These are the limits of the native race.
const PAIRS_PER_BODY = 24;
const CONTACTS_PER_BODY = 12;
// But the package has a heap of 128 MiB, and a step has 10 MiB of scratch memory, and neither can be changed.
const MOST_PAIRS = 200_000;
const SCRATCH_BYTES = 10 << 20;
const SCRATCH_BYTES_PER_CONTACT = 520;
const SCRATCH_BYTES_PER_BODY_OR_JOINT = 160;

function limits({ bodies, joints }: Scene) {
  const moving = Math.max(1, bodies.filter((body) => body.type !== 'static').length);
  const room = SCRATCH_BYTES - SCRATCH_BYTES_PER_BODY_OR_JOINT * (moving + joints.length);
  return {
    pairs: Math.min(PAIRS_PER_BODY * moving, MOST_PAIRS),
    contacts: Math.max(1, Math.min(CONTACTS_PER_BODY * moving, Math.floor(room / SCRATCH_BYTES_PER_CONTACT))),
  };
}

function createEmpty(scene: Scene): Types.JoltInterface {
  return Temporaries.during((temporaries) => {
    // The interface takes over the three layer tables.
    const count = Object.keys(LAYERS).length;
    const trees = new Jolt.BroadPhaseLayerInterfaceTable(count, count);
    for (const layer of Object.values(LAYERS)) {
      trees.MapObjectToBroadPhaseLayer(layer, temporaries.keep(new Jolt.BroadPhaseLayer(layer)));
    }
    const pairs = new Jolt.ObjectLayerPairFilterTable(count);
    for (const layer of [LAYERS.static, LAYERS.moving]) pairs.EnableCollision(LAYERS.moving, layer);

    const settings = temporaries.keep(new Jolt.JoltSettings());
    settings.mMaxWorkerThreads = 0;
    settings.mMaxBodies = scene.bodies.length;
    ({ pairs: settings.mMaxBodyPairs, contacts: settings.mMaxContactConstraints } = limits(scene));
    settings.mBroadPhaseLayerInterface = trees;
    settings.mObjectLayerPairFilter = pairs;
    settings.mObjectVsBroadPhaseLayerFilter = new Jolt.ObjectVsBroadPhaseLayerFilterTable(trees, count, pairs, count);
    const jolt = new Jolt.JoltInterface(settings);

    const system = jolt.GetPhysicsSystem();
    system.SetGravity(temporaries.vector(scene.gravity));
    const physics = system.GetPhysicsSettings();
    physics.mAllowSleeping = scene.sleeping;
    system.SetPhysicsSettings(physics);
    return jolt;
  });
}

function simulate(scene: Scene, listener?: Types.ContactListener): Simulation {
  const jolt = createEmpty(scene);
  const system = jolt.GetPhysicsSystem();
  const bodies = addBodies(system, scene);
  for (const joint of scene.joints) addJoint(system, joint, bodies);
  excludeJoinedPairs(scene, bodies);
  // Bodies that were added one by one leave the trees unbalanced until this call.
  system.OptimizeBroadPhase();
  if (listener) system.SetContactListener(listener);
  return {
    step: () => jolt.Step(TIME_STEP, 1),
    positions: () =>
      bodies.map((body) => {
        const position = body.GetPosition();
        return [position.GetX(), position.GetY(), position.GetZ()];
      }),
    dispose: () => Jolt.destroy(jolt),
  };
}

/** The package drops the contacts that it has no room for, and does not say so. So an untimed run counts them. */
function check(text: string, steps: number) {
  const scene = readScene(text);
  const most = limits(scene).contacts;
  let contacts = 0;
  const listener = new Jolt.ContactListenerJS();
  listener.OnContactValidate = () => Jolt.ValidateResult_AcceptAllContactsForThisBodyPair;
  listener.OnContactAdded = listener.OnContactPersisted = () => void contacts++;
  listener.OnContactRemoved = () => {};
  const simulation = simulate(scene, listener);
  for (let step = 0; step < steps; step++) {
    contacts = 0;
    try {
      simulation.step();
    } catch (error) {
      explain(error);
    }
    if (contacts >= most) throw new Error(`its package has room for only ${most} contacts in this course`);
  }
  simulation.dispose();
  Jolt.destroy(listener);
}

export function load(): Engine {
  return { start: (text) => simulate(readScene(text)), check };
}

/**
 * Physics for your own three.js objects. Call `await init()` from `drystone`, and then make a `Physics`.
 *
 * @module
 */

export { Physics, PhysicsSnapshot } from './physics.js';
export { ObjectBody, type Collision, type Collisions } from './body.js';
export { DebugView, shapeGeometry } from './debug.js';
export type {
  AddOptions,
  CharacterOptions,
  ColliderFit,
  InstanceOptions,
  ObjectOptions,
  RagdollOptions,
} from './options.js';

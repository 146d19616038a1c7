/**
 * Drystone, a fast, deterministic 3D rigid-body physics engine. Call `await init()`, and then make a `World`.
 * For three.js, see `drystone/three`.
 *
 * @module
 */

export { World, type BulkOptions, type Statistics, type Warning } from './world.js';
export { Body } from './body.js';
export { Character, type CharacterDesc, type CharacterSettings } from './character.js';
export { Collider, type GridPoint } from './collider.js';
export type { DebugLines, DebugOptions } from './debug.js';
export type * from './desc/body.js';
export type * from './desc/joint.js';
export type * from './desc/shape.js';
export type * from './desc/vehicle.js';
export { DrystoneError, type ErrorCode } from './error.js';
export type { Contact, Impact, PhysicsEvent, Side } from './events.js';
export { Water, Wind, type Explosion, type FluidDesc, type WaterDesc, type Wave, type WindDesc } from './fluid.js';
export type { Handle } from './handle.js';
export { init, memoryBytes, type WasmSource } from './init.js';
export { Joint } from './joint.js';
export { Coupling, Path, Pulley } from './links.js';
export type * from './math.js';
export type { CastOptions, Hit, Overlap, OverlapOptions, QueryOptions, ShapeOptions, Touch } from './query.js';
export { Ragdoll, type Bone, type RagdollDesc } from './ragdoll.js';
export type { Resource } from './resource.js';
export { Shape, generateHeightfield, type TerrainOptions, type Triangles } from './shape.js';
export { Level, Snapshot } from './snapshot.js';
export type { ContactEdit, StepOptions } from './step.js';
export { Vehicle, Wheel, type WheelState } from './vehicle.js';

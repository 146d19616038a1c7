import type { InstancedMesh, Object3D } from 'three';
import type { CharacterDesc } from '../character.js';
import type { BodySettings, BodyStart, BodyType } from '../desc/body.js';
import type { ShapeSource } from '../desc/shape.js';
import type { VehicleDesc } from '../desc/vehicle.js';
import { DrystoneError, checkObject, wrongType } from '../error.js';
import type { RagdollDesc } from '../ragdoll.js';
import type { Call } from '../wire/call.js';

/** In the order of `wasm/calls/scene.rs`. */
const FITS = ['box', 'sphere', 'capsule', 'cylinder', 'cone', 'convex', 'mesh', 'heightfield'] as const;

/**
 * What each mesh collides as.
 *
 * - `auto`: the shape that its geometry is, or else its triangles. A dynamic body has their convex hull.
 * - `box`, `sphere`, `capsule`, `cylinder`, `cone`, `convex`: that shape, fitted around it with any axis along Y.
 * - `mesh`: its triangles.
 * - `decompose`: on a dynamic body, several hulls that follow its hollows. They take a while to find.
 * - `heightfield`: terrain, from vertices on a regular grid such as those of a displaced `PlaneGeometry`.
 */
export type ColliderFit = 'auto' | 'decompose' | (typeof FITS)[number];

/** The settings of a body that is made from an object. The object gives its position, rotation and scale. */
export interface ObjectOptions extends Omit<BodySettings, 'scale'>, BodyStart {
  /** By default `auto`. */
  collider?: ColliderFit;
  /** A shape in the object's own space, in place of what is drawn. */
  shape?: ShapeSource;
}

/** The options of `Physics.add`. */
export interface AddOptions extends ObjectOptions {
  /** By default it is `static`, or `dynamic` if it has a `mass`, a `density` or a `vehicle`. */
  type?: BodyType;
  /** Objects below it that are not solid, with all that is below them. */
  ignore?: readonly Object3D[];
  /** Gives it wheels. Drive it through the body's `vehicle`. */
  vehicle?: VehicleDesc;
  /** The objects below it that show its wheels, in their order. Each turns from the rotation that it has now. */
  wheels?: readonly Object3D[];
}

/** The options of `Physics.addInstances`, which hold for each instance. */
export interface InstanceOptions extends ObjectOptions {
  /** By default they are `dynamic`. */
  type?: BodyType;
}

/** The options of `Physics.addCharacter`. Its `position` is where the shape's middle is in the object's space. */
export type CharacterOptions = CharacterDesc;

/** The options of `Physics.addRagdoll`. The skeleton is in the object's space. */
export interface RagdollOptions extends RagdollDesc {
  /** The objects below it that show its bones, in their order. Each is put at its bone's `position`. */
  objects?: readonly (Object3D | undefined)[];
}

/** @internal Splits options into how the meshes collide, and a body's descriptor. */
export function splitOptions(name: string, object: Object3D, options: ObjectOptions, type: BodyType) {
  checkObject(name, 'options', options);
  const { collider = 'auto', ...rest } = options;
  for (const key of ['position', 'rotation', 'scale', 'colliders', 'weighedFrom']) {
    if (key in rest) throw new DrystoneError('invalid', name, key, 'comes from the object, and cannot be given here');
  }
  const all: readonly string[] = ['auto', 'decompose', ...FITS];
  if (!all.includes(collider)) throw wrongType(name, 'collider', `one of ${all.join(', ')}`, collider);
  if (collider !== 'auto' && rest.shape) throw new DrystoneError('invalid', name, 'collider', 'cannot go with a shape');
  const dynamicMeshStrategy = collider === 'decompose' ? 'decompose' : rest.dynamicMeshStrategy;
  const desc = { ...rest, name: rest.name ?? (object.name || undefined), type: rest.type ?? type, dynamicMeshStrategy };
  const fit = collider === 'decompose' ? 'mesh' : collider;
  return { fit: fit === 'auto' ? undefined : fit, desc: { ...desc, colliders: [] } };
}

/** @internal */
export type Fit = (typeof FITS)[number] | undefined;

/** @internal */
export function putFit(request: Call, fit: Fit): Call {
  return request.has(fit) ? request.choice(fit, 'collider', FITS) : request;
}

/** @internal By three's own mark, which holds even if a page has loaded two copies of it. */
export function checkObject3D(name: string, field: string, value: unknown): asserts value is Object3D {
  if (!(value as Partial<Object3D> | undefined)?.isObject3D) throw wrongType(name, field, 'an Object3D', value);
}

/** @internal */
export function isInstanced(object: Object3D): object is InstancedMesh {
  return (object as Partial<InstancedMesh>).isInstancedMesh === true;
}

import type { Bits, QuatLike, Vec3Like } from '../math.js';
import type { ShapeSource } from './shape.js';

/**
 * What moves a body.
 *
 * - `dynamic`: gravity, forces, contacts and joints.
 * - `kinematic`: the velocity or the target that you give it. It pushes dynamic bodies, and nothing pushes it.
 * - `static`: nothing but a teleport.
 */
export type BodyType = 'dynamic' | 'kinematic' | 'static';

/** How the friction or restitution of two surfaces become one number. Of two rules, the one listed first wins. */
export type Combine = 'average' | 'minimum' | 'maximum' | 'multiply' | 'geometricMean' | 'fallbackAverage';

/** What becomes of a triangle mesh on a dynamic body: its hull, an error, or hulls that follow its hollows. */
export type DynamicMeshStrategy = 'convex' | 'error' | 'decompose';

/** What a collider meets. Two meet only if each accepts the other. */
export interface Filter {
  /** The layers that it is in, one bit each. By default only the lowest. */
  layers?: Bits;
  /** It accepts only what is in one of these layers. By default all. */
  collidesWith?: Bits;
  /** It refuses whatever is in one of these layers. By default none. */
  ignores?: Bits;
  /** Colliders that share a group other than 0 never meet. */
  group?: number;
}

/** The settings that a collider takes from its body if it leaves them out, and a body from the world. */
export interface Surface extends Filter {
  /** In kg/m³. By default 1,000. */
  density?: number;
  /** The coefficient of friction. By default 0.5. */
  friction?: number;
  /** The share of its speed that a body keeps in a bounce. */
  restitution?: number;
  /** The torque that resists rolling, as a share of the normal force times the radius. By default 0. */
  rollingResistance?: number;
  /** How its friction combines with the other side's. */
  frictionCombine?: Combine;
  /** How its restitution combines with the other side's. */
  restitutionCombine?: Combine;
  /** Makes a conveyor: friction acts as if the surface ran at this velocity, in m/s along its own axes. */
  surfaceVelocity?: Vec3Like;
  /** A sensor reports overlaps, pushes nothing and weighs nothing. */
  sensor?: boolean;
  /** Whether its contacts go through the `contactHook` that a step is given. */
  contactHook?: boolean;
  /** Impacts at this speed or more, in m/s, are reported as `hit` events. By default none is. */
  minimumHitSpeed?: number;
  /** 64 bits of yours, which events report and files keep. For anything else, use the object as a key of a `Map`. */
  userData?: Bits;
}

/** A shape on a body, with its own place and surface. */
export interface ColliderDesc extends Surface {
  /** For messages, and for finding it again. */
  name?: string;
  /** Its shape, before the body's scale. */
  shape: ShapeSource;
  /** In the body's frame, in metres. */
  position?: Vec3Like;
  /** In the body's frame. */
  rotation?: QuatLike;
  /** A disabled collider meets nothing, is found by no query and weighs nothing. */
  enabled?: boolean;
}

/** The settings of a body that `Body.set` can change. */
export interface BodySettings extends Surface {
  /** For messages, and for finding it again. */
  name?: string;
  /** What moves it. By default it is `dynamic`. */
  type?: BodyType;
  /** Stretches its colliders along its axes. A negative factor mirrors. */
  scale?: Vec3Like | number;
  /** The total, in kg, in place of what the density gives. */
  mass?: number;
  /** In its own frame, in place of the computed one. */
  centerOfMass?: Vec3Like;
  /** The principal moments of inertia, in kg·m², in place of the computed ones. */
  inertia?: Vec3Like;
  /** Turns the axes of `inertia` into its frame. */
  inertiaRotation?: QuatLike;
  /** Multiplies the world's gravity. By default 1. */
  gravityScale?: number;
  /** The rate at which its velocity decays, in 1/s. By default 0. */
  linearDamping?: number;
  /** The rate at which its angular velocity decays, in 1/s. By default 0. */
  angularDamping?: number;
  /** The world's axes that it does not move along. */
  lockTranslation?: readonly [x: boolean, y: boolean, z: boolean];
  /** The world's axes that it does not turn about. */
  lockRotation?: readonly [x: boolean, y: boolean, z: boolean];
  /** A disabled body stays where it is, and takes no part in steps or queries. */
  enabled?: boolean;
  /** Whether it falls asleep at rest. By default it does. */
  canSleep?: boolean;
  /** No fast body passes through a static or kinematic one. A bullet does not pass through dynamic ones either. */
  bullet?: boolean;
  /** It and all that it touches or is joined to take at least this many substeps. */
  minimumSubsteps?: number;
  /** What becomes of its triangle meshes while it is dynamic, in place of the world's strategy. */
  dynamicMeshStrategy?: DynamicMeshStrategy;
}

/** How a body starts to move. */
export interface BodyStart {
  /** Of its centre of mass, in m/s. */
  velocity?: Vec3Like;
  /** About the world's axes, in rad/s. */
  angularVelocity?: Vec3Like;
  /** Whether it starts asleep. */
  asleep?: boolean;
}

/** All that a body is made from. It needs a `shape` or `colliders`, which may be an empty list. */
export interface BodyDesc extends BodySettings, BodyStart {
  /** Short for a first collider that has this shape and sets nothing else. */
  shape?: ShapeSource;
  /** Its colliders, after the one that `shape` makes. */
  colliders?: readonly ColliderDesc[];
  /** Its origin, in metres. */
  position?: Vec3Like;
  /** Its rotation. A rounded quaternion is normalised. */
  rotation?: QuatLike;
}

/** What holds for a whole world. Units are metres, kilograms, seconds and radians, and +Y is up. */
export interface Settings {
  /** In m/s². By default `[0, -9.81, 0]`. */
  gravity?: Vec3Like;
  /** The length of a step, in seconds. By default 1/60. */
  timeStep?: number;
  /** The solver's passes in a step: more is stiffer and slower. By default 4. */
  substeps?: number;
  /** For bodies that set none. By default 0.5. */
  friction?: number;
  /** For bodies that set none. By default 0. */
  restitution?: number;
  /** For bodies that set none. By default 0. */
  rollingResistance?: number;
  /** For bodies that set none, in kg/m³. By default 1,000. */
  density?: number;
  /** For contacts where neither side names a rule. By default `geometricMean`. */
  frictionCombine?: Combine;
  /** For contacts where neither side names a rule. By default `maximum`. */
  restitutionCombine?: Combine;
  /** Whether bodies at rest fall asleep. By default they do. */
  sleeping?: boolean;
  /** No dynamic body moves faster, in m/s. By default 500. */
  maximumSpeed?: number;
  /** No dynamic body turns faster, in rad/s. By default 180. */
  maximumAngularSpeed?: number;
  /** Impacts at this speed or more, in m/s, are reported as `hit` events. By default none is. */
  minimumHitSpeed?: number;
  /** For bodies that name none. By default `convex`. */
  dynamicMeshStrategy?: DynamicMeshStrategy;
}

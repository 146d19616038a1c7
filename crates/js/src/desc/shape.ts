import type { QuatLike, Vec3Like } from '../math.js';
import type { Shape } from '../shape.js';

/** Points as one flat list of numbers, or as a list of vectors. A typed array is the fastest. */
export type Points = ArrayLike<number> | readonly Vec3Like[];

/** What every shape can have. Lengths are in metres, and sizes are full extents. */
export interface ShapeBase {
  /** For you, and for warnings. */
  name?: string;
  /** Its place in a parent compound. It is ignored anywhere else. */
  position?: Vec3Like;
  /** Its rotation in a parent compound. It is ignored anywhere else. */
  rotation?: QuatLike;
  /** The centre of the geometry that it was made from. It shifts a heightfield, and nothing else. */
  offset?: Vec3Like;
  /** 32 bits of yours, reported with hits and contacts as `childUserData`. */
  userData?: number;
}

/** A shape whose edges can be rounded. */
export interface RoundedShape extends ShapeBase {
  /** Rounds its edges inside the given size. By default 0. */
  convexRadius?: number;
}

/** A box, centred on the origin. */
export interface BoxDesc extends RoundedShape {
  type: 'box';
  /** Its full extents. One number makes a cube. */
  size: Vec3Like | number;
}

/** A ball. */
export interface SphereDesc extends ShapeBase {
  type: 'sphere';
  radius: number;
}

/** A capsule along Y. */
export interface CapsuleDesc extends ShapeBase {
  type: 'capsule';
  radius: number;
  /** Between the centres of its caps. It may be 0. */
  height: number;
}

/** The hull of two balls on the Y axis. */
export interface TaperedCapsuleDesc extends ShapeBase {
  type: 'taperedCapsule';
  /** Between their centres. */
  height: number;
  topRadius: number;
  bottomRadius: number;
}

/** A cylinder along Y. */
export interface CylinderDesc extends RoundedShape {
  type: 'cylinder';
  radius: number;
  height: number;
}

/** A cylinder along Y with unequal caps. With one radius of 0 it is a cone. */
export interface TaperedCylinderDesc extends RoundedShape {
  type: 'taperedCylinder';
  height: number;
  topRadius: number;
  bottomRadius: number;
}

/** The convex hull of some points. */
export interface ConvexDesc extends RoundedShape {
  type: 'convex';
  points: Points;
}

/** The surface of some triangles or quads. What it leaves out is the collider's. */
export interface Material {
  name?: string;
  friction?: number;
  restitution?: number;
}

/** A shape whose parts can have different surfaces. */
export interface SurfacedShape extends ShapeBase {
  /** Up to 256. If there is only one, and no indices, the whole shape has it. */
  materials?: readonly Material[];
  /** An index into `materials`, or `null`, for each triangle of a mesh or each quad of a heightfield. */
  materialIndices?: ArrayLike<number | null>;
}

/** A triangle mesh. On a dynamic body it becomes hulls, by the body's `dynamicMeshStrategy`. */
export interface TrimeshDesc extends SurfacedShape {
  type: 'trimesh';
  vertices: Points;
  /** Counter-clockwise from the front. Without them, every three vertices are a triangle. */
  indices?: ArrayLike<number> | readonly ArrayLike<number>[];
  /** Whether the backs of the triangles are solid too. By default they are not. */
  doubleSided?: boolean;
}

/** Terrain: a grid of heights, centred on the origin. Columns run along x and rows along z. */
export interface HeightfieldDesc extends SurfacedShape {
  type: 'heightfield';
  /** Row after row. */
  heights: ArrayLike<number>;
  /** `[columns, rows]`, or one number for a square. */
  sampleCount: number | readonly [columns: number, rows: number];
  /** The spacing along x, the multiplier of the heights, and the spacing along z. By default 1. */
  scale?: Vec3Like | number;
  /** The quads that are left out, each as `row * (columns - 1) + column`. */
  holes?: ArrayLike<number>;
  /** If given, each side must be a multiple of it. It does not change the simulation. */
  blockSize?: number;
}

/** The solid half-space below y = 0. */
export interface PlaneDesc extends ShapeBase {
  type: 'plane';
}

/** Several shapes, each at its own `position` and `rotation`. A `mutableCompound` can be edited through its collider. */
export interface CompoundDesc extends ShapeBase {
  type: 'compound' | 'staticCompound' | 'mutableCompound';
  children: readonly ShapeSource[];
}

/** A shape that is stretched along its axes. A negative factor mirrors it. */
export interface ScaledDesc extends ShapeBase {
  type: 'scaled';
  child: ShapeSource;
  scale: Vec3Like | number;
  /** A further 3 × 3 matrix by columns, which can shear. */
  matrix?: ArrayLike<number>;
}

/** A shape whose centre of mass is shifted. */
export interface OffsetCenterOfMassDesc extends ShapeBase {
  type: 'offsetCenterOfMass';
  child: ShapeSource;
  /** The shift. */
  centerOfMass: Vec3Like;
}

/** A shape as plain data, as in a world file. */
export type ShapeDesc =
  | BoxDesc
  | SphereDesc
  | CapsuleDesc
  | TaperedCapsuleDesc
  | CylinderDesc
  | TaperedCylinderDesc
  | ConvexDesc
  | TrimeshDesc
  | HeightfieldDesc
  | PlaneDesc
  | CompoundDesc
  | ScaledDesc
  | OffsetCenterOfMassDesc;

/** A shape that is built already, or one to build. */
export type ShapeSource = Shape | ShapeDesc;

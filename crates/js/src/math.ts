/** A vector as it is returned: `[x, y, z]`. */
export type Vec3 = [x: number, y: number, z: number];

/** A unit quaternion as it is returned: `[x, y, z, w]`. */
export type Quat = [x: number, y: number, z: number, w: number];

/** A vector as it is given: three numbers in any array, or an object such as three's `Vector3`. */
export type Vec3Like = ArrayLike<number> | { readonly x: number; readonly y: number; readonly z: number };

/** A quaternion as it is given: `[x, y, z, w]` in any array, or an object such as three's `Quaternion`. */
export type QuatLike =
  ArrayLike<number> | { readonly x: number; readonly y: number; readonly z: number; readonly w: number };

/** What a read can fill in place of a new array, and so make no garbage. */
export type Vec3Out = number[] | Float32Array | Float64Array | { x: number; y: number; z: number };

/** Likewise for a quaternion. */
export type QuatOut = number[] | Float32Array | Float64Array | { x: number; y: number; z: number; w: number };

/** 64 bits. A negative number has its high bits set, so `-1` is all of them and `~4` is all but one. */
export type Bits = number | bigint;

/** A position and a rotation. */
export interface Pose {
  position: Vec3;
  rotation: Quat;
}

/** A pose as it is given. */
export interface PoseLike {
  readonly position: Vec3Like;
  readonly rotation: QuatLike;
}

/** A box along the axes, by its low and high corners. */
export interface Bounds {
  minimum: Vec3;
  maximum: Vec3;
}

/** Changes to some settings. `null` gives a setting its default again. */
export type Changes<T> = { [Key in keyof T]?: T[Key] | null };

import type { Body } from '../body.js';
import type { Joint } from '../joint.js';
import type { Bits, QuatLike, Vec3Like } from '../math.js';

/** A frame on a body, or fixed in the world. */
export interface Attachment {
  /** Without one, the frame is fixed in the world. */
  body?: Body;
  /** The frame's origin, in metres. */
  position?: Vec3Like;
  /** The frame's axes. */
  rotation?: QuatLike;
  /**
   * How those two are meant: in the `body`'s frame, which is the default; in the `world`, as the body stands now; or
   * `matched`, which is wherever the other end is.
   */
  space?: 'body' | 'world' | 'matched';
}

/** One end of a joint. A bare body is joined wherever the other end is, and `null` is the world. */
export type End = Body | Attachment | null;

/** 0, 1 or 2: the X, Y or Z of a joint's first frame. */
export type Axis = 0 | 1 | 2;

/** Keeps a joint's offset or angle on one axis, or its distance or angle over several, within a range. */
export interface Limit {
  axes: readonly Axis[];
  /** Whether it bounds an angle, in radians, and not a length, in metres. */
  angular?: boolean;
  minimum?: number;
  maximum?: number;
  /** Makes it a spring that acts outside the range, in N/m or N·m/rad. Without it the limit is hard. */
  stiffness?: number;
  /** Of that spring. */
  damping?: number;
}

/** A motor or a spring: `stiffness × (positionTarget − position) + damping × (velocityTarget − velocity)`. */
export interface Motor {
  /** In metres or radians. */
  positionTarget?: number;
  /** In m/s or rad/s. */
  velocityTarget?: number;
  /** The gain on position. It is stable at any value. */
  stiffness?: number;
  /** The gain on velocity. It is stable at any value. */
  damping?: number;
  /** In N or N·m. By default there is no cap. */
  maximumForce?: number;
}

/** Whether gains give a force, which is the default, or an acceleration, so that they suit any mass. */
export type DriveMode = 'force' | 'acceleration';

/** A motor on one axis of a joint, or on its length. Hinges and sliders move on axis 0. */
export interface Drive extends Motor {
  axis?: Axis;
  /** Whether it turns about the axis, and does not push along it. */
  angular?: boolean;
  /** Whether it acts on the distance between the frames, in place of an axis. */
  distance?: boolean;
  mode?: DriveMode;
}

/** A muscle, which turns a joint's second frame to a whole rotation in its first. */
export interface RotationDrive {
  mode?: DriveMode;
  rotationTarget?: QuatLike;
  /** Along the first frame's axes, in rad/s. */
  angularVelocityTarget?: Vec3Like;
  stiffness?: number;
  damping?: number;
  /** In N·m. By default there is no cap. */
  maximumTorque?: number;
}

/** What `Joint.set` can change. */
export interface JointSettings {
  /** For finding it again. */
  name?: string;
  /** The frame whose axes the limits and drives use. By default the world. */
  first?: End;
  /** The other frame. By default the world. */
  second?: End;
  /** All of them hold at once. What is not limited is free. */
  limits?: readonly Limit[];
  /** All of them act at once. */
  drives?: readonly Drive[];
  rotationDrive?: RotationDrive;
  /** Whether the two bodies collide with each other. By default they do not. */
  collideConnected?: boolean;
  /** A disabled joint does nothing. Enabling a broken one mends it. */
  enabled?: boolean;
  /** Above this force, in N, it breaks: it is disabled, with an event. */
  breakForce?: number;
  /** Likewise for its torque, in N·m. */
  breakTorque?: number;
  /** 64 bits of yours. */
  userData?: Bits;
}

/** The usual types of joint. Each adds its limits after the joint's own. */
export type JointType =
  | {
      /** With none, only its `limits` hold. `fixed` is a weld, and a `ball` turns freely. */
      type?: 'fixed' | 'ball';
    }
  | {
      /** A `hinge` turns about its `axis`, and a `slider` moves along it. */
      type: 'hinge' | 'slider';
      /** How far it goes each way from where it starts, in radians or metres. */
      range?: readonly [minimum: number, maximum: number];
    }
  | {
      /** A shoulder or a hip. */
      type: 'swingTwist';
      /** How far its `axis` can lean, in radians. */
      swing: number;
      /** How far it can turn each way about that, in radians. */
      twist: number;
    }
  | {
      /** The ends stay just `length` apart, or for a `rope` at most that. A bare body is held at its origin. */
      type: 'distance' | 'rope';
      length: number;
    }
  | {
      type: 'spring';
      /** At rest, in metres. */
      length: number;
      /** In N/m. */
      stiffness: number;
      /** In N·s/m. By default 0. */
      damping?: number;
    };

/** All that a joint is made from. */
export type JointDesc = JointSettings &
  JointType & {
    /** Puts both ends at this point in the world, as the bodies stand now. */
    anchor?: Vec3Like;
    /** The direction of axis 0: in the body's frame for an end that is placed in it, and otherwise in the world. */
    axis?: Vec3Like;
    /** About the angle that a hinge starts at, in radians, for one that has made whole turns. */
    hingeAngle?: number;
  };

/** One coordinate of a joint in a coupling. */
export interface CoupledJoint {
  joint: Joint;
  /** What the coordinate is multiplied by. By default 1. */
  factor?: number;
  /** By default it is a hinge's angle or a slider's offset. */
  angular?: boolean;
  /** By default the one axis that the joint leaves free. */
  axis?: Axis;
}

/** A gear, a belt or a rack: the sum of each factor times its coordinate stays as it is now. */
export interface CouplingDesc {
  first: CoupledJoint;
  second: CoupledJoint;
}

/** A rope from one end, over two points, to another. It has no mass, touches nothing, and may go slack. */
export interface PulleyDesc {
  first: End;
  second: End;
  /** The point on the first end's side, and that on the second's. */
  over: readonly [Vec3Like, Vec3Like];
  /** The body that those points are on. By default they are in the world. */
  carrier?: Body;
  /** The second end is pulled this many times as hard as the first. By default 1. */
  ratio?: number;
  /** The most that the first length plus `ratio` times the second can be. By default what it is now. */
  length?: number;
  /** An end stops this many metres from its point. By default 0.1. */
  clearance?: number;
}

/** A rail: it keeps a point of a body on a smooth curve through some points. */
export interface PathDesc {
  /** The frame that the points are in, which carries the path. By default the world's. */
  first?: Attachment;
  /** What rides it. */
  second: End;
  /** At least 2, or 3 if it is closed. */
  points: readonly Vec3Like[];
  /** The up direction at each point, to bank it. */
  ups?: readonly Vec3Like[];
  /** Whether it goes on from the last point to the first. */
  closed?: boolean;
  /** How the body may turn. The path's own axes are X along it and Y up. By default it is `free`. */
  rotation?: 'free' | 'follow' | 'aboutTangent' | 'aboutUp' | 'fixed';
  /** What pushes or brakes the body along it. */
  motor?: Motor;
  /** About how many metres along it the body starts. By default at the nearest place. */
  distance?: number;
}

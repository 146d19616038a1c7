import type { Vec3Like } from '../math.js';

/** A tyre's friction against its slip. It rises to a peak, falls to that of sliding, and stays there. */
export interface SlipCurve {
  /** By default 0.12, which is an angle of 7°. */
  peakSlip?: number;
  /** The friction there, as a multiple of the tyre's. By default 1. */
  peak?: number;
  /** The slip from which it slides. By default 0.6. */
  slidingSlip?: number;
  /** The friction from there on, as a multiple of the tyre's. By default 0.8. */
  sliding?: number;
}

/** How a wheel grips. */
export interface Tyre {
  /** It is combined with the ground's. By default 1. */
  friction?: number;
  /** For driving and braking. */
  along?: SlipCurve;
  /** For cornering. */
  across?: SlipCurve;
  /** The force that slows it for each unit of load. By default 0. */
  rollingResistance?: number;
}

/** A wheel's spring and damper. The defaults suit any mass. */
export interface Suspension {
  /** How fast its share of the mass bounces, in Hz. By default 1.5 for a radius of 0.35 m. */
  frequency?: number;
  /** 1 stops a bounce at once. By default 0.5. */
  dampingRatio?: number;
  /** How far the wheel can rise, in metres. By default 0.6 of its radius. */
  compression?: number;
  /** How far it can drop, in metres. By default half its radius. */
  extension?: number;
  /** The mass that it is tuned to carry, in kg. By default its share of the chassis's. */
  sprungMass?: number;
}

/** A wheel. It is no body: in each step it is lowered onto whatever is below. */
export interface WheelDesc {
  /** Its centre in the chassis's frame, while the vehicle stands on level ground. */
  position: Vec3Like;
  /** In metres. By default 0.35. */
  radius?: number;
  /** In metres. By default 0.6 of its radius. */
  width?: number;
  /** About its axle, in kg·m². */
  inertia?: number;
  suspension?: Suspension;
  tyre?: Tyre;
  /** Its angle when `steer` is 1, in radians. By default 0. */
  maximumSteering?: number;
  /** Its braking force when `brake` is 1, as a multiple of the weight that it carries. By default 1.5. */
  brakeStrength?: number;
  /** The same for the `handbrake`. By default 0. */
  handbrakeStrength?: number;
  /** Its own angle toward +X, in radians. This and the next two add to what the controls give. */
  steering?: number;
  /** Its own torque, in N·m. */
  driveTorque?: number;
  /** The most torque of its own brake, in N·m. */
  brakeTorque?: number;
  /** How fast it turns at first, in rad/s. By default it rolls at the chassis's speed. */
  spin?: number;
  /** How far it has turned at first, in radians. */
  angle?: number;
}

/** An engine. It never stalls. */
export interface Engine {
  /** In N·m. By default that of a sports car of the chassis's mass. */
  maximumTorque?: number;
  /** Its torque against its speed, each as a fraction of the maximum. */
  torqueCurve?: readonly (readonly [speed: number, torque: number])[];
  /** By default 900. */
  idleRpm?: number;
  /** By default 7,000. */
  maximumRpm?: number;
  /** In kg·m². */
  inertia?: number;
  /** The fraction of its torque with which it brakes at top speed, off the throttle. By default 0.2. */
  drag?: number;
}

/** A gearbox. A ratio is the turns that go in for each that comes out. */
export interface Gearbox {
  /** Of the forward gears. By default six, from 3.2 to 0.8. */
  ratios?: readonly number[];
  /** By default 3.2. */
  reverseRatio?: number;
  /** Multiplies all of those. By default 3.6. */
  finalDrive?: number;
  /** Whether it picks its own gear, and takes a negative throttle for reverse. By default it does. */
  automatic?: boolean;
  /** For how many seconds a change of gear opens the clutch. By default 0.2. */
  shiftTime?: number;
}

/** A driven axle. */
export interface Differential {
  /** By their places in the vehicle's list. */
  wheels: readonly [number, number];
  /** Its part of the engine's torque. By default 1. */
  share?: number;
  /** 0 is an open differential, and `Infinity` a solid axle. By default 0.3. */
  locking?: number;
}

/** All between the throttle and the wheels. */
export interface Drivetrain {
  engine?: Engine;
  /** The most torque that the clutch passes, as a multiple of the engine's. By default 1.5. */
  clutchStrength?: number;
  gearbox?: Gearbox;
  /** At least one, or none for a vehicle on tracks. */
  differentials?: readonly Differential[];
  /** A differential's `locking`, between each axle and the next. By default 0.3. */
  centerLocking?: number;
  /** Whether the throttle is eased while the driven wheels slide. By default it is. */
  tractionControl?: boolean;
}

/** A spring between two wheels' suspensions. */
export interface AntiRollBar {
  wheels: readonly [number, number];
  /** As a multiple of their own springs'. By default 0.5. */
  stiffness?: number;
}

/** Two tracks, each by its wheels' places in the vehicle's list. */
export interface Tracks {
  /** On the +X side. */
  left: readonly number[];
  right: readonly number[];
  /** How fast it would turn when `steer` is 1 if the tracks did not slip, in rad/s. By default 1.5. */
  turnRate?: number;
}

/** A driver's controls. Each stays as it is until it is set again. */
export interface Controls {
  /** From −1 to 1. With an automatic gearbox, a negative one brakes and then reverses. */
  throttle?: number;
  /** From 0 to 1. */
  brake?: number;
  /** From −1 to 1. Positive turns toward +X, which is the driver's left. */
  steer?: number;
  /** From 0 to 1. */
  handbrake?: number;
  /** The pedal, from 0 to 1. At 1 the engine runs free. */
  clutch?: number;
}

/** Wheels for a body, and what drives them. The body's front is its +Z and its top its +Y. */
export interface VehicleDesc extends Controls {
  wheels: readonly WheelDesc[];
  antiRollBars?: readonly AntiRollBar[];
  /** Without one the throttle does nothing, and wheels are driven by their own torques. */
  drivetrain?: Drivetrain;
  tracks?: Tracks;
  /** Whether `brake` is eased so that no wheel locks. By default it is not. */
  antiLockBrakes?: boolean;
  /** −1 is reverse, 0 neutral and 1 the first. By default the one that suits the chassis's speed. */
  gear?: number;
  /** The engine's speed at first, in turns a minute. */
  rpm?: number;
}

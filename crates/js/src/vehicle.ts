import { Body } from './body.js';
import type { Controls, VehicleDesc } from './desc/vehicle.js';
import { checkKeys, checkObject } from './error.js';
import { Handle } from './handle.js';
import { defined, itemFromJson, toJson } from './json.js';
import type { Changes, Quat, QuatOut, Vec3, Vec3Like, Vec3Out } from './math.js';
import { type Touch, readTouch } from './query.js';
import { type Call, call } from './wire/call.js';

/** In the order of `wasm/calls/vehicle.rs`. */
const CONTROLS = ['throttle', 'brake', 'steer', 'handbrake', 'clutch'] as const;

function readDesc(request: Call): VehicleDesc {
  return itemFromJson(request.run().text(), 'vehicles') as VehicleDesc;
}

/** Wheels on a body. Removing it leaves the body. */
export class Vehicle extends Handle {
  /** @internal */
  static readonly kind = 'Vehicle';

  /**
   * Describes a car with four driven wheels and an automatic gearbox. The front wheels come first, and of each pair
   * the one at +X.
   *
   * @param corner The centre of its front wheel on the +X side, in the chassis's frame.
   */
  static car(corner: Vec3Like, wheelRadius: number): VehicleDesc {
    return readDesc(call('Vehicle.car').vector(corner, 'corner').number(wheelRadius, 'wheelRadius'));
  }

  /** Describes a vehicle on two tracks, each with a row of wheels from `corner` back to its mirror image in Z. */
  static tank(corner: Vec3Like, wheelRadius: number, wheelsOnEachSide: number): VehicleDesc {
    const request = call('Vehicle.tank').vector(corner, 'corner').number(wheelRadius, 'wheelRadius');
    return readDesc(request.whole(wheelsOnEachSide, 'wheelsOnEachSide', 255));
  }

  /** Its body. */
  get chassis(): Body {
    return this.world.objects.read(Body, this.call('Vehicle.chassis').run());
  }

  /** Along the chassis's +Z, in m/s. */
  get speed(): number {
    return this.call('Vehicle.speed').run().number();
  }

  /** −1 is reverse, 0 neutral and 1 the first. */
  get gear(): number {
    return this.call('Vehicle.gear').run().number();
  }

  /** The engine's speed in turns a minute, or 0 if it has none. */
  get rpm(): number {
    return this.call('Vehicle.rpm').run().number();
  }

  /** Its wheels, in the order of its descriptor. */
  wheels(): Wheel[] {
    return Array.from({ length: this.call('Vehicle.wheelCount').run().whole() }, (_, index) => new Wheel(this, index));
  }

  /** Sets some of its controls. The others stay as they are. */
  drive(controls: Controls): void {
    const request = this.call('Vehicle.drive');
    checkKeys(request.name, 'controls', controls, CONTROLS);
    for (const field of CONTROLS) request.optionalNumber(controls[field], field);
    request.run();
  }

  /** Shifts to a gear. An automatic gearbox may soon shift again. */
  setGear(gear: number): void {
    this.call('Vehicle.setGear').whole(gear, 'gear', 255, -1).run();
  }

  /** A descriptor that makes it again, with its controls and its gear as they are now. */
  desc(): VehicleDesc {
    return readDesc(this.call('Vehicle.desc'));
  }

  /** Replaces some fields of its descriptor. */
  set(changes: Changes<VehicleDesc>): void {
    checkObject('Vehicle.set', 'changes', changes);
    const json = toJson('Vehicle.set', { ...this.desc(), ...defined(changes) });
    this.call('Vehicle.set').text(json).run();
  }
}

/** How a wheel stood in the last step. */
export interface WheelState {
  /** In metres. */
  radius: number;
  /** In metres. */
  width: number;
  /** How far it is above its place at rest, in metres. */
  compression: number;
  /** Its whole steering angle toward +X, in radians. */
  steering: number;
  /** In rad/s. Positive rolls forward. */
  spin: number;
  /** The force with which it carries the chassis, in N. */
  load: number;
  /** How much faster its tread runs than the ground, as a fraction. A locked wheel has −1. */
  slipRatio: number;
  /** From where it points to where it goes, in radians. */
  slipAngle: number;
  /** Both slips together, where 1 is the peak of its grip. Past that it skids. */
  slip: number;
}

/** One wheel of a vehicle. Its own X is its axle. */
export class Wheel {
  /** The vehicle that it is on. */
  readonly vehicle: Vehicle;
  /** Its place in the vehicle's list. */
  readonly index: number;

  /** @internal */
  constructor(vehicle: Vehicle, index: number) {
    this.vehicle = vehicle;
    this.index = index;
  }

  #call(name: string): Call {
    return this.vehicle.call(name).raw(this.index);
  }

  /** Its centre in the world. */
  position<T extends Vec3Out = Vec3>(out?: T): NoInfer<T> {
    return this.#call('Wheel.position').run().vector(out);
  }

  /** In the world. */
  rotation<T extends QuatOut = Quat>(out?: T): NoInfer<T> {
    return this.#call('Wheel.rotation').run().quaternion(out);
  }

  /** Where to draw it in the chassis's frame. */
  localPosition<T extends Vec3Out = Vec3>(out?: T): NoInfer<T> {
    return this.#call('Wheel.localPosition').run().vector(out);
  }

  /** How to turn it in the chassis's frame. */
  localRotation<T extends QuatOut = Quat>(out?: T): NoInfer<T> {
    return this.#call('Wheel.localRotation').run().quaternion(out);
  }

  /** What it stands on, unless it is in the air. */
  ground(): Touch | undefined {
    const results = this.#call('Wheel.ground').run();
    return results.boolean() ? readTouch(this.vehicle.world, results) : undefined;
  }

  /** Its suspension, spin and slip. */
  state(): WheelState {
    const results = this.#call('Wheel.state').run();
    const [radius, width, compression, steering, spin, load, slipRatio, slipAngle, slip] = Array.from(
      { length: 9 },
      () => results.number(),
    );
    return { radius, width, compression, steering, spin, load, slipRatio, slipAngle, slip };
  }

  /** Sets its own steering angle, in radians. This and the next two add to what the controls give. */
  setSteering(angle: number): void {
    this.#call('Wheel.setSteering').number(angle, 'angle').run();
  }

  /** Sets its own torque, in N·m. */
  setDriveTorque(torque: number): void {
    this.#call('Wheel.setDriveTorque').number(torque, 'torque').run();
  }

  /** Sets the most torque of its own brake, in N·m. */
  setBrakeTorque(torque: number): void {
    this.#call('Wheel.setBrakeTorque').number(torque, 'torque').run();
  }
}

import { Body } from './body.js';
import type { Attachment, End, JointDesc, JointSettings } from './desc/joint.js';
import { DrystoneError, checkObject, wrongType } from './error.js';
import { Handle } from './handle.js';
import { changedKeys, itemFromJson, withJson } from './json.js';
import type { Changes, QuatLike, Vec3, Vec3Out } from './math.js';
import { type Call, call } from './wire/call.js';
import type { World } from './world.js';

/** Each type's own fields, in the order of `wasm/calls/joint.rs`. */
const TYPES: Record<string, readonly string[]> = {
  free: [],
  fixed: [],
  ball: [],
  hinge: ['range'],
  slider: ['range'],
  swingTwist: ['swing', 'twist'],
  distance: ['length'],
  rope: ['length'],
  spring: ['length', 'stiffness', 'damping'],
};

const FIXED_AT_START = Object.fromEntries(
  ['type', 'anchor', 'axis', 'hingeAngle', ...Object.values(TYPES).flat()].map((key) => [
    key,
    'set its ends, limits or drives',
  ]),
);

/** A joint between two bodies, or between a body and the world. */
export class Joint extends Handle {
  /** @internal */
  static readonly kind = 'Joint';

  /** Its name, if it has one. */
  get name(): string | undefined {
    return this.call('Joint.name').run().optionalText();
  }

  /** Whether it is switched on. One that has broken is not. */
  get enabled(): boolean {
    return this.call('Joint.enabled').run().boolean();
  }

  /** A hinge's angle, in radians, with its whole turns. */
  get angle(): number {
    return this.call('Joint.angles').run().number();
  }

  /** A slider's travel, in metres. */
  get offset(): number {
    return this.call('Joint.offsets').run().number();
  }

  /** The bodies of its two ends. `undefined` is the world. */
  bodies(): [Body | undefined, Body | undefined] {
    const results = this.call('Joint.bodies').run();
    return [this.world.objects.readOptional(Body, results), this.world.objects.readOptional(Body, results)];
  }

  /** Where its two ends are in the world. */
  anchors(): [Vec3, Vec3] {
    const results = this.call('Joint.anchors').run();
    return [results.vector(), results.vector()];
  }

  /** The second frame's origin along the first frame's axes, in metres. */
  offsets<T extends Vec3Out = Vec3>(out?: T): NoInfer<T> {
    return this.call('Joint.offsets').run().vector(out);
  }

  /** The twist about each of the first frame's axes, in radians. */
  angles<T extends Vec3Out = Vec3>(out?: T): NoInfer<T> {
    return this.call('Joint.angles').run().vector(out);
  }

  /** The force that it put on the second body in the last step, in N. */
  force<T extends Vec3Out = Vec3>(out?: T): NoInfer<T> {
    return this.call('Joint.force').run().vector(out);
  }

  /** The torque that it put on the second body in the last step, in N·m. */
  torque<T extends Vec3Out = Vec3>(out?: T): NoInfer<T> {
    return this.call('Joint.torque').run().vector(out);
  }

  /** A descriptor that makes it again. Its `type` shows as limits, and each end is in its body's frame. */
  desc(): JointDesc {
    const desc = itemFromJson(this.call('Joint.desc').run().text(), 'joints') as Record<string, Attachment | undefined>;
    const [first, second] = this.bodies();
    const on = (end: Attachment | undefined, body: Body | undefined) => (body ? { ...end, body } : { ...end });
    return { ...desc, first: on(desc.first, first), second: on(desc.second, second) };
  }

  /** Changes some of its settings, or if one is refused, none. `limits` replaces those of its `type` too. */
  set(changes: Changes<JointSettings>): void {
    const keys = changedKeys('Joint.set', changes, FIXED_AT_START);
    const desc = { ...changes, first: attachment(changes.first), second: attachment(changes.second) };
    withJson('Joint.set', this.world, desc, (json) => this.call('Joint.set').text(keys).text(json).run());
  }

  /** Changes where one of its drives aims, in metres or radians. `drive` is its place in the list. */
  setPositionTarget(target: number, drive = 0): void {
    this.call('Joint.setPositionTarget').whole(drive, 'drive').number(target, 'target').run();
  }

  /** Changes the speed that one of its drives aims for, in m/s or rad/s. */
  setVelocityTarget(target: number, drive = 0): void {
    this.call('Joint.setVelocityTarget').whole(drive, 'drive').number(target, 'target').run();
  }

  /** Changes the rotation that its `rotationDrive` aims for. */
  setRotationTarget(target: QuatLike): void {
    this.call('Joint.setRotationTarget').quaternion(target, 'target').run();
  }
}

/** @internal An end as a world file has it. */
export function attachment(end: End | undefined): Attachment {
  if (end instanceof Body) return { body: end, space: 'matched' };
  return end ?? { space: 'matched' };
}

/** @internal */
export function addJoint(world: World, desc: JointDesc): Joint {
  const name = 'World.addJoint';
  checkObject(name, '', desc);
  const { type = 'free', anchor, axis, first, second, ...rest } = desc;
  if (!Object.hasOwn(TYPES, type))
    throw wrongType(name, 'type', `one of ${Object.keys(TYPES).slice(1).join(', ')}`, type);
  const own = rest as Record<string, unknown>;
  const values = TYPES[type].map((field) => own[field]);
  for (const field of TYPES[type]) own[field] = undefined;
  const misplaced = Object.keys(own).find((key) => own[key] !== undefined && Object.values(TYPES).flat().includes(key));
  if (misplaced) throw new DrystoneError('invalid', name, misplaced, `a joint of the type ${type} has none`);

  return withJson(name, world, { ...rest, first: attachment(first), second: attachment(second) }, (json) => {
    const request = call(name, world).text(json).choice(type, 'type', Object.keys(TYPES));
    putValues(request, TYPES[type], values).optionalVector(anchor, 'anchor').optionalVector(axis, 'axis');
    return world.objects.read(Joint, request.run());
  });
}

/** The engine would name these by the limits that they become, so they are checked here. */
function putValues(request: Call, fields: readonly string[], values: unknown[]): Call {
  if (fields[0] === 'range') {
    const range = (values[0] ?? [-Infinity, Infinity]) as [number, number];
    request.components(range, 'range', 2, true);
    if (range[0] <= range[1]) return request.raw(0);
    throw new DrystoneError('invalid', request.name, 'range', `${range[0]} is above ${range[1]}`);
  }
  for (let index = 0; index < 3; index++) {
    const isOptional = index >= fields.length || fields[index] === 'damping';
    request.distance((isOptional ? (values[index] ?? 0) : values[index]) as number, fields[index]);
  }
  return request;
}

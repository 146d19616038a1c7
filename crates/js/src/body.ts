import { Character } from './character.js';
import { Collider } from './collider.js';
import type { BodyDesc, BodySettings, BodyType, ColliderDesc } from './desc/body.js';
import { type Contact, type PhysicsEvent, readContacts, readEvents } from './events.js';
import { Handle, putHandles } from './handle.js';
import { Joint } from './joint.js';
import { changedKeys, itemFromJson, withJson } from './json.js';
import type { Bits, Bounds, Changes, Quat, QuatLike, QuatOut, Vec3, Vec3Like, Vec3Out } from './math.js';
import { Vehicle } from './vehicle.js';

/** @internal In the order of `wasm/calls/body.rs`. */
export const BODY_TYPES = ['dynamic', 'kinematic', 'static'] as const;

const SET_ELSEWHERE = {
  position: 'use teleport',
  rotation: 'use teleport',
  velocity: 'use setVelocity',
  angularVelocity: 'use setAngularVelocity',
  asleep: 'use sleep or wake',
  shape: "use a collider's set",
  colliders: 'use addCollider',
  weighedFrom: 'set mass and inertia',
};

/**
 * A rigid body. A change takes effect at once, and wakes what it affects. A read that takes `out` fills that array
 * or object, and so makes no garbage.
 */
export class Body extends Handle {
  /** @internal */
  static readonly kind = 'Body';

  /** Its name, if it has one. */
  get name(): string | undefined {
    return this.call('Body.name').run().optionalText();
  }

  /** What moves it. */
  get type(): BodyType {
    return this.call('Body.type').run().text() as BodyType;
  }

  /** Yours. It is a bigint only where a number would not be exact. */
  get userData(): Bits {
    return this.call('Body.userData').run().bits();
  }

  /** In kg. It is infinite for a kinematic or static body. */
  get mass(): number {
    return this.call('Body.mass').run().number();
  }

  /** Whether it is asleep. A static or disabled body is not. */
  get asleep(): boolean {
    return this.call('Body.asleep').run().boolean();
  }

  /** Whether it takes part in steps and queries. */
  get enabled(): boolean {
    return this.call('Body.enabled').run().boolean();
  }

  /** The character whose body it is, if any. */
  get character(): Character | undefined {
    return this.world.objects.readOptional(Character, this.call('Body.character').run());
  }

  /** The vehicle whose chassis it is, if any. */
  get vehicle(): Vehicle | undefined {
    return this.world.objects.readOptional(Vehicle, this.call('Body.vehicle').run());
  }

  /** Its origin after the last step, in metres. */
  position<T extends Vec3Out = Vec3>(out?: T): NoInfer<T> {
    return this.call('Body.position').run().vector(out);
  }

  /** Its rotation after the last step. */
  rotation<T extends QuatOut = Quat>(out?: T): NoInfer<T> {
    return this.call('Body.rotation').run().quaternion(out);
  }

  /** Where to draw it. After `update` that lies between the last two steps, by the time that was left over. */
  interpolatedPosition<T extends Vec3Out = Vec3>(out?: T): NoInfer<T> {
    return this.call('Body.interpolatedPosition').run().vector(out);
  }

  /** The rotation to draw it with. */
  interpolatedRotation<T extends QuatOut = Quat>(out?: T): NoInfer<T> {
    return this.call('Body.interpolatedRotation').run().quaternion(out);
  }

  /** Along its own axes. */
  scale<T extends Vec3Out = Vec3>(out?: T): NoInfer<T> {
    return this.call('Body.scale').run().vector(out);
  }

  /** Of its centre of mass, in m/s. */
  velocity<T extends Vec3Out = Vec3>(out?: T): NoInfer<T> {
    return this.call('Body.velocity').run().vector(out);
  }

  /** About the world's axes, in rad/s. */
  angularVelocity<T extends Vec3Out = Vec3>(out?: T): NoInfer<T> {
    return this.call('Body.angularVelocity').run().vector(out);
  }

  /** The velocity of the point of it that is at this place in the world, in m/s. */
  velocityAt<T extends Vec3Out = Vec3>(point: Vec3Like, out?: T): NoInfer<T> {
    return this.call('Body.velocityAt').vector(point, 'point').run().vector(out);
  }

  /** In the world. */
  centerOfMass<T extends Vec3Out = Vec3>(out?: T): NoInfer<T> {
    return this.call('Body.centerOfMass').run().vector(out);
  }

  /** Its principal moments of inertia, in kg·m², and the rotation that turns their axes into its frame. */
  inertia(): { moments: Vec3; rotation: Quat } {
    const results = this.call('Body.inertia').run();
    return { moments: results.vector(), rotation: results.quaternion() };
  }

  /** The box around its enabled colliders, in the world. */
  bounds(): Bounds {
    return this.call('Body.bounds').run().bounds();
  }

  /** Its colliders, in the order in which they were added. */
  colliders(): Collider[] {
    return this.world.objects.readList(Collider, this.call('Body.colliders').run());
  }

  /** The joints that have an end on it. */
  joints(): Joint[] {
    return this.world.objects.readList(Joint, this.call('Body.joints').run());
  }

  /** What it touches as of the last step. It is the `first` side of each. */
  contacts(): Contact[] {
    return readContacts(this.world, this.call('Body.contacts').run());
  }

  /** Those of the world's `events` that concern it. It is the `first` side of each contact and hit. */
  events(): PhysicsEvent[] {
    return readEvents(this.world, this.call('Body.events').run());
  }

  /** A descriptor that makes it again as it is now. Settings that have their defaults are left out. */
  desc(): BodyDesc {
    return itemFromJson(this.call('Body.desc').run().text(), 'bodies') as BodyDesc;
  }

  /** Changes some of its settings, or if one is refused, none. */
  set(changes: Changes<BodySettings>): void {
    const keys = changedKeys('Body.set', changes, SET_ELSEWHERE);
    withJson('Body.set', this.world, { ...changes, colliders: [] }, (json) =>
      this.call('Body.set').text(keys).text(json).run(),
    );
  }

  /** Puts it somewhere at once, with its velocity unchanged and nothing hit on the way. */
  teleport(position: Vec3Like, rotation?: QuatLike): void {
    this.sendEdits('Body.teleport');
    this.call('Body.teleport').vector(position, 'position').optionalQuaternion(rotation, 'rotation').run();
  }

  /** Moves a kinematic body there during the next step, pushing and carrying what it meets. */
  moveTo(position: Vec3Like, rotation?: QuatLike): void {
    this.sendEdits('Body.moveTo');
    this.call('Body.moveTo').vector(position, 'position').optionalQuaternion(rotation, 'rotation').run();
  }

  /** In m/s. */
  setVelocity(velocity: Vec3Like): void {
    this.call('Body.setVelocity').vector(velocity, 'velocity').run();
  }

  /** In rad/s. */
  setAngularVelocity(velocity: Vec3Like): void {
    this.call('Body.setAngularVelocity').vector(velocity, 'velocity').run();
  }

  /** Changes its momentum at once, in N·s: at a point in the world, or else at its centre of mass. */
  applyImpulse(impulse: Vec3Like, point?: Vec3Like): void {
    this.sendEdits('Body.applyImpulse');
    this.call('Body.applyImpulse').vector(impulse, 'impulse').optionalVector(point, 'point').run();
  }

  /** Changes its angular momentum at once, in N·m·s. */
  applyAngularImpulse(impulse: Vec3Like): void {
    this.call('Body.applyAngularImpulse').vector(impulse, 'impulse').run();
  }

  /** Adds a force in N, which lasts for the next step. With `update`, call it from `beforeStep`. */
  applyForce(force: Vec3Like, point?: Vec3Like): void {
    this.sendEdits('Body.applyForce');
    this.call('Body.applyForce').vector(force, 'force').optionalVector(point, 'point').run();
  }

  /** Adds a torque in N·m, which lasts for the next step. */
  applyTorque(torque: Vec3Like): void {
    this.call('Body.applyTorque').vector(torque, 'torque').run();
  }

  /** Puts it to sleep, with all that it touches or is joined to. */
  sleep(): void {
    this.call('Body.sleep').run();
  }

  /** Wakes it, with all that it touches or is joined to. */
  wake(): void {
    this.call('Body.wake').run();
  }

  /** Adds a collider. Its mass follows. */
  addCollider(desc: ColliderDesc): Collider {
    return withJson('Body.addCollider', this.world, desc, (json) =>
      this.world.objects.read(Collider, this.call('Body.addCollider').text(json).run()),
    );
  }

  /** Breaks some of its colliders off as a new body, which goes on as that part was moving. */
  split(colliders: readonly Collider[], type: BodyType = 'dynamic'): Body {
    const request = putHandles(this.call('Body.split'), colliders, 'colliders', Collider, this.world);
    return this.world.objects.read(Body, request.choice(type, 'type', BODY_TYPES).run());
  }
}

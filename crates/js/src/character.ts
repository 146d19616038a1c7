import { Body } from './body.js';
import type { Filter } from './desc/body.js';
import type { ShapeSource } from './desc/shape.js';
import { checkKeys } from './error.js';
import { Handle } from './handle.js';
import type { Bits, Vec3, Vec3Like, Vec3Out } from './math.js';
import { type Touch, readTouch } from './query.js';
import { withShape } from './shape.js';
import type { Call } from './wire/call.js';

/** What `Character.set` can change. The defaults suit a person. */
export interface CharacterSettings extends Filter {
  /** Gravity pulls it the other way. By default +Y. */
  up?: Vec3Like;
  /** The gap that it keeps from everything, in metres. By default 0.01. */
  skin?: number;
  /** The highest step that it climbs, in metres. By default 0.3. */
  stepHeight?: number;
  /** The steepest slope that it stands on, in radians. By default 45°. */
  slopeLimit?: number;
  /** The deepest drop that it keeps to the ground over, in metres. By default 0.3. */
  snapDistance?: number;
  /** Multiplies the world's gravity. At 0 it flies. By default 1. */
  gravityScale?: number;
  /** In kg. By default 70. */
  mass?: number;
  /** The most force with which it pushes dynamic bodies, in N. By default 500. */
  pushForce?: number;
  /** Whether dynamic bodies push and throw it. By default they bounce off it as off a wall. */
  pushable?: boolean;
  /** The friction with which a pushable character's feet resist a push. By default 0.8. */
  traction?: number;
  /** Its body's user data. */
  userData?: Bits;
}

/** All that a character is made from. */
export interface CharacterDesc extends CharacterSettings {
  /** Any one convex shape. By default a capsule 1.8 m tall and 0.6 m wide. */
  shape?: ShapeSource;
  /** Of the shape's origin: the middle of a capsule, not its foot. */
  position?: Vec3Like;
  /** Its turn about `up`, in radians. */
  heading?: number;
}

/** In the order of `wasm/calls/character.rs`. */
const NUMBERS = [
  'skin',
  'stepHeight',
  'slopeLimit',
  'snapDistance',
  'gravityScale',
  'mass',
  'pushForce',
  'traction',
] as const;
const MASKS = ['layers', 'collidesWith', 'ignores', 'userData'] as const;
const SETTINGS = [...NUMBERS, ...MASKS, 'up', 'pushable', 'group'];

function putSettings(request: Call, settings: CharacterSettings): Call {
  for (const field of NUMBERS) request.optionalNumber(settings[field], field);
  request.optionalVector(settings.up, 'up').optionalBoolean(settings.pushable, 'pushable');
  for (const field of MASKS) request.optionalBits(settings[field], field);
  return request.optionalWhole(settings.group, 'group');
}

/** @internal Writes a descriptor to the call that `begin` starts, and hands that to `finish`. */
export function withCharacter<T>(
  name: string,
  desc: CharacterDesc,
  begin: () => Call,
  finish: (request: Call) => T,
): T {
  checkKeys(name, '', desc, [...SETTINGS, 'shape', 'position', 'heading']);
  const { shape = { type: 'capsule', radius: 0.3, height: 1.2 }, position = [0, 0, 0], heading = 0 } = desc;
  return withShape(name, shape, (id) =>
    finish(putSettings(begin().raw(id).vector(position, 'position').number(heading, 'heading'), desc)),
  );
}

/** A character that walks, climbs steps, rides platforms and pushes things. In each step it moves by its wish velocity. */
export class Character extends Handle {
  /** @internal */
  static readonly kind = 'Character';

  /** Its kinematic body, which hits and events name, and which has the pose to draw. */
  get body(): Body {
    return this.world.objects.read(Body, this.call('Character.body').run());
  }

  /** Its turn about `up`, in radians. A turning platform adds to it. */
  get heading(): number {
    return this.call('Character.heading').run().number();
  }

  /** Whether it stands on something. */
  get grounded(): boolean {
    return this.call('Character.grounded').run().boolean();
  }

  /** Whether its body is dynamic, as after `topple`. */
  get toppled(): boolean {
    return this.call('Character.toppled').run().boolean();
  }

  /** Where its shape's origin is. */
  position<T extends Vec3Out = Vec3>(out?: T): NoInfer<T> {
    return this.call('Character.position').run().vector(out);
  }

  /** How fast it really moved in the last step, in m/s. */
  velocity<T extends Vec3Out = Vec3>(out?: T): NoInfer<T> {
    return this.call('Character.velocity').run().vector(out);
  }

  /** What it stands on. */
  ground(): Touch | undefined {
    const results = this.call('Character.ground').run();
    return results.boolean() ? readTouch(this.world, results) : undefined;
  }

  /** What it touched or was blocked by in its last move, the ground too. */
  contacts(): Touch[] {
    const results = this.call('Character.contacts').run();
    return results.list(() => readTouch(this.world, results));
  }

  /** Changes some of its settings, or if one is refused, none. */
  set(changes: CharacterSettings): void {
    checkKeys('Character.set', 'changes', changes, SETTINGS);
    putSettings(this.call('Character.set'), changes).run();
  }

  /** Sets the velocity that it tries to move at from now on, in m/s. Under gravity, the part along `up` is ignored. */
  setWishVelocity(velocity: Vec3Like): void {
    this.call('Character.setWishVelocity').vector(velocity, 'velocity').run();
  }

  /** Turns it to this angle about `up`, in radians. */
  setHeading(heading: number): void {
    this.call('Character.setHeading').number(heading, 'heading').run();
  }

  /** Changes its shape with its foot where it is, as for crouching. Returns false if there is no room. */
  setShape(shape: ShapeSource): boolean {
    return withShape('Character.setShape', shape, (id) => this.call('Character.setShape').raw(id).run().boolean());
  }

  /** Leaves the ground at this speed, in m/s. Returns false, and does nothing, if it is in the air. */
  jump(speed: number): boolean {
    return this.call('Character.jump').number(speed, 'speed').run().boolean();
  }

  /** Puts it in the air with this velocity, in m/s: a second jump, a blast or a spring. */
  launch(velocity: Vec3Like): void {
    this.call('Character.launch').vector(velocity, 'velocity').run();
  }

  /** Moves it now, sliding and stepping, with no time passing. Returns how far it really moved. */
  moveBy<T extends Vec3Out = Vec3>(displacement: Vec3Like, out?: T): NoInfer<T> {
    return this.call('Character.moveBy').vector(displacement, 'displacement').run().vector(out);
  }

  /** Puts it somewhere at rest, with nothing hit on the way. */
  teleport(position: Vec3Like): void {
    this.call('Character.teleport').vector(position, 'position').run();
  }

  /** Makes its body dynamic, so that it can fall over. */
  topple(): void {
    this.call('Character.topple').run();
  }

  /** Stands a toppled character up where it lies. Returns false if there is no room. */
  getUp(): boolean {
    return this.call('Character.getUp').run().boolean();
  }

  /** Removes it with its body. */
  override remove(): void {
    this.body.remove();
  }
}

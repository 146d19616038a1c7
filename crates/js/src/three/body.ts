import type { Object3D } from 'three';
import { Body } from '../body.js';
import type { BodySettings } from '../desc/body.js';
import { DrystoneError, checkFunction } from '../error.js';
import type { Impact } from '../events.js';
import type { Changes, QuatLike, Vec3Like } from '../math.js';
import type { Physics } from './physics.js';

declare module '../body.js' {
  interface Body {
    /** The object that it moves, if a `Physics` has made it. */
    readonly object?: Object3D;
  }
}

/** What all of a body's collision callbacks are given. */
export interface Collision {
  /** The body that the callback is on. */
  body: ObjectBody;
  /** The body that it met. */
  other: ObjectBody;
  /** Which of this body's meshes it was. */
  part: Object3D;
  /** Which of the other's. */
  otherPart: Object3D;
}

/** What each kind of collision hands its callbacks. A `normal` points from the body to the other. */
export interface Collisions {
  /** Two parts started to touch. */
  begin: Collision & Impact;
  /** They stopped touching. */
  end: Collision;
  /** They hit at the `minimumHitSpeed` or more, even if they touched already. */
  hit: Collision & Impact;
  /** They started to overlap, and one of them is a sensor. */
  enter: Collision;
  /** That overlap ended. */
  exit: Collision;
}

/** @internal */
export type Listener = (collision: Collision & Partial<Impact>) => void;

const KINDS = ['begin', 'end', 'hit', 'enter', 'exit'];

/** The body of an object, or of one instance. The world's queries and events give this same object. */
export class ObjectBody extends Body {
  /** The object that it moves. For an instance that is the `InstancedMesh`. */
  override readonly object: Object3D;
  /** @internal */
  place: number | undefined;
  /** @internal Each list is replaced and never changed, so a callback can add and remove others. */
  listeners: Partial<Record<keyof Collisions, readonly Listener[]>> | undefined;
  readonly #physics: Physics;

  /** @internal */
  constructor(physics: Physics, index: number, generation: number, object: Object3D) {
    super(physics.world, index, generation);
    this.object = object;
    this.#physics = physics;
  }

  /** Which instance of its `InstancedMesh` it is. */
  get instanceId(): number | undefined {
    return this.place;
  }

  /**
   * Has a function called after each update in which the body starts to touch another. Both bodies get the call.
   *
   * @returns A function that takes the callback off again.
   */
  onCollide(callback: (collision: Collisions['begin']) => void): () => void {
    return this.on('begin', callback);
  }

  /** As `onCollide`, for any kind of collision. */
  on<Kind extends keyof Collisions>(kind: Kind, callback: (collision: Collisions[Kind]) => void): () => void {
    if (!KINDS.includes(kind))
      throw new DrystoneError('invalid', 'Body.on', 'kind', `must be one of ${KINDS.join(', ')}`);
    checkFunction('Body.on', 'callback', callback);
    const listener: Listener = (collision) => callback(collision as Collisions[Kind]);
    const listeners = (this.listeners ??= {});
    listeners[kind] = [...(listeners[kind] ?? []), listener];
    this.#physics.hasListeners = true;
    return () => {
      listeners[kind] = listeners[kind]?.filter((other) => other !== listener);
    };
  }

  /** Changes some of its settings, or if one is refused, none. Its scale is the object's. */
  override set(changes: Changes<Omit<BodySettings, 'scale'>>): void {
    if ((changes as BodySettings | undefined)?.scale !== undefined) {
      throw new DrystoneError('invalid', 'Body.set', 'scale', "cannot be changed here; set the object's scale");
    }
    this.#physics.configure(this, changes, () => super.set(changes));
  }

  /** Puts it somewhere at once, with its velocity unchanged and nothing hit on the way. Its object goes along. */
  override teleport(position: Vec3Like, rotation?: QuatLike): void {
    this.#physics.teleportBody(this, () => super.teleport(position, rotation));
  }

  /** @internal */
  override sendEdits(name: string): void {
    this.#physics.sendEditsOf(name, this);
  }

  /** Takes its object out of physics, and leaves it in three's scene. An instance is hidden too, by a scale of zero. */
  override remove(): void {
    this.#physics.removeBody(this, () => super.remove());
  }
}

import { type InstancedMesh, Matrix4, type Object3D, Quaternion, Vector3 } from 'three';
import { type Character, withCharacter } from '../character.js';
import type { BodySettings, Settings } from '../desc/body.js';
import { DrystoneError, wrongType } from '../error.js';
import { toJson, withJson } from '../json.js';
import type { Changes } from '../math.js';
import { Ragdoll } from '../ragdoll.js';
import type { SavedObjects } from '../registry.js';
import { Made, Resource, idOf } from '../resource.js';
import { type StepOptions, advance, checkIdle } from '../step.js';
import { type Call, call } from '../wire/call.js';
import { World } from '../world.js';
import type { ObjectBody } from './body.js';
import { dispatchCollisions } from './collisions.js';
import { type SavedFrame, putOptionalNode } from './frames.js';
import { hasTriangles } from './geometry.js';
import { InstanceSet } from './instances.js';
import { type Entry, Mirror, checkBelow, labelled } from './mirror.js';
import type { AddOptions, CharacterOptions, InstanceOptions, RagdollOptions } from './options.js';
import { checkObject3D, isInstanced, putFit, splitOptions } from './options.js';

/** The whole state of a `Physics` at one moment. */
export class PhysicsSnapshot extends Resource {
  /** @internal */
  constructor(
    id: number,
    /** @internal */
    readonly saved: { physics: Physics; objects: SavedObjects; frames: SavedFrame[]; entries: Map<Object3D, Entry> },
  ) {
    super(id, 'snapshot');
  }
}

/**
 * Physics for three.js objects. Add the objects that you draw, and call `update` in each frame.
 *
 * Moving an object yourself teleports its body, or for a kinematic one drives it there. The same goes for changes of
 * its scale, its parent and its ancestors.
 */
export class Physics {
  /** The world behind it, for joints, queries, water and events. */
  readonly world: World;
  /** @internal */
  hasListeners = false;
  readonly #mirror: Mirror;
  #isDispatching = false;

  /** @param settings As for a world, except that dynamic bodies have a restitution of 0.3 unless you give one. */
  constructor(settings: Settings = {}) {
    const json = toJson('new Physics', settings);
    const request = call('new Physics').text(json);
    request.has(settings?.restitution);
    this.world = new World(new Made(request.run().whole()));
    this.world.isOwned = true;
    this.#mirror = new Mirror(this, this.world);
  }

  /**
   * Makes one body of the visible meshes at and below an object, such as a mesh, a group or a loaded model. Objects below
   * it that are added themselves stay bodies of their own.
   */
  add(object: Object3D, options: AddOptions = {}): ObjectBody {
    const name = 'Physics.add';
    return this.#mirror.adding(name, object, options, (frame) => {
      const { ignore = [], vehicle, wheels = [], ...rest } = options;
      const isDynamic = [options.mass, options.density, vehicle].some((given) => given !== undefined);
      const { fit, desc } = splitOptions(name, object, rest, isDynamic ? 'dynamic' : 'static');
      if (isInstanced(object) && desc.type !== 'static') {
        throw new DrystoneError('invalid', name, '', 'an InstancedMesh that moves needs addInstances');
      }
      checkBelow(name, 'ignore', ignore, object);
      this.#mirror.checkFollowers(name, 'wheels', wheels, object, vehicle?.wheels?.length ?? 0);
      const leftOut = [...ignore, ...wheels];
      const parts = desc.shape ? undefined : this.#mirror.build(name, frame, fit, desc.type, leftOut);
      if (parts?.meshes.size === 0) {
        throw new DrystoneError('invalid', name, '', 'it has no visible mesh with triangles; give it one, or a shape');
      }
      const vehicleJson = vehicle && toJson(name, vehicle);
      const body = withJson(name, this.world, desc, (json) => {
        const request = putFit(this.#mirror.frames.call(name, frame).text(json), fit);
        if (request.has(vehicleJson)) request.text(vehicleJson);
        return this.#mirror.adopt(putOptionalNode(request, parts?.root).run('Node.setBody'), object);
      });
      return { frame, body, followers: [...wheels], solid: parts && { parts, fit, ignore: leftOut } };
    }).body as ObjectBody;
  }

  /**
   * Makes a body for each instance of a mesh, up to its `count`. If you later change `count`, or set matrices and mark
   * them with `needsUpdate`, the bodies follow at the next update.
   *
   * @returns The bodies by `instanceId`. That same array is kept up to date. An instance with a scale of zero has none.
   */
  addInstances(mesh: InstancedMesh, options: InstanceOptions = {}): readonly ObjectBody[] {
    const name = 'Physics.addInstances';
    const entry = this.#mirror.adding(name, mesh, options, (frame) => {
      if (!isInstanced(mesh)) throw wrongType(name, 'mesh', 'an InstancedMesh', mesh);
      if (!hasTriangles(mesh.geometry)) throw new DrystoneError('invalid', name, 'geometry', 'has no triangles');
      const { fit, desc } = splitOptions(name, mesh, options, 'dynamic');
      const instances = new InstanceSet(mesh);
      withJson(name, this.world, desc, (json) => {
        const request = putFit(this.#mirror.frames.call(name, frame).text(json), fit);
        instances.putMatrices(this.#mirror.parts.putInstanced(request, mesh, fit, desc.type)).run('Node.setInstances');
      });
      this.#mirror.listInstances(name, frame, instances);
      return { frame, instances };
    });
    return entry.instances?.bodies as ObjectBody[];
  }

  /** Makes an object a character. Physics moves it, and you steer the character and turn the object. */
  addCharacter(object: Object3D, options: CharacterOptions = {}): Character & { readonly body: ObjectBody } {
    const name = 'Physics.addCharacter';
    const { body } = this.#mirror.adding(name, object, options, (frame) => {
      const finish = (request: Call) => this.#mirror.adopt(request.run('Node.setCharacter'), object);
      return { frame, body: withCharacter(name, options, () => this.#mirror.frames.call(name, frame), finish) };
    });
    return body?.character as Character & { body: ObjectBody };
  }

  /** Makes a ragdoll at an object. Its meshes are not solid: the bones are. */
  addRagdoll(object: Object3D, options: RagdollOptions): Ragdoll {
    const name = 'Physics.addRagdoll';
    return this.#mirror.adding(name, object, options, (frame) => {
      const { objects = [], ...desc } = options;
      this.#mirror.checkFollowers(name, 'objects', objects, object, desc.bones?.length ?? 0);
      const ragdoll = withJson(name, this.world, desc, (json) => {
        const results = this.#mirror.frames.call(name, frame).text(json).run('Node.setRagdoll');
        return this.world.objects.readOptional(Ragdoll, results) as Ragdoll;
      });
      const results = ragdoll.call('Ragdoll.bodies').run();
      for (let bone = 0, count = results.whole(); bone < count; bone++)
        this.#mirror.make(results, objects[bone] ?? object);
      ragdoll.remove = () => void this.remove(object);
      return { frame, ragdoll, followers: [...objects] };
    }).ragdoll as Ragdoll;
  }

  /** Takes an object out of physics, with its bodies and their joints. Returns false if it had not been added. */
  remove(object: Object3D): boolean {
    const name = 'Physics.remove';
    checkIdle(this.world, name);
    checkObject3D(name, 'object', object);
    const entry = this.#mirror.entries.get(object);
    if (!entry || entry.leader) return false;
    this.#mirror.drop(name, entry);
    return true;
  }

  /** Reads the meshes of an added object again, after you have changed their vertices, or added, moved or hidden some. */
  refresh(object: Object3D): void {
    const name = 'Physics.refresh';
    checkIdle(this.world, name);
    const entry = this.#mirror.entries.get(object);
    if (!entry?.solid) throw new DrystoneError('invalid', name, 'object', 'has no body that was made from its meshes');
    this.#mirror.parts.forget();
    labelled(object, () => this.#mirror.rebuild(name, entry));
  }

  /** The body of an object or of one of its parts, or of what a `Raycaster` has hit. */
  bodyOf(target: Object3D | { object: Object3D; instanceId?: number | undefined }): ObjectBody | undefined {
    const isHit = typeof target === 'object' && target !== null && !('isObject3D' in target);
    const object: unknown = isHit ? target.object : target;
    checkObject3D('Physics.bodyOf', 'target', object);
    for (let above: Object3D | null = object; above; above = above.parent) {
      const entry = this.#mirror.entries.get(above);
      if (entry?.instances && above === object)
        return isHit ? entry.instances.bodies[target.instanceId ?? -1] : undefined;
      if (entry?.body) return entry.body;
      const { ragdoll, followers = [] } = (entry?.leader && this.#mirror.entries.get(entry.leader)) ?? entry ?? {};
      if (ragdoll) return ragdoll.bodies()[Math.max(0, followers.indexOf(above))] as ObjectBody;
    }
    return undefined;
  }

  /**
   * Lets some seconds pass: takes the steps that fit, at most 8, moves the objects to their interpolated poses, and then
   * calls the collision callbacks. It writes only to objects and instances that have moved.
   */
  update(seconds: number, options?: StepOptions): void {
    this.#advance('Physics.update', options, seconds);
  }

  /** As `update`, for exactly one step. */
  step(options?: StepOptions): void {
    this.#advance('Physics.step', options);
  }

  /**
   * Saves everything, to `restore` later.
   *
   * @param into An earlier snapshot to save over, whose memory is then freed at once.
   */
  snapshot(into?: PhysicsSnapshot): PhysicsSnapshot {
    const name = 'Physics.snapshot';
    checkIdle(this.world, name);
    const refusal = this.#mirror.sendEdits(name);
    if (refusal) throw refusal;
    const request = call(name, this.world);
    if (into) request.raw(idOf(name, 'into', into, PhysicsSnapshot, 'a PhysicsSnapshot')).run('Physics.snapshotInto');
    const { frames, entries } = this.#mirror;
    const saved = {
      physics: this,
      objects: this.world.objects.save(),
      frames: frames.save(),
      entries: new Map(entries),
    };
    return into ? Object.assign(into, { saved }) : new PhysicsSnapshot(request.run().whole(), saved);
  }

  /**
   * Goes back to a snapshot, and puts the objects where they were. Objects that have been removed since get their bodies
   * back, and those that have been added lose theirs. What is in three's scene is up to you.
   */
  restore(snapshot: PhysicsSnapshot): void {
    const name = 'Physics.restore';
    this.#checkBetweenUpdates(name);
    const id = idOf(name, 'snapshot', snapshot, PhysicsSnapshot, 'a PhysicsSnapshot');
    const { physics, objects, frames, entries } = snapshot.saved;
    if (physics !== this) throw new DrystoneError('invalid', name, 'snapshot', 'is of another Physics');
    call(name, this.world).raw(id).run();
    this.world.objects.restore(objects);
    this.#mirror.restore(name, frames, entries);
  }

  /** Frees the world now. The objects stay where they are. */
  dispose(): void {
    if (this.world.disposed) return;
    checkIdle(this.world, 'Physics.dispose');
    Resource.prototype.dispose.call(this.world);
    this.#mirror.clear();
  }

  /** For a `using` declaration. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  removeBody(body: ObjectBody, removeFromWorld: () => void): void {
    const name = 'Body.remove';
    checkIdle(this.world, name);
    body.call(name).run('Body.mass');
    const entry = this.#mirror.entries.get(body.object);
    if (entry?.body === body) return this.#mirror.drop(name, entry);
    if (!entry?.instances || body.place === undefined) return removeFromWorld();
    if (entry.instances.isEdited) this.#mirror.sendMatrices(name, entry);
    if (!body.exists) return;
    removeFromWorld();
    entry.instances.hide(body.place);
  }

  /** @internal Lets the user move an object and act on its body in any order. */
  sendEditsOf(name: string, { object, place }: ObjectBody): void {
    if (this.world.isStepping || place !== undefined) return;
    // An edit is taken as sent even if it is refused, so a call that is not allowed must fail first.
    call(name, this.world);
    this.#mirror.sendEditsOf(name, object);
  }

  /** @internal The scene does not move the object of a body that it takes to be following that object. */
  teleportBody(body: ObjectBody, teleportInWorld: () => void): void {
    const name = 'Body.teleport';
    const type = body.call(name).run('Body.type').text();
    const entry = this.#mirror.entries.get(body.object);
    if (type === 'static') checkIdle(this.world, name);
    if (type === 'static' && entry?.instances && body.place !== undefined) {
      const before = poseOf(body).invert();
      teleportInWorld();
      return entry.instances.move(body.place, poseOf(body).multiply(before));
    }
    teleportInWorld();
    if (type === 'dynamic' || this.world.isStepping || entry?.body !== body || body.character) return;
    entry.frame.write(this.#mirror.frames.call(name, entry.frame).run('Node.goToBody'));
  }

  /** @internal The scene must know a body's type, since that says whether the object follows the body or leads it. */
  configure(body: ObjectBody, changes: Changes<BodySettings>, setInWorld: () => void): void {
    const entry = this.#mirror.entries.get(body.object);
    if (changes?.type === undefined || entry?.body !== body || body.character) return setInWorld();
    checkIdle(this.world, 'Body.set');
    setInWorld();
    this.#mirror.frames.call('Body.set', entry.frame).run('Node.takeType');
  }

  #checkBetweenUpdates(name: string): void {
    checkIdle(this.world, name);
    if (this.#isDispatching) throw new DrystoneError('state', name, '', 'cannot be called inside a collision callback');
  }

  #advance(name: string, options: StepOptions | undefined, seconds?: number): void {
    this.#checkBetweenUpdates(name);
    // One object's bad value must not stop the others.
    const refusal = this.#mirror.sendEdits(name);
    let thrown = refusal ? { error: refusal as unknown } : undefined;
    const { stepCount } = this.world;
    try {
      advance(this.world, name, options, seconds);
    } catch (error) {
      // If only a callback has failed, the steps were taken, and the objects must still follow.
      if (this.world.stepCount === stepCount) throw error;
      thrown = { error };
    }
    this.#mirror.writeBack(name);
    this.#isDispatching = true;
    try {
      if (this.hasListeners) dispatchCollisions(name, this.world, this.#mirror.partOf);
    } finally {
      this.#isDispatching = false;
      if (!this.world.disposed) this.world.afterSteps();
    }
    if (thrown) throw thrown.error;
  }
}

function poseOf(body: ObjectBody): Matrix4 {
  return new Matrix4()
    .makeRotationFromQuaternion(body.rotation(new Quaternion()).normalize())
    .setPosition(body.position(new Vector3()));
}

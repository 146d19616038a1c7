import type { InstancedMesh, Object3D } from 'three';
import { Body } from '../body.js';
import { type Character, withCharacter } from '../character.js';
import type { BodySettings, Settings } from '../desc/body.js';
import { DrystoneError, checkObject, wrongType } from '../error.js';
import { toJson, withJson } from '../json.js';
import type { Changes } from '../math.js';
import { Ragdoll } from '../ragdoll.js';
import type { SavedObjects } from '../registry.js';
import { Made, Resource, idOf } from '../resource.js';
import { type StepOptions, advance, checkIdle } from '../step.js';
import { type Call, call } from '../wire/call.js';
import type { Results } from '../wire/results.js';
import { World } from '../world.js';
import { ObjectBody } from './body.js';
import { dispatchCollisions } from './collisions.js';
import { type Frame, Frames, type SavedFrame, type Steering, putOptionalNode } from './frames.js';
import { hasTriangles } from './geometry.js';
import { InstanceSet } from './instances.js';
import type { AddOptions, CharacterOptions, Fit, InstanceOptions, RagdollOptions } from './options.js';
import { checkObject3D, isInstanced, putFit, splitOptions } from './options.js';
import { PartBuilder, type Parts } from './parts.js';

/** What an object has been added as. It is replaced and never changed, so snapshots can share it. */
interface Entry {
  readonly frame: Frame;
  readonly body?: ObjectBody;
  /** Its meshes, if they are what it collides with. */
  readonly solid?: { readonly parts: Parts; readonly fit: Fit; readonly ignore: readonly Object3D[] };
  readonly instances?: InstanceSet;
  readonly ragdoll?: Ragdoll;
  /** The objects that show its wheels or bones. */
  readonly followers?: readonly (Object3D | undefined)[];
  /** For one of those, the object that it belongs to. */
  readonly leader?: Object3D;
}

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
  readonly #frames: Frames;
  readonly #parts: PartBuilder;
  #entries = new Map<Object3D, Entry>();
  #sets: Entry[] = [];
  #isDispatching = false;

  /** @param settings As for a world, except that dynamic bodies have a restitution of 0.3 unless you give one. */
  constructor(settings: Settings = {}) {
    const json = toJson('new Physics', settings);
    const request = call('new Physics').text(json);
    request.has(settings?.restitution);
    this.world = new World(new Made(request.run().whole()));
    this.world.isOwned = true;
    this.#frames = new Frames(this.world);
    this.#parts = new PartBuilder(this.world);
  }

  /**
   * Makes one body of the visible meshes at and below an object, such as a mesh, a group or a loaded model. Objects below
   * it that are added themselves stay bodies of their own.
   */
  add(object: Object3D, options: AddOptions = {}): ObjectBody {
    const name = 'Physics.add';
    return this.#adding(name, object, options, (frame) => {
      const { ignore = [], vehicle, wheels = [], ...rest } = options;
      const isDynamic = [options.mass, options.density, vehicle].some((given) => given !== undefined);
      const { fit, desc } = splitOptions(name, object, rest, isDynamic ? 'dynamic' : 'static');
      if (isInstanced(object) && desc.type !== 'static') {
        throw new DrystoneError('invalid', name, '', 'an InstancedMesh that moves needs addInstances');
      }
      checkBelow(name, 'ignore', ignore, object);
      this.#checkFollowers(name, 'wheels', wheels, object, vehicle?.wheels?.length ?? 0);
      const leftOut = [...ignore, ...wheels];
      const parts = desc.shape ? undefined : this.#build(name, frame, fit, leftOut);
      if (parts?.meshes.size === 0) {
        throw new DrystoneError('invalid', name, '', 'it has no visible mesh with triangles; give it one, or a shape');
      }
      const vehicleJson = vehicle && toJson(name, vehicle);
      const body = withJson(name, this.world, desc, (json) => {
        const request = putFit(this.#frames.call(name, frame).text(json), fit);
        if (request.has(vehicleJson)) request.text(vehicleJson);
        return this.#adopt(putOptionalNode(request, parts?.root).run('Node.setBody'), object);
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
    const entry = this.#adding(name, mesh, options, (frame) => {
      if (!isInstanced(mesh)) throw wrongType(name, 'mesh', 'an InstancedMesh', mesh);
      if (!hasTriangles(mesh.geometry)) throw new DrystoneError('invalid', name, 'geometry', 'has no triangles');
      const { fit, desc } = splitOptions(name, mesh, options, 'dynamic');
      const instances = new InstanceSet(mesh);
      withJson(name, this.world, desc, (json) => {
        const request = putFit(this.#frames.call(name, frame).text(json), fit);
        instances.putMatrices(this.#parts.putUnturned(request, mesh.geometry)).run('Node.setInstances');
      });
      this.#listInstances(name, frame, instances);
      return { frame, instances };
    });
    return entry.instances?.bodies as ObjectBody[];
  }

  /** Makes an object a character. Physics moves it, and you steer the character and turn the object. */
  addCharacter(object: Object3D, options: CharacterOptions = {}): Character & { readonly body: ObjectBody } {
    const name = 'Physics.addCharacter';
    const { body } = this.#adding(name, object, options, (frame) => {
      const finish = (request: Call) => this.#adopt(request.run('Node.setCharacter'), object);
      return { frame, body: withCharacter(name, options, () => this.#frames.call(name, frame), finish) };
    });
    return body?.character as Character & { body: ObjectBody };
  }

  /** Makes a ragdoll at an object. Its meshes are not solid: the bones are. */
  addRagdoll(object: Object3D, options: RagdollOptions): Ragdoll {
    const name = 'Physics.addRagdoll';
    return this.#adding(name, object, options, (frame) => {
      const { objects = [], ...desc } = options;
      this.#checkFollowers(name, 'objects', objects, object, desc.bones?.length ?? 0);
      const ragdoll = withJson(name, this.world, desc, (json) => {
        const results = this.#frames.call(name, frame).text(json).run('Node.setRagdoll');
        return this.world.objects.readOptional(Ragdoll, results) as Ragdoll;
      });
      const results = ragdoll.call('Ragdoll.bodies').run();
      for (let bone = 0, count = results.whole(); bone < count; bone++) this.#make(results, objects[bone] ?? object);
      ragdoll.remove = () => void this.remove(object);
      return { frame, ragdoll, followers: [...objects] };
    }).ragdoll as Ragdoll;
  }

  /** Takes an object out of physics, with its bodies and their joints. Returns false if it had not been added. */
  remove(object: Object3D): boolean {
    const name = 'Physics.remove';
    checkIdle(this.world, name);
    checkObject3D(name, 'object', object);
    const entry = this.#entries.get(object);
    if (!entry || entry.leader) return false;
    this.#drop(name, entry);
    return true;
  }

  /** Reads the meshes of an added object again, after you have changed their vertices, or added, moved or hidden some. */
  refresh(object: Object3D): void {
    const name = 'Physics.refresh';
    checkIdle(this.world, name);
    const entry = this.#entries.get(object);
    if (!entry?.solid) throw new DrystoneError('invalid', name, 'object', 'has no body that was made from its meshes');
    this.#parts.forget();
    labelled(object, () => this.#rebuild(name, entry));
  }

  /** The body of an object or of one of its parts, or of what a `Raycaster` has hit. */
  bodyOf(target: Object3D | { object: Object3D; instanceId?: number | undefined }): ObjectBody | undefined {
    const isHit = typeof target === 'object' && target !== null && !('isObject3D' in target);
    const object: unknown = isHit ? target.object : target;
    checkObject3D('Physics.bodyOf', 'target', object);
    for (let above: Object3D | null = object; above; above = above.parent) {
      const entry = this.#entries.get(above);
      if (entry?.instances && above === object)
        return isHit ? entry.instances.bodies[target.instanceId ?? -1] : undefined;
      if (entry?.body) return entry.body;
      const { ragdoll, followers = [] } = (entry?.leader && this.#entries.get(entry.leader)) ?? entry ?? {};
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

  /** Saves everything, to `restore` later. Dispose of the snapshots that you no longer need. */
  snapshot(): PhysicsSnapshot {
    const name = 'Physics.snapshot';
    checkIdle(this.world, name);
    this.#sendEdits(name);
    const id = call(name, this.world).run().whole();
    const [objects, frames, entries] = [this.world.objects.save(), this.#frames.save(), new Map(this.#entries)];
    return new PhysicsSnapshot(id, { physics: this, objects, frames, entries });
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
    this.#parts.forget();
    this.#entries = new Map(entries);
    this.#listSets();
    this.#frames.restore(name, frames, (frame) => entries.has(frame.object));
    for (const { frame, instances } of this.#sets) {
      instances?.write(this.#frames.call(name, frame).run('Node.matrices'), true);
      if (instances) this.#listInstances(name, frame, instances);
    }
  }

  /** Frees the world now. The objects stay where they are. */
  dispose(): void {
    if (this.world.disposed) return;
    checkIdle(this.world, 'Physics.dispose');
    Resource.prototype.dispose.call(this.world);
    this.#entries.clear();
    this.#sets = [];
  }

  /** @internal */
  removeBody(body: ObjectBody, removeFromWorld: () => void): void {
    const name = 'Body.remove';
    checkIdle(this.world, name);
    body.call(name).run('Body.mass');
    const entry = this.#entries.get(body.object);
    if (entry?.body === body) return this.#drop(name, entry);
    if (!entry?.instances || body.place === undefined) return removeFromWorld();
    this.#sendMatrices(name, entry);
    entry.instances.hide(body.place);
    this.#sendMatrices(name, entry);
  }

  /** @internal The scene must know a body's type, since that says whether the object follows the body or leads it. */
  configure(body: ObjectBody, changes: Changes<BodySettings>, setInWorld: () => void): void {
    const entry = this.#entries.get(body.object);
    if (changes?.type === undefined || entry?.body !== body || body.character) return setInWorld();
    checkIdle(this.world, 'Body.set');
    setInWorld();
    this.#frames.call('Body.set', entry.frame).run('Node.takeType');
  }

  #checkBetweenUpdates(name: string): void {
    checkIdle(this.world, name);
    if (this.#isDispatching) throw new DrystoneError('state', name, '', 'cannot be called inside a collision callback');
  }

  #advance(name: string, options: StepOptions | undefined, seconds?: number): void {
    this.#checkBetweenUpdates(name);
    this.#sendEdits(name);
    let thrown: { error: unknown } | undefined;
    const { stepCount } = this.world;
    try {
      advance(this.world, name, options, seconds);
    } catch (error) {
      // If only a callback has failed, the steps were taken, and the objects must still follow.
      if (this.world.stepCount === stepCount) throw error;
      thrown = { error };
    }
    this.#writeBack(name);
    this.#isDispatching = true;
    try {
      if (this.hasListeners) dispatchCollisions(name, this.world, this.#partOf);
    } finally {
      this.#isDispatching = false;
      if (!this.world.disposed) this.world.afterSteps();
    }
    if (thrown) throw thrown.error;
  }

  readonly #partOf = (body: ObjectBody, node: number): Object3D =>
    this.#entries.get(body.object)?.solid?.parts.meshes.get(node) ?? body.object;

  readonly #steering = ({ object }: Frame): Steering => {
    const entry = this.#entries.get(object);
    if (entry?.leader) return 'ignore';
    return entry?.body?.exists && (entry.body.type === 'dynamic' || entry.body.character) ? 'teleport' : 'follow';
  };

  #sendEdits(name: string): void {
    const { slots } = this.#frames;
    let frame: Frame | undefined;
    try {
      for (let index = 0; index < slots.length; index++) {
        if ((frame = slots[index])) this.#frames.send(name, frame, this.#steering);
      }
      for (let index = 0; index < this.#sets.length; index++) {
        frame = this.#sets[index].frame;
        this.#sendMatrices(name, this.#sets[index]);
      }
    } catch (error) {
      throw frame ? label(frame.object, error) : error;
    }
  }

  #sendMatrices(name: string, { frame, instances }: Entry): void {
    if (!instances?.isEdited) return;
    instances.putMatrices(this.#frames.call(name, frame)).run('Node.setMatrices');
    this.#listInstances(name, frame, instances);
  }

  #writeBack(name: string): void {
    const results = call(name, this.world).run('Physics.moved');
    const movedSets: Entry[] = [];
    for (let left = results.whole(); left > 0; left--) {
      const frame = this.#frames.slots[results.whole()];
      const entry = frame && isInstanced(frame.object) ? this.#entries.get(frame.object) : undefined;
      if (entry?.instances) movedSets.push(entry);
      if (frame && !entry?.instances) frame.write(results);
      else results.at += 7;
    }
    for (const { frame, instances } of movedSets)
      instances?.write(this.#frames.call(name, frame).run('Node.matrices'), false);
  }

  /** Makes an object's entry, or if anything is refused, nothing. */
  #adding(name: string, object: Object3D, options: object, make: (frame: Frame) => Entry): Entry {
    checkIdle(this.world, name);
    this.world.use(name);
    checkObject3D(name, 'object', object);
    checkObject(name, 'options', options);
    return labelled(object, () => {
      if (this.#entries.has(object)) throw new DrystoneError('state', name, '', 'it has been added already');
      for (let above: Object3D | null = object; above; above = above.parent) {
        const known = this.#frames.get(above);
        if (known) this.#frames.send(name, known, this.#steering);
      }
      let entry: Entry = { frame: this.#frames.acquire(name, object) };
      try {
        entry = make(entry.frame);
        this.#entries.set(object, entry);
        this.#addFollowers(name, entry);
        this.#leaveOwner(name, object);
      } catch (error) {
        this.#drop(name, entry);
        throw error;
      }
      if (entry.instances) this.#listSets();
      return entry;
    });
  }

  #checkFollowers(
    name: string,
    field: string,
    list: readonly (Object3D | undefined)[],
    root: Object3D,
    most: number,
  ): void {
    checkBelow(name, field, list, root);
    if (list.length > most) throw new DrystoneError('invalid', name, field, `has ${list.length} objects for ${most}`);
    const taken = list.findIndex((object, at) => object && (this.#entries.has(object) || list.indexOf(object) < at));
    if (taken >= 0) throw new DrystoneError('state', name, `${field}[${taken}]`, 'has been added already');
  }

  #addFollowers(name: string, { frame: leader, followers = [], ragdoll }: Entry): void {
    for (const [index, object] of followers.entries()) {
      if (!object) continue;
      const frame = this.#frames.acquire(name, object);
      this.#entries.set(object, { frame, leader: leader.object });
      const request = this.#frames.call(name, frame);
      request.optionalWhole(ragdoll ? undefined : index, 'wheel').optionalWhole(ragdoll ? index : undefined, 'bone');
      request.run('Node.follow');
    }
  }

  /** An object that has been part of an ancestor's body is so no longer. */
  #leaveOwner(name: string, object: Object3D): void {
    for (let above = object.parent; above; above = above.parent) {
      const owner = this.#entries.get(above);
      if (!owner) continue;
      const meshes = new Set(owner.solid?.parts.meshes.values());
      let isPart = false;
      object.traverse((part) => (isPart ||= meshes.has(part)));
      return isPart ? this.#rebuild(name, owner) : undefined;
    }
  }

  #build(name: string, frame: Frame, fit: Fit, ignore: readonly Object3D[]): Parts {
    return this.#parts.build(
      name,
      frame,
      frame.object,
      fit,
      (part) => this.#entries.has(part) || ignore.includes(part),
    );
  }

  #rebuild(name: string, entry: Entry): void {
    if (!entry.solid) return;
    const parts = this.#build(name, entry.frame, entry.solid.fit, entry.solid.ignore);
    try {
      this.#frames.call(name, parts.root).run('Node.makeSolid');
    } catch (error) {
      this.#parts.remove(name, parts);
      throw error;
    }
    this.#parts.remove(name, entry.solid.parts);
    this.#entries.set(entry.frame.object, { ...entry, solid: { ...entry.solid, parts } });
  }

  #drop(name: string, entry: Entry): void {
    for (const object of entry.followers ?? []) {
      const follower = object && this.#entries.get(object);
      if (follower?.leader === entry.frame.object) this.#drop(name, follower);
    }
    // A node that other objects hang from stays, as a bare frame.
    if (entry.frame.uses > 1) {
      const kept = this.#frames.slots
        .filter((frame) => frame?.parent === entry.frame)
        .map((frame) => frame?.index ?? 0);
      this.#frames.call(name, entry.frame).numbers(kept, '').run('Node.strip');
    }
    this.#frames.release(name, entry.frame);
    this.#entries.delete(entry.frame.object);
    if (entry.instances) this.#listSets();
  }

  #listSets(): void {
    this.#sets = [...this.#entries.values()].filter((entry) => entry.instances);
  }

  /** The body of a handle in the results. */
  #make(results: Results, object: Object3D): ObjectBody {
    const [index, generation] = [results.whole(), results.whole()];
    const known = this.world.objects.at(Body, index);
    if (known instanceof ObjectBody && known.generation === generation) return known;
    const body = new ObjectBody(this, index, generation, object);
    this.world.objects.adopt(Body, body);
    return body;
  }

  #adopt(results: Results, object: Object3D): ObjectBody {
    if (results.boolean()) return this.#make(results, object);
    throw new DrystoneError('invalid', 'Physics.add', '', 'nothing below a character or a ragdoll can be solid');
  }

  #listInstances(name: string, frame: Frame, { bodies, mesh }: InstanceSet): void {
    const results = this.#frames.call(name, frame).run('Node.instanceBodies');
    const count = results.whole();
    for (let index = 0; index < count; index++) {
      const body = results.boolean() ? this.#make(results, mesh) : undefined;
      if (body) body.place = index;
      bodies[index] = body;
    }
    bodies.length = count;
  }
}

function checkBelow(name: string, field: string, list: readonly (Object3D | undefined)[], root: Object3D): void {
  if (!Array.isArray(list as unknown)) throw wrongType(name, field, 'a list of objects', list);
  for (const [index, object] of list.entries()) {
    if (object === undefined) continue;
    checkObject3D(name, `${field}[${index}]`, object);
    let above = object.parent;
    while (above && above !== root) above = above.parent;
    if (!above) throw new DrystoneError('invalid', name, `${field}[${index}]`, 'must be below the object');
  }
}

/** An error, with the object that it is about. */
function label(object: Object3D, error: unknown): unknown {
  if (!(error instanceof DrystoneError)) return error;
  const subject = `${object.type} ${object.name ? JSON.stringify(object.name) : `with the id ${object.id}`}`;
  return new DrystoneError(error.code, error.call, error.field, `${error.problem} (${subject})`);
}

function labelled<T>(object: Object3D, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw label(object, error);
  }
}

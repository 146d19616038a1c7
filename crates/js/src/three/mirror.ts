// Which objects have been added as what, and keeping them and the scene in step.

import type { Object3D } from 'three';
import { Body } from '../body.js';
import type { BodyType } from '../desc/body.js';
import { DrystoneError, checkObject, wrongType } from '../error.js';
import type { Ragdoll } from '../ragdoll.js';
import { checkIdle } from '../step.js';
import { call } from '../wire/call.js';
import type { Results } from '../wire/results.js';
import type { World } from '../world.js';
import { ObjectBody } from './body.js';
import { type Frame, Frames, type SavedFrame, type Steering } from './frames.js';
import type { InstanceSet } from './instances.js';
import { type Fit, checkObject3D, isInstanced } from './options.js';
import { PartBuilder, type Parts } from './parts.js';
import type { Physics } from './physics.js';

/** What an object has been added as. It is replaced and never changed, so snapshots can share it. */
export interface Entry {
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

export class Mirror {
  readonly frames: Frames;
  readonly parts: PartBuilder;
  entries = new Map<Object3D, Entry>();
  /** The entries that have instances. */
  #sets: Entry[] = [];

  constructor(
    private readonly physics: Physics,
    private readonly world: World,
  ) {
    this.frames = new Frames(world);
    this.parts = new PartBuilder(world);
  }

  readonly partOf = (body: ObjectBody, node: number): Object3D =>
    this.entries.get(body.object)?.solid?.parts.meshes.get(node) ?? body.object;

  readonly #steering = ({ object }: Frame): Steering => {
    const entry = this.entries.get(object);
    if (entry?.leader) return 'ignore';
    return entry?.body?.exists && (entry.body.type === 'dynamic' || entry.body.character) ? 'teleport' : 'follow';
  };

  /** Sends all that the scene takes, and gives the error of the first edit that it refuses. */
  sendEdits(name: string): unknown {
    const { slots } = this.frames;
    let refusal: unknown;
    for (let index = 0; index < slots.length + this.#sets.length; index++) {
      const set = index < slots.length ? undefined : this.#sets[index - slots.length];
      const frame = set ? set.frame : slots[index];
      try {
        if (set) this.sendMatrices(name, set);
        else if (frame) this.frames.send(name, frame, this.#steering);
      } catch (error) {
        refusal ??= frame ? label(frame.object, error) : error;
      }
    }
    return refusal;
  }

  /** Sends the edits of one object and its ancestors. */
  sendEditsOf(name: string, object: Object3D): void {
    for (let above: Object3D | null = object; above; above = above.parent) {
      const known = this.frames.get(above);
      if (known) this.frames.send(name, known, this.#steering);
    }
  }

  sendMatrices(name: string, { frame, instances }: Entry): void {
    if (instances?.hidden.length)
      this.frames.call(name, frame).numbers(instances.hidden.splice(0), '').run('Node.hideInstances');
    if (!instances?.isEdited) return;
    instances.putMatrices(this.frames.call(name, frame)).run('Node.setMatrices');
    this.listInstances(name, frame, instances);
  }

  writeBack(name: string): void {
    const results = call(name, this.world).run('Physics.moved');
    const movedSets: Entry[] = [];
    for (let left = results.whole(); left > 0; left--) {
      const frame = this.frames.slots[results.whole()];
      const entry = frame && isInstanced(frame.object) ? this.entries.get(frame.object) : undefined;
      if (entry?.instances) movedSets.push(entry);
      if (frame && !entry?.instances) frame.write(results);
      else results.at += 7;
    }
    for (const { frame, instances } of movedSets)
      instances?.write(this.frames.call(name, frame).run('Node.matrices'), false);
  }

  /** Makes an object's entry, or if anything is refused, nothing. */
  adding(name: string, object: Object3D, options: object, make: (frame: Frame) => Entry): Entry {
    checkIdle(this.world, name);
    this.world.use(name);
    checkObject3D(name, 'object', object);
    checkObject(name, 'options', options);
    return labelled(object, () => {
      if (this.entries.has(object)) throw new DrystoneError('state', name, '', 'it has been added already');
      this.sendEditsOf(name, object);
      let entry: Entry = { frame: this.frames.acquire(name, object) };
      try {
        entry = make(entry.frame);
        this.entries.set(object, entry);
        this.#addFollowers(name, entry);
        this.#leaveOwner(name, object);
      } catch (error) {
        this.drop(name, entry);
        throw error;
      }
      if (entry.instances) this.#listSets();
      // Here that is the rule, and nothing to warn of.
      this.world.dropWarnings('meshReplacedByHull');
      return entry;
    });
  }

  checkFollowers(
    name: string,
    field: string,
    list: readonly (Object3D | undefined)[],
    root: Object3D,
    most: number,
  ): void {
    checkBelow(name, field, list, root);
    if (list.length > most) throw new DrystoneError('invalid', name, field, `has ${list.length} objects for ${most}`);
    const taken = list.findIndex((object, at) => object && (this.entries.has(object) || list.indexOf(object) < at));
    if (taken >= 0) throw new DrystoneError('state', name, `${field}[${taken}]`, 'has been added already');
  }

  #addFollowers(name: string, { frame: leader, followers = [], ragdoll }: Entry): void {
    for (const [index, object] of followers.entries()) {
      if (!object) continue;
      const frame = this.frames.acquire(name, object);
      this.entries.set(object, { frame, leader: leader.object });
      const request = this.frames.call(name, frame);
      request.optionalWhole(ragdoll ? undefined : index, 'wheel').optionalWhole(ragdoll ? index : undefined, 'bone');
      request.run('Node.follow');
    }
  }

  /** An object that has been part of an ancestor's body is so no longer. */
  #leaveOwner(name: string, object: Object3D): void {
    for (let above = object.parent; above; above = above.parent) {
      const owner = this.entries.get(above);
      if (!owner) continue;
      const meshes = new Set(owner.solid?.parts.meshes.values());
      let isPart = false;
      object.traverse((part) => (isPart ||= meshes.has(part)));
      return isPart ? this.rebuild(name, owner) : undefined;
    }
  }

  build(name: string, frame: Frame, fit: Fit, type: BodyType, ignore: readonly Object3D[]): Parts {
    return this.parts.build(
      name,
      frame,
      frame.object,
      fit,
      type,
      (part) => this.entries.has(part) || ignore.includes(part),
    );
  }

  rebuild(name: string, entry: Entry): void {
    if (!entry.solid || !entry.body) return;
    const parts = this.build(name, entry.frame, entry.solid.fit, entry.body.type, entry.solid.ignore);
    try {
      this.frames.call(name, parts.root).run('Node.makeSolid');
    } catch (error) {
      this.parts.remove(name, parts);
      throw error;
    }
    this.parts.remove(name, entry.solid.parts);
    this.entries.set(entry.frame.object, { ...entry, solid: { ...entry.solid, parts } });
  }

  drop(name: string, entry: Entry): void {
    for (const object of entry.followers ?? []) {
      const follower = object && this.entries.get(object);
      if (follower?.leader === entry.frame.object) this.drop(name, follower);
    }
    // A node that other objects hang from stays, as a bare frame.
    if (entry.frame.uses > 1) {
      const kept = this.frames.slots.filter((frame) => frame?.parent === entry.frame).map((frame) => frame?.index ?? 0);
      this.frames.call(name, entry.frame).numbers(kept, '').run('Node.strip');
    }
    this.frames.release(name, entry.frame);
    this.entries.delete(entry.frame.object);
    if (entry.instances) this.#listSets();
  }

  #listSets(): void {
    this.#sets = [...this.entries.values()].filter((entry) => entry.instances);
  }

  /** The body of a handle in the results. */
  make(results: Results, object: Object3D): ObjectBody {
    const [index, generation] = [results.whole(), results.whole()];
    const known = this.world.objects.at(Body, index);
    if (known instanceof ObjectBody && known.generation === generation) return known;
    const body = new ObjectBody(this.physics, index, generation, object);
    this.world.objects.adopt(Body, body);
    return body;
  }

  adopt(results: Results, object: Object3D): ObjectBody {
    if (results.boolean()) return this.make(results, object);
    throw new DrystoneError('invalid', 'Physics.add', '', 'nothing below a character or a ragdoll can be solid');
  }

  listInstances(name: string, frame: Frame, { bodies, mesh }: InstanceSet): void {
    const results = this.frames.call(name, frame).run('Node.instanceBodies');
    const count = results.whole();
    for (let index = 0; index < count; index++) {
      const body = results.boolean() ? this.make(results, mesh) : undefined;
      if (body) body.place = index;
      bodies[index] = body;
    }
    bodies.length = count;
  }

  /** Follows a restore of the scene. */
  restore(name: string, frames: readonly SavedFrame[], entries: ReadonlyMap<Object3D, Entry>): void {
    this.parts.forget();
    this.entries = new Map(entries);
    this.#listSets();
    this.frames.restore(name, frames, (frame) => entries.has(frame.object));
    for (const { frame, instances } of this.#sets) {
      instances?.hidden.splice(0);
      instances?.write(this.frames.call(name, frame).run('Node.matrices'), true);
      if (instances) this.listInstances(name, frame, instances);
    }
  }

  clear(): void {
    this.entries.clear();
    this.#sets = [];
  }
}

export function checkBelow(name: string, field: string, list: readonly (Object3D | undefined)[], root: Object3D): void {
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

export function labelled<T>(object: Object3D, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw label(object, error);
  }
}

// The scene's nodes that mirror added objects and their ancestors.

import { type Object3D, Quaternion, Vector3 } from 'three';
import { type Call, call } from '../wire/call.js';
import type { Results } from '../wire/results.js';
import type { World } from '../world.js';

export interface NodeId {
  readonly index: number;
  readonly generation: number;
}

export interface Transform {
  readonly position: Vector3;
  readonly quaternion: Quaternion;
  readonly scale: Vector3;
}

const decomposed = { position: new Vector3(), quaternion: new Quaternion(), scale: new Vector3() };

/** An object's transform in its parent. It lasts until the next call. */
export function transformOf(object: Object3D): Transform {
  if (object.matrixAutoUpdate && !object.pivot) return object;
  if (object.matrixAutoUpdate) {
    decomposed.position.addVectors(object.position, pivotShift(object));
    decomposed.quaternion.copy(object.quaternion);
    decomposed.scale.copy(object.scale);
  } else {
    object.matrix.decompose(decomposed.position, decomposed.quaternion, decomposed.scale);
  }
  return decomposed;
}

const shift = new Vector3();

/** How far turning and scaling about its `pivot` moves an object's origin. It lasts until the next call. */
function pivotShift({ pivot, quaternion, scale }: Object3D): Vector3 {
  return pivot
    ? shift.multiplyVectors(pivot, scale).applyQuaternion(quaternion).negate().add(pivot)
    : shift.set(0, 0, 0);
}

export function putNode(request: Call, node: NodeId): Call {
  return request.raw(node.index).raw(node.generation);
}

export function putOptionalNode(request: Call, node: NodeId | undefined): Call {
  return request.has(node) ? putNode(request, node) : request;
}

export function putTransform(request: Call, { position, quaternion, scale }: Transform): Call {
  return request.vector(position, 'position').quaternion(quaternion, 'quaternion').vector(scale, 'scale');
}

export function readNode(results: Results): NodeId {
  return { index: results.whole(), generation: results.whole() };
}

/** What a change of an object's transform by the user means. */
export type Steering = 'teleport' | 'follow' | 'ignore';

/** The parts of a transform. */
const [X, Y, Z, ROTATION, SCALE] = [1, 2, 4, 8, 16];
const POSE = X | Y | Z | ROTATION;
const POSE_PARTS = [X, Y, Z, ROTATION];

/** An object's node. */
export class Frame implements NodeId {
  readonly index: number;
  readonly generation: number;
  /** The object's position, rotation and scale when the two last agreed. */
  private readonly known = new Float64Array(10);
  /** The number of frames directly below it, and one more if it has been added itself. */
  uses = 0;

  constructor(
    node: NodeId,
    readonly object: Object3D,
    public parent: Frame | undefined,
  ) {
    ({ index: this.index, generation: this.generation } = node);
    this.remember();
  }

  remember(): void {
    const { position, quaternion, scale } = transformOf(this.object);
    position.toArray(this.known, 0);
    quaternion.toArray(this.known, 3);
    scale.toArray(this.known, 7);
  }

  /** Takes the node's transform as the one that was last agreed, so that the next update sends the object's. */
  assume({ module, at }: Results): void {
    this.known.set(module.doubles.subarray(at, at + this.known.length));
  }

  /** The parts of the object's transform that differ from those last agreed, as bits. NaN does not differ from NaN. */
  get changes(): number {
    const { position: p, quaternion: q, scale: s } = transformOf(this.object);
    const { known } = this;
    const { is } = Object;
    return (
      (is(p.x, known[0]) ? 0 : X) |
      (is(p.y, known[1]) ? 0 : Y) |
      (is(p.z, known[2]) ? 0 : Z) |
      (is(q.x, known[3]) && is(q.y, known[4]) && is(q.z, known[5]) && is(q.w, known[6]) ? 0 : ROTATION) |
      (is(s.x, known[7]) && is(s.y, known[8]) && is(s.z, known[9]) ? 0 : SCALE)
    );
  }

  /** An object that has been taken out of three's scene stays in the frame that it had. */
  get hasNewParent(): boolean {
    return this.object.parent !== null && this.object.parent !== this.parent?.object;
  }

  /** Puts the object where the scene has its node. */
  write(results: Results, withScale = false): void {
    const { object } = this;
    const { scale } = transformOf(object);
    const { doubles } = results.module;
    object.position.fromArray(doubles, results.at);
    object.quaternion.fromArray(doubles, results.at + 3);
    results.at += 7;
    if (withScale) results.vector(object.scale);
    else object.scale.copy(scale);
    if (object.pivot) object.position.sub(pivotShift(object));
    if (!object.matrixAutoUpdate) object.updateMatrix();
    this.remember();
  }
}

/** What a snapshot keeps of a frame. */
export type SavedFrame = readonly [frame: Frame, parent: Frame | undefined, uses: number];

export class Frames {
  private readonly byObject = new Map<Object3D, Frame>();
  /** By their nodes' indices. */
  readonly slots: (Frame | undefined)[] = [];

  constructor(private readonly world: World) {}

  get(object: Object3D): Frame | undefined {
    return this.byObject.get(object);
  }

  /** Starts a call on a node. `run` it with its row in the module's table. */
  call(name: string, node: NodeId): Call {
    return putNode(call(name, this.world), node);
  }

  /** An object's frame, made with its ancestors' if there is none. Each `acquire` is undone by a `release`. */
  acquire(name: string, object: Object3D): Frame {
    let frame = this.byObject.get(object);
    if (!frame) {
      const parent = object.parent ? this.acquire(name, object.parent) : undefined;
      try {
        const request = putTransform(putOptionalNode(call(name, this.world), parent), transformOf(object));
        frame = new Frame(readNode(request.raw(1).raw(0).run('Node.add')), object, parent);
      } catch (error) {
        this.release(name, parent);
        throw error;
      }
      this.byObject.set(object, frame);
      while (this.slots.length < frame.index) this.slots.push(undefined);
      this.slots[frame.index] = frame;
    }
    frame.uses++;
    return frame;
  }

  release(name: string, frame: Frame | undefined): void {
    for (; frame && --frame.uses === 0; frame = frame.parent) {
      this.call(name, frame).run('Node.remove');
      this.byObject.delete(frame.object);
      this.slots[frame.index] = undefined;
    }
  }

  /** Tells the scene what the user has done to an object's parent and transform. */
  send(name: string, frame: Frame, steering: (frame: Frame) => Steering): void {
    const { object } = frame;
    const { hasNewParent } = frame;
    const changes = hasNewParent ? POSE : frame.changes;
    if (changes === 0) return;
    // A value that is refused is reported once, and not in every frame.
    frame.remember();
    const kind = steering(frame);
    if (kind === 'ignore') return;
    const old = frame.parent;
    const parent = hasNewParent && object.parent ? this.acquire(name, object.parent) : undefined;
    try {
      // The new parent must be where the user has it before a teleport is worked out from it.
      for (let above = parent ?? old; above; above = above.parent) this.send(name, above, steering);
      const request = putTransform(putOptionalNode(this.call(name, frame), parent), transformOf(object));
      if (request.has((kind === 'teleport' && changes & POSE) || undefined)) {
        for (const part of POSE_PARTS) request.raw(changes & part ? 1 : 0);
      }
      request.run('Node.place');
    } catch (error) {
      this.release(name, parent);
      throw error;
    }
    if (!hasNewParent) return;
    frame.parent = parent;
    this.release(name, old);
  }

  save(): SavedFrame[] {
    return Array.from(this.byObject.values(), (frame) => [frame, frame.parent, frame.uses]);
  }

  /** Follows a restore of the scene, and puts every object where it was. */
  restore(name: string, saved: readonly SavedFrame[], isMovable: (frame: Frame) => boolean): void {
    this.byObject.clear();
    this.slots.fill(undefined);
    for (const [frame, parent, uses] of saved) {
      Object.assign(frame, { parent, uses });
      this.byObject.set(frame.object, frame);
      this.slots[frame.index] = frame;
      const results = this.call(name, frame).run('Node.transform');
      // An object that the user has since given another parent, or that is only an ancestor, stays as it is.
      if (isMovable(frame) && !frame.hasNewParent) frame.write(results, true);
      else frame.assume(results);
    }
  }
}

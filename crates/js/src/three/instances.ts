// Keeping an `InstancedMesh` and its bodies in step.

import { Box3, type InstancedBufferAttribute, type InstancedMesh, Matrix4, Sphere } from 'three';
import type { Call } from '../wire/call.js';
import type { Results } from '../wire/results.js';
import type { ObjectBody } from './body.js';

const MATRIX = 16;
/** Each range is a call to the graphics driver. Past this many, sending the gaps between them costs less. */
const MOST_RANGES = 128;

export class InstanceSet {
  /** By instance. The user holds this array, so it is changed in place. */
  readonly bodies: (ObjectBody | undefined)[] = [];
  /** The instances that have been hidden since the scene last heard. Telling it takes a pass over the set. */
  readonly hidden: number[] = [];
  private attribute: InstancedBufferAttribute | undefined;
  private version = 0;
  private count = 0;

  constructor(readonly mesh: InstancedMesh) {}

  /** Whether the user has marked the matrices as changed, or changed their number, since the two last agreed. */
  get isEdited(): boolean {
    const { instanceMatrix, count } = this.mesh;
    return instanceMatrix !== this.attribute || instanceMatrix.version !== this.version || count !== this.count;
  }

  /** Writes the matrices that are drawn, and takes them as agreed. */
  putMatrices(request: Call): Call {
    const { mesh } = this;
    const { instanceMatrix } = mesh;
    // If there are ranges, three uploads only those. So the user's own edit needs one too, even if it has been drawn since.
    if (this.attribute) {
      this.addRange(0, mesh.count);
      instanceMatrix.needsUpdate = true;
    }
    // three works the bounds out again when it next needs them.
    mesh.boundingBox = mesh.boundingSphere = null;
    this.agree();
    return request.numbers(instanceMatrix.array.subarray(0, MATRIX * mesh.count), 'instanceMatrix');
  }

  private agree(): void {
    this.attribute = this.mesh.instanceMatrix;
    this.version = this.attribute.version;
    this.count = this.mesh.count;
  }

  /** Copies the matrices that the last update wrote, or with `isWhole` all of them. */
  write(results: Results, isWhole: boolean): void {
    const { mesh } = this;
    const { floats } = results.module;
    const start = results.number() / Float32Array.BYTES_PER_ELEMENT;
    const count = Math.min(results.whole(), mesh.instanceMatrix.count);
    const { array } = mesh.instanceMatrix;
    if (isWhole) {
      array.set(floats.subarray(start, start + MATRIX * count));
      mesh.count = count;
      mesh.boundingBox = mesh.boundingSphere = null;
      this.addRange(0, count);
    } else {
      if (!results.boolean()) return;
      const box = (mesh.boundingBox ??= new Box3());
      results.vector(box.min);
      results.vector(box.max);
      box.getBoundingSphere((mesh.boundingSphere ??= new Sphere()));
      const gap = Math.floor(count / MOST_RANGES);
      for (let left = results.whole(); left > 0; left--) {
        const from = results.whole();
        const to = results.whole();
        for (let at = MATRIX * from; at < MATRIX * to; at++) array[at] = floats[start + at];
        this.addRange(from, to, gap);
      }
    }
    mesh.instanceMatrix.needsUpdate = true;
    this.agree();
  }

  /** three empties the list when it draws the mesh. It must not grow without end for one that is not drawn. */
  private addRange(from: number, to: number, gap = 0): void {
    const { instanceMatrix } = this.mesh;
    const { updateRanges } = instanceMatrix;
    const last = updateRanges.at(-1);
    if (last && MATRIX * from >= last.start && MATRIX * (from - gap) <= last.start + last.count) {
      last.count = Math.max(last.count, MATRIX * to - last.start);
    } else if (updateRanges.length < 2 * MOST_RANGES) {
      instanceMatrix.addUpdateRange(MATRIX * from, MATRIX * (to - from));
    } else {
      instanceMatrix.clearUpdateRanges();
      instanceMatrix.addUpdateRange(0, instanceMatrix.array.length);
    }
  }

  /** Gives a scale of zero to an instance whose body has been removed. The matrices must be as agreed. */
  hide(index: number): void {
    const { instanceMatrix } = this.mesh;
    instanceMatrix.array.fill(0, MATRIX * index, MATRIX * index + 12);
    this.addRange(index, index + 1);
    instanceMatrix.needsUpdate = true;
    this.agree();
    this.bodies[index] = undefined;
    this.hidden.push(index);
  }

  /** Moves an instance by a rigid motion in the world, as an edit by the user would. */
  move(index: number, motion: Matrix4): void {
    const { mesh } = this;
    mesh.updateWorldMatrix(true, false);
    const matrix = new Matrix4().fromArray(mesh.instanceMatrix.array, MATRIX * index);
    mesh.setMatrixAt(
      index,
      matrix.premultiply(mesh.matrixWorld.clone().invert().multiply(motion).multiply(mesh.matrixWorld)),
    );
    mesh.instanceMatrix.needsUpdate = true;
  }
}

// The nodes that hold the geometry of a body. They hang from one node of their own, which is not solid while it is filled.
// So a body of many meshes is built once, and can get a new set of parts in one step.

import { type BufferGeometry, type InstancedMesh, Matrix4, type Mesh, type Object3D, Quaternion, Vector3 } from 'three';
import { type Call, call } from '../wire/call.js';
import type { World } from '../world.js';
import {
  type NodeId,
  type Transform,
  putNode,
  putOptionalNode,
  putTransform,
  readNode,
  transformOf,
} from './frames.js';
import {
  type Primitive,
  facesZ,
  hasTriangles,
  primitiveOf,
  putLike,
  putMesh,
  putPrimitive,
  revisionOf,
  suits,
} from './geometry.js';
import { type Fit, isInstanced } from './options.js';

const IDENTITY: Transform = { position: new Vector3(), quaternion: new Quaternion(), scale: new Vector3(1, 1, 1) };
/** Turns the engine's Y to three's Z. */
const TURNED: Transform = { ...IDENTITY, quaternion: new Quaternion(Math.SQRT1_2, 0, 0, Math.SQRT1_2) };

/** The parts of one body. */
export interface Parts {
  readonly root: NodeId;
  /** The mesh of each node that has geometry, by the node's index. */
  readonly meshes: Map<number, Object3D>;
}

/** What is known of a geometry since it was last changed. */
interface Known {
  revision: string;
  primitive: Primitive | undefined;
  /** A node that has its triangles, and whose arrays another can share. It may have been removed. */
  node?: NodeId;
}

export class PartBuilder {
  private known = new WeakMap<BufferGeometry, Known>();

  constructor(private readonly world: World) {}

  /** After a restore the ids of nodes are issued again, and after a `refresh` the vertices may have changed unmarked. */
  forget(): void {
    this.known = new WeakMap();
  }

  private lookUp(geometry: BufferGeometry): Known {
    const revision = revisionOf(geometry);
    let known = this.known.get(geometry);
    if (known?.revision !== revision)
      this.known.set(geometry, (known = { revision, primitive: primitiveOf(geometry) }));
    return known;
  }

  /** Writes the geometry of instances, which have no node to turn it with. */
  putInstanced(request: Call, mesh: InstancedMesh): Call {
    const { geometry } = mesh;
    const { primitive } = this.lookUp(geometry);
    mesh.updateWorldMatrix(true, false);
    return primitive && !primitive.isTurned && suitsMesh(primitive, mesh)
      ? putPrimitive(request, primitive)
      : putMesh(request, geometry, false);
  }

  /** Mirrors the visible meshes at and below an object. The object itself counts even if it is hidden. */
  build(name: string, frame: NodeId, object: Object3D, fit: Fit, isLeftOut: (object: Object3D) => boolean): Parts {
    const parts = {
      root: readNode(this.begin(name, frame, IDENTITY, false).raw(0).run('Node.add')),
      meshes: new Map(),
    };
    // A node is made when something below it needs it, so lights, bones and empty groups get none.
    const visit = (part: Object3D, node: () => NodeId) => {
      const { geometry, isMesh } = part as Partial<Mesh>;
      if (isMesh && geometry && hasTriangles(geometry)) {
        const { primitive } = this.lookUp(geometry);
        // The triangles of a primitive are three's own, and not those that the engine would make for it.
        const exact = primitive && fit !== 'mesh' && suitsMesh(primitive, part as Mesh) ? primitive : undefined;
        for (const place of placesOf(part)) {
          parts.meshes.set(
            this.addGeometry(name, place ? this.addGroup(name, node(), place) : node(), geometry, exact, fit).index,
            part,
          );
        }
      }
      for (const child of part.children) {
        let made: NodeId | undefined;
        if (child.visible && !isLeftOut(child)) visit(child, () => (made ??= this.addGroup(name, node(), child)));
      }
    };
    try {
      object.updateWorldMatrix(true, true);
      visit(object, () => parts.root);
      return parts;
    } catch (error) {
      this.remove(name, parts);
      throw error;
    }
  }

  remove(name: string, parts: Parts | undefined): void {
    if (parts) putNode(call(name, this.world), parts.root).run('Node.remove');
  }

  private begin(name: string, parent: NodeId, transform: Transform, isSolid = true): Call {
    return putTransform(putOptionalNode(call(name, this.world), parent), transform).raw(isSolid ? 1 : 0);
  }

  private addGroup(name: string, parent: NodeId, place: Object3D | Transform): NodeId {
    const transform = 'isObject3D' in place ? transformOf(place) : place;
    return readNode(this.begin(name, parent, transform).raw(0).run('Node.add'));
  }

  private addGeometry(
    name: string,
    parent: NodeId,
    geometry: BufferGeometry,
    primitive: Primitive | undefined,
    fit: Fit,
  ): NodeId {
    const known = this.lookUp(geometry);
    const add = (isTurned: boolean, put: (request: Call) => Call) =>
      readNode(put(this.begin(name, parent, isTurned ? TURNED : IDENTITY).raw(1)).run('Node.add'));
    if (fit === 'heightfield') {
      const isTurned = facesZ(geometry);
      return add(isTurned, (request) => putMesh(request, geometry, isTurned));
    }
    const { node } = known;
    if (primitive) return add(primitive.isTurned, (request) => putPrimitive(request, primitive));
    const isShared = node && putNode(call(name, this.world), node).run('Node.exists').boolean();
    known.node = add(false, (request) => (isShared ? putLike(request, node) : putMesh(request, geometry, false)));
    return known.node;
  }
}

function suitsMesh(primitive: Primitive, mesh: Mesh): boolean {
  if (!isInstanced(mesh)) return suits(primitive, mesh.matrixWorld);
  const matrix = new Matrix4();
  for (let at = 0; at < mesh.count; at++) {
    mesh.getMatrixAt(at, matrix);
    if (matrix.determinant() !== 0 && !suits(primitive, matrix.premultiply(mesh.matrixWorld))) return false;
  }
  return true;
}

/** Where a mesh is drawn in its own space: once, or at each instance that is not hidden by a scale of zero. */
function placesOf(mesh: Object3D): (Transform | undefined)[] {
  if (!isInstanced(mesh)) return [undefined];
  const matrices = Array.from({ length: mesh.count }, (_, at) =>
    new Matrix4().fromArray(mesh.instanceMatrix.array, 16 * at),
  );
  return matrices
    .filter((matrix) => matrix.determinant() !== 0)
    .map((matrix) => {
      const place = { position: new Vector3(), quaternion: new Quaternion(), scale: new Vector3() };
      matrix.decompose(place.position, place.quaternion, place.scale);
      return place;
    });
}

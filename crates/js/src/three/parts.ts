// The nodes that hold the geometry of a body. They hang from one node of their own, which is not solid while it is filled.
// So a body of many meshes is built once, and can get a new set of parts in one step.

import type { BufferGeometry, InstancedMesh, Mesh, Object3D, Side } from 'three';
import { BackSide, DoubleSide, FrontSide, Matrix4, Quaternion, Vector3 } from 'three';
import type { BodyType } from '../desc/body.js';
import { DrystoneError } from '../error.js';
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
  /** For each side, a node that has its triangles, and whose arrays another can share. It may have been removed. */
  nodes: Partial<Record<Side, NodeId>>;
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
      this.known.set(geometry, (known = { revision, primitive: primitiveOf(geometry), nodes: {} }));
    return known;
  }

  /** The primitive that a mesh collides as, if any. */
  private exactOf(mesh: Mesh, fit: Fit, side: Side): Primitive | undefined {
    const { primitive } = this.lookUp(mesh.geometry);
    // The triangles of a primitive are three's own, and not those that the engine would make for it. And a solid that is
    // drawn from the inside is a room.
    if (!primitive || fit === 'mesh' || (side === BackSide && !isFlat(primitive))) return undefined;
    return suitsMesh(primitive, mesh) ? primitive : undefined;
  }

  /** Writes the geometry of instances, which have no node to turn it with, and whether it is solid from both sides. */
  putInstanced(request: Call, mesh: InstancedMesh, fit: Fit, type: BodyType): Call {
    mesh.updateWorldMatrix(true, false);
    const side = sideOf(mesh, fit, type);
    const primitive = this.exactOf(mesh, fit, side);
    if (primitive && !primitive.isTurned) putPrimitive(request, primitive);
    else putMesh(request, mesh.geometry, false, side === BackSide);
    return request.raw(side === DoubleSide ? 1 : 0);
  }

  /** Mirrors the visible meshes at and below an object. The object itself counts even if it is hidden. */
  build(
    name: string,
    frame: NodeId,
    object: Object3D,
    fit: Fit,
    type: BodyType,
    isLeftOut: (object: Object3D) => boolean,
  ): Parts {
    const parts = {
      root: readNode(this.begin(name, frame, IDENTITY, false).raw(0).run('Node.add')),
      meshes: new Map(),
    };
    // A node is made when something below it needs it, so lights, bones and empty groups get none.
    const visit = (part: Object3D, node: () => NodeId) => {
      if ('isBatchedMesh' in part) {
        throw new DrystoneError(
          'invalid',
          name,
          '',
          'a BatchedMesh cannot be read; list it in ignore, or give a shape',
        );
      }
      if (isMesh(part) && hasTriangles(part.geometry)) {
        const side = sideOf(part, fit, type);
        const exact = this.exactOf(part, fit, side);
        for (const place of placesOf(part)) {
          const parent = place ? this.addGroup(name, node(), place) : node();
          const made =
            exact && fit !== 'heightfield'
              ? this.addPrimitive(name, parent, exact, part)
              : this.addTriangles(name, parent, part.geometry, fit, side);
          parts.meshes.set(made.index, part);
        }
      }
      for (const child of part.children) {
        let made: NodeId | undefined;
        const isDrawn = child.visible && child.matrix.determinant() !== 0;
        if (isDrawn && !isLeftOut(child)) visit(child, () => (made ??= this.addGroup(name, node(), child)));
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

  private addPrimitive(name: string, parent: NodeId, primitive: Primitive, mesh: Mesh): NodeId {
    let transform = primitive.isTurned ? TURNED : IDENTITY;
    // A flat geometry becomes a thin slab, which must not grow thick with the mesh's scale.
    const depth = new Vector3().setFromMatrixColumn(mesh.matrixWorld, 2).length();
    if (isFlat(primitive) && depth > 1) transform = { ...transform, scale: new Vector3(1, 1 / depth, 1) };
    return readNode(putPrimitive(this.begin(name, parent, transform).raw(1), primitive).run('Node.add'));
  }

  private addTriangles(name: string, parent: NodeId, geometry: BufferGeometry, fit: Fit, side: Side): NodeId {
    if (fit === 'heightfield') {
      const isTurned = facesZ(geometry);
      return readNode(
        putMesh(this.begin(name, parent, isTurned ? TURNED : IDENTITY).raw(1), geometry, isTurned).run('Node.add'),
      );
    }
    const { nodes } = this.lookUp(geometry);
    const like = nodes[side];
    const isShared = like && putNode(call(name, this.world), like).run('Node.exists').boolean();
    const request = this.begin(name, parent, IDENTITY).raw(1);
    const node = readNode(
      (isShared ? putLike(request, like) : putMesh(request, geometry, false, side === BackSide)).run('Node.add'),
    );
    if (side === DoubleSide) putNode(call(name, this.world), node).run('Node.makeDoubleSided');
    return (nodes[side] = node);
  }
}

function isMesh(object: Object3D): object is Mesh {
  return (object as Partial<Mesh>).isMesh === true;
}

function isFlat({ kind }: Primitive): boolean {
  return kind === 'plane' || kind === 'circle' || kind === 'ring';
}

/** The side from which a mesh's triangles are solid. Hulls and fitted shapes have no sides, and count as the front. */
function sideOf({ material }: Mesh, fit: Fit, type: BodyType): Side {
  if (type === 'dynamic' || (fit ?? 'mesh') !== 'mesh') return FrontSide;
  const [side = FrontSide, ...others] = new Set([material].flat().map((each) => each?.side));
  return others.length > 0 ? DoubleSide : side;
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

import type { Body, Collider, World } from 'drystone';
import { shapeGeometry } from 'drystone/three';
import {
  BackSide,
  type BufferGeometry,
  Color,
  DoubleSide,
  Group,
  InstancedMesh,
  type Intersection,
  Matrix4,
  type Object3D,
  Quaternion,
  Vector3,
} from 'three';
import { ACCENTS, COLORS, paint } from '../kit';

const ONE = new Vector3(1, 1, 1);
const [position, rotation, matrix] = [new Vector3(), new Quaternion(), new Matrix4()];

interface Part {
  body: Body;
  /** The collider's pose in its body's frame. */
  local: Matrix4;
}

interface Batch {
  geometry: BufferGeometry;
  isSensor: boolean;
  isStatic: boolean;
  parts: Part[];
}

/** Draws the colliders of a bare `World`, with one `InstancedMesh` for all that look alike. */
export class ColliderMeshes extends Group {
  readonly #batches = new Map<Object3D, Batch>();

  /** @param origin Instances are placed from here, since their matrices are too coarse for a far-off world. */
  constructor(world: World, origin: Vector3) {
    super();
    this.position.copy(origin);
    for (const batch of batchesOf(world)) {
      const material = paint('white', true);
      // A mesh or a heightfield may be seen from behind. Only its back casts, so that it does not shadow itself.
      Object.assign(material, { side: DoubleSide, shadowSide: BackSide });
      if (batch.isSensor) Object.assign(material, { transparent: true, opacity: 0.2, depthWrite: false });
      const mesh = new InstancedMesh(batch.geometry, material, batch.parts.length);
      for (const [index, { body }] of batch.parts.entries()) mesh.setColorAt(index, colorOf(body));
      mesh.castShadow = mesh.receiveShadow = !batch.isSensor;
      mesh.frustumCulled = false;
      // The pointer reaches through a trigger volume, to what is in it.
      if (batch.isSensor && batch.isStatic) mesh.raycast = () => {};
      this.#batches.set(mesh, batch);
      this.add(mesh);
      this.#place(mesh, batch);
    }
  }

  bodyOf({ object, instanceId = 0 }: Intersection): Body | undefined {
    return this.#batches.get(object)?.parts[instanceId].body;
  }

  update(): void {
    for (const [mesh, batch] of this.#batches) if (!batch.isStatic) this.#place(mesh as InstancedMesh, batch);
  }

  #place(mesh: InstancedMesh, { parts }: Batch): void {
    for (const [index, { body, local }] of parts.entries()) {
      body.interpolatedPosition(position).sub(this.position);
      mesh.setMatrixAt(index, matrix.compose(position, body.interpolatedRotation(rotation), ONE).multiply(local));
    }
    mesh.instanceMatrix.needsUpdate = true;
    // A raycast would otherwise go by where the instances used to be.
    mesh.boundingSphere = null;
  }
}

const SCENERY = [COLORS.sand, COLORS.stone, COLORS.chalk];

/** Only what can be dragged gets a bright colour. */
function colorOf(body: Body): Color {
  const choices = body.type === 'dynamic' ? ACCENTS : SCENERY;
  return new Color(choices[body.index % choices.length]);
}

function poseOf(thing: Body | Collider): Matrix4 {
  return new Matrix4().compose(thing.position(position), thing.rotation(rotation), ONE);
}

function batchesOf(world: World): Iterable<Batch> {
  const batches = new Map<unknown, Batch>();
  for (const body of world.bodies().filter(({ enabled }) => enabled)) {
    for (const collider of body.colliders()) {
      if (collider.desc().enabled === false) continue;
      const shape = collider.effectiveShape();
      const [isSensor, isStatic] = [collider.sensor, body.type === 'static'];
      const key = JSON.stringify([isSensor, isStatic, shape.desc()]);
      const batch = batches.get(key) ?? { geometry: shapeGeometry(shape), isSensor, isStatic, parts: [] };
      shape.dispose();
      batch.parts.push({ body, local: poseOf(body).invert().multiply(poseOf(collider)) });
      batches.set(key, batch);
    }
  }
  return batches.values();
}

import type { Physics } from 'drystone/three';
import { CylinderGeometry, InstancedMesh, Object3D, Vector3 } from 'three';
import { paint } from './kit';

const UP = new Vector3(0, 1, 0);
const MOST_ROPES = 256;

/** Rope joints, each drawn as a thin cylinder between its ends. */
export class Ropes extends InstancedMesh {
  readonly #physics: Physics;
  readonly #ropes: { object: Object3D; local: Vector3 }[][] = [];

  constructor(physics: Physics) {
    super(new CylinderGeometry(0.028, 0.028, 1, 6).translate(0, 0.5, 0), paint('#e6d3a8'), MOST_ROPES);
    this.#physics = physics;
    this.count = 0;
    this.castShadow = true;
    this.frustumCulled = false;
  }

  /** Ties a point of one added object to a point of another. The points are in the world. */
  tie(first: Object3D, from: Vector3, second: Object3D, to: Vector3): void {
    const physics = this.#physics;
    physics.world.addJoint({
      type: 'rope',
      length: from.distanceTo(to),
      first: { body: physics.bodyOf(first), position: from, space: 'world' },
      second: { body: physics.bodyOf(second), position: to, space: 'world' },
    });
    this.count = this.#ropes.push([
      { object: first, local: first.worldToLocal(from.clone()) },
      { object: second, local: second.worldToLocal(to.clone()) },
    ]);
  }

  /** The ends are taken from the objects and not from the joints, since the objects are drawn between two steps. */
  update(): void {
    const pose = new Object3D();
    for (const [index, ends] of this.#ropes.entries()) {
      const [from, to] = ends.map(({ object, local }) => object.localToWorld(local.clone()));
      pose.position.copy(from);
      pose.scale.y = from.distanceTo(to);
      pose.quaternion.setFromUnitVectors(UP, to.sub(from).normalize());
      pose.updateMatrix();
      this.setMatrixAt(index, pose.matrix);
    }
    this.instanceMatrix.needsUpdate = true;
  }

  /** A rope has no body to drag. */
  override raycast(): void {}
}

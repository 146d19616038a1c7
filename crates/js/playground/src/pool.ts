import type { AddOptions, Physics } from 'drystone/three';
import type { Object3D, Vector3Like } from 'three';

/** A few objects that take turns to be thrown, so that a scene never fills up. */
export class Pool {
  #next = 0;

  constructor(
    private readonly physics: Physics,
    private readonly objects: readonly Object3D[],
  ) {}

  launch(position: Vector3Like, options: AddOptions): void {
    const object = this.objects[this.#next++ % this.objects.length];
    this.physics.remove(object);
    object.position.copy(position);
    this.physics.add(object, options);
  }

  /** A restore gives back the bodies that there were at the time, so only the objects that have one are shown. */
  beforeDraw(): void {
    for (const object of this.objects) object.visible = this.physics.bodyOf(object) !== undefined;
  }
}

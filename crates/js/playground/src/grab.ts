import type { Body, Joint, World } from 'drystone';
import { Vector3 } from 'three';

const NAME = 'playground pointer';
const AXES = [0, 1, 2] as const;

/** A spring from a point of a body to a target that moves. */
export class Grab {
  readonly target: Vector3;
  readonly #origin: Vector3;
  readonly #joint: Joint;

  constructor(body: Body, point: Vector3) {
    this.#origin = point.clone();
    this.target = point.clone();
    const mass = joinedMass(body);
    this.#joint = body.world.addJoint({
      name: NAME,
      second: body,
      anchor: point,
      drives: AXES.flatMap((axis) => [
        // The cap keeps a body from being forced through what is in its way.
        { axis, stiffness: 150 * mass, damping: 20 * mass, maximumForce: 200 * mass },
        // Without this, a body that is held by a corner spins for ever.
        { axis, angular: true, mode: 'acceleration', damping: 4 },
      ]),
    });
  }

  /** A snapshot that was taken during a drag holds the spring, which nobody holds after a restore. */
  static removeFrom(world: World): void {
    world.jointNamed(NAME)?.remove();
  }

  /** The point of the body that is held, in the world. */
  get point(): Vector3 {
    return new Vector3(...this.#joint.anchors()[1]);
  }

  moveTo(target: Vector3): void {
    this.target.copy(target);
    for (const axis of AXES) {
      this.#joint.setPositionTarget(target.getComponent(axis) - this.#origin.getComponent(axis), 2 * axis);
    }
  }

  release(): void {
    if (this.#joint.exists) this.#joint.remove();
  }
}

/** A spring that suited only a ragdoll's hand could not lift the ragdoll. */
function joinedMass(start: Body): number {
  const found = new Set([start]);
  let mass = 0;
  for (const body of found) {
    if (Number.isFinite(body.mass)) mass += body.mass;
    for (const other of body.joints().flatMap((joint) => joint.bodies())) {
      if (other?.type === 'dynamic' && found.size < 16) found.add(other);
    }
  }
  return mass;
}

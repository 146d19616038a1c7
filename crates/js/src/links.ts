// Couplings, pulleys and paths.

import type { CouplingDesc, Motor } from './desc/joint.js';
import { Handle } from './handle.js';
import { Joint } from './joint.js';
import { toJson, withJson } from './json.js';
import type { Pose, Vec3 } from './math.js';

/** A gear, a belt or a rack between two joints. It goes when either joint is removed. */
export class Coupling extends Handle {
  /** @internal */
  static readonly kind = 'Coupling';

  /** Its two joints. */
  joints(): [Joint, Joint] {
    const results = this.call('Coupling.joints').run();
    return [this.world.objects.read(Joint, results), this.world.objects.read(Joint, results)];
  }

  /** The force or torque that it put on each joint in the last step, in N or N·m. */
  forces(): [number, number] {
    const results = this.call('Coupling.forces').run();
    return [results.number(), results.number()];
  }

  /** Replaces it, as a gearbox does. It meshes where its joints stand now. */
  set(desc: CouplingDesc): void {
    withJson('Coupling.set', this.world, desc, (json) => this.call('Coupling.set').text(json).run());
  }
}

/** A rope over two points. It goes when one of its bodies is removed. */
export class Pulley extends Handle {
  /** @internal */
  static readonly kind = 'Pulley';

  /** The most that the first length plus the ratio times the second can be, in metres. */
  get length(): number {
    return this.call('Pulley.length').run().number();
  }

  /** The pull on the first end in the last step, in N. */
  get tension(): number {
    return this.call('Pulley.tension').run().number();
  }

  /** The four corners of the rope in the world, from the first end to the second. */
  points(): Vec3[] {
    const results = this.call('Pulley.points').run();
    return results.list(() => results.vector());
  }

  /** Lets the rope out, or takes it in. */
  setLength(length: number): void {
    this.call('Pulley.setLength').number(length, 'length').run();
  }
}

/** A rail that a body rides. It goes when one of its bodies is removed. */
export class Path extends Handle {
  /** @internal */
  static readonly kind = 'Path';

  /** Of the whole curve, in metres. */
  get length(): number {
    return this.call('Path.length').run().number();
  }

  /** How far along it the body is, in metres. */
  get distance(): number {
    return this.call('Path.distance').run().number();
  }

  /** The body's speed along it, in m/s. */
  get speed(): number {
    return this.call('Path.speed').run().number();
  }

  /** Its point and axes in the world, so many metres from its start. X is along it and Y up. */
  poseAt(distance: number): Pose {
    return this.call('Path.poseAt').number(distance, 'distance').run().pose();
  }

  /** Points along the whole curve in the world, close enough to draw it with straight lines. */
  outline(): Vec3[] {
    const results = this.call('Path.outline').run();
    return results.list(() => results.vector());
  }

  /** Changes its motor, or with `null` takes that away. */
  setMotor(motor: Motor | null): void {
    const json = toJson('Path.setMotor', motor);
    this.call('Path.setMotor').text(json).run();
  }
}

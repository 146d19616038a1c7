import { BODY_TYPES, Body } from './body.js';
import type { BodyType, ColliderDesc } from './desc/body.js';
import type { ShapeSource } from './desc/shape.js';
import { wrongType } from './error.js';
import { Handle } from './handle.js';
import { changedKeys, itemFromJson, toJson, withJson } from './json.js';
import type { Bits, Bounds, Changes, Quat, QuatLike, QuatOut, Vec3, Vec3Like, Vec3Out } from './math.js';
import { Made } from './resource.js';
import { Shape } from './shape.js';
import type { Call } from './wire/call.js';

/** A place or a size in a heightfield's grid. */
export type GridPoint = readonly [column: number, row: number];

/** A shape on a body. */
export class Collider extends Handle {
  /** @internal */
  static readonly kind = 'Collider';

  /** The body that it is on. */
  get body(): Body {
    return this.world.objects.read(Body, this.call('Collider.body').run());
  }

  /** Its name, if it has one. */
  get name(): string | undefined {
    return this.call('Collider.name').run().optionalText();
  }

  /** Yours, or else its body's. */
  get userData(): Bits {
    return this.call('Collider.userData').run().bits();
  }

  /** Whether it only reports overlaps. */
  get sensor(): boolean {
    return this.call('Collider.sensor').run().boolean();
  }

  /** In the world. */
  position<T extends Vec3Out = Vec3>(out?: T): NoInfer<T> {
    return this.call('Collider.position').run().vector(out);
  }

  /** In the world. */
  rotation<T extends QuatOut = Quat>(out?: T): NoInfer<T> {
    return this.call('Collider.rotation').run().quaternion(out);
  }

  /** The box around it, in the world. */
  bounds(): Bounds {
    return this.call('Collider.bounds').run().bounds();
  }

  /** Its shape as it was given, with the edits so far. */
  shape(): Shape {
    return new Shape(new Made(this.call('Collider.shape').run().whole()));
  }

  /** The shape that it collides with at its `position`: after its body's scale and mesh strategy. */
  effectiveShape(): Shape {
    return new Shape(new Made(this.call('Collider.effectiveShape').run().whole()));
  }

  /** A descriptor that makes it again. What it leaves to its body is left out. */
  desc(): ColliderDesc {
    const body = itemFromJson(this.call('Collider.desc').run().text(), 'bodies') as { colliders: ColliderDesc[] };
    return body.colliders[0];
  }

  /** Changes some of its settings, or if one is refused, none. `null` leaves a setting to the body again. */
  set(changes: Changes<ColliderDesc>): void {
    const keys = changedKeys('Collider.set', changes);
    const desc = changes.shape === undefined ? { ...changes, shape: { type: 'plane' } } : changes;
    withJson('Collider.set', this.world, desc, (json) => this.call('Collider.set').text(keys).text(json).run());
  }

  /** Adds a child to its `mutableCompound`, at the end or at an index, and returns the child's index. */
  addChild(child: ShapeSource, index?: number): number {
    const json = toJson('Collider.addChild', child);
    return this.call('Collider.addChild').text(json).optionalWhole(index, 'index').run().whole();
  }

  /** Gives a child of its `mutableCompound` a new position, a new rotation, or both. */
  moveChild(index: number, position?: Vec3Like, rotation?: QuatLike): void {
    const request = this.call('Collider.moveChild').whole(index, 'index');
    request.optionalVector(position, 'position').optionalQuaternion(rotation, 'rotation').run();
  }

  /** Removes a child of its `mutableCompound`. Higher indices shift down by one. */
  removeChild(index: number): void {
    this.call('Collider.removeChild').whole(index, 'index').run();
  }

  /** Breaks children of its compound off as a new body. The other children keep their indices. */
  splitChildren(indices: ArrayLike<number>, type: BodyType = 'dynamic'): Body {
    const request = this.call('Collider.splitChildren').wholes(indices, 'indices');
    return this.world.objects.read(Body, request.choice(type, 'type', BODY_TYPES).run());
  }

  /** Replaces a region of its heightfield's samples, which are given row after row. */
  setHeights(start: GridPoint, size: GridPoint, heights: ArrayLike<number>): void {
    const request = putGridPoint(this.call('Collider.setHeights'), start, 'start');
    putGridPoint(request, size, 'size').numbers(heights, 'heights').run();
  }

  /** Makes a quad of its heightfield a hole, or fills it again. */
  setHole(quad: GridPoint, isHole: boolean): void {
    putGridPoint(this.call('Collider.setHole'), quad, 'quad').boolean(isHole, 'isHole').run();
  }

  /** Gives a quad of its heightfield one of the field's materials, or none. */
  setMaterial(quad: GridPoint, index: number | null): void {
    putGridPoint(this.call('Collider.setMaterial'), quad, 'quad').optionalWhole(index, 'index', 255).run();
  }
}

function putGridPoint(request: Call, point: GridPoint, field: string): Call {
  if (!Array.isArray(point) || point.length !== 2) throw wrongType(request.name, field, '[column, row]', point);
  return request.whole(point[0], `${field}[0]`).whole(point[1], `${field}[1]`);
}

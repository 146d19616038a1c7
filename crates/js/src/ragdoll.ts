import { Body } from './body.js';
import type { ColliderDesc } from './desc/body.js';
import { wrongType } from './error.js';
import { Handle } from './handle.js';
import { Joint } from './joint.js';
import { itemFromJson } from './json.js';
import type { Pose, PoseLike, QuatLike, Vec3Like } from './math.js';
import { writeComponents } from './wire/arguments.js';
import { type Call, call } from './wire/call.js';

/** One bone of a skeleton at rest, in the skeleton's frame. It becomes a body, with a joint to its parent. */
export interface Bone {
  /** Its body and its joint get this name. */
  name?: string;
  /** An earlier bone, by its place in the list. Only the first has none. */
  parent?: number;
  /** Where it turns in its parent, which is the origin of its body. */
  position: Vec3Like;
  /** Its other end. */
  end: Vec3Like;
  /** Its axes, as your animations have them. */
  rotation?: QuatLike;
  /** Of a capsule from one end to the other, in metres. By default a fifth of its length. */
  radius?: number;
  /** Takes the place of that capsule, in the bone's own frame. */
  collider?: ColliderDesc;
  /** In kg. By default it follows the bone's volume. */
  mass?: number;
  /** How far it can swing in any direction, in radians. By default 0.8. */
  swing?: number;
  /** How far it can twist each way, in radians. By default 0.5. */
  twist?: number;
  /** Makes its joint a hinge about this axis, as a knee is. */
  hingeAxis?: Vec3Like;
  /** In radians. By default −1 to 1. */
  hingeRange?: readonly [minimum: number, maximum: number];
  /** Of its muscles at a strength of 1, in N·m. By default about a person's. */
  maximumTorque?: number;
}

/** A skeleton, and where to make a ragdoll of it. */
export interface RagdollDesc {
  /** Up to 256, parents first. */
  bones: readonly Bone[];
  /** Of the skeleton's frame. */
  position?: Vec3Like;
  /** Likewise. */
  rotation?: QuatLike;
  /** In kg, shared by volume among the bones that name no mass. */
  mass?: number;
  /** Whether bones that are not neighbours collide. By default they do. */
  selfCollision?: boolean;
  /** How hard its muscles hold the pose that it follows. At 0, the default, it is limp. */
  strength?: number;
  /** How hard its root is held at that pose in the world, as a puppet's is. By default 0. */
  rootStrength?: number;
  /** Dry friction in its limp joints, as a fraction of their muscles' torques. By default 0.004. */
  jointFriction?: number;
}

/**
 * A skeleton of bodies and joints. Removing it removes them. A *pose* is a list with an entry for each bone: the root's
 * in the world, and each other's in its parent's frame. Of the positions that you give, only the root's counts.
 */
export class Ragdoll extends Handle {
  /** @internal */
  static readonly kind = 'Ragdoll';

  /** Describes a person of 13 bones, who stands on the origin and faces +Z. */
  static humanoid(height = 1.8, mass = 75): RagdollDesc {
    const results = call('Ragdoll.humanoid').number(height, 'height').number(mass, 'mass').run();
    return itemFromJson(results.text(), 'ragdolls') as RagdollDesc;
  }

  /** Each bone's body. */
  bodies(): Body[] {
    return this.world.objects.readList(Body, this.call('Ragdoll.bodies').run());
  }

  /** Each bone's joint to its parent. The root's holds it in the world. */
  joints(): Joint[] {
    return this.world.objects.readList(Joint, this.call('Ragdoll.joints').run());
  }

  /** The place of the first bone with this name. */
  boneNamed(name: string): number | undefined {
    return this.call('Ragdoll.boneNamed').text(name, 'name').run().optionalWhole();
  }

  /** The pose that it is in. */
  pose(): Pose[] {
    const results = this.call('Ragdoll.pose').run();
    return results.list(() => results.pose());
  }

  /** The pose to draw it in. */
  interpolatedPose(): Pose[] {
    const results = this.call('Ragdoll.interpolatedPose').run();
    return results.list(() => results.pose());
  }

  /** Puts it into a pose at once, at rest. */
  setPose(pose: readonly PoseLike[]): void {
    putPose(this.call('Ragdoll.setPose'), pose, 'pose').run();
  }

  /** Puts it into a pose at once, with the velocities that would bring it there from `earlier` in some seconds. */
  setMovingPose(earlier: readonly PoseLike[], pose: readonly PoseLike[], seconds: number): void {
    const request = putPose(this.call('Ragdoll.setMovingPose'), earlier, 'earlier');
    putPose(request, pose, 'pose').number(seconds, 'seconds').run();
  }

  /** Gives its muscles the next pose of an animation, which comes `seconds` after the last. */
  follow(pose: readonly PoseLike[], seconds: number): void {
    putPose(this.call('Ragdoll.follow'), pose, 'pose').number(seconds, 'seconds').run();
  }

  /** At 1 it is about as strong as a person of its size. */
  setStrength(strength: number): void {
    this.call('Ragdoll.setStrength').number(strength, 'strength').run();
  }

  /** At 1 the hold on its root can lift twice its weight. */
  setRootStrength(strength: number): void {
    this.call('Ragdoll.setRootStrength').number(strength, 'strength').run();
  }

  /** Multiplies one bone's strength. At 0 that bone hangs limp. */
  setBoneStrength(bone: number, strength: number): void {
    this.call('Ragdoll.setBoneStrength').whole(bone, 'bone').number(strength, 'strength').run();
  }

  /** Makes it follow the animation exactly, so that nothing can push it, or makes it dynamic again. */
  setKinematic(kinematic: boolean): void {
    this.call('Ragdoll.setKinematic').boolean(kinematic, 'kinematic').run();
  }

  /** Lets go of its muscles and its root. It goes on as it was moving. */
  goLimp(): void {
    this.call('Ragdoll.goLimp').run();
  }
}

function putPose(request: Call, pose: readonly PoseLike[], field: string): Call {
  if (!Array.isArray(pose as unknown)) throw wrongType(request.name, field, 'a list', pose);
  let at = request.reserve(7 * pose.length);
  const { name, module } = request;
  for (const [index, bone] of (pose as (PoseLike | undefined)[]).entries()) {
    at = writeComponents(name, `${field}[${index}].position`, bone?.position, 3, false, module.doubles, at);
    at = writeComponents(name, `${field}[${index}].rotation`, bone?.rotation, 4, false, module.doubles, at);
  }
  return request;
}

import type { Body, Resource, StepOptions, Vec3, World } from 'drystone';
import type { Intersection, Object3D, Ray, Vector3 } from 'three';

/** What a `Physics` and a bare `World` have in common. */
export interface Simulation {
  step(options?: StepOptions): void;
  update(seconds: number, options?: StepOptions): void;
  snapshot(): Resource;
  restore(snapshot: Resource): void;
  dispose(): void;
}

/** What the player asks for, by keys or by touch. */
export interface Intent {
  /** From −1 to 1. */
  right: number;
  /** From −1 to 1. */
  forward: number;
  action: boolean;
  /** The camera's turn about +Y. At 0 it looks along −Z. */
  yaw: number;
}

/** Where the camera starts, and what it follows. */
export interface View {
  from: Vec3;
  at: Vec3;
  /** Half the width of the region that has shadows, in metres. */
  reach: number;
  follow?: Object3D;
  /** Whether the camera swings round behind what it follows. */
  chase?: boolean;
  /** The height of uneven ground, which a camera that follows stays above. */
  groundAt?: (x: number, z: number) => number;
}

/**
 * A running scene. All that changes lives in its world, or follows from the world's `stepCount`, so a snapshot is all
 * that it takes to go back in time.
 */
export interface Demo {
  simulation: Simulation;
  world: World;
  root: Object3D;
  view: View;
  hint: string;
  /** The label of the action button. A scene that has one gets the touch controls. */
  action?: string;
  bodyOf(hit: Intersection): Body | undefined;
  beforeStep?(intent: Intent): void;
  /** Updates what physics does not move by itself. */
  beforeDraw?(): void;
  /** Answers a click or a tap along a ray. `point` is what the ray hit, if anything. */
  tap?(ray: Ray, point: Vector3 | undefined): void;
}

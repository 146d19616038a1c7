import { MathUtils, PerspectiveCamera, Vector3 } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import type { View } from './demo';

const UP = new Vector3(0, 1, 0);

/** The camera, which orbits a point and can follow an object. */
export class Rig {
  readonly camera = new PerspectiveCamera();
  readonly orbit: OrbitControls;
  #view: View | undefined;
  /** From what it follows to where it looks. */
  readonly #lead = new Vector3();
  /** How far the ground has pushed it up. */
  #lift = 0;
  #isHeld = false;

  constructor(canvas: HTMLCanvasElement) {
    this.orbit = new OrbitControls(this.camera, canvas);
    this.orbit.maxPolarAngle = 0.49 * Math.PI;
    this.orbit.addEventListener('start', () => (this.#isHeld = true));
    this.orbit.addEventListener('end', () => (this.#isHeld = false));
  }

  get yaw(): number {
    return this.orbit.getAzimuthalAngle();
  }

  /** A tall screen gets a wider lens, so that it still shows the scene from side to side. */
  setAspect(aspect: number): void {
    this.camera.aspect = aspect;
    this.camera.fov = MathUtils.clamp(2 * MathUtils.radToDeg(Math.atan(0.5 / aspect)), 40, 75);
    this.camera.updateProjectionMatrix();
  }

  frame(view: View): void {
    const { camera, orbit } = this;
    this.#view = view;
    this.#lift = 0;
    orbit.target.set(...view.at);
    const offset = new Vector3(...view.from).sub(orbit.target);
    if (camera.aspect < 0.7 && !view.follow) offset.multiplyScalar(1.25);
    camera.position.addVectors(orbit.target, offset);
    camera.near = view.reach / 100;
    camera.far = view.reach * 40;
    camera.updateProjectionMatrix();
    orbit.minDistance = offset.length() / 8;
    orbit.maxDistance = offset.length() * 3;
    orbit.enablePan = !view.follow;
    orbit.update();
    if (view.follow) this.#lead.subVectors(orbit.target, view.follow.position);
  }

  /** Eases toward what it follows for some seconds. */
  follow(seconds: number): void {
    const { follow, chase, groundAt } = this.#view ?? {};
    if (!follow) return;
    const { camera, orbit } = this;
    const offset = camera.position.clone().sub(orbit.target);
    offset.y -= this.#lift;
    const goal = follow.position.clone().add(this.#lead);
    orbit.target.lerp(goal, 1 - Math.exp(-10 * seconds));
    if (chase && !this.#isHeld) {
      const ahead = follow.getWorldDirection(new Vector3());
      const turn = MathUtils.euclideanModulo(Math.atan2(ahead.x, ahead.z) - this.yaw, 2 * Math.PI) - Math.PI;
      // It swings round only as far as the object moves, so a parked car can be seen from any side.
      const lag = orbit.target.distanceTo(goal);
      offset.applyAxisAngle(UP, turn * (1 - Math.exp(-3 * Math.min(lag, 1) * Math.min(seconds, 1))));
    }
    camera.position.addVectors(orbit.target, offset);
    const { x, y, z } = camera.position;
    this.#lift = groundAt ? Math.max(groundAt(x, z) + 1.5 - y, 0) : 0;
    camera.position.y += this.#lift;
    orbit.update();
  }
}

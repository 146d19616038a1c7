import { BufferGeometry, Line, LineBasicMaterial, Plane, Raycaster, Vector2, Vector3 } from 'three';
import type { Demo } from './demo';
import { Grab } from './grab';
import type { Stage } from './stage';

/** A press that moves fewer CSS pixels than this is a tap. */
const SLOP = 6;

interface Press {
  id: number;
  start: Vector2;
  hasMoved: boolean;
  point: Vector3 | undefined;
  grab?: Grab;
}

/** Turns a mouse or a finger into taps and drags of bodies, and leaves the rest to the camera. */
export class Pointer {
  readonly #stage: Stage;
  readonly #demo: () => Demo;
  readonly #raycaster = new Raycaster();
  readonly #line = new Line(
    new BufferGeometry().setFromPoints([new Vector3(), new Vector3()]),
    new LineBasicMaterial({ depthTest: false, transparent: true, toneMapped: false }),
  );
  #press: Press | undefined;

  constructor(stage: Stage, demo: () => Demo) {
    this.#stage = stage;
    this.#demo = demo;
    this.#line.frustumCulled = false;
    stage.scene.add(this.#line);
    // Capturing puts this before the camera's own listener, which must not orbit during a drag.
    stage.canvas.addEventListener('pointerdown', (event) => this.#down(event), { capture: true });
    stage.canvas.addEventListener('pointermove', (event) => this.#move(event));
    stage.canvas.addEventListener('pointerup', (event) => this.#up(event));
    stage.canvas.addEventListener('pointercancel', () => this.release());
  }

  get isDragging(): boolean {
    return this.#press?.grab !== undefined;
  }

  release(): void {
    const grab = this.#press?.grab;
    this.#press = undefined;
    this.#stage.rig.orbit.enabled = true;
    this.#stage.canvas.style.cursor = '';
    this.#stage.isStale = true;
    grab?.release();
  }

  afterRestore(): void {
    Grab.removeFrom(this.#demo().world);
  }

  beforeDraw(): void {
    const grab = this.#press?.grab;
    this.#line.visible = grab !== undefined;
    if (grab) this.#line.geometry.setFromPoints([grab.point, grab.target]);
  }

  #aim({ offsetX, offsetY }: PointerEvent): Raycaster {
    const { canvas, rig } = this.#stage;
    const place = new Vector2((2 * offsetX) / canvas.clientWidth - 1, 1 - (2 * offsetY) / canvas.clientHeight);
    this.#raycaster.setFromCamera(place, rig.camera);
    return this.#raycaster;
  }

  #down(event: PointerEvent): void {
    // A second finger makes a pinch, which is no tap.
    if (this.#press && !event.isPrimary) this.#press.hasMoved = true;
    if (!event.isPrimary || event.button !== 0) return;
    this.release();
    const demo = this.#demo();
    const hit = this.#aim(event)
      .intersectObject(demo.root)
      .find(({ object }) => object.visible);
    const body = hit && demo.bodyOf(hit);
    const start = new Vector2(event.offsetX, event.offsetY);
    this.#press = { id: event.pointerId, start, hasMoved: false, point: hit?.point };
    if (!hit || body?.type !== 'dynamic') return;
    this.#press.grab = new Grab(body, hit.point);
    this.#stage.rig.orbit.enabled = false;
    this.#stage.canvas.setPointerCapture(event.pointerId);
    this.#stage.canvas.style.cursor = 'grabbing';
  }

  #move(event: PointerEvent): void {
    const press = this.#press;
    if (press?.id !== event.pointerId) return;
    press.hasMoved ||= press.start.distanceTo({ x: event.offsetX, y: event.offsetY }) > SLOP;
    if (!press.grab || !press.point) return;
    const facing = this.#stage.rig.camera.getWorldDirection(new Vector3());
    const plane = new Plane().setFromNormalAndCoplanarPoint(facing, press.point);
    const target = this.#aim(event).ray.intersectPlane(plane, new Vector3());
    if (target) press.grab.moveTo(target);
    this.#stage.isStale = true;
  }

  #up(event: PointerEvent): void {
    const press = this.#press;
    if (press?.id !== event.pointerId) return;
    this.release();
    if (!press.hasMoved) this.#demo().tap?.(this.#aim(event).ray, press.point);
  }
}

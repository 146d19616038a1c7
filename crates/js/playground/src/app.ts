import { DebugView } from 'drystone/three';
import type { Demo } from './demo';
import { Input } from './input';
import { hideProblem, messageOf, showProblem } from './page';
import { Pointer } from './pointer';
import { showStatus } from './status';
import { type Stage, disposeObjects } from './stage';
import { Timeline } from './timeline';

/** Runs one scene at a time, and draws it when something has changed. */
export class App {
  demo!: Demo;
  timeline!: Timeline;
  isPlaying = false;
  isDebugging = false;
  /** A running average of the milliseconds that a step takes, with the moving of three's objects. */
  stepTime: number | undefined;

  readonly #input = new Input();
  readonly #pointer: Pointer;
  readonly #stepOptions = { beforeStep: () => this.demo.beforeStep?.(this.#input.read(this.stage.rig.yaw)) };
  #build: (() => Demo) | undefined;
  #debugView!: DebugView;
  #lastFrame = 0;

  constructor(readonly stage: Stage) {
    this.#pointer = new Pointer(stage, () => this.demo);
  }

  /** Replaces the scene. If `build` throws, the current one goes on. */
  load(build: () => Demo): void {
    const demo = build();
    const old = this.#build && { demo: this.demo, timeline: this.timeline, debugView: this.#debugView };
    this.#pointer.release();
    this.#build = build;
    this.demo = demo;
    this.timeline = new Timeline(demo);
    this.#debugView = new DebugView(demo.world);
    // Contacts and joints lie inside bodies, so the lines are drawn last and through everything.
    Object.assign(this.#debugView.material, { depthTest: false, transparent: true });
    this.#debugView.renderOrder = 1;
    this.isPlaying = !matchMedia('(prefers-reduced-motion: reduce)').matches;
    this.stepTime = undefined;
    this.#input.offer(demo.action);
    this.stage.show(demo.view, demo.root, this.#debugView);
    hideProblem();
    // Drawing before the old scene is freed keeps the shaders that the two share.
    this.draw();
    if (!old) return void requestAnimationFrame(this.#frame);
    old.timeline.dispose();
    old.debugView.dispose();
    old.demo.simulation.dispose();
    disposeObjects(old.demo.root);
  }

  restart(): void {
    if (this.#build) this.load(this.#build);
  }

  setPlaying(isPlaying: boolean): void {
    this.isPlaying = isPlaying;
    if (!isPlaying) this.timeline.keep();
    this.stage.isStale = true;
  }

  setDebugging(isDebugging: boolean): void {
    this.isDebugging = isDebugging;
    this.stage.isStale = true;
  }

  /** Takes some steps, and pauses. */
  step(count = 1): void {
    const { simulation, world } = this.demo;
    const { timeStep } = world.settings();
    for (let left = count; left > 0; left--) this.#advance(timeStep, () => simulation.step(this.#stepOptions));
    this.setPlaying(false);
  }

  /** Pauses at one of the timeline's moments. */
  seek(index: number): void {
    this.#pointer.release();
    this.setPlaying(false);
    this.timeline.seek(index);
    this.stepTime = undefined;
    this.#pointer.afterRestore();
    this.stage.rig.follow(Infinity);
  }

  draw(): void {
    this.demo.beforeDraw?.();
    this.#pointer.beforeDraw();
    this.#debugView.visible = this.isDebugging;
    this.#debugView.update();
    this.stage.render(this.isDebugging);
    showStatus(this);
  }

  #advance(seconds: number, run: () => void): void {
    const { world } = this.demo;
    const [stepsBefore, start] = [world.stepCount, performance.now()];
    run();
    const steps = world.stepCount - stepsBefore;
    if (steps > 0) {
      const time = (performance.now() - start) / steps;
      this.stepTime = 0.9 * (this.stepTime ?? time) + 0.1 * time;
      this.timeline.afterSteps();
    }
    // If the camera followed a body that is being dragged, the pointer would never catch up with it.
    if (!this.#pointer.isDragging) this.stage.rig.follow(seconds);
    this.stage.isStale = true;
  }

  readonly #frame = (now: number): void => {
    requestAnimationFrame(this.#frame);
    const elapsed = (now - this.#lastFrame) / 1000;
    this.#lastFrame = now;
    try {
      if (this.isPlaying) {
        // Catching up on slow steps would make the next frame later still, so a slow device gets slow motion.
        const seconds = Math.min(elapsed, (this.stepTime ?? 0) > 8 ? 1 / 60 : 1 / 15);
        this.#advance(seconds, () => this.demo.simulation.update(seconds, this.#stepOptions));
      }
      if (this.stage.isStale) this.draw();
    } catch (error) {
      this.isPlaying = this.stage.isStale = false;
      showProblem(`The simulation stopped: ${messageOf(error)}`);
    }
  };
}

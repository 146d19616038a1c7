import type { Resource } from 'drystone';
import { MathUtils } from 'three';
import type { Demo } from './demo';

/** About how many steps back the timeline reaches. */
const SPAN = 900;
/** A snapshot's size follows the number of bodies, so the moments of a large world are fewer and further apart. */
const MOST_SAVED_BODIES = 200_000;

/** The recent past, as a bounded list of snapshots. */
export class Timeline {
  /** The place of the moment that was last kept or gone back to. */
  position = -1;
  readonly capacity: number;
  readonly #demo: Demo;
  readonly #moments: { step: number; snapshot: Resource }[] = [];

  constructor(demo: Demo) {
    this.#demo = demo;
    this.capacity = MathUtils.clamp(Math.round(MOST_SAVED_BODIES / demo.world.bodyCount), 4, 300);
    this.keep();
  }

  get length(): number {
    return this.#moments.length;
  }

  /** Going on from the past discards what used to follow it. */
  afterSteps(): void {
    const { world } = this.#demo;
    this.#drop(this.position + 1, Infinity);
    const isDue = world.stepCount - this.#moments[this.position].step >= SPAN / this.capacity;
    // A world that sleeps would push out the moments that are worth going back to.
    if (isDue && world.statistics().awakeBodies > 0) this.keep();
  }

  /** Keeps the present, unless it has been kept already. */
  keep(): void {
    const { world, simulation } = this.#demo;
    if (this.#moments.at(this.position)?.step === world.stepCount) return;
    this.#drop(0, this.length + 1 - this.capacity);
    this.position = this.#moments.push({ step: world.stepCount, snapshot: simulation.snapshot() }) - 1;
  }

  seek(index: number): void {
    this.position = MathUtils.clamp(index, 0, this.length - 1);
    this.#demo.simulation.restore(this.#moments[this.position].snapshot);
  }

  dispose(): void {
    this.#drop(0, Infinity);
  }

  /** The garbage collector does not see the engine's memory, so each snapshot is freed here. */
  #drop(start: number, count: number): void {
    for (const { snapshot } of this.#moments.splice(start, count)) snapshot.dispose();
  }
}

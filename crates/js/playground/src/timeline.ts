import type { Resource } from 'drystone';
import { MathUtils } from 'three';
import type { Demo } from './demo';

const MOST_MOMENTS = 300;
/** A snapshot takes about 400 bytes for each body and each pair of neighbours, so this many take about 160 MB. */
const MOST_WEIGHT = 400_000;

/** The recent past, as a bounded list of snapshots. */
export class Timeline {
  /** The place of the moment that was last kept or gone back to. */
  position = -1;
  readonly #demo: Demo;
  readonly #moments: { step: number; weight: number; snapshot: Resource }[] = [];

  constructor(demo: Demo) {
    this.#demo = demo;
    this.keep();
  }

  get length(): number {
    return this.#moments.length;
  }

  /** Going on from the past discards what used to follow it. */
  afterSteps(): void {
    const { world } = this.#demo;
    this.#drop(this.position + 1, Infinity);
    const { step, weight } = this.#moments[this.position];
    // Heavy moments are kept further apart, so that the few that fit still reach some seconds back.
    const isDue = world.stepCount - step >= MathUtils.clamp(weight / 600, 3, 45);
    // A world that sleeps would push out the moments that are worth going back to.
    if (isDue && world.statistics().awakeBodies > 0) this.keep();
  }

  /** Keeps the present, unless it has been kept already. */
  keep(): void {
    const { world, simulation } = this.#demo;
    if (this.#moments.at(this.position)?.step === world.stepCount) return;
    const weight = world.bodyCount + world.statistics().pairs;
    const total = () => this.#moments.reduce((sum, moment) => sum + moment.weight, weight);
    while (this.length >= MOST_MOMENTS || (this.length > 1 && total() > MOST_WEIGHT)) this.#drop(0, 1);
    this.position = this.#moments.push({ step: world.stepCount, weight, snapshot: simulation.snapshot() }) - 1;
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

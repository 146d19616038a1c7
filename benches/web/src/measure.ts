// What is measured of one engine on one course.

import { readFileSync } from 'node:fs';

import type { Course } from './courses.js';
import type { Engine, Simulation } from './engines/index.js';
import type { Vector, WorldFile } from './world-file.js';

/** V8 first runs a quick translation of a module, and optimises each function once it has been busy for a while. */
const WARM_UP_MILLISECONDS = 1500;

export interface Request {
  course: Course;
  warmUp: boolean;
}

export interface Run {
  /** For each step but the first, in which engines finish loading. */
  milliseconds: number[];
  /** The dynamic bodies' mean distance from their start, in metres. */
  travel: number;
  /** Their mean height at the end, in metres. */
  height: number;
}

export type Result = Run | { failure: string };

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** Keeps each step's quicker time, which leaves out most of what other programs took. */
export function quickest(before: Run | undefined, result: Result): Result {
  if (!before || 'failure' in result) return result;
  const milliseconds = result.milliseconds.map((time, step) => Math.min(time, before.milliseconds[step]!));
  return { ...result, milliseconds };
}

function timeStep(simulation: Simulation): number {
  const start = performance.now();
  simulation.step();
  return performance.now() - start;
}

function warm(engine: Engine, text: string, steps: number) {
  const end = performance.now() + WARM_UP_MILLISECONDS;
  while (performance.now() < end) {
    const simulation = engine.start(text);
    for (let step = 0; step < steps && performance.now() < end; step++) timeStep(simulation);
    simulation.dispose();
  }
}

function run(engine: Engine, text: string, steps: number): Run {
  const { bodies } = JSON.parse(text) as WorldFile;
  const dynamic = (places: Vector[]) => places.filter((_, at) => (bodies[at]?.type ?? 'dynamic') === 'dynamic');
  const simulation = engine.start(text);
  const starts = dynamic(simulation.positions());
  const milliseconds = Array.from({ length: steps }, () => timeStep(simulation)).slice(1);
  const ends = dynamic(simulation.positions());
  simulation.dispose();
  const distances = ends.map((end, at) => Math.hypot(...end.map((part, axis) => part - starts[at]![axis]!)));
  return { milliseconds, travel: mean(distances), height: mean(ends.map(([, y]) => y)) };
}

export function measure(engine: Engine, { course, warmUp }: Request): Result {
  try {
    const text = readFileSync(course.file, 'utf8');
    if (warmUp) {
      engine.check?.(text, course.steps);
      warm(engine, text, course.steps);
    }
    return run(engine, text, course.steps);
  } catch (error) {
    return { failure: error instanceof Error ? error.message : String(error) };
  }
}

import type { App } from './app';
import { element, setText } from './page';

/** Brings the read-outs and the controls up to date. */
export function showStatus({ demo, timeline, isPlaying, isDebugging, stepTime }: App): void {
  const { world } = demo;
  const time = `${(world.stepCount * world.settings().timeStep).toFixed(2)} s`;
  setText('hint', demo.hint);
  setText('time', time);
  setText('step-time', stepTime === undefined ? '–' : `${stepTime.toFixed(stepTime < 10 ? 2 : 1)} ms`);
  setText('bodies', world.bodyCount.toLocaleString('en'));
  // The statistics are those of the last step, and a moment that has been gone back to has had none.
  setText('awake', stepTime === undefined ? '–' : world.statistics().awakeBodies.toLocaleString('en'));
  element('play').ariaLabel = isPlaying ? 'Pause' : 'Play';
  element('debug').ariaPressed = String(isDebugging);

  const scrubber = element<HTMLInputElement>('scrubber');
  scrubber.max = String(timeline.length - 1);
  scrubber.value = String(timeline.position);
  scrubber.ariaValueText = time;
}

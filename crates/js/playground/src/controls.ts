import type { App } from './app';
import { element, hideProblem } from './page';

const SHORTCUTS: Record<string, string | undefined> = { p: 'play', '.': 'step', r: 'restart' };

/** Makes the bar at the bottom of the page work. */
export function connectControls(app: App): void {
  element('play').addEventListener('click', () => app.setPlaying(!app.isPlaying));
  element('step').addEventListener('click', () => app.step());
  element('restart').addEventListener('click', () => app.restart());
  element('debug').addEventListener('click', () => app.setDebugging(!app.isDebugging));
  element('dismiss').addEventListener('click', hideProblem);

  const scrubber = element<HTMLInputElement>('scrubber');
  scrubber.addEventListener('pointerdown', () => app.setPlaying(false));
  scrubber.addEventListener('input', () => app.seek(scrubber.valueAsNumber));

  // A control that kept the focus after a click would take the space bar and the arrows from the car and the character.
  element('controls').addEventListener('click', (event) => {
    if (event.detail > 0 && app.demo.action) (document.activeElement as HTMLElement | null)?.blur();
  });
  addEventListener('keydown', (event) => {
    const id = SHORTCUTS[event.key.toLowerCase()];
    if (!id || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!event.repeat || id === 'step') element(id).click();
  });
  element<HTMLFieldSetElement>('controls').disabled = false;
}

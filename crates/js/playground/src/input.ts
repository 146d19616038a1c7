import { MathUtils, Vector2 } from 'three';
import type { Intent } from './demo';
import { element, setText } from './page';

const KEYS = ['KeyW', 'KeyA', 'KeyS', 'KeyD', 'ArrowUp', 'ArrowLeft', 'ArrowDown', 'ArrowRight', 'Space'];
/** How far the stick's knob moves, in CSS pixels. */
const TRAVEL = 40;

/** The keyboard and the touch controls. */
export class Input {
  readonly #held = new Set<string>();
  readonly #stick = new Vector2();
  /** A press may begin and end between two steps, and must still count. */
  #wasActionPressed = false;

  constructor() {
    addEventListener('keydown', (event) => {
      const { code, target } = event;
      if (element('pad').hidden || !KEYS.includes(code) || event.ctrlKey || event.metaKey || event.altKey) return;
      // A control that has the focus keeps the keys that work it.
      if (target instanceof HTMLButtonElement && target.id !== 'action' && code === 'Space') return;
      if (target instanceof HTMLInputElement && code.startsWith('Arrow')) return;
      event.preventDefault();
      this.#press(code);
    });
    addEventListener('keyup', ({ code }) => this.#held.delete(code));
    addEventListener('blur', () => this.#held.clear());

    hold(
      element('action'),
      () => this.#press('Space'),
      () => this.#held.delete('Space'),
    );
    hold(
      element('stick'),
      ({ clientX, clientY }) => {
        const { left, top, width, height } = element('stick').getBoundingClientRect();
        this.#tilt((clientX - left - width / 2) / TRAVEL, (clientY - top - height / 2) / TRAVEL);
      },
      () => this.#tilt(0, 0),
    );
  }

  /** Shows the touch controls with this label on their button, or hides them. */
  offer(action: string | undefined): void {
    element('pad').hidden = action === undefined;
    setText('action', action ?? '');
    this.#wasActionPressed = false;
  }

  read(yaw: number): Intent {
    const held = (...codes: string[]) => Number(codes.some((code) => this.#held.has(code)));
    const action = this.#wasActionPressed || this.#held.has('Space');
    this.#wasActionPressed = false;
    return {
      right: MathUtils.clamp(held('KeyD', 'ArrowRight') - held('KeyA', 'ArrowLeft') + this.#stick.x, -1, 1),
      forward: MathUtils.clamp(held('KeyW', 'ArrowUp') - held('KeyS', 'ArrowDown') - this.#stick.y, -1, 1),
      action,
      yaw,
    };
  }

  #press(code: string): void {
    this.#held.add(code);
    if (code === 'Space') this.#wasActionPressed = true;
  }

  #tilt(x: number, y: number): void {
    this.#stick.set(x, y).clampLength(0, 1);
    element('knob').style.translate = `${TRAVEL * this.#stick.x}px ${TRAVEL * this.#stick.y}px`;
  }
}

/** Follows a finger from when it lands on an element until it lifts, wherever it strays. */
function hold(target: HTMLElement, move: (event: PointerEvent) => void, end: () => void): void {
  target.addEventListener('pointerdown', (event) => {
    target.setPointerCapture(event.pointerId);
    move(event);
  });
  target.addEventListener('pointermove', (event) => {
    if (target.hasPointerCapture(event.pointerId)) move(event);
  });
  target.addEventListener('lostpointercapture', end);
  target.addEventListener('contextmenu', (event) => event.preventDefault());
}

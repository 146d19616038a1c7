import { init } from 'drystone';
import { App } from './app';
import { connectControls } from './controls';
import { connectFiles } from './files/open';
import { element, messageOf, showProblem } from './page';
import { connectScenes } from './router';
import { Stage } from './stage';

declare global {
  /** For the browser's console, as in `playground.demo.world.set({ gravity: [0, -1.6, 0] })`. */
  var playground: App;
}

function fail(message: string): void {
  element('hint').hidden = true;
  element('dismiss').hidden = true;
  showProblem(message);
}

async function main(): Promise<void> {
  const canvas = element<HTMLCanvasElement>('view');
  const context = canvas.getContext('webgl2', { antialias: true, alpha: false, powerPreference: 'high-performance' });
  if (!context) return fail('The playground needs WebGL 2, which this browser lacks or has turned off.');
  try {
    await init();
  } catch (error) {
    return fail(`The physics engine did not start: ${messageOf(error)}`);
  }
  const app = new App(new Stage(canvas, context));
  globalThis.playground = app;
  connectScenes(app);
  connectControls(app);
  connectFiles(app);
}

main().catch((error: unknown) => fail(`The playground did not start: ${messageOf(error)}`));

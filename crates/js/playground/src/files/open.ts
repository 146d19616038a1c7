import type { App } from '../app';
import type { Demo } from '../demo';
import { element, messageOf, showProblem } from '../page';
import { leaveScenes } from '../router';
import { isGlb, readGlb } from './glb';
import { modelDemo } from './model';
import { worldDemo } from './world';

/** The engine's own limit for a world file. */
const MOST_BYTES = 256 * 2 ** 20;

/** Opens the files that are dropped on the page or chosen with the button. */
export function connectFiles(app: App): void {
  // A slow file must not replace what the visitor has chosen since.
  let latest = 0;
  addEventListener('hashchange', () => latest++);
  const open = async (file: File | undefined) => {
    if (!file) return;
    const ticket = ++latest;
    try {
      const build = await read(file);
      if (ticket !== latest) return;
      app.load(build);
      leaveScenes();
    } catch (error) {
      if (ticket === latest) showProblem(`Cannot open ${file.name}: ${messageOf(error)}`);
    }
  };

  const chooser = element<HTMLInputElement>('file');
  element('open').addEventListener('click', () => chooser.click());
  chooser.addEventListener('change', () => {
    void open(chooser.files?.[0]);
    // Otherwise choosing the same file again, after an edit, would be no change.
    chooser.value = '';
  });

  addEventListener('dragover', (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    element('drop').hidden = false;
  });
  addEventListener('dragleave', () => (element('drop').hidden = true));
  addEventListener('drop', (event) => {
    event.preventDefault();
    element('drop').hidden = true;
    void open(event.dataTransfer?.files[0]);
  });
}

async function read(file: File): Promise<() => Demo> {
  const { name, size } = file;
  if (size === 0) throw new Error('it is empty.');
  if (size > MOST_BYTES) throw new Error('it is larger than 256 MiB.');
  if (/\.gltf$/i.test(name)) throw new Error('a .gltf usually needs other files. Export the model as one .glb.');
  const bytes = await file.arrayBuffer();
  if (isGlb(bytes) || /\.glb$/i.test(name)) {
    const model = await readGlb(bytes);
    return () => modelDemo(name, model);
  }
  const looksLikeJson = /\.json$/i.test(name) || new Uint8Array(bytes).subarray(0, 8).includes('{'.charCodeAt(0));
  if (!looksLikeJson) throw new Error('it is neither a world file (.json) nor a binary glTF model (.glb).');
  return () => worldDemo(name, bytes);
}

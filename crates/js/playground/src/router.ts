import type { App } from './app';
import type { Demo } from './demo';
import { element } from './page';
import { boats } from './scenes/boats';
import { bridge } from './scenes/bridge';
import { car } from './scenes/car';
import { character } from './scenes/character';
import { instances } from './scenes/instances';
import { ragdolls } from './scenes/ragdolls';
import { wall } from './scenes/wall';

const SCENES: { hash: string; title: string; build: () => Demo }[] = [
  { hash: '#wall', title: 'Wall', build: wall },
  { hash: '#instances', title: '10,000', build: instances },
  { hash: '#car', title: 'Car', build: car },
  { hash: '#character', title: 'Character', build: character },
  { hash: '#ragdolls', title: 'Ragdolls', build: ragdolls },
  { hash: '#bridge', title: 'Bridge', build: bridge },
  { hash: '#boats', title: 'Boats', build: boats },
];

function markCurrent(hash: string | undefined): void {
  for (const link of element('scenes').querySelectorAll('a')) link.ariaCurrent = link.hash === hash ? 'page' : null;
}

/** Lists the scenes, and shows the one that the address names. */
export function connectScenes(app: App): void {
  for (const { hash, title } of SCENES) {
    element('scenes').append(Object.assign(document.createElement('a'), { href: hash, textContent: title }));
  }
  const show = () => {
    const scene = SCENES.find(({ hash }) => hash === location.hash) ?? SCENES[0];
    app.load(scene.build);
    markCurrent(scene.hash);
  };
  addEventListener('hashchange', show);
  show();
}

/** A file has no address. With the hash gone, the link to the last scene works again. */
export function leaveScenes(): void {
  history.replaceState(null, '', location.pathname + location.search);
  markCurrent(undefined);
}

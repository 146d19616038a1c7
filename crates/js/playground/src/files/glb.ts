import { LoadingManager, type Object3D } from 'three';
import { messageOf } from '../page';

const MAGIC = 0x46546c67;
/** The file's header and that of its first chunk. */
const HEADERS = 20;
/** These need decoders that the playground does not carry. */
const COMPRESSIONS = /draco|meshopt|basisu/;

export function isGlb(bytes: ArrayBuffer): boolean {
  return bytes.byteLength >= 4 && new DataView(bytes).getUint32(0, true) === MAGIC;
}

/** Reads a binary glTF that holds all that it needs. Nothing is ever fetched for it. */
export async function readGlb(bytes: ArrayBuffer): Promise<Object3D> {
  checkContents(readJson(bytes));
  // The check above gives the message. This makes sure of the rule, wherever in the file an address may be.
  const manager = new LoadingManager().setURLModifier((url) => {
    if (/^(data|blob):/i.test(url)) return url;
    throw new Error(`it refers to ${url}`);
  });
  const { GLTFLoader } = await import('three/addons/loaders/GLTFLoader.js');
  const gltf = await new GLTFLoader(manager).parseAsync(bytes, '').catch((cause: unknown) => {
    throw new Error(`its glTF data is damaged (${messageOf(cause)}).`, { cause });
  });
  if (!gltf.scene) throw new Error('it has no scene.');
  return gltf.scene;
}

function readJson(bytes: ArrayBuffer): Record<string, unknown> {
  if (!isGlb(bytes)) throw new Error('it does not start as a .glb does, with the letters “glTF”.');
  const header = new DataView(bytes);
  if (bytes.byteLength < HEADERS || header.getUint32(8, true) > bytes.byteLength) {
    throw new Error(`it is cut short, after ${bytes.byteLength} bytes.`);
  }
  const version = header.getUint32(4, true);
  if (version !== 2) throw new Error(`it is glTF version ${version}, and only version 2 can be read.`);
  try {
    const text = new TextDecoder().decode(new Uint8Array(bytes, HEADERS, header.getUint32(12, true)));
    return { ...(JSON.parse(text) as object) };
  } catch (cause) {
    throw new Error(`its JSON chunk is damaged (${messageOf(cause)}).`, { cause });
  }
}

function checkContents({ buffers, images, extensionsRequired }: Record<string, unknown>): void {
  for (const item of [buffers, images].flat()) {
    const uri = (item as { uri?: unknown } | null | undefined)?.uri;
    if (typeof uri === 'string' && !/^data:/i.test(uri)) {
      throw new Error(`it refers to another file, ${uri}. Export it with its buffers and textures embedded.`);
    }
  }
  for (const name of [extensionsRequired].flat()) {
    if (typeof name === 'string' && COMPRESSIONS.test(name)) {
      throw new Error(`it is compressed with ${name}. Export it without compression.`);
    }
  }
}

import { DrystoneError } from './error.js';
import { engine, start } from './wire/call.js';

/** Where `init` gets the WebAssembly from: a URL, a response to a `fetch`, its bytes, or a compiled module. */
export type WasmSource = string | URL | Response | ArrayBuffer | Uint8Array | WebAssembly.Module;

let loading: Promise<void> | undefined;

/**
 * Loads the engine. Await it once in each page or worker, before anything else. Further calls do nothing.
 *
 * @param source By default the file `drystone.wasm` beside this module, which Node and bundlers find by themselves.
 */
export function init(source?: WasmSource | Promise<WasmSource>): Promise<void> {
  loading ??= start(async (imports) => {
    // Bundlers look for just this expression, and copy the file.
    const module = await compile(await Promise.resolve(source ?? new URL('./drystone.wasm', import.meta.url)));
    return WebAssembly.instantiate(module, imports);
  }).catch((cause: unknown) => {
    loading = undefined;
    const problem = `the WebAssembly could not be loaded: ${cause instanceof Error ? cause.message : String(cause)}`;
    throw Object.assign(new DrystoneError('file', 'init', '', problem), { cause });
  });
  return loading;
}

async function compile(source: WasmSource): Promise<WebAssembly.Module> {
  if (source instanceof WebAssembly.Module) return source;
  // To the compiler a module is any object, so the test above has left nothing of the type.
  const where = source as string | URL | Response | BufferSource;
  if (where instanceof URL && where.protocol === 'file:' && typeof process === 'object') {
    // An `import` of this would make bundlers look for it in the browser.
    return WebAssembly.compile(await process.getBuiltinModule('node:fs/promises').readFile(where));
  }
  const found = typeof where === 'string' || where instanceof URL ? await fetch(where) : where;
  if (!(found instanceof Response)) return WebAssembly.compile(found);
  if (!found.ok) throw new Error(`${found.url} gave the status ${found.status}`);
  // Compiling from the stream would need the server to know the file's type.
  return WebAssembly.compile(await found.arrayBuffer());
}

/** The size of the engine's memory, in bytes. All worlds share it. What they free is used again, and never given back. */
export function memoryBytes(): number {
  return engine('memoryBytes').module.exports.memory.buffer.byteLength;
}

// Descriptors as the JSON that `wasm/json.rs` reads and writes.

import { DrystoneError, checkObject, isPlain, joinPath, relabel, wrongType } from './error.js';
import { Handle } from './handle.js';
import { Shape, hasLongLists } from './shape.js';
import type { ShapeDesc } from './desc/shape.js';
import { isTypedArray } from './wire/arguments.js';
import { engine } from './wire/call.js';
import type { World } from './world.js';

/** The limits of a world file. They also end the walk over an object that holds itself. */
const DEEPEST = 120;
const MOST_OBJECTS = 2_000_000;

/** The keys under which a descriptor can name something in a world, and what it names. */
const LINKS: Record<string, string | undefined> = { body: 'Body', carrier: 'Body', joint: 'Joint' };

/** `JSON.stringify` would write NaN and Infinity as `null`, lose the sign of −0, and refuse a bigint. */
class Writer {
  private readonly path: (string | number)[] = [];
  private objects = 0;
  readonly temporaries: Shape[] = [];

  constructor(
    private readonly call: string,
    /** Without one, the JSON must stand alone. */
    private readonly world?: World,
  ) {}

  private get field(): string {
    return this.path.reduce<string>((path, key) => joinPath(path, typeof key === 'number' ? `[${key}]` : key), '');
  }

  write(value: unknown): string {
    if (typeof value === 'number') return this.number(value);
    if (typeof value === 'bigint') return value < 0n ? String(value) : `"${value}"`;
    if (typeof value === 'string' || typeof value === 'boolean' || value === null) return JSON.stringify(value);
    if (typeof value !== 'object') throw wrongType(this.call, this.field, 'plain data', value);
    if (this.path.length > DEEPEST || ++this.objects > MOST_OBJECTS) {
      throw new DrystoneError('invalid', this.call, '', 'the descriptor is too large or too deep, or holds itself');
    }
    if (Array.isArray(value) || isTypedArray(value)) return this.list(value as ArrayLike<unknown>);
    if (value instanceof Handle) return this.handle(value);
    const isShared = this.world && this.path.at(-1) === 'shape';
    if (value instanceof Shape) return isShared ? `"@${value.use(this.call, this.field)}"` : this.write(value.desc());
    if ('x' in value && 'y' in value && 'z' in value) {
      return this.list('w' in value ? [value.x, value.y, value.z, value.w] : [value.x, value.y, value.z]);
    }
    if (!isPlain(value)) throw wrongType(this.call, this.field, 'plain data', value);
    return isShared && hasLongLists(value) ? this.write(this.build(value)) : this.object(value);
  }

  private number(value: number): string {
    if (Number.isFinite(value)) return Object.is(value, -0) ? '-0.0' : String(value);
    if (Number.isNaN(value)) throw wrongType(this.call, this.field, 'a number', value);
    return value > 0 ? '"infinity"' : '"-infinity"';
  }

  private list(items: ArrayLike<unknown>): string {
    this.objects--;
    return `[${Array.from(items, (item, index) => this.within(index, item)).join()}]`;
  }

  private object(value: Record<string, unknown>): string {
    const keys = Object.keys(value).filter((key) => value[key] !== undefined);
    return `{${keys.map((key) => `${JSON.stringify(key)}:${this.within(key, value[key])}`).join()}}`;
  }

  private within(key: string | number, value: unknown): string {
    this.path.push(key);
    const text = this.write(value);
    this.path.pop();
    return text;
  }

  private handle(value: Handle): string {
    const wanted = LINKS[this.path.at(-1) ?? ''];
    if (!this.world || (value.constructor as { kind?: string }).kind !== wanted) {
      throw wrongType(this.call, this.field, wanted && this.world ? `a ${wanted}` : 'plain data', value);
    }
    if (value.world !== this.world) throw new DrystoneError('invalid', this.call, this.field, 'is of another world');
    if (!value.exists) throw new DrystoneError('stale', this.call, this.field, 'has been removed');
    value.sendEdits(this.call);
    return `"@${(BigInt(value.generation) << 32n) | BigInt(value.index)}"`;
  }

  /** A mesh goes to the engine as numbers, which is many times faster than as text. */
  private build(desc: object): Shape {
    try {
      const shape = new Shape(desc as ShapeDesc);
      this.temporaries.push(shape);
      return shape;
    } catch (error) {
      throw relabel(error, this.call, this.field);
    }
  }
}

/** JSON that names nothing in a world. */
export function toJson(call: string, value: unknown): string {
  engine(call).checkAllowed(call);
  return new Writer(call).write(value);
}

/** Hands `use` a descriptor's JSON, which may name shapes that last only that long. */
export function withJson<T>(call: string, world: World, value: unknown, use: (json: string) => T): T {
  engine(call).checkAllowed(call);
  world.use(call);
  const writer = new Writer(call, world);
  try {
    return use(writer.write(value));
  } finally {
    for (const shape of writer.temporaries) shape.dispose();
  }
}

/** The keys of some changes as `wasm/calls/mod.rs` takes them. `refused` says what to use in place of some. */
export function changedKeys(call: string, changes: object, refused: Record<string, string> = {}): string {
  checkObject(call, 'changes', changes);
  const keys = Object.keys(defined(changes));
  const bad = keys.find((key) => Object.hasOwn(refused, key));
  if (bad) throw new DrystoneError('invalid', call, bad, `cannot be changed here; ${refused[bad]}`);
  return keys.join();
}

/** An object without the keys whose value is `undefined`, so that they hide nothing when it is spread. */
export function defined<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== undefined)) as T;
}

const BIT_FIELDS = ['layers', 'collidesWith', 'ignores', 'userData'];

/** Reads a world file that the engine wrote to hold one descriptor. */
export function fromJson(text: string): Record<string, unknown> {
  return JSON.parse(text, (key, value: unknown) => {
    if (typeof value !== 'string' || key === 'name') return value;
    if (value.endsWith('infinity')) return value.startsWith('-') ? -Infinity : Infinity;
    return BIT_FIELDS.includes(key) ? BigInt(value) : value;
  }) as Record<string, unknown>;
}

/** The one item of a list in such a file. */
export function itemFromJson(text: string, list: string): unknown {
  return (fromJson(text)[list] as unknown[])[0];
}

/** The text of a file in UTF-8, or in the UTF-16 that Windows shells write. */
export function decodeFile(call: string, file: unknown): string {
  const bytes = file instanceof ArrayBuffer ? new Uint8Array(file) : file;
  if (!(bytes instanceof Uint8Array)) throw wrongType(call, 'file', 'text, bytes or a plain object', file);
  // It starts with a byte order mark, or else with an ASCII character.
  const encoding =
    bytes[0] === 0xff || bytes[1] === 0 ? 'utf-16le' : bytes[0] === 0xfe || bytes[0] === 0 ? 'utf-16be' : 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new DrystoneError('file', call, '', `the file is not ${encoding.toUpperCase()} text; save it as UTF-8`);
  }
}

import { DrystoneError, wrongType } from '../error.js';
import type { Bits, QuatLike, Vec3Like } from '../math.js';
import type { Module } from './module.js';

const encoder = new TextEncoder();
const AXES = ['x', 'y', 'z', 'w'] as const;

/** Checks the types of a call's arguments, and writes them in the order in which `wasm/input.rs` reads them. */
export class Arguments {
  /** The call that errors name. */
  name = '';
  private at = 0;
  private hasAttachments = false;

  constructor(readonly module: Module) {}

  reset(name: string): this {
    if (this.hasAttachments) this.module.exports.discard();
    this.hasAttachments = false;
    this.name = name;
    this.at = this.module.argumentsAt;
    return this;
  }

  /** The module has taken what was written. */
  protected sent(): void {
    this.hasAttachments = false;
  }

  /** A number that needs no check. */
  raw(value: number): this {
    this.module.doubles[this.at++] = value;
    return this;
  }

  /** Says whether an optional value follows, which the caller then writes. */
  has<T>(value: T): value is NonNullable<T> {
    const isGiven = value !== undefined && value !== null;
    this.raw(isGiven ? 1 : 0);
    return isGiven;
  }

  number(value: number, field: string): this {
    if (typeof value !== 'number' || Number.isNaN(value)) throw wrongType(this.name, field, 'a number', value);
    return this.raw(value);
  }

  /** A number that is 0 or more, and may be infinite. */
  distance(value: number, field: string): this {
    if (typeof value !== 'number' || !(value >= 0)) throw wrongType(this.name, field, '0 or more', value);
    return this.raw(value);
  }

  whole(value: number, field: string, highest = 2 ** 32 - 1, lowest = 0): this {
    if (Number.isInteger(value) && value >= lowest && value <= highest) return this.raw(value);
    throw wrongType(this.name, field, `a whole number from ${lowest} to ${highest}`, value);
  }

  boolean(value: boolean, field: string): this {
    if (typeof value !== 'boolean') throw wrongType(this.name, field, 'true or false', value);
    return this.raw(value ? 1 : 0);
  }

  /** One of some words, as its place among them. */
  choice(value: string, field: string, words: readonly string[]): this {
    if (words.includes(value)) return this.raw(words.indexOf(value));
    throw wrongType(this.name, field, `one of ${words.join(', ')}`, value);
  }

  bits(value: Bits, field: string): this {
    if (Number.isSafeInteger(value)) {
      return this.raw((value as number) >>> 0).raw(Math.floor((value as number) / 2 ** 32) >>> 0);
    }
    if (typeof value !== 'bigint' || value >= 2n ** 64n || value < -(2n ** 63n)) {
      throw wrongType(this.name, field, '64 bits, as a whole number or a bigint', value);
    }
    return this.raw(Number(BigInt.asUintN(32, value))).raw(Number(BigInt.asUintN(32, value >> 32n)));
  }

  vector(value: Vec3Like, field: string, mayBeInfinite = false): this {
    return this.components(value, field, 3, mayBeInfinite);
  }

  quaternion(value: QuatLike, field: string): this {
    return this.components(value, field, 4, false);
  }

  components(value: unknown, field: string, count: number, mayBeInfinite: boolean): this {
    const { doubles } = this.module;
    this.at = writeComponents(this.name, field, value, count, mayBeInfinite, doubles, this.at);
    return this;
  }

  /** The length of the vector that the last `count` numbers make, as single precision sees it. */
  lastLength(count: number): number {
    let sum = 0;
    for (let at = this.at - count; at < this.at; at++) sum += Math.fround(this.module.doubles[at]) ** 2;
    return Math.sqrt(sum);
  }

  optionalNumber(value: number | undefined, field: string): this {
    return this.has(value) ? this.number(value, field) : this;
  }

  optionalWhole(value: number | null | undefined, field: string, highest?: number): this {
    return this.has(value) ? this.whole(value, field, highest) : this;
  }

  optionalBoolean(value: boolean | undefined, field: string): this {
    return this.has(value) ? this.boolean(value, field) : this;
  }

  optionalBits(value: Bits | undefined, field: string): this {
    return this.has(value) ? this.bits(value, field) : this;
  }

  optionalVector(value: Vec3Like | undefined, field: string): this {
    return this.has(value) ? this.vector(value, field) : this;
  }

  optionalQuaternion(value: QuatLike | undefined, field: string): this {
    return this.has(value) ? this.quaternion(value, field) : this;
  }

  /** Makes room for a list of numbers, and gives its start in the module's `doubles`. */
  reserve(count: number): number {
    return this.attached(count < 2 ** 28 ? this.module.exports.attach_numbers(count) : 0) >>> 3;
  }

  /** A list whose numbers the engine checks. */
  numbers(values: ArrayLike<number>, field: string): this {
    if (!Array.isArray(values) && !isTypedArray(values)) throw wrongType(this.name, field, 'a list of numbers', values);
    const bad = Array.isArray(values) ? values.findIndex((value) => typeof value !== 'number') : -1;
    if (bad >= 0) throw wrongType(this.name, `${field}[${bad}]`, 'a number', values[bad]);
    const start = this.reserve(values.length);
    this.module.doubles.set(values, start);
    return this;
  }

  /** A list of indices. */
  wholes(values: ArrayLike<number>, field: string): this {
    this.numbers(values, field);
    for (let index = 0; index < values.length; index++) {
      const value = values[index];
      if (value >>> 0 !== value) throw wrongType(this.name, `${field}[${index}]`, 'a whole number from 0', value);
    }
    return this;
  }

  bytes(value: Uint8Array | ArrayBuffer, field: string): this {
    const bytes = value instanceof ArrayBuffer ? new Uint8Array(value) : value;
    if (!(bytes instanceof Uint8Array)) throw wrongType(this.name, field, 'a Uint8Array or an ArrayBuffer', value);
    const start = this.attached(bytes.length < 2 ** 31 ? this.module.exports.attach_bytes(bytes.length) : 0);
    this.module.bytes.set(bytes, start);
    return this;
  }

  text(value: string, field = ''): this {
    if (typeof value !== 'string') throw wrongType(this.name, field, 'a string', value);
    return this.bytes(encoder.encode(value), field);
  }

  private attached(address: number): number {
    if (address === 0) throw new DrystoneError('invalid', this.name, '', 'the data does not fit in the memory');
    this.hasAttachments = true;
    this.module.renew();
    return address >>> 0;
  }
}

/** Whether a value is a typed array of numbers. */
export function isTypedArray(value: unknown): value is ArrayLike<number> {
  return ArrayBuffer.isView(value) && 'length' in value && typeof (value as Uint8Array)[0] !== 'bigint';
}

/** Copies a vector or a quaternion, from an array or an object, and gives the index after it. */
export function writeComponents(
  call: string,
  field: string,
  value: unknown,
  count: number,
  mayBeInfinite: boolean,
  out: Float64Array,
  at: number,
): number {
  const list = value as ArrayLike<unknown> & Record<(typeof AXES)[number], unknown>;
  const isList = typeof value === 'object' && value !== null && list.length === count;
  if (!isList && (typeof value !== 'object' || value === null || !(AXES[count - 1] in value))) {
    const axes = AXES.slice(0, count).join(', ');
    throw wrongType(call, field, `[${axes}] or { ${axes} }`, value);
  }
  for (let axis = 0; axis < count; axis++) {
    const part = isList ? list[axis] : axis === 0 ? list.x : axis === 1 ? list.y : axis === 2 ? list.z : list.w;
    if (typeof part !== 'number' || (mayBeInfinite ? Number.isNaN(part) : !Number.isFinite(part))) {
      throw wrongType(call, isList ? `${field}[${axis}]` : `${field}.${AXES[axis]}`, 'a finite number', part);
    }
    out[at + axis] = part;
  }
  return at + count;
}

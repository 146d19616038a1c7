import { wrongType } from '../error.js';
import type { Bits, Bounds, Pose, Quat, QuatOut, Vec3, Vec3Out } from '../math.js';
import type { Module } from './module.js';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** Reads a call's results in the order in which `wasm/output.rs` wrote them. They last until the next call. */
export class Results {
  /** The next number, as an index into the module's `doubles`. */
  at = 0;
  private byteAt = 0;
  private call = '';

  constructor(readonly module: Module) {}

  start(call: string): this {
    const { module } = this;
    module.renew();
    this.at = module.words[module.addressesAt] >>> 3;
    this.byteAt = module.words[module.addressesAt + 1];
    this.call = call;
    return this;
  }

  number(): number {
    return this.module.doubles[this.at++];
  }

  /** A number that is kept in single precision, with the fewest digits that give it: 0.1 and not 0.10000000149. */
  short(): number {
    const value = this.number();
    for (let digits = 1; digits < 10; digits++) {
      const rounded = Number(value.toPrecision(digits));
      if (Math.fround(rounded) === value) return rounded;
    }
    return value;
  }

  /** A whole number, in the form that JavaScript engines keep without allocating. */
  whole(): number {
    return this.module.doubles[this.at++] >>> 0;
  }

  boolean(): boolean {
    return this.module.doubles[this.at++] !== 0;
  }

  optionalWhole(): number | undefined {
    return this.boolean() ? this.whole() : undefined;
  }

  /** 64 bits, as a number if that is exact. */
  bits(): Bits {
    const low = this.whole();
    const high = this.whole();
    return high < 2 ** 21 ? high * 2 ** 32 + low : (BigInt(high) << 32n) | BigInt(low);
  }

  /** A count of steps, which never passes 2⁵³. */
  count(): number {
    return Number(this.bits());
  }

  hash(): string {
    return this.bits().toString(16).padStart(16, '0');
  }

  vector<T extends Vec3Out = Vec3>(out?: T): T {
    return this.fill(out ?? [0, 0, 0], 3) as T;
  }

  quaternion<T extends QuatOut = Quat>(out?: T): T {
    return this.fill(out ?? [0, 0, 0, 0], 4) as T;
  }

  private fill(out: Vec3Out | QuatOut, count: 3 | 4): unknown {
    const { doubles } = this.module;
    const { at } = this;
    this.at += count;
    if (Array.isArray(out) || ((out instanceof Float32Array || out instanceof Float64Array) && out.length >= count)) {
      for (let index = 0; index < count; index++) out[index] = doubles[at + index];
    } else if (typeof out === 'object' && (count === 3 ? 'x' : 'w') in out) {
      const target = out as { x: number; y: number; z: number; w: number };
      target.x = doubles[at];
      target.y = doubles[at + 1];
      target.z = doubles[at + 2];
      if (count === 4) target.w = doubles[at + 3];
    } else {
      throw wrongType(this.call, 'out', `an array or an object with room for ${count} numbers`, out);
    }
    return out;
  }

  pose(): Pose {
    return { position: this.vector(), rotation: this.quaternion() };
  }

  bounds(): Bounds {
    return { minimum: this.vector(), maximum: this.vector() };
  }

  /** A view of the next bytes. */
  bytes(): Uint8Array {
    const start = this.byteAt;
    this.byteAt += this.number();
    return this.module.bytes.subarray(start, this.byteAt);
  }

  text(): string {
    return decoder.decode(this.bytes());
  }

  optionalText(): string | undefined {
    return this.boolean() ? this.text() : undefined;
  }

  list<T>(read: (results: this) => T): T[] {
    const items: T[] = [];
    for (let left = this.whole(); left > 0; left--) items.push(read(this));
    return items;
  }

  /** A view of a list whose items have `width` numbers each. */
  flat(width: number): Float64Array {
    const length = this.whole() * width;
    this.at += length;
    return this.module.doubles.subarray(this.at - length, this.at);
  }
}

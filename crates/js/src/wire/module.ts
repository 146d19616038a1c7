// The running WebAssembly module, and views of its memory. `wasm/host.rs` is the other end.

export interface Exports {
  memory: WebAssembly.Memory;
  __stack_pointer: WebAssembly.Global<'i32'>;
  start(): number;
  addresses(): number;
  attach_numbers(count: number): number;
  attach_bytes(count: number): number;
  discard(): void;
  call(index: number, resource: number): number;
}

export class Module {
  doubles = new Float64Array(0);
  floats = new Float32Array(0);
  words = new Uint32Array(0);
  bytes = new Uint8Array(0);
  /** Where a call's arguments go, as an index into `doubles`. */
  readonly argumentsAt: number;
  /** Where the addresses of its results are, as an index into `words`. */
  readonly addressesAt: number;

  constructor(readonly exports: Exports) {
    this.argumentsAt = exports.start() >>> 3;
    this.addressesAt = exports.addresses() >>> 2;
    this.renew();
  }

  /** A view goes empty when the memory grows, which any export may make it do. */
  renew(): void {
    if (this.bytes.length > 0) return;
    const { buffer } = this.exports.memory;
    this.doubles = new Float64Array(buffer);
    this.floats = new Float32Array(buffer);
    this.words = new Uint32Array(buffer);
    this.bytes = new Uint8Array(buffer);
  }
}

/**
 * Why a call was refused.
 *
 * - `invalid`: a value is of the wrong type, or outside what its field allows.
 * - `stale`: the object has been removed or disposed.
 * - `file`: a world file or the bytes of a snapshot cannot be read.
 * - `state`: the call is not allowed now, as before `init` or inside a callback.
 * - `crashed`: the module ran out of memory or met a bug. That world is lost, and others go on.
 */
export type ErrorCode = 'invalid' | 'stale' | 'file' | 'state' | 'crashed';

/** A refused call. Unless its code is `crashed`, the call has changed nothing and the world goes on. */
export class DrystoneError extends Error {
  override readonly name = 'DrystoneError';

  constructor(
    /** The sort of fault. */
    readonly code: ErrorCode,
    /** The call that was refused, such as `World.addBody`. */
    readonly call: string,
    /** The path to the value at fault, such as `colliders[0].friction`. It is empty if no one value is. */
    readonly field: string,
    /** What is wrong. */
    readonly problem: string,
  ) {
    super([call, field, problem].filter(Boolean).join(': '));
  }
}

/** @internal Joins the parts of a path to a field. */
export function joinPath(parent: string, field: string): string {
  return parent && field && !field.startsWith('[') ? `${parent}.${field}` : parent + field;
}

/** @internal An error of an inner call, as the call that the user made reports it. */
export function relabel(error: unknown, call: string, parent = ''): unknown {
  if (!(error instanceof DrystoneError)) return error;
  return new DrystoneError(error.code, call, joinPath(parent, error.field), error.problem);
}

/** @internal The error for a value of the wrong type. */
export function wrongType(call: string, field: string, wanted: string, given: unknown): DrystoneError {
  return new DrystoneError('invalid', call, field, `must be ${wanted}, but is ${describe(given)}`);
}

function describe(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, 60));
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return `a list of ${value.length}`;
  const name = (value as { constructor?: { name?: string } }).constructor?.name;
  return name && name !== 'Object' ? `an instance of ${name}` : 'an object';
}

/** @internal Checks that a value is an object with no key outside `known`, so that a slip changes nothing silently. */
export function checkKeys(call: string, field: string, value: unknown, known: readonly string[]): void {
  checkObject(call, field, value);
  for (const key in value) {
    if (!known.includes(key)) {
      throw new DrystoneError('invalid', call, key, `unknown field; the known ones are ${known.join(', ')}`);
    }
  }
}

/** @internal */
export function checkObject(call: string, field: string, value: unknown): asserts value is object {
  if (!isPlain(value)) throw wrongType(call, field, 'a plain object', value);
}

/** @internal Whether a value was written as `{ }`, in this realm or another. */
export function isPlain(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** @internal */
export function checkFunction(call: string, field: string, value: unknown): void {
  if (typeof value !== 'function') throw wrongType(call, field, 'a function', value);
}

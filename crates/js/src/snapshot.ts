import { checkKeys, wrongType } from './error.js';
import type { SavedObjects } from './registry.js';
import { Made, Resource, idOf } from './resource.js';
import { type Call, call } from './wire/call.js';
import { World } from './world.js';

/** The whole state of a world at one moment. `World.snapshot` makes one, and shares what it can with the world. */
export class Snapshot extends Resource {
  /** @internal The objects of the world that it is of, so that a restore brings the same ones back. */
  saved: { world: World; objects: SavedObjects } | undefined;

  /** @internal */
  constructor(made: Made) {
    super(made.id, 'snapshot');
  }

  /**
   * Reads what `toBytes` wrote, here or in Rust, and checks every value.
   *
   * @param options.trusted Also reads the solver's caches, which cannot be checked. Only then does the world go on to
   * the bit. Use it for bytes from your own server or save file.
   * @param options.level The level that the bytes leave out.
   */
  static fromBytes(bytes: Uint8Array | ArrayBuffer, options: { trusted?: boolean; level?: Level } = {}): Snapshot {
    const request = call('Snapshot.fromBytes');
    checkKeys(request.name, 'options', options, ['trusted', 'level']);
    request.bytes(bytes, 'bytes').boolean(options.trusted ?? false, 'trusted');
    return new Snapshot(new Made(putLevel(request, options.level).run().whole()));
  }

  #call(name: string): Call {
    return call(name).raw(this.use(name));
  }

  /** The number of steps that the world had taken. */
  get stepCount(): number {
    return this.#call('Snapshot.stepCount').run().count();
  }

  /** The `stateHash` that the world had. */
  stateHash(): string {
    return this.#call('Snapshot.stateHash').run().hash();
  }

  /** The `syncHash` that the world had. */
  syncHash(): string {
    return this.#call('Snapshot.syncHash').run().hash();
  }

  /**
   * The snapshot as bytes, for a save file or a player who joins late.
   *
   * @param options.level Leaves out the scenery that the reader has already, and compresses the rest.
   */
  toBytes(options: { level?: Level } = {}): Uint8Array {
    checkKeys('Snapshot.toBytes', 'options', options, ['level']);
    return putLevel(this.#call('Snapshot.toBytes'), options.level).run().bytes().slice();
  }
}

/** The static bodies of a world, which every player has loaded, and which the bytes of a snapshot can leave out. */
export class Level extends Resource {
  constructor(world: World) {
    if (!(world instanceof World)) throw wrongType('new Level', 'world', 'a World', world);
    super(call('new Level', world).run().whole(), 'level');
  }

  /** A hash that players can compare before they play, as 16 hex digits. */
  key(): string {
    return call('Level.key').raw(this.use('Level.key')).run().hash();
  }
}

function putLevel(request: Call, level: Level | undefined): Call {
  return request.has(level) ? request.raw(idOf(request.name, 'level', level, Level, 'a Level')) : request;
}

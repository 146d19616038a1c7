// The one JavaScript object of each handle.

import type { Handle, HandleType } from './handle.js';
import type { Results } from './wire/results.js';
import type { World } from './world.js';

type Slots = (Handle | undefined)[];

/** What a snapshot keeps of a registry. */
export type SavedObjects = ReadonlyMap<HandleType<Handle>, Slots>;

/** Past this many, removed objects are forgotten even if the world takes no step. */
const MOST_DISPLACED = 1 << 16;

class Kind {
  slots: Slots = [];
  /** Whether a snapshot holds `slots`, which must then be copied before a change. */
  isShared = false;
  /** Removed objects whose index has been used again. The events of the next step may still name them. */
  displaced = new Map<string, Handle>();
  earlier = new Map<string, Handle>();

  put(object: Handle): void {
    const old = this.slots[object.index];
    object.home = this;
    if (old && old.generation > object.generation) return this.displace(object);
    if (old) this.displace(old);
    if (this.isShared) this.slots = this.slots.slice();
    this.isShared = false;
    while (this.slots.length < object.index) this.slots.push(undefined);
    this.slots[object.index] = object;
  }

  displace(object: Handle): void {
    if (this.displaced.size >= MOST_DISPLACED) this.age();
    this.displaced.set(`${object.index} ${object.generation}`, object);
  }

  age(): void {
    if (this.displaced.size + this.earlier.size === 0) return;
    this.earlier = this.displaced;
    this.displaced = new Map();
  }
}

export class Registry {
  private readonly kinds = new Map<HandleType<Handle>, Kind>();
  private readonly list: Kind[] = [];

  constructor(private readonly world: World) {}

  private kind(type: HandleType<Handle>): Kind {
    let kind = this.kinds.get(type);
    if (!kind) {
      kind = new Kind();
      this.kinds.set(type, kind);
      this.list.push(kind);
    }
    return kind;
  }

  find<T extends Handle>(type: HandleType<T>, index: number, generation: number): T {
    const kind = this.kind(type);
    const present = kind.slots[index];
    if (present?.generation === generation) return present as T;
    const key = present && `${index} ${generation}`;
    const displaced = key && (kind.displaced.get(key) ?? kind.earlier.get(key));
    const object = displaced || new type(this.world, index, generation);
    kind.put(object);
    return object as T;
  }

  /** The latest object that has had an index. */
  at<T extends Handle>(type: HandleType<T>, index: number): T | undefined {
    return this.kind(type).slots[index] as T | undefined;
  }

  /** Whether the object at an index passes a test, or one that it has displaced may. */
  some<T extends Handle>(type: HandleType<T>, index: number, test: (object: T) => boolean): boolean {
    const { slots, displaced, earlier } = this.kind(type);
    const present = slots[index];
    if (present && test(present as T)) return true;
    return displaced.size + earlier.size > 0 && present !== undefined && present.generation > 1;
  }

  read<T extends Handle>(type: HandleType<T>, results: Results): T {
    return this.find(type, results.whole(), results.whole());
  }

  readOptional<T extends Handle>(type: HandleType<T>, results: Results): T | undefined {
    return results.boolean() ? this.read(type, results) : undefined;
  }

  readList<T extends Handle>(type: HandleType<T>, results: Results): T[] {
    return results.list(() => this.read(type, results));
  }

  /** Has an object of a subclass stand for its handle. */
  adopt(type: HandleType<Handle>, object: Handle): void {
    this.kind(type).put(object);
  }

  /** Follows a step. */
  age(): void {
    for (let index = 0; index < this.list.length; index++) this.list[index].age();
  }

  save(): SavedObjects {
    for (const kind of this.list) kind.isShared = true;
    return new Map(Array.from(this.kinds, ([type, kind]) => [type, kind.slots]));
  }

  /** Follows a restore. An object that was first asked for after the snapshot stays, if its handle holds there. */
  restore(saved: SavedObjects | undefined): void {
    for (const [type, kind] of this.kinds) {
      const then = saved?.get(type) ?? [];
      if (then === kind.slots) continue;
      const slots = then.slice();
      const later = [...kind.earlier.values(), ...kind.displaced.values(), ...kind.slots];
      for (const object of later) {
        if (object && object.generation !== then[object.index]?.generation && object.isIssued)
          slots[object.index] = object;
      }
      Object.assign(kind, { slots, isShared: false, displaced: new Map(), earlier: new Map() });
    }
  }
}

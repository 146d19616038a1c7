// Water, wind and explosions.

import { Body } from './body.js';
import { checkKeys, checkObject } from './error.js';
import { Handle, putHandle } from './handle.js';
import { defined, itemFromJson, toJson } from './json.js';
import type { Bits, Changes, Vec3, Vec3Like, Vec3Out } from './math.js';
import { call } from './wire/call.js';
import type { World } from './world.js';

/** What water and wind have in common. */
export interface FluidDesc {
  /** In kg/m³. By default 1,000 for water and 1.225 for wind. */
  density?: number;
  /** The drag coefficient of a flat plate that faces the flow. By default 1. */
  drag?: number;
  /** The low corner of the box that it is in. By default it has no end. */
  minimum?: Vec3Like;
  /** The high corner. */
  maximum?: Vec3Like;
  /** It acts only on colliders in one of these layers. By default all. */
  collidesWith?: Bits;
}

/** A sine wave on deep water. It travels at the speed that its length and gravity give it. */
export interface Wave {
  /** From the level to a crest, in metres. */
  amplitude: number;
  /** From one crest to the next, in metres. */
  length: number;
  /** The way that it travels. By default +X. */
  direction?: Vec3Like;
  /** In radians. At 0, a crest is at the origin when the water's time is 0. */
  phase?: number;
}

/** Water, which bears and drags the dynamic bodies in it. They do not disturb it. */
export interface WaterDesc extends FluidDesc {
  /** The height of the calm surface, in metres. By default 0. */
  level?: number;
  /** The velocity of all of it, in m/s. */
  current?: Vec3Like;
  /** They are summed. */
  waves?: readonly Wave[];
  /** The rate at which a slow body loses its drift and spin, in 1/s. By default 0.2. */
  damping?: number;
  /** How strongly bobbing and rocking are damped. By default 0.3. */
  surfaceDamping?: number;
  /** The seconds for which its waves have run. */
  time?: number;
}

/** Air, which drags the dynamic bodies in it toward its own velocity. */
export interface WindDesc extends FluidDesc {
  /** In m/s. */
  velocity?: Vec3Like;
}

function change(fluid: Water | Wind, name: string, changes: object): void {
  checkObject(name, 'changes', changes);
  const json = toJson(name, { ...fluid.desc(), ...defined(changes) });
  fluid.call(name).text(json).run();
}

/** A volume of water. */
export class Water extends Handle {
  /** @internal */
  static readonly kind = 'Water';

  /** The seconds for which its waves have run, for drawing them. */
  get time(): number {
    return this.call('Water.time').run().number();
  }

  /** Its settings. Those that have their defaults are left out. */
  desc(): WaterDesc {
    return itemFromJson(this.call('Water.desc').run().text(), 'water') as WaterDesc;
  }

  /** Changes some of its settings. */
  set(changes: Changes<WaterDesc>): void {
    change(this, 'Water.set', changes);
  }

  /** How many metres a point is below the surface, or if negative above it. */
  depthAt(point: Vec3Like): number {
    return this.call('Water.depthAt').vector(point, 'point').run().number();
  }

  /** Its velocity at a point, from its current and its waves, in m/s. */
  velocityAt<T extends Vec3Out = Vec3>(point: Vec3Like, out?: T): NoInfer<T> {
    return this.call('Water.velocityAt').vector(point, 'point').run().vector(out);
  }

  /** How much of a dynamic body is in it, in m³. */
  submergedVolume(body: Body): number {
    return putHandle(this.call('Water.submergedVolume'), body, 'body', Body, this.world).run().number();
  }
}

/** A volume of moving air. */
export class Wind extends Handle {
  /** @internal */
  static readonly kind = 'Wind';

  /** Its settings. Those that have their defaults are left out. */
  desc(): WindDesc {
    return itemFromJson(this.call('Wind.desc').run().text(), 'wind') as WindDesc;
  }

  /** Changes some of its settings. */
  set(changes: Changes<WindDesc>): void {
    change(this, 'Wind.set', changes);
  }
}

/** A blast, which pushes each body by the area that it turns toward the centre. */
export interface Explosion {
  center: Vec3Like;
  /** It has its full strength within this many metres. */
  radius: number;
  /** For each square metre that faces it, in N·s. A negative one pulls. */
  impulsePerArea: number;
  /** Over this many more metres it fades to nothing. By default the same as the radius. */
  falloff?: number;
  /** Whether solid colliders shelter what is behind them. By default they do. */
  cover?: boolean;
  /** It meets only colliders in one of these layers. By default all. */
  collidesWith?: Bits;
}

/** @internal */
export function explode(world: World, blast: Explosion): { body: Body; impulse: Vec3 }[] {
  const request = call('World.explode', world);
  checkKeys(request.name, '', blast, ['center', 'radius', 'impulsePerArea', 'falloff', 'cover', 'collidesWith']);
  request.number(blast.radius, 'radius').number(blast.impulsePerArea, 'impulsePerArea').vector(blast.center, 'center');
  request.optionalNumber(blast.falloff, 'falloff').optionalBoolean(blast.cover, 'cover');
  const results = request.optionalBits(blast.collidesWith, 'collidesWith').run();
  return results.list(() => ({ body: world.objects.read(Body, results), impulse: results.vector() }));
}

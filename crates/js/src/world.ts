import { Body } from './body.js';
import { Character, type CharacterDesc, withCharacter } from './character.js';
import { Collider } from './collider.js';
import { type DebugLines, type DebugOptions, debugLines } from './debug.js';
import type { BodyDesc, Combine, Settings } from './desc/body.js';
import type { CouplingDesc, JointDesc, PathDesc, PulleyDesc } from './desc/joint.js';
import type { ShapeSource } from './desc/shape.js';
import type { VehicleDesc } from './desc/vehicle.js';
import { DrystoneError, checkKeys, checkObject, isPlain } from './error.js';
import { type Contact, type PhysicsEvent, type Side, readContacts, readEvents, readSide } from './events.js';
import { type Explosion, Water, type WaterDesc, Wind, type WindDesc, explode } from './fluid.js';
import { type Handle, type HandleType, putHandle, putHandles } from './handle.js';
import { Joint, addJoint, attachment } from './joint.js';
import { decodeFile, defined, fromJson, toJson, withJson } from './json.js';
import { Coupling, Path, Pulley } from './links.js';
import type { Changes, Vec3, Vec3Like } from './math.js';
import { type NumberArray, readMatrices, readPoses } from './poses.js';
import type { CastOptions, Hit, Overlap, OverlapOptions, ShapeOptions } from './query.js';
import { KEYS, ask, putDirection, putRotation, readHit, readOptionalHit, readOverlap } from './query.js';
import { Ragdoll, type RagdollDesc } from './ragdoll.js';
import { Registry } from './registry.js';
import { Made, Resource, idOf } from './resource.js';
import { withShape } from './shape.js';
import { Snapshot } from './snapshot.js';
import { type StepOptions, advance, checkIdle } from './step.js';
import { Vehicle } from './vehicle.js';
import { type Call, call } from './wire/call.js';

const MOST_WARNINGS = 1000;

/** The size of the last step. */
export interface Statistics {
  awakeBodies: number;
  /** The pairs of colliders that were near each other. */
  pairs: number;
  /** The areas of contact that were solved. */
  contacts: number;
  /** The joints that were solved. */
  joints: number;
  /** The groups of bodies that touch or are joined. */
  islands: number;
}

/** Something that may not be as you meant. */
export interface Warning {
  /** Such as `unevenScale`, `meshReplacedByHull`, `speedCapped` or `notFinite`. */
  kind: string;
  body: Body | undefined;
  message: string;
}

/** The option of adding or removing many bodies. */
export interface BulkOptions {
  /** Whether the sleepers that they touch wake. By default they do. Turn it off for streaming scenery. */
  wake?: boolean;
}

/**
 * A world of bodies. Units are metres, kilograms, seconds and radians, and +Y is up. The same calls give the same bits
 * in every browser, in Node and in Rust.
 *
 * ```js
 * const world = new World();
 * world.addBody({ type: 'static', shape: { type: 'plane' } });
 * const ball = world.addBody({ shape: { type: 'sphere', radius: 0.5 }, position: [0, 5, 0] });
 * world.step();
 * ```
 */
export class World extends Resource {
  /** @internal */
  readonly objects = new Registry(this);
  /** @internal Whether a step with callbacks is running. */
  isStepping = false;
  /** @internal Whether it is a `Physics`'s world, which only that may step or restore. */
  isOwned = false;
  #agedAt = 0;
  #warnings: Warning[] = [];

  constructor(settings?: Settings);
  /** @internal */
  constructor(made: Made);
  constructor(settings: Settings | Made = {}) {
    const json = settings instanceof Made ? '' : toJson('new World', settings);
    super(settings instanceof Made ? settings.id : call('new World').text(json).run().whole(), 'world');
  }

  /** Makes the world of a world file, from its text, its bytes or the parsed object. A body's `index` is its place there. */
  static fromJSON(file: string | Uint8Array | ArrayBuffer | object): World {
    const name = 'World.fromJSON';
    const text = typeof file === 'string' ? file : isPlain(file) ? toJson(name, file) : decodeFile(name, file);
    const world = new World(new Made(call(name).text(text).run().whole()));
    // A snapshot brings back only the objects that there were when it was taken.
    world.bodies();
    world.joints();
    return world;
  }

  /** The text of a world file that holds the world as it is now. Contacts are found afresh when it is loaded. */
  save(): string {
    return call('World.save', this).run().text();
  }

  /** That file as an object, for `JSON.stringify`. That loses the sign of −0, so only `save` keeps every bit. */
  toJSON(): object {
    return JSON.parse(this.save()) as object;
  }

  /** Frees it now, with all that is in it. */
  override dispose(): void {
    if (this.disposed) return;
    this.#checkOwn('World.dispose');
    checkIdle(this, 'World.dispose');
    super.dispose();
  }

  #checkOwn(name: string): void {
    if (!this.isOwned) return;
    throw new DrystoneError(
      'state',
      name,
      '',
      `this world belongs to a Physics; call ${name.replace('World', 'physics')}`,
    );
  }

  /** Its settings. */
  settings(): Required<Settings> & { gravity: Vec3 } {
    const { dynamicMeshStrategy = 'convex' } = this.#givenSettings();
    const results = call('World.settings', this).run();
    return {
      gravity: [results.short(), results.short(), results.short()],
      timeStep: results.short(),
      substeps: results.whole(),
      sleeping: results.boolean(),
      friction: results.short(),
      restitution: results.short(),
      rollingResistance: results.short(),
      density: results.short(),
      maximumSpeed: results.short(),
      maximumAngularSpeed: results.short(),
      minimumHitSpeed: results.short(),
      frictionCombine: results.text() as Combine,
      restitutionCombine: results.text() as Combine,
      dynamicMeshStrategy,
    };
  }

  #givenSettings(): Settings {
    return fromJson(call('World.givenSettings', this).run().text()).settings ?? {};
  }

  /** Changes some of its settings, from the next step and for the bodies that it has too. */
  set(changes: Changes<Settings>): void {
    call('World.set', this);
    checkObject('World.set', 'changes', changes);
    const json = toJson('World.set', { ...this.#givenSettings(), ...defined(changes) });
    call('World.set', this).text(json).run();
  }

  /** Takes exactly one step. */
  step(options?: StepOptions): void {
    this.#checkOwn('World.step');
    advance(this, 'World.step', options);
    this.afterSteps();
  }

  /**
   * Lets some seconds pass: takes the steps that fit, at most 8, and keeps the rest of a step for the next call.
   *
   * @returns That rest as a fraction of a step, by which interpolated poses lie between the last two steps.
   */
  update(seconds: number, options?: StepOptions): number {
    this.#checkOwn('World.update');
    const fraction = advance(this, 'World.update', options, seconds).number();
    this.afterSteps();
    return fraction;
  }

  /** @internal */
  afterSteps(): void {
    const { stepCount } = this;
    if (stepCount !== this.#agedAt) this.objects.age();
    this.#agedAt = stepCount;
  }

  /** The number of steps that it has taken. */
  get stepCount(): number {
    return call('World.stepCount', this).run().count();
  }

  /** The number of bodies, disabled ones too. */
  get bodyCount(): number {
    return call('World.bodyCount', this).run().whole();
  }

  #add<T extends Handle>(name: string, type: HandleType<T>, desc: unknown): T {
    checkObject(name, '', desc);
    return withJson(name, this, desc, (json) => this.objects.read(type, call(name, this).text(json).run()));
  }

  /** Adds a body. Queries find it at once. */
  addBody(desc: BodyDesc): Body {
    return this.#add('World.addBody', Body, desc);
  }

  /** Adds all the bodies, or if one is refused, none. */
  addBodies(descs: readonly BodyDesc[], options?: BulkOptions): Body[] {
    return withJson('World.addBodies', this, descs, (json) =>
      this.objects.readList(Body, putWake(call('World.addBodies', this).text(json), options).run()),
    );
  }

  /** Removes all the bodies with their joints, or if one is stale, none. */
  removeBodies(bodies: readonly Body[], options?: BulkOptions): void {
    const request = putWake(putHandles(call('World.removeBodies', this), bodies, 'bodies', Body, this), options);
    const drawn = bodies.findIndex((body) => 'object' in body);
    if (drawn < 0) return void request.run();
    throw new DrystoneError('state', request.name, `bodies[${drawn}]`, "is an object's body; call its remove");
  }

  /** Adds a joint, and wakes its bodies. */
  addJoint(desc: JointDesc): Joint {
    return addJoint(this, desc);
  }

  /** Adds a character, with a kinematic body of its own. */
  addCharacter(desc: CharacterDesc = {}): Character {
    const name = 'World.addCharacter';
    const finish = (request: Call) => this.objects.read(Character, request.run());
    return withCharacter(name, desc, () => call(name, this), finish);
  }

  /** Gives a dynamic body wheels. `Vehicle.car` and `Vehicle.tank` describe the usual ones. */
  addVehicle(chassis: Body, desc: VehicleDesc): Vehicle {
    const json = toJson('World.addVehicle', desc);
    const request = putHandle(call('World.addVehicle', this), chassis, 'chassis', Body, this);
    return this.objects.read(Vehicle, request.text(json).run());
  }

  /** Makes a body and a joint for each bone of a skeleton. `Ragdoll.humanoid` describes a person. */
  addRagdoll(desc: RagdollDesc): Ragdoll {
    const ragdoll = this.#add('World.addRagdoll', Ragdoll, desc);
    ragdoll.bodies();
    return ragdoll;
  }

  /** Adds water. With no bounds it fills all below its level. */
  addWater(desc: WaterDesc = {}): Water {
    return this.#add('World.addWater', Water, desc);
  }

  /** Adds moving air. */
  addWind(desc: WindDesc): Wind {
    return this.#add('World.addWind', Wind, desc);
  }

  /** Ties two joints together as they stand now. */
  addCoupling(desc: CouplingDesc): Coupling {
    return this.#add('World.addCoupling', Coupling, desc);
  }

  /** Adds a rope over two points. */
  addPulley(desc: PulleyDesc): Pulley {
    checkObject('World.addPulley', '', desc);
    return this.#add('World.addPulley', Pulley, {
      ...desc,
      first: attachment(desc.first),
      second: attachment(desc.second),
    });
  }

  /** Puts a body on a rail. */
  addPath(desc: PathDesc): Path {
    checkObject('World.addPath', '', desc);
    return this.#add('World.addPath', Path, { ...desc, second: attachment(desc.second) });
  }

  /** Pushes the dynamic bodies within reach of a blast at once. Returns each, with its impulse in N·s. */
  explode(blast: Explosion): { body: Body; impulse: Vec3 }[] {
    return explode(this, blast);
  }

  /** Keeps two bodies from colliding, whatever their filters say. */
  excludePair(first: Body, second: Body): void {
    putHandle(
      putHandle(call('World.excludePair', this), first, 'first', Body, this),
      second,
      'second',
      Body,
      this,
    ).run();
  }

  /** Undoes `excludePair`. */
  includePair(first: Body, second: Body): void {
    putHandle(
      putHandle(call('World.includePair', this), first, 'first', Body, this),
      second,
      'second',
      Body,
      this,
    ).run();
  }

  #all<T extends Handle>(name: string, type: HandleType<T>): T[] {
    return this.objects.readList(type, call(name, this).run());
  }

  /** All its bodies, by their `index`. */
  bodies(): Body[] {
    return this.#all('World.bodies', Body);
  }

  /** All its joints, broken ones too. */
  joints(): Joint[] {
    return this.#all('World.joints', Joint);
  }

  /** All its characters. */
  characters(): Character[] {
    return this.#all('World.characters', Character);
  }

  /** All its vehicles. */
  vehicles(): Vehicle[] {
    return this.#all('World.vehicles', Vehicle);
  }

  /** All its ragdolls. */
  ragdolls(): Ragdoll[] {
    return this.#all('World.ragdolls', Ragdoll);
  }

  /** All its volumes of water. */
  waters(): Water[] {
    return this.#all('World.waters', Water);
  }

  /** All its volumes of wind. */
  winds(): Wind[] {
    return this.#all('World.winds', Wind);
  }

  /** All its couplings. */
  couplings(): Coupling[] {
    return this.#all('World.couplings', Coupling);
  }

  /** All its pulleys. */
  pulleys(): Pulley[] {
    return this.#all('World.pulleys', Pulley);
  }

  /** All its paths. */
  paths(): Path[] {
    return this.#all('World.paths', Path);
  }

  /** The first body with this name. It looks at every body, so keep the result. */
  bodyNamed(name: string): Body | undefined {
    return this.objects.readOptional(Body, call('World.bodyNamed', this).text(name, 'name').run());
  }

  /** The first collider with this name. */
  colliderNamed(name: string): Collider | undefined {
    return this.objects.readOptional(Collider, call('World.colliderNamed', this).text(name, 'name').run());
  }

  /** The first joint with this name. */
  jointNamed(name: string): Joint | undefined {
    return this.objects.readOptional(Joint, call('World.jointNamed', this).text(name, 'name').run());
  }

  /** The bodies that must be drawn anew after the last `step`, `update` or `restore`. It can refill an array of yours. */
  moved(out: Body[] = []): Body[] {
    const results = call('World.moved', this).run();
    const count = results.whole();
    for (let index = 0; index < count; index++) out[index] = this.objects.read(Body, results);
    out.length = count;
    return out;
  }

  /** Writes seven numbers for each body: its position and then its rotation, after the last step. */
  readPoses<T extends NumberArray>(bodies: readonly Body[], out: T): T {
    readPoses(this, bodies, out);
    return out;
  }

  /** Writes the 4 × 4 matrix to draw each body with, by columns: its interpolated pose and its scale. */
  readMatrices<T extends NumberArray>(bodies: readonly Body[], out: T): T {
    readMatrices(this, bodies, out);
    return out;
  }

  /** What happened in the steps of the last `step` or `update`, in an order that is the same on every run. */
  events(): PhysicsEvent[] {
    return readEvents(this, call('World.events', this).run());
  }

  /** Every contact as of the last step, those of sleepers too. */
  contacts(): Contact[] {
    return readContacts(this, call('World.contacts', this).run());
  }

  /** Every collider that is inside a sensor, as of the last step. */
  sensorOverlaps(): { sensor: Side; other: Side }[] {
    const results = call('World.sensorOverlaps', this).run();
    return results.list(() => ({ sensor: readSide(this, results), other: readSide(this, results) }));
  }

  /** The first thing that a ray meets. The direction can have any length but 0. */
  castRay(origin: Vec3Like, direction: Vec3Like, options?: CastOptions): Hit | undefined {
    const request = putDirection(call('World.castRay', this).vector(origin, 'origin'), direction);
    return readOptionalHit(this, ask(this, request, KEYS.cast, options));
  }

  /** Where a ray first meets each collider on its way, nearest first. */
  castRayAll(origin: Vec3Like, direction: Vec3Like, options?: CastOptions): Hit[] {
    const request = putDirection(call('World.castRayAll', this).vector(origin, 'origin'), direction);
    return ask(this, request, KEYS.cast, options).list((results) => readHit(this, results));
  }

  /** The first thing that a shape meets as it moves in a straight line. */
  castShape(
    shape: ShapeSource,
    position: Vec3Like,
    direction: Vec3Like,
    options?: CastOptions & ShapeOptions,
  ): Hit | undefined {
    return withShape('World.castShape', shape, (id) => {
      const request = putRotation(call('World.castShape', this).raw(id).vector(position, 'position'), options);
      return readOptionalHit(this, ask(this, putDirection(request, direction), KEYS.castShape, options));
    });
  }

  /** The nearest point of any collider. A point inside a solid is its own nearest point. */
  closestPoint(point: Vec3Like, options?: CastOptions): Hit | undefined {
    return readOptionalHit(
      this,
      ask(this, call('World.closestPoint', this).vector(point, 'point'), KEYS.cast, options),
    );
  }

  #overlaps(request: Call, keys: readonly string[], options: OverlapOptions | undefined): Overlap[] {
    return ask(this, request, keys, options).list((results) => readOverlap(this, results));
  }

  /** The colliders that a shape overlaps. */
  overlapShape(shape: ShapeSource, position: Vec3Like, options?: OverlapOptions & ShapeOptions): Overlap[] {
    return withShape('World.overlapShape', shape, (id) => {
      const request = putRotation(call('World.overlapShape', this).raw(id).vector(position, 'position'), options);
      return this.#overlaps(request, KEYS.overlapShape, options);
    });
  }

  /** The colliders that overlap a box along the axes. It may be flat or infinite. */
  overlapBox(minimum: Vec3Like, maximum: Vec3Like, options?: OverlapOptions): Overlap[] {
    const request = call('World.overlapBox', this).vector(minimum, 'minimum', true).vector(maximum, 'maximum', true);
    return this.#overlaps(request, KEYS.overlap, options);
  }

  /** The solid colliders that hold a point. */
  overlapPoint(point: Vec3Like, options?: OverlapOptions): Overlap[] {
    return this.#overlaps(call('World.overlapPoint', this).vector(point, 'point'), KEYS.overlap, options);
  }

  /**
   * Saves everything, contacts and the time left over too.
   *
   * @param into An earlier snapshot to save over, which reuses its memory.
   */
  snapshot(into?: Snapshot): Snapshot {
    const request = call('World.snapshot', this);
    const snapshot = into ?? new Snapshot(new Made(request.run().whole()));
    if (into) request.raw(idOf(request.name, 'into', into, Snapshot, 'a Snapshot')).run('World.snapshotInto');
    snapshot.saved = { world: this, objects: this.objects.save() };
    return snapshot;
  }

  /** Goes back to a snapshot, of this world or another. The same calls then give the same bits and events. */
  restore(snapshot: Snapshot): void {
    const name = 'World.restore';
    this.#checkOwn(name);
    checkIdle(this, name);
    call(name, this)
      .raw(idOf(name, 'snapshot', snapshot, Snapshot, 'a Snapshot'))
      .run();
    this.objects.restore(snapshot.saved?.world === this ? snapshot.saved.objects : undefined);
  }

  /** A hash of all that the next steps depend on, as the 16 hex digits that `drystone run` prints. */
  stateHash(): string {
    return call('World.stateHash', this).run().hash();
  }

  /** A quicker hash, of the bodies that are awake, for peers to compare in every frame. */
  syncHash(): string {
    return call('World.syncHash', this).run().hash();
  }

  /** The size of the last step. */
  statistics(): Statistics {
    const results = call('World.statistics', this).run();
    const [awakeBodies, pairs, contacts, joints, islands] = Array.from({ length: 5 }, () => results.whole());
    return { awakeBodies, pairs, contacts, joints, islands };
  }

  /** The warnings since the last call, oldest first. */
  takeWarnings(): Warning[] {
    const results = call('World.takeWarnings', this).run();
    const fresh = results.list(() => ({
      kind: results.text(),
      body: this.objects.readOptional(Body, results),
      message: results.text(),
    }));
    return this.#warnings.splice(0).concat(fresh);
  }

  /** @internal Forgets the warnings of one kind. */
  dropWarnings(kind: string): void {
    this.#warnings = this.takeWarnings().filter((warning, at) => warning.kind !== kind && at < MOST_WARNINGS);
  }

  /** Lines that show the world as of the last step, for any renderer. */
  debugLines(options: DebugOptions = {}): DebugLines {
    return debugLines(this, options);
  }
}

function putWake(request: Call, options: BulkOptions = {}): Call {
  checkKeys(request.name, 'options', options, ['wake']);
  return request.boolean(options.wake ?? true, 'wake');
}

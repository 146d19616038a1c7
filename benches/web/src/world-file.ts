// The part of a world file (docs/world-files.md) that the race can give to the other engines.

export type Vector = [number, number, number];
export type Rotation = [number, number, number, number];

export interface Placed {
  position?: Vector;
  rotation?: Rotation;
}

export type Shape =
  | { type: 'box'; size: Vector }
  | { type: 'sphere'; radius: number }
  | { type: 'capsule' | 'cylinder'; radius: number; height: number }
  | { type: 'convex'; points: number[] }
  | { type: 'staticCompound'; children: (Shape & Placed)[] }
  | { type: 'trimesh'; vertices: number[]; indices: number[] }
  | { type: 'heightfield'; heights: number[]; sampleCount: number | [number, number]; scale?: Vector };

export interface FileBody extends Placed {
  shape: Shape | string;
  type?: 'static' | 'kinematic' | 'dynamic';
  velocity?: Vector;
  angularVelocity?: Vector;
  density?: number;
  mass?: number;
  asleep?: boolean;
  collidesWith?: number;
}

export interface FileJoint {
  first: { body: number; position?: Vector };
  second: { body: number; position?: Vector };
  limits?: { axes: number[]; angular?: boolean; minimum?: number; maximum?: number }[];
  drives?: { axis: number; angular?: boolean; velocityTarget?: number; damping?: number; maximumForce?: number }[];
}

export interface WorldFile {
  settings?: { gravity?: Vector; sleeping?: boolean };
  shapes?: Record<string, Shape>;
  bodies: FileBody[];
  joints?: FileJoint[];
}

const SHAPE_FIELDS: Record<Shape['type'], string[]> = {
  box: ['size'],
  sphere: ['radius'],
  capsule: ['radius', 'height'],
  cylinder: ['radius', 'height'],
  convex: ['points'],
  staticCompound: ['children'],
  trimesh: ['vertices', 'indices'],
  heightfield: ['heights', 'sampleCount', 'scale'],
};
const MOTION_FIELDS = ['type', 'position', 'rotation', 'velocity', 'angularVelocity', 'asleep'];

export function refuse(what: string): never {
  throw new Error(`the race cannot give it ${what}`);
}

function allow(what: string, object: object, fields: string[]) {
  const other = Object.keys(object).find((field) => field !== 'name' && !fields.includes(field));
  if (other) refuse(`the field "${other}" of ${what}`);
}

function checkShape(shape: Shape) {
  const fields = SHAPE_FIELDS[shape.type] ?? refuse(`a shape of the type "${shape.type}"`);
  allow('a shape', shape, ['type', 'position', 'rotation', ...fields]);
  if (shape.type === 'box' && !Array.isArray(shape.size)) refuse('a box with one number for its size');
  if (shape.type === 'trimesh' && !shape.indices) refuse('a mesh without indices');
  if (shape.type === 'staticCompound') shape.children.forEach(checkShape);
  else if (Object.values(shape).some((list) => Array.isArray(list) && Array.isArray(list[0]))) refuse('nested lists');
}

function checkBody(body: FileBody) {
  allow('a body', body, ['shape', 'density', 'mass', 'collidesWith', ...MOTION_FIELDS]);
  if (body.collidesWith) refuse('collision layers');
  if (typeof body.shape !== 'string') checkShape(body.shape);
}

function checkJoint(joint: FileJoint) {
  allow('a joint', joint, ['first', 'second', 'limits', 'drives']);
  for (const end of [joint.first, joint.second]) {
    if (typeof end?.body !== 'number') refuse("a joint's end without the index of a body");
    allow("a joint's end", end, ['body', 'position']);
  }
  for (const limit of joint.limits ?? []) allow('a limit', limit, ['axes', 'angular', 'minimum', 'maximum']);
  for (const drive of joint.drives ?? []) {
    allow('a drive', drive, ['axis', 'angular', 'velocityTarget', 'damping', 'maximumForce']);
  }
}

/** Refuses any other field, since an engine that ignored it would run another scene. */
export function parseWorldFile(text: string): WorldFile {
  const file = JSON.parse(text) as WorldFile;
  allow('a world', file, ['version', 'settings', 'shapes', 'bodies', 'joints']);
  allow('the settings', file.settings ?? {}, ['gravity', 'sleeping']);
  Object.values(file.shapes ?? {}).forEach(checkShape);
  file.bodies.forEach(checkBody);
  file.joints?.forEach(checkJoint);
  return file;
}

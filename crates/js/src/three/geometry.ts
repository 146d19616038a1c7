// From three's geometries to the engine's.

import {
  BoxGeometry,
  type BufferAttribute,
  type BufferGeometry,
  CapsuleGeometry,
  CircleGeometry,
  CylinderGeometry,
  type InterleavedBufferAttribute,
  type Matrix4,
  PlaneGeometry,
  RingGeometry,
  SphereGeometry,
  TorusGeometry,
} from 'three';
import type { Call } from '../wire/call.js';

/** In the order of `wasm/calls/scene.rs`. */
const KINDS = ['box', 'sphere', 'capsule', 'cylinder', 'plane', 'circle', 'ring', 'torus', 'mesh', 'like'] as const;

/** A geometry that is just what its parameters say. */
export interface Primitive {
  kind: (typeof KINDS)[number];
  sizes: number[];
  /** Whether three has its axis along Z, where the engine has it along Y. */
  isTurned: boolean;
}

/** With fewer sides than this, a cylinder is meant as a prism, and a sphere as a polyhedron. */
const FEWEST_ROUND_SIDES = 8;
/** The share by which the factors of an even scale may differ. */
const EVEN_SCALE = 1e-3;
const TURN = 2 * Math.PI;

type Attribute = BufferAttribute | InterleavedBufferAttribute;
type Parameters = Record<string, number>;

/** The primitive that a geometry's parameters name, and a geometry made afresh from them. */
function named(type: string, p: Parameters): [Primitive, () => BufferGeometry] | undefined {
  const upright = (kind: Primitive['kind'], ...sizes: number[]) => ({ kind, sizes, isTurned: false });
  const turned = (kind: Primitive['kind'], ...sizes: number[]) => ({ kind, sizes, isTurned: true });
  const sides = p.radialSegments ?? p.segments ?? p.thetaSegments;
  if (type !== 'TorusGeometry' && sides < FEWEST_ROUND_SIDES) return undefined;
  // Each is made again whole and closed, so a partial arc or an open tube does not match it.
  switch (type) {
    case 'BoxGeometry':
      return [
        upright('box', p.width, p.height, p.depth),
        () => new BoxGeometry(p.width, p.height, p.depth, p.widthSegments, p.heightSegments, p.depthSegments),
      ];
    case 'SphereGeometry':
      if (p.widthSegments < FEWEST_ROUND_SIDES) return undefined;
      return [
        upright('sphere', p.radius),
        () => new SphereGeometry(p.radius, p.widthSegments, p.heightSegments, p.phiStart),
      ];
    case 'CapsuleGeometry':
      return [
        upright('capsule', p.radius, p.height),
        () => new CapsuleGeometry(p.radius, p.height, p.capSegments, sides, p.heightSegments),
      ];
    case 'CylinderGeometry':
    case 'ConeGeometry': {
      const [top, bottom] = [p.radiusTop ?? 0, p.radiusBottom ?? p.radius];
      return [
        upright('cylinder', top, bottom, p.height),
        () => new CylinderGeometry(top, bottom, p.height, sides, p.heightSegments, false, p.thetaStart),
      ];
    }
    case 'PlaneGeometry':
      return [
        turned('plane', p.width, p.height),
        () => new PlaneGeometry(p.width, p.height, p.widthSegments, p.heightSegments),
      ];
    case 'CircleGeometry':
      return [turned('circle', p.radius), () => new CircleGeometry(p.radius, sides, p.thetaStart)];
    case 'RingGeometry':
      return [
        turned('ring', p.innerRadius, p.outerRadius),
        () => new RingGeometry(p.innerRadius, p.outerRadius, sides, p.phiSegments, p.thetaStart),
      ];
    case 'TorusGeometry':
      if (p.tubularSegments < FEWEST_ROUND_SIDES) return undefined;
      return [
        turned('torus', p.radius, p.tube),
        () => new TorusGeometry(p.radius, p.tube, sides, p.tubularSegments, TURN),
      ];
    default:
      return undefined;
  }
}

function hasSameVertices(first: Attribute, second: Attribute): boolean {
  if (first.count !== second.count) return false;
  for (let at = 0; at < first.count; at++) {
    if (
      first.getX(at) !== second.getX(at) ||
      first.getY(at) !== second.getY(at) ||
      first.getZ(at) !== second.getZ(at)
    ) {
      return false;
    }
  }
  return true;
}

/** Parameters go stale when a geometry is translated, turned or displaced, so they count only if they give its vertices. */
export function primitiveOf(geometry: BufferGeometry): Primitive | undefined {
  const { parameters } = geometry as { parameters?: Parameters };
  const found = parameters && named(geometry.type, parameters);
  // A size of 0 or less draws something flat or inside out, which its triangles describe.
  if (!found || found[0].sizes.some((size) => size < 0) || (found[0].kind === 'box' && found[0].sizes.includes(0)))
    return undefined;
  return hasSameVertices(geometry.getAttribute('position'), found[1]().getAttribute('position')) ? found[0] : undefined;
}

/** Whether a primitive keeps its form under a transform. The engine has no ellipsoid, and makes a torus of balls. */
export function suits({ kind }: Primitive, transform: Matrix4): boolean {
  if (kind !== 'sphere' && kind !== 'capsule' && kind !== 'torus') return true;
  // A matrix stretches evenly just when its largest factor is the cube root of its determinant.
  return transform.getMaxScaleOnAxis() <= (1 + EVEN_SCALE) * Math.cbrt(Math.abs(transform.determinant()));
}

/** Says which vertices and indices a geometry has, so that a change is noticed. */
export function revisionOf(geometry: BufferGeometry): string {
  const position = geometry.getAttribute('position');
  const { version } = 'data' in position ? position.data : position;
  const { start, count } = geometry.drawRange;
  return [version, position.count, geometry.index?.version, geometry.index?.count, start, count].join();
}

/** The corners of the triangles that are drawn, as a range of the index or else of the vertices. */
function drawn(geometry: BufferGeometry): { start: number; count: number } {
  const total = (geometry.index ?? geometry.getAttribute('position')).count;
  const start = Math.min(geometry.drawRange.start, total);
  return { start, count: 3 * Math.floor(Math.min(geometry.drawRange.count, total - start) / 3) };
}

export function hasTriangles(geometry: BufferGeometry): boolean {
  return geometry.hasAttribute('position') && drawn(geometry).count > 0;
}

/** Whether a grid of heights faces along Z, as a `PlaneGeometry` does until it is turned. */
export function facesZ(geometry: BufferGeometry): boolean {
  const position = geometry.getAttribute('position');
  const { start, count } = drawn(geometry);
  let [alongY, alongZ] = [0, 0];
  for (let at = start; at < start + count; at += 3) {
    const [a, b, c] = [at, at + 1, at + 2].map((corner) => geometry.index?.getX(corner) ?? corner);
    const [x, y, z] = [0, 1, 2].map((axis) =>
      [b, c].map((vertex) => position.getComponent(vertex, axis) - position.getComponent(a, axis)),
    );
    alongY += z[0] * x[1] - x[0] * z[1];
    alongZ += x[0] * y[1] - y[0] * x[1];
  }
  return Math.abs(alongZ) > Math.abs(alongY);
}

export function putPrimitive(request: Call, { kind, sizes }: Primitive): Call {
  request.choice(kind, 'geometry', KINDS);
  for (const size of sizes) request.number(size, 'geometry.parameters');
  return request;
}

/** The geometry of another node. */
export function putLike(request: Call, node: { index: number; generation: number }): Call {
  return request.choice('like', 'geometry', KINDS).raw(node.index).raw(node.generation);
}

/**
 * Attributes may be interleaved or quantised, which their getters undo. `isTurned` turns +Z to +Y, and
 * `isFlipped` swaps the front and the back.
 */
export function putMesh(request: Call, geometry: BufferGeometry, isTurned: boolean, isFlipped = false): Call {
  const position = geometry.getAttribute('position');
  const { module } = request.choice('mesh', 'geometry', KINDS);
  let to = request.reserve(3 * position.count);
  for (let at = 0; at < position.count; at++) {
    module.doubles[to++] = position.getX(at);
    module.doubles[to++] = isTurned ? position.getZ(at) : position.getY(at);
    module.doubles[to++] = isTurned ? -position.getY(at) : position.getZ(at);
  }
  const { start, count } = drawn(geometry);
  to = request.reserve(count);
  for (let corner = 0; corner < count; corner++) {
    const at = start + (isFlipped ? corner + 2 - 2 * (corner % 3) : corner);
    module.doubles[to++] = geometry.index?.getX(at) ?? at;
  }
  return request;
}

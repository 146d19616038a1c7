// The colours and the small builders that the scenes share.

import type { Vec3 } from 'drystone';
import type { Physics } from 'drystone/three';
import {
  BoxGeometry,
  type BufferGeometry,
  CanvasTexture,
  Color,
  type ColorRepresentation,
  InstancedMesh,
  Mesh,
  MeshStandardMaterial,
  Object3D,
  PlaneGeometry,
  RepeatWrapping,
  SRGBColorSpace,
} from 'three';
import { RoundedBoxGeometry } from 'three/addons/geometries/RoundedBoxGeometry.js';
import type { Demo } from './demo';

export const COLORS = {
  clay: '#d9674a',
  amber: '#ee9f4d',
  gold: '#f4cb63',
  moss: '#86ad5c',
  pine: '#3f7d5c',
  teal: '#2f9e9b',
  blue: '#3f7cc0',
  ink: '#2b3648',
  chalk: '#f4efe4',
  sand: '#dbcfb6',
  stone: '#a9a49c',
  wood: '#b57f4f',
};
export const ACCENTS = [COLORS.clay, COLORS.teal, COLORS.gold, COLORS.blue, COLORS.amber, COLORS.moss];

/** The part of a `Demo` that is the same for every scene that is built on a `Physics`. */
export function basics(physics: Physics, root: Object3D): Pick<Demo, 'simulation' | 'world' | 'root' | 'bodyOf'> {
  return { simulation: physics, world: physics.world, root, bodyOf: (hit) => physics.bodyOf(hit) };
}

/** A number from 0 to 1 that looks random, and is the same on every visit. */
export function scatter(seed: number): number {
  let bits = Math.imul(seed + 1, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  return ((bits ^ (bits >>> 13)) >>> 0) / 2 ** 32;
}

/** The colour at a place from 0 to 1 along a gradient. */
export function blend(stops: readonly string[], place: number): Color {
  const along = Math.min(Math.max(place, 0), 0.9999) * (stops.length - 1);
  const index = Math.floor(along);
  return new Color(stops[index]).lerp(new Color(stops[index + 1]), along - index);
}

export function paint(color: ColorRepresentation, flatShading = false): MeshStandardMaterial {
  return new MeshStandardMaterial({ color, roughness: 0.7, flatShading });
}

/** Adds a mesh that casts and takes shadows to a parent. */
export function put(
  parent: Object3D,
  geometry: BufferGeometry,
  color: ColorRepresentation,
  position: Vec3 = [0, 0, 0],
) {
  const mesh = new Mesh(geometry, paint(color));
  mesh.position.set(...position);
  mesh.castShadow = mesh.receiveShadow = true;
  parent.add(mesh);
  return mesh;
}

export function putBox(parent: Object3D, size: Vec3, color: ColorRepresentation, position?: Vec3) {
  return put(parent, new BoxGeometry(...size), color, position);
}

/** A box with bevelled edges, which catch the light. Give its body a plain box as its `shape`. */
export function bevelled(size: Vec3): BufferGeometry {
  return new RoundedBoxGeometry(...size, 1, 0.08 * Math.min(...size));
}

export interface Placement {
  position: Vec3;
  color: ColorRepresentation;
  /** About +Y, in radians. */
  turn?: number;
  scale?: number;
}

/** Adds an `InstancedMesh` to a parent. */
export function putMany(parent: Object3D, geometry: BufferGeometry, placements: readonly Placement[]) {
  const mesh = new InstancedMesh(geometry, paint('white'), placements.length);
  const pose = new Object3D();
  for (const [index, { position, color, turn = 0, scale = 1 }] of placements.entries()) {
    pose.position.set(...position);
    pose.rotation.y = turn;
    pose.scale.setScalar(scale);
    pose.updateMatrix();
    mesh.setMatrixAt(index, pose.matrix);
    mesh.setColorAt(index, new Color(color));
  }
  mesh.castShadow = mesh.receiveShadow = true;
  parent.add(mesh);
  return mesh;
}

/** Adds a pyramid of crates, whose bottom row stands at a point and runs along X. */
export function addCrates(physics: Physics, root: Object3D, [x, y, z]: Vec3, rows: number, side: number, mass: number) {
  const crates: Placement[] = [];
  for (let row = 0; row < rows; row++) {
    for (let at = row; at < rows; at++) {
      const across = 1.08 * side * (at - (rows - 1 + row) / 2);
      crates.push({
        position: [x + across, y + side * (row + 0.5), z],
        color: blend([COLORS.clay, COLORS.amber, COLORS.gold], row / (rows - 1)),
      });
    }
  }
  physics.addInstances(putMany(root, bevelled([side, side, side]), crates), {
    shape: { type: 'box', size: side },
    mass,
  });
}

/** Adds level ground without end, with faint tiles that show scale and motion. */
export function addFloor(physics: Physics, root: Object3D, color: ColorRepresentation = COLORS.sand): void {
  const canvas = Object.assign(document.createElement('canvas'), { width: 128, height: 128 });
  const pen = canvas.getContext('2d') as CanvasRenderingContext2D;
  pen.fillStyle = '#ececec';
  pen.fillRect(0, 0, 128, 128);
  pen.fillStyle = '#fff';
  pen.fillRect(1, 1, 126, 126);
  const map = Object.assign(new CanvasTexture(canvas), {
    wrapS: RepeatWrapping,
    wrapT: RepeatWrapping,
    anisotropy: 4,
    colorSpace: SRGBColorSpace,
  });
  map.repeat.setScalar(400);

  const floor = put(root, new PlaneGeometry(800, 800, 20, 20).rotateX(-Math.PI / 2), color);
  Object.assign(floor.material, { map, roughness: 1 });
  floor.castShadow = false;
  physics.add(floor, { shape: { type: 'plane' } });
}

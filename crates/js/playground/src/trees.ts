import type { Vec3 } from 'drystone';
import type { Physics } from 'drystone/three';
import { ConeGeometry, CylinderGeometry, type Object3D } from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { COLORS, blend, putMany, scatter } from './kit';

/** Plants pines, of which only the trunks are solid. */
export function addTrees(physics: Physics, root: Object3D, places: readonly Vec3[], size = 1): void {
  const trees = places.map((position, index) => ({
    position,
    scale: size * (0.7 + 0.7 * scatter(index)),
    turn: index,
  }));
  const tiers = [0, 1, 2].map((tier) => new ConeGeometry(1.7 - 0.4 * tier, 2.4, 7).translate(0, 2.7 + 1.15 * tier, 0));
  const crowns = trees.map((tree, index) => ({ ...tree, color: blend([COLORS.pine, '#6a9a52'], scatter(index + 99)) }));
  putMany(root, mergeGeometries(tiers), crowns).material.flatShading = true;

  const trunks = trees.map((tree) => ({ ...tree, color: '#7a5638' }));
  physics.addInstances(putMany(root, new CylinderGeometry(0.25, 0.3, 4, 6), trunks), { type: 'static' });
}

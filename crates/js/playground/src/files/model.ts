import { Physics } from 'drystone/three';
import { Box3, Group, Light, MathUtils, Mesh, MeshStandardMaterial, type Object3D, Vector3 } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import type { Demo } from '../demo';
import { addFloor, basics, scatter } from '../kit';

/** The length of a model's longest side once it is scaled, in metres. */
const SIZE = 2;

/** Drops copies of a model on a floor. Each is one body, with a convex hull for each of its meshes. */
export function modelDemo(name: string, model: Object3D): Demo {
  const { meshes, vertices } = prepare(model);
  if (meshes === 0) throw new Error('it has no meshes.');
  const bounds = new Box3().setFromObject(model, true);
  const scale = SIZE / Math.max(...bounds.getSize(new Vector3()));
  if (!(scale > 0 && scale < Infinity)) throw new Error('its meshes have no size, or one that is not finite.');

  const physics = new Physics({ restitution: 0.15, rollingResistance: 0.02 });
  const root = new Group();
  const copies = MathUtils.clamp(Math.floor(Math.min(200 / meshes, 500_000 / vertices)), 1, 8);
  try {
    addFloor(physics, root);
    for (let at = 0; at < copies; at++) {
      const centred = new Group().add(clone(model));
      centred.scale.setScalar(scale);
      bounds.getCenter(centred.position).multiplyScalar(-scale);
      const copy = new Group().add(centred);
      copy.position.set(1.9 * Math.sin(2.4 * at), 2 + 1.5 * at, 1.9 * Math.cos(2.4 * at));
      copy.rotation.set(scatter(at) - 0.5, at, 0.3);
      root.add(copy);
      physics.add(copy, { mass: 50 });
    }
  } catch (error) {
    physics.dispose();
    throw error;
  }
  return {
    ...basics(physics, root),
    view: { from: [6, 5, 10], at: [0, 1.3, 0], reach: 12 },
    hint: `${name}, as one body of ${SIZE} m. Drag it around.`,
  };
}

/** Suits a model to the playground's light, and measures it. */
function prepare(model: Object3D): { meshes: number; vertices: number } {
  const size = { meshes: 0, vertices: 0 };
  model.traverse((object) => {
    if (object instanceof Light) object.visible = false;
    if (!(object instanceof Mesh)) return;
    const { geometry, material } = object as Mesh;
    object.castShadow = object.receiveShadow = true;
    // With no surroundings to reflect, pure metal would be black.
    if (material instanceof MeshStandardMaterial) material.metalness = Math.min(material.metalness, 0.3);
    size.meshes++;
    size.vertices += geometry.getAttribute('position')?.count ?? 0;
  });
  return size;
}

import { BufferAttribute, BufferGeometry, Color, DynamicDrawUsage, LineBasicMaterial, LineSegments } from 'three';
import { type DebugOptions, LINE_WIDTH, rawLines } from '../debug.js';
import type { ShapeSource } from '../desc/shape.js';
import { wrongType } from '../error.js';
import { Shape } from '../shape.js';
import { World } from '../world.js';

/**
 * Lines that show what physics sees: shapes by their bodies' type and sleep, contacts and joints. Add it to the top of
 * your scene, and call its `update` in each frame. A raycast passes through it.
 */
export class DebugView extends LineSegments<BufferGeometry, LineBasicMaterial> {
  /** What it shows. */
  options: DebugOptions;
  readonly #world: World;

  constructor(source: World | { world: World }, options: DebugOptions = {}) {
    super(new BufferGeometry(), new LineBasicMaterial({ vertexColors: true, toneMapped: false, fog: false }));
    this.#world = source instanceof World ? source : source?.world;
    if (!(this.#world instanceof World)) throw wrongType('new DebugView', 'source', 'a Physics or a World', source);
    this.options = options;
    this.frustumCulled = false;
    this.#reserve(0);
  }

  /** Draws the world as of its last step. It costs nothing while the view is not `visible`. */
  update(): void {
    if (!this.visible) return;
    const lines = rawLines(this.#world, this.options);
    const count = lines.length / LINE_WIDTH;
    if (2 * count > this.geometry.getAttribute('position').count) this.#reserve(3 * count);
    const [position, color] = ['position', 'color'].map((name) => this.geometry.getAttribute(name) as BufferAttribute);
    const linear = new Color();
    let hex = -1;
    for (let line = 0; line < count; line++) {
      if (hex !== lines[LINE_WIDTH * line + 6]) linear.setHex((hex = lines[LINE_WIDTH * line + 6]));
      for (let part = 0; part < 6; part++) position.array[6 * line + part] = lines[LINE_WIDTH * line + part];
      color.setXYZ(2 * line, linear.r, linear.g, linear.b).setXYZ(2 * line + 1, linear.r, linear.g, linear.b);
    }
    this.geometry.setDrawRange(0, 2 * count);
    for (const attribute of count > 0 ? [position, color] : []) {
      attribute.clearUpdateRanges();
      attribute.addUpdateRange(0, 6 * count);
      attribute.needsUpdate = true;
    }
  }

  #reserve(vertices: number): void {
    // A buffer on the GPU cannot grow, so the old ones are let go.
    this.geometry.dispose();
    for (const name of ['position', 'color']) {
      this.geometry.setAttribute(
        name,
        new BufferAttribute(new Float32Array(3 * vertices), 3).setUsage(DynamicDrawUsage),
      );
    }
  }

  override raycast(): void {}

  /** Another view of the same world. */
  override clone(): this {
    return new DebugView(this.#world, { ...this.options }) as this;
  }

  /** Frees its buffers on the GPU. */
  override dispose(): void {
    this.geometry.dispose();
    this.material.dispose();
  }
}

/**
 * A geometry that draws a shape. For terrain, its triangles are just those that things collide with. Its normals are
 * smooth, so draw a shape that has edges with `flatShading`.
 */
export function shapeGeometry(source: ShapeSource): BufferGeometry {
  const shape = source instanceof Shape ? source : new Shape(source);
  const { vertices, indices } = shape.mesh();
  if (shape !== source) shape.dispose();
  const geometry = new BufferGeometry().setAttribute('position', new BufferAttribute(vertices, 3));
  geometry.setIndex(new BufferAttribute(indices, 1)).computeVertexNormals();
  return geometry;
}

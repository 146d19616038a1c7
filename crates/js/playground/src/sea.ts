import type { Vec3, Water } from 'drystone';
import { BufferAttribute, Color, MathUtils, Mesh, MeshStandardMaterial, PlaneGeometry } from 'three';

const CELLS = 100;
const TROUGH = new Color('#176fa3');
const CREST = new Color('#4cc3d4');

/** The surface of some water. It asks the engine for each height, so it is just the surface that bodies float on. */
export class Sea extends Mesh<PlaneGeometry, MeshStandardMaterial> {
  readonly #water: Water;
  readonly #level: number;
  readonly #top: number;
  readonly #swell: number;
  #time: number | undefined;

  /** It is finest within `reach` metres of `center`, and goes on to the horizon or the water's bounds. */
  constructor(water: Water, center: Vec3, reach: number) {
    super(
      new PlaneGeometry(2, 2, CELLS, CELLS).rotateX(-Math.PI / 2),
      new MeshStandardMaterial({
        vertexColors: true,
        flatShading: true,
        roughness: 0.55,
        transparent: true,
        opacity: 0.94,
      }),
    );
    const { level = 0, waves = [], minimum, maximum } = water.desc();
    const low = (minimum ?? [-Infinity, -Infinity, -Infinity]) as Vec3;
    const high = (maximum ?? [Infinity, Infinity, Infinity]) as Vec3;
    this.#water = water;
    this.#level = level;
    this.#top = high[1];
    this.#swell = waves.reduce((sum, { amplitude }) => sum + amplitude, 0.01);

    const { position } = this.geometry.attributes;
    for (let at = 0; at < position.count; at++) {
      for (const axis of [0, 2]) {
        const even = position.getComponent(at, axis);
        const spread = center[axis] + reach * (2 * even + 10 * even ** 9);
        position.setComponent(at, axis, MathUtils.clamp(spread, low[axis], high[axis]));
      }
    }
    this.geometry.setAttribute('color', new BufferAttribute(new Float32Array(3 * position.count), 3));
    this.receiveShadow = true;
    this.frustumCulled = false;
  }

  update(): void {
    const { time } = this.#water;
    if (time === this.#time) return;
    this.#time = time;
    const { position, color } = this.geometry.attributes;
    const point: Vec3 = [0, this.#level, 0];
    const tint = new Color();
    for (let at = 0; at < position.count; at++) {
      point[0] = position.getX(at);
      point[2] = position.getZ(at);
      const rise = this.#water.depthAt(point);
      position.setY(at, Math.min(this.#level + rise, this.#top));
      tint.lerpColors(TROUGH, CREST, MathUtils.smoothstep(rise, -this.#swell, 1.5 * this.#swell));
      color.setXYZ(at, tint.r, tint.g, tint.b);
    }
    position.needsUpdate = color.needsUpdate = true;
  }

  /** The pointer reaches through it, to what floats or has sunk. */
  override raycast(): void {}
}

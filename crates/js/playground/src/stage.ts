import {
  BackSide,
  Color,
  DirectionalLight,
  Float32BufferAttribute,
  Fog,
  Group,
  HemisphereLight,
  InstancedMesh,
  Mesh,
  MeshBasicMaterial,
  NeutralToneMapping,
  type Object3D,
  Scene,
  SphereGeometry,
  Texture,
  Vector3,
  WebGLRenderer,
} from 'three';
import type { View } from './demo';
import { Rig } from './rig';

const HORIZON = new Color('#e3edf2');
const ZENITH = new Color('#5d9fdc');
const TOWARD_SUN = new Vector3(-0.42, 0.68, 0.6).normalize();
const SHADOW_TEXELS = 2048;

/** The renderer, the camera, the light and the sky, which all scenes share. */
export class Stage {
  readonly scene = new Scene();
  readonly rig: Rig;
  /** Whether the picture must be drawn again. */
  isStale = true;
  readonly #renderer: WebGLRenderer;
  readonly #content = new Group();
  readonly #sun = new DirectionalLight('#fff3e0', 2.8);
  readonly #sky = makeSky();
  readonly #fog = new Fog(HORIZON);

  constructor(
    readonly canvas: HTMLCanvasElement,
    context: WebGL2RenderingContext,
  ) {
    this.#renderer = new WebGLRenderer({ canvas, context });
    this.#renderer.toneMapping = NeutralToneMapping;
    this.#renderer.shadowMap.enabled = true;
    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.setScalar(SHADOW_TEXELS);
    this.#sun.shadow.radius = 2;
    this.scene.fog = this.#fog;
    this.scene.add(
      this.#content,
      this.#sky,
      this.#sun,
      this.#sun.target,
      new HemisphereLight('#d5e6ff', '#e0cdb4', 1.9),
    );

    this.rig = new Rig(canvas);
    this.rig.orbit.addEventListener('change', () => (this.isStale = true));
    canvas.addEventListener('webglcontextrestored', () => (this.isStale = true));
    addEventListener('resize', () => this.#resize());
    this.#resize();
  }

  show(view: View, ...objects: Object3D[]): void {
    const { reach } = view;
    this.#content.clear().add(...objects);
    this.rig.frame(view);
    this.#fog.near = 2.5 * reach;
    this.#fog.far = 10 * reach;
    this.#sky.scale.setScalar(30 * reach);
    const { shadow } = this.#sun;
    Object.assign(shadow.camera, { left: -reach, right: reach, bottom: -reach, top: reach, near: 0, far: 6 * reach });
    shadow.camera.updateProjectionMatrix();
    shadow.normalBias = (3 * reach) / SHADOW_TEXELS;
  }

  /** @param isDim Darkens the meshes, so that debug lines stand out from them. */
  render(isDim: boolean): void {
    this.#placeSun();
    this.#sky.position.copy(this.rig.camera.position);
    this.#renderer.toneMappingExposure = isDim ? 0.2 : 1;
    this.#renderer.render(this.scene, this.rig.camera);
    this.isStale = false;
  }

  /** The shadows go with the camera by whole texels, or else their edges would crawl. */
  #placeSun(): void {
    const { position, target, shadow } = this.#sun;
    const reach = shadow.camera.right;
    const texel = (2 * reach) / SHADOW_TEXELS;
    const turn = shadow.camera.quaternion;
    target.position.copy(this.rig.orbit.target).applyQuaternion(turn.clone().invert());
    target.position.divideScalar(texel).round().multiplyScalar(texel).applyQuaternion(turn);
    position.copy(target.position).addScaledVector(TOWARD_SUN, 3 * reach);
  }

  #resize(): void {
    const [width, height] = [Math.max(this.canvas.clientWidth, 1), Math.max(this.canvas.clientHeight, 1)];
    this.#renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    this.rig.setAspect(width / height);
    this.isStale = true;
  }
}

/** A dome that has the fog's colour at the horizon, so that the ground fades into it. */
function makeSky(): Mesh {
  const geometry = new SphereGeometry(1, 16, 48);
  const { position } = geometry.attributes;
  const colors = Array.from({ length: position.count }, (_, at) =>
    HORIZON.clone()
      .lerp(ZENITH, 1 - Math.exp(-6 * Math.max(position.getY(at), 0)))
      .toArray(),
  );
  geometry.setAttribute('color', new Float32BufferAttribute(colors.flat(), 3));
  return new Mesh(
    geometry,
    new MeshBasicMaterial({ vertexColors: true, side: BackSide, fog: false, toneMapped: false, depthWrite: false }),
  );
}

/** Frees what some objects hold on the GPU. */
export function disposeObjects(root: Object3D): void {
  root.traverse((object) => {
    const { geometry, material = [] } = object as Partial<Mesh>;
    geometry?.dispose();
    for (const each of [material].flat()) {
      for (const value of Object.values(each)) if (value instanceof Texture) value.dispose();
      each.dispose();
    }
    if (object instanceof InstancedMesh) object.dispose();
  });
}

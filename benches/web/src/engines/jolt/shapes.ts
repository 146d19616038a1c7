// Shapes in Jolt. Boxes, cylinders and hulls keep the rounded edges that Jolt gives them by default, which spare it
// most searches for a depth of penetration.

import { gridSize, IDENTITY, ORIGIN } from '../../scene.js';
import { refuse, type Shape, type Vector } from '../../world-file.js';
import { Jolt, Temporaries, type Types } from './module.js';

/** In metres. Jolt lessens it for a shape that is too thin. */
const CONVEX_RADIUS = 0.05;

function triples(list: number[]): Vector[] {
  return Array.from({ length: list.length / 3 }, (_, at) => list.slice(3 * at, 3 * at + 3) as Vector);
}

function describe(shape: Shape, temporaries: Temporaries): Types.ShapeSettings {
  switch (shape.type) {
    case 'box':
      return new Jolt.BoxShapeSettings(temporaries.vector(shape.size.map((side) => side / 2) as Vector), CONVEX_RADIUS);
    case 'sphere':
      return new Jolt.SphereShapeSettings(shape.radius);
    case 'capsule':
      return new Jolt.CapsuleShapeSettings(shape.height / 2, shape.radius);
    case 'cylinder':
      return new Jolt.CylinderShapeSettings(shape.height / 2, shape.radius, CONVEX_RADIUS);
    case 'convex': {
      const hull = new Jolt.ConvexHullShapeSettings();
      hull.mMaxConvexRadius = CONVEX_RADIUS;
      for (const point of triples(shape.points)) hull.mPoints.push_back(temporaries.vector(point));
      return hull;
    }
    case 'staticCompound': {
      const compound = new Jolt.StaticCompoundShapeSettings();
      for (const child of shape.children) {
        const { position = ORIGIN, rotation = IDENTITY } = child;
        // The compound takes over the child's settings.
        const settings = describe(child, temporaries);
        compound.AddShapeShapeSettings(temporaries.vector(position), temporaries.rotation(rotation), settings, 0);
      }
      return compound;
    }
    case 'trimesh': {
      const [vertices, triangles] = [new Jolt.VertexList(), new Jolt.IndexedTriangleList()];
      for (const point of triples(shape.vertices)) vertices.push_back(temporaries.keep(new Jolt.Float3(...point)));
      for (const corners of triples(shape.indices)) {
        triangles.push_back(temporaries.keep(new Jolt.IndexedTriangle(...corners, 0)));
      }
      const materials = temporaries.keep(new Jolt.PhysicsMaterialList());
      return new Jolt.MeshShapeSettings(temporaries.keep(vertices), temporaries.keep(triangles), materials);
    }
    case 'heightfield': {
      const [columns, rows] = gridSize(shape.sampleCount);
      const scale = shape.scale ?? [1, 1, 1];
      if (columns !== rows) refuse('a heightfield that is not square');
      const field = new Jolt.HeightFieldShapeSettings();
      field.mSampleCount = columns;
      field.mScale = temporaries.vector(scale);
      field.mOffset = temporaries.vector([(scale[0] * (1 - columns)) / 2, 0, (scale[2] * (1 - rows)) / 2]);
      for (const height of shape.heights) field.mHeightSamples.push_back(height);
      return field;
    }
  }
}

/** The caller must release it. */
export function buildShape(shape: Shape): Types.Shape {
  return Temporaries.during((temporaries) => {
    const result = temporaries.keep(describe(shape, temporaries)).Create();
    if (result.HasError()) throw new Error(result.GetError().c_str());
    const built = result.Get();
    built.AddRef();
    result.Clear();
    return built;
  });
}

//! A course's forms as Jolt's shapes. Boxes, cylinders and hulls keep the rounded edges that Jolt gives them by
//! default, which spare it most searches for a depth of penetration.

use drystone::glam::Vec3;
use drystone_benches::Form;
use oxijolt_sys::*;

use super::{quaternion, vector};

/// The radius of a rounded edge, in metres. Jolt lessens it for a shape that is too thin.
const CONVEX_RADIUS: f32 = JPH_DEFAULT_CONVEX_RADIUS as f32;

/// In kg/m³: what Jolt gives a shape unless told otherwise.
const DEFAULT_DENSITY: f32 = 1000.0;

/// One counted reference to a shape. A body or a compound holds its own.
pub struct Shape(pub *mut JPH_Shape);

impl Shape {
    /// Jolt must have been initialised.
    pub fn new(form: &Form) -> Self {
        let vectors = |points: &[Vec3]| points.iter().copied().map(vector).collect::<Vec<_>>();
        // SAFETY: each buffer outlives the call that copies it and has the length that goes with it. Settings are
        // released once, after their last use, and each cast is to a base class.
        unsafe {
            let finish = |shape: *mut JPH_Shape, settings: *mut JPH_ShapeSettings| {
                JPH_ShapeSettings_Destroy(settings);
                shape
            };
            let shape = match form {
                &Form::Cuboid(size) => JPH_BoxShape_Create(&vector(0.5 * size), CONVEX_RADIUS).cast(),
                &Form::Sphere(radius) => JPH_SphereShape_Create(radius).cast(),
                &Form::Capsule(radius, length) => JPH_CapsuleShape_Create(0.5 * length, radius).cast(),
                &Form::Cylinder(radius, height) => {
                    let settings = JPH_CylinderShapeSettings_Create(0.5 * height, radius, CONVEX_RADIUS);
                    finish(JPH_CylinderShapeSettings_CreateShape(settings).cast(), settings.cast())
                }
                Form::Hull(points) => {
                    let points = vectors(points);
                    let settings =
                        JPH_ConvexHullShapeSettings_Create(points.as_ptr(), points.len() as u32, CONVEX_RADIUS);
                    finish(JPH_ConvexHullShapeSettings_CreateShape(settings).cast(), settings.cast())
                }
                Form::Cuboids(parts) => {
                    let settings = JPH_StaticCompoundShapeSettings_Create();
                    for &(pose, size) in parts {
                        let (position, rotation) = (vector(pose.position), quaternion(pose.rotation));
                        let part = Self::new(&Form::Cuboid(size));
                        JPH_CompoundShapeSettings_AddShape2(settings.cast(), &position, &rotation, part.0, 0);
                    }
                    finish(JPH_StaticCompoundShape_Create(settings).cast(), settings.cast())
                }
                &Form::Field(side, spacing, ref heights) => {
                    assert_eq!(heights.len(), side * side);
                    let corner = vector(Vec3::new(-0.5, 0.0, -0.5) * spacing * (side - 1) as f32);
                    let (scale, materials) = (vector(Vec3::new(spacing, 1.0, spacing)), std::ptr::null());
                    let settings =
                        JPH_HeightFieldShapeSettings_Create(heights.as_ptr(), &corner, &scale, side as u32, materials);
                    finish(JPH_HeightFieldShapeSettings_CreateShape(settings).cast(), settings.cast())
                }
                Form::Mesh(points, triangles) => {
                    let indexed =
                        |&[i1, i2, i3]: &[u32; 3]| JPH_IndexedTriangle { i1, i2, i3, materialIndex: 0, userData: 0 };
                    let (points, triangles) = (vectors(points), triangles.iter().map(indexed).collect::<Vec<_>>());
                    let settings = JPH_MeshShapeSettings_Create2(
                        points.as_ptr(),
                        points.len() as u32,
                        triangles.as_ptr(),
                        triangles.len() as u32,
                    );
                    finish(JPH_MeshShapeSettings_CreateShape(settings).cast(), settings.cast())
                }
            };
            assert!(!shape.is_null(), "Jolt refused a shape");
            Self(shape)
        }
    }

    /// The mass and inertia that it has at this density, in kg/m³.
    pub fn mass_properties(&self, density: f32) -> JPH_MassProperties {
        // SAFETY: the shape is live, and the properties are plain numbers.
        unsafe {
            let mut properties: JPH_MassProperties = std::mem::zeroed();
            JPH_Shape_GetMassProperties(self.0, &mut properties);
            let mass = properties.mass * density / DEFAULT_DENSITY;
            JPH_MassProperties_ScaleToMass(&mut properties, mass);
            properties
        }
    }
}

impl Drop for Shape {
    fn drop(&mut self) {
        // SAFETY: this releases the reference that `new` took.
        unsafe { JPH_Shape_Destroy(self.0) }
    }
}

//! Box3D, through its C interface. Its worlds and shape data are never freed.

use std::ffi::{c_int, c_void};
use std::hint::black_box;

use boxddd_sys::ffi::*;
use drystone::glam::Vec3;

use super::Engine;
use crate::queries::{BOX_SIZE, REACH, SPHERE_RADIUS};
use crate::scenes::{Form, Scene};

pub struct Box3d {
    world: b3WorldId,
    filter: b3QueryFilter,
    corners: [b3Vec3; 8],
}

fn vector(Vec3 { x, y, z }: Vec3) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

type Attach = Box<dyn Fn(b3BodyId, &b3ShapeDef) -> b3ShapeId>;

/// Gives a function that attaches the form to a live body.
fn prepare(form: &Form) -> Attach {
    let vectors = |points: &[Vec3]| points.iter().copied().map(vector).collect::<Vec<_>>();
    // SAFETY: each buffer outlives the call that reads it, and has the length that is passed with it.
    unsafe {
        match form {
            Form::Cuboid(size) => {
                let hull: *const b3BoxHull =
                    Box::leak(Box::new(b3MakeBoxHull(0.5 * size.x, 0.5 * size.y, 0.5 * size.z)));
                Box::new(move |body, def| b3CreateHullShape(body, def, hull.cast()))
            }
            &Form::Sphere { radius } => Box::new(move |body, def| {
                b3CreateSphereShape(body, def, &b3Sphere { center: vector(Vec3::ZERO), radius })
            }),
            &Form::Capsule { radius, height } => {
                let [center1, center2] = [-0.5, 0.5].map(|end| vector(Vec3::Y * end * height));
                Box::new(move |body, def| b3CreateCapsuleShape(body, def, &b3Capsule { center1, center2, radius }))
            }
            Form::Hull(points) => {
                let hull = b3CreateHull(vectors(points).as_ptr(), points.len() as c_int, points.len() as c_int);
                Box::new(move |body, def| b3CreateHullShape(body, def, hull))
            }
            Form::Mesh(vertices, triangles) => {
                let mut points = vectors(vertices);
                let mut indices: Vec<_> = triangles.as_flattened().iter().map(|&index| index as i32).collect();
                let mut def: b3MeshDef = std::mem::zeroed();
                (def.vertices, def.vertexCount) = (points.as_mut_ptr(), points.len() as c_int);
                (def.indices, def.triangleCount) = (indices.as_mut_ptr(), triangles.len() as c_int);
                let mesh = b3CreateMesh(&def, std::ptr::null_mut(), 0);
                Box::new(move |body, def| b3CreateMeshShape(body, def, mesh, vector(Vec3::ONE)))
            }
        }
    }
}

impl Box3d {
    pub fn new(scene: &Scene) -> Self {
        let forms: Vec<_> = scene.forms.iter().map(prepare).collect();
        let corner =
            |index: usize| Vec3::from_array([0, 1, 2].map(|axis| ((index >> axis & 1) as f32 - 0.5) * BOX_SIZE));
        // SAFETY: the definitions start from Box3D's defaults, and the ids are those that it has just returned.
        unsafe {
            let (world, shape) = (b3CreateWorld(&b3DefaultWorldDef()), b3DefaultShapeDef());
            for body in &scene.bodies {
                let mut def = b3DefaultBodyDef();
                def.position = vector(body.position);
                def.rotation = b3Quat { v: vector(body.rotation.xyz()), s: body.rotation.w };
                if let Some(velocity) = body.velocity {
                    (def.type_, def.linearVelocity) = (b3BodyType_b3_kinematicBody, vector(velocity));
                }
                forms[body.form](b3CreateBody(world, &def), &shape);
            }
            b3World_RebuildStaticTree(world);
            Self { world, filter: b3DefaultQueryFilter(), corners: std::array::from_fn(|index| vector(corner(index))) }
        }
    }
}

/// Nothing is removed, so a shape's index is its body's.
fn index(shape: b3ShapeId) -> u32 {
    shape.index1 as u32 - 1
}

unsafe extern "C" fn keep_nearest(
    shape: b3ShapeId,
    _: b3Pos,
    _: b3Vec3,
    fraction: f32,
    _: u64,
    _: c_int,
    _: c_int,
    nearest: *mut c_void,
) -> f32 {
    // SAFETY: `cast_sphere` passes a pointer to this type.
    unsafe { *nearest.cast::<Option<(u32, f32)>>() = Some((index(shape), fraction * REACH)) };
    fraction
}

unsafe extern "C" fn add_up(shape: b3ShapeId, sum: *mut c_void) -> bool {
    // SAFETY: `overlap_box` passes a pointer to this type.
    unsafe { *sum.cast::<u64>() += u64::from(index(shape)) + 1 };
    true
}

impl Engine for Box3d {
    fn name(&self) -> &'static str {
        "Box3D"
    }

    fn step(&mut self) {
        // SAFETY: the world is live.
        unsafe { b3World_Step(self.world, 1.0 / 60.0, 4) }
    }

    fn cast_ray(&self, origin: Vec3, direction: Vec3) -> Option<(u32, f32)> {
        // SAFETY: the world is live.
        let found =
            unsafe { b3World_CastRayClosest(self.world, vector(origin), vector(direction * REACH), self.filter) };
        black_box(found).hit.then(|| (index(found.shapeId), found.fraction * REACH))
    }

    fn cast_sphere(&self, origin: Vec3, direction: Vec3) -> Option<(u32, f32)> {
        let (center, mut nearest) = (vector(Vec3::ZERO), None::<(u32, f32)>);
        let (probe, travel) =
            (b3ShapeProxy { points: &center, count: 1, radius: SPHERE_RADIUS }, vector(direction * REACH));
        let context = (&raw mut nearest).cast();
        // SAFETY: the world is live, and the probe and the context outlive the call.
        unsafe {
            b3World_CastShape(self.world, vector(origin), &probe, travel, self.filter, Some(keep_nearest), context)
        };
        nearest
    }

    fn overlap_box(&self, center: Vec3) -> u64 {
        let (probe, mut sum) = (b3ShapeProxy { points: self.corners.as_ptr(), count: 8, radius: 0.0 }, 0u64);
        // SAFETY: the world is live, and the probe and the context outlive the call.
        unsafe {
            b3World_OverlapShape(self.world, vector(center), &probe, self.filter, Some(add_up), (&raw mut sum).cast())
        };
        sum
    }
}

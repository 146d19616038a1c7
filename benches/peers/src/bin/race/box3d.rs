//! A course in Box3D, with four substeps. Shape data is never freed, and a cylinder is a hull of 24 sides.

use std::f32::consts::FRAC_PI_2;
use std::ffi::c_int;

use boxddd_sys::ffi::*;
use drystone::Pose;
use drystone::glam::{Quat, Vec3};
use drystone_benches::{Course, Form, Joint, Kind};

use crate::Engine;

struct Box3d {
    world: b3WorldId,
    bodies: Vec<b3BodyId>,
    /// What Box3D held before this world.
    earlier_bytes: c_int,
}

fn vector(Vec3 { x, y, z }: Vec3) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

fn transform(pose: Pose) -> b3Transform {
    b3Transform { p: vector(pose.position), q: b3Quat { v: vector(pose.rotation.xyz()), s: pose.rotation.w } }
}

type Attach = Box<dyn Fn(b3BodyId, &b3ShapeDef)>;

/// Gives a function that attaches the form to a live body.
fn prepare(form: &Form) -> Attach {
    let vectors = |points: &[Vec3]| points.iter().copied().map(vector).collect::<Vec<_>>();
    // SAFETY: each buffer outlives the call that reads it and has the length that goes with it, and what the returned
    // functions point at is never freed.
    unsafe {
        let cuboid =
            |size: Vec3| &raw const Box::leak(Box::new(b3MakeBoxHull(0.5 * size.x, 0.5 * size.y, 0.5 * size.z))).base;
        let hull =
            |data: *const b3HullData| -> Attach { Box::new(move |body, def| _ = b3CreateHullShape(body, def, data)) };
        match form {
            Form::Cuboid(size) => hull(cuboid(*size)),
            &Form::Cylinder(radius, height) => hull(b3CreateCylinder(height, radius, -0.5 * height, 24)),
            Form::Hull(points) => {
                hull(b3CreateHull(vectors(points).as_ptr(), points.len() as c_int, points.len() as c_int))
            }
            &Form::Sphere(radius) => Box::new(move |body, def| {
                _ = b3CreateSphereShape(body, def, &b3Sphere { center: vector(Vec3::ZERO), radius })
            }),
            &Form::Capsule(radius, length) => {
                let [center1, center2] = [-0.5, 0.5].map(|end| vector(Vec3::Y * end * length));
                Box::new(move |body, def| _ = b3CreateCapsuleShape(body, def, &b3Capsule { center1, center2, radius }))
            }
            Form::Cuboids(parts) => {
                let parts: Vec<_> = parts.iter().map(|&(pose, size)| (transform(pose), cuboid(size))).collect();
                Box::new(move |body, def| {
                    parts.iter().for_each(|&(at, data)| {
                        _ = b3CreateTransformedHullShape(body, def, data, at, vector(Vec3::ONE))
                    });
                })
            }
            &Form::Field(side, spacing, ref heights) => {
                let (mut def, mut heights): (b3HeightFieldDef, _) = (std::mem::zeroed(), heights.clone());
                (def.countX, def.countZ, def.scale) =
                    (side as c_int, side as c_int, vector(Vec3::new(spacing, 1.0, spacing)));
                let tallest = heights.iter().fold(0.01, |tallest, height| height.abs().max(tallest));
                (def.globalMinimumHeight, def.globalMaximumHeight, def.heights) =
                    (-tallest, tallest, heights.as_mut_ptr());
                let data = b3CreateHeightField(&def);
                Box::new(move |body, def| _ = b3CreateHeightFieldShape(body, def, data))
            }
            Form::Mesh(points, triangles) => {
                let mut points = vectors(points);
                let mut indices: Vec<_> = triangles.as_flattened().iter().map(|&index| index as i32).collect();
                let mut def: b3MeshDef = std::mem::zeroed();
                (def.vertices, def.vertexCount) = (points.as_mut_ptr(), points.len() as c_int);
                (def.indices, def.triangleCount, def.identifyEdges) =
                    (indices.as_mut_ptr(), triangles.len() as c_int, true);
                let data = b3CreateMesh(&def, std::ptr::null_mut(), 0);
                Box::new(move |body, def| _ = b3CreateMeshShape(body, def, data, vector(Vec3::ONE)))
            }
        }
    }
}

impl Box3d {
    fn join(&self, joint: &Joint) {
        // Its hinges turn about Z.
        let frames = joint.anchors.map(|anchor| transform(Pose::new(anchor, Quat::from_rotation_y(FRAC_PI_2))));
        let place = |base: &mut b3JointDef| {
            [base.bodyIdA, base.bodyIdB] = joint.bodies.map(|body| self.bodies[body]);
            [base.localFrameA, base.localFrameB] = frames;
        };
        // SAFETY: the world and its bodies are live.
        unsafe {
            let Some(range) = joint.hinge else {
                let mut def = b3DefaultSphericalJointDef();
                place(&mut def.base);
                b3CreateSphericalJoint(self.world, &def);
                return;
            };
            let mut def = b3DefaultRevoluteJointDef();
            place(&mut def.base);
            (def.enableLimit, def.enableMotor) = (range[1].is_finite(), joint.motor.is_some());
            [def.lowerAngle, def.upperAngle] = if def.enableLimit { range } else { [0.0; 2] };
            [def.motorSpeed, def.maxMotorTorque] = joint.motor.unwrap_or_default();
            b3CreateRevoluteJoint(self.world, &def);
        }
    }
}

pub fn start(course: &Course, threads: usize) -> Box<dyn Engine> {
    // SAFETY: every definition starts from Box3D's default, and every id comes from Box3D.
    unsafe {
        let (earlier_bytes, mut def) = (b3GetByteCount(), b3DefaultWorldDef());
        (def.gravity, def.enableSleep, def.workerCount) =
            (vector(course.gravity()), !course.never_sleeps, threads as u32);
        let mut engine = Box3d { world: b3CreateWorld(&def), bodies: Vec::new(), earlier_bytes };
        let forms: Vec<_> = course.forms.iter().map(prepare).collect();
        for body in &course.bodies {
            let mut def = b3DefaultBodyDef();
            def.type_ = match body.kind {
                Kind::Static => b3BodyType_b3_staticBody,
                Kind::Kinematic => b3BodyType_b3_kinematicBody,
                Kind::Dynamic => b3BodyType_b3_dynamicBody,
            };
            // Its fields start at their corner.
            let corner = match course.forms[body.form] {
                Form::Field(side, spacing, _) => Vec3::new(-0.5, 0.0, -0.5) * spacing * (side - 1) as f32,
                _ => Vec3::ZERO,
            };
            let placed = transform(body.pose * Pose::new(corner, Quat::IDENTITY));
            (def.position, def.rotation, def.isAwake) = (placed.p, placed.q, !body.asleep);
            (def.linearVelocity, def.angularVelocity) = (vector(body.velocity), vector(body.spin));
            let id = b3CreateBody(engine.world, &def);
            let mut def = b3DefaultShapeDef();
            (def.density, def.baseMaterial.friction) = (body.density, 0.5);
            def.filter.maskBits *= u64::from(body.collides);
            forms[body.form](id, &def);
            engine.bodies.push(id);
        }
        course.joints.iter().for_each(|joint| engine.join(joint));
        Box::new(engine)
    }
}

// SAFETY, for each call below: the world and its bodies live until this is dropped.
impl Engine for Box3d {
    fn step(&mut self) {
        unsafe { b3World_Step(self.world, 1.0 / 60.0, 4) }
    }

    fn poses(&self) -> Vec<Pose> {
        let pose = |&body: &b3BodyId| {
            let (p, q) = unsafe { (b3Body_GetPosition(body), b3Body_GetRotation(body)) };
            Pose::new([p.x, p.y, p.z], Quat::from_xyzw(q.v.x, q.v.y, q.v.z, q.s))
        };
        self.bodies.iter().map(pose).collect()
    }

    fn foreign_bytes(&self) -> usize {
        (unsafe { b3GetByteCount() } - self.earlier_bytes) as usize
    }
}

impl Drop for Box3d {
    fn drop(&mut self) {
        unsafe { b3DestroyWorld(self.world) }
    }
}

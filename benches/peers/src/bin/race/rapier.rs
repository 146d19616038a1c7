//! A course in Rapier, with its default solver settings.

use drystone::glam;
use drystone_benches::{Course, Form, Kind};
use rapier3d::parry::shape::{HeightFieldFlags, TriMeshFlags};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::*;

use crate::Engine;

fn vector(ours: glam::Vec3) -> Vector {
    ours.to_array().into()
}

fn pose(ours: drystone::Pose) -> Pose {
    Pose::from_parts(vector(ours.position), Rotation::from_array(ours.rotation.to_array()))
}

fn shape(form: &Form) -> SharedShape {
    let vectors = |points: &[glam::Vec3]| points.iter().copied().map(vector).collect::<Vec<_>>();
    match form {
        Form::Cuboid(size) => SharedShape::cuboid(0.5 * size.x, 0.5 * size.y, 0.5 * size.z),
        Form::Sphere(radius) => SharedShape::ball(*radius),
        Form::Capsule(radius, length) => SharedShape::capsule_y(0.5 * length, *radius),
        Form::Cylinder(radius, height) => SharedShape::cylinder(0.5 * height, *radius),
        Form::Hull(points) => SharedShape::convex_hull(&vectors(points)).expect("a solid hull"),
        Form::Cuboids(parts) => {
            SharedShape::compound(parts.iter().map(|&(at, size)| (pose(at), shape(&Form::Cuboid(size)))).collect())
        }
        &Form::Field(side, spacing, ref heights) => {
            let (samples, width) =
                (Array2::from_fn(side, side, |z, x| heights[z * side + x]), spacing * (side - 1) as f32);
            SharedShape::heightfield_with_flags(
                samples,
                Vector::new(width, 1.0, width),
                HeightFieldFlags::FIX_INTERNAL_EDGES,
            )
        }
        Form::Mesh(points, triangles) => {
            SharedShape::trimesh_with_flags(vectors(points), triangles.clone(), TriMeshFlags::FIX_INTERNAL_EDGES)
                .expect("a valid mesh")
        }
    }
}

pub fn start(course: &Course, threads: usize) -> Box<dyn Engine> {
    let mut world = PhysicsWorld::new();
    world.gravity = vector(course.gravity());
    world.configure_thread_pool(threads).expect("a thread pool");
    let shapes: Vec<_> = course.forms.iter().map(shape).collect();
    let insert = |body: &drystone_benches::Body| {
        let kind = match body.kind {
            Kind::Static => RigidBodyType::Fixed,
            Kind::Kinematic => RigidBodyType::KinematicVelocityBased,
            Kind::Dynamic => RigidBodyType::Dynamic,
        };
        let moving =
            RigidBodyBuilder::new(kind).pose(pose(body.pose)).linvel(vector(body.velocity)).angvel(vector(body.spin));
        let groups = if body.collides { InteractionGroups::all() } else { InteractionGroups::none() };
        let collider = ColliderBuilder::new(shapes[body.form].clone())
            .density(body.density)
            .friction(0.5)
            .collision_groups(groups);
        world.insert(moving.can_sleep(!course.never_sleeps).sleeping(body.asleep), collider).0
    };
    let bodies: Vec<_> = course.bodies.iter().map(insert).collect();
    for joint in &course.joints {
        let locked = if joint.hinge.is_some() {
            JointAxesMask::LOCKED_REVOLUTE_AXES
        } else {
            JointAxesMask::LOCKED_SPHERICAL_AXES
        };
        let mut builder = GenericJointBuilder::new(locked)
            .local_anchor1(vector(joint.anchors[0]))
            .local_anchor2(vector(joint.anchors[1]));
        if let Some(range) = joint.hinge.filter(|range| range[1].is_finite()) {
            builder = builder.limits(JointAxis::AngX, range);
        }
        if let Some([speed, torque]) = joint.motor {
            builder = builder.motor_velocity(JointAxis::AngX, speed, 1e6).motor_max_force(JointAxis::AngX, torque);
        }
        world.insert_impulse_joint(
            bodies[joint.bodies[0]],
            bodies[joint.bodies[1]],
            builder.contacts_enabled(false).build(),
        );
    }
    Box::new((world, bodies))
}

impl Engine for (PhysicsWorld, Vec<RigidBodyHandle>) {
    fn step(&mut self) {
        self.0.step();
    }

    fn poses(&self) -> Vec<drystone::Pose> {
        let ours = |body: &RigidBody| {
            drystone::Pose::new(body.translation().to_array(), glam::Quat::from_array(body.rotation().to_array()))
        };
        self.1.iter().map(|&body| ours(&self.0.bodies[body])).collect()
    }
}

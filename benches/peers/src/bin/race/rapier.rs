//! A course in Rapier, with its default solver settings.

use drystone::glam;
use drystone_benches::{Car, Course, Form, Kind};
use rapier3d::control::{DynamicRayCastVehicleController, WheelTuning};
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
    let cars: Vec<_> = course.cars.iter().map(|car| vehicle(car, bodies[car.body])).collect();
    Box::new((world, bodies, cars))
}

/// It has no engine, so each wheel gets a steady force. Its springs are for each kg of the chassis, and sag by 0.11 m.
fn vehicle(car: &Car, chassis: RigidBodyHandle) -> DynamicRayCastVehicleController {
    let tuning = WheelTuning {
        suspension_stiffness: 22.0,
        suspension_compression: 2.3,
        suspension_damping: 2.3,
        max_suspension_force: 1e5,
        ..Default::default()
    };
    let mut vehicle = DynamicRayCastVehicleController::new(chassis);
    vehicle.index_forward_axis = 2;
    for center in Car::WHEELS {
        let top = Vector::from(center) + Vector::Y * 0.25;
        let wheel = vehicle.add_wheel(top, Vector::NEG_Y, Vector::NEG_X, 0.36, Car::RADIUS, &tuning);
        (wheel.engine_force, wheel.steering) =
            (1500.0 * car.throttle, if center[2] > 0.0 { car.steering } else { 0.0 });
    }
    vehicle
}

impl Engine for (PhysicsWorld, Vec<RigidBodyHandle>, Vec<DynamicRayCastVehicleController>) {
    fn step(&mut self) {
        let PhysicsWorld { broad_phase, narrow_phase, bodies, colliders, .. } = &mut self.0;
        for car in &mut self.2 {
            let filter = QueryFilter::default().exclude_rigid_body(car.chassis);
            car.update_vehicle(
                1.0 / 60.0,
                broad_phase.as_query_pipeline_mut(narrow_phase.query_dispatcher(), bodies, colliders, filter),
            );
        }
        self.0.step();
    }

    fn poses(&self) -> Vec<drystone::Pose> {
        let ours = |body: &RigidBody| {
            drystone::Pose::new(body.translation().to_array(), glam::Quat::from_array(body.rotation().to_array()))
        };
        self.1.iter().map(|&body| ours(&self.0.bodies[body])).collect()
    }
}

//! A course in Drystone.

use drystone::prelude::*;
use drystone::{HeightfieldDesc, Pose, Wake};

use crate::{Car, Course, Form, Kind};

/// A world, and its bodies in the course's order.
pub struct Runner {
    /// Ready for its first step.
    pub world: World,
    bodies: Vec<BodyHandle>,
}

fn build(form: &Form) -> Result<Shape, drystone::Error> {
    Ok(match form {
        Form::Cuboid(size) => Shape::cuboid(*size),
        Form::Sphere(radius) => Shape::sphere(*radius),
        Form::Capsule(radius, height) => Shape::capsule(*radius, *height),
        Form::Cylinder(radius, height) => Shape::cylinder(*radius, *height),
        Form::Hull(points) => Shape::convex(points.iter().copied()),
        Form::Cuboids(parts) => Shape::static_compound(
            parts.iter().map(|(pose, size)| ShapeDesc::cuboid(*size).position(pose.position).rotation(pose.rotation)),
        ),
        Form::Field(side, spacing, heights) => Shape::heightfield(
            HeightfieldDesc::new(heights.clone(), [*side as u32; 2]).scale([*spacing, 1.0, *spacing]),
        ),
        Form::Mesh(vertices, triangles) => Shape::trimesh(vertices.iter().copied(), triangles.iter().copied()),
    }?)
}

impl Runner {
    /// Builds a course with the default settings.
    pub fn new(course: &Course) -> Result<Self, drystone::Error> {
        let mut world =
            World::with_settings(Settings::default().gravity(course.gravity()).sleeping(!course.never_sleeps))?;
        let shapes = course.forms.iter().map(build).collect::<Result<Vec<_>, _>>()?;
        let describe = |body: &crate::Body| {
            let shape = shapes[body.form].clone();
            let desc = match body.kind {
                Kind::Static => BodyDesc::fixed(shape),
                Kind::Kinematic => BodyDesc::kinematic(shape),
                Kind::Dynamic => BodyDesc::dynamic(shape),
            };
            let placed = desc
                .density(body.density)
                .position(body.pose.position)
                .rotation(body.pose.rotation)
                .asleep(body.asleep);
            placed.velocity(body.velocity).angular_velocity(body.spin).collides_with(if body.collides {
                u64::MAX
            } else {
                0
            })
        };
        let mut bodies = Vec::new();
        for batch in course.bodies.chunks(4096) {
            bodies.extend(world.add_bodies(&batch.iter().map(describe).collect::<Vec<_>>(), Wake::Nothing)?);
        }
        for joint in &course.joints {
            let [first, second] = [0, 1].map(|end| (bodies[joint.bodies[end]], joint.anchors[end]));
            let mut desc =
                if joint.hinge.is_some() { JointDesc::hinge(first, second) } else { JointDesc::ball(first, second) };
            desc.limits.extend(
                joint.hinge.filter(|range| range[1].is_finite()).map(|[low, high]| Limit::angular([0], low, high)),
            );
            desc.drives.extend(
                joint
                    .motor
                    .map(|[speed, torque]| Drive::angular(0).velocity_target(speed).damping(1e6).maximum_force(torque)),
            );
            world.add_joint(desc)?;
        }
        for car in &course.cars {
            let desc = drystone::VehicleDesc::car(Car::WHEELS[0], Car::RADIUS);
            world.add_vehicle(
                bodies[car.body],
                desc.throttle(car.throttle).steer(car.steering / Car::MAXIMUM_STEERING),
            )?;
        }
        Ok(Self { world, bodies })
    }

    /// One for each of the course's bodies.
    pub fn poses(&self) -> Vec<Pose> {
        self.bodies.iter().filter_map(|&body| self.world.body(body).ok()).map(|body| body.pose()).collect()
    }
}

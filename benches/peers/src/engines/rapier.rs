use std::hint::black_box;
use std::time::Duration;

use drystone::glam::Vec3 as Point;
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::*;

use super::Engine;
use crate::characters::{Crowd, HEIGHT, RADIUS};
use crate::queries::{BOX_SIZE, REACH, SPHERE_RADIUS};
use crate::scenes::{Form, Scene};
use crate::timed;

pub struct Rapier(PhysicsWorld);

fn vector(point: Point) -> Vector {
    point.to_array().into()
}

fn build(scene: &Scene) -> PhysicsWorld {
    let vectors = |points: &[Point]| points.iter().copied().map(vector).collect::<Vec<_>>();
    let shape = |form: &Form| match form {
        Form::Cuboid(size) => SharedShape::cuboid(0.5 * size.x, 0.5 * size.y, 0.5 * size.z),
        Form::Sphere { radius } => SharedShape::ball(*radius),
        Form::Capsule { radius, height } => SharedShape::capsule_y(0.5 * height, *radius),
        Form::Hull(points) => SharedShape::convex_hull(&vectors(points)).expect("a valid hull"),
        Form::Mesh(vertices, triangles) => {
            SharedShape::trimesh(vectors(vertices), triangles.clone()).expect("a valid mesh")
        }
    };
    let shapes: Vec<_> = scene.forms.iter().map(shape).collect();
    let mut world = PhysicsWorld::new();
    world.configure_thread_pool(1).expect("a pool of one thread");
    for body in &scene.bodies {
        let moving = |velocity| RigidBodyBuilder::kinematic_velocity_based().linvel(vector(velocity));
        let pose = Pose::from_parts(vector(body.position), Rotation::from_array(body.rotation.to_array()));
        let builder = body.velocity.map_or_else(RigidBodyBuilder::fixed, moving);
        world.insert(builder.pose(pose), ColliderBuilder::new(shapes[body.form].clone()));
    }
    world
}

impl Rapier {
    pub fn new(scene: &Scene) -> Self {
        Self(build(scene))
    }
}

/// Nothing is removed, so a collider's index is its body's.
fn index(collider: ColliderHandle) -> u32 {
    collider.into_raw_parts().0
}

impl Engine for Rapier {
    fn name(&self) -> &'static str {
        "Rapier"
    }

    fn step(&mut self) {
        self.0.step();
    }

    fn cast_ray(&self, origin: Point, direction: Point) -> Option<(u32, f32)> {
        let hit =
            self.0.query_pipeline().cast_ray_and_get_normal(&Ray::new(vector(origin), vector(direction)), REACH, true);
        hit.map(|(collider, hit)| (index(collider), black_box(hit).time_of_impact))
    }

    fn cast_sphere(&self, origin: Point, direction: Point) -> Option<(u32, f32)> {
        let (start, options) =
            (Pose::from_translation(vector(origin)), ShapeCastOptions::with_max_time_of_impact(REACH));
        let hit = self.0.query_pipeline().cast_shape(&start, vector(direction), &Ball::new(SPHERE_RADIUS), options);
        hit.map(|(collider, hit)| (index(collider), black_box(hit).time_of_impact))
    }

    fn overlap_box(&self, center: Point) -> u64 {
        let probe = Cuboid::new(Vector::splat(0.5 * BOX_SIZE));
        let found = self.0.intersect_shape(Pose::from_translation(vector(center)), &probe, QueryFilter::default());
        found.map(|(collider, _)| u64::from(index(collider)) + 1).sum()
    }
}

struct Walker {
    body: RigidBodyHandle,
    fall_speed: f32,
    grounded: bool,
}

pub struct Walkers {
    world: PhysicsWorld,
    walkers: Vec<Walker>,
}

impl Walkers {
    pub fn new(scene: &Scene, starts: &[Point]) -> Self {
        let mut world = build(scene);
        let add = |&start: &Point| {
            let body = RigidBodyBuilder::kinematic_position_based().translation(vector(start));
            Walker {
                body: world.insert(body, ColliderBuilder::capsule_y(0.5 * HEIGHT, RADIUS)).0,
                fall_speed: 0.0,
                grounded: false,
            }
        };
        let walkers = starts.iter().map(add).collect();
        world.step();
        Self { world, walkers }
    }
}

impl Crowd for Walkers {
    fn name(&self) -> &'static str {
        "Rapier"
    }

    fn walk(&mut self, wishes: &[Point]) -> Duration {
        let metres = CharacterLength::Absolute;
        let controller = KinematicCharacterController {
            offset: metres(0.01),
            autostep: Some(CharacterAutostep {
                max_height: metres(0.3),
                min_width: metres(0.1),
                include_dynamic_bodies: true,
            }),
            snap_to_ground: Some(metres(0.3)),
            ..KinematicCharacterController::default()
        };
        let (world, capsule) = (&mut self.world, Capsule::new_y(0.5 * HEIGHT, RADIUS));
        let seconds = world.integration_parameters.dt;
        let taken = timed(|| {
            for (walker, &wish) in self.walkers.iter_mut().zip(wishes) {
                walker.fall_speed = if walker.grounded { 0.0 } else { walker.fall_speed } + 9.81 * seconds;
                let (pose, motion) =
                    (*world.bodies[walker.body].position(), vector(wish.with_y(-walker.fall_speed) * seconds));
                let others = world.query_pipeline_with_filter(QueryFilter::default().exclude_rigid_body(walker.body));
                let moved = controller.move_shape(seconds, &others, &capsule, &pose, motion, |_| {});
                walker.grounded = moved.grounded;
                world.bodies[walker.body].set_next_kinematic_translation(pose.translation + moved.translation);
            }
        });
        world.step();
        taken
    }

    fn states(&self) -> Vec<(Point, bool)> {
        let state = |walker: &Walker| (self.world.bodies[walker.body].translation().to_array().into(), walker.grounded);
        self.walkers.iter().map(state).collect()
    }
}

use std::hint::black_box;
use std::time::Duration;

use drystone::prelude::*;

use super::Engine;
use crate::characters::{Crowd, HEIGHT, RADIUS};
use crate::queries::{BOX_SIZE, REACH, SPHERE_RADIUS};
use crate::scenes::{Body, Form, Scene};
use crate::timed;

pub struct Drystone {
    world: World,
    sphere: Shape,
}

fn build(scene: &Scene) -> World {
    let shape = |form: &Form| match form {
        Form::Cuboid(size) => Shape::cuboid(*size),
        Form::Sphere { radius } => Shape::sphere(*radius),
        Form::Capsule { radius, height } => Shape::capsule(*radius, *height),
        Form::Hull(points) => Shape::convex(points.iter().copied()),
        Form::Mesh(vertices, triangles) => Shape::trimesh(vertices.iter().copied(), triangles.iter().copied()),
    };
    let shapes: Vec<_> = scene.forms.iter().map(|form| shape(form).expect("a valid shape")).collect();
    let mut world = World::new();
    for &Body { form, position, rotation, velocity } in &scene.bodies {
        let body = match velocity {
            Some(velocity) => BodyDesc::kinematic(shapes[form].clone()).velocity(velocity),
            None => BodyDesc::fixed(shapes[form].clone()),
        };
        world.add_body(body.position(position).rotation(rotation)).expect("a valid body");
    }
    world
}

fn found(hit: Hit) -> (u32, f32) {
    (black_box(hit).body.index() as u32, hit.distance)
}

impl Drystone {
    pub fn new(scene: &Scene) -> Self {
        Self { world: build(scene), sphere: Shape::sphere(SPHERE_RADIUS).expect("a valid shape") }
    }

    pub fn is_clear(&self, place: Vec3, radius: f32) -> bool {
        self.world.closest_point(place, radius, QueryFilter::default()).is_none()
    }
}

impl Engine for Drystone {
    fn name(&self) -> &'static str {
        "Drystone"
    }

    fn step(&mut self) {
        self.world.step();
    }

    fn cast_ray(&self, origin: Vec3, direction: Vec3) -> Option<(u32, f32)> {
        self.world.cast_ray(origin, direction, REACH, QueryFilter::default()).map(found)
    }

    fn cast_sphere(&self, origin: Vec3, direction: Vec3) -> Option<(u32, f32)> {
        self.world.cast_shape(&self.sphere, origin, Quat::IDENTITY, direction, REACH, QueryFilter::default()).map(found)
    }

    fn overlap_box(&self, center: Vec3) -> u64 {
        let found = self.world.overlap_box(center - 0.5 * BOX_SIZE, center + 0.5 * BOX_SIZE, QueryFilter::default());
        found.iter().map(|overlap| overlap.body.index() as u64 + 1).sum()
    }
}

pub struct Walkers {
    world: World,
    characters: Vec<CharacterHandle>,
}

impl Walkers {
    pub fn new(scene: &Scene, starts: &[Vec3]) -> Self {
        let (mut world, desc) =
            (build(scene), CharacterDesc::new(Shape::capsule(RADIUS, HEIGHT).expect("a valid shape")));
        let add = |&start: &Vec3| world.add_character(desc.clone().position(start)).expect("a valid character");
        Self { characters: starts.iter().map(add).collect(), world }
    }
}

impl Crowd for Walkers {
    fn name(&self) -> &'static str {
        "Drystone"
    }

    fn walk(&mut self, wishes: &[Vec3]) -> Duration {
        timed(|| {
            for (&character, &wish) in self.characters.iter().zip(wishes) {
                let steered = self.world.character_mut(character).and_then(|mut walker| walker.set_wish_velocity(wish));
                steered.expect("a live character and a finite wish");
            }
            self.world.step();
        })
    }

    fn states(&self) -> Vec<(Vec3, bool)> {
        self.world.characters().map(|character| (character.position(), character.is_grounded())).collect()
    }
}

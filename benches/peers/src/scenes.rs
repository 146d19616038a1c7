//! Scenes in terms that every engine can build.

use drystone::glam::{Quat, Vec3};

pub enum Form {
    /// Full extents.
    Cuboid(Vec3),
    Sphere {
        radius: f32,
    },
    Capsule {
        radius: f32,
        height: f32,
    },
    Hull(Vec<Vec3>),
    Mesh(Vec<Vec3>, Vec<[u32; 3]>),
}

pub struct Body {
    /// An index into [`Scene::forms`].
    pub form: usize,
    pub position: Vec3,
    pub rotation: Quat,
    /// A body with a velocity is kinematic, so that it is in the same place in every engine. The others are static.
    pub velocity: Option<Vec3>,
}

pub struct Scene {
    pub forms: Vec<Form>,
    pub bodies: Vec<Body>,
    /// A random place among the bodies.
    pub place: fn(&mut Dice) -> Vec3,
}

pub struct Dice(pub u64);

impl Dice {
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    pub fn vector(&mut self) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.between(-1.0, 1.0)))
    }

    pub fn direction(&mut self) -> Vec3 {
        let vector = self.vector();
        if (0.1..1.0).contains(&vector.length()) { vector.normalize() } else { self.direction() }
    }

    fn rotation(&mut self) -> Quat {
        let (axis, w) = (self.direction(), self.between(-1.0, 1.0));
        let axis = axis * (1.0 - w * w).sqrt();
        Quat::from_xyzw(axis.x, axis.y, axis.z, w)
    }
}

/// Boxes, spheres, capsules and hulls of 0.5 to 3 m, scattered through 400 by 40 by 400 m.
pub fn crowded_world() -> Scene {
    let dice = &mut Dice(1);
    let forms: Vec<_> = (0..64)
        .map(|index| match index % 4 {
            0 => Form::Cuboid(dice.vector().abs() * 2.5 + 0.5),
            1 => Form::Sphere { radius: dice.between(0.25, 1.5) },
            2 => Form::Capsule { radius: dice.between(0.25, 0.6), height: dice.between(0.5, 1.8) },
            _ => {
                let radius = dice.between(0.5, 1.5);
                Form::Hull((0..16).map(|_| dice.direction() * radius).collect())
            }
        })
        .collect();
    let place = |dice: &mut Dice| dice.vector() * Vec3::new(200.0, 20.0, 200.0);
    let body = |index: usize| Body {
        form: index % forms.len(),
        position: place(dice),
        rotation: dice.rotation(),
        velocity: (index >= 100_000).then(|| dice.direction() * dice.between(1.0, 5.0)),
    };
    Scene { bodies: (0..110_000).map(body).collect(), forms, place }
}

#[allow(clippy::disallowed_methods, reason = "every engine is given the same bits")]
pub fn hills(x: f32, z: f32) -> f32 {
    6.0 * (0.05 * x).sin() * (0.04 * z).cos() + 0.5 * (0.45 * x + 0.3 * z).sin() + 0.06 * (2.1 * z - 1.7 * x).sin()
}

/// A square of hills with this many quads on a side.
fn terrain(quads: u32, spacing: f32) -> (Form, Body) {
    let line = |at: u32| (at as f32 - quads as f32 / 2.0) * spacing;
    let vertex = |at: u32| (line(at % (quads + 1)), line(at / (quads + 1)));
    let vertices = (0..(quads + 1).pow(2)).map(vertex).map(|(x, z)| Vec3::new(x, hills(x, z), z));
    let corners = (0..quads * quads).map(|quad| quad + quad / quads);
    let triangles = corners.flat_map(|at| [[at, at + quads + 1, at + 1], [at + 1, at + quads + 1, at + quads + 2]]);
    let body = Body { form: 0, position: Vec3::ZERO, rotation: Quat::IDENTITY, velocity: None };
    (Form::Mesh(vertices.collect(), triangles.collect()), body)
}

fn over_hills(dice: &mut Dice, reach: f32, heights: [f32; 2]) -> Vec3 {
    let place = dice.vector() * reach;
    place.with_y(hills(place.x, place.z) + dice.between(heights[0], heights[1]))
}

pub fn large_mesh() -> Scene {
    let (form, body) = terrain(708, 0.5);
    Scene { forms: vec![form], bodies: vec![body], place: |dice| over_hills(dice, 120.0, [0.1, 4.0]) }
}

/// Hills of 0.75 m quads, with kerbs to step on and blocks to slide along.
pub fn rough_level() -> Scene {
    let (dice, (form, ground)) = (&mut Dice(2), terrain(256, 0.75));
    let forms = vec![form, Form::Cuboid(Vec3::new(3.0, 0.4, 2.0)), Form::Cuboid(Vec3::new(2.0, 3.0, 1.0))];
    let block = |index: usize| {
        let (sine, position) = (dice.between(0.0, 1.0), over_hills(dice, 80.0, [0.0, 0.0]));
        let rotation = Quat::from_xyzw(0.0, sine, 0.0, (1.0 - sine * sine).sqrt());
        Body { form: 1 + index % 2, position, rotation, velocity: None }
    };
    let bodies = [ground].into_iter().chain((0..1000).map(block)).collect();
    Scene { forms, bodies, place: |dice| over_hills(dice, 60.0, [1.3, 1.3]) }
}

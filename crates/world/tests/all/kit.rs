//! Scenery and measurements that the tests share.

use std::fmt::Debug;

use drystone::prelude::*;

pub const G: f32 = 9.81;

pub fn cuboid(x: f32, y: f32, z: f32) -> Shape {
    Shape::cuboid([x, y, z]).unwrap()
}

pub fn cube(size: f32) -> Shape {
    cuboid(size, size, size)
}

pub fn sphere(radius: f32) -> Shape {
    Shape::sphere(radius).unwrap()
}

/// A shape from the JSON of its descriptor.
pub fn shape(json: &str) -> Shape {
    ShapeDesc::from_json(json).unwrap().build().unwrap()
}

/// A level square of `cells` by `cells` quads of 1 m, facing up.
pub fn flat_mesh(cells: usize) -> Shape {
    let at = |line: usize| line as f32 - cells as f32 / 2.0;
    let corners = [(0, 0), (0, 1), (1, 0), (1, 0), (0, 1), (1, 1)];
    let quad = |quad: usize| corners.map(|(x, z)| [at(quad % cells + x), 0.0, at(quad / cells + z)]);
    mesh(&(0..cells * cells).flat_map(quad).collect::<Vec<_>>())
}

/// A mesh in which every three vertices are a triangle.
pub fn mesh(vertices: &[[f32; 3]]) -> Shape {
    shape(&format!(r#"{{"type": "trimesh", "vertices": {vertices:?}}}"#))
}

pub fn flat_field(samples: usize, spacing: f32) -> Shape {
    let heights = vec![0; samples * samples];
    shape(&format!(
        r#"{{"type": "heightfield", "heights": {heights:?}, "sampleCount": {samples}, "scale": [{spacing}, 1, {spacing}]}}"#
    ))
}

/// A compound of equal cubes, each with its index plus 100 as user data.
pub fn cubes(kind: &str, size: f32, positions: &[[f32; 3]]) -> Shape {
    let child =
        |(index, at)| format!(r#"{{"type": "box", "size": {size}, "position": {at:?}, "userData": {}}}"#, index + 100);
    let children: Vec<_> = positions.iter().enumerate().map(child).collect();
    shape(&format!(r#"{{"type": "{kind}", "children": [{}]}}"#, children.join(",")))
}

/// A slab whose top is y = 0.
pub fn floor() -> BodyDesc {
    BodyDesc::fixed(cuboid(100.0, 1.0, 100.0)).position([0.0, -0.5, 0.0])
}

/// A unit cube of 1 kg.
pub fn block(position: impl Into<Vec3>) -> BodyDesc {
    BodyDesc::dynamic(cube(1.0)).position(position).mass(1.0)
}

/// A ball of 1 kg, a metre across.
pub fn ball(position: impl Into<Vec3>) -> BodyDesc {
    BodyDesc::dynamic(sphere(0.5)).position(position).mass(1.0)
}

pub fn weightless() -> Settings {
    Settings::default().gravity(Vec3::ZERO)
}

pub fn sleepless() -> Settings {
    Settings::default().sleeping(false)
}

pub fn world_of<const N: usize>(settings: Settings, bodies: [BodyDesc; N]) -> (World, [BodyHandle; N]) {
    let mut world = World::with_settings(settings).unwrap();
    let handles = bodies.map(|body| world.add_body(body).unwrap());
    (world, handles)
}

pub fn turn(axis: impl Into<Vec3>, degrees: f32) -> Quat {
    drystone_geom::math::from_rotation_vector(axis.into().normalize() * degrees.to_radians())
}

/// Short forms of calls that cannot fail in a test.
pub trait Watch {
    fn run(&mut self, steps: usize);
    fn get(&self, body: BodyHandle) -> BodyRef<'_>;
    fn edit(&mut self, body: BodyHandle) -> BodyMut<'_>;
    fn first_collider(&self, body: BodyHandle) -> ColliderHandle;
    fn edit_collider(&mut self, body: BodyHandle) -> ColliderMut<'_>;
    /// Takes steps, and measures a body after each.
    fn track<T>(&mut self, body: BodyHandle, steps: usize, measure: impl Fn(BodyRef<'_>) -> T) -> Vec<T>;
}

impl Watch for World {
    fn run(&mut self, steps: usize) {
        (0..steps).for_each(|_| self.step());
    }

    fn get(&self, body: BodyHandle) -> BodyRef<'_> {
        self.body(body).unwrap()
    }

    fn edit(&mut self, body: BodyHandle) -> BodyMut<'_> {
        self.body_mut(body).unwrap()
    }

    fn first_collider(&self, body: BodyHandle) -> ColliderHandle {
        self.get(body).colliders().next().unwrap()
    }

    fn edit_collider(&mut self, body: BodyHandle) -> ColliderMut<'_> {
        self.collider_mut(self.first_collider(body)).unwrap()
    }

    fn track<T>(&mut self, body: BodyHandle, steps: usize, measure: impl Fn(BodyRef<'_>) -> T) -> Vec<T> {
        let step = |_| {
            self.step();
            measure(self.get(body))
        };
        (0..steps).map(step).collect()
    }
}

pub fn highest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().max_by(f32::total_cmp).unwrap()
}

pub fn lowest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().min_by(f32::total_cmp).unwrap()
}

#[track_caller]
pub fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_at(value: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(value.distance(expected) <= tolerance, "{value} is not within {tolerance} of {expected}");
}

/// Insists on an error whose message has all the words.
#[track_caller]
pub fn assert_refused<T: Debug>(result: Result<T, drystone::Error>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

/// A small generator whose numbers are the same everywhere.
pub struct Dice(pub u64);

impl Dice {
    pub fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 32) as u32
    }

    pub fn below(&mut self, count: usize) -> usize {
        ((u64::from(self.bits()) * count as u64) >> 32) as usize
    }

    pub fn flip(&mut self) -> bool {
        self.below(2) == 0
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.bits() >> 8) as f32 / (1 << 24) as f32
    }

    pub fn vector(&mut self, reach: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.between(-reach, reach)))
    }

    pub fn rotation(&mut self) -> Quat {
        drystone_geom::math::from_rotation_vector(self.vector(2.0))
    }
}

#[cfg(feature = "parallel")]
pub fn pool(threads: usize) -> std::sync::Arc<drystone::rayon::ThreadPool> {
    drystone::rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().into()
}

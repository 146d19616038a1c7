//! A situation, and the pieces that several are built from.

use drystone::prelude::*;

/// Takes the index of the step that is to come.
type Edit = Box<dyn FnMut(&mut World, usize)>;

pub struct Situation {
    pub world: World,
    pub steps: usize,
    /// What the game does before each step.
    pub edit: Edit,
}

impl Situation {
    pub fn new(world: World, steps: usize) -> Self {
        Self { world, steps, edit: Box::new(|_, _| {}) }
    }

    /// Takes a step that is not timed, since a world finishes loading in its first.
    pub fn loaded(mut world: World, steps: usize) -> Self {
        world.step();
        Self::new(world, steps)
    }

    pub fn with_edit(self, edit: impl FnMut(&mut World, usize) + 'static) -> Self {
        Self { edit: Box::new(edit), ..self }
    }
}

/// A world whose floor has its top at height 0.
pub fn world_with_floor() -> World {
    let mut world = World::new();
    world.add_body(BodyDesc::fixed(cuboid([1000.0, 2.0, 1000.0])).position(Vec3::NEG_Y)).unwrap();
    world
}

pub fn cuboid(size: [f32; 3]) -> Shape {
    Shape::cuboid(size).unwrap()
}

/// A dynamic cube with an edge of 1 m.
pub fn cube() -> BodyDesc {
    BodyDesc::dynamic(cuboid([1.0; 3]))
}

pub fn ball(radius: f32) -> BodyDesc {
    BodyDesc::dynamic(Shape::sphere(radius).unwrap())
}

/// The side of the least square that holds so many.
pub fn side(count: usize) -> usize {
    (count - 1).isqrt() + 1
}

/// Points in a level square, centred over the origin.
pub fn grid(count: usize, spacing: f32, height: f32) -> impl Iterator<Item = Vec3> {
    let side = side(count);
    let line = move |index: usize| spacing * (index as f32 - 0.5 * (side - 1) as f32);
    (0..count).map(move |index| Vec3::new(line(index % side), height, line(index / side)))
}

/// Four untidy layers of points, far enough apart for cubes of 1 m.
pub fn heap(count: usize, bottom: f32) -> impl Iterator<Item = Vec3> {
    let mut random = fastrand::Rng::with_seed(1);
    let layers = (0..4).flat_map(move |layer| {
        grid(count / 4, 1.3, bottom + 1.2 * layer as f32)
            .map(move |place| place + Vec3::splat(0.3 * layer as f32).with_y(0.0))
    });
    layers.map(move |place| place + 0.25 * Vec3::new(random.f32(), 0.0, random.f32()))
}

pub fn add_copies(world: &mut World, body: &BodyDesc, places: impl Iterator<Item = Vec3>) -> Vec<BodyHandle> {
    let bodies: Vec<_> = places.map(|place| body.clone().position(place)).collect();
    world.add_bodies(&bodies, Wake::Nothing).unwrap()
}

/// Square tiles with an edge of 0.5 m and gaps between them, as the colliders of one dynamic body.
pub fn raft_of_colliders(count: usize) -> BodyDesc {
    let tile = ColliderDesc::new(cuboid([0.5; 3]));
    grid(count, 0.55, 0.0).fold(BodyDesc::new(BodyKind::Dynamic), |body, at| body.collider(tile.clone().position(at)))
}

/// The same as one compound shape.
pub fn raft_of_parts(count: usize) -> BodyDesc {
    let parts = grid(count, 0.55, 0.0).map(|at| ShapeDesc::cuboid([0.5; 3]).position(at));
    BodyDesc::dynamic(Shape::static_compound(parts).unwrap())
}

//! The character controller.

mod api;
mod bodies;
mod events;
mod pushed;
mod riding;
mod toppling;
mod walker;
mod walking;

use drystone::HeightfieldDesc;
use drystone::prelude::*;

use crate::kit::*;
use crate::random::hold;

/// From the middle of the usual capsule to the ground that it stands on.
const STANDING: f32 = 0.91;
const WIDTH: f32 = 40.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Build {
    Boxes,
    Mesh,
    Heightfield,
}

const BUILDS: [Build; 3] = [Build::Boxes, Build::Mesh, Build::Heightfield];

impl Build {
    /// Ground that follows a line of (x, y) points and is the same all along z. The line may rise straight up.
    fn ground(self, line: &[[f32; 2]]) -> Shape {
        let line: Vec<_> = line.iter().map(|&[x, y]| Vec3::new(x, y, 0.0)).collect();
        let stretches = || line.windows(2).map(|ends| (ends[0], ends[1]));
        match self {
            Self::Boxes => {
                Shape::static_compound(stretches().filter(|(from, to)| to.x > from.x).flat_map(|(from, to)| {
                    let (along, tiles) = ((to - from).normalize(), libm::ceilf(from.distance(to) / 4.0));
                    let (under, length) = (along.cross(Vec3::Z), from.distance(to) / tiles);
                    (0..tiles as u32).map(move |tile| {
                        let slab = ShapeDesc::cuboid([length, 4.0, WIDTH])
                            .rotation(turn(Vec3::Z, libm::asinf(along.y).to_degrees()));
                        slab.position(from + along * length * (tile as f32 + 0.5) + under * 2.0)
                    })
                }))
            }
            Self::Mesh => {
                let strips =
                    stretches().flat_map(|ends| (0..20).map(move |strip| (ends, strip as f32 * 2.0 - 0.5 * WIDTH)));
                let corners = |((from, to), z): ((Vec3, Vec3), f32)| {
                    [(from, z), (from, z + 2.0), (to, z), (to, z), (from, z + 2.0), (to, z + 2.0)]
                        .map(|(end, z)| end.with_z(z))
                };
                ShapeDesc::triangles(strips.flat_map(corners)).build()
            }
            Self::Heightfield => {
                let (first, last, spacing) = (line[0].x, line[line.len() - 1].x, 0.05);
                let columns = libm::roundf((last - first) / spacing) as u32 + 1;
                let height = |column: u32| {
                    let x = first + column as f32 * spacing;
                    let found = stretches().find(|(from, to)| to.x > from.x && x <= to.x + 1e-3);
                    found.map_or(line[line.len() - 1].y, |(from, to)| {
                        from.y + (to.y - from.y) * (x - from.x) / (to.x - from.x)
                    })
                };
                let heights: Vec<_> = (0..21 * columns).map(|at| height(at % columns)).collect();
                let field = HeightfieldDesc::new(heights, [columns, 21]).scale([spacing, 1.0, 2.0]);
                Shape::static_compound([ShapeDesc::heightfield(field).position([0.5 * (first + last), 0.0, 0.0])])
            }
        }
        .unwrap()
    }

    fn level(self) -> Shape {
        self.ground(&[[-50.0, 0.0], [50.0, 0.0]])
    }

    /// Level ground up to x = 0, and then a step.
    fn step(self, height: f32) -> Shape {
        self.ground(&[[-20.0, 0.0], [0.0, 0.0], [0.0, height], [20.0, height]])
    }

    /// Level ground up to x = 0, and then a slope.
    fn ramp(self, degrees: f32) -> Shape {
        self.ground(&[[-20.0, 0.0], [0.0, 0.0], [12.0, 12.0 * libm::tanf(degrees.to_radians())]])
    }
}

fn person() -> CharacterDesc {
    CharacterDesc::new(Shape::capsule(0.3, 1.2).unwrap())
}

/// A world with one character that matters.
struct Trial {
    world: World,
    hero: CharacterHandle,
}

impl Trial {
    /// The usual character, settled with its foot at a place.
    fn new(bodies: impl IntoIterator<Item = BodyDesc>, foot: impl Into<Vec3>) -> Self {
        Self::of(person().position(foot.into() + Vec3::Y * STANDING), bodies)
    }

    fn of(desc: CharacterDesc, bodies: impl IntoIterator<Item = BodyDesc>) -> Self {
        let mut world = World::new();
        bodies.into_iter().for_each(|body| _ = world.add_body(body).unwrap());
        let hero = world.add_character(desc).unwrap();
        world.run(30);
        Self { world, hero }
    }

    fn get(&self) -> CharacterRef<'_> {
        self.world.character(self.hero).unwrap()
    }

    fn edit(&mut self) -> CharacterMut<'_> {
        self.world.character_mut(self.hero).unwrap()
    }

    fn body(&self, index: usize) -> BodyHandle {
        self.world.bodies().nth(index).unwrap().handle()
    }

    fn foot(&self) -> Vec3 {
        self.get().position() - Vec3::Y * STANDING
    }

    /// Where its foot is in a body's frame.
    fn foot_on(&self, body: BodyHandle) -> Vec3 {
        let body = self.world.get(body);
        turned(
            body.rotation().conjugate(),
            (self.get().position_f64() - body.position_f64()).as_vec3() - Vec3::Y * STANDING,
        )
    }

    /// Takes steps with a force on a body.
    fn drive(&mut self, body: BodyHandle, force: Vec3, steps: usize) {
        for _ in 0..steps {
            self.world.edit(body).apply_force(force).unwrap();
            self.world.step();
        }
    }

    fn walk(&mut self, wish: impl Into<Vec3>, steps: usize) -> Vec<Stride> {
        self.edit().set_wish_velocity(wish).unwrap();
        let stride = |_| {
            let before = self.get().position_f64();
            self.world.step();
            Stride {
                foot: self.foot(),
                moved: (self.get().position_f64() - before).as_vec3(),
                grounded: self.get().is_grounded(),
            }
        };
        (0..steps).map(stride).collect()
    }
}

/// A vector turned by a heading.
fn turned(heading: Quat, vector: impl Into<Vec3>) -> Vec3 {
    drystone_geom::math::rotate(heading, vector.into())
}

/// A floor without friction, large enough for a drive.
fn ice() -> BodyDesc {
    BodyDesc::fixed(Shape::plane().unwrap()).friction(0.0)
}

/// A truck whose bed is 0.5 m up and 6 m long, with a tailgate at x = -3 and a cab at x = 3.
fn truck(mass: f32) -> BodyDesc {
    let wall = |x: f32| ShapeDesc::cuboid([0.2, 3.0, 3.0]).position([x, 2.0, 0.0]);
    let parts = [ShapeDesc::cuboid([6.4, 0.5, 3.0]).position([0.0, 0.25, 0.0]), wall(-3.1), wall(3.1)];
    BodyDesc::dynamic(Shape::static_compound(parts).unwrap()).mass(mass).center_of_mass(Vec3::Y * 0.25)
}

#[derive(Clone, Copy, Debug)]
struct Stride {
    foot: Vec3,
    moved: Vec3,
    grounded: bool,
}

impl Stride {
    fn level_speed(&self) -> f32 {
        60.0 * self.moved.with_y(0.0).length()
    }
}

#[track_caller]
fn assert_each(case: impl std::fmt::Debug, strides: &[Stride], holds: impl Fn(&Stride) -> bool) {
    if let Some(at) = strides.iter().position(|stride| !holds(stride)) {
        panic!("{case:?}, step {at}: {:?}", strides[at]);
    }
}

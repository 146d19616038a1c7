//! The courses.

mod cars;
mod fast;
mod machines;
mod piles;

pub use cars::cars;
use drystone_geom::math;
use glam::{Quat, Vec3};

use crate::{Course, Form};

/// A name, and what makes the course with about so many times its usual bodies. Its rules are for the usual size, 1.
pub type Race = (&'static str, fn(usize) -> Course);

/// Every course that all the engines can run.
pub const RACES: [Race; 16] = [
    ("large_pyramid", piles::large_pyramid),
    ("many_pyramids", piles::many_pyramids),
    ("joint_grid", machines::joint_grid),
    ("hull_pile", piles::hull_pile),
    ("ball_pit", piles::ball_pit),
    ("tumbler", machines::tumbler),
    ("debris_on_mesh", |size| piles::debris(hilly_mesh, size)),
    ("debris_on_heightfield", |size| piles::debris(hilly_field, size)),
    ("ragdolls", machines::ragdolls),
    ("quiet_city", piles::quiet_city),
    ("blast", fast::blast),
    ("convoy", fast::convoy),
    ("cargo_deck", piles::cargo_deck),
    ("lumber_yard", piles::lumber_yard),
    ("carts", machines::carts),
    ("twenty_bodies", piles::twenty_bodies),
];

/// The side of a square with `size` times the area.
fn wider(side: usize, size: usize) -> usize {
    (side * side * size).isqrt()
}

/// Numbers that are the same in every run.
struct Noise(u64);

impl Noise {
    /// From −1 to 1.
    fn signed(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x9e37_79b9);
        (self.0 >> 40) as f32 / (1 << 23) as f32 - 1.0
    }

    /// From −1 to 1 on each axis.
    fn in_cube(&mut self) -> Vec3 {
        Vec3::new(self.signed(), self.signed(), self.signed())
    }

    fn direction(&mut self) -> Vec3 {
        loop {
            let point = self.in_cube();
            if (0.01..1.0).contains(&point.length_squared()) {
                return point.normalize();
            }
        }
    }

    fn rotation(&mut self) -> Quat {
        math::from_rotation_vector(self.direction() * self.signed() * std::f32::consts::PI)
    }

    fn rock(&mut self, radius: f32, corners: usize) -> Form {
        Form::Hull((0..corners).map(|_| self.direction() * radius).collect())
    }

    /// Slightly untidy layers of points, centred over the origin.
    fn heap(&mut self, [across, layers]: [usize; 2], spacing: f32, bottom: f32) -> Vec<Vec3> {
        let mut line = |at: usize| spacing * (at as f32 - 0.5 * (across - 1) as f32 + 0.05 * self.signed());
        let place = |at: usize| {
            Vec3::new(line(at % across), bottom + spacing * (at / across / across) as f32, line(at / across % across))
        };
        (0..across * across * layers).map(place).collect()
    }
}

fn hill_height(place: Vec3) -> f32 {
    let Vec3 { x, z, .. } = place;
    1.5 * libm::sinf(0.21 * x) * libm::cosf(0.17 * z) + 0.3 * libm::sinf(0.9 * x + 0.6 * z)
}

fn hill_points(side: usize, spacing: f32) -> impl Iterator<Item = Vec3> {
    let line = move |at: usize| spacing * (at as f32 - 0.5 * (side - 1) as f32);
    (0..side * side)
        .map(move |at| Vec3::new(line(at % side), 0.0, line(at / side)))
        .map(|flat| flat.with_y(hill_height(flat)))
}

fn hilly_field(side: usize, spacing: f32) -> Form {
    Form::Field(side, spacing, hill_points(side, spacing).map(|point| point.y).collect())
}

fn hilly_mesh(side: usize, spacing: f32) -> Form {
    let (row, quads) = (side as u32, (0..(side * (side - 1)) as u32).filter(|at| (at + 1) % side as u32 != 0));
    let triangles = quads.flat_map(|at| [[at, at + row, at + 1], [at + 1, at + row, at + row + 1]]);
    Form::Mesh(hill_points(side, spacing).collect(), triangles.collect())
}

impl Course {
    fn add_floor(&mut self, width: f32) {
        self.add_scenery(Form::Cuboid(Vec3::new(width, 1.0, width)), Vec3::Y * -0.5);
    }

    fn add_pit(&mut self, width: f32, height: f32) {
        self.add_floor(width + 100.0);
        for outward in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
            let size = Vec3::new(width + 4.0, height, width + 4.0) - outward.abs() * (width + 2.0);
            self.add_scenery(Form::Cuboid(size), outward * (0.5 * width + 1.0) + Vec3::Y * 0.5 * height);
        }
    }
}

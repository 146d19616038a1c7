//! Courses whose bodies move several times their own width in a step.

use glam::Vec3;

use super::{Noise, wider};
use crate::Kind::Dynamic;
use crate::Rule::{Inside, StaysWithin, Travels};
use crate::{Course, Form};

/// The edge of each box, in metres.
const EDGE: f32 = 0.2;

/// A solid block of 4,096 fragments bursts at about 40 m/s, half of them toward the floor.
pub fn blast(size: usize) -> Course {
    const LAYERS: usize = 16;
    let (mut course, mut noise) = (Course::new(60, &[Travels(15.0), Inside(|at| at.y > 0.0)]), Noise(12));
    course.add_floor(400.0);
    let (fragment, side) = (course.form(Form::Cuboid(Vec3::splat(EDGE))), wider(16, size));
    let half_block = 0.5 * EDGE * Vec3::new(side as f32, LAYERS as f32, side as f32);
    for at in 0..side * side * LAYERS {
        let cell = Vec3::from([at % side, at / (side * side), at / side % side].map(|index| index as f32));
        let from_centre = EDGE * (cell + 0.5) - half_block;
        let body = course.add(Dynamic, fragment, from_centre + Vec3::Y * half_block.y);
        body.velocity = 40.0 * from_centre.normalize() + 12.0 * noise.in_cube();
        body.spin = 20.0 * noise.in_cube();
    }
    course
}

/// 2,197 boxes fly side by side at 100 m/s and never touch. They fly along a diagonal, where the bounding box of a
/// step's motion is largest.
pub fn convoy(size: usize) -> Course {
    let mut course = Course { weightless: true, ..Course::new(60, &[Travels(99.0), StaysWithin(101.0)]) };
    let cube = course.form(Form::Cuboid(Vec3::splat(EDGE)));
    for place in Noise(13).heap([wider(13, size), 13], 0.35, 0.0) {
        course.add(Dynamic, cube, place).velocity = 100.0 * Vec3::ONE.normalize();
    }
    course
}

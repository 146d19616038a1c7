//! Points and meshes to build from, and what must hold for a hull.

use drystone::glam::Vec3;
use drystone_geom::{Aabb, Hull, math};

use crate::Input;

/// The largest coordinate, which decides how coarsely things are rounded.
pub fn magnitude(bounds: Aabb) -> f32 {
    bounds.min.abs().max(bounds.max.abs()).max_element()
}

/// Stretches, turns and shifts points, so that they can be flat, tiny, huge or far away.
pub fn distort(input: &mut Input, points: &mut [Vec3]) {
    let stretch = Vec3::new(1.0, input.magnitude(-8, 0), input.magnitude(-8, 0)) * input.magnitude(-7, 7);
    let (rotation, shift) = (input.rotation(), input.vector(1.0) * input.magnitude(-2, 6));
    points.iter_mut().for_each(|point| *point = math::rotate(rotation, *point * stretch) + shift);
}

/// Loose points, and rings of them.
pub fn cloud(input: &mut Input) -> Vec<Vec3> {
    let mut points = input.list(0, 40, |input| input.vector(1.0));
    for (sides, radius, height) in input.list(0, 3, ring) {
        points.extend((0..sides * 5).map(|step| on_ring(step, sides * 5, radius, height)));
    }
    distort(input, &mut points);
    points
}

fn ring(input: &mut Input) -> (u32, f32, f32) {
    (3 + input.below(14) as u32, input.between(0.0, 1.0), input.between(-1.0, 1.0))
}

fn on_ring(step: u32, sides: u32, radius: f32, height: f32) -> Vec3 {
    let (sine, cosine) = (std::f32::consts::TAU * step as f32 / sides as f32).sin_cos();
    Vec3::new(radius * sine, height, radius * cosine)
}

/// A turned profile, which may be closed, and up to `most` triangles between any vertices.
pub fn mesh(input: &mut Input, most: usize) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    let profile = input.list(0, 4, ring);
    for (&(_, radius, height), row) in profile.iter().zip(0..) {
        let sides = profile[0].0.min(most as u32 / 2);
        vertices.extend((0..sides).map(|step| on_ring(step, sides, radius, height)));
        for step in (0..sides).filter(|_| row > 0) {
            let [c, d] = [step + 1, step].map(|step| row * sides + step % sides);
            triangles.extend([[d - sides, c - sides, c], [d - sides, c, d]]);
        }
    }
    vertices.extend(input.list(0, most, |input| input.vector(1.0)));
    let count = vertices.len() + usize::from(input.is_wild);
    triangles.extend(input.list(0, most, |input| [(); 3].map(|()| input.below(count) as u32)));
    distort(input, &mut vertices);
    (vertices, triangles)
}

/// How far a point is outside the hull's planes.
pub fn outside(hull: &Hull, point: Vec3) -> f32 {
    hull.planes().iter().map(|plane| plane.distance(point)).fold(f32::MIN, f32::max)
}

//! The closest point of a simplex to a target, which is GJK's inner step.
//!
//! The target is moved to the origin, and its Voronoi region is found from the signs of its barycentric coordinates:
//!
//! ```text
//! closest = Σ wᵢ pᵢ / Σ wᵢ
//! ```
//!
//! If all the weights `wᵢ` are positive, the closest point is inside. Otherwise it is on an edge or face opposite a
//! vertex whose weight is not, and each of those is tried. Vertices that end with no weight are dropped.
//!
//! It works in `f64`, so that a small shape keeps its precision beside a huge one.

use glam::{DVec3, Vec3};

use crate::tolerances::DEGENERATE_SINE_SQUARED;

/// A point of the Minkowski difference, with the point of the first core and the two vertex ids that it came from.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SimplexVertex {
    pub point: DVec3,
    pub on_first: Vec3,
    pub ids: [u32; 2],
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Simplex {
    vertices: [SimplexVertex; 4],
    /// The barycentric coordinates of the last closest point. They need not add up to 1.
    weights: [f64; 3],
    count: usize,
}

/// The vector from a triangle's closest point to the target, and a weight for each vertex, 0 if it is not needed.
type ClosestOnTriangle = (DVec3, [f64; 3]);

impl Simplex {
    #[inline]
    pub fn vertices(&self) -> &[SimplexVertex] {
        &self.vertices[..self.count]
    }

    #[inline]
    pub fn push(&mut self, vertex: SimplexVertex) {
        self.vertices[self.count & 3] = vertex;
        self.count += 1;
    }

    #[inline]
    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// The witness points: the point of each core that the last closest point came from.
    #[inline]
    pub fn witnesses(&self) -> [Vec3; 2] {
        let (mut on_first, mut point, mut total) = (DVec3::ZERO, DVec3::ZERO, 0.0);
        for at in 0..3 {
            on_first += self.vertices[at].on_first.as_dvec3() * self.weights[at];
            point += self.vertices[at].point * self.weights[at];
            total += self.weights[at];
        }
        let scale = if total > 0.0 { 1.0 / total } else { 0.0 };
        [(on_first * scale).as_vec3(), ((on_first - point) * scale).as_vec3()]
    }

    /// Drops the vertices that the closest point to `target` does not need, and gives the vector from that point to
    /// `target`. If a tetrahedron holds `target`, the vector is zero and all four vertices stay.
    #[inline]
    pub fn reduce(&mut self, target: DVec3) -> DVec3 {
        let at = |index: usize| self.vertices[index].point - target;
        let (offset, weights) = match self.count {
            1 => {
                self.weights = [1.0, 0.0, 0.0];
                return -at(0);
            }
            2 => {
                let (offset, [a, b]) = on_segment(at(0), at(1));
                (offset, [a, b, 0.0])
            }
            3 => on_triangle(at(0), at(1), at(2)),
            _ => {
                let Some((spare, nearest)) = on_tetrahedron([at(0), at(1), at(2), at(3)]) else { return DVec3::ZERO };
                self.vertices[spare & 3] = self.vertices[3];
                nearest
            }
        };
        (self.count, self.weights) = (0, [0.0; 3]);
        for index in 0..3 {
            let to = self.count.min(2);
            (self.vertices[to], self.weights[to]) = (self.vertices[index], weights[index]);
            self.count += usize::from(weights[index] > 0.0);
        }
        // With NaN no weight is positive, but the simplex must not become empty.
        self.count = self.count.max(1);
        offset
    }
}

#[inline(always)]
fn on_segment(a: DVec3, b: DVec3) -> (DVec3, [f64; 2]) {
    let edge = b - a;
    let (toward_a, toward_b) = (b.dot(edge), -a.dot(edge));
    if toward_b <= 0.0 {
        (-a, [1.0, 0.0])
    } else if toward_a <= 0.0 {
        (-b, [0.0, 1.0])
    } else {
        (-a - edge * (toward_b / (toward_a + toward_b)), [toward_a, toward_b])
    }
}

#[inline]
fn on_triangle(a: DVec3, b: DVec3, c: DVec3) -> ClosestOnTriangle {
    let (ab, ac) = (b - a, c - a);
    let normal = ab.cross(ac);
    let area = normal.length_squared();
    let across = normal.cross(a);
    let (weight_b, weight_c) = (-across.dot(ac), across.dot(ab));
    let weights = [area - weight_b - weight_c, weight_b, weight_c];
    let sliver = !(area > DEGENERATE_SINE_SQUARED * ab.length_squared() * ac.length_squared());
    if !sliver & (weights[0] > 0.0) & (weights[1] > 0.0) & (weights[2] > 0.0) {
        return (normal * (-normal.dot(a) / area), weights);
    }
    let (mut best, mut least) = ((-a, [1.0, 0.0, 0.0]), f64::INFINITY);
    let mut consider = |nearest: ClosestOnTriangle| {
        let squared = nearest.0.length_squared();
        if squared < least {
            (best, least) = (nearest, squared);
        }
    };
    if sliver || weights[0] <= 0.0 {
        let (offset, [b, c]) = on_segment(b, c);
        consider((offset, [0.0, b, c]));
    }
    if sliver || weights[1] <= 0.0 {
        let (offset, [a, c]) = on_segment(a, c);
        consider((offset, [a, 0.0, c]));
    }
    if sliver || weights[2] <= 0.0 {
        let (offset, [a, b]) = on_segment(a, b);
        consider((offset, [a, b, 0.0]));
    }
    best
}

/// The closest point of a tetrahedron to the origin, or `None` if it holds the origin. It gives the index of the vertex
/// opposite the closest face, and the weights for that face with the last vertex moved to that index.
#[inline]
fn on_tetrahedron(points: [DVec3; 4]) -> Option<(usize, ClosestOnTriangle)> {
    let [a, b, c, d] = points;
    let (ad, bd, cd) = (a - d, b - d, c - d);
    let normals = [bd.cross(cd), cd.cross(ad), ad.cross(bd)];
    let volume = normals[0].dot(ad);
    let [wa, wb, wc] = [-normals[0].dot(d), -normals[1].dot(d), -normals[2].dot(d)];
    let flat = !(volume * volume > DEGENERATE_SINE_SQUARED * normals[0].length_squared() * ad.length_squared());
    let outside = |weight: f64| u32::from(flat | (weight * volume < 0.0));
    let mut faces = outside(wa) | outside(wb) << 1 | outside(wc) << 2 | outside(volume - wa - wb - wc) << 3;
    let (mut best, mut least) = (None, f64::INFINITY);
    while faces != 0 {
        let spare = faces.trailing_zeros() as usize & 3;
        faces &= faces - 1;
        let mut face = points;
        face[spare] = d;
        let nearest = on_triangle(face[0], face[1], face[2]);
        let squared = nearest.0.length_squared();
        if squared < least {
            (best, least) = (Some((spare, nearest)), squared);
        }
    }
    best
}

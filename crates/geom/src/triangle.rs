//! One triangle of a mesh or a heightfield, and the tests against it.
//!
//! The closest point goes by Voronoi regions, and the overlap with a box by the separating axis test. The ray test is
//! the watertight one of Woop, Benthin and Wald. In a sheared frame where the ray is the z axis, it hits if the three
//! edge functions have one sign:
//!
//! ```text
//! u = c × b      v = a × c      w = b × a        2D cross products of the vertices
//! distance = (u a.z + v b.z + w c.z) / (u + v + w)
//! ```

use glam::Vec3;

use crate::tolerances::FLAT_EDGE_COSINE;
use crate::{Aabb, Ray, RayHit, Transform};

/// How a surface goes on past an edge of a [`Triangle`], seen from the front.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum EdgeKind {
    /// It ends here, or has no single neighbour.
    #[default]
    Open,
    /// It bends away by more than 5°: a ridge.
    Convex,
    /// It bends by less than 5° either way.
    Flat,
    /// It bends forward by more than 5°: a valley.
    Concave,
}

impl EdgeKind {
    /// Whether something can touch the edge itself, with a normal that is neither neighbour's.
    #[inline]
    pub fn is_active(self) -> bool {
        matches!(self, Self::Open | Self::Convex)
    }

    /// The kind of the edge that runs along `edge` in a triangle with the unit normal `own`, beside one with the unit
    /// normal `other`.
    #[inline]
    pub(crate) fn between(own: Vec3, other: Vec3, edge: Vec3) -> Self {
        let bend = if own.cross(other).dot(edge) >= 0.0 { Self::Convex } else { Self::Concave };
        if own.dot(other) >= FLAT_EDGE_COSINE { Self::Flat } else { bend }
    }

    /// Three kinds in six bits.
    #[inline]
    pub(crate) fn pack([a, b, c]: [Self; 3]) -> u8 {
        a as u8 | (b as u8) << 2 | (c as u8) << 4
    }

    #[inline(always)]
    pub(crate) fn unpack(bits: u8) -> [Self; 3] {
        let kind = |bits: u8| match bits & 3 {
            0 => Self::Open,
            1 => Self::Convex,
            2 => Self::Flat,
            _ => Self::Concave,
        };
        [kind(bits), kind(bits >> 2), kind(bits >> 4)]
    }
}

/// A triangle of a mesh or a heightfield, with what contacts need to know of its neighbours.
///
/// A vertex that neighbours share has the same bits in each of them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Triangle {
    /// Counter-clockwise when seen from the front.
    pub vertices: [Vec3; 3],
    /// Edge `i` runs from vertex `i` to the next.
    pub edges: [EdgeKind; 3],
    /// Whether the back is solid too.
    pub double_sided: bool,
    /// In a mesh, its index among the triangles given. In a heightfield, twice its quad's index, plus 0 or 1.
    pub id: u32,
    /// The index of its material, if it has one. In a heightfield that is its quad's.
    pub material: Option<u8>,
}

impl Triangle {
    /// A one-sided triangle with no neighbours.
    #[inline]
    pub fn new(vertices: [Vec3; 3]) -> Self {
        Self { vertices, ..Self::default() }
    }

    /// Points to the front. Its length is twice the area.
    #[inline]
    pub fn scaled_normal(&self) -> Vec3 {
        let [a, b, c] = self.vertices;
        (b - a).cross(c - a)
    }

    /// The unit normal of the front, or +Y if there is no area.
    #[inline]
    pub fn normal(&self) -> Vec3 {
        self.scaled_normal().normalize_or(Vec3::Y)
    }

    /// The smallest box that holds it.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let [a, b, c] = self.vertices;
        Aabb::new(a.min(b).min(c), a.max(b).max(c))
    }

    /// The triangle after a rigid motion.
    #[inline]
    pub fn transformed(&self, transform: &Transform) -> Self {
        let [a, b, c] = self.vertices;
        Self { vertices: [transform.point(a), transform.point(b), transform.point(c)], ..*self }
    }

    /// The triangle seen from the back, where ridges are valleys.
    #[inline]
    pub fn flipped(&self) -> Self {
        let ([a, b, c], [ab, bc, ca]) = (self.vertices, self.edges);
        let flip = |kind| match kind {
            EdgeKind::Convex => EdgeKind::Concave,
            EdgeKind::Concave => EdgeKind::Convex,
            same => same,
        };
        Self { vertices: [a, c, b], edges: [flip(ca), flip(bc), flip(ab)], ..*self }
    }

    /// Its nearest point to `point`.
    pub fn closest_point(&self, point: Vec3) -> Vec3 {
        let normal = self.scaled_normal();
        let mut nearest = None::<(f32, Vec3)>;
        for edge in 0..3 {
            let (start, end) = (self.vertices[edge], self.vertices[(edge + 1) % 3]);
            let (along, offset) = (end - start, point - start);
            if !(along.cross(offset).dot(normal) > 0.0) {
                let (reach, length) = (offset.dot(along), along.length_squared());
                let on_edge = match reach {
                    _ if reach <= 0.0 => start,
                    _ if reach >= length => end,
                    _ => start + along * (reach / length),
                };
                let squared = on_edge.distance_squared(point);
                nearest = nearest.filter(|&(least, _)| least <= squared).or(Some((squared, on_edge)));
            }
        }
        let on_face = || point - self.normal() * self.normal().dot(point - self.vertices[0]);
        nearest.map_or_else(on_face, |(_, on_edge)| on_edge)
    }

    /// Whether it shares a point with a finite box.
    #[inline]
    pub fn overlaps_box(&self, bounds: &Aabb) -> bool {
        // The separating axis test has thirteen axes: the box's three, the triangle's normal, and nine cross products
        // of edges.
        let (center, half, [a, b, c]) = (bounds.center(), 0.5 * bounds.size(), self.vertices);
        let (a, b, c) = (a - center, b - center, c - center);
        let within = |low: Vec3, high: Vec3, reach: Vec3| (low.cmple(reach) & high.cmpge(-reach)).all();
        let normal = (b - a).cross(c - a);
        let across = |from: Vec3, to: Vec3, tip: Vec3| {
            // Each axis of the box crossed with the edge.
            let (edge, size) = (to - from, (to - from).abs());
            let reach = Vec3::new(
                half.y * size.z + half.z * size.y,
                half.z * size.x + half.x * size.z,
                half.x * size.y + half.y * size.x,
            );
            let (base, tip) = (edge.cross(from), edge.cross(tip));
            within(base.min(tip), base.max(tip), reach)
        };
        within(a.min(b).min(c), a.max(b).max(c), half)
            && normal.dot(a).abs() <= normal.abs().dot(half)
            && across(a, b, c) & across(b, c, a) & across(c, a, b)
    }

    /// Where a ray meets a solid side. No ray slips between triangles that share an edge or a vertex.
    #[inline]
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        let distance = ShearedRay::new(ray).distance_to(self.vertices, self.double_sided)?;
        (distance <= ray.maximum_distance).then(|| self.hit(ray, distance))
    }

    #[inline]
    pub(crate) fn hit(&self, ray: &Ray, distance: f32) -> RayHit {
        let front = self.normal();
        let normal = if self.double_sided && front.dot(ray.direction) > 0.0 { -front } else { front };
        RayHit { triangle: Some(self.id), material: self.material, ..RayHit::new(distance, normal) }
    }
}

/// The nearest point of the triangles offered so far. Ties go to the lowest id.
pub(crate) struct NearestPoint {
    to: Vec3,
    pub(crate) distance: f32,
    pub(crate) found: Option<(Vec3, Triangle)>,
}

impl NearestPoint {
    pub(crate) fn new(to: Vec3, maximum_distance: f32) -> Self {
        Self { to, distance: maximum_distance, found: None }
    }

    pub(crate) fn offer(&mut self, triangle: &Triangle) {
        let point = triangle.closest_point(self.to);
        let distance = point.distance(self.to);
        if (distance, triangle.id) < (self.distance, self.found.map_or(u32::MAX, |found| found.1.id)) {
            (self.distance, self.found) = (distance, Some((point, *triangle)));
        }
    }
}

/// A ray as the z axis of a sheared frame (Woop, Benthin and Wald). A vertex lands on the same point of that frame
/// whichever triangle it is met in, and the side of an edge is never given the wrong sign, so there are no cracks.
#[derive(Clone, Copy)]
pub(crate) struct ShearedRay {
    pub(crate) origin: Vec3,
    pub(crate) axes: [usize; 3],
    pub(crate) shear: Vec3,
}

impl ShearedRay {
    #[inline(always)]
    pub(crate) fn new(ray: &Ray) -> Self {
        let (direction, size) = (ray.direction.to_array(), ray.direction.abs());
        let z = if size.x >= size.y && size.x >= size.z { 0 } else { 1 + usize::from(size.z > size.y) };
        let (next, last) = ([1, 2, 0][z], [2, 0, 1][z]);
        let (x, y) = if direction[z] < 0.0 { (last, next) } else { (next, last) };
        let shear = Vec3::new(direction[x], direction[y], 1.0) / direction[z];
        Self { origin: ray.origin, axes: [x, y, z], shear }
    }

    #[inline(always)]
    fn project(&self, vertex: Vec3) -> Vec3 {
        let offset = vertex - self.origin;
        let (offset, [x, y, z]) = ([offset.x, offset.y, offset.z, 0.0], self.axes);
        let depth = offset[z & 3];
        Vec3::new(offset[x & 3] - self.shear.x * depth, offset[y & 3] - self.shear.y * depth, self.shear.z * depth)
    }

    /// How far ahead the triangle is, whatever the ray's reach.
    #[inline(always)]
    pub(crate) fn distance_to(&self, [a, b, c]: [Vec3; 3], double_sided: bool) -> Option<f32> {
        let (a, b, c) = (self.project(a), self.project(b), self.project(c));
        let (u, v, w) = (c.x * b.y - c.y * b.x, a.x * c.y - a.y * c.x, b.x * a.y - b.y * a.x);
        let front = (u >= 0.0) & (v >= 0.0) & (w >= 0.0);
        if !(front | (double_sided & (u <= 0.0) & (v <= 0.0) & (w <= 0.0))) {
            return None;
        }
        // Products of f32s are exact in f64, which settles the sides that rounded to zero.
        let side = |p: Vec3, q: Vec3| f64::from(p.x) * f64::from(q.y) - f64::from(p.y) * f64::from(q.x);
        let (u, v, w) = (side(c, b), side(a, c), side(b, a));
        let inside = (u >= 0.0 && v >= 0.0 && w >= 0.0) || (double_sided && u <= 0.0 && v <= 0.0 && w <= 0.0);
        let distance = ((u * f64::from(a.z) + v * f64::from(b.z) + w * f64::from(c.z)) / (u + v + w)) as f32;
        (inside && distance >= 0.0).then_some(distance + 0.0)
    }
}

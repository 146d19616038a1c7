//! Distance and shallow penetration of two convex cores, by GJK (Gilbert, Johnson and Keerthi) on their Minkowski
//! difference.
//!
//! ```text
//! D = { a − b : a in A, b in B }               holds the origin exactly when A and B overlap
//! support(n) = support_A(n) − support_B(−n)    the farthest point of D along n
//! gap(n) = −n · support(n)                     the gap from A to B along a unit normal n
//! ```
//!
//! The signed distance is the greatest `gap(n)` over all normals. GJK keeps a simplex of up to four points of `D`. Each
//! iteration finds the simplex's closest point `v` to the origin, and adds the support point along `n = −v / |v|`. The
//! distance lies between `gap(n)` and `|v|`, so the search ends when those two agree.
//!
//! GJK needs cores that are apart. A shallow overlap is measured by moving them just apart first, which is quicker than
//! [EPA](super::epa). That is kept for deep overlaps.

use glam::{DVec3, Vec3};

use super::epa::Epa;
use super::rounded_core::{NO_ID, RoundedCore};
use super::simplex::{Simplex, SimplexVertex};
use crate::Transform;
use crate::math::Bounded;
use crate::tolerances::{
    GJK_CLEARLY_APART, GJK_CONTAINED_SQUARED, GJK_PULL_APART, GJK_SETTLED_SINE_SQUARED, MEASURING_SLANT, MIN_PAIR_SIZE,
    SUPPORT_MAP_TOLERANCE,
};

/// Polyhedra take a few iterations. The cap is for curved cores, and for input that is not finite.
const MAX_STEPS: usize = 64;

/// The Minkowski difference of two cores, in the first one's frame.
pub(crate) struct MinkowskiDifference<'a, A, B> {
    pub first: &'a A,
    pub second: &'a B,
    pub place: &'a Transform,
    /// The size of the smaller shape, in metres.
    pub scale: f64,
    /// The error that is allowed in a distance, in metres.
    pub tolerance: f64,
}

/// A supporting plane of the Minkowski difference: it touches the difference, and has all of it on one side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SupportPlane {
    /// From the first core to the second.
    pub normal: DVec3,
    /// The cores' gap along the normal.
    pub gap: f64,
}

/// Why a search stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Termination {
    /// The simplex holds the nearest points.
    Converged,
    /// The gap passed the limit, and is only a lower bound.
    Beyond,
    /// The steps ran out. The gap is a lower bound.
    Exhausted,
}

/// Where two shapes are nearest, or deepest in each other.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClosestPoints {
    /// Unit length, from the first shape to the second.
    pub normal: Vec3,
    /// The gap between the surfaces along the normal.
    pub separation: f32,
    /// The nearest point of each core.
    pub points: [Vec3; 2],
    /// An upper bound on the gap from one shape to any flat face of the other, leaving out the faces that are parallel
    /// to the normal. Where it is well below zero, the contact is far from any seam. Infinite if it is not known.
    pub side_face_gap: f32,
    /// For each core, the id of a vertex that is farthest toward the other.
    pub(crate) corners: [u32; 2],
}

impl ClosestPoints {
    /// From two points of the cores that are `gap` apart along the normal. `radii` is the sum of the shapes' radii.
    #[inline]
    pub fn new(normal: Vec3, gap: f32, radii: f32, points: [Vec3; 2]) -> Self {
        Self { normal, separation: gap - radii, points, side_face_gap: f32::INFINITY, corners: [NO_ID; 2] }
    }

    /// The same with the shapes in the other order. `place` carries this one's frame to the new first shape's.
    #[inline]
    pub(crate) fn swapped(&self, place: &Transform) -> Self {
        Self {
            normal: -place.vector(self.normal),
            separation: self.separation,
            side_face_gap: self.side_face_gap,
            points: [place.point(self.points[1]), place.point(self.points[0])],
            corners: [self.corners[1], self.corners[0]],
        }
    }
}

impl<A: RoundedCore, B: RoundedCore> MinkowskiDifference<'_, A, B> {
    #[inline(always)]
    pub fn vertex(&self, on_first: Vec3, on_second: Vec3, ids: [u32; 2]) -> SimplexVertex {
        let turned = self.place.vector(on_second).as_dvec3();
        SimplexVertex { point: (on_first.as_dvec3() - self.place.origin.as_dvec3()) - turned, on_first, ids }
    }

    #[inline(always)]
    pub fn support(&self, direction: DVec3) -> SimplexVertex {
        let direction = direction.as_vec3();
        let (first, second) =
            (self.first.support_point(direction), self.second.support_point(self.place.inverse_vector(-direction)));
        self.vertex(first.position, second.position, [first.id, second.id])
    }

    /// GJK: moves the simplex toward `target`, and gives the plane that separates the two, with its gap measured from
    /// `target`. There is none if the difference holds `target`. It stops early once the gap is above `limit`.
    ///
    /// A `target` other than the origin gives the result for the second shape moved by that vector.
    #[inline]
    pub fn gjk(&self, simplex: &mut Simplex, target: DVec3, limit: f64) -> Option<(SupportPlane, Termination)> {
        let offset = simplex.reduce(target);
        self.gjk_from(simplex, target, offset, limit)
    }

    fn gjk_from(
        &self,
        simplex: &mut Simplex,
        target: DVec3,
        mut offset: DVec3,
        limit: f64,
    ) -> Option<(SupportPlane, Termination)> {
        let mut best = SupportPlane { normal: DVec3::Y, gap: f64::NEG_INFINITY };
        let (mut last_distance, inverse_scale) = (f64::INFINITY, 1.0 / self.scale);
        for _ in 0..MAX_STEPS {
            let squared = offset.length_squared();
            if !(squared > GJK_CONTAINED_SQUARED * self.tolerance * self.tolerance) {
                return None;
            }
            // The support point needs no unit direction, so it can be computed while the square root is under way.
            let (vertex, distance) = (self.support(offset * inverse_scale), squared.sqrt());
            let normal = offset * (1.0 / distance);
            let plane = SupportPlane { normal, gap: normal.dot(target - vertex.point) };
            if distance - plane.gap <= self.tolerance {
                return Some((plane, Termination::Converged));
            }
            if plane.gap > limit {
                simplex.push(vertex);
                return Some((plane, Termination::Beyond));
            }
            if plane.gap > best.gap {
                best = plane;
            }
            if distance >= last_distance {
                // The simplex came no closer, so the rounding of the shapes' own points allows no better result.
                return Some((best, Termination::Converged));
            }
            last_distance = distance;
            simplex.push(vertex);
            offset = simplex.reduce(target);
        }
        (simplex.vertices().len() < 4).then_some((best, Termination::Exhausted))
    }

    /// Improves a plane until no small tilt of its normal widens the gap. For cores that are apart, that is their
    /// distance. For cores that overlap, it is a local minimum of the penetration depth.
    ///
    /// Cores that overlap are moved just apart along the normal, and GJK there gives the next normal. No round narrows
    /// the gap, and a shallow overlap takes one or two.
    pub fn refine_normal(
        &self,
        simplex: &mut Simplex,
        mut plane: SupportPlane,
        limit: f64,
    ) -> (SupportPlane, Termination) {
        const MAX_TILTS: usize = 12;
        let mut termination = Termination::Exhausted;
        for _ in 0..MAX_TILTS {
            let apart = plane.gap > GJK_CLEARLY_APART * self.tolerance;
            let target = if apart { DVec3::ZERO } else { plane.normal * (GJK_PULL_APART * self.scale - plane.gap) };
            let offset = simplex.reduce(target);
            let along = offset.dot(plane.normal);
            if termination == Termination::Converged
                && along * along >= (1.0 - GJK_SETTLED_SINE_SQUARED) * offset.length_squared()
            {
                break;
            }
            let Some(found) = self.gjk_from(simplex, target, offset, if apart { limit } else { f64::INFINITY }) else {
                return (plane, Termination::Exhausted);
            };
            let (last_gap, last_termination) = (plane.gap, termination);
            (plane, termination) = found;
            plane.gap -= plane.normal.dot(target);
            if apart || (last_termination == Termination::Converged && plane.gap - last_gap < self.tolerance) {
                break;
            }
        }
        (plane, termination)
    }

    /// The plane with the widest gap of all, by GJK and, if the cores overlap, EPA. The simplex must hold a vertex.
    pub fn signed_distance(&self, simplex: &mut Simplex, limit: f64, epa: &mut Epa) -> (SupportPlane, Termination) {
        let (plane, exact) = match self.gjk(simplex, DVec3::ZERO, limit) {
            Some(found) if found.0.gap > GJK_CLEARLY_APART * self.tolerance => return found,
            Some((plane, _)) if plane.gap > -self.tolerance => (plane, true),
            _ => epa.least_penetration(self, simplex),
        };
        simplex.clear();
        simplex.push(self.support(plane.normal));
        let (plane, termination) = self.refine_normal(simplex, plane, limit);
        (plane, if exact { termination } else { Termination::Exhausted })
    }

    #[inline]
    pub fn radii(&self) -> f32 {
        self.first.convex_radius() + self.second.convex_radius()
    }

    #[inline]
    pub fn closest_points(&self, simplex: &Simplex, plane: SupportPlane) -> ClosestPoints {
        ClosestPoints {
            normal: plane.normal.as_vec3(),
            separation: (plane.gap - f64::from(self.radii())) as f32,
            points: simplex.witnesses(),
            side_face_gap: f32::INFINITY,
            corners: simplex.vertices()[0].ids,
        }
    }
}

impl<'a, A: RoundedCore, B: RoundedCore> MinkowskiDifference<'a, A, B> {
    /// The difference of two shapes of unknown size, and a simplex to start from. Each shape's size is estimated from
    /// its two support points along one line.
    #[inline]
    pub fn measured(first: &'a A, second: &'a B, place: &'a Transform) -> (Self, Simplex) {
        let direction = place.origin.normalize_or_zero() + MEASURING_SLANT;
        let (ahead, behind) = (first.support_point(direction), second.support_point(place.inverse_vector(-direction)));
        let sizes = [
            ahead.position.distance(first.support_point(-direction).position) + 2.0 * first.convex_radius(),
            behind.position.distance(second.support_point(place.inverse_vector(direction)).position)
                + 2.0 * second.convex_radius(),
        ];
        let (least, most) = (sizes[0].at_most(sizes[1]), sizes[0].at_least(sizes[1]));
        let scale = f64::from(if least > 0.0 { least } else { most }.at_least(MIN_PAIR_SIZE));
        let pair = Self { first, second, place, scale, tolerance: SUPPORT_MAP_TOLERANCE * scale };
        let mut simplex = Simplex::default();
        simplex.push(pair.vertex(ahead.position, behind.position, [ahead.id, behind.id]));
        (pair, simplex)
    }
}

//! Distance and shallow overlap, by walking over the set of all differences between two cores' points.
//!
//! That set holds the origin when the cores overlap. Its extent along a normal is minus the cores' gap along it.

use glam::{DVec3, Vec3};

use super::epa::Polyhedron;
use super::simplex::{Simplex, Vertex};
use super::solid::{Solid, UNNAMED};
use crate::Transform;
use crate::math::Bounded;

const MAX_STEPS: usize = 64;

/// Two cores, in the first one's frame.
pub(crate) struct Difference<'a, A, B> {
    pub first: &'a A,
    pub second: &'a B,
    pub place: &'a Transform,
    /// The size of the smaller shape, in metres.
    pub scale: f64,
    /// The error that is allowed in a distance, in metres.
    pub tolerance: f64,
}

/// A plane that touches the set.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane {
    /// From the first core to the second.
    pub normal: DVec3,
    /// The cores' gap along the normal.
    pub gap: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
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
    /// No flat face of either shape that is not parallel to the normal has a wider gap than this to the other shape.
    /// Infinite if that is not known.
    pub beside: f32,
    /// A corner of each core that is farthest toward the other.
    pub(crate) corners: [u32; 2],
}

impl ClosestPoints {
    /// The touch of two points that are `gap` apart along the normal, and have radii that add up to `radii`.
    #[inline]
    pub fn new(normal: Vec3, gap: f32, radii: f32, points: [Vec3; 2]) -> Self {
        Self { normal, separation: gap - radii, points, beside: f32::INFINITY, corners: [UNNAMED; 2] }
    }

    /// The same with the shapes in the other order. `place` carries this one's frame to the new first shape's.
    #[inline]
    pub(crate) fn swapped(&self, place: &Transform) -> Self {
        Self {
            normal: -place.vector(self.normal),
            separation: self.separation,
            beside: self.beside,
            points: [place.point(self.points[1]), place.point(self.points[0])],
            corners: [self.corners[1], self.corners[0]],
        }
    }
}

impl<A: Solid, B: Solid> Difference<'_, A, B> {
    #[inline(always)]
    pub fn vertex(&self, on_first: Vec3, on_second: Vec3, names: [u32; 2]) -> Vertex {
        let turned = self.place.vector(on_second).as_dvec3();
        Vertex { point: (on_first.as_dvec3() - self.place.origin.as_dvec3()) - turned, on_first, names }
    }

    #[inline(always)]
    pub fn support(&self, direction: DVec3) -> Vertex {
        let direction = direction.as_vec3();
        let (first, second) = (self.first.corner(direction), self.second.corner(self.place.inverse_vector(-direction)));
        self.vertex(first.position, second.position, [first.name, second.name])
    }

    /// Walks a simplex toward `target`. The gap is measured from `target`, and there is none if the set holds it.
    #[inline]
    pub fn approach(&self, simplex: &mut Simplex, target: DVec3, limit: f64) -> Option<(Plane, Ending)> {
        let offset = simplex.reduce(target);
        self.approach_from(simplex, target, offset, limit)
    }

    fn approach_from(
        &self,
        simplex: &mut Simplex,
        target: DVec3,
        mut offset: DVec3,
        limit: f64,
    ) -> Option<(Plane, Ending)> {
        let mut best = Plane { normal: DVec3::Y, gap: f64::NEG_INFINITY };
        let (mut last_distance, inverse_scale) = (f64::INFINITY, 1.0 / self.scale);
        for _ in 0..MAX_STEPS {
            let squared = offset.length_squared();
            if !(squared > 0.01 * self.tolerance * self.tolerance) {
                return None;
            }
            // The support does not wait for the square root.
            let (vertex, distance) = (self.support(offset * inverse_scale), squared.sqrt());
            let normal = offset * (1.0 / distance);
            let plane = Plane { normal, gap: normal.dot(target - vertex.point) };
            if distance - plane.gap <= self.tolerance {
                return Some((plane, Ending::Converged));
            }
            if plane.gap > limit {
                simplex.push(vertex);
                return Some((plane, Ending::Beyond));
            }
            if plane.gap > best.gap {
                best = plane;
            }
            if distance >= last_distance {
                // Rounding in the shapes' own points allows no better.
                return Some((best, Ending::Converged));
            }
            last_distance = distance;
            simplex.push(vertex);
            offset = simplex.reduce(target);
        }
        (simplex.vertices().len() < 4).then_some((best, Ending::Exhausted))
    }

    /// Tilts a plane until no small tilt widens its gap. For cores that are apart, that finds their distance.
    ///
    /// Cores that overlap are drawn just apart along the normal, and the nearest points there give the next normal.
    /// No step narrows the gap, and a shallow overlap takes one or two.
    pub fn settle(&self, simplex: &mut Simplex, mut plane: Plane, limit: f64) -> (Plane, Ending) {
        const MAX_TILTS: usize = 12;
        let mut ending = Ending::Exhausted;
        for _ in 0..MAX_TILTS {
            let apart = plane.gap > 20.0 * self.tolerance;
            let target = if apart { DVec3::ZERO } else { plane.normal * (1e-3 * self.scale - plane.gap) };
            let offset = simplex.reduce(target);
            let along = offset.dot(plane.normal);
            if ending == Ending::Converged && along * along >= (1.0 - 1e-7) * offset.length_squared() {
                break;
            }
            let Some(found) = self.approach_from(simplex, target, offset, if apart { limit } else { f64::INFINITY })
            else {
                return (plane, Ending::Exhausted);
            };
            let (last_gap, last_ending) = (plane.gap, ending);
            (plane, ending) = found;
            plane.gap -= plane.normal.dot(target);
            if apart || (last_ending == Ending::Converged && plane.gap - last_gap < self.tolerance) {
                break;
            }
        }
        (plane, ending)
    }

    /// The plane with the widest gap of all. The simplex holds at least one vertex.
    pub fn resolve(&self, simplex: &mut Simplex, limit: f64, polyhedron: &mut Polyhedron) -> (Plane, Ending) {
        let (plane, exact) = match self.approach(simplex, DVec3::ZERO, limit) {
            Some(found) if found.0.gap > 20.0 * self.tolerance => return found,
            Some((plane, _)) if plane.gap > -self.tolerance => (plane, true),
            _ => polyhedron.shallowest(self, simplex),
        };
        simplex.clear();
        simplex.push(self.support(plane.normal));
        let (plane, ending) = self.settle(simplex, plane, limit);
        (plane, if exact { ending } else { Ending::Exhausted })
    }

    #[inline]
    pub fn radii(&self) -> f32 {
        self.first.rounding() + self.second.rounding()
    }

    #[inline]
    pub fn closest_points(&self, simplex: &Simplex, plane: Plane) -> ClosestPoints {
        ClosestPoints {
            normal: plane.normal.as_vec3(),
            separation: (plane.gap - f64::from(self.radii())) as f32,
            points: simplex.witnesses(),
            beside: f32::INFINITY,
            corners: simplex.vertices()[0].names,
        }
    }
}

impl<'a, A: Solid, B: Solid> Difference<'a, A, B> {
    /// A pair of unknown size, with a simplex to start from.
    #[inline]
    pub fn measured(first: &'a A, second: &'a B, place: &'a Transform) -> (Self, Simplex) {
        // Aslant, so that a flat or symmetric shape shows its size.
        let direction = place.origin.normalize_or_zero() + Vec3::new(0.021, 0.017, 0.013);
        let (ahead, behind) = (first.corner(direction), second.corner(place.inverse_vector(-direction)));
        let sizes = [
            ahead.position.distance(first.corner(-direction).position) + 2.0 * first.rounding(),
            behind.position.distance(second.corner(place.inverse_vector(direction)).position) + 2.0 * second.rounding(),
        ];
        let (least, most) = (sizes[0].at_most(sizes[1]), sizes[0].at_least(sizes[1]));
        let scale = f64::from(if least > 0.0 { least } else { most }.at_least(1e-9));
        let pair = Self { first, second, place, scale, tolerance: 2e-7 * scale };
        let mut simplex = Simplex::default();
        simplex.push(pair.vertex(ahead.position, behind.position, [ahead.name, behind.name]));
        (pair, simplex)
    }
}

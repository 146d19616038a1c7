//! Continuous collision detection: when in a finished step a fast shape first hit another, so that it can be stopped
//! there. It is the safety net for motion that the speculative contacts did not foresee.
//!
//! It uses conservative advancement. With `n` the normal at the closest points, no point of the shape can reach their
//! separating plane in less than this fraction of the step:
//!
//! ```text
//! Δt = separation / (|turn × n| · lever − travel · n)
//! ```
//!
//! The shape is advanced by that much, again and again, until it touches or the step is over.

use drystone_geom::math::{self, Bounded};
use drystone_geom::{Aabb, ClosestPoints, Convex, Facet, NarrowPhase, PairCache, Pose, Transform};
use glam::Vec3;

use super::{CollideScratch, any_triangle, seam};
use crate::Shape;
use crate::compound::Leaf;
use crate::shape::ShapeView;
use crate::tolerances::{DANGEROUS_DEPTH, DEPTH_PRECISION, MIN_INNER_SPHERE_ROOM};

const MAX_ADVANCES: usize = 48;

/// One step's motion of a shape, in the frame of what it may hit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sweep {
    /// Its pose before the step.
    pub start: Pose,
    /// Its pose after the step.
    pub end: Pose,
    /// Its centre of mass, in its own frame. This moves in a straight line, while the rotation is blended.
    pub pivot: Vec3,
}

/// The fraction of the step at which the mover first meets the target, if it would go on to sink dangerously deep.
///
/// A part that starts in touch with a surface may slide along it. Only a sphere at its centre, half as thick as the
/// part, is then kept out.
pub fn time_of_impact(target: &Shape, mover: &Shape, sweep: &Sweep, scratch: &mut CollideScratch) -> Option<f32> {
    let mut earliest = None;
    let mut sweep_part = |leaf: &Leaf, part: &Transform| {
        let Leaf::Convex(shape) = leaf else { return };
        let mut sweep_past = |target: &Leaf, path: &PartSweep| {
            earliest = path.first_hit(target, earliest.unwrap_or(1.0), &mut scratch.narrow).or(earliest);
        };
        let path = PartSweep::new(shape, *part, sweep);
        match target.kind() {
            ShapeView::Leaf(target) => sweep_past(target, &path),
            ShapeView::Compound(compound) => compound.for_each_overlap(&path.bounds(), |_, target| {
                sweep_past(&target.leaf, &path.in_frame(&target.transform));
            }),
        }
    };
    match mover.kind() {
        ShapeView::Leaf(leaf) => sweep_part(leaf, &Transform::IDENTITY),
        ShapeView::Compound(compound) => compound.parts().for_each(|(_, part)| sweep_part(&part.leaf, &part.transform)),
    }
    earliest
}

/// The motion of one convex part, in the frame of one part of the target.
#[derive(Clone, Copy)]
struct PartSweep<'a> {
    shape: &'a Convex,
    sweep: &'a Sweep,
    /// From the part's frame to the mover's, and from the target's frame to this one.
    part: Transform,
    frame: Option<Transform>,
    start: Transform,
    /// How far the pivot moves.
    travel: Vec3,
    /// The axis of the turn, times its greatest rate.
    turn: Vec3,
    /// The greatest distance from the pivot to a point of the part's core.
    lever: f32,
}

impl<'a> PartSweep<'a> {
    fn new(shape: &'a Convex, part: Transform, sweep: &'a Sweep) -> Self {
        let Sweep { start, end, pivot } = *sweep;
        let change = math::compose(end.rotation, start.rotation.conjugate());
        let center = part.point(shape.center());
        Self {
            shape,
            sweep,
            part,
            frame: None,
            start: Transform::from(start) * part,
            travel: end.transform_point(pivot) - start.transform_point(pivot),
            // A normalised linear blend of two rotations turns fastest halfway, at 4 tan(angle / 4).
            turn: change.xyz() * (4.0 / (1.0 + change.w.abs())),
            lever: center.distance(pivot) + shape.outer_radius() - shape.radius(),
        }
    }

    fn in_frame(&self, place: &Transform) -> Self {
        let frame = place.inverse();
        let (travel, turn) = (frame.vector(self.travel), frame.vector(self.turn));
        Self { frame: Some(frame), start: frame * self.start, travel, turn, ..*self }
    }

    fn at(&self, fraction: f32) -> Transform {
        let Sweep { start, end, pivot } = *self.sweep;
        let basis = math::rotation_matrix(math::blend(start.rotation, end.rotation, fraction));
        let center = start.transform_point(pivot) * (1.0 - fraction) + end.transform_point(pivot) * fraction;
        let place = Transform { basis, origin: center - basis * pivot } * self.part;
        self.frame.map_or(place, |frame| frame * place)
    }

    fn bounds(&self) -> Aabb {
        let bulge = self.lever * (self.turn.length_squared() / 8.0).at_most(2.0);
        self.shape.bounds_at(&self.start).union(&self.shape.bounds_at(&self.at(1.0))).grown(bulge)
    }

    /// The most that a gap along a unit direction can narrow in the whole step.
    fn closing(&self, normal: Vec3) -> f32 {
        self.turn.cross(normal).length() * self.lever - self.travel.dot(normal)
    }

    fn first_hit(&self, target: &Leaf, before: f32, narrow: &mut NarrowPhase) -> Option<f32> {
        match target {
            Leaf::Convex(target) => {
                let mut cache = PairCache::default();
                let mut closest = |shape: &Convex, place: &Transform| {
                    narrow.closest_points(target, shape, place, f32::INFINITY, &mut cache)
                };
                let start = closest(self.shape, &self.start);
                self.hit(start, before, closest)
            }
            Leaf::Plane => {
                let ground = Facet { normal: Vec3::Y, ..Facet::default() };
                let closest = |shape: &Convex, place: &Transform| NarrowPhase::closest_to_plane(&ground, shape, place);
                self.hit(closest(self.shape, &self.start), before, closest)
            }
            Leaf::Mesh(_) | Leaf::Heightfield(_) => {
                let (mut earliest, center) = (None, self.start.point(self.shape.center()));
                any_triangle(target, &self.bounds(), |triangle| {
                    let mut facet = Facet { vertices: triangle.vertices, normal: triangle.normal() };
                    if facet.normal.dot(center - facet.vertices[0]) < 0.0 {
                        if !triangle.double_sided {
                            return false;
                        }
                        facet = Facet { vertices: triangle.flipped().vertices, normal: -facet.normal };
                    }
                    let start = NarrowPhase::closest_to_plane(&facet, self.shape, &self.start);
                    let closest = |shape: &Convex, place: &Transform| {
                        narrow.closest_to_facet(&facet, shape, place, f32::INFINITY)
                    };
                    earliest = self.hit(start, earliest.unwrap_or(before), closest).or(earliest);
                    earliest == Some(0.0)
                });
                earliest
            }
        }
    }

    /// The time of impact with one convex piece of the target. `start` is a separating plane at the start of the step,
    /// and `closest` finds the closest points for a shape at a place.
    fn hit(
        &self,
        start: ClosestPoints,
        before: f32,
        mut closest: impl FnMut(&Convex, &Transform) -> ClosestPoints,
    ) -> Option<f32> {
        let thickness = self.shape.thickness();
        let (depth, lip) = (DANGEROUS_DEPTH * thickness, seam::lip(thickness));
        if !(start.separation - self.closing(start.normal).at_least(0.0) * before < -depth) {
            return None;
        }
        if start.separation > lip {
            let mut closest = |fraction: f32| closest(self.shape, &self.at(fraction));
            let (first, there) = self.advance(0.0, start, before, 0.0, lip, &mut closest)?;
            return self.advance(first, there, 1.0, -depth, DEPTH_PRECISION * depth, &mut closest).map(|_| first);
        }

        let center = self.shape.center();
        let ball = Convex::sphere(0.5 * thickness - depth).ok()?;
        let lever = self.part.point(center).distance(self.sweep.pivot);
        let mut closest = |fraction: f32| {
            let place = self.at(fraction);
            closest(&ball, &Transform { origin: place.point(center), ..place })
        };
        // A sphere that already overlaps the surface may sink by half the distance that is left to its centre.
        let start = closest(0.0);
        let room = (0.5 * (start.separation + ball.radius())).at_most(ball.radius());
        let path = Self { lever, ..*self };
        if !(room > MIN_INNER_SPHERE_ROOM * ball.radius()) {
            return (room > 0.0 && path.closing(start.normal) > 0.0).then_some(0.0);
        }
        let hit = path.advance(0.0, start, before, room - ball.radius(), DEPTH_PRECISION * room, &mut closest);
        hit.map(|(fraction, _)| fraction)
    }

    /// The first fraction before `before` at which the separation is within `tolerance` of `level`. No advance can
    /// pass it, since each ends where the last plane could first be reached.
    fn advance(
        &self,
        mut fraction: f32,
        mut there: ClosestPoints,
        before: f32,
        level: f32,
        tolerance: f32,
        closest: &mut impl FnMut(f32) -> ClosestPoints,
    ) -> Option<(f32, ClosestPoints)> {
        for _ in 0..MAX_ADVANCES {
            let (gap, closing) = (there.separation - level, self.closing(there.normal));
            if gap <= tolerance {
                break;
            }
            if !(closing * (before - fraction) > gap) {
                return None;
            }
            fraction += gap / closing;
            there = closest(fraction);
        }
        Some((fraction, there))
    }
}

//! The candidate triangles for a convex part, each tested against its own plane, without regard to its neighbours.
//!
//! With `n` a triangle's normal and `v` one of its vertices, one support point gives the shape's gap to the whole
//! plane:
//!
//! ```text
//! gap = n · (support(−n) − v)
//! ```
//!
//! That is a lower bound on the distance to the triangle, and is exact if the support point is over it. Positions are
//! measured from the shape's origin, so that they stay precise on a large mesh.

use drystone_geom::math::Bounded;
use drystone_geom::{ClosestPoints, Convex, ConvexCore, EdgeKind, Facet, Manifold, NarrowPhase, Transform, Triangle};
use glam::Vec3;

use super::linear_motion::{LinearMotion, move_back, moved};
use super::midphase::Midphase;
use crate::compound::Leaf;
use crate::tolerances::{HORIZON, ON_FEATURE_DISTANCE};

/// The convex shape, at the origin, and the ground around it.
pub(super) struct MovingConvex<'a> {
    pub ground: &'a Leaf,
    pub midphase: &'a Midphase,
    pub shape: &'a Convex,
    pub place: Transform,
    /// Where the shape really is.
    pub origin: Vec3,
    pub motion: LinearMotion,
    /// The move over which its contacts may be kept: [`HORIZON`] steps of travel, or the margin if that is longer.
    pub path: Vec3,
    pub margin: f32,
    pub lip: f32,
    /// Heights that differ by less than this are level.
    pub slack: f32,
}

/// A triangle that faces the shape, measured from the shape's origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct CandidateTriangle {
    pub facet: Facet,
    pub edges: [EdgeKind; 3],
    pub id: u32,
    pub material: Option<u8>,
    /// The closest points of the shape and the triangle's whole plane.
    pub closest: ClosestPoints,
    /// The widest gap that gives a contact with that plane.
    pub reach: f32,
    /// The shape's move until it meets that plane, if it is fast.
    pub shift: Vec3,
    /// Whether the shape grazes that plane.
    pub grazes: bool,
    /// Whether it is within reach and has yet to be collided.
    pub pending: bool,
    /// How many [grazed planes](super::ghost::GrazedPlanes) the candidates before it have.
    pub planes_before: u32,
}

impl CandidateTriangle {
    /// Whether the surface ends, or has a ridge, at one of its edges.
    #[inline]
    pub fn has_active_edge(&self) -> bool {
        let [a, b, c] = self.edges;
        a.is_active() | b.is_active() | c.is_active()
    }

    /// Whether it is under a point, which is farther than `inset` from each active edge.
    #[inline]
    pub fn is_well_under(&self, point: Vec3, inset: f32) -> bool {
        let Facet { vertices: [a, b, c], normal } = self.facet;
        let inside = |from: Vec3, to: Vec3, edge: EdgeKind| {
            let area = (to - from).cross(point - from).dot(normal);
            area >= 0.0 && (!edge.is_active() || area * area >= inset * inset * from.distance_squared(to))
        };
        inside(a, b, self.edges[0]) && inside(b, c, self.edges[1]) && inside(c, a, self.edges[2])
    }
}

/// Lists the triangles that face the shape and that it may reach.
#[inline]
pub(super) fn gather(mover: &MovingConvex, list: &mut Vec<CandidateTriangle>) {
    let MovingConvex { ground, midphase, shape, place, origin, motion, margin, .. } = mover;
    let (origin, center) = (*origin, place.vector(shape.center()));

    let fast = motion.is_fast(shape.thickness());
    list.clear();
    midphase.for_each_candidate(ground, shape, &Transform { origin, ..*place }, motion, *margin, |mut triangle| {
        let scaled_normal = triangle.scaled_normal();
        let mut normal = scaled_normal * (1.0 / scaled_normal.length());
        let [a, b, c] = triangle.vertices;
        triangle.vertices = [a - origin, b - origin, c - origin];
        let height = normal.dot(center - triangle.vertices[0]);
        if height < 0.0 && triangle.double_sided {
            (triangle, normal) = (triangle.flipped(), -normal);
        } else if !(height >= 0.0) {
            return;
        }
        let facet = Facet { vertices: triangle.vertices, normal };
        let closest = NarrowPhase::closest_to_plane(&facet, shape, place);

        let closing = motion.closing(normal).at_least(0.0);
        let (reach, grazes) = (margin + closing, closest.separation - closing > -mover.lip);
        let shift = if fast { motion.travel * landing(&facet, triangle.edges, &closest, mover) } else { Vec3::ZERO };
        let Triangle { edges, id, material, .. } = triangle;
        list.push(CandidateTriangle {
            facet,
            edges,
            id,
            material,
            closest,
            reach,
            shift,
            grazes,
            pending: closest.separation <= reach,
            planes_before: 0,
        });
    });
}

/// The time at which a fast shape's lowest point comes down on a triangle's plane, or 0 if it does not. If the point
/// lands short of the triangle and then slides onto it across a concave or flat edge, it is the time at which it
/// crosses that edge.
#[inline]
fn landing(facet: &Facet, edges: [EdgeKind; 3], closest: &ClosestPoints, mover: &MovingConvex) -> f32 {
    let (travel, gap) = (mover.motion.travel, closest.separation);
    let closing = -travel.dot(facet.normal);
    if !(closing * HORIZON > gap.at_least(mover.lip)) {
        return 0.0;
    }
    let on_plane = gap.at_least(0.0) / closing;
    let (mut enter, mut leave) = (on_plane, HORIZON);
    for at in 0..3 {
        let inward = facet.normal.cross(facet.vertices[(at + 1) % 3] - facet.vertices[at]);
        let inside = inward.dot(closest.points[1] - facet.vertices[at])
            - ON_FEATURE_DISTANCE * mover.slack * inward.abs().element_sum();
        let speed = inward.dot(travel);
        if inside + speed * on_plane < 0.0 {
            let leads_on = edges[at] == EdgeKind::Concave || (edges[at] == EdgeKind::Flat && gap > -mover.lip);
            enter = enter.at_least(if leads_on && speed > 0.0 { -inside / speed } else { f32::INFINITY });
        } else if speed < 0.0 {
            leave = leave.at_most(-inside / speed);
        }
    }
    if enter <= leave { enter } else { on_plane }
}

#[inline]
pub(super) fn is_over(&Facet { vertices: [a, b, c], normal }: &Facet, point: Vec3) -> bool {
    let inside = |from: Vec3, to: Vec3| (to - from).cross(point - from).dot(normal) >= 0.0;
    inside(a, b) & inside(b, c) & inside(c, a)
}

/// The indices of the ends of the edge that is nearest a point of a triangle, or one vertex twice if the point is
/// there.
pub(super) fn feature_at(vertices: [Vec3; 3], point: Vec3, slack: f32) -> [usize; 2] {
    if let Some(vertex) = vertices.iter().position(|vertex| vertex.distance_squared(point) <= slack * slack) {
        return [vertex; 2];
    }
    let [a, b, c] = vertices;
    let away = |from: Vec3, to: Vec3| (to - from).cross(point - from).length_squared() / from.distance_squared(to);
    let (ab, bc, ca) = (away(a, b), away(b, c), away(c, a));
    if ab <= bc.at_most(ca) {
        [0, 1]
    } else if bc <= ca {
        [1, 2]
    } else {
        [2, 0]
    }
}

/// The points of the shape that lie over a triangle, with its normal. If the caller knows that the lowest point is over
/// it, that point is used when clipping leaves none.
#[inline]
pub(super) fn face_points(
    candidate: &CandidateTriangle,
    mover: &MovingConvex,
    lowest_is_over: bool,
    narrow: &mut NarrowPhase,
) -> Manifold {
    let shape = mover.shape;
    let mut manifold = Manifold::new(candidate.facet.normal, [0.0, shape.radius()]);
    if !matches!(shape.core(), ConvexCore::Point) {
        manifold =
            narrow.over_facet(&candidate.facet, shape, &moved(&mover.place, candidate.shift), &candidate.closest);
        if candidate.shift != Vec3::ZERO {
            move_back(&mut manifold, candidate.shift);
        }
    }
    if lowest_is_over && manifold.points().is_empty() {
        return candidate.closest.single_point(shape.radius(), [0.0, shape.radius()]);
    }
    manifold
}

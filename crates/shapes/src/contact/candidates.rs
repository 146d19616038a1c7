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
//!
//! The triangles are taken one to each SIMD lane. They are culled, tested against their planes, and have the shape's lowest
//! face clipped to them, all at once.

use drystone_geom::math::Bounded;
use drystone_geom::simd::{Isa, Lanes, WideVec3};
use drystone_geom::wide::{FacetLanes, WideFacet, for_each_lane};
use drystone_geom::{
    ClosestPoints, Convex, ConvexCore, EdgeKind, Facet, Manifold, NarrowPhase, Transform, Triangle, dispatch,
};
use glam::Vec3;

use super::linear_motion::{LinearMotion, move_back, moved};
use super::midphase::{Midphase, TriangleCuller};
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
    /// Whether it is under the shape's centre.
    pub is_under_center: bool,
    /// Whether it is under the shape's lowest point, after the shift. Known only if it is within reach.
    pub is_under_lowest: bool,
    /// Its place among the clipped faces, if it has one.
    face: u32,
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

/// The triangles that face the shape and that it may reach.
#[derive(Debug, Default)]
pub(super) struct Candidates {
    pub list: Vec<CandidateTriangle>,
    /// The points over those of them that lanes have clipped a face to.
    faces: Vec<Manifold>,
    lanes: FacetLanes,
    /// For each lane, its [`landing`] time.
    landings: Lanes,
}

impl Candidates {
    /// Lists those of the midphase's triangles, in its order.
    pub fn gather(&mut self, mover: &MovingConvex, narrow: &mut NarrowPhase) {
        self.list.clear();
        self.faces.clear();
        let place = Transform { origin: mover.origin, ..mover.place };
        let culler = TriangleCuller::new(mover.shape, place, &mover.motion, mover.margin);
        dispatch!(mover.midphase.cpu, isa => self.gather_lanes(isa, mover, &culler, narrow));
    }

    #[inline(always)]
    fn gather_lanes<I: Isa>(
        &mut self,
        isa: I,
        mover: &MovingConvex,
        culler: &TriangleCuller,
        narrow: &mut NarrowPhase,
    ) {
        let MovingConvex { midphase, shape, place, .. } = mover;
        let is_double_sided = matches!(mover.ground, Leaf::Mesh(mesh) if mesh.is_double_sided());
        for first in (0..midphase.len()).step_by(I::LANES) {
            let [a, b, c] = midphase.register(isa, first);
            let mut lanes = !culler.misses([a, b, c]).bits() & ((1 << (midphase.len() - first).min(I::LANES)) - 1);
            if lanes == 0 {
                continue;
            }
            let (normal, origin) = ((b - a).cross(c - a), WideVec3::splat(isa, mover.origin));
            let (normal, a, b, c) = (normal * (1.0 / normal.length()), a - origin, b - origin, c - origin);
            let (center, zero) = (WideVec3::splat(isa, place.vector(shape.center())), isa.splat(0.0));
            let height = normal.dot(center - a);
            let is_behind = height.lt(zero);
            lanes &= zero.le(height).bits() | if is_double_sided { is_behind.bits() } else { 0 };
            let facet = WideFacet {
                vertices: [a, WideVec3::select(is_behind, c, b), WideVec3::select(is_behind, b, c)],
                normal: WideVec3::select(is_behind, -normal, normal),
            };
            let lowest = self.lanes.find_lowest(&facet, (shape, place), lanes);

            let start = self.list.len();
            let pending = self.push_lanes(mover, first, [lanes, is_behind.bits(), facet.is_under(center).bits()]);
            if pending != 0 {
                let landings = if mover.motion.is_fast(shape.thickness()) { isa.load(&self.landings, 0) } else { zero };
                let shift = WideVec3::splat(isa, mover.motion.travel) * landings;
                let clipped = self.lanes.clip(&facet, (shape, place), shift, pending);
                self.take_faces(start, [lanes, facet.is_under(lowest + shift).bits(), clipped], shape, narrow);
            }
        }
    }

    /// Lists the triangles in `lanes` of the register that begins at `first`, and returns those that are within reach.
    #[inline(never)]
    fn push_lanes(&mut self, mover: &MovingConvex, first: usize, [lanes, flipped, under_center]: [u32; 3]) -> u32 {
        let MovingConvex { ground, midphase, shape, motion, margin, .. } = mover;
        let (is_fast, mut pending) = (motion.is_fast(shape.thickness()), 0);
        for_each_lane(lanes, |lane| {
            let triangle = midphase.triangle(ground, first + lane);
            let Triangle { edges, id, material, .. } = if has(flipped, lane) { triangle.flipped() } else { triangle };
            let (facet, closest) = self.lanes.plane(lane, shape.radius());
            let closing = motion.closing(facet.normal).at_least(0.0);
            let (reach, mut shift) = (margin + closing, Vec3::ZERO);
            if is_fast {
                self.landings.0[lane] = landing(&facet, edges, &closest, mover);
                shift = motion.travel * self.landings.0[lane];
            }
            pending |= u32::from(closest.separation <= reach) << lane;
            self.list.push(CandidateTriangle {
                facet,
                edges,
                id,
                material,
                closest,
                reach,
                shift,
                grazes: closest.separation - closing > -mover.lip,
                pending: closest.separation <= reach,
                is_under_center: has(under_center, lane),
                is_under_lowest: false,
                face: u32::MAX,
                planes_before: 0,
            });
        });
        pending
    }

    /// Completes the candidates from `start` on, which are those in `lanes`.
    #[inline(never)]
    fn take_faces(
        &mut self,
        mut start: usize,
        [lanes, under_lowest, clipped]: [u32; 3],
        shape: &Convex,
        narrow: &mut NarrowPhase,
    ) {
        for_each_lane(lanes, |lane| {
            let candidate = &mut self.list[start];
            (candidate.is_under_lowest, start) = (has(under_lowest, lane), start + 1);
            if has(clipped, lane) {
                candidate.face = self.faces.len() as u32;
                self.faces.push(self.lanes.manifold(lane, shape, narrow));
            }
        });
    }

    /// The points of the shape that lie over a triangle, with its normal. If the caller knows that the lowest point is
    /// over it, that point is used when clipping leaves none.
    #[inline]
    pub fn face_points(
        &self,
        at: usize,
        mover: &MovingConvex,
        lowest_is_over: bool,
        narrow: &mut NarrowPhase,
    ) -> Manifold {
        let (CandidateTriangle { facet, closest, shift, face, .. }, shape) = (&self.list[at], mover.shape);
        let mut manifold = match self.faces.get(*face as usize) {
            Some(clipped) => *clipped,
            None if matches!(shape.core(), ConvexCore::Point) => Manifold::new(facet.normal, [0.0, shape.radius()]),
            None => narrow.over_facet(facet, shape, &moved(&mover.place, *shift), closest),
        };
        if *shift != Vec3::ZERO {
            move_back(&mut manifold, *shift);
        }
        if lowest_is_over && manifold.points().is_empty() {
            return closest.single_point(shape.radius(), [0.0, shape.radius()]);
        }
        manifold
    }
}

#[inline(always)]
fn has(lanes: u32, lane: usize) -> bool {
    lanes >> lane & 1 != 0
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

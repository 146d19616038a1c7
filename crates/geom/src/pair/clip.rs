//! The overlap of the incident face and the reference face, seen along the reference face's normal.
//!
//! It gives the polygon that Sutherland–Hodgman clipping would, but in no order, so that four edges can be clipped at
//! once. Each incident edge is clipped parametrically (Cyrus–Beck). If its ends are `d₀` and `d₁` inside a side plane
//! of the reference face, it crosses that plane at the fraction
//!
//! ```text
//! t = d₀ / (d₀ − d₁)
//! ```
//!
//! The edge survives from its last entry to its first exit. The other vertices of the overlap are those of the
//! reference face that lie inside the incident face. A cylinder's cap, as the reference, clips by its true circle.

use glam::{Vec2, Vec3};

use super::support_face::SupportFace;
use crate::convex::{Float4, Vec3x4};
use crate::tolerances::{EDGE_ON_COSINE, MIN_EDGE_LENGTH_SQUARED};

/// A point over the reference face.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ClipPoint {
    /// Two coordinates in the face, and the height above it.
    pub at: Vec3,
    /// For the reference face and then the incident face, the index of the vertex that the point is on, or of the
    /// vertex that starts its edge.
    pub on: [u16; 2],
}

/// In [`ClipPoint::on`], the inside of a face.
pub(crate) const INSIDE: u16 = u16::MAX;

/// The fraction at which an edge enters if it is wholly outside: past its end.
const NEVER: f32 = 2.0;

/// Up to four edges of the incident face, and the part of each that is still over the reference face.
pub(crate) struct ClippedEdges {
    start: Vec3x4,
    end: Vec3x4,
    /// The fractions of each edge at which it enters and leaves, and the indices of the side planes that it crosses
    /// there.
    enter: Float4,
    leave: Float4,
    enter_side: Float4,
    leave_side: Float4,
}

impl ClippedEdges {
    #[inline(always)]
    pub fn new(start: Vec3x4, end: Vec3x4) -> Self {
        let uncut = Float4::splat(f32::from(INSIDE));
        Self { start, end, enter: Float4::ZERO, leave: Float4::splat(1.0), enter_side: uncut, leave_side: uncut }
    }

    /// Cuts away what lies outside one side, given how far inside it each edge's ends are.
    #[inline(always)]
    pub fn cut(&mut self, side: usize, start: Float4, end: Float4) {
        let crossing = start / (start - end);
        let enter =
            start.if_below(Float4::ZERO, end.if_below(Float4::ZERO, Float4::splat(NEVER), crossing), Float4::ZERO);
        let leave = end.if_below(Float4::ZERO, crossing, Float4::splat(1.0));
        self.narrow(Float4::splat(f32::from(side as u16)), enter, leave);
    }

    #[inline(always)]
    fn narrow(&mut self, side: Float4, enter: Float4, leave: Float4) {
        self.enter_side = self.enter.if_below(enter, side, self.enter_side);
        self.leave_side = leave.if_below(self.leave, side, self.leave_side);
        (self.enter, self.leave) = (enter.max(self.enter), leave.min(self.leave));
    }

    fn cut_by_circle(&mut self, center: Vec2, radius: f32) {
        let (x, y) = (self.start.x - center.x, self.start.y - center.y);
        let (dx, dy) = (self.end.x - self.start.x, self.end.y - self.start.y);
        let squared = (dx * dx + dy * dy).max(Float4::splat(MIN_EDGE_LENGTH_SQUARED * radius * radius));
        let middle = Float4::ZERO - (x * dx + y * dy) / squared;
        let (x, y) = (x + dx * middle, y + dy * middle);
        let room = (Float4::splat(radius * radius) - x * x - y * y) / squared;
        let half = room.max(Float4::ZERO).sqrt();
        self.narrow(Float4::ZERO, room.if_below(Float4::ZERO, Float4::splat(NEVER), middle - half), Float4::splat(1.0));
        self.narrow(Float4::splat(1.0), Float4::ZERO, middle + half);
    }

    /// Appends the ends of what is left of the edges whose bits are set in `lanes`. An end that was not cut is the next
    /// edge's start, so it is left out, unless the face is a `lone` edge.
    #[inline(always)]
    pub fn emit(&self, lanes: u32, first_edge: usize, lone: bool, clip_points: &mut Vec<ClipPoint>) {
        let kept = self.enter.not_above(self.leave) & lanes;
        let ends = if lone { kept } else { kept & self.leave.below(Float4::splat(1.0)) };
        let at = |fraction: Float4| {
            let (start, end) = (&self.start, &self.end);
            let between = |from: Float4, to: Float4| (from + (to - from) * fraction).lanes();
            [between(start.x, end.x), between(start.y, end.y), between(start.z, end.z)]
        };
        let points = [at(self.enter), at(self.leave)];
        let sides = [self.enter_side.lanes(), self.leave_side.lanes()];
        let mut wanted = kept | ends << 4;
        while wanted != 0 {
            let bit = wanted.trailing_zeros() as usize;
            wanted &= wanted - 1;
            let (end, lane) = (bit >> 2 & 1, bit & 3);
            let [x, y, z] = &points[end];
            let side = sides[end][lane] as u16;
            let edge = first_edge + lane + usize::from(lone && side == INSIDE) * end;
            clip_points.push(ClipPoint { at: Vec3::new(x[lane], y[lane], z[lane]), on: [side, edge as u16] });
        }
    }
}

/// The side planes through up to four edges. For a point, `x * normal_x + y * normal_y + offset` is its distance to the
/// left of an edge plus a slack, times about the edge's length.
struct SidePlanes {
    normal_x: [f32; 4],
    normal_y: [f32; 4],
    offset: [f32; 4],
}

impl SidePlanes {
    #[inline(always)]
    fn new(start: &Vec3x4, end: &Vec3x4, slack: f32) -> Self {
        let (x, y) = (start.y - end.y, end.x - start.x);
        Self {
            normal_x: x.lanes(),
            normal_y: y.lanes(),
            offset: ((x.abs() + y.abs()) * slack - start.x * x - start.y * y).lanes(),
        }
    }

    #[inline(always)]
    fn left_of(&self, lane: usize, points: &Vec3x4) -> Float4 {
        points.x * self.normal_x[lane] + points.y * self.normal_y[lane] + self.offset[lane]
    }
}

/// Appends the corners of the overlap of a polygon that lies in the plane z = 0 and faces up, and another face.
///
/// Edges that lie within `slack` of each other count as one, so that equal faces, stacked, keep their four corners.
#[inline]
pub(crate) fn clip(reference: &SupportFace, incident: &SupportFace, slack: f32, clip_points: &mut Vec<ClipPoint>) {
    let lone = !incident.is_polygon();
    for (group, corners) in incident.groups.iter().enumerate() {
        let mut edges = ClippedEdges::new(corners.points, incident.following(group));
        if reference.disc_radius > 0.0 {
            let center = (reference.corner(0).position + reference.corner(4).position) * 0.5;
            edges.cut_by_circle(center.truncate(), reference.disc_radius + slack);
        } else {
            for (group, corners) in reference.groups.iter().enumerate() {
                let lines = SidePlanes::new(&corners.points, &reference.following(group), slack);
                // A spare lane's line has no length, and cuts nothing.
                for lane in 0..4 {
                    if lane < 3 || 4 * group + lane < reference.count {
                        edges.cut(4 * group + lane, lines.left_of(lane, &edges.start), lines.left_of(lane, &edges.end));
                    }
                }
            }
        }
        edges.emit(if lone { 1 } else { incident.lanes(group) }, 4 * group, lone, clip_points);
    }

    // Next come the reference face's vertices that lie inside the incident face, unless that is an edge or is seen edge
    // on.
    if !(incident.normal.z < -EDGE_ON_COSINE) {
        return;
    }
    for (group, corners) in reference.groups.iter().enumerate() {
        let (points, mut inside) = (&corners.points, reference.lanes(group));
        for (group, theirs) in incident.groups.iter().enumerate() {
            // The incident face is seen from behind, so its inside is to the right of its edges.
            let lines = SidePlanes::new(&theirs.points, &incident.following(group), 0.5 * slack);
            let outside = |lane: usize| lines.left_of(lane, points);
            inside &= outside(0).max(outside(1)).max(outside(2).max(outside(3))).not_above(Float4::ZERO);
        }
        if inside != 0 {
            inside &= within_bounds(incident, points);
        }
        while inside != 0 {
            let lane = inside.trailing_zeros() as usize;
            inside &= inside - 1;
            let (corner, known) = (points.lane(lane).truncate(), incident.corner(0).position);
            let height = known.z + (known.truncate() - corner).dot(incident.normal.truncate()) / incident.normal.z;
            clip_points.push(ClipPoint { at: corner.extend(height), on: [(4 * group + lane) as u16, INSIDE] });
        }
    }
}

/// A bit for each point that is within a face's bounding rectangle. It is needed for a face so small that it has
/// rounded to a point, whose edges exclude nothing.
#[inline]
fn within_bounds(face: &SupportFace, points: &Vec3x4) -> u32 {
    let along = |axis: fn(&Vec3x4) -> Float4| {
        let start = axis(&face.groups[0].points);
        let corners = face.groups[1..].iter().map(|group| axis(&group.points));
        let (low, high) = corners.fold((start, start), |(low, high), more| (low.min(more), high.max(more)));
        (Float4::ZERO - (Float4::ZERO - low).largest()).not_above(axis(points)) & axis(points).not_above(high.largest())
    };
    along(|points| points.x) & along(|points| points.y)
}

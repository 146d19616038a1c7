//! The overlap of two faces, seen along the normal of one of them, the reference.

use glam::{Vec2, Vec3};

use super::face::Face;
use crate::convex::{Four, FourVec3};

/// A point over the reference face.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spot {
    /// Two coordinates in the face, and the height above it.
    pub at: Vec3,
    /// For the reference and then the other face, the corner that it is, or whose following edge it lies on.
    pub on: [u16; 2],
}

/// In [`Spot::on`], the inside of a face.
pub(crate) const INSIDE: u16 = u16::MAX;

/// Up to four edges of the other face, and the part of each that is still over the reference.
pub(crate) struct Edges {
    start: FourVec3,
    end: FourVec3,
    /// Fractions of each edge, and the sides of the reference that set them.
    enter: Four,
    leave: Four,
    enter_side: Four,
    leave_side: Four,
}

impl Edges {
    #[inline(always)]
    pub fn new(start: FourVec3, end: FourVec3) -> Self {
        let uncut = Four::splat(f32::from(INSIDE));
        Self { start, end, enter: Four::ZERO, leave: Four::splat(1.0), enter_side: uncut, leave_side: uncut }
    }

    /// Cuts away what lies outside one side, given how far inside it each edge's ends are.
    #[inline(always)]
    pub fn cut(&mut self, side: usize, start: Four, end: Four) {
        let crossing = start / (start - end);
        let enter = start.if_below(Four::ZERO, end.if_below(Four::ZERO, Four::splat(2.0), crossing), Four::ZERO);
        let leave = end.if_below(Four::ZERO, crossing, Four::splat(1.0));
        self.narrow(Four::splat(f32::from(side as u16)), enter, leave);
    }

    #[inline(always)]
    fn narrow(&mut self, side: Four, enter: Four, leave: Four) {
        self.enter_side = self.enter.if_below(enter, side, self.enter_side);
        self.leave_side = leave.if_below(self.leave, side, self.leave_side);
        (self.enter, self.leave) = (enter.max(self.enter), leave.min(self.leave));
    }

    fn cut_by_circle(&mut self, center: Vec2, radius: f32) {
        let (x, y) = (self.start.x - center.x, self.start.y - center.y);
        let (dx, dy) = (self.end.x - self.start.x, self.end.y - self.start.y);
        // An edge that stands upright counts as a very short one.
        let squared = (dx * dx + dy * dy).max(Four::splat(1e-12 * radius * radius));
        let middle = Four::ZERO - (x * dx + y * dy) / squared;
        let (x, y) = (x + dx * middle, y + dy * middle);
        let room = (Four::splat(radius * radius) - x * x - y * y) / squared;
        let half = room.max(Four::ZERO).sqrt();
        self.narrow(Four::ZERO, room.if_below(Four::ZERO, Four::splat(2.0), middle - half), Four::splat(1.0));
        self.narrow(Four::splat(1.0), Four::ZERO, middle + half);
    }

    /// Appends what is left of the edges in `lanes`. An end that was not cut is the next edge's start, so it is left
    /// out unless the face is a `lone` edge.
    #[inline(always)]
    pub fn emit(&self, lanes: u32, first_edge: usize, lone: bool, spots: &mut Vec<Spot>) {
        let kept = self.enter.not_above(self.leave) & lanes;
        let ends = if lone { kept } else { kept & self.leave.below(Four::splat(1.0)) };
        let at = |fraction: Four| {
            let (start, end) = (&self.start, &self.end);
            let between = |from: Four, to: Four| (from + (to - from) * fraction).lanes();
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
            spots.push(Spot { at: Vec3::new(x[lane], y[lane], z[lane]), on: [side, edge as u16] });
        }
    }
}

/// The lines of up to four edges. A point's `x * across.x + y * across.y + offset` is how far it is to their left,
/// times about their length, plus a slack.
struct Lines {
    across: [[f32; 4]; 2],
    offset: [f32; 4],
}

impl Lines {
    #[inline(always)]
    fn new(start: &FourVec3, end: &FourVec3, slack: f32) -> Self {
        let (x, y) = (start.y - end.y, end.x - start.x);
        Self {
            across: [x.lanes(), y.lanes()],
            offset: ((x.abs() + y.abs()) * slack - start.x * x - start.y * y).lanes(),
        }
    }

    #[inline(always)]
    fn left_of(&self, lane: usize, points: &FourVec3) -> Four {
        points.x * self.across[0][lane] + points.y * self.across[1][lane] + self.offset[lane]
    }
}

/// Appends the corners of the overlap of a polygon that lies in the plane z = 0 and faces up, and another face.
///
/// Edges that lie within `slack` of each other count as one, so that equal faces, stacked, keep their four corners.
#[inline]
pub(crate) fn clip(reference: &Face, other: &Face, slack: f32, spots: &mut Vec<Spot>) {
    let lone = !other.is_polygon();
    for (group, corners) in other.groups.iter().enumerate() {
        let mut edges = Edges::new(corners.points, other.following(group));
        if reference.disc_radius > 0.0 {
            let center = (reference.corner(0).position + reference.corner(4).position) * 0.5;
            edges.cut_by_circle(center.truncate(), reference.disc_radius + slack);
        } else {
            for (group, corners) in reference.groups.iter().enumerate() {
                let lines = Lines::new(&corners.points, &reference.following(group), slack);
                // A spare lane's line has no length, and cuts nothing.
                for lane in 0..4 {
                    if lane < 3 || 4 * group + lane < reference.count {
                        edges.cut(4 * group + lane, lines.left_of(lane, &edges.start), lines.left_of(lane, &edges.end));
                    }
                }
            }
        }
        edges.emit(if lone { 1 } else { other.lanes(group) }, 4 * group, lone, spots);
    }

    // A face that is seen nearly edge on has no inside to speak of.
    if !(other.normal.z < -0.1) {
        return;
    }
    for (group, corners) in reference.groups.iter().enumerate() {
        let (points, mut inside) = (&corners.points, reference.lanes(group));
        for (group, theirs) in other.groups.iter().enumerate() {
            // It is seen from behind, so its inside is to the right.
            let lines = Lines::new(&theirs.points, &other.following(group), 0.5 * slack);
            let outside = |lane: usize| lines.left_of(lane, points);
            inside &= outside(0).max(outside(1)).max(outside(2).max(outside(3))).not_above(Four::ZERO);
        }
        if inside != 0 {
            inside &= within_bounds(other, points);
        }
        while inside != 0 {
            let lane = inside.trailing_zeros() as usize;
            inside &= inside - 1;
            let (corner, known) = (points.lane(lane).truncate(), other.corner(0).position);
            let height = known.z + (known.truncate() - corner).dot(other.normal.truncate()) / other.normal.z;
            spots.push(Spot { at: corner.extend(height), on: [(4 * group + lane) as u16, INSIDE] });
        }
    }
}

/// A bit for each point that is over a face's bounds. The edges of a face that has rounded to a point exclude none.
#[inline]
fn within_bounds(face: &Face, points: &FourVec3) -> u32 {
    let along = |axis: fn(&FourVec3) -> Four| {
        let start = axis(&face.groups[0].points);
        let corners = face.groups[1..].iter().map(|group| axis(&group.points));
        let (low, high) = corners.fold((start, start), |(low, high), more| (low.min(more), high.max(more)));
        (Four::ZERO - (Four::ZERO - low).largest()).not_above(axis(points)) & axis(points).not_above(high.largest())
    };
    along(|points| points.x) & along(|points| points.y)
}

//! The [clipping](super::super::clip) of two triangles or quadrilaterals in each lane.

use super::reduce::{Candidate, reduce};
use crate::simd::{Isa, Mask, Wide, WideVec3};
use crate::tolerances::EDGE_ON_COSINE;

/// The part of a segment that is inside some planes, as fractions of it: the clipping of Cyrus and Beck.
#[derive(Clone, Copy)]
pub(super) struct Span<I: Isa> {
    pub enter: Wide<I>,
    pub leave: Wide<I>,
}

impl<I: Isa> Span<I> {
    #[inline(always)]
    pub fn whole(isa: I) -> Self {
        Self { enter: isa.splat(0.0), leave: isa.splat(1.0) }
    }

    /// Cuts away what lies outside a plane, given how far inside it the ends are. Returns the lanes in which that moves
    /// the entry, and those in which it moves the exit.
    #[inline(always)]
    pub fn cut(&mut self, start: Wide<I>, end: Wide<I>) -> [Mask<I>; 2] {
        let (zero, crossing) = (start.constant(0.0), start / (start - end));
        // A segment that is wholly outside enters after its end.
        let enter = end.lt(zero).select(zero.constant(2.0), crossing);
        let moves = [start.lt(zero) & self.enter.lt(enter), end.lt(zero) & crossing.lt(self.leave)];
        (self.enter, self.leave) = (moves[0].select(enter, self.enter), moves[1].select(crossing, self.leave));
        moves
    }

    #[inline(always)]
    pub fn is_kept(&self) -> Mask<I> {
        self.enter.le(self.leave)
    }
}

/// A face in the reference face's frame, where z is the height above that face.
#[derive(Clone, Copy)]
pub(super) struct Outline<I: Isa> {
    /// Counter-clockwise from outside. A triangle repeats its first.
    pub corners: [WideVec3<I>; 4],
    /// Their parts in a feature id.
    pub features: [Wide<I>; 4],
    pub is_quad: Mask<I>,
}

/// The line through an edge. For a point, `x * x + y * y + offset` is its distance to the left of the edge plus a slack,
/// times about the edge's length.
#[derive(Clone, Copy)]
struct Side<I: Isa> {
    x: Wide<I>,
    y: Wide<I>,
    offset: Wide<I>,
}

impl<I: Isa> Side<I> {
    #[inline(always)]
    fn new(start: WideVec3<I>, end: WideVec3<I>, slack: Wide<I>) -> Self {
        let (x, y) = (start.y - end.y, end.x - start.x);
        Self { x, y, offset: (x.abs() + y.abs()) * slack - start.x * x - start.y * y }
    }

    #[inline(always)]
    fn left_of(&self, point: WideVec3<I>) -> Wide<I> {
        point.x * self.x + point.y * self.y + self.offset
    }
}

/// The best four vertices of the overlap of two faces, and their number. `facing` is the incident face's normal.
/// `closest` is one more point, which counts if no vertex is below the height `low`.
#[inline(never)]
pub(super) fn contact_points<I: Isa>(
    [reference, incident]: &[Outline<I>; 2],
    facing: &WideVec3<I>,
    (closest, low): &(Candidate<I>, Wide<I>),
    slack: &Wide<I>,
) -> ([Candidate<I>; 4], Wide<I>) {
    slack.isa().run(
        #[inline(always)]
        || {
            let mut found = [*closest; 13];
            clip_edges::<I, 4>(reference, incident, *slack, &mut found);
            add_reference_corners::<I, 4>(reference, incident, *facing, *slack, &mut found);
            for at in 0..12 {
                found[12].is_present = found[12].is_present & !(found[at].is_present & found[at].at.z.le(*low));
            }
            reduce(&found, *slack)
        },
    )
}

/// The vertices of the overlap of a triangle and a face. The last two are never present.
#[inline(always)]
pub(super) fn overlap_with_triangle<I: Isa>(
    triangle: &Outline<I>,
    incident: &Outline<I>,
    facing: WideVec3<I>,
    slack: Wide<I>,
) -> [Candidate<I>; 13] {
    let mut found = [Candidate { at: facing, feature: slack, is_present: triangle.is_quad }; 13];
    clip_edges::<I, 3>(triangle, incident, slack, &mut found);
    add_reference_corners::<I, 3>(triangle, incident, facing, slack, &mut found);
    found
}

/// The ends of the part of a segment that is over a triangle. `unit` is what its half of a feature id is multiplied by.
#[inline(always)]
pub(super) fn clip_segment<I: Isa>(
    triangle: &Outline<I>,
    [start, end]: [WideVec3<I>; 2],
    unit: Wide<I>,
    slack: Wide<I>,
) -> [Candidate<I>; 2] {
    let (span, [enters_by, leaves_by]) = cut_by_sides::<I, 3>(triangle, [start, end], slack);
    let (run, is_present) = (end - start, span.is_kept());
    [
        Candidate { at: start + run * span.enter, feature: unit + enters_by, is_present },
        Candidate {
            at: start + run * span.leave,
            feature: unit + leaves_by.is_positive().select(leaves_by, unit),
            is_present,
        },
    ]
}

/// The part of an edge that is over a face, and the features of the sides by which it enters and leaves, or 0.
#[inline(always)]
fn cut_by_sides<I: Isa, const SIDES: usize>(
    face: &Outline<I>,
    [start, end]: [WideVec3<I>; 2],
    slack: Wide<I>,
) -> (Span<I>, [Wide<I>; 2]) {
    let (mut span, mut by) = (Span::whole(slack.isa()), [slack.constant(0.0); 2]);
    // A triangle's fourth side has no length, and cuts nothing.
    for at in 0..SIDES {
        let side = Side::new(face.corners[at], face.corners[(at + 1) % 4], slack);
        let [enters, leaves] = span.cut(side.left_of(start), side.left_of(end));
        by = [enters.select(face.features[at], by[0]), leaves.select(face.features[at], by[1])];
    }
    (span, by)
}

/// Writes where each incident edge enters the reference face, and then where each leaves it.
#[inline(always)]
fn clip_edges<I: Isa, const SIDES: usize>(
    reference: &Outline<I>,
    incident: &Outline<I>,
    slack: Wide<I>,
    found: &mut [Candidate<I>; 13],
) {
    for edge in 0..4 {
        let (start, end) = (incident.corners[edge], incident.corners[(edge + 1) % 4]);
        let (span, [enters_by, leaves_by]) = cut_by_sides::<I, SIDES>(reference, [start, end], slack);
        let (run, own) = (end - start, incident.features[edge]);
        let is_present = if edge == 3 { span.is_kept() & incident.is_quad } else { span.is_kept() };
        found[edge] = Candidate { at: start + run * span.enter, feature: own + enters_by, is_present };
        // An end that was not cut is the next edge's start.
        let is_present = is_present & span.leave.lt(slack.constant(1.0));
        found[4 + edge] = Candidate { at: start + run * span.leave, feature: own + leaves_by, is_present };
    }
}

/// Writes the reference face's corners that lie inside the incident face, unless that is seen edge on.
#[inline(always)]
fn add_reference_corners<I: Isa, const CORNERS: usize>(
    reference: &Outline<I>,
    incident: &Outline<I>,
    facing: WideVec3<I>,
    slack: Wide<I>,
    found: &mut [Candidate<I>; 13],
) {
    // The incident face is seen from behind, so its inside is to the right of its edges.
    let ([a, b, c, d], half, zero) = (incident.corners, slack * 0.5, slack.constant(0.0));
    let sides = [Side::new(a, b, half), Side::new(b, c, half), Side::new(c, d, half), Side::new(d, a, half)];
    // The bounds exclude points from a face so small that it has rounded to a point.
    let (low, high, scale) = (a.min(b).min(c.min(d)), a.max(b).max(c.max(d)), 1.0 / facing.z);
    let is_facing = facing.z.lt(zero - EDGE_ON_COSINE);
    for corner in 0..CORNERS {
        let mut at = reference.corners[corner];
        let mut outside = (low.x - at.x).max(at.x - high.x).max((low.y - at.y).max(at.y - high.y));
        for side in &sides {
            outside = outside.max(side.left_of(at));
        }
        at.z = a.z + ((a.x - at.x) * facing.x + (a.y - at.y) * facing.y) * scale;
        let is_present = is_facing & outside.le(zero);
        let is_present = if corner == 3 { is_present & reference.is_quad } else { is_present };
        found[8 + corner] = Candidate { at, feature: reference.features[corner], is_present };
    }
}

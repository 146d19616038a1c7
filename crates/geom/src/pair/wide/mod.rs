//! Closest points and manifolds of spheres, capsules and boxes, with one pair in each SIMD lane.
//!
//! These are the routines of [`sphere_capsule`](super::sphere_capsule) and [`box_box`](super::box_box) without their
//! branches. Everything is in the world's axes. A lane that needs a rare case, such as a deep overlap, is marked as
//! *declined*, and its pair is left to the scalar routines. No lane's result depends on any other lane.

mod box_box;
mod box_round;
mod reduce;
mod round;

use glam::Vec3;

use crate::simd::{Isa, Mask, Wide, WideVec3};
pub use crate::tolerances::PARALLEL_COSINE;
use crate::{Convex, ConvexCore};

/// The routine that serves a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PairKind {
    /// Two spheres or capsules.
    Round,
    /// A box and a sphere or a capsule, in either order.
    BoxAndRound,
    /// Two boxes.
    Boxes,
}

/// A sphere, a capsule or a sharp box: all are a box of these half extents, grown by a radius.
#[derive(Clone, Copy, Debug)]
pub struct RoundedBox {
    /// Zero for a sphere, and along Y for a capsule.
    pub half: Vec3,
    /// Zero for a box.
    pub radius: f32,
}

impl RoundedBox {
    /// `None` for any other shape.
    #[inline(always)]
    pub fn of(shape: &Convex) -> Option<Self> {
        let half = match shape.core {
            ConvexCore::Point => Vec3::ZERO,
            ConvexCore::Segment { half_height } => Vec3::new(0.0, half_height, 0.0),
            ConvexCore::Box { half } if shape.radius == 0.0 => half,
            _ => return None,
        };
        Some(Self { half, radius: shape.radius })
    }
}

impl PairKind {
    /// How many there are.
    pub const COUNT: usize = 3;
    /// In the order of their values.
    pub const ALL: [Self; Self::COUNT] = [Self::Round, Self::BoxAndRound, Self::Boxes];

    /// The kind of two shapes.
    #[inline(always)]
    pub fn of(first: &RoundedBox, second: &RoundedBox) -> Self {
        Self::ALL[usize::from(first.radius == 0.0) + usize::from(second.radius == 0.0)]
    }
}

/// A [`RoundedBox`] at a pose, in each lane.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct WideShape<I: Isa> {
    pub axes: [WideVec3<I>; 3],
    pub origin: WideVec3<I>,
    pub half: WideVec3<I>,
    pub radius: Wide<I>,
}

impl<I: Isa> WideShape<I> {
    /// The lanes that hold a box.
    #[inline(always)]
    pub fn is_box(&self) -> Mask<I> {
        !self.radius.is_positive()
    }

    /// The least full extent.
    #[inline(always)]
    pub fn thickness(&self) -> Wide<I> {
        (self.half.smallest() + self.radius) * 2.0
    }

    /// The radius of the sphere around it.
    #[inline(always)]
    pub fn outer_radius(&self) -> Wide<I> {
        self.half.length() + self.radius
    }

    /// How far it reaches from its origin along a unit direction.
    #[inline(always)]
    pub fn extent(&self, direction: WideVec3<I>) -> Wide<I> {
        self.to_local(direction).abs().dot(self.half) + self.radius
    }

    #[inline(always)]
    fn to_local(&self, vector: WideVec3<I>) -> WideVec3<I> {
        WideVec3::new(self.axes[0].dot(vector), self.axes[1].dot(vector), self.axes[2].dot(vector))
    }

    #[inline(always)]
    fn to_world(&self, vector: WideVec3<I>) -> WideVec3<I> {
        self.axes[0] * vector.x + self.axes[1] * vector.y + self.axes[2] * vector.z
    }

    /// From a capsule's middle to its upper end.
    #[inline(always)]
    fn half_axis(&self) -> WideVec3<I> {
        self.axes[1] * self.half.y
    }

    #[inline(always)]
    fn moved(&self, shift: WideVec3<I>) -> Self {
        Self { origin: self.origin + shift, ..*self }
    }

    #[inline(always)]
    fn select(mask: Mask<I>, a: &Self, b: &Self) -> Self {
        Self {
            axes: [
                WideVec3::select(mask, a.axes[0], b.axes[0]),
                WideVec3::select(mask, a.axes[1], b.axes[1]),
                WideVec3::select(mask, a.axes[2], b.axes[2]),
            ],
            origin: WideVec3::select(mask, a.origin, b.origin),
            half: WideVec3::select(mask, a.half, b.half),
            radius: mask.select(a.radius, b.radius),
        }
    }
}

/// Where two shapes are nearest, as in [`ClosestPoints`](super::ClosestPoints).
#[derive(Clone, Copy)]
pub struct WideClosest<I: Isa> {
    /// Unit length, from the first shape to the second.
    pub normal: WideVec3<I>,
    /// The gap between the surfaces along the normal.
    pub separation: Wide<I>,
    /// Where on its core a capsule is nearest, from −1 to 1 along its axis. Of two, it is the second.
    fraction: Wide<I>,
    /// The lanes that have no result.
    pub declined: Mask<I>,
}

impl<I: Isa> WideClosest<I> {
    /// Picks lane by lane.
    #[inline(always)]
    pub fn select(mask: Mask<I>, a: &Self, b: &Self) -> Self {
        Self {
            normal: WideVec3::select(mask, a.normal, b.normal),
            separation: mask.select(a.separation, b.separation),
            fraction: mask.select(a.fraction, b.fraction),
            declined: (mask & a.declined) | (!mask & b.declined),
        }
    }
}

/// A [`ContactPoint`](crate::ContactPoint) in each lane.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct WidePoint<I: Isa> {
    pub position: WideVec3<I>,
    pub separation: Wide<I>,
    /// The [feature id](super::face_contact::feature), as a number. It is small enough for a float to hold exactly.
    pub feature: Wide<I>,
}

/// What the second shape's half of a feature id is multiplied by.
const SECOND_FEATURE: f32 = 65_536.0;

impl<I: Isa> WidePoint<I> {
    #[inline(always)]
    fn select(mask: Mask<I>, a: &Self, b: &Self) -> Self {
        Self {
            position: WideVec3::select(mask, a.position, b.position),
            separation: mask.select(a.separation, b.separation),
            feature: mask.select(a.feature, b.feature),
        }
    }

    /// The contact point for a point of a round shape's core, which is on the far side of the normal.
    #[inline(always)]
    fn below(
        on_core: WideVec3<I>,
        normal: WideVec3<I>,
        separation: Wide<I>,
        radius: Wide<I>,
        feature: Wide<I>,
    ) -> Self {
        Self { position: on_core - normal * (radius + separation * 0.5), separation, feature }
    }
}

/// A [`Manifold`](crate::Manifold) in each lane. Its rolling radii are the shapes' radii.
#[derive(Clone, Copy)]
pub struct WideManifold<I: Isa> {
    /// Unit length, from the first shape to the second.
    pub normal: WideVec3<I>,
    /// Those past a lane's count repeat an earlier one.
    pub points: [WidePoint<I>; 4],
    /// From 1 to 4.
    pub count: Wide<I>,
    /// The lanes that have no result.
    pub declined: Mask<I>,
}

impl<I: Isa> WideManifold<I> {
    #[inline(always)]
    fn single(normal: WideVec3<I>, point: WidePoint<I>) -> Self {
        let count = point.separation.constant(1.0);
        Self { normal, points: [point; 4], count, declined: !count.is_positive() }
    }

    /// In the lanes of `mask`, puts two points before the single one, which is kept only in the lanes of `keep`.
    #[inline(always)]
    fn add_ends(&mut self, mask: Mask<I>, ends: &[WidePoint<I>; 2], keep: Mask<I>) {
        let third = WidePoint::select(mask & !keep, &ends[1], &self.points[2]);
        self.points = [
            WidePoint::select(mask, &ends[0], &self.points[0]),
            WidePoint::select(mask, &ends[1], &self.points[1]),
            third,
            third,
        ];
        self.count = mask.select(keep.select(self.count.constant(3.0), self.count.constant(2.0)), self.count);
    }

    /// The separation of the deepest point.
    #[inline(always)]
    pub fn least_separation(&self) -> Wide<I> {
        let [a, b, c, d] = &self.points;
        a.separation.min(b.separation).min(c.separation.min(d.separation))
    }
}

/// Two shapes in each lane, all of one kind.
pub struct WidePair<I: Isa> {
    /// The routine for them.
    pub kind: PairKind,
    /// The first and the second.
    pub shapes: [WideShape<I>; 2],
}

impl<I: Isa> WidePair<I> {
    /// The closest points, with the second shape moved by `shift`. For two boxes that are apart, the separation may be
    /// less than their distance.
    #[inline(never)]
    pub fn closest(&self, shift: WideVec3<I>) -> WideClosest<I> {
        shift.x.isa().run(
            #[inline(always)]
            || {
                let (first, second) = (&self.shapes[0], &self.shapes[1].moved(shift));
                match self.kind {
                    PairKind::Round => round::closest(first, second),
                    PairKind::BoxAndRound => box_round::closest(first, second),
                    PairKind::Boxes => box_box::separating_axis(first, second),
                }
            },
        )
    }

    /// The manifold of a [`closest`](Self::closest) with the same shift.
    #[inline(never)]
    pub fn manifold(&self, shift: WideVec3<I>, closest: &WideClosest<I>) -> WideManifold<I> {
        shift.x.isa().run(
            #[inline(always)]
            || {
                let (first, second) = (&self.shapes[0], &self.shapes[1].moved(shift));
                match self.kind {
                    PairKind::Round => round::manifold(first, second, closest),
                    PairKind::BoxAndRound => box_round::manifold(first, second, closest),
                    PairKind::Boxes => box_box::manifold(first, second, closest),
                }
            },
        )
    }
}

/// One of three axes in each lane.
#[derive(Clone, Copy)]
struct Axis<I: Isa> {
    /// Where both are false it is X. Where both are true it is Z.
    is_y: Mask<I>,
    is_z: Mask<I>,
}

impl<I: Isa> Axis<I> {
    /// That of the largest component; the first of equals.
    #[inline(always)]
    fn of_largest(vector: WideVec3<I>) -> Self {
        Self { is_y: vector.y.gt(vector.x), is_z: vector.z.gt(vector.x.max(vector.y)) }
    }

    #[inline(always)]
    fn pick(self, x: Wide<I>, y: Wide<I>, z: Wide<I>) -> Wide<I> {
        self.is_z.select(z, self.is_y.select(y, x))
    }

    #[inline(always)]
    fn component(self, vector: WideVec3<I>) -> Wide<I> {
        self.pick(vector.x, vector.y, vector.z)
    }

    #[inline(always)]
    fn pick_vector(self, [x, y, z]: [WideVec3<I>; 3]) -> WideVec3<I> {
        WideVec3::select(self.is_z, z, WideVec3::select(self.is_y, y, x))
    }

    /// The components in their cyclic order, with this axis's last.
    #[inline(always)]
    fn last(self, WideVec3 { x, y, z }: WideVec3<I>) -> WideVec3<I> {
        WideVec3::new(self.pick(y, z, x), self.pick(z, x, y), self.pick(x, y, z))
    }

    /// The same for three vectors.
    #[inline(always)]
    fn last_of_vectors(self, [x, y, z]: [WideVec3<I>; 3]) -> [WideVec3<I>; 3] {
        [self.pick_vector([y, z, x]), self.pick_vector([z, x, y]), self.pick_vector([x, y, z])]
    }

    /// The vector that has `length` on this axis and zero on the others.
    #[inline(always)]
    fn vector(self, length: Wide<I>) -> WideVec3<I> {
        let (is_x, is_y) = (!(self.is_y | self.is_z), self.is_y & !self.is_z);
        WideVec3::new(is_x.keep(length), is_y.keep(length), self.is_z.keep(length))
    }
}

/// The part of a segment that is inside some planes, as fractions of it: the clipping of Cyrus and Beck.
#[derive(Clone, Copy)]
struct Span<I: Isa> {
    enter: Wide<I>,
    leave: Wide<I>,
}

impl<I: Isa> Span<I> {
    #[inline(always)]
    fn whole(isa: I) -> Self {
        Self { enter: isa.splat(0.0), leave: isa.splat(1.0) }
    }

    /// Cuts away what lies outside a plane, given how far inside it the ends are. Returns the lanes in which that moves
    /// the entry, and those in which it moves the exit.
    #[inline(always)]
    fn cut(&mut self, start: Wide<I>, end: Wide<I>) -> [Mask<I>; 2] {
        let (zero, crossing) = (start.constant(0.0), start / (start - end));
        // A segment that is wholly outside enters after its end.
        let enter = end.lt(zero).select(zero.constant(2.0), crossing);
        let moves = [start.lt(zero) & self.enter.lt(enter), end.lt(zero) & crossing.lt(self.leave)];
        (self.enter, self.leave) = (moves[0].select(enter, self.enter), moves[1].select(crossing, self.leave));
        moves
    }

    #[inline(always)]
    fn is_kept(&self) -> Mask<I> {
        self.enter.le(self.leave)
    }
}

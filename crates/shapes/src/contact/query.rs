//! The input and the output of colliding two shapes.

use drystone_geom::math::Bounded;
use drystone_geom::{Manifold, Transform};
use glam::Vec3;

use crate::tolerances::{SLOW_FIRST_TURN, SLOW_SECOND_TURN};

/// Where two shapes are and how they are about to move. Everything is in the first shape's frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct PairQuery {
    /// The second shape's place.
    pub second: Transform,
    /// Surfaces that are this close, in metres, or that the motion brings this close, are in contact.
    pub margin: f32,
    /// The second body's centre of mass.
    pub pivot: Vec3,
    /// How far `pivot` moves in the coming step, seen from the first shape, before forces and contacts act.
    pub travel: Vec3,
    /// The turn about `pivot` in that step, seen from the first shape, as a rotation vector in radians.
    pub turn: Vec3,
    /// The first body's centre of mass.
    pub first_pivot: Vec3,
    /// The first body's own turn in that step, which `travel` and `turn` already allow for.
    pub first_turn: Vec3,
    /// For each body, the vector from its centre of mass to the point that it turns about, which is the point that
    /// keeps its velocity. It is zero unless a joint holds the body.
    pub to_axles: [Vec3; 2],
}

impl PairQuery {
    /// Whether either body turns so fast that its points may have to be followed along arcs.
    #[inline(always)]
    pub fn turns_fast(&self) -> bool {
        self.first_turn.length_squared() > SLOW_FIRST_TURN * SLOW_FIRST_TURN
            || (self.turn + self.first_turn).length_squared() > SLOW_SECOND_TURN * SLOW_SECOND_TURN
    }

    #[inline(always)]
    pub(super) fn greatest_turn_squared(&self) -> f32 {
        self.first_turn.length_squared().at_least((self.turn + self.first_turn).length_squared())
    }

    /// The same, in the frame that `first` puts in the first shape's, with the second shape at `second` in it.
    #[inline(always)]
    fn in_frame(&self, first: &Transform, second: Transform) -> Self {
        Self {
            second,
            margin: self.margin,
            pivot: first.inverse_point(self.pivot),
            travel: first.inverse_vector(self.travel),
            turn: first.inverse_vector(self.turn),
            first_pivot: first.inverse_point(self.first_pivot),
            first_turn: first.inverse_vector(self.first_turn),
            to_axles: [first.inverse_vector(self.to_axles[0]), first.inverse_vector(self.to_axles[1])],
        }
    }

    /// The same for a part of the first shape.
    #[inline]
    pub(super) fn for_first_part(&self, part: &Transform) -> Self {
        self.in_frame(part, part.inverse() * self.second)
    }

    /// The same with the shapes in the other order.
    #[inline]
    pub(super) fn swapped(&self) -> Self {
        let reversed = Self {
            pivot: self.first_pivot,
            travel: -self.travel_at(self.first_pivot),
            turn: -self.turn,
            first_pivot: self.pivot,
            first_turn: self.turn + self.first_turn,
            to_axles: [self.to_axles[1], self.to_axles[0]],
            ..*self
        };
        reversed.in_frame(&self.second, self.second.inverse())
    }

    /// How far a point of the second body moves, to first order.
    #[inline]
    pub(super) fn travel_at(&self, point: Vec3) -> Vec3 {
        self.travel + self.turn.cross(point - self.pivot)
    }
}

/// One area of contact between two shapes, in the first shape's frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShapePatch {
    /// The normal and the points.
    pub manifold: Manifold,
    /// The points lie by the second shape as it is now. Adding this carries them to where they will meet the first.
    /// It is zero unless the pair is fast.
    pub first_offset: Vec3,
    /// Zero, or for a pair that turns fast, the time of impact in steps. The patch is then as it will be at that time,
    /// and [`rewind_patch`](super::rewind_patch) readies it for the solver.
    pub time: f32,
    /// For each shape, the key of the convex part or mesh that touches. It outlasts edits to other parts.
    pub parts: [u32; 2],
    /// On a mesh or a heightfield, the id of the deepest of the triangles that the patch lies on.
    pub triangle: Option<u32>,
    /// The index of those triangles' material, if they have one.
    pub material: Option<u8>,
}

impl ShapePatch {
    #[inline]
    pub(super) fn new(manifold: Manifold) -> Self {
        Self { manifold, first_offset: Vec3::ZERO, time: 0.0, parts: [0; 2], triangle: None, material: None }
    }
}

//! The rule that keeps shapes from tripping where two flush colliders meet.
//!
//! A resting shape sinks a little into the floor, so it would hit the side of the next tile. That is a ghost collision.
//!
//! ```text
//!         +-------+
//!         | shape |  →
//!    -----|       |--+-------------      ↕ less than the lip
//!         +-------+  |
//!       first tile   |   second tile
//! ```
//!
//! If the shape grazes the plane of the second tile's top face, then whatever else it meets on that tile is the edge of
//! a seam, or something that it just misses. So a contact whose normal is steep to that face is dropped, and a shallow
//! one that the shape is heading into takes the face's normal. A real kerb is higher than the lip, and still stops it.

use drystone_geom::Manifold;
use drystone_geom::math::Bounded;
use glam::Vec3;

use super::linear_motion::LinearMotion;
use crate::tolerances::{HEADING_SPEED, LIP_PER_THICKNESS, MAX_LIP};

/// The height of the highest lip that is ignored, in metres, for the thinner shape's thickness.
#[inline]
pub(super) fn lip(thickness: f32) -> f32 {
    (LIP_PER_THICKNESS * thickness).at_most(MAX_LIP)
}

/// Whether a shape that is `gap` outside a face's plane sinks less than the lip below it, now and throughout the step.
#[inline]
pub(super) fn grazes(face: Vec3, gap: f32, lip: f32, motion: &LinearMotion) -> bool {
    gap > -lip && gap - motion.closing(face) > -lip
}

/// Whether the motion along a face leads into a contact. A shape at rest keeps its true normal, and so falls off an
/// edge.
#[inline]
pub(super) fn heads_into(normal: Vec3, face: Vec3, lip: f32, motion: &LinearMotion) -> bool {
    let lean = normal - face * normal.dot(face);
    -motion.travel.dot(lean) > HEADING_SPEED * lip * lean.length()
}

/// Gives a manifold a face's normal. The points move around the round shape, which is the pair's shape number
/// `rolling_side`, so that they stay under its centre of curvature.
pub(super) fn level(manifold: &mut Manifold, face: Vec3, rolling_side: usize) {
    let change = manifold.normal - face;
    let (radius, sign) = (manifold.rolling_radii[rolling_side], if rolling_side == 1 { 1.0 } else { -1.0 });
    manifold.normal = face;
    for point in manifold.points_mut() {
        point.position += change * (sign * (radius + 0.5 * point.separation));
    }
}

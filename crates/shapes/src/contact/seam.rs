//! The rule that keeps things from tripping where two flush shapes meet.
//!
//! A shape that stays on the outside of a face's plane all step, give or take a small depth, only skims that face.
//! Whatever it meets on the way is the lip of a seam, or something that it just misses. So a contact that is steep to
//! the face is dropped, and a shallow one that it is heading into takes the face's normal. A real kerb is deeper.

use drystone_geom::Manifold;
use drystone_geom::math::Bounded;
use glam::Vec3;

use super::drift::Drift;

/// A normal that is more than 60° from a face's is steep to it.
pub(super) const STEEP_COSINE: f32 = 0.5;

/// The height of the highest lip that is ignored, in metres, for the thinner shape's thickness.
#[inline]
pub(super) fn lip(thickness: f32) -> f32 {
    (0.05 * thickness).at_most(0.0025)
}

/// Whether a shape that is `gap` outside a face stays outside it all step, but for the lip.
#[inline]
pub(super) fn skims(face: Vec3, gap: f32, lip: f32, drift: &Drift) -> bool {
    gap > -lip && gap - drift.closing(face) > -lip
}

/// Whether the motion along a face leads into a contact. A shape at rest keeps its true normal, and so falls off an edge.
#[inline]
pub(super) fn heads_into(normal: Vec3, face: Vec3, lip: f32, drift: &Drift) -> bool {
    let lean = normal - face * normal.dot(face);
    -drift.travel.dot(lean) > 0.02 * lip * lean.length()
}

/// Turns a manifold to a face's normal. The points of a round shape stay under its middle.
pub(super) fn level(manifold: &mut Manifold, face: Vec3, rolling_side: usize) {
    let change = manifold.normal - face;
    let (radius, sign) = (manifold.rolling_radii[rolling_side], if rolling_side == 1 { 1.0 } else { -1.0 });
    manifold.normal = face;
    for point in manifold.points_mut() {
        point.position += change * (sign * (radius + 0.5 * point.separation));
    }
}

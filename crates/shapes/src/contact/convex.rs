//! A convex part against another, or against a plane.
//!
//! 1. Find the closest points, and stop if the coming step cannot bring them within the margin.
//! 2. If the pair is fast, [advance](LinearMotion::advance) it to where it hits. If it will [just miss](near_miss), take
//!    it to where it passes.
//! 3. Build the manifold there, and move it back to the present as a speculative contact.
//! 4. Apply the [seam rule](super::seam), and add [points against rocking](super::anti_rocking).

use drystone_geom::math::Bounded;
use drystone_geom::{Convex, ConvexCore, Manifold, NarrowPhase, PairCache};
use glam::Vec3;

use super::linear_motion::{LinearMotion, is_on_rim, move_back, moved};
use super::{PairQuery, ShapePatch, anti_rocking, near_miss, seam};
use crate::tolerances::STEEP_COSINE;

/// Appends the patch of two convex parts, if they have one, and returns their allowance.
#[inline]
pub(super) fn with_convex(
    first: &Convex,
    second: &Convex,
    query: &PairQuery,
    cache: &mut PairCache,
    narrow: &mut NarrowPhase,
    patches: &mut Vec<ShapePatch>,
) -> f32 {
    let motion = LinearMotion::between(first, second, query);
    let limit = query.margin + motion.most();
    let mut closest = narrow.closest_points(first, second, &query.second, limit, cache);
    let distance = closest.separation.at_least(0.0);
    if !motion.brings_within(&closest, query.margin) {
        return distance;
    }
    let thickness = first.thickness().at_most(second.thickness());
    let mut closest_after =
        |shift| narrow.closest_points(first, second, &moved(&query.second, shift), f32::INFINITY, cache);
    let Some(mut shift) = motion.advance(&mut closest, thickness, &mut closest_after) else { return distance };
    let mut allowance = f32::INFINITY;
    if let Some(radius) = near_miss::may_miss(&[first, second], &closest, &motion) {
        allowance = near_miss::allowance(&closest, &motion);
        if let Some(passing) = near_miss::find((shift, closest), radius, &motion, closest_after) {
            (shift, closest) = passing;
        }
    }

    let mut patch = ShapePatch::new(narrow.manifold(first, second, &moved(&query.second, shift), &closest));
    if shift != Vec3::ZERO {
        (patch.first_offset, allowance) = (move_back(&mut patch.manifold, shift), 0.0);
    }

    let lip = seam::lip(thickness);
    if closest.side_face_gap > -lip
        && let Some(face) = side_face([first, second], query, &patch, lip, &motion)
    {
        if closest.separation < -lip {
            // The shape has slid past the lip and onto the face, and the search has kept to its old normal.
            *cache = PairCache::toward(first, second, &query.second, face.normal);
            closest = narrow.closest_points(first, second, &query.second, f32::INFINITY, cache);
            patch = ShapePatch::new(narrow.manifold(first, second, &query.second, &closest));
        } else if face.action == SeamAction::Drop {
            // The world may subtract half the margin from the allowance of a pair that does not touch, so that is
            // added.
            return (face.gap + lip + 0.5 * query.margin).at_least(distance);
        } else if face.action == SeamAction::Level {
            seam::level(&mut patch.manifold, face.normal, 1 - face.side);
            allowance = 0.0;
        }
        allowance = allowance.at_most(lip);
    }
    let ring_allowance =
        if shift == Vec3::ZERO { anti_rocking::add_ring(&mut patch.manifold, second, query, lip) } else { None };
    let on_rim = || is_on_rim(first, &patch.manifold, 0, lip) || is_on_rim(second, &patch.manifold, 1, lip);
    allowance = allowance.at_most(ring_allowance.unwrap_or_else(|| if on_rim() { lip } else { f32::INFINITY }));
    patches.push(patch);
    allowance
}

/// What the seam rule does to a contact, from the mildest action to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SeamAction {
    Keep,
    /// It takes the face's normal.
    Level,
    Drop,
}

/// A face next to the contact. The other shape is outside its plane, or less than the lip below it.
#[derive(Clone, Copy)]
struct SideFace {
    /// The shape that it belongs to: 0 for the first, 1 for the second.
    side: usize,
    /// Turned to point from the first shape to the second.
    normal: Vec3,
    gap: f32,
    action: SeamAction,
}

/// Of the faces next to a contact, the one that calls for the strongest action.
fn side_face(
    [first, second]: [&Convex; 2],
    query: &PairQuery,
    patch: &ShapePatch,
    lip: f32,
    motion: &LinearMotion,
) -> Option<SideFace> {
    let has_faces = |shape: &Convex| !matches!(shape.core(), ConvexCore::Point | ConvexCore::Segment { .. });
    if !has_faces(first) && !has_faces(second) {
        return None;
    }
    let (place, normal, mut found) = (&query.second, patch.manifold.normal, None::<SideFace>);
    let mut judge = |side: usize, face: Vec3, gap: f32| {
        if gap > -lip {
            let action = match seam::grazes(face, gap, lip, motion) {
                true if face.dot(normal) <= STEEP_COSINE => SeamAction::Drop,
                true if seam::heads_into(normal, face, lip, motion) => SeamAction::Level,
                _ => SeamAction::Keep,
            };
            if found.is_none_or(|found| action > found.action) {
                found = Some(SideFace { side, normal: face, gap, action });
            }
        }
    };

    // If the other shape is outside a face, so is the middle of its contact points, which is quicker to test.
    let (middle, separation) = middle(&patch.manifold);
    let point = middle + normal * (0.5 * separation);
    first.for_each_side_face(point, normal, lip, |face, height| {
        judge(0, face, height + face.dot(place.origin - point) - second.extent(place.inverse_vector(-face)));
    });
    if has_faces(second) {
        let point = middle + patch.first_offset - normal * (0.5 * separation);
        second.for_each_side_face(place.inverse_point(point), place.inverse_vector(-normal), lip, |face, height| {
            let face = -place.vector(face);
            judge(1, face, height + face.dot(point) - first.extent(face));
        });
    }
    found
}

/// The mean position and separation of a manifold's points.
#[inline]
fn middle(manifold: &Manifold) -> (Vec3, f32) {
    let points = manifold.points();
    let (position, separation) = points.iter().fold((Vec3::ZERO, 0.0), |(position, separation), point| {
        (position + point.position, separation + point.separation)
    });
    let share = 1.0 / points.len() as f32;
    (position * share, separation * share)
}

/// Appends the patch of a convex part and the half-space y ≤ 0, if they have one, and returns their allowance.
pub(super) fn with_plane(
    shape: &Convex,
    query: &PairQuery,
    narrow: &mut NarrowPhase,
    patches: &mut Vec<ShapePatch>,
) -> f32 {
    let gap = query.second.origin.y - shape.extent(query.second.inverse_vector(Vec3::NEG_Y));
    if !(gap <= query.margin + LinearMotion::past_surface(shape, query).closing(Vec3::Y).at_least(0.0)) {
        return gap.at_least(0.0);
    }
    let (manifold, lip) = (narrow.over_plane(shape, &query.second), seam::lip(shape.thickness()));
    patches.push(ShapePatch::new(manifold));
    if is_on_rim(shape, &manifold, 1, lip) { lip } else { f32::INFINITY }
}

//! A convex part against another, or against a plane.

use drystone_geom::math::Bounded;
use drystone_geom::{Convex, ConvexCore, Manifold, NarrowPhase, PairCache};
use glam::Vec3;

use super::drift::{Drift, is_on_rim, move_back, moved};
use super::{PairQuery, ShapePatch, dome, seam};

#[inline]
pub(super) fn with_convex(
    first: &Convex,
    second: &Convex,
    query: &PairQuery,
    cache: &mut PairCache,
    narrow: &mut NarrowPhase,
    patches: &mut Vec<ShapePatch>,
) -> f32 {
    let drift = Drift::between(first, second, query);
    let limit = query.margin + drift.most();
    let mut touch = narrow.closest_points(first, second, &query.second, limit, cache);
    let distance = touch.separation.at_least(0.0);
    if !drift.brings_within(&touch, query.margin) {
        return distance;
    }
    let thickness = first.thickness().at_most(second.thickness());
    let touch_after = |shift| narrow.closest_points(first, second, &moved(&query.second, shift), f32::INFINITY, cache);
    let Some(shift) = drift.advance(&mut touch, thickness, touch_after) else { return distance };

    let mut patch = ShapePatch::new(narrow.manifold(first, second, &moved(&query.second, shift), &touch));
    let mut allowance = f32::INFINITY;
    if shift != Vec3::ZERO {
        (patch.first_offset, allowance) = (move_back(&mut patch.manifold, shift), 0.0);
    }

    let lip = seam::lip(thickness);
    if touch.side_face_gap > -lip
        && let Some(face) = face_beside([first, second], query, &patch, lip, &drift)
    {
        if touch.separation < -lip {
            // The shape has slid past the lip and onto the face, and the search has kept to its old normal.
            *cache = PairCache::toward(first, second, &query.second, face.normal);
            touch = narrow.closest_points(first, second, &query.second, f32::INFINITY, cache);
            patch = ShapePatch::new(narrow.manifold(first, second, &query.second, &touch));
        } else if face.verdict == Verdict::Drop {
            // A step may hold back half the margin from the distance of a pair that does not touch.
            return (face.gap + lip + 0.5 * query.margin).at_least(distance);
        } else if face.verdict == Verdict::Level {
            seam::level(&mut patch.manifold, face.normal, 1 - face.side);
            allowance = 0.0;
        }
        allowance = allowance.at_most(lip);
    }
    let on_dome = if shift == Vec3::ZERO { dome::surround(&mut patch.manifold, second, query, lip) } else { None };
    let on_rim = || is_on_rim(first, &patch.manifold, 0, lip) || is_on_rim(second, &patch.manifold, 1, lip);
    allowance = allowance.at_most(on_dome.unwrap_or_else(|| if on_rim() { lip } else { f32::INFINITY }));
    patches.push(patch);
    allowance
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Keep,
    Level,
    Drop,
}

/// A face of one shape, beside the contact, that the other shape is outside of but for the lip.
#[derive(Clone, Copy)]
struct FaceBeside {
    /// Whose it is.
    side: usize,
    /// Turned to point from the first shape to the second.
    normal: Vec3,
    gap: f32,
    verdict: Verdict,
}

/// Of such faces, the one that does most to the contact.
fn face_beside(
    [first, second]: [&Convex; 2],
    query: &PairQuery,
    patch: &ShapePatch,
    lip: f32,
    drift: &Drift,
) -> Option<FaceBeside> {
    let has_faces = |shape: &Convex| !matches!(shape.core(), ConvexCore::Point | ConvexCore::Segment { .. });
    if !has_faces(first) && !has_faces(second) {
        return None;
    }
    let (place, normal, mut found) = (&query.second, patch.manifold.normal, None::<FaceBeside>);
    let mut judge = |side: usize, face: Vec3, gap: f32| {
        if gap > -lip {
            let verdict = match seam::skims(face, gap, lip, drift) {
                true if face.dot(normal) <= seam::STEEP_COSINE => Verdict::Drop,
                true if seam::heads_into(normal, face, lip, drift) => Verdict::Level,
                _ => Verdict::Keep,
            };
            if found.is_none_or(|found| verdict > found.verdict) {
                found = Some(FaceBeside { side, normal: face, gap, verdict });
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

#[inline]
fn middle(manifold: &Manifold) -> (Vec3, f32) {
    let points = manifold.points();
    let sums =
        points.iter().fold((Vec3::ZERO, 0.0), |sums, point| (sums.0 + point.position, sums.1 + point.separation));
    let share = 1.0 / points.len() as f32;
    (sums.0 * share, sums.1 * share)
}

pub(super) fn with_plane(
    shape: &Convex,
    query: &PairQuery,
    narrow: &mut NarrowPhase,
    patches: &mut Vec<ShapePatch>,
) -> f32 {
    let gap = query.second.origin.y - shape.extent(query.second.inverse_vector(Vec3::NEG_Y));
    if !(gap <= query.margin + Drift::past_ground(shape, query).closing(Vec3::Y).at_least(0.0)) {
        return gap.at_least(0.0);
    }
    let (manifold, lip) = (narrow.over_plane(shape, &query.second), seam::lip(shape.thickness()));
    patches.push(ShapePatch::new(manifold));
    if is_on_rim(shape, &manifold, 1, lip) { lip } else { f32::INFINITY }
}

//! Speculative contacts on features that a neighbouring collider's face hides.
//!
//! ```text
//!         o   the shape, heading down and to the right
//!          \
//!    +------v--+---------+      The contact with the first brick keeps the shape above this plane.
//!    |  first  |  second |      So it cannot reach the second brick's side,
//!    +---------+---------+      although its straight path leads there.
//! ```
//!
//! Each pair is collided alone and cannot know that. So the world compares the patches of one fast convex part
//! afterwards. A patch on a surface that lies wholly behind another patch's plane is dropped, or takes that plane's
//! normal.

use drystone_geom::math::Bounded;
use drystone_geom::{ContactPoint, Manifold, Transform};
use glam::Vec3;

use super::{PairQuery, ShapePatch, any_triangle_vertices, seam};
use crate::Shape;
use crate::compound::Leaf;
use crate::shape::ShapeView;
use crate::tolerances::{HORIZON, SAME_PATCH_COSINE};

/// What becomes of a patch.
#[derive(Clone, Copy, Debug)]
pub enum Exposure {
    /// It is kept as it is.
    Exposed,
    /// Its surface is flush with the other patch's plane. It is replaced by this manifold, which has that plane's
    /// normal.
    Flush(Manifold),
    /// It is dropped, since the other patch already holds the shape at all its points.
    Hidden,
}

/// The time at which a patch's gap closes, in steps. There is none if it closes by less than the lip in a step, which
/// is too slow to deflect the shape.
///
/// There is none for an impact on a turning body either, since the normal of its face depends on the time.
#[inline]
pub fn closing_time(patch: &ShapePatch, query: &PairQuery, thickness: f32) -> Option<f32> {
    if patch.time > 0.0 {
        return (query.first_turn == Vec3::ZERO).then_some(patch.time);
    }
    let (normal, lip) = (patch.manifold.normal, seam::lip(thickness));
    let (closing, tilt) = (-query.travel.dot(normal), query.turn.cross(normal));
    let mut earliest = f32::INFINITY;
    for point in patch.manifold.points() {
        let closing = closing + tilt.dot(point.position - query.pivot);
        if closing > lip {
            earliest = earliest.at_most(point.separation.at_least(0.0) / closing);
        }
    }
    (earliest < f32::INFINITY).then_some(earliest)
}

/// How far a part of the first shape reaches along a unit direction, from that shape's origin. Of a mesh, only
/// the triangles in the second shape's way count.
pub fn part_extent([first, second]: [&Shape; 2], part: u32, query: &PairQuery, direction: Vec3) -> f32 {
    let (leaf, place) = match first.kind() {
        ShapeView::Leaf(leaf) => (leaf, &Transform::IDENTITY),
        ShapeView::Compound(compound) => match compound.part(part) {
            Some(part) => (&part.leaf, &part.transform),
            None => return f32::INFINITY,
        },
    };
    let (offset, direction) = (direction.dot(place.origin), place.inverse_vector(direction));
    offset
        + match leaf {
            Leaf::Convex(shape) => shape.extent(direction),
            Leaf::Plane => f32::INFINITY,
            Leaf::Mesh(_) | Leaf::Heightfield(_) => {
                let query = query.for_first_part(place);
                let here = second.bounds_at(&query.second);
                let swing = 0.5 * query.turn.length().at_most(1.0) * here.size().length();
                let way = here.swept(query.travel * HORIZON).grown(query.margin + swing);
                let mut extent = f32::NEG_INFINITY;
                any_triangle_vertices(leaf, &way, |vertices, _| {
                    vertices.iter().for_each(|&vertex| extent = extent.at_least(direction.dot(vertex)));
                    false
                });
                if extent > f32::NEG_INFINITY { extent } else { f32::INFINITY }
            }
        }
}

/// Judges the first patch against the second. Both are contacts of the same convex part, whose thickness is given.
/// `extent(i, direction)` says how far the surface under patch `i` reaches along a direction, in the patches' frame.
pub fn exposure(patches: [&ShapePatch; 2], thickness: f32, extent: impl Fn(usize, Vec3) -> f32) -> Exposure {
    let ([own, other], is_same_pose) = (patches.map(|patch| &patch.manifold), patches[0].time == patches[1].time);
    let (normal, lip) = (other.normal, seam::lip(thickness));
    if own.normal.dot(normal) > SAME_PATCH_COSINE {
        return Exposure::Exposed;
    }
    // If the normals differ only slightly, each surface is within the lip of the other's plane. The one that rises more
    // above the other's plane is then taken as the exposed face.
    let level = plane_offset(other);
    let rise = extent(0, normal) - level;
    if !(rise <= lip && rise < extent(1, own.normal) - plane_offset(own)) {
        return Exposure::Exposed;
    }

    let is_held = |point: &ContactPoint| {
        let center = center_of_curvature(own, point);
        other.points().iter().any(|theirs| center_of_curvature(other, theirs).distance(center) <= lip)
    };
    if is_same_pose && own.points().iter().all(is_held) {
        return Exposure::Hidden;
    }
    let mut levelled = Manifold::new(normal, [0.0; 2]);
    for point in own.points() {
        let on_second = point.position + own.normal * (0.5 * point.separation);
        let separation = normal.dot(on_second) - level;
        levelled.push(ContactPoint { position: on_second - normal * (0.5 * separation), separation, ..*point });
    }
    // A shape may reach past the plane of a mesh's triangle, beyond its edge.
    let overhangs = is_same_pose && levelled.least_separation() < other.least_separation().at_most(0.0) - lip;
    if rise >= -lip && !overhangs { Exposure::Flush(levelled) } else { Exposure::Exposed }
}

/// How far along the normal the first surface lies.
fn plane_offset(manifold: &Manifold) -> f32 {
    let height = |point: &ContactPoint| manifold.normal.dot(point.position) - 0.5 * point.separation;
    manifold.points().iter().fold(f32::NEG_INFINITY, |highest, point| highest.at_least(height(point)))
}

/// The centre of curvature of the second shape's surface at a contact point. At a vertex it is the vertex.
fn center_of_curvature(manifold: &Manifold, point: &ContactPoint) -> Vec3 {
    point.position + manifold.normal * (0.5 * point.separation + manifold.rolling_radii[1])
}

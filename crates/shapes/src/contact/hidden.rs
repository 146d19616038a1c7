//! Speculative contacts on features that a neighbour's face hides.
//!
//! A contact keeps a convex part in front of its plane for the step. Whatever lies behind that plane, such as the edges
//! and sides of the next brick in a wall, is out of reach, though the part's straight path leads into it.

use drystone_geom::math::Bounded;
use drystone_geom::{ContactPoint, Manifold, Transform};
use glam::Vec3;

use super::drift::HORIZON;
use super::{PairQuery, ShapePatch, any_triangle_vertices, seam};
use crate::Shape;
use crate::compound::Leaf;
use crate::shape::Kind;

/// Normals within 0.1° of each other are the same.
const SAME_COSINE: f32 = 0.999_998_5;

/// What becomes of a patch.
#[derive(Clone, Copy, Debug)]
pub enum Exposure {
    /// It stands.
    Exposed,
    /// It is on a surface that is flush with the other's plane, and holds its points off that plane instead.
    Flush(Manifold),
    /// The other holds all its points already.
    Hidden,
}

/// When a patch closes, in steps, if it does so by more than the lip of a seam in each. Slower ones cannot deflect.
///
/// An impact on a turning body has none, since the normal that its face will have depends on the time.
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
        Kind::Leaf(leaf) => (leaf, &Transform::IDENTITY),
        Kind::Compound(compound) => match compound.part(part) {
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

/// Judges a patch against another of the same convex part, which is `thickness` thick. `extent` says how far the
/// surface that the one (0) or the other (1) is on reaches along a direction, in the patches' frame.
pub fn exposure(patches: [&ShapePatch; 2], thickness: f32, extent: impl Fn(usize, Vec3) -> f32) -> Exposure {
    let ([own, other], is_same_pose) = (patches.map(|patch| &patch.manifold), patches[0].time == patches[1].time);
    let (normal, lip) = (other.normal, seam::lip(thickness));
    if own.normal.dot(normal) > SAME_COSINE {
        return Exposure::Exposed;
    }
    // Where a slant is slight, each surface is within the lip of the other's plane. The face is the one that rises more.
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

/// Of the second surface. At a corner it is the corner.
fn center_of_curvature(manifold: &Manifold, point: &ContactPoint) -> Vec3 {
    point.position + manifold.normal * (0.5 * point.separation + manifold.rolling_radii[1])
}

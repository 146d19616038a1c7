//! The public queries on any two support maps: distance and penetration by [GJK](super::gjk) and [EPA](super::epa), and
//! manifolds by [clipping](super::face_contact).

use glam::{DVec3, Vec3};

use super::epa::Epa;
use super::face_contact::FaceClipper;
use super::gjk::{ClosestPoints, MinkowskiDifference, Termination};
use super::rounded_core::AnySupportMap;
use crate::{Manifold, SupportMap, Transform};

/// Where two shapes are nearest, or the shortest move that parts them. It is in the first shape's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Proximity {
    /// The gap along the normal, in metres. Negative where the shapes overlap.
    pub separation: f32,
    /// Unit length, from the first shape to the second. Moving the second by `-separation` along it makes them touch.
    pub normal: Vec3,
    /// The point of each surface that is nearest to the other, or deepest in it.
    pub points: [Vec3; 2],
    /// False if the search ran out of steps, which takes curved shapes that overlap almost equally in many
    /// directions. The separation is then still true for the normal, but another normal may have a larger one.
    pub converged: bool,
}

/// The signed distance between two shapes. `place` puts the second in the first one's frame.
///
/// The separation is right to a few millionths of the smaller shape's size, apart from the rounding of the shapes'
/// own points, so give a huge shape first. The normal is exact between flat features, and within about 0.1° on a
/// curved core. Where several normals are equally good, as for two balls with one centre, it is one of them. Input
/// that is not finite gives a meaningless result, but no panic or hang.
///
/// ```
/// use drystone_geom::{Convex, Transform, glam::Vec3, proximity};
///
/// let (cube, ball) = (Convex::cuboid([2.0; 3])?, Convex::sphere(0.5)?);
/// let found = proximity(&cube, &ball, &Transform { origin: Vec3::new(0.0, 1.25, 0.0), ..Transform::IDENTITY });
/// assert_eq!((found.separation, found.normal), (-0.25, Vec3::Y));
/// # Ok::<(), drystone_geom::ConvexError>(())
/// ```
pub fn proximity<A, B>(first: &A, second: &B, place: &Transform) -> Proximity
where
    A: SupportMap + ?Sized,
    B: SupportMap + ?Sized,
{
    let solids = (AnySupportMap(first), AnySupportMap(second));
    let (pair, mut simplex) = MinkowskiDifference::measured(&solids.0, &solids.1, place);
    let (plane, termination) = pair.signed_distance(&mut simplex, f64::INFINITY, &mut Epa::default());
    let ClosestPoints { normal, separation, points, .. } = pair.closest_points(&simplex, plane);
    let points = [points[0] + normal * first.radius(), points[1] - normal * second.radius()];
    Proximity { separation, normal, points, converged: termination == Termination::Converged }
}

/// The [`proximity`] of shapes that are apart or just touch, and nothing for shapes that overlap.
pub fn distance<A, B>(first: &A, second: &B, place: &Transform) -> Option<Proximity>
where
    A: SupportMap + ?Sized,
    B: SupportMap + ?Sized,
{
    Some(proximity(first, second, place)).filter(|found| found.separation >= 0.0)
}

/// The [`proximity`] of shapes that overlap, and nothing for shapes that are apart or just touch.
pub fn penetration<A, B>(first: &A, second: &B, place: &Transform) -> Option<Proximity>
where
    A: SupportMap + ?Sized,
    B: SupportMap + ?Sized,
{
    intersects(first, second, place).then(|| proximity(first, second, place)).filter(|found| found.separation < 0.0)
}

/// Whether two shapes overlap or touch, to the tolerance of [`proximity`]. It is quicker, and allocates nothing.
pub fn intersects<A, B>(first: &A, second: &B, place: &Transform) -> bool
where
    A: SupportMap + ?Sized,
    B: SupportMap + ?Sized,
{
    let (first, second) = (AnySupportMap(first), AnySupportMap(second));
    let (pair, mut simplex) = MinkowskiDifference::measured(&first, &second, place);
    let radii = f64::from(pair.radii());
    pair.gjk(&mut simplex, DVec3::ZERO, radii).is_none_or(|(plane, _)| plane.gap <= radii)
}

/// The point of a solid shape that is nearest to `point`: `point` itself if it is inside.
pub fn closest_point<S: SupportMap + ?Sized>(shape: &S, point: Vec3) -> Vec3 {
    let (solid, origin) = (AnySupportMap(shape), AnySupportMap(&Vec3::ZERO));
    let place = Transform { origin: point, ..Transform::IDENTITY };
    let (pair, mut simplex) = MinkowskiDifference::measured(&solid, &origin, &place);
    match pair.gjk(&mut simplex, DVec3::ZERO, f64::INFINITY) {
        Some((plane, _)) if plane.gap > f64::from(shape.radius()) => {
            simplex.witnesses()[0] + plane.normal.as_vec3() * shape.radius()
        }
        _ => point,
    }
}

/// The contact points of two shapes that are at most `margin` apart, in the first one's frame.
///
/// The normal is that of [`proximity`], or of a [supporting face](SupportMap::supporting_face) within 1° of it. The
/// points span the area where the two faces overlap, so some may be farther apart than `margin`.
///
/// ```
/// use drystone_geom::{Convex, Transform, glam::Vec3, manifold};
///
/// let (table, cup) = (Convex::cuboid([2.0, 0.1, 1.0])?, Convex::cylinder(0.04, 0.1)?);
/// let place = Transform { origin: Vec3::new(0.3, 0.1, 0.2), ..Transform::IDENTITY };
/// let contact = manifold(&table, &cup, &place, 0.01).expect("the cup stands on the table");
/// assert_eq!((contact.normal, contact.points().len()), (Vec3::Y, 4));
/// # Ok::<(), drystone_geom::ConvexError>(())
/// ```
pub fn manifold<A, B>(first: &A, second: &B, place: &Transform, margin: f32) -> Option<Manifold>
where
    A: SupportMap + ?Sized,
    B: SupportMap + ?Sized,
{
    let (first, second) = (AnySupportMap(first), AnySupportMap(second));
    let (pair, mut simplex) = MinkowskiDifference::measured(&first, &second, place);
    let (plane, _) = pair.signed_distance(&mut simplex, f64::from(margin + pair.radii()), &mut Epa::default());
    let closest = pair.closest_points(&simplex, plane);
    let size = 0.5 * pair.scale as f32;
    (closest.separation <= margin).then(|| FaceClipper::default().manifold(&first, &second, place, &closest, size))
}

//! Ray casts and linear shape casts against any support map, by conservative advancement with GJK.
//!
//! GJK gives a separating plane with normal `n`. The shapes cannot touch before the mover reaches that plane, so it can
//! safely advance along its unit direction `d` by
//!
//! ```text
//! Δ = separation / (−n · d)
//! ```
//!
//! There GJK gives the next plane. The cast hits when the separation is within the tolerance, and misses when the mover
//! no longer approaches the plane. A ray is the cast of a point.

use glam::{DVec3, Vec3};

use super::epa::Epa;
use super::gjk::{MinkowskiDifference, SupportPlane, Termination};
use super::rounded_core::{AnySupportMap, RoundedCore};
use super::simplex::Simplex;
use crate::math::Bounded;
use crate::tolerances::{CAST_END_SLACK, CAST_MIN_CLOSING, CAST_SKIN_F64, GRAZING_ANGLE_F64};
use crate::{Ray, RayHit, SupportMap, Transform};

const MAX_ADVANCES: usize = 96;

/// Where a moving shape first meets a target, in the target's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShapeHit {
    /// How far the shape has moved, in metres.
    pub distance: f32,
    /// On the target's surface.
    pub point: Vec3,
    /// Unit length, out of the target.
    pub normal: Vec3,
    /// Above 0 if the shapes start in overlap: how far along the normal the mover must go to be clear. The distance
    /// is then 0.
    pub depth: f32,
}

impl ShapeHit {
    #[doc(hidden)]
    #[inline]
    pub fn new(distance: f32, point: Vec3, normal: Vec3, depth: f32) -> Self {
        Self { distance, point, normal, depth }
    }
}

/// Sweeps `mover` from `start`, its place in the target's frame, along a unit direction without turning it.
///
/// Shapes touch when their gap is within a hundred-thousandth of the smaller one's size, or the rounding of `start`.
/// A mover that starts so is blocked only if it heads into the target. One that starts deeper is a hit with a
/// [`depth`](ShapeHit::depth), whichever way it heads. If the search runs out of steps, which takes a graze along a
/// curved core, the hit is where it stopped, and never past the true one. A zero or non-finite direction finds nothing.
///
/// ```
/// use drystone_geom::{Convex, Transform, cast_shape, glam::Vec3};
///
/// let (floor, ball) = (Convex::cuboid([100.0, 2.0, 100.0])?, Convex::sphere(0.5)?);
/// let start = Transform { origin: Vec3::new(3.0, 4.0, 0.0), ..Transform::IDENTITY };
/// let hit = cast_shape(&floor, &ball, &start, Vec3::NEG_Y, 10.0).expect("it lands");
/// assert!((hit.distance - 2.5).abs() < 1e-5 && hit.normal.y > 0.999);
/// # Ok::<(), drystone_geom::ConvexError>(())
/// ```
pub fn cast_shape<A, B>(
    target: &A,
    mover: &B,
    start: &Transform,
    direction: Vec3,
    maximum_distance: f32,
) -> Option<ShapeHit>
where
    A: SupportMap + ?Sized,
    B: SupportMap + ?Sized,
{
    if !(direction.is_finite() && direction != Vec3::ZERO && start.origin.is_finite() && maximum_distance >= 0.0) {
        return None;
    }
    let (target, mover) = (AnySupportMap(target), AnySupportMap(mover));
    let (pair, mut simplex) = MinkowskiDifference::measured(&target, &mover, start);
    sweep(&pair, &mut simplex, direction.as_dvec3(), f64::from(maximum_distance))
}

fn sweep<A: RoundedCore, B: RoundedCore>(
    pair: &MinkowskiDifference<A, B>,
    simplex: &mut Simplex,
    direction: DVec3,
    maximum_distance: f64,
) -> Option<ShapeHit> {
    let radii = f64::from(pair.radii());
    let skin = CAST_SKIN_F64 * pair.scale;
    let hit = |simplex: &Simplex, plane: SupportPlane, distance: f64, depth: f64| {
        let normal = plane.normal.as_vec3();
        ShapeHit::new(
            distance as f32,
            simplex.witnesses()[0] + normal * pair.first.convex_radius(),
            normal,
            depth as f32,
        )
    };

    let rounding = f64::from(f32::EPSILON) * pair.place.origin.as_dvec3().abs();
    let (mut plane, _) = pair.signed_distance(simplex, radii + skin + rounding.element_sum(), &mut Epa::default());
    let touching = skin + rounding.dot(plane.normal.abs());
    if plane.gap - radii < -touching {
        return Some(hit(simplex, plane, 0.0, radii - plane.gap));
    }
    if plane.gap - radii <= touching {
        return (plane.normal.dot(direction) < -GRAZING_ANGLE_F64).then(|| hit(simplex, plane, 0.0, 0.0));
    }

    // Each advance stops half a skin short of the plane, where the shapes are still apart and GJK can find a normal.
    let mut distance = 0.0;
    for _ in 0..MAX_ADVANCES {
        let (gap, closing) = (plane.gap - radii, -plane.normal.dot(direction));
        if !(closing > 0.0) || gap - 0.5 * skin > (maximum_distance - distance) * closing {
            return None;
        }
        distance += (gap - 0.5 * skin) / closing;
        let Some((next, termination)) = pair.gjk(simplex, direction * distance, radii + skin) else { break };
        plane = next;
        if termination != Termination::Beyond && plane.gap - radii <= skin {
            let closing = -plane.normal.dot(direction);
            if !(closing > 0.0) {
                return None;
            }
            distance += (plane.gap - radii).at_least(0.0) / closing.at_least(CAST_MIN_CLOSING);
            return (distance <= maximum_distance + CAST_END_SLACK * skin)
                .then(|| hit(simplex, plane, distance.at_most(maximum_distance), 0.0));
        }
    }
    simplex.reduce(direction * distance);
    Some(hit(simplex, plane, distance, 0.0))
}

/// Casts a ray at any support map, to the tolerance of [`cast_shape`]. [`Convex::cast_ray`](crate::Convex::cast_ray)
/// is quicker.
pub fn cast_ray<S: SupportMap + ?Sized>(shape: &S, ray: &Ray) -> Option<RayHit> {
    let start = Transform { origin: ray.origin, ..Transform::IDENTITY };
    if super::intersects(shape, &Vec3::ZERO, &start) {
        return Some(RayHit::from_inside(ray));
    }
    cast_shape(shape, &Vec3::ZERO, &start, ray.direction, ray.maximum_distance)
        .map(|hit| RayHit::new(hit.distance, hit.normal))
}

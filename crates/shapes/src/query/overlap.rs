//! Whether two shapes overlap. Spheres take closed forms, boxes the separating axis test, and other convex parts GJK.

use std::ops::ControlFlow;

use drystone_geom::{
    Aabb, Convex, ConvexCore, NarrowPhase, PairCache, Pose, SupportMap, Transform, Triangle, intersects,
};
use glam::{Mat3, Vec3};

use super::rounding;
use crate::{Leaf, Shape, ShapeView, SubShape, check};

impl Shape {
    /// Every child of this compound that another shape overlaps or touches, in the order of their indices. `pose` puts
    /// that shape in this one's frame. A pose that is not valid finds nothing.
    ///
    /// A child that is itself a compound is listed once for each user data among its overlapped parts. A shape that is
    /// no compound is its own child 0.
    ///
    /// ```
    /// # use drystone_shapes as drystone;
    /// # use {drystone_geom::Pose, glam::Quat};
    /// use drystone::{Shape, ShapeDesc};
    ///
    /// let row = Shape::static_compound([0.0, 1.0, 2.0].map(|x| ShapeDesc::cuboid([1.0; 3]).position([x, 0.0, 0.0])))?;
    /// let found = row.overlapping_sub_shapes(&Shape::sphere(0.2)?, Pose::new([1.5, 0.0, 0.0], Quat::IDENTITY));
    /// assert!(found.iter().map(|child| child.index).eq([1, 2]));
    /// # Ok::<(), drystone_shapes::ShapeError>(())
    /// ```
    pub fn overlapping_sub_shapes(&self, other: &Self, pose: Pose) -> Vec<SubShape> {
        let (mut found, mut narrow) = (Vec::new(), NarrowPhase::default());
        if let (true, Ok(rotation)) = (pose.position.is_finite(), check::rotation("rotation", pose.rotation)) {
            overlap(self, other, &Pose::new(pose.position, rotation).into(), &mut narrow, |key| {
                found.extend(self.sub_shape_of(key));
                false
            });
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// The key of a part of `target` that `probe` overlaps or touches. `place` puts the probe in the target's frame.
/// The keys of such parts are offered to `accept` until it takes one, so by refusing them it gets to see all.
///
/// Meshes and heightfields are surfaces, which count from both sides. They and planes do not meet each other.
pub fn overlap(
    target: &Shape,
    probe: &Shape,
    place: &Transform,
    narrow: &mut NarrowPhase,
    accept: impl FnMut(u32) -> bool,
) -> Option<u32> {
    first_part(
        target,
        || probe.bounds_at(place),
        |target, own| {
            let inverse = within(own, place).inverse();
            let touches = |probe: &Leaf, own: Option<&Transform>| match (target, probe) {
                (_, Leaf::Convex(probe)) => meets(target, probe, &within(own, &inverse).inverse(), narrow),
                (Leaf::Convex(target), _) => meets(probe, target, &within(own, &inverse), narrow),
                _ => false,
            };
            first_part(probe, || target.bounds_at(&inverse), touches, |_| true).is_some()
        },
        accept,
    )
}

/// [`overlap`] for a probe that is not a [`Shape`].
#[inline]
pub fn overlap_convex(
    target: &Shape,
    probe: &Convex,
    place: &Transform,
    narrow: &mut NarrowPhase,
    accept: impl FnMut(u32) -> bool,
) -> Option<u32> {
    first_part(
        target,
        || probe.bounds_at(place),
        |target, own| meets(target, probe, &within(own, place), narrow),
        accept,
    )
}

/// The key of the first part that meets some bounds, passes a test and is accepted. The test is given the part's place
/// if it has one.
#[inline]
pub(super) fn first_part(
    shape: &Shape,
    bounds: impl FnOnce() -> Aabb,
    mut test: impl FnMut(&Leaf, Option<&Transform>) -> bool,
    mut accept: impl FnMut(u32) -> bool,
) -> Option<u32> {
    match shape.kind() {
        ShapeView::Leaf(leaf) => (test(leaf, None) && accept(0)).then_some(0),
        ShapeView::Compound(compound) => {
            let (bounds, mut found) = (bounds(), None);
            let _ = compound.walk(
                |theirs| theirs.grown(rounding(theirs, Vec3::ZERO)).overlaps(&bounds),
                |key, part| {
                    found = (test(&part.leaf, Some(&part.transform)) && accept(key)).then_some(key);
                    if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                },
            );
            found
        }
    }
}

/// `place` as seen from a part.
#[inline]
fn within(part: Option<&Transform>, place: &Transform) -> Transform {
    part.map_or(*place, |part| part.inverse() * *place)
}

#[inline]
fn meets(leaf: &Leaf, probe: &Convex, place: &Transform, narrow: &mut NarrowPhase) -> bool {
    match leaf {
        Leaf::Convex(convex) => meets_convex(convex, probe, place, narrow),
        Leaf::Plane => place.origin.y <= probe.extent(place.inverse_vector(Vec3::NEG_Y)),
        Leaf::Mesh(mesh) if sharp_box(probe).is_some() && place.basis == Mat3::IDENTITY => {
            mesh.overlaps_box(&probe.bounds_at(place))
        }
        Leaf::Mesh(mesh) => mesh.any_triangle(&probe.bounds_at(place), |found| meets_triangle(found, probe, place)),
        Leaf::Heightfield(field) => {
            field.any_triangle(&probe.bounds_at(place), |found| meets_triangle(found, probe, place))
        }
    }
}

/// The half extents of a box that is not rounded.
#[inline]
fn sharp_box(shape: &Convex) -> Option<Vec3> {
    match *shape.core() {
        ConvexCore::Box { half } if shape.radius() == 0.0 => Some(half),
        _ => None,
    }
}

#[inline]
fn meets_convex(target: &Convex, probe: &Convex, place: &Transform, narrow: &mut NarrowPhase) -> bool {
    let is_sphere = |shape: &Convex| matches!(shape.core(), ConvexCore::Point);
    if let Some(half) = sharp_box(probe).filter(|_| !is_sphere(target)) {
        // Two quick tests settle most candidates: whether the target's centre is in the box, and whether its support
        // point toward the box is inside it or falls short of it.
        let center = place.inverse_point(target.center());
        let toward = center.clamp(-half, half) - center;
        if toward == Vec3::ZERO {
            return true;
        }
        let corner = place.inverse_point(target.support(place.vector(toward)));
        if corner.abs().cmple(half).all() {
            return true;
        } else if toward.dot(corner) < -toward.abs().dot(half) {
            return false;
        }
    }
    let has_closed_form = |one: &Convex, other: &Convex| is_sphere(one) && !matches!(other.core(), ConvexCore::Hull(_));
    if has_closed_form(target, probe)
        || has_closed_form(probe, target)
        || sharp_box(target).and(sharp_box(probe)).is_some()
    {
        narrow.closest_points(target, probe, place, 0.0, &mut PairCache::default()).separation <= 0.0
    } else {
        intersects(target, probe, place)
    }
}

#[inline]
fn meets_triangle(triangle: &Triangle, probe: &Convex, place: &Transform) -> bool {
    match *probe.core() {
        ConvexCore::Point => triangle.closest_point(place.origin).distance(place.origin) <= probe.radius(),
        ConvexCore::Box { half } if probe.radius() == 0.0 => {
            let [a, b, c] = triangle.vertices;
            let seen = Triangle::new([place.inverse_point(a), place.inverse_point(b), place.inverse_point(c)]);
            seen.overlaps_box(&Aabb::new(-half, half))
        }
        _ => intersects(triangle, probe, place),
    }
}

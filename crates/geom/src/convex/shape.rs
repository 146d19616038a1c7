//! The built-in convex shapes, each as a core grown by a radius.

use std::sync::Arc;

use glam::Vec3;

use super::{Frustum, Polytope, SupportMap, TaperedCapsule};
use crate::math::Bounded;
use crate::pair::{NO_ID, RoundedCore, SupportFace};
use crate::tolerances::{HULL_FACE_ERROR, MAX_HULL_ROUNDING, MIN_CORE_EXTENT, PARALLEL_COSINE};
use crate::{Aabb, Hull, Transform};

/// A size that does not make a [`Convex`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{field} must be {expected}, but is {value}")]
#[non_exhaustive]
pub struct ConvexError {
    /// The argument's name.
    pub field: &'static str,
    /// What was given.
    pub value: f32,
    expected: &'static str,
}

fn positive(field: &'static str, value: f32) -> Result<f32, ConvexError> {
    let valid = value > 0.0 && value.is_finite();
    if valid { Ok(value) } else { Err(ConvexError { field, value, expected: "finite and above 0" }) }
}

fn not_negative(field: &'static str, value: f32) -> Result<f32, ConvexError> {
    let valid = value >= 0.0 && value.is_finite();
    if valid { Ok(value + 0.0) } else { Err(ConvexError { field, value, expected: "finite and at least 0" }) }
}

/// What is left of a [`Convex`] without its radius. The shape is the Minkowski sum of this and a ball.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum ConvexCore {
    /// Of a sphere.
    Point,
    /// Of a capsule, along Y.
    Segment {
        half_height: f32,
    },
    /// Of a tapered capsule.
    TaperedCapsule(TaperedCapsule),
    Box {
        half: Vec3,
    },
    Frustum(Frustum),
    Hull(Arc<Polytope>),
}

/// A box, sphere, capsule, cylinder, cone or hull, with sharp or rounded edges.
///
/// Sizes are full extents, in metres. Shapes with an axis lie along Y, and all but hulls are centred on the origin.
///
/// ```
/// use drystone_geom::{Convex, SupportMap, glam::Vec3};
///
/// let die = Convex::cuboid([0.016; 3])?.rounded(0.002);
/// assert!((die.support(Vec3::Y).y - 0.008).abs() < 1e-6);
/// # Ok::<(), drystone_geom::ConvexError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Convex {
    pub(crate) core: ConvexCore,
    pub(crate) radius: f32,
    /// A point inside the core.
    pub(crate) center: Vec3,
    /// The core lies within this distance of `center`.
    pub(crate) core_reach: f32,
    pub(crate) thickness: f32,
}

impl Convex {
    fn new(core: ConvexCore, radius: f32) -> Self {
        let (center, core_thickness) = match &core {
            ConvexCore::Point | ConvexCore::Segment { .. } => (Vec3::ZERO, 0.0),
            ConvexCore::TaperedCapsule(tapered) => {
                let (wide, half) = (usize::from(tapered.radii[1] > 0.0), tapered.half_height);
                (tapered.center(wide) * (tapered.radii[wide] / half).at_most(1.0), 2.0 * tapered.radii[wide])
            }
            ConvexCore::Box { half } => (Vec3::ZERO, 2.0 * half.min_element()),
            ConvexCore::Frustum(Frustum { heights: [low, high], radii, side }) => {
                let across = 2.0 * radii[0].at_least(radii[1]) * side.x;
                (Vec3::Y * (0.5 * (low + high)), across.at_most(high - low))
            }
            ConvexCore::Hull(polytope) => (polytope.hull().centroid(), polytope.thickness()),
        };
        let mut shape = Self { core, radius, center, core_reach: 0.0, thickness: core_thickness + 2.0 * radius };
        shape.core_reach = match &shape.core {
            ConvexCore::TaperedCapsule(tapered) => {
                let reach = |end| tapered.center(end).distance(center) + tapered.radii[end];
                reach(0).at_least(reach(1))
            }
            _ => shape.reach(center),
        };
        shape
    }

    /// A box.
    pub fn cuboid(size: impl Into<Vec3>) -> Result<Self, ConvexError> {
        let size = size.into();
        let size = Vec3::new(positive("size.x", size.x)?, positive("size.y", size.y)?, positive("size.z", size.z)?);
        Ok(Self::new(ConvexCore::Box { half: size * 0.5 }, 0.0))
    }

    /// A ball.
    pub fn sphere(radius: f32) -> Result<Self, ConvexError> {
        Ok(Self::new(ConvexCore::Point, positive("radius", radius)?))
    }

    /// A capsule whose caps have their centres `height` apart, which may be 0.
    pub fn capsule(radius: f32, height: f32) -> Result<Self, ConvexError> {
        let (radius, half_height) = (positive("radius", radius)?, 0.5 * not_negative("height", height)?);
        Ok(Self::new(if half_height > 0.0 { ConvexCore::Segment { half_height } } else { ConvexCore::Point }, radius))
    }

    /// The convex hull of two balls whose centres are `height` apart. One radius may be 0.
    pub fn tapered_capsule(top_radius: f32, bottom_radius: f32, height: f32) -> Result<Self, ConvexError> {
        let half_height = 0.5 * not_negative("height", height)?;
        let (top, bottom) = (not_negative("top_radius", top_radius)?, not_negative("bottom_radius", bottom_radius)?);
        let (least, most) = (top.at_most(bottom), positive("the larger radius", top.at_least(bottom))?);
        if least == most || half_height == 0.0 {
            return Self::capsule(most, height);
        }
        Ok(Self::new(
            ConvexCore::TaperedCapsule(TaperedCapsule { half_height, radii: [bottom - least, top - least] }),
            least,
        ))
    }

    /// A cylinder.
    pub fn cylinder(radius: f32, height: f32) -> Result<Self, ConvexError> {
        Self::tapered_cylinder(positive("radius", radius)?, radius, height)
    }

    /// A cylinder with unequal caps. With one radius of 0 it is a cone.
    pub fn tapered_cylinder(top_radius: f32, bottom_radius: f32, height: f32) -> Result<Self, ConvexError> {
        let height = positive("height", height)?;
        let (top, bottom) = (not_negative("top_radius", top_radius)?, not_negative("bottom_radius", bottom_radius)?);
        positive("the larger radius", top.at_least(bottom))?;
        Ok(Self::new(ConvexCore::Frustum(Frustum::new(height, top, bottom)), 0.0))
    }

    /// A convex polyhedron.
    pub fn hull(hull: impl Into<Arc<Hull>>) -> Self {
        Self::grown_hull(hull.into(), 0.0)
    }

    /// The points within a radius of a hull. The radius must be finite and at least 0.
    #[doc(hidden)]
    pub fn grown_hull(core: Arc<Hull>, radius: f32) -> Self {
        Self::new(ConvexCore::Hull(Arc::new(Polytope::new(core))), radius)
    }

    /// The shape with its edges rounded to a radius, and its faces where they were.
    ///
    /// The radius is clamped to what fits. A shape that is already as round comes back unchanged.
    #[must_use]
    pub fn rounded(self, radius: f32) -> Self {
        let extra = radius - self.radius;
        if !(extra > 0.0) {
            return self;
        }
        let (core, extra) = match &self.core {
            ConvexCore::Point | ConvexCore::Segment { .. } | ConvexCore::TaperedCapsule(_) => return self,
            ConvexCore::Box { half } => {
                let extra = extra.at_most(half.min_element());
                let half = (*half - extra).map(|left| if left > MIN_CORE_EXTENT * extra { left } else { 0.0 });
                (if half == Vec3::ZERO { ConvexCore::Point } else { ConvexCore::Box { half } }, extra)
            }
            ConvexCore::Frustum(frustum) => {
                let extra = extra.at_most(frustum.inner_radius());
                (ConvexCore::Frustum(frustum.shrunk(extra)), extra)
            }
            ConvexCore::Hull(polytope) => {
                let hull = polytope.hull();
                let extra = extra.at_most(MAX_HULL_ROUNDING * hull.inner_radius());
                let Some(shrunk) = hull.shrunk(extra) else { return self };
                // The faces of a thin hull may have moved in by less.
                let extra =
                    extra.at_most(hull.clearance_around(&shrunk).at_least(0.0) + HULL_FACE_ERROR * hull.tolerance());
                (ConvexCore::Hull(Arc::new(Polytope::new(Arc::new(shrunk)))), extra)
            }
        };
        Self::new(core, self.radius + extra)
    }

    #[doc(hidden)]
    #[inline]
    pub fn core(&self) -> &ConvexCore {
        &self.core
    }

    /// The radius of a sphere or capsule, or of the rounded edges of another shape.
    #[inline]
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// A point well inside.
    #[doc(hidden)]
    #[inline]
    pub fn center(&self) -> Vec3 {
        self.center
    }

    /// The shape lies within this distance of [`Self::center`].
    #[doc(hidden)]
    #[inline]
    pub fn outer_radius(&self) -> f32 {
        self.core_reach + self.radius
    }

    /// Its least full extent. For a hull, the least across one of its faces.
    #[doc(hidden)]
    #[inline]
    pub fn thickness(&self) -> f32 {
        self.thickness
    }

    /// The farthest that a turn of one radian about a point can carry the surface outward.
    #[doc(hidden)]
    pub fn reach(&self, about: Vec3) -> f32 {
        let level = (about.x * about.x + about.z * about.z).sqrt();
        let to_rim = |height: f32, radius: f32| glam::Vec2::new(level + radius, about.y - height).length();
        match &self.core {
            ConvexCore::Point => about.length(),
            ConvexCore::Segment { half_height } | ConvexCore::TaperedCapsule(TaperedCapsule { half_height, .. }) => {
                to_rim(-half_height.copysign(about.y), 0.0)
            }
            ConvexCore::Box { half } => (about.abs() + *half).length(),
            ConvexCore::Frustum(Frustum { heights, radii, .. }) => {
                to_rim(heights[0], radii[0]).at_least(to_rim(heights[1], radii[1]))
            }
            ConvexCore::Hull(polytope) => {
                let vertices = polytope.hull().vertices().iter();
                vertices.fold(0.0, |most: f32, vertex| most.at_least(vertex.distance_squared(about))).sqrt()
            }
        }
    }

    /// The smallest box that holds it.
    pub fn bounds(&self) -> Aabb {
        self.bounds_at(&Transform::IDENTITY)
    }

    /// The smallest box that holds it after a rigid motion.
    #[inline]
    pub fn bounds_at(&self, place: &Transform) -> Aabb {
        let (basis, axis) = (&place.basis, place.basis.y_axis);
        let about = |center: Vec3, half: Vec3| Aabb::new(center - half, center + half);
        let core = match &self.core {
            ConvexCore::Point => about(Vec3::ZERO, Vec3::ZERO),
            ConvexCore::Segment { half_height } => about(Vec3::ZERO, axis.abs() * *half_height),
            ConvexCore::Box { half } => about(Vec3::ZERO, basis.abs() * *half),
            ConvexCore::TaperedCapsule(TaperedCapsule { half_height, radii }) => {
                let ball = |end: usize, height: f32| about(axis * height, Vec3::splat(radii[end]));
                ball(0, -half_height).union(&ball(1, *half_height))
            }
            ConvexCore::Frustum(Frustum { heights, radii, .. }) => {
                let disc = (basis.x_axis * basis.x_axis + basis.z_axis * basis.z_axis).map(f32::sqrt);
                about(axis * heights[0], disc * radii[0]).union(&about(axis * heights[1], disc * radii[1]))
            }
            ConvexCore::Hull(polytope) => {
                let (x, y, z) = (polytope.span(basis.row(0)), polytope.span(basis.row(1)), polytope.span(basis.row(2)));
                Aabb::new(Vec3::new(x.0, y.0, z.0), Vec3::new(x.1, y.1, z.1))
            }
        };
        Aabb::new(core.min - self.radius + place.origin, core.max + self.radius + place.origin)
    }

    /// Visits the flat faces next to a contact at `point`, for the rule that hides seams. A face counts if it has a
    /// sharp edge, is not parallel to `normal`, and `point` is outside it or less than `depth` under it. `visit` gets
    /// the face's normal, and the point's height above it.
    #[doc(hidden)]
    #[inline]
    pub fn for_each_side_face(&self, point: Vec3, normal: Vec3, depth: f32, mut visit: impl FnMut(Vec3, f32)) {
        let lowest = self.radius - depth;
        let mut offer = |face: Vec3, height: f32| {
            if height > lowest && face.dot(normal) <= PARALLEL_COSINE {
                visit(face, height - self.radius);
            }
        };
        match &self.core {
            ConvexCore::Box { half } => {
                let (signs, heights) = (Vec3::ONE.copysign(point), point.abs() - *half);
                let beside = heights.cmpgt(Vec3::splat(lowest)) & (normal * signs).cmple(Vec3::splat(PARALLEL_COSINE));
                if beside.any() {
                    (0..3).for_each(|axis| offer(Vec3::AXES[axis] * signs, heights[axis]));
                }
            }
            ConvexCore::Frustum(Frustum { heights, radii, .. }) => {
                for (end, up) in [(0, -1.0), (1, 1.0)].into_iter().filter(|&(end, _)| radii[end] > 0.0) {
                    offer(Vec3::Y * up, (point.y - heights[end]) * up);
                }
            }
            ConvexCore::Hull(polytope) => polytope.for_each_sharp_face(point, lowest, offer),
            ConvexCore::Point | ConvexCore::Segment { .. } | ConvexCore::TaperedCapsule(_) => {}
        }
    }

    /// How far the surface reaches from the origin along a unit direction.
    #[doc(hidden)]
    #[inline]
    pub fn extent(&self, direction: Vec3) -> f32 {
        self.radius
            + match &self.core {
                ConvexCore::Point => 0.0,
                ConvexCore::Segment { half_height } => direction.y.abs() * half_height,
                ConvexCore::Box { half } => direction.abs().dot(*half),
                ConvexCore::Hull(polytope) => polytope.extent(direction),
                ConvexCore::TaperedCapsule(_) | ConvexCore::Frustum(_) => self.core_support(direction).dot(direction),
            }
    }
}

impl SupportMap for Convex {
    #[inline]
    fn support(&self, direction: Vec3) -> Vec3 {
        let core = self.core_support(direction);
        if self.radius > 0.0 { core + direction.normalize_or(Vec3::Y) * self.radius } else { core }
    }

    #[inline]
    fn radius(&self) -> f32 {
        self.radius
    }

    #[inline]
    fn core_support(&self, direction: Vec3) -> Vec3 {
        match &self.core {
            ConvexCore::Point => Vec3::ZERO,
            ConvexCore::Segment { half_height } => Vec3::new(0.0, half_height.copysign(direction.y), 0.0),
            ConvexCore::TaperedCapsule(tapered) => tapered.support(direction),
            ConvexCore::Box { half } => half.copysign(direction),
            ConvexCore::Frustum(frustum) => frustum.support(direction),
            ConvexCore::Hull(polytope) => polytope.hull().vertices()[polytope.support_vertex(direction)],
        }
    }

    fn supporting_face(&self, direction: Vec3, corners: &mut Vec<Vec3>) {
        let mut face = SupportFace::default();
        self.face(direction, NO_ID, &mut face);
        corners.extend((0..face.count).map(|index| face.corner(index).position));
    }
}

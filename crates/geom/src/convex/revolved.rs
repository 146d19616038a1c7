//! The curved cores, which are solids of revolution about the Y axis.

use glam::{Vec2, Vec3};

use crate::math::Bounded;

/// A cylinder, a cone, or a cone without its tip. Each pair of numbers is bottom, then top.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    /// The y of each cap.
    pub heights: [f32; 2],
    /// The radius of each cap.
    pub radii: [f32; 2],
    /// The unit normal of the side: its part away from the axis, and its part along it.
    pub side: Vec2,
}

impl Frustum {
    pub(super) fn new(height: f32, top: f32, bottom: f32) -> Self {
        let side = Vec2::new(height, bottom - top).as_dvec2().normalize().as_vec2();
        Self { heights: [-0.5 * height, 0.5 * height], radii: [bottom, top], side }
    }

    /// The radius of the largest ball that fits inside.
    pub(super) fn inner_radius(&self) -> f32 {
        let in_wide_end = self.radii[0].at_least(self.radii[1]) * self.side.x / (1.0 + self.side.y.abs());
        in_wide_end.at_most(0.5 * (self.heights[1] - self.heights[0]))
    }

    /// With the caps and the side moved in by a distance of at most the inner radius.
    pub(super) fn shrunk(&self, distance: f32) -> Self {
        let mut shrunk = *self;
        for (end, inward) in [(0, 1.0), (1, -1.0)] {
            shrunk.heights[end] += inward * distance;
            shrunk.radii[end] -= distance * (1.0 + inward * self.side.y) / self.side.x;
            if shrunk.radii[end] < 0.0 && inward * self.side.y < 0.0 {
                // The side meets the axis before it meets this cap.
                shrunk.heights[end] += shrunk.radii[end] * self.side.x / self.side.y;
            }
            shrunk.radii[end] = shrunk.radii[end].at_least(0.0);
        }
        shrunk
    }

    /// The point of a cap's rim in the unit direction `outward`, which is perpendicular to the axis.
    #[inline]
    pub(crate) fn rim(&self, end: usize, outward: Vec3) -> Vec3 {
        Vec3::new(outward.x * self.radii[end], self.heights[end], outward.z * self.radii[end])
    }

    #[inline]
    pub(crate) fn support(&self, direction: Vec3) -> Vec3 {
        let (outward, level) = outward(direction);
        let reach = |end: usize| level * self.radii[end] + direction.y * self.heights[end];
        self.rim(usize::from(reach(1) > reach(0)), outward)
    }
}

/// The part of a direction that is perpendicular to the Y axis, as a unit vector (or zero) and a length.
#[inline]
pub(crate) fn outward(direction: Vec3) -> (Vec3, f32) {
    let squared = direction.x * direction.x + direction.z * direction.z;
    if squared < f32::MIN_POSITIVE {
        return (Vec3::ZERO, 0.0);
    }
    let level = squared.sqrt();
    (Vec3::new(direction.x / level, 0.0, direction.z / level), level)
}

/// The convex hull of two balls at y = ∓`half_height`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TaperedCapsule {
    /// Half the distance between the centres.
    pub half_height: f32,
    /// The radius at the bottom, then at the top. In a core, one is 0.
    pub radii: [f32; 2],
}

impl TaperedCapsule {
    #[inline]
    pub(crate) fn center(&self, end: usize) -> Vec3 {
        Vec3::new(0.0, if end == 0 { -self.half_height } else { self.half_height }, 0.0)
    }

    /// The ball that reaches farther along a unit direction.
    #[inline]
    pub(crate) fn end_toward(&self, unit: Vec3) -> usize {
        usize::from(2.0 * self.half_height * unit.y > self.radii[0] - self.radii[1])
    }

    #[inline]
    pub(crate) fn support(&self, direction: Vec3) -> Vec3 {
        let unit = direction.normalize_or(Vec3::Y);
        let end = self.end_toward(unit);
        self.center(end) + unit * self.radii[end]
    }
}

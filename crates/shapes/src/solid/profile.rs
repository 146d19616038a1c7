//! The profile of a convex solid of revolution about Y, from which its mesh and its mass follow.

use std::f64::consts::{FRAC_PI_2, TAU};

use drystone_geom::math::Bounded;
use drystone_geom::{Convex, ConvexCore, Moments};
use glam::{DVec2, Vec2};

use crate::tolerances::{POLE_COSINE, SEGMENT_COUNT_ROUNDING};

/// The slices in which a rounded rim is integrated, since its squared radius is no polynomial.
const RIM_SLICES: u32 = 16;

/// Two arcs in (distance from the axis, height), the bottom one first, and the straight side between them.
pub(super) struct RevolvedProfile {
    centers: [DVec2; 2],
    radii: [f64; 2],
    /// How far the side's normal points up, in radians.
    slope: f64,
}

impl RevolvedProfile {
    pub fn of(convex: &Convex) -> Self {
        let radius = f64::from(convex.radius());
        let balls = |half_height: f32, extra: [f32; 2]| {
            let (half_height, radii) = (f64::from(half_height), extra.map(|extra| radius + f64::from(extra)));
            let centers = [DVec2::NEG_Y * half_height, DVec2::Y * half_height];
            if (radii[0] - radii[1]).abs() >= 2.0 * half_height {
                let larger = usize::from(radii[1] > radii[0]);
                return Self { centers: [centers[larger]; 2], radii: [radii[larger]; 2], slope: 0.0 };
            }
            Self { centers, radii, slope: libm::asin((radii[0] - radii[1]) / (2.0 * half_height)) }
        };
        match convex.core() {
            ConvexCore::Segment { half_height } => balls(*half_height, [0.0; 2]),
            ConvexCore::TaperedCapsule(tapered) => balls(tapered.half_height, tapered.radii),
            ConvexCore::Frustum(frustum) => Self {
                centers: [0, 1].map(|end| Vec2::new(frustum.radii[end], frustum.heights[end]).as_dvec2()),
                radii: [radius; 2],
                slope: libm::atan2(frustum.side.y.into(), frustum.side.x.into()),
            },
            _ => balls(0.0, [0.0; 2]),
        }
    }

    fn angles(&self, end: usize) -> [f64; 2] {
        [[-FRAC_PI_2, self.slope], [self.slope, FRAC_PI_2]][end]
    }

    fn point(&self, end: usize, step: u32, steps: u32) -> DVec2 {
        let [from, to] = self.angles(end);
        let (sine, cosine) = libm::sincos(from + (to - from) * f64::from(step) / f64::from(steps));
        self.centers[end] + DVec2::new(if cosine < POLE_COSINE { 0.0 } else { cosine }, sine) * self.radii[end]
    }

    /// From the bottom of the axis to its top, with arcs cut as a whole circle of this many segments would be.
    pub fn points(&self, segments: u32) -> Vec<Vec2> {
        let mut points = vec![DVec2::Y * (self.centers[0].y - self.radii[0])];
        for end in 0..2 {
            let [from, to] = self.angles(end);
            let steps = ((to - from) / TAU * f64::from(segments) - SEGMENT_COUNT_ROUNDING).ceil().at_least(1.0) as u32;
            points.extend((0..=steps).map(|step| self.point(end, step, steps)));
        }
        points.push(DVec2::Y * (self.centers[1].y + self.radii[1]));
        points.iter().map(|point| point.as_vec2()).collect()
    }

    pub fn moments(&self) -> Moments {
        let arc = |end: usize| {
            let (center, radius) = (self.centers[end], self.radii[end]);
            let slices = if center.x > 0.0 && radius > 0.0 { RIM_SLICES } else { 1 };
            let squared = |y: f64| {
                let across = center.x + (radius * radius - (y - center.y) * (y - center.y)).at_least(0.0).sqrt();
                across * across
            };
            let height = |step| self.point(end, step, slices).y;
            (0..slices).map(|slice| Moments::revolved(height(slice), height(slice + 1), squared)).sum::<Moments>()
        };
        let (low, high) = (self.point(0, 1, 1), self.point(1, 0, 1));
        // Where the rims meet, rounding can leave them crossed.
        let side = Moments::revolved(low.y, high.y.at_least(low.y), |y| {
            let across = low.x + (high.x - low.x) * (y - low.y) / (high.y - low.y).at_least(f64::MIN_POSITIVE);
            across * across
        });
        let mut whole = arc(0) + side + arc(1);
        if self.radii[0] == self.radii[1] && self.centers[0] == self.centers[1] * DVec2::new(1.0, -1.0) {
            whole.center.y = 0.0;
        }
        whole
    }
}

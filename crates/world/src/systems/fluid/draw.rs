//! Debug lines for water and wind.

use glam::DVec3;

use super::{WaterRef, WindDesc};
use crate::DebugKind;
use crate::debug::Pen;

/// Water's surface is a grid of this many lines each way, and each line has this many pieces if there are waves.
const LINES: usize = 16;
const PIECES: usize = 64;
/// Wind has this many streaks along each axis, each as long as the air goes in this many seconds.
const STREAKS: usize = 4;
const STREAK_SECONDS: f64 = 0.25;
/// A fluid that has no end is drawn this many metres each way from the drawing's origin.
const REACH: f64 = 20.0;

/// The corners of the part of a fluid's box that is drawn, if any is.
fn shown_box(minimum: DVec3, maximum: DVec3, pen: &Pen<'_>) -> Option<[DVec3; 2]> {
    let origin = pen.options.origin;
    let region = pen.options.region.map(|region| [region.min, region.max].map(|corner| origin + corner.as_dvec3()));
    let [near, far] = region.unwrap_or([DVec3::NEG_INFINITY, DVec3::INFINITY]);
    let (low, high) = (minimum.max(near), maximum.min(far));
    let middle = origin.max(low).min(high);
    let bounded = |(corner, reach): (DVec3, f64)| DVec3::select(corner.is_finite_mask(), corner, middle + reach);
    low.cmple(high).all().then(|| [(low, -REACH), (high, REACH)].map(bounded))
}

pub(super) fn water(water: WaterRef<'_>, up: DVec3, pen: &mut Pen<'_>) {
    let desc = water.desc();
    let Some([low, high]) = shown_box(desc.minimum, desc.maximum, pen) else { return };
    // The grid lies along the two axes that are most nearly level.
    let vertical = up.abs().max_position();
    let pieces = if desc.waves.is_empty() { 1 } else { PIECES };
    for (along, across) in [(1, 2), (2, 1)].map(|(a, b)| ((vertical + a) % 3, (vertical + b) % 3)) {
        let point = |line: usize, piece: usize| {
            let mut fractions = DVec3::ZERO;
            (fractions[across], fractions[along]) = (line as f64 / LINES as f64, piece as f64 / pieces as f64);
            let mut point = low + (high - low) * fractions;
            point[vertical] += (desc.calm_level(up.as_vec3()) - point.dot(up)) / up[vertical];
            point + up * f64::from(water.depth_at_f64(point))
        };
        for (line, piece) in (0..=LINES).flat_map(|line| (0..pieces).map(move |piece| (line, piece))) {
            pen.segment(point(line, piece), point(line, piece + 1), DebugKind::Water);
        }
    }
}

pub(super) fn wind(desc: &WindDesc, pen: &mut Pen<'_>) {
    let Some([low, high]) = shown_box(desc.minimum, desc.maximum, pen) else { return };
    for index in 0..STREAKS.pow(3) {
        let cell = DVec3::from_array([0, 1, 2].map(|axis| (index / STREAKS.pow(axis) % STREAKS) as f64));
        let start = low + (high - low) * (cell + 0.5) / STREAKS as f64;
        pen.segment(start, start + desc.velocity.as_dvec3() * STREAK_SECONDS, DebugKind::Wind);
    }
}

//! Where a ray from the eye enters water.

use drystone::WaterRef;
use drystone::glam::DVec3;

/// Among waves, the ray is tried at this many places for the first that is under water.
const MARCHING_STEPS: u32 = 24;
const BISECTIONS: u32 = 12;

/// A stretch of a ray that is under water.
pub struct Dive {
    /// From the eye, in metres.
    pub distance: f64,
    pub length: f64,
    /// Of the surface where it enters.
    pub normal: DVec3,
}

/// The stretch of a ray in which one coordinate lies between two values.
fn slab(start: f64, rate: f64, low: f64, high: f64) -> [f64; 2] {
    match [(low - start) / rate, (high - start) / rate] {
        _ if rate == 0.0 && (low..=high).contains(&start) => [0.0, f64::INFINITY],
        [one, other] if rate > 0.0 => [one, other],
        [one, other] if rate < 0.0 => [other, one],
        _ => [f64::INFINITY, 0.0],
    }
}

/// The ray ends after `reach` metres, and `up` is against gravity.
pub fn dive(water: WaterRef, up: DVec3, [eye, direction]: [DVec3; 2], reach: f64) -> Option<Dive> {
    let desc = water.desc();
    let swell: f64 = desc.waves.iter().map(|wave| f64::from(wave.amplitude)).sum();
    let below = |height: f64| slab(eye.dot(up), direction.dot(up), f64::NEG_INFINITY, height);
    let sides = [0, 1, 2].map(|axis| slab(eye[axis], direction[axis], desc.minimum[axis], desc.maximum[axis]));
    let within = |[near, far]: [f64; 2], [enter, leave]: [f64; 2]| [libm::fmax(near, enter), libm::fmin(far, leave)];
    let [near, far] = sides.into_iter().chain([below(desc.level + swell)]).fold([0.0, reach], within);
    if near >= far {
        return None;
    }
    if swell == 0.0 {
        return Some(Dive { distance: near, length: far - near, normal: up });
    }
    let depth = |point: DVec3| f64::from(water.depth_at_f64(point));
    let is_wet = |distance: f64| depth(eye + direction * distance) >= 0.0;
    // Below the troughs it is certain to be in water.
    let last = libm::fmin(below(desc.level - 1.01 * swell)[0].clamp(near, far), 1e9);
    let place = |step: u32| near + (last - near) * f64::from(step) / f64::from(MARCHING_STEPS);
    let first = (0..=MARCHING_STEPS).find(|&step| is_wet(place(step)))?;
    let [mut dry, mut wet] = [place(first.saturating_sub(1)), place(first)];
    for _ in 0..BISECTIONS {
        let middle = dry.midpoint(wet);
        *(if is_wet(middle) { &mut wet } else { &mut dry }) = middle;
    }
    let point = eye + direction * wet;
    let slope = DVec3::AXES.map(|axis| depth(point - axis * 0.1 * swell) - depth(point + axis * 0.1 * swell));
    Some(Dive { distance: wet, length: far - wet, normal: DVec3::from_array(slope).normalize_or(up) })
}

//! The surface of water, and the flow under it, by the linear theory of waves on deep water (Airy).
//!
//! A wave of amplitude `a` and wave number `k` has the frequency `ω = √(g k)`. With `θ = k·x − ω t + phase`, it raises the
//! surface by `a cos θ`. At the depth `d`, it moves the water by `a ω e^(−k d)`: along itself by `cos θ`, and up by `sin θ`.
//! Its pressure accelerates the water along itself by `g a k e^(−k d) sin θ`, and pushes a body as it would the water that the
//! body displaces (the Froude–Krylov force). That tilts the buoyancy to the surface's normal, so it does not spin a round log.

use std::f64::consts::TAU;

use drystone_geom::math::Bounded;
use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::WaterDesc;

/// The direction against gravity.
pub(crate) fn up_from(gravity: Vec3) -> Vec3 {
    (-gravity).normalize_or(Vec3::Y)
}

#[derive(Clone, Copy)]
struct LocalWave {
    amplitude: f32,
    /// The unit direction, and the wave number in rad/m.
    direction: Vec3,
    number: f32,
    frequency: f32,
    phase: f32,
}

/// Water near one point, from which places are counted.
#[derive(Clone)]
pub(super) struct Surface {
    pub up: Vec3,
    /// Of that point, below the calm level.
    calm_depth: f32,
    current: Vec3,
    waves: SmallVec<[LocalWave; WaterDesc::MAX_WAVES]>,
}

/// A place, with the depth and the water's velocity there.
#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    pub place: Vec3,
    /// Negative above the surface.
    pub depth: f32,
    pub flow: Vec3,
    /// The mean of the water's level acceleration, from there up to the surface.
    pub push: Vec3,
}

impl Sample {
    #[inline]
    pub fn toward(&self, other: &Self, fraction: f32) -> Self {
        let depth = self.depth + (other.depth - self.depth) * fraction;
        Self {
            place: self.place.lerp(other.place, fraction),
            depth,
            flow: self.flow.lerp(other.flow, fraction),
            push: self.push.lerp(other.push, fraction),
        }
    }
}

impl WaterDesc {
    /// Its level, or the top of its box if that is lower.
    pub(super) fn calm_level(&self, up: Vec3) -> f64 {
        if up == Vec3::Y { self.level.at_most(self.maximum.y).at_least(-1e18) } else { self.level }
    }
}

impl Surface {
    /// `later` is added to the water's time. The waves that are too short for samples `spacing` apart are left out, since
    /// their effects on anything that large cancel.
    pub fn new(water: &WaterDesc, gravity: Vec3, origin: DVec3, later: f32, spacing: f32) -> Self {
        let up = up_from(gravity);
        let local = |wave: &super::Wave| {
            let direction =
                (wave.direction / wave.direction.abs().max_element()).reject_from_normalized(up).try_normalize()?;
            let amplitude = wave.amplitude * (0.5 * wave.length / spacing - 1.0).at_least(0.0).at_most(1.0);
            let number = TAU / f64::from(wave.length);
            let frequency = (f64::from(gravity.length()) * number).sqrt();
            let phase = number * origin.dot(direction.as_dvec3()) - frequency * (water.time + f64::from(later))
                + f64::from(wave.phase);
            let (number, frequency, phase) = (number as f32, frequency as f32, libm::fmod(phase, TAU) as f32);
            (amplitude > 0.0).then_some(LocalWave { amplitude, direction, number, frequency, phase })
        };
        let calm_depth = (water.calm_level(up) - origin.dot(up.as_dvec3())) as f32;
        Self { up, calm_depth, current: water.current, waves: water.waves.iter().filter_map(local).collect() }
    }

    /// The length of the shortest wave, or infinity.
    pub fn shortest_wave(&self) -> f32 {
        TAU as f32 / self.waves.iter().fold(0.0, |most: f32, wave| most.at_least(wave.number))
    }

    /// The most that it can rise above a straight line between two of its points, given the square of their distance.
    #[inline]
    pub fn bulge(&self, squared: f32) -> f32 {
        self.waves.iter().map(|wave| wave.amplitude * (0.125 * wave.number * wave.number * squared).at_most(2.0)).sum()
    }

    #[inline]
    pub fn sample(&self, place: Vec3) -> Sample {
        self.sample_by(place, |depth, decay| if depth > 1e-3 { (1.0 - decay) / depth } else { 1.0 }).0
    }

    /// For a small part, which feels the push at its own place. Also gives the gradient of the depth.
    #[inline]
    pub fn sample_with_slope(&self, place: Vec3) -> (Sample, Vec3) {
        self.sample_by(place, |_, decay| decay)
    }

    /// `weight` gives the push's factor from `k d` and `e^(−k d)`.
    #[inline]
    fn sample_by(&self, place: Vec3, weight: impl Fn(f32, f32) -> f32) -> (Sample, Vec3) {
        let calm_depth = self.calm_depth - place.dot(self.up);
        let (mut sample, mut slope) =
            (Sample { place, depth: calm_depth, flow: self.current, push: Vec3::ZERO }, -self.up);
        for wave in &self.waves {
            let (sine, cosine) = libm::sincosf(wave.phase + wave.number * place.dot(wave.direction));
            let (depth, fastest) = (wave.number * calm_depth.at_least(0.0), wave.amplitude * wave.frequency);
            let decay = libm::expf(-depth);
            let speed = fastest * decay;
            sample.push += wave.direction * (fastest * wave.frequency * sine * weight(depth, decay));
            sample.depth += wave.amplitude * cosine;
            sample.flow += (wave.direction * cosine + self.up * sine) * speed;
            slope -= wave.direction * (wave.amplitude * wave.number * sine);
        }
        (sample, slope)
    }
}

//! The numbers that follow from a vehicle's descriptor, its chassis's mass and gravity, so that one descriptor suits any mass.
//!
//! Each wheel is tuned for its *sprung mass* `m`. Those are the least loads, by their squares, that balance the chassis on
//! level ground. For a frequency `ω` and a damping ratio `ζ`, its preload is `m g`, its stiffness `m ω²` and its damping `2 m ζ ω`.

use std::f32::consts::TAU;

use drystone_geom::math::Bounded;
use drystone_solver::{ShaftSpec, SuspensionSpec, TyreSpec, WheelSpec};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{Differential, VehicleDesc, WheelDesc};
use crate::desc::check::MAX_MAGNITUDE;
use crate::tolerances::STANDARD_GRAVITY;

/// Radians a second in a turn a minute.
pub(super) const RPM: f32 = TAU / 60.0;

/// A default spring would sag by this fraction of the wheel's radius under its load.
const SAG_IN_RADII: f32 = 0.3;
/// A damper's force stops growing at this multiple of the speed with which that sag would bounce, as a real one's valve opens.
const BLOW_OFF_SPEEDS: f32 = 2.0;
/// By default the rims together have this fraction of the chassis's mass.
const RIM_MASS_FRACTION: f32 = 0.03;
/// A wheel is tuned for at least this fraction of an even share, also if the centre of mass lies outside the wheels.
const LEAST_SHARE: f32 = 0.1;
/// Slip is measured against at least this many radii a second, since it has no meaning at rest.
const LEAST_ROLLING_RATE: f32 = 3.0;
/// A default engine would accelerate the chassis by this many m/s² through a ratio of 1.
const ENGINE_ACCELERATION: f32 = 0.57;
/// Its maximum torque would bring it to its top speed in this many seconds.
const REVVING_SECONDS: f32 = 0.5;
/// The grip that anti-lock brakes keep for braking in a bend, on a wheel that steers and on one that does not. The back
/// wheels give way to cornering, or the vehicle would spin.
const BRAKING_PRIORITIES: [f32; 2] = [0.7, 0.2];

/// What a tuning depends on besides the descriptor.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Weight {
    pub mass: f32,
    pub center: Vec3,
    /// In m/s².
    pub gravity: f32,
}

#[derive(Clone, Copy)]
pub(super) struct TunedWheel {
    /// All that does not change from step to step. Its gearing is for a ratio of 1, and its friction for a ground of 1.
    pub spec: WheelSpec,
    /// At full brake and full handbrake, in N.
    pub brakes: [f32; 2],
    /// What it carries, in kg.
    pub mass: f32,
}

#[derive(Default)]
pub(super) struct Tuning {
    pub weight: Weight,
    pub wheels: Vec<TunedWheel>,
    /// Their targets are for a `steer` of 1, and their capacities for a ratio of 1.
    pub shafts: Vec<ShaftSpec>,
    pub engine_torque: f32,
    pub engine_inertia: f32,
}

/// Each wheel's fraction of the weight.
fn shares(wheels: &[WheelDesc], center: Vec3) -> impl Iterator<Item = f32> {
    let even = 1.0 / wheels.len() as f32;
    let middle = wheels.iter().map(|wheel| wheel.position.xz()).sum::<Vec2>() * even;
    let offsets = wheels.iter().map(move |wheel| wheel.position.xz() - middle);
    let [xx, xz, zz] =
        offsets.clone().map(|at| Vec3::new(at.x * at.x, at.x * at.y, at.y * at.y)).sum::<Vec3>().to_array();
    // Wheels in a line balance nothing across it. This keeps the matrix invertible for them.
    let (least, lean) = (1e-4 * (xx + zz) + 1e-12, center.xz() - middle);
    let (xx, zz) = (xx + least, zz + least);
    let gradient = Vec2::new(zz * lean.x - xz * lean.y, xx * lean.y - xz * lean.x) / (xx * zz - xz * xz);
    offsets.map(move |at| (even + at.dot(gradient)).at_least(LEAST_SHARE * even).at_most(1.0))
}

fn tune_wheel(index: usize, wheel: &WheelDesc, [mass, rim_mass]: [f32; 2], gravity: f32) -> TunedWheel {
    let (mass, sag) = (wheel.suspension.sprung_mass.unwrap_or(mass), SAG_IN_RADII * wheel.radius);
    let frequency = wheel.suspension.frequency.map_or((STANDARD_GRAVITY / sag).sqrt(), |hertz| TAU * hertz);
    let damping = 2.0 * mass * wheel.suspension.damping_ratio * frequency;
    let suspension = SuspensionSpec {
        range: wheel.travel(),
        preload: mass * gravity,
        stiffness: mass * frequency * frequency,
        damping,
        blow_off: damping * BLOW_OFF_SPEEDS * STANDARD_GRAVITY / frequency,
        bar_partner: 0,
        bar_stiffness: 0.0,
    };
    let both = |part: fn(&super::SlipCurve) -> f32| Vec2::new(part(&wheel.tyre.along), part(&wheel.tyre.across));
    let tyre = TyreSpec {
        peak_slip: both(|curve| curve.peak_slip),
        peak_friction: both(|curve| curve.peak),
        sliding_fraction: both(|curve| curve.sliding / curve.peak),
        fall_rate: both(|curve| curve.peak_slip / (curve.sliding_slip - curve.peak_slip)),
        least_speed: LEAST_ROLLING_RATE * wheel.radius,
    };
    let spec = WheelSpec {
        suspension,
        tyre,
        rotor: index as u8,
        rim_mass: wheel.inertia.map_or(rim_mass, |inertia| inertia / (wheel.radius * wheel.radius)),
        braking_priority: BRAKING_PRIORITIES[usize::from(wheel.maximum_steering == 0.0)],
        ..WheelSpec::default()
    };
    TunedWheel {
        spec,
        mass,
        brakes: [wheel.brake_strength, wheel.handbrake_strength].map(|strength| strength * mass * STANDARD_GRAVITY),
    }
}

impl Tuning {
    pub fn new(desc: &VehicleDesc, weight: Weight) -> Self {
        let mass = weight.mass.at_most(MAX_MAGNITUDE);
        let rim_mass = RIM_MASS_FRACTION * mass / desc.wheels.len() as f32;
        let tune = |(index, (wheel, share))| tune_wheel(index, wheel, [share * mass, rim_mass], weight.gravity);
        let wheels = desc.wheels.iter().zip(shares(&desc.wheels, weight.center)).enumerate().map(tune).collect();
        let mut tuning = Self { weight, wheels, ..Self::default() };
        for bar in &desc.anti_roll_bars {
            let [first, second] = bar.wheels.map(|wheel| tuning.wheels[wheel as usize].spec.suspension.stiffness);
            for (own, other) in [(bar.wheels[0], bar.wheels[1]), (bar.wheels[1], bar.wheels[0])] {
                let suspension = &mut tuning.wheels[own as usize].spec.suspension;
                (suspension.bar_partner, suspension.bar_stiffness) =
                    (other as u8, bar.stiffness * 0.5 * (first + second));
            }
        }
        tuning.lay_tracks(desc, mass);
        if let Some(drivetrain) = &desc.drivetrain {
            tuning.connect_axles(desc, &drivetrain.differentials, drivetrain.center_locking);
            let radius = 1.0 / tuning.wheels.iter().map(|wheel| wheel.spec.gearing).sum::<f32>();
            let (engine, top) = (&drivetrain.engine, drivetrain.engine.maximum_rpm * RPM);
            tuning.engine_torque = engine.maximum_torque.unwrap_or(ENGINE_ACCELERATION * mass * radius);
            tuning.engine_inertia = engine.inertia.unwrap_or(tuning.engine_torque * REVVING_SECONDS / top);
        }
        tuning
    }

    fn lay_tracks(&mut self, desc: &VehicleDesc, mass: f32) {
        let Some(tracks) = &desc.tracks else { return };
        let [left, right] = [&tracks.left, &tracks.right].map(|track| {
            let rotor = track[0] as usize;
            track.iter().for_each(|&wheel| self.wheels[wheel as usize].spec.rotor = rotor as u8);
            self.wheels[rotor].spec.gearing = 0.5 / desc.wheels[rotor].radius;
            (
                rotor as u8,
                track.iter().map(|&wheel| desc.wheels[wheel as usize].position.x).sum::<f32>() / track.len() as f32,
            )
        });
        // Turning about +Y at the rate Ω, a track at `x` runs slower than the middle by `Ω x`.
        self.shafts.push(ShaftSpec {
            wheels: [left.0, right.0, 0, 0],
            weights: [1.0, -1.0, 0.0, 0.0],
            target: tracks.turn_rate * (right.1 - left.1),
            capacity: [mass * STANDARD_GRAVITY, 0.0],
            force: 0.0,
        });
    }

    fn connect_axles(&mut self, desc: &VehicleDesc, axles: &[Differential], center_locking: f32) {
        let total: f32 = axles.iter().map(|axle| axle.share).sum();
        // The axle's mean spin for each m/s of each wheel's rim.
        let mean = |axle: &Differential| match axle.wheels.map(|wheel| 0.5 / desc.wheels[wheel as usize].radius) {
            [half, _] if axle.wheels[0] == axle.wheels[1] => [2.0 * half, 0.0],
            halves => halves,
        };
        // Moving a torque from one side to the other makes them differ by twice that.
        let capacity = |locking: f32, share: f32| {
            if locking < MAX_MAGNITUDE { [0.0, 0.5 * locking * share / total] } else { [f32::INFINITY, 0.0] }
        };
        for axle in axles {
            let ([first, second], [a, b]) = (axle.wheels.map(|wheel| wheel as u8), mean(axle));
            self.wheels[usize::from(first)].spec.gearing += a * axle.share / total;
            self.wheels[usize::from(second)].spec.gearing += b * axle.share / total;
            if first != second && axle.locking > 0.0 {
                let (wheels, weights) = ([first, second, 0, 0], [2.0 * a, -2.0 * b, 0.0, 0.0]);
                self.shafts.push(ShaftSpec {
                    wheels,
                    weights,
                    capacity: capacity(axle.locking, axle.share),
                    ..ShaftSpec::default()
                });
            }
        }
        for pair in axles.windows(2).filter(|_| center_locking > 0.0) {
            let ([a, b], [c, d]) = (mean(&pair[0]), mean(&pair[1]));
            self.shafts.push(ShaftSpec {
                wheels: std::array::from_fn(|at| pair[at / 2].wheels[at % 2] as u8),
                weights: [a, b, -c, -d],
                capacity: capacity(center_locking, pair[0].share + pair[1].share),
                ..ShaftSpec::default()
            });
        }
    }
}

//! From the controls to a gear, the engine's torque, the clutch's bite and the wheels' steering angles.

use drystone_geom::math::Bounded;
use drystone_solver::EngineSpec;
use glam::Vec2;

use super::tuning::{RPM, Tuning};
use super::{Drive, Drivetrain, Engine, Vehicle};

/// An automatic gearbox shifts up at this fraction of the engine's top speed, off the throttle and at full throttle.
const UPSHIFT_SPEEDS: [f32; 2] = [0.45, 0.92];
/// It shifts down if the lower gear would run under this fraction of that speed, which keeps it from hunting.
const DOWNSHIFT_FRACTION: f32 = 0.8;
/// It keeps a gear for at least this many times the length of a shift.
const SHIFT_PAUSES: f32 = 3.0;
/// It changes direction once the driven wheels' ground speed is under this many radii a second.
const REVERSING_RATE: f32 = 3.0;
/// The clutch bites fully at this fraction of the way from idle to the engine's top speed.
const CLUTCH_RANGE: f32 = 0.25;
/// Traction control begins at the driven tyres' peak slip, and would shut the throttle at this many times that,
const TRACTION_CUT_SLIP: f32 = 3.0;
/// but always leaves this fraction of it.
const LEAST_TRACTION_THROTTLE: f32 = 0.2;

impl Engine {
    /// Idle and top speed, in rad/s.
    pub(super) fn speed_range(&self) -> [f32; 2] {
        [self.idle_rpm * RPM, self.maximum_rpm * RPM]
    }

    /// The torque curve, at a fraction of the top speed.
    fn torque_fraction(&self, speed: f32) -> f32 {
        let (curve, next) = (&self.torque_curve, self.torque_curve.partition_point(|point| point[0] < speed));
        let ([from, low], [to, high]) = (curve[next.saturating_sub(1)], curve[next.min(curve.len() - 1)]);
        if to > from { low + (high - low) * (speed - from) / (to - from) } else { low }
    }
}

impl Drivetrain {
    /// The lowest gear that it would not shift up from, with the driven wheels turning at some rad/s.
    pub(super) fn gear_for(&self, spin: f32) -> i32 {
        let (top, limit) =
            (self.gearbox.ratios.len() as i32, DOWNSHIFT_FRACTION * UPSHIFT_SPEEDS[1] * self.engine.speed_range()[1]);
        (1..top).find(|&gear| spin * self.gearbox.ratio(gear) < limit).unwrap_or(top)
    }

    fn automatic_gear(&self, drive: &Drive, throttle: f32, spin: f32, is_on_ground: bool) -> i32 {
        let (gear, gearbox) = (drive.gear, &self.gearbox);
        let upshift =
            (UPSHIFT_SPEEDS[0] + (UPSHIFT_SPEEDS[1] - UPSHIFT_SPEEDS[0]) * throttle) * self.engine.speed_range()[1];
        match gear {
            _ if throttle < 0.0 => -1,
            ..=0 if throttle > 0.0 => self.gear_for(spin),
            _ if gear <= 0 || !is_on_ground || drive.since_shift < SHIFT_PAUSES * gearbox.shift_time => gear,
            _ if gear < gearbox.ratios.len() as i32 && spin * gearbox.ratio(gear) > upshift => gear + 1,
            _ if gear > 1 && spin * gearbox.ratio(gear - 1) < DOWNSHIFT_FRACTION * upshift => gear - 1,
            _ => gear,
        }
    }
}

/// What the controls come to in one step.
#[derive(Clone, Copy, Default)]
pub(super) struct Driving {
    /// With this step's gear.
    pub drive: Drive,
    pub engine: EngineSpec,
    pub ratio: f32,
    /// From 0 to 1.
    pub brake: f32,
}

impl Vehicle {
    /// How fast the differentials turn, in rad/s: by their wheels, and as they would if those did not slip.
    pub(super) fn shaft_speeds(&self, tuning: &Tuning) -> [f32; 2] {
        self.wheels.iter().zip(&tuning.wheels).fold([0.0; 2], |[own, rolling], (wheel, tuned)| {
            let ground_speed = if wheel.forces.x > 0.0 { wheel.ground_speed } else { wheel.rim_speed };
            [own + tuned.spec.gearing * wheel.rim_speed, rolling + tuned.spec.gearing * ground_speed]
        })
    }

    pub(super) fn driving(&self, tuning: &Tuning, seconds: f32) -> Driving {
        let (mut drive, mut throttle, mut brake) = (self.drive, self.controls.throttle, self.controls.brake);
        let Some(drivetrain @ Drivetrain { engine, gearbox, .. }) = &self.desc.drivetrain else {
            return Driving { drive, brake, ..Driving::default() };
        };
        let driven = || {
            self.wheels.iter().zip(&tuning.wheels).filter(|(_, tuned)| tuned.spec.gearing > 0.0).map(|(wheel, _)| wheel)
        };
        let [spin, rolling] = self.shaft_speeds(tuning);
        if gearbox.automatic {
            if throttle != 0.0 && rolling * throttle.signum() < -REVERSING_RATE {
                (brake, throttle) = (brake.at_least(throttle.abs()), 0.0);
            }
            let gear = drivetrain.automatic_gear(&drive, throttle, rolling, driven().any(|wheel| wheel.forces.x > 0.0));
            if gear != drive.gear {
                (drive.gear, drive.since_shift) = (gear, 0.0);
            }
            throttle = throttle.abs();
        }
        let is_shifting = drive.since_shift < gearbox.shift_time;
        drive.since_shift = (drive.since_shift + seconds).at_most(SHIFT_PAUSES * gearbox.shift_time);
        throttle = if is_shifting { 0.0 } else { throttle.at_least(0.0) };
        let mut given = throttle;
        if drivetrain.traction_control && self.desc.tracks.is_none() {
            // Weighed by load, since the light inner wheel in a bend slides long before the vehicle does.
            let sums: Vec2 = driven().map(|wheel| Vec2::new(wheel.combined_slip, 1.0) * wheel.forces.x).sum();
            let slip = (sums.x / sums.y).at_least(0.0);
            given *=
                ((TRACTION_CUT_SLIP - slip) / (TRACTION_CUT_SLIP - 1.0)).at_least(LEAST_TRACTION_THROTTLE).at_most(1.0);
        }

        let (speed_range @ [idle, top], ratio) = (engine.speed_range(), gearbox.ratio(drive.gear));
        let revs = |speed: f32| ((speed - idle) / (top - idle)).at_least(0.0);
        let bite = (revs(drive.engine_speed.at_least(spin * ratio)) / CLUTCH_RANGE).at_most(1.0)
            * (1.0 - self.controls.clutch);
        let clutch_capacity =
            if is_shifting || ratio == 0.0 { 0.0 } else { bite * drivetrain.clutch_strength * tuning.engine_torque };
        let engine = EngineSpec {
            inverse_inertia: 1.0 / tuning.engine_inertia,
            torque: given * engine.torque_fraction(drive.engine_speed / top) * tuning.engine_torque,
            drag_torque: (1.0 - throttle) * engine.drag * revs(drive.engine_speed) * tuning.engine_torque,
            speed_range,
            clutch_capacity,
            speed: drive.engine_speed,
            clutch_torque: drive.clutch_torque.at_least(-clutch_capacity).at_most(clutch_capacity),
        };
        Driving { drive, engine, ratio, brake }
    }

    /// Points the wheels. `steer` gives the angle of a wheel on the centre line. The others point so that all their axles meet
    /// in one point, level with the wheels that do not steer (Ackermann steering).
    pub(super) fn steer_wheels(&mut self) {
        let descs = &self.desc.wheels;
        let middle = |only_fixed: bool| {
            let chosen = descs.iter().filter(|wheel| !only_fixed || wheel.maximum_steering == 0.0);
            chosen.clone().map(|wheel| wheel.position).sum::<glam::Vec3>() / chosen.count() as f32
        };
        let pivot = Some(middle(true)).filter(|pivot| pivot.is_finite()).unwrap_or_else(|| middle(false));
        let direction = |angle: f32| if angle == 0.0 { Vec2::Y } else { Vec2::from(libm::sincosf(angle)) };
        for (wheel, desc) in self.wheels.iter_mut().zip(descs) {
            let (mut steered, offset) = (direction(self.controls.steer * desc.maximum_steering), desc.position - pivot);
            if steered.x != 0.0 && offset.z.abs() > desc.radius {
                steered = Vec2::new(steered.x, steered.y - steered.x * offset.x / offset.z).normalize();
            }
            let own = direction(wheel.steering);
            wheel.heading = Vec2::new(steered.x * own.y + steered.y * own.x, steered.y * own.y - steered.x * own.x);
        }
    }
}

//! The three rows of a wheel between the chassis and the ground, and its brake.
//!
//! With `l` the suspension's length, `u` its rate without the row's own impulse, and `K` the row's response:
//!
//! ```text
//! spring     λ = h (preload − k (l + h u) − c u) / (1 + h (h k + c) K)        implicit Euler
//! blow-off   the same with a constant force in place of the damper, if that is less
//! droop      λ ≤ ((longest − l) / h − u) / K          the wheel cannot push from beyond its reach
//! stop       λ ≥ ((shortest − l) / h − u) / K, and λ ≥ 0
//! ```
//!
//! The tyre and the brake are solved as one, since a wheel is far lighter than what it moves.

use drystone_geom::math::Bounded;
use glam::{Mat3, Mat3A, Vec2, Vec3, Vec3A, Vec3Swizzles};

use super::tyre::Grip;
use super::{SuspensionSpec, TyreSpec, WheelMotion, WheelSpec};
use crate::WORLD;
use crate::batch::StepContext;
use crate::constraint::general::{change_velocity, inverse_masses, velocity};
use crate::tolerances::ANTI_LOCK_GRIP;

/// A linear and an angular vector.
pub(super) type Twist = [Vec3A; 2];

#[inline(always)]
pub(super) fn twist_of(step: &StepContext, body: u32) -> Twist {
    let [linear, angular] = velocity(step, body);
    [linear.into(), angular.into()]
}

/// One body's part in the three rows.
#[derive(Clone, Copy)]
pub(super) struct Side {
    /// The linear and the angular block of `J`.
    jacobian: [Mat3A; 2],
    /// Those of `M⁻¹ Jᵀ`.
    responses: [Mat3A; 2],
}

/// Written out, so that the order of the sum is the same on every platform.
#[inline(always)]
fn times(matrix: &Mat3A, vector: Vec3A) -> Vec3A {
    matrix.x_axis * vector.xxx() + matrix.y_axis * vector.yyy() + matrix.z_axis * vector.zzz()
}

#[inline(always)]
fn map_columns(matrix: &Mat3A, map: impl Fn(Vec3A) -> Vec3A) -> Mat3A {
    Mat3A::from_cols(map(matrix.x_axis), map(matrix.y_axis), map(matrix.z_axis))
}

impl Side {
    #[inline(always)]
    fn new([a, b, c]: [Vec3; 3], arm: Vec3, &(inverse_mass, inverse_inertia): &(Vec3, Mat3)) -> Self {
        let (axes, arm, inverse_inertia) =
            (Mat3A::from_cols(a.into(), b.into(), c.into()), Vec3A::from(arm), Mat3A::from(inverse_inertia));
        let torques = map_columns(&axes, |axis| arm.yzx() * axis.zxy() - arm.zxy() * axis.yzx());
        let responses = [
            map_columns(&axes, |axis| axis * Vec3A::from(inverse_mass)),
            map_columns(&torques, |torque| times(&inverse_inertia, torque)),
        ];
        Self { jacobian: [axes.transpose(), torques.transpose()], responses }
    }

    #[inline(always)]
    fn speeds(&self, velocity: &Twist) -> Vec3A {
        times(&self.jacobian[0], velocity[0]) + times(&self.jacobian[1], velocity[1])
    }

    /// The first column of `J M⁻¹ Jᵀ`, and its diagonal.
    #[inline(always)]
    fn response(&self) -> [Vec3A; 2] {
        let column = |k: usize| self.speeds(&[self.responses[0].col(k), self.responses[1].col(k)]);
        [column(0), Vec3A::new(column(0).x, column(1).y, column(2).z)]
    }

    #[inline(always)]
    fn push(&self, velocity: &mut Twist, impulses: Vec3A) {
        *velocity =
            [velocity[0] + times(&self.responses[0], impulses), velocity[1] + times(&self.responses[1], impulses)];
    }
}

/// A dynamic body under a wheel.
pub(super) struct Ground {
    row: u32,
    side: Side,
}

/// A wheel during a step. Impulses are for one substep.
pub(super) struct Wheel {
    chassis: Side,
    /// In the batch's list.
    ground: Option<u32>,
    touches: bool,
    /// How a unit of load changes each row's speed, and how each row's impulse changes its own.
    responses: [Vec3A; 2],
    carried: Vec3A,
    /// The inverses of the first of those, of the stiffness with the bar's, of the resting load, and of the two divisors of
    /// the spring's equation. A chain of divisions would set the pace of a sweep.
    per_response: f32,
    per_stiffness: f32,
    per_resting_load: f32,
    per_give: [f32; 2],
    suspension: SuspensionSpec,
    tyre: TyreSpec,
    rotor: usize,
    /// These four are of the whole track in its first wheel, and 0 in its others.
    pub rim_speed: f32,
    pub inverse_rim_mass: f32,
    pub gearing: f32,
    drive: f32,
    /// The bounds on the two brakes.
    brakes: [f32; 2],
    braking_priority: f32,
    rolling_resistance: f32,
    impulses: Vec3A,
    brake_impulse: f32,
    length: f32,
    ground_speed: f32,
    slip: Vec2,
    combined_slip: f32,
}

impl Wheel {
    /// `row_of` gives the batch's row of a slot.
    #[inline]
    pub fn new(
        step: &StepContext,
        spec: &WheelSpec,
        chassis: &(Vec3, Mat3),
        (grounds, row_of): (&mut Vec<Ground>, impl Fn(u32) -> u32),
    ) -> Self {
        let (substep, contact, motion) = (step.timing.substep, spec.contact.unwrap_or_default(), &spec.motion);
        let chassis = Side::new(contact.axes, contact.arms[0], chassis);
        let (mut responses, mut ground) = (chassis.response(), None);
        if contact.ground != WORLD {
            let row = row_of(contact.ground);
            let side = Side::new(contact.axes.map(|axis| -axis), contact.arms[1], &inverse_masses(step, row));
            let [coupled, own] = side.response();
            (responses, ground) = ([responses[0] + coupled, responses[1] + own], Some(grounds.len() as u32));
            grounds.push(Ground { row, side });
        }
        let (SuspensionSpec { preload, stiffness, bar_stiffness, damping, .. }, response) =
            (spec.suspension, responses[0].x);
        let give = step.timing.inverse_substep + substep * (stiffness + bar_stiffness) * response;
        Self {
            chassis,
            ground,
            touches: spec.contact.is_some(),
            responses,
            carried: contact.carried.into(),
            per_response: 1.0 / response,
            per_stiffness: 1.0 / (stiffness + bar_stiffness),
            per_resting_load: 1.0 / (preload * substep),
            per_give: [1.0 / (give + damping * response), 1.0 / give],
            suspension: spec.suspension,
            tyre: spec.tyre,
            rotor: spec.rotor.into(),
            rim_speed: motion.rim_speed,
            inverse_rim_mass: spec.rim_mass,
            gearing: spec.gearing,
            drive: spec.drive_force * substep,
            brakes: [spec.brake_force * substep, spec.anti_lock_force * substep],
            braking_priority: spec.braking_priority,
            rolling_resistance: spec.rolling_resistance,
            impulses: if spec.contact.is_some() { Vec3A::from(motion.forces) * substep } else { Vec3A::ZERO },
            brake_impulse: motion.brake_force * substep,
            length: motion.length,
            ground_speed: motion.ground_speed,
            slip: motion.slip,
            combined_slip: motion.combined_slip,
        }
    }

    #[inline]
    pub fn motion(wheels: &[Self], index: usize, inverse_substep: f32) -> WheelMotion {
        let Self { length, ground_speed, slip, combined_slip, impulses, brake_impulse, rotor, .. } = wheels[index];
        let (forces, brake_force) = (Vec3::from(impulses * inverse_substep), brake_impulse * inverse_substep);
        WheelMotion {
            length,
            rim_speed: wheels[rotor].rim_speed,
            forces,
            brake_force,
            ground_speed,
            slip,
            combined_slip,
        }
    }

    #[inline(always)]
    fn speeds(&self, step: &StepContext, chassis: &Twist, grounds: &[Ground]) -> Vec3A {
        let own = self.chassis.speeds(chassis) - self.carried;
        match self.ground.map(|index| &grounds[index as usize]) {
            Some(ground) => own + ground.side.speeds(&twist_of(step, ground.row)),
            None => own,
        }
    }

    #[inline(always)]
    fn push(&self, step: &StepContext, chassis: &mut Twist, grounds: &[Ground], impulses: Vec3A) {
        self.chassis.push(chassis, impulses);
        if let Some(ground) = self.ground.map(|index| &grounds[index as usize]) {
            let mut change = [Vec3A::ZERO; 2];
            ground.side.push(&mut change, impulses);
            change_velocity(step, ground.row, [change[0].into(), change[1].into()]);
        }
    }

    /// The spring's force at a length of 0 and its stiffness, with the anti-roll bar's other end at some length.
    #[inline(always)]
    fn spring(&self, other_length: f32) -> [f32; 2] {
        let SuspensionSpec { preload, stiffness, bar_stiffness, .. } = self.suspension;
        [preload + bar_stiffness * other_length, stiffness + bar_stiffness]
    }

    /// The length at which it hangs in the air.
    #[inline(always)]
    fn reach(&self, [preload, _]: [f32; 2]) -> f32 {
        (preload * self.per_stiffness).at_most(self.suspension.range[1])
    }

    /// The suspension's impulse, for a rate of `free` without it.
    #[inline(always)]
    fn load(&self, spring @ [preload, stiffness]: [f32; 2], free: f32, step: &StepContext) -> f32 {
        let (SuspensionSpec { range, damping, blow_off, .. }, response) = (self.suspension, self.responses[0].x);
        let (substep, rate) = (step.timing.substep, step.timing.inverse_substep);
        let force = preload - stiffness * (self.length + substep * free);
        let sprung = ((force - damping * free) * self.per_give[0]).at_most((force + blow_off) * self.per_give[1]);
        let to_reach = ((self.reach(spring) - self.length) * rate - free) * self.per_response;
        let to_stop = ((range[0] - self.length).at_most(0.0) * rate - free) * self.per_response;
        if response > 0.0 { sprung.at_most(to_reach).at_least(to_stop).at_least(0.0) } else { 0.0 }
    }

    /// The most impulse of its brakes and its rolling resistance.
    #[inline(always)]
    fn brake_bound(&self, grip: &Grip, load: f32) -> f32 {
        let mut anti_lock = self.brakes[1];
        if anti_lock > 0.0 && load > 0.0 {
            let cornering = self.impulses.z / grip.radii.y;
            let spare = (ANTI_LOCK_GRIP * ANTI_LOCK_GRIP - cornering * cornering).at_least(0.0).sqrt();
            anti_lock = anti_lock.at_most(grip.radii.x * spare.at_least(self.braking_priority));
        }
        self.brakes[0] + anti_lock + self.rolling_resistance * load
    }
}

/// Sums each track into its first wheel. [`Wheel::new`] has left the masses not yet inverted.
#[inline]
pub(super) fn join_tracks(wheels: &mut [Wheel]) {
    for index in 0..wheels.len() {
        let wheel = &mut wheels[index];
        if wheel.rotor != index {
            let [mass, gearing, drive] =
                [&mut wheel.inverse_rim_mass, &mut wheel.gearing, &mut wheel.drive].map(std::mem::take);
            let rotor = &mut wheels[wheels[index].rotor];
            rotor.inverse_rim_mass += mass;
            rotor.gearing += gearing;
            rotor.drive += drive;
        }
    }
    for wheel in wheels.iter_mut().filter(|wheel| wheel.inverse_rim_mass > 0.0) {
        wheel.inverse_rim_mass = 1.0 / wheel.inverse_rim_mass;
    }
}

/// Applies the drive and the last substep's impulses.
#[inline]
pub(super) fn warm_start(step: &StepContext, wheels: &mut [Wheel], chassis: &mut Twist, grounds: &[Ground]) {
    for index in 0..wheels.len() {
        let wheel = &wheels[index];
        wheel.push(step, chassis, grounds, wheel.impulses);
        let impulse = wheel.drive + wheel.brake_impulse - wheel.impulses.y;
        let rotor = &mut wheels[wheel.rotor];
        rotor.rim_speed += impulse * rotor.inverse_rim_mass;
    }
}

/// Solves one wheel, and returns the most by which that changed the speed of one of its rows.
#[inline]
pub(super) fn solve(
    step: &StepContext,
    wheels: &mut [Wheel],
    index: usize,
    chassis: &mut Twist,
    grounds: &[Ground],
) -> f32 {
    let wheel = &wheels[index];
    let (old, [coupled, diagonal]) = (wheel.impulses, wheel.responses);
    let (mut speeds, mut load) = (Vec3A::ZERO, 0.0);
    if wheel.touches {
        let mut other_length = 0.0;
        if wheel.suspension.bar_stiffness > 0.0 {
            let other = &wheels[usize::from(wheel.suspension.bar_partner)];
            let hanging = other.reach(other.spring(wheel.length.at_most(wheel.suspension.range[1])));
            other_length = if other.touches { other.length.at_most(hanging) } else { hanging };
        }
        speeds = wheel.speeds(step, chassis, grounds);
        load = wheel.load(wheel.spring(other_length), speeds.x - coupled.x * old.x, step);
        speeds += coupled * (load - old.x);
    }

    let (rim_speed, inverse_mass) = (wheels[wheel.rotor].rim_speed, wheels[wheel.rotor].inverse_rim_mass);
    let travel = speeds.y.abs().at_least(rim_speed.abs());
    let grip = Grip::new(&wheel.tyre, [load, load * wheel.per_resting_load], travel, wheel.combined_slip);
    let own = diagonal.yz();
    let free = Vec2::new(speeds.y, speeds.z) - own * Vec2::new(old.y, old.z);
    let free_rim = rim_speed + inverse_mass * (old.y - wheel.brake_impulse);
    let tyre = |rim: f32, inverse_mass: f32| match load > 0.0 {
        true => grip.impulse(Vec2::new(free.x - rim, free.y), Vec2::new(own.x + inverse_mass, own.y)),
        false => Vec2::ZERO,
    };
    let rolling = |brake: f32| {
        let rim = free_rim + inverse_mass * brake;
        let impulse = tyre(rim, inverse_mass);
        (impulse, brake, rim - inverse_mass * impulse.x)
    };
    let most = wheel.brake_bound(&grip, load);
    let (mut impulse, mut brake, mut rim) = rolling(-most.copysign(rim_speed));
    if most > 0.0 && rim * brake >= 0.0 {
        // The whole brake would turn the wheel back, so some of it may hold the wheel still.
        let locked = tyre(0.0, 0.0);
        let holding = locked.x - free_rim / inverse_mass;
        (impulse, brake, rim) =
            if holding.abs() <= most { (locked, holding, 0.0) } else { rolling(most.copysign(holding)) };
    }

    let new = Vec3A::new(load, impulse.x, impulse.y);
    let change = new - old;
    wheel.push(step, chassis, grounds, change);
    let moved = change.abs() * diagonal;
    let slipping = free + own * impulse;
    let slip = Vec2::new(rim - slipping.x, slipping.y) / travel.at_least(wheel.tyre.least_speed);
    wheels[wheel.rotor].rim_speed = rim;
    let wheel = &mut wheels[index];
    (wheel.impulses, wheel.brake_impulse, wheel.ground_speed) = (new, brake, slipping.x);
    wheel.slip = if load > 0.0 { slip } else { Vec2::ZERO };
    wheel.combined_slip = (wheel.slip / grip.peak_slip).length();
    moved.x.at_least(moved.y).at_least(moved.z)
}

/// Moves the suspensions through a substep.
#[inline]
pub(super) fn advance(step: &StepContext, wheels: &mut [Wheel], chassis: &Twist, grounds: &[Ground]) {
    for wheel in wheels.iter_mut().filter(|wheel| wheel.touches) {
        wheel.length += wheel.speeds(step, chassis, grounds).x * step.timing.substep;
    }
}

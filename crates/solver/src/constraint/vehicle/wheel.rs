//! The three rows of a wheel between the chassis and the ground, and its brake.
//!
//! The suspension is solved first, since its load bounds the tyre. The tyre and the brake are then solved as one, since a
//! wheel is far lighter than what it moves.

use bytemuck::Zeroable;
use drystone_geom::simd::{Isa, Lanes, Wide, WideSym3, WideVec3};
use glam::Vec3;

use super::ground::Ground;
use super::lanes::{Register, Tangential, put};
use super::suspension::Suspension;
use super::tyre::{Grip, Tyre};
use super::{WheelMotion, WheelSpec};
use crate::batch::StepContext;
use crate::tolerances::ANTI_LOCK_GRIP;

/// The bodies that the wheels push during a pass.
pub(super) struct Bodies<'a, I: Isa> {
    /// The chassis's velocities, and its inverse mass along each axis.
    pub linear: WideVec3<I>,
    pub angular: WideVec3<I>,
    pub inverse_mass: WideVec3<I>,
    /// What is under each wheel, if only one lane is active and it stands on a dynamic body. Otherwise it is empty.
    pub grounds: &'a [Option<Ground>],
}

/// The same wheel of each vehicle in a block, during a step. Impulses are for one substep.
#[derive(Zeroable)]
pub(super) struct Wheel {
    rotor: u8,
    arm: [Lanes; 3],
    /// For each row, the chassis's linear and angular part of `J`, and its angular part of `M⁻¹ Jᵀ`. All are 0 in the air.
    axes: [[Lanes; 3]; 3],
    torques: [[Lanes; 3]; 3],
    turns: [[Lanes; 3]; 3],
    /// How a unit of load changes each row's speed, and how each row's impulse changes its own.
    responses: [[Lanes; 3]; 2],
    carried: [Lanes; 3],
    suspension: Suspension,
    tyre: Tyre,
    /// These five are of the whole track in its first wheel, and unused or 0 in its others.
    pub rim_speed: Lanes,
    rim_mass: Lanes,
    pub inverse_rim_mass: Lanes,
    pub gearing: Lanes,
    drive: Lanes,
    /// The bounds on the two brakes.
    brakes: [Lanes; 2],
    braking_priority: Lanes,
    rolling_resistance: Lanes,
    impulses: [Lanes; 3],
    brake_impulse: Lanes,
    ground_speed: Lanes,
    slip: [Lanes; 2],
    combined_slip: Lanes,
}

impl Wheel {
    #[inline]
    pub fn put(&mut self, lane: usize, spec: &WheelSpec, ground: Option<&Ground>, substep: f32) {
        let (contact, motion) = (spec.contact.unwrap_or_default(), &spec.motion);
        self.rotor = spec.rotor;
        put(&mut self.arm, lane, contact.arms[0]);
        self.axes.iter_mut().zip(contact.axes).for_each(|(own, axis)| put(own, lane, axis));
        let responses = ground.map_or([Vec3::ZERO; 2], Ground::response);
        self.responses.iter_mut().zip(responses).for_each(|(own, response)| put(own, lane, response));
        put(&mut self.carried, lane, contact.carried);
        self.suspension.put(lane, &spec.suspension, motion.length);
        self.tyre.put(lane, &spec.tyre);
        self.rim_speed.0[lane] = motion.rim_speed;
        self.rim_mass.0[lane] = spec.rim_mass;
        self.gearing.0[lane] = spec.gearing;
        self.drive.0[lane] = spec.drive_force * substep;
        put(&mut self.brakes, lane, [spec.brake_force * substep, spec.anti_lock_force * substep]);
        self.braking_priority.0[lane] = spec.braking_priority;
        self.rolling_resistance.0[lane] = spec.rolling_resistance;
        put(&mut self.impulses, lane, if spec.contact.is_some() { motion.forces * substep } else { Vec3::ZERO });
        self.brake_impulse.0[lane] = motion.brake_force * substep;
        self.ground_speed.0[lane] = motion.ground_speed;
        put(&mut self.slip, lane, motion.slip);
        self.combined_slip.0[lane] = motion.combined_slip;
    }

    #[inline]
    pub fn motion(&self, wheels: &[Self], lane: usize, inverse_substep: f32) -> WheelMotion {
        WheelMotion {
            length: self.suspension.length.0[lane],
            rim_speed: wheels[usize::from(self.rotor)].rim_speed.0[lane],
            forces: Vec3::from(self.impulses.each_ref().map(|row| row.0[lane])) * inverse_substep,
            brake_force: self.brake_impulse.0[lane] * inverse_substep,
            ground_speed: self.ground_speed.0[lane],
            slip: self.slip.each_ref().map(|part| part.0[lane]).into(),
            combined_slip: self.combined_slip.0[lane],
        }
    }

    /// The rows' speeds from the chassis's motion alone.
    #[inline(always)]
    fn chassis_speeds<I: Isa>(&self, lanes: Register<I>, linear: WideVec3<I>, angular: WideVec3<I>) -> WideVec3<I> {
        let mut speeds = [linear.x; 3];
        for row in 0..3 {
            speeds[row] = lanes.vector(&self.axes[row]).dot(linear) + lanes.vector(&self.torques[row]).dot(angular);
        }
        WideVec3::new(speeds[0], speeds[1], speeds[2])
    }

    #[inline(always)]
    fn speeds<I: Isa>(&self, lanes: Register<I>, step: &StepContext, bodies: &Bodies<I>, index: usize) -> WideVec3<I> {
        let own = self.chassis_speeds(lanes, bodies.linear, bodies.angular) - lanes.vector(&self.carried);
        match bodies.grounds.get(index) {
            Some(Some(ground)) => own + WideVec3::splat(lanes.isa, ground.speeds(step)),
            _ => own,
        }
    }

    #[inline(always)]
    fn push<I: Isa>(
        &self,
        lanes: Register<I>,
        step: &StepContext,
        (bodies, index): (&mut Bodies<I>, usize),
        impulses: WideVec3<I>,
    ) {
        let linear = bodies.linear + weighted_sum(lanes, &self.axes, impulses).scaled_by(bodies.inverse_mass);
        let angular = bodies.angular + weighted_sum(lanes, &self.turns, impulses);
        bodies.linear = WideVec3::select(lanes.active, linear, bodies.linear);
        bodies.angular = WideVec3::select(lanes.active, angular, bodies.angular);
        if let Some(Some(ground)) = bodies.grounds.get(index) {
            let lane = lanes.active.bits().trailing_zeros() as usize;
            ground.push(step, Vec3::new(impulses.x.lane(lane), impulses.y.lane(lane), impulses.z.lane(lane)));
        }
    }

    /// The most impulse of its brakes and its rolling resistance.
    #[inline(always)]
    fn brake_bound<I: Isa>(&self, lanes: Register<I>, grip: &Grip<I>, load: Wide<I>) -> Wide<I> {
        let mut anti_lock = lanes.get(&self.brakes[1]);
        let is_limited = grip.is_loaded & anti_lock.is_positive();
        if is_limited.any() {
            let cornering = lanes.get(&self.impulses[2]) / grip.radii.across;
            let spare = (ANTI_LOCK_GRIP * ANTI_LOCK_GRIP - cornering * cornering).at_least(0.0).sqrt();
            let limit = grip.radii.along * spare.max(lanes.get(&self.braking_priority));
            anti_lock = is_limited.select(anti_lock.min(limit), anti_lock);
        }
        lanes.get(&self.brakes[0]) + anti_lock + lanes.get(&self.rolling_resistance) * load
    }
}

#[inline(always)]
fn weighted_sum<I: Isa>(lanes: Register<I>, [a, b, c]: &[[Lanes; 3]; 3], weights: WideVec3<I>) -> WideVec3<I> {
    lanes.vector(a) * weights.x + lanes.vector(b) * weights.y + lanes.vector(c) * weights.z
}

/// Works out the chassis's part in each row, and sums each track into its first wheel.
#[inline(always)]
pub(super) fn prepare<I: Isa>(
    lanes: Register<I>,
    step: &StepContext,
    wheels: &mut [Wheel],
    (inverse_mass, inverse_inertia): (WideVec3<I>, WideSym3<I>),
) {
    let zero = lanes.isa.splat(0.0);
    for index in 0..wheels.len() {
        let (wheel, mut own) = (&mut wheels[index], [zero; 3]);
        for row in 0..3 {
            let axis = lanes.vector(&wheel.axes[row]);
            let torque = lanes.vector(&wheel.arm).cross(axis);
            let turn = inverse_inertia * torque;
            torque.store(&mut wheel.torques[row], lanes.at);
            turn.store(&mut wheel.turns[row], lanes.at);
            own[row] = axis.dot(axis.scaled_by(inverse_mass)) + torque.dot(turn);
        }
        let (push, turn) = (lanes.vector(&wheel.axes[0]).scaled_by(inverse_mass), lanes.vector(&wheel.turns[0]));
        let coupled = lanes.vector(&wheel.responses[0]) + wheel.chassis_speeds(lanes, push, turn);
        let diagonal = lanes.vector(&wheel.responses[1]) + WideVec3::new(own[0], own[1], own[2]);
        lanes.set_vector(&mut wheel.responses[0], coupled);
        lanes.set_vector(&mut wheel.responses[1], diagonal);
        wheel.suspension.prepare(lanes, step, coupled.x);

        // A wheel that is its own rotor cannot be borrowed twice.
        let rotor = usize::from(wheel.rotor);
        if let Ok([wheel, rotor]) = wheels.get_disjoint_mut([index, rotor]) {
            let sums = [&mut rotor.rim_mass, &mut rotor.gearing, &mut rotor.drive];
            for (part, sum) in [&mut wheel.rim_mass, &mut wheel.gearing, &mut wheel.drive].into_iter().zip(sums) {
                lanes.add(sum, lanes.get(part));
                lanes.set(part, zero);
            }
        }
    }
    for wheel in wheels {
        lanes.get(&wheel.rim_mass).recip_or_zero().store(&mut wheel.inverse_rim_mass, lanes.at);
    }
}

/// Applies the drive and the last substep's impulses.
#[inline(always)]
pub(super) fn warm_start<I: Isa>(lanes: Register<I>, step: &StepContext, wheels: &mut [Wheel], bodies: &mut Bodies<I>) {
    for index in 0..wheels.len() {
        let (wheel, impulses) = (&wheels[index], lanes.vector(&wheels[index].impulses));
        wheel.push(lanes, step, (bodies, index), impulses);
        let impulse = lanes.get(&wheel.drive) + lanes.get(&wheel.brake_impulse) - impulses.y;
        let rotor = &mut wheels[usize::from(wheel.rotor)];
        lanes.add(&mut rotor.rim_speed, impulse * lanes.get(&rotor.inverse_rim_mass));
    }
}

/// A tyre and its wheel, as they would move without the tyre's impulse and the brake's.
struct Unbraked<I: Isa> {
    grip: Grip<I>,
    /// The ground's speeds, and how the tyre's impulse changes them.
    speeds: Tangential<I>,
    response: Tangential<I>,
    rim_speed: Wide<I>,
    inverse_rim_mass: Wide<I>,
}

impl<I: Isa> Unbraked<I> {
    /// The tyre's impulse and the rim's speed, under some impulse of the brake.
    #[inline(always)]
    fn rolling(&self, brake: Wide<I>) -> (Tangential<I>, Wide<I>) {
        let Self { speeds, response, inverse_rim_mass, .. } = *self;
        let rim = self.rim_speed + inverse_rim_mass * brake;
        let impulse = self.grip.impulse(
            Tangential { along: speeds.along - rim, ..speeds },
            Tangential { along: response.along + inverse_rim_mass, ..response },
        );
        (impulse, rim - inverse_rim_mass * impulse.along)
    }
}

/// Solves one wheel, and returns the most by which that changed the speed of one of its rows.
#[inline(always)]
pub(super) fn solve<I: Isa>(
    lanes: Register<I>,
    step: &StepContext,
    wheels: &mut [Wheel],
    (bodies, index): (&mut Bodies<I>, usize),
) -> Wide<I> {
    let wheel = &wheels[index];
    let (rotor, suspension) = (usize::from(wheel.rotor), &wheel.suspension);
    let (old, coupled) = (lanes.vector(&wheel.impulses), lanes.vector(&wheel.responses[0]));
    let (mut speeds, diagonal) = (wheel.speeds(lanes, step, bodies, index), lanes.vector(&wheel.responses[1]));
    let other = &wheels[usize::from(suspension.bar_partner)].suspension;
    let load = suspension.load(lanes, step, other, speeds.x - coupled.x * old.x);
    speeds += coupled * (load - old.x);

    let (rim_speed, inverse_rim_mass) =
        (lanes.get(&wheels[rotor].rim_speed), lanes.get(&wheels[rotor].inverse_rim_mass));
    let (travel, response) = (speeds.y.abs().max(rim_speed.abs()), Tangential::of(diagonal));
    let loads = [load, load * lanes.get(&suspension.per_resting_load)];
    let free = Unbraked {
        grip: Grip::new(lanes, &wheel.tyre, loads, travel, lanes.get(&wheel.combined_slip)),
        speeds: Tangential::of(speeds) - response * Tangential::of(old),
        response,
        rim_speed: rim_speed + inverse_rim_mass * (old.y - lanes.get(&wheel.brake_impulse)),
        inverse_rim_mass,
    };
    let most = wheel.brake_bound(lanes, &free.grip, load);
    let mut brake = -most * rim_speed.sign();
    let (mut impulse, mut rim) = free.rolling(brake);
    let turns_back = lanes.active & most.is_positive() & (rim * brake).ge(rim.constant(0.0));
    if turns_back.any() {
        // The whole brake would turn the wheel back, so some of it may hold the wheel still.
        let locked = free.grip.impulse(free.speeds, response);
        let holding = locked.along - free.rim_speed / inverse_rim_mass;
        let holds = holding.abs().le(most);
        brake = turns_back.select(holds.select(holding, most * holding.sign()), brake);
        let (rolled, rolled_rim) = free.rolling(brake);
        impulse = Tangential::select(turns_back & holds, locked, rolled);
        rim = (!(turns_back & holds)).keep(rolled_rim);
    }

    let new = WideVec3::new(load, impulse.along, impulse.across);
    wheel.push(lanes, step, (bodies, index), new - old);
    let slipping = free.speeds + response * impulse;
    let slip = Tangential { along: rim - slipping.along, ..slipping } / travel.max(lanes.get(&wheel.tyre.least_speed));
    let slip = slip.only(free.grip.is_loaded);
    let relative = slip / free.grip.peak_slip;
    lanes.set(&mut wheels[rotor].rim_speed, rim);
    let wheel = &mut wheels[index];
    lanes.set_vector(&mut wheel.impulses, new);
    lanes.set(&mut wheel.brake_impulse, brake);
    lanes.set(&mut wheel.ground_speed, slipping.along);
    lanes.set(&mut wheel.slip[0], slip.along);
    lanes.set(&mut wheel.slip[1], slip.across);
    lanes.set(&mut wheel.combined_slip, relative.dot(relative).sqrt());
    (new - old).abs().scaled_by(diagonal).largest()
}

/// Moves the suspensions through a substep.
#[inline(always)]
pub(super) fn advance<I: Isa>(lanes: Register<I>, step: &StepContext, wheels: &mut [Wheel], bodies: &Bodies<I>) {
    for (index, wheel) in wheels.iter_mut().enumerate() {
        let rate = wheel.speeds(lanes, step, bodies, index).x;
        lanes.add(&mut wheel.suspension.length, rate * step.timing.substep);
    }
}

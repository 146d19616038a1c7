//! The direct solver for small, hard islands: Newton's method on the velocities, once a step and with no substeps.
//!
//! It solves `M (v − v_free) = Jᵀ λ(v)`, where `v_free` is the velocity without contacts, and `λ(v)` is one round of
//! the augmented Lagrangian method (see [`law`]). With the limits of friction held, that is the minimum of a convex
//! function. Each iteration does this:
//!
//! ```text
//! residual    r = M (v_free − v) + Jᵀ λ(v)
//! Hessian     H = M + Jᵀ W J          W has each row's weight, which stands for −dλ/ds
//! step        Δv = H⁻¹ r              by Cholesky factorisation
//! update      v ← v + α Δv            a line search finds α in (0, 1]
//! ```
//!
//! Once that has converged, `λ(v)` becomes the multipliers of the next round. Unlike sequential impulses, the method
//! takes no longer for a great ratio of masses or for a tall stack. It takes many iterations where many contacts begin
//! to touch or to slip at once, and there it gives up.

mod exchange;
mod hessian;
mod law;

use drystone_geom::math::Bounded;
use glam::Mat3;

use self::hessian::Hessian;
use self::law::{NewtonContact, RowValues, Spatial, Weights, each, sum};
use crate::batch::StepContext;
use crate::tolerances::{
    FULL_STEP_SLOPE, LINE_SEARCH_SLOPE, MAX_PUSH_SPEED, MAX_TRIAL_FRACTION, MIN_TRIAL_FRACTION,
    NEWTON_BALANCE_TOLERANCE, NEWTON_LOAD_SHARE, NEWTON_PUSH_OUT, NEWTON_RELATIVE_TOLERANCE, NEWTON_SPEED_TOLERANCE,
    NEWTON_THICKNESS_TOLERANCE, PUSH_OUT_SKINS, STANDARD_GRAVITY,
};

/// The most bodies in an island, since a set of them is kept as the bits of one `u128`.
pub(crate) const MOST_BODIES: usize = u128::BITS as usize;

/// Work is counted in products of 3 × 3 blocks. A contact takes about this much in an iteration, beside the factor.
const CONTACT_WORK: u32 = 16;
/// The most work in a step and in one factorisation, for each contact. A single column of bodies has 16 iterations.
const MOST_WORK: u32 = 16 * 2 * CONTACT_WORK;
const MOST_FACTOR_WORK: u32 = 64;
/// For those limits, an island has at least this many contacts.
const FEWEST_CONTACTS: u32 = 24;

const MOST_ROUNDS: usize = 3;
const MOST_TRIALS: usize = 8;

#[derive(Clone, Copy, Default)]
struct NewtonBody {
    mass: f32,
    inertia: Mat3,
    /// No more than its least principal moment.
    least_moment: f32,
    /// 1 for each axis that is not locked, and 0 for one that is.
    free: Spatial,
    radius: f32,
    /// Its velocities before the step, and after it if it touched nothing.
    start: Spatial,
    unconstrained: Spatial,
    /// At the present iterate: the sum of its normal impulses, and `M (v_free − v)`.
    load: f32,
    lag: Spatial,
}

impl NewtonBody {
    #[inline]
    fn momentum(&self, velocity: Spatial) -> Spatial {
        Spatial { linear: velocity.linear * self.mass, angular: self.inertia * velocity.angular }
    }

    #[inline]
    fn fastest_point(&self, velocity: Spatial) -> f32 {
        velocity.linear.length() + velocity.angular.length() * self.radius
    }
}

/// The memory in which one thread solves its hard islands. Nothing in it lasts from one to the next.
#[derive(Default)]
pub(crate) struct Newton {
    bodies: Vec<NewtonBody>,
    contacts: Vec<NewtonContact>,
    /// By row, with the static and kinematic bodies last.
    velocities: Vec<Spatial>,
    /// The unbalanced impulses, which a solve turns into changes of velocity. In the end, the moves out of overlap.
    changes: Vec<Spatial>,
    /// The velocities at the end of the last round.
    settled: Vec<Spatial>,
    hessian: Hessian,
    mass: f32,
    /// Of the thinnest body.
    thickness: f32,
    time_step: f32,
    work_left: u32,
}

impl Newton {
    /// Solves the island that has been read, once forces have acted on the baselines. Returns `false` if it gives up.
    pub fn solve(&mut self, step: &StepContext) -> bool {
        if !self.bodies.iter().all(|body| body.mass.is_finite() && body.inertia.is_finite()) {
            return false;
        }
        for (row, body) in self.bodies.iter_mut().enumerate() {
            (body.start, body.unconstrained) = (self.velocities[row], exchange::motion(step.baselines, row));
        }
        self.hessian.clear(self.bodies.len());
        self.work_left = MOST_WORK * self.size();
        let mut has_factor = true;
        for round in 0..MOST_ROUNDS {
            if !self.minimize(round == 0) {
                if round == 0 {
                    return false;
                }
                self.velocities.clone_from(&self.settled);
                has_factor = false;
                break;
            }
            self.settled.clone_from(&self.velocities);
            if self.update_multipliers() {
                break;
            }
        }
        self.changes.fill(Spatial::default());
        if has_factor {
            self.take_overlap_out(step.timing.pace);
        }
        self.velocities.iter().chain(&self.changes).all(|motion| motion.dot(*motion).is_finite())
    }

    fn size(&self) -> u32 {
        (self.contacts.len() as u32).max(FEWEST_CONTACTS)
    }

    /// Iterates with the multipliers held. Returns whether that came to an end within the work that is left.
    fn minimize(&mut self, is_first: bool) -> bool {
        let tolerance = (NEWTON_THICKNESS_TOLERANCE * self.thickness / self.time_step).at_most(NEWTON_SPEED_TOLERANCE);
        let mut is_first = is_first;
        loop {
            if self.evaluate() && !is_first {
                return true;
            }
            if std::mem::take(&mut is_first) {
                self.expect_contact(tolerance);
            }
            let Some(products) = self.hessian.fit(&self.contacts, MOST_FACTOR_WORK * self.size()) else { return false };
            let work = products + CONTACT_WORK * (self.contacts.len() as u32).max(1);
            let Some(left) = self.work_left.checked_sub(work) else { return false };
            self.work_left = left;
            self.hessian.factorize(&self.bodies, &self.contacts);
            self.hessian.solve(&mut self.changes);
            let length = self.search_line();

            let (mut change, mut whole) = (0.0_f32, 0.0_f32);
            for ((body, velocity), step) in self.bodies.iter().zip(&mut self.velocities).zip(&self.changes) {
                change = change.at_least(body.fastest_point(*step));
                whole = whole.at_least(velocity.linear.distance(body.start.linear));
                *velocity = *velocity + *step * length;
            }
            if change < tolerance.at_least(NEWTON_RELATIVE_TOLERANCE * whole) {
                return true;
            }
        }
    }

    /// Finds the rows' weights and the unbalanced impulses, and returns whether all of those are small.
    fn evaluate(&mut self) -> bool {
        self.changes.clear();
        for (body, &velocity) in self.bodies.iter_mut().zip(&self.velocities) {
            (body.load, body.lag) = (0.0, body.momentum(body.unconstrained + velocity * -1.0));
            self.changes.push(body.lag);
        }
        for contact in &mut self.contacts {
            contact.speeds = contact.speeds_at(contact.bodies.map(|row| self.velocities[row])).plus(&contact.bias, 1.0);
            contact.set_limits();
            let impulses;
            (impulses, contact.weights) = contact.respond(&contact.speeds);
            for (row, wrench) in contact.bodies.into_iter().zip(contact.wrenches(&impulses)) {
                if let Some(body) = self.bodies.get_mut(row) {
                    body.load += sum(impulses.points);
                    self.changes[row] = self.changes[row] + wrench;
                }
            }
        }
        self.bodies.iter().zip(&self.changes).all(|(body, left)| {
            let left =
                (left.linear * body.free.linear).length() + (left.angular * body.free.angular).length() / body.radius;
            left < NEWTON_BALANCE_TOLERANCE
                * (body.mass * STANDARD_GRAVITY * self.time_step + NEWTON_LOAD_SHARE * body.load)
        })
    }

    /// Counts the closed contacts that have no load yet as active. A stack would otherwise gain one in each iteration.
    fn expect_contact(&mut self, tolerance: f32) {
        for contact in self.contacts.iter_mut().filter(|contact| contact.weights == Weights::default()) {
            let NewtonContact { speeds, penalties, weights, friction, .. } = contact;
            weights.points = each(|i| if speeds.points[i] < tolerance { penalties.points[i] } else { 0.0 });
            let sticks = speeds.slide[0].abs() + speeds.slide[1].abs() < STANDARD_GRAVITY * self.time_step;
            if sum(weights.points) > 0.0 && sticks && *friction > 0.0 {
                weights.friction[..2].copy_from_slice(&penalties.friction[..2]);
            }
        }
    }

    /// The part of the Newton step at which the function's slope is about zero, by false position.
    fn search_line(&mut self) -> f32 {
        let (mut at_start, mut curvature) = (0.0, 0.0);
        for (body, &step) in self.bodies.iter().zip(&self.changes) {
            at_start -= f64::from(body.lag.dot(step));
            curvature += f64::from(body.momentum(step).dot(step));
        }
        for contact in &mut self.contacts {
            contact.slopes =
                contact.speeds_at(contact.bodies.map(|row| self.changes.get(row).copied().unwrap_or_default()));
        }
        let slope = |length: f32| {
            let work = |one: &NewtonContact| one.respond(&one.speeds.plus(&one.slopes, length)).0.dot(&one.slopes);
            at_start + curvature * f64::from(length) - self.contacts.iter().map(work).map(f64::from).sum::<f64>()
        };
        let (first, last) = (slope(0.0), slope(1.0));
        let (mut low, mut high, mut length) = ((0.0, first), (1.0, last), 1.0);
        for _ in (0..MOST_TRIALS).filter(|_| first < 0.0 && last > -FULL_STEP_SLOPE * first) {
            length = low.0
                + (high.0 - low.0)
                    * ((low.1 / (low.1 - high.1)) as f32).at_least(MIN_TRIAL_FRACTION).at_most(MAX_TRIAL_FRACTION);
            let here = slope(length);
            if here.abs() < -LINE_SEARCH_SLOPE * first {
                break;
            }
            *(if here < 0.0 { &mut low } else { &mut high }) = (length, here);
        }
        length
    }

    /// Makes the impulses the multipliers. Returns whether no loaded point still sinks or rises by much.
    fn update_multipliers(&mut self) -> bool {
        let mut fastest = 0.0_f32;
        for contact in &mut self.contacts {
            contact.speeds = contact.speeds_at(contact.bodies.map(|row| self.velocities[row])).plus(&contact.bias, 1.0);
            contact.set_limits();
            contact.impulses = contact.respond(&contact.speeds).0;
            for i in (0..4).filter(|&i| contact.impulses.points[i] > 0.0) {
                fastest = fastest.at_least(contact.speeds.points[i].abs());
            }
        }
        fastest * self.time_step < NEWTON_THICKNESS_TOLERANCE * self.thickness
    }

    /// Uses the last factor once more, to move the bodies by half of their loaded points' overlap beyond the skin.
    /// Taking all of it out would feed a rocking.
    fn take_overlap_out(&mut self, pace: f32) {
        let is_sunk = |one: &NewtonContact| {
            (0..4).any(|i| one.impulses.points[i] > 0.0 && one.gaps[i] < -PUSH_OUT_SKINS * one.skin)
        };
        if !self.contacts.iter().any(is_sunk) {
            return;
        }
        for contact in &self.contacts {
            let depths =
                each(|i| -(contact.gaps[i] + contact.skin + contact.speeds.points[i].at_least(0.0) * self.time_step));
            let moves = depths
                .map(|depth| (NEWTON_PUSH_OUT * pace * depth).at_least(0.0).at_most(MAX_PUSH_SPEED * self.time_step));
            let points = each(|i| f32::from(contact.impulses.points[i] > 0.0) * contact.weights.points[i] * moves[i]);
            for (row, wrench) in
                contact.bodies.into_iter().zip(contact.wrenches(&RowValues { points, ..RowValues::default() }))
            {
                if let Some(change) = self.changes.get_mut(row) {
                    *change = *change + wrench;
                }
            }
        }
        self.hessian.solve(&mut self.changes);
    }
}

//! How the points of a contact approach: which of them arrive, how fast, and what it takes to stop them.
//!
//! A speculative point is still a gap `C` away, with a normal speed `s`. If forces close the gap with an acceleration
//! `a`, its energy gives the speed that it has at the surface, wherever in a step it gets there:
//!
//! ```text
//! u² = (s − a h / 2)² + 2 a C
//! ```
//!
//! The term with the substep `h` is there because the solver's positions lie on the parabola of that speed.

use drystone_geom::math::Bounded;
use glam::Vec3;

use super::pairs::Pair;
use super::{Sim, StepSettings};
use crate::tolerances::{CLOSED_GAP, MAX_STEADY_ACCELERATION, SIMILAR_NORMAL_COSINE};

/// One point of a contact, at the present poses and velocities.
#[derive(Clone, Copy)]
pub(super) struct PointMotion {
    /// From each body's centre of mass.
    pub arms: [Vec3; 2],
    /// In metres.
    pub gap: f32,
    /// The rate at which the gap widens, in m/s.
    pub speed: f32,
}

/// How gaps close while nothing touches.
#[derive(Clone, Copy)]
pub(super) struct FreeFlight {
    /// In m/s². Positive where forces press the surfaces together.
    pub acceleration: f32,
    /// In seconds.
    pub substep: f32,
}

impl FreeFlight {
    pub fn new(acceleration: f32, settings: &StepSettings) -> Self {
        Self { acceleration, substep: settings.time_step / settings.substeps as f32 }
    }

    /// The speed with which a point meets the surface, or has left it. It is never negative.
    pub fn speed_at_surface(self, point: &PointMotion) -> f32 {
        if point.gap <= CLOSED_GAP {
            return point.speed.abs();
        }
        let speed = point.speed - 0.5 * self.acceleration * self.substep;
        (speed * speed + 2.0 * self.acceleration * point.gap).at_least(0.0).sqrt()
    }

    /// The speed with which a point arrives within so many seconds, or 0 if it does not.
    pub fn arrival_speed(self, point: &PointMotion, seconds: f32) -> f32 {
        let fall = 0.5 * self.acceleration.at_least(0.0) * seconds * (seconds + self.substep);
        let arrives = match point.gap <= CLOSED_GAP {
            true => point.speed < 0.0,
            false => point.gap + point.speed * seconds - fall <= CLOSED_GAP,
        };
        if arrives { self.speed_at_surface(point) } else { 0.0 }
    }
}

/// The second body's velocity less the first's, at the ends of their lever arms.
pub(super) fn relative_velocity(velocities: [(Vec3, Vec3); 2], arms: [Vec3; 2]) -> Vec3 {
    let [first, second] = [0, 1].map(|side| velocities[side].0 + velocities[side].1.cross(arms[side]));
    second - first
}

impl Sim {
    pub(super) fn point_motions(&self, pair: &Pair, id: u32) -> impl Iterator<Item = PointMotion> {
        let (solver, velocities) = (&self.flat.solver, pair.slots.map(|slot| self.motion().velocity(slot)));
        let (contact, arms) = (solver.contacts().get(id), solver.contact_arms(id));
        solver.contact_points(id).map(move |(point, gap)| {
            let arms = arms.map(|arm| arm + (point - contact.center()));
            PointMotion { arms, gap, speed: relative_velocity(velocities, arms).dot(contact.normal) }
        })
    }

    /// The normal speed that a unit impulse gives a point of a pair that nothing else holds.
    pub(super) fn response(&self, pair: &Pair, arms: [Vec3; 2], normal: Vec3) -> f32 {
        let [first, second] = [0, 1].map(|side| self.motion().inverse_mass_at(pair.slots[side], arms[side], normal));
        first + second
    }

    /// The acceleration with which forces close the gap at a point, in m/s². It must be asked before the step is solved.
    ///
    /// Something else may bear all or a part of the forces on a body, or make it topple, and the last step shows how. What
    /// that step shows beyond what the forces could do was an impact or an edit.
    pub(super) fn closing_acceleration(
        &self,
        pair: &Pair,
        arms: [Vec3; 2],
        normal: Vec3,
        settings: &StepSettings,
    ) -> f32 {
        let [first, second] = [0, 1].map(|side| {
            let (slot, time_step) = (pair.slots[side], settings.time_step);
            let free = self.motion().free_acceleration(slot, settings.gravity).dot(normal);
            let (mover, (linear, angular)) = (&self.flat.moving_bodies[slot as usize], self.motion().velocity(slot));
            if mover.moved_in == 0 || mover.moved_in.wrapping_add(1) != self.flat.steps {
                // It has just been woken or added.
                return if linear == Vec3::ZERO { 0.0 } else { free };
            }
            let of_center = (linear - mover.expected_travel / time_step).dot(normal) / time_step;
            let of_turning = (angular - mover.expected_turn / time_step).cross(arms[side]).dot(normal) / time_step;
            let bounded = of_center.at_least(free.at_most(0.0)).at_most(free.at_least(0.0));
            let is_steady = of_center.abs().at_least(of_turning.abs()) <= MAX_STEADY_ACCELERATION * free.abs();
            if is_steady { bounded + of_turning } else { bounded }
        });
        first - second
    }

    /// The impulse that a step has left for the next, in N·s. The solver brakes a point for one substep ahead, so an
    /// impact at the end of a step is finished only in the following one.
    pub(super) fn impulse_to_come(&self, pair: &Pair, normal: Vec3, settings: &StepSettings) -> f32 {
        let (contacts, flight) = (self.flat.solver.contacts(), FreeFlight::new(0.0, settings));
        let (mut arms, mut weight, mut change) = ([Vec3::ZERO; 2], 0.0, 0.0);
        for id in self.contacts_of(pair).filter(|&id| contacts.get(id).normal.dot(normal) > SIMILAR_NORMAL_COSINE) {
            for point in self.point_motions(pair, id) {
                let speed = flight.arrival_speed(&point, flight.substep);
                arms = [0, 1].map(|side| arms[side] + point.arms[side] * speed);
                weight += speed;
                change += speed * speed * (1.0 + contacts.get(id).restitution());
            }
        }
        let response = if weight > 0.0 { self.response(pair, arms.map(|arm| arm / weight), normal) } else { 0.0 };
        if response > 0.0 { change / weight / response } else { 0.0 }
    }
}

//! Keeps each awake collider's box around where it is and where its velocity will take it in a step.
//!
//! The box is *fattened*: it is made larger than needed, so that it serves for several steps and the broad phase has
//! little to do. A body's *clearance* is how far it can yet move inside its boxes, so most bodies need no look at all.
//!
//! A fast collider gets a tight box in every step instead, and the broad phase is told its travel. So it pairs only with
//! what it would meet, and not with all that its path crosses.

use drystone_geom::Aabb;
use drystone_geom::math::Bounded;
use drystone_solver::{IdSet, PlainState, Renumbering};
use drystone_tasks::Team;
use glam::{Quat, Vec3};

use super::bodies::MovingBody;
use super::{NONE, Sim, StepSettings};
use crate::tolerances::{BOX_PADDING_FRACTION, BOX_SHRINK_FACTOR, FAST_BOX_TRAVEL, MAX_BOX_PADDING, MIN_BOX_CLEARANCE};

const SLOTS_PER_JOB: usize = 256;

#[derive(Default, PlainState)]
pub(super) struct BoundsState {
    /// The slots that an edit has moved or sped up, whose boxes do not yet allow for that.
    outdated: IdSet,
    /// The bits of the time step that the boxes allow for.
    time_step: u32,
}

impl BoundsState {
    #[inline]
    pub fn set_outdated(&mut self, slot: u32, outdated: bool) {
        self.outdated.set(slot, outdated);
    }

    pub fn renumber(&mut self, slots: &Renumbering) {
        slots.update_set(&mut self.outdated);
    }
}

#[derive(Default)]
pub(super) struct BoundsScratch {
    slots: Vec<u32>,
    jobs: Vec<BoundsJob>,
}

#[derive(Default)]
#[repr(align(128))] // Threads write to jobs that lie side by side.
struct BoundsJob {
    clearances: Vec<f32>,
    /// The colliders that need a new box, with that box and their travel if they are fast.
    escaped: Vec<(u32, Aabb, Vec3)>,
}

/// Twice the sine of half the angle between two rotations: how far the turn moves a point one metre off its axis.
#[inline]
pub(super) fn chord(from: Quat, to: Quat) -> f32 {
    2.0 * (to.xyz() * from.w - from.xyz() * to.w - to.xyz().cross(from.xyz())).length()
}

impl Sim {
    /// How far a body's centre goes in a step at its velocity, and its turn as a rotation vector.
    #[inline(always)]
    pub(super) fn travel(&self, slot: u32, settings: &StepSettings) -> (Vec3, Vec3) {
        let (linear, angular) = self.motion().velocity(slot);
        let (most_linear, most_angular) = (settings.max_linear_speed, settings.max_angular_speed);
        let over = linear.length_squared() > most_linear * most_linear
            || angular.length_squared() > most_angular * most_angular;
        if over && self.motion().is_dynamic(slot) {
            return (
                linear.clamp_length_max(most_linear) * settings.time_step,
                angular.clamp_length_max(most_angular) * settings.time_step,
            );
        }
        (linear * settings.time_step, angular * settings.time_step)
    }

    /// Refits the bodies that edits have moved or sped up.
    pub(super) fn refit_edited(&mut self, settings: &StepSettings, team: Team) {
        let mut slots = std::mem::take(&mut self.scratch.bounds.slots);
        if std::mem::replace(&mut self.flat.bounds.time_step, settings.time_step.to_bits())
            == self.flat.bounds.time_step
        {
            self.flat.bounds.outdated.list_into(&mut slots);
        } else {
            self.motion().awake().list_into(&mut slots);
        }
        for &slot in &slots {
            self.flat.bounds.outdated.set(slot, false);
        }
        self.refit(&slots, settings, team);
        self.scratch.bounds.slots = slots;
    }

    /// Gives new boxes to those of these bodies' colliders that need them.
    pub(super) fn refit(&mut self, slots: &[u32], settings: &StepSettings, team: Team) {
        let mut all_jobs = std::mem::take(&mut self.scratch.bounds.jobs);
        let count = slots.len().div_ceil(SLOTS_PER_JOB);
        all_jobs.resize_with(all_jobs.len().max(count), BoundsJob::default);
        team.for_each(&mut all_jobs[..count], |index, job| {
            job.clearances.clear();
            job.escaped.clear();
            let run = slots.chunks(SLOTS_PER_JOB).nth(index).unwrap_or_default();
            for (at, &slot) in run.iter().enumerate() {
                let later = &self.flat.moving_bodies[run[(at + 6).min(run.len() - 1)] as usize];
                if later.clearance < MAX_BOX_PADDING / 8.0 && later.first_collider != NONE {
                    self.prefetch_entry(later.first_collider);
                }
                job.clearances.push(self.refit_body(slot, settings, &mut job.escaped));
            }
        });
        for (job, slots) in all_jobs.iter().zip(slots.chunks(SLOTS_PER_JOB)) {
            job.escaped
                .iter()
                .for_each(|&(collider, bounds, travel)| self.broad_phase.set_swept_bounds(collider, bounds, travel));
            slots
                .iter()
                .zip(&job.clearances)
                .for_each(|(&slot, &clearance)| self.flat.moving_bodies[slot as usize].clearance = clearance);
        }
        self.scratch.bounds.jobs = all_jobs;
    }

    /// Returns the body's clearance.
    #[inline]
    fn refit_body(&self, slot: u32, settings: &StepSettings, escaped: &mut Vec<(u32, Aabb, Vec3)>) -> f32 {
        let &MovingBody { first_collider, clearance, reach, .. } = &self.flat.moving_bodies[slot as usize];
        let (travel, turn) = self.travel(slot, settings);
        let (distance, angle) = (travel.length(), turn.length().at_most(2.0));
        // No turn moves a point by more than twice its distance from the axis, which is the cap on the angle above.
        if clearance > distance + angle * reach {
            return clearance;
        }
        let (mut collider, mut clearance) = (first_collider, f32::MAX);
        while collider != NONE {
            let entry = self.entry(collider);
            let pose = self.pose_of(entry);
            let here = entry.bounds_at(pose.rotation).grown(entry.margin).translated_f64(pose.position);
            let needed = here.grown(angle * entry.reach).swept(travel);
            // A sensor must also find the bodies that are stopped or turned aside during the step.
            if distance > FAST_BOX_TRAVEL * entry.size && !entry.params.sensor {
                escaped.push((collider, needed, travel));
                (collider, clearance) = (entry.next, 0.0);
                continue;
            }
            let padding = (BOX_PADDING_FRACTION * entry.size).at_most(MAX_BOX_PADDING);
            let mut kept = self.broad_phase.bounds(collider);
            // A body that has slowed down gives up its long box.
            let serves = kept.contains(&needed.grown(MIN_BOX_CLEARANCE * padding))
                && needed.grown(BOX_SHRINK_FACTOR * (padding + distance)).contains(&kept)
                && self.broad_phase.travel(collider) == Vec3::ZERO;
            if !serves {
                kept = needed.grown(padding).swept(travel.clamp_length_max(FAST_BOX_TRAVEL * entry.size));
                escaped.push((collider, kept, Vec3::ZERO));
            }
            // A body that outruns its padding is looked at in every step, so that its box shrinks when it stops.
            let inside = (here.min - kept.min).min(kept.max - here.max);
            let own = if distance > padding { 0.0 } else { inside.min_element() };
            clearance = own.at_least(0.0).at_most(clearance);
            collider = entry.next;
        }
        clearance
    }
}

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

use super::packed_box::PackedBox;
use super::{NONE, Sim, StepSettings};
use crate::tolerances::{BOX_PADDING_FRACTION, BOX_SHRINK_FACTOR, FAST_BOX_TRAVEL, MAX_BOX_PADDING, MIN_BOX_CLEARANCE};

const SLOTS_PER_JOB: usize = 256;
/// How many bodies ahead of the one that is refitted their colliders are fetched.
const LOOK_AHEAD: usize = 8;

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
    /// The slots that were looked at, with their new clearances.
    clearances: Vec<(u32, f32)>,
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
        let batch = if team.size() > 1 { usize::MAX } else { SLOTS_PER_JOB };
        // One thread reuses one job's buffers, and finds the boxes that it replaces still in the cache.
        slots.chunks(batch).for_each(|slots| self.refit_batch(slots, settings, team));
    }

    fn refit_batch(&mut self, slots: &[u32], settings: &StepSettings, team: Team) {
        let mut all_jobs = std::mem::take(&mut self.scratch.bounds.jobs);
        let count = slots.len().div_ceil(SLOTS_PER_JOB);
        all_jobs.resize_with(all_jobs.len().max(count), BoundsJob::default);
        team.for_each(&mut all_jobs[..count], |index, job| {
            job.clearances.clear();
            job.escaped.clear();
            let run = slots.chunks(SLOTS_PER_JOB).nth(index).unwrap_or_default();
            // First the bodies that may need new boxes are picked out, so that their memory can be fetched in time.
            let (mut picked, mut count) = ([0; SLOTS_PER_JOB], 0);
            for &slot in run {
                picked[count % SLOTS_PER_JOB] = slot;
                count += usize::from(self.may_escape(slot, settings));
            }
            let first_collider = |at: usize| {
                let slot = *picked[..count].get(at)?;
                Some(self.flat.moving_bodies[slot as usize].first_collider).filter(|&collider| collider != NONE)
            };
            for at in 0..count + LOOK_AHEAD {
                if let Some(collider) = first_collider(at) {
                    self.prefetch_entry(collider);
                    self.broad_phase.prefetch(collider);
                }
                if let Some(slot) = at.checked_sub(LOOK_AHEAD).map(|at| picked[at]) {
                    job.clearances.push((slot, self.refit_body(slot, settings, &mut job.escaped)));
                }
            }
        });
        for job in &all_jobs[..count] {
            for &(collider, bounds, travel) in &job.escaped {
                self.broad_phase.set_swept_bounds(collider, bounds, travel);
            }
            for &(slot, clearance) in &job.clearances {
                self.flat.moving_bodies[slot as usize].clearance = clearance;
            }
        }
        self.scratch.bounds.jobs = all_jobs;
    }

    /// Whether a body's velocity may take it beyond its clearance in a step. A cap on its speed only makes that less.
    #[inline(always)]
    fn may_escape(&self, slot: u32, settings: &StepSettings) -> bool {
        let (mover, (linear, angular)) = (&self.flat.moving_bodies[slot as usize], self.motion().velocity(slot));
        !(mover.clearance > (linear.length() + angular.length() * mover.reach) * settings.time_step)
    }

    /// Returns the body's clearance.
    #[inline]
    fn refit_body(&self, slot: u32, settings: &StepSettings, escaped: &mut Vec<(u32, Aabb, Vec3)>) -> f32 {
        let (travel, turn) = self.travel(slot, settings);
        // No turn moves a point by more than twice its distance from the axis.
        let (distance, angle) = (travel.length(), turn.length().at_most(2.0));
        let (mut collider, mut clearance) = (self.flat.moving_bodies[slot as usize].first_collider, f32::MAX);
        while collider != NONE {
            let entry = self.entry(collider);
            let pose = self.pose_of(entry);
            let here = PackedBox::around(entry, pose.rotation).grown(entry.margin).translated(pose.position);
            let padding = (BOX_PADDING_FRACTION * entry.size).at_most(MAX_BOX_PADDING);
            let mut turned = here.grown(angle * entry.reach);
            if angle * entry.reach > padding
                && let Some(radius) = entry.sphere_radius()
            {
                // No turn takes it out of the sphere about its centre of mass.
                let sphere = PackedBox::POINT.grown(radius + entry.margin);
                turned = turned.within(sphere.translated(self.motion().center(slot)));
            }
            let needed = turned.swept(travel);
            // A sensor must also find the bodies that are stopped or turned aside during the step.
            if distance > FAST_BOX_TRAVEL * entry.size && !entry.params.sensor {
                escaped.push((collider, needed.into(), travel));
                (collider, clearance) = (entry.next, 0.0);
                continue;
            }
            let mut kept = PackedBox::from(self.broad_phase.bounds(collider));
            // A body that has slowed down gives up its long box.
            let serves = kept.contains(needed.grown(MIN_BOX_CLEARANCE * padding))
                & needed.grown(BOX_SHRINK_FACTOR * (padding + distance)).contains(kept)
                & (self.broad_phase.travel(collider) == Vec3::ZERO);
            if !serves {
                kept = needed.grown(padding).swept(travel.clamp_length_max(FAST_BOX_TRAVEL * entry.size));
                escaped.push((collider, kept.into(), Vec3::ZERO));
            }
            // A body that outruns its padding is looked at in every step, so that its box shrinks when it stops.
            let own = if distance > padding { 0.0 } else { here.depth_in(kept) };
            clearance = own.at_least(0.0).at_most(clearance);
            collider = entry.next;
        }
        clearance
    }
}

//! Keeps each awake collider's box around where it is and where its velocity will take it in a step.

use drystone_geom::Aabb;
use drystone_geom::math::Bounded;
use drystone_tasks::Team;
use glam::{Quat, Vec3};

use super::bodies::Mover;
use super::{NONE, Sim, StepSettings};

/// A box is larger than needed by this part of the collider's size, up to [`MOST_SPARE`] metres, so that it lasts.
const SPARE: f32 = 0.08;
const MOST_SPARE: f32 = 0.05;
const SLOTS_PER_JOB: usize = 256;

#[derive(Default)]
#[repr(align(128))] // Threads write to jobs that lie side by side.
pub(super) struct BoundsJob {
    rooms: Vec<f32>,
    escaped: Vec<(u32, Aabb)>,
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
    pub(super) fn sweep_edited(&mut self, settings: &StepSettings, team: Team) {
        let mut slots = std::mem::take(&mut self.scratch.ids);
        if std::mem::replace(&mut self.live.swept_for, settings.time_step.to_bits()) == self.live.swept_for {
            self.live.unswept.list_into(&mut slots);
        } else {
            self.motion().awake().list_into(&mut slots);
        }
        for &slot in &slots {
            self.live.unswept.set(slot, false);
        }
        self.refit(&slots, settings, team);
        self.scratch.ids = slots;
    }

    /// Gives new boxes to those of these bodies' colliders that need them.
    pub(super) fn refit(&mut self, slots: &[u32], settings: &StepSettings, team: Team) {
        let mut all_jobs = std::mem::take(&mut self.scratch.bounds_jobs);
        let count = slots.len().div_ceil(SLOTS_PER_JOB);
        all_jobs.resize_with(all_jobs.len().max(count), BoundsJob::default);
        team.for_each(&mut all_jobs[..count], |index, job| {
            job.rooms.clear();
            job.escaped.clear();
            let run = slots.chunks(SLOTS_PER_JOB).nth(index).unwrap_or_default();
            for (at, &slot) in run.iter().enumerate() {
                let later = &self.live.movers[run[(at + 6).min(run.len() - 1)] as usize];
                if later.room < MOST_SPARE / 8.0 && later.first_collider != NONE {
                    self.prefetch_entry(later.first_collider);
                }
                job.rooms.push(self.refit_body(slot, settings, &mut job.escaped));
            }
        });
        for (job, slots) in all_jobs.iter().zip(slots.chunks(SLOTS_PER_JOB)) {
            job.escaped.iter().for_each(|&(collider, bounds)| self.broad_phase.set_bounds(collider, bounds));
            slots.iter().zip(&job.rooms).for_each(|(&slot, &room)| self.live.movers[slot as usize].room = room);
        }
        self.scratch.bounds_jobs = all_jobs;
    }

    /// Returns the body's room.
    #[inline]
    fn refit_body(&self, slot: u32, settings: &StepSettings, escaped: &mut Vec<(u32, Aabb)>) -> f32 {
        let &Mover { first_collider, room, reach, .. } = &self.live.movers[slot as usize];
        let (travel, turn) = self.travel(slot, settings);
        let (distance, angle) = (travel.length(), turn.length().at_most(2.0));
        if room > distance + angle * reach {
            return room;
        }
        let (mut collider, mut room) = (first_collider, f32::MAX);
        while collider != NONE {
            let entry = self.entry(collider);
            let pose = self.pose_of(entry);
            let here = entry.bounds_at(pose.rotation).grown(entry.margin).translated_f64(pose.position);
            let needed = here.grown(angle * entry.reach).swept(travel);
            let spare = (SPARE * entry.size).at_most(MOST_SPARE);
            let mut kept = self.broad_phase.bounds(collider);
            // A body that has slowed down gives up its long box.
            if !kept.contains(&needed) || !needed.grown(3.0 * (spare + distance)).contains(&kept) {
                kept = needed.grown(spare).swept(travel.clamp_length_max(0.5 * entry.size));
                escaped.push((collider, kept));
            }
            // A fast body is looked at in every step, so that its box shrinks when it stops.
            let inside = (here.min - kept.min).min(kept.max - here.max);
            let roomy = if distance > spare { 0.0 } else { inside.min_element() };
            room = roomy.at_least(0.0).at_most(room);
            collider = entry.next;
        }
        room
    }
}

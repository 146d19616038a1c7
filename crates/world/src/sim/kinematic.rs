//! Moving kinematic bodies by pose: to a target during the next step, or at once.

use bytemuck::{Pod, Zeroable};
use drystone_broadphase::Activity;
use drystone_geom::math;
use drystone_solver::{IdSet, PlainState, Renumbering};
use drystone_tasks::Team;
use glam::{DVec3, Quat, Vec3};

use super::bodies::center_at;
use super::{Mobility, Sim, StepSettings, WorldPose};

/// Where a kinematic body's centre of mass is to be after the next step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Target {
    rotation: Quat,
    center: DVec3,
    slot: u32,
    unused: u32,
}

#[derive(Default, PlainState)]
pub(super) struct Targets {
    /// Of several for one slot, the last counts.
    pending: Vec<Target>,
    /// The slots that the last step moved to a target.
    arrived: IdSet,
}

impl Targets {
    pub fn cancel(&mut self, slot: u32) {
        self.pending.retain(|target| target.slot != slot);
    }

    pub fn renumber(&mut self, slots: &Renumbering) {
        let Self { pending, arrived } = self;
        pending.iter_mut().for_each(|target| slots.update(&mut target.slot));
        slots.update_set(arrived);
    }
}

#[derive(Default)]
pub(super) struct KinematicScratch {
    arrived: Vec<u32>,
}

impl Sim {
    /// Has a kinematic body reach a pose in the next step, and stop there.
    pub fn set_target(&mut self, body: u32, pose: WorldPose) {
        let (slot, center) = (self.slot(body), center_at(pose, self.bodies[body as usize].local_center));
        if self.mobility(slot) == Mobility::Kinematic && (!self.is_asleep(body) || pose != self.pose(body)) {
            self.wake(body);
            self.flat.targets.pending.push(Target { rotation: pose.rotation, center, slot, unused: 0 });
        }
    }

    /// Where a kinematic body is to be after the next step. One that has just reached its target is to stay there.
    #[cfg(feature = "serde")]
    pub(super) fn target(&self, body: u32) -> Option<WorldPose> {
        let (entry, targets) = (self.bodies[body as usize], &self.flat.targets);
        let target = targets.pending.iter().rfind(|target| target.slot == entry.slot());
        let target =
            target.map(|target| super::bodies::origin_pose(target.center, target.rotation, entry.local_center));
        target.or(targets.arrived.contains(entry.slot()).then(|| self.pose(body)))
    }

    pub(super) fn forget_target(&mut self, slot: u32) {
        if !self.motion().is_dynamic(slot) {
            self.flat.targets.cancel(slot);
            self.flat.targets.arrived.set(slot, false);
        }
    }

    /// Stops the bodies that have reached their targets, and gives those with a new one the velocity to reach it.
    pub(super) fn aim_at_targets(&mut self, time_step: f32) {
        let (solver, targets) = (&mut self.flat.solver, &mut self.flat.targets);
        targets.arrived.list_into(&mut self.scratch.kinematic.arrived);
        for &slot in &self.scratch.kinematic.arrived {
            solver.set_velocity(slot, Vec3::ZERO, Vec3::ZERO);
            targets.arrived.set(slot, false);
        }
        for &Target { rotation, center, slot, .. } in &targets.pending {
            let now = solver.bodies().rotation(slot);
            let turn = if rotation == now {
                Vec3::ZERO
            } else {
                math::to_rotation_vector(math::compose(rotation, now.conjugate()))
            };
            solver.set_velocity(slot, (center - solver.bodies().center(slot)).as_vec3() / time_step, turn / time_step);
            self.flat.bounds.set_outdated(slot, true);
        }
    }

    /// Takes out the rounding error with which the step brought bodies to their targets.
    pub(super) fn land_on_targets(&mut self) {
        for Target { rotation, center, slot, .. } in self.flat.targets.pending.drain(..) {
            self.flat.solver.set_pose(slot, center, rotation);
            self.flat.targets.arrived.set(slot, true);
        }
    }

    /// Puts a character's body somewhere as if the last step had brought it there, so that it is interpolated and counts
    /// as moved. It pushes nothing on the way, and wakes what it touches only if it `disturbs`.
    pub fn move_kinematic(&mut self, body: u32, pose: WorldPose, disturbs: bool, settings: &StepSettings) {
        if disturbs {
            self.wake_around_body(body);
        }
        if self.mobility_of(body) == Mobility::Kinematic {
            // Having no velocity, it sleeps, but its box belongs with those that move.
            self.for_each_collider(body, |sim, collider| sim.broad_phase.set_activity(collider, Activity::Awake));
        } else if disturbs {
            self.wake(body);
        }
        let (entry, is_asleep) = (self.bodies[body as usize], self.is_asleep(body));
        if is_asleep {
            self.toggle_in_sleepers_hash(entry.slot());
        }
        let flat = &mut self.flat;
        let (slot, bodies) = (entry.slot(), flat.solver.bodies());
        let mover = &mut flat.moving_bodies[slot as usize];
        if mover.moved_in != flat.steps {
            (mover.previous_center, mover.previous_rotation) = (bodies.center(slot), bodies.rotation(slot));
            mover.moved_in = flat.steps;
            flat.moved.push(body);
        }
        mover.clearance = 0.0;
        flat.solver.set_pose(slot, center_at(pose, entry.local_center), pose.rotation);
        if is_asleep {
            self.toggle_in_sleepers_hash(slot);
        }
        self.for_each_pair_of_slot(slot, |sim, pair, _| sim.invalidate_pair(pair));
        self.refit(&[slot], settings, Team::SOLO);
    }
}

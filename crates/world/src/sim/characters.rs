//! What characters and queries need of the simulation.

use drystone_broadphase::Activity;
use drystone_geom::simd::prefetch;
use glam::Vec3;

use super::bodies::center_at;
use super::{Mobility, Sim, StepSettings, WorldPose};

impl Sim {
    /// Puts a kinematic body somewhere as if the last step had brought it there, so that it is interpolated and counts
    /// as moved. It pushes nothing on the way, and wakes what it touches only if it `disturbs`.
    pub fn glide(&mut self, body: u32, pose: WorldPose, disturbs: bool, settings: &StepSettings) {
        if disturbs {
            self.wake_around_body(body);
        }
        // Having no velocity, it sleeps, but its box belongs with those that move.
        self.for_each_collider(body, |sim, collider| sim.broad_phase.set_activity(collider, Activity::Awake));
        let (entry, live) = (self.bodies[body as usize], &mut self.live);
        let (slot, bodies) = (entry.slot, &mut live.solver.state.bodies);
        let mover = &mut live.movers[slot as usize];
        if mover.moved_in != live.steps {
            (mover.previous_center, mover.previous_rotation) = (bodies.center(slot), bodies.rotation(slot));
            mover.moved_in = live.steps;
            live.moved.push(body);
        }
        mover.room = 0.0;
        bodies.set_pose(slot, center_at(pose, entry.local_center), pose.rotation);
        self.for_each_pair_of_slot(slot, |sim, pair, _| sim.invalidate_pair(pair));
        self.refit(&[slot], settings, drystone_tasks::Team::SOLO);
    }

    /// Starts fetching a collider and a body, if they exist.
    #[inline(always)]
    pub fn prefetch(&self, collider: u32, body: u32) {
        self.colliders.get(collider as usize).into_iter().for_each(prefetch);
        self.bodies.get(body as usize).into_iter().for_each(prefetch);
    }

    pub fn mobility_of(&self, body: u32) -> Mobility {
        self.mobility(self.slot(body))
    }

    pub fn are_excluded(&self, first: u32, second: u32) -> bool {
        self.live.exclusions.get([first, second]) != 0
    }

    /// The speed along `direction` that a unit impulse along it gives a dynamic body's point `arm` from the centre of mass.
    pub fn inverse_mass_at(&self, body: u32, arm: Vec3, direction: Vec3) -> f32 {
        self.motion().inverse_mass_at(self.slot(body), arm, direction)
    }

    /// A force on a dynamic body for the next step, which lets it fall asleep and stay so.
    pub fn lean_on(&mut self, body: u32, force: Vec3, torque: Vec3) {
        let slot = self.slot(body);
        if !self.is_asleep(body) {
            self.live.solver.state.bodies.apply_force(slot, force, torque);
        }
    }
}

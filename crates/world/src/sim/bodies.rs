//! Adding, changing and reading bodies.

use bytemuck::{Pod, Zeroable};
use drystone_geom::math;
use drystone_solver::{Bodies, WORLD};
use glam::{DVec3, Quat, Vec3};

use super::{BodyParams, Mobility, NONE, Sim, WorldPose, put};

/// What every body has.
#[derive(Clone, Copy, Default)]
pub(super) struct BodyEntry {
    /// Of a static body.
    pub pose: WorldPose,
    pub local_center: Vec3,
    /// [`WORLD`] for a static body.
    pub slot: u32,
    pub first_collider: u32,
    pub first_joint: u32,
}

/// What a body that can move has besides its state in the solver.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Mover {
    /// As at the start of the step `moved_in`.
    pub previous_rotation: Quat,
    pub previous_center: DVec3,
    /// How far its velocity would have carried it in that step.
    pub expected_travel: Vec3,
    pub moved_in: u32,
    /// [`NONE`] in a free slot.
    pub body: u32,
    pub first_pair: u32,
    /// At least the reach of each collider, and at most the thickness of each solid one.
    pub reach: f32,
    pub thickness: f32,
    /// How far its surface can yet move before a collider may leave its box.
    pub room: f32,
    /// 1 or 0.
    pub bullet: u32,
    /// As in its [`BodyEntry`].
    pub first_collider: u32,
    unused: [u32; 3],
}

/// Where a kinematic body's centre of mass is to be after the next step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Target {
    pub rotation: Quat,
    pub center: DVec3,
    pub slot: u32,
    unused: u32,
}

/// The pose of a body's origin, from that of its centre of mass.
#[inline]
pub(super) fn origin_pose(center: DVec3, rotation: Quat, local_center: Vec3) -> WorldPose {
    WorldPose { position: center - math::rotate_f64(rotation, local_center.as_dvec3()), rotation }
}

pub(super) fn center_at(pose: WorldPose, local_center: Vec3) -> DVec3 {
    pose.position + math::rotate_f64(pose.rotation, local_center.as_dvec3())
}

impl Sim {
    #[inline]
    pub(super) fn motion(&self) -> &Bodies {
        &self.live.solver.state.bodies
    }

    #[inline]
    pub(super) fn slot(&self, body: u32) -> u32 {
        self.bodies[body as usize].slot
    }

    pub(super) fn mobility(&self, slot: u32) -> Mobility {
        match slot {
            WORLD => Mobility::Static,
            _ if self.motion().is_dynamic(slot) => Mobility::Dynamic,
            _ => Mobility::Kinematic,
        }
    }

    pub fn insert_body(&mut self, body: u32, params: &BodyParams, pose: WorldPose, asleep: bool) {
        let entry =
            BodyEntry { pose, local_center: params.local_center, slot: WORLD, first_collider: NONE, first_joint: 0 };
        self.bodies.set(body as usize, entry);
        if params.mobility != Mobility::Static {
            let slot = self.take_slot(body, params, pose);
            self.live.solver.state.set_body_awake(slot, !asleep);
        }
    }

    /// Gives a body a place in the solver, asleep.
    fn take_slot(&mut self, body: u32, params: &BodyParams, pose: WorldPose) -> u32 {
        let (state, center) = (&mut self.live.solver.state, center_at(pose, params.local_center));
        let slot = state.add_body(center, pose.rotation);
        state.set_properties(slot, params.mobility == Mobility::Dynamic, &params.properties);
        let (previous_center, previous_rotation, bullet) = (center, pose.rotation, params.bullet.into());
        let first_collider = self.bodies[body as usize].first_collider;
        let mover = Mover {
            previous_rotation,
            previous_center,
            body,
            first_collider,
            thickness: f32::MAX,
            bullet,
            ..Mover::zeroed()
        };
        put(&mut self.live.movers, slot, mover);
        self.bodies[body as usize].slot = slot;
        slot
    }

    fn release_slot(&mut self, slot: u32) {
        if slot != WORLD {
            self.forget_target(slot);
            self.live.unswept.set(slot, false);
            self.live.restless.set(slot, false);
            self.live.solver.state.remove_body(slot);
            self.live.movers[slot as usize].body = NONE;
        }
    }

    /// Its colliders and joints must be gone, and with them all that it could wake.
    pub fn remove_body(&mut self, body: u32, _wake: bool) {
        self.release_slot(self.slot(body));
        self.bodies[body as usize] = BodyEntry::default();
    }

    /// Keeps its pose and the velocities of its points, and wakes it.
    pub fn update_body(&mut self, body: u32, params: &BodyParams) {
        let (before, pose, (linear, angular)) = (self.bodies[body as usize], self.pose(body), self.velocity(body));
        let retyped = params.mobility != self.mobility(before.slot);
        let shifted = params.local_center != before.local_center;
        self.wake(body);
        self.bodies[body as usize].local_center = params.local_center;
        if retyped {
            self.wake_around_body(body);
            self.hold_touches(body);
            self.detach_joints(body);
            self.release_slot(before.slot);
            let entry = &mut self.bodies[body as usize];
            (entry.slot, entry.pose) = (WORLD, pose);
            if params.mobility != Mobility::Static {
                let slot = self.take_slot(body, params, pose);
                self.live.solver.state.set_body_awake(slot, true);
            }
        }
        let slot = self.slot(body);
        if slot != WORLD {
            let (state, mover) = (&mut self.live.solver.state, &mut self.live.movers[slot as usize]);
            let shift = params.local_center - before.local_center;
            if shifted && !retyped {
                state.bodies.set_pose(slot, center_at(pose, params.local_center), pose.rotation);
                mover.previous_center += math::rotate_f64(mover.previous_rotation, shift.as_dvec3());
            }
            mover.bullet = params.bullet.into();
            state.set_properties(slot, params.mobility == Mobility::Dynamic, &params.properties);
            state.bodies.set_velocity(slot, linear + angular.cross(math::rotate(pose.rotation, shift)), angular);
            if shifted {
                self.forget_target(slot);
            }
        }
        if retyped || (shifted && slot != WORLD) {
            self.refresh_colliders(body, retyped);
            self.place_joints(body);
        }
    }

    #[inline]
    pub fn pose(&self, body: u32) -> WorldPose {
        let entry = &self.bodies[body as usize];
        match entry.slot {
            WORLD => entry.pose,
            slot => origin_pose(self.motion().center(slot), self.motion().rotation(slot), entry.local_center),
        }
    }

    /// Before the last step, or now if that step did not move it or it has been teleported since.
    #[inline]
    pub fn previous_pose(&self, body: u32) -> WorldPose {
        let entry = &self.bodies[body as usize];
        match self.live.movers.get(entry.slot as usize) {
            Some(mover) if entry.slot != WORLD && mover.moved_in == self.live.steps => {
                origin_pose(mover.previous_center, mover.previous_rotation, entry.local_center)
            }
            _ => self.pose(body),
        }
    }

    pub fn center_of_mass(&self, body: u32) -> DVec3 {
        let entry = &self.bodies[body as usize];
        if entry.slot == WORLD { center_at(entry.pose, entry.local_center) } else { self.motion().center(entry.slot) }
    }

    /// Linear, of the centre of mass, and angular.
    #[inline]
    pub fn velocity(&self, body: u32) -> (Vec3, Vec3) {
        self.motion().velocity(self.slot(body))
    }

    pub fn teleport(&mut self, body: u32, pose: WorldPose) {
        self.wake(body);
        self.wake_around_body(body);
        let BodyEntry { slot, local_center, .. } = self.bodies[body as usize];
        if slot == WORLD {
            self.bodies[body as usize].pose = pose;
        } else {
            let (mover, center) = (&mut self.live.movers[slot as usize], center_at(pose, local_center));
            (mover.previous_center, mover.previous_rotation) = (center, pose.rotation);
            self.live.solver.state.bodies.set_pose(slot, center, pose.rotation);
            self.live.targets.retain(|target| target.slot != slot);
        }
        self.refresh_colliders(body, false);
        if slot == WORLD {
            self.wake_around_body(body);
            self.place_joints(body);
        }
    }

    /// A sleeper that is not to be woken stays at rest.
    pub fn set_velocity(&mut self, body: u32, linear: Vec3, angular: Vec3, wake: bool) {
        let slot = self.slot(body);
        if wake {
            self.wake(body);
        }
        if self.motion().awake().contains(slot) {
            self.forget_target(slot);
            self.live.solver.state.bodies.set_velocity(slot, linear, angular);
            self.live.unswept.set(slot, true);
        }
    }

    pub fn apply_impulse(&mut self, body: u32, linear: Vec3, angular: Vec3) {
        if let Some(slot) = self.wake_dynamic(body) {
            self.live.solver.state.bodies.apply_impulse(slot, linear, angular);
            self.live.unswept.set(slot, true);
        }
    }

    pub fn apply_force(&mut self, body: u32, force: Vec3, torque: Vec3) {
        if let Some(slot) = self.wake_dynamic(body) {
            self.live.solver.state.bodies.apply_force(slot, force, torque);
        }
    }

    fn wake_dynamic(&mut self, body: u32) -> Option<u32> {
        let slot = Some(self.slot(body)).filter(|&slot| self.motion().is_dynamic(slot))?;
        self.wake(body);
        Some(slot)
    }

    /// Has a kinematic body reach a pose in the next step, and stop there.
    pub fn set_target(&mut self, body: u32, pose: WorldPose) {
        let BodyEntry { slot, local_center, .. } = self.bodies[body as usize];
        if self.mobility(slot) == Mobility::Kinematic && (!self.is_asleep(body) || pose != self.pose(body)) {
            self.wake(body);
            self.live.targets.push(Target {
                rotation: pose.rotation,
                center: center_at(pose, local_center),
                slot,
                unused: 0,
            });
        }
    }

    pub(super) fn forget_target(&mut self, slot: u32) {
        if !self.motion().is_dynamic(slot) {
            self.live.targets.retain(|target| target.slot != slot);
            self.live.arrived.set(slot, false);
        }
    }

    /// Stops the bodies that have reached their targets, and gives those with a new one the velocity to reach it.
    pub(super) fn aim_at_targets(&mut self, time_step: f32) {
        let bodies = &mut self.live.solver.state.bodies;
        self.live.arrived.list_into(&mut self.scratch.ids);
        for &slot in &self.scratch.ids {
            bodies.set_velocity(slot, Vec3::ZERO, Vec3::ZERO);
            self.live.arrived.set(slot, false);
        }
        for &Target { rotation, center, slot, .. } in &self.live.targets {
            let now = bodies.rotation(slot);
            let turn = if rotation == now {
                Vec3::ZERO
            } else {
                math::to_rotation_vector(math::compose(rotation, now.conjugate()))
            };
            bodies.set_velocity(slot, (center - bodies.center(slot)).as_vec3() / time_step, turn / time_step);
            self.live.unswept.set(slot, true);
        }
    }

    /// Takes out the rounding with which the step brought bodies to their targets.
    pub(super) fn land_on_targets(&mut self) {
        for Target { rotation, center, slot, .. } in self.live.targets.drain(..) {
            self.live.solver.state.bodies.set_pose(slot, center, rotation);
            self.live.arrived.set(slot, true);
        }
    }
}

//! Adding, changing and reading bodies.

use bytemuck::{Pod, Zeroable};
use drystone_geom::math;
use drystone_solver::{Bodies, ConstraintHost, WORLD};
use glam::{DVec3, Quat, Vec3};

use super::{BodyParams, Mobility, NONE, Sim, WorldPose, put};

/// What every body has.
#[derive(Clone, Copy, Default)]
pub(super) struct BodyEntry {
    pub home: Home,
    /// The centre of mass in the body's frame.
    pub local_center: Vec3,
    /// The head of its list of joints.
    pub first_joint: u32,
}

/// Where a body's pose and the head of its list of colliders are kept.
#[derive(Clone, Copy, Default)]
pub(super) enum Home {
    /// The body is disabled, or its index is not in use.
    #[default]
    Absent,
    Static {
        pose: WorldPose,
        first_collider: u32,
    },
    /// The pose is in the solver, and the head of the list in the [`MovingBody`].
    Slot(u32),
}

impl BodyEntry {
    /// [`WORLD`] for a body that cannot move.
    #[inline]
    pub fn slot(&self) -> u32 {
        if let Home::Slot(slot) = self.home { slot } else { WORLD }
    }

    /// Of a static body.
    #[inline]
    pub fn static_pose(&self) -> WorldPose {
        if let Home::Static { pose, .. } = self.home { pose } else { WorldPose::default() }
    }
}

/// What a body that can move has besides its state in the solver.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MovingBody {
    /// As at the start of the step `moved_in`.
    pub previous_rotation: Quat,
    pub previous_center: DVec3,
    /// How far its velocity would have carried it in that step.
    pub expected_travel: Vec3,
    pub moved_in: u32,
    /// [`NONE`] in a free slot.
    pub body: u32,
    /// The head of its list of pairs.
    pub first_pair: u32,
    /// At least the reach of each collider, and at most the thickness of each solid one.
    pub reach: f32,
    pub thickness: f32,
    /// How far its surface can yet move before a collider may leave its box.
    pub clearance: f32,
    /// 1 or 0.
    pub bullet: u32,
    /// The head of its list of colliders, or [`NONE`].
    pub first_collider: u32,
    /// How far its angular velocity would have turned it in the step `moved_in`, as a rotation vector.
    pub expected_turn: Vec3,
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
    /// The solver's bodies, by slot.
    #[inline]
    pub(super) fn motion(&self) -> &Bodies {
        self.flat.solver.bodies()
    }

    #[inline]
    pub(super) fn slot(&self, body: u32) -> u32 {
        self.bodies[body as usize].slot()
    }

    pub(super) fn mobility(&self, slot: u32) -> Mobility {
        match slot {
            WORLD => Mobility::Static,
            _ if self.motion().is_dynamic(slot) => Mobility::Dynamic,
            _ => Mobility::Kinematic,
        }
    }

    pub fn mobility_of(&self, body: u32) -> Mobility {
        self.mobility(self.slot(body))
    }

    pub fn insert_body(&mut self, body: u32, params: &BodyParams, pose: WorldPose, asleep: bool) {
        let home = self.make_home(body, params, pose, NONE, !asleep);
        self.bodies.set(body as usize, BodyEntry { home, local_center: params.local_center, first_joint: 0 });
        self.place_constraints(body);
    }

    /// Gives a body that can move a slot in the solver.
    fn make_home(&mut self, body: u32, params: &BodyParams, pose: WorldPose, first_collider: u32, awake: bool) -> Home {
        if params.mobility == Mobility::Static {
            return Home::Static { pose, first_collider };
        }
        let (solver, center) = (&mut self.flat.solver, center_at(pose, params.local_center));
        let slot = solver.add_body(center, pose.rotation);
        solver.set_properties(slot, params.mobility == Mobility::Dynamic, &params.properties);
        solver.set_body_awake(slot, awake);
        let mover = MovingBody {
            previous_rotation: pose.rotation,
            previous_center: center,
            body,
            first_collider,
            thickness: f32::MAX,
            bullet: params.bullet.into(),
            ..MovingBody::zeroed()
        };
        put(&mut self.flat.moving_bodies, slot, mover);
        if !awake {
            self.toggle_in_sleepers_hash(slot);
        }
        Home::Slot(slot)
    }

    fn release_slot(&mut self, slot: u32) {
        if slot != WORLD {
            if !self.motion().awake().contains(slot) {
                self.toggle_in_sleepers_hash(slot);
            }
            self.forget_target(slot);
            self.flat.bounds.set_outdated(slot, false);
            self.flat.sleep.forget(slot);
            self.flat.solver.remove_body(slot);
            self.flat.moving_bodies[slot as usize].body = NONE;
        }
    }

    /// Its colliders and joints must be gone, and with them all that it could wake.
    pub fn remove_body(&mut self, body: u32) {
        self.release_slot(self.slot(body));
        self.bodies[body as usize] = BodyEntry::default();
        self.place_constraints(body);
    }

    /// Keeps its pose and the velocities of its points, and wakes it.
    pub fn update_body(&mut self, body: u32, params: &BodyParams) {
        let (before, pose, (linear, angular)) = (self.bodies[body as usize], self.pose(body), self.velocity(body));
        let retyped = params.mobility != self.mobility(before.slot());
        let shifted = params.local_center != before.local_center;
        self.wake(body);
        self.bodies[body as usize].local_center = params.local_center;
        if retyped {
            self.wake_around_body(body);
            self.orphan_touches(body);
            self.detach_joints(body);
            let first_collider = self.first_collider(body);
            self.release_slot(before.slot());
            self.bodies[body as usize].home = self.make_home(body, params, pose, first_collider, true);
        }
        let slot = self.slot(body);
        if slot != WORLD {
            let (solver, mover) = (&mut self.flat.solver, &mut self.flat.moving_bodies[slot as usize]);
            let shift = params.local_center - before.local_center;
            if shifted && !retyped {
                solver.set_pose(slot, center_at(pose, params.local_center), pose.rotation);
                mover.previous_center += math::rotate_f64(mover.previous_rotation, shift.as_dvec3());
            }
            mover.bullet = params.bullet.into();
            solver.set_properties(slot, params.mobility == Mobility::Dynamic, &params.properties);
            solver.set_velocity(slot, linear + angular.cross(math::rotate(pose.rotation, shift)), angular);
            if shifted {
                self.forget_target(slot);
            }
        }
        if retyped || (shifted && slot != WORLD) {
            self.refresh_colliders(body, retyped);
            self.place_joints(body);
            self.place_constraints(body);
        }
    }

    #[inline]
    pub fn pose(&self, body: u32) -> WorldPose {
        let entry = &self.bodies[body as usize];
        match entry.slot() {
            WORLD => entry.static_pose(),
            slot => origin_pose(self.motion().center(slot), self.motion().rotation(slot), entry.local_center),
        }
    }

    /// Before the last step, or now if that step did not move it or it has been teleported since.
    #[inline]
    pub fn previous_pose(&self, body: u32) -> WorldPose {
        let entry = &self.bodies[body as usize];
        match self.flat.moving_bodies.get(entry.slot() as usize) {
            Some(mover) if entry.slot() != WORLD && mover.moved_in == self.flat.steps => {
                origin_pose(mover.previous_center, mover.previous_rotation, entry.local_center)
            }
            _ => self.pose(body),
        }
    }

    pub fn center_of_mass(&self, body: u32) -> DVec3 {
        let entry = &self.bodies[body as usize];
        match entry.slot() {
            WORLD => center_at(entry.static_pose(), entry.local_center),
            slot => self.motion().center(slot),
        }
    }

    /// Linear, of the centre of mass, and angular.
    #[inline]
    pub fn velocity(&self, body: u32) -> (Vec3, Vec3) {
        self.motion().velocity(self.slot(body))
    }

    pub fn teleport(&mut self, body: u32, pose: WorldPose) {
        self.wake(body);
        self.wake_around_body(body);
        let (slot, local_center) = (self.slot(body), self.bodies[body as usize].local_center);
        if slot == WORLD {
            self.bodies[body as usize].home = Home::Static { pose, first_collider: self.first_collider(body) };
        } else {
            let (mover, center) = (&mut self.flat.moving_bodies[slot as usize], center_at(pose, local_center));
            (mover.previous_center, mover.previous_rotation) = (center, pose.rotation);
            self.flat.solver.set_pose(slot, center, pose.rotation);
            self.flat.targets.cancel(slot);
        }
        self.refresh_colliders(body, false);
        if slot == WORLD {
            self.wake_around_body(body);
            self.place_joints(body);
            self.place_constraints(body);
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
            self.flat.solver.set_velocity(slot, linear, angular);
            self.flat.bounds.set_outdated(slot, true);
        }
    }

    pub fn apply_impulse(&mut self, body: u32, linear: Vec3, angular: Vec3) {
        if let Some(slot) = self.wake_dynamic(body) {
            self.flat.solver.apply_impulse(slot, linear, angular);
            self.flat.bounds.set_outdated(slot, true);
        }
    }

    pub fn apply_force(&mut self, body: u32, force: Vec3, torque: Vec3) {
        if let Some(slot) = self.wake_dynamic(body) {
            self.flat.solver.apply_force(slot, force, torque);
        }
    }

    fn wake_dynamic(&mut self, body: u32) -> Option<u32> {
        let slot = Some(self.slot(body)).filter(|&slot| self.motion().is_dynamic(slot))?;
        self.wake(body);
        Some(slot)
    }

    /// A force on a dynamic body for the next step, which lets it fall asleep and stay so.
    pub fn apply_resting_force(&mut self, body: u32, force: Vec3, torque: Vec3) {
        let slot = self.slot(body);
        if !self.is_asleep(body) {
            self.flat.solver.apply_force(slot, force, torque);
        }
    }

    /// The speed along `direction` that a unit impulse along it gives a dynamic body's point `arm` from the centre of
    /// mass. This is the inverse of the effective mass there.
    pub fn inverse_mass_at(&self, body: u32, arm: Vec3, direction: Vec3) -> f32 {
        self.motion().inverse_mass_at(self.slot(body), arm, direction)
    }
}

//! Adding, changing and reading joints.

use bytemuck::{Pod, Zeroable};
use drystone_geom::math;
use drystone_solver::{IdSet, JointFrame, PlainState, Renumbering, WORLD};
use glam::{DVec3, Quat, Vec3};

use super::lists::{Cursor, LinkedLists};
use super::{JointParams, JointReading, NONE, Sim, WorldPose, put};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct JointEntry {
    /// Each frame in its body's, or in the world's.
    rotations: [Quat; 2],
    positions: [DVec3; 2],
    /// [`NONE`] is the world.
    bodies: [u32; 2],
    /// The world's index.
    joint: u32,
    unused: u32,
}

#[derive(Default, PlainState)]
pub(super) struct Joints {
    /// By the solver's id.
    entries: Vec<JointEntry>,
    /// The solver's id by the world's index, or 0.
    ids: Vec<u32>,
    /// A list for each body.
    lists: LinkedLists,
    /// The bodies that may have a joint to one which is not dynamic. A body stays in it until it has no joints.
    anchored: IdSet,
}

impl Joints {
    fn id(&self, joint: u32) -> Option<u32> {
        self.ids.get(joint as usize).copied().filter(|&id| id != 0)
    }

    /// Follows the solver's new ids, and calls `set_head` with each body whose list of joints now has another head.
    pub fn renumber(&mut self, joints: &Renumbering, mut set_head: impl FnMut(u32, u32)) {
        let Self { entries, ids, lists, anchored: _ } = self;
        joints.compact(entries);
        ids.iter_mut().for_each(|id| joints.update(id));
        lists.renumber(joints);
        for (entry, id) in entries.iter().zip(0..).skip(1) {
            for side in (0..2).filter(|&side| entry.bodies[side] != NONE) {
                lists.as_head(id, side).into_iter().for_each(|head| set_head(entry.bodies[side], head));
            }
        }
    }

    pub fn index_of(&self, id: u32) -> u32 {
        self.entries[id as usize].joint
    }
}

impl Sim {
    /// Adds a joint or changes it, and wakes its bodies.
    pub fn set_joint(&mut self, joint: u32, params: &JointParams) {
        let bodies = params.bodies.map(|body| body.unwrap_or(NONE));
        if self.flat.joints.id(joint).is_some_and(|id| self.flat.joints.entries[id as usize].bodies != bodies) {
            self.remove_joint(joint);
        }
        let joints = &mut self.flat.joints;
        let id = joints.id(joint).unwrap_or_else(|| {
            let id = self.flat.solver.add_joint();
            put(&mut joints.ids, joint, id);
            for side in (0..2).filter(|&side| bodies[side] != NONE) {
                let head = &mut self.bodies[bodies[side] as usize].first_joint;
                *head = joints.lists.link(*head, id, side);
            }
            id
        });
        let (rotations, positions) =
            (params.frames.map(|frame| frame.rotation), params.frames.map(|frame| frame.position));
        put(&mut joints.entries, id, JointEntry { rotations, positions, bodies, joint, unused: 0 });
        self.place_joint(id);
        self.flat.solver.configure_joint(id, &params.spec, [params.break_force, params.break_torque]);
    }

    /// Wakes its bodies.
    pub fn remove_joint(&mut self, joint: u32) {
        let Some(id) = self.flat.joints.id(joint) else { return };
        let bodies = self.flat.joints.entries[id as usize].bodies;
        self.joint_slots(id).into_iter().for_each(|slot| self.wake_if_dynamic(slot));
        for side in (0..2).filter(|&side| bodies[side] != NONE) {
            if let Some(head) = self.flat.joints.lists.unlink(id, side) {
                self.bodies[bodies[side] as usize].first_joint = head;
                if Cursor(head).next(&self.flat.joints.lists).is_none() {
                    self.flat.joints.anchored.set(bodies[side], false);
                }
            }
        }
        self.flat.joints.ids[joint as usize] = 0;
        self.flat.solver.remove_joint(id);
    }

    fn joint_slots(&self, id: u32) -> [u32; 2] {
        self.flat.joints.entries[id as usize].bodies.map(|body| if body == NONE { WORLD } else { self.slot(body) })
    }

    fn world_frame(&self, id: u32, side: usize) -> WorldPose {
        let entry = &self.flat.joints.entries[id as usize];
        let body = if entry.bodies[side] == NONE { WorldPose::default() } else { self.pose(entry.bodies[side]) };
        let position = body.position + math::rotate_f64(body.rotation, entry.positions[side]);
        WorldPose { position, rotation: math::compose(body.rotation, entry.rotations[side]) }
    }

    /// Hands a joint's frames to the solver, and wakes it.
    fn place_joint(&mut self, id: u32) {
        let (entry, slots) = (self.flat.joints.entries[id as usize], self.joint_slots(id));
        let frames = [0, 1].map(|side| match slots[side] {
            WORLD => {
                let WorldPose { position, rotation } = self.world_frame(id, side);
                JointFrame { slot: WORLD, position, rotation }
            }
            slot => {
                let center = self.bodies[entry.bodies[side] as usize].local_center.as_dvec3();
                JointFrame { slot, position: entry.positions[side] - center, rotation: entry.rotations[side] }
            }
        });
        self.flat.solver.set_joint_frames(id, frames);
        for side in 0..2 {
            if entry.bodies[side] != NONE && !self.motion().is_dynamic(slots[1 - side]) {
                self.flat.joints.anchored.set(entry.bodies[side], true);
            }
        }
        slots.into_iter().for_each(|slot| self.wake_if_dynamic(slot));
        let has_work = slots.iter().any(|&slot| self.motion().is_dynamic(slot));
        self.flat.solver.set_joint_awake(id, has_work);
    }

    pub(super) fn for_each_joint(&mut self, body: u32, mut visit: impl FnMut(&mut Self, u32)) {
        let mut cursor = Cursor(self.bodies[body as usize].first_joint);
        while let Some((id, _)) = cursor.next(&self.flat.joints.lists) {
            visit(self, id);
        }
    }

    /// After a static body has moved, or any body has changed its kind or centre of mass.
    pub(super) fn place_joints(&mut self, body: u32) {
        self.for_each_joint(body, Self::place_joint);
    }

    pub(super) fn detach_joints(&mut self, body: u32) {
        self.for_each_joint(body, |sim, id| sim.flat.solver.detach_joint(id));
    }

    pub(super) fn set_joints_awake(&mut self, body: u32, awake: bool) {
        self.for_each_joint(body, |sim, id| sim.flat.solver.set_joint_awake(id, awake));
    }

    /// Visits the slot at the other end of each of a body's joints.
    pub(super) fn for_each_jointed_slot(&self, body: u32, mut visit: impl FnMut(u32)) {
        let mut cursor = Cursor(self.bodies[body as usize].first_joint);
        while let Some((id, side)) = cursor.next(&self.flat.joints.lists) {
            visit(self.joint_slots(id)[1 - side]);
        }
    }

    /// From a body's centre of mass to the point that it turns about: the slowest of that centre and the anchors that
    /// join it to bodies which are not dynamic.
    #[inline]
    pub(super) fn to_pivot(&self, slot: u32) -> Vec3 {
        let index = || self.flat.moving_bodies[slot as usize].body;
        if !self.motion().is_dynamic(slot) || !self.flat.joints.anchored.contains(index()) {
            return Vec3::ZERO;
        }
        let body = &self.bodies[index() as usize];
        let (mut cursor, mut slowest) = (Cursor(body.first_joint), Vec3::ZERO);
        while let Some((id, side)) = cursor.next(&self.flat.joints.lists) {
            let holder = self.joint_slots(id)[1 - side];
            if !self.motion().is_dynamic(holder) {
                let anchor = self.flat.joints.entries[id as usize].positions[side].as_vec3() - body.local_center;
                let (linear, angular) = self.motion().velocity(slot);
                let slip =
                    |arm: Vec3| (linear + angular.cross(arm) - self.motion().velocity(holder).0).length_squared();
                let arm = math::rotate(self.motion().rotation(slot), anchor);
                slowest = if slip(arm) < slip(slowest) { arm } else { slowest };
            }
        }
        slowest
    }

    /// In the world.
    pub fn joint_frames(&self, joint: u32) -> [WorldPose; 2] {
        self.flat.joints.id(joint).map_or_else(Default::default, |id| [0, 1].map(|side| self.world_frame(id, side)))
    }

    /// The angle of a joint that is a hinge, with its whole turns.
    pub fn hinge_angle(&self, joint: u32) -> Option<f32> {
        let (angles, axis) = self.flat.solver.joint_angles(self.flat.joints.id(joint)?);
        Some(angles[axis?])
    }

    /// Drops a joint's warm start.
    pub fn forget_joint_forces(&mut self, joint: u32) {
        self.flat.joints.id(joint).into_iter().for_each(|id| self.flat.solver.forget_joint_forces(id));
    }

    /// Has a hinge count the whole turns that bring its angle nearest to this one.
    pub fn wind_hinge(&mut self, joint: u32, angle: f32) {
        if let Some(id) = self.flat.joints.id(joint) {
            self.flat.solver.set_hinge_turns(id, angle);
        }
    }

    pub fn joint_reading(&self, joint: u32) -> JointReading {
        let Some(id) = self.flat.joints.id(joint) else { return JointReading::default() };
        let ([first, second], solver) = (self.joint_frames(joint), &self.flat.solver);
        let (force, torque) = solver.joint_wrench(id);
        JointReading { linear: first.to_local(&second).position, angular: solver.joint_angles(id).0, force, torque }
    }
}

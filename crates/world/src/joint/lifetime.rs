//! Adding and removing joints.

use drystone_geom::math;
use glam::{DVec3, Quat};

use super::{JointMut, JointRecord, JointRef};
use crate::desc::check;
use crate::handle::Handle;
use crate::sim::WorldPose;
use crate::state::State;
use crate::{Attachment, BodyId, BodyRef, Error, JointDesc, JointHandle, Space, World};

const ORIGIN: WorldPose = WorldPose { position: DVec3::ZERO, rotation: Quat::IDENTITY };

pub(crate) fn to_world(body: WorldPose, local: WorldPose) -> WorldPose {
    let position = body.position + math::rotate_f64(body.rotation, local.position);
    WorldPose { position, rotation: math::compose(body.rotation, local.rotation) }
}

pub(crate) fn to_local(body: WorldPose, world: WorldPose) -> WorldPose {
    let back = body.rotation.conjugate();
    WorldPose {
        position: math::rotate_f64(back, world.position - body.position),
        rotation: math::compose(back, world.rotation),
    }
}

impl State {
    pub fn pose_of_end(&self, body: Option<u32>) -> WorldPose {
        body.map_or(ORIGIN, |body| self.body_pose(body))
    }

    /// The bodies of two ends, and each end's frame in its body's.
    pub(super) fn resolve_ends(
        &self,
        ends: [&Attachment; 2],
        find: &dyn Fn(&Self, &BodyId) -> Result<u32, Error>,
    ) -> Result<([Option<u32>; 2], [WorldPose; 2]), Error> {
        let resolve = |end: &Attachment| {
            let body = end.body.as_ref().map(|id| find(self, id).map_err(|error| error.within("body"))).transpose()?;
            let position = check::position("position", end.position)?;
            Ok((body, WorldPose { position, rotation: check::rotation("rotation", end.rotation)? }))
        };
        let first = resolve(ends[0]).map_err(|error: Error| error.within("first"))?;
        let second = resolve(ends[1]).map_err(|error: Error| error.within("second"))?;
        let (bodies, given) = ([first.0, second.0], [first.1, second.1]);
        if bodies[0].is_some() && bodies[0] == bodies[1] {
            return Err(Error::invalid("second.body", "is the same as the first; a joint needs two bodies"));
        }

        let poses = bodies.map(|body| self.pose_of_end(body));
        let in_world = |end: usize| match ends[end].space {
            Space::Body => Some(to_world(poses[end], given[end])),
            Space::World => Some(given[end]),
            Space::Matched => None,
        };
        let meeting = WorldPose { position: poses[usize::from(bodies[1].is_some())].position, ..given[0] };
        let frames = [0, 1].map(|end| match ends[end].space {
            Space::Body => given[end],
            _ => to_local(poses[end], in_world(end).or(in_world(1 - end)).unwrap_or(meeting)),
        });
        Ok((bodies, frames))
    }

    /// Outside a [`WorldDesc`](crate::WorldDesc), only a handle names a body.
    pub fn find_by_handle(&self, id: &BodyId) -> Result<u32, Error> {
        match id {
            BodyId::Handle(handle) => self.find_body(*handle),
            _ => Err(Error::invalid("", "an index or a name works only within a WorldDesc; use the body's handle")),
        }
    }

    /// Removes a joint, and leaves its bodies asleep if they are.
    pub fn remove_joint_quietly(&mut self, joint: u32) {
        let sleepers = self.joints[joint].bodies.map(|body| body.filter(|&body| BodyRef::new(self, body).is_asleep()));
        self.collect_events();
        self.remove_joint(joint);
        sleepers.into_iter().flatten().for_each(|sleeper| self.sim.sleep(sleeper));
        // Nobody saw them wake and fall asleep again.
        self.sim.events_mut().clear();
    }
}

impl World {
    /// Adds a joint, and wakes its bodies.
    pub fn add_joint(&mut self, desc: JointDesc) -> Result<JointHandle, Error> {
        self.insert_joint(desc, &State::find_by_handle)
    }

    pub(crate) fn insert_joint(
        &mut self,
        desc: JointDesc,
        find: &dyn Fn(&State, &BodyId) -> Result<u32, Error>,
    ) -> Result<JointHandle, Error> {
        desc.validate()?;
        let state = &mut self.state;
        let (bodies, frames) = state.resolve_ends([&desc.first, &desc.second], find)?;
        let (hinge_angle, setup) = (desc.hinge_angle, self.sharing.joints.share(desc.into_setup()));
        let handle = state.joints.insert(JointRecord { setup, bodies, frames });
        for body in bodies.into_iter().flatten() {
            state.bodies[body].extras_mut().joints.insert(handle.slot());
        }
        state.insert_joint_into_sim(handle.slot());
        if let Some(angle) = hinge_angle {
            state.sim.wind_hinge(handle.slot(), angle);
        }
        self.warn_of_limits(handle.slot());
        Ok(handle)
    }

    /// Removes a joint, and wakes its bodies.
    pub fn remove_joint(&mut self, joint: JointHandle) -> Result<(), Error> {
        self.state.remove_joint(self.state.find_joint(joint)?);
        self.shrink_after_removals();
        Ok(())
    }

    /// A joint, for reading.
    pub fn joint(&self, joint: JointHandle) -> Result<JointRef<'_>, Error> {
        Ok(JointRef { state: &self.state, slot: self.state.find_joint(joint)? })
    }

    /// A joint, for changing.
    pub fn joint_mut(&mut self, joint: JointHandle) -> Result<JointMut<'_>, Error> {
        Ok(JointMut { slot: self.state.find_joint(joint)?, world: self })
    }

    /// All the joints, disabled and broken ones too, in the order of their handles' [`index`](JointHandle::index).
    pub fn joints(&self) -> impl Iterator<Item = JointRef<'_>> {
        self.state.joints.iter().map(|(slot, _)| JointRef { state: &self.state, slot })
    }

    /// The number of joints, disabled and broken ones too.
    pub fn joint_count(&self) -> usize {
        self.state.joints.len()
    }

    /// The first joint with this name. It looks at every joint, so keep the handle.
    pub fn joint_named(&self, name: &str) -> Option<JointHandle> {
        self.joints().find(|joint| joint.name() == Some(name)).map(|joint| joint.handle())
    }
}

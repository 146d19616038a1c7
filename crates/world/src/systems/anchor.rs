//! A frame on a body or in the world, as the record of a general constraint keeps it.

use drystone_solver::ConstraintEnd;

use super::FindBody;
use crate::desc::check;
use crate::handle::Handle;
use crate::hash::StateHash;
use crate::joint::{to_local, to_world};
use crate::sim::WorldPose;
use crate::state::State;
use crate::{Attachment, BodyHandle, BodyId, Error, Space};

#[derive(Clone, Copy, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub(super) struct Anchor {
    pub body: Option<BodyHandle>,
    /// In the body's frame.
    pub frame: WorldPose,
}

impl Anchor {
    /// An end that is to be matched with another is at its body's origin.
    pub fn resolve(state: &State, end: &Attachment, find: FindBody<'_>) -> Result<Self, Error> {
        let body = end.body.as_ref().map(|id| find(state, id).map_err(|error| error.within("body"))).transpose()?;
        let (position, rotation) =
            (check::position("position", end.position)?, check::rotation("rotation", end.rotation)?);
        let given = WorldPose { position, rotation };
        let frame = if end.space == Space::World { to_local(state.pose_of_end(body), given) } else { given };
        check::position("position", frame.position)?;
        Ok(Self { body: body.map(|slot| state.bodies.handle(slot)), frame })
    }

    /// For one that comes from a snapshot's bytes.
    #[cfg(feature = "serde")]
    pub fn check(&self, state: &State) -> Result<(), Error> {
        self.body.map(|body| state.find_body(body)).transpose()?;
        crate::format::snapshot::check_pose(self.frame).map(drop)
    }

    pub fn end(&self) -> ConstraintEnd {
        ConstraintEnd {
            body: self.body.map(Handle::slot),
            position: self.frame.position,
            rotation: self.frame.rotation,
        }
    }

    pub fn in_world(&self, state: &State) -> WorldPose {
        to_world(state.pose_of_end(self.body.map(Handle::slot)), self.frame)
    }

    pub fn attachment(&self, name: &dyn Fn(BodyHandle) -> BodyId) -> Attachment {
        let WorldPose { position, rotation } = self.frame;
        Attachment { body: self.body.map(name), position, rotation, space: Space::Body }
    }
}

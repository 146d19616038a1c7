//! All of a world that a snapshot rewinds: what users set, and the simulation that it resolves to.
//!
//! The methods on [`State`] take slots and values that are already checked, and keep the simulation in step with
//! the records. Whatever is disabled has a record and is not in the simulation.

mod sharing;
mod slots;

pub(crate) use sharing::Sharing;
#[cfg(feature = "serde")]
pub(crate) use slots::SavedSlots;
pub(crate) use slots::Slots;

use crate::body::BodyRecord;
use crate::collider::ColliderRecord;
use crate::hash::StateHash;
use crate::joint::JointRecord;
use crate::sim::Sim;
use crate::systems::Systems;
use crate::{BodyHandle, ColliderHandle, Error, Event, JointHandle, Settings};

#[derive(Default)]
pub(crate) struct State {
    pub settings: Settings,
    pub clock: Clock,
    pub bodies: Slots<BodyHandle, BodyRecord>,
    pub colliders: Slots<ColliderHandle, ColliderRecord>,
    pub joints: Slots<JointHandle, JointRecord>,
    pub systems: Systems,
    pub sim: Sim,
    /// Events that edits have caused, which the next step delivers.
    pub pending: Vec<Event>,
}

#[derive(Clone, Copy, Debug, PartialEq, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub(crate) struct Clock {
    pub steps: u64,
    /// The seconds that no step has covered yet.
    pub accumulator: f64,
    /// Where interpolated poses lie between the last two steps.
    #[state_hash(skip)]
    pub fraction: f32,
}

impl Default for Clock {
    fn default() -> Self {
        Self { steps: 0, accumulator: 0.0, fraction: 1.0 }
    }
}

impl Clone for State {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { settings, clock, bodies, colliders, joints, systems, sim, pending } = source;
        (self.settings, self.clock) = (*settings, *clock);
        (self.bodies, self.colliders, self.joints) = (bodies.clone(), colliders.clone(), joints.clone());
        self.systems.copy_from(systems);
        self.sim.clone_from(sim);
        self.pending.clone_from(pending);
    }
}

impl State {
    #[inline]
    pub fn find_body(&self, handle: BodyHandle) -> Result<u32, Error> {
        self.bodies.find(handle).ok_or(Error::StaleBody(handle))
    }

    pub fn find_collider(&self, handle: ColliderHandle) -> Result<u32, Error> {
        self.colliders.find(handle).ok_or(Error::StaleCollider(handle))
    }

    pub fn find_joint(&self, handle: JointHandle) -> Result<u32, Error> {
        self.joints.find(handle).ok_or(Error::StaleJoint(handle))
    }
}

//! Bodies: their records, their mass, and the views that read and change them.
//!
//! Each field of a [`BodyDesc`] has one home in a world, where it is read and written:
//!
//! | Fields | Home |
//! |---|---|
//! | position, rotation, velocities, asleep | the simulation, or [`Extras::disabled_motion`] while the body is disabled |
//! | enabled | whether there is an [`Extras::disabled_motion`] |
//! | name, scale, user data, colliders | the [`BodyRecord`] |
//! | all others, and so any new one | [`BodyRecord::setup`], which like bodies share |
//!
//! The mass in the record, and the parameters that the simulation is given, are worked out from these.

mod configure;
mod lifetime;
mod mass;
mod motion;
mod read;
mod split;
mod write;

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
pub use lifetime::Wake;
pub(crate) use mass::ParamsAndMass;
pub use read::BodyRef;
pub(crate) use read::single;
use smallvec::SmallVec;
pub use write::BodyMut;

use crate::desc::check;
use crate::hash::StateHash;
use crate::sim::WorldPose;
use crate::state::State;
use crate::{BodyDesc, BodyKind, Error};

/// Kept small, since scenery has very many.
#[derive(Clone)]
pub(crate) struct BodyRecord {
    /// Its descriptor with all that differs from body to body blanked, so that like bodies share one.
    pub setup: Arc<BodyDesc>,
    pub colliders: SmallVec<[u32; 2]>,
    pub scale: Vec3,
    /// As last weighed. Infinite unless it is dynamic.
    pub mass: f32,
    pub user_data: u64,
    /// Read it with [`extras`](Self::extras).
    pub extras: Option<Arc<Extras>>,
}

/// What most bodies lack.
#[derive(Clone, Default, StateHash)]
pub(crate) struct Extras {
    #[state_hash(skip)]
    pub name: Option<String>,
    pub joints: BTreeSet<u32>,
    /// The bodies that it never collides with.
    pub excluded: BTreeSet<u32>,
    /// Its motion while it is disabled, and so not in the simulation.
    pub disabled_motion: Option<Box<Motion>>,
}

#[derive(Clone, Copy, StateHash)]
pub(crate) struct Motion {
    pub pose: WorldPose,
    pub linear: Vec3,
    pub angular: Vec3,
}

#[cfg(feature = "serde")]
impl Motion {
    pub fn at_rest(pose: WorldPose) -> Self {
        Self { pose, linear: Vec3::ZERO, angular: Vec3::ZERO }
    }
}

impl BodyRecord {
    /// With no colliders, and not yet weighed.
    pub fn new(setup: Arc<BodyDesc>, scale: Vec3, name: Option<String>, user_data: u64) -> Self {
        let extras = name.is_some().then(|| Arc::new(Extras { name, ..Extras::default() }));
        Self { setup, colliders: SmallVec::new(), scale, mass: 0.0, user_data, extras }
    }

    pub fn extras_mut(&mut self) -> &mut Extras {
        Arc::make_mut(self.extras.get_or_insert_default())
    }

    #[inline]
    pub fn extras(&self) -> &Extras {
        static NONE: Extras =
            Extras { name: None, joints: BTreeSet::new(), excluded: BTreeSet::new(), disabled_motion: None };
        self.extras.as_deref().unwrap_or(&NONE)
    }

    pub fn name(&self) -> Option<&str> {
        self.extras().name.as_deref()
    }

    pub fn joints(&self) -> impl Iterator<Item = u32> {
        self.extras().joints.iter().copied()
    }

    pub fn excluded(&self) -> impl Iterator<Item = u32> {
        self.extras().excluded.iter().copied()
    }

    pub fn excludes(&self, other: u32) -> bool {
        self.extras().excluded.contains(&other)
    }

    #[inline]
    pub fn disabled_motion(&self) -> Option<&Motion> {
        self.extras().disabled_motion.as_deref()
    }

    #[inline]
    pub fn is_enabled(&self) -> bool {
        self.disabled_motion().is_none()
    }

    pub fn is_dynamic(&self) -> bool {
        self.setup.kind == BodyKind::Dynamic
    }
}

impl BodyDesc {
    /// The part of it that [`BodyRecord::setup`] holds. The fields that are blanked here have their home elsewhere, and
    /// any other field has it there.
    pub(crate) fn to_setup(&self) -> Self {
        Self {
            name: None,
            shape: None,
            colliders: Vec::new(),
            position: DVec3::ZERO,
            rotation: Quat::IDENTITY,
            scale: Vec3::ONE,
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            weighed_from: self.weighed_from.clone(),
            enabled: true,
            asleep: false,
            user_data: 0,
            ..*self
        }
    }
}

/// The setup of a descriptor that a user gave, whose rotation need not be of length 1.
pub(crate) fn setup_of(desc: &BodyDesc) -> Result<BodyDesc, Error> {
    Ok(BodyDesc { inertia_rotation: check::rotation("inertiaRotation", desc.inertia_rotation)?, ..desc.to_setup() })
}

impl State {
    #[inline]
    pub fn body_pose(&self, body: u32) -> WorldPose {
        self.bodies[body].disabled_motion().map_or_else(|| self.sim.pose(body), |motion| motion.pose)
    }

    /// Linear, of the centre of mass, and angular.
    pub fn body_velocity(&self, body: u32) -> (Vec3, Vec3) {
        self.bodies[body]
            .disabled_motion()
            .map(|motion| (motion.linear, motion.angular))
            .or_else(|| self.controlled_velocity(body))
            .unwrap_or_else(|| self.sim.velocity(body))
    }
}

//! Bodies: their records, their mass, and the views that read and change them.

mod configure;
mod lifetime;
mod motion;
mod read;
mod weigh;
mod write;

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
pub use lifetime::Wake;
pub use read::BodyRef;
pub(crate) use read::single;
use smallvec::SmallVec;
pub(crate) use weigh::Weighing;
pub use write::BodyMut;

use crate::desc::check;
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
    extras: Option<Arc<Extras>>,
}

/// What most bodies lack.
#[derive(Clone, Default)]
pub(crate) struct Extras {
    pub name: Option<String>,
    pub joints: BTreeSet<u32>,
    /// The bodies that it never collides with.
    pub excluded: BTreeSet<u32>,
    /// Its motion while it is disabled, and so not in the simulation.
    pub parked: Option<Box<Motion>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Motion {
    pub pose: WorldPose,
    pub linear: Vec3,
    pub angular: Vec3,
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

    pub fn name(&self) -> Option<&str> {
        self.extras.as_ref()?.name.as_deref()
    }

    pub fn joints(&self) -> impl Iterator<Item = u32> {
        self.extras.iter().flat_map(|extras| extras.joints.iter().copied())
    }

    pub fn excluded(&self) -> impl Iterator<Item = u32> {
        self.extras.iter().flat_map(|extras| extras.excluded.iter().copied())
    }

    pub fn excludes(&self, other: u32) -> bool {
        self.extras.as_ref().is_some_and(|extras| extras.excluded.contains(&other))
    }

    #[inline]
    pub fn parked(&self) -> Option<&Motion> {
        self.extras.as_ref()?.parked.as_deref()
    }

    #[inline]
    pub fn is_enabled(&self) -> bool {
        self.parked().is_none()
    }

    pub fn is_dynamic(&self) -> bool {
        self.setup.kind == BodyKind::Dynamic
    }
}

/// The part of a descriptor that [`BodyRecord::setup`] holds.
pub(crate) fn setup_of(desc: &BodyDesc) -> Result<BodyDesc, Error> {
    Ok(BodyDesc {
        name: None,
        shape: None,
        colliders: Vec::new(),
        position: DVec3::ZERO,
        rotation: Quat::IDENTITY,
        scale: Vec3::ONE,
        velocity: Vec3::ZERO,
        angular_velocity: Vec3::ZERO,
        inertia_rotation: check::rotation("inertiaRotation", desc.inertia_rotation)?,
        weighed_from: desc.weighed_from.clone(),
        enabled: true,
        asleep: false,
        user_data: 0,
        ..*desc
    })
}

impl State {
    #[inline]
    pub fn body_pose(&self, body: u32) -> WorldPose {
        self.bodies[body].parked().map_or_else(|| self.sim.pose(body), |motion| motion.pose)
    }

    /// Linear, of the centre of mass, and angular.
    pub fn body_velocity(&self, body: u32) -> (Vec3, Vec3) {
        self.bodies[body].parked().map_or_else(|| self.sim.velocity(body), |motion| (motion.linear, motion.angular))
    }
}

//! What the sections hold, apart from those of the systems, which are their own state.
//!
//! These names are the format, so none may change. A new field gets `#[serde(default)]`, which is how earlier bytes
//! then read. Descriptors are stored as their JSON, so a new field of a descriptor needs nothing here.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::level::LevelShape;
use super::{SectionReader, SectionWriter};
use crate::sim::{NextStep, Touch, WorldPose};
use crate::state::{Clock, SavedSlots};
use crate::systems::Systems;
use crate::{DynamicMeshStrategy, Error, Event, Shape};

/// All that a user can observe of a world. Nothing in it is checked yet.
#[derive(Default)]
pub(super) struct Records {
    /// As JSON.
    pub settings: String,
    pub clock: Clock,
    pub bodies: Section<SavedBody>,
    pub shapes: Vec<SavedShape>,
    pub colliders: Section<SavedCollider>,
    pub joints: Section<SavedJoint>,
    /// Those that edits have caused, and that the next step delivers.
    pub events: Vec<Event>,
    /// The contacts, and the overlaps of sensors, that have begun and not ended.
    pub touches: [Vec<Touch>; 2],
    pub systems: Systems,
}

impl Records {
    pub fn write(&self, out: &mut SectionWriter) {
        let Self { settings, clock, bodies, shapes, colliders, joints, events, touches, systems } = self;
        out.value("settings", settings);
        out.value("clock", clock);
        out.value("bodies", bodies);
        out.value("shapes", shapes);
        out.value("colliders", colliders);
        out.value("joints", joints);
        out.value("events", events);
        out.value("touches", touches);
        systems.save(out);
    }

    pub fn read(input: &mut SectionReader<'_>) -> Result<Self, Error> {
        Ok(Self {
            settings: input.value("settings")?,
            clock: input.value("clock")?,
            bodies: input.value("bodies")?,
            shapes: input.value("shapes")?,
            colliders: input.value("colliders")?,
            joints: input.value("joints")?,
            events: input.value("events")?,
            touches: input.value("touches")?,
            systems: Systems::load(input)?,
        })
    }
}

/// The bodies, the colliders or the joints.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Section<T> {
    /// The descriptors that the records share, as JSON. A record's `setup` is an index into these.
    pub setups: Vec<String>,
    pub slots: SavedSlots<T>,
}

impl<T> Default for Section<T> {
    fn default() -> Self {
        Self { setups: Vec::new(), slots: SavedSlots::default() }
    }
}

/// What most static bodies lack is left out, since there are very many of those.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedBody {
    pub setup: u32,
    pub colliders: SmallVec<[u32; 2]>,
    pub pose: WorldPose,
    /// Linear and angular.
    #[serde(default, skip_serializing_if = "is_default")]
    pub velocity: Option<[Vec3; 2]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scale: Option<Vec3>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub user_data: u64,
    /// The bodies in lower slots that it never collides with.
    #[serde(default, skip_serializing_if = "is_default")]
    pub excluded: Vec<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub disabled: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub asleep: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_step: Option<Box<NextStep>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedShape {
    /// As JSON, unless the shape comes from the level.
    pub desc: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from_level: Option<LevelShape>,
    /// Set if the user gave the shape with hulls in place of its meshes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hulls: Option<SavedHulls>,
    /// The keys by which the solver's caches know a compound's parts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub part_keys: Vec<u32>,
}

/// What stands in for each mesh of a shape.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum SavedHulls {
    Convex,
    Decompose,
}

impl SavedHulls {
    pub fn of(shape: &Shape) -> Option<Self> {
        let is_decomposed = shape.mesh_strategy()? == DynamicMeshStrategy::Decompose;
        Some(if is_decomposed { Self::Decompose } else { Self::Convex })
    }

    pub fn strategy(self) -> DynamicMeshStrategy {
        match self {
            Self::Convex => DynamicMeshStrategy::Convex,
            Self::Decompose => DynamicMeshStrategy::Decompose,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedCollider {
    pub setup: u32,
    /// An index into the shapes.
    pub shape: u32,
    /// Of the shape once it is fitted to its body.
    #[serde(default, skip_serializing_if = "is_default")]
    pub part_keys: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedJoint {
    pub setup: u32,
    pub bodies: [Option<u32>; 2],
    pub frames: [WorldPose; 2],
    /// With its whole turns.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hinge_angle: Option<f32>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

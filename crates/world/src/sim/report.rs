//! What the simulation tells the world.

use glam::{DVec3, Vec3};

/// Two colliders in touch, and the keys of their parts that met first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
#[repr(C)]
pub(crate) struct Touch {
    pub colliders: [u32; 2],
    pub parts: [u32; 2],
    /// Of the first collider. The second is dynamic when a touch begins, and so has no triangles.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "TriangleId::is_none"))]
    pub triangle: TriangleId,
}

/// The id of a triangle of a mesh or a heightfield, or none, as plain data. It is what a contact keeps as its label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
#[repr(transparent)]
pub(crate) struct TriangleId(pub(super) u32);

impl TriangleId {
    pub fn new(id: Option<u32>) -> Self {
        Self(id.unwrap_or(super::NONE))
    }

    pub fn get(self) -> Option<u32> {
        (!self.is_none()).then_some(self.0)
    }

    pub fn is_none(&self) -> bool {
        self.0 == super::NONE
    }
}

impl Default for TriangleId {
    fn default() -> Self {
        Self::new(None)
    }
}

/// How two colliders met.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Impact {
    pub touch: Touch,
    pub point: DVec3,
    /// From the first collider to the second.
    pub normal: Vec3,
    /// In m/s.
    pub approach_speed: f32,
    /// In N·s.
    pub impulse: f32,
    pub material: Option<u8>,
}

/// Something that happened. Bodies, colliders and joints are named by the world's indices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SimEvent {
    Begin(Impact),
    Hit(Impact),
    /// Has the colliders in the order of its `Begin`.
    End(Touch),
    Enter {
        sensor: u32,
        other: u32,
    },
    Exit {
        sensor: u32,
        other: u32,
    },
    Sleep(u32),
    Wake(u32),
    /// The joint went over a threshold. The world must remove it from the simulation.
    JointBroke(u32),
    /// A speed cap acted on the body.
    SpeedCapped(u32),
    /// The body's step was not finite, so it kept its pose. The world must remove it from the simulation.
    NotFinite(u32),
}

/// One area of contact, as of the last step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ContactReading {
    pub touch: Touch,
    pub material: Option<u8>,
    /// From the first collider to the second.
    pub normal: Vec3,
    pub point_count: usize,
    pub points: [DVec3; 4],
    pub separations: [f32; 4],
    /// On the second collider, in newtons: the normal part is the mean over the step.
    pub force: Vec3,
}

/// An area of contact that is about to be solved, for the hook to change.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HookedContact {
    pub touch: Touch,
    pub material: Option<u8>,
    /// From the first collider to the second.
    pub normal: Vec3,
    /// The deepest point.
    pub point: DVec3,
    pub separation: f32,
    /// Of the second body, less the first's, at the point.
    pub relative_velocity: Vec3,
    pub enabled: bool,
    pub friction: f32,
    pub restitution: f32,
    /// The velocity of the second collider along the first that friction aims for.
    pub surface_velocity: Vec3,
}

/// Runs on the calling thread, in a fixed order.
pub(crate) type Hook<'a> = &'a mut dyn FnMut(&mut HookedContact);

/// What has been asked of a body for the next step.
#[cfg(feature = "serde")]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub(crate) struct NextStep {
    pub force: Vec3,
    pub torque: Vec3,
    pub target: Option<super::WorldPose>,
}

/// A joint's state, as of the last step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct JointReading {
    /// The second frame's origin along the first's axes.
    pub linear: Vec3,
    /// The twist about each of the first frame's axes. A hinge's counts whole turns.
    pub angular: Vec3,
    /// On the second body, in world axes, at and about its frame: the mean over the step.
    pub force: Vec3,
    pub torque: Vec3,
}

/// The stages of a step, in order.
pub(crate) const STAGES: [&str; 8] =
    ["bounds", "pairs", "stale", "manifolds", "solve", "continuous", "sleep", "events"];

/// The size of the last step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SimStatistics {
    /// For each of [`STAGES`]. Zero where the platform has no clock.
    pub seconds: [f32; STAGES.len()],
    pub awake_bodies: u32,
    pub pairs: u32,
    /// The pairs whose manifolds were computed.
    pub stale_pairs: u32,
    pub contacts: u32,
    pub joints: u32,
    pub islands: u32,
    /// The most substeps that an island took.
    pub most_substeps: u32,
}

//! Ragdolls: a kit that makes bodies and joints from a skeleton, and drives those joints toward an animation.
//!
//! The bodies and joints are ordinary ones. A ragdoll only remembers which they are, and the pose that it is to follow.

mod build;
mod desc;
mod follow;
mod pose;
mod system;

pub use desc::{Bone, RagdollDesc};
pub use follow::RagdollMut;
use glam::{DVec3, Quat};
pub(crate) use system::SavedRagdoll;

use super::objects::objects;
use crate::hash::StateHash;
use crate::sim::WorldPose;
use crate::{BodyHandle, JointHandle};

drystone_shapes::json_object! {
    #[json(expecting = "a ragdoll's bone", default = Self::default())]
    /// What a ragdoll knows of a bone besides its body and joint.
    #[derive(Clone, Copy, Debug, Default, PartialEq, StateHash)]
    pub(crate) struct Muscle {
        /// The root is its own.
        parent: u32,
        /// The bone's origin in its parent's frame.
        offset: DVec3,
        /// At a strength of 1, in N·m.
        torque: f32,
        /// Multiplies the ragdoll's.
        strength: f32,
        /// In its parent, in the pose that was given before the last and in the last.
        rotations: [Quat; 2],
    }
}

drystone_shapes::json_object! {
    #[json(expecting = "a ragdoll's animation", default = Self::default())]
    /// What holds for a whole ragdoll.
    #[derive(Clone, Copy, Debug, Default, PartialEq, StateHash)]
    pub(crate) struct Animation {
        strength: f32,
        root_strength: f32,
        joint_friction: f32,
        /// The force that holds the root at a strength of 1, in N, and the size of the skeleton in metres.
        root_force: f32,
        size: f32,
        /// The root's position in the two poses.
        positions: [DVec3; 2],
        /// The seconds from one pose to the other, and those that steps have covered. With 0 for the first, it holds still.
        seconds: f32,
        elapsed: f32,
        /// Whether the joints have all that the next step needs.
        is_settled: bool,
    }
}

#[derive(Clone, Copy, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
struct Limb {
    /// Either goes stale if the user removes it. The root's joint holds it in the world.
    body: BodyHandle,
    joint: JointHandle,
    muscle: Muscle,
}

#[derive(Clone, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
struct Ragdoll {
    limbs: Vec<Limb>,
    animation: Animation,
}

objects!("a ragdoll": Ragdolls { ragdolls: Ragdoll }, RagdollHandle, RagdollRef, StaleRagdoll, ragdoll, ragdolls);

impl Ragdoll {
    /// A bone's pose in its parent, or the root's in the world, at a fraction of the way between the two poses.
    fn target(&self, bone: usize, fraction: f32) -> WorldPose {
        let (Muscle { offset, rotations: [from, to], .. }, [start, end]) =
            (self.limbs[bone].muscle, self.animation.positions);
        let rotation = if fraction >= 1.0 { to } else { drystone_geom::math::blend(from, to, fraction) };
        WorldPose {
            position: if bone == 0 { end + (start - end) * f64::from(1.0 - fraction) } else { offset },
            rotation,
        }
    }

    /// Replaces `poses` with every bone's target in the world.
    fn world_targets(&self, fraction: f32, poses: &mut Vec<WorldPose>) {
        poses.clear();
        for (bone, limb) in self.limbs.iter().enumerate() {
            let own = self.target(bone, fraction);
            let pose = if bone == 0 { own } else { crate::joint::to_world(poses[limb.muscle.parent as usize], own) };
            poses.push(WorldPose { rotation: drystone_geom::math::normalize(pose.rotation), ..pose });
        }
    }
}

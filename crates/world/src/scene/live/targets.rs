//! Kinematic bodies on their way to their nodes.

use std::collections::BTreeMap;

use drystone_geom::math;
use glam::{DVec3, Quat};

use crate::{BodyHandle, BodyMut, BodyRef, Error, World};

/// The pose to which a node has sent its kinematic body. As long as the body heads there or stays there, its pose is not
/// written back to the node.
#[derive(Clone, Copy)]
pub(super) struct Target {
    position: DVec3,
    rotation: Quat,
}

impl Target {
    /// Whether the body is there. It leaves when it is given a velocity.
    pub(super) fn is_reached_by(&self, body: &BodyRef) -> bool {
        const TOLERANCE: f32 = 1e-4;
        body.position_f64().abs_diff_eq(self.position, TOLERANCE.into())
            && !rotations_differ(body.rotation(), self.rotation, TOLERANCE)
    }
}

/// Whether two rotations differ by more than `by` in a part of their quaternions.
pub(super) fn rotations_differ(first: Quat, second: Quat, by: f32) -> bool {
    let side = if math::dot(first, second) < 0.0 { -1.0 } else { 1.0 };
    first.to_array().iter().zip(second.to_array()).any(|(first, second)| (side * first - second).abs() > by)
}

/// The targets that no step has reached yet.
///
/// A world moves a body to its target in one step, but a node's move took a whole frame. At 30 frames a second a
/// platform would lurch in one step and stand still in the next, so the distance is divided among the frame's steps.
#[derive(Clone, Default)]
pub(in crate::scene) struct Targets {
    pending: BTreeMap<BodyHandle, Target>,
}

impl Targets {
    pub(super) fn send(&mut self, body: &mut BodyMut, position: DVec3, rotation: Quat) -> Result<Target, Error> {
        let target = Target { position, rotation };
        body.set_target_pose_f64(position, rotation)?;
        self.pending.insert(body.handle(), target);
        Ok(target)
    }

    pub(super) fn is_pending(&self, body: BodyHandle) -> bool {
        self.pending.contains_key(&body)
    }

    pub(super) fn cancel(&mut self, body: BodyHandle) {
        self.pending.remove(&body);
    }

    /// Aims each body at its share of the way for the next step. With one step left, that is all of it.
    pub(in crate::scene) fn set_step_targets(&mut self, world: &mut World, steps_left: u32) {
        let share = 1.0 / steps_left.max(1) as f32;
        self.pending.retain(|&body, target| {
            let Ok(mut body) = world.body_mut(body) else { return false };
            let (position, rotation) = match steps_left {
                0 | 1 => (target.position, target.rotation),
                _ => (
                    body.as_ref().position_f64().lerp(target.position, share.into()),
                    math::blend(body.rotation(), target.rotation, share),
                ),
            };
            // It may have been given another kind through the world.
            body.set_target_pose_f64(position, rotation).is_ok() && steps_left > 1
        });
    }
}

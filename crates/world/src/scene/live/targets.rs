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

/// A target that is due this little after a step's end, in steps, counts as due at it.
const DUE_TOLERANCE: f32 = 1e-3;

/// The targets that no step has reached yet.
///
/// A world moves a body to its target in one step, but a node's move took a frame, which need not be a whole number of
/// steps. So a target is due at the end of the frame, and each step goes its share of the way by time. A node that moves
/// steadily then gives its body that same speed at any frame rate.
#[derive(Clone, Default)]
pub(in crate::scene) struct Targets {
    /// Each with the number of steps until it is due, once an update has seen it.
    pending: BTreeMap<BodyHandle, (Target, Option<f32>)>,
}

impl Targets {
    pub(super) fn send(&mut self, body: &mut BodyMut, position: DVec3, rotation: Quat) -> Result<Target, Error> {
        let target = Target { position, rotation };
        body.set_target_pose_f64(position, rotation)?;
        self.pending.insert(body.handle(), (target, None));
        Ok(target)
    }

    pub(super) fn is_pending(&self, body: BodyHandle) -> bool {
        self.pending.contains_key(&body)
    }

    pub(super) fn cancel(&mut self, body: BodyHandle) {
        self.pending.remove(&body);
    }

    /// Makes the new targets due at the end of a frame, which is this many steps after the last step.
    pub(in crate::scene) fn begin_frame(&mut self, steps: f32) {
        self.pending.values_mut().for_each(|(_, due)| *due = due.or(Some(steps)));
    }

    /// Aims each body at its share of the way for the next step.
    pub(in crate::scene) fn set_step_targets(&mut self, world: &mut World) {
        self.pending.retain(|&body, (target, due)| {
            let Ok(mut body) = world.body_mut(body) else { return false };
            let steps = due.filter(|&steps| steps > 1.0 + DUE_TOLERANCE);
            let (position, rotation) = match steps {
                None => (target.position, target.rotation),
                Some(steps) => (
                    body.as_ref().position_f64().lerp(target.position, 1.0 / f64::from(steps)),
                    math::blend(body.rotation(), target.rotation, 1.0 / steps),
                ),
            };
            *due = steps.map(|steps| steps - 1.0);
            // It may have been given another kind through the world.
            body.set_target_pose_f64(position, rotation).is_ok() && steps.is_some()
        });
    }
}

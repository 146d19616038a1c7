//! Reading a ragdoll's pose, and putting it into one.

use drystone_geom::{Pose, math};
use glam::Vec3;

use super::{RagdollMut, RagdollRef};
use crate::body::single;
use crate::desc::check;
use crate::handle::Handle;
use crate::joint::{to_local, to_world};
use crate::sim::WorldPose;
use crate::{BodyHandle, BodyRef, Error, JointHandle};

/// A *pose* is a list with one [`Pose`] for each bone: the root's in the world, and each other's in its parent's frame, as
/// animations have them.
impl<'a> RagdollRef<'a> {
    /// Each bone's body. One that you have removed gives a stale handle.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = BodyHandle> + use<'a> {
        self.record().limbs.iter().map(|limb| limb.body)
    }

    /// Each bone's joint to its parent. The root's holds it in the world, and is disabled while that has no strength.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = JointHandle> + use<'a> {
        self.record().limbs.iter().map(|limb| limb.joint)
    }

    /// The place of the first bone whose body has this name.
    pub fn bone_named(&self, name: &str) -> Option<usize> {
        (0..self.bodies().len()).position(|bone| self.body(bone).is_some_and(|body| body.name() == Some(name)))
    }

    /// Its [`strength`](crate::RagdollDesc#structfield.strength).
    pub fn strength(&self) -> f32 {
        self.record().animation.strength
    }

    /// Its [`root_strength`](crate::RagdollDesc#structfield.root_strength).
    pub fn root_strength(&self) -> f32 {
        self.record().animation.root_strength
    }

    fn body(&self, bone: usize) -> Option<BodyRef<'a>> {
        self.state.bodies.find(self.record().limbs[bone].body).map(|slot| BodyRef::new(self.state, slot))
    }

    /// A bone's frame in the world, at a fraction of the last step. One that has no body hangs on its parent, at its target.
    pub(crate) fn frame_at(&self, bone: usize, fraction: f32) -> WorldPose {
        let ragdoll = self.record();
        match self.body(bone) {
            Some(body) => {
                WorldPose { position: body.position_at_f64(fraction), rotation: body.pose_at(fraction).rotation }
            }
            None if bone == 0 => ragdoll.target(0, 1.0),
            None => {
                to_world(self.frame_at(ragdoll.limbs[bone].muscle.parent as usize, fraction), ragdoll.target(bone, 1.0))
            }
        }
    }

    fn pose_at(self, fraction: f32) -> impl ExactSizeIterator<Item = Pose> + use<'a> {
        self.record().limbs.iter().enumerate().map(move |(bone, limb)| {
            let own = self.frame_at(bone, fraction);
            single(if bone == 0 { own } else { to_local(self.frame_at(limb.muscle.parent as usize, fraction), own) })
        })
    }

    /// The pose that it is in.
    pub fn pose(&self) -> impl ExactSizeIterator<Item = Pose> + use<'a> {
        self.pose_at(1.0)
    }

    /// The pose to draw it in, as for a body's [`interpolated_pose`](BodyRef::interpolated_pose).
    pub fn interpolated_pose(&self) -> impl ExactSizeIterator<Item = Pose> + use<'a> {
        self.pose_at(self.state.clock.fraction)
    }
}

/// Of a pose that is given, only the root's position counts. The other bones stay where their joints hold them.
impl RagdollMut<'_> {
    pub(super) fn check_pose(&self, field: &str, pose: &[Pose]) -> Result<(), Error> {
        let bones = self.as_ref().bodies().len();
        check::require(field, pose.len(), pose.len() == bones, format_args!("{bones} long, with one for each bone"))?;
        check::each(field, pose, |&one| check::pose(one).map(drop))
    }

    /// Makes a checked pose the later of the two that it follows, and the last one the earlier.
    pub(super) fn push_pose(&mut self, pose: &[Pose], seconds: f32) {
        let ragdoll = self.record_mut();
        for (limb, one) in ragdoll.limbs.iter_mut().zip(pose) {
            limb.muscle.rotations = [limb.muscle.rotations[1], check::rotation("", one.rotation).unwrap_or_default()];
        }
        let animation = &mut ragdoll.animation;
        animation.positions = [animation.positions[1], pose[0].position.as_dvec3()];
        (animation.seconds, animation.elapsed, animation.is_settled) = (seconds, 0.0, false);
    }

    /// Puts it into a pose at once, at rest. That is also the pose that it now follows.
    pub fn set_pose(&mut self, pose: &[Pose]) -> Result<(), Error> {
        self.check_pose("pose", pose)?;
        self.push_pose(pose, 0.0);
        self.teleport();
        Ok(())
    }

    /// Puts it into a pose at once, with the velocities that would have brought it there from another in some seconds. Use it
    /// with the last two frames of an animation, when a ragdoll takes a character's place.
    pub fn set_moving_pose(&mut self, earlier: &[Pose], pose: &[Pose], seconds: f32) -> Result<(), Error> {
        self.check_pose("earlier", earlier)?;
        self.check_pose("pose", pose)?;
        check::between("seconds", seconds, 1e-6, 1e6)?;
        self.push_pose(earlier, 0.0);
        self.push_pose(pose, seconds);
        self.record_mut().animation.elapsed = seconds;
        self.teleport();
        Ok(())
    }

    fn teleport(&mut self) {
        let (ragdoll, mut poses) = (self.as_ref().record().clone(), Vec::new());
        ragdoll.world_targets(1.0, &mut poses);
        for (limb, pose) in ragdoll.limbs.iter().zip(poses) {
            // A body that has been removed is passed over.
            let _ = self.world.body_mut(limb.body).and_then(|mut body| body.teleport_f64(pose.position, pose.rotation));
            if self.world.joint(limb.joint).is_ok() {
                self.world.state.sim.forget_joint_forces(limb.joint.slot());
            }
        }
        self.take_velocities();
    }

    /// Gives each body the velocity that the animation gives it. They are worked out from the root on, so they suit the joints.
    pub(super) fn take_velocities(&mut self) {
        let ragdoll = self.as_ref().record().clone();
        let mut motions: Vec<(WorldPose, [Vec3; 2])> = Vec::new();
        for (bone, limb) in ragdoll.limbs.iter().enumerate() {
            let (frame, [linear, angular]) = (self.as_ref().frame_at(bone, 1.0), ragdoll.target_velocity(bone));
            let motion @ [linear, angular] = match motions.get(limb.muscle.parent as usize) {
                None => [linear, angular],
                Some(&(parent, [carried, turning])) => [
                    carried + turning.cross((frame.position - parent.position).as_vec3()),
                    turning + math::rotate(parent.rotation, angular),
                ],
            };
            motions.push((frame, motion));
            if let Ok(mut body) = self.world.body_mut(limb.body) {
                let arm = (body.as_ref().center_of_mass_f64() - frame.position).as_vec3();
                let _ = body.set_velocity(linear + angular.cross(arm)).and(body.set_angular_velocity(angular));
            }
        }
    }
}

//! Following an animation.
//!
//! Each joint's drive aims at the bone's rotation in its parent, and at the rate at which that changes. With only the first
//! it would lag. A muscle is a spring that reaches its whole torque at a small angle, so one number sets its stiffness, its
//! damping and its cap.

use drystone_geom::Pose;
use drystone_geom::math::{self, Bounded};
use glam::Vec3;

use super::desc::check_strength;
use super::{Animation, Limb, Ragdoll, RagdollHandle, RagdollRef};
use crate::access::debug_as_handle;
use crate::desc::check;
use crate::handle::Handle;
use crate::sim::WorldPose;
use crate::{Attachment, BodyKind, Drive, Error, JointMut, RotationDrive, World};

/// A muscle gives its whole torque at this angle, in radians.
const MUSCLE_ANGLE: f32 = 0.08;
/// The root is held with the whole force at this fraction of the skeleton's size.
const ROOT_STRAY: f32 = 0.02;
/// The damping over the stiffness, in seconds, for a skeleton of 1 m. Like a pendulum's period, it grows with the root of the size.
const MUSCLE_LAG: f32 = 0.04;

/// A limp joint has its whole friction at this speed, in rad/s.
const FRICTION_CREEP: f32 = 1e-4;

/// A ragdoll in a world, for posing and driving.
pub struct RagdollMut<'a> {
    pub(super) world: &'a mut World,
    pub(super) slot: u32,
}

debug_as_handle!(RagdollMut);

impl Ragdoll {
    /// The rate at which a bone's target moves and turns: in its parent, or for the root in the world.
    pub(super) fn target_velocity(&self, bone: usize) -> [Vec3; 2] {
        let (Animation { positions: [start, end], seconds, .. }, [from, to]) =
            (self.animation, self.limbs[bone].muscle.rotations);
        let shift = if bone == 0 { (end - start).as_vec3() } else { Vec3::ZERO };
        let turn = math::to_rotation_vector(math::compose(to, from.conjugate()));
        if seconds > 0.0 { [shift / seconds, turn / seconds] } else { [Vec3::ZERO; 2] }
    }
}

impl RagdollMut<'_> {
    /// The same ragdoll, for reading.
    pub fn as_ref(&self) -> RagdollRef<'_> {
        RagdollRef { state: &self.world.state, slot: self.slot }
    }

    /// Its handle.
    pub fn handle(&self) -> RagdollHandle {
        self.as_ref().handle()
    }

    pub(super) fn record_mut(&mut self) -> &mut Ragdoll {
        &mut self.world.state.systems.ragdolls.slots[self.slot]
    }

    /// Gives it the next pose of an animation, which comes `seconds` after the last one that it was given. Its target moves
    /// there in that time, and then stays. Call it in each frame, before the world's `update`.
    pub fn follow(&mut self, pose: &[Pose], seconds: f32) -> Result<(), Error> {
        self.check_pose("pose", pose)?;
        self.push_pose(pose, check::between("seconds", seconds, 1e-6, 1e6)?);
        Ok(())
    }

    fn edit(&mut self, change: impl FnOnce(&mut Ragdoll)) {
        change(self.record_mut());
        self.record_mut().animation.is_settled = false;
    }

    /// Changes its [`strength`](crate::RagdollDesc#structfield.strength). At 1 it is about as strong as a person of its size.
    pub fn set_strength(&mut self, strength: f32) -> Result<(), Error> {
        check_strength("strength", strength).map(|_| self.edit(|ragdoll| ragdoll.animation.strength = strength))
    }

    /// Changes its [`root_strength`](crate::RagdollDesc#structfield.root_strength).
    pub fn set_root_strength(&mut self, strength: f32) -> Result<(), Error> {
        check_strength("rootStrength", strength)
            .map(|_| self.edit(|ragdoll| ragdoll.animation.root_strength = strength))
    }

    /// Changes what one bone's strength is multiplied by, which is 1 at first. At 0 that bone hangs limp.
    pub fn set_bone_strength(&mut self, bone: usize, strength: f32) -> Result<(), Error> {
        let bones = self.as_ref().bodies().len();
        check::require("bone", bone, bone < bones, format_args!("the place of one of its {bones} bones"))?;
        check_strength("strength", strength)
            .map(|_| self.edit(|ragdoll| ragdoll.limbs[bone].muscle.strength = strength))
    }

    /// Makes its bodies kinematic, so that they follow the animation exactly and nothing can push them, or dynamic again. They
    /// then go on with the animation's velocities.
    pub fn set_kinematic(&mut self, kinematic: bool) {
        let (kind, mut was_kinematic) = (if kinematic { BodyKind::Kinematic } else { BodyKind::Dynamic }, false);
        for body in self.as_ref().bodies().collect::<Vec<_>>() {
            if let Ok(mut body) = self.world.body_mut(body) {
                was_kinematic |= body.as_ref().kind() == BodyKind::Kinematic;
                // Only a shape that was swapped in for a bone's own can refuse, and that body then stays as it is.
                let _ = body.set_kind(kind);
            }
        }
        self.edit(|_| {});
        if was_kinematic && !kinematic {
            self.take_velocities();
        }
    }

    /// Lets go of its muscles and its root, and makes it dynamic. It goes on as it was moving.
    pub fn go_limp(&mut self) {
        self.edit(|ragdoll| (ragdoll.animation.strength, ragdoll.animation.root_strength) = (0.0, 0.0));
        self.set_kinematic(false);
    }

    /// Aims the joints and the kinematic bodies for the next step. `poses` is memory to work in.
    pub(super) fn aim(&mut self, poses: &mut Vec<WorldPose>) {
        let (step, substeps) = (self.world.state.settings.time_step, self.world.state.settings.substeps as f32);
        let animation = &mut self.record_mut().animation;
        // A frame may be a little short for its steps, so the motion lapses only half a step after its end.
        if animation.elapsed > animation.seconds + 0.5 * step {
            animation.seconds = 0.0;
        }
        animation.elapsed += step;
        animation.is_settled = animation.seconds == 0.0;
        let (animation, fraction) = (*animation, (animation.elapsed / animation.seconds).at_most(1.0));
        self.as_ref().record().world_targets(fraction, poses);
        // A target is fixed for the step, so it is taken at the mean of the times at which the substeps end.
        let early = 0.5 * step * (1.0 - 1.0 / substeps);
        for (bone, &pose) in poses.iter().enumerate() {
            let ragdoll = self.as_ref().record();
            let (limb, target, velocity @ [linear, angular]) =
                (ragdoll.limbs[bone], ragdoll.target(bone, fraction), ragdoll.target_velocity(bone));
            let target = WorldPose {
                position: target.position - (linear * early).as_dvec3(),
                rotation: math::compose(math::from_rotation_vector(angular * -early), target.rotation),
            };
            // What the user has removed, or what is out of any range, is passed over.
            if let Ok(mut body) = self.world.body_mut(limb.body)
                && body.as_ref().kind() == BodyKind::Kinematic
            {
                let _ = body.set_target_pose_f64(pose.position, pose.rotation);
            }
            let _ = self.world.joint_mut(limb.joint).and_then(|mut joint| match bone {
                0 => hold_root(&mut joint, &animation, &limb, target, velocity),
                _ => flex(&mut joint, &animation, &limb, target, angular),
            });
        }
    }
}

/// A drive with a muscle's gains and no target yet, unless it has no strength.
fn muscle(animation: &Animation, torque: f32) -> Option<RotationDrive> {
    let stiffness = torque / MUSCLE_ANGLE;
    (torque > 0.0)
        .then(|| RotationDrive::new(stiffness, stiffness * MUSCLE_LAG * animation.size.sqrt()).maximum_torque(torque))
}

fn hold_root(
    joint: &mut JointMut,
    animation: &Animation,
    limb: &Limb,
    target: WorldPose,
    [linear, angular]: [Vec3; 2],
) -> Result<(), Error> {
    let strength = animation.root_strength * limb.muscle.strength;
    if strength > 0.0 {
        let force = strength * animation.root_force;
        let stiffness = force / (ROOT_STRAY * animation.size);
        let pull = |axis: u8| {
            let drive = Drive::linear(axis).velocity_target(linear[axis.into()]).maximum_force(force);
            drive.stiffness(stiffness).damping(stiffness * MUSCLE_LAG * animation.size.sqrt())
        };
        joint.set_ends(Attachment::world_f64(target.position), (limb.body, Vec3::ZERO))?;
        joint.set_drives(&[0, 1, 2].map(pull))?;
        let turning = muscle(animation, strength * limb.muscle.torque);
        joint.set_rotation_drive(
            turning.map(|drive| drive.rotation_target(target.rotation).angular_velocity_target(angular)),
        )?;
    }
    joint.set_enabled(strength > 0.0);
    Ok(())
}

fn flex(
    joint: &mut JointMut,
    animation: &Animation,
    limb: &Limb,
    target: WorldPose,
    angular: Vec3,
) -> Result<(), Error> {
    let [first, second] = joint.world.state.joints[limb.joint.slot()].frames.map(|frame| frame.rotation);
    let (rotation, spin) = (
        math::compose(first.conjugate(), math::compose(target.rotation, second)),
        math::rotate(first.conjugate(), angular),
    );
    let (strength, friction) =
        (animation.strength * limb.muscle.strength, animation.joint_friction * limb.muscle.torque);
    let limp = || (friction > 0.0).then(|| RotationDrive::new(0.0, friction / FRICTION_CREEP).maximum_torque(friction));
    let aimed = |drive: RotationDrive| drive.rotation_target(rotation).angular_velocity_target(spin);
    let drive = muscle(animation, strength * limb.muscle.torque).map(aimed).or_else(limp);
    let is_hinge =
        joint.as_ref().limits().iter().any(|limit| limit.angular && limit.axes == [1, 2] && limit.maximum == 0.0);
    if !is_hinge {
        return joint.set_rotation_drive(drive);
    }
    let about_axis = |RotationDrive {
                          rotation_target: to,
                          angular_velocity_target: spin,
                          stiffness,
                          damping,
                          maximum_torque,
                          ..
                      }| {
        Drive::angular(0)
            .position_target(2.0 * libm::atan2f(to.x * to.w.signum(), to.w.abs()))
            .velocity_target(spin.x)
            .stiffness(stiffness)
            .damping(damping)
            .maximum_force(maximum_torque)
    };
    joint.set_drives(drive.map(about_axis).as_slice())
}

impl World {
    /// A ragdoll, for posing and driving.
    pub fn ragdoll_mut(&mut self, ragdoll: RagdollHandle) -> Result<RagdollMut<'_>, Error> {
        Ok(RagdollMut { slot: self.state.systems.ragdolls.find(ragdoll)?, world: self })
    }
}

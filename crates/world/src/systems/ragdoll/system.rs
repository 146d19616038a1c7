//! How ragdolls take part in the world's step and files.

use std::cell::LazyCell;

use super::desc::check_strength;
use super::{Animation, Limb, Muscle, Ragdoll, RagdollDesc, RagdollMut, Ragdolls};
use crate::desc::check;
use crate::handle::Handle;
use crate::sim::WorldPose;
use crate::state::State;
use crate::systems::objects::add_each;
use crate::systems::{FindBody, System};
use crate::{BodyHandle, BodyId, Error, JointHandle, World, WorldDesc};

drystone_shapes::json_object! {
    #[json(expecting = "a saved bone", default = Self::default())]
    /// A [`Limb`] in a world file. It lacks a body or a joint that has been removed.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub(crate) struct SavedLimb {
        body: Option<BodyId>,
        joint: Option<u32>,
        muscle: Muscle,
    }
}

drystone_shapes::json_object! {
    #[json(expecting = "a saved ragdoll", default = Self::default())]
    /// Which of a saved world's bodies and joints make up a ragdoll.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub(crate) struct SavedRagdoll {
        #[json(required)]
        bones: Vec<SavedLimb>,
        animation: Animation,
    }
}

impl Ragdoll {
    /// For one that comes from a file or from bytes.
    fn validate(&self) -> Result<(), Error> {
        check::length("bones", &self.limbs, 1, RagdollDesc::MAX_BONES)?;
        for (bone, Limb { muscle, .. }) in self.limbs.iter().enumerate() {
            let validate = || {
                check::require(
                    "parent",
                    muscle.parent,
                    (muscle.parent as usize) < bone.max(1),
                    "a bone that comes earlier in the list",
                )?;
                check::position("offset", muscle.offset)?;
                check::non_negative("torque", muscle.torque).and(check_strength("strength", muscle.strength))?;
                check::each("rotations", &muscle.rotations, |&rotation| check::rotation("", rotation).map(drop))
            };
            validate().map_err(|error| error.within(format_args!("bones[{bone}].muscle")))?;
        }
        let Animation {
            strength,
            root_strength,
            joint_friction,
            root_force,
            size,
            positions,
            seconds,
            elapsed,
            is_settled: _,
        } = self.animation;
        let validate = || {
            check_strength("strength", strength).and(check_strength("rootStrength", root_strength))?;
            check_strength("jointFriction", joint_friction)?;
            check::non_negative("rootForce", root_force).and(check::positive("size", size))?;
            check::non_negative("seconds", seconds).and(check::non_negative("elapsed", elapsed))?;
            check::each("positions", &positions, |&position| check::position("", position).map(drop))
        };
        validate().map_err(|error| error.within("animation"))
    }
}

#[derive(Default)]
pub(crate) struct Scratch {
    slots: Vec<u32>,
    poses: Vec<WorldPose>,
}

impl System for Ragdolls {
    type Scratch = Scratch;

    fn before_step(world: &mut World) {
        let Scratch { mut slots, mut poses } = std::mem::take(&mut world.scratch.ragdolls);
        let all = world.state.systems.ragdolls.slots.iter();
        slots.extend(all.filter(|(_, ragdoll)| !ragdoll.animation.is_settled).map(|(slot, _)| slot));
        slots.drain(..).for_each(|slot| RagdollMut { world, slot }.aim(&mut poses));
        world.scratch.ragdolls = Scratch { slots, poses };
    }

    #[cfg(feature = "serde")]
    fn check_loaded(state: &mut State) -> Result<(), Error> {
        state.systems.ragdolls.slots.iter().try_for_each(|(_, ragdoll)| ragdoll.validate())
    }

    fn add_to_desc(state: &State, desc: &mut WorldDesc, index_of: &dyn Fn(BodyHandle) -> BodyId) {
        let joints = LazyCell::new(|| state.joints.iter().map(|(slot, _)| slot).collect::<Vec<_>>());
        let saved = |&Limb { body, joint, muscle }: &Limb| SavedLimb {
            body: state.bodies.find(body).map(|_| index_of(body)),
            joint: state.joints.find(joint).map(|_| joints.partition_point(|&slot| slot < joint.slot()) as u32),
            muscle,
        };
        for (_, ragdoll) in state.systems.ragdolls.slots.iter() {
            desc.saved_ragdolls
                .push(SavedRagdoll { bones: ragdoll.limbs.iter().map(saved).collect(), animation: ragdoll.animation });
        }
    }

    fn add_from_desc(world: &mut World, desc: &WorldDesc, find: FindBody<'_>) -> Result<(), Error> {
        add_each("savedRagdolls", &desc.saved_ragdolls, |saved| {
            let (state, mut limbs) = (&mut world.state, Vec::new());
            add_each("bones", &saved.bones, |SavedLimb { body, joint, muscle }| {
                let body = body.as_ref().map(|id| find(state, id).map_err(|error| error.within("body"))).transpose()?;
                let listed = |joint: u32| {
                    check::require("joint", joint, (joint as usize) < desc.joints.len(), "the place of a joint")
                };
                let joint =
                    joint.map(listed).transpose()?.map_or(JointHandle::from_bits(0), |slot| state.joints.handle(slot));
                limbs.push(Limb {
                    body: body.map_or(BodyHandle::from_bits(0), |slot| state.bodies.handle(slot)),
                    joint,
                    muscle: *muscle,
                });
                Ok(())
            })?;
            let ragdoll = Ragdoll { limbs, animation: saved.animation };
            ragdoll.validate().map(|()| state.systems.ragdolls.slots.insert(ragdoll))
        })?;
        add_each("ragdolls", &desc.ragdolls, |ragdoll| world.add_ragdoll(ragdoll))?;
        if desc.ragdolls.is_empty() { Ok(()) } else { world.state.check_crowding() }
    }
}

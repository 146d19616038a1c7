//! Ragdolls.

use drystone::{Pose, RagdollDesc, RagdollHandle};

use crate::failure::Result;
use crate::json;
use crate::output::List;

calls! {
    Free {
        "Ragdoll.humanoid" => |_, height: f32, mass: f32| {
            let desc = RagdollDesc::humanoid(height, mass);
            desc.validate()?;
            json::write(|file| file.ragdolls.push(desc))?
        };
    }
    World {
        "World.addRagdoll" => |world, desc: String| world.add_ragdoll(&read(&desc)?)?;
        "World.ragdolls" => |world| List(world.ragdolls().map(|ragdoll| ragdoll.handle()));

        "Ragdoll.exists" => |world, it: RagdollHandle| world.ragdoll(it).is_ok();
        "Ragdoll.remove" => |world, it: RagdollHandle| world.remove_ragdoll(it)?;
        "Ragdoll.bodies" => |world, it: RagdollHandle| List(world.ragdoll(it)?.bodies());
        "Ragdoll.joints" => |world, it: RagdollHandle| List(world.ragdoll(it)?.joints());
        "Ragdoll.boneNamed" => |world, it: RagdollHandle, name: String| world.ragdoll(it)?.bone_named(&name);
        "Ragdoll.pose" => |world, it: RagdollHandle| List(world.ragdoll(it)?.pose());
        "Ragdoll.interpolatedPose" => |world, it: RagdollHandle| List(world.ragdoll(it)?.interpolated_pose());
        "Ragdoll.setPose" => |world, it: RagdollHandle, pose: Vec<Pose>| world.ragdoll_mut(it)?.set_pose(&pose)?;
        "Ragdoll.setMovingPose" => |world, it: RagdollHandle, earlier: Vec<Pose>, pose: Vec<Pose>, seconds: f32| {
            world.ragdoll_mut(it)?.set_moving_pose(&earlier, &pose, seconds)?
        };
        "Ragdoll.follow" => |world, it: RagdollHandle, pose: Vec<Pose>, seconds: f32| {
            world.ragdoll_mut(it)?.follow(&pose, seconds)?
        };
        "Ragdoll.setStrength" => |world, it: RagdollHandle, strength: f32| world.ragdoll_mut(it)?.set_strength(strength)?;
        "Ragdoll.setRootStrength" => |world, it: RagdollHandle, strength: f32| {
            world.ragdoll_mut(it)?.set_root_strength(strength)?
        };
        "Ragdoll.setBoneStrength" => |world, it: RagdollHandle, bone: usize, strength: f32| {
            world.ragdoll_mut(it)?.set_bone_strength(bone, strength)?
        };
        "Ragdoll.setKinematic" => |world, it: RagdollHandle, is_kinematic: bool| {
            world.ragdoll_mut(it)?.set_kinematic(is_kinematic)
        };
        "Ragdoll.goLimp" => |world, it: RagdollHandle| world.ragdoll_mut(it)?.go_limp();
    }
}

pub(super) fn read(text: &str) -> Result<RagdollDesc> {
    let mut desc = json::read_item("ragdolls", text)?.ragdolls.remove(0);
    let colliders = desc.bones.iter_mut().filter_map(|bone| bone.collider.as_mut());
    colliders.for_each(|collider| json::link_shape(&mut collider.shape));
    Ok(desc)
}

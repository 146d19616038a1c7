//! Ragdolls. A ragdoll's pose is a list with an entry for each bone. The root's is in the world, and each other's is in
//! its parent's frame. A root's position that you give is rounded to single precision.

use drystone::glam::DVec3;
use drystone::{BodyRef, Pose, RagdollHandle, World};

use crate::boundary::*;
use crate::values::*;

pub mod desc;

use desc::DsRagdollDesc;

fn poses(name: &str, list: Ptr<DsPose>, count: usize) -> Outcome<Vec<Pose>> {
    let convert =
        |pose: &DsPose| Pose { position: DVec3::from(pose.position).as_vec3(), rotation: pose.rotation.into() };
    Ok(list.slice(name, count)?.iter().map(convert).collect())
}

/// The engine's pose has single precision, so the root's position is taken from its body while it has one.
fn with_exact_root(
    world: &World,
    ragdoll: RagdollHandle,
    pose: impl Iterator<Item = Pose>,
    position: impl Fn(BodyRef) -> DVec3,
) -> Outcome<impl Iterator<Item = DsPose>> {
    let mut root = world.ragdoll(ragdoll)?.bodies().next().and_then(|body| world.body(body).ok()).map(position);
    Ok(pose.map(move |bone| DsPose::new(root.take().unwrap_or(bone.position.as_dvec3()), bone.rotation)))
}

/// Makes a body for each bone, joined in the rest pose. `ragdoll` gets the handle, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_add_ragdoll(
    world: PtrMut<DsWorld>,
    desc: Ptr<DsRagdollDesc>,
    ragdoll: PtrMut<DsRagdoll>,
) -> DsStatus {
    world.write(|world| {
        ragdoll.put_optional("ragdoll", || Ok(world.add_ragdoll(&desc.load("desc")?.to_engine()?)?.to_c()))
    })
}

/// Removes a ragdoll, with those of its bodies that are left.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_remove_ragdoll(world: PtrMut<DsWorld>, ragdoll: DsRagdoll) -> DsStatus {
    world.write(|world| Ok(world.remove_ragdoll(id(ragdoll)?)?))
}

/// Lists the ragdolls, in the order of their indices.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_ragdolls(
    world: Ptr<DsWorld>,
    ragdolls: PtrMut<DsRagdoll>,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        ragdolls.put_list("ragdolls", capacity, count, || Ok(world.ragdolls().map(|found| found.handle().to_c())))
    })
}

/// Lists each bone's body.
#[unsafe(no_mangle)]
pub extern "C" fn ds_ragdoll_bodies(
    world: Ptr<DsWorld>,
    ragdoll: DsRagdoll,
    bodies: PtrMut<DsBody>,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        bodies.put_list("bodies", capacity, count, || Ok(world.ragdoll(id(ragdoll)?)?.bodies().map(Handle::to_c)))
    })
}

/// Lists the pose that a ragdoll is in.
#[unsafe(no_mangle)]
pub extern "C" fn ds_ragdoll_pose(
    world: Ptr<DsWorld>,
    ragdoll: DsRagdoll,
    pose: PtrMut<DsPose>,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        pose.put_list("pose", capacity, count, || {
            let ragdoll = id(ragdoll)?;
            with_exact_root(world, ragdoll, world.ragdoll(ragdoll)?.pose(), |root| root.position_f64())
        })
    })
}

/// Lists the pose to draw a ragdoll in, as for `ds_body_interpolated_pose`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_ragdoll_interpolated_pose(
    world: Ptr<DsWorld>,
    ragdoll: DsRagdoll,
    pose: PtrMut<DsPose>,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        pose.put_list("pose", capacity, count, || {
            let ragdoll = id(ragdoll)?;
            let bones = world.ragdoll(ragdoll)?.interpolated_pose();
            with_exact_root(world, ragdoll, bones, |root| root.interpolated_position_f64())
        })
    })
}

/// Puts a ragdoll into a pose at once, at rest. That is also the pose that it now follows.
#[unsafe(no_mangle)]
pub extern "C" fn ds_ragdoll_set_pose(
    world: PtrMut<DsWorld>,
    ragdoll: DsRagdoll,
    pose: Ptr<DsPose>,
    count: usize,
) -> DsStatus {
    world.write(|world| Ok(world.ragdoll_mut(id(ragdoll)?)?.set_pose(&poses("pose", pose, count)?)?))
}

/// Puts a ragdoll into a pose at once, with the velocities that would have brought it from an earlier one in some
/// seconds.
#[unsafe(no_mangle)]
pub extern "C" fn ds_ragdoll_set_moving_pose(
    world: PtrMut<DsWorld>,
    ragdoll: DsRagdoll,
    earlier: Ptr<DsPose>,
    pose: Ptr<DsPose>,
    count: usize,
    seconds: f32,
) -> DsStatus {
    world.write(|world| {
        Ok(world.ragdoll_mut(id(ragdoll)?)?.set_moving_pose(
            &poses("earlier", earlier, count)?,
            &poses("pose", pose, count)?,
            seconds,
        )?)
    })
}

/// Gives a ragdoll the next pose of an animation, which comes `seconds` after the last one.
#[unsafe(no_mangle)]
pub extern "C" fn ds_ragdoll_follow(
    world: PtrMut<DsWorld>,
    ragdoll: DsRagdoll,
    pose: Ptr<DsPose>,
    count: usize,
    seconds: f32,
) -> DsStatus {
    world.write(|world| Ok(world.ragdoll_mut(id(ragdoll)?)?.follow(&poses("pose", pose, count)?, seconds)?))
}

/// Changes how hard a ragdoll's muscles hold its pose. 0 is limp.
#[unsafe(no_mangle)]
pub extern "C" fn ds_ragdoll_set_strength(world: PtrMut<DsWorld>, ragdoll: DsRagdoll, strength: f32) -> DsStatus {
    world.write(|world| Ok(world.ragdoll_mut(id(ragdoll)?)?.set_strength(strength)?))
}

/// Changes how hard a ragdoll's root is held in the world. 0 lets it go.
#[unsafe(no_mangle)]
pub extern "C" fn ds_ragdoll_set_root_strength(world: PtrMut<DsWorld>, ragdoll: DsRagdoll, strength: f32) -> DsStatus {
    world.write(|world| Ok(world.ragdoll_mut(id(ragdoll)?)?.set_root_strength(strength)?))
}

/// Changes what one bone's strength is multiplied by, which is 1 at first.
#[unsafe(no_mangle)]
pub extern "C" fn ds_ragdoll_set_bone_strength(
    world: PtrMut<DsWorld>,
    ragdoll: DsRagdoll,
    bone: u32,
    strength: f32,
) -> DsStatus {
    world.write(|world| Ok(world.ragdoll_mut(id(ragdoll)?)?.set_bone_strength(bone as usize, strength)?))
}

/// Makes a ragdoll's bodies kinematic, so that they follow the animation exactly, or dynamic again.
#[unsafe(no_mangle)]
pub extern "C" fn ds_ragdoll_set_kinematic(world: PtrMut<DsWorld>, ragdoll: DsRagdoll, kinematic: DsBool) -> DsStatus {
    world.write(|world| {
        world.ragdoll_mut(id(ragdoll)?)?.set_kinematic(flag("kinematic", kinematic)?);
        Ok(())
    })
}

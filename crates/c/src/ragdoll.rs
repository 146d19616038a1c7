//! Ragdolls. A ragdoll's pose is a list with an entry for each bone. The root's is in the world, and each other's is in its
//! parent's frame. Their positions have single precision.

use std::ffi::c_char;

use drystone::glam::DVec3;
use drystone::{Bone, Pose, RagdollDesc};

use crate::boundary::*;
use crate::collider::desc::DsColliderDesc;
use crate::values::*;

/// One bone of a skeleton in its rest pose, in the skeleton's frame. It becomes a body, with a joint to its parent.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsBone {
    /// Filled in by the library.
    pub header: DsHeader,
    /// The name of its body and its joint. It may be null.
    pub name: Ptr<c_char>,
    /// Takes the place of its capsule, in the bone's own frame. It may be null.
    pub collider: Ptr<DsColliderDesc>,
    /// An earlier bone's index. By default `DS_NO_INDEX`, which only the first bone has.
    pub parent: u32,
    /// Where it turns in its parent, in metres.
    pub position: DsVec3,
    /// Its other end.
    pub end: DsVec3,
    /// Its axes, as your animations have them.
    pub rotation: DsQuat,
    /// Of its capsule, in metres. By default `DS_UNSET`, for a fifth of its length.
    pub radius: f32,
    /// In kg. By default `DS_UNSET`, to follow its volume.
    pub mass: f32,
    /// How far it can swing in any direction, in radians. By default 0.8.
    pub swing: f32,
    /// How far it can twist each way, in radians. By default 0.5.
    pub twist: f32,
    /// Makes its joint a hinge about this axis, as a knee is. By default all `DS_UNSET`.
    pub hinge_axis: DsVec3,
    /// The hinge's least and greatest angle, in radians. By default -1 to 1.
    pub hinge_range: [f32; 2],
    /// Of its muscles, in N m. By default `DS_UNSET`, to follow the mass that it carries.
    pub maximum_torque: f32,
    /// Fills what would be padding. It is ignored.
    pub reserved: u32,
}

/// A skeleton, and where to make a ragdoll of it. The world copies what the pointers lead to.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsRagdollDesc {
    /// Filled in by the library.
    pub header: DsHeader,
    /// Up to 256 bones, parents first.
    pub bones: Ptr<DsBone>,
    /// The number of those, or 0 for a humanoid.
    pub bone_count: usize,
    /// Of the skeleton's frame.
    pub position: DsPosition,
    /// Of the skeleton's frame.
    pub rotation: DsQuat,
    /// In place of bones: a person this many metres tall who faces +Z. By default `DS_UNSET`.
    pub humanoid_height: f32,
    /// In kg, shared among the bones that name none. A humanoid needs it. By default `DS_UNSET`.
    pub mass: f32,
    /// Whether bones that are not neighbours collide. By default they do.
    pub self_collision: DsBool,
    /// How hard its muscles hold the pose to follow. 0, the default, is limp, and 1 is like a person.
    pub strength: f32,
    /// How hard its root is held at that pose. At 1 that can lift twice its weight. By default 0.
    pub root_strength: f32,
    /// In its limp joints, as a fraction of their muscles' torques. By default 0.004.
    pub joint_friction: f32,
}
growable!(DsBone, DsRagdollDesc);

impl Default for DsBone {
    fn default() -> Self {
        let bone = Bone::new([0.0; 3], [0.0; 3]);
        Self {
            header: DsHeader::default(),
            name: Ptr::default(),
            collider: Ptr::default(),
            parent: DS_NO_INDEX,
            position: bone.position.into(),
            end: bone.end.into(),
            rotation: bone.rotation.into(),
            radius: UNSET,
            mass: UNSET,
            swing: bone.swing,
            twist: bone.twist,
            hinge_axis: UNSET_VECTOR,
            hinge_range: bone.hinge_range,
            maximum_torque: UNSET,
            reserved: 0,
        }
    }
}

impl DsBone {
    fn to_engine(self) -> Outcome<Bone> {
        let mut bone =
            Bone::new(self.position, self.end).rotation(self.rotation.into()).swing(self.swing).twist(self.twist);
        bone.name = self.name.optional_text("name")?.map(Into::into);
        bone.collider = (!self.collider.is_null()).then(|| self.collider.load("collider")?.to_engine()).transpose()?;
        bone.parent = (self.parent != DS_NO_INDEX).then_some(self.parent);
        bone.radius = if_set(self.radius);
        bone.mass = if_set(self.mass);
        bone.hinge_axis = vector_if_set(self.hinge_axis);
        bone.hinge_range = self.hinge_range;
        bone.maximum_torque = if_set(self.maximum_torque);
        Ok(bone)
    }
}

impl Default for DsRagdollDesc {
    fn default() -> Self {
        let desc = RagdollDesc::new([]);
        Self {
            header: DsHeader::default(),
            bones: Ptr::default(),
            bone_count: 0,
            position: desc.position.into(),
            rotation: desc.rotation.into(),
            humanoid_height: UNSET,
            mass: UNSET,
            self_collision: desc.self_collision.into(),
            strength: desc.strength,
            root_strength: desc.root_strength,
            joint_friction: desc.joint_friction,
        }
    }
}

impl DsRagdollDesc {
    fn to_engine(self) -> Outcome<RagdollDesc> {
        let bones = self.bones.load_all("bones", self.bone_count, DsBone::to_engine)?;
        let mut desc = match (if_set(self.humanoid_height), if_set(self.mass)) {
            (None, _) => RagdollDesc::new(bones),
            (Some(height), Some(mass)) if bones.is_empty() => {
                RagdollDesc::humanoid(non_negative("humanoid_height", height)?, mass)
            }
            _ => return Err(Failure::invalid("humanoid_height", "a humanoid needs a mass, and no bones")),
        };
        desc.mass = if_set(self.mass);
        Ok(desc
            .position_f64(self.position)
            .rotation(self.rotation.into())
            .self_collision(flag("self_collision", self.self_collision)?)
            .strength(self.strength)
            .root_strength(self.root_strength)
            .joint_friction(self.joint_friction))
    }
}

fn poses(name: &str, list: Ptr<DsPose>, count: usize) -> Outcome<Vec<Pose>> {
    let convert =
        |pose: &DsPose| Pose { position: DVec3::from(pose.position).as_vec3(), rotation: pose.rotation.into() };
    Ok(list.slice(name, count)?.iter().map(convert).collect())
}

/// Fills in a root bone with no length yet.
#[unsafe(no_mangle)]
pub extern "C" fn ds_bone_init(bone: PtrMut<DsBone>, size: usize) -> DsStatus {
    bone.init("bone", size)
}

/// Fills in a limp ragdoll at the origin, with no bones yet.
#[unsafe(no_mangle)]
pub extern "C" fn ds_ragdoll_desc_init(desc: PtrMut<DsRagdollDesc>, size: usize) -> DsStatus {
    desc.init("desc", size)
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
        pose.put_list("pose", capacity, count, || Ok(world.ragdoll(id(ragdoll)?)?.pose().map(Into::into)))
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
        pose.put_list("pose", capacity, count, || Ok(world.ragdoll(id(ragdoll)?)?.interpolated_pose().map(Into::into)))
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

/// Puts a ragdoll into a pose at once, with the velocities that would have brought it from an earlier one in some seconds.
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

//! Describing a ragdoll.

use std::ffi::c_char;

use drystone::{Bone, RagdollDesc};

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
    /// Kept for a later release. Leave it at 0.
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
growable!(DsBone.reserved, DsRagdollDesc);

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
        bone.hinge_axis = vector_if_set("hinge_axis", self.hinge_axis)?;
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
    pub(super) fn to_engine(self) -> Outcome<RagdollDesc> {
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

//! Describing a joint.

use std::ffi::c_char;

use drystone::{Attachment, BodyHandle, JointDesc, Space};

use super::parts::{DsDrive, DsLimit, DsRotationDrive, optional_rotation_drive};
use crate::boundary::*;
use crate::values::*;

/// The limits that a joint starts with. A joint that has an axis uses the X of its frames.
pub type DsJointKind = u32;
/// A weld.
pub const DS_JOINT_FIXED: DsJointKind = 0;
/// The frames share their origin and turn freely.
pub const DS_JOINT_BALL: DsJointKind = 1;
/// The frames share their origin and turn only about the axis.
pub const DS_JOINT_HINGE: DsJointKind = 2;
/// The frames move only along the axis.
pub const DS_JOINT_SLIDER: DsJointKind = 3;
/// A shoulder, which uses `swing` and `twist`.
pub const DS_JOINT_SWING_TWIST: DsJointKind = 4;
/// A rod: the ends stay `length` apart.
pub const DS_JOINT_DISTANCE: DsJointKind = 5;
/// The ends stay at most `length` apart.
pub const DS_JOINT_ROPE: DsJointKind = 6;
/// A spring that rests at `length`, and uses `stiffness` and `damping`.
pub const DS_JOINT_SPRING: DsJointKind = 7;
/// No limits but those that you list.
pub const DS_JOINT_FREE: DsJointKind = 8;

/// How the position and rotation of an attachment are meant.
pub type DsSpace = u32;
/// Wherever the other end is when the joint is added, so its position must be 0. For a rod, a rope, a spring, a pulley
/// or a path, an end on a body is at that body's origin.
pub const DS_SPACE_MATCHED: DsSpace = 0;
/// In the body's frame, or with no body in the world's.
pub const DS_SPACE_BODY: DsSpace = 1;
/// In the world, as the body stands when the joint is added.
pub const DS_SPACE_WORLD: DsSpace = 2;

/// One end of a joint: a frame on a body, or fixed in the world.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DsAttachment {
    /// The body, or 0 for the world.
    pub body: DsBody,
    /// The frame's origin.
    pub position: DsPosition,
    /// The frame's axes.
    pub rotation: DsQuat,
    /// How those two are meant. By default matched.
    pub space: DsSpace,
    /// Kept for a later release. Leave it at 0.
    pub reserved: u32,
}

/// All that a joint is made from. The world copies what the pointers lead to.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsJointDesc {
    /// Filled in by the library.
    pub header: DsHeader,
    /// The frame whose axes the limits and drives use.
    pub first: DsAttachment,
    /// The other frame.
    pub second: DsAttachment,
    /// Puts both ends at this point in the world, in place of positions of their own. By default all `DS_UNSET`.
    pub anchor: DsPosition,
    /// Points the X of both ends: in the body's frame for `DS_SPACE_BODY`, else the world's. By default unset.
    pub axis: DsVec3,
    /// By default fixed.
    pub kind: DsJointKind,
    /// Yours.
    pub user_data: u64,
    /// For finding it again. It may be null.
    pub name: Ptr<c_char>,
    /// More limits, which come after those of its kind.
    pub limits: Ptr<DsLimit>,
    /// The number of those, which may be 0.
    pub limit_count: usize,
    /// Its motors and springs.
    pub drives: Ptr<DsDrive>,
    /// The number of those, which may be 0.
    pub drive_count: usize,
    /// A drive on its whole rotation. It may be null.
    pub rotation_drive: Ptr<DsRotationDrive>,
    /// Of a rod, a rope or a spring, in metres.
    pub length: f32,
    /// Of a spring, in N/m.
    pub stiffness: f32,
    /// Of a spring, in N s/m.
    pub damping: f32,
    /// The most by which a shoulder's two X axes part, in radians.
    pub swing: f32,
    /// The most by which a shoulder twists each way, in radians.
    pub twist: f32,
    /// Above this force it breaks, in N. By default infinity.
    pub break_force: f32,
    /// Above this torque it breaks, in N m. By default infinity.
    pub break_torque: f32,
    /// About the angle that a hinge starts at, in radians, to set its whole turns. By default `DS_UNSET`.
    pub hinge_angle: f32,
    /// Whether its two bodies collide with each other. By default they do not.
    pub collide_connected: DsBool,
    /// By default it is enabled.
    pub enabled: DsBool,
}
growable!(DsJointDesc);

impl DsAttachment {
    pub(crate) fn to_engine(self, name: &str) -> Outcome<Attachment> {
        check_reserved(self.reserved).map_err(|failure| failure.inside(name))?;
        let space = choice("space", self.space, &[Space::Matched, Space::Body, Space::World])
            .map_err(|failure| failure.inside(name))?;
        if space == Space::Matched && self.position != DsPosition::default() {
            return Err(Failure::invalid(name, "a position needs the space DS_SPACE_BODY or DS_SPACE_WORLD"));
        }
        let mut end = Attachment::world_f64(self.position).rotation(self.rotation.into()).space(space);
        end.body = optional_id::<BodyHandle>(self.body).map_err(|failure| failure.inside(name))?.map(Into::into);
        Ok(end)
    }
}

impl Default for DsJointDesc {
    fn default() -> Self {
        Self {
            header: DsHeader::default(),
            first: DsAttachment::default(),
            second: DsAttachment::default(),
            anchor: UNSET_POSITION,
            axis: UNSET_VECTOR,
            kind: DS_JOINT_FIXED,
            user_data: 0,
            name: Ptr::default(),
            limits: Ptr::default(),
            limit_count: 0,
            drives: Ptr::default(),
            drive_count: 0,
            rotation_drive: Ptr::default(),
            length: 0.0,
            stiffness: 0.0,
            damping: 0.0,
            swing: 0.0,
            twist: 0.0,
            break_force: f32::INFINITY,
            break_torque: f32::INFINITY,
            hinge_angle: UNSET,
            collide_connected: 0,
            enabled: 1,
        }
    }
}

impl DsJointDesc {
    pub(super) fn to_engine(self) -> Outcome<JointDesc> {
        // The engine would name these by the limits that they become, which the caller has not written.
        let Self { length, stiffness, damping, swing, twist, .. } = self;
        for (name, value) in
            [("length", length), ("stiffness", stiffness), ("damping", damping), ("swing", swing), ("twist", twist)]
        {
            non_negative(name, value)?;
        }
        let (first, second) = (self.first.to_engine("first")?, self.second.to_engine("second")?);
        let mut desc = match self.kind {
            DS_JOINT_FIXED => JointDesc::fixed(first, second),
            DS_JOINT_BALL => JointDesc::ball(first, second),
            DS_JOINT_HINGE => JointDesc::hinge(first, second),
            DS_JOINT_SLIDER => JointDesc::slider(first, second),
            DS_JOINT_SWING_TWIST => JointDesc::swing_twist(first, second, swing, twist),
            DS_JOINT_DISTANCE => JointDesc::distance(first, second, length),
            DS_JOINT_ROPE => JointDesc::rope(first, second, length),
            DS_JOINT_SPRING => JointDesc::spring(first, second, length, stiffness, damping),
            DS_JOINT_FREE => JointDesc::new(first, second),
            other => {
                return Err(Failure::invalid("kind", format_args!("must be from 0 to {DS_JOINT_FREE}, not {other}")));
            }
        };
        if self.anchor != UNSET_POSITION {
            if self.first.position != DsPosition::default() || self.second.position != DsPosition::default() {
                return Err(Failure::invalid("anchor", "it would replace the position that an end has"));
            }
            desc = desc.anchor_f64(finite_point("anchor", self.anchor)?);
        }
        if vector_if_set("axis", self.axis)?.is_some() {
            if self.first.rotation != DsQuat::default() || self.second.rotation != DsQuat::default() {
                return Err(Failure::invalid("axis", "it would replace the rotation that an end has"));
            }
            desc = desc.axis(nonzero("axis", self.axis)?);
        }
        desc.name = self.name.optional_text("name")?.map(Into::into);
        desc.limits.extend(self.limits.load_all("limits", self.limit_count, DsLimit::to_engine)?);
        desc.drives = self.drives.load_all("drives", self.drive_count, DsDrive::to_engine)?;
        desc.rotation_drive = optional_rotation_drive(self.rotation_drive)?;
        desc.hinge_angle = if_set(self.hinge_angle);
        Ok(desc
            .user_data(self.user_data)
            .break_force(self.break_force)
            .break_torque(self.break_torque)
            .collide_connected(flag("collide_connected", self.collide_connected)?)
            .enabled(flag("enabled", self.enabled)?))
    }
}

/// Fills in a weld with no bodies yet.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_desc_init(desc: PtrMut<DsJointDesc>, size: usize) -> DsStatus {
    desc.init("desc", size)
}

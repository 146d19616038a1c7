use drystone::scene::Node;
use drystone::{Drive, DriveMode, JointDesc, Limit};

use super::builder::{BodyCopy, Builder};
use super::template::PartJoint;
use super::{at, huge_as_infinite, shared_path};
use crate::error::{Error, Result, item};
use crate::read::{DriveField, INSTANCING, LimitField, schema};

impl Builder<'_, '_> {
    pub(super) fn add_joint(&mut self, index: usize) -> Result<()> {
        let document = self.document;
        let Some(joint) = &document.physics.nodes[index].joint else { return Ok(()) };
        let rules =
            item(&document.physics.shared.physics_joints, "physicsJoints", joint.joint, at(index, "joint.joint"))?;
        let holder = self.joint_part(index, &at(index, "joint"))?;
        let connected = self.joint_part(joint.connected_node, &at(index, "joint.connectedNode"))?;

        let rules_at = shared_path("physicsJoints", joint.joint);
        if rules.limits.len().max(rules.drives.len()) > JointDesc::MAX_PARTS {
            return Err(Error::TooLarge { what: "limits or drives in one joint", limit: JointDesc::MAX_PARTS as u64 });
        }
        document.joint_parts.spend((rules.limits.len() + rules.drives.len()) as u64)?;
        let limits = rules.limits.iter().enumerate().map(|(place, found)| {
            limit(found).map_err(|reason| Error::invalid(format_args!("{rules_at}.limits[{place}]"), reason))
        });
        let drives = rules.drives.iter().enumerate().map(|(place, found)| {
            drive(found).map_err(|reason| Error::invalid(format_args!("{rules_at}.drives[{place}]"), reason))
        });
        let joint = PartJoint {
            definition: joint.joint,
            limits: limits.collect::<Result<_>>()?,
            drives: drives.collect::<Result<_>>()?,
            enable_collision: joint.enable_collision,
            is_to_the_world: !self.inherited[holder].is_on_object || !self.inherited[connected].is_on_object,
            ends: [holder, connected].map(|place| self.joint_frame(place)),
        };
        self.template.parts[holder].joint = Some(joint);
        Ok(())
    }

    /// The part for the node at one end of a joint.
    fn joint_part(&self, index: usize, at: &str) -> Result<usize> {
        let Some(place) = *item(&self.template.own_parts, "nodes", index, at)? else {
            return Err(Error::invalid(at, format_args!("nodes[{index}] is not in the scene")));
        };
        if self.inherited[place].body != BodyCopy::Single {
            let reason =
                format_args!("nodes[{index}] is on a body that {INSTANCING} repeats, and a joint can hold only one");
            return Err(Error::unsupported(at, reason));
        }
        self.check_shear(place).map(|()| place)
    }

    /// The scene takes a joint's axes from rotations alone, so a half turn that is written as a scale needs a child that
    /// has it as a rotation.
    fn joint_frame(&mut self, place: usize) -> usize {
        let turn = self.inherited[place].orientation.half_turn();
        turn.map_or(place, |turn| self.add_attachment(place, Node::new().rotation(turn.as_quat())))
    }
}

pub(super) fn set_limit_field(limit: &mut Limit, field: LimitField, value: f32) {
    match field {
        LimitField::Min => limit.minimum = huge_as_infinite(value),
        LimitField::Max => limit.maximum = huge_as_infinite(value),
        // A limit without a stiffness is hard.
        LimitField::Stiffness => {
            limit.stiffness = Some(value).filter(|&value| huge_as_infinite(value) != f32::INFINITY)
        }
        LimitField::Damping => limit.damping = gain(value),
    }
}

pub(super) fn set_drive_field(drive: &mut Drive, field: DriveField, value: f32) {
    match field {
        DriveField::PositionTarget => drive.position_target = value,
        DriveField::VelocityTarget => drive.velocity_target = value,
        DriveField::Stiffness => drive.stiffness = gain(value),
        DriveField::Damping => drive.damping = gain(value),
        DriveField::MaxForce => drive.maximum_force = huge_as_infinite(value),
    }
}

/// The largest number of double precision has been read as infinity, which a stiffness or a damping may not be.
fn gain(value: f32) -> f32 {
    value.clamp(f32::MIN, f32::MAX)
}

fn limit(found: &schema::Limit) -> std::result::Result<Limit, String> {
    use LimitField::*;
    let mut limit = match (&found.linear_axes, &found.angular_axes) {
        (Some(axes), None) => Limit::linear(axes.clone(), f32::NEG_INFINITY, f32::INFINITY),
        (None, Some(axes)) => Limit::angular(axes.clone(), f32::NEG_INFINITY, f32::INFINITY),
        _ => return Err("it must have either `linearAxes` or `angularAxes`".to_owned()),
    };
    for (field, value) in
        [(Min, found.min), (Max, found.max), (Stiffness, found.stiffness), (Damping, Some(found.damping))]
    {
        value.inspect(|&value| set_limit_field(&mut limit, field, value));
    }
    limit.validate().map(|()| limit).map_err(|error| error.to_string())
}

fn drive(found: &schema::Drive) -> std::result::Result<Drive, drystone::Error> {
    let mut drive =
        if found.kind == schema::DriveKind::Angular { Drive::angular(found.axis) } else { Drive::linear(found.axis) };
    drive.mode = match found.mode {
        schema::DriveMode::Force => DriveMode::Force,
        schema::DriveMode::Acceleration => DriveMode::Acceleration,
    };
    for (field, value) in [
        (DriveField::PositionTarget, found.position_target.unwrap_or(0.0)),
        (DriveField::VelocityTarget, found.velocity_target.unwrap_or(0.0)),
        (DriveField::Stiffness, found.stiffness.unwrap_or(0.0)),
        (DriveField::Damping, found.damping.unwrap_or(0.0)),
        (DriveField::MaxForce, found.max_force.unwrap_or(f32::INFINITY)),
    ] {
        set_drive_field(&mut drive, field, value);
    }
    drive.validate().map(|()| drive)
}

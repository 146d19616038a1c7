use drystone::scene::NodeJoint;
use drystone::{Drive, DriveMode, JointDesc, Limit};

use super::{Builder, at, refused, shared_path};
use crate::error::{Error, Result, item};
use crate::read::schema;

impl Builder<'_, '_> {
    pub(super) fn add_joint(&mut self, index: usize) -> Result<()> {
        let document = self.document;
        let Some(joint) = &document.physics.nodes[index].joint else { return Ok(()) };
        let rules =
            item(&document.physics.shared.physics_joints, "physicsJoints", joint.joint, at(index, "joint.joint"))?;
        let connected_at = at(index, "joint.connectedNode");
        item(&document.core.nodes, "nodes", joint.connected_node, &connected_at)?;
        if self.import.node(joint.connected_node).is_none() {
            return Err(Error::invalid(
                connected_at,
                format_args!("nodes[{}] is not in the scene", joint.connected_node),
            ));
        }

        let holder = self.physics_node(index)?;
        // A joint's nodes are often turned below a body whose box was sized by scaling it.
        let mut result = NodeJoint::new(holder, self.physics_node(joint.connected_node)?).ignore_shear(true);
        result.collide_connected = joint.enable_collision;
        let rules_at = shared_path("physicsJoints", joint.joint);
        if rules.limits.len().max(rules.drives.len()) > JointDesc::MAX_PARTS {
            return Err(Error::TooLarge { what: "limits or drives in one joint", limit: JointDesc::MAX_PARTS as u64 });
        }
        document.joint_parts.spend((rules.limits.len() + rules.drives.len()) as u64)?;
        for (place, found) in rules.limits.iter().enumerate() {
            result.limits.push(
                limit(found).map_err(|reason| Error::invalid(format_args!("{rules_at}.limits[{place}]"), reason))?,
            );
        }
        for (place, found) in rules.drives.iter().enumerate() {
            result.drives.push(
                drive(found).map_err(|reason| Error::invalid(format_args!("{rules_at}.drives[{place}]"), reason))?,
            );
        }
        self.import.scene.edit(holder, |node| node.joints.push(result)).map_err(|error| refused(index, error))
    }
}

fn limit(found: &schema::Limit) -> std::result::Result<Limit, String> {
    let (minimum, maximum) = (found.min.unwrap_or(f32::NEG_INFINITY), found.max.unwrap_or(f32::INFINITY));
    let mut limit = match (&found.linear_axes, &found.angular_axes) {
        (Some(axes), None) => Limit::linear(axes.clone(), minimum, maximum),
        (None, Some(axes)) => Limit::angular(axes.clone(), minimum, maximum),
        _ => return Err("it must have either `linearAxes` or `angularAxes`".to_owned()),
    };
    (limit.stiffness, limit.damping) = (found.stiffness, found.damping);
    limit.validate().map(|()| limit).map_err(|error| error.to_string())
}

fn drive(found: &schema::Drive) -> std::result::Result<Drive, drystone::Error> {
    let mut drive =
        if found.kind == schema::DriveKind::Angular { Drive::angular(found.axis) } else { Drive::linear(found.axis) };
    drive.mode = match found.mode {
        schema::DriveMode::Force => DriveMode::Force,
        schema::DriveMode::Acceleration => DriveMode::Acceleration,
    };
    drive.position_target = found.position_target.unwrap_or(0.0);
    drive.velocity_target = found.velocity_target.unwrap_or(0.0);
    drive.stiffness = found.stiffness.unwrap_or(0.0);
    drive.damping = found.damping.unwrap_or(0.0);
    drive.maximum_force = found.max_force.unwrap_or(f32::INFINITY);
    drive.validate().map(|()| drive)
}

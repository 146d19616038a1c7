//! Joints.

use drystone::glam::{DVec3, Quat, Vec3};
use drystone::{JointDesc, JointHandle, JointMut, Limit};

use super::Keys;
use crate::failure::Result;
use crate::json;
use crate::output::List;

calls! {
    World {
        "World.addJoint" => |world, desc: String, preset: Preset| world.add_joint(preset.apply(read(&desc)?))?;
        "World.joints" => |world| List(world.joints().map(|joint| joint.handle()));
        "World.jointNamed" => |world, name: String| world.joint_named(&name);

        "Joint.exists" => |world, joint: JointHandle| world.joint(joint).is_ok();
        "Joint.remove" => |world, joint: JointHandle| world.remove_joint(joint)?;
        "Joint.name" => |world, joint: JointHandle| world.joint(joint)?.name();
        "Joint.enabled" => |world, joint: JointHandle| world.joint(joint)?.is_enabled();
        "Joint.bodies" => |world, joint: JointHandle| world.joint(joint)?.bodies();
        "Joint.anchors" => |world, joint: JointHandle| world.joint(joint)?.anchors_f64();
        "Joint.offsets" => |world, joint: JointHandle| world.joint(joint)?.offsets();
        "Joint.angles" => |world, joint: JointHandle| world.joint(joint)?.angles();
        "Joint.force" => |world, joint: JointHandle| world.joint(joint)?.force();
        "Joint.torque" => |world, joint: JointHandle| world.joint(joint)?.torque();
        "Joint.desc" => |world, joint: JointHandle| {
            let mut desc = world.joint(joint)?.desc();
            json::unlink_ends([&mut desc.first, &mut desc.second]);
            json::write(|file| file.joints.push(desc))?
        };
        "Joint.set" => |world, joint: JointHandle, keys: Keys, changes: String| {
            set(&mut world.joint_mut(joint)?, &keys, read(&changes)?)?
        };
        "Joint.setPositionTarget" => |world, joint: JointHandle, drive: usize, target: f32| {
            world.joint_mut(joint)?.set_position_target(drive, target)?
        };
        "Joint.setVelocityTarget" => |world, joint: JointHandle, drive: usize, target: f32| {
            world.joint_mut(joint)?.set_velocity_target(drive, target)?
        };
        "Joint.setRotationTarget" => |world, joint: JointHandle, target: Quat| {
            world.joint_mut(joint)?.set_rotation_target(target)?
        };
    }
}

fn read(text: &str) -> Result<JointDesc> {
    let mut desc = json::read_item("joints", text)?.joints.remove(0);
    json::link_ends([&mut desc.first, &mut desc.second]);
    Ok(desc)
}

/// What a joint's `type`, `anchor` and `axis` add to its descriptor.
struct Preset {
    /// Its place in the list of `src/joint.ts`.
    kind: u8,
    values: [f32; 3],
    anchor: Option<DVec3>,
    axis: Option<Vec3>,
}

crate::input::read! {
    Preset => |input| Self { kind: input.get(), values: input.get(), anchor: input.get(), axis: input.get() };
}

impl Preset {
    fn apply(self, mut desc: JointDesc) -> JointDesc {
        let (first, second, [a, b, c]) = (desc.first.clone(), desc.second.clone(), self.values);
        let ranged = |joint: JointDesc, range| if a.is_finite() || b.is_finite() { joint.limit(range) } else { joint };
        let preset = match self.kind {
            1 => JointDesc::fixed(first, second),
            2 => JointDesc::ball(first, second),
            3 => ranged(JointDesc::hinge(first, second), Limit::angular([0], a, b)),
            4 => ranged(JointDesc::slider(first, second), Limit::linear([0], a, b)),
            5 => JointDesc::swing_twist(first, second, a, b),
            6 => JointDesc::distance(first, second, a),
            7 => JointDesc::rope(first, second, a),
            8 => JointDesc::spring(first, second, a, b, c),
            _ => JointDesc::new(first, second),
        };
        (desc.first, desc.second) = (preset.first, preset.second);
        // The user's own limits stay first, so that an error gives the index that they wrote.
        desc.limits.extend(preset.limits);
        let desc = self.anchor.into_iter().fold(desc, JointDesc::anchor_f64);
        self.axis.into_iter().fold(desc, JointDesc::axis)
    }
}

/// Takes the fields that `keys` names from `new`, or if one is refused, none.
fn set(joint: &mut JointMut, keys: &Keys, new: JointDesc) -> Result<()> {
    new.validate()?;
    // Valid ends can still be refused, if a body is gone.
    if keys.has("first") || keys.has("second") {
        let old = joint.as_ref().desc();
        let first = if keys.has("first") { new.first } else { old.first };
        joint.set_ends(first, if keys.has("second") { new.second } else { old.second })?;
    }
    for key in keys.0.split(',') {
        match key {
            "name" => joint.set_name(new.name.as_deref()),
            "limits" => joint.set_limits(&new.limits)?,
            "drives" => joint.set_drives(&new.drives)?,
            "rotationDrive" => joint.set_rotation_drive(new.rotation_drive)?,
            "collideConnected" => joint.set_collide_connected(new.collide_connected),
            "enabled" => joint.set_enabled(new.enabled),
            "breakForce" => joint.set_break_force(new.break_force)?,
            "breakTorque" => joint.set_break_torque(new.break_torque)?,
            "userData" => joint.set_user_data(new.user_data),
            _ => {}
        }
    }
    Ok(())
}

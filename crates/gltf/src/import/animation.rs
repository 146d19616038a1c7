//! Plays an animation on one copy of a file's nodes.

use std::collections::BTreeMap;

use drystone::BodyKind;
use drystone::scene::{Node, NodeId, RigidBody, RigidBodyKind, Scene};
use glam::{DQuat, DVec4, Quat, Vec3};

use super::joints::{set_drive_field, set_limit_field};
use super::motion::inertial;
use super::orientation::Orientation;
use super::placed::{PlacedNodes, refused};
use super::scaling;
use super::template::{Part, Role};
use crate::error::{Error, Result, item};
use crate::read::{MotionField, Property};

/// A field, and the value that it has at the time that is played.
type Sample = (Property, DVec4);

/// A node as it was before an edit.
struct Earlier {
    id: NodeId,
    node: Node,
    /// The linear and angular velocities of its body, if that was dynamic.
    velocities: [Option<Vec3>; 2],
}

/// The edits so far, in order.
type UndoLog = Vec<Earlier>;

impl PlacedNodes {
    pub(super) fn animate(&mut self, scene: &mut Scene, animation: usize, seconds: f32) -> Result<()> {
        let mut log = UndoLog::new();
        let Err(error) = self.apply(scene, &mut log, animation, seconds) else { return Ok(()) };
        for Earlier { id, node, velocities } in log.into_iter().rev() {
            scene.edit(id, |edited| *edited = node)?;
            drive_dynamic_body(scene, id, velocities)?;
        }
        Err(error)
    }

    fn apply(&mut self, scene: &mut Scene, log: &mut UndoLog, animation: usize, seconds: f32) -> Result<()> {
        let template = self.template.clone();
        let animation = item(&template.animations, "animations", animation, "the animation to play")?;
        if seconds.is_nan() {
            return Err(Error::invalid("the animation's time", "it is not a number"));
        }
        let samples: Vec<Sample> =
            animation.channels.iter().map(|channel| (channel.property, channel.sample(seconds))).collect();

        let scale = |&(place, channel): &(usize, usize)| {
            let full = template.parts[place].full_scale.filter(|_| samples[channel].0 == Property::Scale)?;
            Some((place, scaling::thickened(samples[channel].1.truncate().as_vec3(), full)))
        };
        self.set_scales(scene, log, &animation.bindings.iter().filter_map(scale).collect())?;

        let mut own = Vec::new();
        // Children go first, so that the bodies of instances are kinematic by the time that their node moves.
        for bindings in animation.bindings.chunk_by(|one, next| one.0 == next.0).rev() {
            own.clear();
            own.extend(
                bindings.iter().map(|&(_, channel)| samples[channel]).filter(|sample| sample.0 != Property::Scale),
            );
            // The node may have been removed from the scene since.
            let place = bindings[0].0;
            if !own.is_empty() && scene.node(self.ids[place]).is_ok() {
                self.set_fields(scene, log, place, &own)?;
            }
        }
        Ok(())
    }

    /// Sets the scales of some parts. Colliders that vanish go first, and those that reappear come last, so that none is
    /// ever built too small.
    fn set_scales(&mut self, scene: &mut Scene, log: &mut UndoLog, scales: &BTreeMap<usize, Vec3>) -> Result<()> {
        if scales.is_empty() {
            return Ok(());
        }
        let present = |place: usize| scene.node(self.ids[place]).map_or(Vec3::ONE, |node| node.scale);
        let vanished = self.template.vanished(|place| scales.get(&place).copied().unwrap_or_else(|| present(place)));
        for &place in &vanished {
            if let Some(collider) = scene.node(self.ids[place]).ok().and_then(|node| node.collider.clone()) {
                self.edit(scene, log, place, |node| node.collider = None)?;
                self.stashed.insert(place, collider);
            }
        }
        for (&place, &scale) in scales {
            if scene.node(self.ids[place]).is_ok_and(|node| node.scale != scale) {
                self.edit(scene, log, place, |node| node.scale = scale)?;
            }
        }
        // A collider stays in the stash, since stopping or rewinding the scene can take it from its node again.
        for (&place, collider) in self.stashed.iter().filter(|(place, _)| !vanished.contains(place)) {
            if scene.node(self.ids[place]).is_ok_and(|node| node.collider.is_none()) {
                self.edit(scene, log, place, |node| node.collider = Some(collider.clone()))?;
            }
        }
        Ok(())
    }

    /// Sets a part's fields in one edit, so that values which limit one another, such as a range's two ends, change together.
    fn set_fields(&self, scene: &mut Scene, log: &mut UndoLog, place: usize, samples: &[Sample]) -> Result<()> {
        let (id, part) = (self.ids[place], &self.template.parts[place]);
        let value = |field| samples.iter().rfind(|sample| sample.0 == Property::Motion(field)).map(|sample| sample.1);
        let is_kinematic = value(MotionField::IsKinematic).map(|flag| flag.x != 0.0);
        let mut velocities = [MotionField::LinearVelocity, MotionField::AngularVelocity]
            .map(|field| Some(value(field)?.truncate().as_vec3()));
        if let [linear, angular] = velocities
            && linear.or(angular).is_some()
        {
            let orientation = Orientation::of(scene, id)?;
            velocities = [linear.map(|own| orientation.linear(own)), angular.map(|own| orientation.angular(own))];
        }
        let present = match is_kinematic {
            Some(true) => scene.body(id)?.map(|body| (body.velocity(), body.angular_velocity())),
            _ => None,
        };

        self.edit(scene, log, place, |node| {
            if let Some(body) = &mut node.rigid_body {
                is_kinematic.inspect(|&is_kinematic| set_kinematic(body, is_kinematic, present));
                body.velocity = velocities[0].unwrap_or(body.velocity);
                body.angular_velocity = velocities[1].unwrap_or(body.angular_velocity);
            }
            // An animation that says when a body is kinematic leaves it to the simulation for the rest of the time.
            for &sample in samples.iter().filter(|sample| !sample.0.is_pose() || is_kinematic != Some(false)) {
                self.set_field(node, part, sample);
            }
        })?;
        drive_dynamic_body(scene, id, velocities)
    }

    fn set_field(&self, node: &mut Node, part: &Part, (property, value): Sample) {
        let number = value.x as f32;
        let (collider, joint) = (node.collider.as_mut(), node.joints.first_mut());
        match (property, collider, joint) {
            (Property::Translation, ..) if part.role == Role::Node => node.position = value.truncate(),
            (Property::Rotation, ..) if part.role == Role::Node => {
                node.rotation = rotation(value).unwrap_or(node.rotation)
            }
            (Property::Motion(field), ..) => {
                node.rigid_body.iter_mut().for_each(|body| set_motion_field(body, field, value))
            }
            (Property::Friction, Some(collider), _) => collider.friction = Some(number),
            (Property::Restitution, Some(collider), _) => collider.restitution = Some(number),
            (Property::EnableCollision, _, Some(joint)) => {
                joint.collide_connected =
                    number != 0.0 || part.joint.as_ref().is_some_and(|own| self.always_collides(own));
            }
            (Property::Limit(limit, field), _, Some(joint)) => {
                joint.limits.get_mut(limit).into_iter().for_each(|limit| set_limit_field(limit, field, number));
            }
            (Property::Drive(drive, field), _, Some(joint)) => {
                joint.drives.get_mut(drive).into_iter().for_each(|drive| set_drive_field(drive, field, number));
            }
            _ => {}
        }
        let is_free = |body: &&mut RigidBody| body.kind == RigidBodyKind::Dynamic || body.detached;
        if let Some(body) = node.rigid_body.as_mut().filter(|body| property.is_pose() && is_free(body)) {
            (body.kind, body.detached) = (RigidBodyKind::Kinematic, false);
            (body.velocity, body.angular_velocity) = Default::default();
        }
    }

    fn edit(&self, scene: &mut Scene, log: &mut UndoLog, place: usize, change: impl FnOnce(&mut Node)) -> Result<()> {
        let id = self.ids[place];
        let body = scene.body(id)?.filter(|body| body.kind() == BodyKind::Dynamic);
        let velocities = body.map_or([None; 2], |body| [body.velocity(), body.angular_velocity()].map(Some));
        let node = scene.node(id)?.clone();
        scene.edit(id, change).map_err(|error| refused(&self.template.parts[place], error))?;
        log.push(Earlier { id, node, velocities });
        Ok(())
    }
}

fn rotation(value: DVec4) -> Option<Quat> {
    value.try_normalize().map(|unit| DQuat::from_vec4(unit).as_quat())
}

/// A body that becomes kinematic goes on at the linear and angular velocities that it has.
fn set_kinematic(body: &mut RigidBody, is_kinematic: bool, present: Option<(Vec3, Vec3)>) {
    let kind = if is_kinematic { RigidBodyKind::Kinematic } else { RigidBodyKind::Dynamic };
    if body.kind != kind {
        (body.kind, body.detached) = (kind, is_kinematic);
        (body.velocity, body.angular_velocity) = present.unwrap_or((body.velocity, body.angular_velocity));
    }
}

fn set_motion_field(body: &mut RigidBody, field: MotionField, value: DVec4) {
    let vector = value.truncate().as_vec3();
    match field {
        MotionField::Mass => body.mass = Some(inertial(vector.x)),
        MotionField::CenterOfMass => body.center_of_mass = Some(vector),
        MotionField::InertiaDiagonal => body.inertia = Some(vector.map(inertial)),
        MotionField::InertiaOrientation => body.inertia_rotation = rotation(value).unwrap_or(body.inertia_rotation),
        MotionField::GravityFactor => body.gravity_scale = vector.x,
        // These depend on the scene, and have been set already.
        MotionField::IsKinematic | MotionField::LinearVelocity | MotionField::AngularVelocity => {}
    }
}

/// A node's velocities are only how a dynamic body starts, so during play they are given to the body itself.
fn drive_dynamic_body(scene: &mut Scene, id: NodeId, [linear, angular]: [Option<Vec3>; 2]) -> Result<()> {
    let is_dynamic = scene.node(id)?.rigid_body.as_ref().is_some_and(|body| body.kind == RigidBodyKind::Dynamic);
    if linear.or(angular).is_some() && is_dynamic && scene.body(id)?.is_some() {
        let mut body = scene.body_mut(id)?;
        linear.map_or(Ok(()), |velocity| body.set_velocity(velocity))?;
        angular.map_or(Ok(()), |velocity| body.set_angular_velocity(velocity))?;
    }
    Ok(())
}

use drystone::scene::{Node, RigidBodyKind};
use glam::{DQuat, DVec3};

use super::Import;
use crate::error::{Error, item};
use crate::read::{Channel, Property};

impl Import {
    /// The number of the file's `animations`.
    pub fn animation_count(&self) -> usize {
        self.animations.len()
    }

    /// When an animation last moves a body or a collider, in seconds. `None` if it moves none.
    pub fn animation_duration(&self, animation: usize) -> Option<f32> {
        self.animations.get(animation)?.iter().map(Channel::end).max_by(f32::total_cmp)
    }

    /// Poses the nodes that have bodies or colliders at or below them as an animation has them at a time, in seconds.
    /// Call it before each update. Past the end they stay at the last key, so wrap the time to loop.
    ///
    /// Animation overrides simulation: a dynamic body whose own node it moves or turns becomes kinematic.
    pub fn animate(&mut self, animation: usize, seconds: f32) -> Result<(), Error> {
        let channels = item(&self.animations, "animations", animation, "the animation to play")?;
        if seconds.is_nan() {
            return Err(Error::invalid("the animation's time", "it is not a number"));
        }
        for channels in channels.chunk_by(|one, next| one.node == next.node) {
            // The node may have been removed from the scene since.
            let Some(id) = self.nodes[channels[0].node].filter(|&id| self.scene.node(id).is_ok()) else { continue };
            self.scene.edit(id, |node| channels.iter().for_each(|channel| pose(node, channel, seconds)))?;
        }
        Ok(())
    }

    /// Poses the nodes as the file's first animation has them after this many of the scene's steps, and does nothing if
    /// the file has no animation. Baking and the `drystone` program play a file this way: they call it with 0 before
    /// play, and with `n` before the `n`th step.
    pub fn animate_to_step(&mut self, step: u64) -> Result<(), Error> {
        let seconds = step as f64 * f64::from(self.scene.world_settings().time_step);
        if self.animations.is_empty() { Ok(()) } else { self.animate(0, seconds as f32) }
    }
}

fn pose(node: &mut Node, channel: &Channel, seconds: f32) {
    let value = channel.sample(seconds);
    match channel.property {
        Property::Translation => node.position = value.truncate(),
        Property::Rotation => {
            node.rotation = value.try_normalize().map_or(node.rotation, |unit| DQuat::from_vec4(unit).as_quat())
        }
        Property::Scale => {
            // Things are often shown by growing from nothing, and no shape can be that small.
            const LEAST: f64 = 1e-3;
            let scale = value.truncate();
            node.scale = DVec3::select(scale.abs().cmplt(DVec3::splat(LEAST)), DVec3::splat(LEAST), scale).as_vec3();
            return;
        }
    }
    if let Some(body) = node.rigid_body.as_mut().filter(|body| body.kind == RigidBodyKind::Dynamic || body.detached) {
        (body.kind, body.detached) = (RigidBodyKind::Kinematic, false);
        (body.velocity, body.angular_velocity) = Default::default();
    }
}

//! Drawing bodies between their last two ticks.
//!
//! A `Transform` holds the true pose during a tick, and an interpolated one for the rest of the frame. A part of it
//! that is no longer what the plugin wrote is the user's, and is left alone. So a body that is turned in `Update` still
//! moves smoothly, and loses none of its travel.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;

use crate::changes::{Changes, Watch};
use crate::placement::LocalPose;

/// How one entity moved in the last tick, in its parent's frame.
struct Motion {
    entity: Entity,
    from: LocalPose,
    to: LocalPose,
    /// What the plugin last wrote.
    shown: LocalPose,
    scale: Vec3,
}

impl Motion {
    /// Writes the parts that are still the plugin's, and returns whether all are.
    #[inline]
    fn show(&mut self, transform: &mut Mut<Transform>, pose: LocalPose) -> bool {
        let own_axes = transform.translation.cmpeq(self.shown.translation);
        let owns_rotation = transform.rotation == self.shown.rotation;
        let translation = Vec3::select(own_axes, pose.translation, transform.translation);
        self.shown.translation = Vec3::select(own_axes, pose.translation, self.shown.translation);
        if owns_rotation {
            self.shown.rotation = pose.rotation;
        }
        let rotation = if owns_rotation { pose.rotation } else { transform.rotation };
        transform.set_if_neq(Transform { translation, rotation, scale: transform.scale });
        own_axes.all() && owns_rotation && transform.scale == self.scale
    }
}

/// The motions of the last tick.
pub(crate) struct Motions {
    list: Vec<Motion>,
    is_on: bool,
    /// How far through them the transforms are, unless they hold the true poses.
    fraction: Option<f32>,
    transforms: QueryState<&'static mut Transform, Allow<Disabled>>,
}

impl Motions {
    pub fn new(world: &mut World, is_on: bool) -> Self {
        Self { list: Vec::new(), is_on, fraction: None, transforms: world.query_filtered() }
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn truncate(&mut self, count: usize) {
        self.list.truncate(count);
    }

    #[inline]
    pub fn push(&mut self, entity: Entity, before: &Transform, to: LocalPose) {
        // A pose that the engine refused is nothing to start from.
        if self.is_on && before.translation.is_finite() && before.rotation.is_normalized() {
            self.list.push(Motion { entity, from: LocalPose::of(before), to, shown: to, scale: before.scale });
        }
    }

    /// Writes the poses that lie a fraction of the way through the last tick.
    pub fn interpolate(&mut self, world: &mut World, fraction: f32) {
        if self.fraction.replace(fraction) == Some(fraction) {
            return;
        }
        let mut transforms = self.transforms.query_mut(world);
        for motion in &mut self.list {
            let Ok(mut transform) = transforms.get_mut(motion.entity) else { continue };
            let (from, to) = (motion.from, motion.to);
            let translation = from.translation + (to.translation - from.translation) * fraction;
            let rotation =
                if from.rotation == to.rotation { to.rotation } else { from.rotation.lerp(to.rotation, fraction) };
            motion.show(&mut transform, LocalPose { translation, rotation });
        }
    }

    /// Writes the true poses, and returns the fraction that was shown before.
    pub fn settle(&mut self, world: &mut World, watch: &mut Watch) -> Option<f32> {
        let fraction = self.fraction.take()?;
        // These writes get a change tick of their own, which the watch passes over. So what they hide is told to it here.
        world.increment_change_tick();
        let (mut transforms, mut placed) = (self.transforms.query_mut(&mut *world), Vec::new());
        for motion in &mut self.list {
            if transforms.get_mut(motion.entity).is_ok_and(|mut transform| !motion.show(&mut transform, motion.to)) {
                placed.push(motion.entity);
            }
        }
        watch.own_writes = world.increment_change_tick();
        world.get_resource_or_init::<Changes>().placed.extend(placed);
        Some(fraction)
    }
}

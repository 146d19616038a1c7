//! Drawing bodies between their last two ticks.
//!
//! A `Transform` holds the true pose during a tick, and an interpolated one for the rest of the frame. So what the user
//! writes there may be worked out from a pose that is up to a tick old. Each axis of the translation, and the rotation,
//! is looked at apart:
//!
//! - A single write says where the body is to be, as a respawn does, and is taken exactly.
//! - Writes in frame after frame say how far to go, as mouse look does, and are added to the true pose. Taking those
//!   exactly would throw away the motion that has not been drawn yet, in every tick.

use std::mem;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec4};
use bevy_transform::components::Transform;

use crate::changes::{Changes, Watch};
use crate::placement::LocalPose;

/// How one entity moved in the last tick, in its parent's frame.
struct Motion {
    entity: Entity,
    from: LocalPose,
    to: LocalPose,
    /// What its transform held when the plugin last looked.
    shown: Transform,
    is_edited: bool,
}

/// Which of X, Y, Z and the rotation the user has written.
type Parts = [bool; 4];

/// The parts of moving entities that were written in this frame, and in the one before.
#[derive(Default)]
struct Writes {
    now: EntityHashMap<Parts>,
    before: EntityHashMap<Parts>,
}

impl Motion {
    /// Writes the pose that lies a fraction of the way.
    #[inline]
    fn show(&mut self, mut transform: Mut<Transform>, fraction: f32, writes: &mut Writes) {
        if *transform != self.shown {
            self.take_in(&transform, writes);
        }
        let (from, to) = (self.from, self.to);
        let (translation, rotation) = if fraction == 1.0 {
            (to.translation, to.rotation)
        } else {
            (
                from.translation + (to.translation - from.translation) * fraction,
                nlerp(from.rotation, to.rotation, fraction),
            )
        };
        let shown = Transform { translation, rotation, scale: self.shown.scale };
        if shown != self.shown {
            (*transform, self.shown) = (shown, shown);
        }
    }

    #[cold]
    fn take_in(&mut self, written: &Transform, writes: &mut Writes) {
        let repeated = writes.before.get(&self.entity).copied().unwrap_or_default();
        let (parts, shown) = (writes.now.entry(self.entity).or_default(), self.shown);
        for pose in [&mut self.from, &mut self.to] {
            for axis in (0..3).filter(|&axis| written.translation[axis] != shown.translation[axis]) {
                let lead = if repeated[axis] { pose.translation[axis] - shown.translation[axis] } else { 0.0 };
                (pose.translation[axis], parts[axis]) = (written.translation[axis] + lead, true);
            }
            if written.rotation != shown.rotation {
                let has_lead = repeated[3] && pose.rotation != shown.rotation;
                let [new, old, own] = [written.rotation, shown.rotation, pose.rotation].map(Quat::as_dquat);
                let turned = || (new * old.conjugate() * own).normalize().as_quat();
                let is_sound =
                    [written.rotation, shown.rotation, pose.rotation].iter().all(|rotation| rotation.is_normalized());
                (pose.rotation, parts[3]) = (if has_lead && is_sound { turned() } else { written.rotation }, true);
            }
        }
        (self.shown, self.is_edited) = (*written, true);
    }
}

/// Normalised linear interpolation. A rotation that does not change is kept to the bit, even a bad one.
#[inline]
fn nlerp(from: Quat, to: Quat, fraction: f32) -> Quat {
    if from == to {
        return to;
    }
    let (from, to) = (Vec4::from(from), Vec4::from(to));
    let blend = from.lerp(to * from.dot(to).signum(), fraction);
    Quat::from_vec4(blend / blend.length())
}

/// The motions of the last tick.
pub(crate) struct Motions {
    list: Vec<Motion>,
    writes: Writes,
    is_on: bool,
    /// How far through them the transforms are, unless they hold the true poses.
    fraction: Option<f32>,
    transforms: QueryState<&'static mut Transform, Allow<Disabled>>,
}

impl Motions {
    pub fn new(world: &mut World, is_on: bool) -> Self {
        Self { list: Vec::new(), writes: Writes::default(), is_on, fraction: None, transforms: world.query_filtered() }
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn truncate(&mut self, count: usize) {
        self.list.truncate(count);
    }

    /// Notes that an entity has come to its present transform.
    #[inline]
    pub fn push(&mut self, entity: Entity, from: LocalPose, now: &Transform) {
        // A pose that the engine refused is nothing to start from.
        if self.is_on && from.translation.is_finite() && from.rotation.is_normalized() {
            self.list.push(Motion { entity, from, to: LocalPose::of(now), shown: *now, is_edited: false });
        }
    }

    /// Writes the poses that lie a fraction of the way through the last tick.
    pub fn interpolate(&mut self, world: &mut World, fraction: f32) {
        if self.fraction.replace(fraction) != Some(fraction) {
            self.show(world, fraction);
        }
    }

    pub fn end_frame(&mut self) {
        mem::swap(&mut self.writes.before, &mut self.writes.now);
        self.writes.now.clear();
    }

    /// Writes the true poses, and returns the fraction that was shown before.
    pub fn settle(&mut self, world: &mut World, watch: &mut Watch) -> Option<f32> {
        let fraction = self.fraction.take()?;
        // These writes get a change tick of their own, which the watch passes over. So what they hide is told to it here.
        world.increment_change_tick();
        self.show(world, 1.0);
        watch.own_writes = world.increment_change_tick();
        let edited =
            self.list.iter_mut().filter_map(|motion| mem::take(&mut motion.is_edited).then_some(motion.entity));
        world.get_resource_or_init::<Changes>().placed.extend(edited);
        Some(fraction)
    }

    fn show(&mut self, world: &mut World, fraction: f32) {
        let mut transforms = self.transforms.query_mut(world);
        for motion in &mut self.list {
            if let Ok(transform) = transforms.get_mut(motion.entity) {
                motion.show(transform, fraction, &mut self.writes);
            }
        }
    }
}

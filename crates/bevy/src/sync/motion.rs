//! Velocities, forces and impulses.

use bevy_ecs::prelude::*;
use drystone::BodyKind;

use super::{Clock, Pending};
use crate::changes::Changes;
use crate::convert::ToEngine;
use crate::{AngularVelocity, Forces, LinearVelocity, PhysicsWorld};

impl PhysicsWorld {
    pub(super) fn sync_velocities(&mut self, world: &mut World, changes: &Changes, pending: &Pending) {
        let written = changes.linear_velocity.iter().chain(&changes.angular_velocity).chain(&pending.restarted);
        for (handle, entity) in self.linked_bodies(written.copied()) {
            let Ok(mut body) = self.engine.body_mut(handle) else { continue };
            let (is_restarted, is_static) =
                (pending.restarted.contains(&entity), body.as_ref().kind() == BodyKind::Static);
            macro_rules! take {
                ($component:ident, $list:ident, $setter:ident) => {
                    match (world.get_mut::<$component>(entity), changes.$list.contains(&entity)) {
                        (Some(mut velocity), false) if is_restarted && is_static => {
                            velocity.set_if_neq($component::default());
                        }
                        (Some(velocity), is_written) if is_written || is_restarted => {
                            self.errors.check::<$component, _>(entity, body.$setter(velocity.to_engine()));
                        }
                        _ => {}
                    }
                };
            }
            take!(LinearVelocity, linear_velocity, set_velocity);
            take!(AngularVelocity, angular_velocity, set_angular_velocity);
        }
    }

    /// While the clock is stopped, forces are dropped. They would otherwise add up and act all in one step.
    pub(super) fn apply_forces(&mut self, world: &mut World, entities: impl Iterator<Item = Entity>, clock: Clock) {
        for (handle, entity) in self.linked_bodies(entities) {
            let (Ok(mut body), Some(mut forces)) = (self.engine.body_mut(handle), world.get_mut::<Forces>(entity))
            else {
                continue;
            };
            for push in forces.bypass_change_detection().drain() {
                if clock == Clock::Running || !push.takes_time() {
                    self.errors.check::<Forces, _>(entity, push.apply(&mut body));
                }
            }
        }
    }
}

//! Velocities, forces and impulses.

use bevy_ecs::prelude::*;
use drystone::BodyKind;

use super::{Clock, Pending, is_switched_off};
use crate::changes::Changes;
use crate::convert::ToEngine;
use crate::{AngularVelocity, Forces, LinearVelocity, PhysicsWorld};

impl PhysicsWorld {
    pub(super) fn sync_velocities(&mut self, world: &mut World, changes: &Changes, pending: &Pending) {
        let written = changes.linear_velocity.iter().chain(&changes.angular_velocity).chain(&pending.restarted);
        for (handle, entity) in self.linked_bodies(written.copied()) {
            if self.standing_character(handle).is_some() {
                continue;
            }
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

    /// A force that cannot act now is dropped, for forces would add up and act all in one step. An impulse waits for a body
    /// that is still to come.
    pub(super) fn apply_forces(&mut self, world: &mut World, entities: impl Iterator<Item = Entity>, clock: Clock) {
        let pushed = entities.filter(|&entity| world.get::<Forces>(entity).is_some_and(|forces| !forces.0.is_empty()));
        let mut pushed = Vec::from_iter(pushed.map(|entity| (self.links.bodies.handle(entity), entity)));
        pushed.sort_unstable();
        for (handle, entity) in pushed {
            let is_off = is_switched_off(world.entity(entity));
            let body =
                handle.and_then(|handle| self.engine.body_mut(handle).ok()).filter(|body| body.as_ref().is_enabled());
            let Some(mut forces) = world.get_mut::<Forces>(entity) else { continue };
            let pushes = &mut forces.bypass_change_detection().0;
            pushes.retain(|push| !is_off && (!push.takes_time() || (clock == Clock::Running && body.is_some())));
            if let Some(mut body) = body {
                for push in pushes.drain(..) {
                    self.errors.check::<Forces, _>(entity, push.apply(&mut body));
                }
            }
        }
    }
}

//! Which colliders a query sees.

use std::fmt;

use bevy_ecs::prelude::*;

use crate::components::builders;

/// Which colliders a query sees. By default, all that are not sensors.
#[derive(Clone)]
#[non_exhaustive]
pub struct SpatialFilter<'a> {
    /// It sees only what is in one of these layers. By default all.
    pub collides_with: u64,
    /// It passes over whatever is in one of these layers. By default none.
    pub ignores: u64,
    /// Whether it sees sensors. By default not.
    pub sensors: bool,
    /// The colliders and bodies that it passes over.
    pub excluded: Vec<Entity>,
    pub(super) predicate: Option<&'a (dyn Fn(Entity) -> bool + Sync)>,
}

impl Default for SpatialFilter<'_> {
    fn default() -> Self {
        Self { collides_with: u64::MAX, ignores: 0, sensors: false, excluded: Vec::new(), predicate: None }
    }
}

impl<'a> SpatialFilter<'a> {
    builders!(collides_with: u64, ignores: u64, sensors: bool);

    /// Adds colliders or bodies to pass over.
    #[must_use]
    pub fn excluding(mut self, entities: impl IntoIterator<Item = Entity>) -> Self {
        self.excluded.extend(entities);
        self
    }

    /// Sets a test that a collider's entity must pass too.
    #[must_use]
    pub fn only(self, predicate: &'a (dyn Fn(Entity) -> bool + Sync)) -> Self {
        Self { predicate: Some(predicate), ..self }
    }
}

impl fmt::Debug for SpatialFilter<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = out.debug_struct("SpatialFilter");
        out.field("collides_with", &self.collides_with).field("ignores", &self.ignores).field("sensors", &self.sensors);
        out.field("excluded", &self.excluded).finish_non_exhaustive()
    }
}

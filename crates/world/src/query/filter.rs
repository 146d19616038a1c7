use std::fmt;

use crate::desc::builders;
use crate::handle::Handle;
use crate::sim::ColliderParams;
use crate::state::State;
use crate::{BodyHandle, ColliderRef};

/// Which colliders a query sees. By default, all that are not sensors.
///
/// ```
/// use drystone::prelude::*;
///
/// let mut world = World::new();
/// let player = world.add_body(BodyDesc::dynamic(Shape::sphere(0.5)?))?;
/// let wall = world.add_body(BodyDesc::fixed(Shape::cuboid([1.0; 3])?).position([4.0, 0.0, 0.0]))?;
/// let hit = world.cast_ray([0.0; 3], [1.0, 0.0, 0.0], 10.0, QueryFilter::default().excluding(&[player]));
/// assert_eq!(hit.map(|hit| hit.body), Some(wall));
/// # Ok::<(), drystone::Error>(())
/// ```
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct QueryFilter<'a> {
    /// It sees only what is in one of these layers. By default all.
    pub collides_with: u64,
    /// It passes over whatever is in one of these layers. By default none.
    pub ignores: u64,
    /// Whether it sees sensors. By default not.
    pub sensors: bool,
    /// Whether an overlap lists every child of a compound that it touches, in the order of their indices. By default it
    /// lists each collider once. A child that is itself a compound is listed once for each user data among its
    /// overlapped parts. Casts and `closest_point` take no notice of this.
    pub every_child: bool,
    excluded: &'a [BodyHandle],
    predicate: Option<&'a (dyn Fn(ColliderRef) -> bool + Sync)>,
}

impl Default for QueryFilter<'_> {
    fn default() -> Self {
        Self { collides_with: u64::MAX, ignores: 0, sensors: false, every_child: false, excluded: &[], predicate: None }
    }
}

impl<'a> QueryFilter<'a> {
    builders!(collides_with: u64, ignores: u64, sensors: bool, every_child: bool);

    /// Sets the bodies that it passes over.
    #[must_use]
    pub fn excluding(self, bodies: &'a [BodyHandle]) -> Self {
        Self { excluded: bodies, ..self }
    }

    /// Sets a test that colliders must pass too. Which of those near the query it is asked about, and in what order,
    /// is arbitrary.
    #[must_use]
    pub fn only(self, predicate: &'a (dyn Fn(ColliderRef) -> bool + Sync)) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    #[inline]
    pub(super) fn sees(&self, state: &State, slot: u32, collider: &ColliderParams) -> bool {
        let (layers, body) = (collider.filter.layers, collider.filter.owner);
        let is_its_body = |&other: &BodyHandle| other.slot() == body && state.bodies.handle(body) == other;
        (layers & self.collides_with != 0 && layers & self.ignores == 0 && (self.sensors || !collider.sensor))
            && !self.excluded.iter().any(is_its_body)
            && self.predicate.is_none_or(|accepts| accepts(ColliderRef { state, slot }))
    }
}

impl fmt::Debug for QueryFilter<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("QueryFilter")
            .field("collides_with", &self.collides_with)
            .field("ignores", &self.ignores)
            .field("sensors", &self.sensors)
            .field("every_child", &self.every_child)
            .field("excluding", &self.excluded)
            .finish_non_exhaustive()
    }
}

//! The world, and what it keeps beside the state that a snapshot rewinds.

mod exclusion;
mod limits;
mod load;
mod moved;
mod settings;
mod shrink;
mod statistics;
mod step;
mod step_options;
mod threads;
mod warnings;

use std::fmt;

use drystone_shapes::ShapeCache;
pub(crate) use limits::ShapeBudget;
pub(crate) use load::Listed;
pub use statistics::Statistics;
pub(crate) use step::MOST_STEPS_IN_AN_UPDATE;

pub use step_options::StepOptions;

use crate::events::EventLog;
use crate::state::{Sharing, State};
use crate::systems::SystemScratch;
use crate::{BodyDesc, ColliderDesc, JointDesc};

/// Bodies and joints, and the time that passes for them.
///
/// An edit takes effect at once and in any order: nothing needs a flush or a first step. The same calls give the
/// same bits for any thread count and on any platform.
///
/// ```
/// use drystone::prelude::*;
///
/// let mut world = World::new();
/// world.add_body(BodyDesc::fixed(Shape::cuboid([40.0, 1.0, 40.0])?).position([0.0, -0.5, 0.0]))?;
/// let ball = world.add_body(BodyDesc::dynamic(Shape::sphere(0.5)?).position([0.0, 5.0, 0.0]))?;
/// for _ in 0..120 {
///     world.step();
/// }
/// assert!((world.body(ball)?.position().y - 0.5).abs() < 0.01);
/// # Ok::<(), drystone::Error>(())
/// ```
#[derive(Default)]
pub struct World {
    pub(crate) state: State,
    pub(crate) events: EventLog,
    pub(crate) moved: moved::Moved,
    pub(crate) warnings: warnings::Warnings,
    pub(crate) sharing: Shared,
    pub(crate) scratch: SystemScratch,
    pub(crate) shrinking: shrink::Shrinking,
    /// Whether a callback of a step is running.
    is_in_callback: bool,
    threads: threads::Threads,
}

/// Finds what is equal to something that the world already has. It saves memory and changes no result.
#[derive(Default)]
pub(crate) struct Shared {
    pub bodies: Sharing<BodyDesc>,
    pub colliders: Sharing<ColliderDesc>,
    pub joints: Sharing<JointDesc>,
    pub shapes: ShapeCache,
}

impl World {
    /// An empty world with the default [`Settings`](crate::Settings).
    pub fn new() -> Self {
        Self::default()
    }
}

/// A world that goes on just as this one would. It shares the shapes and scenery, and its first
/// [`sync_instances`](World::sync_instances) looks at every matrix of the buffer.
impl Clone for World {
    fn clone(&self) -> Self {
        Self {
            state: self.state.clone(),
            events: self.events.clone(),
            moved: self.moved.clone(),
            warnings: self.warnings.clone(),
            threads: self.threads.clone(),
            ..Self::default()
        }
    }
}

impl fmt::Debug for World {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("World")
            .field("bodies", &self.body_count())
            .field("colliders", &self.collider_count())
            .field("joints", &self.joint_count())
            .field("steps", &self.step_count())
            .finish_non_exhaustive()
    }
}

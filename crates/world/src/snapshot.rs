//! Rewinding a world.

use std::fmt;

use crate::state::State;
use crate::{BodyRef, World};

/// A world at one moment, to go back to. It shares the shapes and scenery with the world and does not copy them.
///
/// ```
/// use drystone::prelude::*;
///
/// let mut world = World::new();
/// world.add_body(BodyDesc::dynamic(Shape::sphere(0.5)?))?;
/// let saved = world.snapshot();
/// world.step();
/// let first_time = world.state_hash();
///
/// world.restore(&saved);
/// world.step();
/// assert_eq!(world.state_hash(), first_time);
/// # Ok::<(), drystone::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Snapshot {
    pub(crate) state: State,
}

impl Snapshot {
    /// The [`step_count`](World::step_count) that the world had.
    pub fn step_count(&self) -> u64 {
        self.state.clock.steps
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (bodies, steps) = (self.state.bodies.len(), self.step_count());
        out.debug_struct("Snapshot").field("bodies", &bodies).field("steps", &steps).finish_non_exhaustive()
    }
}

impl World {
    /// Saves everything: settings, bodies, shapes' edits, joints, contacts, handles and the time left over.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { state: self.state.clone() }
    }

    /// Saves over an earlier snapshot and reuses its memory, for taking one in every frame.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        snapshot.state.clone_from(&self.state);
    }

    /// Goes back to a snapshot, of this world or another. The same calls then give the same bits, handles and events.
    ///
    /// It emits no events, and lists what it moves in [`moved`](Self::moved). Handles that were issued after the
    /// snapshot are void, and will be issued again. The executor and the SIMD ceiling stay as they are.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.begin_call();
        self.events.forget_after(snapshot.step_count());
        let (now, then) = (&self.state, &snapshot.state);
        let moved = &mut self.moved;
        let mut compare = |body: u32| {
            if then.bodies.get(body).is_none() {
                return;
            }
            let handle = then.bodies.handle(body);
            let poses = |state| (BodyRef::new(state, body).world_pose_at(state.clock.fraction), state.body_pose(body));
            if now.bodies.find(handle).is_none() || poses(now) != poses(then) {
                moved.mark(handle);
                moved.mark_for_next_call(handle);
            }
        };
        then.bodies.unshared_with(&now.bodies).for_each(&mut compare);
        then.sim.for_each_unshared_body(&now.sim, &mut compare);

        let simd = now.settings.simd;
        self.state.clone_from(then);
        self.state.settings.simd = simd;
        self.state.systems.bodies_moved(&mut self.scratch, self.moved.list());
    }
}

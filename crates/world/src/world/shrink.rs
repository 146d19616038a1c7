//! Keeping a world's size in step with what is in it.

use crate::World;

/// A list of this many events is as good as empty.
const FEW_EVENTS: usize = 256;

/// When to free memory. That changes no result, so a snapshot does not rewind this.
#[derive(Default)]
pub(crate) struct Shrinking {
    /// Since memory was last freed.
    pub removed_bodies: usize,
    /// Whether the lists that steps fill have yet to be shrunk.
    lists_are_due: bool,
}

impl World {
    /// Closes the gaps that removals have left, once they are most of the world. That takes time in proportion to the
    /// world's size, so it is done seldom enough to cost each removal a constant share.
    pub(crate) fn shrink_after_removals(&mut self) {
        let state = &mut self.state;
        state.sim.compact_if_sparse();
        if self.shrinking.removed_bodies > 1024 + 3 * state.bodies.len() {
            self.shrinking.removed_bodies = 0;
            state.bodies.release_memory();
            state.colliders.release_memory();
            state.joints.release_memory();
            state.sim.release_memory();
            self.shrinking.lists_are_due = true;
        }
    }

    /// The first step after many removals still reports the ends of their contacts, so its lists shrink only later.
    pub(super) fn shrink_after_step(&mut self) {
        if self.shrinking.lists_are_due && self.events().len() <= FEW_EVENTS {
            self.shrinking.lists_are_due = false;
            self.state.pending.shrink_to_fit();
            self.events.release_memory();
            self.moved.release_memory();
        }
    }
}

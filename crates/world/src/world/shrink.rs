//! Keeping a world's size in step with what is in it.

use crate::World;

impl World {
    /// Closes the gaps that removals have left, once they are most of the world. That takes time in proportion to the
    /// world's size, so it is done seldom enough to cost each removal a constant share.
    pub(crate) fn shrink_after_removals(&mut self) {
        let state = &mut self.state;
        state.sim.compact_if_sparse();
        if self.removed_bodies > 1024 + 3 * state.bodies.len() {
            self.removed_bodies = 0;
            state.bodies.release_memory();
            state.colliders.release_memory();
            state.joints.release_memory();
            state.sim.release_memory();
            self.events.release_memory();
        }
    }
}

//! Giving back what removed bodies have left behind, so that a world's cost follows what is in it.

use glam::Vec3;

use super::lists::renumbered_end;
use super::{FlatState, Home, NONE, Scratch, Sim};

impl Sim {
    /// Closes the gaps in the flat state once removals have left it mostly empty. It must not be called during a step.
    pub fn compact_if_sparse(&mut self) {
        if self.flat.solver.is_sparse() || self.flat.pairs.is_sparse() {
            self.compact();
        }
    }

    fn compact(&mut self) {
        // The pattern names every field, so that a new one that holds slots or ids cannot be forgotten.
        let FlatState {
            solver,
            moving_bodies,
            pairs,
            joints,
            exclusions,
            bounds,
            sleep,
            targets,
            orphans: _,
            hits: _,
            sleepers_hash: _,
            moved,
            steps: _,
        } = &mut self.flat;
        let pair_ids = pairs.compact();
        let new = solver.compact(&pair_ids);
        pairs.renumber(&new);
        joints.renumber(&new.joints, |body, head| self.bodies[body as usize].first_joint = head);
        *exclusions = exclusions.rebuilt(|_, count| count);
        bounds.renumber(&new.slots);
        sleep.renumber(&new.slots);
        targets.renumber(&new.slots);
        moved.retain(|&body| !matches!(self.bodies[body as usize].home, Home::Absent));
        moved.shrink_to_fit();
        new.slots.compact(moving_bodies);
        for (mover, slot) in moving_bodies.iter_mut().zip(0..).skip(1) {
            mover.first_pair = renumbered_end(mover.first_pair, &pair_ids);
            self.bodies[mover.body as usize].home = Home::Slot(slot);
            let mut collider = mover.first_collider;
            while collider != NONE {
                let entry = self.colliders[collider as usize].as_mut().expect("a listed collider is there");
                (entry.slot, collider) = (slot, entry.next);
            }
        }
        (self.scratch, self.nearby_triangles) = (Scratch::default(), Vec::new());
    }

    /// Frees the memory of the body and collider indices that are not in use. It changes no result.
    pub fn release_memory(&mut self) {
        self.bodies.release_blank_chunks(|entry| matches!(entry.home, Home::Absent));
        self.colliders.release_blank_chunks(Option::is_none);
        self.events.shrink_to_fit();
        let old = std::mem::take(&mut self.broad_phase);
        for (entry, collider) in self.colliders.iter().zip(0..) {
            if let Some((entry, (activity, boxes))) =
                entry.as_ref().and_then(|entry| Some((entry, old.history(collider)?)))
            {
                self.broad_phase.insert_with_history(collider, activity, boxes, entry.params.filter);
                if old.travel(collider) != Vec3::ZERO {
                    self.broad_phase.set_swept_bounds(collider, boxes[0], old.travel(collider));
                }
            }
        }
    }
}

//! Compaction: closing the gaps that removals have left in the state's arrays, so that its size follows what is there.
//!
//! Ids keep their order and every record keeps its values, so the bodies go on as they would have.

use std::ops::Deref;

use crate::{IdPool, IdSet, Solver, SolverState};

/// The ids of one [`IdPool`] before and after the gaps between them were closed.
pub struct Renumbering {
    /// By old id. 0, which is no id, stays 0, and a free id becomes 0.
    new_ids: Vec<u32>,
    /// By new id.
    old_ids: Vec<u32>,
}

impl Renumbering {
    /// `is_free` has an entry for 0 and for each id.
    pub(crate) fn new(is_free: &[bool]) -> Self {
        let old_ids: Vec<u32> = (0..is_free.len() as u32).filter(|&id| !is_free[id as usize]).collect();
        let mut new_ids = vec![0; is_free.len()];
        old_ids.iter().zip(0..).for_each(|(&old, new)| new_ids[old as usize] = new);
        Self { new_ids, old_ids }
    }

    pub fn new_id(&self, old: u32) -> u32 {
        self.new_ids[old as usize]
    }

    pub fn update(&self, id: &mut u32) {
        *id = self.new_id(*id);
    }

    /// Closes the gaps in an array by id, which may end before the highest id.
    pub fn compact<T: Copy>(&self, items: &mut (impl Deref<Target = [T]> + FromIterator<T>)) {
        let kept = self.old_ids.partition_point(|&old| (old as usize) < items.len());
        *items = self.old_ids[..kept].iter().map(|&old| items[old as usize]).collect();
    }

    /// Renumbers a set that has no free id.
    pub fn update_set(&self, set: &mut IdSet) {
        std::mem::take(set).for_each(|old| _ = set.set(self.new_id(old), true));
    }
}

/// What a compaction did to the solver's ids.
pub struct Compaction {
    pub slots: Renumbering,
    pub contacts: Renumbering,
    pub joints: Renumbering,
}

impl Solver {
    /// Whether the gaps are so many that [`compact`](Self::compact) pays.
    pub fn is_sparse(&self) -> bool {
        let SolverState { bodies, contacts, joints, constraints, .. } = &self.state;
        [&bodies.slots, &contacts.ids, &joints.ids, &constraints.ids].into_iter().any(IdPool::is_sparse)
    }

    /// Renumbers the bodies, contacts and joints, and frees the memory that steps have worked in. The caller has just
    /// renumbered the contacts' `owners`.
    pub fn compact(&mut self, owners: &Renumbering) -> Compaction {
        let mut state = std::mem::take(self).state;
        // Here and in each part, the pattern names every field, so that a new array cannot be forgotten.
        let SolverState { bodies, contacts, joints, constraints, revision: _, steps: _, unloaded } = &mut state;
        let slots = bodies.compact();
        slots.update_set(unloaded);
        constraints.compact(&slots);
        let (contacts, joints) = (contacts.compact(&slots, owners), joints.compact(&slots));
        self.state = state;
        Compaction { slots, contacts, joints }
    }
}

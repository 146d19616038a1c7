//! Which mechanisms take part in a pass. Checks *flag* the mechanisms that need another solve, and their whole clusters
//! are then *selected* for it.

use super::{MechanismMemory, Mechanisms};
use crate::ids::set_bits;

impl Mechanisms<'_> {
    pub(super) fn flag_by_bodies(&mut self) {
        for (block, lanes) in self.memory.bodies.iter().zip(&self.layout.bodies) {
            set_bits((block.flagged & block.selection.bits).into())
                .for_each(|lane| self.memory.flagged[lanes.mechanisms[lane] as usize] = true);
        }
    }

    pub(super) fn flag_by_rows(&mut self) {
        for (block, owners) in self.memory.rows.iter().zip(&self.layout.owners) {
            set_bits((block.flagged & block.selection.bits).into())
                .for_each(|lane| self.memory.flagged[owners[lane] as usize] = true);
        }
    }

    pub(super) fn select_all(&mut self) {
        if !std::mem::replace(&mut self.memory.whole, true) {
            self.memory.selected.fill(true);
            self.select_lanes();
        }
    }

    /// Selects the clusters of the flagged mechanisms, if there are any, and clears the flags.
    pub(super) fn select_flagged(&mut self) -> bool {
        let MechanismMemory { selected, flagged, marks, whole, .. } = self.memory;
        if !flagged.contains(&true) {
            return false;
        }
        marks.fill(false);
        for (member, flagged) in self.layout.members.iter().zip(flagged) {
            marks[member.cluster as usize] |= std::mem::take(flagged);
        }
        self.layout
            .members
            .iter()
            .zip(&mut *selected)
            .for_each(|(member, selected)| *selected = marks[member.cluster as usize]);
        let was_whole = std::mem::replace(whole, !selected.contains(&false));
        if !(was_whole && *whole) {
            self.select_lanes();
        }
        true
    }

    fn select_lanes(&mut self) {
        let (MechanismMemory { rows, bodies, contacts, selected, .. }, layout) = (&mut *self.memory, self.layout);
        for ((block, lanes), owners) in rows.iter_mut().zip(&layout.rows).zip(&layout.owners) {
            block.selection.set(lanes.count, |lane| selected[owners[lane] as usize]);
        }
        for (block, lanes) in bodies.iter_mut().zip(&layout.bodies) {
            block.selection.set(lanes.count, |lane| lanes.dynamic && selected[lanes.mechanisms[lane] as usize]);
        }
        for ((selection, lanes), touched) in contacts.selections.iter_mut().zip(&layout.contacts).zip(&layout.touched) {
            selection.set(lanes.count, |lane| selected[touched.mechanism(lane)]);
        }
    }
}

//! Gives rows to the static and kinematic bodies that a batch only reads.

use drystone_geom::simd::BLOCK;

use super::layouts::add_body;
use super::{NEEDS_ROW, Plan};
use crate::WORLD;
use crate::mechanism::layout::NONE;

impl Plan {
    /// Gives each batch its own rows for the bodies that it only reads. The world's is the first.
    pub(super) fn assign_read_only_rows(&mut self) {
        self.read_only.clear();
        for (index, (batch, layout)) in self.batches.iter_mut().zip(&mut self.layouts).enumerate() {
            let first = self.read_only.len();
            self.read_only.push(WORLD);
            self.placements[WORLD as usize].row = 0;
            let mut assign_rows = |ends: &mut [u32]| {
                // Most blocks have no such body, or only the world.
                let (world, mut marks) = (batch.writable_rows() as u32, 0);
                for end in &mut *ends {
                    *end = if *end == WORLD | NEEDS_ROW { world } else { *end };
                    marks |= *end;
                }
                if marks & NEEDS_ROW == 0 {
                    return;
                }
                for end in ends.iter_mut().filter(|end| **end & NEEDS_ROW != 0) {
                    let slot = *end & !NEEDS_ROW;
                    let place = &mut self.placements[slot as usize].row;
                    if self.read_only[first..].get(*place as usize) != Some(&slot) {
                        *place = (self.read_only.len() - first) as u32;
                        self.read_only.push(slot);
                    }
                    *end = world + *place;
                }
            };
            let contacts =
                self.contact_lanes.edit()[batch.contact_blocks.clone()].iter_mut().chain(&mut layout.contacts);
            for lanes in contacts.filter(|lanes| lanes.support) {
                assign_rows(&mut lanes.ends[0]);
                lanes.grounded = lanes.ends[0] == [batch.writable_rows() as u32; BLOCK];
            }
            for lanes in &mut self.joint_lanes.edit()[batch.joint_blocks.clone()] {
                (0..2).for_each(|side| assign_rows(&mut lanes.ends[side]));
            }
            layout.rows.iter_mut().for_each(|lanes| (0..2).for_each(|side| assign_rows(&mut lanes.ends[side])));
            self.general[batch.general.clone()].iter_mut().for_each(|planned| assign_rows(&mut planned.bodies));
            layout.general.iter_mut().for_each(|one| assign_rows(&mut one.planned.bodies));
            batch.read_only = first..self.read_only.len();
            if !layout.members.is_empty() {
                batch.layout = Some(index);
                let world = batch.writable_rows() as u32;
                (world..batch.rows() as u32).for_each(|row| add_body(layout, [row, world], NONE));
            }
        }
    }
}

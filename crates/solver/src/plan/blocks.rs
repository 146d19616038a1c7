//! Sorts the awake joints into each batch's blocks, and gives rows to the static and kinematic bodies that a batch only
//! reads.

use drystone_geom::simd::BLOCK;

use super::layouts::add_body;
use super::{NEEDS_ROW, Plan};
use crate::batch::Ends;
use crate::constraint::joint::iterative::JointLanes;
use crate::graph::OVERFLOW;
use crate::mechanism::layout::NONE;
use crate::{SolverState, WORLD};

impl Plan {
    pub(super) fn pack_joints(&mut self, state: &SolverState) {
        let (joints, bodies) = (&state.joints, &state.bodies);
        let placement_of = |id: u32| {
            let [a, b] = joints.links[id as usize].bodies;
            &self.placements[if bodies.is_dynamic(b) { b } else { a } as usize]
        };
        let batch_of = |id: u32| placement_of(id).batch as usize;
        self.cursors.clear();
        self.cursors.resize(self.batches.len(), 0);
        self.awake_joints.iter().for_each(|&id| self.cursors[batch_of(id)] += 1);
        let mut total = 0;
        self.cursors.iter_mut().for_each(|cursor| total += std::mem::replace(cursor, total));
        self.joints_by_batch.resize(self.awake_joints.len(), 0);
        for &id in &self.awake_joints {
            let cursor = &mut self.cursors[batch_of(id)];
            self.joints_by_batch[*cursor as usize] = id;
            *cursor += 1;
        }

        self.joint_stages.clear();
        self.joint_lanes.edit().clear();
        let mut start = 0;
        for (batch, &end) in self.batches.iter_mut().zip(&self.cursors) {
            let (first_stage, first_block) = (self.joint_stages.len(), self.joint_lanes.len());
            let colour = |id: &u32| joints.links[*id as usize].colour;
            let together = |a: &u32, b: &u32| colour(a) == colour(b) && colour(a) != OVERFLOW;
            for stage in self.joints_by_batch[start..end as usize].chunk_by_mut(together) {
                if batch.is_shared() {
                    self.spare.clear();
                    for region in batch.regions.clone() {
                        self.spare.extend(stage.iter().filter(|&&id| placement_of(id).region as usize == region));
                    }
                    stage.copy_from_slice(&self.spare);
                }
                let from = self.joint_lanes.len() - first_block;
                let alike = stage.chunk_by(|&a, &b| joints.layout_of(a) == joints.layout_of(b));
                for run in alike.flat_map(|alike| alike.chunks(BLOCK)) {
                    let (ends, layout) = (Ends::filled(batch.writable_rows() as u32), joints.layout_of(run[0]));
                    let mut lanes = JointLanes { ends, ids: [0; BLOCK], layout, count: run.len() as u8 };
                    for (lane, &id) in run.iter().enumerate() {
                        lanes.ids[lane] = id;
                        for (side, slot) in joints.links[id as usize].bodies.into_iter().enumerate() {
                            lanes.ends[side][lane] = if bodies.is_dynamic(slot) {
                                self.placements[slot as usize].row
                            } else {
                                slot | NEEDS_ROW
                            };
                        }
                    }
                    self.joint_lanes.edit().push(lanes);
                }
                self.joint_stages.push(from..self.joint_lanes.len() - first_block);
            }
            batch.joint_stages = first_stage..self.joint_stages.len();
            batch.joint_blocks = first_block..self.joint_lanes.len();
            start = end as usize;
        }
    }

    /// Gives each batch its own rows for the bodies that it only reads. The world's is the first.
    pub(super) fn assign_read_only_rows(&mut self) {
        self.read_only.clear();
        for (index, (batch, layout)) in self.batches.iter_mut().zip(&mut self.layouts).enumerate() {
            let first = self.read_only.len();
            self.read_only.push(WORLD);
            self.placements[WORLD as usize].row = 0;
            let mut assign_rows = |ends: &mut [u32]| {
                for end in ends.iter_mut().filter(|end| **end & NEEDS_ROW != 0) {
                    let slot = *end & !NEEDS_ROW;
                    let place = &mut self.placements[slot as usize].row;
                    if self.read_only[first..].get(*place as usize) != Some(&slot) {
                        *place = (self.read_only.len() - first) as u32;
                        self.read_only.push(slot);
                    }
                    *end = batch.writable_rows() as u32 + *place;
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
            batch.read_only = first..self.read_only.len();
            if !layout.members.is_empty() {
                batch.layout = Some(index);
                let world = batch.writable_rows() as u32;
                (world..batch.rows() as u32).for_each(|row| add_body(layout, [row, world], NONE));
            }
        }
    }
}

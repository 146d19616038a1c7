//! Sorts the awake joints that iterate into each batch's blocks.

use drystone_geom::simd::BLOCK;

use super::regions::MOST_REGIONS;
use super::{NEEDS_ROW, Plan, Stage};
use crate::SolverState;
use crate::batch::Ends;
use crate::constraint::joint::iterative::JointLanes;
use crate::constraint::joint::iterative::ball::is_ball;
use crate::graph::OVERFLOW;

/// What packing needs of a joint, in the order in which joints are sorted. It lasts until a joint changes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct IteratedJoint {
    colour: u8,
    is_ball: bool,
    layout: u32,
    id: u32,
    /// Slots, with [`NEEDS_ROW`] for a body that is not dynamic.
    ends: [u32; 2],
    pub motorised: bool,
}

impl IteratedJoint {
    pub fn new(state: &SolverState, id: u32) -> Self {
        let (joints, link) = (&state.joints, &state.joints.links[id as usize]);
        Self {
            colour: link.colour,
            // Joints without a colour are solved in the order of their layouts and ids.
            is_ball: link.colour != OVERFLOW && is_ball(joints.codes_of(id)),
            layout: joints.layout_of(id),
            id,
            ends: link.bodies.map(|slot| if state.bodies.is_dynamic(slot) { slot } else { slot | NEEDS_ROW }),
            motorised: link.flags != 0,
        }
    }

    /// Its two slots, of which the second is dynamic, and whether the first is not.
    #[inline]
    pub fn bodies(&self) -> ([u32; 2], bool) {
        let [a, b] = self.ends;
        let [a, b] = if b & NEEDS_ROW == 0 { [a, b] } else { [b, a] };
        ([a & !NEEDS_ROW, b], a & NEEDS_ROW != 0)
    }
}

/// A stable sort by region. `spare` is memory to work in.
fn counting_sort(items: &mut [u32], spare: &mut Vec<u32>, region: impl Fn(u32) -> usize) {
    let (mut cursors, mut before) = ([0; MOST_REGIONS], 0);
    items.iter().for_each(|&item| cursors[region(item)] += 1);
    cursors.iter_mut().for_each(|cursor| before += std::mem::replace(cursor, before));
    spare.clear();
    spare.extend_from_slice(items);
    for &item in &*spare {
        items[cursors[region(item)]] = item;
        cursors[region(item)] += 1;
    }
}

impl Plan {
    pub(super) fn pack_joints(&mut self, state: &SolverState) {
        let joint = |index: u32| &self.iterated_joints[index as usize];
        let placement_of = |index: u32| &self.placements[joint(index).bodies().0[1] as usize];
        let all = 0..self.iterated_joints.len() as u32;
        self.cursors.clear();
        self.cursors.resize(self.batches.len(), 0);
        all.clone().for_each(|index| self.cursors[placement_of(index).batch as usize] += 1);
        let mut total = 0;
        self.cursors.iter_mut().for_each(|cursor| total += std::mem::replace(cursor, total));
        self.joints_by_batch.resize(all.len(), 0);
        for index in all {
            let cursor = &mut self.cursors[placement_of(index).batch as usize];
            self.joints_by_batch[*cursor as usize] = index;
            *cursor += 1;
        }

        self.joint_stages.clear();
        let (all_lanes, mut start) = (self.joint_lanes.edit(), 0);
        all_lanes.clear();
        for (batch, &end) in self.batches.iter_mut().zip(&self.cursors) {
            let (first_stage, first_block) = (self.joint_stages.len(), all_lanes.len());
            let together = |a: &u32, b: &u32| joint(*a).colour == joint(*b).colour && joint(*a).colour != OVERFLOW;
            for stage in self.joints_by_batch[start..end as usize].chunk_by_mut(together) {
                let (from, mut balls) = (all_lanes.len() - first_block, 0);
                for alike in stage.chunk_by_mut(|&a, &b| joint(a).layout == joint(b).layout) {
                    if batch.regions.len() > 1 && alike.len() > BLOCK {
                        let region = |index: u32| placement_of(index).region as usize - batch.regions.start;
                        counting_sort(alike, &mut self.spare, region);
                    }
                    let (empty, layout) = (Ends::filled(batch.writable_rows() as u32), joint(alike[0]).layout);
                    if is_ball(state.joints.layouts.codes(layout)) {
                        balls += alike.len().div_ceil(BLOCK);
                    }
                    for run in alike.chunks(BLOCK) {
                        let mut lanes = JointLanes { ends: empty, ids: [0; BLOCK], layout, count: run.len() as u8 };
                        for (lane, &index) in run.iter().enumerate() {
                            lanes.ids[lane] = joint(index).id;
                            for (side, end) in joint(index).ends.into_iter().enumerate() {
                                lanes.ends[side][lane] =
                                    if end & NEEDS_ROW == 0 { self.placements[end as usize].row } else { end };
                            }
                        }
                        all_lanes.push(lanes);
                    }
                }
                let to = all_lanes.len() - first_block;
                self.joint_stages.push(Stage {
                    blocks: [from..to - balls, to - balls..to],
                    stored_at: [from - batch.ball_blocks, batch.ball_blocks],
                    is_serial: false,
                });
                batch.ball_blocks += balls;
            }
            batch.joint_stages = first_stage..self.joint_stages.len();
            batch.joint_blocks = first_block..all_lanes.len();
            start = end as usize;
        }
    }
}

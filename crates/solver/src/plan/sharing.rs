//! What threads need in order to share a step: who owns each body and constraint, and a checked colouring.
//!
//! Each unit of work has a key: a batch that goes to a thread whole, or a block of a batch that is shared. A task may
//! write only the records that have its keys.

use drystone_geom::DEBUG_CHECKS;
use drystone_geom::simd::BLOCK;
use drystone_tasks::Team;

use super::{Batch, Plan};
use crate::SolverState;

/// The key of what every task only reads: the bodies that do not move, and the inert records in empty lanes.
const READ_ONLY: u32 = 0;
/// The key of the first of [`Plan::whole_batches`]. The others count up from it.
pub(crate) const FIRST_WHOLE_KEY: u32 = 1;

/// By slot or id. What is asleep keeps an old key, which is harmless since no task reaches it.
#[derive(Default)]
pub(crate) struct Keys {
    pub bodies: Vec<u32>,
    pub contacts: Vec<u32>,
    pub joints: Vec<u32>,
    pub elements: Vec<u32>,
    pub constraints: Vec<u32>,
}

/// The keys of a shared batch's first block of each kind.
#[derive(Clone, Copy, Default)]
pub(crate) struct FirstKeys {
    pub bodies: u32,
    pub contacts: u32,
    pub joints: u32,
}

fn mark(keys: &mut [u32], ids: &[u32], key: u32) {
    ids.iter().for_each(|&id| keys[id as usize] = key);
}

impl Plan {
    pub(super) fn prepare_sharing(&mut self, state: &SolverState, team: Team) {
        self.whole_batches.clear();
        self.whole_batches.extend((0..self.batches.len()).filter(|&index| !self.batches[index].is_shared));
        self.check_colouring(team);
        if team.size() > 1 {
            self.assign_keys(state);
        }
    }

    /// Colours are part of the stored state, so they can be forged. A debug build also checks the batches that no
    /// threads share.
    fn check_colouring(&mut self, team: Team) {
        let batches = || self.batches.iter().filter(|batch| DEBUG_CHECKS || batch.is_shared);
        let contacts = batches().flat_map(|batch| {
            let stages = self.contact_stages[batch.contact_stages.clone()].iter().filter(|stage| !stage.is_serial);
            stages.map(|stage| (stage.in_schedule(batch.contact_blocks.start), batch.writable_rows()))
        });
        let joints = batches().flat_map(|batch| {
            let (stages, first) = (self.joint_stages[batch.joint_stages.clone()].iter(), batch.joint_blocks.start);
            stages.map(move |stage| (stage.in_schedule(first), batch.writable_rows()))
        });
        let checked = self.contact_lanes.check(team, contacts).and(self.joint_lanes.check(team, joints));
        checked.expect("the solver's state is damaged: two constraints of one colour share a body");
    }

    fn assign_keys(&mut self, state: &SolverState) {
        let Self { keys, slots, contact_lanes, joint_lanes, .. } = self;
        keys.bodies.resize(state.bodies.nodes.len(), READ_ONLY);
        keys.contacts.resize(state.contacts.links.len(), READ_ONLY);
        keys.joints.resize(state.joints.links.len(), READ_ONLY);
        keys.elements.resize(state.joints.elements.len(), READ_ONLY);
        keys.constraints.resize(state.constraints.links.len(), READ_ONLY);
        mark(&mut keys.bodies, &self.read_only, READ_ONLY);

        let mark_joints = |keys: &mut Keys, ids: &[u32], key: u32| {
            mark(&mut keys.joints, ids, key);
            let elements = ids.iter().flat_map(|&id| state.joints.element_ids_of(id));
            elements.for_each(|element| keys.elements[element as usize] = key);
        };
        // `stride` is what the key goes up by from one block to the next.
        let mark_batch = |keys: &mut Keys, batch: &Batch, first: FirstKeys, stride: u32| {
            for (slots, block) in slots[batch.bodies.clone()].chunks(BLOCK).zip(0..) {
                mark(&mut keys.bodies, slots, first.bodies + stride * block);
            }
            for (lanes, block) in contact_lanes[batch.contact_blocks.clone()].iter().zip(0..) {
                mark(&mut keys.contacts, &lanes.ids[..lanes.count.into()], first.contacts + stride * block);
            }
            for (lanes, block) in joint_lanes[batch.joint_blocks.clone()].iter().zip(0..) {
                mark_joints(keys, &lanes.ids[..lanes.count.into()], first.joints + stride * block);
            }
        };

        let mut next = FIRST_WHOLE_KEY;
        let mut take = |count: usize| {
            next += count as u32;
            next - count as u32
        };
        for &index in &self.whole_batches {
            let (key, layout) = (take(1), &self.layouts[index]);
            mark_batch(keys, &self.batches[index], FirstKeys { bodies: key, contacts: key, joints: key }, 0);
            let direct = layout.general.iter().map(|one| &one.planned);
            for planned in self.general[self.batches[index].general.clone()].iter().chain(direct) {
                keys.constraints[planned.id as usize] = key;
            }
            for lanes in &layout.contacts {
                mark(&mut keys.contacts, &lanes.ids[..lanes.count.into()], key);
            }
            for (joint_rows, rows) in layout.joint_rows.iter().zip(&layout.rows) {
                mark_joints(keys, &joint_rows.joints[..rows.count.into()], key);
            }
        }
        // The leader solves a shared batch's mechanisms and general constraints while no task runs, so they need no
        // keys.
        for batch in self.batches.iter_mut().filter(|batch| batch.is_shared).chain([&mut self.kinematic]) {
            batch.first_keys = FirstKeys {
                bodies: take(batch.rows().div_ceil(BLOCK)),
                contacts: take(batch.contact_blocks.len()),
                joints: take(batch.joint_blocks.len()),
            };
            mark_batch(keys, batch, batch.first_keys, 1);
        }
        // The gaps in serial stages have marked the inert contact.
        keys.contacts[0] = READ_ONLY;
    }
}

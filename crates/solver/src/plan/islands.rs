//! Finds the islands of the awake bodies and groups them into batches.

use super::{Batch, Island, Plan, Seat};
use crate::constraint::contact::MOST_BODIES;
use crate::graph::Family;
use crate::{SolveSettings, State, effort};

const CARRIED: u32 = 1;
const MOTORISED: u32 = 2;
const GENERAL: u32 = 4;

/// A batch is closed at this weight, at which its blocks take about half of a 1 MiB cache.
const BATCH_WEIGHT: u32 = 1400;
/// What a joint that is solved directly weighs more than a contact.
const DIRECT_WEIGHT: u32 = 3;

#[inline]
fn root(seats: &mut [Seat], mut slot: u32) -> u32 {
    loop {
        let parent = seats[slot as usize].island;
        let grandparent = seats[parent as usize].island;
        if parent == grandparent {
            return parent;
        }
        seats[slot as usize].island = grandparent;
        slot = grandparent;
    }
}

/// The lower root becomes the parent, so that a parent always comes before its children.
#[inline]
fn join(seats: &mut [Seat], [a, b]: [u32; 2]) {
    let (a, b) = (root(seats, a), root(seats, b));
    seats[a.max(b) as usize].island = a.min(b);
}

impl Plan {
    pub(super) fn find_islands(&mut self, state: &State, settings: &SolveSettings) {
        let (bodies, substeps) = (&state.bodies, settings.substeps);
        self.seats.resize(bodies.nodes.len(), Seat::default());
        let seats = &mut self.seats[..];
        for &slot in &self.awake_bodies {
            seats[slot as usize] = Seat { island: slot, ..Seat::default() };
        }
        let mut count = |[a, b]: [u32; 2], support: bool, flags: u32| {
            seats[b as usize].batch += 1;
            seats[b as usize].row |= flags;
            if !support {
                join(seats, [a, b]);
            } else if bodies.awake.contains(a) {
                seats[b as usize].row |= CARRIED;
            }
        };
        for (_, link) in &self.awake_contacts {
            count(link.bodies, link.support != 0, 0);
        }
        for &id in self.awake_joints.iter().chain(&self.mechanisms.joints) {
            let link = &state.joints.links[id as usize];
            let [a, b] = link.bodies;
            let ends = if bodies.is_dynamic(b) { [a, b] } else { [b, a] };
            count(ends, !bodies.is_dynamic(ends[0]), if link.flags != 0 { MOTORISED } else { 0 });
        }
        state.constraints.awake.for_each(|id| {
            let link = &state.constraints.links[id as usize];
            let slots = link.ends().iter().map(|end| end.slot);
            let dynamic = slots.clone().find(|&slot| bodies.is_dynamic(slot)).expect("it is awake with a dynamic body");
            let flags = if link.powered != 0 { GENERAL | MOTORISED } else { GENERAL };
            // Each end weighs as much as a contact.
            slots.for_each(|slot| count([slot, dynamic], !bodies.is_dynamic(slot), flags));
        });

        self.islands.clear();
        for &slot in self.awake_bodies.iter().filter(|&&slot| bodies.is_dynamic(slot)) {
            let (seat, node) = (seats[slot as usize], &bodies.nodes[slot as usize]);
            let index = if seat.island == slot {
                self.islands.push(Island { substeps, ..Island::default() });
                self.islands.len() as u32 - 1
            } else {
                seats[seat.island as usize].island
            };
            seats[slot as usize].island = index;
            let island = &mut self.islands[index as usize];
            island.bodies.end += 1;
            island.constraints += seat.batch;
            island.substeps = island.substeps.max(node.least_substeps.into());
            island.needed = island.needed.max(node.effort.substeps.into());
            island.carried |= seat.row & CARRIED != 0;
            island.motorised |= seat.row & MOTORISED != 0;
            island.barred |= node.effort.wait != 0 || node.colours[Family::Joint as usize] != 0;
            island.barred |= seat.row & GENERAL != 0;
        }
        for mechanism in &self.mechanisms.list {
            let island = seats[self.mechanisms.bodies[mechanism.bodies.start] as usize].island;
            self.islands[island as usize].direct_joints += mechanism.joints.len() as u32;
        }
        for island in self.islands.iter_mut().filter(|island| island.needed > island.substeps) {
            // A body that asks for substeps gets them.
            let is_small = island.bodies.len() <= MOST_BODIES && island.constraints < BATCH_WEIGHT;
            island.direct = is_small && !island.barred && island.substeps == substeps;
            island.substeps =
                island.substeps.max(island.needed.min(effort::most_substeps(settings, island.constraints)));
        }
    }

    pub(super) fn form_batches(&mut self, state: &State, substeps: u32) {
        let count = self.islands.len();
        self.batches.clear();
        // Those that are solved directly come last, each in a batch of its own.
        for (direct, index) in [false, true].into_iter().flat_map(|direct| (0..count).map(move |index| (direct, index)))
        {
            let island = &mut self.islands[index];
            if island.direct != direct {
                continue;
            }
            let count = island.bodies.len();
            let weight = island.constraints + DIRECT_WEIGHT * island.direct_joints + count.div_ceil(2) as u32;
            let fits =
                |batch: &Batch| !direct && batch.substeps == island.substeps && batch.weight + weight <= BATCH_WEIGHT;
            // Few substep counts are in use, so an open batch with this one is among the last.
            let recent = self.batches.len().saturating_sub(16)..self.batches.len();
            let index = recent.rev().find(|&index| fits(&self.batches[index])).unwrap_or_else(|| {
                self.batches.push(Batch {
                    substeps: island.substeps,
                    direct,
                    fewest_constraints: u32::MAX,
                    ..Batch::default()
                });
                self.batches.len() - 1
            });
            let batch = &mut self.batches[index];
            island.batch = index as u32;
            // The island's range starts out empty, at its place in the batch, and grows as its bodies are seated.
            island.bodies = batch.bodies.end..batch.bodies.end;
            batch.bodies.end += count;
            batch.weight += weight;
            if island.constraints > 0 {
                batch.fewest_constraints = batch.fewest_constraints.min(island.constraints);
            }
        }
        let mut seated = 0;
        for batch in &mut self.batches {
            batch.bodies = seated..seated + batch.bodies.end;
            seated = batch.bodies.end;
        }
        for island in &mut self.islands {
            let first = self.batches[island.batch as usize].bodies.start + island.bodies.start;
            island.bodies = first..first;
        }

        self.slots.clear();
        self.slots.resize(seated, 0);
        for &slot in &self.awake_bodies {
            if state.bodies.is_dynamic(slot) {
                let seat = &mut self.seats[slot as usize];
                let island = &mut self.islands[seat.island as usize];
                seat.batch = island.batch;
                seat.row = (island.bodies.end - self.batches[island.batch as usize].bodies.start) as u32;
                self.slots[island.bodies.end] = slot;
                island.bodies.end += 1;
            } else {
                self.slots.push(slot);
            }
        }
        self.kinematic = Batch { substeps, bodies: seated..self.slots.len(), ..Batch::default() };
    }
}

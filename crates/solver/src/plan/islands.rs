//! Finds the islands of the awake bodies and groups them into batches.

use std::hint::select_unpredictable;

use super::joints::IteratedJoint;
use super::{Batch, Island, Placement, Plan};
use crate::constraint::contact::MOST_BODIES;
use crate::graph::Family;
use crate::{SolveSettings, SolverState, WORLD, substeps};

const CARRIED: u32 = 1;
const MOTORISED: u32 = 2;
const GENERAL: u32 = 4;

/// A batch is closed at this weight, at which its blocks take about half of a 1 MiB cache.
const BATCH_WEIGHT: u32 = 1400;
/// What a joint that is solved directly weighs more than a contact.
const DIRECT_WEIGHT: u32 = 3;

/// What a body adds to its island.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    /// The constraints that are counted at this body. Each is counted at only one.
    constraints: u32,
    /// [`CARRIED`], [`MOTORISED`] and [`GENERAL`].
    flags: u32,
}

impl Plan {
    /// Counts each constraint at a dynamic body, and joins the dynamic bodies that it connects.
    fn connect_bodies(&mut self, state: &SolverState) {
        let bodies = &state.bodies;
        self.tallies.resize(bodies.nodes.len(), Tally::default());
        let tallies = &mut self.tallies[..];
        self.awake_bodies.iter().for_each(|&slot| tallies[slot as usize] = Tally::default());
        self.forest.clear(self.awake_contacts.len() + self.iterated_joints.len());
        let mut edge = |[a, b]: [u32; 2], support: bool, flags: u32| {
            let tally = &mut tallies[b as usize];
            tally.constraints += 1;
            tally.flags |= flags;
            if support & (a != WORLD) && bodies.awake.contains(a) {
                tally.flags |= CARRIED;
            }
            [select_unpredictable(support, b, a), b]
        };
        let motor = |motorised: bool| if motorised { MOTORISED } else { 0 };
        self.forest.add(self.awake_contacts.iter().map(|(_, link)| edge(link.bodies, link.support != 0, 0)));
        let mut of_joint = |joint: &IteratedJoint| edge(joint.bodies().0, joint.bodies().1, motor(joint.motorised));
        self.forest.add(self.iterated_joints.iter().map(&mut of_joint));
        self.forest.add(self.mechanisms.joints.iter().map(|&id| of_joint(&IteratedJoint::new(state, id))));
        state.constraints.awake.for_each(|id| {
            let link = &state.constraints.links[id as usize];
            let slots = link.ends().iter().map(|end| end.slot);
            let dynamic = slots.clone().find(|&slot| bodies.is_dynamic(slot)).expect("it is awake with a dynamic body");
            let flags = GENERAL | motor(link.powered != 0);
            // Each end weighs as much as a contact.
            self.forest.add(slots.map(|slot| edge([slot, dynamic], !bodies.is_dynamic(slot), flags)));
        });
        self.forest.grow(&self.awake_bodies);
    }

    pub(super) fn find_islands(&mut self, state: &SolverState, settings: &SolveSettings) {
        self.connect_bodies(state);
        let (bodies, substeps) = (&state.bodies, settings.substeps);
        self.placements.resize(bodies.nodes.len(), Placement::default());
        let placements = &mut self.placements[..];
        self.islands.clear();
        for &slot in self.awake_bodies.iter().filter(|&&slot| bodies.is_dynamic(slot)) {
            let (found, node) = (self.tallies[slot as usize], &bodies.nodes[slot as usize]);
            let parent = self.forest.parent(slot);
            let index = if parent == slot {
                self.islands.push(Island { substeps, ..Island::default() });
                self.islands.len() as u32 - 1
            } else {
                placements[parent as usize].island
            };
            placements[slot as usize].island = index;
            let island = &mut self.islands[index as usize];
            island.bodies.end += 1;
            island.constraints += found.constraints;
            island.substeps = island.substeps.max(node.least_substeps.into());
            island.needed = island.needed.max(node.request.substeps.into());
            island.carried |= found.flags & CARRIED != 0;
            island.motorised |= found.flags & MOTORISED != 0;
            island.must_substep |= node.request.wait != 0 || node.colours[Family::Joint as usize] != 0;
            island.must_substep |= found.flags & GENERAL != 0;
        }
        for mechanism in &self.mechanisms.list {
            let island = placements[self.mechanisms.bodies[mechanism.bodies.start] as usize].island;
            let direct = mechanism.joints.len() + mechanism.constraints.len();
            self.islands[island as usize].extra_weight += DIRECT_WEIGHT * direct as u32;
        }
        state.constraints.awake.for_each(|id| {
            let link = &state.constraints.links[id as usize];
            if let Some(slot) = link.movers(bodies).next() {
                self.islands[placements[slot as usize].island as usize].extra_weight += u32::from(link.row_count);
            }
        });
        for island in self.islands.iter_mut().filter(|island| island.needed > island.substeps) {
            // Newton's method has no substeps, so it is not for an island in which the user has asked for more.
            let is_small = island.bodies.len() <= MOST_BODIES && island.constraints < BATCH_WEIGHT;
            island.direct = is_small && !island.must_substep && island.substeps == substeps;
            island.substeps =
                island.substeps.max(island.needed.min(substeps::most_substeps(settings, island.constraints)));
        }
    }

    pub(super) fn form_batches(&mut self, state: &SolverState, substeps: u32) {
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
            let weight = island.constraints + island.extra_weight + count.div_ceil(2) as u32;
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
            // The island's range starts out empty, at its place in the batch, and grows as its bodies are placed.
            island.bodies = batch.bodies.end..batch.bodies.end;
            batch.bodies.end += count;
            batch.weight += weight;
            if island.constraints > 0 {
                batch.fewest_constraints = batch.fewest_constraints.min(island.constraints);
            }
        }
        let mut placed = 0;
        for batch in &mut self.batches {
            batch.bodies = placed..placed + batch.bodies.end;
            placed = batch.bodies.end;
        }
        for island in &mut self.islands {
            let first = self.batches[island.batch as usize].bodies.start + island.bodies.start;
            island.bodies = first..first;
        }

        self.slots.clear();
        self.slots.resize(placed, 0);
        for &slot in &self.awake_bodies {
            if state.bodies.is_dynamic(slot) {
                let placement = &mut self.placements[slot as usize];
                let island = &mut self.islands[placement.island as usize];
                placement.batch = island.batch;
                placement.row = (island.bodies.end - self.batches[island.batch as usize].bodies.start) as u32;
                self.slots[island.bodies.end] = slot;
                island.bodies.end += 1;
            } else {
                self.slots.push(slot);
            }
        }
        self.kinematic = Batch { substeps, bodies: placed..self.slots.len(), ..Batch::default() };
    }
}

//! Finds the hubs, and deals their contacts out among their copies. `batch/hubs.rs` has the method.

use drystone_geom::math::Bounded;

use super::Plan;
use crate::graph::{Link, OVERFLOW};
use crate::tolerances::{COPY_MASS_RATIO, HUB_LOAD_RATIO};
use crate::{Bodies, SolverState};

/// A hub has at most 2 to this power of copies, which fill enough blocks for a stage to run at full speed.
const MOST_DOUBLINGS: usize = 7;
/// Two copies would save little, and make a light deck under a heavy load less steady.
const FEWEST_DOUBLINGS: usize = 2;
/// With fewer contacts than it has colours, a body gains little from being split.
const FEWEST_CONTACTS: u32 = OVERFLOW as u32;

/// A heavy body with more contacts than colours.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hub {
    slot: u32,
    /// Its own row in its batch, and that of its first copy.
    pub row: u32,
    pub first_copy: u32,
    /// A power of two, so that scaling a mass by it is exact.
    pub copies: u32,
    /// Its contacts with other dynamic bodies, by how often [it could be halved](halvings) for them.
    contacts: [u32; MOST_DOUBLINGS + 1],
    /// The mass of the partners that are light enough for a copy, in kilograms, counted once for each contact.
    load: f32,
    /// The copy that gets the next contact.
    next: u32,
}

/// A contact that acts on a copy of a hub.
#[derive(Clone, Copy)]
pub(super) struct SplitContact {
    pub id: u32,
    pub link: Link,
    /// The hub's side, and the row of the copy.
    pub side: u8,
    pub row: u32,
    /// Counts the copies of all hubs.
    pub copy: u32,
}

/// How often a body's mass can be halved and still be [`COPY_MASS_RATIO`] times its partner's.
fn halvings(bodies: &Bodies, slot: u32, partner: u32) -> usize {
    let [inverse_mass, partner] = [slot, partner].map(|slot| bodies.velocities[slot as usize].inverse_mass);
    // A rod has the moment `m l² / 12`. A body that turns more easily about every axis counts as that much lighter.
    let (size, least) = (bodies.properties[slot as usize].size, bodies.inertias[slot as usize].inverse.min_element());
    let response = inverse_mass.at_least(least * size * size / 12.0);
    let fits = |halvings: &usize| response * (COPY_MASS_RATIO * (1 << halvings) as f32) <= partner;
    if partner > 0.0 { (1..=MOST_DOUBLINGS).take_while(fits).count() } else { 0 }
}

impl Hub {
    /// The number of copies that leaves the fewest stages. More copies are lighter, and so take fewer of the contacts.
    fn best_copies(&self, bodies: &Bodies) -> u32 {
        if bodies.velocities[self.slot as usize].inverse_mass * self.load * HUB_LOAD_RATIO > 1.0 {
            return 0;
        }
        let all: u32 = self.contacts.iter().sum();
        let choices = (FEWEST_DOUBLINGS..=MOST_DOUBLINGS).filter_map(|doublings| {
            let (split, copies) = (self.contacts[doublings..].iter().sum::<u32>(), 1 << doublings);
            (split >= FEWEST_CONTACTS).then(|| (all - split + split.div_ceil(copies), copies))
        });
        choices.min().map_or(0, |(_, copies)| copies)
    }
}

impl Plan {
    /// Gives each hub its copies, and moves the contacts that act on those to a list of their own.
    pub(super) fn split_hubs(&mut self, state: &SolverState) {
        self.list_crowded_bodies(state);
        self.split_contacts.clear();
        self.copied_slots.clear();
        if self.hubs.is_empty() {
            return;
        }
        let Self { hubs, hub_numbers, placements, batches, .. } = self;
        hub_numbers.resize(placements.len(), 0);
        hubs.iter().zip(1..).for_each(|(hub, number)| hub_numbers[hub.slot as usize] = number);
        // The heavier side, that body's place among the hubs, and how often it could be halved. A body that has copies
        // out must not be written itself, so a contact between two crowded bodies is left whole.
        let heavier_end = |link: &Link| {
            let numbers = link.bodies.map(|slot| hub_numbers[slot as usize] as usize);
            let side = usize::from(numbers[1] != 0);
            (link.support == 0 && numbers[side] != 0 && numbers[1 - side] == 0)
                .then(|| (side, numbers[side] - 1, halvings(&state.bodies, link.bodies[side], link.bodies[1 - side])))
        };
        for (_, link) in &self.awake_contacts {
            let Some((side, index, halvings)) = heavier_end(link) else { continue };
            hubs[index].contacts[halvings] += 1;
            if halvings >= FEWEST_DOUBLINGS {
                hubs[index].load += 1.0 / state.bodies.velocities[link.bodies[1 - side] as usize].inverse_mass;
            }
        }
        for hub in hubs.iter_mut() {
            let placement = placements[hub.slot as usize];
            let (batch, copied) = (&mut batches[placement.batch as usize], &mut self.copied_slots);
            if batch.copies.is_empty() {
                batch.copies = copied.len()..copied.len();
            }
            (hub.row, hub.first_copy, hub.copies) =
                (placement.row, batch.writable_rows() as u32, hub.best_copies(&state.bodies));
            copied.resize(copied.len() + hub.copies as usize, hub.slot);
            batch.copies.end = copied.len();
        }
        self.awake_contacts.retain(|&(id, link)| {
            let Some((side, index, halvings)) = heavier_end(&link) else { return true };
            let hub = &mut hubs[index];
            let is_split = (1..=1 << halvings).contains(&hub.copies);
            if is_split {
                let (batch, row) = (&batches[placements[hub.slot as usize].batch as usize], hub.first_copy + hub.next);
                let copy = (batch.copies.start + row as usize - batch.bodies.len()) as u32;
                self.split_contacts.push(SplitContact { id, link, side: side as u8, row, copy });
                hub.next = (hub.next + 1) % hub.copies;
            }
            !is_split
        });

        hubs.iter().for_each(|hub| hub_numbers[hub.slot as usize] = 0);
        hubs.retain(|hub| hub.copies != 0);
        let (batch_of, mut first) = (|hub: &Hub| placements[hub.slot as usize].batch as usize, 0);
        for run in hubs.chunk_by(|a, b| batch_of(a) == batch_of(b)) {
            batches[batch_of(&run[0])].hubs = first..first + run.len();
            first += run.len();
        }
    }

    /// Lists the heavier bodies of the contacts that found no colour, by batch.
    fn list_crowded_bodies(&mut self, state: &SolverState) {
        let batch_of = |slot: u32| self.placements[slot as usize].batch;
        self.spare.clear();
        let contacts = if self.has_overflow { &self.awake_contacts[..] } else { &[] };
        for (_, link) in contacts.iter().filter(|(_, link)| link.colour == OVERFLOW && link.support == 0) {
            let [p, q] = link.bodies.map(|slot| state.bodies.velocities[slot as usize].inverse_mass);
            let [slot, partner] = [q < p, !(q < p)].map(|side| link.bodies[usize::from(side)]);
            // Newton's method solves all of an island's contacts at once, and has no use for copies.
            let is_direct = self.batches[batch_of(slot) as usize].direct;
            if self.spare.last() != Some(&slot)
                && !is_direct
                && halvings(&state.bodies, slot, partner) >= FEWEST_DOUBLINGS
            {
                self.spare.push(slot);
            }
        }
        self.spare.sort_unstable_by_key(|&slot| (batch_of(slot), slot));
        self.spare.dedup();
        self.hubs.clear();
        self.hubs.extend(self.spare.iter().map(|&slot| Hub { slot, ..Hub::default() }));
    }
}

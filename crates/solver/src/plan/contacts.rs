//! Sorts the awake contacts into each batch's blocks.

use bytemuck::Zeroable;
use drystone_geom::simd::BLOCK;

use super::{Batch, ContactStage, NEEDS_ROW, Placement, Plan};
use crate::batch::Ends;
use crate::constraint::contact::ContactLanes;
use crate::graph::{Link, OVERFLOW};

const COLOURS: usize = OVERFLOW as usize;
/// Inside a colour, contacts go by falling number of points, so that most blocks can skip some.
const CLASSES: usize = 3;

/// A contact that found no free colour.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct OverflowContact {
    group: u32,
    /// One more than that of the last such contact on either body. So solving round by round gives the result of
    /// solving one by one, and a crowd of bodies inside one another still fills its blocks.
    round: u32,
    /// In [`Plan::awake_contacts`].
    index: u32,
}

/// Each batch has two groups: the contacts between dynamic bodies, and then those with supports.
#[inline]
fn group(placements: &[Placement], link: &Link) -> usize {
    2 * placements[link.bodies[1] as usize].batch as usize + usize::from(link.support)
}

#[inline]
fn class(link: &Link) -> usize {
    usize::from(link.points <= 2) + usize::from(link.points == 1)
}

/// The cursors of one region.
const KEYS: usize = 2 * COLOURS * CLASSES;

#[inline]
fn key(placements: &[Placement], link: &Link) -> usize {
    let colour = usize::from(link.support) * COLOURS + usize::from(link.colour);
    placements[link.bodies[1] as usize].region as usize * KEYS + colour * CLASSES + class(link)
}

/// Adds a stage and its blocks. `counts` starts with the first region's number of contacts of each class, and has the
/// next one's [`KEYS`] later. Each count is turned into its first lane.
fn open_stage(
    batch: &mut Batch,
    support: bool,
    counts: &mut [u32],
    lanes: &mut Vec<ContactLanes>,
    stages: &mut Vec<ContactStage>,
) {
    let mut lane = lanes.len() * BLOCK;
    for count in counts.chunks_mut(KEYS).flat_map(|region| &mut region[..CLASSES - 1]) {
        lane += std::mem::replace(count, lane as u32) as usize;
    }
    let middle = lane.div_ceil(BLOCK);
    // Single points top up the last block of the others, unless that is another thread's.
    if counts.len() > KEYS {
        lane = middle * BLOCK;
    }
    for region in counts.chunks_mut(KEYS) {
        lane += std::mem::replace(&mut region[CLASSES - 1], lane as u32) as usize;
    }
    let (first, end) = (batch.contact_blocks.start, lane.div_ceil(BLOCK));
    stages.push(ContactStage {
        blocks: [lanes.len() - first..middle - first, middle - first..end - first],
        stored_at: [batch.contact_blocks.len() - batch.single_point_blocks, batch.single_point_blocks],
    });
    batch.single_point_blocks += end - middle;
    (batch.contact_blocks.end, batch.contact_stages.end) = (end, stages.len());
    lanes.resize(end, ContactLanes { ends: Ends::filled(batch.bodies.len() as u32), support, ..Zeroable::zeroed() });
}

/// Puts a contact in the lane that `cursor` counts to, and moves that on.
#[inline(always)]
fn place(all_lanes: &mut [ContactLanes], cursor: &mut u32, placements: &[Placement], (id, link): &(u32, Link)) {
    let (lanes, lane) = (&mut all_lanes[*cursor as usize / BLOCK], *cursor as usize % BLOCK);
    *cursor += 1;
    let [a, b] = link.bodies;
    lanes.ids[lane] = *id;
    lanes.ends[0][lane] = if link.support == 0 { placements[a as usize].row } else { a | NEEDS_ROW };
    lanes.ends[1][lane] = placements[b as usize].row;
    lanes.count += 1;
    lanes.points = lanes.points.max(link.points + u8::from(link.points == 3));
    lanes.flags |= link.flags;
}

impl Plan {
    /// A counting sort by batch, colour, region and class, straight into the lanes.
    pub(super) fn pack_contacts(&mut self) {
        self.count_contacts();
        let Self { contact_lanes, contact_stages: stages, placements, awake_contacts, .. } = self;
        let lanes = contact_lanes.edit();
        stages.clear();
        lanes.clear();
        let mut rounds = self.overflow.chunk_by(|a, b| (a.group, a.round) == (b.group, b.round)).peekable();
        for group in 0..2 * self.batches.len() {
            let (batch, support) = (&mut self.batches[group / 2], group % 2 == 1);
            if !support {
                (batch.contact_stages, batch.contact_blocks) = (stages.len()..stages.len(), lanes.len()..lanes.len());
            }
            for colour in (0..COLOURS).map(|colour| group % 2 * COLOURS + colour) {
                let counts = &mut self.cursors[batch.regions.start * KEYS + colour * CLASSES..batch.regions.end * KEYS];
                if counts.chunks(KEYS).any(|region| region[..CLASSES] != [0; CLASSES]) {
                    open_stage(batch, support, counts, lanes, stages);
                }
            }
            while let Some(round) = rounds.next_if(|round| round[0].group as usize == group) {
                let (contacts, mut cursors) =
                    (round.iter().map(|one| &awake_contacts[one.index as usize]), [0; CLASSES]);
                contacts.clone().for_each(|(_, link)| cursors[class(link)] += 1);
                open_stage(batch, support, &mut cursors, lanes, stages);
                contacts.for_each(|contact| place(lanes, &mut cursors[class(&contact.1)], placements, contact));
            }
        }
        for contact in awake_contacts.iter().filter(|(_, link)| link.colour != OVERFLOW) {
            place(lanes, &mut self.cursors[key(placements, &contact.1)], placements, contact);
        }
    }

    fn count_contacts(&mut self) {
        self.cursors.clear();
        self.cursors.resize(self.batches.last().map_or(0, |last| last.regions.end) * KEYS, 0);
        self.overflow.clear();
        for ((_, link), index) in self.awake_contacts.iter().zip(0..) {
            if link.colour == OVERFLOW {
                self.overflow.push(OverflowContact { group: group(&self.placements, link) as u32, round: 0, index });
            } else {
                self.cursors[key(&self.placements, link)] += 1;
            }
        }
        if self.overflow.is_empty() {
            return;
        }
        self.rounds.resize(self.placements.len(), [0; 2]);
        self.awake_bodies.iter().for_each(|&slot| self.rounds[slot as usize] = [0; 2]);
        for overflow in &mut self.overflow {
            let link = &self.awake_contacts[overflow.index as usize].1;
            let family = usize::from(link.support);
            let dynamic = link.bodies[family..].iter().map(|&slot| slot as usize);
            overflow.round = 1 + dynamic.clone().map(|slot| self.rounds[slot][family]).max().unwrap_or(0);
            dynamic.for_each(|slot| self.rounds[slot][family] = overflow.round);
        }
        self.overflow.sort_unstable();
    }
}

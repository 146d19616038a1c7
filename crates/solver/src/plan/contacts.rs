//! Sorts the awake contacts into each batch's blocks.

use bytemuck::Zeroable;
use drystone_geom::simd::BLOCK;

use super::{Batch, NEEDS_ROW, Placement, Plan, Stage, serial};
use crate::batch::Ends;
use crate::constraint::contact::ContactLanes;
use crate::graph::{Link, OVERFLOW};

const COLOURS: usize = OVERFLOW as usize;
/// Inside a colour, contacts go by falling number of points, so that most blocks can skip some.
const CLASSES: usize = 3;
/// The points that a block works on for a contact of each class.
const CLASS_POINTS: [u8; CLASSES] = [4, 2, 1];
const MOST_REGIONS_IN_BLOCK: usize = 2;

/// The parts of a batch's contacts, in the order in which they are solved.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Group {
    Dynamic,
    /// On the copies of hubs. These go by rounds alone, whatever their colours.
    Split,
    Support,
}

/// A contact that found no free colour, or that acts on a copy.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct OverflowContact {
    batch: u32,
    group: Group,
    /// One more than that of the last such contact on either body. So solving round by round gives the result of
    /// solving one by one, and a crowd of bodies inside one another still fills its blocks.
    round: u32,
    /// In [`Plan::awake_contacts`] or [`Plan::split_contacts`].
    index: u32,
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
    stages: &mut Vec<Stage>,
) {
    let (start, has_regions) = (lanes.len(), counts.len() > KEYS);
    let empty = ContactLanes { ends: Ends::filled(batch.writable_rows() as u32), support, ..Zeroable::zeroed() };
    // `free` counts the last block's lanes that may still be filled.
    let (mut free, mut block_began, mut middle) = (0, 0, 0);
    for classes in [0..CLASSES - 1, CLASSES - 1..CLASSES] {
        // Single points top up the last block of the others, unless that may be far from them.
        (middle, free) = (lanes.len(), if has_regions { 0 } else { free });
        for (region, counts) in counts.chunks_mut(KEYS).enumerate() {
            for class in classes.clone() {
                // A wavefront could not pass a block until it had reached all of that block's regions.
                if !batch.is_shared && region >= block_began + MOST_REGIONS_IN_BLOCK {
                    free = 0;
                }
                let mut left = std::mem::replace(&mut counts[class], (lanes.len() * BLOCK - free) as u32) as usize;
                while left > 0 {
                    if free == 0 {
                        lanes.push(empty);
                        (free, block_began) = (BLOCK, region);
                    }
                    let (last, taken) = (lanes.last_mut().expect("it has free lanes"), left.min(free));
                    (last.count, last.points) = (last.count + taken as u8, last.points.max(CLASS_POINTS[class]));
                    (left, free) = (left - taken, free - taken);
                }
            }
        }
    }
    let (first, end) = (batch.contact_blocks.start, lanes.len());
    stages.push(Stage {
        blocks: [start - first..middle - first, middle - first..end - first],
        stored_at: [batch.contact_blocks.len() - batch.single_point_blocks, batch.single_point_blocks],
        is_serial: false,
    });
    batch.single_point_blocks += end - middle;
    (batch.contact_blocks.end, batch.contact_stages.end) = (end, stages.len());
}

/// The rows of a contact's bodies.
#[inline(always)]
fn rows(placements: &[Placement], link: &Link) -> [u32; 2] {
    let [a, b] = link.bodies;
    [if link.support == 0 { placements[a as usize].row } else { a | NEEDS_ROW }, placements[b as usize].row]
}

/// Puts a contact in the lane that `cursor` counts to, and moves that on.
#[inline(always)]
fn place(all_lanes: &mut [ContactLanes], cursor: &mut u32, id: u32, link: &Link, rows: [u32; 2]) {
    let (lanes, lane) = (&mut all_lanes[*cursor as usize / BLOCK], *cursor as usize % BLOCK);
    *cursor += 1;
    (lanes.ids[lane], lanes.ends[0][lane], lanes.ends[1][lane]) = (id, rows[0], rows[1]);
    if link.flags != 0 {
        lanes.flags |= link.flags;
    }
}

impl Plan {
    /// A counting sort by batch, colour, region and class, straight into the lanes.
    pub(super) fn pack_contacts(&mut self) {
        self.count_contacts();
        let Self { contact_lanes, contact_stages: stages, placements, awake_contacts, .. } = self;
        let lanes = contact_lanes.edit();
        stages.clear();
        lanes.clear();
        let unpack = |one: &OverflowContact| match one.group {
            Group::Split => {
                let split = &self.split_contacts[one.index as usize];
                let mut rows = rows(placements, &split.link);
                rows[usize::from(split.side)] = split.row;
                (split.id, split.link, rows)
            }
            Group::Dynamic | Group::Support => {
                let (id, link) = awake_contacts[one.index as usize];
                (id, link, rows(placements, &link))
            }
        };
        let same_round =
            |a: &OverflowContact, b: &OverflowContact| (a.batch, a.group, a.round) == (b.batch, b.group, b.round);
        let mut rounds = self.overflow.chunk_by(same_round).peekable();
        for (batch, index) in self.batches.iter_mut().zip(0..) {
            (batch.contact_stages, batch.contact_blocks) = (stages.len()..stages.len(), lanes.len()..lanes.len());
            for (group, colours) in
                [(Group::Dynamic, 0..COLOURS), (Group::Split, 0..0), (Group::Support, COLOURS..2 * COLOURS)]
            {
                let (support, first_stage) = (group == Group::Support, batch.contact_stages.len());
                for colour in colours {
                    let counts =
                        &mut self.cursors[batch.regions.start * KEYS + colour * CLASSES..batch.regions.end * KEYS];
                    if counts.chunks(KEYS).any(|region| region[..CLASSES] != [0; CLASSES]) {
                        open_stage(batch, support, counts, lanes, stages);
                    }
                }
                while let Some(round) = rounds.next_if(|round| (round[0].batch, round[0].group) == (index, group)) {
                    let (contacts, mut cursors) = (round.iter().map(unpack), [0; CLASSES]);
                    contacts.clone().for_each(|(_, link, _)| cursors[class(&link)] += 1);
                    // Newton's method takes a block's lanes to have no gaps.
                    if round.len() <= serial::LONGEST_SHORT_ROUND && !batch.direct {
                        if batch.contact_stages.len() == first_stage || !stages[stages.len() - 1].is_serial {
                            serial::open_stage(batch, stages);
                        }
                        let points = CLASS_POINTS[cursors.iter().take_while(|&&count| count == 0).count()];
                        let stage = stages.last_mut().expect("one is open");
                        let mut cursor = serial::add_round((batch, stage), lanes, support, (round.len(), points));
                        contacts.for_each(|(id, link, rows)| place(lanes, &mut cursor, id, &link, rows));
                        continue;
                    }
                    open_stage(batch, support, &mut cursors, lanes, stages);
                    contacts.for_each(|(id, link, rows)| place(lanes, &mut cursors[class(&link)], id, &link, rows));
                }
                if group == Group::Split {
                    batch.split_stages = first_stage..batch.contact_stages.len();
                }
            }
        }
        for (id, link) in awake_contacts.iter().filter(|(_, link)| link.colour != OVERFLOW) {
            place(lanes, &mut self.cursors[key(placements, link)], *id, link, rows(placements, link));
        }
        for batch in &mut self.batches {
            batch.contact_flags = lanes[batch.contact_blocks.clone()].iter().fold(0, |all, lanes| all | lanes.flags);
        }
    }

    fn count_contacts(&mut self) {
        self.cursors.clear();
        self.cursors.resize(self.batches.last().map_or(0, |last| last.regions.end) * KEYS, 0);
        self.overflow.clear();
        let overflowing = |link: &Link, group: Group, index: u32| OverflowContact {
            batch: self.placements[link.bodies[1] as usize].batch,
            group,
            round: 0,
            index,
        };
        for ((_, link), index) in self.awake_contacts.iter().zip(0..) {
            if link.colour == OVERFLOW {
                self.overflow.push(overflowing(
                    link,
                    if link.support == 0 { Group::Dynamic } else { Group::Support },
                    index,
                ));
            } else {
                self.cursors[key(&self.placements, link)] += 1;
            }
        }
        let split = self.split_contacts.iter().zip(0..);
        self.overflow.extend(split.map(|(split, index)| overflowing(&split.link, Group::Split, index)));
        if !self.overflow.is_empty() {
            self.sort_into_rounds();
        }
    }

    fn sort_into_rounds(&mut self) {
        let first_copy = self.placements.len();
        self.rounds.resize(first_copy + self.copied_slots.len(), [0; 3]);
        self.rounds[first_copy..].fill([0; 3]);
        self.awake_bodies.iter().for_each(|&slot| self.rounds[slot as usize] = [0; 3]);
        for overflow in &mut self.overflow {
            let (index, group) = (overflow.index as usize, overflow.group as usize);
            let written = match overflow.group {
                Group::Dynamic => self.awake_contacts[index].1.bodies.map(|slot| slot as usize),
                Group::Support => [self.awake_contacts[index].1.bodies[1] as usize; 2],
                Group::Split => {
                    let split = &self.split_contacts[index];
                    [split.link.bodies[usize::from(1 - split.side)] as usize, first_copy + split.copy as usize]
                }
            };
            overflow.round = 1 + self.rounds[written[0]][group].max(self.rounds[written[1]][group]);
            written.into_iter().for_each(|body| self.rounds[body][group] = overflow.round);
        }
        self.overflow.sort_unstable();
    }
}

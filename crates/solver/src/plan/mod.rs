//! The layout of a step: islands, batches of them, and the constraints of each batch in blocks by colour.
//!
//! The plan is worked out from the graph whenever that has changed, in a few passes over compact arrays. It is no
//! part of the state, and the order that it picks inside a colour changes no result.

mod contacts;
mod forest;
mod general;
mod hubs;
mod islands;
mod joints;
mod layouts;
mod mechanisms;
mod reaches;
mod read_only;
mod regions;
mod serial;
mod sharing;
mod width;

use std::ops::Range;

use drystone_tasks::{Schedule, Team};

pub(crate) use self::hubs::Hub;
pub(crate) use self::reaches::Reach;
pub(crate) use self::sharing::{FIRST_WHOLE_KEY, Keys};
use crate::constraint::contact::ContactLanes;
use crate::constraint::general::PlannedConstraint;
use crate::constraint::joint::iterative::JointLanes;
use crate::graph::{Link, OVERFLOW};
use crate::mechanism::layout::MechanismLayout;
use crate::{SolveSettings, SolverState};

/// Marks an end that holds the slot of a body that is not dynamic, until that is given a row.
const NEEDS_ROW: u32 = 1 << 31;

/// Dynamic bodies that constraints join.
#[derive(Clone, Default)]
pub(crate) struct Island {
    /// In [`Plan::slots`].
    pub bodies: Range<usize>,
    pub constraints: u32,
    /// The work of its mechanisms and vehicles, beyond that of as many contacts.
    extra_weight: u32,
    pub substeps: u32,
    /// The most substeps that any of its bodies' contacts need.
    needed: u32,
    /// Whether it is to be solved by Newton's method.
    direct: bool,
    /// Whether that is ruled out, because it has joints, general constraints, or a body that is waiting after a failed
    /// try.
    must_substep: bool,
    batch: u32,
    /// A moving kinematic body acts on it.
    pub carried: bool,
    /// A joint's motor runs in it.
    pub motorised: bool,
}

/// Islands with one substep count that are stepped together, few enough to stay in the cache.
#[derive(Clone, Default)]
pub(crate) struct Batch {
    pub substeps: u32,
    /// Whether it is one hard island, which takes those substeps only if the direct solver gives it up.
    pub direct: bool,
    /// The work of a substep, in constraints.
    pub weight: u32,
    /// Of any of its islands that has some.
    pub fewest_constraints: u32,
    /// In [`Plan::slots`].
    pub bodies: Range<usize>,
    /// In [`Plan::hubs`], and in [`Plan::copied_slots`].
    pub hubs: Range<usize>,
    pub copies: Range<usize>,
    /// In [`Plan::read_only`]: the world, and the kinematic bodies that it touches.
    pub read_only: Range<usize>,
    /// Whether threads share it.
    pub is_shared: bool,
    /// Whether it is quicker on eight lanes than on sixteen.
    pub is_sparse: bool,
    /// The passes over its constraints that are run as one wavefront, or 0 if they are run in turn.
    pub passes_per_wave: usize,
    /// One, unless the batch is shared or large. All batches' regions are numbered in one run.
    pub regions: Range<usize>,
    pub contact_stages: Range<usize>,
    /// Those of them that act on the copies of hubs, counted from the batch's first.
    pub split_stages: Range<usize>,
    pub contact_blocks: Range<usize>,
    /// How many of those have one point to a contact.
    pub single_point_blocks: usize,
    /// The union of their flags.
    pub contact_flags: u8,
    pub joint_stages: Range<usize>,
    pub joint_blocks: Range<usize>,
    /// How many of those have plain ball joints.
    pub ball_blocks: usize,
    /// In [`Plan::general`].
    pub general: Range<usize>,
    /// Whether it has vehicles, which is where ties are used.
    pub has_ties: bool,
    /// In [`Plan::layouts`], if it has mechanisms.
    pub layout: Option<usize>,
    /// If threads share it.
    pub first_keys: sharing::FirstKeys,
}

impl Batch {
    /// Those of its own bodies, and then of its hubs' copies. The world's row is the next.
    pub fn writable_rows(&self) -> usize {
        self.bodies.len() + self.copies.len()
    }

    pub fn rows(&self) -> usize {
        self.writable_rows() + self.read_only.len()
    }

    pub fn work(&self) -> u64 {
        u64::from(self.weight) * u64::from(self.substeps)
    }
}

/// Blocks of contacts or of joints that share no dynamic body, unless the stage is serial. They are counted from the batch's first.
#[derive(Clone)]
pub(crate) struct Stage {
    /// Those of the general kind, and right after them the smaller ones: contacts with one point, or ball joints.
    pub blocks: [Range<usize>; 2],
    /// How many of the batch's blocks of each kind come before.
    pub stored_at: [usize; 2],
    /// Whether it is a run of [short rounds](serial), whose lanes must be solved four at a time and in order.
    pub is_serial: bool,
}

impl Stage {
    /// Its blocks of both kinds, in a schedule in which the batch's start at `first`.
    #[inline]
    pub fn in_schedule(&self, first: usize) -> Range<usize> {
        first + self.blocks[0].start..first + self.blocks[1].end
    }

    /// Its blocks of one kind, among the batch's of that kind.
    #[inline]
    pub fn stored(&self, kind: usize) -> Range<usize> {
        self.stored_at[kind]..self.stored_at[kind] + self.blocks[kind].len()
    }
}

/// Where the plan has put one body.
#[derive(Clone, Copy, Default)]
struct Placement {
    island: u32,
    batch: u32,
    region: u32,
    /// Its row in its batch. For a body that is not dynamic, its place among the read-only rows of the last batch to
    /// use it.
    row: u32,
}

#[derive(Default)]
pub(crate) struct Plan {
    /// The graph's revision, the world's substeps, and the threads, that this is the plan for.
    made_for: Option<[u32; 3]>,
    pub islands: Vec<Island>,
    pub batches: Vec<Batch>,
    /// The awake kinematic bodies. Other batches read them, so they move last.
    pub kinematic: Batch,
    pub slots: Vec<u32>,
    /// By batch.
    pub hubs: Vec<Hub>,
    /// For each copy of a hub, the hub's slot.
    pub copied_slots: Vec<u32>,
    pub read_only: Vec<u32>,
    pub contact_stages: Vec<Stage>,
    pub contact_lanes: Schedule<ContactLanes>,
    pub joint_stages: Vec<Stage>,
    pub joint_lanes: Schedule<JointLanes>,
    /// By block. Only filled for wavefronts.
    pub contact_reaches: Vec<Reach>,
    pub joint_reaches: Vec<Reach>,
    /// Those that iterate, by batch and then by id.
    pub general: Vec<PlannedConstraint>,
    pub mechanisms: mechanisms::MechanismList,
    /// By batch.
    pub layouts: Vec<MechanismLayout>,
    /// The batches that each go to one thread.
    pub whole_batches: Vec<usize>,
    /// Only filled for several threads.
    pub keys: Keys,

    /// By slot.
    placements: Vec<Placement>,
    /// By slot.
    tallies: Vec<islands::Tally>,
    forest: forest::Forest,
    awake_bodies: Vec<u32>,
    awake_contacts: Vec<(u32, Link)>,
    /// Whether any of those found no colour.
    has_overflow: bool,
    /// Those that touch a mechanism, once the islands have been found.
    coupled_contacts: Vec<(u32, Link)>,
    /// By slot, one more than a body's place among the hubs while they are being split, and otherwise 0.
    hub_numbers: Vec<u32>,
    /// The contacts that act on the copies of hubs.
    split_contacts: Vec<hubs::SplitContact>,
    layout_scratch: layouts::Scratch,
    /// In order, as of `joints_sorted_for`.
    iterated_joints: Vec<joints::IteratedJoint>,
    joints_sorted_for: Option<u32>,
    /// In `iterated_joints`.
    joints_by_batch: Vec<u32>,
    cursors: Vec<u32>,
    /// For any one pass.
    spare: Vec<u32>,
    overflow: Vec<contacts::OverflowContact>,
    /// By slot and then by copy, the last round that the body has been in, for each [`contacts::Group`].
    rounds: Vec<[u32; 3]>,
}

impl Plan {
    /// For when the state has been replaced.
    pub fn forget(&mut self) {
        (self.made_for, self.joints_sorted_for) = (None, None);
    }

    pub fn update(&mut self, state: &SolverState, settings: &SolveSettings, team: Team) {
        let needed = [state.revision, settings.substeps, team.size() as u32];
        if self.made_for.replace(needed) != self.made_for {
            self.list_awake(state);
            self.find_islands(state, settings);
            self.form_batches(state, settings.substeps);
            self.cut_into_regions(state, team.size());
            self.set_coupled_contacts_aside();
            self.split_hubs(state);
            self.pack_contacts();
            self.pack_joints(state);
            self.lay_out_mechanisms(state);
            self.place_general_constraints(state);
            self.assign_read_only_rows();
            self.plan_wavefronts();
            self.choose_widths();
            self.prepare_sharing(state, team);
        }
    }

    pub fn has_mechanisms(&self) -> bool {
        !self.mechanisms.list.is_empty()
    }

    /// The island of an awake dynamic body.
    pub fn island_of(&self, slot: u32) -> usize {
        self.placements[slot as usize].island as usize
    }

    /// The batch of an awake dynamic body.
    pub fn batch_of(&self, slot: u32) -> &Batch {
        &self.batches[self.placements[slot as usize].batch as usize]
    }

    /// Its row there.
    pub fn row_of(&self, slot: u32) -> u32 {
        self.placements[slot as usize].row
    }

    fn list_awake(&mut self, state: &SolverState) {
        state.bodies.awake.list_into(&mut self.awake_bodies);
        let (links, mut highest_colour) = (&state.contacts.links[..], 0);
        state.contacts.awake.map_into(&mut self.awake_contacts, |id| {
            highest_colour = links[id as usize].colour.max(highest_colour);
            (id, links[id as usize])
        });
        self.has_overflow = highest_colour == OVERFLOW;
        let joints = &state.joints;
        if self.joints_sorted_for.replace(joints.revision) != self.joints_sorted_for {
            joints.awake.list_into(&mut self.spare);
            self.mechanisms.find(state, &mut self.spare);
            self.iterated_joints.clear();
            self.iterated_joints.extend(self.spare.iter().map(|&id| joints::IteratedJoint::new(state, id)));
            self.iterated_joints.sort_unstable();
        }
    }
}

//! Where the mechanisms of one batch lie in its blocks.
//!
//! Every block of rows holds one kind. Equal mechanisms form a group, in which each has the same lane of every block,
//! so that their factors are worked out side by side. Other mechanisms fill blocks with their own joints, and are each
//! a group of one. Either way a mechanism's nodes lie in the same order, so it gets the same bits.

use std::ops::Range;

use drystone_geom::simd::BLOCK;

use super::bodies::BodyLanes;
use crate::batch::Ends;
use crate::constraint::contact::ContactLanes;
use crate::constraint::general::DirectConstraint;
use crate::constraint::joint::direct::JointRowLanes;
use crate::constraint::rows::RowLanes;

/// Stands for no mechanism.
pub(crate) const NONE: u32 = u32::MAX;

#[derive(Clone)]
pub(crate) struct Member {
    /// In the plan's list of all mechanisms.
    pub source: u32,
    pub group: u32,
    /// The lowest of the mechanisms that contacts join it to. A cluster repeats a solve as one.
    pub cluster: u32,
}

#[derive(Clone)]
pub(crate) struct Group {
    pub topology: u32,
    pub members: Range<usize>,
    /// In [`MechanismLayout::places`].
    pub places: Range<usize>,
    /// Its numbers in the memory of all factors, and of all vectors.
    pub factor: Range<usize>,
    pub vector: Range<usize>,
    /// Whether a drive of it is in acceleration mode.
    pub accelerates: bool,
    pub has_loops: bool,
    /// Whether a joint of it can break.
    pub breakable: bool,
}

impl Group {
    /// From one number of a factor to the next.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        if self.members.len() > 1 { BLOCK } else { 1 }
    }
}

/// What the contacts of a block have to do with mechanisms.
#[derive(Clone, Copy)]
pub(crate) struct ContactMechanisms {
    /// For each side, the mechanism or [`NONE`], and the body's number in it.
    pub mechanisms: [[u32; BLOCK]; 2],
    pub bodies: [[u32; BLOCK]; 2],
    /// The contacts' ends, with the world in place of the other bodies, and in place of mechanisms' bodies.
    pub jointed_ends: Ends,
    pub other_ends: Ends,
}

impl ContactMechanisms {
    /// One of a contact's mechanisms. Both are in one cluster.
    #[inline]
    pub fn mechanism(&self, lane: usize) -> usize {
        self.mechanisms[0][lane].min(self.mechanisms[1][lane]) as usize
    }
}

/// Lanes of one block of contacts that share no mechanism and no dynamic body.
#[derive(Clone)]
pub(crate) struct ContactRound {
    pub block: usize,
    pub lanes: Range<usize>,
}

/// A joint with a finite strength.
#[derive(Clone)]
pub(crate) struct Breakable {
    pub id: u32,
    pub mechanism: u32,
    pub nodes: Range<usize>,
}

#[derive(Default)]
pub(crate) struct MechanismLayout {
    pub members: Vec<Member>,
    pub groups: Vec<Group>,
    /// For each group and node, and then for its extensions, the block times 16 plus the first member's lane.
    pub places: Vec<u32>,
    pub rows: Vec<RowLanes>,
    /// For the leading blocks of rows. The rest are those of the general constraints.
    pub joint_rows: Vec<JointRowLanes>,
    pub general: Vec<DirectConstraint>,
    /// The mechanism in each lane of the rows.
    pub owners: Vec<[u32; BLOCK]>,
    pub bodies: Vec<BodyLanes>,
    pub contacts: Vec<ContactLanes>,
    pub touched: Vec<ContactMechanisms>,
    pub stages: Vec<ContactRound>,
    /// By mechanism.
    pub breakables: Vec<Breakable>,
}

impl MechanismLayout {
    pub fn clear(&mut self) {
        let Self {
            members,
            groups,
            places,
            rows,
            joint_rows,
            general,
            owners,
            bodies,
            contacts,
            touched,
            stages,
            breakables,
        } = self;
        members.clear();
        groups.clear();
        places.clear();
        rows.clear();
        joint_rows.clear();
        general.clear();
        owners.clear();
        bodies.clear();
        contacts.clear();
        touched.clear();
        stages.clear();
        breakables.clear();
    }

    /// A mechanism's group, and its lane there.
    #[inline(always)]
    pub fn group_of(&self, mechanism: usize) -> (&Group, usize) {
        let group = &self.groups[self.members[mechanism].group as usize];
        (group, mechanism - group.members.start)
    }

    /// The block and lane of a node of a mechanism, or of an extension.
    #[inline(always)]
    pub fn place(&self, mechanism: usize, node: usize) -> (usize, usize) {
        let (group, lane) = self.group_of(mechanism);
        let place = self.places[group.places.start + node] as usize + lane;
        (place / BLOCK, place % BLOCK)
    }
}

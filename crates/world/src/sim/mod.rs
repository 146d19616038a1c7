//! The simulation: resolved state, edits to it, and the step.
//!
//! Bodies, colliders and joints have the world's indices. A body that can move also has a *slot* in the solver, and
//! what changes from step to step is kept by slot, in flat arrays. All else is shared with snapshots.

mod bodies;
mod bounds;
mod chain;
mod characters;
mod colliders;
mod continuous;
mod hidden;
mod joints;
mod manifolds;
mod narrow;
mod pairs;
mod params;
mod report;
mod sensors;
mod sleep;
mod step;
#[cfg(feature = "serde")]
mod stored;
mod table;
mod touches;

use drystone_broadphase::BroadPhase;
use drystone_geom::cow_vec::CowVec;
use drystone_solver::{Flat, IdSet, Solver, flat_fields, make_room, put};
pub(crate) use params::*;
pub(crate) use report::*;

use self::bodies::{BodyEntry, Mover, Target};
use self::colliders::ColliderEntry;
use self::joints::JointBook;
use self::pairs::Pairs;
use self::step::Scratch;
use self::table::Table;
use self::touches::HeldTouch;

/// Stands for no body or collider.
const NONE: u32 = u32::MAX;

/// The state that is plain data.
#[derive(Default)]
struct Live {
    solver: Solver,
    /// By slot.
    movers: Vec<Mover>,
    pairs: Pairs,
    joints: JointBook,
    /// How many reasons there are for two bodies not to collide.
    exclusions: Table,
    /// The slots whose boxes do not yet allow for their velocities.
    unswept: IdSet,
    /// The slots to wake at the next step, which were put to sleep on something that moves.
    restless: IdSet,
    targets: Vec<Target>,
    /// The slots that the last step moved to a target.
    arrived: IdSet,
    /// Touches whose pairs are gone because a body changed its kind.
    held: Vec<HeldTouch>,
    /// 1 if an edit may have changed them.
    held_changed: u32,
    /// The bodies that the last step moved.
    moved: Vec<u32>,
    /// Wraps around.
    steps: u32,
    /// The bits of the time step that the boxes are swept for.
    swept_for: u32,
}

flat_fields!(
    Live: solver, movers, pairs, joints, exclusions, unswept, restless, targets, arrived, held, held_changed, moved, steps,
    swept_for
);

#[derive(Default)]
pub(crate) struct Sim {
    bodies: CowVec<BodyEntry>,
    colliders: CowVec<Option<ColliderEntry>>,
    broad_phase: BroadPhase,
    live: Live,
    events: Vec<SimEvent>,
    statistics: SimStatistics,
    scratch: Scratch,
}

impl Clone for Sim {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        (self.bodies, self.colliders) = (source.bodies.clone(), source.colliders.clone());
        self.broad_phase.clone_from(&source.broad_phase);
        self.live.copy_from(&source.live);
        self.events.clone_from(&source.events);
    }
}

impl Sim {
    /// Always current. A proxy's id is its collider's index, and its box holds the collider with room to spare.
    pub fn broad_phase(&self) -> &BroadPhase {
        &self.broad_phase
    }

    /// Makes room for more bodies that can move, of which some are awake.
    pub fn reserve(&mut self, movers: usize, awake: usize) {
        self.live.solver.state.bodies.reserve(movers);
        make_room(&mut self.live.movers, movers + 1);
        self.broad_phase.reserve_awake(awake);
    }

    /// Builds the trees that the next step or query would otherwise have to.
    pub fn prepare(&mut self) {
        self.broad_phase.prepare();
    }

    /// What steps and edits have caused, for the world to drain.
    pub fn events_mut(&mut self) -> &mut Vec<SimEvent> {
        &mut self.events
    }

    /// The bodies that the last step moved.
    pub fn moved(&self) -> &[u32] {
        &self.live.moved
    }

    pub fn statistics(&self) -> SimStatistics {
        self.statistics
    }

    /// Hands out the bytes of all the state that the world does not have a record of.
    pub fn hash_into(&self, out: &mut impl FnMut(&[u8])) {
        self.live.write(out);
        for entry in self.bodies.iter() {
            out(bytemuck::bytes_of(&entry.pose.position));
            out(bytemuck::bytes_of(&entry.pose.rotation));
        }
    }

    /// Visits, perhaps more than once, every body index at which this and `other` may have different poses.
    pub fn for_each_unshared_body(&self, other: &Self, mut visit: impl FnMut(u32)) {
        self.bodies.unshared_with(&other.bodies).for_each(|body| visit(body as u32));
        let differs = |slot: usize| {
            let (ours, theirs) = (&self.live.solver.state.bodies, &other.live.solver.state.bodies);
            let pose = |bodies: &drystone_solver::Bodies| (bodies.center(slot as u32), bodies.rotation(slot as u32));
            slot >= other.live.movers.len() || pose(ours) != pose(theirs)
        };
        let movers = self.live.movers.iter().enumerate().skip(1);
        movers.filter(|&(slot, mover)| mover.body != NONE && differs(slot)).for_each(|(_, mover)| visit(mover.body));
    }
}

//! The simulation: what the world's records resolve to, edits to that, and the step.
//!
//! Bodies, colliders and joints have the world's indices. A body that can move also has a *slot* in the solver, and
//! what changes from step to step is kept by slot, in flat arrays. All else is shared with snapshots.
//!
//! [`bodies`], [`colliders`], [`joints`] and [`pairs`] hold the objects, which every stage reads. [`step`] runs the
//! stages in order. Each stage is a module whose own data has private fields, so the others reach it only by its methods.

mod access;
mod approach;
mod bodies;
mod bounds;
#[cfg(feature = "serde")]
mod caches;
mod colliders;
mod compact;
mod constraints;
mod continuous;
mod conveyors;
mod examine;
mod examine_lanes;
mod ghost;
mod hash;
mod hits;
mod joints;
mod kinematic;
mod lists;
mod movers;
mod narrow_phase;
mod new_pairs;
mod packed_box;
mod pair_map;
mod pairs;
mod params;
mod passengers;
mod replace;
mod report;
mod sensors;
mod sleep;
mod solve;
mod step;
mod touches;

pub(crate) use access::BodyMotion;
use drystone_broadphase::BroadPhase;
use drystone_geom::cow_vec::CowVec;
use drystone_solver::{PlainState, Solver, make_room, put};
pub(crate) use params::*;
pub(crate) use report::*;

use self::bodies::{BodyEntry, Home, MovingBody};
use self::colliders::ColliderEntry;
use self::pair_map::PairMap;

/// Stands for no body or collider.
const NONE: u32 = u32::MAX;

/// Room for this many events is always kept.
const MIN_EVENT_BURST: usize = 4096;

/// The state that is plain data, which a snapshot copies whole.
#[derive(Default, PlainState)]
struct FlatState {
    solver: Solver,
    /// By slot.
    moving_bodies: Vec<MovingBody>,
    pairs: pairs::Pairs,
    joints: joints::Joints,
    /// How many reasons there are for two bodies not to collide.
    exclusions: PairMap,
    bounds: bounds::BoundsState,
    sleep: sleep::SleepState,
    targets: kinematic::Targets,
    orphans: touches::OrphanTouches,
    hits: hits::Hits,
    sleepers_hash: hash::SleepersHash,
    /// The bodies that the last step moved.
    moved: Vec<u32>,
    /// Wraps around.
    steps: u32,
}

/// The memory that each stage works in. It is kept only to save allocating, and nothing in it outlasts a step or an edit.
#[derive(Default)]
struct Scratch {
    kinematic: kinematic::KinematicScratch,
    bounds: bounds::BoundsScratch,
    passengers: passengers::Passengers,
    pairs: new_pairs::PairScratch,
    narrow_phase: narrow_phase::NarrowPhaseScratch,
    ghost: ghost::GhostScratch,
    solve: solve::SolveScratch,
    continuous: continuous::ContinuousScratch,
    touches: touches::TouchScratch,
    hits: hits::HitScratch,
    sensors: sensors::SensorScratch,
    sleep: sleep::SleepScratch,
}

#[derive(Default)]
pub(crate) struct Sim {
    bodies: CowVec<BodyEntry>,
    colliders: CowVec<Option<ColliderEntry>>,
    broad_phase: BroadPhase,
    flat: FlatState,
    events: Vec<SimEvent>,
    statistics: SimStatistics,
    /// By collider, and empty until one comes near a mesh. They change no result, and so are not saved.
    nearby_triangles: Vec<drystone_shapes::contact::NearbyTriangles>,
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
        self.flat.copy_from(&source.flat);
        self.events.clone_from(&source.events);
    }
}

impl Sim {
    /// Always current. A proxy's id is its collider's index, and its box holds the collider with room to spare.
    pub fn broad_phase(&self) -> &BroadPhase {
        &self.broad_phase
    }

    /// Makes room for more bodies that can move, of which some are awake.
    pub fn reserve(&mut self, moving_bodies: usize, awake: usize) {
        self.flat.solver.reserve(moving_bodies);
        make_room(&mut self.flat.moving_bodies, moving_bodies + 1);
        self.broad_phase.reserve_awake(awake);
    }

    /// Builds the trees that the next step or query would otherwise have to.
    pub fn prepare(&mut self) {
        self.broad_phase.prepare();
    }

    /// A burst, as when a level is loaded and all its contacts begin at once, gives its memory back.
    pub fn clear_events(&mut self) {
        if self.events.len() > MIN_EVENT_BURST.max(self.flat.solver.contacts().awake_count() / 2) {
            self.events = Vec::new();
        }
        self.events.clear();
    }

    /// What steps and edits have caused, for the world to drain.
    pub fn events_mut(&mut self) -> &mut Vec<SimEvent> {
        &mut self.events
    }

    /// The bodies that the last step moved.
    pub fn moved(&self) -> &[u32] {
        &self.flat.moved
    }

    pub fn statistics(&self) -> SimStatistics {
        self.statistics
    }

    /// Visits, perhaps more than once, every body index at which this and `other` may have different poses.
    pub fn for_each_unshared_body(&self, other: &Self, mut visit: impl FnMut(u32)) {
        self.bodies.unshared_with(&other.bodies).for_each(|body| visit(body as u32));
        // After a compaction the same slot may hold another body, but then both bodies' entries differ as well.
        let differs = |slot: usize| {
            let (ours, theirs) = (self.flat.solver.bodies(), other.flat.solver.bodies());
            let pose = |bodies: &drystone_solver::Bodies| (bodies.center(slot as u32), bodies.rotation(slot as u32));
            slot >= other.flat.moving_bodies.len() || pose(ours) != pose(theirs)
        };
        let moving_bodies = self.flat.moving_bodies.iter().enumerate().skip(1);
        moving_bodies
            .filter(|&(slot, mover)| mover.body != NONE && differs(slot))
            .for_each(|(_, mover)| visit(mover.body));
    }
}

//! Finds the mechanisms among the awake joints and general constraints, and decides which are solved directly.
//!
//! The choice follows from a mechanism's own joints and masses, and from nothing around it.

use std::collections::BTreeMap;
use std::ops::Range;

use drystone_geom::math::{self, Bounded};

use crate::constraint::general::MAX_ENDS;
use crate::mechanism::layout::NONE;
use crate::mechanism::topology::{FIXED, GeneralVertex, Topology};
use crate::tolerances::LIGHT_RAGDOLL_MASS_RATIO;
use crate::{ConstraintMethod, SolverState};

/// A net with more closed loops than this iterates, without the work of finding what a factor would cost.
const MOST_LOOPS: usize = 500;
/// A passive ragdoll has at least this many bodies.
const RAGDOLL_BODIES: usize = 6;
/// One that iterates has this many, and no more than this many joints between any two of them.
const LIGHT_BODIES: usize = 10;
const LIGHT_SPAN: u32 = 8;

/// One that is solved directly.
#[derive(Clone)]
pub(super) struct Mechanism {
    pub topology: u32,
    pub is_ragdoll: bool,
    /// In the lists of the same names in [`MechanismList`].
    pub joints: Range<usize>,
    pub constraints: Range<usize>,
    pub bodies: Range<usize>,
}

/// A body's mechanism or [`NONE`], and its number there.
#[derive(Clone, Copy)]
pub(super) struct Membership {
    pub mechanism: u32,
    pub body: u32,
}

/// A joint or a general constraint, as they are sorted into mechanisms.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct JointKey {
    /// The lowest slot of its mechanism.
    root: u32,
    is_general: bool,
    id: u32,
}

impl JointKey {
    /// The slots of its dynamic bodies, of which there is at least one.
    fn movers(self, state: &SolverState) -> impl Iterator<Item = u32> {
        let mut slots = [crate::WORLD; MAX_ENDS];
        if self.is_general {
            let ends = state.constraints.links[self.id as usize].ends();
            slots.iter_mut().zip(ends).for_each(|(slot, end)| *slot = end.slot);
        } else {
            slots[..2].copy_from_slice(&state.joints.links[self.id as usize].bodies);
        }
        slots.into_iter().take(if self.is_general { MAX_ENDS } else { 2 }).filter(|&slot| state.bodies.is_dynamic(slot))
    }
}

const LOOSE: Membership = Membership { mechanism: NONE, body: NONE };

#[derive(Default)]
pub(crate) struct MechanismList {
    pub(super) list: Vec<Mechanism>,
    /// Ids and slots.
    pub(super) joints: Vec<u32>,
    pub(super) constraints: Vec<u32>,
    pub(super) bodies: Vec<u32>,
    pub topologies: Vec<Topology>,
    /// By a mechanism's layouts and bodies, its topology, or [`NONE`] if that is too costly.
    known: BTreeMap<Vec<u32>, u32>,
    /// The sizes of what is known, and of what was in use at its most.
    known_size: usize,
    used_size: usize,
    /// By slot.
    members: Vec<Membership>,
    parents: Vec<u32>,
    sorted: Vec<JointKey>,
    key: Vec<u32>,
    degrees: Vec<u32>,
}

impl MechanismList {
    #[inline]
    pub(super) fn membership(&self, slot: u32) -> Membership {
        self.members.get(slot as usize).copied().unwrap_or(LOOSE)
    }

    /// Takes the joints of the mechanisms that are solved directly out of `awake`.
    pub(super) fn find(&mut self, state: &SolverState, awake: &mut Vec<u32>) {
        self.bodies.drain(..).for_each(|slot| self.members[slot as usize] = LOOSE);
        self.list.clear();
        self.joints.clear();
        self.constraints.clear();
        if self.known_size > 4 * self.used_size + (1 << 16) {
            (self.topologies, self.known, self.known_size) = Default::default();
        }
        self.list_direct(state, awake);
        if self.sorted.is_empty() {
            return;
        }
        self.members.resize(self.members.len().max(state.bodies.nodes.len()), LOOSE);
        self.sort_by_mechanism(state);
        let sorted = std::mem::take(&mut self.sorted);
        let mut used_size = 0;
        for joints in sorted.chunk_by(|a, b| a.root == b.root) {
            let (first_joint, first_constraint, first_body) =
                (self.joints.len(), self.constraints.len(), self.bodies.len());
            for joint in joints {
                if joint.is_general { &mut self.constraints } else { &mut self.joints }.push(joint.id);
            }
            for slot in joints.iter().flat_map(|joint| joint.movers(state)) {
                if self.members[slot as usize].mechanism == NONE {
                    let body = (self.bodies.len() - first_body) as u32;
                    self.members[slot as usize] = Membership { mechanism: self.list.len() as u32, body };
                    self.bodies.push(slot);
                }
            }
            let mut mechanism = Mechanism {
                topology: NONE,
                is_ragdoll: self.constraints.len() == first_constraint
                    && Self::is_ragdoll(state, &self.joints[first_joint..], self.bodies.len() - first_body),
                joints: first_joint..self.joints.len(),
                constraints: first_constraint..self.constraints.len(),
                bodies: first_body..self.bodies.len(),
            };
            if !(mechanism.is_ragdoll && self.is_light(state, &mechanism)) {
                mechanism.topology = self.topology_of(state, &mechanism);
            }
            if mechanism.topology == NONE {
                awake.extend(self.joints.drain(first_joint..));
                self.constraints.truncate(first_constraint);
                self.bodies.drain(first_body..).for_each(|slot| self.members[slot as usize] = LOOSE);
            } else {
                used_size += self.topologies[mechanism.topology as usize].size();
                self.list.push(mechanism);
            }
        }
        (self.sorted, self.used_size) = (sorted, self.used_size.max(used_size));
    }

    /// Moves the joints that hold anything from `awake` to `sorted`, and adds the general constraints that ask for a factor.
    fn list_direct(&mut self, state: &SolverState, awake: &mut Vec<u32>) {
        let key = |is_general, id| JointKey { root: 0, is_general, id };
        self.sorted.clear();
        self.sorted.extend(awake.extract_if(.., |id| !state.joints.codes_of(*id).is_empty()).map(|id| key(false, id)));
        let constraints = &state.constraints;
        constraints
            .awake
            .for_each(|id| self.sorted.extend(constraints.links[id as usize].is_direct().then(|| key(true, id))));
    }

    fn sort_by_mechanism(&mut self, state: &SolverState) {
        self.parents.resize(self.members.len(), 0);
        self.sorted.iter().flat_map(|joint| joint.movers(state)).for_each(|slot| self.parents[slot as usize] = slot);
        for joint in &mut self.sorted {
            let mut movers = joint.movers(state);
            joint.root = movers.next().expect("it is awake with a dynamic body");
            movers.for_each(|other| unite(&mut self.parents, [joint.root, other]));
        }
        self.sorted.iter_mut().for_each(|joint| joint.root = root(&mut self.parents, joint.root));
        self.sorted.sort_unstable();
    }

    /// A joint's bodies by their numbers in its mechanism.
    fn ends(&self, state: &SolverState, id: u32) -> [u32; 2] {
        state.joints.links[id as usize]
            .bodies
            .map(|slot| if state.bodies.is_dynamic(slot) { self.members[slot as usize].body } else { FIXED })
    }

    fn vertex(&self, state: &SolverState, id: u32) -> GeneralVertex {
        let (link, mut bodies) = (&state.constraints.links[id as usize], [FIXED; MAX_ENDS]);
        bodies
            .iter_mut()
            .zip(link.movers(&state.bodies))
            .for_each(|(body, slot)| *body = self.members[slot as usize].body);
        GeneralVertex {
            bodies,
            blocks: link.row_count.div_ceil(3).into(),
            is_geared: link.has_method(ConstraintMethod::Geared),
        }
    }

    fn topology_of(&mut self, state: &SolverState, mechanism: &Mechanism) -> u32 {
        let (ids, bodies) = (&self.joints[mechanism.joints.clone()], mechanism.bodies.len());
        let constraints = &self.constraints[mechanism.constraints.clone()];
        let loops = (ids.len() + constraints.len()).saturating_sub(bodies);
        if loops > MOST_LOOPS {
            return NONE;
        }
        let mut key = std::mem::take(&mut self.key);
        key.clear();
        for &id in ids {
            let codes = state.joints.codes_of(id);
            key.extend(
                self.ends(state, id)
                    .into_iter()
                    .chain([codes.len() as u32])
                    .chain(codes.iter().map(|&code| u32::from(code))),
            );
        }
        for GeneralVertex { bodies, blocks, is_geared } in constraints.iter().map(|&id| self.vertex(state, id)) {
            // No joint has two fixed ends, so these two numbers mark a general constraint.
            key.extend([FIXED, FIXED, blocks, is_geared.into()].into_iter().chain(bodies));
        }
        let index = if let Some(&known) = self.known.get(&key) {
            known
        } else {
            let joints: Vec<_> = ids.iter().map(|&id| (state.joints.codes_of(id), self.ends(state, id))).collect();
            let general: Vec<_> = constraints.iter().map(|&id| self.vertex(state, id)).collect();
            let topology = Topology::new(&joints, &general, bodies, loops);
            let index = if topology.is_some() { self.topologies.len() as u32 } else { NONE };
            self.known_size += key.len() + topology.as_ref().map_or(0, Topology::size);
            self.topologies.extend(topology);
            self.known.insert(key.clone(), index);
            index
        };
        self.key = key;
        index
    }

    /// Whether it is like a passive ragdoll: a free tree of ball joints and limited hinges, with some limit and no
    /// drive.
    fn is_ragdoll(state: &SolverState, ids: &[u32], bodies: usize) -> bool {
        let is_limited = |&id: &u32| state.joints.codes_of(id).len() > 1;
        bodies >= RAGDOLL_BODIES
            && ids.len() + 1 == bodies
            && ids.iter().all(|&id| state.joints.is_passive(id))
            && ids.iter().any(is_limited)
    }

    /// Whether a ragdoll is bushy, of like masses, and has no weak joint. Such ragdolls come in crowds, with several
    /// contacts on each, and a few sweeps carry an impulse from end to end.
    fn is_light(&mut self, state: &SolverState, mechanism: &Mechanism) -> bool {
        let (ids, slots) = (&self.joints[mechanism.joints.clone()], &self.bodies[mechanism.bodies.clone()]);
        if slots.len() < LIGHT_BODIES {
            return false;
        }
        let mass: f32 = slots.iter().map(|&slot| 1.0 / state.bodies.velocities[slot as usize].inverse_mass).sum();
        let is_easy = |&id: &u32| {
            let (joint, bodies) = (&state.joints.records[id as usize], state.joints.links[id as usize].bodies);
            let response = bodies.into_iter().zip(joint.anchors()).map(|(slot, anchor)| {
                let inertia = &state.bodies.inertias[slot as usize];
                let arm = math::rotate(inertia.axes.conjugate(), anchor);
                let turning = inertia.inverse * (arm.length_squared() - arm * arm);
                state.bodies.velocities[slot as usize].inverse_mass + turning.x.at_least(turning.y).at_least(turning.z)
            });
            !joint.is_breakable() && mass * response.sum::<f32>() <= LIGHT_RAGDOLL_MASS_RATIO
        };
        if !ids.iter().all(is_easy) {
            return false;
        }
        // Each round strips the leaves, which shortens the longest path by two joints.
        let mut degrees = std::mem::take(&mut self.degrees);
        degrees.clear();
        degrees.resize(2 * slots.len(), 0);
        let (now, before) = degrees.split_at_mut(slots.len());
        before.fill(2);
        for _ in 0..=LIGHT_SPAN / 2 {
            now.fill(0);
            for ends in ids
                .iter()
                .map(|&id| self.ends(state, id))
                .filter(|ends| ends.iter().all(|&body| before[body as usize] > 1))
            {
                ends.into_iter().for_each(|body| now[body as usize] += 1);
            }
            before.copy_from_slice(now);
        }
        let is_compact = now.iter().all(|&degree| degree == 0);
        self.degrees = degrees;
        is_compact
    }
}

/// In a union-find forest.
pub(super) fn root(parents: &mut [u32], mut item: u32) -> u32 {
    while parents[item as usize] != item {
        parents[item as usize] = parents[parents[item as usize] as usize];
        item = parents[item as usize];
    }
    item
}

/// The lower root becomes the parent.
pub(super) fn unite(parents: &mut [u32], [a, b]: [u32; 2]) {
    let (a, b) = (root(parents, a), root(parents, b));
    parents[a.max(b) as usize] = a.min(b);
}

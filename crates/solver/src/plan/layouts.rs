//! Lays out each batch's mechanisms, with their bodies and contacts.

use bytemuck::Zeroable;
use drystone_geom::simd::BLOCK;

use super::general::plan_constraint;
use super::mechanisms::{MechanismList, root, unite};
use super::{NEEDS_ROW, Placement, Plan};
use crate::SolverState;
use crate::batch::Ends;
use crate::constraint::contact::ContactLanes;
use crate::constraint::general::{DirectConstraint, MAX_ENDS};
use crate::constraint::joint::direct::{BlockKind, JointRowLanes};
use crate::constraint::rows::RowLanes;
use crate::graph::Link;
use crate::mechanism::BodyLanes;
use crate::mechanism::layout::{Breakable, ContactMechanisms, ContactRound, Group, MechanismLayout, Member, NONE};

/// Fewer equal mechanisms than this are quicker alone, where they fill the lanes with their own joints.
const SMALLEST_GROUP: usize = 4;

/// A mechanism, as they are sorted into batches and groups.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct MechanismKey {
    batch: u32,
    topology: u32,
    /// In the list of all mechanisms.
    source: u32,
}

/// A contact on a mechanism, as they are sorted into the order of solving.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CoupledContactKey {
    batch: u32,
    support: bool,
    round: u32,
    /// In [`Plan::coupled_contacts`].
    index: u32,
}

/// Memory for any one pass.
#[derive(Default)]
pub(super) struct Scratch {
    order: Vec<MechanismKey>,
    /// By mechanism, its place in its batch.
    places: Vec<u32>,
    /// A node's kind, whether it is alone, its group and its number.
    nodes: Vec<(BlockKind, bool, u32, u32)>,
    contacts: Vec<CoupledContactKey>,
    parents: Vec<u32>,
}

impl Plan {
    /// Moves the contacts that touch a mechanism to a list of their own.
    pub(super) fn set_coupled_contacts_aside(&mut self) {
        self.coupled_contacts.clear();
        if !self.mechanisms.list.is_empty() {
            let is_coupled = |(_, link): &mut (u32, Link)| {
                link.bodies.iter().any(|&slot| self.mechanisms.membership(slot).mechanism != NONE)
            };
            self.coupled_contacts.extend(self.awake_contacts.extract_if(.., is_coupled));
        }
    }

    pub(super) fn lay_out_mechanisms(&mut self, state: &SolverState) {
        let Self { mechanisms: all, layouts, placements, layout_scratch: scratch, batches, .. } = self;
        layouts.resize_with(layouts.len().max(batches.len()), MechanismLayout::default);
        layouts[..batches.len()].iter_mut().for_each(MechanismLayout::clear);
        scratch.order.clear();
        let batch_of = |bodies: usize| placements[all.bodies[bodies] as usize].batch;
        scratch.order.extend(all.list.iter().zip(0..).map(|(one, source)| MechanismKey {
            batch: batch_of(one.bodies.start),
            topology: one.topology,
            source,
        }));
        scratch.order.sort_unstable();
        scratch.places.resize(all.list.len(), 0);
        for run in scratch.order.chunk_by(|a, b| a.batch == b.batch) {
            let (layout, world) =
                (&mut layouts[run[0].batch as usize], batches[run[0].batch as usize].writable_rows() as u32);
            run.iter().zip(0..).for_each(|(one, place)| scratch.places[one.source as usize] = place);
            form_groups(layout, state, all, run);
            place_nodes(layout, state, all, (placements, world), &mut scratch.nodes);
            place_constraints(layout, state, all, (placements, world));
            for mechanism in 0..layout.members.len() {
                let slots = &all.bodies[all.list[layout.members[mechanism].source as usize].bodies.clone()];
                slots
                    .iter()
                    .for_each(|&slot| add_body(layout, [placements[slot as usize].row, world], mechanism as u32));
            }
        }
        self.place_coupled_contacts();
    }

    /// A contact's round is one more than that of the last contact on either of its bodies or mechanisms.
    fn place_coupled_contacts(&mut self) {
        let Self {
            mechanisms: all,
            layouts,
            placements,
            layout_scratch: scratch,
            batches,
            coupled_contacts,
            rounds,
            ..
        } = self;
        let unit = |slot: u32| {
            all.list.get(all.membership(slot).mechanism as usize).map_or(slot, |one| all.bodies[one.bodies.start])
                as usize
        };
        // Unlike ids, colours do not depend on what happens elsewhere in the world.
        coupled_contacts.sort_unstable_by_key(|&(id, link)| (link.bodies[1], link.colour, id));
        if !coupled_contacts.is_empty() {
            rounds.resize(placements.len(), [0; 3]);
        }
        coupled_contacts.iter().flat_map(|(_, link)| link.bodies).for_each(|slot| rounds[unit(slot)] = [0; 3]);
        scratch.contacts.clear();
        for ((_, link), index) in coupled_contacts.iter().zip(0..) {
            let family = usize::from(link.support);
            let units = link.bodies[family..].iter().map(|&slot| unit(slot));
            let round = 1 + units.clone().map(|unit| rounds[unit][family]).max().unwrap_or(0);
            units.for_each(|unit| rounds[unit][family] = round);
            scratch.contacts.push(CoupledContactKey {
                batch: placements[link.bodies[1] as usize].batch,
                support: link.support != 0,
                round,
                index,
            });
        }
        scratch.contacts.sort_unstable();

        for run in scratch.contacts.chunk_by(|a, b| a.batch == b.batch) {
            let (layout, world) =
                (&mut layouts[run[0].batch as usize], batches[run[0].batch as usize].writable_rows() as u32);
            scratch.parents.clear();
            scratch.parents.extend(0..layout.members.len() as u32);
            for (at, &CoupledContactKey { support, round, index, .. }) in run.iter().enumerate() {
                let new_round = at == 0 || (run[at - 1].support, run[at - 1].round) != (support, round);
                let (id, link) = coupled_contacts[index as usize];
                let (block, lane) = open_contact_lane(layout, support, world, new_round);
                let (lanes, touched) = (&mut layout.contacts[block], &mut layout.touched[block]);
                (lanes.ids[lane], lanes.flags) = (id, lanes.flags | link.flags);
                lanes.ends[0][lane] = link.bodies[0] | NEEDS_ROW;
                for side in usize::from(link.support)..2 {
                    let (row, member) = (placements[link.bodies[side] as usize].row, all.membership(link.bodies[side]));
                    lanes.ends[side][lane] = row;
                    if member.mechanism == NONE {
                        touched.other_ends[side][lane] = row;
                    } else {
                        touched.jointed_ends[side][lane] = row;
                        (touched.mechanisms[side][lane], touched.bodies[side][lane]) =
                            (scratch.places[member.mechanism as usize], member.body);
                    }
                }
                let pair = [touched.mechanisms[0][lane], touched.mechanisms[1][lane]];
                if !pair.contains(&NONE) {
                    unite(&mut scratch.parents, pair);
                }
            }
            layout
                .members
                .iter_mut()
                .zip(0..)
                .for_each(|(member, index)| member.cluster = root(&mut scratch.parents, index));
        }
    }
}

/// `run` is a batch's mechanisms, by topology.
fn form_groups(layout: &mut MechanismLayout, state: &SolverState, all: &MechanismList, run: &[MechanismKey]) {
    let blocks = run.chunk_by(|a, b| a.topology == b.topology).flat_map(|equal| equal.chunks(BLOCK));
    for members in blocks.flat_map(|block| block.chunks(if block.len() < SMALLEST_GROUP { 1 } else { BLOCK })) {
        let (topology, first) = (&all.topologies[members[0].topology as usize], layout.members.len());
        let (mut accelerates, breakables) = (false, layout.breakables.len());
        for (&MechanismKey { source, .. }, mechanism) in members.iter().zip(first as u32..) {
            layout.members.push(Member { source, group: layout.groups.len() as u32, cluster: mechanism });
            for (&id, nodes) in all.joints[all.list[source as usize].joints.clone()].iter().zip(&topology.joints) {
                accelerates |= state.joints.has_acceleration_drive(id);
                if state.joints.records[id as usize].is_breakable() {
                    layout.breakables.push(Breakable { id, mechanism, nodes: nodes.clone() });
                }
            }
        }
        let [factor, vector] = layout.groups.last().map_or([0; 2], |last| [last.factor.end, last.vector.end]);
        let places = layout.places.len()..layout.places.len() + topology.places;
        layout.places.resize(places.end, 0);
        let mut group = Group {
            topology: members[0].topology,
            members: first..layout.members.len(),
            places,
            factor: 0..0,
            vector: 0..0,
            accelerates,
            has_loops: topology.has_loops,
            breakable: layout.breakables.len() > breakables,
        };
        let stride = group.stride();
        let after =
            |end: usize, numbers: usize| end.next_multiple_of(stride)..end.next_multiple_of(stride) + numbers * stride;
        (group.factor, group.vector) =
            (after(factor, 9 * topology.pattern.entries()), after(vector, 3 * topology.nodes.len()));
        layout.groups.push(group);
    }
}

fn place_nodes(
    layout: &mut MechanismLayout,
    state: &SolverState,
    all: &MechanismList,
    (placements, world): (&[Placement], u32),
    nodes: &mut Vec<(BlockKind, bool, u32, u32)>,
) {
    nodes.clear();
    for (group, index) in layout.groups.iter().zip(0..) {
        let topology = &all.topologies[group.topology as usize];
        let numbered = topology.nodes.iter().zip(0..).filter(|(node, _)| (node.joint as usize) < topology.joints.len());
        nodes.extend(numbered.map(|(node, number)| (node.kind, group.members.len() == 1, index, number)));
    }
    nodes.sort_unstable();
    let mut open = None;
    for &(kind, alone, group, number) in &*nodes {
        if open != Some(kind) || layout.rows.last().is_some_and(|last| usize::from(last.count) == BLOCK) {
            layout.rows.push(RowLanes {
                ends: Ends::filled(world),
                count: 0,
                linear: kind.linear,
                bounded: kind.is_bounded(),
            });
            layout.joint_rows.push(JointRowLanes {
                kind,
                joints: [0; BLOCK],
                elements: [[0; BLOCK]; 3],
                friction_lanes: 0,
            });
            layout.owners.push([NONE; BLOCK]);
        }
        open = Some(kind).filter(|_| alone);
        let (block, group) = (layout.rows.len() - 1, &layout.groups[group as usize]);
        let (rows, joint_rows, node) = (
            &mut layout.rows[block],
            &mut layout.joint_rows[block],
            &all.topologies[group.topology as usize].nodes[number as usize],
        );
        layout.places[group.places.start + number as usize] = (block * BLOCK) as u32 + u32::from(rows.count);
        for mechanism in group.members.clone() {
            let id = all.joints[all.list[layout.members[mechanism].source as usize].joints.start + node.joint as usize];
            let lane = usize::from(rows.count);
            joint_rows.friction_lanes |=
                u32::from(kind.is_point() && all.list[layout.members[mechanism].source as usize].is_ragdoll) << lane;
            (joint_rows.joints[lane], layout.owners[block][lane]) = (id, mechanism as u32);
            (0..kind.len())
                .for_each(|index| joint_rows.elements[index][lane] = state.joints.element_of(id, node.elements[index]));
            for (side, slot) in state.joints.links[id as usize].bodies.into_iter().enumerate() {
                rows.ends[side][lane] =
                    if state.bodies.is_dynamic(slot) { placements[slot as usize].row } else { slot | NEEDS_ROW };
            }
            rows.count += 1;
        }
    }
}

/// Puts the rows of the general constraints into blocks after all the joints'.
fn place_constraints(
    layout: &mut MechanismLayout,
    state: &SolverState,
    all: &MechanismList,
    (placements, world): (&[Placement], u32),
) {
    let mut is_open = false;
    for group in &layout.groups {
        for (index, vertex) in all.topologies[group.topology as usize].constraints.iter().enumerate() {
            let first = layout.general.len();
            for mechanism in group.members.clone() {
                let id = all.constraints[all.list[layout.members[mechanism].source as usize].constraints.start + index];
                let (link, mut movers) = (&state.constraints.links[id as usize], [None; MAX_ENDS]);
                for (mover, end) in movers.iter_mut().zip(link.ends()) {
                    *mover = link.movers(&state.bodies).position(|slot| slot == end.slot).map(|at| at as u8);
                }
                layout.general.push(DirectConstraint {
                    planned: plan_constraint(state, placements, id),
                    mechanism: mechanism as u32,
                    row_count: link.row_count.into(),
                    movers,
                    places: Default::default(),
                    has_extension: vertex.extensions.is_some(),
                });
            }
            let halves = [Some(vertex.nodes.start), vertex.extensions].into_iter().flatten().enumerate();
            for (part, (half, start)) in halves.flat_map(|half| (0..vertex.nodes.len()).map(move |part| (part, half))) {
                let is_alone = group.members.len() == 1;
                if !(is_open && is_alone) || layout.rows.last().is_some_and(|last| usize::from(last.count) == BLOCK) {
                    layout.rows.push(RowLanes { ends: Ends::filled(world), count: 0, linear: true, bounded: true });
                    layout.owners.push([NONE; BLOCK]);
                }
                is_open = is_alone;
                let block = layout.rows.len() - 1;
                let rows = &mut layout.rows[block];
                layout.places[group.places.start + start + part] = (block * BLOCK) as u32 + u32::from(rows.count);
                for one in &mut layout.general[first..] {
                    let lane = usize::from(rows.count);
                    (one.places[part][half], layout.owners[block][lane]) =
                        ((block * BLOCK + lane) as u32, one.mechanism);
                    for (mover, &row) in one.movers.iter().zip(&one.planned.bodies) {
                        if let Some(mover) = mover.map(usize::from).filter(|mover| mover / 2 == half) {
                            rows.ends[mover % 2][lane] = row;
                        }
                    }
                    rows.count += 1;
                }
            }
        }
    }
}

/// Adds the body in a row. A body of no mechanism is one that they only read.
pub(super) fn add_body(layout: &mut MechanismLayout, [row, world]: [u32; 2], mechanism: u32) {
    let dynamic = mechanism != NONE;
    if !layout.bodies.last().is_some_and(|last| last.dynamic == dynamic && usize::from(last.count) < BLOCK) {
        layout.bodies.push(BodyLanes { rows: [world; BLOCK], mechanisms: [NONE; BLOCK], count: 0, dynamic });
    }
    let last = layout.bodies.len() - 1;
    let lanes = &mut layout.bodies[last];
    (lanes.rows[usize::from(lanes.count)], lanes.mechanisms[usize::from(lanes.count)]) = (row, mechanism);
    lanes.count += 1;
}

/// The block and lane for one more contact.
fn open_contact_lane(layout: &mut MechanismLayout, support: bool, world: u32, new_round: bool) -> (usize, usize) {
    let new_block =
        !layout.contacts.last().is_some_and(|last| last.support == support && usize::from(last.count) < BLOCK);
    if new_block {
        let (ends, none) = (Ends::filled(world), [[NONE; BLOCK]; 2]);
        layout.contacts.push(ContactLanes { ends, support, points: 4, ..Zeroable::zeroed() });
        layout.touched.push(ContactMechanisms { mechanisms: none, bodies: none, jointed_ends: ends, other_ends: ends });
    }
    let block = layout.contacts.len() - 1;
    let lane = usize::from(layout.contacts[block].count);
    layout.contacts[block].count += 1;
    match layout.stages.last_mut() {
        Some(stage) if !new_block && !new_round => stage.lanes.end += 1,
        _ => layout.stages.push(ContactRound { block, lanes: lane..lane + 1 }),
    }
    (block, lane)
}

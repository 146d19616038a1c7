//! General constraints as they are kept between steps.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Quat};

use super::{Constraint, ConstraintEnd, ConstraintMethod, ConstraintRows, MAX_ENDS, MAX_ROWS, Substep};
use crate::batch::StepContext;
use crate::tolerances::MIN_STORED_FORCE;
use crate::{Bodies, ByteReader, Damaged, IdPool, IdSet, PlainState, Renumbering, Solver, SolverState, put};

/// Stands for the world in place of a body.
const NO_BODY: u32 = u32::MAX;

/// A [`Constraint`] value, padded with zeros.
type Bytes = [u8; 256];

pub(super) fn read<C: Constraint>(bytes: &Bytes) -> C {
    bytemuck::pod_read_unaligned(&bytes[..size_of::<C>()])
}

pub(super) fn write<C: Constraint>(bytes: &mut Bytes, value: &C) {
    const { assert!(size_of::<C>() <= size_of::<Bytes>(), "a constraint may have at most 256 bytes") };
    bytes[..size_of::<C>()].copy_from_slice(bytemuck::bytes_of(value));
}

/// The FNV-1a hash of a kind's name, which unlike its `TypeId` is the same in every build.
fn tag_of<C: Constraint>() -> u32 {
    C::NAME.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// The methods of one type of [`Constraint`], on its bytes.
#[derive(Clone, Copy)]
pub(crate) struct ConstraintKind {
    tag: u32,
    type_id: TypeId,
    pub(super) rows: fn(&Bytes, &Substep, &mut ConstraintRows),
    pub(super) advance: fn(&mut Bytes, &Substep),
}

/// The kinds that have been seen, and the tables by [key](ConstraintLink::key). A copy has them, and stored bytes do not.
#[derive(Default)]
struct Kinds(Vec<ConstraintKind>, BTreeMap<[u32; 2], Arc<[f64]>>);

impl PlainState for Kinds {
    fn copy_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
        self.1.clone_from(&source.1);
    }

    fn write(&self, _: &mut dyn FnMut(&[u8])) {}

    fn read(&mut self, _: &mut ByteReader) -> Result<(), Damaged> {
        Ok(())
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct StoredEnd {
    /// As in a [`JointFrame`](crate::JointFrame), with `slot`.
    pub(super) rotation: Quat,
    /// As in a [`ConstraintEnd`], with `body`.
    given_rotation: Quat,
    pub(super) position: DVec3,
    given_position: DVec3,
    pub slot: u32,
    body: u32,
    unused: [u32; 2],
}

impl StoredEnd {
    pub(super) fn given(&self) -> ConstraintEnd {
        let body = Some(self.body).filter(|&body| body != NO_BODY);
        ConstraintEnd { body, position: self.given_position, rotation: self.given_rotation }
    }
}

/// What a step only reads of a constraint.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ConstraintLink {
    pub(super) ends: [StoredEnd; MAX_ENDS],
    /// Its kind's tag, and the number that its owner gave it.
    pub(super) key: [u32; 2],
    pub(super) end_count: u16,
    pub row_count: u8,
    /// A [`ConstraintMethod`].
    pub(super) method: u8,
    /// 1 while all its bodies are in the simulation.
    pub(super) enabled: u16,
    /// 1 or 0.
    pub powered: u16,
}

impl ConstraintLink {
    pub fn ends(&self) -> &[StoredEnd] {
        &self.ends[..self.end_count as usize]
    }

    pub fn has_method(&self, method: ConstraintMethod) -> bool {
        self.method == method as u8
    }

    /// Whether it belongs in a mechanism's factor.
    pub fn is_direct(&self) -> bool {
        self.has_method(ConstraintMethod::Direct) || self.has_method(ConstraintMethod::Geared)
    }

    /// The slots of its dynamic bodies, each once.
    pub fn movers<'a>(&'a self, bodies: &'a Bodies) -> impl Iterator<Item = u32> + Clone + 'a {
        let ends = self.ends();
        let is_first = move |&at: &usize| ends[..at].iter().all(|earlier| earlier.slot != ends[at].slot);
        (0..ends.len()).filter(is_first).map(|at| ends[at].slot).filter(|&slot| bodies.is_dynamic(slot))
    }
}

/// What a step changes of a constraint.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ConstraintValues {
    pub(super) bytes: Bytes,
    /// Of the last substep. Unlike impulses, they stay right when the substep changes.
    pub(super) forces: [f32; MAX_ROWS],
}

impl ConstraintValues {
    pub(super) fn store(self, step: &StepContext, id: u32) {
        let forces = self.forces.map(|force| if force.abs() > MIN_STORED_FORCE { force } else { 0.0 });
        step.store.constraint_values.cell(id as usize).set(Self { forces, ..self });
    }
}

/// All general constraints, by id. A world without any has only empty lists here, and nothing in its bodies.
#[derive(Default, PlainState)]
pub(crate) struct Constraints {
    pub links: Vec<ConstraintLink>,
    pub values: Vec<ConstraintValues>,
    pub awake: IdSet,
    /// A [`ConstraintLink::key`] and its id, in rising order.
    by_key: Vec<[u32; 3]>,
    /// A body and an id for each end that has a body, in rising order.
    by_body: Vec<[u32; 2]>,
    pub ids: IdPool,
    kinds: Kinds,
}

impl Constraints {
    pub(super) fn learn_kind<C: Constraint>(&mut self) {
        let (tag, type_id) = (tag_of::<C>(), TypeId::of::<C>());
        if let Some(known) = self.kinds.0.iter().find(|kind| kind.tag == tag) {
            return assert!(known.type_id == type_id, "another kind of constraint has the name {:?}", C::NAME);
        }
        self.kinds.0.push(ConstraintKind {
            tag,
            type_id,
            rows: |bytes, substep, rows| read::<C>(bytes).rows(substep, rows),
            advance: |bytes, substep| {
                let mut value = read::<C>(bytes);
                value.advance(substep);
                write(bytes, &value);
            },
        });
    }

    pub fn kind_of(&self, id: u32) -> ConstraintKind {
        let kind = self.kinds.0.iter().find(|kind| kind.tag == self.links[id as usize].key[0]);
        *kind.expect("after stored bytes are read, each constraint's owner must call `restore_constraint`")
    }

    pub fn table_of(&self, id: u32) -> Option<Arc<[f64]>> {
        self.kinds.1.get(&self.links[id as usize].key).cloned()
    }

    fn search(&self, key: [u32; 2]) -> Result<usize, usize> {
        self.by_key.binary_search_by_key(&key, |&[tag, index, _]| [tag, index])
    }

    pub(super) fn find<C: Constraint>(&self, index: u32) -> Option<u32> {
        self.search([tag_of::<C>(), index]).ok().map(|at| self.by_key[at][2])
    }

    /// A constraint that was not there is asleep and has no ends.
    pub(super) fn find_or_add<C: Constraint>(&mut self, index: u32) -> u32 {
        let key = [tag_of::<C>(), index];
        let at = self.search(key).unwrap_or_else(|at| {
            let id = self.ids.take();
            put(&mut self.links, id, ConstraintLink { key, ..Zeroable::zeroed() });
            put(&mut self.values, id, Zeroable::zeroed());
            self.by_key.insert(at, [key[0], key[1], id]);
            at
        });
        self.by_key[at][2]
    }

    /// The constraint must be asleep.
    pub(super) fn remove(&mut self, id: u32) {
        self.set_ends(id, &[]);
        self.by_key.remove(self.search(self.links[id as usize].key).expect("each constraint has a key"));
        self.kinds.1.remove(&self.links[id as usize].key);
        self.ids.give_back(id);
    }

    /// The ends must be placed afterward.
    pub(super) fn set_ends(&mut self, id: u32, ends: &[ConstraintEnd]) {
        let link = &mut self.links[id as usize];
        if !link.ends().iter().map(|end| end.given().body).eq(ends.iter().map(|end| end.body)) {
            for body in link.ends().iter().filter_map(|end| end.given().body) {
                self.by_body.remove(self.by_body.partition_point(|&entry| entry < [body, id]));
            }
            for body in ends.iter().filter_map(|end| end.body) {
                self.by_body.insert(self.by_body.partition_point(|&entry| entry < [body, id]), [body, id]);
            }
        }
        link.end_count = ends.len() as u16;
        for (end, given) in link.ends.iter_mut().zip(ends) {
            end.body = given.body.unwrap_or(NO_BODY);
            (end.given_position, end.given_rotation) = (given.position, given.rotation);
        }
    }

    /// The lowest id above `previous` of a constraint on a body. Ids start at 1.
    #[inline]
    pub(super) fn next_on(&self, body: u32, previous: u32) -> Option<u32> {
        let entry = self.by_body.get(self.by_body.partition_point(|&entry| entry <= [body, previous]))?;
        (entry[0] == body).then_some(entry[1])
    }

    /// Closes the gaps between ids, after the slots have been renumbered.
    pub fn compact(&mut self, slots: &Renumbering) {
        let Self { links, values, awake, by_key, by_body, ids, kinds: _ } = self;
        let ids = ids.compact();
        ids.compact(links);
        ids.compact(values);
        ids.update_set(awake);
        by_key.iter_mut().for_each(|entry| ids.update(&mut entry[2]));
        by_body.iter_mut().for_each(|entry| ids.update(&mut entry[1]));
        for link in links {
            link.ends[..link.end_count as usize].iter_mut().for_each(|end| slots.update(&mut end.slot));
        }
    }
}

impl SolverState {
    /// After a change to a constraint that the plan depends on.
    pub(super) fn constraint_changed(&mut self, id: u32) {
        if self.constraints.links[id as usize].is_direct() { self.joints_changed() } else { self.graph_changed() }
    }
}

impl Solver {
    /// Gives a constraint numbers to read that are too many for its value, such as a curve. They are not hashed or
    /// stored, so its owner must do that, and give them again after `restore_constraint`.
    pub fn set_constraint_table<C: Constraint>(&mut self, index: u32, table: Arc<[f64]>) {
        self.state.constraints.kinds.1.insert([tag_of::<C>(), index], table);
        self.forget_plan();
    }
}

/// What sleep and waking need. A body is named by its owner's number, as in a [`ConstraintEnd`].
impl Solver {
    /// Visits, perhaps more than once, the bodies that enabled general constraints tie to this one.
    #[inline]
    pub fn for_each_constrained_body(&self, body: u32, mut visit: impl FnMut(u32)) {
        let (constraints, mut id) = (&self.state.constraints, 0);
        while let Some(next) = constraints.next_on(body, id) {
            id = next;
            let link = &constraints.links[id as usize];
            let bodies = link.ends().iter().filter_map(|end| end.given().body);
            bodies.filter(|&other| other != body && link.enabled != 0).for_each(&mut visit);
        }
    }

    /// Whether a body is a vehicle's chassis, which is the first end of its ties.
    pub fn is_chassis(&self, body: u32) -> bool {
        let constraints = &self.state.constraints;
        let ids = std::iter::successors(constraints.next_on(body, 0), |&id| constraints.next_on(body, id));
        ids.map(|id| &constraints.links[id as usize])
            .any(|link| link.has_method(ConstraintMethod::Tie) && link.ends[0].body == body)
    }

    /// Has a dynamic body's general constraints sleep or wake with it.
    #[inline]
    pub fn set_constraints_awake(&mut self, body: u32, awake: bool) {
        let mut id = 0;
        while let Some(next) = self.state.constraints.next_on(body, id) {
            id = next;
            self.set_constraint_awake(id, awake);
        }
    }

    /// Drops the warm start of a body's general constraints.
    pub fn forget_constraint_forces(&mut self, body: u32) {
        let (constraints, mut id) = (&mut self.state.constraints, 0);
        while let Some(next) = constraints.next_on(body, id) {
            id = next;
            constraints.values[id as usize].forces = [0.0; MAX_ROWS];
        }
    }

    pub(super) fn set_constraint_awake(&mut self, id: u32, awake: bool) {
        let constraints = &mut self.state.constraints;
        if constraints.awake.set(id, awake && constraints.links[id as usize].enabled != 0) {
            self.state.constraint_changed(id);
        }
    }
}

//! The solver's state as the kernels see it, by slot and id. Each task writes only its own bodies and constraints.

use std::hint::black_box;

use bytemuck::Pod;
use drystone_geom::simd::{BLOCK, Isa, Row, Wide, prefetch_ahead};
use drystone_tasks::{ItemsView, Permit, Picked, PickedValues, SharedItems};

use super::rows::{each_lane, lanes_within};
use crate::SolverState;
use crate::body::CenterRow;
use crate::constraint::contact::Contact;
use crate::constraint::general;
use crate::constraint::joint::{Element, Joint, JointLayouts};
use crate::plan::Keys;
use crate::sleep::SpeedTrend;

/// The ids of the register that starts at lane `at`.
#[inline(always)]
fn register<I: Isa>(ids: &[u32; BLOCK], at: usize) -> &[u32] {
    &ids[I::start(at)..][..I::LANES]
}

/// Reads one row of each lane's record, from records that no task writes.
#[inline(always)]
pub(crate) fn gather_row<I: Isa, T: Pod>(
    isa: I,
    records: &[T],
    ids: &[u32; BLOCK],
    at: usize,
    row: usize,
) -> [Wide<I>; 8] {
    let records = Picked::all(records, register::<I>(ids, at));
    isa.gather(
        #[inline(always)]
        |lane| &bytemuck::cast_slice(std::slice::from_ref(records.get(lane)))[row],
    )
}

/// Records of `N` rows each. Id 0 is the inert record that fills empty lanes, and is never written.
#[derive(Clone, Copy)]
pub(crate) struct Records<'a, const N: usize = 1>(ItemsView<'a, [Row; N]>);

impl<const N: usize> Records<'_, N> {
    #[inline(always)]
    pub fn prefetch(&self, id: u32) {
        prefetch_ahead(self.0.address(id as usize).cast::<Row>(), 0);
    }

    /// Reads one row of each lane's record.
    #[inline(always)]
    fn gather_part<I: Isa>(isa: I, records: &PickedValues<[Row; N]>, part: usize) -> [Wide<I>; 8] {
        isa.gather_values(
            #[inline(always)]
            |lane| records.get(lane)[part],
        )
    }

    /// Writes each lane's record, if it has one.
    #[inline(always)]
    fn scatter_parts<I: Isa>(&self, ids: &[u32; BLOCK], at: usize, parts: [[Wide<I>; 8]; N]) {
        let (ids, records) = (register::<I>(ids, at), self.0);
        let used = lanes_within(parts[0][0].isa(), ids, 1..i32::MAX as u32);
        let cells = if used == (1 << I::LANES) - 1 { records.cells(ids) } else { None };
        for part in 0..N {
            match &cells {
                Some(cells) => parts[part][0].isa().scatter(
                    parts[part],
                    #[inline(always)]
                    |lane, row| cells.get(lane).as_array_of_cells()[part].set(row),
                ),
                None => each_lane(
                    parts[part],
                    used,
                    #[inline(always)]
                    |lane, row| {
                        let id = ids[lane] as usize;
                        if records.has(id) {
                            records.cell(id).as_array_of_cells()[part].set(row);
                        }
                    },
                ),
            }
        }
    }
}

impl Records<'_> {
    /// For prefetching.
    #[inline(always)]
    pub fn as_ptr(&self) -> *const Row {
        self.0.address(0).cast()
    }

    #[inline(always)]
    pub fn get(&self, id: usize) -> Row {
        self.0.get(id)[0]
    }

    #[inline(always)]
    pub fn set(&self, id: usize, row: Row) {
        self.0.cell(id).set([row]);
    }

    #[inline(always)]
    pub fn gather<I: Isa>(&self, isa: I, ids: &[u32; BLOCK], at: usize) -> [Wide<I>; 8] {
        Self::gather_part(isa, &self.0.values(register::<I>(ids, at)), 0)
    }

    /// Gives zeros for an id past the end.
    #[inline(always)]
    pub fn gather_or_zero<I: Isa>(&self, isa: I, ids: &[u32; BLOCK], at: usize) -> [Wide<I>; 8] {
        let mut rows = [Row::default(); BLOCK];
        for (row, &id) in rows.iter_mut().zip(black_box(register::<I>(ids, at))) {
            if self.0.has(id as usize) {
                *row = self.get(id as usize);
            }
        }
        isa.gather(
            #[inline(always)]
            |lane| &rows[lane],
        )
    }

    /// Writes the lanes that are not empty.
    #[inline(always)]
    pub fn scatter_used<I: Isa>(&self, ids: &[u32; BLOCK], at: usize, columns: [Wide<I>; 8]) {
        self.scatter_parts(ids, at, [columns]);
    }
}

impl Records<'_, 2> {
    #[inline(always)]
    pub fn gather_pairs<I: Isa>(&self, isa: I, ids: &[u32; BLOCK], at: usize) -> [[Wide<I>; 8]; 2] {
        let records = self.0.values(register::<I>(ids, at));
        [Self::gather_part(isa, &records, 0), Self::gather_part(isa, &records, 1)]
    }

    /// Writes the lanes that are not empty.
    #[inline(always)]
    pub fn scatter_used_pairs<I: Isa>(&self, ids: &[u32; BLOCK], at: usize, halves: [[Wide<I>; 8]; 2]) {
        self.scatter_parts(ids, at, halves);
    }
}

/// One task's view of the state.
#[derive(Clone, Copy)]
pub(crate) struct StateView<'a> {
    pub poses: Records<'a>,
    pub velocities: Records<'a>,
    pub forces: Records<'a>,
    pub inertias: &'a [Row],
    pub added_inertias: Records<'a>,
    pub properties: &'a [Row],
    pub centers: ItemsView<'a, CenterRow>,
    pub speed_trends: ItemsView<'a, SpeedTrend>,
    pub contacts: &'a [Contact],
    pub contact_forces: Records<'a, 2>,
    pub contact_extras: Records<'a>,
    pub joints: &'a [Joint],
    pub joint_readings: Records<'a>,
    pub elements: &'a [Element],
    pub element_forces: Records<'a>,
    pub layouts: &'a JointLayouts,
    pub constraint_links: &'a [general::ConstraintLink],
    pub constraint_values: ItemsView<'a, general::ConstraintValues>,
}

type SharedRecords<'id, 'a, const N: usize = 1> = SharedItems<'id, 'a, [Row; N]>;

/// The state during a step, from which each task opens its [`StateView`].
pub(crate) struct SharedState<'id, 'a> {
    poses: SharedRecords<'id, 'a>,
    velocities: SharedRecords<'id, 'a>,
    forces: SharedRecords<'id, 'a>,
    inertias: &'a [Row],
    added_inertias: SharedRecords<'id, 'a>,
    properties: &'a [Row],
    centers: SharedItems<'id, 'a, CenterRow>,
    speed_trends: SharedItems<'id, 'a, SpeedTrend>,
    contacts: &'a [Contact],
    contact_forces: SharedRecords<'id, 'a, 2>,
    contact_extras: SharedRecords<'id, 'a>,
    joints: &'a [Joint],
    joint_readings: SharedRecords<'id, 'a>,
    elements: &'a [Element],
    element_forces: SharedRecords<'id, 'a>,
    layouts: &'a JointLayouts,
    constraint_links: &'a [general::ConstraintLink],
    constraint_values: SharedItems<'id, 'a, general::ConstraintValues>,
}

fn as_rows<'id, 'a, T: Pod, const N: usize>(records: &'a mut [T], keys: &'a [u32]) -> SharedRecords<'id, 'a, N> {
    const { assert!(size_of::<T>() == N * size_of::<Row>()) };
    SharedItems::new(bytemuck::cast_slice_mut(records), keys)
}

impl<'id, 'a> SharedState<'id, 'a> {
    pub fn new(state: &'a mut SolverState, keys: &'a Keys) -> Self {
        let SolverState { bodies, contacts, joints, constraints, .. } = state;
        Self {
            poses: as_rows(&mut bodies.poses, &keys.bodies),
            velocities: as_rows(&mut bodies.velocities, &keys.bodies),
            forces: as_rows(&mut bodies.forces, &keys.bodies),
            inertias: bytemuck::cast_slice(&bodies.inertias),
            added_inertias: as_rows(&mut bodies.added_inertias, &keys.bodies),
            properties: bytemuck::cast_slice(&bodies.properties),
            centers: SharedItems::new(&mut bodies.centers, &keys.bodies),
            speed_trends: SharedItems::new(&mut bodies.speed_trends, &keys.bodies),
            contacts: &contacts.records,
            contact_forces: as_rows(&mut contacts.forces, &keys.contacts),
            contact_extras: as_rows(&mut contacts.extras, &keys.contacts),
            joints: &joints.records,
            joint_readings: as_rows(&mut joints.readings, &keys.joints),
            elements: &joints.elements,
            element_forces: as_rows(&mut joints.element_forces, &keys.elements),
            layouts: &joints.layouts,
            constraint_links: &constraints.links,
            constraint_values: SharedItems::new(&mut constraints.values, &keys.constraints),
        }
    }

    #[inline]
    pub fn open<'p>(&'p self, permit: &'p Permit<'id>) -> StateView<'p> {
        StateView {
            poses: Records(self.poses.open(permit)),
            velocities: Records(self.velocities.open(permit)),
            forces: Records(self.forces.open(permit)),
            inertias: self.inertias,
            added_inertias: Records(self.added_inertias.open(permit)),
            properties: self.properties,
            centers: self.centers.open(permit),
            speed_trends: self.speed_trends.open(permit),
            contacts: self.contacts,
            contact_forces: Records(self.contact_forces.open(permit)),
            contact_extras: Records(self.contact_extras.open(permit)),
            joints: self.joints,
            joint_readings: Records(self.joint_readings.open(permit)),
            elements: self.elements,
            element_forces: Records(self.element_forces.open(permit)),
            layouts: self.layouts,
            constraint_links: self.constraint_links,
            constraint_values: self.constraint_values.open(permit),
        }
    }
}

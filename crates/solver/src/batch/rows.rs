//! What the kernels see: rows of eight numbers that they gather into lanes and scatter back.

use std::cell::Cell;
use std::ops::{Index, IndexMut};

use bytemuck::{Pod, Zeroable};
use drystone_geom::simd::{BLOCK, Isa, Row, Wide, WideQuat, WideVec3};
use glam::DVec3;

use super::algebra::free_axes;
use super::timing::Timing;
use crate::body::Place;
use crate::constraint::contact::Contact;
use crate::constraint::joint::{Element, Joint, Layouts};
use crate::ids::set_bits;
use crate::rest::Trend;
use crate::{SolveSettings, State};

/// For each lane of a block, its first and second body's row in the batch.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Ends([[u32; BLOCK]; 2]);

impl Ends {
    pub fn filled(row: u32) -> Self {
        Self([[row; BLOCK]; 2])
    }
}

impl Index<usize> for Ends {
    type Output = [u32; BLOCK];

    #[inline(always)]
    fn index(&self, side: usize) -> &Self::Output {
        &self.0[side]
    }
}

impl IndexMut<usize> for Ends {
    #[inline(always)]
    fn index_mut(&mut self, side: usize) -> &mut Self::Output {
        &mut self.0[side]
    }
}

/// The velocities of a register's worth of bodies.
#[derive(Clone, Copy)]
pub(crate) struct Motion<I: Isa> {
    pub linear: WideVec3<I>,
    pub angular: WideVec3<I>,
    pub inverse_mass: Wide<I>,
    locks: Wide<I>,
    /// Whether any body of the batch has a locked linear axis.
    any_locks: bool,
}

impl<I: Isa> Motion<I> {
    #[inline(always)]
    pub fn still(isa: I) -> Self {
        Self::from_columns([isa.splat(0.0); 8], false)
    }

    #[inline(always)]
    pub(super) fn from_columns([x, y, z, inverse_mass, wx, wy, wz, locks]: [Wide<I>; 8], any_locks: bool) -> Self {
        Self { linear: WideVec3::new(x, y, z), angular: WideVec3::new(wx, wy, wz), inverse_mass, locks, any_locks }
    }

    #[inline(always)]
    pub fn columns(self) -> [Wide<I>; 8] {
        let (v, w) = (self.linear, self.angular);
        [v.x, v.y, v.z, self.inverse_mass, w.x, w.y, w.z, self.locks]
    }

    /// The velocity of the point at `arm` from the centre of mass.
    #[inline(always)]
    pub fn at(&self, arm: WideVec3<I>) -> WideVec3<I> {
        self.linear + self.angular.cross(arm)
    }

    /// The inverse mass along each world axis.
    #[inline(always)]
    pub fn mobility(&self) -> WideVec3<I> {
        let inverse = self.inverse_mass;
        if self.any_locks { free_axes(self.locks) * inverse } else { WideVec3::new(inverse, inverse, inverse) }
    }

    #[inline(always)]
    pub fn gain(&mut self, impulse: WideVec3<I>, spin: WideVec3<I>) {
        self.linear += impulse.scaled_by(self.mobility());
        self.angular += spin;
    }

    #[inline(always)]
    pub fn lose(&mut self, impulse: WideVec3<I>, spin: WideVec3<I>) {
        self.linear -= impulse.scaled_by(self.mobility());
        self.angular -= spin;
    }
}

/// Rows that the blocks of one stage read and write side by side.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub all: &'a [Cell<Row>],
    /// The leading rows, which constraints may write. The rest are static and kinematic bodies, which many lanes share.
    own: &'a [Cell<Row>],
}

impl<'a> Rows<'a> {
    pub fn new(rows: &'a mut [Row], own: usize) -> Self {
        let all = Cell::from_mut(rows).as_slice_of_cells();
        Self { all, own: &all[..own] }
    }

    fn of<T: Pod>(items: &'a mut [T]) -> Self {
        let own = items.len();
        Self::new(bytemuck::cast_slice_mut(items), own)
    }

    #[inline(always)]
    pub fn gather<I: Isa>(&self, isa: I, indices: &[u32; BLOCK], at: usize) -> [Wide<I>; 8] {
        let (indices, all) = (&indices[I::start(at)..], self.all);
        isa.gather_values(
            #[inline(always)]
            |lane| all[indices[lane] as usize].get(),
        )
    }

    /// For items of two rows each.
    #[inline(always)]
    pub fn gather_pairs<I: Isa>(&self, isa: I, ids: &[u32; BLOCK], at: usize) -> [[Wide<I>; 8]; 2] {
        let (ids, pairs) = (&ids[I::start(at)..], self.all.as_chunks::<2>().0);
        [
            isa.gather_values(
                #[inline(always)]
                |lane| pairs[ids[lane] as usize][0].get(),
            ),
            isa.gather_values(
                #[inline(always)]
                |lane| pairs[ids[lane] as usize][1].get(),
            ),
        ]
    }

    /// Gives zeros for an index past the end.
    #[inline(always)]
    pub fn gather_or_zero<I: Isa>(&self, isa: I, indices: &[u32; BLOCK], at: usize) -> [Wide<I>; 8] {
        let indices = &indices[I::start(at)..];
        isa.gather_values(|lane| self.all.get(indices[lane] as usize).map_or(Row([0.0; 8]), Cell::get))
    }

    /// Reads the register's worth of rows from `first` on.
    #[inline(always)]
    pub fn gather_run<I: Isa>(&self, isa: I, first: usize) -> [Wide<I>; 8] {
        let run = &self.all[first..first + I::LANES];
        isa.gather_values(
            #[inline(always)]
            |lane| run[lane].get(),
        )
    }

    #[inline(always)]
    pub fn scatter_run<I: Isa>(&self, first: usize, columns: [Wide<I>; 8]) {
        let run = &self.all[first..first + I::LANES];
        columns[0].isa().scatter(
            columns,
            #[inline(always)]
            |lane, row| run[lane].set(row),
        );
    }

    /// Writes the lanes whose index is that of an own row.
    #[inline(always)]
    pub fn scatter<I: Isa>(&self, indices: &[u32; BLOCK], at: usize, columns: [Wide<I>; 8]) {
        Self::scatter_into(self.own, 0, &indices[I::start(at)..], columns);
    }

    /// Writes the lanes whose id is not 0, which is that of the inert item in empty lanes.
    #[inline(always)]
    pub fn scatter_used<I: Isa>(&self, ids: &[u32; BLOCK], at: usize, columns: [Wide<I>; 8]) {
        Self::scatter_into(self.all.get(1..).unwrap_or_default(), 1, &ids[I::start(at)..], columns);
    }

    /// The same for items of two rows each.
    #[inline(always)]
    pub fn scatter_used_pairs<I: Isa>(&self, ids: &[u32; BLOCK], at: usize, halves: [[Wide<I>; 8]; 2]) {
        let (ids, pairs) = (&ids[I::start(at)..], self.all.as_chunks::<2>().0.get(1..).unwrap_or_default());
        for half in 0..2 {
            halves[half][0].isa().scatter(
                halves[half],
                #[inline(always)]
                |lane, row| {
                    if let Some(pair) = pairs.get(ids[lane].wrapping_sub(1) as usize) {
                        pair[half].set(row);
                    }
                },
            );
        }
    }

    /// Adds to one number of a row, if that is an own one.
    #[inline(always)]
    pub fn add_to(&self, row: u32, column: usize, added: f32) {
        if let Some(cell) = self.own.get(row as usize) {
            let mut row = cell.get();
            row.0[column] += added;
            cell.set(row);
        }
    }

    #[inline(always)]
    fn scatter_into<I: Isa>(cells: &[Cell<Row>], first: u32, indices: &[u32], columns: [Wide<I>; 8]) {
        columns[0].isa().scatter(
            columns,
            #[inline(always)]
            |lane, row| {
                if let Some(cell) = cells.get(indices[lane].wrapping_sub(first) as usize) {
                    cell.set(row);
                }
            },
        );
    }

    #[inline(always)]
    pub fn motion<I: Isa>(&self, isa: I, indices: &[u32; BLOCK], at: usize, locks: bool) -> Motion<I> {
        Motion::from_columns(self.gather(isa, indices, at), locks)
    }

    #[inline(always)]
    pub fn motions<I: Isa>(&self, isa: I, ends: &Ends, at: usize, locks: bool) -> [Motion<I>; 2] {
        [self.motion(isa, &ends[0], at, locks), self.motion(isa, &ends[1], at, locks)]
    }

    #[inline(always)]
    pub fn set_motions<I: Isa>(&self, ends: &Ends, at: usize, motions: [Motion<I>; 2]) {
        self.scatter(&ends[0], at, motions[0].columns());
        self.scatter(&ends[1], at, motions[1].columns());
    }

    /// Adds to the own rows at both ends of the lanes whose bits are set. Lanes may share rows: the sums are made lane
    /// by lane, so their order is the same at any width.
    #[inline(always)]
    pub fn add_in_order<I: Isa>(&self, ends: &Ends, at: usize, bits: u32, changes: [[WideVec3<I>; 2]; 2]) {
        let (isa, mut rows) = (changes[0][0].x.isa(), [[Row::default(); BLOCK]; 2]);
        for side in 0..2 {
            let ([v, w], rows) = (changes[side], &mut rows[side]);
            isa.scatter(
                [v.x, v.y, v.z, isa.splat(0.0), w.x, w.y, w.z, isa.splat(0.0)],
                #[inline(always)]
                |lane, row| rows[lane] = row,
            );
        }
        for lane in set_bits(u64::from(bits >> at) & ((1 << I::LANES) - 1)) {
            for side in 0..2 {
                if let Some(cell) = self.own.get(ends[side][(at + lane) % BLOCK] as usize) {
                    cell.set(Row((isa.row(cell.get()) + isa.row(rows[side][lane % I::LANES])).into()));
                }
            }
        }
    }

    /// Adds to the linear and angular velocities in own rows, or takes away. The sum is made on whole rows, which
    /// therefore need no gathering.
    #[inline(always)]
    pub fn change<I: Isa>(&self, indices: &[u32; BLOCK], at: usize, adding: bool, [v, w]: [WideVec3<I>; 2]) {
        let (isa, indices, own) = (v.x.isa(), &indices[I::start(at)..], self.own);
        isa.scatter(
            [v.x, v.y, v.z, isa.splat(0.0), w.x, w.y, w.z, isa.splat(0.0)],
            #[inline(always)]
            |lane, change| {
                if let Some(cell) = own.get(indices[lane] as usize) {
                    let (row, change) = (isa.row(cell.get()), isa.row(change));
                    cell.set(Row(if adding { row + change } else { row - change }.into()));
                }
            },
        );
    }
}

/// A body's shift and turn since the start of the step.
#[inline(always)]
pub(crate) fn displacement<I: Isa>([x, y, z, _, qx, qy, qz, qw]: [Wide<I>; 8]) -> (WideVec3<I>, WideQuat<I>) {
    (WideVec3::new(x, y, z), WideQuat::new(qx, qy, qz, qw))
}

#[inline(always)]
pub(crate) fn displacement_columns<I: Isa>(shift: WideVec3<I>, turn: WideQuat<I>) -> [Wide<I>; 8] {
    [shift.x, shift.y, shift.z, shift.x.constant(0.0), turn.xyz.x, turn.xyz.y, turn.xyz.z, turn.w]
}

/// From two bodies' displacements: how far the second has shifted from the first, and how each has turned.
#[inline(always)]
pub(crate) fn displacements<I: Isa>([a, b]: [[Wide<I>; 8]; 2]) -> (WideVec3<I>, [WideQuat<I>; 2]) {
    let turns = [WideQuat::new(a[4], a[5], a[6], a[7]), WideQuat::new(b[4], b[5], b[6], b[7])];
    (WideVec3::new(b[0] - a[0], b[1] - a[1], b[2] - a[2]), turns)
}

/// The lasting state, by slot and id. Each batch writes only its own bodies and constraints.
#[derive(Clone, Copy)]
pub(crate) struct Store<'a> {
    pub poses: Rows<'a>,
    pub velocities: Rows<'a>,
    pub forces: Rows<'a>,
    pub inertias: &'a [Row],
    pub added_inertias: Rows<'a>,
    pub traits: &'a [Row],
    pub places: &'a [Cell<Place>],
    pub trends: &'a [Cell<Trend>],
    pub contacts: &'a [Contact],
    pub contact_forces: Rows<'a>,
    pub contact_extras: Rows<'a>,
    pub joints: &'a [Joint],
    pub joint_readings: Rows<'a>,
    pub elements: &'a [Element],
    pub element_forces: Rows<'a>,
    pub layouts: &'a Layouts,
}

impl<'a> Store<'a> {
    pub fn new(state: &'a mut State) -> Self {
        let State { bodies, contacts, joints, .. } = state;
        Self {
            poses: Rows::of(&mut bodies.poses),
            velocities: Rows::of(&mut bodies.velocities),
            forces: Rows::of(&mut bodies.forces),
            inertias: bytemuck::cast_slice(&bodies.inertias),
            added_inertias: Rows::of(&mut bodies.added_inertias),
            traits: bytemuck::cast_slice(&bodies.traits),
            places: Cell::from_mut(&mut bodies.places[..]).as_slice_of_cells(),
            trends: Cell::from_mut(&mut bodies.trends[..]).as_slice_of_cells(),
            contacts: &contacts.records,
            contact_forces: Rows::of(&mut contacts.forces),
            contact_extras: Rows::of(&mut contacts.extras),
            joints: &joints.records,
            joint_readings: Rows::of(&mut joints.readings),
            elements: &joints.elements,
            element_forces: Rows::of(&mut joints.element_forces),
            layouts: &joints.layouts,
        }
    }
}

/// A batch in the middle of its step. Its rows are indexed by a body's place in the batch.
#[derive(Clone, Copy)]
#[repr(align(64))] // Helpers read it from the leader's stack, where its neighbours change.
pub(crate) struct Stepping<'a> {
    pub store: Store<'a>,
    pub settings: &'a SolveSettings,
    pub timing: Timing,
    /// The slots of the batch's own bodies, and then of the static and kinematic ones that they touch.
    pub slots: [&'a [u32]; 2],
    /// Whether any body has a locked linear axis.
    pub locks: bool,
    /// Whether any body's inertia differs from axis to axis.
    pub uneven: bool,
    /// Whether any joints are solved directly.
    pub mechanisms: bool,
    /// Whether any island is small enough to get more than the world's substeps.
    pub may_be_hard: bool,
    /// Whether the blocks are too many to stay in the cache.
    pub streaming: bool,
    pub velocities: Rows<'a>,
    /// What the velocities would be without this substep's constraint impulses. The difference is the next substep's
    /// warm start, which thus needs no sweep over the constraints.
    pub baselines: Rows<'a>,
    /// What forces add to the velocities in a substep.
    pub gains: Rows<'a>,
    /// What damping leaves of them in a substep.
    pub dampings: Rows<'a>,
    /// The shift and the turn since the start of the step.
    pub displacements: Rows<'a>,
    /// As at the start of the step.
    pub poses: Rows<'a>,
    /// The inverse inertia in world axes, the inverse mass and the thickness.
    pub inertias: Rows<'a>,
    /// The [`Inertia`](super::Inertia), with its axes as at the start of the step.
    pub moments: Rows<'a>,
    /// For mechanisms' bodies: the displacements after one more substep, and the loads about their principal axes.
    pub predictions: Rows<'a>,
    pub loads: Rows<'a>,
}

impl Stepping<'_> {
    /// The centre of mass of the body in a row, at the start of the step.
    #[inline(always)]
    pub fn center(&self, row: u32) -> DVec3 {
        self.store.places[self.slot(row as usize) as usize].get().center
    }

    /// The slot of the body in a row. Rows that only fill a block are the world's.
    #[inline(always)]
    pub fn slot(&self, row: usize) -> u32 {
        let [own, guests] = self.slots;
        own.get(row).or_else(|| guests.get(row - own.len())).copied().unwrap_or(crate::WORLD)
    }
}

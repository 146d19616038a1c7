//! What the kernels see: rows of eight numbers that they gather into lanes and scatter back.

use std::cell::Cell;
use std::ops::{Deref, Range};

use drystone_geom::simd::{BLOCK, Isa, Row, Wide, WideQuat, WideVec3, prefetch_ahead};
use drystone_tasks::{Ends, LaneRows, RowsView};
use glam::DVec3;

use super::algebra::free_axes;
use super::column;
use super::store::StateView;
use super::timing::Timing;
use crate::SolveSettings;
use crate::ids::set_bits;
use crate::plan::Stage;

/// The velocities and inverse masses of one SIMD vector of bodies.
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
    pub fn inverse_mass_per_axis(&self) -> WideVec3<I> {
        let inverse = self.inverse_mass;
        if self.any_locks { free_axes(self.locks) * inverse } else { WideVec3::new(inverse, inverse, inverse) }
    }

    /// Applies an impulse, and the change of angular velocity that goes with it.
    #[inline(always)]
    pub fn gain(&mut self, impulse: WideVec3<I>, spin: WideVec3<I>) {
        self.linear += impulse.scaled_by(self.inverse_mass_per_axis());
        self.angular += spin;
    }

    /// Applies their opposites.
    #[inline(always)]
    pub fn lose(&mut self, impulse: WideVec3<I>, spin: WideVec3<I>) {
        self.linear -= impulse.scaled_by(self.inverse_mass_per_axis());
        self.angular -= spin;
    }
}

/// Names a row for each lane of a block.
pub(crate) trait RowIndices<'a>: Copy {
    /// Their rows, from lane `first` on.
    fn select(self, rows: &RowsView<'a, Row>, first: usize) -> LaneRows<'a, Row>;
}

/// One side of a block of constraints.
impl<'a> RowIndices<'a> for (&'a Ends, usize) {
    #[inline(always)]
    fn select(self, rows: &RowsView<'a, Row>, first: usize) -> LaneRows<'a, Row> {
        rows.at_ends(self.0, self.1, first)
    }
}

/// One task's view of a row for each body of a batch. Constraints write only the batch's own bodies, which come first.
/// The rest are static and kinematic ones, which many lanes share.
#[derive(Clone, Copy)]
pub(crate) struct BodyRows<'a>(RowsView<'a, Row>);

impl<'a> BodyRows<'a> {
    /// For a pass that no other thread takes part in.
    #[inline(always)]
    pub fn all(&self) -> &'a [Cell<Row>] {
        self.0.all()
    }

    /// For a pass over bodies.
    #[inline(always)]
    pub fn run(&self, rows: Range<usize>) -> &'a [Cell<Row>] {
        self.0.run(rows)
    }

    /// For a pass over constraints that goes lane by lane.
    #[inline(always)]
    pub fn lanes(&self, indices: impl RowIndices<'a>) -> LaneRows<'a, Row> {
        indices.select(&self.0, 0)
    }

    #[inline(always)]
    pub fn gather<I: Isa>(&self, isa: I, indices: impl RowIndices<'a>, at: usize) -> [Wide<I>; 8] {
        let rows = indices.select(&self.0, I::start(at)).values(I::LANES);
        isa.gather_values(
            #[inline(always)]
            |lane| rows.get(lane),
        )
    }

    /// Starts fetching the rows of one SIMD vector of a block's lanes.
    #[inline(always)]
    pub fn prefetch<I: Isa>(&self, rows: &[u32; BLOCK], at: usize) {
        for lane in 0..I::LANES {
            prefetch_ahead(self.0.address().wrapping_add(rows[I::start(at) + lane] as usize), 0);
        }
    }

    /// Reads the SIMD vector of rows from `first` on.
    #[inline(always)]
    pub fn gather_run<I: Isa>(&self, isa: I, first: usize) -> [Wide<I>; 8] {
        let run = self.run(first..first + I::LANES);
        isa.gather_values(
            #[inline(always)]
            |lane| run[lane].get(),
        )
    }

    #[inline(always)]
    pub fn scatter_run<I: Isa>(&self, first: usize, columns: [Wide<I>; 8]) {
        let run = self.run(first..first + I::LANES);
        columns[0].isa().scatter(
            columns,
            #[inline(always)]
            |lane, row| run[lane].set(row),
        );
    }

    /// Writes the lanes whose index is that of an own row.
    #[inline(always)]
    pub fn scatter<I: Isa>(&self, indices: impl RowIndices<'a>, at: usize, columns: [Wide<I>; 8]) {
        self.update(
            indices,
            at,
            columns,
            #[inline(always)]
            |cell, row| cell.set(row),
        );
    }

    /// Hands each lane's row to `write` along with its cell, if that is an own row.
    #[inline(always)]
    fn update<I: Isa>(
        &self,
        indices: impl RowIndices<'a>,
        at: usize,
        columns: [Wide<I>; 8],
        write: impl Fn(&Cell<Row>, Row),
    ) {
        let rows = indices.select(&self.0, I::start(at));
        if let Some(cells) = rows.cells(I::LANES) {
            return columns[0].isa().scatter(
                columns,
                #[inline(always)]
                |lane, row| write(cells.get(lane), row),
            );
        }
        let (indices, writable) = rows.indices();
        each_lane(
            columns,
            lanes_within(columns[0].isa(), indices, 0..writable as u32),
            #[inline(always)]
            |lane, row| {
                if let Some(cell) = rows.cell(lane) {
                    write(cell, row);
                }
            },
        );
    }

    #[inline(always)]
    pub fn motion<I: Isa>(&self, isa: I, indices: impl RowIndices<'a>, at: usize, locks: bool) -> Motion<I> {
        Motion::from_columns(self.gather(isa, indices, at), locks)
    }

    #[inline(always)]
    pub fn motions<I: Isa>(&self, isa: I, ends: &Ends, at: usize, locks: bool) -> [Motion<I>; 2] {
        [self.motion(isa, (ends, 0), at, locks), self.motion(isa, (ends, 1), at, locks)]
    }

    #[inline(always)]
    pub fn set_motions<I: Isa>(&self, ends: &Ends, at: usize, motions: [Motion<I>; 2]) {
        self.scatter((ends, 0), at, motions[0].columns());
        self.scatter((ends, 1), at, motions[1].columns());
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
                if let Some(cell) = self.lanes((ends, side)).cell((at + lane) % BLOCK) {
                    cell.set(Row((isa.row(cell.get()) + isa.row(rows[side][lane % I::LANES])).into()));
                }
            }
        }
    }

    /// Adds to the linear and angular velocities in own rows, or takes away. The sum is made on whole rows, which
    /// therefore need no gathering.
    #[inline(always)]
    pub fn change<I: Isa>(&self, indices: impl RowIndices<'a>, at: usize, adding: bool, [v, w]: [WideVec3<I>; 2]) {
        let isa = v.x.isa();
        self.update(
            indices,
            at,
            [v.x, v.y, v.z, isa.splat(0.0), w.x, w.y, w.z, isa.splat(0.0)],
            #[inline(always)]
            |cell, change| {
                let (row, change) = (isa.row(cell.get()), isa.row(change));
                cell.set(Row(if adding { row + change } else { row - change }.into()));
            },
        );
    }
}

/// The lanes whose index is in a range, as bits. Indices are far under 2³¹.
#[inline(always)]
pub(super) fn lanes_within<I: Isa>(isa: I, indices: &[u32], range: Range<u32>) -> u32 {
    let indices = isa.load_slice(bytemuck::cast_slice(indices));
    let past_start = indices.integer_sub(isa.splat(f32::from_bits(range.start))).integer_value();
    let to_end = isa.splat(f32::from_bits(range.end)).integer_sub(indices).integer_value();
    (past_start.ge(isa.splat(0.0)) & to_end.is_positive()).bits()
}

/// Hands `write` the rows of the lanes whose bits are set. It is for the few registers in which some lanes are left
/// out, and keeps their branches out of the code for the others.
#[inline(always)]
pub(super) fn each_lane<I: Isa>(columns: [Wide<I>; 8], bits: u32, write: impl Fn(usize, Row)) {
    let mut rows = [Row::default(); BLOCK];
    columns[0].isa().scatter(
        columns,
        #[inline(always)]
        |lane, row| rows[lane] = row,
    );
    for lane in set_bits(bits.into()) {
        write(lane % I::LANES, rows[lane % I::LANES]);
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
    (column::linear(b) - column::linear(a), [column::rotation(a), column::rotation(b)])
}

/// What all the passes of a batch's step go by.
#[derive(Clone, Copy)]
pub(crate) struct StepParameters<'a> {
    pub settings: &'a SolveSettings,
    pub timing: Timing,
    /// The slots of the batch's own bodies, which have the first rows.
    pub own_slots: &'a [u32],
    /// For each copy of a hub, the hub's. Copies have the next rows.
    pub copied_slots: &'a [u32],
    /// Those of the static and kinematic bodies that they touch, which have the rest.
    pub read_only_slots: &'a [u32],
    /// Whether any body has a locked linear axis.
    pub locks: bool,
    /// Whether any body's inertia differs from axis to axis.
    pub anisotropic: bool,
    /// Whether any joints are solved directly.
    pub mechanisms: bool,
    /// Whether any island is small enough to get more than the world's substeps.
    pub may_be_hard: bool,
    /// Whether the blocks are too many to stay in the cache.
    pub streaming: bool,
    /// Whether the bodies' rows are too, and a pass comes to them in no order that the processor could foresee.
    pub scattered: bool,
    /// Whether the blocks in hand are those of a serial stage, so that each register must wait for the one before it.
    pub in_order: bool,
}

/// The number of [`BodyRows`] in a [`StepContext`].
pub(super) const ROW_ARRAYS: usize = 10;

/// One task's view of a batch in the middle of its step. Its rows are indexed by a body's place in the batch.
#[derive(Clone, Copy)]
pub(crate) struct StepContext<'a> {
    pub parameters: StepParameters<'a>,
    pub store: StateView<'a>,
    pub velocities: BodyRows<'a>,
    /// What the velocities would be without this substep's constraint impulses. The difference is the next substep's
    /// warm start, which thus needs no sweep over the constraints.
    pub baselines: BodyRows<'a>,
    /// What gravity and the other forces add to the velocities in a substep.
    pub gains: BodyRows<'a>,
    /// What damping leaves of them in a substep.
    pub dampings: BodyRows<'a>,
    /// The shift and the turn since the start of the step.
    pub displacements: BodyRows<'a>,
    /// As at the start of the step.
    pub poses: BodyRows<'a>,
    /// The inverse inertia in world axes, the inverse mass and the thickness.
    pub inertias: BodyRows<'a>,
    /// The [`Inertia`](super::Inertia), with its axes as at the start of the step.
    pub moments: BodyRows<'a>,
    /// For mechanisms' bodies: the displacements after one more substep, and the loads about their principal axes.
    pub predictions: BodyRows<'a>,
    pub loads: BodyRows<'a>,
}

impl<'a> Deref for StepContext<'a> {
    type Target = StepParameters<'a>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.parameters
    }
}

impl<'a> StepContext<'a> {
    /// `array` gives each of the rows, numbered in the order of the fields.
    #[inline]
    pub(super) fn new(
        parameters: StepParameters<'a>,
        store: StateView<'a>,
        array: impl Fn(usize) -> RowsView<'a, Row>,
    ) -> Self {
        Self {
            parameters,
            store,
            velocities: BodyRows(array(0)),
            baselines: BodyRows(array(1)),
            gains: BodyRows(array(2)),
            dampings: BodyRows(array(3)),
            displacements: BodyRows(array(4)),
            poses: BodyRows(array(5)),
            inertias: BodyRows(array(6)),
            moments: BodyRows(array(7)),
            predictions: BodyRows(array(8)),
            loads: BodyRows(array(9)),
        }
    }

    /// Runs a pass over one stage, with the registers that the stage was laid out for.
    #[inline]
    pub(super) fn for_stage(&self, stage: &Stage, pass: impl FnOnce(&StepContext)) {
        if !stage.is_serial {
            return pass(self);
        }
        let settings = &SolveSettings { cpu: self.settings.cpu.with_four_lanes(), ..*self.settings };
        pass(&StepContext { parameters: StepParameters { settings, in_order: true, ..self.parameters }, ..*self });
    }

    /// The centre of mass of the body in a row, at the start of the step.
    #[inline(always)]
    pub fn center(&self, row: u32) -> DVec3 {
        self.store.centers.get(self.slot(row as usize) as usize).center
    }

    /// The slot of the body in a row. Rows that only fill a block are the world's.
    #[inline(always)]
    pub fn slot(&self, row: usize) -> u32 {
        let own = self.own_slots;
        own.get(row).or_else(|| self.copied_slots.get(row - own.len())).copied().unwrap_or_else(|| self.source(row))
    }

    /// The slot that a row is filled from. Another task may be writing a hub, so its copies start as the world.
    #[inline(always)]
    pub fn source(&self, row: usize) -> u32 {
        let read_only = || self.read_only_slots.get(row.wrapping_sub(self.world_row()));
        self.own_slots.get(row).or_else(read_only).copied().unwrap_or(crate::WORLD)
    }

    /// The first of the rows that constraints only read.
    #[inline(always)]
    pub fn world_row(&self) -> usize {
        self.own_slots.len() + self.copied_slots.len()
    }
}

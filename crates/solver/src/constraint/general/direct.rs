//! General constraints as [rows](crate::constraint::rows) in a mechanism's factor, which solves them together with its
//! joints and contacts.
//!
//! The biases and compliances are those of [joints](crate::constraint::joint::direct). A block of rows has Jacobians
//! for two bodies, and a constraint may move four. So its third and fourth go into an *extension*: a second block that
//! is given the same impulses, and whose speeds and responses are added to those of the first.

use bytemuck::Zeroable;
use drystone_geom::math::Bounded;
use drystone_geom::simd::{BLOCK, Lanes};
use glam::Vec3;

use super::measure::{frames, velocity};
use super::row::Law;
use super::{
    ConstraintFrame, ConstraintRow, ConstraintRows, ConstraintValues, MAX_ENDS, MAX_ROWS, PlannedConstraint, Substep,
};
use crate::batch::{BodyRows, StepContext, column};
use crate::body::free_axes;
use crate::constraint::joint::direct::SolveGoal;
use crate::constraint::rows::{Apply, RowBlock};
use crate::tolerances::{
    AT_FORCE_CAP, AT_STOP, BAUMGARTE_FACTOR, CURVATURE_TOLERANCE, ENDLESS, LARGE_JOINT_ERROR, MAX_ANGULAR_CURVATURE,
    MAX_CORRECTION_SPEED, REDUNDANT_GENERAL_RESPONSE, UNBOUNDED,
};

/// A constraint's place in a batch's mechanisms.
#[derive(Clone)]
pub(crate) struct DirectConstraint {
    pub planned: PlannedConstraint,
    pub mechanism: u32,
    pub row_count: usize,
    /// For each end, which of the constraint's distinct dynamic bodies it is on.
    pub movers: [Option<u8>; MAX_ENDS],
    /// For each three rows, the block times 16 plus the lane, and the same for the extension.
    pub places: [[u32; 2]; MAX_ROWS.div_ceil(3)],
    pub has_extension: bool,
}

impl DirectConstraint {
    /// The block and lane of a row, or with `half` at 1 of its extension.
    fn place(&self, row: usize, half: usize) -> (usize, usize) {
        let place = self.places[row / 3][half] as usize;
        (place / BLOCK, place % BLOCK)
    }

    /// The batch's row of each distinct dynamic body.
    fn mover_rows(&self) -> [Option<u32>; MAX_ENDS] {
        let mut rows = [None; MAX_ENDS];
        for (mover, &body) in self.movers.iter().zip(&self.planned.bodies) {
            mover.inspect(|&mover| rows[usize::from(mover)] = Some(body));
        }
        rows
    }
}

/// A constraint during a step.
#[derive(Clone, Copy)]
pub(crate) struct DirectState {
    values: ConstraintValues,
    rows: [ConstraintRow; MAX_ROWS],
    /// The lever arm of each end.
    arms: [Vec3; MAX_ENDS],
    /// The three parts of each row's bias: what its law asks for, the speed from kinematic ends, and the curvature.
    targets: [f32; MAX_ROWS],
    carried: [f32; MAX_ROWS],
    curvatures: [f32; MAX_ROWS],
    /// Whether the targets have been set in this step.
    has_targets: bool,
}

impl Default for DirectState {
    fn default() -> Self {
        let (targets, carried, curvatures, values, arms) = Zeroable::zeroed();
        Self { values, rows: Default::default(), arms, targets, carried, curvatures, has_targets: false }
    }
}

/// The general constraints of a batch's mechanisms. Each pass acts on those of the selected mechanisms.
pub(crate) struct DirectConstraints<'a> {
    pub step: &'a StepContext<'a>,
    pub plan: &'a [DirectConstraint],
    pub states: &'a mut [DirectState],
    pub blocks: &'a mut [RowBlock],
    pub selected: &'a [bool],
}

fn read(vector: &[Lanes; 3], lane: usize) -> Vec3 {
    Vec3::new(vector[0].0[lane], vector[1].0[lane], vector[2].0[lane])
}

fn write(vector: &mut [Lanes; 3], lane: usize, value: Vec3) {
    (0..3).for_each(|axis| vector[axis].0[lane] = value[axis]);
}

/// What one end adds to a row's speed.
fn speed_from(row: &ConstraintRow, end: usize, frame: &ConstraintFrame) -> f32 {
    row.jacobians[end][0].dot(frame.velocity) + row.jacobians[end][1].dot(frame.angular_velocity)
}

/// `d + h k` of a spring, and the damping that is as good as rigid for a row that holds a speed.
fn drag(row: &ConstraintRow, substep: f32) -> f32 {
    match row.law {
        Law::Spring { stiffness, damping } => (damping + substep * stiffness).at_most(ENDLESS),
        Law::Position | Law::Speed => ENDLESS,
    }
}

impl DirectState {
    /// The ends' frames at some poses, and what `ask` makes of them.
    fn with_substep<R>(
        &mut self,
        step: &StepContext,
        planned: &PlannedConstraint,
        poses: BodyRows,
        ask: impl FnOnce(&mut ConstraintValues, &Substep) -> R,
    ) -> (R, [ConstraintFrame; MAX_ENDS], [Vec3; MAX_ENDS]) {
        let (frames, arms) = frames(step, planned, poses);
        let substep = planned.substep(step, &frames, self.values.forces);
        (ask(&mut self.values, &substep), frames, arms)
    }

    fn rows_at(
        &mut self,
        step: &StepContext,
        planned: &PlannedConstraint,
        poses: BodyRows,
    ) -> (ConstraintRows, [ConstraintFrame; MAX_ENDS], [Vec3; MAX_ENDS]) {
        self.with_substep(step, planned, poses, |values, substep| {
            let mut rows = ConstraintRows::default();
            (planned.kind.rows)(&values.bytes, substep, &mut rows);
            rows
        })
    }
}

impl DirectConstraints<'_> {
    fn each(&mut self, mut pass: impl FnMut(&StepContext, &DirectConstraint, &mut DirectState, &mut [RowBlock])) {
        for (one, state) in self.plan.iter().zip(&mut *self.states) {
            if self.selected[one.mechanism as usize] {
                pass(self.step, one, state, self.blocks);
            }
        }
    }

    /// Reads the records into blocks that are all zeros, and measures the rows.
    pub fn load(&mut self) {
        self.each(|step, one, state, blocks| {
            (state.values, state.has_targets) = (step.store.constraint_values.get(one.planned.id as usize), false);
            for (mover, body) in one.mover_rows().into_iter().enumerate() {
                let Some(body) = body else { continue };
                let velocity = step.velocities.all()[body as usize].get().0;
                let inverse_mass = free_axes(velocity[column::LINEAR_LOCKS]) * velocity[column::INVERSE_MASS];
                for row in (0..one.row_count).step_by(3) {
                    let (block, lane) = one.place(row, mover / 2);
                    write(&mut blocks[block].jacobians[mover % 2].inverse_mass, lane, inverse_mass);
                }
            }
        });
        self.measure();
    }

    /// Brings the rows up to the present poses.
    pub fn measure(&mut self) {
        self.each(|step, one, state, blocks| {
            let (rows, frames, arms) = state.rows_at(step, &one.planned, step.displacements);
            assert_eq!(rows.as_slice().len(), one.row_count, "a constraint must give as many rows as it says");
            state.arms = arms;
            for (index, given) in rows.as_slice().iter().enumerate() {
                let (mut jacobians, mut carried) = ([[Vec3::ZERO; 2]; MAX_ENDS], 0.0);
                for (end, [linear, angular]) in given.jacobians.into_iter().enumerate() {
                    match one.movers[end].map(|mover| &mut jacobians[usize::from(mover)]) {
                        Some(sum) => *sum = [sum[0] + linear, sum[1] + angular + arms[end].cross(linear)],
                        None => carried += speed_from(given, end, &frames[end]),
                    }
                }
                let size = jacobians.as_flattened().iter().map(|part| part.length_squared()).sum::<f32>();
                let is_sound = (size + carried + given.error).is_finite();
                (state.rows[index], state.carried[index]) =
                    if is_sound { (*given, carried) } else { (ConstraintRow::default(), 0.0) };
                for mover in 0..if one.has_extension { MAX_ENDS } else { 2 } {
                    let (block, lane) = one.place(index, mover / 2);
                    let (own, [linear, angular]) = (
                        &mut blocks[block].jacobians[mover % 2],
                        if is_sound { jacobians[mover] } else { [Vec3::ZERO; 2] },
                    );
                    write(&mut own.linear[index % 3], lane, linear);
                    write(&mut own.angular[index % 3], lane, angular);
                }
            }
        });
    }

    /// Gives the rows their bounds, their compliance, the last step's impulses and a guess at the active set. For
    /// `for_drive_masses`, the set is only the rows that always hold.
    pub fn start(&mut self, for_drive_masses: bool) {
        self.each(|step, one, state, blocks| {
            let substep = step.timing.substep;
            for (index, given) in state.rows[..one.row_count].iter().enumerate() {
                let (block, lane) = one.place(index, 0);
                let (row, drag) = (&mut blocks[block].rows[index % 3], drag(given, substep));
                let bound = |force: f32| (force * substep).at_least(-UNBOUNDED).at_most(UNBOUNDED);
                let [least, most] = if drag > 0.0 { given.bounds.map(bound) } else { [0.0; 2] };
                let is_rigid = matches!(given.law, Law::Position);
                if for_drive_masses {
                    row.side.0[lane] = f32::from(is_rigid && least < 0.0 && most > 0.0);
                    continue;
                }
                // A force comes back as an impulse only to within rounding.
                let (impulse, is_free) = match state.values.forces[index] * substep {
                    last if last >= most * AT_FORCE_CAP => (most, false),
                    last if last <= least * AT_FORCE_CAP => (least, false),
                    last => (last, true),
                };
                let is_at_stop = is_rigid && (given.error.abs() < AT_STOP || !given.is_slack());
                row.impulse.0[lane] = impulse;
                row.side.0[lane] = f32::from(least < most && (is_free || (is_at_stop && impulse == 0.0)));
                (row.bounds[0].0[lane], row.bounds[1].0[lane]) = (least, most);
                row.compliance.0[lane] = if is_rigid { 0.0 } else { 1.0 / (drag * substep).at_least(1.0 / ENDLESS) };
            }
        });
    }

    /// Completes the responses of the blocks that have just been given new ones, and sets their minimum pivots.
    pub fn finish_responses(&mut self) {
        for one in self.plan {
            for row in (0..one.row_count).step_by(3) {
                let (block, lane) = one.place(row, 0);
                if self.blocks[block].selection.bits == 0 {
                    continue;
                }
                if one.has_extension {
                    let (extension, at) = one.place(row, 1);
                    for k in 0..6 {
                        self.blocks[block].response[k].0[lane] += self.blocks[extension].response[k].0[at];
                    }
                }
                let block = &mut self.blocks[block];
                let own = block.response[..3].iter().map(|response| response.0[lane]).filter(|&own| own > 0.0);
                block.min_pivot.0[lane] = own.reduce(Bounded::at_most).unwrap_or(0.0) * REDUNDANT_GENERAL_RESPONSE;
            }
        }
    }

    /// Sets what the rows aim for, and flags the mechanisms with a large error.
    pub fn set_targets(&mut self, goal: SolveGoal, flagged: &mut [bool]) {
        self.each(|step, one, state, blocks| {
            let timing = &step.timing;
            state.curvatures = [0.0; MAX_ROWS];
            for (index, given) in state.rows[..one.row_count].iter().enumerate() {
                let (block, lane) = one.place(index, 0);
                let (row, target) = (&mut blocks[block].rows[index % 3], &mut state.targets[index]);
                let corrects = goal == SolveGoal::Correct && matches!(given.law, Law::Position);
                row.rest_impulse.0[lane] = if corrects { 0.0 } else { row.impulse.0[lane] };
                *target = match given.law {
                    Law::Position if given.is_slack() && goal != SolveGoal::Relax => {
                        given.error * timing.inverse_substep
                    }
                    Law::Position if given.is_slack() && row.side.0[lane] == 0.0 => ENDLESS.copysign(given.error),
                    Law::Position if corrects => {
                        flagged[one.mechanism as usize] |= given.error.abs() > LARGE_JOINT_ERROR;
                        let speed = given.error * (BAUMGARTE_FACTOR * timing.correction_rate);
                        speed.at_least(-MAX_CORRECTION_SPEED).at_most(MAX_CORRECTION_SPEED)
                    }
                    Law::Position => 0.0,
                    // A spring's equation already allows for the move.
                    _ if goal == SolveGoal::Relax && state.has_targets => *target,
                    Law::Speed => -given.target_speed,
                    Law::Spring { stiffness, damping } => {
                        let drag = (damping + timing.substep * stiffness).at_least(f32::MIN_POSITIVE);
                        stiffness / drag * given.error - damping / drag * given.target_speed
                    }
                };
            }
            state.has_targets = true;
        });
    }

    /// Takes the rigid rows' curvature from the predicted poses, and flags the mechanisms where that has changed.
    pub fn take_curvature(&mut self, flagged: &mut [bool]) {
        self.each(|step, one, state, blocks| {
            let (ahead, ..) = state.rows_at(step, &one.planned, step.predictions);
            let timing = &step.timing;
            for (index, ahead) in
                ahead.as_slice().iter().enumerate().filter(|(_, row)| matches!(row.law, Law::Position))
            {
                let (block, lane) = one.place(index, 0);
                let speed = state.carried[index]
                    + own_speed(step, one, blocks, index, 0)
                    + own_speed(step, one, blocks, index, 1);
                let bend = ahead.error - state.rows[index].error - speed * timing.substep;
                let curvature = if bend.abs() < MAX_ANGULAR_CURVATURE { bend * timing.correction_rate } else { 0.0 };
                let change = curvature - std::mem::replace(&mut state.curvatures[index], curvature);
                flagged[one.mechanism as usize] |= (change * blocks[block].rows[index % 3].side.0[lane]).abs()
                    > CURVATURE_TOLERANCE * timing.correction_rate;
            }
        });
    }

    /// Writes the biases, with the present speeds of the extensions. It comes before each pass that reads them.
    pub fn write_biases(&mut self) {
        self.each(|step, one, state, blocks| {
            for index in 0..one.row_count {
                let (block, lane) = one.place(index, 0);
                let others = state.carried[index] + own_speed(step, one, blocks, index, 1);
                let bias = state.targets[index] + state.curvatures[index] + others;
                blocks[block].rows[index % 3].biases.iter_mut().for_each(|biases| biases.0[lane] = bias);
            }
        });
    }

    /// Hands the extensions the impulses that are about to be applied.
    pub fn share_impulses(&mut self, what: Apply) {
        self.each(|_, one, _, blocks| {
            for index in (0..one.row_count).filter(|_| one.has_extension) {
                let ((block, lane), (extension, at)) = (one.place(index, 0), one.place(index, 1));
                if what == Apply::WarmStart {
                    blocks[extension].rows[index % 3].impulse.0[at] = blocks[block].rows[index % 3].impulse.0[lane];
                } else {
                    blocks[extension].rows[index % 3].change.0[at] = blocks[block].rows[index % 3].change.0[lane];
                }
            }
        });
    }

    /// Adds to each body's load the turning stiffness that a force gives it at the end of a lever arm.
    pub fn add_loads(&mut self) {
        self.each(|step, one, state, blocks| {
            for end in (0..MAX_ENDS).filter(|&end| one.movers[end].is_some()) {
                let push = |index: usize| {
                    let (block, lane) = one.place(index, 0);
                    state.rows[index].jacobians[end][0] * blocks[block].rows[index % 3].impulse.0[lane]
                };
                let load = (0..one.row_count).map(push).sum::<Vec3>().length() * state.arms[end].length();
                let cell = &step.loads.all()[one.planned.bodies[end] as usize];
                let mut loads = cell.get();
                loads.0[column::LINEAR].iter_mut().for_each(|own| *own += load);
                cell.set(loads);
            }
        });
    }

    /// Once the bodies have moved, has each constraint update its own state.
    pub fn advance(&mut self) {
        self.each(|step, one, state, _| {
            let advance = one.planned.kind.advance;
            state.with_substep(step, &one.planned, step.displacements, |values, substep| {
                advance(&mut values.bytes, substep)
            });
        });
    }

    /// Notes the substep's forces. After a `bounce`, it takes out what that added, which must not be warm started.
    pub fn keep_forces(&mut self, bounce: bool) {
        self.each(|step, one, state, blocks| {
            for index in 0..one.row_count {
                let (block, lane) = one.place(index, 0);
                let row = &mut blocks[block].rows[index % 3];
                if bounce {
                    row.impulse.0[lane] = row.rest_impulse.0[lane];
                }
                state.values.forces[index] = row.impulse.0[lane] * step.timing.inverse_substep;
            }
        });
    }

    /// Writes the records back.
    pub fn store(&mut self) {
        self.each(|step, one, state, _| state.values.store(step, one.planned.id));
    }
}

/// What the two bodies of a row's block, or with `half` at 1 of its extension, add to its speed.
fn own_speed(step: &StepContext, one: &DirectConstraint, blocks: &[RowBlock], index: usize, half: usize) -> f32 {
    if half == 1 && !one.has_extension {
        return 0.0;
    }
    let ((block, lane), bodies) = (one.place(index, half), one.mover_rows());
    let of_side = |side: usize| {
        let (own, [linear, angular]) = (&blocks[block].jacobians[side], velocity(step, bodies[2 * half + side]?));
        Some(read(&own.linear[index % 3], lane).dot(linear) + read(&own.angular[index % 3], lane).dot(angular))
    };
    (0..2).filter_map(of_side).sum()
}

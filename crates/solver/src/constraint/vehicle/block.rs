//! Up to 16 vehicles that are built alike, with one in each lane, and the passes over them.
//!
//! Vehicles that stand on no dynamic body share nothing, and are solved a register at a time. The others may push the same
//! body or one another, so they take turns, with one lane active. A vehicle has the same bits in any lane, beside any others.

use std::ops::Range;

use bytemuck::Zeroable;
use drystone_geom::dispatch;
use drystone_geom::simd::{BLOCK, Isa, Lanes, Row, Wide, WideSym3, WideVec3};
use glam::Vec3;

use super::drivetrain::{self, Engine, Shaft};
use super::ground::Ground;
use super::lanes::{Register, put};
use super::wheel::{self, Bodies, Wheel};
use super::{ActiveVehicles, VehicleSpec};
use crate::batch::{StepContext, kernels};
use crate::constraint::general::{change_velocity, inverse_masses};
use crate::tolerances::VEHICLE_RESWEEP_SPEED;

/// The most sweeps over a vehicle's rows in a substep.
const MOST_SWEEPS: usize = 4;

pub(super) struct Block {
    pub len: usize,
    /// Each vehicle's place in the step's list.
    pub places: [usize; BLOCK],
    /// The batch's row of each chassis. A spare lane has the world's.
    rows: [u32; BLOCK],
    inverse_mass: [Lanes; 3],
    inverse_inertia: [Lanes; 6],
    pub engine: Engine,
    /// In the batch's lists.
    pub wheels: Range<usize>,
    pub shafts: Range<usize>,
    /// For vehicles that take turns: where the grounds of their wheels start in the batch's list, lane after lane.
    pub first_ground: Option<usize>,
}

impl Block {
    pub fn new(wheels: Range<usize>, shafts: Range<usize>, first_ground: Option<usize>) -> Self {
        let (inverse_mass, inverse_inertia, engine) = Zeroable::zeroed();
        let (places, rows) = Default::default();
        Self { len: 0, places, rows, inverse_mass, inverse_inertia, engine, wheels, shafts, first_ground }
    }

    /// Takes in a vehicle's chassis and engine, and gives its lane.
    #[inline]
    pub fn add(&mut self, step: &StepContext, place: usize, spec: &VehicleSpec, row: u32) -> usize {
        let (lane, (inverse_mass, inertia)) = (self.len % BLOCK, inverse_masses(step, row));
        let (x, y, z) = (inertia.x_axis, inertia.y_axis, inertia.z_axis);
        (self.len, self.places[lane], self.rows[lane]) = (lane + 1, place, row);
        put(&mut self.inverse_mass, lane, inverse_mass);
        put(&mut self.inverse_inertia, lane, [x.x, y.y, z.z, x.y, x.z, y.z]);
        self.engine.put(lane, &spec.engine);
        lane
    }
}

/// What a pass works on.
struct Turn<'a, I: Isa> {
    lanes: Register<I>,
    engine: &'a mut Engine,
    shafts: &'a mut [Shaft],
    wheels: &'a mut [Wheel],
    bodies: Bodies<'a, I>,
}

/// Runs a pass on all the vehicles, with their chassis's velocities at hand. It `PUSHES` if it changes those.
#[inline(always)]
fn each<I: Isa, const PUSHES: bool>(isa: I, step: &StepContext, all: &mut ActiveVehicles, pass: impl Fn(&mut Turn<I>)) {
    for block in &mut all.blocks {
        let (width, count) = (if block.first_ground.is_some() { 1 } else { I::LANES }, block.wheels.len());
        for first in (0..block.len).step_by(width) {
            let active = first..block.len.min(first + width);
            let lanes = Register::new(isa, &active);
            let [x, y, z, _, wx, wy, wz, _]: [Wide<I>; 8] = isa.gather_values(
                #[inline(always)]
                |lane| step.velocities.all()[block.rows[(lanes.at + lane) % BLOCK] as usize].get(),
            );
            let (linear, angular) = (WideVec3::new(x, y, z), WideVec3::new(wx, wy, wz));
            let grounds: &[Option<Ground>] = match block.first_ground {
                Some(start) => &all.grounds[start + first * count..][..count],
                None => &[],
            };
            let mut turn = Turn {
                lanes,
                engine: &mut block.engine,
                shafts: &mut all.shafts[block.shafts.clone()],
                wheels: &mut all.wheels[block.wheels.clone()],
                bodies: Bodies { linear, angular, inverse_mass: lanes.vector(&block.inverse_mass), grounds },
            };
            pass(&mut turn);
            if PUSHES {
                let (linear, angular) = (turn.bodies.linear - linear, turn.bodies.angular - angular);
                isa.scatter(
                    [linear.x, linear.y, linear.z, x, angular.x, angular.y, angular.z, x],
                    #[inline(always)]
                    |lane, Row([x, y, z, _, wx, wy, wz, _])| {
                        if active.contains(&(lanes.at + lane)) {
                            let row = block.rows[(lanes.at + lane) % BLOCK];
                            change_velocity(step, row, [Vec3::new(x, y, z), Vec3::new(wx, wy, wz)]);
                        }
                    },
                );
            }
        }
    }
}

kernels! {
    prepare_all = prepare, (), &mut ActiveVehicles;
    warm_start_all = warm_start, (), &mut ActiveVehicles;
    solve_all = solve, (), &mut ActiveVehicles;
    advance_all = advance, (), &mut ActiveVehicles;
}

impl ActiveVehicles {
    pub(super) fn prepare(&mut self, step: &StepContext) {
        prepare_all(step, (), self);
    }

    pub fn warm_start(&mut self, step: &StepContext) {
        warm_start_all(step, (), self);
    }

    pub fn solve(&mut self, step: &StepContext) {
        solve_all(step, (), self);
    }

    /// Moves the suspensions by the velocities with which the bodies are about to move.
    pub fn advance(&mut self, step: &StepContext) {
        advance_all(step, (), self);
    }
}

#[inline(always)]
fn prepare<I: Isa>(isa: I, step: &StepContext, (): (), all: &mut ActiveVehicles) {
    for block in &all.blocks {
        for at in (0..block.len).step_by(I::LANES) {
            let lanes = Register::new(isa, &(at..block.len));
            let masses = (lanes.vector(&block.inverse_mass), WideSym3::load(isa, &block.inverse_inertia, at));
            wheel::prepare(lanes, step, &mut all.wheels[block.wheels.clone()], masses);
        }
    }
}

#[inline(always)]
fn warm_start<I: Isa>(isa: I, step: &StepContext, (): (), all: &mut ActiveVehicles) {
    each::<I, true>(
        isa,
        step,
        all,
        #[inline(always)]
        |Turn { lanes, engine, shafts, wheels, bodies }| {
            drivetrain::warm_start(*lanes, engine, shafts, wheels, step.timing.substep);
            wheel::warm_start(*lanes, step, wheels, bodies);
        },
    );
}

#[inline(always)]
fn solve<I: Isa>(isa: I, step: &StepContext, (): (), all: &mut ActiveVehicles) {
    each::<I, true>(
        isa,
        step,
        all,
        #[inline(always)]
        |Turn { lanes, engine, shafts, wheels, bodies }| {
            let mut unsettled = *lanes;
            for _ in 0..MOST_SWEEPS {
                drivetrain::solve(unsettled, engine, shafts, wheels, step.timing.substep);
                let mut change = isa.splat(0.0);
                for index in 0..wheels.len() {
                    change = change.max(wheel::solve(unsettled, step, wheels, (bodies, index)));
                }
                unsettled = unsettled.only(change.gt(isa.splat(VEHICLE_RESWEEP_SPEED)));
                if !unsettled.active.any() {
                    break;
                }
            }
        },
    );
}

#[inline(always)]
fn advance<I: Isa>(isa: I, step: &StepContext, (): (), all: &mut ActiveVehicles) {
    each::<I, false>(
        isa,
        step,
        all,
        #[inline(always)]
        |turn| wheel::advance(turn.lanes, step, turn.wheels, &turn.bodies),
    );
}

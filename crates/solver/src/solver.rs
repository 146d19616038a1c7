//! A step of all the awake islands.

use std::sync::{Mutex, PoisonError};

use drystone_geom::simd::Cpu;
use drystone_tasks::{Arbiter, Split, Team};
use glam::Vec3;

use crate::batch::{Access, SharedState, StepReport, Workspace};
use crate::constraint::vehicle::{PlannedVehicles, Vehicles};
use crate::initial_forces::InitialForces;
use crate::plan::{Batch, FIRST_WHOLE_KEY, Plan};
use crate::stiff_forces::StiffForces;
use crate::tolerances::SLEEP_DELAY;
use crate::{ByteReader, Damaged, PlainState, SolverState};

#[derive(Clone, Copy, Debug)]
pub struct SolveSettings {
    pub gravity: Vec3,
    /// In seconds, above 0.
    pub time_step: f32,
    /// From 1 to 255.
    pub substeps: u32,
    pub max_linear_speed: f32,
    pub max_angular_speed: f32,
    pub cpu: Cpu,
}

/// What happened in a step. Each list is in rising order.
pub struct Outcome<'a> {
    /// The contacts whose touch began or ended, with their normal speed before the step.
    pub touch_changed: &'a [(u32, f32)],
    pub broken_joints: &'a [u32],
    /// The slots that a speed cap acted on.
    pub capped: &'a [u32],
    /// The slots whose step was not finite. They have kept their poses.
    pub not_finite: &'a [u32],
    pub islands: usize,
    pub awake_kinematic_bodies: usize,
}

/// The state, and the memory that steps work in.
#[derive(Default)]
pub struct Solver {
    pub(crate) state: SolverState,
    plan: Plan,
    /// One for each thread. Only that thread takes the lock.
    workspaces: Vec<Mutex<Workspace>>,
    report: StepReport,
    initial_forces: InitialForces,
    vehicles: PlannedVehicles,
    pub(crate) stiff_forces: StiffForces,
    /// For any one stage.
    ids: Vec<u32>,
    has_impact: Vec<Option<bool>>,
}

impl PlainState for Solver {
    fn copy_from(&mut self, source: &Self) {
        self.plan.forget();
        self.state.copy_from(&source.state);
    }

    fn write(&self, out: &mut dyn FnMut(&[u8])) {
        self.state.write(out);
    }

    fn read(&mut self, bytes: &mut ByteReader) -> Result<(), Damaged> {
        self.plan.forget();
        self.state.read(bytes)
    }
}

impl Solver {
    pub fn step(&mut self, settings: &SolveSettings, team: Team) {
        self.initial_forces.estimate(&mut self.state, settings, &mut self.ids);
        self.state.predict_impacts(settings, &mut self.ids);
        self.plan.update(&self.state, settings, team);
        self.state.share_torque_caps(settings.time_step, &mut self.ids);
        self.vehicles.sort_into_batches(&self.plan);
        self.stiff_forces.add_inertias(&mut self.state.bodies);
        self.run_batches(settings, team);
        self.stiff_forces.remove_inertias(&mut self.state.bodies);

        let report = &mut self.report;
        report.touch_changed.clear();
        report.most_substeps = 0;
        let lists = [&mut report.broken_joints, &mut report.capped, &mut report.not_finite];
        lists.into_iter().for_each(Vec::clear);
        for workspace in &mut self.workspaces {
            let workspace = workspace.get_mut().unwrap_or_else(PoisonError::into_inner);
            report.absorb(&mut workspace.report);
            self.vehicles.absorb(&mut workspace.vehicle_results);
        }
        report.touch_changed.sort_unstable_by_key(|flip| flip.0);
        let lists = [&mut report.broken_joints, &mut report.capped, &mut report.not_finite];
        lists.into_iter().for_each(|list| list.sort_unstable());
        report.touch_changed.iter().for_each(|flip| self.state.contacts.flip_touching(flip.0));

        self.state.review_loads(settings, &self.plan, report, &mut self.ids, &mut self.has_impact);
    }

    fn run_batches(&mut self, settings: &SolveSettings, team: Team) {
        let Self { state, plan, workspaces, vehicles, .. } = self;
        if plan.has_mechanisms() {
            state.bodies.added_inertias.resize(state.bodies.nodes.len(), Default::default());
        }
        workspaces.resize_with(workspaces.len().max(team.size()), Mutex::default);
        for (worker, workspace) in workspaces[..team.size()].iter_mut().enumerate() {
            let workspace = workspace.get_mut().unwrap_or_else(PoisonError::into_inner);
            let batches = plan.batches.iter().chain([&plan.kinematic]);
            batches.filter(|batch| worker == 0 || !batch.is_shared).for_each(|batch| workspace.fit(batch));
        }

        let (plan, workspaces, vehicles) = (&*plan, &*workspaces, &*vehicles);
        let run = |worker: usize, access: Access, batch: &Batch| {
            workspaces[worker].lock().unwrap_or_else(PoisonError::into_inner).run(
                access,
                settings,
                (plan, batch),
                vehicles,
            );
        };
        let kinematic = Some(&plan.kinematic).filter(|batch| !batch.bodies.is_empty());
        Arbiter::scope(|mut arbiter| {
            let store = &SharedState::new(state, &plan.keys);
            if team.size() == 1 {
                return arbiter.exclusive(|permit| {
                    let store = store.open(permit);
                    plan.batches.iter().chain(kinematic).for_each(|batch| run(0, Access::Whole(&store), batch));
                });
            }
            for batch in plan.batches.iter().filter(|batch| batch.is_shared) {
                run(0, Access::Shared { team, arbiter: &mut arbiter, store }, batch);
            }
            let whole = &plan.whole_batches;
            let split = Split { tasks: whole.len(), reserved: 0, first_key: FIRST_WHOLE_KEY };
            arbiter.for_each_run(team, split, (&mut vec![(); whole.len()], 0), |worker, permit, (first, units)| {
                let store = store.open(permit);
                for &index in &whole[first..first + units.len()] {
                    run(worker, Access::Whole(&store), &plan.batches[index]);
                }
            });
            if let Some(batch) = kinematic {
                run(0, Access::Shared { team, arbiter: &mut arbiter, store }, batch);
            }
        });
    }

    /// The vehicles of the coming step, which the caller fills in and clears. After the step they hold its motion.
    pub fn vehicles_mut(&mut self) -> &mut Vehicles {
        &mut self.vehicles.given
    }

    pub(crate) fn forget_plan(&mut self) {
        self.plan.forget();
    }

    /// Of the last step.
    #[inline]
    pub fn outcome(&self) -> Outcome<'_> {
        Outcome {
            touch_changed: &self.report.touch_changed,
            broken_joints: &self.report.broken_joints,
            capped: &self.report.capped,
            not_finite: &self.report.not_finite,
            islands: self.plan.islands.len(),
            awake_kinematic_bodies: self.plan.kinematic.bodies.len(),
        }
    }

    /// The work of the last step, in constraints times substeps.
    pub fn last_work(&self) -> u64 {
        self.plan.batches.iter().map(Batch::work).sum()
    }

    /// The most that an island took in the last step.
    pub fn most_substeps(&self) -> u32 {
        self.report.most_substeps
    }

    /// Appends the slots of every island that the last step found ready to sleep, and of the kinematic bodies at rest.
    pub fn find_sleepers(&self, sleepers: &mut Vec<u32>) {
        for island in self.plan.islands.iter().filter(|island| !island.carried) {
            // Nothing would stop a slow motor, or a body that drifts in space, so they must be far stiller.
            let must_be_still = island.motorised || island.constraints == 0;
            let has_waited = |&slot: &u32| {
                let timers = &self.state.bodies.centers[slot as usize];
                (if must_be_still { timers.still_seconds } else { timers.slow_seconds }) >= SLEEP_DELAY
            };
            let slots = &self.plan.slots[island.bodies.clone()];
            if slots.iter().all(has_waited) {
                // The plan's order depends on the number of threads.
                let first = sleepers.len();
                sleepers.extend_from_slice(slots);
                sleepers[first..].sort_unstable();
            }
        }
        let kinematic = self.plan.slots[self.plan.kinematic.bodies.clone()].iter();
        sleepers.extend(kinematic.filter(|&&slot| self.state.bodies.velocity(slot) == (Vec3::ZERO, Vec3::ZERO)));
    }
}

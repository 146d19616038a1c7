//! The step.

use drystone_geom::simd::Cpu;
use drystone_solver::{SolveSettings, State};
use drystone_tasks::Team;

use super::bounds::BoundsJob;
use super::continuous::SweepJob;
use super::hidden::{Approach, ApproachKey};
use super::narrow::NarrowJob;
use super::{Hook, STAGES, Sim, SimEvent, SimStatistics, StepSettings};

/// Each thread needs this much work, in constraints times substeps, to be worth waking.
const WORK_PER_THREAD: u64 = 1600;

/// Memory that a step works in. Nothing in it lasts from one step or edit to the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// For any one stage.
    pub ids: Vec<u32>,
    pub met: Vec<[u32; 2]>,
    pub sifted: Vec<Vec<u32>>,
    pub stale: Vec<u32>,
    pub hooked: Vec<u32>,
    pub approaches: Vec<Approach>,
    pub approach_keys: Vec<ApproachKey>,
    /// Slots to wake.
    pub struck: Vec<u32>,
    /// Pairs whose touch may have ended.
    pub doubtful: Vec<u32>,
    /// The slots that the step moves, and those of them to sweep.
    pub moving: Vec<u32>,
    pub fast: Vec<u32>,
    pub bounds_jobs: Vec<BoundsJob>,
    pub narrow_jobs: Vec<NarrowJob>,
    pub sweep_jobs: Vec<SweepJob>,
    pub lone_job: NarrowJob,
}

/// As in [`STAGES`].
#[derive(Clone, Copy)]
enum Stage {
    Bounds,
    Pairs,
    Stale,
    Manifolds,
    Solve,
    Continuous,
    Sleep,
    Events,
}

#[derive(Default)]
struct Stopwatch {
    #[cfg(not(target_family = "wasm"))]
    last: Option<std::time::Instant>,
    seconds: [f32; STAGES.len()],
}

impl Stopwatch {
    /// Counts the time since the last call toward a stage.
    #[cfg_attr(target_family = "wasm", allow(unused_variables))]
    fn lap(&mut self, stage: Stage) {
        #[cfg(not(target_family = "wasm"))]
        {
            let now = std::time::Instant::now();
            self.seconds[stage as usize] += self.last.replace(now).map_or(0.0, |last| (now - last).as_secs_f32());
        }
    }
}

impl Sim {
    /// How many threads the next step has work for.
    pub fn useful_threads(&self) -> usize {
        // Before its first solve, a crowd of new bodies is known only by its number.
        let items = self.motion().awake().len() + self.live.pairs.awake.len();
        ((self.live.solver.last_work() + 4 * items as u64) / WORK_PER_THREAD).min(1 << 16) as usize
    }

    pub fn step(&mut self, settings: &StepSettings, team: Team, mut hook: Option<Hook>) {
        (self.live.steps, self.statistics) = (self.live.steps.wrapping_add(1), SimStatistics::default());
        self.live.moved.clear();
        if settings.time_step == 0.0 {
            return;
        }
        let (cpu, mut watch) = (Cpu::up_to(settings.simd), Stopwatch::default());
        watch.lap(Stage::Bounds);
        self.aim_at_targets(settings.time_step);
        self.wake_restless();
        self.sweep_edited(settings, team);
        watch.lap(Stage::Bounds);

        self.find_pairs(cpu, team);
        self.settle_held_touches(cpu);
        watch.lap(Stage::Pairs);

        self.find_stale_pairs(settings, cpu, team);
        watch.lap(Stage::Stale);

        self.update_manifolds(settings, cpu, team, &mut hook);
        watch.lap(Stage::Manifolds);

        self.unload();
        let moving = self.note_start(settings);
        self.solve(settings, cpu, team);
        watch.lap(Stage::Solve);

        self.measure_moves(&moving);
        self.stop_at_impacts(settings, cpu, team, hook);
        watch.lap(Stage::Continuous);

        self.report_touches(settings.time_step);
        self.sense(cpu);
        self.report_faults();
        watch.lap(Stage::Events);

        // Boxes are refitted now and not at the next start, so that queries find them current.
        self.refit(&moving, settings, team);
        self.scratch.moving = moving;
        watch.lap(Stage::Bounds);

        if settings.sleeping {
            self.fall_asleep();
        }
        watch.lap(Stage::Sleep);
        self.statistics.seconds = watch.seconds;
    }

    /// Has the bodies that lost a heavy load forget the forces that bore it.
    fn unload(&mut self) {
        let mut slots = std::mem::take(&mut self.scratch.ids);
        self.live.solver.state.unloaded.list_into(&mut slots);
        for &slot in &slots {
            self.live.solver.state.unloaded.set(slot, false);
            self.for_each_pair_of_slot(slot, |sim, pair, _| {
                sim.for_each_contact_from(sim.live.pairs.get(pair).first_contact, State::forget_forces);
            });
            self.for_each_joint(self.live.movers[slot as usize].body, |sim, id| {
                sim.live.solver.state.forget_joint_forces(id)
            });
        }
        self.scratch.ids = slots;
    }

    /// Notes where the awake bodies stand, and returns their slots.
    fn note_start(&mut self, settings: &StepSettings) -> Vec<u32> {
        let mut slots = std::mem::take(&mut self.scratch.moving);
        self.motion().awake().list_into(&mut slots);
        for &slot in &slots {
            let (travel, bodies) = (self.travel(slot, settings).0, &self.live.solver.state.bodies);
            let mover = &mut self.live.movers[slot as usize];
            (mover.previous_center, mover.previous_rotation) = (bodies.center(slot), bodies.rotation(slot));
            (mover.expected_travel, mover.moved_in) = (travel, self.live.steps);
            self.live.moved.push(mover.body);
        }
        slots
    }

    fn solve(&mut self, settings: &StepSettings, cpu: Cpu, team: Team) {
        let &StepSettings { gravity, time_step, substeps, max_linear_speed, max_angular_speed, .. } = settings;
        let solver = &mut self.live.solver;
        solver.step(&SolveSettings { gravity, time_step, substeps, max_linear_speed, max_angular_speed, cpu }, team);
        self.statistics = SimStatistics {
            awake_bodies: self.live.moved.len() as u32,
            pairs: self.live.pairs.awake.len() as u32,
            contacts: solver.state.contacts.awake_count() as u32,
            joints: solver.state.awake_joint_count() as u32,
            islands: solver.outcome().islands as u32,
            most_substeps: solver.most_substeps(),
            ..self.statistics
        };
        self.land_on_targets();
    }

    fn report_faults(&mut self) {
        let (outcome, live) = (self.live.solver.outcome(), &self.live);
        let body = |slot: &u32| live.movers[*slot as usize].body;
        self.events.extend(outcome.broken_joints.iter().map(|&id| SimEvent::JointBroke(live.joints.index_of(id))));
        self.events.extend(outcome.capped.iter().map(body).map(SimEvent::SpeedCapped));
        self.events.extend(outcome.not_finite.iter().map(body).map(SimEvent::NotFinite));
    }
}

//! The step: its stages in order, and how long each takes.

use std::time::Instant;

use drystone_geom::simd::Cpu;
use drystone_tasks::Team;

use super::{Hook, STAGES, Sim, SimStatistics, StepSettings};

/// Each thread needs this much work, in constraints times substeps, to be worth waking.
const WORK_PER_THREAD: u64 = 1600;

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
    last: Option<Instant>,
    seconds: [f32; STAGES.len()],
}

impl Stopwatch {
    /// Counts the time since the last call toward a stage.
    fn lap(&mut self, stage: Stage) {
        // WebAssembly has no clock of its own, and asking for one panics.
        if cfg!(not(target_family = "wasm")) {
            let now = Instant::now();
            self.seconds[stage as usize] += self.last.replace(now).map_or(0.0, |last| (now - last).as_secs_f32());
        }
    }
}

impl Sim {
    /// How many threads the next step has work for.
    pub fn useful_threads(&self) -> usize {
        // Before its first solve, a crowd of new bodies is known only by its number.
        let items = self.motion().awake().len() + self.flat.pairs.awake.len();
        ((self.flat.solver.last_work() + 4 * items as u64) / WORK_PER_THREAD).min(1 << 16) as usize
    }

    /// `before_solve` is called once the contacts have woken all that they will.
    pub fn step(
        &mut self,
        settings: &StepSettings,
        team: Team,
        mut hook: Option<Hook>,
        before_solve: &mut dyn FnMut(&mut Self),
    ) {
        (self.flat.steps, self.statistics) = (self.flat.steps.wrapping_add(1), SimStatistics::default());
        self.flat.moved.clear();
        if settings.time_step == 0.0 {
            return;
        }
        let (cpu, mut watch) = (Cpu::up_to(settings.simd), Stopwatch::default());
        watch.lap(Stage::Bounds);
        self.aim_at_targets(settings.time_step);
        self.wake_carried_sleepers();
        self.refit_edited(settings, team);
        watch.lap(Stage::Bounds);

        self.find_pairs(settings, cpu, team);
        self.adopt_orphan_touches(cpu);
        watch.lap(Stage::Pairs);

        self.find_stale_pairs(settings, cpu, team);
        watch.lap(Stage::Stale);

        self.update_manifolds(settings, cpu, team, &mut hook);
        watch.lap(Stage::Manifolds);

        self.predict_hits(settings);
        watch.lap(Stage::Events);

        before_solve(self);
        let moving = self.solve(settings, cpu, team);
        self.land_on_targets();
        watch.lap(Stage::Solve);

        self.measure_moves(&moving, team);
        self.stop_at_impacts(settings, cpu, team, hook);
        watch.lap(Stage::Continuous);

        self.report_begins(settings, team);
        self.report_hits(settings);
        self.report_ends();
        self.update_sensors(cpu);
        self.report_faults();
        watch.lap(Stage::Events);

        // Boxes are refitted now and not at the next start, so that queries find them current.
        self.refit(&moving, settings, team);
        self.scratch.solve.give_back(moving);
        watch.lap(Stage::Bounds);

        if settings.sleeping {
            self.fall_asleep();
        }
        watch.lap(Stage::Sleep);
        self.statistics.seconds = watch.seconds;
    }
}

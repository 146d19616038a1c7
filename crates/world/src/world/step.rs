//! Letting time pass.

use smallvec::SmallVec;

use crate::desc::check;
use crate::events::Hook;
use crate::sim::SimEvent;
use crate::{ContactEdit, Error, WarningKind, World};

/// Time beyond this many steps is dropped, so that a slow frame does not make the next one slower.
pub(crate) const MOST_STEPS_IN_AN_UPDATE: u32 = 8;
/// Time that is this close to a whole step counts as one, since three times 1/60 is not quite 0.05.
const STEP_TOLERANCE: f64 = 1e-6;

impl World {
    /// Takes exactly one step.
    pub fn step(&mut self) {
        self.single_step(None);
    }

    /// Takes one step, in which `hook` can drop or change each contact of the colliders that ask for it.
    /// It is called on one thread, in an order that is the same on every run.
    pub fn step_with_hook(&mut self, mut hook: impl FnMut(&mut ContactEdit) + Send) {
        self.single_step(Some(&mut hook));
    }

    /// Lets `seconds` pass: takes the steps that fit, at most 8, and keeps what is left of a step for the next call.
    /// Returns that rest as a fraction of a step, by which
    /// [`interpolated_pose`](crate::BodyRef::interpolated_pose) lies between the last two.
    pub fn update(&mut self, seconds: f32) -> Result<f32, Error> {
        self.advance(seconds, &mut |_| {}, None)
    }

    /// [`update`](Self::update), calling back before each step. Forces last one step, so this is where they belong.
    pub fn update_with(&mut self, seconds: f32, mut before_step: impl FnMut(&mut Self)) -> Result<f32, Error> {
        self.advance(seconds, &mut before_step, None)
    }

    /// [`update_with`](Self::update_with), with a hook as for [`step_with_hook`](Self::step_with_hook).
    pub fn update_with_hook(
        &mut self,
        seconds: f32,
        mut before_step: impl FnMut(&mut Self),
        mut hook: impl FnMut(&mut ContactEdit) + Send,
    ) -> Result<f32, Error> {
        self.advance(seconds, &mut before_step, Some(&mut hook))
    }

    /// The number of steps that it has taken.
    pub fn step_count(&self) -> u64 {
        self.state.clock.steps
    }

    fn single_step(&mut self, hook: Option<Hook<'_>>) {
        self.events.clear();
        self.moved.clear();
        let was_between_steps = self.state.clock.fraction < 1.0;
        if was_between_steps {
            self.moved.mark_last_step(&self.state);
        }
        self.take_step(hook);
        self.state.clock.fraction = 1.0;
        self.finish_call(was_between_steps);
    }

    fn advance(
        &mut self,
        seconds: f32,
        before_step: &mut dyn FnMut(&mut Self),
        mut hook: Option<Hook<'_>>,
    ) -> Result<f32, Error> {
        check::non_negative("seconds", seconds)?;
        self.events.clear();
        self.moved.clear();
        // What the last step moved is drawn part of the way there, and so moves on with or without a new step.
        if seconds > 0.0 || self.state.clock.fraction == 1.0 {
            self.moved.mark_last_step(&self.state);
        }
        let step_length = |world: &Self| f64::from(world.state.settings.time_step);
        self.state.clock.accumulator += f64::from(seconds);
        for _ in 0..MOST_STEPS_IN_AN_UPDATE {
            if self.state.clock.accumulator < step_length(self) * (1.0 - STEP_TOLERANCE) {
                break;
            }
            before_step(self);
            let left = self.state.clock.accumulator - step_length(self);
            self.state.clock.accumulator = if left > 0.0 { left } else { 0.0 };
            self.take_step(hook.as_mut().map(|hook| &mut **hook as Hook<'_>));
        }
        let (length, clock) = (step_length(self), &mut self.state.clock);
        clock.accumulator = libm::fmod(clock.accumulator, length);
        clock.fraction = (clock.accumulator / length) as f32;
        self.finish_call(true);
        Ok(self.state.clock.fraction)
    }

    fn finish_call(&mut self, may_be_stale: bool) {
        self.moved.finish_call(&self.state, may_be_stale);
        self.writers.note(&self.state.instances, self.moved.list());
    }

    fn take_step(&mut self, hook: Option<Hook<'_>>) {
        self.state.collect_events();
        self.simulate(hook);
        self.settle_mishaps();
        self.state.step_characters(&mut self.character_scratch);
        self.moved.mark_last_step(&self.state);
        self.events.take_from(&mut self.state);
        self.state.clock.steps += 1;
    }

    /// Disables the joints that broke and the bodies that stopped being finite, and gives the step's warnings.
    fn settle_mishaps(&mut self) {
        use SimEvent::{JointBroke, NotFinite, SpeedCapped};
        let is_mishap = |event: &&SimEvent| matches!(event, JointBroke(_) | SpeedCapped(_) | NotFinite(_));
        let mishaps: SmallVec<[_; 8]> = self.state.sim.events_mut().iter().filter(is_mishap).copied().collect();
        for mishap in mishaps {
            match mishap {
                JointBroke(joint) => self.state.set_joint_enabled(joint, false),
                SpeedCapped(body) => self.warn(body, WarningKind::SpeedCapped),
                NotFinite(body) => {
                    self.state.disable_body(body);
                    self.warn(body, WarningKind::NotFinite);
                }
                _ => {}
            }
        }
    }
}

//! Letting time pass.

use std::borrow::BorrowMut;

use smallvec::SmallVec;

use crate::desc::check;
use crate::events::Hook;
use crate::sim::SimEvent;
use crate::systems::Systems;
use crate::tolerances::STEP_TOLERANCE;
use crate::{ContactEdit, Error, StepOptions, WarningKind, World};

/// Time beyond this many steps is dropped, so that a slow frame does not make the next one slower.
pub(crate) const MOST_STEPS_IN_AN_UPDATE: u32 = 8;

/// The callbacks of one call that steps.
#[derive(Default)]
pub(super) struct Callbacks<'a> {
    pub before_step: Option<&'a mut dyn FnMut(&mut World)>,
    pub contact_hook: Option<Hook<'a>>,
    pub after_step: Option<&'a mut dyn FnMut(&mut World)>,
}

/// Notes the end of a callback, also if it panics.
struct CallbackGuard<'a> {
    world: &'a mut World,
    was_in_callback: bool,
}

impl Drop for CallbackGuard<'_> {
    fn drop(&mut self) {
        self.world.is_in_callback = self.was_in_callback;
    }
}

impl World {
    /// Takes exactly one step.
    pub fn step(&mut self) {
        self.single_step(Callbacks::default());
    }

    /// Takes one step, with the callbacks of some [`StepOptions`]. Pass them by `&mut` to use them again.
    pub fn step_with_options<'a>(&mut self, mut options: impl BorrowMut<StepOptions<'a>>) {
        self.single_step(options.borrow_mut().callbacks());
    }

    /// Takes one step, with just a [`contact_hook`](StepOptions::contact_hook).
    pub fn step_with_hook(&mut self, mut hook: impl FnMut(&mut ContactEdit) + Send) {
        self.single_step(Callbacks { contact_hook: Some(&mut hook), ..Callbacks::default() });
    }

    /// Lets `seconds` pass: takes the steps that fit, at most 8, and keeps what is left of a step for the next call.
    /// Returns that rest as a fraction of a step, by which
    /// [`interpolated_pose`](crate::BodyRef::interpolated_pose) lies between the last two.
    pub fn update(&mut self, seconds: f32) -> Result<f32, Error> {
        self.advance(seconds, Callbacks::default())
    }

    /// [`update`](Self::update), with the callbacks of some [`StepOptions`] in each step that it takes.
    pub fn update_with_options<'a>(
        &mut self,
        seconds: f32,
        mut options: impl BorrowMut<StepOptions<'a>>,
    ) -> Result<f32, Error> {
        self.advance(seconds, options.borrow_mut().callbacks())
    }

    /// [`update`](Self::update), with just a [`before_step`](StepOptions::before_step) callback.
    pub fn update_with(&mut self, seconds: f32, mut before_step: impl FnMut(&mut Self)) -> Result<f32, Error> {
        self.advance(seconds, Callbacks { before_step: Some(&mut before_step), ..Callbacks::default() })
    }

    /// [`update_with`](Self::update_with), and a [`contact_hook`](StepOptions::contact_hook).
    pub fn update_with_hook(
        &mut self,
        seconds: f32,
        mut before_step: impl FnMut(&mut Self),
        mut hook: impl FnMut(&mut ContactEdit) + Send,
    ) -> Result<f32, Error> {
        let (before_step, contact_hook) = (Some(&mut before_step as _), Some(&mut hook as _));
        self.advance(seconds, Callbacks { before_step, contact_hook, after_step: None })
    }

    /// The number of steps that it has taken.
    pub fn step_count(&self) -> u64 {
        self.state.clock.steps
    }

    fn single_step(&mut self, mut callbacks: Callbacks<'_>) {
        self.begin_call();
        let was_between_steps = self.state.clock.fraction < 1.0;
        if was_between_steps {
            self.moved.mark_last_step(&self.state);
        }
        self.call(&mut callbacks.before_step);
        self.take_step(callbacks.contact_hook);
        self.state.clock.fraction = 1.0;
        self.call(&mut callbacks.after_step);
        self.finish_call(was_between_steps || callbacks.before_step.is_some() || callbacks.after_step.is_some());
    }

    fn advance(&mut self, seconds: f32, mut callbacks: Callbacks<'_>) -> Result<f32, Error> {
        check::non_negative("seconds", seconds)?;
        self.begin_call();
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
            self.call(&mut callbacks.before_step);
            let left = self.state.clock.accumulator - step_length(self);
            self.state.clock.accumulator = if left > 0.0 { left } else { 0.0 };
            self.take_step(callbacks.contact_hook.as_mut().map(|hook| &mut **hook as Hook<'_>));
            self.call(&mut callbacks.after_step);
        }
        let (length, clock) = (step_length(self), &mut self.state.clock);
        clock.accumulator = libm::fmod(clock.accumulator, length);
        clock.fraction = (clock.accumulator / length) as f32;
        self.finish_call(true);
        Ok(self.state.clock.fraction)
    }

    /// Empties the lists of what happened, unless this is a call from a callback, which adds to those of the outer call.
    pub(crate) fn begin_call(&mut self) {
        if !self.is_in_callback {
            self.events.clear();
            self.moved.clear();
        }
    }

    fn call(&mut self, callback: &mut Option<&mut dyn FnMut(&mut Self)>) {
        if let Some(callback) = callback {
            let was_in_callback = std::mem::replace(&mut self.is_in_callback, true);
            callback(CallbackGuard { world: self, was_in_callback }.world);
        }
    }

    /// `may_be_stale` says that a body may have been removed since it was listed as moved.
    fn finish_call(&mut self, may_be_stale: bool) {
        self.moved.finish_call(&self.state, may_be_stale);
        self.state.systems.bodies_moved(&mut self.scratch, self.moved.list());
    }

    fn take_step(&mut self, hook: Option<Hook<'_>>) {
        let time_passes = self.state.settings.time_step > 0.0;
        if time_passes {
            Systems::before_step(self);
        }
        self.state.collect_events();
        self.simulate(hook);
        self.handle_faults();
        if time_passes {
            Systems::after_step(self);
        }
        self.moved.mark_last_step(&self.state);
        self.events.take_from(&mut self.state);
        self.state.clock.steps += 1;
        self.shrink_after_step();
    }

    /// Disables the joints that broke and the bodies that stopped being finite, and gives the step's warnings.
    fn handle_faults(&mut self) {
        use SimEvent::{JointBroke, NotFinite, SpeedCapped};
        let is_fault = |event: &&SimEvent| matches!(event, JointBroke(_) | SpeedCapped(_) | NotFinite(_));
        let faults: SmallVec<[_; 8]> = self.state.sim.events_mut().iter().filter(is_fault).copied().collect();
        for fault in faults {
            match fault {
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

//! The callbacks that a caller can give to a step.

use std::fmt;

use super::step::Callbacks;
use crate::{ContactEdit, World};

type WorldCallback<'a> = Box<dyn FnMut(&mut World) + 'a>;
type ContactHook<'a> = Box<dyn FnMut(&mut ContactEdit) + Send + 'a>;

/// Callbacks for [`World::step_with_options`] and [`World::update_with_options`], which call them in every step.
///
/// ```
/// use drystone::StepOptions;
/// use drystone::prelude::*;
///
/// let mut world = World::new();
/// let rocket = world.add_body(BodyDesc::dynamic(Shape::sphere(0.5)?).mass(1.0))?;
/// let mut options = StepOptions::new().before_step(|world| {
///     world.body_mut(rocket).and_then(|mut rocket| rocket.apply_force([0.0, 20.0, 0.0])).expect("it is there");
/// });
/// world.step_with_options(&mut options);
/// world.update_with_options(0.1, &mut options)?;
/// assert!(world.body(rocket)?.velocity().y > 1.0);
/// # Ok::<(), drystone::Error>(())
/// ```
#[derive(Default)]
pub struct StepOptions<'a> {
    before_step: Option<WorldCallback<'a>>,
    contact_hook: Option<ContactHook<'a>>,
    after_step: Option<WorldCallback<'a>>,
}

impl<'a> StepOptions<'a> {
    /// With no callbacks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Is called before each step. Forces last one step, so this is where they belong.
    #[must_use]
    pub fn before_step(self, callback: impl FnMut(&mut World) + 'a) -> Self {
        Self { before_step: Some(Box::new(callback)), ..self }
    }

    /// Can drop or change each contact of the colliders that ask for it. It is called on one thread, in an order that
    /// is the same on every run.
    #[must_use]
    pub fn contact_hook(self, hook: impl FnMut(&mut ContactEdit) + Send + 'a) -> Self {
        Self { contact_hook: Some(Box::new(hook)), ..self }
    }

    /// Is called after each step. [`events`](World::events) then holds those of all the steps that this call has taken so
    /// far, and the last step's have its [`step_count`](World::step_count).
    #[must_use]
    pub fn after_step(self, callback: impl FnMut(&mut World) + 'a) -> Self {
        Self { after_step: Some(Box::new(callback)), ..self }
    }

    pub(super) fn callbacks(&mut self) -> Callbacks<'_> {
        Callbacks {
            before_step: self.before_step.as_deref_mut().map(|callback| callback as _),
            contact_hook: self.contact_hook.as_deref_mut().map(|hook| hook as _),
            after_step: self.after_step.as_deref_mut().map(|callback| callback as _),
        }
    }
}

/// Says which callbacks are set.
impl fmt::Debug for StepOptions<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("StepOptions")
            .field("before_step", &self.before_step.is_some())
            .field("contact_hook", &self.contact_hook.is_some())
            .field("after_step", &self.after_step.is_some())
            .finish()
    }
}

//! Reporting a component that the engine refuses.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::mem;

use bevy_ecs::prelude::*;

/// A component or resource with a value that the engine refused. The engine goes on without that value. Each error is
/// logged and written as a message, once for as long as it comes in every tick.
#[derive(Message, Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PhysicsError {
    /// The entity, or none for a resource.
    pub entity: Option<Entity>,
    /// The entity's `Name`.
    pub name: Option<String>,
    /// The name of the component's or resource's type.
    pub component: &'static str,
    /// The field, and what is wrong with it: `radius: must be above 0, but is -1`.
    pub problem: String,
}

impl Display for PhysicsError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.entity, &self.name) {
            (Some(entity), Some(name)) => write!(out, "entity {entity} {name:?}: ")?,
            (Some(entity), None) => write!(out, "entity {entity}: ")?,
            (None, _) => {}
        }
        write!(out, "{}: {}", self.component, self.problem)
    }
}

impl std::error::Error for PhysicsError {}

/// Collects the errors of a tick.
#[derive(Default)]
pub(crate) struct Errors {
    unreported: Vec<PhysicsError>,
    this_tick: HashSet<PhysicsError>,
    last_tick: HashSet<PhysicsError>,
}

impl Errors {
    /// The value, or none if it is an error in the component `C`, which is then noted.
    pub fn check<C, T>(&mut self, entity: impl Into<Option<Entity>>, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|problem| self.note(entity.into(), std::any::type_name::<C>(), &problem)).ok()
    }

    fn note(&mut self, entity: Option<Entity>, path: &'static str, problem: &dyn Display) {
        let component = path.rsplit_once("::").map_or(path, |(_, name)| name);
        let error = PhysicsError { entity, name: None, component, problem: respelled(component, &problem.to_string()) };
        if self.this_tick.insert(error.clone()) && !self.last_tick.contains(&error) {
            self.unreported.push(error);
        }
    }

    pub fn report(&mut self, world: &mut World) {
        for mut error in self.unreported.drain(..) {
            error.name = error.entity.and_then(|entity| world.get::<Name>(entity)).map(Name::to_string);
            log::error!("{error}");
            world.write_message(error);
        }
    }

    pub fn end_tick(&mut self) {
        self.last_tick = mem::take(&mut self.this_tick);
    }
}

/// The engine starts a message with a field as a world file spells it. This spells it as the component does.
fn respelled(component: &str, problem: &str) -> String {
    let Some((path, rest)) = problem.split_once(": ").filter(|(path, _)| !path.contains(' ')) else {
        return problem.into();
    };
    let field = match (component, path) {
        ("Transform", "position") => "translation".into(),
        ("Transform", "matrix") => "scale".into(),
        ("CharacterControls", "momentum") => "launch".into(),
        ("CharacterControls", "speed") => "jump".into(),
        ("LinearVelocity", "momentum") => "velocity".into(),
        _ => {
            path.chars()
                .map(|letter| {
                    if letter.is_ascii_uppercase() {
                        format!("_{}", letter.to_ascii_lowercase())
                    } else {
                        letter.into()
                    }
                })
                .collect::<String>()
        }
    };
    format!("{field}: {rest}")
}

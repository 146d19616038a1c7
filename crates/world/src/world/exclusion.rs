//! Pairs of bodies that never collide.

use crate::state::State;
use crate::{BodyHandle, Error, World};

impl State {
    pub fn set_excluded(&mut self, first: u32, second: u32, excluded: bool) {
        if first == second || self.bodies[first].excludes(second) == excluded {
            return;
        }
        for (body, other) in [(first, second), (second, first)] {
            let partners = &mut self.bodies[body].extras_mut().excluded;
            let _ = if excluded { partners.insert(other) } else { partners.remove(&other) };
        }
        if self.bodies[first].is_enabled() && self.bodies[second].is_enabled() {
            if excluded { self.sim.exclude(first, second) } else { self.sim.unexclude(first, second) }
        }
    }
}

impl World {
    /// Keeps two bodies from colliding, whatever their filters say.
    pub fn exclude_pair(&mut self, first: BodyHandle, second: BodyHandle) -> Result<(), Error> {
        self.state.set_excluded(self.state.find_body(first)?, self.state.find_body(second)?, true);
        Ok(())
    }

    /// Undoes [`exclude_pair`](Self::exclude_pair), however often that was called.
    pub fn include_pair(&mut self, first: BodyHandle, second: BodyHandle) -> Result<(), Error> {
        self.state.set_excluded(self.state.find_body(first)?, self.state.find_body(second)?, false);
        Ok(())
    }

    /// The pairs that are excluded, each once. Those that only a joint keeps apart are not among them.
    pub fn excluded_pairs(&self) -> impl Iterator<Item = [BodyHandle; 2]> {
        let bodies = &self.state.bodies;
        bodies.iter().flat_map(move |(body, record)| {
            record
                .excluded()
                .filter(move |&other| other > body)
                .map(move |other| [body, other].map(|slot| bodies.handle(slot)))
        })
    }
}

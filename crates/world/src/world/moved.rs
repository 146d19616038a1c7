//! Which bodies a renderer must update.

use crate::state::State;
use crate::{BodyHandle, World};

/// The bodies that the last call moved, and those that edits have moved since.
#[derive(Clone, Default)]
pub(crate) struct Moved {
    last_call: HandleSet,
    since: HandleSet,
}

/// A list with no repeats, which costs what it holds to clear.
#[derive(Clone, Default)]
struct HandleSet {
    list: Vec<BodyHandle>,
    /// For each slot, its place in the list if it is there, and otherwise anything.
    places: Vec<u32>,
}

impl HandleSet {
    #[inline]
    fn insert(&mut self, body: BodyHandle) {
        if self.places.len() <= body.index() {
            self.places.resize(body.index() + 1, 0);
        }
        let place = &mut self.places[body.index()];
        match self.list.get_mut(*place as usize) {
            Some(listed) if listed.index() == body.index() => *listed = body,
            _ => {
                *place = self.list.len() as u32;
                self.list.push(body);
            }
        }
    }
}

impl Moved {
    pub fn mark_for_next_call(&mut self, body: BodyHandle) {
        self.since.insert(body);
    }

    pub fn mark(&mut self, body: BodyHandle) {
        self.last_call.insert(body);
    }

    pub fn list(&self) -> &[BodyHandle] {
        &self.last_call.list
    }

    pub fn clear(&mut self) {
        self.last_call.list.clear();
    }

    pub fn release_memory(&mut self) {
        self.last_call.list.shrink_to_fit();
        self.since.list.shrink_to_fit();
    }

    pub fn mark_last_step(&mut self, state: &State) {
        for &body in state.sim.moved() {
            self.last_call.insert(state.bodies.handle(body));
        }
    }

    /// `may_be_stale` says that bodies may have been removed since they were marked.
    pub fn finish_call(&mut self, state: &State, may_be_stale: bool) {
        let is_live = |body: &BodyHandle| state.bodies.find(*body).is_some();
        self.since.list.drain(..).filter(is_live).for_each(|body| self.last_call.insert(body));
        if may_be_stale {
            self.last_call.list.retain(is_live);
            for (body, place) in self.last_call.list.iter().zip(0..) {
                self.last_call.places[body.index()] = place;
            }
        }
    }
}

impl World {
    /// The bodies whose pose to draw was changed by the last [`step`](Self::step), [`update`](Self::update) or
    /// [`restore`](Self::restore), or by a teleport or restore just before that call: each once, and with a body's
    /// last move before it sleeps. Mirroring just these keeps a renderer current.
    pub fn moved(&self) -> &[BodyHandle] {
        self.moved.list()
    }
}

//! Interning the settings that many records have in common.

use std::sync::{Arc, Weak};

use crate::hash::{StateHash, StateHasher};

const REMEMBERED: usize = 16;

/// Lets records with equal settings share one copy of them. Equal ones mostly come close together, so it remembers
/// only the latest few, and it keeps none alive.
pub(crate) struct Sharing<T> {
    latest: Vec<Weak<T>>,
}

impl<T> Default for Sharing<T> {
    fn default() -> Self {
        Self { latest: Vec::new() }
    }
}

impl<T: PartialEq + StateHash> Sharing<T> {
    pub fn share(&mut self, value: T) -> Arc<T> {
        // 0 equals −0, and which of them a record gets must not depend on what came before.
        let is_same = |shared: &Arc<T>| **shared == value && StateHasher::of(&**shared) == StateHasher::of(&value);
        for place in 0..self.latest.len() {
            if let Some(shared) = self.latest[place].upgrade().filter(is_same) {
                self.latest[..=place].rotate_right(1);
                return shared;
            }
        }
        let shared = Arc::new(value);
        self.latest.truncate(REMEMBERED - 1);
        self.latest.insert(0, Arc::downgrade(&shared));
        shared
    }
}

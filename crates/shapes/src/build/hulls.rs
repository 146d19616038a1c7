use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec3;

use super::pieces::Pieces;
use crate::ShapeError;

/// What some hulls were made from: a descriptor's own arrays, known by where they lie.
#[derive(Clone)]
pub(super) struct Arrays {
    pub vertices: Arc<[Vec3]>,
    pub indices: Option<Arc<[[u32; 3]]>>,
}

impl Arrays {
    pub fn address(&self) -> [usize; 2] {
        [self.vertices.as_ptr().addr(), self.indices.as_ref().map_or(0, |indices| indices.as_ptr().addr())]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Recipe {
    Hull,
    Decomposition,
}

/// The arrays are held, so that their addresses are not used again.
type Table = HashMap<([usize; 2], Recipe), (Arrays, Arc<Pieces>)>;

/// The unscaled hulls of a shape's arrays. Its scaled and dynamic forms share them, so each is worked out once.
#[derive(Clone, Default)]
pub(crate) struct Hulls(Option<Arc<Mutex<Table>>>);

impl Hulls {
    /// Makes sure that later copies will share what they add.
    pub(super) fn table(&mut self) -> &Mutex<Table> {
        self.0.get_or_insert_default()
    }

    pub(super) fn get(
        &mut self,
        arrays: &Arrays,
        recipe: Recipe,
        make: impl FnOnce() -> Result<Pieces, ShapeError>,
    ) -> Result<Arc<Pieces>, ShapeError> {
        let (table, key) = (self.table(), (arrays.address(), recipe));
        let lock = || table.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(&key).map(|(_, hulls)| hulls.clone());
        known.map_or_else(
            || make().map(Arc::new).inspect(|hulls| drop(lock().insert(key, (arrays.clone(), hulls.clone())))),
            Ok,
        )
    }
}

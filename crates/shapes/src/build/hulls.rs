//! The hulls and decompositions that the scaled and dynamic forms of one shape share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec3;

use super::pieces::ConvexPieces;
use crate::ShapeError;

/// What some hulls were made from: a descriptor's own arrays, known by where they lie.
#[derive(Clone)]
pub(crate) struct MeshArrays {
    pub vertices: Arc<[Vec3]>,
    pub indices: Option<Arc<[[u32; 3]]>>,
}

impl MeshArrays {
    pub fn address(&self) -> [usize; 2] {
        [self.vertices.as_ptr().addr(), self.indices.as_ref().map_or(0, |indices| indices.as_ptr().addr())]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum HullMethod {
    Hull,
    Decomposition,
}

/// The arrays are held, so that their addresses are not used again.
type HullTable = HashMap<([usize; 2], HullMethod), (MeshArrays, Arc<ConvexPieces>)>;

/// The unscaled hulls of a shape's arrays. Its scaled and dynamic forms share them, so each is worked out once.
#[derive(Clone, Default)]
pub(crate) struct HullCache(Option<Arc<Mutex<HullTable>>>);

impl HullCache {
    /// Makes sure that later copies will share what they add.
    pub(super) fn table(&mut self) -> &Mutex<HullTable> {
        self.0.get_or_insert_default()
    }

    /// In no fixed order.
    pub fn entries(&self) -> Vec<(MeshArrays, HullMethod, Arc<ConvexPieces>)> {
        let Some(table) = &self.0 else { return Vec::new() };
        let table = table.lock().unwrap_or_else(PoisonError::into_inner);
        table.iter().map(|(&(_, method), (arrays, hulls))| (arrays.clone(), method, hulls.clone())).collect()
    }

    pub fn get(
        &mut self,
        arrays: &MeshArrays,
        method: HullMethod,
        make: impl FnOnce() -> Result<ConvexPieces, ShapeError>,
    ) -> Result<Arc<ConvexPieces>, ShapeError> {
        let (table, key) = (self.table(), (arrays.address(), method));
        let lock = || table.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(&key).map(|(_, hulls)| hulls.clone());
        known.map_or_else(
            || make().map(Arc::new).inspect(|hulls| drop(lock().insert(key, (arrays.clone(), hulls.clone())))),
            Ok,
        )
    }
}

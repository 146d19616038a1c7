//! The materials of a mesh's triangles or a heightfield's quads, which are both called faces here.

use std::sync::Arc;

use crate::{ShapeError, ShapeErrorKind, SurfaceMaterial, check};

const MAX_MATERIALS: usize = 256;

/// A descriptor's two lists.
#[derive(Clone, Copy)]
pub(super) struct Materials<'a> {
    pub table: &'a Arc<[SurfaceMaterial]>,
    pub indices: &'a Arc<[Option<u8>]>,
}

impl Materials<'_> {
    /// Equal for two descriptors only if [`of_faces`](Self::of_faces) gives both the same.
    pub fn identity(&self) -> [usize; 2] {
        [self.table.len(), if self.indices.is_empty() { 0 } else { self.indices.as_ptr().addr() }]
    }

    /// The table for a built part to keep, once its values are checked.
    pub fn checked_table(&self) -> Result<Arc<[SurfaceMaterial]>, ShapeError> {
        if self.table.len() > MAX_MATERIALS {
            let problem = format!("has {}, past the limit of {MAX_MATERIALS}", self.table.len());
            return Err(ShapeError::new(ShapeErrorKind::TooLarge, "materials", problem));
        }
        for (index, material) in self.table.iter().enumerate() {
            for (field, value) in [("friction", material.friction), ("restitution", material.restitution)] {
                check::not_negative(field, value.unwrap_or(0.0))
                    .map_err(|error| error.within(format!("materials[{index}]")))?;
            }
        }
        Ok(self.table.clone())
    }

    /// The indices for a surface with so many faces, unless it has no materials. The surface checks their number.
    pub fn of_faces(&self, faces: usize) -> Result<Option<Arc<[Option<u8>]>>, ShapeError> {
        for (face, &index) in self.indices.iter().enumerate() {
            check::material_index(format_args!("materialIndices[{face}]"), index, self.table.len())?;
        }
        Ok(match (self.table.len(), self.indices.len()) {
            (0, 0) => None,
            (1, 0) => Some(std::iter::repeat_n(Some(0), faces).collect()),
            _ => Some(self.indices.clone()),
        })
    }
}

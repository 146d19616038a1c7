//! Reading and editing a heightfield.

use std::sync::Arc;

use drystone_geom::{Aabb, Heightfield, HeightfieldError};

use super::{Editable, PartStorage, Shape, assemble};
use crate::compound::{Leaf, ShapePart};
use crate::{HeightfieldDesc, HeightfieldMaterial, ShapeError, ShapeErrorKind, ShapeForm, check};

/// Which lists of a heightfield's descriptor are read back from the built field, since edits may have changed them. The
/// heights always are.
#[derive(Clone, Copy)]
pub(super) struct Terrain {
    material_indices: bool,
    holes: bool,
}

impl Terrain {
    /// Also gives what the shape must keep of the descriptor.
    pub fn new(desc: &HeightfieldDesc) -> (Self, ShapeForm) {
        let kept = HeightfieldDesc { heights: Arc::default(), material_indices: Arc::default(), ..desc.clone() };
        (
            Self { material_indices: !desc.material_indices.is_empty(), holes: false },
            ShapeForm::Heightfield(Arc::new(kept)),
        )
    }

    pub fn form(self, shape: &Shape) -> ShapeForm {
        let mut form = assemble::core(&shape.0.base_desc).form.clone();
        if let (ShapeForm::Heightfield(desc), Some(field)) = (&mut form, shape.as_heightfield()) {
            let (desc, columns, quads) = (Arc::make_mut(desc), field.columns(), 0..field.quad_count() as u32);
            desc.heights = (0..columns * field.rows()).map(|at| field.height(at % columns, at / columns)).collect();
            if self.material_indices {
                desc.material_indices = quads.clone().map(|quad| field.material(quad)).collect();
            }
            if self.holes {
                desc.holes = quads.filter(|&quad| field.is_hole(quad)).collect();
            }
        }
        form
    }
}

/// These work on a `heightfield`, also under decorators, and are errors on any other shape. Other holders of the shape
/// do not see an edit. Each edit returns a box, in the shape's frame, around what it changed, which is empty if
/// nothing.
impl Shape {
    /// Its grid, for reading samples, holes and material indices.
    pub fn as_heightfield(&self) -> Option<&Heightfield> {
        self.terrain().ok().map(|(_, field)| field)
    }

    /// The materials that its quads' indices refer to. Any other shape has none.
    pub fn heightfield_materials(&self) -> &[HeightfieldMaterial] {
        self.terrain().ok().and_then(|(part, _)| part.materials.as_deref()).unwrap_or_default()
    }

    /// Replaces the region of samples that starts at `[column, row]` and has `[columns, rows]` of them. The heights are
    /// row after row, and unscaled like the descriptor's.
    pub fn set_heights(&mut self, start: [u32; 2], size: [u32; 2], heights: &[f32]) -> Result<Aabb, ShapeError> {
        let (_, field) = self.terrain()?;
        let grid = [field.columns() as u32, field.rows() as u32];
        if (0..2).any(|axis| size[axis] > grid[axis] || start[axis] > grid[axis] - size[axis]) {
            return Err(ShapeError::invalid(
                "start",
                format!("a region of {size:?} samples at {start:?} does not fit a grid of {grid:?}"),
            ));
        }
        let [column, row, columns, rows] = [start[0], start[1], size[0], size[1]].map(|count| count as usize);
        if heights.len() != columns * rows {
            let problem = format!("has {} samples, but {columns} by {rows} needs {}", heights.len(), columns * rows);
            return Err(ShapeError::invalid("heights", problem));
        }
        check::heights(heights, field.scale().y)?;
        if heights
            .iter()
            .enumerate()
            .all(|(at, &height)| height == field.height(column + at % columns, row + at / columns))
        {
            return Ok(Aabb::EMPTY);
        }
        self.edit_terrain("heights", |field, _| field.set_heights(column, row, columns, heights))
    }

    /// Makes the quad at `[column, row]` a hole, or fills it again.
    pub fn set_hole(&mut self, quad: [u32; 2], is_hole: bool) -> Result<Aabb, ShapeError> {
        let (field, quad) = self.quad(quad)?;
        if field.is_hole(quad) == is_hole {
            return Ok(Aabb::EMPTY);
        }
        self.edit_terrain("quad", |field, terrain| {
            terrain.holes = true;
            field.set_hole(quad, is_hole)
        })
    }

    /// Gives the quad at `[column, row]` one of the field's materials, or none.
    pub fn set_material_index(&mut self, quad: [u32; 2], index: Option<u8>) -> Result<Aabb, ShapeError> {
        let (field, quad) = self.quad(quad)?;
        check::material_index("index", index, self.heightfield_materials().len())?;
        if field.material(quad) == index {
            return Ok(Aabb::EMPTY);
        }
        self.edit_terrain("quad", |field, terrain| {
            terrain.material_indices = true;
            field.set_material(quad, index)
        })
    }

    fn quad(&self, [column, row]: [u32; 2]) -> Result<(&Heightfield, u32), ShapeError> {
        let (_, field) = self.terrain()?;
        let [columns, rows] = [field.columns(), field.rows()].map(|samples| samples as u32 - 1);
        if column >= columns || row >= rows {
            return Err(ShapeError::invalid(
                "quad",
                format!("is [{column}, {row}], but the field has {columns} by {rows} quads"),
            ));
        }
        Ok((field, row * columns + column))
    }

    fn terrain(&self) -> Result<(&ShapePart, &Heightfield), ShapeError> {
        match (&self.0.editable, self.part(0)) {
            (Editable::Terrain(_), Some(part @ ShapePart { leaf: Leaf::Heightfield(field), .. })) => Ok((part, field)),
            _ => {
                let problem =
                    format!("a {} has no samples to edit: build the shape from a heightfield", self.shape_type());
                Err(ShapeError::new(ShapeErrorKind::WrongType, "", problem))
            }
        }
    }

    fn edit_terrain(
        &mut self,
        argument: &str,
        change: impl FnOnce(&mut Heightfield, &mut Terrain) -> Result<Aabb, HeightfieldError>,
    ) -> Result<Aabb, ShapeError> {
        let (part, field) = self.terrain()?;
        let Editable::Terrain(mut terrain) = self.0.editable else { return Ok(Aabb::EMPTY) };
        let mut field = field.clone();
        let changed = change(&mut field, &mut terrain).map_err(|error| ShapeError::invalid(argument, error))?;
        let (leaf, transform) = (Leaf::Heightfield(Arc::new(field)), part.transform);
        let part = ShapePart { bounds: leaf.bounds_at(&transform), leaf, ..part.clone() };
        self.edit(|built| {
            built.editable = Editable::Terrain(terrain);
            match &mut built.parts {
                PartStorage::Single(single) => *single = part,
                PartStorage::Many(compound) => compound.insert(part),
            }
        });
        Ok(changed.transformed(&transform))
    }
}

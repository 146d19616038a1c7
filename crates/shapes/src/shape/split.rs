//! Splitting children off a compound.

use drystone_geom::Aabb;

use super::Shape;
use super::assemble::{core, with_core};
use crate::build::ShapeBuilder;
use crate::{ShapeError, ShapeErrorKind, ShapeForm};

impl Shape {
    /// Takes children out of a compound of either type, and returns them as a mutable compound in the same frame and
    /// under the same decorators. There they are in the order of their indices. An index may be given more than once.
    ///
    /// Each leaves an empty compound in its place, so the other children keep their indices. A static compound is first
    /// built again as a mutable one. Other holders of the shape do not see the change.
    ///
    /// ```
    /// # use drystone_shapes as drystone;
    /// use drystone::{Shape, ShapeDesc};
    ///
    /// let cubes = [0.0, 1.0, 2.0].map(|x| ShapeDesc::cuboid([1.0; 3]).position([x, 0.0, 0.0]));
    /// let mut row = Shape::static_compound(cubes)?;
    /// assert_eq!(row.split_sub_shapes(&[0])?.center_of_mass().x, 0.0);
    /// assert_eq!(row.split_sub_shapes(&[2])?.center_of_mass().x, 2.0);
    /// assert_eq!(row.volume(), 1.0);
    /// # Ok::<(), drystone_shapes::ShapeError>(())
    /// ```
    pub fn split_sub_shapes(&mut self, indices: &[usize]) -> Result<Self, ShapeError> {
        let (indices, mut rest) = (self.checked_indices(indices)?, self.to_mutable()?);
        let children = indices.iter().map(|&index| rest.sub_shape_desc(index).cloned()).collect::<Result<_, _>>()?;
        let piece = with_core(&rest.0.base_desc, ShapeForm::MutableCompound { children });
        let piece = rest.rebuilt(piece, rest.0.strategy)?;
        rest.vacate_sub_shapes(&indices)?;
        *self = rest;
        Ok(piece)
    }

    /// As `split_sub_shapes`, but gives only the box that the children were in.
    #[doc(hidden)]
    pub fn vacate_sub_shapes(&mut self, indices: &[usize]) -> Result<Aabb, ShapeError> {
        let (indices, mut region) = (self.checked_indices(indices)?, Aabb::EMPTY);
        *self = self.to_mutable()?;
        for index in indices {
            region = region.union(&self.sub_shape_bounds(index)?);
            let child = self.require_children()?.get(index)?.clone();
            self.edit_children(ShapeBuilder::default(), |children, compound| {
                child.keys().for_each(|key| compound.remove(key));
                children.vacate(&child);
            });
        }
        Ok(region)
    }

    /// The indices in rising order and each once, if all are of children that hold something.
    fn checked_indices(&self, indices: &[usize]) -> Result<Vec<usize>, ShapeError> {
        let count = match (self.children(), core(&self.0.base_desc)) {
            (Some(children), _) => children.len(),
            (None, desc) => match &desc.form {
                ShapeForm::StaticCompound { children } => children.len(),
                other => {
                    let problem = format!("a {} has no children to split off: only a compound has", other.shape_type());
                    return Err(ShapeError::new(ShapeErrorKind::WrongType, "", problem));
                }
            },
        };
        if indices.is_empty() {
            return Err(ShapeError::invalid("indices", "must name at least one child"));
        }
        for (place, &index) in indices.iter().enumerate() {
            let problem = if index >= count {
                format!("is {index}, but there are only {count} children")
            } else if self.keys_of_child(index).is_empty() {
                format!("is {index}, but that child is empty or has been split off already")
            } else {
                continue;
            };
            return Err(ShapeError::invalid(format!("indices[{place}]"), problem));
        }
        let mut indices = indices.to_vec();
        indices.sort_unstable();
        indices.dedup();
        Ok(indices)
    }

    /// This compound as a mutable one. Its parts keep their keys, by which contacts know them.
    fn to_mutable(&self) -> Result<Self, ShapeError> {
        let ShapeForm::StaticCompound { children } = &core(&self.0.base_desc).form else { return Ok(self.clone()) };
        let desc = with_core(&self.0.base_desc, ShapeForm::MutableCompound { children: children.clone() });
        // A mutable compound spends a key on each empty child too. Those get the keys after the last part's.
        let mut next_key = self.part_count() as u32;
        let first_key = |index: usize| {
            self.keys_of_child(index).next().unwrap_or_else(|| {
                next_key += 1;
                next_key - 1
            })
        };
        let mut keys: Vec<u32> = (0..children.len()).map(first_key).collect();
        keys.push(next_key);
        self.rebuilt(desc, self.0.strategy)?.with_part_keys(&keys)
    }
}

//! Edits of a mutable compound.

use std::mem::discriminant;

use drystone_geom::{Aabb, Pose};
use glam::{Quat, Vec3};

use super::children::{Child, ChildList};
use super::{Editable, PartStorage, Shape, ShapeData, assemble};
use crate::build::{HullCache, ShapeBuilder, child_pose};
use crate::compound::Compound;
use crate::{DynamicMeshStrategy, ShapeDesc, ShapeError, ShapeErrorKind, ShapeWarning};

/// A view of a [`Shape`] that is known to be a mutable compound.
#[derive(Clone, Copy)]
pub struct MutableCompound<'a>(&'a ChildList);

impl<'a> MutableCompound<'a> {
    /// The number of children.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has no children.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A child's descriptor, with its present position and rotation.
    pub fn get(&self, index: usize) -> Option<&'a ShapeDesc> {
        self.0.get(index).ok().map(|child| &child.desc)
    }

    /// The children's descriptors, in order.
    pub fn iter(&self) -> impl Iterator<Item = &'a ShapeDesc> + use<'a> {
        self.0.iter().map(|child| &child.desc)
    }
}

impl std::fmt::Debug for MutableCompound<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_list().entries(self.iter()).finish()
    }
}

/// These work on a `mutableCompound`, also under decorators, and are errors on any other shape. An edit costs about
/// log n, and other holders of the shape do not see it. Children are given as if there were no decorators.
impl Shape {
    /// Whether its children can be edited.
    pub fn is_mutable_compound(&self) -> bool {
        self.children().is_some()
    }

    /// Its children, if they can be edited.
    pub fn as_mutable_compound(&self) -> Option<MutableCompound<'_>> {
        self.children().map(MutableCompound)
    }

    /// The number of children.
    pub fn sub_shape_count(&self) -> Result<usize, ShapeError> {
        Ok(self.require_children()?.len())
    }

    /// A child's position and rotation.
    pub fn sub_shape_transform(&self, index: usize) -> Result<Pose, ShapeError> {
        child_pose(self.sub_shape_desc(index)?)
    }

    /// A child's descriptor, with its present position and rotation.
    pub fn sub_shape_desc(&self, index: usize) -> Result<&ShapeDesc, ShapeError> {
        Ok(&self.require_children()?.get(index)?.desc)
    }

    /// Adds a child at the position and rotation in its descriptor, and returns its index. It goes at the end, or at
    /// `index`, from where the others shift up by one.
    ///
    /// ```
    /// # use drystone_shapes as drystone;
    /// use drystone::{Shape, ShapeDesc};
    ///
    /// let mut wall = Shape::mutable_compound([])?;
    /// let brick = ShapeDesc::cuboid([0.2, 0.1, 0.1]);
    /// assert_eq!(wall.add_sub_shape(brick.clone(), None)?, 0);
    /// assert_eq!(wall.add_sub_shape(brick.position([0.2, 0.0, 0.0]), None)?, 1);
    /// wall.remove_sub_shape(0)?;
    /// assert_eq!(wall.center_of_mass().x, 0.2);
    /// # Ok::<(), drystone_shapes::ShapeError>(())
    /// ```
    pub fn add_sub_shape(&mut self, child: ShapeDesc, index: Option<usize>) -> Result<usize, ShapeError> {
        self.add_sub_shape_for(child, index, self.0.strategy)
    }

    /// As `add_sub_shape`, for the shape of a dynamic body if there is a strategy.
    #[doc(hidden)]
    pub fn add_sub_shape_for(
        &mut self,
        child: ShapeDesc,
        index: Option<usize>,
        strategy: Option<DynamicMeshStrategy>,
    ) -> Result<usize, ShapeError> {
        let children = self.require_children()?;
        let (index, count) = (index.unwrap_or(children.len()), children.len());
        if index > count {
            return Err(ShapeError::invalid("index", format!("is {index}, but there are only {count} children")));
        }
        let mut builder = ShapeBuilder::new(strategy, HullCache::default());
        let child = builder.under(format_args!("children[{index}]"), |builder| children.prepare(child, builder))?;
        self.edit_children(builder, |children, compound| {
            child.parts().for_each(|part| compound.insert(part));
            children.insert(index, child);
        });
        Ok(index)
    }

    /// Gives a child a new position, a new rotation, or both.
    pub fn modify_sub_shape(
        &mut self,
        index: usize,
        position: Option<Vec3>,
        rotation: Option<Quat>,
    ) -> Result<(), ShapeError> {
        let children = self.require_children()?;
        let old = children.get(index)?;
        let (position, rotation) = (position.unwrap_or(old.desc.position), rotation.unwrap_or(old.desc.rotation));
        if (position, rotation) == (old.desc.position, old.desc.rotation) {
            return Ok(());
        }
        let desc = old.desc.clone().position(position).rotation(rotation);
        let mut builder = ShapeBuilder::new(self.0.strategy, self.0.hulls.clone());
        let child =
            builder.under(format_args!("children[{index}]"), |builder| children.prepare_move(old, desc, builder))?;
        builder.warnings.retain(|new| self.warnings().iter().all(|known| !is_like(known, new)));
        self.edit_children(builder, |children, compound| {
            child.parts().for_each(|part| compound.insert(part));
            children.replace(child);
        });
        Ok(())
    }

    /// Removes a child, and returns its descriptor. Higher indices shift down by one.
    pub fn remove_sub_shape(&mut self, index: usize) -> Result<ShapeDesc, ShapeError> {
        let child = self.require_children()?.get(index)?.clone();
        self.edit_children(ShapeBuilder::default(), |children, compound| {
            child.keys().for_each(|key| compound.remove(key));
            children.remove(&child);
        });
        Ok(child.desc.clone())
    }

    /// The box around a child, in the shape's frame.
    #[doc(hidden)]
    pub fn sub_shape_bounds(&self, index: usize) -> Result<Aabb, ShapeError> {
        let child: &Child = self.require_children()?.get(index)?;
        Ok(child.parts().fold(Aabb::EMPTY, |bounds, part| bounds.union(&part.bounds)))
    }

    /// What edits have made of the parts' keys, which the descriptor does not say. Empty for other types of shape.
    #[doc(hidden)]
    pub fn part_keys(&self) -> Vec<u32> {
        self.children().map(ChildList::keys).unwrap_or_default()
    }

    /// This shape with the keys that `part_keys` gave for an equal one.
    #[doc(hidden)]
    pub fn with_part_keys(&self, keys: &[u32]) -> Result<Self, ShapeError> {
        let mut shape = self.clone();
        if keys != self.part_keys() {
            let children = self.require_children()?.with_keys(keys);
            let children = children.ok_or_else(|| ShapeError::invalid("keys", "do not fit the compound's children"))?;
            shape.edit_children(ShapeBuilder::default(), |list, compound| {
                (*compound, *list) = (children.compound(), children)
            });
        }
        Ok(shape)
    }

    pub(super) fn children(&self) -> Option<&ChildList> {
        match &self.0.editable {
            Editable::Children(children) => Some(children),
            _ => None,
        }
    }

    pub(super) fn require_children(&self) -> Result<&ChildList, ShapeError> {
        self.children().ok_or_else(|| {
            let found = assemble::core(&self.0.base_desc).shape_type();
            let problem = format!("a {found} has no children to edit: build the shape from a mutableCompound");
            ShapeError::new(ShapeErrorKind::WrongType, "", problem)
        })
    }

    pub(super) fn edit_children(&mut self, builder: ShapeBuilder, change: impl FnOnce(&mut ChildList, &mut Compound)) {
        self.edit(|ShapeData { parts, editable, warnings, strategy, .. }| {
            if let (Editable::Children(children), PartStorage::Many(compound)) = (editable, parts) {
                change(children, compound);
            }
            *strategy = strategy.or(builder.strategy);
            for new in builder.warnings {
                match warnings.iter_mut().find(|known| is_like(known, &new)) {
                    Some(known) => known.others += 1 + new.others,
                    None => warnings.push(new),
                }
            }
        });
    }
}

fn is_like(a: &ShapeWarning, b: &ShapeWarning) -> bool {
    discriminant(&a.kind) == discriminant(&b.kind)
}

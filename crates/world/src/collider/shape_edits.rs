//! Edits of a mutable compound or a heightfield that is in a world.

use drystone_geom::{Aabb, Pose};
use drystone_shapes::{DynamicMeshStrategy, Shape, ShapeDesc, ShapeError, ShapeErrorKind};
use glam::{Quat, Vec3};

use super::{ColliderMut, Fitter};
use crate::{BodyHandle, BodyKind, BodyMut, BodyRef, Error};

/// An edit of the authored shape, or of the fitted one with its strategy. It gives a box around what it changed.
type Edit<'a> = &'a mut dyn FnMut(&mut Shape, Option<DynamicMeshStrategy>) -> Result<Aabb, ShapeError>;

/// These edit the collider's shape in place, as [`Shape`]'s methods of the same names do, and other holders of the shape
/// see no change. Values are given without the body's scale. The body's mass follows, what is near the change wakes, and
/// the rest of the shape keeps its place, its velocity and its contacts.
impl ColliderMut<'_> {
    /// Adds a child to a mutable compound, at the end or at an index, and returns its index.
    ///
    /// ```
    /// use drystone::prelude::*;
    ///
    /// let mut world = World::new();
    /// let block = ShapeDesc::cuboid([0.1; 3]);
    /// let raft = world.add_body(BodyDesc::dynamic(Shape::mutable_compound([block.clone()])?))?;
    /// world.body_mut(raft)?.add_sub_shape(block.position([0.1, 0.0, 0.0]), None)?;
    /// assert!((world.body(raft)?.mass() - 2.0).abs() < 1e-5);
    /// # Ok::<(), drystone::Error>(())
    /// ```
    pub fn add_sub_shape(&mut self, child: ShapeDesc, index: Option<usize>) -> Result<usize, Error> {
        let mut added = 0;
        self.edit_shape(&mut |shape, strategy| {
            added = shape.add_sub_shape_for(child.clone(), index, strategy)?;
            shape.sub_shape_bounds(added)
        })?;
        Ok(added)
    }

    /// Gives a mutable compound's child a new position, a new rotation, or both.
    pub fn modify_sub_shape(
        &mut self,
        index: usize,
        position: Option<Vec3>,
        rotation: Option<Quat>,
    ) -> Result<(), Error> {
        self.edit_shape(&mut |shape, _| {
            let before = shape.sub_shape_bounds(index)?;
            shape.modify_sub_shape(index, position, rotation)?;
            Ok(before.union(&shape.sub_shape_bounds(index)?))
        })
    }

    /// Removes a mutable compound's child, and returns its descriptor. Higher indices shift down by one.
    pub fn remove_sub_shape(&mut self, index: usize) -> Result<ShapeDesc, Error> {
        let removed = self.record().shape.sub_shape_desc(index)?.clone();
        self.edit_shape(&mut |shape, _| {
            let bounds = shape.sub_shape_bounds(index)?;
            shape.remove_sub_shape(index).map(|_| bounds)
        })?;
        Ok(removed)
    }

    /// Replaces the region of a heightfield's samples that starts at `[column, row]` and has `[columns, rows]` of them.
    pub fn set_heights(&mut self, start: [u32; 2], size: [u32; 2], heights: &[f32]) -> Result<(), Error> {
        self.edit_shape(&mut |shape, _| shape.set_heights(start, size, heights))
    }

    /// Makes a heightfield's quad at `[column, row]` a hole, or fills it again.
    pub fn set_hole(&mut self, quad: [u32; 2], is_hole: bool) -> Result<(), Error> {
        self.edit_shape(&mut |shape, _| shape.set_hole(quad, is_hole))
    }

    /// Gives a heightfield's quad at `[column, row]` one of its materials, or none.
    pub fn set_material_index(&mut self, quad: [u32; 2], index: Option<u8>) -> Result<(), Error> {
        self.edit_shape(&mut |shape, _| shape.set_material_index(quad, index))
    }

    fn edit_shape(&mut self, edit: Edit<'_>) -> Result<(), Error> {
        let (old, slot) = (self.record(), self.slot);
        let (body, fit) = (old.body, self.world.state.fit_of(old.body));
        let (mut shape, mut fitted) = (old.shape.clone(), old.fitted.clone());
        let mut region = Some(edit(&mut shape, None)?);
        if shape.ptr_eq(&old.shape) {
            return Ok(());
        }
        // Fitting the whole shape again would cost n, and renumber the parts that contacts are known by.
        if fitted.ptr_eq(&old.shape) && (fit.strategy.is_none() || shape.is_all_convex()) {
            fitted = shape.clone();
        } else {
            match edit(&mut fitted, fit.strategy) {
                // A sheared heightfield has become a mesh.
                Err(error) if error.kind() == ShapeErrorKind::WrongType => {
                    (fitted, region) = (Fitter::default().fit(&shape, old.setup.rotation, fit)?, None);
                }
                changed => region = Some(changed?),
            }
        }

        let state = &mut self.world.state;
        state.collect_events();
        state.update_mass_after(body, |state| {
            let record = &mut state.colliders[slot];
            (record.shape, record.fitted) = (shape, fitted.clone());
        });
        if state.is_collider_active(slot) {
            state.sim.edit_region(slot, |shape| (*shape = fitted, region));
        }
        self.world.warn_of_shape(slot);
        Ok(())
    }
}

fn no_collider() -> Error {
    Error::invalid("colliders", "the body has none, so it has no shape to edit")
}

macro_rules! through_first_collider {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[doc = concat!("[`ColliderMut::", stringify!($name), "`] on its first collider.")]
        pub fn $name(&mut self, $($argument: $type),*) -> Result<$result, Error> {
            let slot = *self.world.state.bodies[self.slot].colliders.first().ok_or_else(no_collider)?;
            ColliderMut { world: self.world, slot }.$name($($argument),*)
        }
    )*};
}

impl BodyMut<'_> {
    through_first_collider! {
        add_sub_shape(child: ShapeDesc, index: Option<usize>) -> usize;
        modify_sub_shape(index: usize, position: Option<Vec3>, rotation: Option<Quat>) -> ();
        remove_sub_shape(index: usize) -> ShapeDesc;
        split_sub_shapes(indices: &[usize], kind: BodyKind) -> BodyHandle;
        set_heights(start: [u32; 2], size: [u32; 2], heights: &[f32]) -> ();
        set_hole(quad: [u32; 2], is_hole: bool) -> ();
        set_material_index(quad: [u32; 2], index: Option<u8>) -> ();
    }
}

impl<'a> BodyRef<'a> {
    /// Its first collider's shape, without the body's scale.
    pub fn shape(&self) -> Option<&'a Shape> {
        let state = self.state;
        state.bodies[self.slot].colliders.first().map(|&collider| &state.colliders[collider].shape)
    }

    /// Whether its first collider's children can be edited.
    pub fn is_mutable_compound(&self) -> bool {
        self.shape().is_some_and(Shape::is_mutable_compound)
    }

    /// [`Shape::sub_shape_count`] of its first collider.
    pub fn sub_shape_count(&self) -> Result<usize, Error> {
        Ok(self.shape().ok_or_else(no_collider)?.sub_shape_count()?)
    }

    /// [`Shape::sub_shape_transform`] of its first collider.
    pub fn sub_shape_transform(&self, index: usize) -> Result<Pose, Error> {
        Ok(self.shape().ok_or_else(no_collider)?.sub_shape_transform(index)?)
    }
}

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use glam::Mat3;

use crate::shape::ShapeData;
use crate::{Shape, ShapeDesc, ShapeError};

/// Lets equal descriptors share one built shape. It keeps no shape alive: each is freed with its last other owner.
///
/// ```
/// # use drystone_shapes as drystone;
/// use drystone::{ShapeCache, ShapeDesc};
///
/// let mut cache = ShapeCache::new();
/// let ball = cache.get(&ShapeDesc::sphere(0.5))?;
/// assert!(ball.ptr_eq(&cache.get(&ShapeDesc::sphere(0.5))?));
/// drop(ball);
/// assert!(cache.is_empty());
/// # Ok::<(), drystone_shapes::ShapeError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ShapeCache {
    shapes: HashMap<u64, Weak<ShapeData>>,
    /// Each original and its deformed copy, by the original's address and the matrix. The weak reference keeps that
    /// address from being used again, and makes an edit of the original move it to another.
    deformed: HashMap<(usize, [u32; 9]), [Weak<ShapeData>; 2]>,
    /// The entries of freed shapes are swept out when the tables reach this size.
    sweep_at: usize,
}

impl ShapeCache {
    /// An empty cache.
    pub fn new() -> Self {
        Self::default()
    }

    /// The shape of a descriptor, which is built unless an equal one's is still in use.
    pub fn get(&mut self, desc: &ShapeDesc) -> Result<Shape, ShapeError> {
        let key = desc.key();
        let known = self.shapes.get(&key).and_then(Weak::upgrade).map(Shape);
        if let Some(shape) = known.filter(|shape| shape.desc() == *desc) {
            return Ok(shape);
        }
        let shape = desc.build()?;
        self.sweep();
        self.shapes.insert(key, Arc::downgrade(&shape.0));
        Ok(shape)
    }

    /// The result of [`Shape::deformed`], which is built unless that of the same shape and matrix is still in use.
    pub fn deformed(&mut self, shape: &Shape, matrix: Mat3) -> Result<Shape, ShapeError> {
        let key = (shape.address(), matrix.to_cols_array().map(f32::to_bits));
        if let Some(known) = self.deformed.get(&key).and_then(|[_, copy]| copy.upgrade()) {
            return Ok(Shape(known));
        }
        let copy = shape.deformed(matrix)?;
        self.sweep();
        self.deformed.insert(key, [shape, &copy].map(|shape| Arc::downgrade(&shape.0)));
        Ok(copy)
    }

    fn sweep(&mut self) {
        if self.shapes.len() + self.deformed.len() >= self.sweep_at {
            self.shapes.retain(|_, shape| shape.strong_count() > 0);
            self.deformed.retain(|_, [_, copy]| copy.strong_count() > 0);
            self.sweep_at = 2 * (self.shapes.len() + self.deformed.len()) + 16;
            self.shapes.shrink_to(self.sweep_at);
            self.deformed.shrink_to(self.sweep_at);
        }
    }

    /// The number of the shapes from [`get`](Self::get) that are still in use.
    pub fn len(&self) -> usize {
        self.shapes.values().filter(|shape| shape.strong_count() > 0).count()
    }

    /// Whether none of those shapes is in use.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

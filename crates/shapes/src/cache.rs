use std::collections::HashMap;
use std::sync::{Arc, Weak};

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
    /// The entries of freed shapes are swept out when the table reaches this size.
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
        if self.shapes.len() >= self.sweep_at {
            self.shapes.retain(|_, shape| shape.strong_count() > 0);
            self.sweep_at = 2 * self.shapes.len() + 16;
            self.shapes.shrink_to(self.sweep_at);
        }
        self.shapes.insert(key, Arc::downgrade(&shape.0));
        Ok(shape)
    }

    /// The number of its shapes that are still in use.
    pub fn len(&self) -> usize {
        self.shapes.values().filter(|shape| shape.strong_count() > 0).count()
    }

    /// Whether none of its shapes is in use.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

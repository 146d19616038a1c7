//! From a shape as it was authored to the one that a body collides with.

use std::collections::{BTreeMap, BTreeSet};

use drystone_geom::{Pose, math};
use drystone_shapes::{DynamicMeshStrategy, Shape, ShapeError};
use glam::{Mat3, Quat, Vec3};

use crate::tolerances::SHEAR_ROUNDING;
use crate::{BodyDesc, BodyKind, Settings};

/// What a body does to its colliders' shapes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Fit {
    scale: Vec3,
    /// None unless the body is dynamic.
    pub(super) strategy: Option<DynamicMeshStrategy>,
}

impl Fit {
    pub fn new(body: &BodyDesc, scale: Vec3, settings: &Settings) -> Self {
        let strategy = body.dynamic_mesh_strategy.unwrap_or(settings.dynamic_mesh_strategy);
        Self { scale, strategy: (body.kind == BodyKind::Dynamic).then_some(strategy) }
    }

    /// The scale as a collider with this rotation sees it.
    pub fn stretch(&self, rotation: Quat) -> Mat3 {
        let size = self.scale.abs();
        if size.min_element() == size.max_element() || rotation == Quat::IDENTITY {
            return Mat3::from_diagonal(self.scale);
        }
        let axes = math::rotation_matrix(rotation);
        Mat3::from_diagonal(self.scale.signum()) * axes.transpose() * Mat3::from_diagonal(size) * axes
    }
}

/// Where a collider is in a scaled body. A mirror reflects its rotation too.
pub(super) fn fitted_pose(position: Vec3, rotation: Quat, scale: Vec3) -> Pose {
    let signs = scale.signum();
    let axis = rotation.xyz() * signs * signs.element_product();
    Pose::new(position * scale, Quat::from_xyzw(axis.x, axis.y, axis.z, rotation.w))
}

/// Fits shapes, and does each once for all the colliders of one call. Addresses only find a shape again, and the
/// shapes are held so that none is reused.
#[derive(Default)]
pub(crate) struct Fitter {
    stretched: BTreeMap<(usize, [u32; 9]), [Shape; 2]>,
    warned_of: BTreeSet<usize>,
}

impl Fitter {
    pub fn fit(&mut self, shape: &Shape, rotation: Quat, fit: Fit) -> Result<Shape, ShapeError> {
        // The dynamic form comes first because the shape remembers it, so that all scales share one decomposition.
        let shape = fit.strategy.map_or_else(|| Ok(shape.clone()), |strategy| shape.for_dynamic_body(strategy))?;
        if fit.scale == Vec3::ONE {
            return Ok(shape);
        }
        let stretch = fit.stretch(rotation);
        let key = (shape.address(), stretch.to_cols_array().map(f32::to_bits));
        if let Some([_, stretched]) = self.stretched.get(&key) {
            return Ok(stretched.clone());
        }
        let scale = Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
        let is_sheared = !stretch.abs_diff_eq(Mat3::from_diagonal(scale), SHEAR_ROUNDING * scale.abs().max_element());
        let stretched = if is_sheared { shape.deformed(stretch)? } else { shape.scaled(scale)? };
        self.stretched.insert(key, [shape, stretched.clone()]);
        Ok(stretched)
    }

    /// Whether the shape, which the caller keeps, has warnings that have not come up yet.
    pub fn is_first_with_warnings(&mut self, fitted: &Shape) -> bool {
        !fitted.warnings().is_empty() && self.warned_of.insert(fitted.address())
    }
}

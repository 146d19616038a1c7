//! Round colliders that are fitted around the geometry at each instance's own scale.

use std::collections::BTreeMap;

use drystone_shapes::{DescribeOptions, Geometry, Shape, ShapeCache, ShapeError, ShapeType};
use glam::{Mat3, Vec3};

use crate::Error;

drystone_shapes::json_object! {
    #[json(expecting = "a fitted shape", default = Self { shape_type: ShapeType::Sphere, geometry: Geometry::sphere(1.0) })]
    /// A round type of shape, and the geometry that it is fitted around. A set keeps it, since its scale may change.
    #[derive(Clone, Debug, PartialEq)]
    pub(crate) struct Shorthand {
        #[serde(rename = "type")]
        #[json(required)]
        pub shape_type: ShapeType,
        #[json(required)]
        pub geometry: Geometry,
    }
}

/// Fits a shorthand once for each scale.
pub(super) struct ShorthandFitter<'a> {
    shorthand: &'a Shorthand,
    /// The geometry as a mesh, once a scale has needed it.
    mesh: Option<Geometry>,
    by_scale: BTreeMap<[u32; 3], Shape>,
}

impl<'a> ShorthandFitter<'a> {
    pub fn new(shorthand: &'a Shorthand) -> Self {
        Self { shorthand, mesh: None, by_scale: BTreeMap::new() }
    }

    /// The shape for a body of this scale. The body will scale it, so a fit around the scaled geometry is given with the
    /// inverse scale, and the two cancel.
    pub fn shape(&mut self, scale: Vec3, cache: &mut ShapeCache) -> Result<Shape, Error> {
        let options = DescribeOptions::new().shape_type(self.shorthand.shape_type);
        let size = if options.fits_after(Mat3::from_diagonal(scale)) { scale.abs() } else { Vec3::ONE };
        let key = size.to_array().map(f32::to_bits);
        if let Some(known) = self.by_scale.get(&key) {
            return Ok(known.clone());
        }
        let geometry = &self.shorthand.geometry;
        let mut fit = || -> Result<Option<Shape>, ShapeError> {
            if size == Vec3::ONE {
                return geometry.describe(&options)?.map(|desc| cache.get(&desc)).transpose();
            }
            let mesh = self.mesh.take().map_or_else(|| geometry.mesh().map(Geometry::Mesh), Ok)?;
            let fitted = self.mesh.insert(mesh).describe_stretched(&options, Mat3::from_diagonal(size))?;
            cache.get(&fitted.scaled(size.recip())).map(Some)
        };
        let shape = fit().map_err(|cause| Error::from(cause).within("geometry"))?;
        let shape = shape.ok_or_else(|| Error::invalid("geometry", "gives no shape"))?;
        Ok(self.by_scale.entry(key).or_insert(shape).clone())
    }
}

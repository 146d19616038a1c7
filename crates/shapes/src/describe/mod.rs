//! From what is drawn to the descriptor of a shape.

mod fit;
mod grid;
mod node;
mod stretched;
mod table;

pub use node::GeometryNode;

use crate::{Geometry, ShapeDesc, ShapeError, ShapeType, check};

/// What becomes of geometry that no simple shape matches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "camelCase"))]
#[non_exhaustive]
pub enum MeshRule {
    /// A hull under a rigid body, and the exact mesh for scenery, so that a room stays hollow.
    #[default]
    Auto,
    /// Its convex hull.
    Hull,
    /// Its triangles.
    Mesh,
    /// No shape.
    Skip,
}

/// How geometry is described.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DescribeOptions {
    /// The type that every mesh becomes, whatever it is. A convex type is fitted around its vertices, at the centre of
    /// its bounds and along Y. A compound type wraps the parts. A decorator or a plane is an error.
    pub shape_type: Option<ShapeType>,
    /// For lathes and extrusions.
    pub procedural: MeshRule,
    /// For imported and custom meshes.
    pub imported: MeshRule,
    /// Whether the shape is for scenery, and not for a rigid body.
    pub scenery: bool,
    /// Whether a root node's own scale goes into the shape. Otherwise it is left for the body.
    pub apply_object_scale: bool,
    /// Rounds the edges of boxes, cylinders and hulls, in metres.
    pub convex_radius: f32,
    /// The block size of heightfields.
    pub block_size: Option<u32>,
}

impl DescribeOptions {
    /// The defaults, for a rigid body.
    pub fn new() -> Self {
        Self::default()
    }

    /// Forces a type.
    #[must_use]
    pub fn shape_type(self, shape_type: ShapeType) -> Self {
        Self { shape_type: Some(shape_type), ..self }
    }

    /// Sets the rule for lathes and extrusions.
    #[must_use]
    pub fn procedural(self, procedural: MeshRule) -> Self {
        Self { procedural, ..self }
    }

    /// Sets the rule for imported and custom meshes.
    #[must_use]
    pub fn imported(self, imported: MeshRule) -> Self {
        Self { imported, ..self }
    }

    /// Sets whether the shape is for scenery.
    #[must_use]
    pub fn scenery(self, scenery: bool) -> Self {
        Self { scenery, ..self }
    }

    /// Sets whether a root node's own scale goes into the shape.
    #[must_use]
    pub fn apply_object_scale(self, apply_object_scale: bool) -> Self {
        Self { apply_object_scale, ..self }
    }

    /// Sets the radius that edges are rounded to.
    #[must_use]
    pub fn convex_radius(self, convex_radius: f32) -> Self {
        Self { convex_radius, ..self }
    }

    /// Sets the block size of heightfields.
    #[must_use]
    pub fn block_size(self, block_size: u32) -> Self {
        Self { block_size: Some(block_size), ..self }
    }

    fn validate(&self) -> Result<(), ShapeError> {
        check::not_negative("convexRadius", self.convex_radius)?;
        match self.shape_type {
            Some(forced @ (ShapeType::Plane | ShapeType::Scaled | ShapeType::OffsetCenterOfMass)) => {
                Err(ShapeError::invalid("shapeType", format!("geometry cannot be made into a {forced}")))
            }
            _ => Ok(()),
        }
    }

    /// One geometry's descriptor, which may have a position.
    fn part(&self, geometry: &Geometry) -> Result<Option<ShapeDesc>, ShapeError> {
        geometry.validate()?;
        let part = match self.shape_type {
            None | Some(ShapeType::StaticCompound | ShapeType::MutableCompound) => table::describe(geometry, self)?,
            Some(forced) => Some(fit::describe(geometry, forced, self)?),
        };
        Ok(part.map(|part| part.convex_radius(self.convex_radius)))
    }

    /// The one descriptor for some placed parts.
    fn whole(&self, parts: Vec<ShapeDesc>) -> Option<ShapeDesc> {
        match (self.shape_type, &parts[..]) {
            (Some(ShapeType::MutableCompound), _) => Some(ShapeDesc::mutable_compound(parts)),
            (_, []) => None,
            // A root's own place is ignored, so a part that is away from the origin needs a compound to hold it there.
            (forced, [only])
                if forced != Some(ShapeType::StaticCompound)
                    && only.position == glam::Vec3::ZERO
                    && only.rotation == glam::Quat::IDENTITY =>
            {
                Some(only.clone())
            }
            _ => Some(ShapeDesc::static_compound(parts)),
        }
    }
}

impl Geometry {
    /// The descriptor of the shape that stands for it, or `None` if its rule is [`MeshRule::Skip`].
    ///
    /// ```
    /// # use drystone_shapes as drystone;
    /// use drystone::{DescribeOptions, Geometry, ShapeDesc, ShapeType};
    ///
    /// let barrel = Geometry::cylinder(0.5, 2.0);
    /// assert_eq!(barrel.describe(&DescribeOptions::new())?, Some(ShapeDesc::cylinder(0.5, 2.0)));
    /// let boxed = barrel.describe(&DescribeOptions::new().shape_type(ShapeType::Box))?;
    /// assert_eq!(boxed, Some(ShapeDesc::cuboid([1.0, 2.0, 1.0])));
    /// # Ok::<(), drystone_shapes::ShapeError>(())
    /// ```
    pub fn describe(&self, options: &DescribeOptions) -> Result<Option<ShapeDesc>, ShapeError> {
        options.validate()?;
        Ok(options.whole(options.part(self)?.into_iter().collect()))
    }
}

use std::sync::Arc;

use glam::Vec3;

/// A grid of heights, centred on the origin. Columns run along x and rows along z.
///
/// The quad whose first corner is the sample at `column` and `row` has the index `row * (columns - 1) + column`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeightfieldDesc {
    /// The samples, row after row.
    pub heights: Arc<[f32]>,
    /// The numbers of columns and rows, each at least 2.
    pub sample_count: [u32; 2],
    /// The spacing along x, the multiplier of the heights, and the spacing along z.
    pub scale: Vec3,
    /// If given, each side must be a multiple of this and at least twice it. It does not change the simulation.
    pub block_size: Option<u32>,
    /// Up to 256 materials. If there is only one, and no indices, every quad has it.
    pub materials: Arc<[HeightfieldMaterial]>,
    /// Each quad's index into `materials`, or `None` for the collider's own surface. It may be empty.
    pub material_indices: Arc<[Option<u8>]>,
    /// The indices of the quads that are left out.
    pub holes: Arc<[u32]>,
}

impl HeightfieldDesc {
    /// A field of `[columns, rows]` samples, a metre apart.
    pub fn new(heights: impl Into<Arc<[f32]>>, sample_count: [u32; 2]) -> Self {
        Self {
            heights: heights.into(),
            sample_count,
            scale: Vec3::ONE,
            block_size: None,
            materials: Arc::default(),
            material_indices: Arc::default(),
            holes: Arc::default(),
        }
    }

    /// Sets the spacing along x, the multiplier of the heights, and the spacing along z.
    #[must_use]
    pub fn scale(self, scale: impl Into<Vec3>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    /// Sets the number that each side must be a multiple of.
    #[must_use]
    pub fn block_size(self, block_size: u32) -> Self {
        Self { block_size: Some(block_size), ..self }
    }

    /// Sets the materials.
    #[must_use]
    pub fn materials(self, materials: impl IntoIterator<Item = HeightfieldMaterial>) -> Self {
        Self { materials: materials.into_iter().collect(), ..self }
    }

    /// Sets each quad's material, as `u8` or `Option<u8>`.
    #[must_use]
    pub fn material_indices(self, indices: impl IntoIterator<Item = impl Into<Option<u8>>>) -> Self {
        Self { material_indices: indices.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets the quads that are left out.
    #[must_use]
    pub fn holes(self, quads: impl IntoIterator<Item = u32>) -> Self {
        Self { holes: quads.into_iter().collect(), ..self }
    }
}

crate::json_object! {
    #[json(expecting = "a material", default = Self::default())]
    /// The surface of some of a heightfield's quads or a mesh's triangles.
    /// A value that it leaves out is the collider's.
    #[derive(Clone, Debug, Default, PartialEq)]
    #[non_exhaustive]
    pub struct HeightfieldMaterial {
        /// For the user.
        pub name: Option<String>,
        /// The coefficient of friction, 0 or more.
        pub friction: Option<f32> as crate::json::Flat,
        /// The coefficient of restitution, 0 or more.
        pub restitution: Option<f32> as crate::json::Flat,
    }
}

/// The material of a mesh or a heightfield. Both take the same type.
pub type SurfaceMaterial = HeightfieldMaterial;

impl HeightfieldMaterial {
    /// A material that has only a name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    /// Sets the friction.
    #[must_use]
    pub fn friction(self, friction: f32) -> Self {
        Self { friction: Some(friction), ..self }
    }

    /// Sets the restitution.
    #[must_use]
    pub fn restitution(self, restitution: f32) -> Self {
        Self { restitution: Some(restitution), ..self }
    }
}

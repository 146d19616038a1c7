//! Reading the materials of a shape's meshes and heightfields.

use super::{Shape, SubShape};
use crate::SurfaceMaterial;
use crate::compound::Leaf;

impl Shape {
    /// The material that a hit or a contact reports, from its `sub_shape` and its `material` index.
    ///
    /// Where one child of a compound holds several meshes, their user data tells them apart.
    ///
    /// ```
    /// # use drystone_shapes as drystone;
    /// use drystone::{ShapeDesc, SubShape, SurfaceMaterial};
    ///
    /// let rink = ShapeDesc::triangles([[0.0, 0.0, 0.0], [0.0, 0.0, 9.0], [9.0, 0.0, 0.0]]);
    /// let rink = rink.materials([SurfaceMaterial::new("ice")]).build()?;
    /// assert_eq!(rink.material(SubShape::default(), 0), Some(&SurfaceMaterial::new("ice")));
    /// # Ok::<(), drystone_shapes::ShapeError>(())
    /// ```
    pub fn material(&self, sub_shape: SubShape, index: u8) -> Option<&SurfaceMaterial> {
        let is_named = |key: &u32| self.part(*key).is_some_and(|part| part.user_data == sub_shape.user_data);
        self.keys_of_child(sub_shape.index).filter(is_named).find_map(|key| self.part_material(key, index))
    }

    /// A material of the heightfield or the mesh that is the part with this key.
    #[doc(hidden)]
    pub fn part_material(&self, key: u32, index: u8) -> Option<&SurfaceMaterial> {
        self.part(key)?.materials.as_ref()?.get(usize::from(index))
    }

    /// The material index of a triangle of the part with this key.
    #[doc(hidden)]
    pub fn triangle_material(&self, key: u32, triangle: u32) -> Option<u8> {
        match &self.part(key)?.leaf {
            Leaf::Mesh(mesh) => mesh.material(triangle),
            Leaf::Heightfield(field) => field.material(triangle / 2),
            Leaf::Convex(_) | Leaf::Plane => None,
        }
    }
}

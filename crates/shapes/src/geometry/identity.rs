use smallvec::{SmallVec, smallvec};

use super::Geometry;

/// Tells geometry from other geometry without reading its arrays: its type, the bits of its parameters, and the
/// addresses of its arrays. Clones have the same one. Keep a clone beside it, or an address may be used again.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct GeometryIdentity {
    variant: u8,
    words: SmallVec<[usize; 3]>,
}

impl GeometryIdentity {
    /// The identity of some geometry.
    pub fn of(geometry: &Geometry) -> Self {
        let bits = |numbers: &[f32]| numbers.iter().map(|number| number.to_bits() as usize).collect();
        let (variant, words) = match *geometry {
            Geometry::Box { size } => (0, bits(&size.to_array())),
            Geometry::Sphere { radius } => (1, bits(&[radius])),
            Geometry::Capsule { radius, height } => (2, bits(&[radius, height])),
            Geometry::Cylinder { height, top_radius, bottom_radius } => (3, bits(&[height, top_radius, bottom_radius])),
            Geometry::Tetrahedron { radius } => (4, bits(&[radius])),
            Geometry::Octahedron { radius } => (5, bits(&[radius])),
            Geometry::Icosahedron { radius } => (6, bits(&[radius])),
            Geometry::Dodecahedron { radius } => (7, bits(&[radius])),
            Geometry::Plane { size } => (8, bits(&size.to_array())),
            Geometry::Circle { radius } => (9, bits(&[radius])),
            Geometry::Ring { inner_radius, outer_radius } => (10, bits(&[inner_radius, outer_radius])),
            Geometry::Triangle { vertices } => (11, bits(bytemuck::cast_slice(&vertices))),
            Geometry::Torus { radius, tube_radius } => (12, bits(&[radius, tube_radius])),
            Geometry::Lathe { ref profile, segments } => (13, smallvec![profile.as_ptr().addr(), segments as usize]),
            Geometry::Extrusion { ref outline, ref holes, depth } => {
                (14, smallvec![outline.as_ptr().addr(), holes.as_ptr().addr(), depth.to_bits() as usize])
            }
            Geometry::Mesh(ref mesh) => (15, smallvec![mesh.vertices.as_ptr().addr(), mesh.indices.as_ptr().addr()]),
        };
        Self { variant, words }
    }
}

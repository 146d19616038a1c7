//! The edges worth drawing of a shape's mesh.

use drystone_shapes::MeshData;
use glam::Vec3;

/// Faces whose normals are this close, as a cosine, are one flat face.
const FLAT: f32 = 0.999_999;
/// Up to this angle, about 12°, an edge is taken to lie within a curved surface.
const SMOOTH: f32 = 0.978;
/// An edge lies in a coordinate plane if it is within this share of the shape's size of it.
const IN_PLANE: f32 = 1e-5;

/// Borders and creases. Of a round shape's many gentle creases, only those on its three middle planes are kept;
/// `is_round` says whether gentle creases are that, and not the folds of terrain or of a hull.
pub(super) fn outline(mesh: &MeshData, is_round: bool) -> Vec<[Vec3; 2]> {
    let mut edges = Vec::with_capacity(3 * mesh.indices.len());
    for (&[a, b, c], corners) in mesh.indices.iter().zip(mesh.triangles()) {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or_zero();
        edges.extend([[a, b], [b, c], [c, a]].map(|[from, to]| ([from.min(to), from.max(to)], normal)));
    }
    edges.sort_by_key(|edge| edge.0);

    let tolerance = IN_PLANE * mesh.bounds().size().max_element();
    let drawn = |uses: &[([u32; 2], Vec3)]| {
        let ends = uses[0].0.map(|end| mesh.vertices[end as usize]);
        let bend = if let [one, other] = uses { one.1.dot(other.1) } else { -1.0 };
        let is_central = || ends[0].abs().max(ends[1].abs()).min_element() <= tolerance;
        (bend < FLAT && (!is_round || bend < SMOOTH || is_central())).then_some(ends)
    };
    edges.chunk_by(|one, other| one.0 == other.0).filter_map(drawn).collect()
}

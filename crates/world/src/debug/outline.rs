//! The edges worth drawing of a shape's mesh.

use crate::tolerances::{FLAT_FACE_COSINE, IN_PLANE_FRACTION, SMOOTH_EDGE_COSINE};
use drystone_shapes::MeshData;
use glam::Vec3;

/// Borders and creases. Of a round shape's many gentle creases, only those on its three middle planes are kept;
/// `is_round` says whether gentle creases are that, and not the folds of terrain or of a hull.
pub(super) fn outline(mesh: &MeshData, is_round: bool) -> Vec<[Vec3; 2]> {
    let mut edges = Vec::with_capacity(3 * mesh.indices.len());
    for (&[a, b, c], corners) in mesh.indices.iter().zip(mesh.triangles()) {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or_zero();
        edges.extend([[a, b], [b, c], [c, a]].map(|[from, to]| ([from.min(to), from.max(to)], normal)));
    }
    edges.sort_by_key(|edge| edge.0);

    let tolerance = IN_PLANE_FRACTION * mesh.bounds().size().max_element();
    let drawn = |uses: &[([u32; 2], Vec3)]| {
        let ends = uses[0].0.map(|end| mesh.vertices[end as usize]);
        let bend = if let [one, other] = uses { one.1.dot(other.1) } else { -1.0 };
        let is_central = || ends[0].abs().max(ends[1].abs()).min_element() <= tolerance;
        (bend < FLAT_FACE_COSINE && (!is_round || bend < SMOOTH_EDGE_COSINE || is_central())).then_some(ends)
    };
    edges.chunk_by(|one, other| one.0 == other.0).filter_map(drawn).collect()
}

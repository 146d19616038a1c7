//! Removes duplicate triangles, and classifies each edge as open, convex, flat or concave. Only open and convex edges
//! are *active*: contacts on the others would be ghost collisions.

use glam::Vec3;

use crate::EdgeKind;

/// An edge shared by more triangles than this counts as open.
const MOST_NEIGHBOURS: usize = 16;

/// A triangle of welded vertices.
#[derive(Clone, Copy)]
pub(super) struct WeldedTriangle {
    pub(super) corners: [u32; 3],
    pub(super) id: u32,
    pub(super) normal: Vec3,
}

/// Calls `visit` with each set of entries that share a vertex and a key, in rising order. An entry is a vertex, a
/// key and a value.
fn for_each_group<K: Ord + Copy + Default>(
    vertex_count: usize,
    entries: impl Iterator<Item = (u32, K, u32)> + Clone,
    mut visit: impl FnMut(&[(K, u32)]),
) {
    let mut ends = vec![0u32; vertex_count + 1];
    entries.clone().for_each(|(vertex, ..)| ends[vertex as usize + 1] += 1);
    for vertex in 0..vertex_count {
        ends[vertex + 1] += ends[vertex];
    }
    let mut sorted = vec![(K::default(), 0); ends[vertex_count] as usize];
    entries.for_each(|(vertex, key, value)| {
        sorted[ends[vertex as usize] as usize] = (key, value);
        ends[vertex as usize] += 1;
    });
    let mut start = 0;
    for &end in &ends[..vertex_count] {
        let around = &mut sorted[start..end as usize];
        around.sort_unstable();
        around.chunk_by(|a, b| a.0 == b.0).for_each(&mut visit);
        start = end as usize;
    }
}

/// Keeps the first of the faces that have the same corners and the same solid sides.
pub(super) fn drop_duplicates(faces: &mut Vec<WeldedTriangle>, vertex_count: usize, double_sided: bool) {
    let entries = faces.iter().zip(0..).map(|(face, index)| {
        let [a, b, c] = face.corners;
        let [first, b, c] = [[a, b, c], [b, c, a], [c, a, b]].into_iter().min().unwrap_or_default();
        (first, if double_sided && c < b { [c, b] } else { [b, c] }, index)
    });
    let mut kept = vec![false; faces.len()];
    for_each_group(vertex_count, entries, |same| kept[same[0].1 as usize] = true);
    let mut kept = kept.into_iter();
    faces.retain(|_| kept.next() == Some(true));
}

pub(super) fn edge_kinds(faces: &[WeldedTriangle], points: &[Vec3], double_sided: bool) -> Vec<[EdgeKind; 3]> {
    // An edge's number is three times its triangle's index, plus the index of the corner that it starts at.
    let corner = |edge: u32, step: u32| faces[edge as usize / 3].corners[((edge + step) % 3) as usize];
    let entries = (0..3 * faces.len() as u32).map(|edge| {
        let (from, to) = (corner(edge, 0), corner(edge, 1));
        (from.min(to), from.max(to), edge)
    });
    let mut kinds = vec![[EdgeKind::Open; 3]; faces.len()];
    for_each_group(points.len(), entries, |shared| {
        for &(_, edge) in shared.iter().filter(|_| shared.len() <= MOST_NEIGHBOURS) {
            let along = points[corner(edge, 1) as usize] - points[corner(edge, 0) as usize];
            let kind_beside = |&(_, other): &(u32, u32)| {
                let same_way = corner(other, 0) == corner(edge, 0);
                let normal = faces[other as usize / 3].normal * if same_way { -1.0 } else { 1.0 };
                // A face with the same third corner is this one, or its back.
                let continues = corner(other, 2) != corner(edge, 2) && (double_sided || !same_way);
                continues.then(|| EdgeKind::between(faces[edge as usize / 3].normal, normal, along))
            };
            let neighbours = shared.iter().filter_map(kind_beside);
            kinds[edge as usize / 3][edge as usize % 3] = if double_sided && shared.len() > 2 {
                // The two sides have different neighbours, so only what holds for both can be said.
                neighbours.into_iter().find(|&kind| kind == EdgeKind::Flat).unwrap_or_default()
            } else {
                // The neighbour that bends forward most hides the others.
                neighbours.max_by_key(|&kind| kind as u8).unwrap_or_default()
            };
        }
    });
    kinds
}

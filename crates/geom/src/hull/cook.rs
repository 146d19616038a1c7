//! A hull in a cooked shape. Its edges and its adjacency are worked out from its faces as it is read.
//!
//! ```text
//! hull = list of vertices | list of the faces' normals | number of each face's corners | all those corners
//!      | list of the faces' diagonals | tolerance
//! ```

use std::collections::BTreeMap;

use glam::Vec3;

use super::merge::Polygons;
use super::{Hull, HullEdge};
use crate::InvalidStructure;
use crate::bvh::ensure;
use crate::cook::{ByteReader, ByteWriter};
use crate::tolerances::{COORDINATE_LIMIT, MAX_HULL_TOLERANCE, MIN_HULL_TOLERANCE};

const CLOSED: &str = "a hull is a closed, convex surface";

impl Hull {
    #[doc(hidden)]
    pub fn write_cooked(&self, out: &mut ByteWriter) {
        out.list(&self.vertices);
        out.count(self.planes.len());
        self.planes.iter().for_each(|plane| out.value(plane.normal));
        self.face_starts.windows(2).for_each(|ends| out.value(ends[1] - ends[0]));
        out.values(&self.face_vertices);
        out.list(&self.diagonals);
        out.value(self.tolerance);
    }

    /// Reads a hull, and checks all that [`validate`](Self::validate) does.
    #[doc(hidden)]
    pub fn read_cooked(input: &mut ByteReader<'_>) -> Result<Self, InvalidStructure> {
        let vertices: Vec<Vec3> = input.list()?.collect();
        let normals: Vec<Vec3> = input.list()?.collect();
        let (mut face_starts, mut corner_count) = (vec![0], 0_u32);
        for corners in input.values::<u32>(normals.len())? {
            ensure(corners >= 3, CLOSED)?;
            corner_count = corner_count.saturating_add(corners);
            face_starts.push(corner_count);
        }
        let face_vertices: Vec<u32> = input.values(corner_count as usize)?.collect();
        let diagonals: Vec<[u32; 2]> = input.list()?.collect();
        let tolerance: f32 = input.value()?;

        let in_range = |vertex: &Vec3| vertex.abs().cmple(Vec3::splat(COORDINATE_LIMIT)).all();
        ensure(vertices.len() >= 4 && vertices.iter().all(in_range), "a hull has four vertices, all in range")?;
        let exists = |&index: &u32| (index as usize) < vertices.len();
        ensure(face_vertices.iter().chain(diagonals.as_flattened()).all(exists), "a hull's corners are its vertices")?;
        ensure(diagonals.len() <= 2 * face_vertices.len() && diagonals.is_sorted(), "diagonals are few and sorted")?;
        let (edges, face_edges) = pair_sides(&face_starts, &face_vertices)?;
        let has_length = |edge: &HullEdge| vertices[edge.vertices[0] as usize] != vertices[edge.vertices[1] as usize];
        ensure(edges.iter().all(has_length), "a hull's edges have a length")?;

        let hull =
            Polygons { vertices, normals, edges, face_starts, face_vertices, face_edges, diagonals, tolerance }.hull();
        // The tolerance is the slack of `validate`. It was set by the extent of the points, which is nearly the hull's.
        let share = f64::from(tolerance / hull.bounds.size().max_element());
        ensure((0.5 * MIN_HULL_TOLERANCE..2.0 * MAX_HULL_TOLERANCE).contains(&share), "a hull's tolerance fits it")?;
        ensure(hull.validate().is_ok() && hull.moments().volume > 0.0, CLOSED)?;
        Ok(hull)
    }
}

/// Joins each side of a face with the side of another that runs back along it. Gives the edges in the order in which
/// the faces first reach them, as building does, and each side's edge.
fn pair_sides(face_starts: &[u32], face_vertices: &[u32]) -> Result<(Vec<HullEdge>, Vec<u32>), InvalidStructure> {
    let (mut edges, mut face_edges) = (Vec::<HullEdge>::with_capacity(face_vertices.len() / 2), Vec::new());
    let mut unpaired = BTreeMap::new();
    for (ends, face) in face_starts.windows(2).zip(0..) {
        let corners = &face_vertices[ends[0] as usize..ends[1] as usize];
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            if let Some(edge) = unpaired.remove(&(to, from)) {
                edges[edge as usize].faces[1] = face;
                face_edges.push(edge);
            } else {
                ensure(unpaired.insert((from, to), edges.len() as u32).is_none(), CLOSED)?;
                face_edges.push(edges.len() as u32);
                edges.push(HullEdge { vertices: [from, to], faces: [face; 2] });
            }
        }
    }
    ensure(unpaired.is_empty(), CLOSED)?;
    Ok((edges, face_edges))
}

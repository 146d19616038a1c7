//! The mesh of an extruded polygon: two caps, triangulated by ear clipping, and the walls between them.

use glam::Vec2;

use crate::tolerances::TRIANGULATION_AREA_ERROR;
use crate::{MeshData, ShapeError};

/// Positive if the polygon runs counter-clockwise.
pub(super) fn signed_area(polygon: &[Vec2]) -> f64 {
    let from_first = |point: Vec2| point.as_dvec2() - polygon[0].as_dvec2();
    polygon.windows(2).map(|pair| 0.5 * from_first(pair[0]).perp_dot(from_first(pair[1]))).sum()
}

pub(super) fn mesh(outline: &[Vec2], holes: &[Vec<Vec2>], depth: f32) -> Result<MeshData, ShapeError> {
    // Every ring is turned so that the solid lies on its left.
    let (mut points, mut starts, mut area) = (Vec::new(), vec![0_u32], 0.0);
    for (index, ring) in [outline].into_iter().chain(holes.iter().map(Vec::as_slice)).enumerate() {
        let mut ring = ring.to_vec();
        ring.dedup();
        ring.truncate(ring.len() - usize::from(ring.len() > 1 && ring.first() == ring.last()));
        if signed_area(&ring) == 0.0 {
            let field = if index == 0 { "outline".into() } else { format!("holes[{}]", index - 1) };
            return Err(ShapeError::invalid(field, "has no area"));
        }
        if (signed_area(&ring) > 0.0) != (index == 0) {
            ring.reverse();
        }
        area += signed_area(&ring);
        points.extend(ring);
        starts.push(points.len() as u32);
    }

    let mut corners: Vec<u32> = Vec::new();
    let plane = points.iter().map(|point| point.as_dvec2().to_array());
    earcut::Earcut::new().earcut(plane, &starts[1..starts.len() - 1], &mut corners);
    let (mut indices, mut covered, front) = (Vec::new(), 0.0, points.len() as u32);
    for &[a, b, c] in corners.as_chunks().0 {
        let own = signed_area(&[a, b, c].map(|at| points[at as usize]));
        let (b, c) = if own < 0.0 { (c, b) } else { (b, c) };
        indices.extend([[a, c, b], [front + a, front + b, front + c]]);
        covered += own.abs();
    }
    if !((covered - area).abs() <= TRIANGULATION_AREA_ERROR * area) {
        return Err(ShapeError::invalid("outline", "crosses itself or a hole, or a hole lies outside it"));
    }
    for ring in starts.windows(2) {
        for from in ring[0]..ring[1] {
            let to = if from + 1 == ring[1] { ring[0] } else { from + 1 };
            indices.extend([[from, to, front + to], [from, front + to, front + from]]);
        }
    }
    let side = |z: f32| points.iter().map(move |point| point.extend(z));
    Ok(MeshData::new(side(-0.5 * depth).chain(side(0.5 * depth)), indices))
}

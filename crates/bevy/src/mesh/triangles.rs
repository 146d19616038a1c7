//! Reading a Bevy mesh.

use bevy_math::Vec3;
use bevy_mesh::{Mesh, PrimitiveTopology, VertexAttributeValues};
use drystone::ShapeDesc;

use super::MeshCollider;
use crate::Collider;
use crate::convert::ToEngine;

/// The least thickness of the box around a flat mesh, in metres.
const MIN_THICKNESS: f32 = 0.002;

/// The collider that a rule makes of a mesh. One of points or lines has none.
pub(super) fn collider(mesh: &Mesh, rule: MeshCollider) -> Result<Option<Collider>, String> {
    let vertices = positions(mesh)?;
    let corners: Vec<u32> = match mesh.try_indices_option().map_err(|error| format!("mesh.indices: {error}"))? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..vertices.len() as u32).collect(),
    };
    let triangles = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => corners.as_chunks().0.to_vec(),
        PrimitiveTopology::TriangleStrip => strip(mesh, &corners),
        _ => Vec::new(),
    };
    Ok(match rule {
        _ if triangles.is_empty() => None,
        MeshCollider::Skip => None,
        MeshCollider::Triangles => Some(Collider::trimesh(vertices, triangles)),
        MeshCollider::Hull => Some(Collider::convex(vertices)),
        MeshCollider::Decomposed => Some(Collider::decomposed(vertices, triangles)),
        MeshCollider::Box => Some(bounding_box(&vertices)),
    })
}

fn positions(mesh: &Mesh) -> Result<Vec<Vec3>, String> {
    match (mesh.try_attribute(Mesh::ATTRIBUTE_POSITION), mesh.final_aabb) {
        (Ok(VertexAttributeValues::Float32x3(points)), _) => Ok(points.iter().copied().map(Vec3::from).collect()),
        // Compressed positions run from −1 to 1 across the bounds.
        (Ok(VertexAttributeValues::Snorm16x4(points)), Some(bounds)) => {
            let (center, half) = (Vec3::from(bounds.max + bounds.min) / 2.0, Vec3::from(bounds.max - bounds.min) / 2.0);
            let unit = |part: i16| f32::from(part) / f32::from(i16::MAX);
            Ok(points.iter().map(|&[x, y, z, _]| center + half * Vec3::new(unit(x), unit(y), unit(z))).collect())
        }
        (Ok(_), _) => Err("mesh.positions: must be Float32x3, or compressed by Bevy".into()),
        (Err(error), _) => Err(format!("mesh.positions: {error}")),
    }
}

/// Every other triangle of a strip is wound backward. The greatest index restarts it, and a repeated one joins two.
fn strip(mesh: &Mesh, corners: &[u32]) -> Vec<[u32; 3]> {
    let is_short = matches!(mesh.try_indices_option(), Ok(Some(bevy_mesh::Indices::U16(_))));
    let restart = if is_short { u32::from(u16::MAX) } else { u32::MAX };
    let runs = corners.split(|&corner| corner == restart).flat_map(|run| run.array_windows().enumerate());
    let triangles = runs.map(|(index, &[a, b, c])| if index % 2 == 0 { [a, b, c] } else { [b, a, c] });
    triangles.filter(|[a, b, c]| a != b && b != c && a != c).collect()
}

fn bounding_box(vertices: &[Vec3]) -> Collider {
    let (low, high) =
        vertices.iter().fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(low, high), &at| (low.min(at), high.max(at)));
    let cuboid = ShapeDesc::cuboid((high - low).max(Vec3::splat(MIN_THICKNESS)).to_engine());
    match (low + high) / 2.0 {
        Vec3::ZERO => cuboid.into(),
        center => ShapeDesc::static_compound([cuboid.position(center.to_engine())]).into(),
    }
}

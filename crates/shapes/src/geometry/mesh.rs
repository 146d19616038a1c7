use drystone_geom::math::Bounded;
use glam::{Vec2, Vec3};

use super::{Geometry, extrusion};
use crate::mesh_data::on_circle;
use crate::solid::SEGMENTS;
use crate::{MeshData, ShapeError};

/// Around the tube of a torus.
const TUBE_SEGMENTS: u32 = 24;

impl Geometry {
    /// Its triangles. What is round has 48 sides, and what is flat has one face.
    pub fn mesh(&self) -> Result<MeshData, ShapeError> {
        self.validate()?;
        let flat = |inner: f32, outer: f32| MeshData::revolved(&[Vec2::X * outer, Vec2::X * inner], SEGMENTS);
        Ok(match *self {
            Self::Plane { size } => MeshData::rectangle(size * 0.5),
            Self::Circle { radius } => flat(0.0, radius),
            Self::Ring { inner_radius, outer_radius } => flat(inner_radius, outer_radius),
            Self::Triangle { vertices } => MeshData::new(vertices, [[0, 1, 2]]),
            Self::Torus { radius, tube_radius } => {
                let tube = (0..=TUBE_SEGMENTS).map(|step| on_circle(step, TUBE_SEGMENTS) * tube_radius);
                // A tube that is fatter than the ring stops at the axis.
                let profile: Vec<Vec2> =
                    tube.map(|point| Vec2::new((radius + point.x).at_least(0.0), point.y)).collect();
                MeshData::revolved(&profile, SEGMENTS)
            }
            Self::Lathe { ref profile, segments } => lathe(profile, segments)?,
            Self::Extrusion { ref outline, ref holes, depth } => extrusion::mesh(outline, holes, depth)?,
            Self::Mesh(ref mesh) => mesh.clone(),
            _ => self
                .matching_shape()
                .map(|desc| desc.build())
                .transpose()?
                .map(|shape| shape.mesh())
                .unwrap_or_default(),
        })
    }
}

fn lathe(profile: &[Vec2], segments: u32) -> Result<MeshData, ShapeError> {
    let (first, last) = (profile[0], profile[profile.len() - 1]);
    let is_closed = first == last || (first.x == 0.0 && last.x == 0.0);
    let mut profile = profile.to_vec();
    if is_closed && extrusion::signed_area(&profile) < 0.0 {
        profile.reverse();
    }
    let mesh = MeshData::revolved(&profile, segments);
    if mesh.triangles().all(|[a, b, c]| (b - a).cross(c - a) == Vec3::ZERO) {
        return Err(ShapeError::invalid("profile", "sweeps no surface: it needs 2 distinct points, one off the axis"));
    }
    Ok(mesh)
}

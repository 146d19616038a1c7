//! The shape that each geometry gives when no type is forced.

use std::f32::consts::TAU;

use drystone_geom::math::Bounded;
use glam::Vec3;

use super::{DescribeOptions, MeshRule};
use crate::mesh_data::on_circle;
use crate::solid::SEGMENTS;
use crate::tolerances::{SLAB_THICKNESS, SLAB_THICKNESS_PER_WIDTH};
use crate::{Geometry, MeshData, ShapeDesc, ShapeError, ShapeForm};

/// The spheres of a torus lie this part of their radius apart, which leaves grooves 6% of it deep.
const BEAD_SPACING: f32 = 0.7;
const MOST_BEADS: u32 = 4096;

pub(super) fn describe(geometry: &Geometry, options: &DescribeOptions) -> Result<Option<ShapeDesc>, ShapeError> {
    let by_rule = |rule: MeshRule| match (rule, options.scenery) {
        (MeshRule::Skip, _) => Ok(None),
        (MeshRule::Hull, _) | (MeshRule::Auto, false) => geometry.mesh().map(|mesh| Some(hull(&mesh))),
        (MeshRule::Mesh, _) | (MeshRule::Auto, true) => geometry.mesh().map(|mesh| Some(trimesh(mesh))),
    };
    Ok(Some(match *geometry {
        Geometry::Plane { size } => ShapeDesc::cuboid([size.x, slab_thickness(size.min_element()), size.y]),
        Geometry::Circle { radius } | Geometry::Ring { inner_radius: 0.0, outer_radius: radius } => {
            ShapeDesc::cylinder(radius, slab_thickness(2.0 * radius))
        }
        Geometry::Ring { inner_radius, outer_radius } => ring(inner_radius, outer_radius),
        Geometry::Triangle { vertices: [a, b, c] } => {
            let normal = (b - a).as_dvec3().cross((c - a).as_dvec3());
            let longest = a.distance(b).at_least(b.distance(c)).at_least(c.distance(a));
            let half = normal.normalize().as_vec3() * (0.5 * slab_thickness(normal.length() as f32 / longest));
            ShapeDesc::convex([a - half, b - half, c - half, a + half, b + half, c + half])
                .offset(geometry.mesh()?.bounds().center())
        }
        Geometry::Torus { radius, tube_radius } => {
            let count = ((TAU * radius / (BEAD_SPACING * tube_radius)) as u32).clamp(4, MOST_BEADS).next_multiple_of(4);
            ShapeDesc::static_compound(
                (0..count).map(|bead| ShapeDesc::sphere(tube_radius).position(around(bead, count) * radius)),
            )
        }
        Geometry::Lathe { .. } | Geometry::Extrusion { .. } => return by_rule(options.procedural),
        Geometry::Mesh(_) => return by_rule(options.imported),
        _ => return Ok(geometry.matching_shape()),
    }))
}

pub(super) fn hull(mesh: &MeshData) -> ShapeDesc {
    let used = mesh.used_vertices();
    let points = if used.len() == mesh.vertices.len() { mesh.vertices.clone() } else { used.into() };
    ShapeDesc::from(ShapeForm::Convex { points, convex_radius: 0.0 }).offset(mesh.bounds().center())
}

pub(super) fn trimesh(mesh: MeshData) -> ShapeDesc {
    let center = mesh.bounds().center();
    ShapeDesc::from(mesh).offset(center)
}

pub(super) fn slab_thickness(width: f32) -> f32 {
    SLAB_THICKNESS.at_most(SLAB_THICKNESS_PER_WIDTH * width).at_least(ShapeDesc::MIN_SIZE)
}

fn ring(inner: f32, outer: f32) -> ShapeDesc {
    let half = Vec3::Y * (0.5 * slab_thickness(2.0 * outer));
    let sector = |sector: u32| {
        let rims = [sector, sector + 1]
            .map(|step| around(step, SEGMENTS))
            .into_iter()
            .flat_map(|way| [way * inner, way * outer]);
        ShapeDesc::convex(rims.flat_map(|point| [point - half, point + half]))
    };
    ShapeDesc::static_compound((0..SEGMENTS).map(sector))
}

fn around(step: u32, steps: u32) -> Vec3 {
    let way = on_circle(step, steps);
    Vec3::new(way.x, 0.0, way.y)
}

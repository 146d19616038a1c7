//! The mass and the drawable surface of each leaf.

mod profile;
mod rounded;
mod skin;

use drystone_geom::{Convex, ConvexCore, Moments};
use glam::{DMat3, DVec3, Vec2, Vec3};
use profile::RevolvedProfile;
pub use skin::Skin;

use crate::MeshData;
use crate::compound::Leaf;
use crate::tolerances::{CLOSED_MESH_LEAK, MIN_ENCLOSED_VOLUME};

/// Around the axis of a round shape. The mesh then holds over 99% of the volume.
pub(crate) const SEGMENTS: u32 = 48;
/// How far a plane is drawn from its origin, in metres.
const PLANE_REACH: f32 = 500.0;

pub(crate) fn convex_moments(convex: &Convex) -> Moments {
    match (convex.core(), convex.radius()) {
        (ConvexCore::Box { half }, 0.0) => Moments::cuboid(half.as_dvec3() * 2.0),
        (ConvexCore::Box { half }, radius) => rounded::box_moments(half.as_dvec3(), radius.into()),
        (ConvexCore::Hull(polytope), 0.0) => polytope.hull().moments(),
        (ConvexCore::Hull(_), _) => Moments::of_triangles(convex_mesh(convex, SEGMENTS).triangles()),
        _ => RevolvedProfile::of(convex).moments(),
    }
}

pub(crate) fn convex_mesh(convex: &Convex, segments: u32) -> MeshData {
    match (convex.core(), convex.radius()) {
        (ConvexCore::Box { half }, 0.0) => box_mesh(*half),
        (ConvexCore::Box { half }, radius) => rounded::box_mesh(*half, radius),
        (ConvexCore::Hull(polytope), 0.0) => MeshData::of_hull(polytope.hull()),
        (ConvexCore::Hull(polytope), radius) => rounded::hull_mesh(polytope.hull(), radius),
        _ => MeshData::revolved(&RevolvedProfile::of(convex).points(segments), segments),
    }
}

pub(crate) fn leaf_mesh(leaf: &Leaf) -> MeshData {
    match leaf {
        Leaf::Convex(convex) => convex_mesh(convex, SEGMENTS),
        Leaf::Mesh(mesh) => {
            let (vertices, indices) = mesh.to_indexed();
            MeshData::new(vertices, indices)
        }
        Leaf::Heightfield(field) => MeshData::of_heightfield(field),
        Leaf::Plane => MeshData::rectangle(Vec2::splat(PLANE_REACH)),
    }
}

pub(crate) fn box_mesh(half: Vec3) -> MeshData {
    let corner = |bits: u32| half * Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    MeshData::new((0..8).map(corner), faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]))
}

/// The inside of a surface that is closed, whichever way it faces.
///
/// The test uses the divergence theorem and not the topology, so that unwelded seams and T-junctions still count as
/// closed. Over a closed surface, `∫ n dA` is zero and `∫ x nᵀ dA` is the volume times the identity.
pub(crate) fn enclosed(mesh: &MeshData) -> Option<Moments> {
    let bounds = mesh.bounds();
    let (center, size) = (bounds.center().as_dvec3(), bounds.size().as_dvec3());
    if !size.cmpgt(DVec3::ZERO).all() {
        return None;
    }
    let (mut area, mut flux) = (DVec3::ZERO, DMat3::ZERO);
    for corners in mesh.triangles() {
        let [a, b, c] = corners.map(|corner| (corner.as_dvec3() - center) / size);
        let (normal, middle) = ((b - a).cross(c - a) * 0.5, (a + b + c) / 3.0);
        area += normal;
        flux += DMat3::from_cols(middle * normal.x, middle * normal.y, middle * normal.z);
    }
    let volume = flux.x_axis.x;
    let slack = CLOSED_MESH_LEAK * volume.abs();
    let closed = volume.abs() > MIN_ENCLOSED_VOLUME
        && area.abs().max_element() <= slack
        && flux.abs_diff_eq(DMat3::from_diagonal(DVec3::splat(volume)), slack);
    closed.then(|| Moments::of_triangles(mesh.triangles()).times(volume.signum()))
}

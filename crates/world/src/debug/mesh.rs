//! A world as triangles.

use std::collections::BTreeMap;

use drystone_geom::Aabb;
use glam::Vec3;

use super::{DebugKind, DebugOptions};
use crate::{ColliderHandle, World};

/// The surfaces of a world's colliders, as one mesh.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DebugMesh {
    /// In the world, less the options' origin.
    pub vertices: Vec<Vec3>,
    /// What each vertex shows.
    pub kinds: Vec<DebugKind>,
    /// Each triangle's vertices, counter-clockwise from outside.
    pub indices: Vec<[u32; 3]>,
    /// The collider of each triangle.
    pub colliders: Vec<ColliderHandle>,
}

impl World {
    /// The surfaces that its colliders collide with, after scale and mesh strategy, as of the last step.
    pub fn debug_mesh(&self, options: DebugOptions) -> DebugMesh {
        let (mut all, mut meshes) = (DebugMesh::default(), BTreeMap::new());
        let mut numbers = Vec::new();
        for shown in self.shown_colliders(&options).filter(|_| options.shapes) {
            let shape = shown.collider.effective_shape();
            let mesh = meshes.entry(shape.address()).or_insert_with(|| shape.mesh());
            numbers.clear();
            numbers.resize(mesh.vertices.len(), None);
            for corners in mesh.indices.iter() {
                let placed = |corner: u32| shown.place.point(mesh.vertices[corner as usize]);
                if options.region.is_none() || options.shows(&Aabb::from_points(corners.map(placed))) {
                    let mut add = |corner| {
                        all.vertices.push(placed(corner));
                        all.vertices.len() as u32 - 1
                    };
                    let corners = corners.map(|corner| *numbers[corner as usize].get_or_insert_with(|| add(corner)));
                    all.indices.push(corners);
                }
            }
            all.kinds.resize(all.vertices.len(), shown.kind);
            all.colliders.resize(all.indices.len(), shown.handle());
        }
        all
    }
}

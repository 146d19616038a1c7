//! The triangles of a mesh that are near a shape, kept from step to step.
//!
//! A search among them finds the same triangles, in the same order, as a search of the whole mesh. So they change no
//! result, and need not be saved or rewound. A heightfield needs none, since its cells are found by division.

use std::sync::{Arc, Weak};

use drystone_geom::{Aabb, Neighborhood, PairCache, TriMesh};
use glam::Vec3;

use super::{CollideScratch, PairQuery, ShapePatch, collide};
use crate::Shape;
use crate::compound::Leaf;
use crate::shape::ShapeView;
use crate::tolerances::NEIGHBORHOOD_PER_SIZE;

/// What is kept for one shape. Any value serves for any pair.
#[derive(Clone, Debug, Default)]
#[repr(align(64))]
pub struct NearbyTriangles {
    /// While this lasts, no other mesh can have the same address.
    mesh: Weak<TriMesh>,
    neighborhood: Neighborhood,
}

/// The neighbourhood that one pair's searches use.
#[derive(Debug, Default)]
pub(super) struct KeptSearch {
    neighborhood: Neighborhood,
    /// Only the pair's first search may replace it, so that the parts of a compound do not each make one.
    may_renew: bool,
    is_renewed: bool,
}

impl KeptSearch {
    /// As [`TriMesh::any_triangle_vertices`].
    #[inline]
    pub fn any(&mut self, mesh: &TriMesh, bounds: &Aabb, test: impl FnMut([Vec3; 3], [u32; 2]) -> bool) -> bool {
        if std::mem::take(&mut self.may_renew)
            && !self.neighborhood.covers(bounds)
            && let Some(found) = mesh.neighborhood(bounds.grown(NEIGHBORHOOD_PER_SIZE * bounds.size().max_element()))
        {
            (self.neighborhood, self.is_renewed) = (found, true);
        }
        mesh.any_triangle_vertices_near(&self.neighborhood, bounds, test)
    }
}

/// As `collide`, given what was kept for the second shape. If that is out of date, what to keep instead is returned too.
#[inline]
pub fn collide_nearby<'a>(
    [first, second]: [&Shape; 2],
    query: &PairQuery,
    (cache, kept): (&mut PairCache, impl FnOnce() -> Option<&'a NearbyTriangles>),
    scratch: &mut CollideScratch,
    patches: &mut Vec<ShapePatch>,
) -> (f32, Option<NearbyTriangles>) {
    let mesh = if let ShapeView::Leaf(Leaf::Mesh(mesh)) = first.kind() { Some(mesh) } else { None };
    if let Some(mesh) = mesh {
        let kept = kept().filter(|kept| kept.mesh.as_ptr() == Arc::as_ptr(mesh));
        let neighborhood = kept.map_or_else(Neighborhood::default, |kept| kept.neighborhood);
        scratch.midphase.search = KeptSearch { neighborhood, may_renew: true, is_renewed: false };
    }
    let allowance = collide(first, second, query, cache, scratch, patches);
    let renewed = mesh.and_then(|mesh| {
        let KeptSearch { neighborhood, is_renewed, .. } = std::mem::take(&mut scratch.midphase.search);
        is_renewed.then(|| NearbyTriangles { mesh: Arc::downgrade(mesh), neighborhood })
    });
    (allowance, renewed)
}

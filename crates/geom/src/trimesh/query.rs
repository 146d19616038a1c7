//! Overlaps, ray casts and closest points on a mesh. Each traverses the tree, and tests a leaf's eight triangles
//! together.

use glam::Vec3;

use super::TriMesh;
use super::pack::PACK;
use crate::bvh::lanes::{load, set_lanes};
use crate::bvh::{BoxProbe, RayProbe};
use crate::simd::prefetch;
use crate::triangle::{NearestPoint, ShearedRay};
use crate::{Aabb, Neighborhood, Ray, RayHit, Triangle};

impl TriMesh {
    /// Visits each triangle whose bounds overlap or touch `bounds`, in an order that is fixed for the mesh.
    #[inline]
    pub fn for_each_triangle(&self, bounds: &Aabb, mut visit: impl FnMut(&Triangle)) {
        self.any_triangle(bounds, |triangle| {
            visit(triangle);
            false
        });
    }

    /// Whether one of the triangles of [`for_each_triangle`](Self::for_each_triangle) passes a test. It stops at the
    /// first.
    #[inline]
    pub fn any_triangle(&self, bounds: &Aabb, mut test: impl FnMut(&Triangle) -> bool) -> bool {
        self.any_triangle_vertices(bounds, |_, key| test(&self.triangle_at(key)))
    }

    /// As [`any_triangle`](Self::any_triangle), with only the vertices and a key for
    /// [`triangle_at`](Self::triangle_at).
    #[doc(hidden)]
    #[inline]
    pub fn any_triangle_vertices(&self, bounds: &Aabb, mut test: impl FnMut([Vec3; 3], [u32; 2]) -> bool) -> bool {
        let Some(probe) = BoxProbe::new(bounds) else { return false };
        self.tree.any_probed(&probe, |index| self.any_in_pack(index, &probe, &mut test))
    }

    #[inline(always)]
    fn any_in_pack(&self, index: u32, probe: &BoxProbe, test: &mut impl FnMut([Vec3; 3], [u32; 2]) -> bool) -> bool {
        let pack = &self.packs[index as usize];
        set_lanes(self.lanes_in(index, probe)).any(|lane| test(pack.vertices(lane), [index, lane as u32]))
    }

    /// Where the triangles in a region are in its tree, if there are some and not too many.
    #[doc(hidden)]
    pub fn neighborhood(&self, region: Aabb) -> Option<Neighborhood> {
        self.tree.neighborhood(region)
    }

    /// As `any_triangle_vertices`, but quicker where this mesh's neighbourhood `near` covers the box.
    #[doc(hidden)]
    #[inline]
    pub fn any_triangle_vertices_near(
        &self,
        near: &Neighborhood,
        bounds: &Aabb,
        mut test: impl FnMut([Vec3; 3], [u32; 2]) -> bool,
    ) -> bool {
        let Some(probe) = BoxProbe::new(bounds).filter(|_| near.covers(bounds)) else {
            return self.any_triangle_vertices(bounds, test);
        };
        self.tree.any_nearby(near, &probe, |index| self.any_in_pack(index, &probe, &mut test))
    }

    #[doc(hidden)]
    #[inline]
    pub fn triangle_at(&self, [index, lane]: [u32; 2]) -> Triangle {
        self.triangle_in(&self.packs[index as usize], lane as usize % PACK)
    }

    /// Starts fetching the triangles whose keys begin with this number, if there are any.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch_triangles(&self, index: u32) {
        self.packs.get(index as usize).into_iter().for_each(prefetch);
    }

    /// Whether the surface shares a point with a finite box.
    pub fn overlaps_box(&self, bounds: &Aabb) -> bool {
        let Some(probe) = BoxProbe::new(bounds) else { return false };
        self.tree.any_point_in(&probe, |index| {
            let pack = &self.packs[index as usize];
            set_lanes(self.lanes_in(index, &probe)).any(|lane| Triangle::new(pack.vertices(lane)).overlaps_box(bounds))
        })
    }

    #[inline(always)]
    fn lanes_in(&self, index: u32, probe: &BoxProbe) -> u32 {
        let pack = &self.packs[index as usize];
        let lanes = probe.meets(
            #[inline(always)]
            |axis| pack.span(axis),
        );
        lanes & self.used_lanes(index)
    }

    /// Visits the triangles whose bounds a moving box meets, as [`Bvh::cast`](crate::Bvh::cast) visits items.
    pub fn for_each_triangle_along(&self, ray: &Ray, half_extents: Vec3, mut visit: impl FnMut(&Triangle, f32) -> f32) {
        let probe = RayProbe::new(ray, half_extents);
        self.tree.cast_probe(&probe, ray.maximum_distance, |index, mut reach| {
            let pack = &self.packs[index as usize];
            let ((min_x, max_x), (min_y, max_y), (min_z, max_z)) = (pack.span(0), pack.span(1), pack.span(2));
            let planes: [[f32; 8]; 6] =
                [min_x.into(), min_y.into(), min_z.into(), max_x.into(), max_y.into(), max_z.into()];
            let (lanes, distances) = probe.enters(|plane| load(&planes[plane]), reach);
            let distances: [f32; 8] = distances.into();
            for lane in set_lanes(lanes & self.used_lanes(index)) {
                if distances[lane] <= reach {
                    reach = visit(&self.triangle_in(pack, lane), reach);
                }
            }
            reach
        });
    }

    /// Where a ray first meets a solid side. None slips through an edge or a vertex. Of triangles that are hit at the
    /// same distance, the lowest id is given.
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        let sheared = ShearedRay::new(ray);
        let (mut best, mut best_id) = (None, u32::MAX);
        let distance = self.tree.cast(ray, Vec3::ZERO, |index, mut reach| {
            let pack = &self.packs[index as usize];
            for lane in set_lanes(pack.in_line_with(&sheared, self.double_sided) & self.used_lanes(index)) {
                if let Some(distance) = sheared.distance_to(pack.vertices(lane), self.double_sided)
                    && (distance, pack.id(lane)) < (reach, best_id)
                {
                    (reach, best, best_id) = (distance, Some((pack, lane)), pack.id(lane));
                }
            }
            reach
        });
        best.map(|(pack, lane)| self.triangle_in(pack, lane).hit(ray, distance))
    }

    /// The nearest point of the surface, if one is within `maximum_distance`, and the triangle that it lies on.
    pub fn closest_point(&self, point: Vec3, maximum_distance: f32) -> Option<(Vec3, Triangle)> {
        let mut nearest = NearestPoint::new(point, maximum_distance);
        self.tree.nearest(point, maximum_distance, |index, _| {
            for lane in set_lanes(self.used_lanes(index)) {
                nearest.offer(&self.triangle_in(&self.packs[index as usize], lane));
            }
            nearest.distance
        });
        nearest.found
    }
}

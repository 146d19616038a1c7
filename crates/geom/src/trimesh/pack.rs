//! The leaves of a mesh's tree: eight triangles, stored so that a ray or a box is tested against all at once.

use fearless_simd::prelude::*;
use glam::Vec3;

use crate::bvh::lanes::{Float8, load, max, min, splat};
use crate::tolerances::{MIN_DOUBLE_AREA, SLIVER_RATIO};
use crate::triangle::ShearedRay;
use crate::{Aabb, EdgeKind, Triangle};

pub(super) const PACK: usize = 8;
const ID_BITS: u32 = 26;
/// The most triangles whose ids fit beside their edges' kinds.
pub(super) const ID_LIMIT: usize = 1 << ID_BITS;

/// Eight triangles that are tested together, in five cache lines.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct TrianglePack {
    /// By axis, corner and lane. Spare lanes repeat the last triangle.
    coordinates: [[[f32; PACK]; 3]; 3],
    /// Each triangle's id in the low [`ID_BITS`] bits, and above them two bits for each edge's kind.
    labels: [u32; PACK],
}

impl TrianglePack {
    pub(super) fn new(triangle: impl Fn(usize) -> Triangle) -> Self {
        let mut pack = Self { coordinates: [[[0.0; PACK]; 3]; 3], labels: [0; PACK] };
        for lane in 0..PACK {
            let Triangle { vertices, edges, id, .. } = triangle(lane);
            pack.labels[lane] = id | u32::from(EdgeKind::pack(edges)) << ID_BITS;
            for axis in 0..3 {
                for corner in 0..3 {
                    pack.coordinates[axis][corner][lane] = vertices[corner][axis];
                }
            }
        }
        pack
    }

    /// There is none if an index is out of range.
    #[inline(always)]
    pub(super) fn of_indices(labels: [u32; PACK], triangles: &[[u32; 3]; PACK], vertices: &[Vec3]) -> Option<Self> {
        let [mut x, mut y, mut z] = [[[0.0; PACK]; 3]; 3];
        for lane in 0..PACK {
            let [a, b, c] = triangles[lane];
            let (a, b, c) = (vertices.get(a as usize)?, vertices.get(b as usize)?, vertices.get(c as usize)?);
            (x[0][lane], y[0][lane], z[0][lane]) = (a.x, a.y, a.z);
            (x[1][lane], y[1][lane], z[1][lane]) = (b.x, b.y, b.z);
            (x[2][lane], y[2][lane], z[2][lane]) = (c.x, c.y, c.z);
        }
        Some(Self { coordinates: [x, y, z], labels })
    }

    /// Whether every lane passes the test of `normal_if_any`, by the same arithmetic. One with a NaN does not.
    #[inline(always)]
    pub(super) fn all_have_area(&self) -> bool {
        let [x, y, z] = &self.coordinates;
        let edge = |from: usize, to: usize| {
            [load(&x[to]) - load(&x[from]), load(&y[to]) - load(&y[from]), load(&z[to]) - load(&z[from])]
        };
        let squared = |[x, y, z]: [Float8; 3]| x * x + y * y + z * z;
        let (u, v) = (edge(0, 1), edge(0, 2));
        let longest_squared = squared(u).max(squared(v)).max(squared(edge(1, 2)));
        let length = squared([u[1] * v[2] - v[1] * u[2], u[2] * v[0] - v[2] * u[0], u[0] * v[1] - v[0] * u[1]]).sqrt();
        length.simd_gt((splat(SLIVER_RATIO) * longest_squared).max(splat(MIN_DOUBLE_AREA))).all_true()
    }

    #[inline(always)]
    pub(super) fn bounds(&self) -> Aabb {
        let ((min_x, max_x), (min_y, max_y), (min_z, max_z)) = (self.span(0), self.span(1), self.span(2));
        let min = Vec3::new(min_x.reduce_min(), min_y.reduce_min(), min_z.reduce_min());
        let max = Vec3::new(max_x.reduce_max(), max_y.reduce_max(), max_z.reduce_max());
        // Adding zero settles the sign of a zero.
        Aabb::new(min + 0.0, max + 0.0)
    }

    #[inline(always)]
    pub(super) fn label(&self, lane: usize) -> u32 {
        self.labels[lane]
    }

    #[inline(always)]
    pub(super) fn id(&self, lane: usize) -> u32 {
        self.labels[lane] % ID_LIMIT as u32
    }

    #[inline(always)]
    pub(super) fn vertices(&self, lane: usize) -> [Vec3; 3] {
        let [x, y, z] = &self.coordinates;
        let corner = |corner: usize| Vec3::new(x[corner][lane], y[corner][lane], z[corner][lane]);
        [corner(0), corner(1), corner(2)]
    }

    #[inline(always)]
    pub(super) fn triangle(&self, lane: usize, double_sided: bool) -> Triangle {
        let edges = EdgeKind::unpack((self.labels[lane] >> ID_BITS) as u8);
        Triangle { vertices: self.vertices(lane), edges, double_sided, id: self.id(lane), material: None }
    }

    /// Each triangle's lowest and highest coordinate on an axis.
    #[inline(always)]
    pub(super) fn span(&self, axis: usize) -> (Float8, Float8) {
        let [a, b, c] = &self.coordinates[axis];
        let (a, b, c) = (load(a), load(b), load(c));
        (min(min(a, b), c), max(max(a, b), c))
    }

    /// The lanes that pass the first test of [`ShearedRay::distance_to`], by the same arithmetic.
    #[inline(always)]
    pub(super) fn in_line_with(&self, ray: &ShearedRay, double_sided: bool) -> u32 {
        let (mut x, mut y) = ([splat(0.0); 3], [splat(0.0); 3]);
        let origin = ray.origin.to_array();
        let [across, up, along] = ray.axes;
        for corner in 0..3 {
            let depth = load(&self.coordinates[along][corner]) - splat(origin[along]);
            x[corner] = load(&self.coordinates[across][corner]) - splat(origin[across]) - splat(ray.shear.x) * depth;
            y[corner] = load(&self.coordinates[up][corner]) - splat(origin[up]) - splat(ray.shear.y) * depth;
        }
        let (u, v, w) = (x[2] * y[1] - y[2] * x[1], x[0] * y[2] - y[0] * x[2], x[1] * y[0] - y[1] * x[0]);
        let front = min(min(u, v), w).simd_ge(splat(0.0)).to_bitmask() as u32;
        if double_sided { front | max(max(u, v), w).simd_le(splat(0.0)).to_bitmask() as u32 } else { front }
    }
}

//! A hull, laid out for collision tests.

use std::sync::Arc;

use glam::Vec3;

use super::merged_faces::{MergedFace, MergedFaces};
use super::{Float4, Vec3x4};
use crate::Hull;
use crate::math::Bounded;
use crate::simd::{BLOCK, Isa, Lanes, WideVec3};
use crate::tolerances::SHARP_EDGE_COSINE;

/// Up to this many vertices are all tested, four at a time.
const SCAN_LIMIT: usize = 64;

/// The most faces across which a hull's width is measured.
const MAX_WIDTH_SAMPLES: usize = 512;

/// A [`Hull`] with its vertices and planes in groups of four.
#[derive(Clone, Debug, PartialEq)]
pub struct Polytope {
    hull: Arc<Hull>,
    /// Empty above the scan limit.
    vertices: Vec<Vec3x4>,
    /// The same in blocks of sixteen, where spare lanes repeat the first.
    vertex_blocks: Vec<[Lanes; 3]>,
    /// The normals and offsets of the faces that have a sharp edge.
    sharp_planes: Vec<(Vec3x4, Float4)>,
    merged_faces: MergedFaces,
    thickness: f32,
}

impl Polytope {
    pub(super) fn new(hull: Arc<Hull>) -> Self {
        let scanned = if hull.vertices().len() <= SCAN_LIMIT { hull.vertices() } else { &[] };
        let vertices = scanned.chunks(4).map(Vec3x4::padded).collect();
        let column = |block: &[Vec3], axis: usize| {
            Lanes(std::array::from_fn(|lane| block.get(lane).unwrap_or(&scanned[0])[axis]))
        };
        let vertex_blocks = scanned.chunks(BLOCK).map(|block| [0, 1, 2].map(|axis| column(block, axis))).collect();
        let mut polytope = Self {
            hull,
            vertices,
            vertex_blocks,
            sharp_planes: Vec::new(),
            merged_faces: MergedFaces::default(),
            thickness: 0.0,
        };
        polytope.thickness = polytope.least_width();
        polytope.merged_faces = MergedFaces::new(&polytope.hull, polytope.thickness);
        polytope.sharp_planes = polytope.sharp_planes();
        polytope
    }

    fn sharp_planes(&self) -> Vec<(Vec3x4, Float4)> {
        let (hull, planes) = (&self.hull, self.hull.planes());
        let mut sharp = vec![false; planes.len()];
        for edge in hull.edges() {
            let [left, right] = edge.faces.map(|face| face as usize);
            if planes[left].normal.dot(planes[right].normal) < SHARP_EDGE_COSINE {
                (sharp[left], sharp[right]) = (true, true);
            }
        }
        let plane = |face: usize| self.merged_face(face).map_or(planes[face], |merged| merged.plane);
        let mut sharp: Vec<_> = (0..planes.len()).filter(|&face| sharp[face]).map(plane).collect();
        sharp.dedup();
        let sharp_planes = sharp.chunks(4).map(|group| {
            let group: [_; 4] = std::array::from_fn(|lane| *group.get(lane).unwrap_or(&group[0]));
            (Vec3x4::new(group.map(|plane| plane.normal)), Float4::new(group.map(|plane| plane.offset)))
        });
        sharp_planes.collect()
    }

    /// The polygon that makes a face's contacts, if the face is nearly in one plane with others.
    #[inline(always)]
    pub(crate) fn merged_face(&self, face: usize) -> Option<&MergedFace> {
        self.merged_faces.of(face)
    }

    /// The hull itself.
    #[inline]
    pub fn hull(&self) -> &Arc<Hull> {
        &self.hull
    }

    /// The index of a vertex that is farthest along a direction.
    #[inline(always)]
    pub(crate) fn support_vertex(&self, direction: Vec3) -> usize {
        if self.vertices.is_empty() {
            return self.hull.support_vertex(direction);
        }
        // Of equally far vertices the first wins, so a spare lane never does.
        Float4::index_of_largest(self.vertices.iter().map(|vertices| vertices.dot(direction))).0
    }

    /// Whether it has so few vertices that all are tested.
    #[inline]
    pub(crate) fn is_scanned(&self) -> bool {
        !self.vertices.is_empty()
    }

    /// [`support_vertex`](Self::support_vertex) at the full vector width, for a hull that [is
    /// scanned](Self::is_scanned). `heights` is room to work in.
    #[inline(always)]
    pub(crate) fn support_vertex_in_lanes<I: Isa>(
        &self,
        isa: I,
        direction: Vec3,
        heights: &mut [Lanes; SCAN_LIMIT / BLOCK],
    ) -> usize {
        let (direction, mut best) = (WideVec3::splat(isa, direction), isa.splat(f32::NEG_INFINITY));
        for (block, heights) in self.vertex_blocks.iter().zip(&mut *heights) {
            for part in 0..BLOCK / I::LANES {
                let height = WideVec3::load(isa, block, part * I::LANES).dot(direction);
                height.store(heights, part * I::LANES);
                best = height.max(best);
            }
        }
        let (best, mut highest) = (isa.splat(best.largest()), 0u64);
        for (block, heights) in heights.iter().enumerate().take(self.vertex_blocks.len()) {
            for part in 0..BLOCK / I::LANES {
                highest |= u64::from(isa.load(heights, part * I::LANES).equals(best).bits())
                    << (block * BLOCK + part * I::LANES);
            }
        }
        // With NaN no vertex is the highest, and the first stands in.
        highest.trailing_zeros() as usize % SCAN_LIMIT
    }

    /// The greatest dot product of a vertex with a direction.
    #[inline]
    pub(crate) fn extent(&self, direction: Vec3) -> f32 {
        if self.vertices.is_empty() {
            return self.hull.vertices()[self.hull.support_vertex(direction)].dot(direction);
        }
        let lowest = Float4::splat(f32::NEG_INFINITY);
        self.vertices.iter().fold(lowest, |best, vertices| vertices.dot(direction).max(best)).largest().first()
    }

    /// The least and the greatest dot product of a vertex with a direction.
    #[inline]
    pub(crate) fn span(&self, direction: Vec3) -> (f32, f32) {
        if self.vertices.is_empty() {
            return (-self.extent(-direction), self.extent(direction));
        }
        let (mut low, mut high) = (Float4::splat(f32::INFINITY), Float4::splat(f32::NEG_INFINITY));
        for vertices in &self.vertices {
            let along = vertices.dot(direction);
            (low, high) = (along.min(low), along.max(high));
        }
        (-(Float4::ZERO - low).largest().first(), high.largest().first())
    }

    /// Visits the faces with a sharp edge that a point is more than `lowest` outside, with that height.
    #[inline]
    pub(super) fn for_each_sharp_face(&self, point: Vec3, lowest: f32, mut visit: impl FnMut(Vec3, f32)) {
        for (normals, offsets) in &self.sharp_planes {
            let heights = normals.dot(point) - *offsets;
            let mut lanes = Float4::splat(lowest).below(heights);
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize & 3;
                lanes &= lanes - 1;
                visit(normals.lane(lane), heights.lanes()[lane]);
            }
        }
    }

    /// The least width across a face.
    pub(super) fn thickness(&self) -> f32 {
        self.thickness
    }

    fn least_width(&self) -> f32 {
        // A hull with very many faces is round, so a sample of them finds its width.
        let planes = self.hull.planes().iter().step_by(self.hull.face_count().div_ceil(MAX_WIDTH_SAMPLES));
        let width = planes.fold(f32::INFINITY, |least, plane| least.at_most(plane.offset + self.extent(-plane.normal)));
        width.at_most(self.hull.bounds().size().min_element())
    }
}

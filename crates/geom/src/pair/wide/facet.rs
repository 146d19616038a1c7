//! One convex shape against one triangle in each lane: its lowest point toward each triangle's plane, and the points of
//! its lowest face that lie over each triangle.
//!
//! These are [`NarrowPhase::closest_to_plane`] and [`NarrowPhase::over_facet`].

use glam::Vec3;

use super::super::rounded_core::{NO_ID, RoundedCore};
use super::box_box::BoxFace;
use super::clip::{Outline, clip_segment, overlap_with_triangle};
use super::face_contact::FaceLanes;
use super::reduce::Candidate;
use super::{SECOND_FEATURE, WideShape, for_each_lane};
use crate::simd::{BLOCK, Isa, Lanes, Mask, Wide, WideVec3};
use crate::tolerances::FEATURE_SLOP;
use crate::{ClosestPoints, ContactPoint, Convex, ConvexCore, Facet, Manifold, NarrowPhase, Transform};

/// Each of a face's four edges may enter and leave a triangle, and the triangle's corners may lie inside the face.
const MOST_POINTS: usize = 11;

/// A [`Facet`] in each lane.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct WideFacet<I: Isa> {
    pub vertices: [WideVec3<I>; 3],
    pub normal: WideVec3<I>,
}

impl<I: Isa> WideFacet<I> {
    /// The lanes whose point is over their triangle.
    #[inline(always)]
    pub fn is_under(&self, point: WideVec3<I>) -> Mask<I> {
        let ([a, b, c], zero) = (self.vertices, point.x.constant(0.0));
        zero.le((b - a).cross(point - a).dot(self.normal))
            & zero.le((c - b).cross(point - b).dot(self.normal))
            & zero.le((a - c).cross(point - c).dot(self.normal))
    }
}

/// What has been found for one register of triangles, to be read lane by lane.
#[derive(Debug, Default)]
pub struct FacetLanes {
    vertices: [[Lanes; 3]; 3],
    normal: [Lanes; 3],
    /// The core's lowest point, its vertex id if the shape is a hull and otherwise −1, and its height.
    lowest: [Lanes; 3],
    corner: Lanes,
    gap: Lanes,
    hull_faces: FaceLanes,
    /// Positions, and then separations and feature ids.
    points: [([Lanes; 3], [Lanes; 2]); MOST_POINTS],
    /// A bit for each of those that a lane has, as a number.
    present: Lanes,
}

#[inline(always)]
fn vector_in([x, y, z]: &[Lanes; 3], lane: usize) -> Vec3 {
    Vec3::new(x.0[lane % BLOCK], y.0[lane % BLOCK], z.0[lane % BLOCK])
}

/// The same shape in every lane.
#[inline(always)]
fn splat_shape<I: Isa>(isa: I, shape: &Convex, place: &Transform) -> WideShape<I> {
    let (basis, half) = (&place.basis, if let ConvexCore::Box { half } = shape.core { half } else { Vec3::ZERO });
    WideShape {
        axes: [
            WideVec3::splat(isa, basis.x_axis),
            WideVec3::splat(isa, basis.y_axis),
            WideVec3::splat(isa, basis.z_axis),
        ],
        origin: WideVec3::splat(isa, place.origin),
        half: WideVec3::splat(isa, half),
        radius: isa.splat(shape.radius),
        reach: isa.splat(shape.core_reach),
        thickness: isa.splat(shape.thickness),
    }
}

impl FacetLanes {
    /// Takes a triangle for each of `lanes`, and returns the lowest point of the shape's core toward its plane.
    #[inline(always)]
    pub fn find_lowest<I: Isa>(
        &mut self,
        facet: &WideFacet<I>,
        (shape, place): (&Convex, &Transform),
        lanes: u32,
    ) -> WideVec3<I> {
        let isa = facet.normal.x.isa();
        let frame = splat_shape(isa, shape, place);
        let down = frame.local_vector(-facet.normal);
        let (mut point, mut corner) = (WideVec3::zero(isa), isa.splat(-1.0));
        match &shape.core {
            ConvexCore::Point => {}
            ConvexCore::Segment { half_height } => point.y = down.y.sign() * *half_height,
            ConvexCore::Box { .. } => {
                point = frame.half.scaled_by(WideVec3::new(down.x.sign(), down.y.sign(), down.z.sign()));
            }
            ConvexCore::Hull(polytope) if polytope.is_scanned() => {
                let mut deepest = isa.splat(f32::NEG_INFINITY);
                for (id, &vertex) in (0..).zip(polytope.hull().vertices()) {
                    let vertex = WideVec3::splat(isa, vertex);
                    let depth = down.dot(vertex);
                    let wins = depth.gt(deepest);
                    point = WideVec3::select(wins, vertex, point);
                    (deepest, corner) = (depth.max(deepest), wins.select(isa.splat(id as f32), corner));
                }
            }
            _ => {
                down.store(&mut self.lowest, 0);
                self.find_supports(shape, lanes);
                (point, corner) = (WideVec3::load(isa, &self.lowest, 0), isa.load(&self.corner, 0));
            }
        }
        let point = frame.world_vector(point) + frame.origin;
        for at in 0..3 {
            facet.vertices[at].store(&mut self.vertices[at], 0);
        }
        facet.normal.store(&mut self.normal, 0);
        point.store(&mut self.lowest, 0);
        corner.store(&mut self.corner, 0);
        facet.normal.dot(point - facet.vertices[0]).store(&mut self.gap, 0);
        point
    }

    /// Replaces the directions in `lowest` by their support points, one lane at a time.
    #[inline(never)]
    fn find_supports(&mut self, shape: &Convex, lanes: u32) {
        for_each_lane(lanes, |lane| {
            let (support, [x, y, z]) = (shape.support_point(vector_in(&self.lowest, lane)), &mut self.lowest);
            [x.0[lane], y.0[lane], z.0[lane]] = support.position.to_array();
            self.corner.0[lane] = support.id as i32 as f32;
        });
    }

    /// A lane's triangle, and the closest points of its whole plane and a shape with this radius.
    #[inline(always)]
    pub fn plane(&self, lane: usize, radius: f32) -> (Facet, ClosestPoints) {
        let ([a, b, c], normal) = (&self.vertices, vector_in(&self.normal, lane));
        let facet = Facet { vertices: [vector_in(a, lane), vector_in(b, lane), vector_in(c, lane)], normal };
        let (point, gap) = (vector_in(&self.lowest, lane), self.gap.0[lane % BLOCK]);
        let closest = ClosestPoints::new(normal, gap, radius, [point - normal * gap, point]);
        (facet, ClosestPoints { corners: [NO_ID, self.corner.0[lane % BLOCK] as i32 as u32], ..closest })
    }

    /// Clips the shape's lowest face to the triangles that it took, with the shape moved by each lane's `shift`. Returns
    /// those of `lanes` that now have a [`manifold`](Self::manifold). The others have a face that is curved, rounded or
    /// has more than four corners, and are left to [`NarrowPhase::over_facet`].
    #[inline(always)]
    pub fn clip<I: Isa>(
        &mut self,
        facet: &WideFacet<I>,
        (shape, place): (&Convex, &Transform),
        shift: WideVec3<I>,
        mut lanes: u32,
    ) -> u32 {
        let is_segment = matches!(shape.core, ConvexCore::Segment { .. });
        let has_sharp_faces = match &shape.core {
            ConvexCore::Box { .. } => shape.radius == 0.0,
            ConvexCore::Hull(polytope) => shape.radius == 0.0 && polytope.is_scanned(),
            _ => false,
        };
        if !(is_segment || has_sharp_faces) {
            return 0;
        }
        let ([a, b, c], up, isa) = (facet.vertices, facet.normal, shift.x.isa());
        let (placed, across) = (splat_shape(isa, shape, place).moved(shift), up.cross(b - a));
        let across = across * (1.0 / across.length());
        let frame = WideShape { axes: [across.cross(up), across, up], ..placed };
        let (zero, unit, slack) = (isa.splat(0.0), isa.splat(SECOND_FEATURE), placed.outer_radius() * FEATURE_SLOP);
        let [a, b, c] = [frame.local_vector(a), frame.local_vector(b), frame.local_vector(c)];
        let features = [zero + 1.0, zero + 2.0, zero + 3.0, zero];
        let triangle = Outline { corners: [a, b, c, a], features, is_quad: zero.is_positive() };

        // The shape in that frame, with z as the height above the triangle.
        let ([x, y, z], origin) = (placed.axes, frame.local_vector(placed.origin));
        let axes = [frame.local_vector(x), frame.local_vector(y), frame.local_vector(z)];
        let local = WideShape { axes, origin: WideVec3 { z: origin.z - a.z, ..origin }, ..placed };
        let down = -WideVec3::new(axes[0].z, axes[1].z, axes[2].z);
        let (face, facing) = match &shape.core {
            ConvexCore::Segment { half_height } => {
                let ends = [local.origin - axes[1] * *half_height, local.origin + axes[1] * *half_height];
                self.store_points(&clip_segment(&triangle, ends, unit, slack), &frame, a.z);
                return lanes;
            }
            ConvexCore::Hull(_) => {
                let mut directions = [Lanes::default(); 3];
                down.store(&mut directions, 0);
                self.find_hull_faces(shape, &directions, lanes);
                let center = local.world_vector(WideVec3::splat(isa, shape.center));
                let (face, facing, is_found) = self.hull_faces.place(&local.moved(center), unit);
                lanes &= is_found.bits();
                (face, facing)
            }
            _ => {
                let face = BoxFace::toward(&local, down, unit);
                (face.outline_from_least_id(local.origin), face.axes[2])
            }
        };
        self.store_points(&overlap_with_triangle(&triangle, &face, facing, slack)[..MOST_POINTS], &frame, a.z);
        lanes
    }

    #[inline(never)]
    fn find_hull_faces(&mut self, shape: &Convex, directions: &[Lanes; 3], lanes: u32) {
        for_each_lane(lanes, |lane| {
            self.hull_faces.set(lane, shape, self.corner.0[lane] as usize, vector_in(directions, lane));
        });
    }

    /// The points are in a frame whose plane z = 0 is `offset` from the origin.
    #[inline(always)]
    fn store_points<I: Isa>(&mut self, found: &[Candidate<I>], frame: &WideShape<I>, offset: Wide<I>) {
        let (mut present, mut bit) = (offset.constant(0.0), 1.0);
        for (point, (position, [separations, features])) in found.iter().zip(&mut self.points) {
            let separation = point.at.z - frame.radius;
            // A contact point is midway between the surfaces.
            frame.world_vector(WideVec3 { z: offset + separation * 0.5, ..point.at }).store(position, 0);
            separation.store(separations, 0);
            point.feature.store(features, 0);
            (present, bit) = (present + point.is_present.keep(offset.constant(bit)), 2.0 * bit);
        }
        present.store(&mut self.present, 0);
    }

    /// The points that [`clip`](Self::clip) has found over a lane's triangle. There may be none.
    #[inline(always)]
    pub fn manifold(&self, lane: usize, shape: &Convex, narrow: &mut NarrowPhase) -> Manifold {
        let mut manifold = Manifold::new(vector_in(&self.normal, lane), [0.0, shape.radius]);
        let present = self.present.0[lane % BLOCK] as i32 as u32;
        let point = |at: usize| {
            let (position, [separation, feature]) = &self.points[at];
            let (separation, feature) = (separation.0[lane % BLOCK], feature.0[lane % BLOCK] as i32 as u32);
            ContactPoint { position: vector_in(position, lane), separation, feature }
        };
        if present.count_ones() as usize <= Manifold::MAX_POINTS {
            for_each_lane(present, |at| manifold.push(point(at)));
        } else {
            let (mut all, mut count) = ([ContactPoint::default(); MOST_POINTS], 0);
            for_each_lane(present, |at| (all[count], count) = (point(at), count + 1));
            let edge = vector_in(&self.vertices[1], lane) - vector_in(&self.vertices[0], lane);
            narrow.merge(&mut manifold, &all[..count], edge, shape.outer_radius(), f32::INFINITY);
        }
        manifold
    }
}

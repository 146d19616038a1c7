//! Chooses the plane that cuts a piece in two.
//!
//! The candidates are the planes of triangles that lie deep inside the piece's hull, planes through the edges of those,
//! and planes across the principal and coordinate axes. With `v` and `a` for a half's hull volume and area as fractions
//! of the whole's, the cut with the least cost wins:
//!
//! ```text
//! cost = Σ over both halves of (v + CUT_BALANCE_WEIGHT v² + CUT_AREA_WEIGHT a)
//! ```

use glam::Vec3;

use super::piece::{Cut, Piece, crossing};
use super::solid::MeshSolid;
use crate::math::{self, Bounded};
use crate::tolerances::{
    CUT_AREA_WEIGHT, CUT_BALANCE_WEIGHT, CUT_DETAIL, FLAT_PIECE_THICKNESS, SAME_CUT_COSINE, SAME_CUT_DISTANCE,
};
use crate::{Hull, HullPlane};

/// Cuts are judged on about this many of a piece's triangles.
const SAMPLE: usize = 300;
/// The triangles deep in the hull whose planes are tried. A cut along a wall takes it off cleanly.
const WALLS: usize = 6;
/// Those of them whose edges are tried too, which is where a faceted hollow bends.
const CREASES: usize = 2;

/// The cut that leaves the least volume in the two hulls, if any divides the piece.
pub(super) fn best(piece: &Piece, solid: &MeshSolid) -> Option<Cut> {
    let sample = TriangleSample::of(piece);
    let (cut_edges, detail) = (piece.cut_edges(solid), CUT_DETAIL * piece.hull.bounds().size().length());
    let size = |points: &[Vec3]| {
        let (volume, area) = Hull::rough_size(points, detail);
        (volume + FLAT_PIECE_THICKNESS * f64::from(solid.tolerance) * area, area)
    };
    let (whole_volume, whole_area) = size(piece.hull.vertices());
    let cost = |cut: &Cut| {
        let mut halves = sample.points_by(cut, solid.noise)?;
        let mut cost = 0.0;
        for (half, inner) in halves.iter_mut().zip(piece.inner_corners_by(cut, &cut_edges, solid)) {
            half.extend(inner);
            let (volume, area) = size(half);
            let share = volume / whole_volume;
            cost += share + CUT_BALANCE_WEIGHT * share * share + CUT_AREA_WEIGHT * area / whole_area;
        }
        Some(cost).filter(|cost| cost.is_finite())
    };
    let judged = candidates(piece, &sample, solid).into_iter().filter_map(|cut| Some((cost(&cut)?, cut)));
    judged.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, cut)| cut)
}

fn candidates(piece: &Piece, sample: &TriangleSample, solid: &MeshSolid) -> Vec<Cut> {
    let (hull, mut cuts) = (&piece.hull, Vec::<Cut>::new());
    let is_same = |a: &HullPlane, normal: Vec3, point: Vec3| {
        a.normal.dot(normal).abs() > SAME_CUT_COSINE && a.distance(point).abs() < SAME_CUT_DISTANCE * solid.noise
    };
    let mut add = |normal: Vec3, point: Vec3, forward: bool| {
        let is_new = !cuts.iter().any(|cut| cut.forward == forward && is_same(&cut.plane, normal, point));
        if is_new && normal.is_normalized() {
            cuts.push(Cut { plane: HullPlane { normal, offset: normal.dot(point) }, forward });
        }
        is_new
    };

    let weigh = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|at| sample.vertices[at as usize]);
        let middle = (a + b + c) / 3.0;
        let depth = hull.planes().iter().fold(f32::INFINITY, |least, plane| least.at_most(-plane.distance(middle)));
        let weight =
            depth * (b - a).cross(c - a).length().sqrt() / (middle.distance(piece.error.point) + piece.error.distance);
        (depth > solid.noise).then_some((weight, [a, b, c]))
    };
    let mut deep: Vec<(f32, [Vec3; 3])> = sample.triangles.iter().filter_map(weigh).collect();
    deep.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut walls = 0;
    for (_, [a, b, c]) in deep {
        let normal = (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3();
        if walls == WALLS {
            break;
        }
        // Triangles in the cutting plane stay with the solid that they bound, however they are wound. A sheet bounds
        // none, so both sides are tried.
        let [behind, before] = [-0.5, 0.5].map(|way| solid.holds((a + b + c) / 3.0 + normal * (way * solid.tolerance)));
        if add(normal, a, before && !behind) {
            if before == behind {
                add(normal, a, true);
            }
            for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|_| walls < CREASES) {
                add((to - from).cross(normal).normalize_or_zero(), from, false);
            }
            walls += 1;
        }
    }

    let principal = math::rotation_matrix(hull.mass_properties().principal_axes().1);
    for axis in [principal.x_axis, principal.y_axis, principal.z_axis].map(Vec3::normalize) {
        let [low, high] = [-axis, axis].map(|way| hull.vertices()[hull.support_vertex(way)]);
        // Across each axis: through the worst point, through the centroid, and near each third of the length.
        for point in [piece.error.point, hull.centroid(), low.lerp(high, 0.3), low.lerp(high, 0.7)] {
            add(axis, point, false);
        }
    }
    for axis in Vec3::AXES {
        add(axis, piece.error.point, false);
    }
    cuts
}

/// Some of a piece's triangles, chosen evenly by area, with their vertices welded.
struct TriangleSample {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    /// The hull's vertices, if triangles were left out.
    extremes: Vec<Vec3>,
}

impl TriangleSample {
    fn of(piece: &Piece) -> Self {
        let area = |[a, b, c]: &[Vec3; 3]| f64::from((b - a).cross(c - a).length());
        let is_whole = piece.triangles.len() <= 2 * SAMPLE;
        let (step, mut due) = (piece.triangles.iter().map(area).sum::<f64>() / SAMPLE as f64, 0.0);
        let is_chosen = |triangle: &&[Vec3; 3]| {
            due += area(triangle);
            let is_due = due >= step;
            due = if is_due { (due - step).at_most(step) } else { due };
            is_whole || is_due
        };
        let chosen: Vec<[Vec3; 3]> = piece.triangles.iter().filter(is_chosen).copied().collect();
        let bits = |point: &Vec3| point.to_array().map(f32::to_bits);
        let mut vertices = chosen.as_flattened().to_vec();
        vertices.sort_unstable_by_key(bits);
        vertices.dedup_by_key(|point| bits(point));
        let number = |corner: Vec3| vertices.partition_point(|vertex| bits(vertex) < bits(&corner)) as u32;
        let triangles = chosen.iter().map(|corners| corners.map(number)).collect();
        Self { triangles, vertices, extremes: if is_whole { Vec::new() } else { piece.hull.vertices().to_vec() } }
    }

    /// The points that each side would have, unless one would have none.
    fn points_by(&self, cut: &Cut, noise: f32) -> Option<[Vec<Vec3>; 2]> {
        let heights: Vec<f32> = self.vertices.iter().map(|&vertex| cut.height(vertex, noise)).collect();
        let (mut halves, mut sides) = ([Vec::new(), Vec::new()], vec![[false; 2]; heights.len()]);
        for triangle in &self.triangles {
            let (corners, own) =
                (triangle.map(|at| self.vertices[at as usize]), triangle.map(|at| heights[at as usize]));
            let side = cut.side_of(corners, own);
            for (at, next) in [(0, 1), (1, 2), (2, 0)] {
                let marks = &mut sides[triangle[at] as usize];
                match side {
                    Some(side) => marks[side] = true,
                    None => {
                        *marks = [marks[0] || own[at] <= 0.0, marks[1] || own[at] >= 0.0];
                        let point = crossing([corners[at], corners[next]], [own[at], own[next]]);
                        halves.iter_mut().for_each(|half| half.extend(point));
                    }
                }
            }
        }
        for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
            halves[side]
                .extend(self.vertices.iter().zip(&sides).filter(|(_, marks)| marks[side]).map(|(vertex, _)| vertex));
            halves[side].extend(self.extremes.iter().filter(|&&point| sign * cut.height(point, noise) > 0.0));
        }
        halves.iter().all(|half| half.len() >= 3).then_some(halves)
    }
}

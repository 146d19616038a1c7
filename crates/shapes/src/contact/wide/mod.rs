//! [`collide`](super::collide) for many pairs of spheres, capsules, boxes and hulls at once, with one pair in each SIMD lane.
//!
//! It takes the steps of [`convex`](super::convex), in the world's axes. A pair that needs more, such as the depth of a
//! deep overlap, is *declined*, and the caller passes it to `collide`. Whether it is depends on that pair alone.

mod arcs;
mod lines;
mod motion;
mod seam;
mod side_faces;

use bytemuck::{Pod, Zeroable};
use drystone_geom::simd::{Cpu, Isa, Lanes, Row, Wide, WideQuat, WideVec3};
use drystone_geom::wide::{LaneShapes, PairKind, ShapeSizes, WidePair, WideShape};
use drystone_geom::{ContactPoint, Convex, Manifold, dispatch};
use glam::{Quat, Vec3};

use super::ShapePatch;
use crate::Shape;
use crate::compound::Leaf;
use crate::shape::ShapeView;
use crate::tolerances::{LIP_PER_THICKNESS, MAX_LIP, MAX_TURNED_OFFSET};
use lines::along_lines;

/// One shape of a pair, and its body's motion. Positions are measured from the second body's centre of mass.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct LaneSide {
    /// Of the shape.
    pub rotation: Quat,
    /// The shape's centre.
    pub center: Vec3,
    /// As in [`PairQuery`](super::PairQuery). The smaller of the two sides' counts.
    pub margin: f32,

    /// The shape's.
    pub sizes: ShapeSizes,
    /// The body's.
    pub center_of_mass: Vec3,
    /// How far the body moves in the coming step.
    pub travel: Vec3,
    /// Its turn in that step, as a rotation vector.
    pub turn: Vec3,
    /// Fills the row.
    pub unused: f32,
}

/// What is found for a pair.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct LaneResult {
    normal: Vec3,
    /// The number of points, [`DECLINED`] or [`NEEDS_ARCS`].
    count: f32,
    first_offset: Vec3,
    /// As `collide` returns it.
    pub allowance: f32,

    features: [f32; 4],
    radii: [f32; 2],
    closing_time: f32,
    time: f32,

    /// Each point's position and separation.
    points: [[f32; 4]; 4],
}

const DECLINED: f32 = -1.0;
const NEEDS_ARCS: f32 = -2.0;

/// How closely pairs are followed through the step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    /// Along straight lines. The few pairs that [need more](LaneResult::needs_arcs) have no result, so that the caller
    /// can fill the lanes with them.
    Lines,
    /// Along arcs too, where a pair needs that.
    Arcs,
}

const LANE_NUMBERS: Lanes =
    Lanes([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0]);

impl LaneResult {
    /// Whether the pair must be passed to [`collide`](super::collide).
    #[inline(always)]
    pub fn is_declined(&self) -> bool {
        self.count == DECLINED
    }

    /// Whether the pair must be collided again, along [arcs](Path::Arcs).
    #[inline(always)]
    pub fn needs_arcs(&self) -> bool {
        self.count == NEEDS_ARCS
    }

    /// In the world's axes, from the second body's centre of mass. One with a [`time`](ShapePatch::time) is in the first
    /// shape's frame instead, as those of [`collide`](super::collide) are.
    #[inline(always)]
    pub fn patch(&self) -> Option<ShapePatch> {
        (self.count > 0.0).then(|| {
            let mut manifold = Manifold::new(self.normal, self.radii);
            for (&[x, y, z, separation], feature) in self.points.iter().zip(self.features).take(self.count as usize) {
                manifold.push(ContactPoint { position: Vec3::new(x, y, z), separation, feature: feature as u32 });
            }
            ShapePatch { first_offset: self.first_offset, time: self.time, ..ShapePatch::new(manifold) }
        })
    }

    /// The [`closing_time`](super::closing_time) of a patch that has no time of impact.
    #[inline(always)]
    pub fn closing_time(&self) -> Option<f32> {
        Some(self.closing_time).filter(|&time| time < f32::INFINITY)
    }
}

/// The routine for two shapes, with each as a convex part and its sizes, if they can be collided in lanes.
#[inline(always)]
pub fn lane_shapes([first, second]: [&Shape; 2]) -> Option<(PairKind, [&Convex; 2], [ShapeSizes; 2])> {
    let (ShapeView::Leaf(Leaf::Convex(a)), ShapeView::Leaf(Leaf::Convex(b))) = (first.kind(), second.kind()) else {
        return None;
    };
    let sizes = [ShapeSizes::of(a)?, ShapeSizes::of(b)?];
    let may_rock = a.radius() > b.outer_radius() && sizes[1].reach > 0.0;
    (!may_rock).then(|| (PairKind::of([&sizes[0], &sizes[1]]), [a, b], sizes))
}

/// Gives each pair, all of which are of one kind, its result. The other lists have an item for each pair too.
pub fn collide_lanes(
    cpu: Cpu,
    kind: (PairKind, Path),
    pairs: &[[LaneSide; 2]],
    lanes: LaneShapes,
    results: &mut [LaneResult],
) {
    dispatch!(cpu, isa => collide_all(isa, kind, pairs, lanes, results));
}

#[inline(always)]
fn collide_all<I: Isa>(
    isa: I,
    kind: (PairKind, Path),
    pairs: &[[LaneSide; 2]],
    lanes: LaneShapes,
    results: &mut [LaneResult],
) {
    for start in (0..pairs.len()).step_by(I::LANES) {
        let run = start..pairs.len().min(start + I::LANES);
        let lanes = LaneShapes { shapes: &lanes.shapes[run.clone()], caches: &mut lanes.caches[run.clone()] };
        let results = bytemuck::cast_slice_mut(&mut results[run.clone()]);
        collide_register(isa, kind, bytemuck::cast_slice(&pairs[run]), lanes, results);
    }
}

/// Spare lanes repeat the last pair.
#[inline(always)]
fn gather<I: Isa>(isa: I, pairs: &[[Row; 6]], row: usize) -> [Wide<I>; 8] {
    isa.gather(
        #[inline(always)]
        |lane| &pairs[lane.min(pairs.len() - 1)][row],
    )
}

#[inline(always)]
fn scatter<I: Isa>(results: &mut [[Row; 4]], row: usize, columns: [Wide<I>; 8]) {
    columns[0].isa().scatter(
        columns,
        #[inline(always)]
        |lane, values| {
            if let Some(result) = results.get_mut(lane) {
                result[row] = values;
            }
        },
    );
}

/// A body's centre of mass, and how it moves in the coming step.
#[derive(Clone, Copy)]
struct WideBody<I: Isa> {
    center_of_mass: WideVec3<I>,
    travel: WideVec3<I>,
    turn: WideVec3<I>,
}

/// A side's shape, its body, its margin, and the sine of half the angle by which it is turned.
#[inline(always)]
fn load_side<I: Isa>(isa: I, pairs: &[[Row; 6]], side: usize) -> (WideShape<I>, WideBody<I>, Wide<I>, Wide<I>) {
    let [i, j, k, w, x, y, z, margin] = gather(isa, pairs, 3 * side);
    let (origin, rotation) = (WideVec3::new(x, y, z), WideQuat::new(i, j, k, w));
    let [x, y, z, radius, reach, thickness, mass_x, mass_y] = gather(isa, pairs, 3 * side + 1);
    let shape = WideShape { axes: rotation.axes(), origin, half: WideVec3::new(x, y, z), radius, reach, thickness };
    let [mass_z, x, y, z, i, j, k, _] = gather(isa, pairs, 3 * side + 2);
    let center_of_mass = WideVec3::new(mass_x, mass_y, mass_z);
    let body = WideBody { center_of_mass, travel: WideVec3::new(x, y, z), turn: WideVec3::new(i, j, k) };
    (shape, body, margin, rotation.xyz.length())
}

#[inline(always)]
fn lip<I: Isa>(thickness: Wide<I>) -> Wide<I> {
    (thickness * LIP_PER_THICKNESS).at_most(MAX_LIP)
}

#[inline(always)]
fn collide_register<I: Isa>(
    isa: I,
    (kind, path): (PairKind, Path),
    pairs: &[[Row; 6]],
    lanes: LaneShapes,
    results: &mut [[Row; 4]],
) {
    let (first, first_body, first_margin, first_sine) = load_side(isa, pairs, 0);
    let (second, second_body, second_margin, _) = load_side(isa, pairs, 1);
    let (mut pair, bodies) = (WidePair { kind, shapes: [first, second], lanes }, [first_body, second_body]);
    let (margin, zero) = (first_margin.min(second_margin), isa.splat(0.0));
    // Turning a long offset in `f32` would round away a small shape's detail.
    let is_far = (first.origin.length() * first_sine).gt(first.thickness.min(second.thickness) * MAX_TURNED_OFFSET);
    let active = isa.load(&LANE_NUMBERS, 0).lt(isa.splat(pairs.len() as f32)) & !is_far;

    let mut patch = along_lines(&mut pair, &bodies, &(margin, active));
    let (mut needs_arcs, pushes) = arcs::needed(&pair.shapes, &bodies, &patch, margin);
    let cannot_follow = if kind == PairKind::Hull { needs_arcs } else { needs_arcs & arcs::outruns_series(&bodies) };
    patch.declined = patch.declined | is_far | cannot_follow;
    needs_arcs = needs_arcs & active & !patch.declined;
    let (mut closing_time, mut time) = (isa.splat(f32::INFINITY), zero);
    if let Some(manifold) = &patch.manifold {
        closing_time = motion::closing_time(manifold, &bodies, second.thickness);
    }
    if path == Path::Arcs && needs_arcs.any() {
        let (misses, at_impact);
        (misses, time, at_impact) = arcs::follow(&mut pair, &bodies, &(margin, needs_arcs));
        // With no impact, a patch that would push is dropped. Any other still guards against motion from other contacts.
        patch.allowance = (!(time.is_positive() | (misses & patch.hits))).keep(patch.allowance);
        patch.hits = patch.hits & !(misses & pushes);
        patch.take_lanes(time.is_positive(), &at_impact);
        needs_arcs = zero.is_positive();
    }

    let (mut count, mut normal, WideVec3 { x, y, z }) = (zero, WideVec3::zero(isa), patch.first_offset);
    if let Some(manifold) = &patch.manifold {
        (count, normal) = (patch.hits.keep(manifold.count), manifold.normal);
        let [a, b, c, d] = manifold.points;
        scatter(
            results,
            1,
            [a.feature, b.feature, c.feature, d.feature, first.radius, second.radius, closing_time, time],
        );
        for (row, [a, b]) in [(2, [a, b]), (3, [c, d])] {
            let (p, q) = (a.position, b.position);
            scatter(results, row, [p.x, p.y, p.z, a.separation, q.x, q.y, q.z, b.separation]);
        }
    }
    count = patch.declined.select(isa.splat(DECLINED), needs_arcs.select(isa.splat(NEEDS_ARCS), count));
    scatter(results, 0, [normal.x, normal.y, normal.z, count, x, y, z, patch.allowance]);
}

//! [`collide`](super::collide) for many pairs of spheres, capsules, boxes and hulls at once, with one pair in each SIMD lane.
//!
//! It takes the steps of [`convex`](super::convex), in the world's axes. A pair that needs more, such as a time of impact
//! along arcs, is *declined*, and the caller passes it to `collide`. Whether it is depends on that pair alone.

mod motion;
mod seam;
mod side_faces;

use bytemuck::{Pod, Zeroable};
use drystone_geom::simd::{Cpu, Isa, Lanes, Row, Wide, WideQuat, WideVec3};
use drystone_geom::wide::{LaneShapes, PairKind, ShapeSizes, WideManifold, WidePair, WideShape};
use drystone_geom::{ContactPoint, Convex, Manifold, dispatch};
use glam::{Quat, Vec3};

use super::ShapePatch;
use crate::Shape;
use crate::compound::Leaf;
use crate::shape::ShapeView;
use crate::tolerances::{LIP_PER_THICKNESS, MAX_LIP, MAX_TURNED_OFFSET};
use motion::WideMotion;
use seam::SeamVerdict;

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
    /// The number of points, or [`DECLINED`].
    count: f32,
    first_offset: Vec3,
    /// As [`collide`](super::collide) returns it.
    pub allowance: f32,

    features: [f32; 4],
    radii: [f32; 2],
    closing_time: f32,
    unused: f32,

    /// Each point's position and separation.
    points: [[f32; 4]; 4],
}

const DECLINED: f32 = -1.0;

const LANE_NUMBERS: Lanes =
    Lanes([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0]);

impl LaneResult {
    /// Whether the pair must be passed to [`collide`](super::collide).
    #[inline(always)]
    pub fn is_declined(&self) -> bool {
        self.count == DECLINED
    }

    /// In the world's axes, from the second body's centre of mass.
    #[inline(always)]
    pub fn patch(&self) -> Option<ShapePatch> {
        (self.count > 0.0).then(|| {
            let mut manifold = Manifold::new(self.normal, self.radii);
            for (&[x, y, z, separation], feature) in self.points.iter().zip(self.features).take(self.count as usize) {
                manifold.push(ContactPoint { position: Vec3::new(x, y, z), separation, feature: feature as u32 });
            }
            ShapePatch { first_offset: self.first_offset, ..ShapePatch::new(manifold) }
        })
    }

    /// The patch's [`closing_time`](super::closing_time).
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
pub fn collide_lanes(cpu: Cpu, kind: PairKind, pairs: &[[LaneSide; 2]], lanes: LaneShapes, results: &mut [LaneResult]) {
    dispatch!(cpu, isa => collide_all(isa, kind, pairs, lanes, results));
}

#[inline(always)]
fn collide_all<I: Isa>(isa: I, kind: PairKind, pairs: &[[LaneSide; 2]], lanes: LaneShapes, results: &mut [LaneResult]) {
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
fn collide_register<I: Isa>(isa: I, kind: PairKind, pairs: &[[Row; 6]], lanes: LaneShapes, results: &mut [[Row; 4]]) {
    let (first, first_body, first_margin, first_sine) = load_side(isa, pairs, 0);
    let (second, second_body, second_margin, _) = load_side(isa, pairs, 1);
    let (mut pair, bodies) = (WidePair { kind, shapes: [first, second], lanes }, [first_body, second_body]);
    let (margin, thickness) = (first_margin.min(second_margin), first.thickness.min(second.thickness));
    let (motion, lip, zero) = (WideMotion::between(&pair.shapes, &bodies), lip(thickness), isa.splat(0.0));

    let is_used = isa.load(&LANE_NUMBERS, 0).lt(isa.splat(pairs.len() as f32));
    let mut closest = pair.closest(WideVec3::zero(isa), margin + motion.most(), is_used);
    // Turning a long offset in `f32` would round away a small shape's detail.
    let mut declined = closest.declined | (first.origin.length() * first_sine).gt(thickness * MAX_TURNED_OFFSET);
    let distance = closest.separation.at_least(0.0);
    let mut hits = is_used & !declined & motion.brings_within(&pair.shapes, &closest, margin);
    let (mut shift, mut allowance) = (WideVec3::zero(isa), isa.splat(f32::INFINITY));
    if hits.any() {
        (shift, hits) = motion.advance(&mut pair, &mut closest, hits, thickness);
        if (hits & (first.radius + second.radius).is_positive()).any() {
            allowance = motion.pass_by(&mut pair, (&mut shift, &mut closest), hits);
        }
        declined = declined | closest.declined;
        hits = hits & !declined;
    }

    let (mut count, mut first_offset, mut normal) = (zero, WideVec3::zero(isa), closest.normal);
    allowance = hits.select(allowance, distance);
    let mut needs_arcs = motion::is_unbounded(&pair.shapes, &bodies, margin);
    if hits.any() {
        let mut manifold = pair.manifold(shift, &closest, hits);
        declined = declined | (hits & manifold.declined);
        first_offset = move_back(&mut manifold, shift);
        allowance = (hits & shift.dot(shift).is_positive()).select(zero, allowance);
        if kind != PairKind::Round {
            let mut verdict = SeamVerdict::new(manifold.normal, closest.separation, lip);
            if kind == PairKind::Hull {
                let (shapes, patch) = ((&pair.shapes, pair.lanes.shapes), (&manifold, first_offset));
                declined =
                    declined | side_faces::judge_hulls(&mut verdict, shapes, patch, (lip, &motion), hits & !declined);
            } else {
                verdict.judge_boxes(&pair.shapes, &motion);
            }
            let (is_dropped, most) = verdict.apply(&pair.shapes, &mut manifold, margin);
            allowance = hits.select(is_dropped.select(most.max(distance), allowance.min(most)), allowance);
            hits = hits & !is_dropped;
        }
        if (hits & motion::turns_fast(&bodies)).any() {
            let strays = motion::strays(&pair.shapes, &bodies, (&manifold, first_offset), needs_arcs, thickness);
            needs_arcs = (hits & strays) | (!hits & needs_arcs);
        }
        (count, normal) = (hits.keep(manifold.count), manifold.normal);

        let ([a, b, c, d], time) = (manifold.points, motion::closing_time(&manifold, &bodies, second.thickness));
        scatter(results, 1, [a.feature, b.feature, c.feature, d.feature, first.radius, second.radius, time, zero]);
        for (row, [a, b]) in [(2, [a, b]), (3, [c, d])] {
            let (p, q) = (a.position, b.position);
            scatter(results, row, [p.x, p.y, p.z, a.separation, q.x, q.y, q.z, b.separation]);
        }
    }
    count = (declined | (needs_arcs & motion::turns_fast(&bodies))).select(isa.splat(DECLINED), count);
    scatter(
        results,
        0,
        [normal.x, normal.y, normal.z, count, first_offset.x, first_offset.y, first_offset.z, allowance],
    );
}

/// As the scalar [`move_back`](super::linear_motion::move_back).
#[inline(always)]
fn move_back<I: Isa>(manifold: &mut WideManifold<I>, shift: WideVec3<I>) -> WideVec3<I> {
    let (normal, along) = (manifold.normal, shift.dot(manifold.normal));
    let back = normal * (along * 0.5) - shift;
    for point in &mut manifold.points {
        point.position += back;
        point.separation -= along;
    }
    shift - normal * along
}

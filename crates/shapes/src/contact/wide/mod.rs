//! [`collide`](super::collide) for many pairs of spheres, capsules and boxes at once, with one pair in each SIMD lane.
//!
//! It takes the steps of [`convex`](super::convex), in the world's axes. A pair that needs more, such as a time of impact
//! along arcs, is *declined*, and the caller passes it to `collide`. Whether it is depends on that pair alone.

mod motion;
mod seam;

use bytemuck::{Pod, Zeroable};
use drystone_geom::simd::{Cpu, Isa, Row, Wide, WideQuat, WideVec3};
use drystone_geom::wide::{PairKind, RoundedBox, WideManifold, WidePair, WideShape};
use drystone_geom::{ContactPoint, Manifold, dispatch};
use glam::{Quat, Vec3};

use super::ShapePatch;
use crate::Shape;
use crate::compound::Leaf;
use crate::shape::ShapeView;
use crate::tolerances::{LIP_PER_THICKNESS, MAX_LIP, MAX_TURNED_OFFSET};
use motion::WideMotion;

/// One shape of a pair, and its body's motion. Positions are measured from the second body's centre of mass.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct LaneSide {
    origin: Vec3,
    radius: f32,
    rotation: Quat,

    half: Vec3,
    margin: f32,
    center_of_mass: Vec3,
    unused: f32,

    travel: Vec3,
    turn: Vec3,
    padding: [f32; 2],
}

impl LaneSide {
    /// `margin` is as in [`PairQuery`](super::PairQuery), where the smaller of the two counts. `travel` and `turn` are
    /// the body's own in the coming step.
    #[inline(always)]
    pub fn new(
        RoundedBox { half, radius }: RoundedBox,
        (origin, rotation): (Vec3, Quat),
        margin: f32,
        center_of_mass: Vec3,
        (travel, turn): (Vec3, Vec3),
    ) -> Self {
        Self { origin, radius, rotation, half, margin, center_of_mass, unused: 0.0, travel, turn, padding: [0.0; 2] }
    }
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

/// The routine for two shapes and their sizes, if they can be collided in lanes.
#[inline(always)]
pub fn lane_shapes([first, second]: [&Shape; 2]) -> Option<(PairKind, [RoundedBox; 2])> {
    let (ShapeView::Leaf(Leaf::Convex(a)), ShapeView::Leaf(Leaf::Convex(b))) = (first.kind(), second.kind()) else {
        return None;
    };
    let boxes = [RoundedBox::of(a)?, RoundedBox::of(b)?];
    let may_rock = a.radius() > b.outer_radius() && boxes[1].half.y > 0.0;
    (!may_rock).then(|| (PairKind::of(&boxes[0], &boxes[1]), boxes))
}

/// Gives each pair, all of which are of one kind, its result.
pub fn collide_lanes(cpu: Cpu, kind: PairKind, pairs: &[[LaneSide; 2]], results: &mut [LaneResult]) {
    dispatch!(cpu, isa => collide_all(isa, kind, pairs, results));
}

#[inline(always)]
fn collide_all<I: Isa>(isa: I, kind: PairKind, pairs: &[[LaneSide; 2]], results: &mut [LaneResult]) {
    for (pairs, results) in pairs.chunks(I::LANES).zip(results.chunks_mut(I::LANES)) {
        collide_register(isa, kind, bytemuck::cast_slice(pairs), bytemuck::cast_slice_mut(results));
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
    let [x, y, z, radius, i, j, k, w] = gather(isa, pairs, 3 * side);
    let (origin, rotation) = (WideVec3::new(x, y, z), WideQuat::new(i, j, k, w));
    let [x, y, z, margin, i, j, k, _] = gather(isa, pairs, 3 * side + 1);
    let shape = WideShape { axes: rotation.axes(), origin, half: WideVec3::new(x, y, z), radius };
    let center_of_mass = WideVec3::new(i, j, k);
    let [x, y, z, i, j, k, ..] = gather(isa, pairs, 3 * side + 2);
    let body = WideBody { center_of_mass, travel: WideVec3::new(x, y, z), turn: WideVec3::new(i, j, k) };
    (shape, body, margin, rotation.xyz.length())
}

#[inline(always)]
fn lip<I: Isa>(thickness: Wide<I>) -> Wide<I> {
    (thickness * LIP_PER_THICKNESS).at_most(MAX_LIP)
}

#[inline(always)]
fn collide_register<I: Isa>(isa: I, kind: PairKind, pairs: &[[Row; 6]], results: &mut [[Row; 4]]) {
    let (first, first_body, first_margin, first_sine) = load_side(isa, pairs, 0);
    let (second, second_body, second_margin, _) = load_side(isa, pairs, 1);
    let (pair, bodies) = (WidePair { kind, shapes: [first, second] }, [first_body, second_body]);
    let (margin, thickness) = (first_margin.min(second_margin), first.thickness().min(second.thickness()));
    let (motion, lip, zero) = (WideMotion::between(&pair.shapes, &bodies), lip(thickness), isa.splat(0.0));

    let mut closest = pair.closest(WideVec3::zero(isa));
    // Turning a long offset in `f32` would round away a small shape's detail.
    let mut declined = closest.declined | (first.origin.length() * first_sine).gt(thickness * MAX_TURNED_OFFSET);
    let distance = closest.separation.at_least(0.0);
    let mut hits = !declined & motion.brings_within(&closest, margin);
    let (mut shift, mut allowance) = (WideVec3::zero(isa), isa.splat(f32::INFINITY));
    if hits.any() {
        (shift, hits) = motion.advance(&pair, &mut closest, hits, thickness);
        if kind != PairKind::Boxes {
            allowance = motion.pass_by(&pair, (&mut shift, &mut closest), hits);
        }
        declined = declined | closest.declined;
    }

    let (mut count, mut first_offset, mut normal) = (zero, WideVec3::zero(isa), closest.normal);
    allowance = hits.select(allowance, distance);
    let mut needs_arcs = motion::is_unbounded(&pair.shapes, &bodies, margin);
    if hits.any() {
        let mut manifold = pair.manifold(shift, &closest);
        declined = declined | (hits & manifold.declined);
        first_offset = move_back(&mut manifold, shift);
        allowance = (hits & shift.dot(shift).is_positive()).select(zero, allowance);
        if kind != PairKind::Round {
            let (is_dropped, most) =
                seam::apply(&pair.shapes, &mut manifold, closest.separation, (lip, margin), &motion);
            allowance = hits.select(is_dropped.select(most.max(distance), allowance.min(most)), allowance);
            hits = hits & !is_dropped;
        }
        if (hits & motion::turns_fast(&bodies)).any() {
            let strays = motion::strays(&pair.shapes, &bodies, (&manifold, first_offset), needs_arcs, thickness);
            needs_arcs = (hits & strays) | (!hits & needs_arcs);
        }
        (count, normal) = (hits.keep(manifold.count), manifold.normal);

        let ([a, b, c, d], time) = (manifold.points, motion::closing_time(&manifold, &bodies, second.thickness()));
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

//! The test of whether a pair of bodies has moved enough to need the narrow phase again.
//!
//! A pair is *stale* when this bound on the relative motion of its surfaces, up to the end of the coming step, reaches
//! its slack:
//!
//! ```text
//! |shift between the centres| + Σ over both bodies of (angle turned) × reach
//! ```

use bytemuck::{Pod, Zeroable};
use drystone_geom::dispatch;
use drystone_geom::math::Bounded;
use drystone_geom::simd::{BLOCK, Cpu, Isa, Row, WideVec3, prefetch, prefetch_ahead};
use glam::Quat;

use crate::batch::column;
use crate::body::{Bodies, CACHED_BODIES, WORLD, WRAPPED_RANGE, WRAPPED_UNIT};
use crate::ids::set_bits;
use crate::tolerances::{MAX_REUSE_SLACK, MAX_REUSE_TURN};

/// How two bodies stood when their pair was last examined, and how far they may move from there.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct CachedPoses {
    offset: [i32; 3],
    /// How far the pair may move, in metres. Its sign is a flag: it is negative if the pair has manifolds.
    slack: f32,
    reaches: [f32; 2],
    /// The solver's slots.
    pub bodies: [u32; 2],
    rotations: [Quat; 2],
}

impl CachedPoses {
    /// A pair that must be examined.
    pub fn stale(bodies: [u32; 2]) -> Self {
        Self { bodies, rotations: [Quat::IDENTITY; 2], ..Self::zeroed() }
    }

    /// After the solver has been compacted.
    pub fn renumber(&mut self, slots: &crate::Renumbering) {
        self.bodies.iter_mut().for_each(|slot| slots.update(slot));
    }

    /// A pair that was just examined and may move by `slack` metres. A reach is how far a turn of one radian about
    /// the centre of mass can carry that collider's surface; the second should be the smaller.
    #[inline]
    pub fn fresh(state: &Bodies, bodies: [u32; 2], reaches: [f32; 2], slack: f32, has_manifolds: bool) -> Self {
        let apart = state.center(bodies[1]) - state.center(bodies[0]);
        let measurable = bodies[0] == WORLD || apart.abs().max_element() < f64::from(WRAPPED_RANGE - MAX_REUSE_SLACK);
        let slack = if measurable { slack.at_least(0.0).at_most(MAX_REUSE_SLACK) } else { 0.0 };
        Self {
            offset: state.wrapped_offset(bodies),
            slack: if has_manifolds { -slack } else { slack },
            reaches,
            bodies,
            rotations: [state.rotation(bodies[0]), state.rotation(bodies[1])],
        }
    }
}

/// Appends, in order, those of `ids` whose pairs have used up their slack or would in a step of `time_step` seconds.
pub fn find_stale(
    cpu: Cpu,
    bodies: &Bodies,
    cached_poses: &[CachedPoses],
    ids: &[u32],
    time_step: f32,
    stale: &mut Vec<u32>,
) {
    dispatch!(cpu, isa => find_stale_kernel(isa, bodies, cached_poses, ids, time_step, stale));
}

#[inline(always)]
fn find_stale_kernel<I: Isa>(
    isa: I,
    bodies: &Bodies,
    cached_poses: &[CachedPoses],
    ids: &[u32],
    time_step: f32,
    stale: &mut Vec<u32>,
) {
    let poses: &[Row] = bytemuck::cast_slice(&bodies.poses);
    let velocities: &[Row] = bytemuck::cast_slice(&bodies.velocities);
    let scattered = poses.len() > CACHED_BODIES;
    for (index, run) in ids.chunks(I::LANES).enumerate() {
        for &id in ids.iter().skip(index * I::LANES + 4 * BLOCK).take(I::LANES) {
            prefetch(&cached_poses[id as usize]);
        }
        for &id in ids.iter().skip(index * I::LANES + BLOCK).take(if scattered { I::LANES } else { 0 }) {
            for slot in cached_poses[id as usize].bodies {
                prefetch_ahead(poses.as_ptr().wrapping_add(slot as usize), 0);
                prefetch_ahead(velocities.as_ptr().wrapping_add(slot as usize), 0);
            }
        }
        let mut records = [&cached_poses[run[0] as usize]; BLOCK];
        for lane in 0..run.len() {
            records[lane] = &cached_poses[run[lane] as usize];
        }
        let [x, y, z, slack, reach_a, reach_b, ..] =
            isa.gather(|lane| &bytemuck::cast_ref::<_, [Row; 2]>(records[lane])[0]);
        let then = isa.gather(|lane| &bytemuck::cast_ref::<_, [Row; 2]>(records[lane])[1]);
        let a = isa.gather(|lane| &poses[records[lane].bodies[0] as usize]);
        let b = isa.gather(|lane| &poses[records[lane].bodies[1] as usize]);

        let wrapped = column::wrapped_offset(a, b);
        let offset = WideVec3::new(wrapped[0].integer_value(), wrapped[1].integer_value(), wrapped[2].integer_value());
        let offset = offset * WRAPPED_UNIT;
        let shift = crate::batch::wrapped_shift(wrapped, [x, y, z]);
        let [turn_a, turn_b] = column::turns_since([a, b], then);
        let (chord_a, chord_b) = (turn_a.xyz.length() * 2.0, turn_b.xyz.length() * 2.0);
        let chord_between = (turn_a.conjugate() * turn_b).xyz.length() * 2.0;

        let a = isa.gather(|lane| &velocities[records[lane].bodies[0] as usize]);
        let b = isa.gather(|lane| &velocities[records[lane].bodies[1] as usize]);
        let closing = column::linear(b) - column::linear(a);
        let (spin_a, spin_b) = (column::angular(a), column::angular(b));

        // Two bounds on the same motion. The world's is tight for spinning balls; the first body's, for things that
        // turn together.
        let in_world = (shift + closing * time_step).length().max(shift.length())
            + (chord_a + spin_a.length() * time_step) * reach_a
            + (chord_b + spin_b.length() * time_step) * reach_b;
        let in_first = (shift + turn_a.inverse_displacement(offset)).length()
            + (closing - spin_a.cross(offset)).length() * time_step
            + (chord_between + (spin_b - spin_a).length() * time_step) * reach_b;
        let turned = reach_a.is_positive().keep(chord_a).max(reach_b.is_positive().keep(chord_b));
        let used_up =
            !in_world.min(in_first).lt(slack.abs()) | ((-slack).is_positive() & turned.gt(isa.splat(MAX_REUSE_TURN)));
        for lane in set_bits(u64::from(used_up.bits()) & ((1 << run.len()) - 1)) {
            stale.push(run[lane]);
        }
    }
}

//! A tree of the fast proxies, whose nodes move with them: a time-parameterised BVH, as used for motion blur.
//!
//! A node has one box around its items' starts and one around their ends. So it stays as small as a node of still items
//! when they fly together, and grows only with their *relative* motion. Each node holds sixteen children in lanes.

use std::ops::Range;

use drystone_geom::dispatch;
use drystone_geom::simd::{BLOCK, Cpu, Isa, Lanes};
use glam::Vec3;

use crate::awake::AwakeSet;
use crate::sort::PairList;
use crate::tolerances::MAX_ORDER_AGE;
use crate::update::JobShare;

/// Enough for 16⁸ items, which is every `u32`.
const MOST_LEVELS: usize = 8;

/// Sixteen moving boxes, with a column for each of their [faces](crate::motion::MovingBox::faces).
#[derive(Clone, Copy, Debug)]
struct Node([Lanes; 12]);

#[derive(Clone, Copy, Debug)]
struct Item {
    /// Twice the centre at the start, and at the end.
    centers: [f32; 6],
    slot: u32,
}

#[derive(Debug, Default)]
pub(crate) struct MotionTree {
    /// In the order of the leaves. The order decides only how quick a search is, so it may be that of an earlier update.
    items: Vec<Item>,
    /// The updates since they were put in order.
    age: u32,
    /// The leaves come first and the root last. Lane `k` of a level's node `n` bounds node `16 n + k` of the level below.
    nodes: Vec<Node>,
    levels: Vec<Range<usize>>,
}

/// Whether face `face` is a low one.
const fn is_low(face: usize) -> bool {
    face % 6 < 3
}

impl Node {
    /// No box meets its lanes, since NaN compares as false.
    const EMPTY: Self = Self([Lanes([f32::NAN; BLOCK]); 12]);

    #[inline(always)]
    fn lane(&self, lane: usize) -> [f32; 12] {
        let mut faces = [0.0; 12];
        for face in 0..12 {
            faces[face] = self.0[face].0[lane % BLOCK];
        }
        faces
    }

    #[inline(always)]
    fn set_lane(&mut self, lane: usize, faces: [f32; 12]) {
        for face in 0..12 {
            self.0[face].0[lane % BLOCK] = faces[face];
        }
    }

    /// The moving box around all its lanes.
    #[inline(always)]
    fn bounds<I: Isa>(&self, isa: I) -> [f32; 12] {
        let mut faces = [0.0; 12];
        for (face, column) in self.0.iter().enumerate() {
            let mut bound = isa.splat(if is_low(face) { f32::INFINITY } else { f32::NEG_INFINITY });
            for at in (0..BLOCK).step_by(I::LANES) {
                let values = isa.load(column, at);
                bound = if is_low(face) { values.min(bound) } else { values.max(bound) };
            }
            faces[face] = if is_low(face) { bound.smallest() } else { bound.largest() };
        }
        faces
    }

    /// A bit for each lane whose six gaps to a moving box are each closed at the start or at the end.
    #[inline(always)]
    fn may_meet<I: Isa>(&self, isa: I, faces: &[f32; 12]) -> u32 {
        let mut met = 0;
        for part in 0..BLOCK / I::LANES {
            let at = part * I::LANES;
            let mut all = isa.splat(1.0).is_positive();
            for axis in 0..3 {
                let (low, high, end) = (axis, 3 + axis, 6);
                let below = isa.load(&self.0[low], at).le(isa.splat(faces[high]))
                    | isa.load(&self.0[end + low], at).le(isa.splat(faces[end + high]));
                let above = isa.load(&self.0[high], at).ge(isa.splat(faces[low]))
                    | isa.load(&self.0[end + high], at).ge(isa.splat(faces[end + low]));
                all = all & below & above;
            }
            met |= all.bits() << at;
        }
        met
    }
}

/// Splits at the median of the widest of the six coordinates, into runs that fill whole nodes.
fn put_in_order(items: &mut [Item]) {
    if items.len() <= BLOCK {
        return;
    }
    let run = BLOCK.pow((items.len() - 1).ilog(BLOCK));
    let middle = items.len().div_ceil(run) / 2 * run;
    let (mut low, mut high) = ([Vec3::INFINITY; 2], [Vec3::NEG_INFINITY; 2]);
    for item in items.iter().step_by(items.len() / BLOCK) {
        for (time, center) in item.centers.chunks(3).map(Vec3::from_slice).enumerate() {
            (low[time], high[time]) = (low[time].min(center), high[time].max(center));
        }
    }
    let width = |axis: usize| high[axis / 3][axis % 3] - low[axis / 3][axis % 3];
    let axis = (1..6).fold(0, |best, axis| if width(axis) > width(best) { axis } else { best });
    items.select_nth_unstable_by(middle, |a, b| a.centers[axis].total_cmp(&b.centers[axis]));
    let (first, second) = items.split_at_mut(middle);
    put_in_order(first);
    put_in_order(second);
}

impl MotionTree {
    /// Fits the tree to the fast proxies.
    pub(crate) fn build(&mut self, cpu: Cpu, awake: &AwakeSet) {
        self.nodes.clear();
        self.levels.clear();
        if awake.fast_count == 0 {
            return;
        }
        self.items.retain(|item| (item.slot as usize) < awake.len() && awake.is_fast(item.slot));
        self.age += 1;
        if self.items.len() < awake.fast_count || self.age >= MAX_ORDER_AGE {
            self.items.clear();
            self.items.extend(awake.movers.iter().filter(|&&slot| awake.is_fast(slot)).map(|&slot| {
                let moving = awake.proxy(slot).moving_box();
                let centers = [moving.start.min + moving.start.max, moving.end.min + moving.end.max];
                Item { centers: bytemuck::cast(centers), slot }
            }));
            put_in_order(&mut self.items);
            self.age = 0;
        }

        let mut level = 0..self.items.len().div_ceil(BLOCK);
        self.nodes.resize(level.end, Node::EMPTY);
        for (at, item) in self.items.iter().enumerate() {
            self.nodes[at / BLOCK].set_lane(at, awake.proxy(item.slot).moving_box().faces());
        }
        // Even a single leaf gets a parent, which holds its bounds.
        while self.levels.is_empty() || level.len() > 1 {
            let above = level.end..level.end + level.len().div_ceil(BLOCK);
            self.nodes.resize(above.end, Node::EMPTY);
            dispatch!(cpu, isa => for at in 0..level.len() {
                let bounds = self.nodes[level.start + at].bounds(isa);
                self.nodes[above.start + at / BLOCK].set_lane(at, bounds);
            });
            self.levels.push(std::mem::replace(&mut level, above));
        }
        self.levels.push(level);
    }

    /// Adds a share of the new pairs of awake proxies in which at least one is fast.
    pub(crate) fn run(&self, cpu: Cpu, awake: &AwakeSet, share: JobShare, pairs: &mut PairList) {
        let Some(leaves) = self.levels.first() else { return };
        let slow = share.of(if awake.fast_count < awake.len() { awake.len() } else { 0 });
        dispatch!(cpu, isa => {
            for leaf in share.of(leaves.len()) {
                self.among_fast(isa, leaf, awake, pairs);
            }
            for slot in slow.start as u32..slow.end as u32 {
                if !awake.is_fast(slot) {
                    let faces = awake.proxy(slot).moving_box().faces();
                    self.for_each_leaf(isa, &faces, 0, #[inline(always)] |leaf| {
                        self.report(slot, leaf, self.nodes[leaf].may_meet(isa, &faces), awake, pairs);
                    });
                }
            }
        });
    }

    /// The pairs of one leaf's items with the items after them.
    #[inline(always)]
    fn among_fast<I: Isa>(&self, isa: I, leaf: usize, awake: &AwakeSet, pairs: &mut PairList) {
        let (own, parents) = (&self.nodes[leaf], &self.nodes[self.levels[1].clone()]);
        self.for_each_leaf(
            isa,
            &parents[leaf / BLOCK].lane(leaf),
            leaf,
            #[inline(always)]
            |other| {
                let mut seekers = own.may_meet(isa, &parents[other / BLOCK].lane(other));
                while seekers != 0 {
                    let lane = seekers.trailing_zeros() as usize;
                    seekers &= seekers - 1;
                    let ahead = if other == leaf { !1 << lane } else { u32::MAX };
                    let met = self.nodes[other].may_meet(isa, &own.lane(lane)) & ahead;
                    self.report(self.items[leaf * BLOCK + lane].slot, other, met, awake, pairs);
                }
            },
        );
    }

    /// Visits the leaves from `first` on that a moving box may meet.
    #[inline(always)]
    fn for_each_leaf<I: Isa>(&self, isa: I, faces: &[f32; 12], first: usize, mut visit: impl FnMut(usize)) {
        let top = self.levels.len() - 1;
        // On each level, the children of the present node that are still to be visited.
        let mut pending = [0; MOST_LEVELS + 1];
        let (mut level, mut index) = (top, 0);
        pending[top] = self.nodes[self.levels[top].start].may_meet(isa, faces);
        while level <= top {
            if pending[level] == 0 {
                (level, index) = (level + 1, index / BLOCK);
                continue;
            }
            let child = index * BLOCK + pending[level].trailing_zeros() as usize;
            pending[level] &= pending[level] - 1;
            if child < first >> (BLOCK.ilog2() as usize * (level - 1)) {
                continue;
            }
            if level == 1 {
                visit(child);
            } else {
                (level, index) = (level - 1, child);
                pending[level] = self.nodes[self.levels[level].start + child].may_meet(isa, faces);
            }
        }
    }

    #[inline(always)]
    fn report(&self, slot: u32, leaf: usize, lanes: u32, awake: &AwakeSet, pairs: &mut PairList) {
        if lanes != 0 {
            report_lanes(slot, &self.items[leaf * BLOCK..], lanes, awake, pairs);
        }
    }
}

#[inline(never)]
fn report_lanes(slot: u32, items: &[Item], mut lanes: u32, awake: &AwakeSet, pairs: &mut PairList) {
    let proxy = awake.proxy(slot);
    while lanes != 0 {
        let other = awake.proxy(items[lanes.trailing_zeros() as usize].slot);
        lanes &= lanes - 1;
        if proxy.now.overlaps(&other.now) && proxy.is_new_with(&other) {
            pairs.push(proxy.id, other.id);
        }
    }
}

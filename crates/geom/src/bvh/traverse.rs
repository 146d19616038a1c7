//! Traversal of the tree, testing a node's eight boxes at once.
//!
//! An overlap query goes depth first. Casts and closest-point queries visit the nearest child first, and skip whatever
//! lies beyond the best hit so far. A ray meets a box by the slab test:
//!
//! ```text
//! enter = max over the axes of (near plane − origin) / direction
//! leave = min over the axes of (far plane − origin) / direction        it hits if enter ≤ leave
//! ```
//!
//! A moving box is the ray of its centre, against boxes grown by its half extents.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::lanes::{self, Float8, load, set_lanes, splat};
use super::node::{BvhNode, ITEM, MAX, MIN, WIDTH};
use super::{Bvh, ROOT};
use crate::math::Bounded;
use crate::simd::prefetch;
use crate::tolerances::{MAX_RAY_LENGTH, NEARLY_INFINITE, RAY_PADDING, TRAVERSAL_ROUNDING};
use crate::{Aabb, Ray};

/// A tree with more nodes than this is seldom all in the cache, so nodes are fetched as soon as they are known to be
/// needed.
const MOST_CACHED_NODES: u32 = 512;

/// A box, ready to be tested against eight others.
pub(crate) struct BoxProbe {
    min: [Float8; 3],
    max: [Float8; 3],
}

impl BoxProbe {
    /// There is none for an empty box.
    #[inline(always)]
    pub(crate) fn new(bounds: &Aabb) -> Option<Self> {
        // An infinite box would overlap the empty one.
        let (min, max) = (bounds.min.max(Vec3::MIN), bounds.max.min(Vec3::MAX));
        let wide = |corner: Vec3| [splat(corner.x), splat(corner.y), splat(corner.z)];
        (!bounds.is_empty()).then(|| Self { min: wide(min), max: wide(max) })
    }

    /// A bit for each lane whose span on an axis meets this box's.
    #[inline(always)]
    pub(crate) fn meets(&self, span: impl Fn(usize) -> (Float8, Float8)) -> u32 {
        let ((min_x, max_x), (min_y, max_y), (min_z, max_z)) = (span(0), span(1), span(2));
        let x = min_x.simd_le(self.max[0]) & self.min[0].simd_le(max_x);
        let y = min_y.simd_le(self.max[1]) & self.min[1].simd_le(max_y);
        let z = min_z.simd_le(self.max[2]) & self.min[2].simd_le(max_z);
        (x & y & z).to_bitmask() as u32
    }

    /// Whether a whole face of some lane's box is inside this one.
    #[inline(always)]
    fn holds_a_face(&self, node: &BvhNode) -> bool {
        let ends = |axis: usize| {
            let (low, high) = (load(&node.planes[MIN + axis]), load(&node.planes[MAX + axis]));
            let within = |end: Float8| self.min[axis].simd_le(end) & end.simd_le(self.max[axis]);
            (within(low) | within(high), within(low) & within(high))
        };
        let ((x, all_x), (y, all_y), (z, all_z)) = (ends(0), ends(1), ends(2));
        ((x & all_y & all_z) | (all_x & y & all_z) | (all_x & all_y & z)).any_true()
    }

    #[inline(always)]
    pub(super) fn meets_node(&self, node: &BvhNode) -> u32 {
        self.meets(
            #[inline(always)]
            |axis| (load(&node.planes[MIN + axis]), load(&node.planes[MAX + axis])),
        )
    }
}

/// A box that moves along a ray, ready to be tested against eight others.
pub(crate) struct RayProbe {
    slabs: [Slab; 3],
}

/// The two planes of a box on one axis, as the ray meets them.
struct Slab {
    near: SlabPlane,
    far: SlabPlane,
}

/// The ray reaches a plane after a distance of `(coordinate − origin) * scale`.
struct SlabPlane {
    /// Which of a node's six planes it is.
    index: usize,
    origin: Float8,
    scale: Float8,
}

impl RayProbe {
    #[inline(always)]
    pub(crate) fn new(ray: &Ray, half_extents: Vec3) -> Self {
        // The padding keeps a ray that lies in a box's face inside the box. With a finite scale, nothing is NaN.
        let padding = half_extents + (ray.origin.abs() + half_extents) * (2.0 * f32::EPSILON) + RAY_PADDING;
        let slab = |axis: usize| {
            let scale = (1.0 / ray.direction[axis]).at_least(-NEARLY_INFINITE).at_most(NEARLY_INFINITE);
            let (origin, lead) = (ray.origin[axis], padding[axis].copysign(scale));
            let backward = MAX * usize::from(scale < 0.0);
            Slab {
                near: SlabPlane {
                    index: axis + backward,
                    origin: splat(origin + lead),
                    scale: splat(scale * (1.0 - TRAVERSAL_ROUNDING)),
                },
                far: SlabPlane {
                    index: axis + MAX - backward,
                    origin: splat(origin - lead),
                    scale: splat(scale * (1.0 + TRAVERSAL_ROUNDING)),
                },
            }
        };
        Self { slabs: [slab(0), slab(1), slab(2)] }
    }

    /// The lanes that are entered within reach, and how soon. `plane` gives the three low faces, then the high ones.
    #[inline(always)]
    pub(crate) fn enters(&self, plane: impl Fn(usize) -> Float8, reach: f32) -> (u32, Float8) {
        let (mut enter, mut leave) = (splat(0.0), splat(reach.at_most(MAX_RAY_LENGTH)));
        for Slab { near, far } in &self.slabs {
            enter = lanes::max((plane(near.index) - near.origin) * near.scale, enter);
            leave = lanes::min((plane(far.index) - far.origin) * far.scale, leave);
        }
        (enter.simd_le(leave).to_bitmask() as u32, enter)
    }
}

impl Bvh {
    /// Visits each item whose box overlaps or touches `bounds`.
    #[inline]
    pub fn for_each_overlap(&self, bounds: &Aabb, mut visit: impl FnMut(u32)) {
        if self.bounds.overlaps(bounds)
            && let Some(probe) = BoxProbe::new(bounds)
        {
            self.any_probed(&probe, |id| {
                visit(id);
                false
            });
        }
    }

    /// Whether an item that meets the box passes a test. It stops at the first.
    #[inline]
    pub(crate) fn any_probed(&self, probe: &BoxProbe, mut test: impl FnMut(u32) -> bool) -> bool {
        self.len > 0 && self.any_below::<false>(ROOT, probe, &mut test)
    }

    /// As [`any_probed`](Self::any_probed), for a test of whether an item has a point in the box. Each face of a tight
    /// bounding box touches something that it holds. So if a whole face is inside the query box, the answer is yes
    /// without a look at the items.
    #[inline]
    pub(crate) fn any_point_in(&self, probe: &BoxProbe, mut test: impl FnMut(u32) -> bool) -> bool {
        self.len > 0 && self.any_below::<true>(ROOT, probe, &mut test)
    }

    #[inline(always)]
    fn fetch(&self, child: u32) {
        if child & ITEM == 0 {
            prefetch(&self.nodes[child]);
        }
    }

    pub(super) fn any_below<const TIGHT: bool>(
        &self,
        mut index: u32,
        probe: &BoxProbe,
        test: &mut impl FnMut(u32) -> bool,
    ) -> bool {
        'down: loop {
            let node = &self.nodes[index];
            let mut lanes = probe.meets_node(node);
            if TIGHT && probe.holds_a_face(node) {
                return true;
            }
            if self.node_count > MOST_CACHED_NODES {
                set_lanes(lanes & lanes.wrapping_sub(1)).for_each(|lane| self.fetch(node.children[lane]));
            }
            while lanes != 0 {
                let child = node.children[lanes.trailing_zeros() as usize % WIDTH];
                lanes &= lanes - 1;
                if child & ITEM == 0 && lanes == 0 {
                    index = child;
                    continue 'down;
                }
                let found =
                    if child & ITEM == 0 { self.any_below::<TIGHT>(child, probe, test) } else { test(child & !ITEM) };
                if found {
                    return true;
                }
            }
            return false;
        }
    }

    /// Visits the items that a box with these half extents meets as its centre moves along a ray, roughly nearest
    /// first.
    ///
    /// `visit` gets an id and the reach, which starts as the ray's, and returns the reach from then on: shorter after
    /// a hit, or negative to stop. Items at exactly the reach are still visited, and so may some be that are missed
    /// by a rounding error. Returns the last reach.
    #[inline]
    pub fn cast(&self, ray: &Ray, half_extents: Vec3, visit: impl FnMut(u32, f32) -> f32) -> f32 {
        if self.len == 0 {
            return ray.maximum_distance;
        }
        self.cast_probe(&RayProbe::new(ray, half_extents), ray.maximum_distance, visit)
    }

    #[inline(always)]
    pub(crate) fn cast_probe(&self, probe: &RayProbe, reach: f32, visit: impl FnMut(u32, f32) -> f32) -> f32 {
        self.nearest_first(
            reach,
            #[inline(always)]
            |node, reach| probe.enters(|plane| load(&node.planes[plane]), reach),
            visit,
        )
    }

    /// Visits the items within `reach` of a point, roughly nearest first. `visit` is as for [`cast`](Self::cast).
    #[inline]
    pub fn nearest(&self, point: Vec3, reach: f32, visit: impl FnMut(u32, f32) -> f32) -> f32 {
        let rounding = splat(point.abs().max_element() * TRAVERSAL_ROUNDING);
        let test = |node: &BvhNode, reach: f32| {
            let gap = |axis: usize| {
                let (low, high, at) =
                    (load(&node.planes[MIN + axis]), load(&node.planes[MAX + axis]), splat(point[axis]));
                lanes::max(lanes::max(low - at, at - high), splat(0.0))
            };
            let (x, y, z) = (gap(0), gap(1), gap(2));
            let distance = (x * x + y * y + z * z).sqrt() * splat(1.0 - TRAVERSAL_ROUNDING) - rounding;
            (distance.simd_le(splat(reach.at_most(f32::MAX))).to_bitmask() as u32, lanes::max(distance, splat(0.0)))
        };
        self.nearest_first(reach, test, visit)
    }

    #[inline(always)]
    fn nearest_first(
        &self,
        mut reach: f32,
        test: impl Fn(&BvhNode, f32) -> (u32, Float8),
        mut visit: impl FnMut(u32, f32) -> f32,
    ) -> f32 {
        if self.len == 0 {
            return reach;
        }
        let mut stack = TraversalStack { entries: [StackEntry(0); STACK], len: 0, spilled: Vec::new() };
        let mut child = ROOT;
        loop {
            if child & ITEM != 0 {
                reach = visit(child & !ITEM, reach);
            } else {
                let node = &self.nodes[child];
                let (lanes, distances) = test(node, reach);
                let distances: [f32; WIDTH] = distances.into();
                // A ray that is not finite can seem to enter the spare lanes.
                let mut lanes = set_lanes(lanes & ((1 << node.count) - 1));
                if let Some(first) = lanes.next() {
                    let mut nearest = StackEntry::new(distances[first], node.children[first]);
                    stack.make_room();
                    let floor = stack.len;
                    for lane in lanes {
                        let entry = StackEntry::new(distances[lane], node.children[lane]);
                        stack.push_in_order(entry.max(nearest), floor);
                        if self.node_count > MOST_CACHED_NODES {
                            self.fetch(entry.max(nearest).child());
                        }
                        nearest = entry.min(nearest);
                    }
                    child = nearest.child();
                    continue;
                }
            }
            child = loop {
                match stack.pop() {
                    Some(entry) if entry.distance() <= reach => break entry.child(),
                    Some(_) => {}
                    None => return reach,
                }
            };
        }
    }
}

/// A child and its distance, ordered by the distance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct StackEntry(u64);

impl StackEntry {
    #[inline(always)]
    fn new(distance: f32, child: u32) -> Self {
        Self(u64::from(distance.abs().to_bits()) << 32 | u64::from(child))
    }

    #[inline(always)]
    fn distance(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    #[inline(always)]
    fn child(self) -> u32 {
        self.0 as u32
    }
}

const STACK: usize = 64;

/// The children still to be visited. It spills to the heap only if a search meets every box along a path that is more
/// than eight nodes deep.
struct TraversalStack {
    entries: [StackEntry; STACK],
    len: usize,
    spilled: Vec<StackEntry>,
}

impl TraversalStack {
    #[inline(always)]
    fn make_room(&mut self) {
        if self.len > STACK - WIDTH {
            spill(&mut self.spilled, &self.entries[..self.len]);
            self.len = 0;
        }
    }

    /// Keeps the entries above `floor` sorted, with the nearest on top.
    #[inline(always)]
    fn push_in_order(&mut self, mut entry: StackEntry, floor: usize) {
        for at in floor..self.len {
            let held = &mut self.entries[at % STACK];
            (*held, entry) = (entry.max(*held), entry.min(*held));
        }
        self.entries[self.len % STACK] = entry;
        self.len += 1;
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<StackEntry> {
        if self.len == 0 {
            return self.spilled.pop();
        }
        self.len -= 1;
        Some(self.entries[self.len % STACK])
    }
}

#[cold]
fn spill(spilled: &mut Vec<StackEntry>, entries: &[StackEntry]) {
    spilled.extend_from_slice(entries);
}

//! Many overlap queries at once, for a tree that does not fit in the cache.
//!
//! One query waits for memory at each level of the tree. Here the queries take turns through a queue, and each node is
//! fetched as it joins the queue, so that their waits overlap.

use super::lanes::set_lanes;
use super::node::ITEM;
use super::{BoxProbe, Bvh, ROOT};
use crate::Aabb;
use crate::simd::prefetch;

/// A smaller tree, of up to 1 MB, is searched sooner by one query at a time.
const LEAST_NODES: u32 = 4096;
/// Another query starts whenever fewer nodes than this are waiting.
const IN_FLIGHT: usize = 16;
/// A child that finds no room in the queue is searched at once.
const QUEUE: usize = 128;

impl Bvh {
    /// Visits each query with each item that its box meets, in no set order. `fetch` is told of an item some time before.
    #[doc(hidden)]
    #[inline]
    pub fn for_each_overlap_of_many(
        &self,
        queries: impl Iterator<Item = u32>,
        bounds_of: impl Fn(u32) -> Aabb,
        fetch: impl Fn(u32),
        mut visit: impl FnMut(u32, u32),
    ) {
        if self.node_count < LEAST_NODES {
            return queries.for_each(|query| self.for_each_overlap(&bounds_of(query), |id| visit(query, id)));
        }
        let mut queries = queries.filter(|&query| self.bounds.overlaps(&bounds_of(query)));
        let (mut queue, mut head, mut tail) = ([(0, ROOT); QUEUE], 0, 0);
        loop {
            let (query, next) = match (tail - head < IN_FLIGHT).then(|| queries.next()).flatten() {
                Some(query) => (query, ROOT),
                None if head == tail => return,
                None => {
                    head += 1;
                    queue[(head - 1) % QUEUE]
                }
            };
            if next & ITEM != 0 {
                visit(query, next & !ITEM);
                continue;
            }
            let (Some(probe), node) = (BoxProbe::new(&bounds_of(query)), &self.nodes[next]) else { continue };
            for child in set_lanes(probe.meets_node(node)).map(|lane| node.children[lane]) {
                match (tail - head < QUEUE, child & ITEM == 0) {
                    (true, is_node) => {
                        if is_node {
                            prefetch(&self.nodes[child])
                        } else {
                            fetch(child & !ITEM)
                        }
                        (queue[tail % QUEUE], tail) = ((query, child), tail + 1);
                    }
                    (false, false) => visit(query, child & !ITEM),
                    (false, true) => {
                        self.any_below::<false>(child, &probe, &mut |id| {
                            visit(query, id);
                            false
                        });
                    }
                }
            }
        }
    }
}

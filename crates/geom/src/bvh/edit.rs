//! Insertion, removal and refitting.
//!
//! An item descends into the child whose surface area it enlarges least. As in an R-tree, a full node splits in two and
//! passes the new half to its parent, which keeps the tree shallow whatever the order of insertion.

use super::node::{BvhNode, ITEM, NodeLane, WIDTH, area, canonical, middle};
use super::{Bvh, ROOT};
use crate::Aabb;
use crate::tolerances::MAX_DESCENT_AREA;

/// The fewest children that a split leaves in a node.
const LEAST_FILL: usize = 3;

impl Bvh {
    /// Adds an item, or moves the one that has this id.
    pub fn insert(&mut self, id: u32, bounds: Aabb) {
        if id >= Self::ID_LIMIT {
            return;
        }
        let bounds = canonical(bounds);
        if let Some(place) = self.place(id) {
            let parent = self.nodes[place.node()].parent;
            if parent == NodeLane::NONE || self.nodes[parent.node()].lane(parent.lane()).contains(&bounds) {
                return self.resize(id, bounds);
            }
            self.remove(id);
        }
        if self.node_count == 0 {
            self.take_node();
            self.nodes[ROOT] = BvhNode::default();
        }
        let mut index = ROOT;
        while let Some(child) = best_branch(&self.nodes[index], &bounds) {
            index = child;
        }
        self.len += 1;
        self.add_child(index, (id | ITEM, bounds));
    }

    /// Changes the box of an item that is in, and leaves the item where it is in the tree.
    pub(crate) fn resize(&mut self, id: u32, bounds: Aabb) {
        let place = self.places[id];
        self.nodes[place.node()].set_lane(place.lane(), &bounds);
        self.refit_above(place.node());
    }

    /// Takes an item out, and tells whether it was in.
    pub fn remove(&mut self, id: u32) -> bool {
        let Some(place) = self.place(id) else { return false };
        self.places[id] = NodeLane::NONE;
        self.len -= 1;
        let (mut index, lane) = (place.node(), place.lane());
        let node = &mut self.nodes[index];
        node.count -= 1;
        let last = node.count as usize;
        let moved = node.children[last];
        node.children[lane] = moved;
        node.set_lane(lane, &node.lane(last));
        node.set_lane(last, &Aabb::EMPTY);
        if last == 1 && index != ROOT {
            let (only, bounds, parent) = (node.children[0], node.lane(0), node.parent);
            (node.count, node.parent, node.next_free) = (0, NodeLane::NONE, self.free_nodes);
            self.free_nodes = NodeLane::new(index, 0);
            index = parent.node();
            let node = &mut self.nodes[index];
            node.children[parent.lane()] = only;
            node.set_lane(parent.lane(), &bounds);
            self.link(only, parent);
        } else if lane != last {
            self.link(moved, place);
        }
        self.refit_above(index);
        true
    }

    /// Gives every item a new box, in linear time, and keeps the tree's shape.
    ///
    /// Returns the area of the nodes, to which the time of a search is about proportional. When it has grown much,
    /// because neighbours have drifted apart, build the tree again.
    pub fn refit(&mut self, mut bounds_of: impl FnMut(u32) -> Aabb) -> f32 {
        let mut total = 0.0;
        if self.len > 0 {
            self.bounds = self.refit_below(ROOT, &mut bounds_of, &mut total).0;
        }
        total
    }

    /// Returns the node's bounds, and the area of its largest item.
    fn refit_below(&mut self, index: u32, bounds_of: &mut impl FnMut(u32) -> Aabb, total: &mut f32) -> (Aabb, f32) {
        let (children, count) = (self.nodes[index].children, self.nodes[index].count as usize);
        let (mut fitted, mut largest) = (BvhNode::default(), 0.0);
        for (lane, &child) in children[..count].iter().enumerate() {
            let (bounds, item_area) = if child & ITEM == 0 {
                self.refit_below(child, bounds_of, total)
            } else {
                let bounds = canonical(bounds_of(child & !ITEM));
                (bounds, area(&bounds))
            };
            fitted.set_lane(lane, &bounds);
            largest = if item_area > largest { item_area } else { largest };
        }
        self.nodes[index].planes = fitted.planes;
        let bounds = fitted.bounds();
        // The largest item's area is left out, since one huge item would hide the growth of all the rest.
        *total += area(&bounds) - largest;
        (bounds, largest)
    }

    /// Carries a change in a node's lanes toward the root.
    fn refit_above(&mut self, mut index: u32) {
        loop {
            let node = &self.nodes[index];
            let (bounds, parent) = (node.bounds(), node.parent);
            if parent == NodeLane::NONE {
                return self.bounds = bounds;
            }
            if self.nodes[parent.node()].lane(parent.lane()) == bounds {
                return;
            }
            index = parent.node();
            self.nodes[index].set_lane(parent.lane(), &bounds);
        }
    }

    fn add_child(&mut self, index: u32, (child, bounds): (u32, Aabb)) {
        let node = &mut self.nodes[index];
        let lane = node.count as usize;
        if lane < WIDTH {
            node.children[lane] = child;
            node.set_lane(lane, &bounds);
            node.count += 1;
            self.link(child, NodeLane::new(index, lane));
            return self.refit_above(index);
        }
        let parent = node.parent;
        let mut all = [(child, bounds); WIDTH + 1];
        for lane in 0..WIDTH {
            all[lane] = (node.children[lane], node.lane(lane));
        }
        let first = split(&mut all);
        let (kept, added) = (if index == ROOT { self.take_node() } else { index }, self.take_node());
        let halves = [(kept, self.fill(kept, &all[..first])), (added, self.fill(added, &all[first..]))];
        if index == ROOT {
            self.bounds = self.fill(ROOT, &halves);
        } else {
            self.nodes[parent.node()].set_lane(parent.lane(), &halves[0].1);
            self.add_child(parent.node(), halves[1]);
        }
    }
}

/// The child node that a box should go into, or none if it belongs in this one.
fn best_branch(node: &BvhNode, bounds: &Aabb) -> Option<u32> {
    let (mut own, mut joined) = ([0.0; WIDTH], [0.0; WIDTH]);
    for lane in 0..WIDTH {
        (own[lane], joined[lane]) = (area(&node.lane(lane)), area(&node.lane(lane).union(bounds)));
    }
    let is_node = |lane: usize| node.children[lane] & ITEM == 0;
    let cost = |lane: usize| {
        let growth = if is_node(lane) { joined[lane] - own[lane] } else { joined[lane] };
        u64::from(growth.to_bits()) << 32 | u64::from(own[lane].to_bits())
    };
    let lane = (0..node.count as usize).min_by_key(|&lane| cost(lane))?;
    (is_node(lane) && area(bounds) <= MAX_DESCENT_AREA * own[lane]).then_some(node.children[lane])
}

/// Orders the children of an overfull node so that they part well, and returns where.
fn split(all: &mut [(u32, Aabb); WIDTH + 1]) -> usize {
    let (mut best, mut least) = ((*all, WIDTH / 2), f32::INFINITY);
    for axis in 0..3 {
        let key = |child: &(u32, Aabb)| middle(&child.1, axis) + 0.0;
        all.sort_unstable_by(|a, b| key(a).total_cmp(&key(b)).then(a.0.cmp(&b.0)));
        for first in [WIDTH / 2, WIDTH / 2 + 1, LEAST_FILL, WIDTH + 1 - LEAST_FILL] {
            let cost = |side: &[(u32, Aabb)]| {
                area(&side.iter().fold(Aabb::EMPTY, |bounds, child| bounds.union(&child.1))) * side.len() as f32
            };
            let cost = cost(&all[..first]) + cost(&all[first..]);
            if cost < least {
                (best, least) = ((*all, first), cost);
            }
        }
    }
    *all = best.0;
    best.1
}

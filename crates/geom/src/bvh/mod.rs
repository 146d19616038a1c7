//! A bounding volume hierarchy with eight children to a node.

mod build;
mod cook;
mod edit;
mod interleave;
pub(crate) mod lanes;
mod neighborhood;
mod node;
mod pages;
mod traverse;
mod validate;

pub use build::BvhItem;
pub use neighborhood::Neighborhood;
pub(crate) use traverse::{BoxProbe, RayProbe};
pub use validate::InvalidStructure;
pub(crate) use validate::ensure;

use crate::Aabb;
use node::{BvhNode, ITEM, NodeLane};
use pages::Pages;

const ROOT: u32 = 0;

/// A tree of boxes, for finding those that meet a box or a ray, or lie near a point.
///
/// Items are named by the caller's ids, which should be dense, since a table is as long as the largest. Boxes may be
/// infinite or empty. An edit costs about log n. A clone costs nothing, and shares what neither side has edited since.
/// The order in which items are visited depends on the edits made, but not on the platform.
///
/// ```
/// use drystone_geom::glam::Vec3;
/// use drystone_geom::{Aabb, Bvh};
///
/// let cube = |x: f32| Aabb::new(Vec3::X * x, Vec3::X * x + 1.0);
/// let mut tree = Bvh::new((0..100).map(|id| (id, cube(2.0 * id as f32))));
/// tree.remove(4);
/// let mut found = Vec::new();
/// tree.for_each_overlap(&cube(7.0), |id| found.push(id));
/// assert_eq!(found, [3]);
/// ```
#[derive(Clone, Debug)]
pub struct Bvh {
    nodes: Pages<BvhNode, 64>,
    /// Where each id is.
    places: Pages<NodeLane, 1024>,
    /// The nodes that have been handed out, including those given back.
    node_count: u32,
    free_nodes: NodeLane,
    len: usize,
    bounds: Aabb,
}

impl Default for Bvh {
    fn default() -> Self {
        let (nodes, places) = Default::default();
        Self { nodes, places, node_count: 0, free_nodes: NodeLane::NONE, len: 0, bounds: Aabb::EMPTY }
    }
}

impl Bvh {
    /// Ids are below this. An item with any other id is left out.
    pub const ID_LIMIT: u32 = 1 << 28;

    /// Builds a tree in n log n. It is quicker to search than one made by [`insert`](Self::insert). Of items with
    /// the same id, the last one counts.
    pub fn new(items: impl IntoIterator<Item = (u32, Aabb)>) -> Self {
        let allowed = items.into_iter().filter(|&(id, _)| id < Self::ID_LIMIT);
        let mut items: Vec<_> = allowed.map(|(id, bounds)| BvhItem::new(id, bounds)).collect();
        if !items.is_sorted_by(|a, b| a.id < b.id) {
            items.reverse();
            items.sort_by_key(|item| item.id);
            items.dedup_by_key(|item| item.id);
        }
        let mut tree = Self::default();
        tree.rebuild(&mut items);
        tree
    }

    /// The number of items.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The smallest box that holds every item.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// An item's box.
    #[inline]
    pub fn get(&self, id: u32) -> Option<Aabb> {
        self.place(id).map(|place| self.nodes[place.node()].lane(place.lane()))
    }

    /// The items and their boxes.
    pub fn iter(&self) -> impl Iterator<Item = (u32, Aabb)> {
        (0..self.node_count).map(|index| &self.nodes[index]).flat_map(|node| {
            let items = (0..node.count as usize).filter(|&lane| node.children[lane] & ITEM != 0);
            items.map(|lane| (node.children[lane] & !ITEM, node.lane(lane)))
        })
    }

    /// The heap memory that it holds, shared or not.
    pub fn memory_bytes(&self) -> usize {
        self.nodes.memory_bytes() + self.places.memory_bytes()
    }

    #[inline]
    fn place(&self, id: u32) -> Option<NodeLane> {
        self.places.get(id as usize).copied().filter(|&place| place != NodeLane::NONE)
    }

    /// Tells a child where it now is.
    #[inline]
    fn link(&mut self, child: u32, place: NodeLane) {
        if child & ITEM == 0 {
            self.nodes[child].parent = place;
        } else {
            self.places.reach((child & !ITEM) as usize);
            self.places[child & !ITEM] = place;
        }
    }

    /// A node for the caller to [`fill`](Self::fill).
    fn take_node(&mut self) -> u32 {
        if self.free_nodes == NodeLane::NONE {
            self.nodes.reach(self.node_count as usize);
            self.node_count += 1;
            return self.node_count - 1;
        }
        let index = self.free_nodes.node();
        self.free_nodes = std::mem::take(&mut self.nodes[index].next_free);
        index
    }

    /// Replaces a node's children, and returns their bounds.
    fn fill(&mut self, index: u32, children: &[(u32, Aabb)]) -> Aabb {
        let node = &mut self.nodes[index];
        *node = BvhNode { parent: node.parent, count: children.len() as u32, ..BvhNode::default() };
        for (lane, (child, bounds)) in children.iter().enumerate() {
            node.children[lane] = *child;
            node.set_lane(lane, bounds);
        }
        let bounds = node.bounds();
        for (lane, &(child, _)) in children.iter().enumerate() {
            self.link(child, NodeLane::new(index, lane));
        }
        bounds
    }
}

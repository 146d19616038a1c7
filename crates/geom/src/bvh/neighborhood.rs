//! The part of a tree around some place, kept so that later searches there need not descend from the root.

use super::lanes::set_lanes;
use super::node::{ITEM, WIDTH};
use super::{BoxProbe, Bvh, ROOT};
use crate::Aabb;

/// With these it fits in a cache line, beside a pointer.
const MOST_RUNS: usize = 8;

/// Where the items that meet a box are in a tree. It holds until that tree is edited.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Neighborhood {
    region: Aabb,
    /// In the order of a search. Each is a node's index, above a bit for each of its lanes. Spare ones are 0.
    runs: [u32; MOST_RUNS],
}

impl Default for Neighborhood {
    fn default() -> Self {
        Self { region: Aabb::EMPTY, runs: [0; MOST_RUNS] }
    }
}

impl Neighborhood {
    /// Whether it has every item that meets a box.
    #[inline]
    pub fn covers(&self, bounds: &Aabb) -> bool {
        self.region.contains(bounds)
    }
}

impl Bvh {
    /// There is none if no item meets the region, or if those that do are in too many nodes.
    pub(crate) fn neighborhood(&self, region: Aabb) -> Option<Neighborhood> {
        let (mut found, mut count, probe) = (Neighborhood { region, ..Default::default() }, 0, BoxProbe::new(&region)?);
        let fits = self.len > 0 && self.list_runs(ROOT, &probe, &mut found.runs, &mut count);
        (fits && count > 0).then_some(found)
    }

    /// Returns whether there was room for all.
    fn list_runs(&self, index: u32, probe: &BoxProbe, runs: &mut [u32; MOST_RUNS], count: &mut usize) -> bool {
        let node = &self.nodes[index];
        set_lanes(probe.meets_node(node)).all(|lane| {
            if node.children[lane] & ITEM == 0 {
                return self.list_runs(node.children[lane], probe, runs, count);
            }
            *count += usize::from(*count == 0 || runs[*count - 1] >> WIDTH != index);
            runs.get_mut(*count - 1).map(|run| *run |= index << WIDTH | 1 << lane).is_some()
        })
    }

    /// As [`any_probed`](Self::any_probed) and in the same order, for a box that the neighbourhood covers.
    #[inline]
    pub(crate) fn any_nearby(&self, near: &Neighborhood, probe: &BoxProbe, mut test: impl FnMut(u32) -> bool) -> bool {
        near.runs.iter().take_while(|&&run| run != 0).any(|&run| {
            let node = &self.nodes[run >> WIDTH];
            set_lanes(probe.meets_node(node) & run).any(|lane| test(node.children[lane] & !ITEM))
        })
    }
}

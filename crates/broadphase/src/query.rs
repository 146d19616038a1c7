//! Overlap, cast and nearest-point queries, which search the tree of each activity in turn.

use std::ops::BitOr;

use drystone_geom::{Aabb, Bvh, Ray};
use glam::Vec3;

use crate::{Activity, BroadPhase};

/// The proxies that a query looks at. Join them with `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Activities(u8);

impl Activities {
    /// The static ones.
    pub const STATIC: Self = Self(1 << Activity::Static as u8);
    /// The sleeping ones.
    pub const ASLEEP: Self = Self(1 << Activity::Asleep as u8);
    /// The awake ones. The first query of them after they have moved takes time in proportion.
    pub const AWAKE: Self = Self(1 << Activity::Awake as u8);
    /// All of them.
    pub const ALL: Self = Self(7);

    /// Whether proxies of this activity are looked at.
    #[inline]
    pub fn contains(self, activity: Activity) -> bool {
        self.0 & 1 << activity as u8 != 0
    }
}

impl BitOr for Activities {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Queries see every edit at once, and can run on many threads. The order of their visits is arbitrary: it depends
/// even on which queries came before. So break ties by id.
impl BroadPhase {
    /// Visits each proxy whose box overlaps or touches `bounds`.
    #[inline]
    pub fn for_each_overlap(&self, bounds: &Aabb, among: Activities, mut visit: impl FnMut(u32)) {
        self.for_each_tree(among, |tree, ids| tree.for_each_overlap(bounds, |item| visit(id_of(item, ids))));
    }

    /// Visits the proxies that a box meets as its centre moves along a ray, as [`Bvh::cast`] does.
    #[inline]
    pub fn cast(&self, ray: &Ray, half_extents: Vec3, among: Activities, mut visit: impl FnMut(u32, f32) -> f32) {
        let mut ray = *ray;
        self.for_each_tree(among, |tree, ids| {
            ray.maximum_distance = tree.cast(&ray, half_extents, |item, reach| visit(id_of(item, ids), reach));
        });
    }

    /// Visits the proxies within reach of a point, as [`Bvh::nearest`] does.
    #[inline]
    pub fn nearest(&self, point: Vec3, mut reach: f32, among: Activities, mut visit: impl FnMut(u32, f32) -> f32) {
        self.for_each_tree(among, |tree, ids| {
            reach = tree.nearest(point, reach, |item, reach| visit(id_of(item, ids), reach));
        });
    }

    /// Builds the trees of static and sleeping proxies now, instead of in the next update or query that needs them.
    pub fn prepare(&self) {
        self.for_each_tree(Activities::STATIC | Activities::ASLEEP, |_, _| {});
    }

    /// Visits each tree that has items, with their ids if they are slots.
    #[inline(always)]
    fn for_each_tree(&self, among: Activities, mut visit: impl FnMut(&Bvh, Option<&[u32]>)) {
        for activity in [Activity::Static, Activity::Asleep, Activity::Awake] {
            let (tree, ids) = match activity {
                _ if !among.contains(activity) => continue,
                Activity::Awake if self.awake.len() > 0 => (self.awake.tree(), Some(&self.awake.ids[..])),
                Activity::Awake => continue,
                _ if self.resting[activity as usize].len > 0 => (self.resting_tree(activity), None),
                _ => continue,
            };
            visit(tree, ids);
        }
    }
}

#[inline(always)]
fn id_of(item: u32, ids: Option<&[u32]>) -> u32 {
    ids.map_or(item, |ids| ids[item as usize])
}

//! The awake proxies, stored densely for the sweep, and the tree that serves queries on them.

use drystone_geom::simd::Row;
use drystone_geom::{Aabb, Bvh, BvhItem};
use glam::Vec3;

use crate::ProxyFilter;
use crate::broad_phase::{NOWHERE, Proxy};
use crate::filter::FilterSummary;
use crate::lazy_tree::{Backlog, LazyTree};
use crate::tolerances::{
    EDIT_ROUNDS_PER_REBUILD, MAX_AREA_GROWTH, MAX_REFITS, REFIT_SHARE, RESIZE_SHARE, STALE_FILTER_SHARE,
};

/// The columns of a row at which the box's minimum and maximum corners start. Add the axis to either.
pub(crate) const MIN: usize = 0;
pub(crate) const MAX: usize = 3;

/// The column of [`AwakeSet::now`] that is 1 if the proxy has moved since the last update, and else 0. It is a float so
/// that the sweep loads it with the box.
pub(crate) const MOVED: usize = 6;

/// The column that holds the bits of a moved proxy's index in [`AwakeSet::movers`].
const MOVER_INDEX: usize = 7;

/// The awake proxies, packed into slots with no gaps.
#[derive(Debug, Default)]
pub(crate) struct AwakeSet {
    pub(crate) ids: Vec<u32>,
    pub(crate) now: Vec<Row>,
    /// The boxes at the last update, or nowhere for a proxy that was fast then.
    pub(crate) before: Vec<Row>,
    /// Zero for all but the fast proxies.
    pub(crate) travels: Vec<Vec3>,
    pub(crate) fast_count: usize,
    pub(crate) filters: Vec<ProxyFilter>,
    /// The slots of the proxies that have moved since the last update, and of all the fast ones.
    pub(crate) movers: Vec<u32>,
    /// It may also cover proxies that have left since it was made. `departed` counts those.
    pub(crate) filter_summary: FilterSummary,
    departed: usize,
    /// Its items are slots. Copies do not share it, so that a step after a snapshot allocates nothing.
    pub(crate) lazy_tree: LazyTree,
}

#[inline(always)]
pub(crate) fn bounds_in(&Row([min_x, min_y, min_z, max_x, max_y, max_z, ..]): &Row) -> Aabb {
    Aabb::new(Vec3::new(min_x, min_y, min_z), Vec3::new(max_x, max_y, max_z))
}

#[inline(always)]
fn row_of(Aabb { min, max }: Aabb) -> Row {
    Row([min.x, min.y, min.z, max.x, max.y, max.z, 0.0, 0.0])
}

impl AwakeSet {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.ids.len()
    }

    #[inline(always)]
    pub(crate) fn proxy(&self, slot: u32) -> Proxy<'_> {
        let slot = slot as usize;
        let (now, before) = (bounds_in(&self.now[slot]), bounds_in(&self.before[slot]));
        Proxy { id: self.ids[slot], now, before, travel: self.travels[slot], filter: &self.filters[slot] }
    }

    #[inline(always)]
    pub(crate) fn is_fast(&self, slot: u32) -> bool {
        self.fast_count > 0 && self.travels[slot as usize] != Vec3::ZERO
    }

    #[inline(always)]
    pub(crate) fn has_moved(&self, slot: u32) -> bool {
        self.now[slot as usize].0[MOVED] > 0.0
    }

    /// Returns the new slot.
    pub(crate) fn push(&mut self, proxy: Proxy) -> u32 {
        let slot = self.len() as u32;
        self.ids.push(proxy.id);
        self.now.push(row_of(proxy.before));
        self.before.push(row_of(proxy.before));
        self.travels.push(Vec3::ZERO);
        self.filters.push(*proxy.filter);
        self.filter_summary.add(proxy.filter);
        self.note_edit(slot);
        if proxy.now != proxy.before {
            self.set_bounds(slot, proxy.now, Vec3::ZERO);
        }
        slot
    }

    /// Empties a slot. Returns the proxy that has moved into it, if any.
    pub(crate) fn remove(&mut self, slot: u32) -> Option<u32> {
        let at = slot as usize;
        if self.has_moved(slot) {
            let index = self.now[at].0[MOVER_INDEX];
            self.movers.swap_remove(index.to_bits() as usize);
            if let Some(&other) = self.movers.get(index.to_bits() as usize) {
                self.now[other as usize].0[MOVER_INDEX] = index;
            }
        }
        self.ids.swap_remove(at);
        self.now.swap_remove(at);
        self.before.swap_remove(at);
        self.fast_count -= usize::from(self.travels.swap_remove(at) != Vec3::ZERO);
        self.filters.swap_remove(at);
        self.departed += 1;
        self.note_edit(slot);
        if at < self.len() && self.has_moved(slot) {
            self.movers[self.now[at].0[MOVER_INDEX].to_bits() as usize] = slot;
        }
        self.ids.get(at).copied()
    }

    #[inline]
    pub(crate) fn set_bounds(&mut self, slot: u32, bounds: Aabb, travel: Vec3) {
        if self.fast_count > 0 || travel != Vec3::ZERO {
            let old = std::mem::replace(&mut self.travels[slot as usize], travel);
            self.fast_count = self.fast_count + usize::from(travel != Vec3::ZERO) - usize::from(old != Vec3::ZERO);
        }
        let row = &mut self.now[slot as usize].0;
        let [.., moved, mover_index] = std::mem::replace(row, row_of(bounds).0);
        (row[MOVED], row[MOVER_INDEX]) = (moved, mover_index);
        if row[MOVED] == 0.0 {
            (row[MOVED], row[MOVER_INDEX]) = (1.0, f32::from_bits(self.movers.len() as u32));
            self.movers.push(slot);
        }
        self.note_edit(slot);
    }

    /// Ends an update.
    pub(crate) fn finish_update(&mut self) {
        let mut kept = 0;
        for index in 0..self.movers.len() {
            let slot = self.movers[index];
            if self.is_fast(slot) {
                self.now[slot as usize].0[MOVER_INDEX] = f32::from_bits(kept as u32);
                (self.before[slot as usize], self.movers[kept]) = (row_of(NOWHERE), slot);
                kept += 1;
            } else {
                self.now[slot as usize].0[MOVED] = 0.0;
                self.before[slot as usize] = self.now[slot as usize];
            }
        }
        self.movers.truncate(kept);
        if self.departed > self.len() / STALE_FILTER_SHARE {
            (self.filter_summary, self.departed) = (FilterSummary::default(), 0);
            self.filters.iter().for_each(|filter| self.filter_summary.add(filter));
        }
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        self.ids.clone_from(&source.ids);
        self.now.clone_from(&source.now);
        self.before.clone_from(&source.before);
        self.travels.clone_from(&source.travels);
        self.fast_count = source.fast_count;
        self.filters.clone_from(&source.filters);
        self.movers.clone_from(&source.movers);
        (self.filter_summary, self.departed) = (source.filter_summary, source.departed);
        self.lazy_tree.edit().overflowed = true;
    }

    #[inline]
    pub(crate) fn tree(&self) -> &Bvh {
        self.lazy_tree.get(|tree, backlog| self.catch_up(tree, backlog))
    }

    #[inline]
    fn note_edit(&mut self, slot: u32) {
        let backlog = self.lazy_tree.edit();
        if !backlog.overflowed {
            backlog.edited.push(slot);
            backlog.overflowed = backlog.edited.len() > 1 + self.ids.len() / REFIT_SHARE;
        }
    }

    #[cold]
    fn catch_up(&self, tree: &mut Bvh, backlog: &mut Backlog) {
        let bounds = |slot: u32| bounds_in(&self.now[slot as usize]);
        let (had, has) = (tree.len() as u32, self.len() as u32);
        backlog.wear +=
            if backlog.overflowed { self.len() } else { backlog.edited.len() * MAX_REFITS / EDIT_ROUNDS_PER_REBUILD };
        if had.abs_diff(has) <= has / RESIZE_SHARE && backlog.wear <= self.len().saturating_mul(MAX_REFITS) {
            (has..had).for_each(|slot| _ = tree.remove(slot));
            if !backlog.overflowed {
                let remaining = backlog.edited.iter().filter(|&&slot| slot < has);
                return remaining.for_each(|&slot| tree.insert(slot, bounds(slot)));
            }
            if tree.refit(bounds) <= backlog.built_area * MAX_AREA_GROWTH {
                return (had..has).for_each(|slot| tree.insert(slot, bounds(slot)));
            }
        }
        backlog.items.clear();
        backlog.items.extend((0..has).map(|slot| BvhItem::new(slot, bounds(slot))));
        tree.rebuild(&mut backlog.items);
        (backlog.built_area, backlog.wear) = (tree.refit(bounds), 0);
    }
}

//! Adding, moving and removing proxies.

use drystone_geom::cow_vec::CowVec;
use drystone_geom::simd::prefetch;
use drystone_geom::{Aabb, Bvh};
use glam::Vec3;

use crate::ProxyFilter;
use crate::awake::{AwakeSet, bounds_in};
use crate::filter::FilterSummary;
use crate::motion::MovingBox;
use crate::resting::{RestingProxy, RestingSet};
use crate::update::UpdateScratch;

/// A box that overlaps nothing, not even an infinite one.
pub(crate) const NOWHERE: Aabb = Aabb::new(Vec3::NAN, Vec3::NAN);

/// How a proxy is expected to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// Seldom, and it pairs with no other static proxy.
    Static,
    /// Not for now. It pairs as an awake one does.
    Asleep,
    /// Often.
    Awake,
}

/// Where a proxy is stored, in 32 bits since there is one for every id. The low two bits are 0 if the id is not in use,
/// and else give the activity. The rest are the [`slot`](Self::slot) of an awake proxy, or the [`change`](Self::change)
/// of a resting one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ProxyLocation(u32);

impl ProxyLocation {
    #[inline]
    fn awake(slot: u32) -> Self {
        Self::pack(Activity::Awake, slot)
    }

    fn resting(activity: Activity, change: Option<usize>) -> Self {
        Self::pack(activity, change.map_or(0, |index| index as u32 + 1))
    }

    fn pack(activity: Activity, number: u32) -> Self {
        Self(number << 2 | (activity as u32 + 1))
    }

    #[inline]
    fn activity(self) -> Option<Activity> {
        match self.0 & 3 {
            0 => None,
            1 => Some(Activity::Static),
            2 => Some(Activity::Asleep),
            _ => Some(Activity::Awake),
        }
    }

    #[inline]
    /// An awake proxy's slot.
    fn slot(self) -> u32 {
        self.0 >> 2
    }

    /// A resting proxy's index in [`RestingSet::changes`], if it has changed since the last update.
    fn change(self) -> Option<usize> {
        ((self.0 >> 2) as usize).checked_sub(1)
    }
}

/// All that is known of one proxy.
#[derive(Clone, Copy)]
pub(crate) struct Proxy<'a> {
    pub(crate) id: u32,
    pub(crate) now: Aabb,
    /// At the last update.
    pub(crate) before: Aabb,
    /// Zero unless it is fast.
    pub(crate) travel: Vec3,
    pub(crate) filter: &'a ProxyFilter,
}

impl Proxy<'_> {
    #[inline(always)]
    pub(crate) fn moving_box(&self) -> MovingBox {
        MovingBox::new(self.now, self.travel)
    }

    /// Whether two proxies whose boxes overlap make a new pair.
    #[inline(always)]
    pub(crate) fn is_new_with(&self, other: &Proxy) -> bool {
        !self.before.overlaps(&other.before)
            && self.filter.accepts(other.filter)
            && ((self.travel == Vec3::ZERO && other.travel == Vec3::ZERO)
                || self.moving_box().meets(&other.moving_box()))
    }
}

/// Boxes, and the pairs of them that begin to overlap.
///
/// Each box is a *proxy*, named by an id that the caller chooses. Ids should be dense, since a table is as long as the
/// largest, and must be below [`Bvh::ID_LIMIT`]. A call with an id that is not in use does nothing. Boxes may be
/// infinite or empty. A clone costs what is awake, and shares the rest.
///
/// ```
/// use drystone_broadphase::{Activity, BroadPhase, ProxyFilter};
/// use drystone_geom::{Aabb, glam::Vec3, simd::Cpu};
///
/// let cube = |x: f32| Aabb::new(Vec3::X * x, Vec3::X * x + 1.0);
/// let (mut broad_phase, mut pairs) = (BroadPhase::default(), Vec::new());
/// broad_phase.insert(0, cube(0.0), Activity::Static, ProxyFilter::of_owner(0));
/// broad_phase.insert(1, cube(3.0), Activity::Awake, ProxyFilter::of_owner(1));
/// broad_phase.set_bounds(1, cube(0.5));
/// broad_phase.update(Cpu::default(), &mut pairs);
/// assert_eq!(pairs, [[0, 1]]);
/// ```
#[derive(Debug, Default)]
pub struct BroadPhase {
    locations: CowVec<ProxyLocation>,
    /// By id. Those of awake proxies mean nothing.
    pub(crate) records: CowVec<RestingProxy>,
    /// By activity.
    pub(crate) resting: [RestingSet; 2],
    pub(crate) awake: AwakeSet,
    pub(crate) scratch: UpdateScratch,
}

impl Clone for BroadPhase {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.locations.clone_from(&source.locations);
        self.records.clone_from(&source.records);
        for activity in [Activity::Static, Activity::Asleep] {
            self.resting[activity as usize]
                .copy_from(&source.resting[activity as usize], source.resting_tree(activity));
        }
        self.awake.copy_from(&source.awake);
    }
}

impl BroadPhase {
    /// The number of proxies.
    pub fn len(&self) -> usize {
        let [statics, sleepers] = &self.resting;
        self.awake.len() + statics.len + sleepers.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a proxy, in place of any that has this id. The next update reports all its pairs.
    pub fn insert(&mut self, id: u32, bounds: Aabb, activity: Activity, filter: ProxyFilter) {
        if id < Bvh::ID_LIMIT {
            self.remove(id);
            self.put(
                activity,
                Proxy { id, now: canonical(bounds), before: NOWHERE, travel: Vec3::ZERO, filter: &filter },
            );
        }
    }

    /// A proxy's activity, and its boxes now and at the last update: with its filter, all that later updates depend on.
    pub fn history(&self, id: u32) -> Option<(Activity, [Aabb; 2])> {
        let location = self.location(id);
        let activity = location.activity()?;
        let proxy = if activity == Activity::Awake {
            self.awake.proxy(location.slot())
        } else {
            self.resting_proxy(activity, id)
        };
        Some((activity, [proxy.now, proxy.before]))
    }

    /// Adds a proxy with the [`history`](Self::history) that it has in another broad phase.
    pub fn insert_with_history(&mut self, id: u32, activity: Activity, [now, before]: [Aabb; 2], filter: ProxyFilter) {
        if id < Bvh::ID_LIMIT {
            self.remove(id);
            self.put(
                activity,
                Proxy { id, now: canonical(now), before: canonical(before), travel: Vec3::ZERO, filter: &filter },
            );
        }
    }

    /// Makes room for more awake proxies.
    pub fn reserve_awake(&mut self, more: usize) {
        self.awake.now.reserve(more);
        self.awake.before.reserve(more);
        self.awake.travels.reserve(more);
        self.awake.filters.reserve(more);
    }

    /// Takes a proxy out.
    pub fn remove(&mut self, id: u32) {
        let location = self.location(id);
        let Some(activity) = location.activity() else { return };
        let moved_in = if activity == Activity::Awake {
            self.awake.remove(location.slot())
        } else {
            let set = &mut self.resting[activity as usize];
            set.len -= 1;
            set.filter_summary = if set.len == 0 { FilterSummary::default() } else { set.filter_summary };
            set.note_edit(id);
            location.change().and_then(|index| {
                set.changes.swap_remove(index);
                set.changes.get(index).map(|change| change.id)
            })
        };
        if let Some(other) = moved_in {
            self.locations[other as usize] = location;
        }
        self.locations[id as usize] = ProxyLocation::default();
    }

    /// Moves a proxy.
    #[inline]
    pub fn set_bounds(&mut self, id: u32, bounds: Aabb) {
        self.set_swept_bounds(id, bounds, Vec3::ZERO);
    }

    /// Moves a proxy, and makes it *fast*: `bounds` is the space that a smaller box sweeps as it moves by `travel`.
    ///
    /// A fast proxy pairs only with what that box [meets](Self::meet) on its way, and every update reports all such
    /// pairs. Queries see the whole of `bounds`. The travel is dropped unless the proxy is awake, and its box is
    /// finite and at least as long as the travel.
    #[doc(hidden)]
    #[inline]
    pub fn set_swept_bounds(&mut self, id: u32, bounds: Aabb, travel: Vec3) {
        let location = self.location(id);
        match location.activity() {
            Some(Activity::Awake) => {
                let bounds = canonical(bounds);
                let size = bounds.max - bounds.min;
                let is_fast = travel != Vec3::ZERO && size.is_finite() && travel.abs().cmple(size).all();
                self.awake.set_bounds(location.slot(), bounds, if is_fast { travel } else { Vec3::ZERO });
            }
            Some(activity) => self.move_resting(id, activity, canonical(bounds)),
            None => {}
        }
    }

    /// Changes how a proxy is expected to move. Between awake and asleep, no pair is reported for it. To or from
    /// static, it is as if it were inserted again.
    pub fn set_activity(&mut self, id: u32, activity: Activity) {
        let location = self.location(id);
        let Some(was) = location.activity().filter(|&was| was != activity) else { return };
        let proxy =
            if was == Activity::Awake { self.awake.proxy(location.slot()) } else { self.resting_proxy(was, id) };
        let before = if was == Activity::Static || activity == Activity::Static { NOWHERE } else { proxy.before };
        let (now, filter) = (proxy.now, *proxy.filter);
        self.remove(id);
        self.put(activity, Proxy { id, now, before, travel: Vec3::ZERO, filter: &filter });
    }

    /// A proxy's box. An empty box, or that of an id not in use, comes back as NaN, which overlaps nothing.
    #[inline(always)]
    pub fn bounds(&self, id: u32) -> Aabb {
        let location = self.location(id);
        match location.activity() {
            Some(Activity::Awake) => bounds_in(&self.awake.now[location.slot() as usize]),
            Some(_) => self.records[id as usize].bounds,
            None => NOWHERE,
        }
    }

    /// Starts fetching an awake proxy's box.
    #[doc(hidden)]
    #[inline(always)]
    pub fn prefetch(&self, id: u32) {
        let location = self.location(id);
        if location.activity() == Some(Activity::Awake) {
            prefetch(&self.awake.now[location.slot() as usize]);
        }
    }

    /// The travel of a fast proxy, and zero for any other id. It is no part of the proxy's [`history`](Self::history), and
    /// must be stored beside that.
    #[doc(hidden)]
    #[inline]
    pub fn travel(&self, id: u32) -> Vec3 {
        let location = self.location(id);
        match location.activity() {
            Some(Activity::Awake) if self.awake.fast_count > 0 => self.awake.travels[location.slot() as usize],
            _ => Vec3::ZERO,
        }
    }

    /// Whether two proxies overlap. If one is fast, they must do so at the same moment of their travels. A caller
    /// who has fast proxies drops a pair by this test.
    #[doc(hidden)]
    #[inline(always)]
    pub fn meet(&self, first: u32, second: u32) -> bool {
        let (a, b) = (self.bounds(first), self.bounds(second));
        a.overlaps(&b)
            && (self.awake.fast_count == 0 || {
                let travels = [self.travel(first), self.travel(second)];
                travels == [Vec3::ZERO; 2] || MovingBox::new(a, travels[0]).meets(&MovingBox::new(b, travels[1]))
            })
    }

    /// A proxy's activity, if the id is in use.
    #[inline]
    pub fn activity(&self, id: u32) -> Option<Activity> {
        self.location(id).activity()
    }

    #[inline(always)]
    pub(crate) fn resting_proxy(&self, activity: Activity, id: u32) -> Proxy<'_> {
        let (RestingProxy { bounds, filter }, changes) =
            (&self.records[id as usize], &self.resting[activity as usize].changes);
        let change = if changes.is_empty() { None } else { self.locations[id as usize].change() };
        Proxy {
            id,
            now: *bounds,
            before: change.map_or(*bounds, |index| changes[index].before),
            travel: Vec3::ZERO,
            filter,
        }
    }

    #[inline]
    pub(crate) fn resting_tree(&self, activity: Activity) -> &Bvh {
        let bounds_of = |id| (self.activity(id) == Some(activity)).then(|| self.records[id as usize].bounds);
        self.resting[activity as usize].tree(bounds_of)
    }

    /// Makes the present boxes the ones that the next update compares with.
    pub(crate) fn finish_update(&mut self) {
        self.awake.finish_update();
        for activity in [Activity::Static, Activity::Asleep] {
            let set = &mut self.resting[activity as usize];
            set.changes
                .iter()
                .for_each(|change| self.locations[change.id as usize] = ProxyLocation::resting(activity, None));
            set.finish_update();
        }
    }

    #[inline]
    fn location(&self, id: u32) -> ProxyLocation {
        self.locations.get(id as usize).copied().unwrap_or_default()
    }

    fn put(&mut self, activity: Activity, proxy: Proxy) {
        let location = if activity == Activity::Awake {
            ProxyLocation::awake(self.awake.push(proxy))
        } else {
            self.records.set(proxy.id as usize, RestingProxy { bounds: proxy.now, filter: *proxy.filter });
            let set = &mut self.resting[activity as usize];
            set.len += 1;
            set.filter_summary.add(proxy.filter);
            set.note_edit(proxy.id);
            ProxyLocation::resting(
                activity,
                (proxy.now != proxy.before).then(|| set.note_change(proxy.id, proxy.before)),
            )
        };
        self.locations.set(proxy.id as usize, location);
    }

    fn move_resting(&mut self, id: u32, activity: Activity, bounds: Aabb) {
        let before = self.records[id as usize].bounds;
        if before == bounds {
            return;
        }
        self.records[id as usize].bounds = bounds;
        let set = &mut self.resting[activity as usize];
        set.note_edit(id);
        if self.locations[id as usize].change().is_none() {
            self.locations[id as usize] = ProxyLocation::resting(activity, Some(set.note_change(id, before)));
        }
    }
}

#[inline]
fn canonical(bounds: Aabb) -> Aabb {
    if bounds.is_empty() { NOWHERE } else { bounds }
}

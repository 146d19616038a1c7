use drystone_geom::cow_vec::CowVec;
use drystone_geom::{Aabb, Bvh};
use glam::Vec3;

use crate::ProxyFilter;
use crate::awake::{Awake, bounds_in};
use crate::filter::Crowd;
use crate::resting::{Record, Resting};
use crate::update::Scratch;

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

/// A proxy's activity in two bits, under its slot if it is awake, and else under one more than its index among the
/// changes, or 0.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place(u32);

impl Place {
    #[inline]
    fn new(activity: Activity, number: u32) -> Self {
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
    fn number(self) -> u32 {
        self.0 >> 2
    }
}

/// All that is known of one proxy.
#[derive(Clone, Copy)]
pub(crate) struct Proxy<'a> {
    pub(crate) id: u32,
    pub(crate) now: Aabb,
    /// At the last update.
    pub(crate) before: Aabb,
    pub(crate) filter: &'a ProxyFilter,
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
    places: CowVec<Place>,
    /// By id. Those of awake proxies mean nothing.
    pub(crate) records: CowVec<Record>,
    /// By activity.
    pub(crate) resting: [Resting; 2],
    pub(crate) awake: Awake,
    pub(crate) scratch: Scratch,
}

impl Clone for BroadPhase {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.places.clone_from(&source.places);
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
        self.awake.len() + self.resting[0].len + self.resting[1].len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a proxy, in place of any that has this id. The next update reports all its pairs.
    pub fn insert(&mut self, id: u32, bounds: Aabb, activity: Activity, filter: ProxyFilter) {
        if id < Bvh::ID_LIMIT {
            self.remove(id);
            self.put(activity, Proxy { id, now: tidy(bounds), before: NOWHERE, filter: &filter });
        }
    }

    /// A proxy's activity, and its boxes now and at the last update: with its filter, all that later updates depend on.
    pub fn history(&self, id: u32) -> Option<(Activity, [Aabb; 2])> {
        let place = self.place(id);
        let activity = place.activity()?;
        let proxy = if activity == Activity::Awake {
            self.awake.proxy(place.number())
        } else {
            self.resting_proxy(activity, id)
        };
        Some((activity, [proxy.now, proxy.before]))
    }

    /// Adds a proxy with the [`history`](Self::history) that it has in another broad phase.
    pub fn insert_with_history(&mut self, id: u32, activity: Activity, [now, before]: [Aabb; 2], filter: ProxyFilter) {
        if id < Bvh::ID_LIMIT {
            self.remove(id);
            self.put(activity, Proxy { id, now: tidy(now), before: tidy(before), filter: &filter });
        }
    }

    /// Makes room for more awake proxies.
    pub fn reserve_awake(&mut self, more: usize) {
        self.awake.now.reserve(more);
        self.awake.before.reserve(more);
        self.awake.filters.reserve(more);
    }

    /// Takes a proxy out.
    pub fn remove(&mut self, id: u32) {
        let place = self.place(id);
        let Some(activity) = place.activity() else { return };
        let moved_in = if activity == Activity::Awake {
            self.awake.remove(place.number())
        } else {
            let set = &mut self.resting[activity as usize];
            set.len -= 1;
            set.crowd = if set.len == 0 { Crowd::default() } else { set.crowd };
            set.note_edit(id);
            (place.number() as usize).checked_sub(1).and_then(|index| {
                set.changes.swap_remove(index);
                set.changes.get(index).map(|change| change.0)
            })
        };
        if let Some(other) = moved_in {
            self.places[other as usize] = place;
        }
        self.places[id as usize] = Place::default();
    }

    /// Moves a proxy.
    #[inline]
    pub fn set_bounds(&mut self, id: u32, bounds: Aabb) {
        let place = self.place(id);
        match place.activity() {
            Some(Activity::Awake) => self.awake.set_bounds(place.number(), tidy(bounds)),
            Some(activity) => self.move_resting(id, activity, tidy(bounds)),
            None => {}
        }
    }

    /// Changes how a proxy is expected to move. Between awake and asleep, no pair is reported for it. To or from
    /// static, it is as if it were inserted again.
    pub fn set_activity(&mut self, id: u32, activity: Activity) {
        let place = self.place(id);
        let Some(was) = place.activity().filter(|&was| was != activity) else { return };
        let proxy = if was == Activity::Awake { self.awake.proxy(place.number()) } else { self.resting_proxy(was, id) };
        let before = if was == Activity::Static || activity == Activity::Static { NOWHERE } else { proxy.before };
        let (now, filter) = (proxy.now, *proxy.filter);
        self.remove(id);
        self.put(activity, Proxy { id, now, before, filter: &filter });
    }

    /// A proxy's box. An empty box, or that of an id not in use, comes back as NaN, which overlaps nothing.
    #[inline(always)]
    pub fn bounds(&self, id: u32) -> Aabb {
        let place = self.place(id);
        match place.activity() {
            Some(Activity::Awake) => bounds_in(&self.awake.now[place.number() as usize]),
            Some(_) => self.records[id as usize].bounds,
            None => NOWHERE,
        }
    }

    /// A proxy's activity, if the id is in use.
    #[inline]
    pub fn activity(&self, id: u32) -> Option<Activity> {
        self.place(id).activity()
    }

    #[inline(always)]
    pub(crate) fn resting_proxy(&self, activity: Activity, id: u32) -> Proxy<'_> {
        let (Record { bounds, filter }, changes) =
            (&self.records[id as usize], &self.resting[activity as usize].changes);
        let number = if changes.is_empty() { 0 } else { self.places[id as usize].number() as usize };
        Proxy { id, now: *bounds, before: if number == 0 { *bounds } else { changes[number - 1].1 }, filter }
    }

    #[inline]
    pub(crate) fn resting_tree(&self, activity: Activity) -> &Bvh {
        let bounds_of = |id| (self.activity(id) == Some(activity)).then(|| self.records[id as usize].bounds);
        self.resting[activity as usize].tree(bounds_of)
    }

    /// Makes the present boxes the ones that the next update compares with.
    pub(crate) fn settle(&mut self) {
        self.awake.settle();
        for activity in [Activity::Static, Activity::Asleep] {
            let set = &mut self.resting[activity as usize];
            set.changes.iter().for_each(|&(id, _)| self.places[id as usize] = Place::new(activity, 0));
            set.settle();
        }
    }

    #[inline]
    fn place(&self, id: u32) -> Place {
        self.places.get(id as usize).copied().unwrap_or_default()
    }

    fn put(&mut self, activity: Activity, proxy: Proxy) {
        let number = if activity == Activity::Awake {
            self.awake.push(proxy)
        } else {
            self.records.set(proxy.id as usize, Record { bounds: proxy.now, filter: *proxy.filter });
            let set = &mut self.resting[activity as usize];
            set.len += 1;
            set.crowd.add(proxy.filter);
            set.note_edit(proxy.id);
            if proxy.now == proxy.before {
                0
            } else {
                set.changes.push((proxy.id, proxy.before));
                set.changes.len() as u32
            }
        };
        self.places.set(proxy.id as usize, Place::new(activity, number));
    }

    fn move_resting(&mut self, id: u32, activity: Activity, bounds: Aabb) {
        let before = self.records[id as usize].bounds;
        if before == bounds {
            return;
        }
        self.records[id as usize].bounds = bounds;
        let set = &mut self.resting[activity as usize];
        set.note_edit(id);
        if self.places[id as usize].number() == 0 {
            set.changes.push((id, before));
            self.places[id as usize] = Place::new(activity, set.changes.len() as u32);
        }
    }
}

#[inline]
fn tidy(bounds: Aabb) -> Aabb {
    if bounds.is_empty() { NOWHERE } else { bounds }
}

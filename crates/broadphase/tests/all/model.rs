//! Random edits, applied both to a broad phase and to a plain list.

use std::collections::BTreeSet;

use drystone_broadphase::{Activity, BroadPhase, ProxyFilter};
use drystone_geom::Aabb;
use glam::Vec3;

pub struct Random(fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.u32(..count as u32) as usize
    }

    /// From 0 to 1, in steps coarse enough that faces often coincide.
    pub fn unit(&mut self) -> f32 {
        self.below(257) as f32 / 256.0
    }

    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.unit(), self.unit(), self.unit()) * 2.0 - 1.0
    }
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub bounds: Aabb,
    pub activity: Activity,
    pub filter: ProxyFilter,
}

pub struct Model {
    pub random: Random,
    pub broad_phase: BroadPhase,
    pub entries: Vec<Option<Entry>>,
    known: BTreeSet<[u32; 2]>,
    /// Half the size of the region that the boxes are in.
    pub extent: Vec3,
}

pub fn overlap(a: &Aabb, b: &Aabb) -> bool {
    a.overlaps(b) && !a.is_empty() && !b.is_empty()
}

impl Model {
    pub fn new(seed: u64, count: usize) -> Self {
        let mut random = Random::new(seed);
        let extent = [Vec3::splat(8.0), Vec3::new(40.0, 0.0, 40.0), Vec3::new(1.0, 200.0, 2.0), Vec3::splat(30.0)];
        let extent = extent[random.below(extent.len())];
        let (broad_phase, known) = Default::default();
        let mut model = Self { random, broad_phase, entries: vec![None; count], known, extent };
        (0..count as u32).for_each(|id| model.insert(id));
        model
    }

    pub fn any_box(&mut self) -> Aabb {
        let random = &mut self.random;
        let (center, half) = (random.vector() * self.extent, random.vector().abs());
        let around = |center: Vec3, half: Vec3| Aabb::new(center - half, center + half);
        match random.below(400) {
            0 => Aabb::new(Vec3::NEG_INFINITY, Vec3::INFINITY),
            1 => Aabb::new(Vec3::NEG_INFINITY, Vec3::new(f32::INFINITY, center.y, f32::INFINITY)),
            2 => Aabb::EMPTY,
            3..6 => around(Vec3::splat(1e10), half),
            6..10 => around(center, half * 1000.0),
            10..30 => around(center, half * 9.0),
            30..50 => around(center + Vec3::new(-5000.0, 0.0, 9000.0), half * 4.0),
            50..60 => around(Vec3::ZERO, Vec3::ZERO),
            _ => around(center, half),
        }
    }

    fn insert(&mut self, id: u32) {
        let bounds = self.any_box();
        let random = &mut self.random;
        let activity = [Activity::Static, Activity::Asleep, Activity::Awake][random.below(6).min(2)];
        let mut filter = ProxyFilter::of_owner(id / 2);
        if random.below(4) == 0 {
            let mut mask = || random.below(8) as u64;
            (filter.layers, filter.collides_with, filter.ignores) = (mask(), mask(), mask() & mask());
            filter.group = random.below(3) as u32;
        }
        self.forget(id);
        self.broad_phase.insert(id, bounds, activity, filter);
        self.entries[id as usize] = Some(Entry { bounds, activity, filter });
    }

    fn forget(&mut self, id: u32) {
        if self.entries[id as usize].is_some() {
            self.known.retain(|pair| !pair.contains(&id));
        }
    }

    /// Makes a few edits, or many.
    pub fn edit(&mut self, many: bool) {
        let edits = self.random.below(if many { 2 * self.entries.len() } else { 6 });
        for _ in 0..edits {
            let id = self.random.below(self.entries.len()) as u32;
            let Some(mut entry) = self.entries[id as usize] else {
                self.insert(id);
                continue;
            };
            match self.random.below(if many { 100 } else { 20 }) {
                0 => self.insert(id),
                1 | 2 => {
                    self.forget(id);
                    self.broad_phase.remove(id);
                    self.entries[id as usize] = None;
                }
                choice @ 3..8 => {
                    let activity = [Activity::Static, Activity::Asleep, Activity::Awake][(choice - 3).min(2)];
                    if (activity == Activity::Static) != (entry.activity == Activity::Static) {
                        self.forget(id);
                    }
                    self.broad_phase.set_activity(id, activity);
                    self.entries[id as usize] = Some(Entry { activity, ..entry });
                }
                choice => {
                    let step = self.random.vector() * 0.5;
                    let nudged = Aabb::new(entry.bounds.min + step, entry.bounds.max + step);
                    entry.bounds = if choice == 8 { self.any_box() } else { nudged };
                    self.broad_phase.set_bounds(id, entry.bounds);
                    self.entries[id as usize] = Some(entry);
                }
            }
        }
    }

    pub fn present(&self) -> impl Iterator<Item = (u32, &Entry)> {
        self.entries.iter().zip(0..).filter_map(|(entry, id)| Some((id, entry.as_ref()?)))
    }

    /// What an update should report now.
    pub fn new_pairs(&mut self) -> Vec<[u32; 2]> {
        let present: Vec<_> = self.present().collect();
        let mut all = Vec::new();
        for (at, &(a, first)) in present.iter().enumerate() {
            for &(b, second) in &present[at + 1..] {
                let both_static = first.activity == Activity::Static && second.activity == Activity::Static;
                if overlap(&first.bounds, &second.bounds) && first.filter.accepts(&second.filter) && !both_static {
                    all.push([a, b]);
                }
            }
        }
        let new = all.iter().copied().filter(|pair| !self.known.contains(pair)).collect();
        self.known = all.into_iter().collect();
        new
    }
}

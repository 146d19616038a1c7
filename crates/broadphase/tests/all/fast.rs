//! Fast proxies, against boxes that are compared at many moments of their travel.

use std::collections::BTreeSet;

use drystone_broadphase::{Activities, Activity, BroadPhase, ProxyFilter};
use drystone_geom::Aabb;
use drystone_geom::simd::Cpu;
use glam::Vec3;

use crate::model::Random;

const MOMENTS: usize = 32;

/// A box at the start of its travel.
#[derive(Clone, Copy)]
struct Mover {
    start: Aabb,
    travel: Vec3,
}

impl Mover {
    fn at(&self, moment: usize) -> Aabb {
        let shift = self.travel * (moment as f32 / MOMENTS as f32);
        Aabb::new(self.start.min + shift, self.start.max + shift)
    }

    /// Whether the two come within `gap` of each other at one of the moments.
    fn comes_within(&self, other: &Self, gap: f32) -> bool {
        self.start.swept(self.travel).grown(gap.abs()).overlaps(&other.start.swept(other.travel))
            && (0..=MOMENTS).any(|moment| self.at(moment).grown(gap).overlaps(&other.at(moment)))
    }
}

#[test]
fn a_caller_who_drops_the_pairs_that_no_longer_meet_holds_just_those_that_do() {
    for seed in 0..12 {
        let (mut random, count) = (Random::new(seed), [20, 300, 700][seed as usize % 3]);
        // With one in 64 moving, updates search the tree instead of sweeping.
        let (one_in, wind) = ([1, 3, 64, 1][seed as usize % 4], random.vector() * 9.0);
        let any_mover = |random: &mut Random, is_fast: bool| {
            let (center, half) = (random.vector() * 9.0, random.vector().abs() * 0.5 + 0.05);
            let travel = if is_fast { wind + random.vector() * 2.0 } else { Vec3::ZERO };
            Mover { start: Aabb::new(center - half, center + half), travel }
        };
        let (mut broad_phase, mut held, mut found) = (BroadPhase::default(), BTreeSet::new(), Vec::new());
        let mut movers: Vec<_> = (0..count).map(|_| any_mover(&mut random, false)).collect();
        for (mover, id) in movers.iter().zip(0..) {
            let activity = if id % 7 == 0 { Activity::Asleep } else { Activity::Awake };
            broad_phase.insert(id, mover.start, activity, ProxyFilter::of_owner(id));
        }
        for round in 0..12 {
            for id in (0..count as u32).filter(|id| id % 7 != 0) {
                if random.below(one_in) == 0 && round % 5 != 4 {
                    let is_fast = random.below(4) != 0;
                    let mover = any_mover(&mut random, is_fast);
                    broad_phase.set_swept_bounds(id, mover.start.swept(mover.travel), mover.travel);
                    movers[id as usize] = mover;
                }
            }
            if round == 6 {
                broad_phase = broad_phase.clone();
            }
            broad_phase.update(Cpu::all()[round % 4], &mut found);
            assert!(found.iter().all(|&[a, b]| broad_phase.meet(a, b)));
            held.extend(found.iter().copied());
            held.retain(|&[a, b]| broad_phase.meet(a, b));
            for [a, b] in (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b])) {
                let (first, second) = (&movers[a], &movers[b]);
                if held.contains(&[a as u32, b as u32]) {
                    let between_moments = (first.travel - second.travel).length() / MOMENTS as f32;
                    assert!(first.comes_within(second, between_moments + 1e-4), "seed {seed}, round {round}");
                } else {
                    assert!(!first.comes_within(second, -1e-4), "seed {seed}, round {round}");
                }
            }
        }
    }
}

#[test]
fn boxes_that_fly_together_make_no_pairs_and_queries_see_their_whole_paths() {
    let (mut broad_phase, mut pairs, travel) = (BroadPhase::default(), Vec::new(), Vec3::splat(5.0));
    for id in 0..4096 {
        let corner = Vec3::new((id % 16) as f32, (id / 16 % 16) as f32, (id / 256) as f32) * 0.3;
        broad_phase.insert(id, Aabb::EMPTY, Activity::Awake, ProxyFilter::of_owner(id));
        broad_phase.set_swept_bounds(id, Aabb::new(corner, corner + 0.2).swept(travel), travel);
    }
    broad_phase.update(Cpu::default(), &mut pairs);
    assert!(pairs.is_empty());
    let mut seen = 0;
    broad_phase.for_each_overlap(&Aabb::new(travel, travel), Activities::ALL, |_| seen += 1);
    assert_eq!(seen, 4096);
}

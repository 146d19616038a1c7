//! Updates of the broad phase, and loading scenery into it.

#![allow(missing_docs)]

use criterion::{Criterion, criterion_group, criterion_main};
use drystone_broadphase::{Activity, BroadPhase, ProxyFilter};
use drystone_geom::Aabb;
use drystone_geom::simd::Cpu;
use glam::Vec3;

/// Boxes of one size on a lattice, numbered from `first`.
fn lattice(broad_phase: &mut BroadPhase, first: u32, counts: [u32; 3], spacing: f32, size: f32, activity: Activity) {
    let [across, up, along] = counts;
    for at in 0..across * up * along {
        let corner =
            Vec3::new((at % across) as f32, (at / across / along) as f32, (at / across % along) as f32) * spacing;
        broad_phase.insert(first + at, Aabb::new(corner, corner + size), activity, ProxyFilter::of_owner(first + at));
    }
}

/// In each update, every `stride`th of the first `count` proxies moves to a new place within `shake` of its own.
fn shaken(criterion: &mut Criterion, name: &str, mut broad_phase: BroadPhase, count: u32, stride: usize, shake: f32) {
    let homes: Vec<_> = (0..count).map(|id| broad_phase.bounds(id)).collect();
    let (mut pairs, mut seed) = (Vec::new(), 1u64);
    broad_phase.update(Cpu::default(), &mut pairs);
    criterion.bench_function(name, |bencher| {
        bencher.iter(|| {
            for (id, home) in (0..).zip(&homes).step_by(stride) {
                seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
                let part = |shift: u32| f32::from((seed >> shift) as u8) * (shake / 255.0);
                let offset = Vec3::new(part(40), part(48), part(56));
                broad_phase.set_bounds(id, Aabb::new(home.min + offset, home.max + offset));
            }
            broad_phase.update(Cpu::default(), &mut pairs);
            pairs.len()
        });
    });
}

fn updates(criterion: &mut Criterion) {
    let awake = |counts: [u32; 3], spacing: f32, size: f32| {
        let mut broad_phase = BroadPhase::default();
        lattice(&mut broad_phase, 0, counts, spacing, size, Activity::Awake);
        broad_phase
    };
    for (share, stride) in [("all", 1), ("a fifth", 5), ("a hundredth", 100)] {
        let name = format!("16,000 touching boxes/{share} moving");
        shaken(criterion, &name, awake([40, 10, 40], 0.5, 0.65), 16_000, stride, 0.16);
    }
    shaken(criterion, "100,000 boxes moving/cube", awake([50, 40, 50], 1.0, 1.0), 100_000, 1, 0.0);
    shaken(criterion, "100,000 boxes moving/sheet", awake([500, 1, 200], 1.0, 1.0), 100_000, 1, 0.0);
    shaken(criterion, "100,000 boxes moving/column", awake([2, 25_000, 2], 1.0, 1.0), 100_000, 1, 0.0);
    shaken(criterion, "20 boxes moving", awake([5, 2, 2], 1.0, 1.1), 20, 1, 0.2);

    let mut city = awake([20, 1, 10], 50.0, 1.0);
    lattice(&mut city, 200, [300, 1, 300], 4.0, 4.0, Activity::Static);
    lattice(&mut city, 90_200, [100, 2, 100], 8.0, 1.0, Activity::Asleep);
    shaken(criterion, "200 boxes moving among 110,000 at rest", city, 200, 1, 0.5);
}

fn loading(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("loading static boxes");
    for side in [100, 1000] {
        group.sample_size(10).bench_function((side * side).to_string(), |bencher| {
            bencher.iter(|| {
                let mut broad_phase = BroadPhase::default();
                lattice(&mut broad_phase, 0, [side, 1, side], 4.0, 4.0, Activity::Static);
                broad_phase.prepare();
                broad_phase
            });
        });
    }
}

criterion_group!(benches, updates, loading);
criterion_main!(benches);

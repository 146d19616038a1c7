//! Rollback beside a step, for 1,000 awake bodies among 100,000 static ones.
#![allow(missing_docs)]

use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use drystone::prelude::*;

/// Tiles, with 250 towers of four cubes on them that never sleep.
fn city() -> World {
    let mut world = World::with_settings(Settings::default().sleeping(false)).unwrap();
    let [tile, block] = [2.0, 1.0].map(|size| Shape::cuboid([size; 3]).unwrap());
    let place = |at: usize, y: f32| [2.0 * (at % 316) as f32, y, 2.0 * (at / 316) as f32];
    let tiles = (0..100_000).map(|at| BodyDesc::fixed(&tile).position(place(at, -1.0)));
    let blocks = (0..1000).map(|at| BodyDesc::dynamic(&block).position(place(at / 4 * 397, (at % 4) as f32 + 0.5)));
    world.add_bodies(&tiles.chain(blocks).collect::<Vec<_>>(), Wake::Nothing).unwrap();
    (0..30).for_each(|_| world.step());
    world
}

fn snapshots(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("snapshots");
    group.sample_size(10);
    let mut world = city();
    let mut saved = world.snapshot();
    group.bench_function("step", |bencher| bencher.iter(|| world.step()));
    group.bench_function("take and restore", |bencher| {
        let mut round = || {
            let start = Instant::now();
            world.snapshot_into(&mut saved);
            let taking = start.elapsed();
            world.step();
            let start = Instant::now();
            world.restore(&saved);
            taking + start.elapsed()
        };
        bencher.iter_custom(|rounds| (0..rounds).map(|_| round()).sum::<Duration>());
    });
    group.bench_function("state hash", |bencher| bencher.iter(|| world.state_hash()));
    group.bench_function("to bytes", |bencher| bencher.iter(|| saved.to_bytes()));
    let bytes = saved.to_bytes();
    println!("the snapshot takes {} bytes", bytes.len());
    group.bench_function("from bytes", |bencher| bencher.iter(|| Snapshot::from_trusted_bytes(&bytes).unwrap()));
}

/// A world that once had 100,000 loose bodies, and has 21 left.
fn emptied(criterion: &mut Criterion) {
    let (mut world, ball) = (World::new(), Shape::sphere(0.5).unwrap());
    let place = |at: usize| [2.0 * (at % 316) as f32, 0.0, 2.0 * (at / 316) as f32];
    let balls: Vec<_> = (0..100_000).map(|at| BodyDesc::dynamic(&ball).position(place(at))).collect();
    let mut bodies = world.add_bodies(&balls, Wake::Nothing).unwrap();
    world.step();
    bodies.retain(|body| body.index() % 4762 != 0);
    world.remove_bodies(&bodies, Wake::Touching).unwrap();
    println!("{} bodies are left, and take {} bytes", world.body_count(), world.snapshot().to_bytes().len());
    let mut group = criterion.benchmark_group("emptied");
    group.sample_size(10);
    group.bench_function("snapshot", |bencher| bencher.iter(|| world.snapshot()));
    group.bench_function("to bytes", |bencher| bencher.iter(|| world.snapshot().to_bytes()));
}

criterion_group!(benches, snapshots, emptied);
criterion_main!(benches);

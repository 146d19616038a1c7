//! What a scene costs in a frame. Scenery alone should cost what an empty scene does.

// criterion's macro declares a public function.
#![allow(missing_docs)]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use drystone::prelude::*;
use drystone::scene::*;

const FRAME: f32 = 1.0 / 60.0;

fn prop(index: u32) -> Node {
    let position = [2.0 * (index % 125) as f32, 0.0, 2.0 * (index / 125) as f32];
    Node::new().position(position).geometry(Geometry::cuboid([1.0; 3]))
}

fn playing_props(count: u32) -> Scene {
    let mut scene = Scene::new();
    (0..count).for_each(|index| assert!(scene.add(prop(index)).is_ok()));
    scene.play().unwrap();
    assert!(scene.world().is_none());
    scene
}

fn scenes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("scene");
    for count in [0, 15_000] {
        let mut scene = playing_props(count);
        group.bench_function(format!("update of {count} props"), |bencher| {
            bencher.iter(|| black_box(&mut scene).update(black_box(FRAME)))
        });

        let spinning = RigidBody::kinematic().angular_velocity(Vec3::Y);
        scene.add(prop(0).position([0.0, 9.0, 0.0]).rigid_body(spinning)).unwrap();
        group.bench_function(format!("update of {count} props and a moving body"), |bencher| {
            bencher.iter(|| black_box(&mut scene).update(black_box(FRAME)))
        });
    }
    group.finish();
}

criterion_group!(benches, scenes);
criterion_main!(benches);

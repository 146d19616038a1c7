//! What a scene costs in a frame, and in an editor. Scenery alone should cost what an empty scene does.

// criterion's macro declares a public function.
#![allow(missing_docs)]

use std::hint::black_box;

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use drystone::glam::Mat4;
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

/// What an editor does between frames, on 100,000 nodes or instances.
fn editing(criterion: &mut Criterion) {
    const COUNT: u32 = 100_000;
    let mut group = criterion.benchmark_group("editing");
    group.sample_size(10);
    let mut scene = Scene::new();
    let nodes: Vec<_> = (0..COUNT).map(|index| scene.add(prop(index)).unwrap()).collect();
    let pick = |scene: &Scene| scene.pick([44.0, 20.0, 46.0], [0.3, -1.0, 0.2], 100.0, PickFilter::default()).unwrap();
    group.bench_function("first pick", |bencher| {
        bencher.iter_batched_ref(|| scene.clone(), |scene| pick(scene), BatchSize::PerIteration)
    });
    let mut places = (0..).map(|frame: u32| prop(frame % COUNT).position + DVec3::Y);
    group.bench_function("move a node and pick", |bencher| {
        bencher.iter(|| {
            scene.set_pose_f64(nodes[0], places.next().unwrap(), Quat::IDENTITY).unwrap();
            pick(&scene)
        })
    });
    let file = scene.to_json().unwrap();
    group.bench_function("save", |bencher| bencher.iter(|| scene.to_json().unwrap()));
    group.bench_function("load", |bencher| bencher.iter(|| Scene::from_json(&file).unwrap()));

    let mut scene = Scene::new();
    let set = scene.add(prop(0).instances(Instances::new((0..COUNT).map(|index| prop(index).matrix())))).unwrap();
    scene.play().unwrap();
    let mut matrices = [Mat4::ZERO, Mat4::IDENTITY].into_iter().cycle();
    let mut toggle = |node: &mut Node| node.instances.as_mut().unwrap().matrices_mut()[0] = matrices.next().unwrap();
    group.bench_function("hide or show an instance", |bencher| bencher.iter(|| scene.edit(set, &mut toggle).unwrap()));
    group.finish();
}

criterion_group!(benches, scenes, editing);
criterion_main!(benches);

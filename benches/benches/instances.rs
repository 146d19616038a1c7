//! Adding instances, and the cost of a frame in which few or none of them move.
#![allow(missing_docs)]

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use drystone::Geometry;
use drystone::glam::Mat4;
use drystone::prelude::*;

fn grid(count: usize) -> Vec<Mat4> {
    (0..count).map(|at| Mat4::from_translation(Vec3::new((at % 316) as f32, 0.0, (at / 316) as f32) * 2.0)).collect()
}

fn add(world: &mut World, matrices: &[Mat4], asleep: bool) -> InstancesHandle {
    let options = InstanceOptions::default().body(BodyDesc::default().gravity_scale(0.0).asleep(asleep));
    world.add_instances(&Geometry::cuboid([1.0; 3]), matrices, options).unwrap()
}

fn instances(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("instances");
    group.sample_size(10);
    let matrices = grid(100_000);
    group.bench_function("add 100000", |bencher| {
        bencher.iter_batched_ref(World::new, |world| add(world, &matrices, false), BatchSize::PerIteration);
    });

    for (count, woken) in [(100, 0), (100_000, 0), (100, 10), (100_000, 10)] {
        let (mut world, mut matrices) = (World::new(), grid(count));
        let set = add(&mut world, &matrices, true);
        for index in (0..woken).map(|at| at * count / woken) {
            let body = world.body_of(set, index).unwrap().unwrap();
            world.body_mut(body).unwrap().set_angular_velocity([0.0, 1.0, 0.0]).unwrap();
        }
        let mut frame = || {
            world.update(1.0 / 60.0).unwrap();
            world.sync_instances(set, &mut matrices).unwrap().ranges.len()
        };
        assert_eq!((0..5).map(|_| frame()).last(), Some(woken));
        group.bench_function(format!("frame of {count} with {woken} awake"), |bencher| bencher.iter(&mut frame));
    }
}

criterion_group!(benches, instances);
criterion_main!(benches);

//! Bytes and hashes for peers that share a level: 500 awake bodies among 30,000 static ones, on terrain of 1,025² samples.
#![allow(missing_docs)]

use std::hint::black_box;
use std::time::{Duration, Instant};

use drystone::prelude::*;
use drystone::{HeightfieldDesc, Level, TerrainOptions, generate_heightfield};

/// Where the terrain is, straight above or below a point.
fn ground(world: &World, x: f32, z: f32) -> Vec3 {
    world.cast_ray([x, 99.0, z], Vec3::NEG_Y, 200.0, QueryFilter::default()).expect("there is terrain").point
}

fn scenery(random: &mut fastrand::Rng) -> World {
    let mut world = World::new();
    let terrain = generate_heightfield(&TerrainOptions::new(1025).amplitude(5.0)).unwrap();
    world.add_body(BodyDesc::fixed(ShapeDesc::from(HeightfieldDesc::from(terrain)))).unwrap();
    let rock = Shape::cuboid([1.5, 1.0, 1.2]).unwrap();
    let place = |_| {
        let [x, z] = [(); 2].map(|()| 1000.0 * random.f32() - 500.0);
        BodyDesc::fixed(&rock).position(ground(&world, x, z)).rotation(Quat::from_rotation_y(6.0 * random.f32()))
    };
    let rocks: Vec<_> = (0..30_000).map(place).collect();
    world.add_bodies(&rocks, Wake::Nothing).unwrap();
    world
}

/// Drops 500 boxes, balls and capsules in heaps of `heap`, which never sleep.
fn drop_bodies(world: &mut World, heap: usize, random: &mut fastrand::Rng) {
    let shapes = [Shape::cuboid([0.8; 3]), Shape::sphere(0.4), Shape::capsule(0.25, 0.4)].map(Result::unwrap);
    let mut foot = Vec3::ZERO;
    for index in 0..500 {
        let place = index % heap;
        if place == 0 {
            foot = ground(world, 900.0 * random.f32() - 450.0, 900.0 * random.f32() - 450.0);
        }
        let offset = Vec3::new((place % 5) as f32, 2.0 + (place / 25) as f32, (place / 5 % 5) as f32);
        let body = BodyDesc::dynamic(&shapes[index % 3]).position(foot + offset + 0.1 * random.f32());
        world.add_body(body.can_sleep(false)).unwrap();
    }
    (0..180).for_each(|_| world.step());
}

/// Prints the median time of something that is done after each of 51 steps, as a game would do it.
fn time<T>(name: &str, world: &World, mut work: impl FnMut(&World) -> T) {
    let mut world = world.clone();
    let mut measure = |_| {
        world.step();
        let start = Instant::now();
        let result = black_box(work(&world));
        (start.elapsed(), result).0
    };
    let mut times: Vec<Duration> = (0..51).map(&mut measure).collect();
    times.sort_unstable();
    println!("  {name:<40} {:>8.3} ms", 1e3 * times[25].as_secs_f64());
}

fn hashes(world: &World) {
    time("sync_hash", world, World::sync_hash);
    time("state_hash", world, World::state_hash);
}

fn main() {
    let mut random = fastrand::Rng::with_seed(1);
    let empty = scenery(&mut random);
    let level = Level::new(&empty);
    for (name, heap) in [("scattered", 1), ("in five heaps", 100)] {
        let mut world = empty.clone();
        drop_bodies(&mut world, heap, &mut random);
        let (snapshot, whole) = (world.snapshot(), world.snapshot().to_bytes().len());
        let bytes = snapshot.to_bytes_without(&level);
        println!("{name}, with {} contacts", world.contacts().count());
        let [whole, without, records] =
            [whole, bytes.len(), snapshot.to_records_without(&level).len()].map(|size| size / 1000);
        println!("  to_bytes {whole} kB, to_bytes_without {without} kB, to_records_without {records} kB");
        hashes(&world);
        time("Level::new", &world, Level::new);
        time("to_bytes_without", &world, |_| snapshot.to_bytes_without(&level));
        time("from_trusted_bytes_with", &world, |_| Snapshot::from_trusted_bytes_with(&bytes, &level).unwrap());
        let mut past = Snapshot::default();
        time("snapshot_into, and a ray cast against it", &world, |world| {
            world.snapshot_into(&mut past);
            past.cast_ray([0.0, 9.0, 0.0], [1.0, -0.1, 0.0], 300.0, QueryFilter::default())
        });

        println!("{name}, beside 50,000 sleepers");
        let ball = Shape::sphere(0.4).unwrap();
        let sleeper =
            |at| BodyDesc::dynamic(&ball).position([(at % 250) as f32, 120.0, (at / 250) as f32]).asleep(true);
        world.add_bodies(&(0..50_000).map(sleeper).collect::<Vec<_>>(), Wake::Nothing).unwrap();
        hashes(&world);
    }
}

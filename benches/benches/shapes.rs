//! Building and editing shapes. Sizes go up in steps, so that the time for each item shows how the cost grows.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::hint::black_box;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use drystone::prelude::*;
use drystone::{
    DecomposeOptions, Geometry, HeightfieldDesc, HeightfieldMaterial, Noise, TerrainOptions, generate_heightfield,
};
use drystone_geom::TriMesh;

/// Measures something that takes long enough for ten runs to be plenty.
fn slow(criterion: &mut Criterion, name: &str, items: usize, mut work: impl FnMut()) {
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10).sampling_mode(SamplingMode::Flat).warm_up_time(Duration::from_millis(1));
    group.measurement_time(Duration::from_secs(1)).throughput(Throughput::Elements(items as u64));
    group.bench_function(BenchmarkId::from_parameter(items), |bencher| bencher.iter(&mut work));
}

fn build(criterion: &mut Criterion, name: &str, items: usize, desc: &ShapeDesc) {
    slow(criterion, name, items, || drop(black_box(desc.build().unwrap())));
}

fn hills(side: u32) -> HeightfieldDesc {
    generate_heightfield(&TerrainOptions::new(side).amplitude(20.0)).unwrap().into()
}

fn hulls(criterion: &mut Criterion) {
    let mut state = 1_u64;
    let mut number = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f32 / (1 << 23) as f32 - 1.0
    };
    for count in [10_000, 100_000, 1_000_000] {
        let points: Vec<Vec3> = (0..count).map(|_| Vec3::new(number(), number(), number())).collect();
        build(criterion, "hull/in a box", count, &ShapeDesc::convex(points.iter().copied()));
        build(criterion, "hull/on a sphere", count, &ShapeDesc::convex(points.iter().map(|point| point.normalize())));
    }
}

fn surfaces(criterion: &mut Criterion) {
    for side in [101, 317, 1001] {
        let mesh = Shape::heightfield(hills(side)).unwrap().mesh();
        let (triangles, built) = (mesh.indices.len(), TriMesh::new(&mesh.vertices, &mesh.indices, false).unwrap());
        println!(
            "a mesh of {triangles} triangles takes {:.1} bytes for each",
            built.memory_bytes() as f64 / triangles as f64
        );
        build(criterion, "mesh", triangles, &mesh.into());
    }
    for side in [257, 1025, 4097] {
        let (plain, samples) = (hills(side), (side * side) as usize);
        let bytes =
            |field| Shape::heightfield(field).unwrap().as_heightfield().unwrap().memory_bytes() as f64 / samples as f64;
        let (without, with) =
            (bytes(plain.clone()), bytes(plain.clone().materials([HeightfieldMaterial::new("rock")])));
        println!("a heightfield of {samples} samples takes {without:.1} bytes for each, or {with:.1} with materials");
        build(criterion, "heightfield", samples, &plain.into());
    }
}

fn noise(criterion: &mut Criterion) {
    for (name, noise) in [("noise/psrd", Noise::Psrd), ("noise/simplex", Noise::Simplex)] {
        let options = TerrainOptions::new(512).noise(noise);
        slow(criterion, name, 512 * 512, || drop(black_box(generate_heightfield(&options).unwrap())));
    }
}

fn decomposition(criterion: &mut Criterion) {
    let arc = |turn: f32| (0..=100).map(move |step| libm::sincosf((turn * (step as f32 / 100.0)) % TAU));
    let torus = Geometry::lathe(arc(TAU).map(|(sine, cosine)| [1.0 + 0.3 * cosine, 0.3 * sine]), 125);
    let bowl = Geometry::lathe(arc(FRAC_PI_2).map(|(sine, cosine)| [sine, -cosine]), 126);
    for (name, geometry) in [("decompose/torus", torus), ("decompose/open bowl", bowl)] {
        let mesh = geometry.mesh().unwrap();
        slow(criterion, name, mesh.indices.len(), || {
            drop(black_box(mesh.decompose(&DecomposeOptions::new()).unwrap()))
        });
    }
}

/// Each round removes a child, adds it again and moves it, on a dynamic body.
fn compound_edits(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("compound edit");
    group
        .throughput(Throughput::Elements(3))
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2));
    for count in [100_usize, 10_000] {
        let side = (1..).find(|side| side * side * side >= count).unwrap();
        let place =
            |at: usize| Vec3::from([at % side, at / side % side, at / (side * side)].map(|step| 0.1 * step as f32));
        let shape =
            Shape::mutable_compound((0..count).map(|at| ShapeDesc::cuboid([0.1; 3]).position(place(at)))).unwrap();
        let mut world = World::new();
        let (body, mut round) = (world.add_body(BodyDesc::dynamic(shape)).unwrap(), 0);
        group.bench_function(BenchmarkId::from_parameter(count), |bencher| {
            bencher.iter(|| {
                round = (round + 7919) % count;
                let mut body = world.body_mut(body).unwrap();
                let child = body.remove_sub_shape(round).unwrap();
                let home = child.position;
                let index = body.add_sub_shape(child.position(home + 0.01), None).unwrap();
                body.modify_sub_shape(index, Some(home), None).unwrap();
            });
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for group in [hulls, surfaces, noise, decomposition, compound_edits] {
        group(&mut criterion);
    }
    criterion.final_summary();
}

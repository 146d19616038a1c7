//! Building shapes, beside cooking them and loading them from their bytes. Each time is the median of five runs.

use std::f32::consts::TAU;
use std::time::Instant;

use drystone::prelude::*;
use drystone::{Geometry, HeightfieldDesc, TerrainOptions, generate_heightfield};

/// Also gives the last result. Freeing the others is not timed.
fn milliseconds<T>(work: impl Fn() -> T) -> (f64, T) {
    let (mut times, mut last) = ([0.0; 5], None);
    for time in &mut times {
        drop(last.take());
        let clock = Instant::now();
        last = Some(work());
        *time = 1e3 * clock.elapsed().as_secs_f64();
    }
    times.sort_by(f64::total_cmp);
    (times[2], last.unwrap())
}

/// Both building and loading include `prepare`.
fn compare(name: &str, desc: &ShapeDesc, prepare: fn(&Shape)) {
    let (building, built) = milliseconds(|| desc.build().inspect(prepare).unwrap());
    let (cooking, bytes) = milliseconds(|| built.to_bytes().unwrap());
    let (loading, loaded) = milliseconds(|| Shape::from_bytes(&bytes).inspect(prepare).unwrap());
    assert!(loaded.to_bytes().unwrap() == bytes, "the loaded shape differs");
    let (ratio, megabytes) = (building / loading, bytes.len() as f64 / 1e6);
    println!("| {name} | {building:.1} ms | {loading:.1} ms | {ratio:.1} | {cooking:.1} ms | {megabytes:.2} MB |");
}

fn hills(side: u32) -> HeightfieldDesc {
    generate_heightfield(&TerrainOptions::new(side).amplitude(20.0)).unwrap().into()
}

fn main() {
    println!("| Shape | Build | Load | Ratio | Cook | Bytes |\n|---|---|---|---|---|---|");
    compare("A mesh of 2,000,000 triangles", &Shape::heightfield(hills(1001)).unwrap().mesh().into(), |_| {});

    let ring = (0..=100).map(|step| libm::sincosf(TAU * (step % 100) as f32 / 100.0));
    let torus = Geometry::lathe(ring.map(|(sine, cosine)| [1.0 + 0.3 * cosine, 0.3 * sine]), 125).mesh().unwrap();
    compare("A torus of 25,000 triangles, decomposed for a dynamic body", &torus.into(), |torus| {
        torus.for_dynamic_body(DynamicMeshStrategy::Decompose).unwrap();
    });

    compare("A heightfield of 4,097² samples", &hills(4097).into(), |_| {});
}

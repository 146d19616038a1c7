//! Property-tests a shape of your own, an ellipsoid, with nothing but this crate's queries.
//!
//! Run it with `cargo run -p drystone-geom --example own_support_map`.

use drystone_geom::glam::Vec3;
use drystone_geom::{Convex, Ray, SupportMap, Transform, cast_ray, cast_shape, proximity};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

#[derive(Debug)]
struct Ellipsoid {
    radii: Vec3,
}

impl SupportMap for Ellipsoid {
    fn support(&self, direction: Vec3) -> Vec3 {
        self.radii * (self.radii * direction).normalize_or(Vec3::X)
    }
}

fn vectors(range: std::ops::Range<f32>) -> impl Strategy<Value = Vec3> {
    proptest::array::uniform3(range).prop_map(Vec3::from)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let cube = Convex::cuboid([1.0; 3])?;
    let config = Config { cases: 2000, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    runner.run(&(vectors(0.1..2.0), vectors(-1.0..1.0)), |(radii, toward)| {
        let (shape, toward) = (Ellipsoid { radii }, toward.normalize_or(Vec3::Y));

        // A ray lands where the ellipsoid's equation holds.
        let ray = Ray::new(toward * 5.0, -toward, f32::INFINITY).expect("the direction is not zero");
        let hit = cast_ray(&shape, &ray).expect("the ray aims at the centre");
        prop_assert!(((ray.at(hit.distance) / radii).length() - 1.0).abs() < 1e-3);

        // A cube that is swept at it ends in touch.
        let mut place = Transform { origin: toward * 5.0, ..Transform::IDENTITY };
        let hit = cast_shape(&shape, &cube, &place, -toward, f32::INFINITY).expect("the cube aims at the centre");
        place.origin -= toward * hit.distance;
        prop_assert!(proximity(&shape, &cube, &place).separation.abs() < 1e-4);

        // Pushed in further, it comes out again by the reported depth.
        place.origin -= toward * 0.05;
        let overlap = proximity(&shape, &cube, &place);
        prop_assert!(overlap.separation < 0.0);
        place.origin -= overlap.normal * overlap.separation;
        prop_assert!(proximity(&shape, &cube, &place).separation.abs() < 1e-4);
        Ok(())
    })?;
    println!("2,000 ellipsoids passed");
    Ok(())
}

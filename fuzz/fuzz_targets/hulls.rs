//! Quickhull gives an error, or a closed convex hull that holds its points.
#![no_main]

use drystone_fuzz::geometry::{cloud, magnitude, outside};
use drystone_fuzz::{Input, shown, worlds};
use drystone_geom::{Aabb, Convex, Hull, SupportMap};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Input::new(bytes);
    let points = shown(cloud(&mut input));
    let hull = match Hull::new(&points) {
        Ok(hull) => hull,
        Err(error) => return worlds::check_message(&error),
    };
    hull.validate().unwrap();
    let bounds = Aabb::from_points(points.iter().copied());
    let slack = 4.0 * hull.tolerance() + 8.0 * f32::EPSILON * magnitude(bounds);
    assert!(points.iter().all(|&point| outside(&hull, point) <= slack), "a point is outside");
    // A flat cloud is thickened.
    assert!(bounds.grown(1e-3 + 8.0 * slack).contains(&hull.bounds()), "the hull is larger than its points");
    let (volume, room) = (hull.moments().volume, hull.bounds().size().as_dvec3().element_product());
    assert!(volume > 0.0 && volume <= 1.001 * room, "the volume is {volume} in a box of {room}");

    let (shape, size) = (Convex::hull(hull.clone()), bounds.size().max_element());
    let rounded = shape.clone().rounded(shown(size * input.between(0.0, 0.4)));
    for direction in input.list(1, 6, Input::direction) {
        let farthest = hull.vertices().iter().map(|vertex| vertex.dot(direction)).fold(f32::MIN, f32::max);
        for found in [hull.support(direction), shape.support(direction)] {
            assert!(farthest - found.dot(direction) <= 4.0 * slack, "a support point falls short along {direction}");
        }
        assert!(rounded.support(direction).dot(direction) - farthest <= 1e-3 * size + 4.0 * slack, "rounding grew it");
    }
});

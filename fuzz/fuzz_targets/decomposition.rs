//! A decomposition is an error, or sound hulls within the cap that cover the mesh.
#![no_main]

use drystone_fuzz::geometry::{magnitude, mesh, outside};
use drystone_fuzz::{Input, shown, worlds};
use drystone_geom::{DecomposeOptions, TriMesh, decompose};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Input::new(bytes);
    let (most, share) = (input.below(7) as u32, input.between(0.02, 0.2));
    let (vertices, triangles) = shown(mesh(&mut input, 8));
    let surface = TriMesh::new(&vertices, &triangles, true);
    let diagonal = surface.as_ref().map_or(1.0, |surface| surface.bounds().size().length());
    let found = match decompose(
        &vertices,
        &triangles,
        &shown(DecomposeOptions::new().maximum_hulls(most).tolerance(share * diagonal)),
    ) {
        Ok(found) => found,
        Err(error) => return worlds::check_message(&error),
    };
    assert!((1..=most as usize).contains(&found.hulls.len()) && found.error >= 0.0 && found.error.is_finite());
    let surface = surface.unwrap();
    let slack = 0.5 * share.clamp(0.001, 1.0) * diagonal + 32.0 * f32::EPSILON * magnitude(surface.bounds()) + 1e-6;
    for hull in &found.hulls {
        hull.validate().unwrap();
        assert!(surface.bounds().grown(slack).contains(&hull.bounds()), "a hull is outside the mesh's bounds");
    }
    // A triangle that is as thin as a line has no hull.
    let is_wide = |triangle: &drystone_geom::Triangle| triangle.scaled_normal().length() > slack * diagonal;
    for [a, b, c] in surface.triangles().filter(is_wide).map(|triangle| triangle.vertices) {
        for point in [a, b, c, (a + b + c) / 3.0] {
            assert!(found.hulls.iter().any(|hull| outside(hull, point) <= slack), "a point is not covered: {point}");
        }
    }
});

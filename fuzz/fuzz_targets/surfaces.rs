//! Meshes and heightfields are refused, or are valid and answer queries as a scan of their triangles does.
#![no_main]

use drystone::glam::Vec3;
use drystone_fuzz::geometry::{magnitude, mesh};
use drystone_fuzz::{Input, shown, worlds};
use drystone_geom::{Aabb, Convex, Heightfield, Ray, Transform, TriMesh, Triangle};

/// The two types have these methods by the same names.
macro_rules! check_queries {
    ($surface:ident, $input:ident) => {
        $surface.validate().unwrap();
        let (all, bounds): (Vec<Triangle>, Aabb) = ($surface.triangles().collect(), $surface.bounds());
        assert!(all.iter().all(|triangle| bounds.contains(&triangle.bounds())));
        let (size, slack) = (bounds.size().max_element(), 1e-4 * magnitude(bounds));
        $input.is_wild = false;
        for _ in 0..3 {
            let point = shown(bounds.center() + $input.vector(1.0) * bounds.size().max(Vec3::splat(0.1 * size)));
            let region = Aabb::from_points([point, bounds.center() + $input.vector(0.5) * bounds.size()]);
            let mut found = Vec::new();
            $surface.for_each_triangle(&shown(region), |triangle| found.push(triangle.id));
            let is_found = |triangle: &Triangle| found.contains(&triangle.id) || !triangle.bounds().overlaps(&region);
            assert!(all.iter().all(is_found), "a box missed a triangle");

            let ray = shown(Ray::new(point, $input.direction(), f32::INFINITY).unwrap());
            let hit = $surface.cast_ray(&ray);
            assert!(hit.is_none_or(|hit| hit.distance >= 0.0 && hit.normal.is_normalized()), "a bad hit: {hit:?}");
            // A graze, or a start on the surface, may be judged either way.
            let squarely = all.iter().filter_map(|triangle| triangle.cast_ray(&ray));
            for theirs in squarely.filter(|hit| hit.normal.dot(ray.direction) < -0.05 && hit.distance > slack) {
                assert!(hit.is_some_and(|hit| hit.distance <= theirs.distance + slack), "a ray missed {theirs:?}");
            }

            let least = all.iter().map(|triangle| triangle.closest_point(point).distance(point)).reduce(f32::min);
            let nearest = $surface.closest_point(point, f32::INFINITY).map(|found| found.0.distance(point));
            let agree =
                least.zip(nearest).map_or(least == nearest, |(least, nearest)| (least - nearest).abs() <= slack);
            assert!(agree, "the nearest point is at {nearest:?}, and by a scan at {least:?}");

            let ball = Convex::sphere(0.05 * size).unwrap();
            let start = Transform { origin: point, ..Transform::IDENTITY };
            if let Some((hit, _)) = $surface.cast_shape(&ball, &start, ray.direction, 4.0 * size) {
                assert!(
                    hit.distance >= 0.0 && hit.point.is_finite() && hit.normal.is_normalized(),
                    "a bad sweep: {hit:?}"
                );
            }
        }
    };
}

fn check_mesh(input: &mut Input) {
    let (vertices, triangles) = shown(mesh(input, 40));
    match TriMesh::new(&vertices, &triangles, shown(input.flip())) {
        Ok(mesh) => {
            assert_eq!(mesh.triangle_count() + mesh.degenerate_count() + mesh.duplicate_count(), triangles.len());
            check_queries!(mesh, input);
        }
        Err(error) => worlds::check_message(&error),
    }
}

fn check_heightfield(input: &mut Input) {
    // One side may span several tiles.
    let mut sides = [input.one_of(&[2, 3, 8, 9, 10, 17, 64, 65, 66, 130, 1]), 2 + input.below(3)];
    sides.rotate_left(input.below(2));
    let ([columns, rows], pattern) = (shown(sides), shown(input.list(1, 24, |input| input.between(-2.0, 2.0))));
    let mut heights: Vec<f32> = pattern.iter().copied().cycle().take(columns * rows).collect();
    let scale = Vec3::from_array([(); 3].map(|()| input.between(-1.75, 2.25) * input.magnitude(-6, 6)));
    let mut field = match Heightfield::new(columns, rows, &heights, shown(scale)) {
        Ok(field) => field,
        Err(error) => return worlds::check_message(&error),
    };
    for _ in 0..input.below(4) {
        let (column, row, width) = shown((input.below(columns + 1), input.below(rows + 1), input.below(4)));
        let patch = shown(input.list(0, 6, |input| input.between(-9.0, 9.0)));
        if field.set_heights(column, row, width, &patch).is_ok() {
            for (at, &height) in patch.iter().enumerate() {
                heights[(row + at / width) * columns + column + at % width] = height;
            }
        }
        let quad = shown(input.below(256) as u32);
        assert_eq!(field.set_hole(quad, true).is_ok(), field.is_hole(quad));
    }
    assert!(
        (0..heights.len()).all(|at| field.height(at % columns, at / columns) == heights[at]),
        "an edit went astray"
    );
    check_queries!(field, input);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Input::new(bytes);
    if input.flip() { check_heightfield(&mut input) } else { check_mesh(&mut input) }
});

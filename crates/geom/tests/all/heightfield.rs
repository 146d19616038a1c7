use drystone_geom::{Heightfield, Ray};
use glam::Vec3;

use crate::dice::Dice;
use crate::trimesh::mesh_of;

fn sampled(columns: usize, rows: usize, height: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    (0..columns * rows).map(|at| height((at % columns) as f32, (at / columns) as f32)).collect()
}

fn down(x: f32, y: f32, z: f32) -> Ray {
    Ray::new([x, y, z], Vec3::NEG_Y, f32::INFINITY).unwrap()
}

#[test]
fn no_ray_slips_through_a_line_a_diagonal_or_the_border() {
    for (across, along) in [(24, 24), (16, 17), (48, 16)] {
        let height = |i: f32, j: f32| 0.03 * (2.0 * i - across as f32) + 0.02 * (2.0 * j - along as f32);
        let heights = sampled(across + 1, along + 1, height);
        let field = Heightfield::new(across + 1, along + 1, &heights, Vec3::new(2.0, 1.0, 2.0)).unwrap();
        let mesh = mesh_of(&field);
        for (i, j) in (0..=4 * across).flat_map(|i| (0..=4 * along).map(move |j| (i as f32 / 4.0, j as f32 / 4.0))) {
            let ray = down(2.0 * i - across as f32, 100.0, 2.0 * j - along as f32);
            for hit in [field.cast_ray(&ray), mesh.cast_ray(&ray)] {
                assert!((100.0 - hit.expect("no cracks").distance - height(i, j)).abs() < 1e-4, "at {i}, {j}");
            }
        }
    }
}

#[test]
fn samples_are_row_major_and_bounds_follow_an_edit() {
    let mut field = Heightfield::new(3, 5, &sampled(3, 5, |i, j| 0.1 * i + j), Vec3::ONE).unwrap();
    assert!((field.cast_ray(&down(0.25, 10.0, 0.5)).unwrap().distance - 7.375).abs() < 1e-5);
    let changed = field.set_heights(1, 2, 1, &[50.0]).unwrap();
    assert_eq!((changed.min, changed.max), (Vec3::new(-1.0, 1.0, -1.0), Vec3::new(1.0, 50.0, 1.0)));
    assert_eq!(field.cast_ray(&Ray { maximum_distance: 15.0, ..down(0.0, 60.0, 0.0) }).unwrap().distance, 10.0);
}

#[test]
fn bad_input_is_an_error_that_names_the_cause_and_changes_nothing() {
    let message = |columns, rows, heights: &[f32], scale| {
        Heightfield::new(columns, rows, heights, scale).unwrap_err().to_string()
    };
    assert_eq!(message(3, 5, &[0.0; 14], Vec3::ONE), "14 heights were given, but 15 are needed");
    assert!(message(1, 5, &[0.0; 5], Vec3::ONE).contains("1 by 5"));
    assert!(message(usize::MAX, 5, &[], Vec3::ONE).contains("not allowed"));
    assert!(message(2, 2, &[0.0, 0.0, f32::NAN, 0.0], Vec3::ONE).starts_with("height 2 is NaN"));
    assert!(message(2, 2, &[0.0; 4], Vec3::X).starts_with("the scale is"));

    let mut field = Heightfield::new(3, 3, &[1.0; 9], Vec3::ONE).unwrap();
    assert!(field.set_heights(2, 0, 2, &[0.0; 2]).is_err() && field.set_heights(0, usize::MAX, 1, &[0.0]).is_err());
    assert!(field.set_heights(0, 0, 2, &[0.0; 3]).is_err() && field.set_heights(0, 0, 0, &[0.0]).is_err());
    assert!(field.set_heights(0, 0, 2, &[0.0, f32::INFINITY]).is_err());
    assert!(field.set_hole(4, true).is_err() && field.set_material(4, Some(1)).is_err());
    assert!(field.triangles().flat_map(|triangle| triangle.vertices).all(|vertex| vertex.y == 1.0));
}

#[test]
fn an_edited_field_equals_a_fresh_one_and_its_copies_stay_as_they_were() {
    for (seed, (columns, rows)) in [(2, 2), (65, 3), (131, 70), (9, 129)].into_iter().enumerate() {
        let (dice, mut heights) = (&mut Dice::new(seed as u64), vec![0.0; columns * rows]);
        let mut materials = vec![None; (columns - 1) * (rows - 1)];
        let (original, mut holes) = (Heightfield::new(columns, rows, &heights, Vec3::ONE).unwrap(), Vec::new());
        let mut field = original.clone();
        for _ in 0..40 {
            let start = |dice: &mut Dice, count: usize| [dice.below(count), 64.min(count - 1)][dice.below(2)];
            let (column, row) = (start(dice, columns), start(dice, rows));
            let (width, depth) = (1 + dice.below(columns - column), 1 + dice.below(rows - row));
            let region: Vec<_> = (0..width * depth).map(|_| dice.signed()).collect();
            field.set_heights(column, row, width, &region).unwrap();
            for (at, &height) in region.iter().enumerate() {
                heights[(row + at / width) * columns + column + at % width] = height;
            }
            let (quad, material) = (dice.below(materials.len()), Some(dice.below(256) as u8));
            materials[quad] = material;
            field.set_material(quad as u32, material).unwrap();
            holes.push(dice.below(materials.len()) as u32);
            field.set_hole(holes[holes.len() - 1], true).unwrap();
        }
        field.validate().unwrap();
        let fresh = Heightfield::new(columns, rows, &heights, Vec3::ONE).unwrap();
        let fresh = fresh.with_materials(&materials).unwrap().with_holes(&holes).unwrap();
        assert!(field.triangles().eq(fresh.triangles()) && field.bounds() == fresh.bounds());
        assert!(field.triangles().all(|triangle| triangle.material == materials[triangle.id as usize / 2]));
        assert!((0..heights.len()).all(|at| field.height(at % columns, at / columns) == heights[at]));
        assert_eq!((original.bounds().size().y, original.triangles().count()), (0.0, 2 * materials.len()));
    }
}

#[test]
fn its_edges_are_of_the_kinds_that_a_mesh_finds_however_it_is_mirrored() {
    let dice = &mut Dice::new(5);
    let heights: Vec<_> = (0..70 * 12).map(|_| 0.1 * dice.signed()).collect();
    for mirror in 0..8 {
        let signs = Vec3::from_array([0, 1, 2].map(|axis| if mirror >> axis & 1 == 0 { 1.0 } else { -1.0 }));
        let field = Heightfield::new(70, 12, &heights, Vec3::new(0.7, 2.0, 1.3) * signs).unwrap();
        let field = field.with_holes(&[0, 63, 64, 133, 400]).unwrap();
        let mut expected: Vec<_> = mesh_of(&field).triangles().collect();
        expected.sort_by_key(|triangle| triangle.id);
        assert!(field.triangles().map(|triangle| triangle.edges).eq(expected.iter().map(|triangle| triangle.edges)));
        assert!(field.triangles().all(|triangle| triangle.normal().y * signs.y > 0.0));
    }
}

#[test]
fn a_field_with_materials_takes_at_most_8_bytes_a_sample() {
    for (columns, rows) in [(100, 100), (257, 257), (70, 1000)] {
        let field = Heightfield::new(columns, rows, &vec![0.0; columns * rows], Vec3::ONE).unwrap();
        let field = field.with_materials(&vec![Some(1); (columns - 1) * (rows - 1)]).unwrap();
        assert!(field.memory_bytes() <= 8 * columns * rows, "{columns} by {rows}: {}", field.memory_bytes());
    }
}

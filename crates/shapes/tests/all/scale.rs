use std::f32::consts::PI;

use drystone_geom::{Moments, math};
use drystone_shapes::*;
use glam::{DVec3, Mat3, Vec3};

use crate::kit::*;

#[test]
fn a_negative_scale_mirrors_children_and_keeps_them_solid() {
    let hull = ShapeDesc::convex(cube_mesh().vertices.iter().copied());
    for cube in [ShapeDesc::cuboid([1.0; 3]), hull, cube_mesh().into()] {
        let shape = Shape::static_compound([cube.position([2.0, 0.0, 0.0])]).unwrap().scaled([-1.0, 1.0, 1.0]).unwrap();
        let hit = cast(&shape, [-2.0, 5.0, 0.0], Vec3::NEG_Y).unwrap();
        assert!((hit.distance - 4.5).abs() < 1e-5 && hit.normal.abs_diff_eq(Vec3::Y, 1e-5));
        assert_eq!((top(&shape, 2.0, 0.0), shape.volume(), shape.center_of_mass().x), (None, 1.0, -2.0));
    }
}

#[test]
fn mirrored_in_y_a_cone_a_plane_and_terrain_are_upside_down() {
    let flipped = |desc: ShapeDesc| desc.scaled([1.0, -1.0, 1.0]).build().unwrap();
    assert_near(flipped(ShapeDesc::cone(1.0, 2.0)).center_of_mass().y, 0.5, 1e-6);
    for (desc, height) in [(ShapeDesc::plane(), 0.0), (HeightfieldDesc::new([2.0; 4], [2, 2]).into(), -2.0)] {
        let hit = cast(&flipped(desc), [0.1, -5.0, 0.0], Vec3::Y).unwrap();
        assert_eq!((hit.point.y, hit.normal), (height, Vec3::NEG_Y));
    }
}

#[test]
fn a_ball_takes_the_largest_factor_with_one_warning_that_names_it() {
    let ball = ShapeDesc::sphere(1.0).name("melon").build().unwrap();
    let stretched = ball.scaled([-2.0, 1.0, 0.5]).unwrap();
    for axis in Vec3::AXES {
        assert_near(cast(&stretched, axis * 10.0, -axis).unwrap().distance, 8.0, 1e-5);
    }
    let [warning] = stretched.warnings() else { panic!("{:?}", stretched.warnings()) };
    assert!(warning.to_string().contains("\"melon\""));
    assert!(ball.scaled([1.0, 1.000_001, 1.0]).unwrap().warnings().is_empty());

    let pills =
        ShapeDesc::static_compound(vec![ShapeDesc::capsule(1.0, 1.0); 50]).scaled([1.0, 3.0, 1.0]).build().unwrap();
    assert_eq!(
        (pills.warnings().len(), pills.warnings()[0].others, pills.bounds().max),
        (1, 49, Vec3::new(3.0, 4.5, 3.0))
    );
}

#[test]
fn a_turned_cube_under_an_uneven_scale_is_sheared() {
    let diamond = Shape::static_compound([ShapeDesc::cuboid([1.0; 3]).rotation(turn(Vec3::Z, 45.0))]).unwrap();
    let sheared = diamond.scaled([2.0, 1.0, 1.0]).unwrap();
    assert_near(cast(&sheared, [10.0, 0.1, 0.0], Vec3::NEG_X).unwrap().distance, 8.786, 1e-3);
    assert!(sheared.warnings().is_empty());
}

#[test]
fn a_cylinder_stays_truly_round_unless_it_becomes_oval() {
    let drum = Shape::cylinder(1.0, 1.0).unwrap();
    assert_near(drum.scaled([2.0, 5.0, -2.0]).unwrap().volume(), 20.0 * PI, 1e-4);
    let oval = drum.scaled([2.0, 1.0, 1.0]).unwrap();
    assert_eq!(oval.bounds().max, Vec3::new(2.0, 0.5, 1.0));
    assert_near(oval.volume(), 2.0 * PI, 0.012);
}

#[test]
fn shapes_follow_any_linear_map() {
    let mut dice = Dice::new(6);
    let solids =
        [ShapeDesc::cuboid([1.0, 2.0, 3.0]), ShapeDesc::tapered_cylinder(0.3, 1.0, 2.0), cup().mesh().unwrap().into()];
    for round in 0..150 {
        let child = solids[round % 3].clone().position(dice.vector(2.0));
        let child = if round % 2 == 0 { child.rotation(dice.rotation()) } else { child };
        let shape = Shape::static_compound([child]).unwrap();
        let factors =
            if round % 5 == 0 { Vec3::splat(1.7) } else { dice.vector(2.0).abs() + 0.2 } * dice.vector(1.0).signum();
        let matrix = math::rotation_matrix(dice.rotation()) * Mat3::from_diagonal(factors);
        let deformed = shape.deformed(matrix).unwrap();
        let expected = Moments::from(shape.mass_properties()).mapped(matrix.as_dmat3(), DVec3::ZERO).into();
        assert_weighs(deformed.mass_properties(), expected, 4e-3);
        assert_weighs(integrated(&deformed.mesh()), expected, 1e-2);
    }
}

#[test]
fn terrain_and_planes_follow_any_linear_map() {
    let mut dice = Dice::new(7);
    let hills = HeightfieldDesc::new([0.0, 0.3, 0.1, 0.5, 0.2, 0.0], [3, 2]);
    for round in 0..100 {
        let desc =
            if round % 2 == 0 { ShapeDesc::heightfield(hills.clone()).offset(Vec3::Y) } else { ShapeDesc::plane() };
        let shape = desc.build().unwrap();
        let stretch = Mat3::from_diagonal((dice.vector(2.0).abs() + 0.3) * dice.vector(1.0).signum());
        let turn = math::rotation_matrix(dice.rotation());
        let matrix = [stretch, turn * stretch, stretch * turn][round % 3];
        let origin = dice.vector(0.4).with_y(3.0);
        let expected = matrix * cast(&shape, origin, Vec3::NEG_Y).unwrap().point;
        let found = cast(&shape.deformed(matrix).unwrap(), matrix * origin, matrix * Vec3::NEG_Y).unwrap().point;
        assert!(found.abs_diff_eq(expected, 1e-4), "{found} is not {expected}");
    }
}

#[test]
fn a_ball_stays_round_under_a_map_that_all_but_folds_two_axes_together() {
    let shear = Mat3::from_cols(Vec3::X, Vec3::new(-0.5, 1.0, 0.0), Vec3::Z);
    let mut dice = Dice::new(8);
    for _ in 0..20 {
        let flattened = Shape::sphere(1.0).unwrap().deformed(shear).unwrap().desc().scaled([1.27, -3e-33, 0.75]);
        let turned = ShapeDesc::static_compound([flattened.rotation(math::from_rotation_vector(dice.vector(2.0)))]);
        let ball = turned.build().unwrap();
        let radius = 0.5 * ball.bounds().size().x;
        ball.mesh().vertices.iter().for_each(|vertex| assert_near(vertex.length(), radius, 1e-4));
    }
}

#[test]
fn a_cache_shares_a_deformed_copy_until_the_original_is_edited() {
    let (mut cache, double) = (ShapeCache::new(), Mat3::from_diagonal(Vec3::splat(2.0)));
    let mut original = ShapeDesc::mutable_compound([ShapeDesc::cuboid([1.0; 3])]).build().unwrap();
    let copy = cache.deformed(&original, double).unwrap();
    assert!(copy.ptr_eq(&cache.deformed(&original, double).unwrap()));
    assert_eq!(cache.deformed(&original, double * 2.0).unwrap().volume().round(), 64.0);

    original.add_sub_shape(ShapeDesc::cuboid([1.0; 3]).position([3.0, 0.0, 0.0]), None).unwrap();
    assert_eq!([copy, cache.deformed(&original, double).unwrap()].map(|shape| shape.volume().round()), [8.0, 16.0]);
}

use drystone::MassProperties;
use drystone::glam::Mat3;
use drystone::prelude::*;

use crate::kit::*;

#[track_caller]
fn assert_tensor(tensor: Mat3, expected: Mat3) {
    assert!(tensor.abs_diff_eq(expected, 1e-4), "{tensor} is not {expected}");
}

fn diagonal(x: f32, y: f32, z: f32) -> Mat3 {
    Mat3::from_diagonal(Vec3::new(x, y, z))
}

/// The same unit cubes of 1 kg, as colliders and as one compound.
fn both_ways(positions: &[[f32; 3]]) -> [BodyDesc; 2] {
    let add = |body: BodyDesc, &at: &[f32; 3]| body.collider(ColliderDesc::new(cube(1.0)).position(at));
    let separate = positions.iter().fold(BodyDesc::default(), add);
    [separate, BodyDesc::dynamic(cubes("compound", 1.0, positions))].map(|body| body.density(1.0))
}

#[test]
fn three_stacked_cubes_weigh_as_one_tall_box() {
    let (world, bodies) = world_of(weightless(), both_ways(&[[0.0, -1.0, 0.0], [0.0; 3], [0.0, 1.0, 0.0]]));
    for body in bodies {
        assert_near(world.get(body).mass(), 3.0, 1e-5);
        assert_tensor(world.get(body).inertia(), diagonal(2.5, 0.5, 2.5));
    }
}

#[test]
fn an_l_of_cubes_has_a_product_of_inertia() {
    let (world, bodies) = world_of(weightless(), both_ways(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]));
    for body in bodies {
        assert_at(world.get(body).center_of_mass(), [1.0 / 3.0, 1.0 / 3.0, 0.0], 1e-5);
        let expected = Mat3::from_cols_array(&[7.0, 2.0, 0.0, 2.0, 7.0, 0.0, 0.0, 0.0, 11.0]) / 6.0;
        assert_tensor(world.get(body).inertia(), expected);
    }
}

#[test]
fn an_offset_collider_spins_in_place() {
    for desc in both_ways(&[[2.0, 0.0, 0.0]]) {
        let (mut world, [body]) = world_of(weightless(), [desc.angular_velocity([0.0, 3.0, 0.0])]);
        world.track(body, 600, |body| assert_at(body.pose().transform_point([2.0, 0.0, 0.0]), [2.0, 0.0, 0.0], 1e-3));
    }
}

#[test]
fn a_new_mass_scales_inertia_and_counts_before_the_first_step() {
    let (mut world, [body]) = world_of(weightless(), [block(Vec3::ZERO)]);
    world.edit(body).set_mass(15.0).unwrap();
    world.edit(body).apply_impulse([30.0, 0.0, 0.0]).unwrap();
    assert_at(world.get(body).velocity(), [2.0, 0.0, 0.0], 1e-5);
    assert_tensor(world.get(body).inertia(), diagonal(2.5, 2.5, 2.5));
    world.edit(body).set_mass(None).unwrap();
    assert_near(world.get(body).mass(), 1000.0, 1e-3);
}

#[test]
fn density_falls_back_from_collider_to_body_to_world() {
    let heavy_end = ColliderDesc::new(cube(1.0)).position([2.0, 0.0, 0.0]).density(30.0);
    let (mut world, [body]) = world_of(weightless(), [BodyDesc::dynamic(cube(1.0)).collider(heavy_end)]);
    assert_near(world.get(body).mass(), 1030.0, 1e-3);
    world.set_settings(world.settings().density(90.0)).unwrap();
    assert_near(world.get(body).mass(), 120.0, 1e-3);
    world.edit(body).set_density(10.0).unwrap();
    assert_near(world.get(body).mass(), 40.0, 1e-3);
    assert_at(world.get(body).center_of_mass(), [1.5, 0.0, 0.0], 1e-5);
}

#[test]
fn sensors_and_disabled_colliders_weigh_nothing() {
    let far = || ColliderDesc::new(cube(3.0)).position([9.0, 0.0, 0.0]);
    let desc = BodyDesc::dynamic(cube(1.0)).collider(far().sensor(true)).collider(far().enabled(false));
    let (world, [body]) = world_of(weightless(), [desc]);
    assert_near(world.get(body).mass(), 1000.0, 1e-3);
    assert_eq!(world.get(body).center_of_mass(), Vec3::ZERO);
}

#[test]
fn a_body_with_nothing_to_weigh_still_falls_and_turns() {
    let bodies = [BodyDesc::default(), BodyDesc::default().mass(3.0), BodyDesc::dynamic(cube(1.0)).sensor(true)];
    let (mut world, bodies) = world_of(Settings::default(), bodies);
    assert_eq!(bodies.map(|body| world.get(body).mass()), [1.0, 3.0, 1.0]);
    for body in bodies {
        world.edit(body).apply_angular_impulse([0.0, 0.01, 0.0]).unwrap();
    }
    world.run(60);
    for body in bodies {
        assert_near(world.get(body).velocity().y, -G, 1e-3);
        assert!(world.get(body).angular_velocity().y > 0.0);
    }
}

#[test]
fn centre_and_inertia_can_be_set_outright() {
    let desc = block(Vec3::ZERO).center_of_mass([0.0, 0.0, 2.0]).inertia([1.0, 2.0, 4.0]);
    let (mut world, [body]) = world_of(weightless(), [desc.inertia_rotation(turn(Vec3::Z, 90.0))]);
    assert_tensor(world.get(body).inertia(), diagonal(2.0, 1.0, 4.0));
    world.edit(body).apply_impulse_at([1.0, 0.0, 0.0], Vec3::ZERO).unwrap();
    assert_at(world.get(body).angular_velocity(), [0.0, -2.0, 0.0], 1e-5);
}

#[test]
fn an_infinite_mass_with_one_finite_moment_is_a_wheel_on_an_axle() {
    let wheel = block(Vec3::ZERO).mass(f32::INFINITY).inertia([f32::INFINITY, 2.0, f32::INFINITY]);
    let (mut world, [wheel]) = world_of(Settings::default(), [wheel]);
    world.edit(wheel).apply_impulse_at([0.0, 5.0, -4.0], [1.0, 0.0, 0.0]).unwrap();
    world.run(30);
    assert_eq!((world.get(wheel).position(), world.get(wheel).mass()), (Vec3::ZERO, f32::INFINITY));
    assert_at(world.get(wheel).angular_velocity(), [0.0, 2.0, 0.0], 1e-3);
    assert_eq!(world.get(wheel).inertia(), diagonal(f32::INFINITY, 2.0, f32::INFINITY));
}

#[test]
fn a_stand_in_shape_is_weighed_in_place_of_the_colliders() {
    let (world, [body]) = world_of(
        weightless(),
        [BodyDesc::dynamic(sphere(3.0)).weighed_from(MassProperties::cuboid(Vec3::ONE)).scale([2.0, -1.0, 3.0])],
    );
    assert_near(world.get(body).mass(), 6000.0, 0.01);
    assert_tensor(world.get(body).inertia() / 500.0, diagonal(10.0, 13.0, 5.0));

    let impossible = MassProperties { inertia: diagonal(1.0, -1.0, 1.0), ..MassProperties::cuboid(Vec3::ONE) };
    assert_refused(World::new().add_body(block(Vec3::ZERO).weighed_from(impossible)), &["weighedFrom.inertia"]);
}

#[test]
fn a_new_collider_moves_the_centre_and_leaves_every_point_its_velocity() {
    let (mut world, [body]) = world_of(weightless(), [block(Vec3::ZERO).angular_velocity([0.0, 0.0, 2.0])]);
    world.add_collider(body, ColliderDesc::new(cube(1.0)).position([2.0, 0.0, 0.0])).unwrap();
    assert_at(world.get(body).center_of_mass(), [1.0, 0.0, 0.0], 1e-6);
    assert_at(world.get(body).position(), Vec3::ZERO, 1e-6);
    assert_at(world.get(body).velocity_at(Vec3::ZERO), Vec3::ZERO, 1e-6);
}

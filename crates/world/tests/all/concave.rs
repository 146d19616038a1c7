//! Decomposed meshes and terrain materials, in motion.

use drystone::prelude::*;
use drystone::{Geometry, HeightfieldDesc, HeightfieldMaterial};

use crate::kit::*;

fn mesh_of(geometry: Geometry) -> Shape {
    ShapeDesc::from(geometry.mesh().unwrap()).build().unwrap()
}

fn decomposed(shape: &Shape) -> BodyDesc {
    BodyDesc::dynamic(shape.clone()).dynamic_mesh_strategy(DynamicMeshStrategy::Decompose)
}

#[test]
fn a_ball_stays_in_a_decomposed_cup_that_falls_and_slides() {
    let solid = Geometry::lathe([[0.0, 0.0], [0.5, 0.0], [0.5, 0.8], [0.45, 0.8], [0.45, 0.05], [0.0, 0.05]], 24);
    let sheet = Geometry::lathe([[0.0, 0.0], [0.5, 0.0], [0.5, 0.8]], 24);
    for (cup, bottom) in [(solid, 0.05), (sheet, 0.0)] {
        let cup = decomposed(&mesh_of(cup)).mass(20.0).position([0.0, 0.5, 0.0]).velocity([2.0, 0.0, 0.0]);
        let marble = BodyDesc::dynamic(sphere(0.1)).position([0.0, 1.2, 0.1]);
        let (mut world, [_, cup, marble]) = world_of(Settings::default(), [floor(), cup, marble]);
        world.run(240);
        let inside = world.get(cup).pose().inverse().transform_point(world.get(marble).position());
        assert!(inside.with_y(0.0).length() < 0.41, "{inside}");
        // The cup flies alone until its wall meets the marble of 4.2 kg, and then shares its momentum. On landing,
        // friction takes half its speed of fall from its speed along the floor, which is nearly all of it.
        let (flight, gap) = ((2.0f32 * 0.5 / 9.81).sqrt(), 0.4 - bottom);
        assert_near(world.get(cup).position().x, gap + (2.0 * flight - gap) * 20.0 / 24.2, 0.02);
        assert_near(inside.y, bottom + 0.1, 0.012);
    }
}

#[test]
fn two_decomposed_tori_stay_linked_when_thrown_apart() {
    let torus = mesh_of(Geometry::torus(1.0, 0.2));
    let first = decomposed(&torus).velocity([-3.0, 0.0, 0.0]).angular_velocity([1.0, 0.0, 0.0]);
    let second = decomposed(&torus).position([1.0, 0.0, 0.0]).rotation(turn(Vec3::X, 90.0)).velocity([3.0, 0.5, 0.0]);
    let (mut world, [first, second]) = world_of(weightless(), [first, second]);
    let apart = (0..600).map(|_| {
        world.edit(first).apply_force([-4000.0, 0.0, 0.0]).unwrap();
        world.edit(second).apply_force([4000.0, 0.0, 0.0]).unwrap();
        world.step();
        world.get(first).position().distance(world.get(second).position())
    });
    assert_near(highest(apart), 1.6, 0.04);
}

#[test]
fn a_box_slides_on_ice_and_stops_on_grip_by_the_mean_of_the_frictions() {
    let materials = [
        HeightfieldMaterial::new("ice").friction(0.02),
        HeightfieldMaterial::new("grip").friction(2.0),
        HeightfieldMaterial::new("unsaid"),
    ];
    let lanes = HeightfieldDesc::new(vec![0.0; 41 * 17], [41, 17]).materials(materials);
    let field =
        Shape::heightfield(lanes.material_indices_from(|_, z| Some((z + 8.0) as u8 / 4).filter(|&lane| lane < 3)))
            .unwrap();
    let slider = |z: f32| {
        BodyDesc::dynamic(cuboid(1.0, 0.2, 1.0)).position([-15.0, 0.1, z]).velocity([5.0, 0.0, 0.0]).friction(0.5)
    };
    let bodies = [BodyDesc::fixed(field).friction(0.32), slider(-6.0), slider(-2.0), slider(2.0), slider(6.0)];
    let (mut world, [_, sliders @ ..]) = world_of(sleepless(), bodies);
    world.run(360);
    for (slider, (friction, material)) in
        sliders.into_iter().zip([(0.1, Some(0)), (1.0, Some(1)), (0.4, Some(2)), (0.4, None)])
    {
        let expected = 25.0 / (2.0 * friction * G);
        assert_near(world.get(slider).position().x + 15.0, expected, 0.02 * expected);
        let touched: Vec<_> = world.contacts_of(slider).unwrap().map(|contact| contact.material).collect();
        assert!(!touched.is_empty() && touched.iter().all(|&one| one == material), "{touched:?}");
    }
}

#[test]
fn a_material_makes_only_its_own_quads_bouncy() {
    let mats = HeightfieldDesc::new([0.0; 6], [3, 2])
        .scale([4.0, 1.0, 4.0])
        .materials([HeightfieldMaterial::new("trampoline").restitution(0.8)]);
    let field = Shape::heightfield(mats.material_indices([Some(0), None])).unwrap();
    let (mut world, [_, left, right]) =
        world_of(sleepless(), [BodyDesc::fixed(field), ball([-2.0, 2.5, 0.0]), ball([2.0, 2.5, 0.0])]);
    world.run(45);
    assert_near(world.get(right).position().y, 0.5, 0.01);
    assert_near(highest(world.track(left, 50, |ball| ball.position().y)), 0.5 + 2.0 * 0.64, 0.06);
}

use std::f32::consts::PI;

use drystone_geom::MassProperties;
use drystone_shapes::{Shape, ShapeDesc, ShapeType};
use glam::{Mat3, Vec3};

use crate::kit::*;

/// A solid of revolution, by its moments for each kilogram.
fn round(mass: f32, center: f32, across: f32, about_axis: f32) -> MassProperties {
    MassProperties {
        mass,
        center: Vec3::Y * center,
        inertia: Mat3::from_diagonal(Vec3::new(across, about_axis, across) * mass),
    }
}

fn weigh(desc: ShapeDesc) -> MassProperties {
    desc.build().unwrap().mass_properties()
}

fn ball(radius: f32, center: f32) -> MassProperties {
    round(4.0 / 3.0 * PI * radius * radius * radius, center, 0.4 * radius * radius, 0.4 * radius * radius)
}

#[test]
fn simple_shapes_match_their_closed_forms() {
    let mut dice = Dice::new(2);
    for _ in 0..100 {
        let [r, h, _] = (dice.vector(3.0).abs() + 0.01).to_array();
        assert_weighs(weigh(ShapeDesc::sphere(r)), ball(r, 0.0), 1e-5);
        let cylinder = round(PI * r * r * h, 0.0, (3.0 * r * r + h * h) / 12.0, r * r / 2.0);
        assert_weighs(weigh(ShapeDesc::cylinder(r, h)), cylinder, 1e-5);
        let cone = round(PI * r * r * h / 3.0, -h / 4.0, 0.15 * r * r + 0.0375 * h * h, 0.3 * r * r);
        assert_weighs(weigh(ShapeDesc::cone(r, h)), cone, 1e-5);
        let caps = round(ball(r, 0.0).mass, 0.0, 0.4 * r * r + h * h / 4.0 + 0.375 * h * r, 0.4 * r * r);
        assert_weighs(weigh(ShapeDesc::capsule(r, h)), cylinder + caps, 1e-5);
        assert_weighs(weigh(ShapeDesc::tapered_capsule(r + h + 0.1, r, h)), ball(r + h + 0.1, h / 2.0), 1e-5);
    }
}

#[test]
fn the_fullest_rounding_makes_a_ball_or_a_capsule() {
    assert_weighs(weigh(ShapeDesc::cuboid([2.0; 3]).convex_radius(9.0)), ball(1.0, 0.0), 1e-5);
    for desc in [ShapeDesc::cuboid([1.0, 3.0, 1.0]), ShapeDesc::cylinder(0.5, 3.0)] {
        assert_weighs(weigh(desc.convex_radius(0.5)), weigh(ShapeDesc::capsule(0.5, 2.0)), 1e-5);
    }
}

#[test]
fn a_flat_tapered_cylinder_whose_rounded_rims_meet_weighs_a_little_less_than_a_sharp_one() {
    let mut dice = Dice::new(5);
    let others = std::iter::repeat_with(|| dice.vector(0.05).abs() + Vec3::new(1.0, 1.1, 0.02));
    for sizes in std::iter::once(Vec3::new(1.0, 1.118_436_7, 0.063_183_8)).chain(others.take(300)) {
        let sharp = ShapeDesc::tapered_cylinder(sizes.x, sizes.y, sizes.z);
        let part = weigh(sharp.clone().convex_radius(0.1875)).mass / weigh(sharp).mass;
        assert!((0.8..1.0).contains(&part), "{sizes} keeps {part} of its mass");
    }
}

#[test]
fn a_rounded_hull_weighs_as_the_rounded_box_that_it_is() {
    let hull = ShapeDesc::convex(cube_mesh().vertices.iter().copied());
    assert_weighs(weigh(hull.convex_radius(0.2)), weigh(ShapeDesc::cuboid([1.0; 3]).convex_radius(0.2)), 3e-3);
}

#[test]
fn a_compound_follows_the_parallel_axis_theorem() {
    let cubes = |places: [Vec3; 3]| {
        weigh(ShapeDesc::static_compound(places.map(|place| ShapeDesc::cuboid([1.0; 3]).position(place))))
    };
    assert_weighs(cubes([Vec3::NEG_Y, Vec3::ZERO, Vec3::Y]), round(3.0, 0.0, 2.5 / 3.0, 0.5 / 3.0), 1e-6);
    let inertia = Mat3::from_cols_array(&[7.0, 2.0, 0.0, 2.0, 7.0, 0.0, 0.0, 0.0, 11.0]) / 6.0;
    let ell = MassProperties { mass: 3.0, center: Vec3::new(1.0, 1.0, 0.0) / 3.0, inertia };
    assert_weighs(cubes([Vec3::ZERO, Vec3::X, Vec3::Y]), ell, 1e-6);
}

#[test]
fn a_closed_mesh_has_the_volume_that_it_encloses_and_an_open_one_none() {
    let cube = cube_mesh();
    let (vertices, indices) = (|| cube.vertices.iter().copied(), || cube.indices.iter().copied());
    for closed in
        [Shape::trimesh(vertices(), indices()), Shape::trimesh(vertices(), indices().map(|[a, b, c]| [a, c, b]))]
    {
        assert_weighs(closed.unwrap().mass_properties(), MassProperties::cuboid(Vec3::ONE), 1e-6);
    }
    for missing in [1, 4] {
        assert_eq!(Shape::trimesh(vertices(), indices().skip(missing)).unwrap().volume(), 0.0);
    }
}

fn is_plain_solid(desc: &ShapeDesc) -> bool {
    let others = [ShapeType::Trimesh, ShapeType::Heightfield, ShapeType::Plane, ShapeType::OffsetCenterOfMass];
    !others.contains(&desc.shape_type()) && desc.form.children().iter().all(is_plain_solid)
}

#[test]
fn any_solid_weighs_what_its_own_mesh_does() {
    let mut dice = Dice::new(3);
    let shapes = (0..20_000).map(|_| dice.desc()).filter(is_plain_solid).filter_map(|desc| desc.build().ok());
    let sized = shapes.filter(|shape| shape.volume() > 1e-3 && shape.bounds().size().max_element() < 1e3);
    // A ball's mesh of 48 sides lacks 0.7% of its volume and 1.2% of its inertia.
    let checked =
        sized.take(1000).map(|shape| assert_weighs(integrated(&shape.mesh()), shape.mass_properties(), 0.015));
    assert_eq!(checked.count(), 1000);
}

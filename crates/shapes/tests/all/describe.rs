use std::f32::consts::PI;

use drystone_geom::{Transform, math};
use drystone_shapes::*;
use glam::{Mat3, Vec3};

use crate::kit::*;

fn described(geometry: &Geometry, options: DescribeOptions) -> ShapeDesc {
    geometry.describe(&options).unwrap().unwrap()
}

fn built(geometry: &Geometry) -> Shape {
    described(geometry, DescribeOptions::new()).build().unwrap()
}

/// A square of side 2 with a hole of side 1, half a metre deep.
fn frame() -> Geometry {
    let square = |half: f32| [[-half, -half], [-half, half], [half, half], [half, -half]];
    Geometry::extrusion_with_holes(square(1.0), [square(0.5)], 0.5)
}

fn every_geometry() -> Vec<Geometry> {
    let regular = [Geometry::tetrahedron, Geometry::octahedron, Geometry::icosahedron, Geometry::dodecahedron]
        .map(|make| make(1.0));
    let round = [
        Geometry::sphere(1.0),
        Geometry::capsule(0.5, 1.0),
        Geometry::cylinder(1.0, 0.5),
        Geometry::cone(1.0, 2.0),
        Geometry::torus(1.0, 0.3),
    ];
    let flat = [
        Geometry::plane([2.0, 1.0]),
        Geometry::circle(1.0),
        Geometry::ring(0.5, 1.0),
        Geometry::triangle([Vec3::X, Vec3::Y, Vec3::Z]),
    ];
    [&flat[..], &regular, &round, &[Geometry::cuboid([1.0, 2.0, 3.0]), cup(), frame(), cube_mesh().into()]].concat()
}

#[test]
fn simple_geometry_gives_the_matching_shape() {
    let pairs = [
        (Geometry::cuboid([1.0, 2.0, 3.0]), ShapeDesc::cuboid([1.0, 2.0, 3.0])),
        (Geometry::sphere(2.0), ShapeDesc::sphere(2.0)),
        (Geometry::capsule(1.0, 2.0), ShapeDesc::capsule(1.0, 2.0)),
        (Geometry::cylinder(1.0, 2.0), ShapeDesc::cylinder(1.0, 2.0)),
        (Geometry::cone(1.0, 2.0), ShapeDesc::tapered_cylinder(0.0, 1.0, 2.0)),
        (Geometry::tapered_cylinder(3.0, 1.0, 2.0), ShapeDesc::tapered_cylinder(3.0, 1.0, 2.0)),
    ];
    for (geometry, desc) in pairs {
        assert_eq!(described(&geometry, DescribeOptions::new().convex_radius(0.1)), desc.convex_radius(0.1));
    }
}

#[test]
fn the_regular_solids_give_exact_hulls() {
    for (geometry, (corners, volume)) in
        every_geometry()[4..8].iter().zip([(4, 0.513_200), (6, 1.333_333), (12, 2.536_151), (20, 2.785_164)])
    {
        assert_eq!(built(geometry).mesh().vertices.len(), corners);
        assert_near(built(geometry).volume(), volume, 1e-5);
    }
}

#[test]
fn flat_geometry_gives_a_slab_that_is_solid_from_both_sides() {
    for geometry in &every_geometry()[..4] {
        let (shape, [a, b, c]) = (built(geometry), geometry.mesh().unwrap().triangles().next().unwrap());
        let normal = (b - a).cross(c - a).normalize();
        assert!(normal.y > 0.0 && geometry.mass_properties().is_none());
        for side in [normal, -normal] {
            assert_near(cast(&shape, (a + b + c) / 3.0 + side, -side).unwrap().distance, 0.999, 1e-4);
        }
    }
    assert_eq!(top(&built(&Geometry::ring(0.5, 1.0)), 0.3, 0.3), None);
}

#[test]
fn a_torus_is_a_ring_of_overlapping_spheres() {
    let desc = described(&Geometry::torus(2.0, 0.25), DescribeOptions::new());
    assert!(desc.form.children().iter().all(|bead| bead.shape_type() == ShapeType::Sphere));
    let shape = desc.build().unwrap();
    assert_eq!(top(&shape, 1.7, 0.0), None);
    for (sine, cosine) in (0..300).map(|step| libm::sincosf(step as f32 * 0.021)) {
        assert_near(top(&shape, 2.0 * cosine, 2.0 * sine).unwrap(), 0.2425, 0.01);
    }
}

#[test]
fn the_rules_choose_between_a_hull_a_mesh_and_nothing() {
    let cases = [
        (MeshRule::Auto, false, Some(ShapeType::Convex)),
        (MeshRule::Auto, true, Some(ShapeType::Trimesh)),
        (MeshRule::Hull, true, Some(ShapeType::Convex)),
        (MeshRule::Mesh, false, Some(ShapeType::Trimesh)),
        (MeshRule::Skip, false, None),
    ];
    for (rule, scenery, expected) in cases {
        let skipping = DescribeOptions::new().scenery(scenery).procedural(MeshRule::Skip).imported(MeshRule::Skip);
        let (procedural, imported) = (skipping.clone().procedural(rule), skipping.imported(rule));
        for (geometry, options) in [(cup(), &procedural), (frame(), &procedural), (cube_mesh().into(), &imported)] {
            assert_eq!(geometry.describe(options).unwrap().map(|desc| desc.shape_type()), expected);
        }
    }
}

#[test]
fn geometry_is_weighed_as_it_is_drawn() {
    for geometry in &every_geometry()[4..] {
        assert_weighs(integrated(&geometry.mesh().unwrap()), geometry.mass_properties().unwrap(), 0.025);
    }
    assert_near(Geometry::torus(1.0, 0.3).mass_properties().unwrap().mass, 2.0 * PI * PI * 0.09, 1e-5);
    assert_near(frame().mass_properties().unwrap().mass, 1.5, 1e-6);
    assert_near(cup().mass_properties().unwrap().mass, 3.0 * (0.25 - 0.16 * 0.9), 1e-5);
    assert_eq!(Geometry::lathe([[1.0, 0.0], [1.0, 1.0]], 16).mass_properties(), None);
    let downward = Geometry::lathe([[0.0, 1.0], [1.0, 0.0], [0.0, 0.0]], 4);
    assert_near(integrated(&downward.mesh().unwrap()).mass, 2.0 / 3.0, 1e-6);
}

#[test]
fn a_forced_convex_type_is_fitted_closely_around_the_vertices() {
    use ShapeType::*;
    for (geometry, forced) in every_geometry().iter().flat_map(|one| {
        [Box, Sphere, Capsule, TaperedCapsule, Cylinder, TaperedCylinder, Convex].map(|forced| (one, forced))
    }) {
        let (desc, mesh) = (described(geometry, DescribeOptions::new().shape_type(forced)), geometry.mesh().unwrap());
        assert_eq!(desc.form.children().first().unwrap_or(&desc).shape_type(), forced);
        let shape = desc.build().unwrap();
        assert!(shape.bounds().center().abs_diff_eq(mesh.bounds().center(), 1e-3), "{geometry:?} as {forced}");
        let outside = |&vertex: &Vec3| query::closest_point(&shape, vertex, f32::INFINITY).unwrap().distance;
        assert!(mesh.vertices.iter().all(|vertex| outside(vertex) < 1e-4), "{geometry:?} as {forced}");
        let center = mesh.bounds().center();
        let pokes = |&vertex: &Vec3| outside(&(center + (vertex - center) * 1.02)) > 0.0;
        assert!(mesh.vertices.iter().any(pokes), "{geometry:?} as {forced}");
    }
    assert_eq!(
        described(&Geometry::cone(1.0, 2.0), DescribeOptions::new().shape_type(TaperedCylinder))
            .build()
            .unwrap()
            .bounds()
            .max
            .y,
        1.0
    );
}

#[test]
fn the_other_forced_types_take_triangles_wrap_or_are_refused() {
    let forced = |shape_type| Geometry::sphere(1.0).describe(&DescribeOptions::new().shape_type(shape_type));
    assert_eq!(forced(ShapeType::Trimesh).unwrap().unwrap().build().unwrap().mesh().indices.len(), 2208);
    assert_eq!(forced(ShapeType::StaticCompound), Ok(Some(ShapeDesc::static_compound([ShapeDesc::sphere(1.0)]))));
    assert_eq!(forced(ShapeType::MutableCompound), Ok(Some(ShapeDesc::mutable_compound([ShapeDesc::sphere(1.0)]))));
    assert_refused(forced(ShapeType::Heightfield), "vertices", &["regular grid"]);
    for refused in [ShapeType::Plane, ShapeType::Scaled, ShapeType::OffsetCenterOfMass] {
        assert_refused(forced(refused), "shapeType", &[refused.name()]);
    }
}

#[test]
fn each_part_is_placed_as_it_is_drawn_through_any_groups() {
    let mut dice = Dice::new(9);
    for round in 0..200 {
        let geometry = [Geometry::cuboid([1.0, 2.0, 0.5]), Geometry::tetrahedron(1.0), cup()][round % 3].clone();
        let mut drawn: Vec<Vec3> = geometry.mesh().unwrap().vertices.to_vec();
        let mut node = GeometryNode::new(geometry);
        for _ in 0..1 + round % 4 {
            let scale =
                [Vec3::ONE, Vec3::splat(1.5), dice.vector(1.0).abs() + 0.5][dice.below(3)] * dice.vector(1.0).signum();
            node = node.position(dice.vector(2.0)).rotation(dice.rotation()).scale(scale);
            let place = Transform {
                basis: math::rotation_matrix(node.rotation) * Mat3::from_diagonal(scale),
                origin: node.position,
            };
            drawn.iter_mut().for_each(|vertex| *vertex = place.point(*vertex));
            node = GeometryNode::group([node]);
        }
        let shape = node.describe(&DescribeOptions::new()).unwrap().unwrap().build().unwrap();
        assert_weighs(shape.mass_properties(), Shape::convex(drawn).unwrap().mass_properties(), 1e-3);
    }
}

#[test]
fn a_root_keeps_its_scale_for_the_body_unless_asked() {
    let node = GeometryNode::group([GeometryNode::new(Geometry::cuboid([1.0; 3])).scale([1.0, 2.0, 3.0]).name("lid")]);
    let describe = |apply| {
        node.clone().position(Vec3::X).scale([2.0; 3]).describe(&DescribeOptions::new().apply_object_scale(apply))
    };
    assert_eq!(describe(false), Ok(Some(ShapeDesc::cuboid([1.0, 2.0, 3.0]).name("lid"))));
    assert_eq!(describe(true), Ok(Some(ShapeDesc::cuboid([2.0, 4.0, 6.0]).name("lid"))));
    assert_eq!(GeometryNode::group([]).describe(&DescribeOptions::new()), Ok(None));
}

#[test]
fn bad_geometry_is_refused_with_its_path() {
    let cases = [
        (Geometry::torus(1.0, -1.0), "tubeRadius", "-1"),
        (Geometry::ring(2.0, 1.0), "innerRadius", "is 2"),
        (Geometry::triangle([Vec3::X, Vec3::ZERO, Vec3::NEG_X]), "vertices", "line"),
        (Geometry::lathe([[1.0, 0.0], [-1.0, 1.0]], 8), "profile[1].x", "-1"),
        (Geometry::lathe([[0.0, 0.0], [0.0, 1.0]], 8), "profile", "no surface"),
        (Geometry::lathe([[1.0, 0.0], [1.0, 1.0]], u32::MAX), "segments", "limit"),
        (Geometry::extrusion([[0.0, 0.0], [3.0, 1.0], [3.0, 0.0], [0.0, 2.0]], 1.0), "outline", "crosses"),
        (Geometry::trimesh([Vec3::X], [[0, 0, 5]]), "indices[2]", "is 5"),
    ];
    for (geometry, path, word) in cases {
        let refused = GeometryNode::group([GeometryNode::new(geometry)]).describe(&DescribeOptions::new());
        assert_refused(refused, &format!("children[0].geometry.{path}"), &[word]);
    }
}

#[test]
fn a_round_type_is_fitted_around_a_part_as_it_is_stretched() {
    let mut dice = Dice::new(3);
    let (rotation, position) = (dice.rotation(), Vec3::new(1.0, 2.0, 3.0));
    for (forced, geometry, scale, volume) in [
        (ShapeType::Capsule, Geometry::cylinder(0.1, 1.0), [1.0, 4.0, 1.0], PI * (0.04 + 0.004 / 3.0)),
        (ShapeType::Sphere, Geometry::cuboid([1.0; 3]), [2.0, 3.0, 6.0], PI * 343.0 / 6.0),
        (ShapeType::Cylinder, Geometry::cuboid([1.0; 3]), [3.0, 2.0, 4.0], PI * 12.5),
        (ShapeType::TaperedCylinder, Geometry::cone(1.0, 1.0), [2.0, -3.0, 1.0], PI * 4.0),
    ] {
        let part = GeometryNode::new(geometry.clone()).position(position).rotation(rotation).scale(scale);
        let desc = GeometryNode::group([part]).describe(&DescribeOptions::new().shape_type(forced));
        let shape = desc.unwrap().unwrap().build().unwrap();
        assert!((shape.volume() / volume - 1.0).abs() < 5e-3, "{forced}: {}", shape.volume());
        for &vertex in geometry.mesh().unwrap().vertices.iter() {
            let drawn = position + math::rotate(rotation, vertex * Vec3::from(scale));
            assert!(query::closest_point(&shape, drawn, f32::INFINITY).unwrap().distance < 1e-3, "{forced}");
        }
    }
}

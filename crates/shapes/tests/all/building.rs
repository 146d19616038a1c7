use drystone_geom::{Aabb, Pose};
use drystone_shapes::DynamicMeshStrategy as Strategy;
use drystone_shapes::*;
use glam::{Quat, Vec3};

use crate::kit::*;

#[test]
fn an_error_names_the_field_the_value_and_the_path() {
    let ball = || ShapeDesc::sphere(1.0);
    let triangle = [Vec3::X, Vec3::Y, Vec3::Z];
    let cases = [
        (ShapeDesc::cuboid([1.0, 0.0, 1.0]), "size.y", "is 0"),
        (ShapeDesc::sphere(f32::NAN), "radius", "NaN"),
        (ShapeDesc::sphere(1e-9), "radius", "1e-9"),
        (ShapeDesc::sphere(1e9), "radius", "1e9"),
        (ShapeDesc::capsule(1.0, -0.5), "height", "-0.5"),
        (ShapeDesc::cylinder(1.0, 0.0), "height", "is 0"),
        (ShapeDesc::cylinder(1.0, 1.0).convex_radius(-1.0), "convexRadius", "-1"),
        (ShapeDesc::tapered_capsule(f32::INFINITY, 1.0, 1.0), "topRadius", "inf"),
        (ShapeDesc::tapered_cylinder(0.0, 0.0, 1.0), "bottomRadius", "topRadius"),
        (ShapeDesc::convex([Vec3::X, Vec3::Y]), "points", "has 2"),
        (ShapeDesc::convex([Vec3::X, Vec3::ZERO, Vec3::NEG_X]), "points", "line"),
        (ShapeDesc::convex([Vec3::X, Vec3::Y, Vec3::NAN]), "points[2].x", "NaN"),
        (ShapeDesc::trimesh(triangle, [[0, 1, 2], [0, 7, 2]]), "indices[4]", "is 7"),
        (ShapeDesc::trimesh(triangle, []), "indices", "at least one"),
        (ShapeDesc::triangles([Vec3::X; 4]), "vertices", "is 4"),
        (ball().scaled([1.0, 1.0, 0.0]), "scale.z", "0"),
        (ball().scaled([1e9; 3]), "child.radius", "once scaled"),
        (ball().offset_center_of_mass(Vec3::NAN), "centerOfMass.x", "NaN"),
        (ball().position(Vec3::INFINITY), "position.x", "inf"),
        (ball().rotation(Quat::from_array([0.0; 4])), "rotation", "[0.0, 0.0, 0.0, 0.0]"),
    ];
    for (desc, path, value) in cases {
        for compound in [ShapeDesc::static_compound, ShapeDesc::mutable_compound] {
            let nested = compound([ball(), desc.clone()]).offset_center_of_mass(Vec3::X);
            assert_refused(nested.build(), &format!("child.children[1].{path}"), &[value]);
        }
    }
}

#[test]
fn nesting_and_counts_past_the_limits_are_refused() {
    let nested = |depth| (0..depth).fold(ShapeDesc::sphere(1.0), |inner, _| ShapeDesc::static_compound([inner]));
    assert!(nested(ShapeDesc::MAX_NESTING).build().is_ok());
    assert_eq!(nested(ShapeDesc::MAX_NESTING + 1).build().unwrap_err().kind(), ShapeErrorKind::TooLarge);
    let doubled = (0..30).fold(ShapeDesc::sphere(1.0), |inner, _| ShapeDesc::static_compound([inner.clone(), inner]));
    assert_refused(doubled.build(), "", &["1048576"]);
}

#[test]
fn a_shape_keeps_its_frame_and_ignores_its_own_place() {
    let corners = cube_mesh().vertices.iter().map(|&corner| corner + Vec3::X * 3.0).collect::<Vec<_>>();
    let hull =
        ShapeDesc::convex(corners).position(Vec3::Y).rotation(turn(Vec3::Y, 30.0)).offset(Vec3::Z).build().unwrap();
    assert_eq!(hull.bounds(), Aabb::new(Vec3::new(2.5, -0.5, -0.5), Vec3::new(3.5, 0.5, 0.5)));
    assert_eq!(hull.center_of_mass(), Vec3::X * 3.0);
}

#[test]
fn a_shifted_centre_of_mass_leaves_the_surface_and_the_inertia() {
    let cubes = [-1.0, 1.0].map(|x| ShapeDesc::cuboid([1.0; 3]).position([x, 0.0, 0.0]));
    for desc in
        [ShapeDesc::cone(1.0, 2.0), ShapeDesc::static_compound(cubes.clone()), ShapeDesc::mutable_compound(cubes)]
    {
        let (plain, shifted) = (desc.build().unwrap(), desc.offset_center_of_mass([0.0, -0.7, 0.1]).build().unwrap());
        assert_eq!((shifted.bounds(), shifted.mesh()), (plain.bounds(), plain.mesh()));
        let moved = plain.mass_properties().transformed(&Pose::new([0.0, -0.7, 0.1], Quat::IDENTITY));
        assert_weighs(shifted.mass_properties(), moved, 1e-6);
    }
}

#[test]
fn a_hit_names_the_outermost_child_and_the_innermost_user_data() {
    let ball = |x: f32, data| ShapeDesc::sphere(0.4).position([x, 0.0, 0.0]).user_data(data);
    for compound in [ShapeDesc::static_compound, ShapeDesc::mutable_compound] {
        let pair = ShapeDesc::static_compound([ball(1.0, 11), ball(2.0, 0)]).user_data(10);
        let shape = compound([ball(0.0, 0), pair, ball(3.0, 12)]).user_data(9).scaled([2.0; 3]).build().unwrap();
        let child = |x: f32| shape.sub_shape_of(cast(&shape, [2.0 * x, 5.0, 0.0], Vec3::NEG_Y).unwrap().part).unwrap();
        let found = [0.0, 1.0, 2.0, 3.0].map(child).map(|child| (child.index, child.user_data));
        assert_eq!(found, [(0, 9), (1, 11), (1, 10), (2, 12)]);
    }
}

#[test]
fn a_mesh_sheds_degenerate_triangles_with_a_warning_and_has_one_side() {
    let desc = ShapeDesc::trimesh([Vec3::ZERO, Vec3::Z, Vec3::X], [[0, 1, 2], [0, 0, 1], [2, 2, 2]]).name("roof");
    let roof = desc.build().unwrap();
    assert_eq!(roof.mesh().indices.len(), 1);
    assert_eq!(roof.warnings()[0].to_string(), "shape \"roof\": 2 triangles have no area and are left out");
    let from_below = |shape: &Shape| cast(shape, [0.2, -1.0, 0.2], Vec3::Y).is_some();
    assert!(
        top(&roof, 0.2, 0.2).is_some() && !from_below(&roof) && from_below(&desc.double_sided(true).build().unwrap())
    );
}

#[test]
fn each_strategy_reaches_meshes_inside_compounds_and_decorators() {
    let mesh = ShapeDesc::from(cup().mesh().unwrap()).name("cup");
    let shape =
        Shape::static_compound([ShapeDesc::sphere(0.01).position([9.0, 0.0, 0.0]), mesh.scaled([1.0, 2.0, -1.0])])
            .unwrap();
    assert_near(top(&shape, 0.0, 0.1).unwrap(), 0.2, 1e-4);

    let hull = shape.for_dynamic_body(Strategy::Convex).unwrap();
    assert_near(top(&hull, 0.0, 0.1).unwrap(), 2.0, 1e-4);
    assert_near(hull.volume(), 1.5, 1e-4);
    let [warning] = hull.warnings() else { panic!("{:?}", hull.warnings()) };
    assert_eq!(
        (warning.kind, &*warning.path, warning.name.as_deref()),
        (ShapeWarningKind::MeshReplacedByHull, "children[1].child", Some("cup"))
    );

    let pieces = shape.for_dynamic_body(Strategy::Decompose).unwrap();
    assert_near(top(&pieces, 0.0, 0.1).unwrap(), 0.2, 0.03);
    assert_weighs(pieces.mass_properties(), shape.mass_properties(), 1e-4);
    assert!(pieces.warnings().is_empty() && pieces.ptr_eq(&shape.for_dynamic_body(Strategy::Decompose).unwrap()));
    assert_near(top(&pieces.scaled([3.0; 3]).unwrap(), 0.0, 0.1).unwrap(), 0.6, 0.09);

    assert_refused(shape.for_dynamic_body(Strategy::Error), "children[1].child", &["\"convex\"", "\"decompose\""]);
}

#[test]
fn an_open_mesh_is_weighed_by_the_space_that_its_hulls_fill_together() {
    // Two cubes that overlap by half, one with a sliver of a face missing.
    let cube = cube_mesh();
    let crossed = cube.triangles().chain(cube.triangles().map(|corners| corners.map(|corner| corner + Vec3::X * 0.5)));
    let tag = [[3.0, 0.0, 0.0], [3.2, 0.0, 0.0], [3.0, 0.2, 0.0]].map(Vec3::from);
    let shape = ShapeDesc::triangles(crossed.chain([tag]).flatten()).build().unwrap();
    assert_eq!(shape.volume(), 0.0);
    assert_near(shape.for_dynamic_body(Strategy::Decompose).unwrap().volume(), 1.5, 0.08);
}

#[test]
fn a_heightfield_or_a_plane_cannot_be_dynamic() {
    let field = ShapeDesc::heightfield(HeightfieldDesc::new([0.0; 4], [2, 2]));
    for (desc, &strategy) in
        [field, ShapeDesc::plane()].iter().flat_map(|desc| Strategy::ALL.iter().map(move |one| (desc, one)))
    {
        let refused = Shape::static_compound([desc.clone()]).unwrap().for_dynamic_body(strategy);
        assert_refused(refused, "children[0]", &[desc.shape_type().name(), "dynamic"]);
    }
}

#[test]
fn the_cache_shares_equal_descriptors_and_lets_go_of_unused_shapes() {
    let mut cache = ShapeCache::new();
    let describe = |radius: f32| ShapeDesc::mutable_compound([ShapeDesc::sphere(radius)]);
    let (mut first, other) = (cache.get(&describe(1.0)).unwrap(), cache.get(&describe(2.0)).unwrap());
    assert!(first.ptr_eq(&cache.get(&describe(1.0)).unwrap()) && !first.ptr_eq(&other));
    first.remove_sub_shape(0).unwrap();
    assert_eq!(cache.get(&describe(1.0)).unwrap().sub_shape_count(), Ok(1));
    assert_eq!(cache.len(), 1);
}

#[test]
fn any_descriptor_is_refused_or_builds_a_sound_shape_that_its_own_descriptor_builds_again() {
    let (mut dice, mut built) = (Dice::new(1), 0);
    for _ in 0..1500 {
        let desc = dice.desc();
        let Ok(shape) = desc.build() else { continue };
        built += 1;
        let (mass, mesh) = (shape.mass_properties(), shape.mesh());
        assert!(mass.mass >= 0.0 && mass.center.is_finite() && mass.inertia.is_finite(), "{desc:?}");
        let slack = 1e-4 * mesh.bounds().min.abs().max(mesh.bounds().max.abs()).max_element();
        assert!(mesh.indices.is_empty() || shape.bounds().grown(slack).contains(&mesh.bounds()), "{desc:?}");
        assert_eq!(shape.desc(), desc);
        assert_eq!(shape.desc().build().unwrap().mass_properties(), mass);
    }
    assert!((1000..1500).contains(&built), "{built}");
}

// Matrices here stand for a renderer's, and are compared within a tolerance.
#![allow(clippy::disallowed_methods, clippy::single_range_in_vec_init)]

use drystone::glam::Mat4;
use drystone::prelude::*;
use drystone::{Aabb, Error, Geometry};

use crate::kit::*;

fn unit_box() -> Geometry {
    Geometry::cuboid([1.0; 3])
}

fn row(count: usize, height: f32) -> Vec<Mat4> {
    (0..count).map(|at| Mat4::from_translation(Vec3::new(2.0 * at as f32, height, 0.0))).collect()
}

fn body(world: &World, set: InstancesHandle, index: usize) -> BodyRef<'_> {
    world.get(world.body_of(set, index).unwrap().unwrap())
}

fn drawn(body: BodyRef<'_>) -> Mat4 {
    let pose = body.interpolated_pose();
    Mat4::from_scale_rotation_translation(body.scale(), pose.rotation, pose.position)
}

#[track_caller]
fn assert_same(matrix: Mat4, expected: Mat4) {
    assert!(matrix.abs_diff_eq(expected, 1e-3), "{matrix} is not {expected}");
}

#[test]
fn bodies_and_matrices_agree_through_a_moved_turned_scaled_or_mirrored_set() {
    let mut dice = Dice(2);
    for set_scale in [Vec3::ONE, Vec3::splat(2.5), Vec3::new(1.5, -1.5, 1.5)] {
        let mut frame = Mat4::from_scale_rotation_translation(set_scale, dice.rotation(), dice.vector(9.0));
        let places = (0..6).map(|at| Mat4::from_translation(Vec3::X * 10.0 * at as f32));
        let own =
            |dice: &mut Dice| (dice.vector(0.4) + 1.0) * Vec3::new(1.0, 1.0, if dice.flip() { 1.0 } else { -1.0 });
        let turned = |place: Mat4| place * Mat4::from_quat(dice.rotation()) * Mat4::from_scale(own(&mut dice));
        let mut matrices: Vec<_> = places.map(turned).collect();
        let mut world = World::new();
        let options =
            InstanceOptions::default().world_matrix(frame).body(BodyDesc::default().angular_velocity([1.0, 2.0, 0.0]));
        let set = world.add_instances(&unit_box(), &matrices, options).unwrap();
        let lengths = |matrix: &Mat4| Vec3::new(matrix.x_axis.length(), matrix.y_axis.length(), matrix.z_axis.length());
        let scales: Vec<_> = matrices.iter().map(lengths).collect();

        for round in 0..4 {
            for index in 0..6 {
                assert_same(frame * matrices[index], drawn(body(&world, set, index)));
                assert_at(lengths(&matrices[index]), scales[index], 1e-5);
                assert_eq!(body(&world, set, index).instance(), Some((set, index)));
            }
            world.update(0.07).unwrap();
            if round == 1 {
                let before = body(&world, set, 3).position();
                frame = Mat4::from_scale_rotation_translation(set_scale * 0.5, dice.rotation(), dice.vector(9.0));
                world.set_instances_matrix(set, frame).unwrap();
                assert_eq!(body(&world, set, 3).position(), before);
            }
            assert_eq!(world.sync_instances(set, &mut matrices).unwrap().ranges, [0..6]);
        }
    }
}

#[test]
fn an_unevenly_scaled_set_gives_back_the_matrices_that_it_was_given() {
    let frame = Mat4::from_scale_rotation_translation(Vec3::new(1.0, 2.0, 3.0), turn(Vec3::Y, 20.0), Vec3::X);
    let given = [Mat4::from_rotation_translation(turn(Vec3::Z, 90.0), Vec3::ONE)];
    let (mut world, mut matrices) = (World::with_settings(weightless()).unwrap(), given);
    let set = world.add_instances(&unit_box(), &given, InstanceOptions::default().world_matrix(frame)).unwrap();
    world.step();
    world.sync_instances(set, &mut matrices).unwrap();
    assert_same(drawn(body(&world, set, 0)), frame * given[0]);
    assert_same(matrices[0], given[0]);
}

#[test]
fn a_static_set_is_carried_by_its_matrix() {
    let (mut world, matrices) = (World::new(), row(3, 0.0));
    let set = world
        .add_instances(&unit_box(), &matrices, InstanceOptions::default().body(BodyDesc::new(BodyKind::Static)))
        .unwrap();
    let frame = Mat4::from_scale_rotation_translation(Vec3::splat(2.0), turn(Vec3::Y, 90.0), Vec3::Y);
    world.set_instances_matrix(set, frame).unwrap();
    assert_same(drawn(body(&world, set, 2)), frame * matrices[2]);
}

#[test]
fn instances_are_weighed_from_the_geometry_at_their_own_scale() {
    let matrices = [Mat4::IDENTITY, Mat4::from_translation(Vec3::X * 9.0) * Mat4::from_scale(Vec3::splat(2.0))];
    let ball_mass = 1000.0 * std::f32::consts::PI / 6.0;
    let boxed = || InstanceOptions::default().collider(InstanceCollider::Box);
    let open = Geometry::trimesh([[0.0, 0.0, 0.0], [1.0, 0.0, 1.0], [0.0, 1.0, 0.0]], [[0, 1, 2]]);
    for (geometry, options, masses) in [
        (Geometry::sphere(0.5), boxed(), [ball_mass, 8.0 * ball_mass]),
        (Geometry::sphere(0.5), boxed().density(10.0), [ball_mass / 100.0, 0.08 * ball_mass]),
        (Geometry::sphere(0.5), boxed().mass(3.0), [3.0, 3.0]),
        (open, boxed(), [1000.0, 8000.0]),
    ] {
        let mut world = World::new();
        let set = world.add_instances(&geometry, &matrices, options).unwrap();
        for index in 0..2 {
            assert_near(body(&world, set, index).mass() / masses[index], 1.0, 1e-4);
            assert_at(body(&world, set, index).bounds().size(), Vec3::splat(1.0 + index as f32), 1e-3);
        }
    }
}

#[test]
fn the_collider_is_a_fitted_shorthand_or_a_function_of_the_index() {
    use InstanceCollider::*;
    let by_index =
        InstanceCollider::per_index(|index| [ShapeDesc::sphere(0.2), ShapeDesc::cuboid([0.3; 3])][index].clone());
    for (collider, types) in [
        (Auto, ["cylinder"; 2]),
        (Box, ["box"; 2]),
        (Sphere, ["sphere"; 2]),
        (Capsule, ["capsule"; 2]),
        (Cylinder, ["cylinder"; 2]),
        (Cone, ["taperedCylinder"; 2]),
        (Convex, ["convex"; 2]),
        (by_index, ["sphere", "box"]),
    ] {
        let mut world = World::new();
        let set = world
            .add_instances(&Geometry::cylinder(0.3, 1.0), &row(2, 0.0), InstanceOptions::default().collider(collider))
            .unwrap();
        assert_eq!([0, 1].map(|index| body(&world, set, index).shape().unwrap().shape_type().name()), types);
    }
}

#[test]
fn equal_scales_share_one_shape_however_they_are_turned() {
    let mut dice = Dice(6);
    let scales = [Vec3::ONE, Vec3::new(0.3, 0.7, 1.1)];
    let place = |at: usize| Mat4::from_scale_rotation_translation(scales[at % 2], dice.rotation(), dice.vector(99.0));
    let matrices: Vec<_> = (0..500).map(place).map(|matrix| matrix.to_cols_array()).collect();
    let mut world = World::new();
    world.add_instances(&unit_box(), &matrices, InstanceOptions::default()).unwrap();
    let shapes: Vec<_> = world.colliders().map(|collider| collider.effective_shape()).collect();
    assert!((0..500).all(|at| shapes[at].ptr_eq(shapes[at % 2])));
}

#[test]
fn a_bad_matrix_is_named_and_nothing_is_added() {
    let mut world = World::new();
    let hash = world.state_hash();
    let shear =
        Mat4::from_cols_array(&[1.0, 0.0, 0.0, 0.0, 0.5, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
    for (bad, word) in [
        (Mat4::NAN, "finite"),
        (Mat4::from_scale(Vec3::new(1.0, 0.0, 1.0)), "scale"),
        (Mat4::from_translation(Vec3::X).transpose(), "transposed"),
        (shear, "sheared"),
    ] {
        let options = InstanceOptions::default();
        assert_refused(
            world.add_instances(&unit_box(), &[Mat4::IDENTITY, bad], options.clone()),
            &["matrices[1]", word],
        );
        assert_refused(
            world.add_instances(&unit_box(), &row(1, 0.0), options.world_matrix(bad)),
            &["worldMatrix", word],
        );
    }
    assert_refused(
        world.add_instances(&unit_box(), &row(1, 0.0), InstanceOptions::default().mass(-1.0)),
        &["body.mass"],
    );
    let shrinking =
        InstanceOptions::default().collider(InstanceCollider::per_index(|at| ShapeDesc::sphere(2.0 - at as f32)));
    assert_refused(
        world.add_instances(&unit_box(), &row(4, 0.0), shrinking),
        &["matrices[2].collider.shape", "radius"],
    );
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn only_what_moves_is_written_and_the_bounds_follow() {
    let (mut world, _) = world_of(Settings::default(), [floor().scale(9.0).position([0.0, -4.5, 0.0])]);
    let mut matrices = row(100, 0.6);
    let set = world.add_instances(&unit_box(), &matrices, InstanceOptions::default()).unwrap();
    let mut frame = |world: &mut World| {
        world.update(0.02).unwrap();
        let before = matrices.clone();
        let changes = world.sync_instances(set, &mut matrices).unwrap();
        let (ranges, bounds) = (changes.ranges.to_vec(), changes.bounds);
        assert!((0..100).filter(|&at| matrices[at] != before[at]).eq(ranges.iter().cloned().flatten()));
        let corner = |at: u8| Vec3::from_array([1, 2, 4].map(|bit| if at & bit == 0 { -0.5 } else { 0.5 }));
        let expected =
            Aabb::from_points(matrices.iter().flat_map(|matrix| (0..8).map(|at| matrix.transform_point3(corner(at)))));
        assert_at(bounds.min, expected.min, 1e-3);
        assert_at(bounds.max, expected.max, 1e-3);
        for index in (0..100).filter(|&index| world.body_of(set, index).unwrap().is_some()) {
            assert_eq!(matrices[index].w_axis, drawn(body(world, set, index)).w_axis);
        }
        ranges
    };
    assert_eq!(frame(&mut world), [0..100]);
    assert_eq!((0..80).map(|_| frame(&mut world)).last().unwrap(), []);

    let saved = world.snapshot();
    let kicked = [3, 4, 99].map(|index| world.body_of(set, index).unwrap().unwrap());
    kicked.iter().for_each(|&body| world.edit(body).set_velocity([0.0, 5.0, 1.0]).unwrap());
    assert_eq!(frame(&mut world), [3..5, 99..100]);
    world.remove_body(kicked[1]).unwrap();
    world.add_body(ball([0.0, 50.0, 0.0])).unwrap();
    assert_eq!(frame(&mut world), [3..4, 99..100]);
    world.restore(&saved);
    assert_eq!(frame(&mut world), [3..5, 99..100]);
    assert_eq!(frame(&mut world), []);
}

#[test]
fn an_instance_can_be_bound_to_one_body_built_by_hand() {
    let (mut world, [own, other]) = world_of(weightless(), [ball([0.0, 7.0, 0.0]).asleep(true), ball([0.0, 9.0, 0.0])]);
    let mut matrices = row(3, 0.0);
    let empty = world.add_instances(&unit_box(), &matrices, InstanceOptions::default().make_bodies(false)).unwrap();
    let full = world.add_instances(&unit_box(), &matrices, InstanceOptions::default()).unwrap();
    world.bind_instance(empty, 1, own).unwrap();
    assert_refused(world.bind_instance(empty, 1, other), &["instance 1 already has a body"]);
    assert_refused(world.bind_instance(full, 0, other), &["instance 0 already has a body"]);
    assert_refused(world.bind_instance(empty, 2, own), &["already the body"]);
    assert_refused(world.bind_instance(empty, 3, other), &["index", "below 3"]);
    assert_refused(world.sync_instances(empty, &mut matrices[..2]), &["matrices", "at least 3"]);
    assert_eq!(world.sync_instances(empty, &mut matrices).unwrap().ranges, [1..2]);
    assert_eq!(
        (matrices[1].w_axis.y, world.body_of(empty, 0), world.body_of(empty, 1)),
        (7.0, Ok(None), Ok(Some(own)))
    );

    world.remove_instances(empty).unwrap();
    world.remove_instances(full).unwrap();
    assert_eq!((world.body_count(), world.get(own).instance()), (2, None));
    assert_eq!(world.instance_count(full), Err(Error::StaleInstances(full)));
}

#[test]
fn a_set_that_comes_from_a_file_or_bytes_fills_a_new_buffer() {
    let (mut world, matrices) = (World::new(), row(4, 3.0));
    let options =
        InstanceOptions::default().world_matrix(Mat4::from_translation(Vec3::Z)).body(BodyDesc::default().asleep(true));
    world.add_instances(&unit_box(), &matrices, options).unwrap();
    let mut guest = World::new();
    guest.restore(&Snapshot::from_trusted_bytes(&world.snapshot().to_bytes()).unwrap());
    let loaded = World::from_desc(&WorldDesc::from_json(world.to_desc().to_json().unwrap()).unwrap()).unwrap();
    for mut copy in [guest, loaded] {
        let (set, mut buffer) = (copy.instance_sets().next().unwrap(), [Mat4::ZERO; 4]);
        assert_eq!(copy.sync_instances(set, &mut buffer).unwrap().bounds.max, Vec3::new(6.5, 3.5, 0.5));
        assert_eq!(buffer[..], matrices);
    }
}

#[test]
fn a_post_that_is_stretched_keeps_a_capsule_of_its_own_width() {
    let (mut world, matrices) = (World::new(), [Mat4::from_scale(Vec3::new(1.0, 4.0, 1.0))]);
    let options = InstanceOptions::default().collider(InstanceCollider::Capsule);
    let set = world.add_instances(&Geometry::cylinder(0.1, 1.0), &matrices, options).unwrap();
    assert_at(body(&world, set, 0).bounds().size(), [0.2, 4.2, 0.2], 2e-3);
    assert_eq!((body(&world, set, 0).scale(), world.warnings().len()), (Vec3::new(1.0, 4.0, 1.0), 0));
}

#[test]
fn every_shorthand_under_an_uneven_scale_is_the_fit_around_the_scaled_geometry() {
    use InstanceCollider::*;
    let mut dice = Dice(9);
    for collider in [Box, Sphere, Capsule, Cylinder, Cone, Convex].into_iter().cycle().take(36) {
        let mesh = Geometry::icosahedron(dice.spread(0.05, 5.0)).mesh().unwrap();
        let offset = dice.vector(1.0);
        let geometry = |scale: Vec3| {
            Geometry::trimesh(mesh.vertices.iter().map(|&at| (at + offset) * scale), mesh.indices.to_vec())
        };
        let [own, of_set] = [(); 2].map(|()| Vec3::from_array([(); 3].map(|()| dice.spread(0.2, 5.0))));
        let added = |geometry: Geometry, scale: Vec3| {
            let (mut world, options) = (World::new(), InstanceOptions::default().collider(collider.clone()));
            world.add_instances(&geometry, &[Mat4::from_scale(scale)], options).map(|_| world).unwrap()
        };
        let assert_fitted = |world: &World, scale: Vec3| {
            let expected = added(geometry(scale), Vec3::ONE);
            let [found, expected] = [world, &expected].map(|world| world.colliders().next().unwrap().effective_shape());
            assert_near(found.volume() / expected.volume(), 1.0, 1e-3);
            assert_at(found.bounds().max, expected.bounds().max, 1e-4 * expected.bounds().size().length());
            assert!(world.warnings().is_empty(), "{collider:?}");
        };
        let world = added(geometry(Vec3::ONE), own);
        assert_fitted(&world, own);

        // A set still knows its geometry after it has been stored.
        let mut guest = World::new();
        guest.restore(&Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap());
        let loaded = World::from_desc(&WorldDesc::from_json(world.to_desc().to_json().unwrap()).unwrap()).unwrap();
        for mut world in [world, guest, loaded] {
            let set = world.instance_sets().next().unwrap();
            world.set_instances_matrix(set, Mat4::from_scale(of_set)).unwrap();
            assert_fitted(&world, own * of_set);
        }
    }
}

#[test]
fn a_body_built_by_hand_can_be_added_where_its_instance_is_drawn() {
    let mut dice = Dice(4);
    let frame = Mat4::from_scale_rotation_translation(Vec3::splat(2.0), dice.rotation(), dice.vector(9.0));
    let given = [(); 2]
        .map(|()| Mat4::from_scale_rotation_translation(dice.vector(0.4) + 1.0, dice.rotation(), dice.vector(9.0)));
    let (mut world, mut matrices) = (World::with_settings(weightless()).unwrap(), given);
    let options = InstanceOptions::default().world_matrix(frame).make_bodies(false);
    let set = world.add_instances(&unit_box(), &given, options).unwrap();
    let own = world.add_instance_body(set, 1, given[1], block([50.0; 3]).mass(3.0)).unwrap();
    assert_same(drawn(world.get(own)), frame * given[1]);
    assert_eq!((world.get(own).instance(), world.get(own).mass()), (Some((set, 1)), 3.0));
    world.step();
    world.sync_instances(set, &mut matrices).unwrap();
    assert_same(matrices[1], given[1]);

    let hash = world.state_hash();
    assert_refused(world.add_instance_body(set, 1, given[1], block([0.0; 3])), &["already has a body"]);
    assert_refused(world.add_instance_body(set, 2, given[1], block([0.0; 3])), &["index", "below 2"]);
    assert_refused(world.add_instance_body(set, 0, Mat4::NAN, block([0.0; 3])), &["matrix", "finite"]);
    assert_refused(world.add_instance_body(set, 0, given[0], block([0.0; 3]).mass(-1.0)), &["mass"]);
    assert_eq!(world.state_hash(), hash);
}

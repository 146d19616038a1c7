use drystone::prelude::*;
use drystone::{Error, ShapeWarningKind, WarningKind};

use crate::kit::*;

fn tetrahedron() -> Shape {
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    ShapeDesc::trimesh(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]).build().unwrap()
}

fn shape_warnings(world: &World) -> Vec<ShapeWarningKind> {
    let kind = |warning: &drystone::Warning| {
        if let WarningKind::Shape(shape) = &warning.kind { Some(shape.kind) } else { None }
    };
    world.warnings().iter().filter_map(kind).collect()
}

#[test]
fn a_stale_handle_never_reaches_the_body_that_takes_its_place() {
    let (mut world, [old]) = world_of(weightless(), [ball(Vec3::ZERO)]);
    let old_collider = world.first_collider(old);
    world.remove_body(old).unwrap();
    let new = world.add_body(block(Vec3::ONE)).unwrap();
    assert_eq!(new.index(), old.index());
    assert_eq!(world.body(old).unwrap_err(), Error::StaleBody(old));
    assert_eq!(world.remove_body(old), Err(Error::StaleBody(old)));
    assert_eq!(world.remove_collider(old_collider), Err(Error::StaleCollider(old_collider)));
    assert_eq!(world.add_collider(old, cube(1.0)), Err(Error::StaleBody(old)));
    assert_eq!(world.get(BodyHandle::from_bits(new.to_bits())).position(), Vec3::ONE);
    for bits in [0, 7, u64::MAX] {
        assert!(world.body_mut(BodyHandle::from_bits(bits)).is_err());
    }
}

#[test]
fn a_bad_descriptor_is_refused_by_name_and_changes_nothing() {
    let mut world = World::new();
    let (hash, good) = (world.state_hash(), || ball(Vec3::ZERO));
    for (desc, words) in [
        (good().position([f32::NAN, 0.0, 0.0]), ["position", "NaN"]),
        (good().rotation(Quat::from_xyzw(0.0, 0.0, 0.0, 0.0)), ["rotation", "length 1"]),
        (good().velocity([0.0, f32::INFINITY, 0.0]), ["velocity", "inf"]),
        (good().mass(-2.0), ["mass", "-2"]),
        (good().mass(0.0), ["mass", "infinity"]),
        (good().inertia([1.0, -1.0, 1.0]), ["inertia", "-1"]),
        (good().scale([1.0, 0.0, 1.0]), ["scale", "[1, 0, 1]"]),
        (good().linear_damping(-1.0), ["linearDamping", "-1"]),
        (good().minimum_substeps(1000), ["minimumSubsteps", "1000"]),
        (good().collider(ColliderDesc::new(cube(1.0)).friction(-0.5)), ["colliders[0].friction", "-0.5"]),
        (good().collider(ShapeDesc::sphere(-1.0)), ["colliders[0].shape", "radius"]),
        (BodyDesc::dynamic("crate"), ["shape", "\"crate\""]),
        (BodyDesc::dynamic(ShapeDesc::plane()), ["shape", "plane"]),
        (BodyDesc::dynamic(flat_field(2, 1.0)), ["shape", "heightfield"]),
    ] {
        assert_refused(world.add_body(desc), &words);
    }
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn a_batch_is_added_or_removed_whole_or_not_at_all() {
    let mut world = World::new();
    let hash = world.state_hash();
    assert_refused(world.add_bodies(&[floor(), ball(Vec3::Y).mass(-1.0)], Wake::Touching), &["bodies[1].mass"]);
    assert_eq!(world.state_hash(), hash);

    let two_parts = ball(Vec3::Y).collider(cube(0.1));
    let added = world.add_bodies(&[floor(), two_parts, block([5.0, 1.0, 0.0])], Wake::Touching).unwrap();
    assert_eq!(added.iter().map(|&body| world.get(body).colliders().len()).collect::<Vec<_>>(), [1, 2, 1]);
    world.remove_body(added[2]).unwrap();
    assert_eq!(world.remove_bodies(&added, Wake::Touching), Err(Error::StaleBody(added[2])));
    assert_eq!(world.body_count(), 2);
    world.remove_bodies(&[added[0], added[1], added[0]], Wake::Touching).unwrap();
    assert_eq!((world.body_count(), world.collider_count()), (0, 0));
}

#[test]
fn every_setting_reads_back_and_can_be_reached_by_live_edits() {
    let filter = Filter::default().layers(6).collides_with(1 << 63).ignores(8).group(4);
    let wanted = BodyDesc::dynamic(cube(1.0))
        .name("all")
        .position_f64([1e7 + 0.125, 2.0, 3.0])
        .rotation(turn(Vec3::Y, 30.0))
        .scale([1.0, 2.0, 3.0])
        .velocity([0.0, 1.0, 0.0])
        .angular_velocity([2.0, 0.0, 0.0])
        .density(5.0)
        .mass(7.0)
        .center_of_mass(Vec3::ZERO)
        .inertia([1.0, 2.0, 3.0])
        .inertia_rotation(turn(Vec3::X, 10.0))
        .friction(0.1)
        .restitution(0.2)
        .rolling_resistance(0.3)
        .friction_combine(Combine::Minimum)
        .restitution_combine(Combine::Multiply)
        .gravity_scale(-1.0)
        .linear_damping(0.4)
        .angular_damping(0.5)
        .lock_translation([true, false, false])
        .lock_rotation([false, true, false])
        .filter(filter)
        .sensor(true)
        .contact_hook(true)
        .can_sleep(false)
        .bullet(true)
        .minimum_substeps(12)
        .dynamic_mesh_strategy(DynamicMeshStrategy::Error)
        .user_data(u64::MAX);
    let (mut world, [made, edited]) = world_of(weightless(), [wanted.clone(), BodyDesc::fixed(cube(1.0))]);
    let edit = |body: &mut BodyMut<'_>| {
        body.set_name(Some("all"));
        body.set_kind(BodyKind::Dynamic)?;
        body.teleport_f64(wanted.position, wanted.rotation)?;
        body.set_scale(wanted.scale)?;
        body.set_density(5.0)?;
        body.set_mass(7.0)?;
        body.set_center_of_mass(Some(Vec3::ZERO))?;
        body.set_inertia(wanted.inertia)?;
        body.set_inertia_rotation(wanted.inertia_rotation)?;
        body.set_friction(0.1)?;
        body.set_restitution(0.2)?;
        body.set_rolling_resistance(0.3)?;
        body.set_friction_combine(Combine::Minimum);
        body.set_restitution_combine(Combine::Multiply);
        body.set_gravity_scale(-1.0)?;
        body.set_linear_damping(0.4)?;
        body.set_angular_damping(0.5)?;
        body.set_lock_translation(wanted.lock_translation);
        body.set_lock_rotation(wanted.lock_rotation);
        body.set_filter(filter);
        body.set_sensor(true);
        body.set_contact_hook(true);
        body.set_can_sleep(false);
        body.set_bullet(true);
        body.set_minimum_substeps(12)?;
        body.set_dynamic_mesh_strategy(DynamicMeshStrategy::Error)?;
        body.set_user_data(u64::MAX);
        body.set_velocity(wanted.velocity)?;
        body.set_angular_velocity(wanted.angular_velocity)
    };
    edit(&mut world.edit(edited)).unwrap();
    assert_eq!(world.get(made).desc(), wanted);
    assert_eq!(world.get(edited).desc(), wanted);
    assert_eq!(world.body_named("all"), Some(made));
}

#[test]
fn an_edit_leaves_bodies_with_equal_settings_alone() {
    let (mut world, [first, second]) = world_of(weightless(), [block(Vec3::ZERO), block([2.0, 0.0, 0.0])]);
    world.edit(first).set_mass(9.0).unwrap();
    world.edit_collider(first).set_friction(0.9).unwrap();
    assert_eq!((world.get(second).mass(), world.edit_collider(second).as_ref().friction()), (1.0, 0.5));
}

#[test]
fn a_body_changes_type_while_it_is_in_contact() {
    let (mut world, [_, lower, upper]) =
        world_of(Settings::default(), [floor(), block([0.0, 3.0, 0.0]).kind(BodyKind::Static), block([0.0, 4.0, 0.0])]);
    world.run(90);
    assert_near(world.get(upper).position().y, 4.0, 0.01);
    world.edit(lower).set_kind(BodyKind::Kinematic).unwrap();
    world.edit(lower).set_velocity([0.0, 1.0, 0.0]).unwrap();
    world.run(60);
    assert_near(world.get(upper).position().y, 5.0, 0.01);
    world.edit(lower).set_kind(BodyKind::Dynamic).unwrap();
    world.run(180);
    assert_near(world.get(upper).position().y, 1.5, 0.01);
    world.edit(upper).set_velocity([5.0, 0.0, 0.0]).unwrap();
    world.edit(upper).set_kind(BodyKind::Static).unwrap();
    world.run(10);
    assert_eq!((world.get(upper).velocity(), world.get(upper).mass()), (Vec3::ZERO, f32::INFINITY));
    assert_near(world.get(upper).position().x, 0.0, 0.01);
}

#[test]
fn a_disabled_body_waits_untouched_and_then_goes_on() {
    let waiting = block(Vec3::ZERO).velocity([0.0, 0.0, 2.0]).enabled(false);
    let (mut world, [waiting, passing]) =
        world_of(weightless(), [waiting, ball([-3.0, 0.0, 0.0]).velocity([6.0, 0.0, 0.0])]);
    world.run(60);
    assert_eq!((world.get(waiting).position(), world.get(passing).velocity().x), (Vec3::ZERO, 6.0));
    world.edit(waiting).teleport([0.0, 7.0, 0.0], Quat::IDENTITY).unwrap();
    world.edit(waiting).set_enabled(true);
    world.run(30);
    assert_at(world.get(waiting).position(), [0.0, 7.0, 1.0], 1e-4);
}

#[test]
fn impulses_act_at_once_and_forces_for_one_step() {
    let (mut world, [kicked, pushed]) =
        world_of(weightless(), [block(Vec3::ZERO).mass(6.0), block([9.0, 0.0, 0.0]).mass(6.0)]);
    world.edit(kicked).apply_impulse_at([0.0, 12.0, 0.0], [0.5, 0.0, 0.0]).unwrap();
    assert_at(world.get(kicked).velocity(), [0.0, 2.0, 0.0], 1e-5);
    assert_at(world.get(kicked).angular_velocity(), [0.0, 0.0, 6.0], 1e-4);

    world.edit(pushed).apply_force([360.0, 0.0, 0.0]).unwrap();
    world.edit(pushed).apply_force_at([0.0, 0.0, 360.0], [9.5, 0.0, 0.0]).unwrap();
    world.edit(pushed).apply_torque([0.0, 60.0, 0.0]).unwrap();
    world.run(5);
    assert_at(world.get(pushed).velocity(), [1.0, 0.0, 1.0], 1e-4);
    assert_at(world.get(pushed).angular_velocity(), [0.0, -2.0, 0.0], 1e-3);
}

#[test]
fn gravity_scale_and_damping_follow_their_laws() {
    let damped = ball([5.0, 0.0, 0.0]).gravity_scale(0.0).linear_damping(1.0).angular_damping(2.0);
    let (mut world, [balloon, damped]) = world_of(
        Settings::default(),
        [ball(Vec3::ZERO).gravity_scale(-0.5), damped.velocity(Vec3::X).angular_velocity(Vec3::Y)],
    );
    world.run(60);
    assert_near(world.get(balloon).velocity().y, 0.5 * G, 1e-3);
    assert_near(world.get(damped).velocity().x, 0.368, 0.005);
    assert_near(world.get(damped).angular_velocity().y, 0.135, 0.005);
}

#[test]
fn locked_axes_hold_against_gravity_impulses_and_contacts() {
    let upright = block([0.0, 0.5, 0.0]).lock_rotation([true, false, true]).lock_translation([false, false, true]);
    let hovering = block([5.0, 3.0, 0.0]).lock_translation([false, true, false]);
    let shot = ball([-2.0, 0.9, -1.7]).velocity([9.0, 0.0, 9.0]);
    let (mut world, [_, upright, hovering, _]) = world_of(Settings::default(), [floor(), upright, hovering, shot]);
    world.edit(hovering).apply_impulse([1.0, 1.0, 0.0]).unwrap();
    world.run(60);
    let pose = world.get(upright).pose();
    assert!(pose.position.x > 0.1);
    assert_at(Vec3::new(pose.rotation.x, pose.position.z, pose.rotation.z), Vec3::ZERO, 1e-5);
    assert_at(world.get(hovering).position(), [6.0, 3.0, 0.0], 1e-4);
}

#[test]
fn a_kinematic_body_reaches_its_target_in_one_step_and_stops() {
    let (mut world, [lift, other]) =
        world_of(Settings::default(), [BodyDesc::kinematic(cube(1.0)), ball([9.0, 0.0, 0.0])]);
    let rotation = turn(Vec3::Z, 20.0);
    world.edit(lift).set_target_pose([0.0, 0.5, 0.0], rotation).unwrap();
    world.edit(lift).apply_impulse([1e6, 0.0, 0.0]).unwrap();
    for steps in [1, 10] {
        world.run(steps);
        assert_at(world.get(lift).position(), [0.0, 0.5, 0.0], 1e-5);
        assert!(world.get(lift).rotation().abs_diff_eq(rotation, 1e-5));
    }
    assert_refused(world.edit(other).set_target_pose(Vec3::ZERO, rotation), &["kinematic"]);
}

#[test]
fn a_body_can_ask_for_more_substeps() {
    let (mut world, _) = world_of(sleepless(), [floor(), block([0.0, 0.5, 0.0]).minimum_substeps(20)]);
    world.run(3);
    assert!(world.statistics().most_substeps >= 20);
}

#[test]
fn a_new_scale_replaces_the_old_and_mass_and_bounds_follow() {
    let arm = || BodyDesc::default().collider(ColliderDesc::new(cube(1.0)).position([2.0, 0.0, 0.0]));
    let (mut world, [edited, made]) = world_of(weightless(), [arm(), arm().scale([-2.0, 1.0, 3.0])]);
    world.edit(edited).set_scale(5.0).unwrap();
    world.edit(edited).set_scale([-2.0, 1.0, 3.0]).unwrap();
    assert_refused(world.edit(edited).set_scale(0.0), &["scale"]);
    for body in [edited, made].map(|body| world.get(body)) {
        assert_near(body.mass(), 6000.0, 0.01);
        assert_at(body.center_of_mass(), [-4.0, 0.0, 0.0], 1e-5);
        assert_at(body.bounds().size(), [2.0, 1.0, 3.0], 1e-4);
        assert_near(body.inertia().x_axis.x, 5000.0, 0.1);
    }
}

#[test]
fn a_turned_collider_is_scaled_along_the_bodys_axes() {
    let (size, rotation, offset) = (Vec3::new(1.0, 2.0, 0.5), turn([1.0, 2.0, 3.0], 40.0), Vec3::new(1.0, -2.0, 0.5));
    let part = ColliderDesc::new(Shape::cuboid(size).unwrap()).rotation(rotation).position(offset);
    for scale in [Vec3::new(2.0, 1.0, 0.5), Vec3::new(-1.0, 1.0, 1.0), Vec3::new(1.0, -3.0, -2.0)] {
        let (world, [body]) = world_of(weightless(), [BodyDesc::default().collider(part.clone()).scale(scale)]);
        let corner = |at: u8| Vec3::from_array([1, 2, 4].map(|bit| if at & bit == 0 { -0.5 } else { 0.5 })) * size;
        let corners = (0..8).map(|at| Pose::new(offset, rotation).transform_point(corner(at)) * scale);
        let (bounds, expected) = (world.get(body).bounds(), drystone::Aabb::from_points(corners));
        assert_at(bounds.min, expected.min, 1e-3);
        assert_at(bounds.max, expected.max, 1e-3);
        assert_near(world.get(body).mass(), 1000.0 * scale.element_product().abs(), 0.5);
    }
}

#[test]
fn an_unevenly_scaled_sphere_stays_round_with_one_warning() {
    let (mut world, [body]) = world_of(weightless(), [ball(Vec3::ZERO).scale([1.0, 1.000001, 1.0])]);
    assert_eq!(world.warnings(), []);
    world.edit(body).set_scale([3.0, 1.0, 1.0]).unwrap();
    world.edit(body).set_scale([1.0, -2.0, 0.5]).unwrap();
    assert_at(world.get(body).bounds().size(), [2.0; 3], 1e-4);
    assert!(matches!(shape_warnings(&world)[..], [ShapeWarningKind::UnevenScale { .. }]));
}

#[test]
fn a_change_of_type_applies_the_mesh_strategy_again() {
    let (mut world, [body]) = world_of(weightless(), [BodyDesc::kinematic(tetrahedron())]);
    let has_volume = |world: &World| world.collider(world.first_collider(body)).unwrap().effective_shape().has_volume();
    assert!(!has_volume(&world) && world.warnings().is_empty());
    world.edit(body).set_kind(BodyKind::Dynamic).unwrap();
    assert!(has_volume(&world));
    assert_near(world.get(body).mass(), 1000.0 / 6.0, 0.01);
    assert_eq!(shape_warnings(&world), [ShapeWarningKind::MeshReplacedByHull]);
    world.edit(body).set_kind(BodyKind::Static).unwrap();
    assert!(!has_volume(&world));
}

#[test]
fn the_error_strategy_refuses_a_mesh_unless_the_body_has_its_own() {
    let strict = weightless().dynamic_mesh_strategy(DynamicMeshStrategy::Error);
    let lenient = BodyDesc::dynamic(tetrahedron()).dynamic_mesh_strategy(DynamicMeshStrategy::Convex);
    let (mut world, [scenery, _]) = world_of(strict, [BodyDesc::fixed(tetrahedron()), lenient]);
    let hash = world.state_hash();
    assert_refused(world.add_body(BodyDesc::dynamic(tetrahedron())), &["convex", "decompose"]);
    assert_refused(world.edit(scenery).set_kind(BodyKind::Dynamic), &["convex", "decompose"]);
    assert_eq!(world.state_hash(), hash);

    let (mut world, _) = world_of(weightless(), [ball(Vec3::ZERO), BodyDesc::dynamic(tetrahedron())]);
    assert_refused(world.set_settings(strict), &["bodies[1].colliders[0].shape"]);
    assert_eq!(world.settings(), weightless());
}

#[test]
fn a_batch_warns_once_for_a_shared_mesh() {
    let mut world = World::new();
    world.add_bodies(&vec![BodyDesc::dynamic(tetrahedron()); 50], Wake::Touching).unwrap();
    assert_eq!(world.warnings().len(), 1);
}

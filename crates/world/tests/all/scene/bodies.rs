use std::f32::consts::PI;

use drystone::ShapeType;

use super::*;
use crate::kit::{G, assert_at, assert_near, assert_refused, turn};

#[test]
fn a_body_starts_with_its_velocity_and_may_ignore_gravity() {
    let moving = |use_gravity| RigidBody::dynamic().velocity([2.0, 0.0, 0.0]).use_gravity(use_gravity);
    let (mut scene, [light, heavy]) =
        playing([prop([0.0; 3]).rigid_body(moving(false)), prop([0.0, 0.0, 5.0]).rigid_body(moving(true))]);
    run(&mut scene, 60);
    assert_at(place(&scene, light), [2.0, 0.0, 0.0], 1e-3);
    assert_at(body(&mut scene, heavy).velocity(), [2.0, -G, 0.0], 1e-2);
}

#[test]
fn a_bodys_surface_is_on_all_its_colliders_and_is_otherwise_inherited() {
    let (mut scene, [set, unset]) = playing([
        prop([0.0; 3]).rigid_body(floating().friction(0.2).restitution(0.7)),
        prop([5.0, 0.0, 0.0]).rigid_body(floating()),
    ]);
    let part = scene.add_child(set, prop([1.0, 0.0, 0.0])).unwrap();
    scene.set_project(SceneSettings::default().friction(0.9)).unwrap();
    let mut surface = |node| (collider(&mut scene, node).friction(), collider(&mut scene, node).restitution());
    assert_eq!([set, part, unset].map(&mut surface), [(0.2, 0.7), (0.2, 0.7), (0.9, 0.3)]);
}

#[test]
fn only_dynamic_bodies_bounce_by_default_and_any_setting_ends_that() {
    let (mut scene, nodes) = playing([
        prop([0.0; 3]).rigid_body(floating()),
        prop([3.0, 0.0, 0.0]).rigid_body(RigidBody::kinematic()),
        prop([6.0, 0.0, 0.0]),
    ]);
    assert_eq!(nodes.map(|node| collider(&mut scene, node).restitution()), [0.3, 0.0, 0.0]);
    scene.set_project(SceneSettings::default().restitution(0.1)).unwrap();
    assert_eq!(nodes.map(|node| collider(&mut scene, node).restitution()), [0.1; 3]);
    scene.set_overrides(SceneSettings::default().restitution(0.0)).unwrap();
    assert_eq!(nodes.map(|node| collider(&mut scene, node).restitution()), [0.0; 3]);
}

#[test]
fn a_scene_overrides_each_of_the_projects_settings_alone() {
    let mut scene = Scene::with_project(SceneSettings::default().gravity([0.0, -1.0, 0.0]).substeps(7)).unwrap();
    scene.set_overrides(SceneSettings::default().gravity([0.0, -2.0, 0.0])).unwrap();
    assert_eq!(scene.world_mut().unwrap().settings(), Settings::default().gravity([0.0, -2.0, 0.0]).substeps(7));
    assert_refused(scene.set_overrides(SceneSettings::default().substeps(0)), &["substeps"]);
    scene.set_overrides(SceneSettings::default()).unwrap();
    assert_eq!(scene.world().unwrap().settings().gravity.y, -1.0);
}

#[test]
fn a_body_is_weighed_from_its_geometry_and_not_from_a_rough_collider() {
    let boxed = floating().shape_type(ShapeType::Box);
    let (mut scene, [ball, open]) = playing([
        Node::new().scale(2.0).geometry(Geometry::sphere(0.5)).rigid_body(boxed.clone()),
        Node::new().position([9.0, 0.0, 0.0]).geometry(trough()).rigid_body(boxed),
    ]);
    assert_near(top(&mut scene, 0.95, 0.95).unwrap(), 1.0, 1e-4);
    let mass = 1000.0 * 4.0 / 3.0 * PI;
    assert_near(body(&mut scene, ball).mass(), mass, 1.0);
    assert_near(body(&mut scene, ball).inertia().x_axis.x, 0.4 * mass, 1.0);
    assert_near(body(&mut scene, open).mass(), 1000.0 * 4.2 * 2.0 * 4.0, 5.0);

    let lead = Collider::new(ShapeDesc::cuboid([0.5; 3])).density(8000.0);
    scene.add_child(ball, Node::new().position([2.0, 0.0, 0.0]).collider(lead)).unwrap();
    assert_near(body(&mut scene, ball).mass(), mass + 8000.0, 2.0);
    assert_near(body(&mut scene, ball).center_of_mass().x, 4.0 * 8000.0 / (mass + 8000.0), 1e-3);
}

#[test]
fn the_bodys_forced_type_wins_over_the_scenes() {
    let ball =
        |x: f32, body: RigidBody| Node::new().position([x, 0.0, 0.0]).geometry(Geometry::sphere(1.0)).rigid_body(body);
    let (mut scene, nodes) = playing([ball(0.0, floating()), ball(5.0, floating().shape_type(ShapeType::Cylinder))]);
    scene.set_overrides(SceneSettings::default().shape_type(ShapeType::Box)).unwrap();
    assert_eq!(
        nodes.map(|node| collider(&mut scene, node).shape().shape_type()),
        [ShapeType::Box, ShapeType::Cylinder]
    );
    assert_refused(scene.set_overrides(SceneSettings::default().shape_type(ShapeType::Plane)), &["plane"]);
    assert_eq!(scene.overrides().shape_type, Some(ShapeType::Box));
}

#[test]
fn the_centre_of_mass_is_in_the_nodes_space() {
    let node = prop([0.0; 3]).rotation(turn(Vec3::Z, 90.0)).scale([-2.0, 1.0, 1.0]);
    let (mut scene, [node]) = playing([node.rigid_body(floating().center_of_mass([1.0, 0.0, 0.0]))]);
    assert_at(body(&mut scene, node).center_of_mass(), [0.0, -2.0, 0.0], 1e-5);
}

#[test]
fn every_setting_of_a_rigid_body_reaches_the_world_at_the_start_and_live() {
    let settings = RigidBody::dynamic()
        .density(3.0)
        .mass(2.0)
        .center_of_mass([0.1, 0.0, 0.0])
        .inertia([1.0, 2.0, 2.5])
        .inertia_rotation(Quat::from_xyzw(0.0, 1.0, 0.0, 0.0))
        .friction(0.1)
        .restitution(0.2)
        .rolling_resistance(0.3)
        .friction_combine(Combine::Minimum)
        .restitution_combine(Combine::Multiply)
        .gravity_scale(0.5)
        .linear_damping(0.6)
        .angular_damping(0.7)
        .lock_translation([true, false, false])
        .lock_rotation([false, true, false])
        .layers(2)
        .collides_with(6)
        .ignores(8)
        .group(9)
        .sensor(true)
        .contact_hook(true)
        .enabled(false)
        .can_sleep(false)
        .bullet(true)
        .minimum_substeps(6)
        .dynamic_mesh_strategy(DynamicMeshStrategy::Error)
        .user_data(11);
    let (mut scene, [born, edited]) = playing([prop([0.0; 3]).rigid_body(settings.clone()), falling([0.0; 3])]);
    edit_body(&mut scene, edited, |body| *body = settings);
    let desc = body(&mut scene, born).desc();
    assert_eq!(
        (desc.mass, desc.group, desc.minimum_substeps, desc.user_data, desc.enabled),
        (Some(2.0), 9, 6, 11, false)
    );
    assert_eq!(body(&mut scene, edited).desc(), desc);
}

#[test]
fn the_static_flag_wins_and_keeps_the_rigid_body() {
    let pinned = prop([0.0; 3]).rigid_body(RigidBody::dynamic().mass(7.0)).is_static(true);
    let (mut scene, [node]) = playing([pinned]);
    assert!(scene.world().is_none());
    assert_eq!(body(&mut scene, node).kind(), BodyKind::Static);
    scene.edit(node, |node| node.is_static = false).unwrap();
    run(&mut scene, 30);
    assert!(body(&mut scene, node).mass() == 7.0 && place(&scene, node).y < -1.0);
}

#[test]
fn a_body_that_starts_asleep_stays_so_whatever_is_added_after_it() {
    let (mut scene, [sleeper, _]) =
        playing([prop([0.0, 0.5, 0.0]).rigid_body(RigidBody::dynamic().asleep(true)), Node::box_floor(9.0)]);
    run(&mut scene, 2);
    assert!(body(&mut scene, sleeper).is_asleep());
}

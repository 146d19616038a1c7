//! What holds across the whole API: traits, names, and a double-precision form of every position.

use std::fmt::Debug;

use drystone::glam::{DMat4, DVec2, Mat4};
use drystone::prelude::*;
use drystone::{Contact, DebugOptions, Error, TerrainOptions, Warning, WarningKind, generate_heightfield};

use crate::kit::*;

/// Single precision has steps of 64 m here.
const FAR: DVec3 = DVec3::new(1e9 + 0.25, 0.0, 0.0);

#[test]
fn the_main_types_can_be_cloned_printed_and_shared_between_threads() {
    fn has_the_traits<T: Clone + Debug + Send + Sync>() {}
    has_the_traits::<(World, Scene, Snapshot, WorldDesc, BodyDesc, ColliderDesc, JointDesc, CharacterDesc)>();
    has_the_traits::<(Shape, ShapeDesc, Geometry, InstanceOptions, drystone::scene::Node, DebugOptions)>();
    has_the_traits::<(BodyRef, ColliderRef, JointRef, CharacterRef, QueryFilter, Hit, Event, Contact, Warning, Error)>(
    );
}

#[test]
fn a_clone_of_a_world_reports_what_the_world_does() {
    let (mut world, [_, fast]) = world_of(Settings::default(), [floor(), ball([0.0, 1.0, 0.0])]);
    world.edit(fast).set_velocity([0.0, -1000.0, 0.0]).unwrap();
    world.step();
    let twin = world.clone();
    assert_eq!((twin.moved(), &twin.warnings()[0].kind), (&[fast][..], &WarningKind::SpeedCapped));
    assert!(!twin.events().is_empty() && twin.events() == world.events());
}

#[test]
fn colliders_and_joints_are_found_by_name() {
    let (mut world, [body]) = world_of(weightless(), [block([0.0, 2.0, 0.0])]);
    let hull = world.add_collider(body, ColliderDesc::new(sphere(1.0)).name("hull")).unwrap();
    world.add_joint(JointDesc::ball(Attachment::WORLD, body)).unwrap();
    let mooring = world.add_joint(JointDesc::rope(Attachment::world(Vec3::X), body, 5.0).name("mooring")).unwrap();
    assert_eq!((world.collider_named("hull"), world.collider_named("mooring")), (Some(hull), None));
    assert_eq!((world.joint_named("mooring"), world.joint_named("hull")), (Some(mooring), None));
    assert_eq!(world.joint(mooring).unwrap().anchors(), [Vec3::X, Vec3::Y * 2.0]);
}

#[test]
fn bounds_are_exact_far_from_the_origin() {
    let mast = ColliderDesc::new(cube(1.0)).position([0.0, 3.0, 0.0]);
    let (world, [boat, bare]) =
        world_of(weightless(), [BodyDesc::fixed(cube(2.0)).collider(mast).position_f64(FAR), BodyDesc::default()]);
    assert_eq!(world.get(boat).bounds_f64(), [FAR - 1.0, FAR + DVec3::new(1.0, 3.5, 1.0)]);
    assert_eq!(world.get(bare).bounds_f64(), [DVec3::INFINITY, DVec3::NEG_INFINITY]);
}

#[test]
fn a_set_of_instances_gives_its_matrix_back() {
    let (mut world, matrix) =
        (World::new(), DMat4::from_translation(FAR) * DMat4::from_scale(DVec3::new(2.0, -1.0, 4.0)));
    let options = InstanceOptions::default().world_matrix_f64(matrix);
    let set = world.add_instances(&Geometry::cuboid([1.0; 3]), &[Mat4::IDENTITY], options).unwrap();
    assert!(world.instances_matrix_f64(set).unwrap().abs_diff_eq(matrix, 1e-6));
    world.set_instances_matrix(set, Mat4::IDENTITY).unwrap();
    assert_eq!(world.instances_matrix(set), Ok(Mat4::IDENTITY));
}

#[test]
fn tiles_of_terrain_meet_far_from_the_origin() {
    let tile = |x: f64| generate_heightfield(&TerrainOptions::new(9).center_f64(DVec2::new(FAR.x + x, 0.0))).unwrap();
    let (left, right) = (tile(0.0).heights, tile(8.0).heights);
    assert_ne!(left, right);
    (0..9).for_each(|row| assert_near(left[9 * row + 8], right[9 * row], 1e-4));
    assert!(generate_heightfield(&TerrainOptions::new(9).center_f64([f64::NAN, 0.0])).is_err());
}

//! Mutable compounds and heightfields, edited in a live world.

use drystone::prelude::*;
use drystone::{HeightfieldDesc, MeshData};

use crate::kit::*;
use crate::sleep::assert_drops_its_load;

fn unit_cube(position: impl Into<Vec3>) -> ShapeDesc {
    ShapeDesc::cuboid([1.0; 3]).position(position)
}

/// Touching cubes of 10 cm that stand on y = 0, numbered from 1.
fn voxels(side: u32) -> Vec<ShapeDesc> {
    let place =
        |at: u32| Vec3::from([at % side, at / side % side, at / (side * side)].map(|step| 0.05 + 0.1 * step as f32));
    (0..side * side * side).map(|at| ShapeDesc::cuboid([0.1; 3]).position(place(at)).user_data(at + 1)).collect()
}

fn height_at(world: &World, x: f32, z: f32) -> Option<f32> {
    world.cast_ray([x, 60.0, z], Vec3::NEG_Y, 100.0, QueryFilter::default()).map(|hit| hit.point.y)
}

#[test]
fn removing_or_moving_a_child_wakes_what_rests_on_it() {
    let shelf =
        || BodyDesc::fixed(Shape::mutable_compound([unit_cube([9.0, 4.5, 0.0]), unit_cube([0.0, 4.5, 0.0])]).unwrap());
    assert_drops_its_load(shelf(), |world, shelf| drop(world.edit(shelf).remove_sub_shape(1).unwrap()));
    assert_drops_its_load(shelf(), |world, shelf| {
        world.edit(shelf).modify_sub_shape(1, Some(Vec3::Z * 9.0), None).unwrap()
    });
}

#[test]
fn lowering_or_holing_terrain_wakes_what_rests_on_it() {
    let plateau =
        || BodyDesc::fixed(Shape::heightfield(HeightfieldDesc::new([5.0; 4], [2, 2]).scale([4.0, 1.0, 4.0])).unwrap());
    assert_drops_its_load(plateau(), |world, field| world.edit(field).set_heights([0, 0], [2, 2], &[1.0; 4]).unwrap());
    assert_drops_its_load(plateau(), |world, field| world.edit(field).set_hole([0, 0], true).unwrap());
}

#[test]
fn an_edit_wakes_nothing_far_from_it_and_an_unchanged_value_nothing_at_all() {
    let shelves = Shape::mutable_compound([unit_cube([0.0, -0.5, 0.0]), unit_cube([9.0, -0.5, 0.0])]).unwrap();
    let bodies = [
        BodyDesc::fixed(shelves),
        block([0.0, 0.5, 0.0]),
        BodyDesc::fixed(flat_field(33, 1.0)).position([50.0, 0.0, 0.0]),
        block([50.0, 0.5, 0.0]),
    ];
    let (mut world, [shelves, on_shelf, field, on_field]) = world_of(Settings::default(), bodies);
    world.run(120);
    world.edit(shelves).remove_sub_shape(1).unwrap();
    world.edit(shelves).modify_sub_shape(0, Some(Vec3::Y * -0.5), None).unwrap();
    world.edit(field).set_heights([2, 2], [1, 1], &[3.0]).unwrap();
    world.edit(field).set_heights([16, 16], [1, 1], &[0.0]).unwrap();
    world.step();
    assert!(world.get(on_shelf).is_asleep() && world.get(on_field).is_asleep());
}

#[test]
fn raised_terrain_is_seen_at_once_and_only_in_its_own_body() {
    let ramp: Vec<f32> = (0..15).map(|at| 0.1 * (at % 3) as f32 + (at / 3) as f32).collect();
    let shape = Shape::heightfield(HeightfieldDesc::new(ramp, [3, 5])).unwrap();
    let (mut world, [field, _]) =
        world_of(weightless(), [BodyDesc::fixed(shape.clone()), BodyDesc::fixed(shape).position([9.0, 0.0, 0.0])]);
    assert_near(height_at(&world, 0.25, 0.5).unwrap(), 2.625, 1e-4);
    let saved = world.snapshot();
    world.edit(field).set_heights([1, 2], [1, 1], &[50.0]).unwrap();
    assert_near(
        world.cast_ray([0.0, 60.0, 0.0], Vec3::NEG_Y, 15.0, QueryFilter::default()).unwrap().distance,
        10.0,
        1e-3,
    );
    assert_near(height_at(&world, 9.0, 0.0).unwrap(), 2.1, 1e-4);
    world.restore(&saved);
    assert_near(height_at(&world, 0.0, 0.0).unwrap(), 2.1, 1e-4);
}

#[test]
fn a_thousand_removals_leave_the_other_children_where_and_as_fast_as_they_were() {
    let (mut children, mut dice) = (voxels(13), Dice(1));
    let flying = BodyDesc::dynamic(Shape::mutable_compound(children.clone()).unwrap())
        .velocity([1.0, 2.0, 0.0])
        .angular_velocity([0.5, 1.0, 2.0]);
    let (mut world, [body]) = world_of(weightless(), [flying]);
    world.run(10);
    assert_eq!(world.contacts().count(), 0);
    let corner_velocity =
        |body: BodyRef<'_>| body.velocity() + body.angular_velocity().cross(body.position() - body.center_of_mass());
    let before = (world.get(body).pose(), corner_velocity(world.get(body)), world.get(body).angular_velocity());
    for _ in 0..1000 {
        let index = dice.below(children.len() / 2);
        assert_eq!(world.edit(body).remove_sub_shape(index).unwrap(), children.remove(index));
    }
    assert_at(world.get(body).position(), before.0.position, 1e-4);
    assert_at(corner_velocity(world.get(body)), before.1, 1e-4);
    assert_eq!((world.get(body).rotation(), world.get(body).angular_velocity()), (before.0.rotation, before.2));
    assert!(world.get(body).shape().unwrap().as_mutable_compound().unwrap().iter().eq(&children));

    let fresh = BodyDesc::dynamic(Shape::static_compound(children).unwrap())
        .position(before.0.position)
        .rotation(before.0.rotation);
    let fresh = world.add_body(fresh).unwrap();
    assert_near(world.get(body).mass(), world.get(fresh).mass(), 1e-2);
    assert_at(world.get(body).center_of_mass(), world.get(fresh).center_of_mass(), 1e-4);
    assert!(world.get(body).inertia().abs_diff_eq(world.get(fresh).inertia(), 1e-2));
}

#[test]
fn a_body_of_thousands_of_children_rests_and_keeps_its_contacts_through_an_edit() {
    let (mut world, [_, body]) =
        world_of(sleepless(), [floor(), BodyDesc::dynamic(Shape::mutable_compound(voxels(13)).unwrap())]);
    world.run(30);
    assert_near(world.get(body).position().y, 0.0, 0.005);
    world.edit(body).remove_sub_shape(12 * 13).unwrap();
    world.edit(body).add_sub_shape(ShapeDesc::sphere(0.1).position([0.6, 1.4, 0.6]), Some(0)).unwrap();
    for _ in 0..10 {
        world.step();
        assert!(world.events().is_empty() && world.get(body).velocity().length() < 1e-3);
    }
}

#[test]
fn a_scaled_dynamic_body_scales_a_new_child_and_applies_its_strategy() {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let wedge = ShapeDesc::from(MeshData::new(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2]])).position([3.0, 0.0, 0.0]);
    for scale in [Vec3::ONE, Vec3::new(2.0, 1.0, 3.0)] {
        let desc = BodyDesc::dynamic(Shape::mutable_compound([unit_cube(Vec3::ZERO)]).unwrap()).scale(scale);
        let strict = desc.clone().dynamic_mesh_strategy(DynamicMeshStrategy::Error).position([0.0, 0.0, 50.0]);
        let (mut world, [body, strict]) = world_of(weightless(), [desc, strict]);
        assert_eq!(world.edit(body).add_sub_shape(wedge.clone(), None).unwrap(), 1);
        assert_near(world.get(body).mass(), 7000.0 / 6.0 * scale.element_product(), 0.1);
        assert_near(height_at(&world, 3.25 * scale.x, 0.25 * scale.z).unwrap(), 0.5, 1e-4);
        assert_eq!((world.warnings().len(), world.get(body).sub_shape_transform(1).unwrap().position.x), (1, 3.0));

        world.edit(body).set_kind(BodyKind::Static).unwrap();
        assert_near(height_at(&world, 3.25 * scale.x, 0.25 * scale.z).unwrap_or(0.0), 0.0, 1e-4);
        assert_refused(world.edit(strict).add_sub_shape(wedge.clone(), None), &["children[1]", "decompose"]);
        assert_eq!(world.get(strict).sub_shape_count().unwrap(), 1);
    }
}

#[test]
fn a_body_can_be_emptied_edited_while_disabled_and_filled_again() {
    let (mut world, [floor, body]) = world_of(
        Settings::default(),
        [floor(), BodyDesc::dynamic(Shape::mutable_compound([unit_cube(Vec3::Y * 0.5)]).unwrap())],
    );
    world.run(5);
    world.edit(body).remove_sub_shape(0).unwrap();
    world.run(5);
    world.edit(body).set_enabled(false);
    world.edit(body).add_sub_shape(unit_cube(Vec3::Y * 2.5), None).unwrap();
    world.edit(body).set_enabled(true);
    world.run(120);
    assert_near(world.get(body).position().y, -2.0, 0.005);
    assert!(world.get(body).is_mutable_compound() && !world.get(floor).is_mutable_compound());
    assert_refused(world.edit(floor).remove_sub_shape(0), &["mutableCompound"]);
}

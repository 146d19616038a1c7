use drystone::prelude::*;

use crate::kit::*;

/// Whether a falling ball is stopped by the ground.
fn lands(ground: BodyDesc, dropped: BodyDesc) -> bool {
    let (mut world, [_, dropped]) = world_of(Settings::default(), [ground, dropped.position([0.0, 0.6, 0.0])]);
    world.run(40);
    world.get(dropped).position().y > 0.4
}

/// The friction that a sliding block meets.
fn friction_between(settings: Settings, ground: BodyDesc, slider: BodyDesc) -> f32 {
    let slider = slider.position([0.0, 0.5, 0.0]).velocity([10.0, 0.0, 0.0]).lock_rotation([true; 3]);
    let (mut world, [_, slider]) = world_of(settings, [ground, slider]);
    world.run(30);
    (10.0 - world.get(slider).velocity().x) / (0.5 * G)
}

#[test]
fn masks_and_groups_decide_what_collides() {
    const HIGH: u64 = 1 << 63;
    let plain = Filter::default();
    for (ground, dropped, expected) in [
        (plain, plain, true),
        (plain.layers(HIGH), plain.collides_with(HIGH), true),
        (plain.layers(HIGH), plain.collides_with(!HIGH), false),
        (plain.collides_with(2), plain, false),
        (plain.layers(HIGH | 1), plain.ignores(HIGH), false),
        (plain.group(3), plain.group(3), false),
        (plain.group(3), plain.group(4), true),
    ] {
        assert_eq!(lands(floor().filter(ground), ball(Vec3::ZERO).filter(dropped)), expected, "{ground:?} {dropped:?}");
        assert_eq!(ground.meets(&dropped), expected);
    }
}

#[test]
fn each_setting_falls_back_on_the_body_and_then_the_world() {
    let part = ColliderDesc::new(cube(1.0)).friction(0.1).layers(4);
    let desc = BodyDesc::default().collider(part).friction(0.9).restitution(0.3).group(7).sensor(true).user_data(11);
    let (mut world, [body]) = world_of(weightless().rolling_resistance(0.02), [desc]);
    let handle = world.first_collider(body);
    let read = world.collider(handle).unwrap();
    assert_eq!((read.friction(), read.restitution(), read.rolling_resistance()), (0.1, 0.3, 0.02));
    assert_eq!((read.filter(), read.is_sensor(), read.user_data()), (Filter::default().layers(4).group(7), true, 11));
    assert_eq!((read.body(), read.desc().restitution), (body, None));

    let mut edit = world.collider_mut(handle).unwrap();
    edit.set_friction(None).unwrap();
    edit.set_sensor(false);
    edit.set_user_data(12);
    assert_refused(edit.set_restitution(-1.0), &["restitution"]);
    assert_eq!((edit.as_ref().friction(), edit.as_ref().is_sensor(), edit.as_ref().user_data()), (0.9, false, 12));
}

#[test]
fn friction_combines_by_the_highest_ranking_rule_that_is_named() {
    use Combine::*;
    for (world_rule, first, second, expected) in [
        (GeometricMean, None, None, 0.4),
        (Average, None, None, 0.5),
        (Average, Some(Minimum), None, 0.2),
        (GeometricMean, None, Some(Multiply), 0.16),
        (GeometricMean, Some(Multiply), Some(Maximum), 0.8),
        (GeometricMean, Some(Minimum), Some(Maximum), 0.2),
        (GeometricMean, Some(Minimum), Some(Average), 0.5),
        (Average, Some(GeometricMean), Some(Multiply), 0.16),
        (Minimum, Some(FallbackAverage), None, 0.5),
        (Minimum, Some(FallbackAverage), Some(GeometricMean), 0.4),
    ] {
        let (mut ground, mut slider) = (floor().friction(0.2), block(Vec3::ZERO).friction(0.8));
        (ground.friction_combine, slider.friction_combine) = (first, second);
        assert_near(friction_between(Settings::default().friction_combine(world_rule), ground, slider), expected, 0.01);
    }
}

#[test]
fn restitution_is_the_larger_unless_a_side_says_otherwise() {
    for (ground, expected) in [(floor(), 0.8), (floor().restitution_combine(Combine::Minimum), 0.3)] {
        let thrown = ball([0.0, 1.0, 0.0]).velocity([0.0, -5.0, 0.0]).restitution(0.8);
        let (mut world, [_, thrown]) = world_of(weightless(), [ground.restitution(0.3), thrown]);
        world.run(20);
        assert_near(world.get(thrown).velocity().y, 5.0 * expected, 0.05);
    }
}

#[test]
fn rolling_resistance_stops_a_ball() {
    let rolling = |z| ball([0.0, 0.5, z]).velocity([2.0, 0.0, 0.0]).angular_velocity([0.0, 0.0, -4.0]);
    let (mut world, [_, free, braked]) =
        world_of(Settings::default(), [floor(), rolling(0.0), rolling(3.0).rolling_resistance(0.2)]);
    world.run(240);
    assert_near(world.get(free).velocity().x, 2.0, 0.02);
    assert_near(world.get(braked).velocity().x, 0.0, 0.02);
}

#[test]
fn colliders_are_added_moved_disabled_and_removed_live() {
    let (mut world, [_, body]) = world_of(Settings::default(), [floor(), block([0.0, 0.5, 0.0])]);
    let settle = |world: &mut World, height| {
        world.run(150);
        assert_near(world.get(body).position().y, height, 0.01);
    };
    settle(&mut world, 0.5);
    let foot = world.add_collider(body, ColliderDesc::new(cube(1.0)).position([0.0, -0.2, 0.0])).unwrap();
    settle(&mut world, 0.7);
    world.collider_mut(foot).unwrap().set_local_pose(Pose::new([0.0, -0.4, 0.0], Quat::IDENTITY)).unwrap();
    settle(&mut world, 0.9);
    assert_near(world.collider(foot).unwrap().pose().position.y, 0.5, 0.01);
    world.collider_mut(foot).unwrap().set_enabled(false);
    settle(&mut world, 0.5);
    world.collider_mut(foot).unwrap().set_shape(cube(0.6)).unwrap();
    world.collider_mut(foot).unwrap().set_enabled(true);
    settle(&mut world, 0.7);
    assert_eq!(world.colliders().filter(|collider| collider.body() == body).count(), 2);
    world.remove_collider(foot).unwrap();
    settle(&mut world, 0.5);
}

#[test]
fn any_pair_of_bodies_can_be_excluded() {
    let (mut world, [ground, ghost, solid]) =
        world_of(Settings::default(), [floor(), block([0.0, 0.5, 0.0]), block([3.0, 0.5, 0.0])]);
    world.run(90);
    for pair in [[ghost, ground], [ground, solid], [solid, ground]] {
        world.exclude_pair(pair[0], pair[1]).unwrap();
    }
    world.include_pair(ground, solid).unwrap();
    world.edit(ground).set_enabled(false);
    world.edit(ground).set_enabled(true);
    assert_eq!(world.excluded_pairs().collect::<Vec<_>>(), [[ground, ghost]]);
    world.run(60);
    assert!(world.get(ghost).position().y < -3.0);
    assert_near(world.get(solid).position().y, 0.5, 0.01);

    world.remove_body(ghost).unwrap();
    let heir = world.add_body(block([0.0, 0.5, 0.0])).unwrap();
    world.run(30);
    assert_near(world.get(heir).position().y, 0.5, 0.01);
    assert_eq!(world.excluded_pairs().count(), 0);
}

#[test]
fn equal_descriptors_share_one_shape() {
    let described = || BodyDesc::dynamic(ShapeDesc::cylinder(0.3, 1.0));
    let (world, _) = world_of(weightless(), [described(), described()]);
    let shapes: Vec<_> = world.colliders().map(|collider| collider.shape()).collect();
    assert!(shapes[0].ptr_eq(shapes[1]));
}

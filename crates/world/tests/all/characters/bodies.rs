//! Characters among things that move.

use super::*;

#[test]
fn it_rides_a_lift_up_and_down() {
    for build in BUILDS {
        let mut trial = Trial::new([BodyDesc::kinematic(build.level())], Vec3::ZERO);
        let lift = trial.body(0);
        for step in 0..600 {
            let eased = |from: i32| (step - from).clamp(0, 30) as f32 / 30.0;
            trial.world.edit(lift).set_velocity([0.0, 2.0 * eased(0) - 4.0 * eased(300), 0.0]).unwrap();
            let strides = trial.walk(Vec3::ZERO, 1);
            assert_each((build, step), &strides, |stride| {
                stride.grounded && stride.foot.distance(trial.world.get(lift).position()) < 1e-3
            });
        }
    }
}

#[test]
fn it_rides_a_turntable_and_turns_with_it() {
    for build in BUILDS {
        let mut trial = Trial::new([BodyDesc::kinematic(build.level())], [2.0, 0.0, 0.0]);
        trial.world.edit(trial.body(0)).set_angular_velocity(Vec3::Y).unwrap();
        assert_each(build, &trial.walk(Vec3::ZERO, 600), |stride| {
            stride.grounded && (stride.foot.length() - 2.0).abs() < 1e-3
        });
        assert_at(trial.foot(), [2.0 * libm::cosf(10.0), 0.0, -2.0 * libm::sinf(10.0)], 0.01);
        assert_near(trial.get().heading(), 10.0 - 2.0 * std::f32::consts::TAU, 0.01);
    }
}

#[test]
fn a_moving_wall_pushes_it_along() {
    for build in BUILDS {
        let wall = BodyDesc::kinematic(build.step(3.0)).position([2.0, -0.5, 0.0]).velocity(Vec3::NEG_X);
        let mut trial = Trial::new([wall, BodyDesc::fixed(build.level())], Vec3::ZERO);
        for _ in 0..600 {
            let strides = trial.walk(Vec3::ZERO, 1);
            let face = trial.world.get(trial.body(0)).position().x;
            assert_each(build, &strides, |stride| {
                stride.grounded
                    && stride.foot.x + 0.3 < face + 0.01 * f32::from(build == Build::Heightfield)
                    && stride.foot.y < 1e-3
            });
        }
        assert_near(trial.get().velocity().x, -1.0, 0.01);
    }
}

#[test]
fn a_press_does_not_crush_it_through_the_floor() {
    for build in BUILDS {
        let press = BodyDesc::kinematic(cuboid(9.0, 0.5, 9.0)).position([0.0, 3.0, 0.0]).velocity(Vec3::NEG_Y);
        let mut trial = Trial::new([BodyDesc::fixed(build.level()), press], Vec3::ZERO);
        assert_each(build, &trial.walk(Vec3::ZERO, 300), |stride| stride.foot.y > -0.3);
        assert_near(trial.foot().y, 0.0, 1e-3);
    }
}

#[test]
fn it_keeps_the_speed_of_a_platform_that_it_jumps_from_and_a_wall_sweeps_it_off() {
    let platform = BodyDesc::kinematic(cuboid(4.0, 1.0, 4.0)).position([0.0, -0.5, 0.0]);
    let mut trial =
        Trial::new([platform, BodyDesc::fixed(cuboid(1.0, 3.0, 9.0)).position([9.0, 1.6, 0.0])], Vec3::ZERO);
    trial.world.edit(trial.body(0)).set_velocity([3.0, 0.0, 0.0]).unwrap();
    trial.walk(Vec3::ZERO, 10);
    trial.edit().jump(4.0).unwrap();
    trial.walk(Vec3::ZERO, 80);
    assert_at(trial.foot(), [4.5, 0.0, 0.0], 1e-3);
    assert!(trial.walk(Vec3::ZERO, 200).pop().is_some_and(|end| end.foot.x < 8.6 && end.foot.y < -1.0));
}

#[test]
fn it_pushes_with_no_more_than_its_force() {
    let pushed = |mass: f32, friction: f32, steps: usize| {
        let crate_ = BodyDesc::dynamic(cuboid(2.0, 1.0, 2.0)).position([1.32, 0.5, 0.0]).mass(mass).friction(friction);
        let mut trial = Trial::new([floor(), crate_], Vec3::ZERO);
        trial.walk([2.0, 0.0, 0.0], steps);
        let pushed = trial.world.get(trial.body(1));
        assert!(pushed.position().x - trial.foot().x > 1.299);
        (pushed.position().x - 1.32, pushed.velocity().x)
    };
    // 500 N against friction of 49 N, of 981 N, and against none.
    let (distance, speed) = pushed(10.0, 0.5, 120);
    assert!(distance > 3.5 && speed < 2.05, "{distance} {speed}");
    assert_near(pushed(200.0, 0.5, 120).0, 0.0, 0.02);
    assert_near(pushed(1000.0, 0.0, 60).1, 0.5, 0.02);
}

#[test]
fn loose_bodies_bounce_off_it_and_do_not_shove_it() {
    let mut trial = Trial::new([floor(), ball([-4.0, 0.5, 0.0]).velocity([6.0, 0.0, 0.0])], Vec3::ZERO);
    assert_each("a ball", &trial.walk(Vec3::ZERO, 300), |stride| stride.foot.length() < 1e-3);
    assert!(trial.world.get(trial.body(1)).position().x < -0.79);
}

#[test]
fn its_weight_tips_a_seesaw_and_what_it_stands_on_still_sleeps() {
    let plank = BodyDesc::dynamic(cuboid(6.0, 0.1, 1.0)).position([0.0, 0.55, 0.0]).mass(40.0).asleep(true);
    let mut trial = Trial::new(
        [floor(), BodyDesc::fixed(cuboid(0.2, 0.5, 1.0)).position([0.0, 0.25, 0.0]), plank],
        [2.0, 0.7, 0.0],
    );
    assert_each("a seesaw", &trial.walk(Vec3::ZERO, 300), |stride| stride.grounded);
    assert!(trial.foot().y < 0.35 && trial.world.get(trial.body(2)).is_asleep(), "{}", trial.foot());
    assert_eq!(trial.get().ground().map(|ground| ground.body), Some(trial.body(2)));
}

#[test]
fn two_characters_stop_each_other_or_pass_if_their_filters_say_so() {
    for (group, passes) in [(0, false), (1, true)] {
        let desc = person().filter(Filter::default().group(group));
        let mut trial = Trial::of(desc.clone().position([-2.0, STANDING, 0.0]), [floor()]);
        let other = trial.world.add_character(desc.position([2.0, STANDING, 0.0])).unwrap();
        trial.world.character_mut(other).unwrap().set_wish_velocity([-2.0, 0.0, 0.0]).unwrap();
        trial.walk([2.0, 0.0, 0.0], 120);
        let other = trial.world.character(other).unwrap();
        assert_near(other.position().x - trial.foot().x, if passes { -4.0 } else { 0.61 }, 1e-3);
        assert_eq!(trial.get().contacts().iter().any(|contact| contact.body == other.body()), !passes);
    }
}

#[test]
fn queries_sensors_and_interpolation_see_it() {
    let mut trial =
        Trial::new([floor(), BodyDesc::fixed(cube(1.0)).position([2.0, 1.0, 0.0]).sensor(true)], Vec3::ZERO);
    let (body, mut crossings) = (trial.get().body(), Vec::new());
    trial.world.run(200);
    assert_eq!(trial.world.moved(), []);
    for _ in 0..120 {
        trial.walk([3.0, 0.0, 0.0], 1);
        let (foot, world) = (trial.foot(), &trial.world);
        let hit = world.cast_ray(foot + Vec3::Y * 5.0, Vec3::NEG_Y, 9.0, QueryFilter::default()).unwrap();
        assert_eq!((world.character_of(hit.body), world.moved()), (Some(trial.hero), &[body][..]));
        assert_near(world.get(body).pose_at(0.5).position.x, foot.x - 0.025, 1e-5);
        let crosses =
            |event: &&Event| matches!(event.kind, EventKind::SensorEnter { .. } | EventKind::SensorExit { .. });
        crossings.extend(world.events().iter().filter(crosses).map(|_| foot.x));
    }
    assert!(
        crossings.len() == 2 && (crossings[0] - 1.25).abs() < 0.06 && (crossings[1] - 2.85).abs() < 0.06,
        "{crossings:?}"
    );
}

//! Floors, walls, steps and slopes, each built of boxes, as a mesh and as a heightfield.

use super::*;

/// Each build, at a stroll and a run, head-on and at 45°.
fn approaches() -> impl Iterator<Item = (Build, Vec3)> {
    let ways = [Vec3::X, Vec3::new(1.0, 0.0, 1.0).normalize()];
    BUILDS
        .into_iter()
        .flat_map(move |build| [0.5, 5.0].into_iter().flat_map(move |speed| ways.map(|way| (build, way * speed))))
}

/// Walks 3 m along x, or tries to, from 1 m before an obstacle.
fn approach(desc: CharacterDesc, ground: Shape, wish: Vec3) -> Vec<Stride> {
    let mut trial = Trial::of(desc.position([-1.0, STANDING, 0.3]), [BodyDesc::fixed(ground)]);
    let strides = trial.walk(wish, libm::roundf(180.0 / wish.x) as usize);
    assert_each(wish, &strides, |stride| stride.grounded && stride.level_speed() <= 1.01 * wish.length());
    strides
}

#[test]
fn walking_on_the_level_is_even() {
    for (build, kind) in BUILDS.into_iter().flat_map(|build| [(build, BodyKind::Static), (build, BodyKind::Kinematic)])
    {
        let floor = BodyDesc::new(kind).collider(ColliderDesc::new(build.level()));
        let strides = Trial::new([floor], [-25.0, 0.0, -3.0]).walk(Vec3::new(4.0, 0.0, 1.0).normalize() * 9.0, 300);
        assert_each(build, &strides, |stride| {
            (stride.level_speed() - 9.0).abs() < 0.001 && stride.foot.y.abs() < 1e-4 && stride.grounded
        });
    }
}

#[test]
fn it_slides_along_a_wall_at_the_speed_that_is_left() {
    for build in BUILDS {
        let strides =
            Trial::new([BodyDesc::fixed(build.step(3.0))], [-0.5, 0.0, -9.0]).walk([2.1213, 0.0, 2.1213], 300);
        assert_each(build, &strides[10..], |stride| {
            (stride.level_speed() - 2.1213).abs() < 0.01 && stride.foot.y.abs() < 1e-3 && stride.grounded
        });
    }
}

#[test]
fn it_rests_in_a_sharp_corner_and_leaves_at_once() {
    for build in BUILDS {
        let walls = [75.0, -75.0].map(|degrees| BodyDesc::fixed(build.step(3.0)).rotation(turn(Vec3::Y, degrees)));
        let mut trial = Trial::new(walls, [-4.0, 0.0, 0.2]);
        let strides = trial.walk([3.0, 0.0, 0.1], 180);
        assert!(trial.foot().x > -1.3, "{build:?}: {}", trial.foot());
        assert_each(build, &strides[60..], |stride| stride.foot.distance(trial.foot()) < 0.001 && stride.grounded);
        assert_each(build, &trial.walk([-3.0, 0.0, 0.0], 1), |stride| stride.level_speed() > 2.99);
    }
}

#[test]
fn it_can_jump_out_of_a_pit_with_steep_sides() {
    for build in BUILDS {
        let trough = build.ground(&[[-2.0, 3.464], [0.0, 0.0], [2.0, 3.464]]);
        let sides = [0.0, 90.0].map(|degrees| BodyDesc::fixed(trough.clone()).rotation(turn(Vec3::Y, degrees)));
        let mut trial = Trial::new(sides, [0.2, 1.0, 0.1]);
        assert_each(build, &trial.walk([1.0, 0.0, 0.3], 60)[30..], |stride| stride.grounded && stride.foot.y < 0.32);
        assert!(trial.edit().jump(5.0).unwrap());
        assert_each(build, &trial.walk(Vec3::ZERO, 1), |stride| stride.moved.y > 0.08);
    }
}

#[test]
fn it_climbs_a_step_within_its_limit_without_slowing_and_no_higher_one() {
    for (build, wish) in approaches() {
        for shape in [Shape::capsule(0.3, 1.2), Shape::cylinder(0.3, 1.8), Shape::cuboid([0.6, 1.8, 0.6])] {
            let desc = CharacterDesc::new(shape.unwrap());
            let case = (build, wish, desc.shape.shape_type());
            let end = approach(desc.clone(), build.step(0.28), wish).pop().unwrap().foot;
            assert!(end.x > 1.9 && (end.y - 0.28).abs() < 1e-3, "{case:?}: {end}");
            assert_each(case, &approach(desc, build.step(0.35), wish), |stride| {
                stride.foot.x < -0.25 && stride.foot.y < 1e-3
            });
        }
    }
}

#[test]
fn it_climbs_a_slope_within_its_limit_without_slowing_and_no_steeper_one() {
    for (build, wish) in approaches() {
        let strides = approach(person(), build.ramp(40.0), wish);
        assert_each((build, wish), &strides, |stride| stride.level_speed() > 0.99 * wish.length());
        assert_each((build, wish), &approach(person(), build.ramp(50.0), wish), |stride| {
            stride.foot.x < -0.1 && stride.foot.y < 2e-3
        });
    }
}

#[test]
fn the_limits_are_settings() {
    for build in BUILDS {
        let gets_on = |desc, ground| approach(desc, ground, Vec3::X * 2.0).pop().unwrap().foot.x > 1.9;
        assert!(
            gets_on(person().step_height(0.6), build.step(0.55))
                && !gets_on(person().step_height(0.1), build.step(0.2))
        );
        assert!(
            gets_on(person().slope_limit(1.0), build.ramp(55.0))
                && !gets_on(person().slope_limit(0.3), build.ramp(20.0))
        );
    }
}

#[test]
fn jumping_at_a_steep_slope_does_not_climb_it() {
    for build in BUILDS {
        let mut trial = Trial::new([BodyDesc::fixed(build.ramp(50.0))], [-1.0, 0.0, 0.0]);
        for _ in 0..600 {
            trial.edit().jump(4.0).unwrap();
            assert_each(build, &trial.walk([5.0, 0.0, 1.0], 1), |stride| {
                stride.foot.y < 0.83 && (!stride.grounded || stride.foot.y < 0.01)
            });
        }
    }
}

#[test]
fn it_stands_still_on_a_gentle_slope_and_slides_down_a_steep_one() {
    for build in BUILDS {
        let mut trial = Trial::new([BodyDesc::fixed(build.ramp(30.0))], [4.0, 2.5, 0.0]);
        let start = trial.foot();
        assert_each(build, &trial.walk(Vec3::ZERO, 600), |stride| {
            stride.grounded && stride.foot == start && start.x == 4.0
        });

        let mut trial = Trial::new([BodyDesc::fixed(build.ramp(50.0))], [6.0, 7.4, 0.0]);
        assert!(!trial.get().is_grounded());
        assert!(trial.walk(Vec3::ZERO, 90).pop().is_some_and(|end| end.grounded && end.foot.y < 1e-3));
    }
}

#[test]
fn it_keeps_to_stairs_and_slopes_both_ways_but_falls_off_a_ledge() {
    let steps = (0..10).flat_map(|step| [step, step + 1].map(|level| [0.3 * step as f32, 0.2 * level as f32]));
    let stairs: Vec<_> = [[-9.0, 0.0]].into_iter().chain(steps).chain([[9.0, 2.0]]).collect();
    for (build, wish) in approaches() {
        for ground in [build.ground(&stairs), build.ramp(40.0)] {
            let mut trial = Trial::new([BodyDesc::fixed(ground)], [-1.0, 0.0, 0.0]);
            for (wish, end) in [(wish, 4.0), (-wish, -1.0)] {
                let strides = trial.walk(wish, libm::roundf(300.0 / wish.x.abs()) as usize);
                assert_each((build, wish), &strides, |stride| {
                    stride.grounded && stride.level_speed() <= 1.01 * wish.length()
                });
                assert!((trial.foot().x - end).abs() < 0.15, "{build:?} {wish}: {}", trial.foot());
            }
        }
        let strides = Trial::new([BodyDesc::fixed(build.step(2.0))], [0.5, 2.0, 0.0]).walk(-wish, 200);
        assert!(strides.iter().filter(|stride| !stride.grounded).count() > 25 && strides[199].foot.y < 1e-3);
    }
}

#[test]
fn a_jump_rises_by_its_speed_squared_over_twice_gravity_and_a_ceiling_ends_it() {
    for build in BUILDS {
        let ceiling = BodyDesc::fixed(build.ground(&[[-9.0, 0.0], [-5.0, 0.0]]))
            .rotation(turn(Vec3::Z, 180.0))
            .position([0.0, 2.3, 0.0]);
        for (x, height, steps) in [(0.0, 25.0 / (2.0 * G), 62), (7.0, 0.48, 27)] {
            let mut trial = Trial::new([BodyDesc::fixed(build.level()), ceiling.clone()], [x, 0.0, 0.0]);
            assert_eq!([trial.edit().jump(5.0), trial.edit().jump(5.0)], [Ok(true), Ok(false)]);
            let strides = trial.walk(Vec3::ZERO, 70);
            assert_near(highest(strides.iter().map(|stride| stride.foot.y)), height, 0.002);
            assert_near(strides.iter().filter(|stride| !stride.grounded).count() as f32, steps as f32, 2.0);
        }
    }
}

#[test]
fn it_does_not_pass_through_a_thin_wall_or_floor_at_any_speed() {
    for build in BUILDS {
        let mut trial = Trial::new([BodyDesc::fixed(build.step(3.0))], [-15.0, 500.0, 0.0]);
        trial.edit().launch([0.0, -400.0, 0.0]).unwrap();
        trial.walk(Vec3::ZERO, 90);
        trial.walk([1e9, 0.0, 0.0], 5);
        assert_at(trial.foot(), [-0.31, 0.0, 0.0], 0.01);
    }
}

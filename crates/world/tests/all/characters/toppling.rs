//! Characters that fall over and get up.

use super::*;
use crate::random::tilt;

impl Trial {
    fn tilt(&self) -> f32 {
        tilt(self.world.get(self.get().body()))
    }
}

#[test]
fn a_body_made_dynamic_has_the_mass_and_velocity_of_its_character_and_stands_when_made_kinematic() {
    for (build, pushable) in BUILDS.into_iter().zip([false, true, false]) {
        let desc = person().pushable(pushable).position([0.0, STANDING, 0.0]);
        let mut trial = Trial::of(desc, [BodyDesc::fixed(build.level())]);
        let body = trial.get().body();
        trial.walk([5.0, 0.0, 0.0], 10);
        trial.world.edit(body).set_kind(BodyKind::Dynamic).unwrap();
        assert_eq!(trial.world.get(body).mass(), 70.0);
        assert_at(trial.world.get(body).velocity(), [5.0, 0.0, 0.0], 1e-3);
        trial.world.run(120);
        assert!(trial.get().is_toppled() && !trial.get().is_grounded());
        assert_near(trial.tilt(), 90.0, 1.0);

        let lay_at = trial.get().position();
        trial.world.edit(body).set_kind(BodyKind::Kinematic).unwrap();
        assert_near(trial.tilt(), 0.0, 1e-3);
        assert_at(trial.foot(), lay_at.with_y(0.0), 2e-3);
        assert_each(build, &trial.walk([0.0, 0.0, 2.0], 30), |stride| {
            stride.grounded && stride.moved.distance(Vec3::Z / 30.0) < 1e-3
        });
    }
}

#[test]
fn it_gets_up_from_any_fall_on_any_walkable_slope() {
    hold(12, [("tilt", 1e-3), ("distance from where it lay", 0.35)], |dice| {
        let (degrees, mass) = (dice.between(0.0, 40.0), dice.spread(10.0, 300.0));
        let slope = BodyDesc::fixed(BUILDS[dice.below(2)].level()).rotation(turn(Vec3::Z, degrees));
        let mut trial = Trial::of(person().mass(mass).position([0.0, 1.2, 0.0]), [slope]);
        trial.edit().topple().unwrap();
        let body = trial.get().body();
        assert_eq!(trial.world.get(body).mass(), mass);
        trial.world.edit(body).set_angular_velocity(dice.direction().with_y(0.0).normalize() * 3.0).unwrap();
        trial.world.run(90);
        trial.world.edit(body).set_velocity(Vec3::ZERO).unwrap();
        let lay_at = trial.get().position();
        assert!(trial.tilt() > 30.0 && trial.edit().get_up().unwrap());
        trial.world.run(40);
        assert!(trial.get().is_grounded());
        [trial.tilt(), (trial.get().position() - lay_at).with_y(0.0).length()]
    });
}

#[test]
fn it_stays_down_until_there_is_room() {
    let table = BodyDesc::fixed(cuboid(4.0, 0.1, 4.0)).position([5.0, 1.0, 0.0]);
    let mut trial = Trial::new([floor(), table], Vec3::ZERO);
    let body = trial.get().body();
    trial.edit().topple().unwrap();
    trial.world.edit(body).teleport([5.0, 0.3, 0.0], turn(Vec3::Z, 90.0)).unwrap();
    assert_eq!(trial.edit().get_up(), Ok(false));
    assert!(trial.get().is_toppled());

    trial.world.edit(body).set_kind(BodyKind::Kinematic).unwrap();
    trial.walk([0.0, 0.0, 2.0], 30);
    assert_near(trial.tilt(), 90.0, 1e-3);
    let mut copy = World::from_desc(&trial.world.to_desc()).unwrap();
    trial.walk([0.0, 0.0, 2.0], 60);
    assert!(trial.tilt() < 1e-3 && trial.foot().y.abs() < 1e-3);
    copy.run(60);
    assert_at(copy.characters().next().unwrap().position(), trial.get().position(), 1e-3);
}

#[test]
fn getting_up_in_the_air_keeps_its_velocity_and_a_mass_of_the_body_counts_first() {
    let mut trial = Trial::of(person().position([0.0, 50.0, 0.0]), [floor()]);
    let body = trial.get().body();
    trial.world.edit(body).set_mass(20.0).unwrap();
    trial.edit().topple().unwrap();
    assert_eq!(trial.world.get(body).mass(), 20.0);
    trial.world.edit(body).set_mass(None).unwrap();
    trial.edit().configure(&person().mass(90.0)).unwrap();
    assert_eq!(trial.world.get(body).mass(), 90.0);
    trial.world.edit(body).set_velocity([3.0, 2.0, 0.0]).unwrap();
    assert_eq!(trial.edit().get_up(), Ok(true));
    trial.world.run(30);
    assert_at(trial.get().momentum(), [3.0, 2.0 - 0.5 * G, 0.0], 1e-3);
}

#[test]
fn a_velocity_set_on_its_body_counts_if_it_topples_before_the_next_step() {
    for (pushable, sets_linear, steps) in [(false, true, 0), (true, true, 0), (false, false, 0), (true, true, 1)] {
        let mut trial = Trial::of(person().pushable(pushable).position([0.0, STANDING, 0.0]), [floor()]);
        let (body, walk, thrown) = (trial.get().body(), Vec3::X * 2.0, Vec3::new(0.0, 3.0, 7.0));
        trial.walk(walk, 10);
        if sets_linear {
            trial.world.edit(body).set_velocity(thrown).unwrap();
        }
        trial.world.edit(body).set_angular_velocity(Vec3::X * 4.0).unwrap();
        trial.world.restore(&Snapshot::from_bytes(&trial.world.snapshot().to_bytes()).unwrap());
        trial.world.run(steps);
        trial.world.edit(body).set_kind(BodyKind::Dynamic).unwrap();
        assert_at(trial.world.get(body).velocity(), if sets_linear && steps == 0 { thrown } else { walk }, 1e-3);
        assert_at(trial.world.get(body).angular_velocity(), Vec3::X * if steps == 0 { 4.0 } else { 0.0 }, 1e-3);
    }
}

#[test]
fn it_topples_with_a_jump_or_a_launch_that_no_step_has_seen() {
    for launches in [false, true] {
        let mut trial = Trial::new([floor()], Vec3::ZERO);
        trial.walk([2.0, 0.0, 0.0], 10);
        assert!(trial.edit().jump(5.0).unwrap());
        if launches {
            trial.edit().launch([0.0, 4.0, 9.0]).unwrap();
        }
        trial.edit().topple().unwrap();
        let expected = if launches { [2.0, 4.0, 9.0] } else { [2.0, 5.0, 0.0] };
        assert_at(trial.world.get(trial.get().body()).velocity(), expected, 1e-3);
    }
}

#[test]
fn toppling_in_the_step_of_a_blow_conserves_momentum() {
    hold(12, [("momentum lost, as a part of the character's", 0.02)], |dice| {
        let (speed, heading) = (dice.between(10.0, 30.0), turn(Vec3::Y, dice.between(0.0, 360.0)));
        let mut trial = Trial::of(person().pushable(true).position([0.0, STANDING, 0.0]), [ice()]);
        let car = BodyDesc::dynamic(cuboid(4.0, 1.8, 2.0)).mass(1500.0).rotation(heading);
        let car = car.position(turned(heading, [dice.between(-5.0, -4.0), 0.9, 0.0]));
        let car = trial.world.add_body(car.velocity(turned(heading, Vec3::X * speed))).unwrap();
        assert!((0..30).any(|_| {
            trial.world.step();
            trial.get().knockback() != Vec3::ZERO
        }));
        trial.edit().topple().unwrap();
        let speed_of = |body| trial.world.get(body).velocity().dot(turned(heading, Vec3::X));
        [(1500.0 * (speed - speed_of(car)) - 70.0 * speed_of(trial.get().body())).abs() / (70.0 * speed)]
    });
}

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

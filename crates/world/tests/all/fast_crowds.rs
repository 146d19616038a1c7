//! Fast bodies cost what they meet, and meet all that they should.

use drystone::prelude::*;

use crate::kit::*;

/// 512 cubes of one size, one and a half sizes apart.
fn lattice(size: f32, mut velocity: impl FnMut(Vec3) -> Vec3) -> World {
    let mut world = World::with_settings(weightless()).unwrap();
    for at in 0..512 {
        let place = (Vec3::new((at % 8) as f32, (at / 8 % 8) as f32, (at / 64) as f32) - 3.5) * 1.5 * size;
        world.add_body(BodyDesc::dynamic(cube(size)).position(place).velocity(velocity(place))).unwrap();
    }
    world
}

#[test]
fn bodies_that_fly_side_by_side_make_no_pairs() {
    let mut dice = Dice(1);
    for _ in 0..6 {
        let (size, velocity) = (dice.spread(0.2, 2.0), dice.vector(1.0).normalize() * dice.spread(100.0, 300.0));
        let mut world = lattice(size, |_| velocity);
        for _ in 0..5 {
            world.step();
            assert_eq!(world.statistics().pairs, 0, "{size} m at {velocity}");
        }
    }
}

#[test]
fn a_burst_pairs_each_body_with_its_neighbours_at_most() {
    let mut world = lattice(0.2, |place| place * 100.0);
    for _ in 0..5 {
        world.step();
        assert!(world.statistics().pairs <= 13 * 512, "{} pairs", world.statistics().pairs);
    }
}

#[test]
fn fast_bodies_whose_paths_cross_hit_only_if_they_get_there_together() {
    let mut dice = Dice(2);
    for round in 0..40 {
        let (speed, time, is_late) = (dice.spread(100.0, 300.0), dice.between(0.03, 0.06), round % 2 == 1);
        let lag = if is_late { 2.0 } else { 0.0 };
        let first = ball([-speed * time, 0.0, 0.0]).velocity([speed, 0.0, 0.0]);
        let second = ball([0.0, 0.0, -speed * time - lag]).velocity([0.0, 0.0, speed]);
        let (mut world, [first, _]) = world_of(weightless().friction(0.0), [first, second]);
        world.run(8);
        // Equal balls that do not bounce share their speed along the line between them, which is the diagonal.
        let expected = if is_late { Vec3::X * speed } else { Vec3::new(0.5, 0.0, 0.5) * speed };
        assert!(world.get(first).velocity().distance(expected) < 0.02 * speed, "round {round}");
    }
}

#[test]
fn a_fast_crowd_goes_on_to_the_bit_from_its_bytes() {
    let mut dice = Dice(3);
    let mut world = lattice(0.2, |place| dice.vector(15.0) - place * 10.0);
    world.run(2);
    let mut copy = World::new();
    copy.restore(&Snapshot::from_trusted_bytes(&world.snapshot().to_bytes()).unwrap());
    for _ in 0..6 {
        world.step();
        copy.step();
        assert_eq!((copy.state_hash(), copy.statistics().pairs), (world.state_hash(), world.statistics().pairs));
    }
}

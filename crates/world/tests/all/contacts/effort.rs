//! A hard island gets the work that it needs, whatever else is in the world, and within a cap.

use drystone::SimdLevel;

use super::*;

fn add_loaded_pair(world: &mut World, x: f32) -> BodyHandle {
    world.add_body(block([x, 0.5, 0.0]).mass(1.0)).unwrap();
    world.add_body(block([x + 0.05, 2.0, 0.0]).mass(400.0)).unwrap()
}

#[test]
fn many_loaded_pairs_move_exactly_as_one_does_whatever_the_budget() {
    let path = |pairs: usize, budget: u32| {
        let mut world = on_floor(Settings::default().extra_substep_budget(budget));
        let tops: Vec<_> = (0..pairs).map(|pair| add_loaded_pair(&mut world, -2.0 * pair as f32)).collect();
        world.track(tops[0], 90, |top| top.position())
    };
    let alone = path(1, 4096);
    assert_near(alone[89].y, 1.5, 0.001);
    assert_eq!(path(20, 0), alone);
}

#[test]
fn a_wall_gets_more_substeps_up_to_a_cap_and_loses_them_with_its_height() {
    let mut world = on_floor(sleepless());
    let height = add_wall(&mut world, &mut Dice(3), 30, 0.0);
    world.run(5);
    assert!((8..=32).contains(&world.statistics().most_substeps), "{}", world.statistics().most_substeps);
    let upper: Vec<_> =
        moving(&world).filter(|body| body.position().y > 0.1 * height).map(|body| body.handle()).collect();
    upper.into_iter().for_each(|brick| world.remove_body(brick).unwrap());
    world.run(60);
    assert_eq!(world.statistics().most_substeps, 4);
}

#[test]
fn no_blow_gives_an_island_more_than_eight_times_the_substeps() {
    hold(4, [("substeps", 32.0)], |dice| {
        let mut world = on_floor(Settings::default());
        add_wall(&mut world, dice, 16, 0.0);
        world.add_body(block([0.0, 5.0, 0.0]).mass(dice.spread(1e3, 1e6)).rotation(dice.rotation())).unwrap();
        peaks(&mut world, 90, |world| [world.statistics().most_substeps as f32])
    });
}

#[test]
fn a_body_gets_the_substeps_that_it_asks_for_in_a_hard_island_too() {
    let mut world = on_floor(sleepless());
    let top = add_loaded_pair(&mut world, 0.0);
    world.run(60);
    assert_eq!(world.statistics().most_substeps, 4);
    world.edit(top).set_minimum_substeps(48).unwrap();
    world.run(60);
    assert_eq!(world.statistics().most_substeps, 48);
    assert_near(world.get(top).position().y, 1.5, 0.002);
}

/// One of several kinds of island, each of which takes another path through the solver. Returns its bodies.
fn add_sample(world: &mut World, index: usize) -> Vec<BodyHandle> {
    let (dice, place) =
        (&mut Dice(index as u64 + 77), Vec3::new(4.0 * (index % 6) as f32, 0.0, 4.0 * (index / 6) as f32));
    let mut add = |body: BodyDesc, offset: Vec3| world.add_body(body.position(place + offset)).unwrap();
    let size = dice.between(0.2, 0.5);
    let mut level = |body: BodyDesc, at: usize, pitch: f32, dice: &mut Dice| {
        add(body, dice.vector(0.03 * pitch).with_y(pitch * (at as f32 + 0.6)))
    };
    match index % 5 {
        0 => (0..9).map(|at| level(BodyDesc::dynamic(slab(dice, 0.05, 0.003)), at, 0.0033, dice)).collect(),
        1 => (0..2).map(|at| level(BodyDesc::dynamic(cube(size)).mass([1.0, 300.0][at]), 2 * at, size, dice)).collect(),
        2 => {
            let bouncy =
                |dice: &mut Dice| BodyDesc::dynamic(dice.solid(size)).rotation(dice.rotation()).restitution(0.7);
            (0..4).map(|at| level(bouncy(dice), at, 2.0 * size, dice)).collect()
        }
        3 => {
            let capsule = BodyDesc::dynamic(Shape::capsule(0.3 * size, size).unwrap());
            (0..3).map(|at| level(capsule.clone().rotation(dice.rotation()), at, 1.5 * size, dice)).collect()
        }
        _ => {
            let top = BodyDesc::dynamic(Shape::cone(size, size).unwrap()).rotation(turn(Vec3::X, 172.0));
            vec![level(top.angular_velocity(Vec3::Y * 70.0), 0, size, dice)]
        }
    }
}

#[test]
fn an_island_gets_the_same_bits_alone_in_a_crowd_at_any_width_and_after_a_rewind() {
    const SAMPLES: usize = 30;
    let motions = |world: &World, bodies: &[BodyHandle]| -> Vec<_> {
        bodies.iter().map(|&body| world.get(body)).map(|body| (body.pose(), body.velocity())).collect()
    };
    let alone = |index: usize| {
        let mut world = on_floor(Settings::default());
        let bodies = add_sample(&mut world, index);
        world.run(70);
        motions(&world, &bodies)
    };
    let alone: Vec<_> = (0..SAMPLES).map(alone).collect();
    for level in [SimdLevel::Scalar, SimdLevel::Sse, SimdLevel::Avx2, SimdLevel::Avx512] {
        let mut world = on_floor(Settings::default().simd(level));
        let samples: Vec<_> = (0..SAMPLES).map(|index| add_sample(&mut world, index)).collect();
        world.run(17);
        let saved = world.snapshot();
        world.run(20);
        world.restore(&saved);
        world.run(53);
        let differing: Vec<_> =
            (0..SAMPLES).filter(|&index| motions(&world, &samples[index]) != alone[index]).collect();
        assert!(differing.is_empty(), "{differing:?} at {level:?}");
    }
}

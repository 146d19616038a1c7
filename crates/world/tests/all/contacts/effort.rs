//! A hard island gets the work that it needs, whatever else is in the world, and within a cap.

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
    upper.into_iter().for_each(|brick| _ = world.remove_body(brick).unwrap());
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

//! A stack at rest stays at rest when the step changes, when it is loaded again, and when its load is taken off.

use super::*;

/// A wall, a tower, a stack of coins or a loaded crate, awake and at rest.
fn resting(dice: &mut Dice, kind: usize) -> World {
    let mut world = on_floor(sleepless());
    match kind % 4 {
        0 => _ = add_wall(&mut world, dice, 20, 0.0),
        1 => _ = add_column(&mut world, dice, [1.0, 0.7, 0.002], 6),
        2 => _ = add_column(&mut world, dice, [0.03, 0.002, 1e-4], 25),
        _ => {
            let top = add_column(&mut world, dice, [1.0, 0.5, 0.002], 2)[1];
            let mass = world.get(top).mass() * dice.spread(3.0, 1000.0);
            world.edit(top).set_mass(mass).unwrap();
        }
    }
    world.run(180);
    world
}

#[test]
fn changing_the_step_kicks_no_stack() {
    for kind in 0..4 {
        hold(3, [("speed", 0.03)], |dice| [top_speed_as_the_step_changes(resting(dice, kind), dice)]);
    }
}

#[test]
fn loading_again_launches_no_stack() {
    for kind in 0..4 {
        hold(3, [("speed", 0.05)], |dice| [top_speed_after_loading(resting(dice, kind))]);
    }
}

#[test]
fn taking_a_load_off_flings_nothing() {
    hold(8, [("rise, m", 0.002)], |dice| {
        let (mut world, count) = (on_floor(sleepless()), 2 + dice.below(3));
        let pieces = add_column(&mut world, dice, [1.0, 0.5, 0.0], count);
        let mass = world.get(pieces[0]).mass() * dice.spread(3.0, 1000.0);
        world.edit(pieces[count - 1]).set_mass(mass).unwrap();
        world.run(60);
        world.remove_body(pieces[count - 1]).unwrap();
        let start = positions(&world);
        peaks(&mut world, 60, |world| [largest_move(world, &start)])
    });
}

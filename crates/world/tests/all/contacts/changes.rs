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
        hold(3, [("speed", 0.05)], |dice| {
            let (mut world, mut speeds) = (resting(dice, kind), Vec::new());
            for asleep in [false, true] {
                if asleep {
                    let first = moving(&world).next().unwrap().handle();
                    world.edit(first).sleep();
                }
                let mut copies = [World::from_desc(&world.to_desc()).unwrap(), World::new()];
                copies[1].restore(&Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap());
                for mut copy in copies {
                    copy.run(3);
                    let first = moving(&copy).next().unwrap().handle();
                    copy.edit(first).wake();
                    speeds.extend(peaks(&mut copy, 30, |world| [top_speed(world)]));
                }
            }
            [highest(speeds)]
        });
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

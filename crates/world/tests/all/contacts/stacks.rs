//! Stacks keep their height, whatever the sizes and masses.

use super::*;

#[test]
fn a_wall_that_is_placed_does_not_move_and_sleeps_at_once() {
    hold(6, [("move, in heights", 1e-4), ("seconds awake", 0.55)], |dice| {
        let (mut world, courses) = (on_floor(Settings::default()), 12 + dice.below(19));
        let height = add_wall(&mut world, dice, courses, 0.0);
        let start = positions(&world);
        let awake = seconds_until_asleep(&mut world);
        [largest_move(&world, &start) / height, awake]
    });
}

#[test]
fn a_wall_that_is_nudged_rocks_and_stands() {
    hold(4, [("move, in heights", 0.01), ("seconds awake", 8.0)], |dice| {
        let (mut world, courses) = (on_floor(Settings::default()), 12 + dice.below(12));
        let height = add_wall(&mut world, dice, courses, 0.0);
        let (start, bricks) = (positions(&world), moving(&world).map(|body| body.handle()).collect::<Vec<_>>());
        let across = math::rotate(world.get(bricks[0]).rotation(), Vec3::Z) * (0.1 / height);
        for (&brick, position) in bricks.iter().zip(&start) {
            world.edit(brick).set_velocity(across * position.y).unwrap();
            world.edit(brick).set_angular_velocity(Vec3::Y.cross(across)).unwrap();
        }
        let awake = seconds_until_asleep(&mut world);
        [largest_move(&world, &start) / height, awake]
    });
}

#[test]
fn a_wall_that_is_built_with_gaps_lands_and_stands() {
    hold(4, [("sag, in heights", 0.025), ("seconds awake", 3.0)], |dice| {
        let mut world = on_floor(Settings::default());
        let height = add_wall(&mut world, dice, 20, 0.001);
        let awake = seconds_until_asleep(&mut world);
        let top = highest(positions(&world).iter().map(|position| position.y));
        [(top / height - 19.5 / 20.0).abs(), awake]
    });
}

#[test]
fn thin_things_land_in_a_stack_on_any_ground() {
    hold(
        18,
        [("error of the height", 0.01), ("lowest's depth, in thicknesses", 0.02), ("seconds awake", 1.5)],
        |dice| {
            let aside = dice.vector(0.5).with_y(0.0);
            let ground = match dice.below(3) {
                0 => floor(),
                1 => BodyDesc::fixed(flat_mesh(6)).position(aside),
                _ => BodyDesc::fixed(flat_field(7, 1.0)).position(aside),
            };
            let mut world = world_of(Settings::default(), [ground]).0;
            let (thickness, count) = (dice.spread(3e-4, 0.02), 8 + dice.below(45));
            let sizes = [thickness * dice.between(15.0, 60.0), thickness, thickness * dice.between(0.0, 0.1)];
            let pieces = add_column(&mut world, dice, sizes, count);
            let awake = seconds_until_asleep(&mut world);
            let level = |at: usize| world.get(pieces[at]).position().y / thickness;
            [(level(count - 1) / (count as f32 - 0.5) - 1.0).abs(), 0.5 - level(0), awake]
        },
    );
}

#[test]
fn a_heavy_body_lands_dead_on_up_to_three_light_ones() {
    hold(40, [("rebound, in speeds of the hit", 0.08), ("error of the height, in sizes", 0.02)], |dice| {
        let (mut world, size, count) = (on_floor(Settings::default()), dice.spread(0.1, 1.5), 1 + dice.below(3));
        let pieces = add_column(&mut world, dice, [1.5 * size, size, 0.0], count);
        let (mass, drop) = (world.get(pieces[0]).mass() * dice.spread(1.0, 1000.0), dice.between(0.3, 2.0));
        let rest = size * (count as f32 + 0.5);
        let heavy = BodyDesc::dynamic(slab(dice, size, size)).position(dice.vector(0.07 * size).with_y(rest + drop));
        let heavy = world.add_body(heavy.mass(mass)).unwrap();
        let [rebound] = peaks(&mut world, 180, |world| [world.get(heavy).velocity().y]);
        [rebound / (2.0 * G * drop).sqrt(), (world.get(heavy).position().y - rest).abs() / size]
    });
}

#[test]
fn a_loaded_pallet_slides_as_far_as_friction_says() {
    hold(10, [("error of the distance", 0.04)], |dice| {
        let (friction, speed) = (dice.between(0.2, 0.6), dice.between(2.0, 4.0));
        let velocity = math::rotate(dice.heading(), Vec3::X * speed);
        let pallet = BodyDesc::dynamic(cuboid(2.0, 0.2, 2.0)).position([0.0, 0.1, 0.0]).mass(10.0).friction(friction);
        let load = BodyDesc::dynamic(slab(dice, 1.0, 0.4)).position([0.0, 0.4, 0.0]).mass(dice.spread(100.0, 1e4));
        let bodies = [floor().friction(friction), pallet.velocity(velocity), load.friction(4.0).velocity(velocity)];
        let (mut world, [.., load]) = world_of(Settings::default(), bodies);
        world.run(150);
        [(world.get(load).position().with_y(0.0).length() * (2.0 * friction * G) / (speed * speed) - 1.0).abs()]
    });
}

#[test]
fn a_loaded_pallet_rides_a_lift_and_keeps_its_locked_axes() {
    hold(8, [("error of the height, m", 0.003), ("turn of the locked load", 1e-6)], |dice| {
        let rise = dice.between(-1.0, 1.0);
        let lift = BodyDesc::kinematic(cuboid(4.0, 1.0, 4.0)).position([0.0, -0.5, 0.0]).velocity([0.0, rise, 0.0]);
        let pallet = BodyDesc::dynamic(slab(dice, 1.0, 0.2)).position([0.0, 0.1, 0.0]).mass(5.0);
        // It would tip over the pallet's edge.
        let load = BodyDesc::dynamic(cube(1.0)).position([0.8, 0.7, 0.0]).mass(dice.spread(200.0, 5000.0));
        let (mut world, [lift, _, load]) = world_of(Settings::default(), [lift, pallet, load.lock_rotation([true; 3])]);
        world.run(120);
        let height = world.get(load).position().y - world.get(lift).position().y;
        [(height - 1.2).abs(), world.get(load).rotation().xyz().length()]
    });
}

#[test]
fn a_heap_of_any_masses_gains_no_energy() {
    hold(16, [("energy gained, in sizes of lift", 0.1)], |dice| {
        let (size, restitution) = (dice.spread(0.05, 1.5), [0.0, 0.6][dice.below(2)]);
        let mut world = on_floor(Settings::default().restitution(restitution));
        for level in 0..12 {
            let piece = BodyDesc::dynamic(dice.solid(size)).rotation(dice.rotation()).mass(dice.spread(1.0, 200.0));
            world.add_body(piece.position(dice.vector(0.4 * size).with_y(size * (1.0 + 1.8 * level as f32)))).unwrap();
        }
        let mut gain = energy_gain(&world);
        peaks(&mut world, 300, |world| [gain(world) / size])
    });
}

#[test]
fn a_slow_press_does_not_push_a_body_through_the_ground() {
    hold(9, [("depth in the ground, in sizes", 0.15)], |dice| {
        let size = dice.spread(0.2, 2.0);
        let ground = if dice.flip() { floor() } else { BodyDesc::fixed(flat_mesh(8)) };
        let piece = BodyDesc::dynamic(slab(dice, size, size)).position(dice.vector(0.5).with_y(0.5 * size));
        let press = BodyDesc::kinematic(cuboid(9.0, size, 9.0)).position(Vec3::Y * 1.6 * size);
        let bodies = [ground, piece, press.velocity(Vec3::NEG_Y * 0.4 * size)];
        let (mut world, [_, piece, _]) = world_of(Settings::default(), bodies);
        peaks(&mut world, 120, |world| [0.5 - world.get(piece).position().y / size])
    });
}

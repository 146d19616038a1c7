//! What rests stays at rest when the step changes, and when it is loaded again.

use super::*;

/// Takes steps that drain its speed.
fn settled(mut world: World) -> World {
    for _ in 0..600 {
        world.step();
        for body in moving(&world).map(|body| body.handle()).collect::<Vec<_>>() {
            let (linear, angular) = (world.get(body).velocity(), world.get(body).angular_velocity());
            world.edit(body).set_velocity(linear * 0.93).unwrap();
            world.edit(body).set_angular_velocity(angular * 0.93).unwrap();
        }
    }
    world
}

fn resting_chain(dice: &mut Dice) -> World {
    let mut world = empty(sleepless());
    add_chain(
        &mut world,
        Vec3::ZERO,
        math::rotate(turn(dice.direction(), 2.0), Vec3::NEG_Y),
        5 + dice.below(30),
        dice.spread(10.0, 1e4),
    );
    settled(world)
}

fn resting_bridge(dice: &mut Dice) -> World {
    let mut world = empty(sleepless());
    add_bridge(&mut world, 20, dice.between(10.0, 25.0), 80.0);
    settled(world)
}

#[test]
fn changing_the_step_kicks_no_loaded_chain() {
    hold(6, [("speed", 0.03)], |dice| [top_speed_as_the_step_changes(resting_chain(dice), dice)]);
}

#[test]
fn loading_again_launches_nothing() {
    hold(6, [("speed", 0.01)], |dice| {
        let world = if dice.below(3) == 0 { resting_chain(dice) } else { resting_bridge(dice) };
        [top_speed_after_loading(world)]
    });
}

#[test]
fn mending_a_wide_gap_gives_no_speed() {
    hold(10, [("speed", 0.05), ("gap after 2 s", 1e-4)], |dice| {
        let mut world = empty(weightless());
        let ball = add_chain(&mut world, Vec3::ZERO, Vec3::NEG_Y, 1 + dice.below(8), dice.spread(1.0, 1000.0));
        let (place, rotation) = (world.get(ball).position() + dice.vector(0.7), dice.rotation());
        world.edit(ball).teleport(place, rotation).unwrap();
        [peaks(&mut world, 120, |world| [top_speed(world)])[0], highest(gaps(&world))]
    });
}

#[test]
fn damping_does_not_depend_on_the_step() {
    for hertz in [20.0, 60.0, 240.0] {
        let damped = |x: f32| block([x, 0.0, 0.0]).linear_damping(20.0).angular_damping(3.0);
        let (mut world, [falling, hung]) =
            world_of(sleepless().time_step(1.0 / hertz), [damped(0.0).angular_velocity(Vec3::Y), damped(5.0)]);
        let hook = world.add_joint(JointDesc::ball(Attachment::WORLD, hung)).unwrap();
        world.run(hertz as usize);
        assert_near(world.get(falling).velocity().y / (-G / 20.0), 1.0, 1e-3);
        assert_near(world.get(falling).angular_velocity().y / libm::expf(-3.0), 1.0, 1e-3);
        assert_at(world.joint(hook).unwrap().force(), Vec3::Y * G, 0.01);
    }
}

//! What is being accelerated stays awake, however slow it is. What is at rest sleeps.

use super::*;

/// A post that stands on an edge of its foot, leaning by so many degrees past its balance.
fn leaning_post(dice: &mut Dice, past: f32) -> (World, BodyHandle) {
    let (height, slenderness) = (dice.spread(0.3, 12.0), dice.between(0.08, 0.3));
    let lean = turn(Vec3::Z, -libm::atanf(slenderness).to_degrees() - past);
    let (width, rotation) = (height * slenderness, math::compose(dice.heading(), lean));
    let post = BodyDesc::dynamic(cuboid(width, height, width * dice.between(1.0, 2.0))).rotation(rotation);
    let post = post.position(math::rotate(rotation, Vec3::new(-0.5 * width, 0.5 * height, 0.0)));
    let (world, [_, post]) = world_of(Settings::default(), [floor(), post]);
    (world, post)
}

#[test]
fn a_post_falls_if_it_is_past_its_balance_and_comes_back_if_it_is_not() {
    hold(16, [("degrees from where it should lie", 0.5)], |dice| {
        let (past, falls) = (dice.between(0.1, 0.5), dice.flip());
        let (mut world, post) = leaning_post(dice, if falls { past } else { -past });
        world.run(1500);
        [(tilt(world.get(post)) - if falls { 90.0 } else { 0.0 }).abs()]
    });
}

#[test]
fn round_things_roll_down_the_gentlest_slope() {
    hold(12, [("error of the speed", 0.03)], |dice| {
        let (degrees, radius) = (dice.spread(0.1, 1.0), dice.spread(0.05, 1.0));
        let slope = math::compose(dice.heading(), turn(Vec3::Z, degrees));
        let (roller, share) = if dice.flip() {
            (sphere(radius), 5.0 / 7.0)
        } else {
            (Shape::cylinder(radius, radius).unwrap(), 2.0 / 3.0)
        };
        let ground = BodyDesc::fixed(cuboid(40.0, 1.0, 40.0)).position(math::rotate(slope, Vec3::Y * -0.5));
        let roller = BodyDesc::dynamic(roller).position(math::rotate(slope, Vec3::Y * radius));
        let bodies = [ground.rotation(slope), roller.rotation(math::compose(slope, turn(Vec3::X, 90.0)))];
        let (mut world, [_, roller]) = world_of(Settings::default(), bodies);
        world.run(360);
        [(world.get(roller).velocity().length() / (6.0 * G * share * libm::sinf(degrees.to_radians())) - 1.0).abs()]
    });
}

#[test]
fn a_slow_pendulum_swings_on() {
    hold(12, [("asleep", 0.0)], |dice| {
        let (arm, gravity) = (dice.spread(1.0, 6.0), dice.spread(1.0, 10.0));
        let bob = BodyDesc::dynamic(cube(0.2))
            .position(math::rotate(turn(Vec3::X, dice.spread(1.0, 5.0)), Vec3::NEG_Y * arm));
        let (mut world, [bob]) = world_of(Settings::default().gravity([0.0, -gravity, 0.0]), [bob]);
        world.add_joint(JointDesc::ball(Attachment::WORLD, bob).anchor(Vec3::ZERO)).unwrap();
        peaks(&mut world, 900, |world| [f32::from(world.get(bob).is_asleep())])
    });
}

#[test]
fn what_friction_or_damping_stops_sleeps_half_a_second_after_it_is_slow() {
    hold(16, [("seconds from slow to asleep", 0.55)], |dice| {
        let velocity = math::rotate(dice.heading(), Vec3::X * dice.between(0.3, 2.0));
        let body = match dice.flip() {
            true => BodyDesc::dynamic(slab(dice, 1.0, 0.5)).friction(dice.between(0.2, 1.0)),
            false => BodyDesc::dynamic(sphere(0.25)).linear_damping(dice.between(1.0, 3.0)),
        };
        let (mut world, [_, body]) =
            world_of(Settings::default(), [floor(), body.position([0.0, 0.25, 0.0]).velocity(velocity)]);
        // A ball's top moves at twice its speed.
        let is_slow_and_awake = |body: BodyRef| body.velocity().length() < 0.02 && !body.is_asleep();
        let steps = world.track(body, 600, is_slow_and_awake).into_iter().filter(|&slow| slow).count();
        assert!(world.get(body).is_asleep());
        [steps as f32 / 60.0]
    });
}

//! Restitution at any speed, along rows, and to an end under gravity.

use super::*;

#[test]
fn a_blow_passes_along_a_row_that_touches_or_nearly_does() {
    hold(30, [("error of the last one's speed", 0.001), ("speed left in the others", 0.001)], |dice| {
        let (count, speed, size, q) =
            (1 + dice.below(9), dice.spread(0.06, 10.0), dice.spread(0.05, 0.5), dice.rotation());
        let piece = match dice.below(3) {
            0 => cube(size),
            1 => Shape::capsule(0.5 * size, size).unwrap(),
            _ => sphere(0.5 * size),
        };
        let (along, pitch) = (math::rotate(q, Vec3::X), size * (1.0 + [0.0, dice.between(0.0, 0.03)][dice.below(2)]));
        let mut world = World::with_settings(weightless().restitution(1.0).friction(0.0)).unwrap();
        let mut add = |x: f32, speed: f32| {
            world
                .add_body(BodyDesc::dynamic(piece.clone()).position(along * x).rotation(q).velocity(along * speed))
                .unwrap()
        };
        let mut row = vec![add(-size - 0.1 * speed, speed)];
        row.extend((0..count).map(|at| add(pitch * at as f32, 0.0)));
        world.run(30 + (60.0 * (pitch - size) * count as f32 / speed) as usize);
        let speeds: Vec<f32> = row.iter().map(|&body| world.get(body).velocity().dot(along) / speed).collect();
        [(speeds[count] - 1.0).abs(), highest(speeds[..count].iter().map(|speed| speed.abs()))]
    });
}

#[test]
fn slow_balls_on_a_table_part_as_their_masses_and_restitution_say() {
    hold(20, [("error of the struck ball's speed", 0.01)], |dice| {
        let (speed, radius, ratio, bounce) =
            (dice.spread(0.03, 3.0), dice.spread(0.02, 0.3), dice.spread(0.5, 2.0), dice.between(0.3, 1.0));
        let along = math::rotate(dice.heading(), Vec3::X);
        let ball = |x: f32| BodyDesc::dynamic(sphere(radius)).position((along * x).with_y(radius));
        let bodies =
            [floor(), ball(-2.0 * radius - 0.2 * speed).mass(ratio).velocity(along * speed), ball(0.0).mass(1.0)];
        let (mut world, [.., struck]) = world_of(Settings::default().friction(0.0).restitution(bounce), bodies);
        world.run(25);
        [(world.get(struck).velocity().dot(along) / (speed * (1.0 + bounce) * ratio / (1.0 + ratio)) - 1.0).abs()]
    });
}

#[test]
fn a_newtons_cradle_sends_only_its_last_ball_off() {
    hold(8, [("error of the last ball's speed", 0.03), ("speed left in the others", 0.03)], |dice| {
        let (radius, speed, count) = (dice.spread(0.02, 0.3), dice.spread(0.1, 1.0), 3 + dice.below(4));
        let mut world = World::with_settings(Settings::default().restitution(1.0).friction(0.0)).unwrap();
        let mut hang = |at: usize| {
            let position = Vec3::X * (2.0005 * radius * at as f32);
            let ball =
                BodyDesc::dynamic(sphere(radius)).position(position).velocity(Vec3::X * speed * f32::from(at == 0));
            let ball = world.add_body(ball).unwrap();
            world.add_joint(JointDesc::ball(Attachment::WORLD, ball).anchor(position.with_y(3.0))).unwrap();
            ball
        };
        let balls: Vec<_> = (0..count).map(&mut hang).collect();
        world.run(4);
        let speeds: Vec<f32> = balls.iter().map(|&ball| world.get(ball).velocity().x / speed).collect();
        [(speeds[count - 1] - 1.0).abs(), highest(speeds[..count - 1].iter().map(|speed| speed.abs()))]
    });
}

#[test]
fn bouncing_comes_to_an_end_under_any_gravity_and_on_a_body_that_can_move() {
    hold(16, [("seconds awake, over those that mechanics and sleep take", 1.0)], |dice| {
        let (gravity, bounce, height) = (dice.spread(3.0, 30.0), dice.between(0.3, 0.75), dice.between(0.2, 1.0));
        let mut world = on_floor(Settings::default().gravity([0.0, -gravity, 0.0]).restitution(bounce));
        let mut level = 0.0;
        if dice.flip() {
            world.add_body(BodyDesc::dynamic(cuboid(4.0, 0.5, 4.0)).position([0.0, 0.25, 0.0]).mass(500.0)).unwrap();
            level = 0.5;
        }
        let piece = if dice.flip() { sphere(0.2) } else { cube(0.4) };
        world.add_body(BodyDesc::dynamic(piece).position([0.0, level + 0.2 + height, 0.0]).mass(1.0)).unwrap();
        let endless = (2.0 * height / gravity).sqrt() * (1.0 + bounce) / (1.0 - bounce);
        [seconds_until_asleep(&mut world) / (endless + 0.6)]
    });
}

#[test]
fn thin_bouncy_things_stop_rattling() {
    hold(30, [("seconds awake", 6.0)], |dice| {
        let (width, step) = (dice.spread(0.02, 1.0), [1.0 / 30.0, 1.0 / 60.0][dice.below(2)]);
        let mut world = on_floor(Settings::default().time_step(step).restitution(dice.between(0.2, 0.6)));
        let plate = BodyDesc::dynamic(cuboid(width, width * dice.spread(0.01, 0.15), 0.6 * width));
        world.add_body(plate.position(Vec3::Y * (0.3 + width)).rotation(dice.rotation())).unwrap();
        [seconds_until_asleep(&mut world) * 60.0 * step]
    });
}

#[test]
fn a_box_that_lands_flat_across_two_tiles_bounces_straight_up() {
    hold(12, [("sideways speed, in upward ones", 0.02)], |dice| {
        let size = dice.spread(0.2, 2.0);
        let tile = |x: f32| BodyDesc::fixed(cuboid(10.0, 1.0, 10.0)).position([x, -0.5, 0.0]);
        let place = Vec3::new(size * dice.between(-0.3, 0.3), 0.5 * size + 1.0, 0.0);
        let block = BodyDesc::dynamic(cube(size)).position(place).restitution(0.8);
        let (mut world, [.., block]) = world_of(Settings::default(), [tile(-5.0), tile(5.0), block]);
        world.run(30);
        let velocity = world.get(block).velocity();
        [velocity.with_y(0.0).length() / velocity.y.abs()]
    });
}

#[test]
fn a_ball_bounces_on_a_crate_that_stands_on_the_floor_as_on_the_floor() {
    hold(24, [("error of the rebound's height", 0.1), ("the crate's hop, in sizes", 0.01)], |dice| {
        let (size, bounce, height) = (dice.spread(0.3, 2.0), dice.between(0.5, 0.9), dice.between(1.0, 3.0));
        let (mass, radius) = (dice.spread(0.5, 200.0), size * dice.between(0.1, 0.3));
        let stand = BodyDesc::dynamic(cube(size)).position(Vec3::Y * 0.5 * size).mass(mass * dice.spread(1.5, 50.0));
        let place = Vec3::new(size * dice.between(-0.2, 0.2), size + radius + height, size * dice.between(-0.2, 0.2));
        let ball = BodyDesc::dynamic(sphere(radius)).position(place).mass(mass).restitution(bounce);
        let (mut world, [_, stand, ball]) = world_of(Settings::default(), [floor(), stand, ball]);
        let fall = (60.0 * (2.0 * height / 9.81).sqrt()) as usize;
        world.run(fall);
        let [top, hop] = peaks(&mut world, fall + 2, |world| {
            [world.get(ball).position().y - size - radius, world.get(stand).position().y / size - 0.5]
        });
        [(top / (bounce * bounce * height) - 1.0).abs(), hop]
    });
}

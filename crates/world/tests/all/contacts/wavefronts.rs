//! On one thread, a very large island runs several passes at once. Threads that share it run them in turn.

use super::*;

fn assert_same_on_one_thread_and_two(start: &World) {
    let [alone, shared] = [1, 2].map(|threads| {
        let mut world = start.clone();
        world.set_thread_pool(pool(threads));
        world.run(3);
        world.state_hash()
    });
    assert_eq!(alone, shared);
}

#[test]
fn a_long_heap_of_boxes_and_balls_gets_the_bits_of_passes_in_turn() {
    let (mut world, dice, shapes) = (on_floor(Settings::default()), &mut Dice(5), [cube(0.1), sphere(0.05)]);
    for at in 0..30_000 {
        let place = Vec3::new((at / 40) as f32 - 375.0, 0.5 + (at % 5) as f32, (at / 5 % 8) as f32) * 0.0995;
        let body = BodyDesc::dynamic(shapes[usize::from(dice.below(4) != 0)].clone());
        world.add_body(body.position(place).velocity(dice.vector(0.05))).unwrap();
    }
    assert_same_on_one_thread_and_two(&world);
}

#[test]
fn a_long_net_gets_the_bits_of_passes_in_turn() {
    const WIDTH: usize = 30;
    let (mut world, dice, knot) = (World::with_settings(sleepless()).unwrap(), &mut Dice(6), cuboid(0.2, 0.1, 0.3));
    let mut knots = Vec::new();
    for at in 0..800 * WIDTH {
        let place = Vec3::new((at % WIDTH) as f32, 0.0, (at / WIDTH) as f32);
        knots.push(world.add_body(BodyDesc::dynamic(knot.clone()).position(place).velocity(dice.vector(1.0))).unwrap());
        for other in [at.checked_sub(1).filter(|_| at % WIDTH != 0), at.checked_sub(WIDTH)].into_iter().flatten() {
            let (first, second) = (knots[other], knots[at]);
            let joint = if dice.flip() { JointDesc::ball(first, second) } else { JointDesc::hinge(first, second) };
            world.add_joint(joint).unwrap();
        }
    }
    world.add_joint(JointDesc::ball(Attachment::WORLD, knots[0])).unwrap();
    assert_same_on_one_thread_and_two(&world);
}

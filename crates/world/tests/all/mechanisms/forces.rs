//! What joints report, and when they break.

use super::*;

#[test]
fn each_joint_of_a_hanging_chain_reports_the_weight_below_it() {
    hold(10, [("error of a force", 1e-3)], |dice| {
        let (mut world, links, load) = (empty(sleepless()), 3 + dice.below(30), dice.spread(1.0, 1e4));
        add_chain(&mut world, Vec3::ZERO, Vec3::NEG_Y, links, load);
        world.run(60);
        let error =
            |(at, joint): (usize, JointRef)| (joint.force() / (G * (load + (links - at) as f32))).distance(Vec3::Y);
        [highest(world.joints().enumerate().map(error))]
    });
}

#[test]
fn a_joint_breaks_just_above_its_strength_and_alone() {
    hold(12, [("wrong count of broken joints", 0.0)], |dice| {
        let (mut world, load, holds) = (World::new(), dice.spread(100.0, 1000.0), dice.flip());
        add_chain(&mut world, Vec3::ZERO, Vec3::NEG_Y, 10, load);
        for joint in world.joints().map(|joint| joint.handle()).collect::<Vec<_>>() {
            world
                .joint_mut(joint)
                .unwrap()
                .set_break_force(G * (load + 10.0) * if holds { 1.02 } else { 0.98 })
                .unwrap();
        }
        world.run(60);
        [world.joints().filter(|joint| !joint.is_enabled()).count().abs_diff(usize::from(!holds)) as f32]
    });
}

#[test]
fn a_joint_that_breaks_passes_on_no_more_than_its_strength() {
    hold(20, [("impulse over the strength for a step", 1.0), ("energy gained", 0.0)], |dice| {
        let (mass, speed, strength) = (dice.spread(3.0, 100.0), dice.between(5.0, 20.0), dice.spread(5.0, 400.0));
        let shape = if dice.flip() { sphere(0.2) } else { cube(0.3) };
        let shot = BodyDesc::dynamic(shape)
            .position(Vec3::X * -dice.between(1.0, 1.5) + dice.vector(0.05))
            .mass(mass)
            .velocity(Vec3::X * speed);
        let (mut world, [target, _]) = world_of(weightless(), [BodyDesc::dynamic(cube(0.5)).mass(1.0), shot]);
        world.add_joint(JointDesc::fixed(Attachment::WORLD, target).break_force(strength)).unwrap();
        let first = energy(&world);
        world.run(40);
        let momentum: Vec3 = moving(&world).map(|body| body.velocity() * body.mass()).sum();
        [momentum.distance(Vec3::X * mass * speed) / (strength / 60.0), energy(&world) / first - 1.0]
    });
}

#[test]
fn a_large_net_tears_with_no_more_than_its_strength() {
    let (mut world, side) = (empty(weightless()), 24);
    let place = |at: usize| Vec3::new((at % side) as f32, 0.0, (at / side) as f32) * 0.3;
    let balls: Vec<_> = (0..side * side)
        .map(|at| world.add_body(part(sphere(0.1), place(at), 1.0).velocity(Vec3::X * 5.0)).unwrap())
        .collect();
    for at in 0..side * side {
        for other in [(at % side > 0).then(|| at - 1), at.checked_sub(side)].into_iter().flatten() {
            world.add_joint(JointDesc::ball(balls[other], balls[at])).unwrap();
        }
    }
    let hook = world.add_joint(JointDesc::ball(Attachment::WORLD, balls[0]).break_force(60.0)).unwrap();
    world.run(5);
    let lost = 5.0 * (side * side) as f32 - moving(&world).map(|body| body.velocity().x).sum::<f32>();
    assert!(!world.joint(hook).unwrap().is_enabled() && lost < 1.05, "{lost} kg m/s");
}

fn winch(joint: impl FnOnce(JointDesc) -> JointDesc) -> (World, BodyHandle, JointHandle) {
    let (mut world, [load]) = world_of(Settings::default(), [part(cube(1.0), Vec3::NEG_Y * 16.5, 500.0)]);
    let rope = JointDesc::rope(Attachment::world(Vec3::ZERO), (load, Vec3::Y * 0.5), 16.0).break_force(1000.0 * G);
    let rope = world.add_joint(joint(rope)).unwrap();
    (world, load, rope)
}

#[test]
fn a_rope_that_is_shortened_step_by_step_bears_just_the_weight() {
    let (mut world, load, rope) = winch(|rope| rope);
    for step in 1..=300 {
        world.joint_mut(rope).unwrap().set_limit(0, Limit::linear([0, 1, 2], 0.0, 16.0 - step as f32 / 60.0)).unwrap();
        world.step();
        assert_at(world.joint(rope).unwrap().force(), Vec3::Y * 500.0 * G, 5.0 * G);
    }
    assert_near(world.get(load).position().y, -11.5, 0.005);
}

#[test]
fn a_winch_gives_its_load_a_velocity_and_only_pulls() {
    let drive = Drive::distance().velocity_target(-1.0).damping(1e7).maximum_force(750.0 * G);
    let (mut world, load, rope) = winch(|rope| rope.drive(drive));
    world.run(120);
    assert_at(world.get(load).velocity(), Vec3::Y, 0.002);
    assert_at(world.joint(rope).unwrap().force(), Vec3::Y * 500.0 * G, 0.5 * G);

    let mut copies =
        [World::from_desc(&WorldDesc::from_json(world.to_desc().to_json().unwrap()).unwrap()).unwrap(), World::new()];
    copies[1].restore(&Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap());
    assert!(copies.iter().all(|copy| copy.joints().next().unwrap().drives() == [drive]));

    world.edit(load).set_velocity(Vec3::Y * 5.0).unwrap();
    world.run(6);
    assert_near(world.get(load).velocity().y, 5.0 - 0.1 * G, 0.002);
    assert_refused(
        world.joint_mut(rope).unwrap().set_drive(0, {
            let mut bad = drive;
            bad.angular = true;
            bad
        }),
        &["distance", "angular"],
    );
}

#[test]
fn a_drive_on_a_free_distance_pushes_like_a_cylinder() {
    let (mut world, [boom]) = world_of(Settings::default(), [bar(Vec3::ZERO, Vec3::X * 4.0, 0.2, 800.0)]);
    world.add_joint(JointDesc::hinge(Attachment::WORLD, boom).anchor(Vec3::ZERO).axis(Vec3::Z)).unwrap();
    let servo = Drive::distance().position_target(1.7).stiffness(1e9).damping(2e8);
    let cylinder =
        world.add_joint(JointDesc::new(Attachment::world(Vec3::NEG_Y), (boom, Vec3::NEG_X)).drive(servo)).unwrap();
    world.run(180);
    assert_near(world.joint(cylinder).unwrap().offsets().length(), 1.7, 1e-3);
    // By the law of cosines, in a triangle with two sides of 1.
    assert_near(world.get(boom).position().y / 2.0, 0.5 * 1.7 * 1.7 - 1.0, 2e-3);
}

#[test]
fn like_supports_share_a_load_and_hold_it_together() {
    hold(24, [("error of a share", 0.05), ("wrong count of broken joints", 0.0)], |dice| {
        let (count, mass, kind, holds) = (2 + dice.below(7), dice.spread(1.0, 1e4), dice.below(3), dice.below(4) > 0);
        let (mut world, [load]) =
            world_of(sleepless(), [part(cuboid(2.0, 0.5, 2.0), Vec3::ZERO, mass).rotation(dice.heading())]);
        let share = mass * G / count as f32;
        for at in 0..count {
            let place = math::rotate(turn(Vec3::Y, 360.0 * at as f32 / count as f32), Vec3::X);
            let on_load = (load, world.get(load).pose().inverse().transform_point(place));
            let joint = match kind {
                0 => JointDesc::rope(Attachment::world(place + Vec3::Y * 2.0), on_load, 2.0),
                1 => JointDesc::ball(Attachment::WORLD, load).anchor(place),
                _ => JointDesc::fixed(Attachment::WORLD, load).anchor(place),
            };
            world.add_joint(joint.break_force(share * if holds { 1.1 } else { 0.9 })).unwrap();
        }
        world.run(60);
        let errors = world.joints().filter(|_| holds).map(|joint| (joint.force() / share).distance(Vec3::Y));
        [
            highest(errors.chain([0.0])),
            world.joints().filter(|joint| joint.is_enabled() != holds).count().saturating_sub(usize::from(!holds))
                as f32,
        ]
    });
}

#[test]
fn a_body_that_is_pulled_two_ways_is_torn_from_its_weaker_joint() {
    let hand = BodyDesc::kinematic(cube(0.1)).position(Vec3::X * 2.0).velocity(Vec3::X * 0.1);
    let (mut world, [hand, sign]) = world_of(Settings::default(), [hand, block(Vec3::ZERO)]);
    let wall = world.add_joint(JointDesc::fixed(Attachment::WORLD, sign).break_force(500.0)).unwrap();
    let grip = world.add_joint(JointDesc::fixed(hand, sign).break_force(5000.0)).unwrap();
    world.run(60);
    assert!(!world.joint(wall).unwrap().is_enabled() && world.joint(grip).unwrap().is_enabled());
    assert_near(world.get(sign).position().x, 0.1, 1e-3);
}

#[test]
fn joints_that_do_not_fit_report_a_force_against_each_other() {
    let (mut world, [body]) = world_of(weightless().sleeping(false), [block(Vec3::ZERO).mass(30.0)]);
    let joints = [-1.0, 1.0].map(|side| {
        world
            .add_joint(JointDesc::ball(Attachment::world(Vec3::X * 0.5005 * side), (body, Vec3::X * 0.5 * side)))
            .unwrap()
    });
    world.run(30);
    for (joint, side) in joints.into_iter().zip([-1.0, 1.0]) {
        assert_at(world.joint(joint).unwrap().force() / (30.0 * G), Vec3::X * 6.0 * side, 0.5);
    }
}

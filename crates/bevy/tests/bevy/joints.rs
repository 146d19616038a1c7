use std::f32::consts::TAU;

use crate::game::*;

#[test]
fn a_pendulum_has_its_period_whatever_is_spawned_first() {
    for joint_first in [true, false] {
        let mut game = Game::new();
        let bob = game.add(Transform::from_xyz(2.0 * 0.1f32.sin(), -2.0 * 0.1f32.cos(), 0.0));
        let joint = Joint::hinge(JointEnd::WORLD, bob).anchor(Vec3::ZERO).axis(Vec3::Z);
        if joint_first {
            game.add(joint.clone());
            game.run(3);
        }
        game.put(bob, (RigidBody::Dynamic, Collider::sphere(0.05), NeverSleep));
        if !joint_first {
            game.put(bob, joint);
        }
        let quarter = TAU * (2.0 / G).sqrt() / 4.0;
        game.run((quarter * 5.0 / DT).round() as usize);
        near3(game.at(bob), [0.0, -2.0, 0.0], 0.01);
        near(game.velocity(bob).x, -0.1 * (2.0 * G).sqrt(), 0.01);
    }
}

#[test]
fn each_kind_of_joint_holds_what_it_should() {
    let hung = |make: fn(Entity) -> Joint| {
        let mut game = Game::new();
        let ball = game.ball([1.0, 0.0, 0.0]);
        game.put(ball, (Mass(1.0), LinearDamping(3.0), AngularDamping(3.0), NeverSleep, make(ball)));
        game.run(500);
        game.at(ball)
    };
    near3(hung(|ball| Joint::fixed(JointEnd::world(Vec3::ZERO), ball)), Vec3::X, 0.01);
    near3(hung(|ball| Joint::ball(JointEnd::world(Vec3::ZERO), ball)), Vec3::NEG_Y, 0.01);
    near3(hung(|ball| Joint::hinge(JointEnd::world(Vec3::ZERO), ball).axis(Vec3::Y)), Vec3::X, 0.01);
    near3(
        hung(|ball| Joint::slider(JointEnd::WORLD, ball).axis(Vec3::Y).limit(Limit::linear([0], -2.0, 0.0))),
        [1.0, -2.0, 0.0],
        0.01,
    );
    near3(
        hung(|ball| Joint::swing_twist(JointEnd::world(Vec3::ZERO), ball, 0.5, 0.1)),
        [0.5f32.cos(), -0.5f32.sin(), 0.0],
        0.01,
    );
    near3(hung(|ball| Joint::distance(JointEnd::world(Vec3::ZERO), ball, 1.0)), Vec3::NEG_Y, 0.01);
    near3(hung(|ball| Joint::rope(JointEnd::world(Vec3::ZERO), ball, 3.0)), Vec3::NEG_Y * 3.0, 0.01);
    near3(
        hung(|ball| Joint::spring(JointEnd::world(Vec3::ZERO), ball, 1.0, 20.0, 1.0)),
        Vec3::NEG_Y * (1.0 + G / 20.0),
        0.01,
    );
}

#[test]
fn a_drive_is_edited_in_place() {
    let mut game = Game::weightless();
    let wheel = game.ball(Vec3::ZERO);
    let axle = game.add(Joint::hinge(JointEnd::WORLD, wheel).drive(Drive::angular(0).damping(1e5)));
    game.run(1);
    let handle = game.physics().joint_handle(axle);
    game.edit::<Joint>(axle).drives[0].velocity_target = 3.0;
    game.run(128);
    near3(game.read::<AngularVelocity>(wheel).0, Vec3::X * 3.0, 0.01);
    near(game.ask(|physics| physics.joint(axle).unwrap().angles().x), 6.0, 0.05);
    assert_eq!(game.physics().joint_handle(axle), handle);
}

#[test]
fn moving_one_end_drags_the_body_by_the_point_that_was_grabbed() {
    let mut game = Game::new();
    let ball = game.ball(Vec3::ZERO);
    game.put(ball, (LinearDamping(5.0), AngularDamping(5.0)));
    let grab = game.add(Joint::ball(JointEnd::world(Vec3::Y), ball));
    for _ in 0..100 {
        game.run(1);
        game.edit::<Joint>(grab).first.position.x += 0.02;
    }
    game.run(300);
    near3(game.at(ball), Vec3::X * 2.0, 0.02);
}

#[test]
fn an_end_in_an_entitys_frame_follows_its_scale() {
    let mut game = Game::new();
    let ball = game.ball([0.0, -2.0, 0.0]);
    game.edit::<Transform>(ball).scale = Vec3::splat(2.0);
    game.add(Joint::ball(JointEnd::world(Vec3::ZERO), (ball, Vec3::Y)));
    game.run(100);
    near3(game.at(ball), [0.0, -2.0, 0.0], 0.01);
    game.edit::<Transform>(ball).scale = Vec3::splat(3.0);
    game.run(200);
    near3(game.at(ball), [0.0, -3.0, 0.0], 0.01);
}

#[test]
fn a_joint_is_the_same_when_its_body_comes_back_and_lets_go_when_one_is_despawned() {
    let mut game = Game::new();
    let post = game.add(RigidBody::Static);
    let bob = game.ball([2.0, 0.0, 0.0]);
    game.add(Joint::ball(post, bob).anchor(Vec3::ZERO));
    game.run(20);
    game.strip::<(RigidBody, Collider)>(bob);
    game.edit::<Transform>(bob).translation += Vec3::NEG_Y * 0.5;
    game.run(5);
    assert_eq!(game.engine().joint_count(), 0);
    game.put(bob, (RigidBody::Dynamic, Collider::sphere(0.5)));
    game.run(100);
    near(game.at(bob).length(), 2.0, 0.01);

    game.despawn(post);
    game.run(200);
    assert!(game.at(bob).length() > 20.0);
}

#[test]
fn a_joint_breaks_once_and_is_mended_by_removing_the_marker() {
    let mut game = Game::new();
    game.listen::<JointBreak>();
    let lamp = game.ball(Vec3::ZERO);
    game.put(lamp, Mass(10.0));
    let cord = game.add(Joint::rope(JointEnd::world(Vec3::Y), lamp, 1.0).break_force(11.0 * G));
    game.run(20);
    assert!(game.take::<JointBreak>().is_empty());
    game.put(lamp, Mass(12.0));
    game.run(20);
    assert_eq!(Vec::from_iter(game.take::<JointBreak>().iter().map(|event| event.entity)), [cord]);
    assert!(game.entity(cord).contains::<Broken>() && game.at(lamp).y < -0.3);

    game.edit::<Joint>(cord).break_force = f32::INFINITY;
    game.run(5);
    assert!(game.velocity(lamp).y < -3.0);
    game.strip::<Broken>(cord);
    game.run(100);
    near(game.at(lamp).distance(Vec3::Y), 1.0, 0.01);
}

#[test]
fn another_joint_is_fixed_afresh_and_the_same_one_inserted_again_is_not() {
    let mut game = Game::weightless();
    let cart = game.ball(Vec3::ZERO);
    let slider = Joint::slider(JointEnd::WORLD, cart).limit(Limit::linear([0], 0.0, 1.0));
    game.put(cart, (slider.clone(), LinearVelocity(Vec3::X)));
    for _ in 0..128 {
        game.put(cart, slider.clone());
        game.run(1);
    }
    near(game.at(cart).x, 1.0, 0.01);

    game.put(cart, Broken);
    game.strip::<Joint>(cart);
    game.put(cart, (slider, LinearVelocity(Vec3::X)));
    game.run(128);
    near(game.at(cart).x, 2.0, 0.01);

    game.put(cart, (Joint::fixed(JointEnd::WORLD, cart), LinearVelocity(Vec3::NEG_X)));
    game.run(64);
    near(game.at(cart).x, 2.0, 0.01);
}

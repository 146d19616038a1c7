//! A mechanism gets the same bits alone, beside its equals, at any vector width, and after a rollback.

use drystone::SimdLevel;

use super::*;

/// Of each sort, enough for one full group and three that are left alone.
const SAMPLES: usize = 5 * 19;

/// One of five sorts of mechanism, with masses and speeds of its own, 30 m from the last.
fn add_sample(world: &mut World, index: usize) -> std::ops::Range<usize> {
    let (dice, first, place) = (&mut Dice(index as u64 + 77), world.body_count(), Vec3::Z * 30.0 * index as f32);
    world.add_body(BodyDesc::fixed(cuboid(20.0, 1.0, 20.0)).position(place - Vec3::Y * 0.5)).unwrap();
    match index % 5 {
        0 => {
            _ = add_cart(world, place + Vec3::Y * 0.2, dice.spread(50.0, 5000.0), motor(9.0, dice.spread(10.0, 3000.0)))
        }
        1 => {
            _ = add_chain(
                world,
                place + Vec3::Y * 1.5,
                dice.direction().with_y(0.0).normalize(),
                6,
                dice.spread(1.0, 5000.0),
            )
        }
        2 => {
            let load = world.add_body(part(cube(1.0), place + Vec3::Y * 3.0, 10.0).velocity(dice.vector(0.2))).unwrap();
            for corner in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
                let sling = JointDesc::rope(Attachment::world(place + corner + Vec3::Y * 5.0), (load, corner), 2.0);
                world.add_joint(sling.break_force(dice.spread(20.0, 2000.0))).unwrap();
            }
        }
        3 => {
            let mut previous = None;
            for at in 0..6 {
                let [from, to] = [at, at + 1].map(|at| place + Vec3::new(0.4 * at as f32, 0.5 + 0.1 * at as f32, 0.0));
                let body = world.add_body(bar(from, to, 0.1, dice.spread(0.5, 20.0)).collides_with(1)).unwrap();
                if let Some(previous) = previous.replace(body) {
                    world.add_joint(JointDesc::swing_twist(previous, body, 0.4, 0.2).anchor(from)).unwrap();
                }
            }
        }
        _ => {
            let (mut previous, servo) =
                (Attachment::WORLD, Drive::angular(0).mode(DriveMode::Acceleration).stiffness(9.0));
            for at in 0..5 {
                let [from, to] = [at, at + 1].map(|at| place + Vec3::new(0.5 * at as f32, 1.0, 0.0));
                let link = bar(from, to, 0.1, dice.spread(0.5, 200.0))
                    .collides_with(1)
                    .restitution(0.5)
                    .rolling_resistance(0.01);
                let body = world.add_body(link.velocity(dice.vector(3.0))).unwrap();
                let joint = match at {
                    0 => JointDesc::hinge(previous, body).drive(servo).break_force(dice.spread(500.0, 5e4)),
                    1 => JointDesc::rope(previous, body, 0.1),
                    2 => JointDesc::slider(previous, body).limit(Limit::linear([0], -0.1, 0.1)),
                    _ => JointDesc::swing_twist(previous, body, 0.3, 0.2),
                };
                world.add_joint(joint.anchor(from).axis(Vec3::Z)).unwrap();
                previous = body.into();
            }
        }
    }
    first..world.body_count()
}

fn motions(world: &World, bodies: std::ops::Range<usize>) -> Vec<(Pose, Vec3, Vec3)> {
    let motion = |body: BodyRef| (body.pose(), body.velocity(), body.angular_velocity());
    world.bodies().take(bodies.end).skip(bodies.start).map(motion).collect()
}

fn crowd(level: SimdLevel) -> (World, Vec<std::ops::Range<usize>>) {
    let mut world = empty(Settings::default().simd(level));
    let samples = (0..SAMPLES).map(|index| add_sample(&mut world, index)).collect();
    (world, samples)
}

#[test]
fn a_mechanism_gets_the_same_bits_alone_and_in_a_crowd_at_any_width() {
    let alone = |index: usize| {
        let mut world = empty(Settings::default());
        let bodies = add_sample(&mut world, index);
        world.run(50);
        motions(&world, bodies)
    };
    let alone: Vec<_> = (0..SAMPLES).map(alone).collect();
    for level in [SimdLevel::Scalar, SimdLevel::Sse, SimdLevel::Avx2, SimdLevel::Avx512] {
        let (mut world, samples) = crowd(level);
        world.run(50);
        let differing: Vec<_> =
            (0..SAMPLES).filter(|&index| motions(&world, samples[index].clone()) != alone[index]).collect();
        assert!(differing.is_empty(), "{differing:?} at {level:?}");
        assert!(world.joints().any(|joint| !joint.is_enabled()), "nothing broke");
    }
}

#[test]
fn loaded_mechanisms_go_on_to_the_bit_after_a_rollback() {
    let mut world = crowd(SimdLevel::default()).0;
    world.run(35);
    let (saved, mut other) = (world.snapshot(), World::new());
    world.run(20);
    other.restore(&Snapshot::from_trusted_bytes(&saved.to_bytes()).unwrap());
    let expected = world.state_hash();
    world.restore(&saved);
    for mut world in [world, other] {
        world.run(20);
        assert_eq!(world.state_hash(), expected);
    }
}

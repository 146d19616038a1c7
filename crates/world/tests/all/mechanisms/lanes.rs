//! A mechanism gets the same bits alone, beside its equals, at any vector width, and after a rollback.

use drystone::SimdLevel;

use super::*;

/// One of three sorts of mechanism, with masses and speeds of its own, 30 m from the last.
fn add_sample(world: &mut World, index: usize) -> std::ops::Range<usize> {
    let (dice, first, place) = (&mut Dice(index as u64 + 77), world.body_count(), Vec3::Z * 30.0 * index as f32);
    world.add_body(BodyDesc::fixed(cuboid(20.0, 1.0, 20.0)).position(place - Vec3::Y * 0.5)).unwrap();
    match index % 3 {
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
    // With no budget, no island's substeps depend on another's.
    let mut world = empty(Settings::default().simd(level).extra_substep_budget(0));
    let samples = (0..56).map(|index| add_sample(&mut world, index)).collect();
    (world, samples)
}

#[test]
fn a_mechanism_gets_the_same_bits_alone_and_in_a_crowd_at_any_width() {
    let alone = |index: usize| {
        let mut world = empty(Settings::default().extra_substep_budget(0));
        let bodies = add_sample(&mut world, index);
        world.run(50);
        motions(&world, bodies)
    };
    let alone: Vec<_> = (0..56).map(alone).collect();
    for level in [SimdLevel::Scalar, SimdLevel::Sse, SimdLevel::Avx2, SimdLevel::Avx512] {
        let (mut world, samples) = crowd(level);
        world.run(50);
        let differing: Vec<_> =
            (0..56).filter(|&index| motions(&world, samples[index].clone()) != alone[index]).collect();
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

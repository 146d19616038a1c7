//! A ragdoll with swing and twist limits is shoved over, and comes to rest on the floor.

use drystone::prelude::*;

fn main() -> Result<(), drystone::Error> {
    let mut world = World::new();
    world.add_body(BodyDesc::fixed(Shape::cuboid([20.0, 1.0, 20.0])?).position([0.0, -0.5, 0.0]))?;

    // Parts that share a group do not collide with each other.
    let part = |shape: &Shape, x: f32, y: f32| {
        BodyDesc::dynamic(shape.clone()).position([x, y, 0.0]).group(1).rolling_resistance(0.05)
    };
    let (trunk, limb) = (Shape::cuboid([0.34, 0.28, 0.2])?, Shape::capsule(0.06, 0.28)?);
    let pelvis = world.add_body(part(&trunk, 0.0, 1.0))?;
    let chest = world.add_body(part(&trunk, 0.0, 1.3))?;
    let head = world.add_body(part(&Shape::sphere(0.11)?, 0.0, 1.58))?;
    world.add_joint(JointDesc::swing_twist(pelvis, chest, 0.5, 0.4).anchor([0.0, 1.15, 0.0]).axis(Vec3::Y))?;
    world.add_joint(JointDesc::swing_twist(chest, head, 0.7, 1.0).anchor([0.0, 1.46, 0.0]).axis(Vec3::Y))?;

    for side in [-1.0, 1.0] {
        // An arm, whose elbow bends forward, and a leg, whose knee bends back.
        for (root, x, top, swing, bend) in
            [(chest, 0.25 * side, 1.42, 1.5, [-2.4, 0.0]), (pelvis, 0.1 * side, 0.84, 1.0, [0.0, 2.4])]
        {
            let upper = world.add_body(part(&limb, x, top - 0.2))?;
            let lower = world.add_body(part(&limb, x, top - 0.6))?;
            world.add_joint(JointDesc::swing_twist(root, upper, swing, 0.5).anchor([x, top, 0.0]).axis(Vec3::NEG_Y))?;
            world.add_joint(JointDesc::hinge(upper, lower).anchor([x, top - 0.4, 0.0]).limit(Limit::angular(
                [0],
                bend[0],
                bend[1],
            )))?;
        }
    }

    world.body_mut(chest)?.apply_impulse([20.0, 0.0, -60.0])?;
    while !world.body(head)?.is_asleep() && world.step_count() < 1200 {
        world.step();
        if world.step_count().is_multiple_of(30) {
            println!("step {:4}: the head is at {:.2}", world.step_count(), world.body(head)?.position());
        }
    }
    println!("asleep: {}, after {} steps", world.body(head)?.is_asleep(), world.step_count());
    assert!(world.body(head)?.is_asleep() && world.body(head)?.position().y < 0.5);
    Ok(())
}

#[test]
fn it_ends_as_it_should() -> Result<(), drystone::Error> {
    main()
}

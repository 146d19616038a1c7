//! A boom on a hinge: a motor swings it against its limit, and then a servo brings it back.

use drystone::prelude::*;

fn main() -> Result<(), drystone::Error> {
    let mut world = World::new();
    let boom = world.add_body(BodyDesc::dynamic(Shape::cuboid([2.0, 0.1, 0.1])?).position([1.0, 1.0, 0.0]))?;
    let hinge = world.add_joint(
        JointDesc::hinge(Attachment::WORLD, boom)
            .anchor([0.0, 1.0, 0.0])
            .axis([0.0, 0.0, 1.0])
            .limit(Limit::angular([0], 0.0, 1.4))
            .drive(Drive::angular(0).velocity_target(1.0).damping(5000.0).maximum_force(400.0)),
    )?;

    for step in 1..=240 {
        if step == 120 {
            let servo = Drive::angular(0).position_target(0.3).stiffness(20_000.0).damping(4000.0);
            world.joint_mut(hinge)?.set_drive(0, servo)?;
        }
        world.step();
        if step % 20 == 0 {
            let joint = world.joint(hinge)?;
            println!("{:4.2} s: {:5.3} rad, {:6.1} N·m", step as f32 / 60.0, joint.angles().x, joint.torque().z);
        }
    }
    assert!((world.joint(hinge)?.angles().x - 0.3).abs() < 0.02);
    Ok(())
}

#[test]
fn it_ends_as_it_should() -> Result<(), drystone::Error> {
    main()
}

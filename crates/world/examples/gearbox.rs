//! A motor of 5 N·m lifts 200 kg through two pairs of gears and a rack.

use drystone::CouplingDesc;
use drystone::prelude::*;

fn main() -> Result<(), drystone::Error> {
    let (mut world, disc) = (World::new(), Shape::cylinder(0.1, 0.02)?);
    let mut shaft = |x: f32| {
        let body = world.add_body(BodyDesc::dynamic(&disc).position([x, 0.0, 0.0]))?;
        world.add_joint(JointDesc::hinge(Attachment::WORLD, body).axis(Vec3::Y))
    };
    let [input, middle, output] = [shaft(0.0)?, shaft(0.3)?, shaft(0.6)?];
    let load = world.add_body(BodyDesc::dynamic(Shape::cuboid([0.4; 3])?).mass(200.0).position([1.2, 0.0, 0.0]))?;
    let rack = world.add_joint(JointDesc::slider(Attachment::WORLD, load).axis(Vec3::Y))?;

    let first_pair = world.add_coupling(CouplingDesc::gear(input, middle, 5.0))?;
    world.add_coupling(CouplingDesc::gear(middle, output, 6.0))?;
    world.add_coupling(CouplingDesc::rack(output, rack, 0.05))?;
    world.joint_mut(input)?.set_drives(&[Drive::angular(0).velocity_target(60.0).damping(1e3).maximum_force(5.0)])?;

    for second in 1..=4 {
        (0..60).for_each(|_| world.step());
        println!("after {second} s the load is {:.3} m up", world.body(load)?.position().y);
    }
    // 60 rad/s, geared down by 30, on a pinion of 0.05 m.
    assert!((world.body(load)?.velocity().y - 0.1).abs() < 0.001);
    let torque = world.coupling(first_pair)?.forces()[0].abs();
    println!("the motor gives {torque:.2} N·m");
    assert!((torque - 200.0 * 9.81 * 0.05 / 30.0).abs() < 0.05);
    Ok(())
}

#[test]
fn it_ends_as_it_should() -> Result<(), drystone::Error> {
    main()
}

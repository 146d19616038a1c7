//! A boat floats at the draught that its weight gives it, carries a crate across some waves, and sleeps once all is calm.

use drystone::prelude::*;
use drystone::{WaterDesc, Wave};

fn main() -> Result<(), drystone::Error> {
    let mut world = World::new();
    let sea = world.add_water(WaterDesc::new(0.0).wave(Wave::new(0.15, 12.0).direction([1.0, 0.0, -1.0])))?;

    // A hull is solid to the water, so it is given the mass of a hollow one, and a low centre.
    let side = |x: f32| [[x, 0.4, -2.5], [x, 0.4, 1.5], [0.8 * x, -0.4, -2.5], [0.8 * x, -0.4, 1.2]];
    let hull = Shape::convex([side(1.1), side(-1.1)].concat().into_iter().chain([[0.0, 0.4, 3.0]]))?;
    let boat = world.add_body(BodyDesc::dynamic(hull).mass(1800.0).center_of_mass([0.0, -0.2, -0.5]))?;
    let cargo = BodyDesc::dynamic(Shape::cuboid([0.8, 0.5, 0.8])?).mass(200.0).position([0.0, 0.65, -0.5]);
    let cargo = world.add_body(cargo)?;

    for step in 0..900 {
        world.body_mut(boat)?.apply_force([0.0, 0.0, 1500.0])?;
        world.step();
        if step % 100 == 0 {
            println!("at {:.2}, making {:.2} m/s", world.body(boat)?.position(), world.body(boat)?.velocity().z);
        }
    }
    assert!(world.body(boat)?.position().z > 10.0);

    world.set_water(sea, WaterDesc::new(0.0))?;
    while !world.body(boat)?.is_asleep() && world.step_count() < 6000 {
        world.step();
    }
    let displaced = 1000.0 * world.water(sea)?.submerged_volume(boat)?;
    println!("asleep after {} steps, displacing {displaced:.0} kg of water", world.step_count());
    assert!(world.body(boat)?.is_asleep() && (displaced - 2000.0).abs() < 10.0);
    assert!(world.body(cargo)?.position().y > 0.5);
    Ok(())
}

#[test]
fn it_ends_as_it_should() -> Result<(), drystone::Error> {
    main()
}

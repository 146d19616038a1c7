//! A car speeds up over rolling ground, turns, and brakes to a stop.

use drystone::prelude::*;
use drystone::{TerrainOptions, VehicleDesc, generate_heightfield};

fn main() -> Result<(), drystone::Error> {
    let mut world = World::new();
    let hills = generate_heightfield(&TerrainOptions::new(257).spacing(2.0).amplitude(1.0))?;
    world.add_body(BodyDesc::fixed(Shape::heightfield(hills.into())?).friction(1.0))?;

    let chassis = BodyDesc::dynamic(Shape::cuboid([1.8, 0.5, 4.2])?).mass(1400.0).position([0.0, 2.0, -150.0]);
    let chassis = world.add_body(chassis)?;
    let car = world.add_vehicle(chassis, VehicleDesc::car([0.8, -0.25, 1.35], 0.35))?;

    let mut speeds = Vec::new();
    for (seconds, throttle, steer, brake) in [(7, 1.0, 0.0, 0.0), (3, 0.1, 0.03, 0.0), (7, 0.0, 0.0, 1.0)] {
        let mut driver = world.vehicle_mut(car)?;
        driver.set_throttle(throttle)?;
        driver.set_steer(steer)?;
        driver.set_brake(brake)?;
        for _ in 0..seconds {
            (0..60).for_each(|_| world.step());
            let car = world.vehicle(car)?;
            // A game would draw each wheel at `wheel.interpolated_pose()`.
            let loads: Vec<_> = car.wheels().map(|wheel| wheel.load().round()).collect();
            println!(
                "{:5.1} m/s in gear {} at {:4.0} rpm, on loads of {loads:?} N",
                car.speed(),
                car.gear(),
                car.rpm()
            );
        }
        speeds.push(world.vehicle(car)?.speed());
    }
    assert!(speeds[0] > 25.0 && speeds[2] == 0.0);
    assert!(world.body(chassis)?.position().x > 10.0 && world.body(chassis)?.is_asleep());
    Ok(())
}

#[test]
fn it_ends_as_it_should() -> Result<(), drystone::Error> {
    main()
}

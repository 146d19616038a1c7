//! A character walks up stairs, down and up slopes, and crosses a gap on a moving platform.

use drystone::Error;
use drystone::prelude::*;

const SPEED: f32 = 3.0;
/// Where the gap starts and ends, and the height of its sides.
const GAP: [f32; 2] = [20.0, 29.0];
const DECK: f32 = 2.0;

/// A block whose top runs from one (x, y) to another.
fn stretch([x0, y0]: [f32; 2], [x1, y1]: [f32; 2]) -> Result<BodyDesc, Error> {
    let side = [[x0, y0], [x1, y1], [x0, -1.0], [x1, -1.0]];
    Ok(BodyDesc::fixed(Shape::convex(side.into_iter().flat_map(|[x, y]| [[x, y, -2.0], [x, y, 2.0]]))?))
}

fn build_course(world: &mut World) -> Result<(), Error> {
    world.add_body(stretch([-2.0, 0.0], [3.0, 0.0])?.name("start"))?;
    for stair in 0..10 {
        let (x, y) = (3.0 + 0.4 * stair as f32, 0.2 * (stair + 1) as f32);
        world.add_body(stretch([x, y], [x + 0.4, y])?.name("stairs"))?;
    }
    world.add_body(stretch([7.0, DECK], [13.0, 0.0])?.name("slope down"))?;
    world.add_body(stretch([13.0, 0.0], [16.0, DECK])?.name("slope up"))?;
    world.add_body(stretch([16.0, DECK], [GAP[0], DECK])?.name("quay"))?;
    world.add_body(stretch([GAP[1], DECK], [40.0, DECK])?.name("finish"))?;
    Ok(())
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    build_course(&mut world)?;
    let berths = [GAP[0] + 1.5, GAP[1] - 1.5];
    let ferry = BodyDesc::kinematic(Shape::cuboid([3.0, 0.2, 3.0])?).position([berths[0], DECK - 0.1, 0.0]);
    let ferry = world.add_body(ferry.name("ferry"))?;
    let hero = world.add_character(CharacterDesc::new(Shape::capsule(0.3, 1.2)?).position([0.0, 1.0, 0.0]))?;

    let mut last_ground = String::new();
    for step in 0..720 {
        // Once the character is in the middle of the ferry, it stands still and the ferry crosses.
        let (position, ferry_x) = (world.character(hero)?.position(), world.body(ferry)?.position().x);
        let crossing = position.x >= berths[0] && ferry_x < berths[1];
        world.body_mut(ferry)?.set_velocity(Vec3::X * if crossing { 2.0 } else { 0.0 })?;
        world.character_mut(hero)?.set_wish_velocity(Vec3::X * if crossing { 0.0 } else { SPEED })?;
        world.step();

        let ground = match world.character(hero)?.ground() {
            Some(ground) => world.body(ground.body)?.name().unwrap_or("something").to_owned(),
            None => "air".to_owned(),
        };
        if ground != last_ground {
            println!("{:5.2} s  x = {:5.2}  y = {:4.2}  {ground}", step as f32 / 60.0, position.x, position.y);
            last_ground = ground;
        }
    }
    assert_eq!(last_ground, "finish");
    Ok(())
}

#[test]
fn it_ends_as_it_should() -> Result<(), Error> {
    main()
}

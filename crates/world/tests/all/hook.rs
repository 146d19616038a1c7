use drystone::prelude::*;

use crate::kit::*;
use crate::random::*;

#[test]
fn a_one_way_platform_lets_a_ball_up_and_then_holds_it() {
    let platform = BodyDesc::fixed(cuboid(4.0, 0.1, 4.0)).position([0.0, 1.95, 0.0]).contact_hook(true);
    let (mut world, [_, jumper]) =
        world_of(Settings::default(), [platform, ball(Vec3::ZERO).velocity([0.0, 8.0, 0.0])]);
    for _ in 0..150 {
        world.step_with_hook(|contact| {
            if contact.normal().y < 0.7 || contact.separation() < -0.05 {
                contact.disable();
            }
        });
    }
    assert_near(world.get(jumper).position().y, 2.5, 0.01);
}

#[test]
fn a_conveyor_runs_the_surface_of_the_side_that_asked() {
    for (belt_asks, expected) in [(true, 2.0), (false, -2.0)] {
        let bodies = [floor().contact_hook(belt_asks), block([0.0, 0.5, 0.0]).contact_hook(!belt_asks)];
        let (mut world, [_, parcel]) = world_of(Settings::default(), bodies);
        for _ in 0..20 {
            world
                .update_with_hook(0.1, |_| {}, |contact| contact.set_surface_velocity([2.0, 0.0, 0.0]).unwrap())
                .unwrap();
        }
        assert_at(world.get(parcel).velocity(), [expected, 0.0, 0.0], 0.02);
    }
}

#[test]
fn the_hook_borrows_data_and_runs_only_for_colliders_that_ask() {
    let thrown = |z| block([0.0, 0.6, z]).velocity([3.0, -2.0, 0.0]);
    let (mut world, [ground, hooked, plain]) =
        world_of(weightless(), [floor(), thrown(0.0).contact_hook(true), thrown(5.0)]);
    let mut seen = Vec::new();
    for _ in 0..20 {
        world.step_with_hook(|contact| {
            seen.push((contact.first().body, contact.second().body, contact.normal().round(), contact.friction()));
            assert!(contact.set_friction(f32::NAN).is_err());
            contact.set_friction(0.0).unwrap();
            contact.set_restitution(1.0).unwrap();
        });
    }
    seen.dedup();
    assert_eq!(seen, [(hooked, ground, Vec3::NEG_Y, 0.5)]);
    assert_at(world.get(hooked).velocity(), [3.0, 2.0, 0.0], 0.05);
    assert!(world.get(plain).velocity().x < 2.5);
}

#[test]
fn a_shot_passes_a_wall_that_the_hook_drops() {
    let wall = BodyDesc::fixed(cuboid(0.02, 9.0, 9.0)).contact_hook(true);
    let shot = BodyDesc::dynamic(sphere(0.05)).position([-5.0, 0.0, 0.0]).velocity([200.0, 0.0, 0.0]);
    let (mut world, [_, shot]) = world_of(weightless(), [wall, shot]);
    for _ in 0..3 {
        world.step_with_hook(drystone::ContactEdit::disable);
        assert_eq!(world.events(), []);
    }
    assert_at(world.get(shot).position(), [5.0, 0.0, 0.0], 1e-3);
}

/// A plank that tumbles toward a thin hooked wall at x = 0, which no contact foresees if it is first knocked that way.
fn plank_and_wall(dice: &mut Dice) -> (World, BodyHandle) {
    let (length, speed) = (dice.spread(0.1, 2.0), dice.spread(30.0, 200.0));
    let hooked_wall = dice.flip();
    let wall = BodyDesc::fixed(cuboid(0.002, 900.0, 900.0)).contact_hook(hooked_wall);
    let plank = BodyDesc::dynamic(cuboid(length, 0.02 * length, 0.2 * length)).contact_hook(!hooked_wall).mass(1.0);
    let plank = plank.position(Vec3::NEG_X * (length * dice.between(0.6, 1.0))).rotation(dice.rotation());
    let (mut world, [_, plank]) = world_of(weightless(), [wall, plank.angular_velocity(dice.vector(40.0))]);
    match dice.flip() {
        true => world.edit(plank).apply_force(Vec3::X * (60.0 * speed)).unwrap(),
        false => world.edit(plank).set_velocity(Vec3::X * speed).unwrap(),
    }
    (world, plank)
}

#[test]
fn a_thin_hooked_wall_stops_a_spinning_plank() {
    hold(200, [("how far its middle gets past", 0.0)], |dice| {
        let ((mut world, plank), lends_hook) = (plank_and_wall(dice), dice.flip());
        let step = |_| {
            if lends_hook {
                world.step_with_hook(|_| {})
            } else {
                world.step()
            }
            world.get(plank).position().x
        };
        [highest((0..20).map(step))]
    });
}

#[test]
fn a_spinning_plank_loses_no_time_at_a_wall_that_is_solid_only_from_behind() {
    hold(100, [("distance from where it would be without the wall", 1e-3)], |dice| {
        let (mut alone, twin) = plank_and_wall(&mut Dice(dice.0));
        let (mut world, plank) = plank_and_wall(dice);
        let wall = alone.bodies().find(|body| body.handle() != twin).unwrap().handle();
        alone.remove_body(wall).unwrap();
        for _ in 0..10 {
            alone.step();
            world.step_with_hook(|contact| {
                let toward_plank = contact.normal() * if contact.first().body == plank { -1.0 } else { 1.0 };
                if toward_plank.x < 0.7 || contact.separation() < 0.0 {
                    contact.disable();
                }
            });
        }
        [world.get(plank).position().distance(alone.get(twin).position())]
    });
}

#[cfg(feature = "parallel")]
#[test]
fn a_panic_in_the_hook_reaches_the_caller_and_the_world_can_be_restored() {
    let (mut world, [_, body]) = world_of(sleepless(), [floor().contact_hook(true), block([0.0, 0.5, 0.0])]);
    world.set_thread_pool(pool(2));
    let saved = world.snapshot();
    let attempt = std::panic::AssertUnwindSafe(|| world.step_with_hook(|_| panic!("from the hook")));
    assert_eq!(std::panic::catch_unwind(attempt).unwrap_err().downcast_ref(), Some(&"from the hook"));
    world.restore(&saved);
    world.run(30);
    assert_near(world.get(body).position().y, 0.5, 0.01);
}

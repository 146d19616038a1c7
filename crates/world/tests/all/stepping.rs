use drystone::prelude::*;

use crate::kit::*;

const STEP: f32 = 1.0 / 60.0;

/// A body that covers 1 m in each step.
fn runner() -> (World, BodyHandle) {
    let (world, [body]) = world_of(weightless(), [ball(Vec3::ZERO).velocity([60.0, 0.0, 0.0])]);
    (world, body)
}

#[test]
fn the_defaults_are_as_documented() {
    let settings = World::new().settings();
    assert_eq!((settings.gravity, settings.time_step, settings.substeps), (Vec3::new(0.0, -9.81, 0.0), STEP, 4));
    assert_eq!(
        (settings.friction, settings.restitution, settings.density, settings.sleeping),
        (0.5, 0.0, 1000.0, true)
    );
}

#[test]
fn a_world_can_be_shared_between_threads() {
    fn shared<T: Send + Sync>(value: T) -> T {
        value
    }
    let (world, body) = runner();
    let (world, saved) = (shared(world.clone()), shared(world.snapshot()));
    let read = std::thread::scope(|scope| scope.spawn(|| (world.get(body).velocity().x, saved.step_count())).join());
    assert_eq!(read.unwrap(), (60.0, 0));
}

#[test]
fn bad_settings_are_refused_by_name() {
    let mut world = World::new();
    let good = world.settings();
    for (settings, field) in [
        (good.gravity([0.0, f32::NAN, 0.0]), "gravity"),
        (good.time_step(0.0), "timeStep"),
        (good.substeps(0), "substeps"),
        (good.friction(-1.0), "friction"),
        (good.restitution(f32::INFINITY), "restitution"),
        (good.density(0.0), "density"),
        (good.maximum_speed(-5.0), "maximumSpeed"),
    ] {
        assert_refused(world.set_settings(settings), &[field]);
    }
    assert_eq!(world.settings(), good);
}

#[test]
fn a_new_time_step_and_friction_reach_existing_bodies() {
    let (mut world, [_, slider]) =
        world_of(Settings::default().friction(0.0), [floor(), block([0.0, 0.5, 0.0]).velocity([3.0, 0.0, 0.0])]);
    world.run(20);
    assert_near(world.get(slider).velocity().x, 3.0, 1e-3);
    world.set_settings(world.settings().friction(0.2).time_step(0.01)).unwrap();
    world.run(50);
    assert_near(world.get(slider).velocity().x, 3.0 - 0.2 * G * 0.5, 0.02);
}

#[test]
fn update_takes_the_steps_that_fit_and_returns_the_rest() {
    let (mut world, body) = runner();
    assert_near(world.update(0.4 * STEP).unwrap(), 0.4, 1e-5);
    assert_eq!(world.step_count(), 0);
    assert_near(world.update(2.85 * STEP).unwrap(), 0.25, 1e-5);
    assert_eq!(world.step_count(), 3);
    assert_near(world.get(body).position().x, 3.0, 1e-4);
    assert_near(world.get(body).interpolated_pose().position.x, 2.25, 1e-4);
    assert_near(world.get(body).pose_at(0.5).position.x, 2.5, 1e-4);
}

#[test]
fn update_by_whole_steps_never_slips() {
    let (mut world, _) = runner();
    for frame in 1..=500 {
        world.update(0.05).unwrap();
        assert_eq!(world.step_count(), 3 * frame);
    }
}

#[test]
fn update_drops_time_beyond_eight_steps() {
    let (mut world, _) = runner();
    assert!(world.update(3600.0).unwrap() < 1.0);
    world.update(0.0).unwrap();
    assert_eq!(world.step_count(), 8);
}

#[test]
fn update_refuses_bad_time_and_no_time_moves_nothing() {
    let (mut world, body) = runner();
    let hash = world.state_hash();
    for seconds in [-0.1, f32::NAN, f32::INFINITY] {
        assert_refused(world.update(seconds), &["seconds"]);
    }
    assert_eq!(world.update(0.0).unwrap(), 0.0);
    assert_eq!((world.state_hash(), world.get(body).position()), (hash, Vec3::ZERO));
}

#[test]
fn rotation_is_interpolated_and_a_teleport_is_not() {
    let (mut world, [body]) = world_of(weightless(), [ball(Vec3::ZERO).angular_velocity([0.0, 12.0, 0.0])]);
    world.update(1.5 * STEP).unwrap();
    assert!(world.get(body).interpolated_pose().rotation.abs_diff_eq(turn(Vec3::Y, 0.1f32.to_degrees()), 1e-4));
    world.edit(body).teleport([50.0, 0.0, 0.0], Quat::IDENTITY).unwrap();
    assert_eq!(world.get(body).interpolated_pose(), Pose::new([50.0, 0.0, 0.0], Quat::IDENTITY));
}

#[test]
fn update_with_applies_a_force_in_every_step() {
    let (mut world, [body]) = world_of(weightless(), [ball(Vec3::ZERO)]);
    world.update_with(6.0 * STEP, |world| world.edit(body).apply_force([10.0, 0.0, 0.0]).unwrap()).unwrap();
    assert_near(world.get(body).velocity().x, 1.0, 1e-5);
}

#[test]
fn moved_lists_no_static_sleeping_or_removed_body() {
    let bodies = [floor(), block([5.0, 0.5, 0.0]).asleep(true), ball([0.0, 9.0, 0.0]), ball([3.0, 9.0, 0.0])];
    let (mut world, [.., kept, removed]) = world_of(Settings::default(), bodies);
    let remove = |world: &mut World| {
        if world.step_count() == 2 {
            world.remove_body(removed).unwrap();
        }
    };
    world.update_with(4.0 * STEP, remove).unwrap();
    assert_eq!(world.moved(), [kept]);
}

#[test]
fn mirroring_what_moved_keeps_every_drawn_pose_current() {
    let mut dice = Dice(3);
    let (mut world, bodies) = world_of(
        Settings::default(),
        [floor(), block([0.0, 1.0, 0.0]), block([3.0, 2.0, 0.0]), block([6.0, 3.0, 0.0])],
    );
    let mut drawn = bodies.map(|body| world.get(body).pose());
    let saved = world.snapshot();
    for frame in 0..900 {
        match frame {
            250 => world.edit(bodies[0]).teleport([0.0, -0.6, 0.0], Quat::IDENTITY).unwrap(),
            500 => world.restore(&saved),
            _ => {}
        }
        match dice.below(8) {
            0 => world.step(),
            1 => drop(world.update(0.0).unwrap()),
            _ => drop(world.update(dice.between(0.0, 2.5 * STEP)).unwrap()),
        }
        for &body in world.moved() {
            drawn[body.index()] = world.get(body).interpolated_pose();
        }
        assert_eq!(drawn, bodies.map(|body| world.get(body).interpolated_pose()), "frame {frame}");
    }
    assert_eq!(world.moved(), []);
}

#[test]
fn a_step_with_nothing_awake_computes_nothing() {
    let (mut world, _) = world_of(Settings::default(), [floor()]);
    let blocks: Vec<_> = (0..400).map(|at| block([(at % 20 * 2) as f32, 0.5, (at / 20 * 2) as f32])).collect();
    world.add_bodies(&blocks, Wake::Touching).unwrap();
    world.run(5);
    assert_eq!(world.statistics().awake_bodies, 400);
    world.run(120);
    let counts = world.statistics();
    assert_eq!((counts.awake_bodies, counts.recomputed_pairs, counts.contacts, world.moved().len()), (0, 0, 0, 0));
}

#[test]
fn the_default_caps_allow_400_metres_and_150_radians_a_second() {
    let fast = ball(Vec3::ZERO).velocity([400.0, 0.0, 0.0]).angular_velocity([0.0, 150.0, 0.0]);
    let (mut world, [fast]) = world_of(weightless(), [fast]);
    world.run(10);
    assert_at(world.get(fast).velocity(), [400.0, 0.0, 0.0], 1e-2);
    assert_at(world.get(fast).angular_velocity(), [0.0, 150.0, 0.0], 1e-2);
    assert_eq!(world.warnings(), []);
}

#[test]
fn a_speed_cap_that_acts_warns_once() {
    let (mut world, [stone]) = world_of(Settings::default().maximum_speed(2.0), [ball(Vec3::ZERO).name("stone\n")]);
    world.run(60);
    assert_near(world.get(stone).velocity().y, -2.0, 1e-3);
    let warnings = world.take_warnings();
    assert_eq!(warnings.iter().map(|warning| &warning.kind).collect::<Vec<_>>(), [&drystone::WarningKind::SpeedCapped]);
    assert!(warnings[0].to_string().starts_with(r#"body "stone\n": slowed"#));
    world.run(10);
    assert_eq!(world.warnings(), []);
}

#[test]
fn one_set_of_options_serves_steps_and_updates() {
    let floor = floor().contact_hook(true);
    let (mut world, [_, rocket, ghost]) =
        world_of(Settings::default(), [floor, ball([5.0, 9.0, 0.0]).mass(2.0), ball([0.0, 0.5, 0.0])]);
    let (mut before, mut after) = (Vec::new(), Vec::new());
    let mut options = drystone::StepOptions::new()
        .before_step(|world| {
            before.push(world.step_count());
            world.edit(rocket).apply_force([6.0, 0.0, 0.0]).unwrap();
        })
        .contact_hook(|contact| contact.disable())
        .after_step(|world| after.push(world.step_count()));
    for _ in 0..10 {
        world.step_with_options(&mut options);
        world.update_with_options(2.0 / 60.0, &mut options).unwrap();
    }
    drop(options);
    assert!(before.into_iter().eq(0..30) && after.into_iter().eq(1..=30));
    // Half a second of 3 m/s², and of free fall through the floor.
    assert_near(world.get(rocket).velocity().x, 1.5, 0.05);
    assert_near(world.get(ghost).velocity().y, -0.5 * 9.81, 0.15);
}

#[test]
fn a_body_that_a_callback_removes_is_not_listed_as_moved() {
    let (mut world, [gone, kept]) = world_of(Settings::default(), [ball(Vec3::ZERO), ball(Vec3::X * 5.0)]);
    world.step_with_options(drystone::StepOptions::new().after_step(|world| world.remove_body(gone).unwrap()));
    assert_eq!(world.moved(), [kept]);
}

#[test]
fn looking_ahead_in_a_callback_changes_neither_the_events_nor_what_moved() {
    let outcome = |looks_ahead: bool| {
        let late = block([5.0, 0.53, 0.0]);
        let (mut world, [.., dozer]) =
            world_of(Settings::default(), [floor(), block([0.0, 0.5, 0.0]), late, ball([9.0, 9.0, 0.0])]);
        let options = drystone::StepOptions::new().after_step(|world| {
            world.edit(dozer).sleep();
            if looks_ahead {
                let now = world.snapshot();
                world.run(10);
                world.restore(&now);
            }
        });
        world.update_with_options(3.0 / 60.0, options).unwrap();
        assert!(world.moved().contains(&dozer) && world.events().len() >= 2);
        (world.events().to_vec(), world.moved().to_vec(), world.state_hash())
    };
    assert_eq!(outcome(true), outcome(false));
}

#[test]
fn steps_report_afresh_after_a_callback_has_panicked() {
    let (mut world, _) = world_of(Settings::default(), [floor(), block([0.0, 0.5, 0.0])]);
    let step = || world.step_with_options(drystone::StepOptions::new().after_step(|_| panic!("in the game")));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(step)).is_err());
    assert_eq!(world.events().len(), 1);
    world.step();
    assert_eq!(world.events(), []);
}

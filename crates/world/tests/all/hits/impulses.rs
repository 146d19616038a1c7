//! One impact gives one event, with its whole impulse.

use super::*;

#[test]
fn a_crate_that_slides_into_a_wall_of_its_own_floor_hits_it_once() {
    let bounds = [("error of the impulse", 0.01), ("error of the speed", 0.001), ("error of the point, m", 0.02)];
    hold(60, bounds, |dice| {
        let (is_mesh, mass, restitution) = (dice.flip(), dice.spread(0.1, 1e3), any_restitution(dice));
        let speed = if dice.flip() { 20.0 } else { dice.spread(1.0, 40.0) };
        let start = Vec3::new(4.5 - speed * dice.between(0.1, 0.2), 0.5, dice.between(-0.6, 0.6));
        let sliding = block(start).mass(mass).velocity([speed, 0.0, 0.0]).restitution(restitution);
        let (mut world, [_, sliding]) = world_of(any_stepping(dice).friction(0.0), [level(is_mesh), sliding]);
        let hits = listen(&mut world, sliding, 0.35);
        let hit = only(hits.iter().copied().filter(|hit| hit.normal.x > 0.5).collect());
        assert_eq!(main_hit(hits), hit);
        assert_at(hit.normal, Vec3::X, 1e-3);
        match is_mesh {
            true => assert!(hit.material == Some(1) && hit.sides[1].triangle.is_some_and(|triangle| triangle >= 2)),
            false => assert_eq!(hit.sides[1].sub_shape.map(|part| part.user_data), Some(7)),
        }
        let beside_the_face = ((hit.point - start.with_x(5.0)).abs() - Vec3::new(0.0, 0.5, 0.5)).max_element();
        let change = speed - world.get(sliding).velocity().x;
        [error(hit.impulse, mass * change), error(hit.speed, speed), beside_the_face]
    });
}

#[test]
fn a_dropped_body_reports_the_momentum_of_its_fall_and_not_its_weight() {
    let bounds = [("error of the impulse", 0.01), ("error of the speed", 0.01), ("error of the point, m", 0.01)];
    hold(150, bounds, |dice| {
        let (size, mass, height) = (dice.spread(0.1, 2.0), dice.spread(0.01, 1e4), dice.spread(0.05, 3.0));
        let (restitution, speed) = (any_restitution(dice), (2.0 * G * height).sqrt());
        let solid =
            BodyDesc::dynamic(if dice.flip() { sphere(0.5 * size) } else { cube(size) }).rotation(dice.heading());
        let solid = solid.position([1.0, height + 0.5 * size, 2.0]).mass(mass).restitution(restitution);
        let (mut world, [_, solid]) = world_of(any_stepping(dice), [floor(), solid]);
        let hits = listen(&mut world, solid, speed / G + 0.1);
        let hit = if restitution > 0.0 { hits[0] } else { only(hits) };
        let expected = mass * speed * (1.0 + restitution);
        [error(hit.impulse, expected), error(hit.speed, speed), hit.point.distance(Vec3::new(1.0, 0.0, 2.0))]
    });
}

#[test]
fn two_free_bodies_report_the_momentum_that_they_trade() {
    hold(100, [("error of the impulse", 0.005), ("error of the speed", 0.005)], |dice| {
        let (way, speed, common) = (dice.direction(), dice.spread(0.5, 100.0), dice.vector(3.0));
        let (masses, restitution) = ([(); 2].map(|()| dice.spread(0.1, 100.0)), any_restitution(dice));
        let thrown = ball(-way * (1.0 + speed * dice.between(0.05, 0.1))).velocity(common + way * speed);
        let bodies = [thrown.mass(masses[0]), ball(Vec3::ZERO).velocity(common).mass(masses[1])];
        let (mut world, [thrown, _]) = world_of(any_stepping(dice).restitution(restitution), bodies);
        let hit = only(listen(&mut world, thrown, 0.2));
        assert_at(hit.normal, way, 0.01);
        let reduced_mass = masses[0] * masses[1] / (masses[0] + masses[1]);
        [error(hit.impulse, reduced_mass * speed * (1.0 + restitution)), error(hit.speed, speed)]
    });
}

#[test]
fn a_bullet_reports_one_whole_hit_on_a_thin_plate() {
    hold(
        100,
        [("error of the impulse", 0.01), ("error of the speed", 0.01), ("error of the point, m", 0.01)],
        |dice| {
            let (speed, mass, restitution) =
                (dice.spread(50.0, 480.0), dice.spread(0.002, 0.05), any_restitution(dice));
            let plate = match dice.below(3) {
                0 => BodyDesc::fixed(flat_mesh(4)),
                1 => BodyDesc::fixed(cuboid(4.0, 0.004, 4.0)),
                _ => BodyDesc::dynamic(cuboid(4.0, 0.004, 4.0)).mass(dice.spread(1.0, 100.0)),
            };
            let velocity = rotate(turn(Vec3::Z, dice.between(0.0, 40.0)), Vec3::NEG_Y * speed);
            let shot =
                BodyDesc::dynamic(sphere(0.005)).mass(mass).bullet(true).restitution(restitution).velocity(velocity);
            let shot = shot.position(-velocity * dice.between(0.04, 0.08));
            let (mut world, [_, shot]) = world_of(any_stepping(dice).gravity(Vec3::ZERO), [plate, shot]);
            let hit = only(listen(&mut world, shot, 0.2));
            let change = world.get(shot).velocity().y - velocity.y;
            [error(hit.impulse, mass * change), error(hit.speed, -velocity.y), hit.point.length()]
        },
    );
}

#[test]
fn the_hits_of_a_spinning_plank_add_up_to_its_change_of_momentum() {
    hold(60, [("error of the impulse", 0.05)], |dice| {
        let (speed, length) = (dice.spread(10.0, 200.0), dice.spread(0.3, 2.0));
        let plank = BodyDesc::dynamic(cuboid(length, 0.03 * length, 0.2 * length)).mass(3.0).rotation(dice.rotation());
        let plank = plank.position([0.0, length + speed * dice.between(0.03, 0.06), 0.0]).velocity([0.0, -speed, 0.0]);
        let plank = plank.angular_velocity(dice.vector(30.0)).restitution(0.5 * any_restitution(dice));
        let (mut world, [_, plank]) = world_of(weightless().minimum_hit_speed(0.1), [floor(), plank]);
        let total: f32 = listen(&mut world, plank, 1.0).iter().map(|hit| hit.impulse).sum();
        [error(total, 3.0 * (world.get(plank).velocity().y + speed))]
    });
}

#[test]
fn a_plank_that_tips_over_slaps_the_floor_that_it_already_touches() {
    // The solver leaves the plank a small rebound, which adds to the impulse.
    let bounds = [
        ("impulse short by", 0.02),
        ("impulse over by", 0.25),
        ("error of the speed", 0.03),
        ("error of the point", 0.05),
    ];
    hold(30, bounds, |dice| {
        let (length, mass, angle) = (dice.spread(0.5, 3.0), dice.spread(0.5, 200.0), dice.between(15.0, 45.0));
        let (lean, size) = (turn(Vec3::Z, angle), Vec3::new(length, 0.02 * length, 0.3 * length));
        let center = rotate(lean, 0.5 * size.with_z(0.0));
        let plank = BodyDesc::dynamic(cuboid(size.x, size.y, size.z)).mass(mass).rotation(lean).position(center);
        let (mut world, [_, plank]) = world_of(any_stepping(dice).friction(2.0), [floor(), plank]);
        let hit = main_hit(listen(&mut world, plank, 1.2));
        // It turns about its edge, with a moment of m L² / 3.
        let tip_speed = (6.0 * G * (center.y - 0.5 * size.y)).sqrt();
        let excess = hit.impulse / (0.5 * mass * tip_speed) - 1.0;
        [-excess, excess, error(hit.speed, tip_speed), error(hit.point.x, length)]
    });
}

#[test]
fn a_body_that_is_held_takes_the_whole_momentum_and_passes_on_no_event() {
    hold(40, [("error of the impulse", 0.05)], |dice| {
        let (mass, height) = (dice.spread(0.1, 10.0), dice.spread(0.2, 2.0));
        let bodies = [floor(), block([0.0, 0.5, 0.0]), block([0.0, 1.5 + height, 0.0]).mass(mass)];
        let (mut world, [_, held, _]) = world_of(any_stepping(dice), bodies);
        [error(only(listen(&mut world, held, 1.0)).impulse, mass * (2.0 * G * height).sqrt())]
    });
}

#[test]
fn a_kinematic_bat_gives_a_ball_its_speed() {
    hold(30, [("error of the impulse", 0.005)], |dice| {
        let (speed, restitution, settings) = (dice.spread(1.0, 30.0), any_restitution(dice), any_stepping(dice));
        let bat = BodyDesc::kinematic(cube(1.0)).velocity([speed, 0.0, 0.0]);
        let target = ball([1.0 + speed * dice.between(0.05, 0.1), 0.0, 0.0]).restitution(restitution).asleep(true);
        let (mut world, [_, target]) = world_of(settings.gravity(Vec3::ZERO), [bat, target]);
        [error(only(listen(&mut world, target, 0.2)).impulse, speed * (1.0 + restitution))]
    });
}

#[test]
fn an_impact_that_crosses_a_gap_within_a_step_is_a_hit_on_each_side() {
    hold(40, [("error of the impulse", 0.02), ("error of the speed", 0.02)], |dice| {
        let (speed, gap) = (dice.spread(2.0, 20.0), dice.spread(0.001, 0.015));
        let cue = ball([-1.0 - speed * dice.between(0.05, 0.1), 0.0, 0.0]).velocity([speed, 0.0, 0.0]);
        let bodies = [cue, ball(Vec3::ZERO), ball([1.0 + gap, 0.0, 0.0])];
        let (mut world, [_, middle, _]) = world_of(weightless().restitution(1.0).minimum_hit_speed(1.0), bodies);
        let hits = listen(&mut world, middle, 0.2);
        assert_eq!(hits.len(), 2, "{hits:#?}");
        [
            highest(hits.iter().map(|hit| error(hit.impulse, speed))),
            highest(hits.iter().map(|hit| error(hit.speed, speed))),
        ]
    });
}

#[test]
fn the_impulse_of_a_begin_does_not_depend_on_when_in_the_step_it_lands() {
    hold(200, [("error of the impulse", 0.01), ("error of the speed", 0.001)], |dice| {
        let (speed, restitution, mass) = (dice.spread(1.0, 50.0), any_restitution(dice), dice.spread(0.1, 100.0));
        let solid = BodyDesc::dynamic(if dice.flip() { sphere(0.5) } else { cube(1.0) }).mass(mass);
        let solid = solid.position([0.0, 0.5 + speed * dice.between(0.04, 0.08), 0.0]).velocity([0.0, -speed, 0.0]);
        let settings = any_stepping(dice).gravity(Vec3::ZERO).restitution(restitution).minimum_hit_speed(f32::INFINITY);
        let (mut world, _) = world_of(settings, [floor(), solid]);
        while world.events().is_empty() {
            world.step();
        }
        let EventKind::ContactBegin { impulse, approach_speed, .. } = world.events()[0].kind else {
            panic!("no begin")
        };
        [error(impulse, mass * speed * (1.0 + restitution)), error(approach_speed, speed)]
    });
}

#[test]
fn a_ball_that_clips_an_edge_has_a_hit_with_the_momentum_that_it_lost() {
    hold(300, [("error of the impulse", 0.02)], |dice| {
        let (velocity, mass) = (Vec3::X * dice.spread(5.0, 60.0), dice.spread(0.1, 10.0));
        let start = Vec3::new(-1.0, dice.between(0.55, 0.595), 0.0) - velocity * dice.between(0.02, 0.04);
        let ball = BodyDesc::dynamic(sphere(0.1)).position(start).velocity(velocity).mass(mass).friction(0.0);
        let (mut world, [_, ball]) = world_of(weightless().minimum_hit_speed(0.05), [BodyDesc::fixed(cube(1.0)), ball]);
        let impulse = only(listen(&mut world, ball, 0.3)).impulse;
        [error(impulse, mass * world.get(ball).velocity().distance(velocity))]
    });
}

//! Flush colliders trip nothing, a kerb still stops things, and a near miss is a miss.

use drystone::prelude::*;

use crate::kit::*;
use crate::solids::*;

#[test]
fn every_shape_glides_over_every_kind_of_seam() {
    let (mut dice, mut faults) = (Dice(1), Vec::new());
    for round in 0..6 * KINDS * GROUNDS {
        let size = [1.0, 0.2, 3.0][dice.below(3)];
        let (shape, height) = solid(&mut dice, round, size);
        let (length, speed) =
            (size * dice.between(0.5, 3.0), size * [0.5, 3.0, 15.0][dice.below(3)] * dice.between(1.0, 1.5));
        let velocity = Vec3::new(speed, 0.0, speed * dice.between(-0.1, 0.1));
        let body =
            BodyDesc::dynamic(shape).position([0.0, height, 0.0]).rotation(turn(Vec3::Y, dice.between(0.0, 360.0)));
        let ground = paving(round / KINDS, length, 20.0 * size, (2.0 * speed / length) as usize + 4);
        let lead_in = Vec3::X * (2.0 * length);
        let (mut world, body) =
            world_with(sleepless().friction(0.0), ground, body.position(lead_in.with_y(height)).velocity(velocity));
        let hop = highest(world.track(body, 90, |body| body.velocity().y.abs()).into_iter().skip(10));
        let change = world.get(body).velocity().distance(velocity);
        if hop > 0.03 || change > 0.005 * speed + 0.01 {
            faults.push(format!(
                "round {round} (kind {}, ground {}, size {size}, speed {speed}): hop {hop}, change {change}",
                round % KINDS,
                round / KINDS % GROUNDS
            ));
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn a_box_at_rest_against_a_seam_can_be_pushed_over_it() {
    for ground in 0..GROUNDS {
        let (mut world, body) =
            world_with(sleepless().friction(0.0), paving(ground, 2.0, 4.0, 3), block([0.5, 0.5, 0.0]));
        world.run(30);
        for _ in 0..120 {
            world.edit(body).apply_force([0.25, 0.0, 0.0]).unwrap();
            world.step();
        }
        assert_at(world.get(body).position(), [1.0, 0.5, 0.0], 0.01);
    }
}

#[test]
fn a_low_kerb_stops_a_box_at_any_speed() {
    let mut dice = Dice(2);
    for round in 0..40 {
        let (rise, speed) = (dice.between(0.01, 0.05), dice.between(0.5, 3.0));
        let mut ground = vec![floor()];
        ground.extend(paving(round % 4, 2.0, 4.0, 1).into_iter().map(|kerb| {
            let position = kerb.position + Vec3::new(3.0, rise, 0.0).as_dvec3();
            kerb.position(position.as_vec3())
        }));
        let slider =
            BodyDesc::dynamic(cuboid(1.0, 2.0 * rise, 1.0)).position([1.0, rise, 0.0]).velocity([speed, 0.0, 0.0]);
        let (mut world, body) = world_with(sleepless().friction(0.0), ground, slider);
        assert_near(highest(world.track(body, 90, |body| body.position().x)), 1.5, 0.03);
    }
}

#[test]
fn a_fast_shape_that_just_misses_flies_on() {
    let (mut dice, mut faults) = (Dice(3), Vec::new());
    for round in 0..4 * KINDS * KINDS {
        let ((target, _), (shot, _)) = (solid(&mut dice, round, 1.0), solid(&mut dice, round / KINDS, 0.3));
        let [target, shot] =
            [target, shot].map(|shape| Shape::static_compound([shape.desc().rotation(dice.rotation())]).unwrap());
        // It passes 5 mm outside the target's bounds, straight by its outermost point.
        let (side, speed) = (target.bounds().max.x - shot.bounds().min.x + 0.005, dice.between(10.0, 200.0));
        let shot = BodyDesc::dynamic(shot)
            .position([side, dice.between(2.0, 3.0), dice.between(-0.2, 0.2)])
            .velocity([0.0, -speed, 0.0]);
        let (mut world, body) = world_with(weightless(), vec![BodyDesc::fixed(target)], shot);
        world.run(30);
        let change = world.get(body).velocity().distance(Vec3::NEG_Y * speed);
        if change > 1e-3 {
            faults.push(format!("round {round}: {change} of {speed}"));
        }
    }
    assert_no_faults(&faults);
}

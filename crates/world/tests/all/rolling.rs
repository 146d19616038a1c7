//! Round things roll true on meshes, and everything comes to rest on rough ones.

use drystone::HeightfieldDesc;
use drystone::prelude::*;

use crate::kit::*;
use crate::solids::*;

#[test]
fn round_things_keep_their_speed_and_line_on_level_ground() {
    let (mut dice, mut faults) = (Dice(6), Vec::new());
    let grounds = [floor(), BodyDesc::fixed(flat_mesh(40)), BodyDesc::fixed(flat_field(201, 0.2))];
    for round in 0..45 {
        let (radius, speed, yaw) =
            (dice.between(0.05, 0.6), dice.between(0.3, 4.0), turn(Vec3::Y, dice.between(0.0, 360.0)));
        let shape =
            [Shape::sphere(radius), Shape::cylinder(radius, 2.0 * radius), Shape::capsule(radius, 2.0 * radius)]
                [round % 3]
                .clone();
        let velocity = drystone_geom::math::rotate(yaw, Vec3::X * speed);
        let body = BodyDesc::dynamic(shape.unwrap())
            .position(dice.vector(1.0).with_y(radius))
            .rotation(drystone_geom::math::compose(yaw, turn(Vec3::X, 90.0)))
            .velocity(velocity)
            .angular_velocity(Vec3::Y.cross(velocity) / radius);
        let (mut world, body) = world_with(sleepless(), vec![grounds[round / 3 % 3].clone()], body);
        let heights = world.track(body, 240, |body| body.position().y).split_off(20);
        let (wobble, change) =
            (highest(heights.clone()) - lowest(heights), world.get(body).velocity().distance(velocity));
        if wobble > 5e-4 || change > 0.01 * speed {
            faults.push(format!("round {round} (radius {radius}, speed {speed}): wobble {wobble}, change {change}"));
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn a_ball_in_a_mesh_bowl_climbs_back_to_about_its_height() {
    let mut dice = Dice(7);
    for _ in 0..6 {
        let (radius, along) = (dice.between(0.1, 0.5), |index: usize| (index as f32 - 40.0) * 0.1);
        let heights: Vec<f32> =
            (0..81 * 81).map(|at| 0.05 * Vec3::new(along(at % 81), along(at / 81), 0.0).length_squared()).collect();
        let bowl = Shape::heightfield(HeightfieldDesc::new(heights, [81, 81]).scale([0.1, 1.0, 0.1])).unwrap();
        let start = drystone_geom::math::rotate(
            turn(Vec3::Y, dice.between(0.0, 360.0)),
            Vec3::new(3.0, 0.45 + 1.05 * radius, 0.0),
        );
        let (mut world, body) =
            world_with(sleepless(), vec![BodyDesc::fixed(bowl)], BodyDesc::dynamic(sphere(radius)).position(start));
        let heights = world.track(body, 330, |body| body.position().y).split_off(120);
        let regained = (highest(heights) - radius) / (start.y - radius);
        assert!((0.85..1.02).contains(&regained), "{regained}");
    }
}

#[test]
fn every_shape_settles_on_rough_ground_without_sinking_in() {
    let (mut dice, mut faults) = (Dice(8), Vec::new());
    for round in 0..12 * KINDS {
        let (spacing, roughness) = [(0.3, 0.01), (0.5, 0.08), (1.0, 0.3)][round / KINDS % 3];
        let rim = |at: usize| if (2..23).contains(&(at % 25)) && (2..23).contains(&(at / 25)) { 0.0 } else { 2.0 };
        let heights: Vec<f32> = (0..25 * 25).map(|at| dice.between(-roughness, roughness) + rim(at)).collect();
        let ground =
            Shape::heightfield(HeightfieldDesc::new(heights, [25, 25]).scale([spacing, 1.0, spacing])).unwrap();
        let body = BodyDesc::dynamic(solid(&mut dice, round, 0.8).0)
            .position(dice.vector(1.0).with_y(1.2))
            .rotation(dice.rotation());
        let (mut world, body) =
            world_with(Settings::default(), vec![BodyDesc::fixed(ground)], body.angular_damping(1.0));
        world.run(1200);
        let depth = -lowest(world.contacts().flat_map(|contact| contact.separations().to_vec()).chain([0.0]));
        // A cylinder, a capsule or a cone that is wedged between slopes may go on rocking slowly.
        let may_rock = matches!(round % KINDS, 2 | 5 | 6) && world.get(body).velocity().length() < 0.05;
        if !(world.get(body).is_asleep() || may_rock) || world.get(body).position().y < -roughness || depth > 0.004 {
            faults.push(format!(
                "round {round} (kind {}): at {}, speed {}, depth {depth}",
                round % KINDS,
                world.get(body).position(),
                world.get(body).velocity().length()
            ));
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn a_small_flat_thing_settles_on_a_huge_round_one() {
    let (mut dice, mut faults) = (Dice(9), Vec::new());
    for round in 0..36 {
        let radius = dice.between(2.0, 30.0);
        let dome =
            [Shape::sphere(radius), Shape::capsule(radius, 5.0), Shape::cylinder(radius, 5.0)][round % 3].clone();
        let dome = BodyDesc::fixed(dome.unwrap()).position([0.0, -radius, 0.0]).rotation(turn(Vec3::X, 90.0));
        let (shape, height) = solid(&mut dice, [1, 2, 3, 6][round % 4], 1.0);
        let body = BodyDesc::dynamic(shape)
            .position(dice.vector(0.1).with_y(height + 0.2))
            .rotation(turn(dice.vector(1.0), 10.0));
        let (mut world, body) = world_with(Settings::default(), vec![dome], body);
        world.run(480);
        if !world.get(body).is_asleep() {
            faults.push(format!("round {round} (radius {radius}): spin {}", world.get(body).angular_velocity()));
        }
    }
    assert_no_faults(&faults);
}

//! Heavy loads, tall stacks and small things hold with the default settings, at random sizes and offsets.

use drystone::prelude::*;
use drystone_geom::math;

use crate::kit::*;

fn sleepless_floor() -> World {
    world_of(sleepless(), [floor()]).0
}

fn sideways(vector: Vec3) -> f32 {
    (vector * Vec3::new(1.0, 0.0, 1.0)).length()
}

fn power_of_ten(dice: &mut Dice, low: f32, high: f32) -> f32 {
    libm::powf(10.0, dice.between(low, high))
}

/// Something `size` high and as wide, with a flat top and bottom.
fn random_pedestal(dice: &mut Dice, size: f32) -> Shape {
    match dice.below(3) {
        0 => cube(size),
        1 => cuboid(size * dice.between(1.0, 2.0), size, size * dice.between(1.0, 2.0)),
        _ => Shape::cylinder(0.6 * size, size).unwrap(),
    }
}

#[test]
fn a_body_up_to_1000_times_heavier_lands_and_rests_on_a_light_one() {
    let dice = &mut Dice(1);
    let mut faults = Vec::new();
    for round in 0..60 {
        let (size, mass) = (power_of_ten(dice, -0.7, 0.3), power_of_ten(dice, -1.0, 2.0));
        let ratio = if round % 3 == 0 { 1000.0 } else { power_of_ten(dice, 1.0, 3.0) };
        let offset = dice.vector(0.1 * size) * Vec3::new(1.0, 0.0, 1.0);
        let mut world = sleepless_floor();
        let light = BodyDesc::dynamic(random_pedestal(dice, size)).position(Vec3::Y * 0.5 * size).mass(mass);
        let light = world.add_body(light.rotation(turn(Vec3::Y, dice.between(0.0, 90.0)))).unwrap();
        let heavy = BodyDesc::dynamic(random_pedestal(dice, size))
            .mass(mass * ratio)
            .rotation(turn(Vec3::Y, dice.between(0.0, 90.0)));
        let heavy = world.add_body(heavy.position(offset + Vec3::Y * size * (1.5 + dice.between(0.0, 0.2)))).unwrap();
        let dip = 1.5 * size - lowest(world.track(heavy, 180, |body| body.position().y));
        let speed = highest(world.track(light, 30, |body| body.velocity().length()));
        let (light, heavy) = (world.get(light).position(), world.get(heavy).position());
        let (sag, slip) = (1.5 * size - heavy.y, highest([sideways(light), sideways(heavy - offset)]));
        if sag.abs() > 0.01 || dip > 0.03 || slip > 0.05 || speed > 0.01 {
            faults.push(format!(
                "{ratio:.0} to 1 at size {size:.2}: sag {sag:.4}, dip {dip:.4}, slip {slip:.4}, speed {speed:.4}"
            ));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn untidy_towers_stand_from_dice_to_crates() {
    let dice = &mut Dice(2);
    let mut faults = Vec::new();
    for _ in 0..24 {
        let size = power_of_ten(dice, -1.9, 0.2);
        let count = if size < 0.1 { 3 + dice.below(6) } else { 8 + dice.below(13) };
        let mut world = sleepless_floor();
        let mut top = None;
        for level in 0..count {
            let position =
                dice.vector(0.02 * size) * Vec3::new(1.0, 0.0, 1.0) + Vec3::Y * size * (level as f32 * 1.002 + 0.5);
            let piece =
                BodyDesc::dynamic(cube(size)).position(position).rotation(turn(Vec3::Y, dice.between(-10.0, 10.0)));
            top = Some((world.add_body(piece).unwrap(), position));
        }
        world.run(600);
        let ((top, start), height) = (top.unwrap(), size * count as f32);
        let end = world.get(top).position();
        let (sag, lean) = ((height - 0.5 * size - end.y) / height, sideways(end - start) / height);
        if sag.abs() > 0.01 || lean > 0.01 {
            faults.push(format!("{count} of size {size:.3}: sag {sag:.4}, lean {lean:.4} of the height"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn chains_swing_100_times_their_links_without_stretching_or_gaining_energy() {
    let dice = &mut Dice(3);
    let mut faults = Vec::new();
    for _ in 0..20 {
        let (links, pitch, ratio) = (4 + dice.below(13), power_of_ten(dice, -1.0, -0.2), dice.between(10.0, 100.0));
        let along = math::rotate(
            turn(Vec3::Y, dice.between(0.0, 360.0)),
            math::rotate(turn(Vec3::Z, dice.between(0.0, 90.0)), Vec3::NEG_Y),
        );
        let mut world = World::with_settings(sleepless()).unwrap();
        let mut previous = Attachment::WORLD;
        for link in 0..=links {
            let shape = if dice.flip() { sphere(0.4 * pitch) } else { cube(0.6 * pitch) };
            let desc = BodyDesc::dynamic(shape).position(along * pitch * (link as f32 + 0.5)).rotation(dice.rotation());
            let body = world.add_body(desc.mass(if link == links { ratio } else { 1.0 }).collides_with(0)).unwrap();
            world.add_joint(JointDesc::ball(previous, body).anchor(along * pitch * link as f32)).unwrap();
            previous = body.into();
        }
        let length = pitch * (links + 1) as f32;
        let energy = |world: &World| -> f32 {
            world
                .bodies()
                .map(|body| body.mass() * (0.5 * body.velocity().length_squared() + G * body.position().y))
                .sum()
        };
        let (start, mut stretch, mut gain) = (energy(&world), Vec::new(), Vec::new());
        for _ in 0..400 {
            world.step();
            stretch.push(world.joints().map(|joint| joint.offsets().length()).sum::<f32>() / length);
            gain.push((energy(&world) - start) / (ratio * G * length));
        }
        let (stretch, gain) = (highest(stretch), highest(gain));
        if stretch > 0.05 || gain > 0.01 {
            faults
                .push(format!("{links} links of {pitch:.2} and {ratio:.0} to 1: stretch {stretch:.4}, gain {gain:.4}"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn welded_beams_hold_level() {
    let dice = &mut Dice(4);
    let mut faults = Vec::new();
    for _ in 0..20 {
        let (pieces, pitch) = (3 + dice.below(8), power_of_ten(dice, -0.8, 0.1));
        let (heading, depth) = (turn(Vec3::Y, dice.between(0.0, 360.0)), pitch * dice.between(0.15, 0.6));
        let along = math::rotate(heading, Vec3::X) * pitch;
        let mut world = World::with_settings(sleepless()).unwrap();
        let (mut previous, mut tip) = (Attachment::WORLD, None);
        for piece in 0..pieces {
            let desc =
                BodyDesc::dynamic(cuboid(pitch, depth, depth)).position(along * (piece as f32 + 0.5)).rotation(heading);
            let body = world.add_body(desc).unwrap();
            world.add_joint(JointDesc::fixed(previous, body).anchor(along * piece as f32)).unwrap();
            (previous, tip) = (body.into(), Some(body));
        }
        let droops = world.track(tip.unwrap(), 400, |tip| tip.position().y.abs() / (pitch * pieces as f32));
        let (worst, settled) = (highest(droops.iter().copied()), highest(droops[300..].iter().copied()));
        if worst > 0.03 || settled > 0.01 {
            faults
                .push(format!("{pieces} pieces of {pitch:.2}: droop {settled:.4}, at worst {worst:.4} of the length"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn overlapping_spawns_part_gently() {
    let dice = &mut Dice(6);
    let mut faults = Vec::new();
    for _ in 0..60 {
        let size = power_of_ten(dice, -1.0, 0.3);
        let mut spawn = |at: f32| {
            let shape = match dice.below(4) {
                0 => sphere(0.5 * size),
                1 => Shape::capsule(0.3 * size, size).unwrap(),
                _ => random_pedestal(dice, size),
            };
            BodyDesc::dynamic(shape).position(dice.vector(at * size)).rotation(dice.rotation())
        };
        let (mut world, bodies) = world_of(weightless(), [spawn(0.0), spawn(0.3)]);
        world.run(180);
        let speed = highest(bodies.map(|body| world.get(body).velocity().length()));
        let overlap =
            highest(world.contacts().flat_map(|contact| contact.separations().to_vec()).map(|gap| -gap).chain([0.0]));
        if speed > 0.1 || overlap > 0.001 {
            faults.push(format!("size {size:.2}: speed {speed:.3}, overlap {overlap:.4}"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_crowd_with_more_contacts_than_colours_parts_and_keeps_its_momentum() {
    let (mut world, dice) = (world_of(weightless(), []).0, &mut Dice(8));
    let mut spawn = |index: usize| {
        let body = if index.is_multiple_of(3) { block(dice.vector(0.2)) } else { ball(dice.vector(0.2)) };
        world.add_body(body.mass(1.0)).unwrap()
    };
    let bodies: Vec<_> = (0..60).map(&mut spawn).collect();
    world.step();
    assert_eq!(world.statistics().contacts, 60 * 59 / 2);
    world.run(300);
    assert_at(bodies.iter().map(|&body| world.get(body).velocity()).sum(), Vec3::ZERO, 0.01);
    assert!(world.contacts().all(|contact| contact.separations().iter().all(|&gap| gap > -0.005)));
}

#[test]
fn a_tray_carries_more_loads_than_there_are_colours() {
    let tray = BodyDesc::dynamic(cuboid(12.0, 0.5, 12.0)).mass(100.0).position([0.0, 0.25, 0.0]);
    let (mut world, [ground, _]) = world_of(sleepless(), [floor(), tray]);
    for index in 0..81 {
        let place = [1.25 * (index % 9) as f32 - 5.0, 1.0, 1.25 * (index / 9) as f32 - 5.0];
        world.add_body(if index % 2 == 0 { block(place) } else { ball(place) }.mass(1.0)).unwrap();
    }
    world.run(90);
    let on_ground = world.contacts().filter(|contact| contact.first.body == ground);
    assert_near(on_ground.map(|contact| contact.force.y).sum(), 181.0 * G, 10.0);
}

#[test]
fn elastic_balls_keep_their_height_on_any_ground() {
    let dice = &mut Dice(7);
    for round in 0..18 {
        let (radius, height) = (power_of_ten(dice, -1.7, 0.0), dice.between(0.5, 6.0));
        let ground = [floor(), BodyDesc::fixed(flat_mesh(6)), BodyDesc::fixed(flat_field(7, 1.0))][round % 3].clone();
        let start = dice.vector(1.0) * Vec3::new(1.0, 0.0, 1.0) + Vec3::Y * (radius + height);
        let (mut world, [_, ball]) =
            world_of(Settings::default(), [ground, BodyDesc::dynamic(sphere(radius)).position(start).restitution(1.0)]);
        let heights = world.track(ball, 1500, |ball| ball.position().y - radius);
        assert_near(highest(heights[1350..].iter().copied()), height, 0.02 * height);
        assert!(sideways(world.get(ball).position() - start) < 0.02, "round {round}");
    }
}

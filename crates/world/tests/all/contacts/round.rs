//! What rocks or spins on a round foot or a tip gains no energy, and loses little.

use super::*;

fn with_center(child: &str, center: Vec3) -> Shape {
    shape(&format!(r#"{{"type": "offsetCenterOfMass", "child": {child}, "centerOfMass": {center}}}"#))
}

#[test]
fn a_weighted_ball_roller_or_capsule_never_rocks_harder_and_goes_on_rocking() {
    hold(24, [("largest tilt over the first", 1.01), ("part of the tilt lost in 5 s", 0.3)], |dice| {
        let (radius, degrees, low) = (dice.spread(0.05, 1.5), dice.spread(5.0, 40.0), dice.between(0.2, 0.8));
        let (heading, lean) = (dice.heading(), turn(Vec3::X, degrees));
        let round =
            |kind: &str, height: f32| format!(r#"{{"type": "{kind}", "radius": {radius}, "height": {height}}}"#);
        let (solid, middle) = match dice.below(3) {
            0 => (format!(r#"{{"type": "sphere", "radius": {radius}}}"#), 0.0),
            1 => (round("capsule", radius), 0.5 * radius),
            _ => {
                let lying =
                    round("cylinder", 2.0 * radius).replace('}', r#", "rotation": [0, 0, 0.70710678, 0.70710678]}"#);
                (format!(r#"{{"type": "staticCompound", "children": [{lying}]}}"#), 0.0)
            }
        };
        let rotation = math::compose(heading, lean);
        let weeble = BodyDesc::dynamic(with_center(&solid, Vec3::NEG_Y * (middle + low * radius)))
            .position(Vec3::Y * radius + math::rotate(rotation, Vec3::Y * middle))
            .rotation(rotation)
            .friction([0.0, 0.8][dice.below(2)]);
        let ground = if dice.flip() { floor() } else { BodyDesc::fixed(flat_mesh(8)).position([0.2, 0.0, 0.3]) };
        let (mut world, [_, weeble]) = world_of(Settings::default(), [ground, weeble]);
        let tilts = world.track(weeble, 600, tilt);
        [highest(tilts.iter().copied()) / degrees, 1.0 - highest(tilts[300..].iter().copied()) / degrees]
    });
}

#[test]
fn a_top_stays_up_and_gains_no_spin() {
    hold(8, [("tilt, in degrees", 25.0), ("change of the spin", 0.04)], |dice| {
        let radius = if dice.below(3) == 0 { 0.03 } else { dice.spread(0.03, 0.3) };
        let rate = 150.0 * (0.03 / radius).sqrt().sqrt();
        let rotation = math::compose(dice.heading(), turn(Vec3::X, 10.0));
        let axis = math::rotate(rotation, Vec3::Y);
        let cone =
            format!(r#"{{"type": "taperedCylinder", "topRadius": {radius}, "bottomRadius": 0, "height": {radius}}}"#);
        let top = BodyDesc::dynamic(shape(&cone)).position(axis * 0.5 * radius).rotation(rotation);
        let (mut world, [_, top]) = world_of(Settings::default(), [floor(), top.angular_velocity(axis * rate)]);
        peaks(&mut world, 600, |world| {
            [tilt(world.get(top)), (world.get(top).angular_velocity().length() / rate - 1.0).abs()]
        })
    });
}

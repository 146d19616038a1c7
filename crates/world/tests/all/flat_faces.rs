//! Hulls whose faces are flat but for a slight bulge rest as flat ones do.

use drystone::prelude::*;
use drystone_geom::math;

use crate::kit::*;
use crate::random::*;

/// A disc or a slab whose two broad faces rise by up to `bulge`: in the middle, to a point, as a lens, or at random.
fn bulging(dice: &mut Dice, radius: f32, height: f32, bulge: f32) -> Shape {
    let (sides, kind) = (6 + dice.below(27), dice.below(5));
    let rings: &[f32] = [&[1.0, 0.6][..], &[1.0, 0.0], &[1.0, 0.75, 0.5, 0.25], &[1.0, 0.7], &[]][kind];
    let spoke = |at: usize| math::rotate(turn(Vec3::Y, 360.0 * at as f32 / sides as f32), Vec3::X);
    let mut places: Vec<Vec3> = rings.iter().flat_map(|&ring| (0..sides).map(move |at| spoke(at) * ring)).collect();
    if rings.is_empty() {
        places.extend((0..25u8).map(|at| Vec3::new(f32::from(at % 5) - 2.0, 0.0, f32::from(at / 5) - 2.0) * 0.5));
    }
    let mut points = Vec::new();
    for side in [-1.0, 1.0] {
        for place in &places {
            let rise = if kind < 3 { 1.0 - place.length_squared() } else { dice.between(0.0, 1.0) };
            points.push((place * radius).with_y(side * (0.5 * height + bulge * rise)));
        }
    }
    Shape::convex(points).unwrap()
}

#[test]
fn a_stack_of_them_stands_and_sleeps_on_any_ground() {
    hold(30, [("sideways move of the top, in radii", 0.05), ("bodies awake after 3 s", 0.0)], |dice| {
        let (radius, count) = (dice.spread(0.08, 3.0), 4 + dice.below(9));
        let (height, bulge) = (radius * dice.between(0.3, 0.6), radius * dice.spread(1e-5, 1e-3));
        let disc = bulging(dice, radius, height, bulge);
        let ground = match dice.below(4) {
            0 => floor(),
            1 => BodyDesc::fixed(Shape::plane().unwrap()),
            2 => BodyDesc::fixed(flat_field(21, 0.7 * radius)),
            _ => BodyDesc::fixed(flat_mesh(10)),
        };
        let (mut world, _) = world_of(Settings::default(), [ground]);
        // Some are true boxes and cylinders.
        let plain = [cuboid(2.0 * radius, height, 2.0 * radius), Shape::cylinder(radius, height).unwrap()];
        for level in 0..count {
            let shape = plain.get(dice.below(10)).unwrap_or(&disc).clone();
            let y = (height + 2.0 * bulge) * (1.01 * level as f32 + 0.5);
            world.add_body(BodyDesc::dynamic(shape).position([0.0, y, 0.0]).rotation(dice.heading())).unwrap();
        }
        world.run(180);
        let aside = highest(moving(&world).map(|body| body.position().with_y(0.0).length()));
        [aside / radius, moving(&world).filter(|body| !body.is_asleep()).count() as f32]
    });
}

#[test]
fn one_that_is_dropped_askew_lands_on_its_whole_face() {
    hold(
        40,
        [("depth of any vertex after landing, in heights", 0.02), ("error of its height at rest, in radii", 0.002)],
        |dice| {
            let radius = dice.spread(0.1, 3.0);
            let (height, bulge) = (radius * dice.between(0.2, 0.6), radius * dice.spread(1e-5, 1e-3));
            let disc = bulging(dice, radius, height, bulge);
            let (vertices, tilt) = (disc.mesh().vertices.clone(), dice.spread(0.01, 3.0));
            let body = BodyDesc::dynamic(disc)
                .position([0.0, 0.5 * height + bulge + 1.5 * radius * tilt.to_radians(), 0.0])
                .rotation(math::compose(turn(Vec3::X, tilt), dice.heading()));
            let (mut world, [_, body]) = world_of(Settings::default(), [floor(), body]);
            let [depth] = peaks(&mut world, 90, |world| {
                let pose = world.get(body).pose();
                [-lowest(vertices.iter().map(|&vertex| pose.transform_point(vertex).y))]
            });
            [depth / height, (world.get(body).position().y - 0.5 * height - bulge).abs() / radius]
        },
    );
}

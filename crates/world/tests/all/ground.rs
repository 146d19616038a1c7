//! Meshes and heightfields push only where their exposed surface is met.

use drystone::HeightfieldDesc;
use drystone::prelude::*;
use drystone_geom::math::{self, Bounded};

use crate::kit::*;
use crate::random::*;
use crate::solids::*;

/// A square of waves whose slopes are under 2°, as a heightfield or as a mesh, and its height at a place.
fn waves(dice: &mut Dice, width: f32) -> (Shape, impl Fn(Vec3) -> f32 + use<>) {
    let (phase, samples, scale) = (dice.between(0.0, 6.0), 25 + dice.below(30), width / 100.0);
    let height = move |at: Vec3| {
        let Vec3 { x, z, .. } = at / scale;
        scale * (0.3 * libm::sinf(0.05 * x + phase) * libm::cosf(0.04 * z) + 0.03 * libm::sinf(0.21 * x + 0.17 * z))
    };
    let spacing = width / (samples - 1) as f32;
    let along = |line: usize| line as f32 * spacing - 0.5 * width;
    let grid = (0..samples * samples).map(|at| Vec3::new(along(at % samples), 0.0, along(at / samples)));
    let ground = if dice.flip() {
        let heights: Vec<f32> = grid.map(height).collect();
        Shape::heightfield(HeightfieldDesc::new(heights, [samples as u32; 2]).scale([spacing, 1.0, spacing]))
    } else {
        let row = samples as u32;
        let quads = (0..row * (row - 1)).filter(|at| at % row + 1 < row);
        let triangles = quads.flat_map(|at| [[at, at + row, at + 1], [at + 1, at + row, at + row + 1]]);
        Shape::trimesh(grid.map(|at| at.with_y(height(at))), triangles)
    };
    (ground.unwrap(), height)
}

#[test]
fn a_fast_roller_is_turned_by_gentle_ground_no_more_than_its_slopes_allow() {
    hold(150, [("change of velocity in a step, over the speed", 0.1)], |dice| {
        let (radius, speed) = (dice.spread(0.1, 2.0), dice.spread(5.0, 35.0));
        // A capsule that turns by more than a radian in a step starts to wobble, even on a plane.
        let (kind, speed) = (dice.below(5), speed.at_most(100.0 * radius));
        let speed = if kind == 0 { speed.at_most(40.0 * radius) } else { speed };
        let (ground, height) = waves(dice, 100.0);
        let lying = |desc: ShapeDesc| ShapeDesc::static_compound([desc.rotation(turn(Vec3::X, 90.0))]);
        let roller = match kind {
            0 => lying(ShapeDesc::capsule(radius, radius * dice.between(0.5, 2.0))),
            1 => lying(ShapeDesc::cylinder(radius, 3.0 * radius).convex_radius(0.3 * radius)),
            2 => {
                ShapeDesc::static_compound([-radius, radius].map(|z| ShapeDesc::sphere(radius).position([0.0, 0.0, z])))
            }
            _ => ShapeDesc::sphere(radius),
        };
        let heading = dice.heading();
        let forward = math::rotate(heading, Vec3::X);
        let roller = BodyDesc::dynamic(roller.build().unwrap())
            .position((forward * -40.0).with_y(height(forward * -40.0) + 1.04 * radius + 0.01))
            .rotation(heading)
            .velocity(forward * speed)
            .angular_velocity(Vec3::Y.cross(forward) * (speed / radius));
        let (mut world, roller) = world_with(sleepless().friction(1.0), vec![BodyDesc::fixed(ground)], roller);
        let velocities = world.track(roller, ((4200.0 / speed) as usize).min(300), |body| body.velocity());
        // It starts a little above the ground.
        [highest(velocities[15..].windows(2).map(|pair| pair[0].distance(pair[1]))) / speed]
    });
}

/// A line of (x, y) points, drawn out along Z.
fn extruded(line: &[[f32; 2]], width: f32) -> Shape {
    let vertices = line.iter().flat_map(|&[x, y]| [[x, y, -0.5 * width], [x, y, 0.5 * width]]);
    let quads = (0..line.len() as u32 - 1).map(|at| 2 * at);
    Shape::trimesh(vertices, quads.flat_map(|at| [[at, at + 1, at + 3], [at, at + 3, at + 2]])).unwrap()
}

/// Ground from x = -2 to 8 sizes that never rises above y = 0: chamfered or rounded beams, grooves or bare crests.
fn grooved(dice: &mut Dice, size: f32) -> Shape {
    let (edge, gap, kind) = (dice.between(0.01, 0.03), dice.between(0.03, 0.12), dice.below(4));
    let depth = edge * libm::tanf(dice.spread(1.0, 75.0).to_radians());
    let arc = |at: u8| [libm::sinf(f32::from(at) * 0.39), libm::cosf(f32::from(at) * 0.39) - 1.0].map(|x| x * edge);
    let (side, gap, pitch) = match kind {
        0 => (vec![[0.0; 2], [edge, -depth], [edge, -0.3]], gap, 0.4),
        1 => ((0..5).map(arc).collect(), gap, 0.4),
        2 => (vec![[0.0; 2], [edge, -depth]], 0.0, 0.4),
        _ => (vec![[0.0; 2], [0.0625, -2.0 * depth]], 0.0, 0.125),
    };
    let across = 2.0 * side[side.len() - 1][0] + gap;
    let groove: Vec<[f32; 2]> = side.iter().copied().chain(side.iter().rev().map(|&[x, y]| [across - x, y])).collect();
    let grooves =
        (0..(4.0 / pitch) as u8).flat_map(|at| groove.iter().map(move |[x, y]| [x + pitch * f32::from(at), *y]));
    let mut line: Vec<_> = [[-2.0, 0.0]].into_iter().chain(grooves).chain([[8.0, 0.0]]).collect();
    line.dedup();
    extruded(&line.iter().map(|point| point.map(|x| x * size)).collect::<Vec<_>>(), 3.0 * size)
}

/// A shape that is `size` long and a quarter of that high, with a flat or straight bottom.
fn slider(dice: &mut Dice, size: f32) -> BodyDesc {
    let (height, heading) = (0.25 * size, dice.heading());
    let rim = |at: u8| math::rotate(turn(Vec3::Y, 52.0 * f32::from(at / 2)), Vec3::X * (0.55 * size));
    let runner = |z: f32| ShapeDesc::cuboid([size, height, 0.1 * size]).position([0.0, 0.0, z * size]);
    let desc = match dice.below(6) {
        0 => ShapeDesc::cuboid([size, height, 0.8 * size]).rotation(heading),
        1 => ShapeDesc::cylinder(0.5 * size, height),
        2 => ShapeDesc::convex((0..14).map(|at| rim(at).with_y(height * (f32::from(at % 2) - 0.5)))).rotation(heading),
        3 => ShapeDesc::cuboid([size, height, 0.5 * size]).convex_radius(0.1 * height),
        4 => ShapeDesc::capsule(0.5 * height, size).rotation(turn(Vec3::Z, 90.0)),
        _ => ShapeDesc::static_compound([runner(-0.2), runner(0.2)]),
    };
    BodyDesc::dynamic(ShapeDesc::static_compound([desc]).build().unwrap()).position([-size, 0.5 * height, 0.0])
}

#[test]
fn nothing_below_the_level_of_the_floor_trips_a_slider() {
    hold(200, [("upward speed", 0.05), ("change of speed, as a part of it", 0.01)], |dice| {
        let (size, heading) = (dice.spread(0.3, 6.0), dice.heading());
        let (ground, slider, speed) =
            (grooved(dice, size), slider(dice, size), size.at_least(1.0) * dice.spread(1.0, 10.0));
        let start = math::rotate(heading, slider.position.as_vec3());
        let slider = slider.position(start).rotation(heading).velocity(math::rotate(heading, Vec3::X * speed));
        let (mut world, slider) =
            world_with(sleepless().friction(0.0), vec![BodyDesc::fixed(ground).rotation(heading)], slider);
        peaks(&mut world, (360.0 * size / speed) as usize, |world| {
            let velocity = world.get(slider).velocity();
            [velocity.y, (velocity.length() / speed - 1.0).abs()]
        })
    });
}

#[test]
fn a_kerb_in_the_same_mesh_stops_a_slider_though_a_chamfer_leads_up_to_it() {
    hold(60, [("distance past the kerb, in sizes", 0.02)], |dice| {
        let (size, speed) = (dice.spread(0.3, 6.0), dice.spread(0.5, 8.0));
        let (height, edge) = (dice.spread(0.01, 0.1), size * dice.between(0.01, 0.03));
        let groove = [[-2.0 * size, 0.0], [-2.0 * edge, 0.0], [-edge, -edge * dice.spread(0.1, 2.0)], [0.0, 0.0]];
        let line: Vec<_> = groove.into_iter().chain([[0.0, height], [size, height]]).collect();
        // The kerb reaches the middle of the slider, which would otherwise tip over it.
        let slider = BodyDesc::dynamic(cuboid(size, 2.0 * height, size)).position([-size, height, 0.0]);
        let ground = vec![BodyDesc::fixed(extruded(&line, 3.0 * size))];
        let (mut world, slider) = world_with(sleepless().friction(0.0), ground, slider.velocity([speed, 0.0, 0.0]));
        peaks(&mut world, (30.0 * size / speed) as usize + 20, |world| [world.get(slider).position().x / size + 0.5])
    });
}

//! A speculative contact acts only where and when the surfaces really meet.

use std::f32::consts::TAU;

use drystone::prelude::*;
use drystone_geom::math;

use crate::kit::*;
use crate::random::*;
use crate::solids::world_with;

/// The same body in a scene that is turned about the origin.
fn turned(body: BodyDesc, by: Quat) -> BodyDesc {
    let (position, rotation) = (math::rotate(by, body.position.as_vec3()), math::compose(by, body.rotation));
    let (linear, angular) = (math::rotate(by, body.velocity), math::rotate(by, body.angular_velocity));
    body.position(position).rotation(rotation).velocity(linear).angular_velocity(angular)
}

fn as_mesh(desc: &ShapeDesc) -> Shape {
    let drawn = desc.build().unwrap().mesh();
    Shape::trimesh(drawn.vertices.iter().copied(), drawn.indices.iter().copied()).unwrap()
}

/// A wall whose face is z = 0 and whose top is y = 0, at least `reach` down and to each side. Its bricks are boxes,
/// hulls, meshes or the children of one compound.
fn wall(dice: &mut Dice, kinds: usize, reach: f32) -> Vec<BodyDesc> {
    let size = Vec3::new(dice.spread(0.15, 1.0), dice.spread(0.1, 0.5), dice.spread(0.1, 0.5)) * reach;
    let (brick, columns, rows) = (ShapeDesc::cuboid(size), (reach / size.x) as i32 + 1, (reach / size.y) as i32 + 1);
    let place = move |row: i32, at: i32| Vec3::new(at as f32 + 0.5 * (row % 2) as f32, -0.5 - row as f32, -0.5) * size;
    let places = (0..rows).flat_map(|row| (-columns..=columns).map(move |at| place(row, at)));
    let shape = match dice.below(kinds) {
        0 => {
            return vec![BodyDesc::fixed(Shape::static_compound(places.map(|at| brick.clone().position(at))).unwrap())];
        }
        1 => brick.build().unwrap(),
        2 => Shape::convex(brick.build().unwrap().mesh().vertices.iter().copied()).unwrap(),
        _ => as_mesh(&brick),
    };
    places.map(|at| BodyDesc::fixed(shape.clone()).position(at)).collect()
}

/// The velocity that a frictionless shot is left with.
fn shoot(scenery: Vec<BodyDesc>, shot: BodyDesc, restitution: f32, frame: Quat, seconds: f32) -> Vec3 {
    let scenery = scenery.into_iter().map(|body| turned(body, frame)).collect();
    let (mut world, shot) =
        world_with(weightless().friction(0.0).restitution(restitution), scenery, turned(shot, frame));
    world.run((60.0 * seconds) as usize + 3);
    math::rotate(frame.conjugate(), world.get(shot).velocity())
}

#[test]
fn a_ball_keeps_its_speed_along_a_wall_of_flush_bricks() {
    hold(200, [("change along the wall, in speeds", 0.01)], |dice| {
        let (radius, speed) = (dice.spread(0.02, 1.0), dice.spread(1.0, 60.0));
        let (reach, gap) = (8.0 * radius + 0.12 * speed, radius * dice.between(0.5, 2.0));
        let velocity = (dice.vector(0.7) * dice.below(2) as f32).with_z(-1.0).normalize() * speed;
        let start = (dice.vector(radius) - Vec3::Y * (0.5 * reach)).with_z(radius + gap);
        let ball = BodyDesc::dynamic(sphere(radius)).position(start).velocity(velocity);
        let left = shoot(wall(dice, 4, reach), ball, 0.6 * dice.below(2) as f32, dice.rotation(), gap / -velocity.z);
        assert!(left.z > -0.01 * speed, "it has hit");
        [(left - velocity).truncate().length() / speed]
    });
}

#[test]
fn any_shape_that_hits_flush_bricks_square_on_is_not_turned_aside() {
    hold(200, [("speed along the wall, in speeds", 0.02)], |dice| {
        let (size, speed) = (dice.spread(0.1, 2.0), dice.spread(2.0, 40.0));
        let shape = match dice.below(4) {
            0 => Shape::capsule(0.25 * size, 0.5 * size).unwrap(),
            1 => ShapeDesc::cuboid([0.6 * size; 3]).convex_radius(0.15 * size).build().unwrap(),
            2 => Shape::cylinder(0.3 * size, 0.6 * size).unwrap(),
            _ => cube(0.6 * size),
        };
        let start = (dice.vector(0.5 * size) - Vec3::Y * (1.5 * size)).with_z(size * dice.between(0.6, 1.5));
        let shot = BodyDesc::dynamic(shape).position(start).rotation(dice.rotation()).velocity(Vec3::NEG_Z * speed);
        [shoot(wall(dice, 4, 3.0 * size), shot, 0.0, dice.rotation(), start.z / speed).truncate().length() / speed]
    });
}

#[test]
fn the_top_edge_of_a_brick_wall_deflects_a_ball_as_mechanics_says() {
    hold(100, [("error of the velocity, in speeds", 0.05)], |dice| {
        let (radius, sine) = (dice.spread(0.02, 0.5), dice.between(0.2, 0.8));
        let speed = radius * dice.spread(15.0, 120.0);
        let start = Vec3::new(dice.between(-1.0, 1.0), sine, dice.between(2.0, 4.0)) * radius;
        let ball = BodyDesc::dynamic(sphere(radius)).position(start).velocity(Vec3::NEG_Z * speed);
        let left = shoot(wall(dice, 3, 4.0 * radius), ball, 0.8, dice.rotation(), start.z / speed);
        let normal = Vec3::new(0.0, sine, (1.0 - sine * sine).sqrt());
        [(left / speed).distance(Vec3::NEG_Z + normal * (1.8 * normal.z))]
    });
}

/// A rotor about Z, and how far from that axis it reaches.
fn rotor(dice: &mut Dice, length: f32) -> (Shape, f32) {
    let (half, width) = (0.5 * length, length * dice.spread(0.04, 0.3));
    let (plank, corner) = (ShapeDesc::cuboid([width, length, 0.5 * width]), libm::hypotf(half, 0.5 * width));
    let (desc, reach) = match dice.below(5) {
        0 => (plank, corner),
        1 => (ShapeDesc::capsule(0.5 * width, length - width), half),
        2 => (ShapeDesc::cylinder(0.5 * width, length), corner),
        3 => {
            let tips = [Vec3::X * width, Vec3::Y * half, Vec3::Z * (0.5 * width)];
            (ShapeDesc::convex(tips.into_iter().flat_map(|tip| [tip, -tip])), half)
        }
        _ => {
            let blade = |at: usize| {
                let heading = turn(Vec3::Z, 120.0 * at as f32);
                let place = math::rotate(heading, Vec3::Y * (0.5 * half));
                ShapeDesc::cuboid([width, half, 0.5 * width]).position(place).rotation(heading)
            };
            (ShapeDesc::static_compound((0..3).map(blade)), corner)
        }
    };
    (desc.build().unwrap(), reach)
}

/// Walls that are `radius` from the Z axis: boxes, planes, a ring of staves, or a mesh.
fn duct(dice: &mut Dice, radius: f32) -> Vec<BodyDesc> {
    let (kind, sides) = (dice.below(4), 3 + dice.below(14));
    let heading = |at: usize| turn(Vec3::Z, 360.0 * at as f32 / sides as f32);
    let place = |at: usize, depth: f32| math::rotate(heading(at), Vec3::NEG_Y * (radius + depth));
    let stave = ShapeDesc::cuboid([4.0 * radius, radius, 2.0 * radius]);
    let around = |shape: Shape, depth: f32| {
        (0..sides).map(|at| BodyDesc::fixed(shape.clone()).position(place(at, depth)).rotation(heading(at))).collect()
    };
    match kind {
        0 => around(stave.build().unwrap(), 0.5 * radius),
        1 => around(Shape::plane().unwrap(), 0.0),
        2 => {
            let staves = (0..sides).map(|at| stave.clone().position(place(at, 0.5 * radius)).rotation(heading(at)));
            vec![BodyDesc::fixed(Shape::static_compound(staves).unwrap())]
        }
        _ => {
            let half = radius * libm::tanf(0.5 * TAU / sides as f32);
            let corner = |at: usize, z: f32| math::rotate(heading(at % sides), Vec3::new(-half, -radius, z * radius));
            let quad = [(0, -1.0), (0, 1.0), (1, -1.0), (1, -1.0), (0, 1.0), (1, 1.0)];
            let vertices = (0..sides).flat_map(|at| quad.map(|(next, z)| corner(at + next, z).to_array()));
            vec![BodyDesc::fixed(mesh(&vertices.collect::<Vec<_>>()))]
        }
    }
}

#[test]
fn a_fan_spins_on_in_a_duct_that_it_clears() {
    hold(120, [("loss of spin", 0.01), ("speed, in the tip's", 1e-3)], |dice| {
        let (length, rate, frame) = (dice.spread(0.05, 5.0), dice.spread(5.0, 90.0), dice.rotation());
        let (shape, reach) = rotor(dice, length);
        let radius = reach + length * dice.between(0.01, 0.04);
        let duct = duct(dice, radius).into_iter().map(|wall| turned(wall, frame)).collect();
        let fan = turned(BodyDesc::dynamic(shape).angular_velocity(Vec3::Z * rate), frame);
        let (mut world, fan) = world_with(weightless(), duct, fan);
        world.run(40);
        let fan = world.get(fan);
        [1.0 - fan.angular_velocity().length() / rate, fan.velocity().length() / (rate * reach)]
    });
}

#[test]
fn an_arm_that_is_hinged_at_its_end_swings_past_what_it_clears() {
    hold(40, [("loss of spin", 0.02)], |dice| {
        let (length, rate) = (dice.spread(0.1, 3.0), dice.spread(5.0, 40.0));
        let radius = length * dice.between(1.01, 1.04);
        let arm = BodyDesc::dynamic(Shape::capsule(0.05 * length, 0.9 * length).unwrap());
        let arm = arm.position(Vec3::Y * (0.5 * length)).velocity(Vec3::NEG_X * (0.5 * length * rate));
        let (mut world, arm) = world_with(weightless(), duct(dice, radius), arm.angular_velocity(Vec3::Z * rate));
        world.add_joint(JointDesc::hinge(Attachment::world(Vec3::ZERO), arm).anchor(Vec3::ZERO).axis(Vec3::Z)).unwrap();
        world.run(60);
        [1.0 - world.get(arm).angular_velocity().z / rate]
    });
}

#[test]
fn a_fan_strikes_a_wall_that_it_does_not_clear() {
    hold(120, [("depth, in lengths", 0.02), ("energy over the first", 1.001)], |dice| {
        let (length, rate) = (dice.spread(0.1, 3.0), dice.spread(10.0, 90.0));
        let half = Vec3::new(0.5, 0.05, 0.025) * length;
        let slab = ShapeDesc::cuboid([100.0 * length, length, 100.0 * length]);
        let wall = match dice.below(3) {
            0 => BodyDesc::fixed(Shape::plane().unwrap()),
            1 => BodyDesc::fixed(slab.build().unwrap()).position(Vec3::NEG_Y * (0.5 * length)),
            _ => BodyDesc::fixed(as_mesh(&slab)).position(Vec3::NEG_Y * (0.5 * length)),
        };
        let fan = BodyDesc::dynamic(Shape::cuboid(2.0 * half).unwrap()).angular_velocity(Vec3::Z * rate);
        let (mut world, fan) =
            world_with(weightless(), vec![wall], fan.position(Vec3::Y * (length * dice.between(0.3, 0.48))));
        let moment = half.truncate().length_squared() / 3.0;
        peaks(&mut world, 15, |world| {
            let fan = world.get(fan);
            let depth = math::rotate(fan.rotation().conjugate(), Vec3::Y).abs().dot(half) - fan.position().y;
            let energy = fan.velocity().length_squared() / moment + fan.angular_velocity().length_squared();
            [depth / length, energy / (rate * rate)]
        })
    });
}

#[test]
fn a_swung_bat_sends_a_ball_along_the_normal_of_the_impact() {
    let bounds = [("error of the direction, in radians", 0.12), ("above 12 rad/s", 0.02), ("error of the speed", 0.05)];
    hold(200, bounds, |dice| {
        let (length, rate, frame) = (dice.spread(0.2, 5.0), dice.spread(5.0, 60.0), dice.rotation());
        let (half, radius, reach) = (0.025 * length, length * dice.spread(0.02, 0.08), length * dice.between(0.7, 0.9));
        let (restitution, start, kind) = (dice.between(0.5, 0.9), dice.between(30.0, 80.0), dice.below(5));
        let plank = ShapeDesc::cuboid([2.0 * half, 2.0 * length, 0.2 * length]);
        let shape = match kind {
            0 => plank.build(),
            1 => Shape::capsule(half, 2.0 * length),
            2 => Shape::cylinder(half, 2.0 * length),
            3 => {
                let blade = ShapeDesc::cuboid([2.0 * half, length, 0.2 * length]);
                Shape::static_compound([blade.position(Vec3::NEG_Y * (0.5 * length))])
            }
            _ => Ok(as_mesh(&plank)),
        };
        let bat = match kind < 3 && dice.flip() {
            true => BodyDesc::dynamic(shape.unwrap()).mass(1e4),
            false => BodyDesc::kinematic(shape.unwrap()).center_of_mass(Vec3::ZERO),
        };
        let bat = bat.rotation(turn(Vec3::Z, 90.0 - start)).angular_velocity(Vec3::Z * rate);
        let ball = BodyDesc::dynamic(sphere(radius)).position(Vec3::X * reach).mass(0.1);
        let settings = weightless().friction(0.0).restitution(restitution);
        let (mut world, [_, ball]) = world_of(settings, [turned(bat, frame), turned(ball, frame)]);
        world.run((60.0 * start.to_radians() / rate) as usize + 2);

        let sine = (half + radius) / reach;
        let normal = Vec3::new(sine, (1.0 - sine * sine).sqrt(), 0.0);
        let left = math::rotate(frame.conjugate(), world.get(ball).velocity());
        let speed = left.length() / ((1.0 + restitution) * rate * reach * normal.y);
        let error = left.normalize_or_zero().distance(normal);
        [error, if rate > 12.0 { error } else { 0.0 }, (speed - 1.0).abs()]
    });
}

//! Jointed bodies against mechanics, over seeded random sizes, masses and orientations.

mod changes;
mod energy;
mod figures;
mod forces;
mod lanes;
mod machines;
mod rigidity;

use drystone::prelude::*;
use drystone_geom::math;

use crate::kit::*;
use crate::random::*;

/// A body that touches nothing.
fn part(shape: Shape, position: Vec3, mass: f32) -> BodyDesc {
    BodyDesc::dynamic(shape).position(position).mass(mass).collides_with(0)
}

/// The same for a square bar between two points.
fn bar(from: Vec3, to: Vec3, thickness: f32, mass: f32) -> BodyDesc {
    let along = (to - from).normalize();
    let rotation = math::normalize(Quat::from_vec4(Vec3::X.cross(along).extend(1.000_001 + along.x)));
    part(cuboid(from.distance(to), thickness, thickness), from.midpoint(to), mass).rotation(rotation)
}

fn gaps(world: &World) -> impl Iterator<Item = f32> {
    world.joints().map(|joint| joint.offsets().length())
}

/// Links of 1 kg and 0.3 m from a point in the world, and a ball that can touch things. Returns the ball.
fn add_chain(world: &mut World, top: Vec3, direction: Vec3, links: usize, load: f32) -> BodyHandle {
    let (along, mut previous) = (|distance: f32| top + direction * distance, Attachment::WORLD);
    for link in 0..links {
        let body = world.add_body(part(sphere(0.1), along(0.3 * (link as f32 + 0.5)), 1.0)).unwrap();
        world.add_joint(JointDesc::ball(previous, body).anchor(along(0.3 * link as f32))).unwrap();
        previous = body.into();
    }
    let ball =
        world.add_body(BodyDesc::dynamic(sphere(0.4)).position(along(0.3 * links as f32 + 0.4)).mass(load)).unwrap();
    world.add_joint(JointDesc::ball(previous, ball).anchor(along(0.3 * links as f32))).unwrap();
    ball
}

/// Hinged planks of 5 kg and 0.5 m that sag between two posts, and a crate on the middle one.
fn add_bridge(world: &mut World, planks: usize, end_slope: f32, load: f32) {
    let (mut pin, mut previous) = (Vec3::ZERO, Attachment::WORLD);
    for index in 0..planks {
        let slope = turn(Vec3::X, -end_slope * (2.0 * (index as f32 + 0.5) / planks as f32 - 1.0));
        let at = |offset: [f32; 3]| pin + math::rotate(slope, offset.into());
        let plank = BodyDesc::dynamic(cuboid(1.5, 0.05, 0.46)).position(at([0.0, 0.0, 0.25])).rotation(slope);
        let plank = world.add_body(plank.mass(5.0)).unwrap();
        world.add_joint(JointDesc::hinge(previous, plank).anchor(pin).axis(Vec3::X)).unwrap();
        if index == planks / 2 {
            world
                .add_body(BodyDesc::dynamic(cube(0.4)).position(at([0.0, 0.226, 0.25])).rotation(slope).mass(load))
                .unwrap();
        }
        (pin, previous) = (at([0.0, 0.0, 0.5]), plank.into());
    }
    world.add_joint(JointDesc::hinge(previous, Attachment::WORLD).anchor(pin).axis(Vec3::X)).unwrap();
}

/// A body of `mass` on four hinged wheels of 10 kg and 0.35 m, standing on y = 0 and facing X. Returns the body.
fn add_cart(world: &mut World, place: Vec3, mass: f32, motor: Drive) -> BodyHandle {
    let body =
        world.add_body(BodyDesc::dynamic(cuboid(3.0, 0.4, 1.4)).position(place + Vec3::Y * 0.5).mass(mass)).unwrap();
    for [x, z] in [[-1.2, -0.9], [-1.2, 0.9], [1.2, -0.9], [1.2, 0.9]] {
        let center = place + Vec3::new(x, 0.35, z);
        let wheel = world.add_body(BodyDesc::dynamic(sphere(0.35)).position(center).mass(10.0).friction(1.0)).unwrap();
        world.add_joint(JointDesc::hinge(body, wheel).anchor(center).axis(Vec3::NEG_Z).drive(motor)).unwrap();
    }
    body
}

fn motor(speed: f32, torque: f32) -> Drive {
    Drive::angular(0).velocity_target(speed).damping(1e7).maximum_force(torque)
}

fn empty(settings: Settings) -> World {
    World::with_settings(settings).unwrap()
}

//! Scenes that use every shape, joint and feature, and whose hashes must be those in `hashes.txt` on every platform.

use std::hash::{Hash, Hasher};

use drystone::prelude::*;
use drystone::{Error, Explosion, Noise, RagdollDesc, SurfaceMaterial, TerrainOptions, generate_heightfield};

const STEPS: usize = 120;
const SCENES: [fn() -> Result<World, Error>; 8] = [
    every_field,
    || rough_ground(Noise::Psrd),
    || rough_ground(Noise::Simplex),
    machines,
    crowds,
    loads,
    street,
    fairground,
];

fn every_field() -> Result<World, Error> {
    World::from_desc(&WorldDesc::from_json(include_bytes!("every_field.json"))?)
}

/// Vehicles, couplings, a pulley, a path, ragdolls, water and wind, after a blast.
fn fairground() -> Result<World, Error> {
    let mut world = World::from_desc(&WorldDesc::from_json(include_bytes!("fairground.json"))?)?;
    world.add_ragdoll(&RagdollDesc::humanoid(1.8, 75.0).position([4.0, 0.0, 5.0]).strength(1.0).root_strength(0.3))?;
    world.explode(Explosion::new([3.0, 0.5, 4.0], 4.0, 300.0))?;
    Ok(world)
}

/// Every sort of body is thrown on noisy terrain, far from the origin, while a character walks through.
fn rough_ground(noise: Noise) -> Result<World, Error> {
    let (mut world, far) = (World::new(), Vec3::new(3000.0, 0.0, -500.0));
    let hills = generate_heightfield(&TerrainOptions::new(33).noise(noise).seed(5).amplitude(0.8))?;
    world.add_body(BodyDesc::fixed(Shape::heightfield(hills.into())?).position(far))?;
    let cup = Geometry::lathe([[0.0, 0.0], [0.4, 0.0], [0.5, 0.5], [0.42, 0.5], [0.33, 0.1], [0.0, 0.1]], 8).mesh()?;
    let corners = [[0.4, 0.0, 0.1], [-0.3, 0.1, 0.3], [0.0, 0.5, 0.0], [-0.1, -0.3, -0.4], [0.2, 0.2, -0.3]];
    let shapes = [
        Shape::cuboid([0.9, 0.3, 0.5])?,
        Shape::sphere(0.3)?,
        Shape::capsule(0.2, 0.6)?,
        Shape::tapered_capsule(0.1, 0.3, 0.5)?,
        Shape::cylinder(0.3, 0.5)?,
        Shape::cone(0.4, 0.7)?,
        Shape::convex(corners)?,
        Shape::static_compound([
            ShapeDesc::cuboid([0.5; 3]).convex_radius(0.1),
            ShapeDesc::sphere(0.2).position(Vec3::Y * 0.4),
        ])?,
        Shape::trimesh(cup.vertices.iter().copied(), cup.indices.iter().copied())?,
    ];
    for at in 0..54 {
        let place = Vec3::new((at % 5) as f32 - 2.0, 1.5 + 0.15 * at as f32, (at / 5 % 4) as f32 - 1.5);
        let thrown = BodyDesc::dynamic(&shapes[at % 9]).position(far + place).velocity(-place).angular_velocity(place);
        let lively =
            thrown.restitution(0.2 * (at % 4) as f32).rolling_resistance(0.02 * (at % 2) as f32).bullet(at % 7 == 0);
        let lively = lively.minimum_hit_speed(0.5).surface_velocity(if at % 11 == 0 { place } else { Vec3::ZERO });
        world.add_body(lively.dynamic_mesh_strategy(DynamicMeshStrategy::Decompose))?;
    }
    world.add_body(BodyDesc::fixed(Shape::sphere(1.5)?).position(far).sensor(true))?;
    let walker =
        world.add_character(CharacterDesc::new(shapes[2].clone()).position(far + Vec3::new(-4.0, 2.0, 0.0)))?;
    world.character_mut(walker)?.set_wish_velocity([3.0, 0.0, 0.3])?;
    Ok(world)
}

/// A chain of each sort of joint, with a heavy end, over a turning platform.
fn machines() -> Result<World, Error> {
    let mut world = World::new();
    world.add_body(
        BodyDesc::kinematic(Shape::cylinder(12.0, 0.4)?).position([0.0, -2.0, 0.0]).angular_velocity(Vec3::Y),
    )?;
    let joints: [fn(Attachment, Attachment) -> JointDesc; 9] = [
        JointDesc::ball,
        |a, b| JointDesc::fixed(a, b).break_torque(4000.0),
        |a, b| {
            JointDesc::hinge(a, b)
                .limit(Limit::angular([0], -7.0, 1.0))
                .drive(Drive::angular(0).velocity_target(-9.0).damping(50.0))
        },
        |a, b| JointDesc::slider(a, b).drive(Drive::linear(0).stiffness(90.0).mode(DriveMode::Acceleration)),
        |a, b| JointDesc::swing_twist(a, b, 0.6, 0.3),
        |a, b| JointDesc::rope(a, b, 0.3),
        |a, b| JointDesc::spring(a, b, 0.1, 5000.0, 50.0),
        |a, b| JointDesc::ball(a, b).limit(Limit::angular([0, 1, 2], 0.0, 0.4).stiffness(300.0)),
        |a, b| {
            JointDesc::new(a, b)
                .limit(Limit::linear([0, 1], 0.0, 0.1))
                .limit(Limit::angular([0, 2], 0.0, 0.0).stiffness(200.0))
        },
    ];
    let link = Shape::cuboid([0.5, 0.15, 0.2])?;
    for (row, join) in joints.into_iter().enumerate() {
        let mut previous = Attachment::WORLD;
        for at in 0..4 {
            let start = Vec3::new(0.6 * at as f32, 0.0, row as f32 - 4.0);
            let desc = BodyDesc::dynamic(&link).position(start + Vec3::X * 0.3).mass(if at == 3 { 60.0 } else { 2.0 });
            let body = world.add_body(desc.angular_velocity([1.0, 2.0, 0.0]))?;
            world.add_joint(join(previous, body.into()).anchor(start))?;
            previous = body.into();
        }
    }
    Ok(world)
}

/// Equal winches, which are solved side by side, and a net of hinges, which is large enough to iterate.
fn crowds() -> Result<World, Error> {
    let (mut world, bead) = (World::new(), Shape::cuboid([0.2, 0.1, 0.15])?);
    for at in 0..5 {
        let top = Vec3::new(at as f32, 5.0, -3.0);
        let load = world.add_body(BodyDesc::dynamic(&bead).position(top + Vec3::new(0.2, -1.0, 0.1 * at as f32)))?;
        let winch = Drive::distance().velocity_target(-0.3).damping(1e4).maximum_force(20.0 + 9.0 * at as f32);
        world.add_joint(JointDesc::rope(Attachment::world(top), (load, Vec3::X * 0.1), 1.5).drive(winch))?;
        world.add_joint(JointDesc::rope(Attachment::world(top + Vec3::Z), load, 1.4).break_force(80.0))?;
    }
    let (mut beads, place) = (Vec::new(), |at: usize| Vec3::new((at % 11) as f32, 0.0, (at / 11) as f32) * 0.3);
    for at in 0..121 {
        beads.push(world.add_body(BodyDesc::dynamic(&bead).position(place(at)).collides_with(0))?);
        for other in [(at % 11 > 0).then(|| at - 1), at.checked_sub(11)].into_iter().flatten() {
            let hinge = JointDesc::hinge(beads[other], beads[at]).anchor(place(at).midpoint(place(other)));
            world.add_joint(hinge.limit(Limit::angular([0], -0.2, 0.2)).break_force(900.0))?;
        }
    }
    world.add_joint(JointDesc::ball(Attachment::WORLD, beads[0]))?;
    Ok(world)
}

/// Coins and a loaded crate, which are solved directly, a wall and a top, which take more substeps, and a row of balls.
fn loads() -> Result<World, Error> {
    let mut world = World::new();
    world.add_body(BodyDesc::fixed(Shape::cuboid([40.0, 1.0, 40.0])?).position([0.0, -0.5, 0.0]))?;
    let (coin, brick, ball) = (Shape::cylinder(0.012, 0.002)?, Shape::cuboid([0.21, 0.065, 0.2])?, Shape::sphere(0.1)?);
    for at in 0..12 {
        let position = [0.0003 * (at % 3) as f32, 0.0011 + 0.0022 * at as f32, 3.0];
        world.add_body(BodyDesc::dynamic(&coin).position(position))?;
    }
    for at in 0..140 {
        let position = [0.215 * ((at % 7) as f32 + 0.3 * (at / 7 % 2) as f32), 0.065 * ((at / 7) as f32 + 0.5), 0.0];
        world.add_body(BodyDesc::dynamic(&brick).position(position))?;
    }
    for at in 0..5 {
        let rolling = BodyDesc::dynamic(&ball).position([0.201 * at as f32, 0.1, -2.0]).restitution(0.9);
        world.add_body(rolling.velocity(Vec3::X * f32::from(at == 0)).center_of_mass(Vec3::NEG_Y * 0.03))?;
    }
    world.add_body(BodyDesc::dynamic(&brick).position([5.0, 0.0325, 0.0]))?;
    world.add_body(BodyDesc::dynamic(&brick).position([5.03, 0.8, 0.02]).mass(900.0))?;
    let top = BodyDesc::dynamic(Shape::cone(0.05, 0.05)?).position([-3.0, 0.026, 0.0]);
    world.add_body(top.rotation(Quat::from_xyzw(0.9968, 0.08, 0.0, 0.0)).angular_velocity([-16.0, 99.0, 0.0]))?;
    Ok(world)
}

/// On a cooked mesh of two materials, a truck with a passenger runs into a pedestrian and a wall that has lost a brick.
fn street() -> Result<World, Error> {
    let mut world = World::with_settings(Settings::default().minimum_hit_speed(0.3))?;
    let corners = [[-9.0, 0.0, -9.0], [-9.0, 0.0, 9.0], [30.0, 0.0, 9.0], [30.0, 0.0, -9.0]];
    let road = ShapeDesc::trimesh(corners, [[0, 1, 2], [0, 2, 3]]).material_indices([0, 1]);
    let road = road.materials([SurfaceMaterial::new("wet").friction(0.1), SurfaceMaterial::new("ice").friction(0.02)]);
    world.add_body(BodyDesc::fixed(Shape::from_bytes(&road.build()?.to_bytes()?)?))?;
    let brick =
        |at: u8| ShapeDesc::cuboid([0.3, 0.5, 0.6]).position([0.0, 0.5 * f32::from(at / 3), 0.6 * f32::from(at % 3)]);
    let wall = BodyDesc::dynamic(Shape::static_compound((0..9).map(brick))?).position([9.0, 0.25, -0.2]);
    let wall = world.add_body(wall.angular_velocity([0.0, 0.2, 0.0]))?;
    world.body_mut(wall)?.split_sub_shapes(&[7], BodyKind::Dynamic)?;
    let truck = BodyDesc::dynamic(Shape::cuboid([4.0, 0.8, 2.0])?).position([-4.0, 0.4, 0.0]).mass(1500.0);
    world.add_body(truck.velocity([9.0, 0.0, 0.0]))?;
    world.add_body(
        BodyDesc::fixed(Shape::cuboid([8.0, 0.2, 2.0])?).position([0.0, 0.1, 5.0]).surface_velocity(Vec3::X),
    )?;
    let person = CharacterDesc::new(Shape::capsule(0.3, 1.2)?);
    for (position, is_pushable) in [([-3.0, 1.71, 0.0], false), ([2.0, 0.91, -0.4], true), ([0.0, 1.11, 5.0], true)] {
        let person = world.add_character(person.clone().position(position).pushable(is_pushable))?;
        world.character_mut(person)?.set_wish_velocity([0.2, 0.0, 0.1])?;
    }
    Ok(world)
}

/// FNV-1a, since the standard hasher may change.
struct Fold(u64);

impl Hasher for Fold {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// Covers the state, the events in their order, and a query, after every step.
fn history(mut world: World) -> u64 {
    let mut fold = Fold(0xcbf2_9ce4_8422_2325);
    for _ in 0..STEPS {
        world.step();
        (world.state_hash(), world.sync_hash()).hash(&mut fold);
        let above = world.bodies().last().map_or(Vec3::ZERO, |body| body.position()) + Vec3::new(0.4, 6.0, 0.1);
        let hit = world.cast_ray(above, Vec3::NEG_Y, 20.0, QueryFilter::default());
        fold.write(format!("{:?} {hit:?}", world.events()).as_bytes());
    }
    fold.finish()
}

/// The hash of a scene, or 0 past the last. WebAssembly exports it.
#[allow(unsafe_code)]
// SAFETY: no other symbol has this name.
#[unsafe(no_mangle)]
pub extern "C" fn drystone_scene_hash(scene: usize) -> u64 {
    SCENES.get(scene).map_or(0, |scene| history(scene().expect("the scene is valid")))
}

/// Every scene's hash, a line each.
pub fn listing() -> String {
    (0..SCENES.len()).map(|scene| format!("{:016x}\n", drystone_scene_hash(scene))).collect()
}

#[test]
fn the_scenes_give_the_stored_hashes() {
    assert_eq!(listing(), include_str!("../hashes.txt").replace('\r', ""));
}

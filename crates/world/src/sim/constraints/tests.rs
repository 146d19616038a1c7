//! A gear, a pulley and a wheel's rows, against closed forms.

use std::f32::consts::TAU;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use drystone_geom::math;
use drystone_solver::{Constraint, ConstraintEnd, ConstraintHost, ConstraintRow, ConstraintRows, Substep};
use glam::DVec3;

use crate::prelude::*;
use crate::{Executor, Job};

const G: f32 = 9.81;

/// Keeps `θ₀ + ratio θ₂ = 0`, where each angle is that of an end about the X axis of the next end, its carrier.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Gear {
    ratio: f32,
    /// With their whole turns, as of the last substep.
    angles: [f32; 2],
}

impl Gear {
    fn angles_now(&self, substep: &Substep) -> [f32; 2] {
        [0, 1].map(|wheel| {
            let turn =
                math::compose(substep.frames[2 * wheel + 1].rotation.conjugate(), substep.frames[2 * wheel].rotation);
            let angle = 2.0 * libm::atan2f(turn.x, turn.w);
            angle + TAU * libm::rintf((self.angles[wheel] - angle) / TAU)
        })
    }
}

impl Constraint for Gear {
    const NAME: &str = "gear";

    fn rows(&self, substep: &Substep, rows: &mut ConstraintRows) {
        let [first, second] = self.angles_now(substep);
        let [a, b] = [1, 3].map(|carrier| math::rotate(substep.frames[carrier].rotation, Vec3::X));
        let row = ConstraintRow::rigid(first + self.ratio * second).angular(0, a).angular(1, -a);
        rows.push(row.angular(2, b * self.ratio).angular(3, -b * self.ratio));
    }

    fn advance(&mut self, substep: &Substep) {
        self.angles = self.angles_now(substep);
    }
}

/// A rope from end 0 up to end 1, and from end 3 down to end 2.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Pulley {
    length: f32,
}

impl Constraint for Pulley {
    const NAME: &str = "pulley";

    fn rows(&self, substep: &Substep, rows: &mut ConstraintRows) {
        let [a, b] = [0, 2].map(|end| (substep.frames[end].position - substep.frames[end + 1].position).as_vec3());
        let row = ConstraintRow::rigid(a.length() + b.length() - self.length).force_between(f32::NEG_INFINITY, 0.0);
        let [a, b] = [a, b].map(Vec3::normalize_or_zero);
        rows.push(row.linear(0, a).linear(1, -a).linear(2, b).linear(3, -b));
    }
}

/// A spring that holds end 0 up over end 1, and friction along X that follows the spring's force.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Skid {
    stiffness: f32,
    damping: f32,
    friction: f32,
    speed: f32,
}

impl Constraint for Skid {
    const NAME: &str = "skid";

    fn rows(&self, substep: &Substep, rows: &mut ConstraintRows) {
        let height = (substep.frames[0].position.y - substep.frames[1].position.y) as f32;
        let spring = ConstraintRow::spring(height, self.stiffness, self.damping, 0.0).force_between(0.0, f32::INFINITY);
        rows.push(spring.linear(0, Vec3::Y).linear(1, -Vec3::Y));
        let grip = self.friction * substep.forces[0];
        rows.push(ConstraintRow::speed(self.speed).force_between(-grip, grip).linear(0, Vec3::X).linear(1, -Vec3::X));
    }

    fn is_powered(&self) -> bool {
        self.speed != 0.0
    }
}

fn world(gravity: f32) -> World {
    let mut world = World::new();
    world.set_settings(world.settings().gravity([0.0, -gravity, 0.0])).unwrap();
    world
}

fn block(mass: f32, position: [f32; 3]) -> BodyDesc {
    let block = BodyDesc::dynamic(Shape::cuboid([1.0; 3]).unwrap());
    block.mass(mass).position(position).linear_damping(0.0).angular_damping(0.0)
}

fn add_floor(world: &mut World) {
    world.add_body(BodyDesc::fixed(Shape::cuboid([900.0, 1.0, 900.0]).unwrap()).position([0.0, -0.5, 0.0])).unwrap();
}

fn end(world: &World, body: BodyHandle) -> ConstraintEnd {
    ConstraintEnd::on_body(world.state.find_body(body).unwrap(), Vec3::ZERO)
}

fn run(world: &mut World, steps: usize) {
    (0..steps).for_each(|_| world.step());
}

fn height(world: &World, body: BodyHandle) -> f32 {
    world.body(body).unwrap().position().y
}

#[track_caller]
fn assert_close(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

/// Each block hangs from a point 20 m up, by a rope that starts taut.
fn rope(world: &World, blocks: [BodyHandle; 2]) -> ([ConstraintEnd; 4], Pulley) {
    let [a, b] =
        blocks.map(|block| ConstraintEnd::in_world(world.body(block).unwrap().position().as_dvec3().with_y(20.0)));
    let length = 40.0 - height(world, blocks[0]) - height(world, blocks[1]);
    ([end(world, blocks[0]), a, end(world, blocks[1]), b], Pulley { length })
}

fn add_atwood(world: &mut World, index: u32, masses: [f32; 2], [x, y, z]: [f32; 3]) -> [BodyHandle; 2] {
    let blocks = [0, 1].map(|side| world.add_body(block(masses[side], [x + 3.0 * side as f32, y, z])).unwrap());
    let (ends, pulley) = rope(world, blocks);
    world.state.sim.set_constraint(index, &ends, pulley, true);
    blocks
}

/// The heavy block has come down on the floor, and holds the light one up at 2.5 m.
fn landed_atwood() -> (World, [BodyHandle; 2]) {
    let mut world = world(G);
    add_floor(&mut world);
    let blocks = add_atwood(&mut world, 0, [3.0, 1.0], [0.0, 1.5, 0.0]);
    run(&mut world, 400);
    (world, blocks)
}

fn are_asleep(world: &World, blocks: [BodyHandle; 2]) -> [bool; 2] {
    blocks.map(|block| world.body(block).unwrap().is_asleep())
}

#[test]
fn an_atwood_machine_has_the_acceleration_and_tension_of_the_textbook() {
    for (scale, ratio) in [1e-2, 1.0, 1e4].into_iter().flat_map(|scale| [1.1, 3.0, 1000.0].map(|ratio| (scale, ratio)))
    {
        let (mut world, [heavy, light]) = (world(G), [scale * ratio, scale]);
        let blocks = add_atwood(&mut world, 7, [heavy, light], [1e4, 0.0, 0.0]);
        run(&mut world, 60);
        let speed = G * (heavy - light) / (heavy + light);
        assert_close(world.body(blocks[1]).unwrap().velocity().y, speed, 1e-3 * speed);
        assert_close(height(&world, blocks[0]) + height(&world, blocks[1]), 0.0, 1e-3);
        let tension = 2.0 * G * heavy * light / (heavy + light);
        assert_close(-world.state.sim.constraint::<Pulley>(7).unwrap().1[0], tension, 0.01 * tension);
    }
}

#[test]
fn a_slack_rope_does_nothing_until_it_is_taut() {
    let mut world = world(G);
    let blocks = add_atwood(&mut world, 0, [2.0, 2.0], [0.0; 3]);
    let (ends, Pulley { length }) = rope(&world, blocks);
    world.state.sim.set_constraint(0, &ends, Pulley { length: length + 4.0 }, true);
    run(&mut world, 30);
    assert_close(world.body(blocks[0]).unwrap().velocity().y, -0.5 * G, 1e-3);
    for _ in 0..60 {
        world.step();
        assert!(height(&world, blocks[0]) > -2.002);
    }
    assert_close(height(&world, blocks[0]), -2.0, 0.002);
}

/// Two hinged blocks on a carrier, each with its centre `offset` from its axle, which is along X.
fn add_gears(
    world: &mut World,
    index: u32,
    carrier: BodyHandle,
    masses: [f32; 2],
    [ratio, offset]: [f32; 2],
) -> [BodyHandle; 2] {
    let origin = world.body(carrier).unwrap().position();
    let wheels = [0, 1].map(|side| {
        let axle = origin + Vec3::X * (2.0 + 2.0 * side as f32);
        let wheel = world.add_body(block(masses[side], axle.into()).center_of_mass(Vec3::Y * offset)).unwrap();
        world.add_joint(JointDesc::hinge(carrier, wheel).anchor(axle).axis(Vec3::X)).unwrap();
        wheel
    });
    let ends = [wheels[0], carrier, wheels[1], carrier].map(|body| end(world, body));
    world.state.sim.set_constraint(index, &ends, Gear { ratio, angles: [0.0; 2] }, true);
    wheels
}

fn spin(world: &World, body: BodyHandle) -> f32 {
    world.body(body).unwrap().angular_velocity().x
}

fn moment(world: &World, body: BodyHandle) -> f32 {
    world.body(body).unwrap().inertia().x_axis.x
}

#[test]
fn hinged_gears_keep_their_ratio_and_share_a_torque_by_their_inertias() {
    for (ratio, mass) in [0.2, 1.0, -3.7].into_iter().flat_map(|ratio| [0.01, 1.0, 100.0].map(|mass| (ratio, mass))) {
        for offset in [0.0, 0.3] {
            let mut world = world(0.0);
            let frame = world.add_body(BodyDesc::fixed(Shape::sphere(0.1).unwrap())).unwrap();
            let wheels = add_gears(&mut world, 0, frame, [1.0, mass], [ratio, offset]);
            let about_axles = [0, 1].map(|side| moment(&world, wheels[side]) + [1.0, mass][side] * offset * offset);
            // This gives the first wheel 1 rad/s².
            let torque = about_axles[0] + about_axles[1] / (ratio * ratio);
            for _ in 0..240 {
                world.body_mut(wheels[0]).unwrap().apply_torque(Vec3::X * torque).unwrap();
                world.step();
            }
            let [first, second] = world.state.sim.constraint::<Gear>(0).unwrap().0.angles;
            assert_close(spin(&world, wheels[0]), 4.0, 0.04);
            assert_close(spin(&world, wheels[1]) * -ratio, 4.0, 0.04);
            assert_close(first, 8.0, 0.08);
            // It yields like a spring of 60 Hz on the effective mass, which the lighter wheel sets.
            let inverse_mass = 1.0 / moment(&world, wheels[0]) + ratio * ratio / moment(&world, wheels[1]);
            let give = (torque - about_axles[0]) * inverse_mass / (TAU * 60.0 * TAU * 60.0);
            assert_close(first + ratio * second, 0.0, 2.0 * give + 1e-3);
        }
    }
}

#[test]
fn gears_on_a_free_carrier_keep_the_angular_momentum_and_gain_no_energy() {
    let mut world = world(0.0);
    let carrier = world.add_body(block(3.0, [0.0; 3])).unwrap();
    let [a, b] = add_gears(&mut world, 0, carrier, [1.0, 2.0], [2.0, 0.0]);
    world.body_mut(a).unwrap().set_angular_velocity(Vec3::X * 10.0).unwrap();
    let sums = |world: &World| {
        let momenta = [carrier, a, b].map(|body| (moment(world, body) * spin(world, body), spin(world, body)));
        (momenta.iter().map(|one| one.0).sum::<f32>(), momenta.iter().map(|one| 0.5 * one.0 * one.1).sum::<f32>())
    };
    let (momentum, start_energy) = sums(&world);
    for _ in 0..300 {
        world.step();
        assert_close(sums(&world).0, momentum, 1e-3 * momentum);
        assert!(sums(&world).1 <= start_energy);
    }
    // One impulse along J = (1, 2, −3) meshes them, with the moments in the ratio 1 : 2 : 3.
    let impulse = -10.0 / (1.0 + 4.0 / 2.0 + 9.0 / 3.0);
    for (body, expected) in [(a, 10.0 + impulse), (b, impulse), (carrier, -impulse)] {
        assert_close(spin(&world, body), expected, 0.02);
    }
}

#[test]
fn a_spring_sags_by_its_load_and_friction_follows_that_load() {
    for mass in [0.1, 1500.0] {
        let mut world = world(G);
        let body = world.add_body(block(mass, [0.0; 3])).unwrap();
        let ends = [end(&world, body), ConstraintEnd::in_world(DVec3::ZERO)];
        let skid = Skid { stiffness: 100.0 * mass, damping: 20.0 * mass, friction: 0.5, speed: 0.0 };
        // Setting it in every step does not keep it awake.
        for _ in 0..240 {
            world.state.sim.set_constraint(0, &ends, skid, false);
            world.step();
        }
        assert!(world.body(body).unwrap().is_asleep());
        assert_close(height(&world, body), -G / 100.0, 1e-3);
        world.state.sim.set_constraint(0, &ends, Skid { speed: 6.0, ..skid }, true);
        run(&mut world, 60);
        assert_close(world.body(body).unwrap().velocity().x, 0.5 * G, 0.05);
        run(&mut world, 60);
        assert_close(world.body(body).unwrap().velocity().x, 6.0, 1e-3);
    }
}

#[test]
fn it_holds_against_a_contact_and_its_bodies_sleep_and_wake_together() {
    let (mut world, blocks) = landed_atwood();
    assert_close(height(&world, blocks[0]), 0.5, 0.005);
    assert_close(height(&world, blocks[1]), 2.5, 0.005);
    assert_close(world.state.sim.constraint::<Pulley>(0).unwrap().1[0], -G, 0.05);
    assert_eq!(are_asleep(&world, blocks), [true; 2]);
    world.body_mut(blocks[0]).unwrap().wake();
    assert_eq!(are_asleep(&world, blocks), [false; 2]);
    run(&mut world, 10);
    assert_eq!(world.statistics().islands, 1);
    assert_close(height(&world, blocks[1]), 2.5, 0.005);
    world.body_mut(blocks[1]).unwrap().sleep();
    assert_eq!(are_asleep(&world, blocks), [true; 2]);
}

#[test]
fn the_other_body_falls_when_the_constraint_or_its_body_goes() {
    let edits: [fn(&mut World, BodyHandle); 3] = [
        |world, _| world.state.sim.remove_constraint::<Pulley>(0),
        |world, heavy| world.body_mut(heavy).unwrap().set_enabled(false),
        |world, heavy| {
            world.remove_body(heavy).unwrap();
            // This one takes its index.
            world.add_body(block(50.0, [0.0, 0.5, 0.0])).unwrap();
        },
    ];
    for edit in edits {
        let (mut world, [heavy, light]) = landed_atwood();
        edit(&mut world, heavy);
        run(&mut world, 120);
        assert_close(height(&world, light), 0.5, 0.005);
    }
}

#[test]
fn it_follows_its_bodies_through_edits_and_a_compaction() {
    let mut world = world(G);
    let crowd: Vec<_> = (0..200).map(|at| world.add_body(block(1.0, [at as f32 * 2.0, 0.0, 9.0])).unwrap()).collect();
    (0..100).for_each(|at| {
        let (ends, pulley) = rope(&world, [crowd[2 * at], crowd[2 * at + 1]]);
        world.state.sim.set_constraint(1 + at as u32, &ends, pulley, true);
    });
    let [anchor, weight] = add_atwood(&mut world, 0, [1.0, 1.0], [0.0; 3]);
    world.body_mut(anchor).unwrap().set_enabled(false);
    world.body_mut(anchor).unwrap().set_enabled(true);
    crowd.into_iter().for_each(|body| world.remove_body(body).unwrap());
    assert!(world.state.sim.constraint::<Pulley>(1).is_none());
    run(&mut world, 60);
    assert_close(height(&world, weight), 0.0, 0.002);

    world.body_mut(anchor).unwrap().set_kind(BodyKind::Static).unwrap();
    run(&mut world, 90);
    world.body_mut(anchor).unwrap().teleport([0.0, 1.0, 0.0], Quat::IDENTITY).unwrap();
    run(&mut world, 120);
    assert_close(height(&world, weight), -1.0, 0.002);

    world.body_mut(anchor).unwrap().set_kind(BodyKind::Kinematic).unwrap();
    run(&mut world, 90);
    assert!(world.body(weight).unwrap().is_asleep());
    world.body_mut(anchor).unwrap().set_velocity([0.0, -0.02, 0.0]).unwrap();
    run(&mut world, 300);
    assert_close(height(&world, weight), -0.9, 0.002);
}

#[test]
fn snapshots_rewind_it_and_the_hash_sees_it() {
    let mut world = world(G);
    let carrier = world.add_body(block(3.0, [0.0; 3]).angular_velocity([4.0, 1.0, 0.0])).unwrap();
    add_gears(&mut world, 0, carrier, [1.0, 2.0], [2.0, 0.2]);
    run(&mut world, 20);
    let (saved, hash) = (world.snapshot(), world.state_hash());
    run(&mut world, 20);
    let later = world.state_hash();
    world.state.sim.remove_constraint::<Gear>(0);
    for mut world in [world, World::new()] {
        world.restore(&saved);
        assert_eq!(world.state_hash(), hash);
        run(&mut world, 20);
        assert_eq!(world.state_hash(), later);
    }

    let with_length = |length| {
        let mut world = World::new();
        world.state.sim.set_constraint(0, &[], Pulley { length }, true);
        world.state_hash()
    };
    assert_ne!(with_length(1.0), with_length(2.0));
}

#[cfg(feature = "serde")]
#[test]
fn it_goes_on_from_a_snapshots_bytes() {
    let mut world = world(G);
    let blocks = add_atwood(&mut world, 0, [3.0, 1.0], [0.0; 3]);
    let (ends, pulley) = rope(&world, blocks);
    run(&mut world, 20);
    let bytes = world.snapshot().to_bytes();
    run(&mut world, 20);
    let [exact, rebuilt] = [Snapshot::from_trusted_bytes(&bytes), Snapshot::from_bytes(&bytes)].map(|snapshot| {
        let mut world = World::new();
        world.restore(&snapshot.unwrap());
        world.state.sim.restore_constraint(0, &ends, pulley);
        run(&mut world, 20);
        world
    });
    assert_eq!(exact.state_hash(), world.state_hash());
    assert_close(height(&rebuilt, blocks[1]), height(&world, blocks[1]), 1e-3);
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    struct Spawner(usize);
    impl Executor for Spawner {
        fn threads(&self) -> usize {
            self.0
        }

        fn spawn(&self, job: Job) {
            std::thread::spawn(|| job.run());
        }
    }
    // The ropes tie a slab of blocks into one island, which threads share. The gears are islands that each go to one.
    let mut start = world(G);
    add_floor(&mut start);
    let place = |at: usize| [(at % 30) as f32 * 0.999, 0.5, (at / 30) as f32 * 0.999];
    let slab: Vec<_> = (0..900).map(|at| start.add_body(block(1.0 + (at % 7) as f32, place(at))).unwrap()).collect();
    for at in 0..300 {
        let (ends, Pulley { length }) = rope(&start, [slab[at], slab[2 * at + 1]]);
        start.state.sim.set_constraint(at as u32, &ends, Pulley { length: length - 0.01 }, true);
        let carrier =
            start.add_body(block(3.0, [-20.0, 0.6, 2.0 * at as f32 - 300.0]).angular_velocity([3.0, 0.0, 0.0]));
        add_gears(&mut start, at as u32, carrier.unwrap(), [1.0, 2.0], [2.0, 0.1]);
    }
    let hashes = [1, 2, 3, 8].map(|threads| {
        let mut world = start.clone();
        world.set_executor(Some(Arc::new(Spawner(threads))));
        run(&mut world, 12);
        world.state_hash()
    });
    assert_eq!(hashes, [hashes[0]; 4]);
}

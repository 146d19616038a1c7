//! One world with vehicles, couplings, a pulley, a path, a ragdoll, water and wind is saved, rewound, shared and drawn.

use drystone::prelude::*;
use drystone::{DebugKind, DebugOptions, SimdLevel};

use crate::kit::*;

fn fairground() -> World {
    World::from_desc(&WorldDesc::from_json(include_str!("../../../determinism/src/fairground.json")).unwrap()).unwrap()
}

fn hashes(mut world: World) -> Vec<u64> {
    let step = |_| {
        world.step();
        world.state_hash()
    };
    (0..90).map(step).collect()
}

#[test]
fn it_goes_on_bit_for_bit_after_a_rewind_and_from_bytes() {
    let mut world = fairground();
    for _ in 0..4 {
        let (snapshot, expected) = (world.snapshot(), hashes(world.clone()));
        let mut copy = World::new();
        copy.restore(&Snapshot::from_trusted_bytes(&snapshot.to_bytes()).unwrap());
        assert_eq!(hashes(copy), expected);
        world.run(20);
        world.restore(&snapshot);
        assert_eq!(hashes(world.clone()), expected);
        world.run(47);
    }
}

#[test]
fn it_goes_on_closely_from_its_own_file_and_from_checked_bytes() {
    // Neither holds the contacts' forces. That matters at step 70, in the middle of a wheel's blow on a loose plank.
    for (steps, tolerance) in [(70, 0.03), (120, 0.002)] {
        let mut world = fairground();
        world.run(steps);
        let mut copy = World::from_desc(&WorldDesc::from_json(world.to_desc().to_json().unwrap()).unwrap()).unwrap();
        assert_eq!((copy.body_count(), copy.vehicles().count(), copy.ragdolls().count()), (world.body_count(), 2, 1));
        let mut checked = World::new();
        checked.restore(&Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap());
        [&mut world, &mut copy, &mut checked].into_iter().for_each(|world| world.run(15));
        for (ours, theirs) in [&copy, &checked].into_iter().flat_map(|loaded| world.bodies().zip(loaded.bodies())) {
            assert_at(theirs.position(), ours.position(), tolerance);
        }
    }
}

#[test]
fn its_hash_covers_each_kind_of_object() {
    let changes: [fn(&mut WorldDesc); 7] = [
        |desc| desc.vehicles[0].wheels[3].tyre.friction = 0.9,
        |desc| desc.couplings[0].second.factor = 3.0,
        |desc| desc.pulleys[0].ratio = 3.0,
        |desc| desc.paths[0].points[2].y = 0.0,
        |desc| desc.ragdolls[0].strength = 0.4,
        |desc| desc.water[0].drag = 2.0,
        |desc| desc.wind[0].drag = 2.0,
    ];
    for change in changes {
        let mut desc = WorldDesc::from_json(include_str!("../../../determinism/src/fairground.json")).unwrap();
        change(&mut desc);
        assert_ne!(World::from_desc(&desc).unwrap().state_hash(), fairground().state_hash());
    }
}

#[test]
fn it_has_the_same_bits_at_every_vector_width() {
    for level in [SimdLevel::Scalar, SimdLevel::Sse, SimdLevel::Avx2] {
        let mut world = fairground();
        world.set_settings(world.settings().simd(level)).unwrap();
        assert_eq!(hashes(world), hashes(fairground()), "{level:?}");
    }
}

#[cfg(feature = "parallel")]
#[test]
fn a_crowd_of_cars_and_flotsam_has_the_same_bits_on_any_number_of_threads() {
    let (mut start, mut dice) = (fairground(), Dice(3));
    start.add_body(BodyDesc::fixed(flat_field(120, 1.0)).position([100.0, 0.0, 0.0])).unwrap();
    start.add_water(drystone::WaterDesc::new(-20.0).wave(drystone::Wave::new(0.3, 9.0))).unwrap();
    for at in 0..300 {
        let place = Vec3::new(50.0 + 5.0 * (at % 20) as f32, 0.6, 5.0 * (at / 20) as f32 - 40.0);
        let body = start.add_body(BodyDesc::dynamic(cuboid(1.8, 0.5, 4.2)).position(place)).unwrap();
        let car = drystone::VehicleDesc::car([0.8, -0.25, 1.35], 0.35)
            .throttle(dice.between(-1.0, 1.0))
            .steer(dice.between(-1.0, 1.0));
        start.add_vehicle(body, car).unwrap();
        start.add_body(block(place - Vec3::Y * 20.0).mass(400.0).rotation(dice.rotation())).unwrap();
    }
    let [alone, shared] = [1, 3].map(|threads| {
        let mut world = start.clone();
        world.set_thread_pool(pool(threads));
        hashes(world)
    });
    assert_eq!(alone, shared);
}

#[cfg(feature = "parallel")]
#[test]
fn a_steady_step_of_it_allocates_nothing() {
    let (mut world, pool) = (fairground(), pool(1));
    world.set_thread_pool(pool.clone());
    world.run(300);
    assert_eq!(pool.install(|| allocation_counter::measure(|| world.run(5)).count_total), 0);
}

#[test]
fn its_wheels_ropes_paths_and_water_are_drawn() {
    let world = fairground();
    let lines = world.debug_lines(DebugOptions::default().joints(true));
    let is_drawn = |point: Vec3, reach: f32, kind| {
        lines
            .iter()
            .any(|line| line.kind == kind && [line.start, line.end].iter().any(|end| end.distance(point) < reach))
    };
    assert!(world.vehicles().flat_map(|vehicle| vehicle.wheels()).all(|wheel| is_drawn(
        wheel.pose().position,
        0.37,
        DebugKind::Wheel
    )));
    assert!(is_drawn(Vec3::new(8.0, 2.0, 2.0), 0.2, DebugKind::Water));
    assert!([Vec3::new(4.0, 5.0, 0.0), Vec3::new(-2.0, 1.0, 10.0)].into_iter().all(|point| is_drawn(
        point,
        1e-3,
        DebugKind::Joint
    )));
}

#[test]
fn its_couplings_and_wind_are_drawn() {
    let mut world = fairground();
    let of_kind = |world: &World, kind| -> Vec<_> {
        world.debug_lines(DebugOptions::default().joints(true)).into_iter().filter(|line| line.kind == kind).collect()
    };
    // The wind blows above a height of 5 m.
    let streaks = of_kind(&world, DebugKind::Wind);
    assert!(!streaks.is_empty());
    for streak in streaks {
        assert!(streak.start.y > 5.0);
        assert_at(streak.end - streak.start, Vec3::new(1.0, 0.0, 0.25), 1e-4);
    }
    let joins_gears = |world: &World| {
        let lines = of_kind(world, DebugKind::Joint);
        lines.iter().any(|line| line.start.distance(Vec3::Y) + line.end.distance(Vec3::X + Vec3::Y) < 1e-4)
    };
    assert!(joins_gears(&world));
    let gear = world.couplings().next().unwrap().handle();
    world.remove_coupling(gear).unwrap();
    assert!(!joins_gears(&world));
}

#[test]
fn its_stored_snapshot_opens_whole_and_goes_on() {
    let mut world = World::new();
    world.restore(&Snapshot::from_bytes(include_bytes!("../fixtures/snapshot-v2-fairground.bin")).unwrap());
    let counts = [world.vehicles().count(), world.couplings().count(), world.pulleys().count(), world.paths().count()];
    assert_eq!(
        (counts, world.ragdolls().count(), world.waters().count(), world.winds().count()),
        ([2, 2, 1, 1], 1, 1, 1)
    );
    let speed = |world: &World| world.vehicles().next().unwrap().speed();
    let before = speed(&world);
    world.run(60);
    assert!(before > 8.0 && speed(&world) > before + 2.0, "from {before} to {} m/s", speed(&world));
}

use drystone::prelude::*;
use drystone::{CharacterDesc, SimdLevel};

use crate::files::EVERY_FIELD;
use crate::kit::*;

/// Every shape and setting, and enough else to be shared among threads: one large island, many small ones, and chains.
fn crowd() -> World {
    let mut desc = WorldDesc::from_json(EVERY_FIELD).unwrap();
    desc.settings = desc.settings.sleeping(true);
    let mut world = World::from_desc(&desc).unwrap();
    let mut dice = Dice(9);
    let ground = [floor().position([100.0, -0.5, 0.0]), BodyDesc::fixed(flat_mesh(40)).position([100.0, 0.0, 80.0])];
    world.add_bodies(&ground, Wake::Touching).unwrap();
    for at in 0..900 {
        let (x, y, z) = ((at % 15) as f32, (at / 225) as f32, (at / 15 % 15) as f32);
        world.add_body(block([90.0 + x + 0.3 * y, 0.5 + y, z + 0.3 * y])).unwrap();
    }
    let shapes = [sphere(0.4), cube(0.7), Shape::capsule(0.2, 0.5).unwrap(), Shape::cylinder(0.3, 0.5).unwrap()];
    let mut last = None;
    for at in 0..400 {
        let place = [85.0 + 1.4 * (at % 20) as f32, dice.between(0.6, 1.2), 65.0 + 1.4 * (at / 20) as f32];
        let desc =
            BodyDesc::dynamic(&shapes[at % 4]).position(place).rotation(dice.rotation()).velocity(dice.vector(2.0));
        let body = world.add_body(desc.restitution(0.3)).unwrap();
        if let Some(last) = last.replace(body).filter(|_| at % 10 > 5) {
            let motor = Drive::angular(0).velocity_target(1.0).damping(100.0);
            let joints = [JointDesc::hinge(last, body).drive(motor), JointDesc::swing_twist(last, body, 0.4, 0.2)];
            world.add_joint(joints[at % 2].clone()).unwrap();
        }
    }
    let walker = world.add_character(CharacterDesc::new(shapes[2].clone()).position([89.0, 0.5, 3.0])).unwrap();
    world.character_mut(walker).unwrap().set_wish_velocity([3.0, 0.0, 1.0]).unwrap();
    world
}

fn history(mut world: World) -> Vec<(u64, Vec<Event>, Vec<BodyHandle>)> {
    let step = |_| {
        world.step();
        (world.state_hash(), world.events().to_vec(), world.moved().to_vec())
    };
    (0..40).map(step).collect()
}

#[test]
fn every_simd_level_gives_the_same_bits_and_events() {
    let start = crowd();
    let at = |level| {
        let mut world = start.clone();
        world.set_settings(world.settings().simd(level)).unwrap();
        history(world)
    };
    let widest = at(SimdLevel::Avx512);
    assert!(widest.iter().map(|step| step.1.len()).sum::<usize>() > 2000);
    for level in [SimdLevel::Scalar, SimdLevel::Sse, SimdLevel::Avx2] {
        assert!(at(level) == widest, "{level:?}");
    }
}

#[cfg(feature = "parallel")]
#[test]
fn every_thread_count_gives_the_same_bits_and_events() {
    let start = crowd();
    let alone = pool(1).install(|| history(start.clone()));
    for threads in 2..=8 {
        let mut world = start.clone();
        world.set_thread_pool(pool(threads));
        assert!(history(world) == alone, "{threads} threads");
    }
}

#[cfg(feature = "parallel")]
#[test]
fn worlds_step_side_by_side_inside_a_busy_pool() {
    use drystone::rayon::prelude::*;
    let start = crowd();
    let finish = |_| {
        let mut world = start.clone();
        world.run(5);
        world.state_hash()
    };
    assert_eq!(pool(2).install(|| (0..4).into_par_iter().map(finish).collect::<Vec<_>>()), [finish(0); 4]);
}

#[cfg(feature = "parallel")]
#[test]
fn a_step_does_not_wait_for_threads_that_are_taken() {
    let (mut world, stepped) = (crowd(), std::sync::Barrier::new(3));
    let mut control = world.clone();
    let shared = std::sync::Mutex::new(&mut world);
    pool(3).broadcast(|thread| {
        if thread.index() == 0 {
            shared.lock().unwrap().run(3);
        }
        stepped.wait();
    });
    control.run(3);
    assert_eq!(world.state_hash(), control.state_hash());
}

#[cfg(feature = "parallel")]
#[test]
fn a_small_world_does_not_wait_for_its_pool() {
    let (mut world, [_, body]) = world_of(Settings::default(), [floor(), ball([0.0, 9.0, 0.0])]);
    let (pool, (release, released)) = (pool(1), std::sync::mpsc::channel::<()>());
    pool.spawn(move || _ = released.recv());
    world.set_thread_pool(pool);
    world.run(3);
    release.send(()).unwrap();
    assert!(world.body(body).unwrap().position().y < 9.0);
}

#[test]
fn the_hash_tells_apart_whatever_affects_later_steps() {
    let (mut start, [ground, body, spare]) =
        world_of(Settings::default(), [floor(), block([0.0, 0.5, 0.0]), ball(Vec3::ONE).enabled(false)]);
    start.run(3);
    let changes: [&dyn Fn(&mut World); 11] = [
        &|_| {},
        &|world| world.step(),
        &|world| assert!(world.update(0.001).is_ok()),
        &|world| world.set_settings(world.settings().substeps(5)).unwrap(),
        &|world| world.edit(body).apply_force([1e-6, 0.0, 0.0]).unwrap(),
        &|world| world.edit(body).sleep(),
        &|world| world.edit(spare).set_velocity(Vec3::X).unwrap(),
        &|world| world.edit_collider(spare).set_shape(sphere(0.6)).unwrap(),
        &|world| world.edit(ground).set_friction(0.4).unwrap(),
        &|world| world.exclude_pair(ground, spare).unwrap(),
        &|world| {
            let passing = world.add_body(BodyDesc::default().enabled(false)).unwrap();
            world.remove_body(passing).unwrap();
        },
    ];
    let hash = |change: &&dyn Fn(&mut World)| {
        let mut world = start.clone();
        change(&mut world);
        world.state_hash()
    };
    assert_eq!(changes.iter().map(hash).collect::<std::collections::BTreeSet<_>>().len(), changes.len());
}

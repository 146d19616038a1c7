use std::collections::BTreeSet;

use drystone::prelude::*;

use super::{Edit, play, restored, scenery};
use crate::chaos::Chaos;
use crate::kit::*;

fn hashes(world: &World) -> [u64; 2] {
    [world.state_hash(), world.sync_hash()]
}

/// A world that comes through bytes shares nothing, so it is hashed from scratch.
#[test]
fn hashes_that_are_kept_up_equal_fresh_ones_after_any_edits() {
    let (mut world, mut chaos) = Chaos::new(5);
    let mut earlier = world.snapshot();
    for round in 0..120 {
        chaos.act(&mut world, 3);
        let fresh = Snapshot::from_trusted_bytes(&world.snapshot().to_bytes()).unwrap();
        assert_eq!(hashes(&world), [fresh.state_hash(), fresh.sync_hash()], "round {round}");
        world.step();
        if round % 30 == 29 {
            let now = world.snapshot();
            assert_eq!(hashes(&restored(&earlier)), [earlier.state_hash(), earlier.sync_hash()]);
            earlier = now;
        }
    }
}

#[test]
fn every_small_change_shows_in_both_hashes() {
    let mut world = scenery(17, 600);
    let awake = play(&mut world)[3];
    let sleeper = world.add_body(block([-5.0, 9.0, 0.0]).asleep(true)).unwrap();
    let lift = world.add_body(BodyDesc::kinematic(cube(1.0)).position([-9.0, 9.0, 0.0]).velocity(Vec3::Y)).unwrap();
    let [terrain, post] = [0, 555].map(|index| world.bodies().nth(index).unwrap().handle());
    let set = world.instance_sets().next().unwrap();
    let nudge = |world: &mut World, body| {
        let (position, rotation) = (world.get(body).position_f64(), world.get(body).rotation());
        world.edit(body).teleport_f64(position + 1e-12, rotation).unwrap();
    };
    let edits: [Edit<'_>; 13] = [
        &|_| {},
        &|world| nudge(world, awake),
        &|world| nudge(world, post),
        &|world| world.edit(sleeper).wake(),
        &|world| (nudge(world, sleeper), world.edit(sleeper).sleep()).1,
        &|world| world.edit(awake).apply_impulse([0.0, 0.0, 1e-5]).unwrap(),
        &|world| world.edit(awake).apply_torque([0.0, 0.0, 1e-9]).unwrap(),
        &|world| world.edit(lift).set_target_pose([-9.0, 9.5, 0.0], Quat::IDENTITY).unwrap(),
        &|world| world.edit(post).set_friction(0.51).unwrap(),
        &|world| world.edit(terrain).set_heights([16, 16], [1, 1], &[0.5]).unwrap(),
        &|world| world.remove_body(sleeper).unwrap(),
        &|world| world.remove_body(world.body_of(set, 300).unwrap().unwrap()).unwrap(),
        &|world| world.set_gravity([0.0, -9.8, 0.0]).unwrap(),
    ];
    let before = hashes(&world);
    let after = edits.map(|edit| {
        let mut copy = world.clone();
        edit(&mut copy);
        hashes(&copy)
    });
    assert_eq!((after[0], hashes(&world)), (before, before));
    assert_eq!(after.as_flattened().iter().collect::<BTreeSet<_>>().len(), 2 * edits.len());
}

use drystone::prelude::*;
use drystone::{Error, Level};

use super::{Edit, play, restored, scenery};
use crate::chaos::Chaos;
use crate::kit::*;

/// Checks that bytes without the level give what the whole bytes give, and returns their length.
#[track_caller]
fn assert_goes_on_the_same(world: &World, [ours, theirs]: [&Level; 2]) -> usize {
    let (bytes, whole) = (world.snapshot().to_bytes_without(ours), world.snapshot().to_bytes());
    let checked = Snapshot::from_bytes_with(&bytes, theirs).unwrap();
    assert!(checked.to_bytes() == Snapshot::from_bytes(&whole).unwrap().to_bytes());
    let records = world.snapshot().to_records_without(ours);
    assert!(Snapshot::from_trusted_bytes_with(&records, theirs).unwrap().to_bytes() == checked.to_bytes());
    let trusted = Snapshot::from_trusted_bytes_with(&bytes, theirs).unwrap();
    assert!(trusted.to_bytes() == whole && trusted.to_bytes_without(theirs) == bytes);
    let (mut host, mut guest) = (world.clone(), restored(&trusted));
    for _ in 0..5 {
        host.step();
        guest.step();
        assert_eq!((guest.state_hash(), guest.events()), (host.state_hash(), host.events()));
    }
    bytes.len()
}

#[test]
fn the_size_of_the_bytes_does_not_follow_the_level() {
    let sizes = [(17, 10), (129, 3000)].map(|(samples, posts)| {
        let (mut host, mut guest) = (scenery(samples, posts), scenery(samples, posts));
        // The guest makes its level at another time.
        play(&mut guest);
        let levels = [&Level::new(&host), &Level::new(&guest)];
        assert_eq!(levels[0].key(), levels[1].key());
        let at_the_start = assert_goes_on_the_same(&host, levels);
        play(&mut host);
        [at_the_start, assert_goes_on_the_same(&host, levels)]
    });
    assert!(sizes[1][0] < 1500 && sizes[1][1] < 6000, "{sizes:?}");
}

#[test]
fn changed_scenery_costs_only_the_change() {
    let mut world = scenery(129, 500);
    let level = Level::new(&world);
    let blocks = play(&mut world);
    let unchanged = assert_goes_on_the_same(&world, [&level; 2]);
    let fixed: Vec<_> = world.bodies().map(|body| body.handle()).collect();
    let edits: [Edit<'_>; 11] = [
        &|world| world.edit(fixed[0]).set_heights([63, 63], [2, 2], &[-0.5; 4]).unwrap(),
        &|world| world.edit(fixed[0]).set_hole([64, 65], true).unwrap(),
        &|world| world.edit(fixed[0]).set_material_index([64, 64], None).unwrap(),
        &|world| world.edit(fixed[1]).teleport([0.0, 0.5, 1.0], Quat::IDENTITY).unwrap(),
        &|world| world.edit(fixed[2]).set_user_data(9),
        &|world| world.edit(fixed[3]).set_kind(BodyKind::Dynamic).unwrap(),
        &|world| world.edit(fixed[4]).set_enabled(false),
        &|world| world.remove_bodies(&[fixed[5], fixed[700]], Wake::Touching).unwrap(),
        &|world| _ = world.add_body(BodyDesc::fixed(cube(0.5)).position([1.0, 0.2, 0.0])).unwrap(),
        &|world| _ = world.add_joint(JointDesc::ball(fixed[6], blocks[3])).unwrap(),
        &|world| [blocks[0], fixed[8]].into_iter().for_each(|other| world.exclude_pair(fixed[7], other).unwrap()),
    ];
    for (count, edit) in edits.iter().enumerate() {
        edit(&mut world);
        let size = assert_goes_on_the_same(&world, [&level; 2]);
        assert!(size < unchanged + 2500, "{size} bytes after edit {count}, and {unchanged} before any");
    }
    // A level may hold joints, exclusions and more bodies than the snapshot does.
    let later = Level::new(&world);
    assert_goes_on_the_same(&world, [&later; 2]);
    assert_goes_on_the_same(&scenery(129, 500), [&later; 2]);
}

#[test]
fn any_edits_come_through_whenever_the_level_was_made() {
    let (mut world, mut chaos) = Chaos::new(11);
    let mut level = Level::new(&world);
    for round in 0..24 {
        for _ in 0..6 {
            world.step();
            chaos.act(&mut world, 5);
        }
        assert_goes_on_the_same(&world, [&level; 2]);
        if round % 5 == 0 {
            level = Level::new(&world);
        }
    }
}

#[test]
fn a_different_level_is_an_error_that_says_so() {
    let mut world = scenery(9, 3);
    let [terrain, post] = [0, 1].map(|index| world.bodies().nth(index).unwrap().handle());
    let bare = world.clone();
    world.add_body(BodyDesc::dynamic(flat_mesh(2)).position([0.0, 9.0, 0.0])).unwrap();
    let bytes = world.snapshot().to_bytes_without(&Level::new(&world));
    let edits: [Edit<'_>; 6] = [
        &|world| world.edit(terrain).set_heights([0, 0], [1, 1], &[1.0]).unwrap(),
        &|world| world.edit(post).teleport([0.0; 3], Quat::IDENTITY).unwrap(),
        &|world| world.edit(post).set_friction(0.1).unwrap(),
        &|world| world.edit(post).set_user_data(1),
        &|world| world.remove_body(post).unwrap(),
        &|world| *world = bare.clone(),
    ];
    for edit in edits {
        let mut other = world.clone();
        edit(&mut other);
        let other = Level::new(&other);
        for opened in [Snapshot::from_bytes_with(&bytes, &other), Snapshot::from_trusted_bytes_with(&bytes, &other)] {
            assert!(matches!(opened, Err(Error::DifferentLevel { .. })), "{opened:?}");
            assert_refused(opened, &["different level", "key"]);
        }
    }
    assert_refused(Snapshot::from_bytes(&bytes), &["different level", "7 static bodies", "none was given"]);
    assert!(Snapshot::from_bytes_with(&world.snapshot().to_bytes(), &Level::new(&World::new())).is_ok());
}

/// The fixture's world, given its level's.
fn fixture_world(mut world: World) -> World {
    let fixed: Vec<_> = world.bodies().map(|body| body.handle()).collect();
    world.edit(fixed[0]).set_heights([4, 4], [1, 1], &[-0.25]).unwrap();
    world.edit(fixed[0]).set_hole([0, 0], true).unwrap();
    world.edit(fixed[0]).set_material_index([1, 0], None).unwrap();
    world.remove_bodies(&[fixed[2], fixed[5]], Wake::Touching).unwrap();
    world.add_body(ball([0.0, 3.0, 0.0]).name("ball").velocity([1.0, 0.0, 0.0])).unwrap();
    world
}

#[test]
fn stored_bytes_still_open_with_their_level() {
    let level = Level::new(&scenery(9, 3));
    let bytes = include_bytes!("../../fixtures/snapshot-v2-without-level.bin");
    for opened in [Snapshot::from_bytes_with(bytes, &level), Snapshot::from_trusted_bytes_with(bytes, &level)] {
        assert_eq!(restored(&opened.unwrap()).to_desc(), fixture_world(scenery(9, 3)).to_desc());
    }
}

#[test]
fn hulls_that_were_given_in_place_of_a_mesh_stay_hulls() {
    let mesh = ShapeDesc::from(Geometry::lathe([[0.0, 0.0], [0.5, 0.0], [0.5, 0.5], [0.0, 0.1]], 5).mesh().unwrap());
    let mesh = mesh.build().unwrap();
    let hulls = mesh.for_dynamic_body(DynamicMeshStrategy::Decompose).unwrap();
    let (mut world, _) = world_of(Settings::default(), [floor(), BodyDesc::fixed(&hulls), BodyDesc::fixed(&mesh)]);
    let levels = [Level::new(&World::new()), Level::new(&world)];
    world.add_body(BodyDesc::dynamic(&hulls).position([3.0, 0.0, 0.0])).unwrap();
    world.add_body(BodyDesc::kinematic(&mesh).position([6.0, 0.0, 0.0])).unwrap();
    world.run(5);
    for level in &levels {
        assert_goes_on_the_same(&world, [level; 2]);
        let guest = Snapshot::from_bytes_with(&world.snapshot().to_bytes_without(level), level).unwrap();
        assert!(guest.bodies().zip(world.bodies()).all(|(ours, theirs)| ours.shape() == theirs.shape()));
    }
}

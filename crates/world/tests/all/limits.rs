//! Small files that ask for a great deal.

use drystone::prelude::*;

use crate::kit::*;

fn world_with(shape: ShapeDesc, count: usize, body: impl Fn(usize) -> BodyDesc) -> Result<World, drystone::Error> {
    World::from_desc(&(0..count).map(body).fold(WorldDesc::default().shape("it", shape), WorldDesc::body))
}

#[test]
fn a_shape_that_is_named_at_ever_new_scales_is_refused() {
    // A shared name is the cheapest thing to count: the copies of a mesh would take seconds to build.
    let heavy = || ShapeDesc::static_compound([ShapeDesc::sphere(1.0).name("x".repeat(8 << 20))]);
    let scaled = |scales: usize| move |at: usize| BodyDesc::fixed("it").scale(2.0 + (at % scales) as f32);
    assert_eq!(world_with(heavy(), 100, scaled(50)).unwrap().body_count(), 100);
    assert_refused(world_with(heavy(), 100, scaled(100)), &["bodies[64]", "512 MiB", "scale"]);
}

#[test]
fn the_memory_of_a_shape_is_counted_about_right() {
    let mut dice = Dice(3);
    let round = ShapeDesc::convex((0..500).map(|_| dice.vector(1.0).normalize()));
    let many = ShapeDesc::static_compound(vec![ShapeDesc::sphere(1.0); 500]);
    for shape in [round.build().unwrap(), many.build().unwrap(), flat_mesh(30), Shape::cylinder(1.0, 1.0).unwrap()] {
        let mut copy = None;
        let real = allocation_counter::measure(|| copy = shape.scaled([2.0, 1.0, 1.0]).ok()).bytes_current;
        assert_near(copy.unwrap().memory_bytes() as f32 / real as f32, 1.0, 0.4);
    }
}

#[test]
fn a_crowd_inside_one_another_is_refused_from_a_file_and_from_untrusted_bytes() {
    let crowd =
        |count, filter| world_with(ShapeDesc::sphere(0.5), count, move |_| BodyDesc::dynamic("it").filter(filter));
    assert_refused(crowd(300, Filter::default()), &["256 bodies", "inside one another"]);

    let mut world = crowd(256, Filter::default()).unwrap();
    world.add_bodies(&vec![ball(Vec3::ZERO); 9], Wake::Nothing).unwrap();
    let bytes = world.snapshot().to_bytes();
    assert_refused(Snapshot::from_bytes(&bytes), &["inside one another"]);
    assert!(Snapshot::from_trusted_bytes(&bytes).is_ok());
}

#[test]
fn a_world_that_is_filled_by_hand_can_be_checked_for_a_crowd() {
    let mut world = World::new();
    (0..300).for_each(|at| _ = world.add_body(ball(Vec3::X * 3.0 * at as f32)).unwrap());
    world.step();
    assert_eq!(world.check_crowding(), Ok(()));
    (0..257).for_each(|_| _ = world.add_body(ball(Vec3::Y * 9.0)).unwrap());
    assert_eq!(world.check_crowding(), Ok(()));
    world.add_body(ball(Vec3::Y * 9.0)).unwrap();
    assert_refused(world.check_crowding(), &["256 bodies", "[0, 9, 0]"]);
}

#[test]
fn coincident_bodies_whose_masks_match_nothing_make_no_pairs() {
    let mut world = world_with(ShapeDesc::sphere(0.5), 5000, |_| BodyDesc::dynamic("it").collides_with(0)).unwrap();
    world.step();
    assert_eq!((world.statistics().awake_bodies, world.statistics().pairs), (5000, 0));
}

#[test]
fn scenery_that_nothing_nears_adds_no_work_to_a_step() {
    let work = |side: usize| {
        let grid = |at: usize, side: usize| 4.0 * Vec3::new((at % side) as f32, 0.0, (at / side) as f32);
        let tile = |at| BodyDesc::fixed("it").position(grid(at, side));
        let mut world = world_with(ShapeDesc::cuboid([4.0, 1.0, 4.0]), side * side, tile).unwrap();
        for at in 0..100 {
            world.add_body(ball(grid(at, 10) + Vec3::Y).velocity(Vec3::X * 4.0)).unwrap();
        }
        let counts = |_| {
            world.step();
            let done = world.statistics();
            [done.awake_bodies, done.pairs, done.recomputed_pairs, done.contacts]
        };
        (0..60).map(counts).collect::<Vec<_>>()
    };
    assert_eq!(work(32), work(320));
}

#[test]
fn a_list_without_objects_is_limited_too() {
    let pairs =
        format!(r#"{{"bodies": [], "excludedPairs": [{}[0,0]]}}"#, "[0,0],".repeat(WorldDesc::MAX_FILE_OBJECTS));
    assert_refused(WorldDesc::from_json(pairs), &["excludedPairs", "2000000 items"]);
}

#[test]
fn bytes_with_a_body_too_far_to_measure_to_are_refused() {
    let runaway = BodyDesc::kinematic(sphere(1.0)).velocity([1e12, 0.0, 0.0]);
    let (mut world, [body]) = world_of(Settings::default().time_step(10.0).substeps(1), [runaway]);
    world.run(2);
    assert!(world.get(body).position().x > 1e13 && Snapshot::from_bytes(&world.snapshot().to_bytes()).is_ok());
    world.run(101_000);
    assert_refused(Snapshot::from_bytes(&world.snapshot().to_bytes()), &["position", "1e18"]);
}

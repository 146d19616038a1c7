use drystone::Subject;
use drystone::prelude::*;

use super::{Edit, play, scenery};
use crate::kit::*;

#[test]
fn the_first_difference_names_what_was_changed() {
    let mut world = scenery(9, 3);
    let blocks = play(&mut world);
    let hinge = world.add_joint(JointDesc::hinge(blocks[0], blocks[1]).name("hinge")).unwrap();
    let walker = CharacterDesc::new(Shape::capsule(0.3, 1.2).unwrap()).position([-3.0, 1.2, 0.0]);
    let walker = world.add_character(walker).unwrap();
    let [terrain, post] = [0, 2].map(|index| world.bodies().nth(index).unwrap().handle());
    let collider = world.first_collider(post);
    let cases: [(Edit<'_>, Subject, &str); 9] = [
        (&|world| world.set_gravity([0.0; 3]).unwrap(), Subject::World, "settings.gravity"),
        (&|world| world.edit(blocks[2]).set_velocity([0.0; 3]).unwrap(), Subject::Body(blocks[2]), "velocity"),
        (&|world| world.edit(blocks[3]).apply_force(Vec3::X).unwrap(), Subject::Body(blocks[3]), "nextStep"),
        (&|world| world.edit(post).set_restitution(0.5).unwrap(), Subject::Body(post), "restitution"),
        (&|world| world.remove_body(post).unwrap(), Subject::Body(post), ""),
        (
            &|world| world.collider_mut(collider).unwrap().set_friction(0.1).unwrap(),
            Subject::Body(post),
            "colliders[0].friction",
        ),
        (
            &|world| world.edit(terrain).set_heights([2, 1], [1, 1], &[0.5]).unwrap(),
            Subject::Body(terrain),
            "colliders[0].shape.heights[11]",
        ),
        (&|world| world.remove_joint(hinge).unwrap(), Subject::Joint(hinge), ""),
        (
            &|world| world.character_mut(walker).unwrap().set_wish_velocity(Vec3::X).unwrap(),
            Subject::World,
            "characters[0].wish",
        ),
    ];
    assert_eq!(world.snapshot().differences(&world.clone().snapshot(), 9), []);
    for (edit, subject, field) in cases {
        let mut other = world.clone();
        edit(&mut other);
        let found = world.snapshot().differences(&other.snapshot(), 1);
        assert_eq!(found.iter().map(|found| (found.subject, &*found.field)).collect::<Vec<_>>(), [(subject, field)]);
    }
}

#[test]
fn a_difference_reads_as_a_line() {
    let (ours, _) = world_of(Settings::default(), [ball([0.0, 0.1, 0.0]).name("a\nb").velocity([0.1, 0.0, 0.0])]);
    let (theirs, _) =
        world_of(Settings::default(), [ball([0.0, 0.1, 0.0]).name("a\nb").velocity([0.1, -0.0, 2.0]), floor()]);
    let lines: Vec<_> = ours.snapshot().differences(&theirs.snapshot(), 9).iter().map(ToString::to_string).collect();
    let first = r#"body 0 "a\nb": velocity is [0.1,0.0,0.0] in the first, and [0.1,-0.0,2.0] in the second"#;
    assert_eq!(lines, [first, "body 1: only in the second"]);
}

#[test]
fn what_cannot_be_observed_is_still_found() {
    let (mut world, _) = world_of(sleepless(), [floor(), block([0.0, 0.5, 0.0])]);
    world.run(9);
    let without_caches = Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap();
    let found = world.snapshot().differences(&without_caches, 9);
    assert!(found.iter().map(|found| found.subject).eq([Subject::Caches]), "{found:?}");

    let before = world.snapshot();
    let passing = world.add_body(ball([0.0, 9.0, 0.0])).unwrap();
    world.remove_body(passing).unwrap();
    assert_eq!(before.differences(&world.snapshot(), 1)[0].field, "bodies.freeIndices");
}

//! Making, changing and reading characters.

use super::*;

#[test]
fn invalid_settings_are_an_error_that_names_the_field_and_changes_nothing() {
    let mut trial = Trial::new([floor()], Vec3::ZERO);
    let before = trial.world.state_hash();
    let cases = [
        (CharacterDesc::new(flat_mesh(1)), "shape"),
        (CharacterDesc::new(cubes("staticCompound", 1.0, &[[0.0; 3], [2.0; 3]])), "shape"),
        (person().position(Vec3::NAN), "position"),
        (person().heading(f32::INFINITY), "heading"),
        (person().up(Vec3::ZERO), "up"),
        (person().skin(0.0), "skin"),
        (person().step_height(-0.1), "stepHeight"),
        (person().slope_limit(45.0), "slopeLimit"),
        (person().snap_distance(f32::NAN), "snapDistance"),
        (person().gravity_scale(-1.0), "gravityScale"),
        (person().mass(-1.0), "mass"),
        (person().push_force(f32::NAN), "pushForce"),
        (person().pushable(true).mass(0.0), "mass"),
        (person().traction(-0.1), "traction"),
    ];
    for (desc, field) in cases {
        assert_refused(trial.edit().configure(&desc), &[field]);
        assert_refused(trial.world.add_character(desc), &[field]);
    }
    assert_refused(trial.edit().set_wish_velocity(Vec3::NAN), &["wishVelocity"]);
    assert_refused(trial.edit().jump(-1.0), &["speed"]);
    assert_refused(trial.edit().launch(Vec3::INFINITY), &["momentum"]);
    assert_refused(trial.edit().move_by(Vec3::NAN), &["displacement"]);
    assert_refused(trial.edit().teleport(Vec3::NAN), &["position"]);
    assert_refused(trial.edit().set_shape(Shape::plane().unwrap()), &["shape", "plane"]);
    assert_eq!(trial.world.state_hash(), before);
}

#[test]
fn its_settings_read_back_and_it_goes_with_its_body() {
    let desc = person()
        .position([1.0, 2.0, 3.0])
        .up(Vec3::Z)
        .skin(0.02)
        .mass(5.0)
        .pushable(true)
        .traction(0.3)
        .user_data(9)
        .filter(Filter::default().layers(4));
    let mut world = World::new();
    let [first, second] = [(); 2].map(|()| world.add_character(desc.clone()).unwrap());
    assert_eq!(world.character(first).unwrap().desc(), desc);
    world.character_mut(first).unwrap().set_heading(2.0).unwrap();
    world.character_mut(first).unwrap().configure(&person().up(Vec3::Z)).unwrap();
    let changed = world.character(first).unwrap().desc();
    assert_near(changed.heading, 2.0, 1e-5);
    assert_eq!(changed.heading(0.0), person().up(Vec3::Z).position([1.0, 2.0, 3.0]));

    world.remove_character(first).unwrap();
    world.remove_body(world.character(second).unwrap().body()).unwrap();
    world.add_body(floor()).unwrap();
    world.step();
    assert_eq!([world.character_count(), world.body_count()], [0, 1]);
    assert_refused(world.character(second), &["stale"]);
    assert_refused(world.remove_character(first), &["stale"]);
}

#[test]
fn it_can_be_moved_without_a_step() {
    for build in BUILDS {
        let (mut world, [ground]) = world_of(Settings::default(), [BodyDesc::fixed(build.step(0.2))]);
        let wall = world.add_body(BodyDesc::fixed(cuboid(1.0, 9.0, 30.0)).position([8.5, 0.0, 0.0])).unwrap();
        let hero = world.add_character(person().position([-5.0, STANDING, 0.0])).unwrap();
        let mut hero = world.character_mut(hero).unwrap();
        assert!(hero.as_ref().is_grounded());
        assert_at(hero.move_by([20.0, 0.0, 3.0]).unwrap(), [12.69, 0.2, 3.0], 0.05);
        assert!(hero.as_ref().contacts().iter().any(|contact| contact.body == wall && contact.normal.x < -0.999));
        assert_eq!(hero.as_ref().ground().map(|contact| contact.body), Some(ground));
        assert_at(hero.move_by([0.0, 2.0, 0.0]).unwrap(), [0.0, 2.0, 0.0], 1e-5);
        assert!(!hero.as_ref().is_grounded());
        assert_at(hero.move_by([0.0, -1e9, 0.0]).unwrap(), [0.0, -2.0, 0.0], 1e-3);
        assert!(hero.as_ref().is_grounded());
    }
}

#[test]
fn it_stands_up_only_where_there_is_room() {
    for build in BUILDS {
        let table = BodyDesc::fixed(cuboid(2.0, 0.1, 2.0)).position([3.0, 1.3, 0.0]);
        let mut trial = Trial::new([BodyDesc::fixed(build.level()), table], Vec3::ZERO);
        assert!(trial.walk([3.0, 0.0, 0.0], 60).pop().is_some_and(|end| (end.foot.x - 1.69).abs() < 1e-3));
        assert_eq!(trial.edit().set_shape(Shape::capsule(0.3, 0.4).unwrap()), Ok(true));
        assert_each(build, &trial.walk([3.0, 0.0, 0.0], 25), |stride| {
            stride.grounded && (stride.foot.y + 0.4).abs() < 1e-3
        });
        assert_eq!(trial.edit().set_shape(person().shape), Ok(false));
        trial.walk([3.0, 0.0, 0.0], 40);
        assert_eq!(trial.edit().set_shape(person().shape), Ok(true));
        assert_at(trial.foot(), [4.94, 0.0, 0.0], 1e-3);
    }
}

#[test]
fn it_gets_out_of_what_it_is_put_in() {
    for build in BUILDS {
        let trial = Trial::new([BodyDesc::fixed(build.step(3.0))], [-0.1, -0.6, 0.5]);
        assert!(
            trial.get().is_grounded() && trial.foot().y.abs() < 1e-3 && trial.foot().x < -0.3,
            "{build:?}: {}",
            trial.foot()
        );
    }
}

#[test]
fn any_way_can_be_up_and_far_places_are_as_good_as_near_ones() {
    let (tilt, far) = (turn([1.0, 0.3, 2.0], 130.0), DVec3::new(3e8, -1e9, 5e7));
    let turned = |vector: [f32; 3]| Pose::new(Vec3::ZERO, tilt).transform_point(vector);
    for build in BUILDS {
        let desc = person().up(turned([0.0, 1.0, 0.0])).position_f64(far + turned([-1.0, 1.2, 0.0]).as_dvec3());
        let mut trial = Trial::of(desc, [BodyDesc::fixed(build.step(0.25)).rotation(tilt).position_f64(far)]);
        assert_each(build, &trial.walk(turned([3.0, 0.0, 0.0]), 60), |stride| stride.grounded);
        assert_at((trial.get().position_f64() - far).as_vec3(), turned([2.0, 0.25 + STANDING, 0.0]), 2e-3);
    }
}

#[test]
fn it_walks_round_a_planet() {
    let mut trial = Trial::new([BodyDesc::fixed(sphere(5.0))], [0.0, 5.0, 0.0]);
    for _ in 0..742 {
        let up = trial.get().position().normalize();
        trial.edit().set_up(up).unwrap();
        assert_each("a planet", &trial.walk(up.cross(Vec3::Z) * 3.0, 1), |stride| stride.grounded);
    }
    assert_at(trial.foot(), [0.0, 5.0, 0.0], 0.1);
}

#[test]
fn without_gravity_it_flies() {
    let mut trial = Trial::of(person().gravity_scale(0.0).position([0.0, 3.0, 0.0]), [floor()]);
    trial.walk([1.0, 2.0, 0.0], 60);
    assert_at(trial.get().position(), [1.0, 5.0, 0.0], 1e-4);
    trial.walk([1.0, -9.0, 0.0], 60);
    assert_at(trial.foot(), [2.0, 0.0, 0.0], 1e-3);
}

#[test]
fn it_waits_while_its_body_is_something_else() {
    let mut trial = Trial::new([floor()], Vec3::ZERO);
    let body = trial.get().body();
    trial.world.edit(body).set_enabled(false);
    assert_each("disabled", &trial.walk(Vec3::X, 5), |stride| stride.moved == Vec3::ZERO && !stride.grounded);
    trial.world.edit(body).set_enabled(true);
    trial.world.edit(body).set_kind(BodyKind::Static).unwrap();
    assert_eq!(trial.edit().move_by(Vec3::X), Ok(Vec3::ZERO));
    trial.world.edit(body).set_kind(BodyKind::Kinematic).unwrap();
    assert_each("restored", &trial.walk(Vec3::X, 5), |stride| stride.level_speed() > 0.99 && stride.grounded);
    trial.world.remove_collider(trial.get().collider()).unwrap();
    assert_each("shapeless", &trial.walk(Vec3::X, 5), |stride| stride.moved == Vec3::ZERO);
}

#[test]
fn a_snapshot_rewinds_it_to_the_bit() {
    let mut trial = Trial::new([BodyDesc::fixed(Build::Mesh.step(0.2)), block([2.0, 0.7, 0.2])], [-1.0, 0.0, 0.0]);
    trial.walk([3.0, 0.0, 0.0], 20);
    trial.edit().jump(2.0).unwrap();
    let saved = trial.world.snapshot();
    let mut rest = || {
        trial.world.restore(&saved);
        trial.world.run(90);
        let outcome = (trial.world.state_hash(), trial.get().position(), trial.get().contacts().to_vec());
        trial.edit().set_wish_velocity(Vec3::Z).unwrap();
        assert_ne!(trial.world.state_hash(), outcome.0);
        trial.world.remove_character(trial.hero).unwrap();
        outcome
    };
    assert_eq!(rest(), rest());
}

#[test]
fn a_world_file_carries_characters_on_from_where_they_were() {
    let text = include_str!("../../fixtures/characters-v1.json");
    let load = |text: &str| World::from_desc(&WorldDesc::from_json(text)?);
    let mut world = load(text).unwrap();
    assert!(world.characters().map(|character| character.is_grounded()).eq([true, false]));
    let expected = CharacterDesc::new(sphere(0.5)).skin(0.02).step_height(0.1).slope_limit(0.5).snap_distance(0.2);
    let expected = expected.gravity_scale(2.0).mass(30.0).push_force(f32::INFINITY).position_f64([5.0, 0.52, 0.0]);
    assert_eq!(world.characters().last().unwrap().desc(), expected);

    world.run(10);
    let mut again = World::from_desc(&WorldDesc::from_json(world.to_desc().to_json().unwrap()).unwrap()).unwrap();
    let ends = [&mut world, &mut again].map(|world| {
        world.run(50);
        world.characters().map(|character| character.position()).collect::<Vec<_>>()
    });
    assert_eq!(ends[0], ends[1]);
    assert_at(ends[0][1], [6.0, 0.52, 2.0 * 4.0 / G], 0.03);

    assert_refused(load(&text.replace("0.02", "-1")), &["characters[1].skin"]);
    assert_refused(load(&text.replace(r#""body": 2"#, r#""body": 1"#)), &["characters[1].body", "another"]);
    assert_refused(load(&text.replace(r#""collider": 1"#, r#""collider": 7"#)), &["characters[1].collider"]);
}

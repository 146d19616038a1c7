use drystone::prelude::*;

use crate::kit::*;

pub const EVERY_FIELD: &str = include_str!("../fixtures/world-v1.json");

const PENDULUM: &str = r#"{
  "settings": { "substeps": 4 },
  "shapes": { "crate": { "type": "box", "size": [1, 1, 1] } },
  "bodies": [
    { "name": "flöör", "type": "static", "shape": { "type": "box", "size": [40, 1, 40] }, "position": [0, -0.5, 0] },
    { "name": "bob", "shape": "crate", "position": [2, 3, 0], "mass": 4, "layers": 1, "group": 2 }
  ],
  "joints": [
    { "first": { "position": [0, 3, 0] }, "second": { "body": 1, "position": [-2, 0, 0] },
      "limits": [{ "axes": [0, 1, 2], "minimum": 0, "maximum": 0 }],
      "drives": [{ "axis": 2, "angular": true, "damping": 0.5, "maximumForce": 10 }] }
  ]
}"#;

fn load(file: impl AsRef<[u8]>) -> Result<World, drystone::Error> {
    World::from_desc(&WorldDesc::from_json(file)?)
}

fn load_body(fields: &str) -> Result<World, drystone::Error> {
    load(format!(r#"{{"bodies": [{{"shape": {{"type": "sphere", "radius": 1}}, {fields}}}]}}"#))
}

#[test]
fn a_world_file_runs() {
    let mut world = load(PENDULUM).unwrap();
    let bob = world.body_named("bob").unwrap();
    let path = world.track(bob, 60, |body| body.position());
    path.iter().for_each(|place| assert_near(place.distance(Vec3::Y * 3.0), 2.0, 0.01));
    assert_near(lowest(path.iter().map(|place| place.y)), 1.0, 0.01);
}

#[test]
fn the_first_version_still_reads_field_for_field() {
    let desc = WorldDesc::from_json(EVERY_FIELD).unwrap();
    assert_eq!((desc.settings.time_step, desc.settings.friction_combine), (0.0125, Combine::Average));
    let body = &desc.bodies[2];
    assert_eq!((body.collides_with, body.user_data), (0xff00000000000001, u64::MAX));
    assert_eq!(body.inertia, Some(Vec3::new(4.0, f32::INFINITY, 6.0)));
    assert_eq!(desc.joints[0].limits[0], Limit::linear([0, 1, 2], f32::NEG_INFINITY, 2.0));

    let written = desc.to_json().unwrap();
    assert_eq!(WorldDesc::from_json(&written).unwrap(), desc);
    let names = |text: &str| -> std::collections::BTreeSet<String> {
        text.split("\":").filter_map(|before| Some(before.rsplit_once('"')?.1.to_owned())).collect()
    };
    assert_eq!(names(EVERY_FIELD).difference(&names(&written)).filter(|name| !name.contains(']')).count(), 0);
}

#[test]
fn a_live_world_is_saved_with_all_that_can_be_observed() {
    let mut world = load(EVERY_FIELD).unwrap();
    let extra = world.add_body(ball(Vec3::splat(9.0))).unwrap();
    let plane = world.bodies().nth(1).unwrap().handle();
    world.remove_body(plane).unwrap();
    world.add_joint(JointDesc::rope(extra, world.body_named("kit").unwrap(), 30.0)).unwrap();
    world.run(25);
    let mut loaded = load(world.to_desc().to_json().unwrap()).unwrap();
    assert_eq!((loaded.settings(), loaded.body_count()), (world.settings(), world.body_count()));
    for (saved, live) in loaded.bodies().zip(world.bodies()) {
        assert!(saved.position_f64().distance(live.position_f64()) < 1e-9);
        assert_eq!(saved.desc().position_f64(DVec3::ZERO), live.desc().position_f64(DVec3::ZERO));
    }
    for (saved, live) in loaded.joints().zip(world.joints()) {
        assert_eq!((saved.frames(), saved.limits(), saved.drives()), (live.frames(), live.limits(), live.drives()));
    }
    assert_eq!(loaded.to_desc().excluded_pairs, [[3.into(), 4.into()]]);
    world.run(10);
    loaded.run(10);
    loaded.bodies().zip(world.bodies()).for_each(|(saved, live)| assert_at(saved.position(), live.position(), 0.01));
}

#[test]
fn a_world_saves_the_same_after_loading_whatever_edits_made_it() {
    // The origin is worked out from the centre of mass, so its last bits may differ.
    let apart = |mut desc: WorldDesc| {
        let positions: Vec<_> = desc.bodies.iter_mut().map(|body| std::mem::take(&mut body.position)).collect();
        // Loading shares equal shapes, which changes the names that saving makes up.
        for body in &mut desc.bodies {
            for source in body.shape.iter_mut().chain(body.colliders.iter_mut().map(|collider| &mut collider.shape)) {
                let drystone::ShapeSource::Named(name) = source else { continue };
                *source = desc.shapes[&**name].clone().into();
            }
        }
        (desc, positions)
    };
    let (mut world, mut chaos) = crate::chaos::Chaos::new(5);
    for _ in 0..12 {
        chaos.act(&mut world, 40);
        world.run(3);
        let (live, saved) =
            (apart(world.to_desc()), apart(load(world.to_desc().to_json().unwrap()).unwrap().to_desc()));
        assert!(live.1.iter().zip(saved.1).all(|(live, saved)| live.distance(saved) < 1e-9));
        live.0.bodies.iter().zip(&saved.0.bodies).for_each(|(live, saved)| assert_eq!(live, saved));
        assert_eq!((live.0.excluded_pairs, live.0.joints.len()), (saved.0.excluded_pairs, saved.0.joints.len()));
        for (live, saved) in live.0.joints.iter().zip(&saved.0.joints) {
            assert_eq!(live.clone().hinge_angle(0.0), saved.clone().hinge_angle(0.0));
        }
    }
}

#[test]
fn a_saved_hinge_keeps_its_whole_turns() {
    let (mut world, [wheel]) = world_of(weightless(), [ball(Vec3::ZERO).angular_velocity([10.0, 0.0, 0.0])]);
    world.add_joint(JointDesc::hinge(Attachment::WORLD, wheel)).unwrap();
    world.run(120);
    let loaded = load(world.to_desc().to_json().unwrap()).unwrap();
    assert_near(loaded.joints().next().unwrap().angles().x, 20.0, 0.05);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
    let marked = format!("\u{FEFF}{}", PENDULUM.replace('\n', "\r\n"));
    let decimals = [(": 4", ": 4.0"), (": 1,", ": 1.0,"), (": 2,", ": 2e0,"), ("[0, 1, 2]", "[0.0, 1.0, 2.0]")];
    let nulls = [
        (r#""mass""#, r#""density": null, "rotation": null, "type": null, "mass""#),
        (r#""first": {"#, r#""first": { "body": null,"#),
    ];
    let rewritten =
        |changes: &[(&str, &str)]| changes.iter().fold(PENDULUM.to_owned(), |text, (old, new)| text.replace(old, new));
    for file in [
        marked.clone().into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(PENDULUM, u16::to_le_bytes),
        utf16(PENDULUM, u16::to_be_bytes),
        rewritten(&decimals).into_bytes(),
        rewritten(&nulls).into_bytes(),
        PENDULUM.replacen('{', r#"{"version": 1.0, "excludedPairs": null,"#, 1).into_bytes(),
    ] {
        assert_eq!(WorldDesc::from_json(file), WorldDesc::from_json(PENDULUM));
    }
}

#[test]
fn a_rounded_quaternion_is_normalised() {
    let world = load_body(r#""rotation": [0, 0.71, 0, 0.71]"#).unwrap();
    assert!(world.bodies().next().unwrap().rotation().abs_diff_eq(turn(Vec3::Y, 90.0), 1e-6));
    assert_refused(load_body(r#""rotation": [0, 90, 0, 1]"#), &["bodies[0].rotation", "length 1"]);
}

#[test]
fn masks_keep_all_64_bits() {
    for (text, bits) in [
        ("18446744073709551615", u64::MAX),
        ("9223372036854775809", (1 << 63) + 1),
        ("-2", !1),
        ("6.0", 6),
        (r#""0x8000000000000001""#, (1 << 63) + 1),
    ] {
        let world = load_body(&format!(r#""layers": {text}"#)).unwrap();
        assert_eq!(world.bodies().next().unwrap().filter().layers, bits);
    }
    assert_refused(load_body(r#""layers": 18446744073709552000"#), &["bodies[0].layers", "lost bits"]);
    assert_refused(load_body(r#""layers": 1.5"#), &["bodies[0].layers", "1.5"]);
}

#[test]
fn a_mistake_is_named_with_its_path_and_the_likely_fix() {
    for (old, new, words) in [
        (r#""mass""#, r#""masss""#, ["bodies[1].masss", "did you mean \"mass\"", "line 6"]),
        ("maximumForce", "max_force", ["joints[0].drives[0].max_force", "unknown field", "\"maximumForce\""]),
        (r#""size": [40"#, r#""sise": [40"#, ["bodies[0].shape", "sise", "did you mean \"size\""]),
        (r#""static""#, r#""Static""#, ["bodies[0].type", "kinematic", "did you mean \"static\""]),
        (r#""shape": "crate""#, r#""shape": "create""#, ["bodies[1].shape", "\"create\"", "did you mean \"crate\""]),
        (r#""shape": "crate","#, "", ["bodies[1]", "\"shape\"", "\"colliders\""]),
        (r#""body": 1"#, r#""body": "bobb""#, ["joints[0].second.body", "\"bobb\"", "did you mean \"bob\""]),
        (r#""body": 1"#, r#""body": 2"#, ["joints[0].second.body", "no body 2", "there are 2"]),
        ("[2, 3, 0]", "[2, 3]", ["bodies[1].position", "length 2", "3 values"]),
        ("[2, 3, 0]", "[2, 3, 0, 1]", ["bodies[1].position", "length 4", "3 values"]),
        (r#""mass": 4"#, r#""mass": "4""#, ["bodies[1].mass", "\"4\"", "without quotes"]),
        (r#""mass": 4"#, r#""mass": 4, "mass": 5"#, ["bodies[1]", "duplicate", "mass"]),
        (r#""mass": 4"#, r#""mass": -4"#, ["bodies[1].mass", "above 0", "-4"]),
        (r#""substeps": 4"#, r#""substeps": 4.5"#, ["settings.substeps", "whole", "4.5"]),
        (r#""substeps": 4"#, r#""substeps": 0"#, ["settings.substeps", "from 1", "0"]),
        (r#""substeps": 4"#, r#""substeps": 4 // more"#, ["not valid JSON", "comments", "line 2"]),
        ("[1, 1, 1]", "[1, -1, 1]", ["shapes[\"crate\"]", "size", "-1"]),
        ("[0, 1, 2]", "[0, 1, 1]", ["joints[0].limits[0].axes", "1", "twice"]),
    ] {
        assert_refused(load(PENDULUM.replace(old, new)), &words);
    }
    let twins = PENDULUM.replace("flöör", "bob").replace(r#""body": 1"#, r#""body": "bob""#);
    assert_refused(load(twins), &["bodies 0 and 1", "\"bob\""]);
}

#[test]
fn a_newer_version_is_named_even_after_fields_that_are_unknown() {
    assert_refused(load(r#"{"version": 2, "bodies": []}"#), &["version 2", "newer"]);
    assert_refused(load(r#"{"cloth": [], "bodies": [], "version": 3}"#), &["version 3", "newer"]);
}

#[test]
fn what_is_no_world_file_is_refused() {
    assert_refused(load(" \n"), &["empty"]);
    assert_refused(load("{}"), &["missing", "bodies"]);
    assert_refused(load(format!("```json\n{PENDULUM}\n```")), &["backticks", "line 1"]);
    assert_refused(load(r#"{"remarks": 1}"#), &["remarks: unknown field", "settings, shapes, bodies"]);
    assert_refused(load("[7]"), &["a world"]);
    assert_refused(load(b"{\"bodies\": [],\n\"\xE9\": 1}"), &["line 2", "UTF-8"]);
    assert_refused(load(b"\xFF\xFE{\0}"), &["UTF-16"]);
    let utf32: Vec<_> = "\u{FEFF}{}".chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect();
    assert_refused(load(utf32), &["UTF-32", "save the file as UTF-8"]);
    for end in (0..PENDULUM.len()).step_by(7) {
        assert!(load(&PENDULUM.as_bytes()[..end]).is_err());
    }
}

#[test]
fn a_message_never_holds_control_characters_or_a_huge_value() {
    for fields in
        [r#""\u001b[2J": 1"#.to_owned(), r#""type": "a\u0007\nb""#.into(), format!(r#""{}": 1"#, "x".repeat(100_000))]
    {
        let message = load_body(&fields).unwrap_err().to_string();
        assert!(message.len() < 1000 && !message.contains(char::is_control), "{message:?}");
    }
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let nested = format!("{}{}", r#"{"type": "scaled", "scale": 1, "child": "#.repeat(5000), "}".repeat(5000));
    assert_refused(load(format!(r#"{{"bodies": [{{"shape": {nested}}}]}}"#)), &["bodies[0].shape"]);
    let crowd = format!(r#"{{"bodies": [], "joints": [{}{{}}]}}"#, "{},".repeat(WorldDesc::MAX_FILE_OBJECTS));
    assert_refused(load(crowd), &["2000000 objects"]);
    assert_refused(load(vec![0; WorldDesc::MAX_FILE_BYTES + 1]), &["256 MiB"]);
}

#[test]
fn bodies_that_name_a_shape_share_it() {
    let tile =
        |at| format!(r#"{{"type": "static", "shape": "tile", "scale": {}, "position": [{at}, 0, 0]}}"#, 1 + at % 2);
    let tiles: Vec<_> = (0..3000).map(tile).collect();
    let world =
        load(format!(r#"{{"shapes": {{"tile": {{"type": "box", "size": 1}}}}, "bodies": [{}]}}"#, tiles.join(",")))
            .unwrap();
    let shapes: Vec<_> = world.colliders().map(|collider| collider.effective_shape()).collect();
    assert!((0..3000).all(|at| shapes[at].ptr_eq(shapes[at % 2])));
    assert_eq!(world.to_desc().shapes.len(), 1);
}

#[test]
fn joined_bodies_that_are_described_as_asleep_stay_so() {
    let sleeper = |x: f32| block([x, 0.0, 0.0]).asleep(true);
    let desc = WorldDesc::default().body(sleeper(0.0)).body(sleeper(2.0)).joint(JointDesc::fixed(0, 1));
    let desc = desc.body(sleeper(6.0)).body(block([8.0, 0.0, 0.0]).velocity(Vec3::X)).joint(JointDesc::fixed(2, 3));
    let mut world = World::from_desc(&desc).unwrap();
    world.step();
    assert_eq!(world.bodies().map(|body| body.is_asleep()).collect::<Vec<_>>(), [true, true, false, false]);
    assert_near(world.bodies().nth(3).unwrap().velocity().x, 0.5, 0.01);
    assert_eq!(world.events(), []);
}

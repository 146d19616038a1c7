use drystone_gltf::Importer;
use serde_json::{Value, json};

use crate::joints::jointed;
use crate::kit::*;
use crate::meshes::square;

#[test]
fn earlier_drafts_are_refused_by_name() {
    for name in ["KHR_rigid_bodies", "MSFT_rigid_bodies", "KHR_collision_shapes"] {
        File::new(json!([{ "extensions": { name: {} } }])).assert_refused(&[name, "export the file again"]);
    }
    File::new(json!([{ "collider": { "shape": 0 } }])).assert_refused(&["collider.shape", "earlier draft"]);
    File::new(json!([{ "collider": solid(0) }]))
        .with_shape(json!({ "type": "convex", "convex": {} }))
        .assert_refused(&["`convex`", "earlier draft"]);
    File::new(json!([])).with_shared("physicsJointLimits", json!([])).assert_refused(&["physicsJointLimits"]);
    File::new(json!([]))
        .with_shared("physicsMaterials", json!([{ "frictionCombine": "MINIMUM" }]))
        .assert_refused(&["MINIMUM", "lower case"]);
    jointed(json!({ "limits": [{ "linearAxes": [0], "springConstant": 1 }] }), false)
        .assert_refused(&["springConstant", "stiffness"]);
}

#[test]
fn only_what_physics_needs_can_refuse_a_file() {
    let required = |name: &str| File::new(json!([floor()])).with("extensionsRequired", json!([name]));
    let file = required("KHR_lights_punctual").with("materials", json!([{ "alphaMode": 7 }]));
    assert_eq!(
        file.with("buffers", json!([{ "uri": "missing.bin", "byteLength": 4 }])).play().top(0.0, 0.0),
        Some(0.0)
    );
    required("ACME_magnets\u{1b}[2J").assert_refused(&["ACME_magnets\\u{1b}[2J"]);
    for name in ["KHR_interactivity", "KHR_node_constraint", "OMI_physics_gravity", "CESIUM_RTC"] {
        required(name).assert_refused(&["extensionsRequired", name]);
    }
    let mut packed = square();
    packed.json["accessors"][0]["bufferView"] = Value::Null;
    packed.json["meshes"][0]["primitives"][0]["extensions"] = json!({ "KHR_draco_mesh_compression": {} });
    packed.assert_refused(&["KHR_draco_mesh_compression", "without compression"]);
}

#[test]
fn each_flaw_is_named_with_its_place() {
    let physics = |rest: &str| format!("/nodes/0/extensions/{BODIES}/{rest}");
    for (pointer, value, words) in [
        ("/asset/version".to_owned(), json!("1.0"), ["asset", "1.0"]),
        ("/meshes/0/primitives/0/attributes/POSITION".into(), json!(9), ["POSITION", "accessors[9]"]),
        ("/accessors/0/count".into(), json!(5), ["accessors[0]", "byte 60"]),
        ("/accessors/0/count".into(), json!(3), ["indices", "vertex 3 of 3"]),
        ("/accessors/0/count".into(), json!(4_000_000_000u64), ["more than", "limit"]),
        ("/accessors/0/type".into(), json!("VEC2"), ["POSITION", "VEC3"]),
        ("/bufferViews/0/byteOffset".into(), json!(u64::MAX), ["bufferViews[0]", "buffer of 56"]),
        ("/buffers/0/byteLength".into(), json!(999), ["buffers[0]", "56 of its 999"]),
        ("/nodes/0/mesh".into(), json!("zero"), ["nodes[0].mesh", "string"]),
        ("/nodes/0/mesh".into(), Value::Null, ["geometry.node", "no triangles"]),
        (physics("collider/geometry"), json!({ "shape": 3 }), ["geometry.shape", "shapes[3]"]),
        (physics("collider/geometry"), json!({}), ["collider.geometry", "either"]),
        (physics("collider/geometry"), json!({ "mesh": 0, "node": 0 }), ["collider.geometry", "only one"]),
        (physics("collider/geometry"), json!({ "mesh": 1 }), ["geometry.mesh", "meshes[1]"]),
    ] {
        let mut file = square();
        *file.json.pointer_mut(&pointer).unwrap() = value;
        file.assert_refused(&words);
    }
    let shaped = |shape| File::new(json!([{ "collider": solid(0) }])).with_shape(shape);
    shaped(json!({ "type": "torus" })).assert_refused(&["shapes[0].type", "`torus`"]);
    shaped(json!({ "type": "sphere", "sphere": { "radius": 0 } })).assert_refused(&["sphere.radius", "above 0"]);
    shaped(json!({ "type": "sphere", "box": {} })).assert_refused(&["shapes[0].box"]);
    File::new(json!([{ "motion": { "mass": -1 } }])).assert_refused(&["motion.mass", "-1"]);
}

#[test]
fn nodes_must_form_a_tree_of_any_depth() {
    File::new(json!([{}, { "children": [2] }, { "children": [1] }])).assert_refused(&["cycle"]);
    File::new(json!([{ "children": [2] }, { "children": [2] }, {}]))
        .assert_refused(&["nodes[2] is already a child of nodes[0]"]);
    let chain = (1..=20_000).map(|next| json!({ "children": [next], "translation": [0, 0.5, 0] }));
    let played = File::new(chain.chain([json!({ "motion": {}, "collider": solid(CUBE) })]).collect()).play().run(2);
    assert_at(played.body(20_000).position(), [0.0, 10_000.0, 0.0], 0.01);
    assert_refused(Importer::new().read("[".repeat(100_000).as_bytes()), &["recursion limit"]);
    assert_refused(Importer::new().read("{}".repeat(1_000_001).as_bytes()), &["JSON objects", "limit"]);
}

#[test]
fn no_file_outside_the_folder_is_read() {
    let (file, outer) = (square(), tempfile::tempdir().unwrap());
    let (folder, beside) = (outer.path().join("inner"), outer.path().join("beside.bin"));
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(&beside, &file.blob).unwrap();
    let open = |uri: &str| {
        std::fs::write(folder.join("scene.gltf"), file.text_with(uri)).unwrap();
        Importer::new().open(folder.join("scene.gltf"))
    };
    let absolute = beside.to_str().unwrap();
    for uri in [
        "../beside.bin",
        "a/../../beside.bin",
        "%2e%2e%2fbeside.bin",
        "..\\beside.bin",
        absolute,
        &format!("file://{absolute}"),
    ] {
        assert_refused(open(uri), &["buffers[0].uri", "outside"]);
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&beside, folder.join("link.bin")).unwrap();
        assert_refused(open("link.bin"), &["outside"]);
    }
    assert_refused(open("%ff.bin"), &["UTF-8"]);
    assert_refused(open("gone.bin"), &["cannot read", "gone.bin"]);
    assert_refused(Importer::new().read(file.text_with("beside.bin").as_bytes()), &["in memory"]);
}

#[test]
fn a_container_cut_anywhere_is_refused() {
    let glb = square().glb();
    assert!((0..glb.len()).all(|length| Importer::new().read(&glb[..length]).is_err()));
    for length in [0, 11, 12, 19, 20] {
        let damaged = [&glb[..8], &u32::to_le_bytes(length), &glb[12..]].concat();
        assert_refused(Importer::new().read(&damaged), &["GLB"]);
    }
}

#[test]
fn no_value_anywhere_panics_and_what_loads_stays_finite() {
    fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
        match value {
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(key, item)| pointers(item, format!("{at}/{key}"), found))
            }
            Value::Object(fields) => {
                fields.iter().for_each(|(key, field)| pointers(field, format!("{at}/{key}"), found))
            }
            _ => {}
        }
        found.push(at);
    }
    let drive = json!({ "type": "angular", "mode": "force", "axis": 0, "damping": 1, "velocityTarget": 1 });
    let mut file = jointed(json!({ "limits": [{ "linearAxes": [0], "min": 0, "max": 1 }], "drives": [drive] }), true)
        .with_square();
    let physics = json!({ "motion": { "centerOfMass": [0, 0, 0] }, "trigger": { "geometry": { "node": 4, "convexHull": true } } });
    file.push(
        "nodes",
        json!({ "mesh": 0, "scale": [1, 2, 1], "rotation": [0, 0, 0, 1], "extensions": { BODIES: physics } }),
    );
    let mut places = Vec::new();
    pointers(&file.json, String::new(), &mut places);
    let mut loaded = 0;
    for place in &places {
        for value in [
            json!(null),
            json!(0),
            json!(2),
            json!(-1),
            json!(1e-30),
            json!(1e300),
            json!(u64::MAX),
            json!("x"),
            json!([]),
            json!({}),
        ] {
            let mut damaged = file.clone();
            *damaged.json.pointer_mut(place).unwrap() = value;
            if let Ok(played) = Played::new(Importer::new().read(&damaged.glb())) {
                assert!(played.run(2).world().bodies().all(|body| body.position().is_finite()), "{place}");
                loaded += 1;
            }
        }
    }
    assert!(loaded > 100 && loaded < 10 * places.len() - 100, "{loaded} loaded");
}

#[test]
fn a_file_with_every_field_plays_without_a_warning() {
    let import = Importer::new().read(include_bytes!("../fixtures/every-field.gltf"));
    let played = Played::new(import).unwrap().run(30);
    assert_eq!(played.0.warnings, []);
    assert_eq!((played.world().collider_count(), played.world().joint_count()), (8, 1));
}

#[test]
fn extras_may_hold_any_json_anywhere() {
    fn add(value: &mut Value, extras: &Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| add(item, extras)),
            Value::Object(fields) => {
                // These map names to values, and are no objects of glTF's that could have extras.
                for (name, field) in
                    fields.iter_mut().filter(|(name, _)| !["attributes", "targets"].contains(&name.as_str()))
                {
                    match field.as_object_mut().filter(|_| name == "extensions") {
                        Some(extensions) => extensions.values_mut().for_each(|extension| add(extension, extras)),
                        None => add(field, extras),
                    }
                }
                fields.insert("extras".to_owned(), extras.clone());
            }
            _ => {}
        }
    }
    for text in [include_str!("../fixtures/every-field.gltf"), include_str!("../fixtures/instances-and-pointers.gltf")]
    {
        let hash = |text: &str| {
            let played = Played::new(Importer::new().read(text.as_bytes())).unwrap().animate(3);
            assert_eq!(played.0.warnings, []);
            played.world().state_hash()
        };
        for extras in
            [json!("red ball"), json!(7), json!(true), json!([1, [null]]), json!(null), json!({ "shapes": 1 })]
        {
            let mut file: Value = serde_json::from_str(text).unwrap();
            add(&mut file, &extras);
            assert_eq!(hash(&file.to_string()), hash(text), "{extras}");
        }
    }
}

#[test]
fn numbers_read_the_same_however_they_are_spelled() {
    let nodes = json!([{ "translation": [0, 2.5, 0], "motion": { "mass": 0.25 }, "collider": solid(CUBE) }]);
    let text = File::new(nodes).text();
    for (index, height, mass) in
        [("0", "2.5", "0.25"), ("-0", "2.50", "25e-2"), ("0.0", "0.25E+1", "0.250000000000000000001")]
    {
        let text =
            text.replace("\"shape\": 0", &format!("\"shape\": {index}")).replace("0.25", mass).replace("2.5", height);
        let played = Played::new(Importer::new().read(text.as_bytes())).unwrap();
        assert_eq!((played.body(0).position().y, played.body(0).mass()), (2.5, 0.25));
    }
}

#[test]
fn what_nodes_multiply_is_limited() {
    let ovals = |scales: usize| {
        let node = |at: usize| json!({ "scale": [2.0 + 0.001 * (at % scales) as f32, 1, 1], "collider": solid(0) });
        File::new((0..34_000).map(node).collect()).with_shape(json!({ "type": "cylinder" }))
    };
    ovals(34_000).assert_refused(&["copies of shapes", "limit"]);
    assert!(Importer::new().read(ovals(1000).text().as_bytes()).is_ok());

    let rules = json!({ "limits": vec![json!({ "linearAxes": [0], "min": 0 }); 64] });
    let joints = vec![json!({ "joint": { "connectedNode": 0, "joint": 0 } }); 31_300];
    File::new(json!(joints)).with_shared("physicsJoints", json!([rules])).assert_refused(&["in all its joints"]);
}

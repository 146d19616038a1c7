//! The fixtures are one model as gltfpack 1.3 writes it, with `-cc -mi` and with `-cz -ce khr -vpf -mi`. The model is a slope
//! y = x / 4, and three unit cubes: one at x = 10, one at 14 that stands on an edge, and one of twice the size at (18, 1, 0).

use base64::prelude::*;
use drystone_gltf::{Importer, Solid};
use serde_json::{Value, json};

use crate::kit::*;

const FILES: [&str; 2] = [include_str!("../fixtures/meshopt-ext.gltf"), include_str!("../fixtures/meshopt-khr.gltf")];

fn import(text: &str) -> Result<drystone_gltf::Import, drystone_gltf::Error> {
    Importer::new().solid(Solid::Scenery).read(text.as_bytes())
}

#[test]
fn quantised_and_compressed_meshes_and_instances_are_where_they_were_modelled() {
    for text in FILES {
        let played = Played::new(import(text)).unwrap();
        let heights = [-3.2, 0.4, 2.8, 10.0, 12.0, 14.2, 18.9].map(|x| played.top(x, 0.3));
        assert_eq!(heights, [Some(-0.8), Some(0.1), Some(0.7), Some(0.5), None, Some(0.51), Some(2.0)]);

        let props = Played::new(Importer::new().solid(Solid::Props).read(text.as_bytes())).unwrap();
        let mass = |node| props.0.scene.body(node).unwrap().unwrap().mass();
        assert_eq!(
            props.0.instances(1).map(|node| (mass(node) / 100.0).round()).collect::<Vec<_>>(),
            [10.0, 10.0, 80.0]
        );
    }
}

#[test]
fn a_flaw_in_a_compressed_view_is_named() {
    for (field, value, words) in [
        ("count", json!(u64::MAX), "but the view has 712"),
        ("byteLength", json!(9999), "of a buffer of 652"),
        ("byteLength", json!(100), "cannot be unpacked"),
        ("buffer", json!(2), "buffers[2]"),
        ("mode", json!("TRIANGLES"), "cannot be unpacked"),
        ("filter", json!("GAUSSIAN"), "GAUSSIAN"),
    ] {
        let mut file: Value = serde_json::from_str(FILES[0]).unwrap();
        file["bufferViews"][0]["extensions"]["EXT_meshopt_compression"][field] = value;
        assert_refused(import(&file.to_string()), &["bufferViews[0].extensions.EXT_meshopt_compression", words]);
    }
}

#[test]
fn no_damaged_byte_of_a_compressed_stream_panics() {
    let mut dice = fastrand::Rng::with_seed(1);
    for text in FILES {
        let data = text.split("base64,").nth(1).unwrap().split('"').next().unwrap();
        let bytes = BASE64_STANDARD.decode(data).unwrap();
        let is_refused = |&place: &usize| {
            let mut damaged = bytes.clone();
            damaged[place] ^= dice.u8(1..);
            import(&text.replace(data, &BASE64_STANDARD.encode(damaged))).is_err()
        };
        let refused = (0..bytes.len()).filter(is_refused).count();
        assert!(refused > 50 && refused < bytes.len(), "{refused} were refused");
    }
}

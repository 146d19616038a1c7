use drystone_shapes::*;
use glam::{Quat, Vec3};

use crate::kit::*;

fn read(text: &str) -> ShapeDesc {
    ShapeDesc::from_json(text).unwrap()
}

#[test]
fn any_descriptor_survives_json_with_its_key() {
    let (mut dice, mut keys) = (Dice::new(4), std::collections::BTreeMap::new());
    for _ in 0..3000 {
        let desc = dice.desc();
        match desc.to_json() {
            Ok(text) => {
                assert_eq!((read(&text), read(&text).key()), (desc.clone(), desc.key()));
                assert_eq!(*keys.entry(desc.key()).or_insert(desc.clone()), desc);
            }
            Err(error) => assert!(error.problem().contains("must be finite"), "{error}"),
        }
    }
    assert!(keys.len() > 2500);
}

#[test]
fn every_float_comes_back_to_the_bit() {
    let mut dice = Dice::new(5);
    let any = (0..30_000).map(|_| f32::from_bits((dice.below(1 << 16) << 16 | dice.below(1 << 16)) as u32));
    let heights: Vec<f32> =
        any.filter(|value| value.is_finite()).chain([7.038_531e-26, f32::MAX, 1e-45, 16_777_218.0]).collect();
    let desc = ShapeDesc::heightfield(HeightfieldDesc::new(heights, [2, 2]));
    assert!(read(&desc.to_json().unwrap()) == desc);
}

#[test]
fn a_key_is_the_same_on_every_platform_and_for_any_order_or_spelling() {
    let desc = ShapeDesc::static_compound([ShapeDesc::cuboid([2.0; 3]).position([0.0, 1.0, 0.0]).user_data(7)]);
    let text =
        r#"{"children": [{"userData": 7.0, "size": 2, "position": [-0.0, 1, 0], "type": "box"}], "type": "compound"}"#;
    assert_eq!((read(text), read(text).key()), (desc.clone(), desc.key()));
    assert_eq!(desc.key(), 17_643_688_415_427_322_437);
}

#[test]
fn lists_are_written_flat_and_read_flat_or_nested() {
    let flat = r#"{"type":"trimesh","vertices":[0.0,0.0,0.0,0.0,0.0,1.0,1.0,0.0,0.0],"indices":[0,1,2]}"#;
    let nested =
        read(r#"{"type": "trimesh", "vertices": [[0, 0, 0], [0, 0, 1], [1, 0, 0]], "indices": [[0, 1.0, 2]]}"#);
    assert_eq!((&*nested.to_json().unwrap(), &read(flat)), (flat, &nested));
    let rows = read(r#"{"type": "heightfield", "heights": [[1, 2, 3], [4, 5, 6]], "sampleCount": [3, 2]}"#);
    assert_eq!(rows, HeightfieldDesc::new([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [3, 2]).into());
}

#[test]
fn null_is_absent_and_a_rounded_quaternion_is_taken() {
    let text = r#"{"type": "box", "size": 1, "convexRadius": null, "name": null, "position": null, "userData": null}"#;
    assert_eq!(read(&format!("\u{feff}{text}\r\n")), ShapeDesc::cuboid([1.0; 3]));
    let turned = ShapeDesc::cuboid([4.0, 1.0, 1.0]).rotation(Quat::from_xyzw(0.0, 0.0, 0.71, 0.71));
    assert!(Shape::static_compound([turned]).unwrap().bounds().size().abs_diff_eq(Vec3::new(1.0, 4.0, 1.0), 1e-5));
}

#[test]
fn a_slip_is_refused_with_its_path_and_the_nearest_name() {
    let cases = [
        (r#"{"type": "sphere", "radios": 1}"#, ".radios", "did you mean \"radius\""),
        (r#"{"top_radius": 1, "type": "taperedCapsule"}"#, ".top_radius", "did you mean \"topRadius\""),
        (r#"{"height": 1, "radius": 1, "type": "sphere"}"#, "", "\"height\""),
        (r#"{"type": "spehre"}"#, ".type", "did you mean \"sphere\""),
        (r#"{"type": "sphere"}"#, "", "missing field `radius`"),
        (r#"{"radius": 1}"#, "", "missing field `type`"),
        (r#"{"type": "sphere", "radius": 1, "radius": 2}"#, "", "duplicate field `radius`"),
        (r#"{"type": "sphere", "radius": "1"}"#, ".radius", "expected a number"),
        (r#"{"type": "sphere", "radius": 1e39}"#, ".radius", "3.4e38"),
        (r#"{"type": "box", "size": [1, 2]}"#, ".size", "found 2"),
        (r#"{"type": "convex", "points": [1, 2, 3, 4]}"#, ".points", "4 numbers"),
        (r#"{"type": "convex", "points": [[1, 2, 3], [4, 5]]}"#, ".points[1]", "2 numbers"),
        (r#"{"type": "convex", "points": [[1, 2], [3, 4], [5, 6]]}"#, ".points", "has 2"),
        (r#"{"type": "trimesh", "vertices": [], "indices": [0, 1.5, 2]}"#, ".indices[1]", "1.5"),
        (r#"{"type": "heightfield", "heights": [[1, 2], [3, 4], [5, 6]], "sampleCount": [3, 2]}"#, "", "rows of 2"),
        (r#"{"type": "heightfield", "materials": [{"fricton": 1}]}"#, ".materials[0].fricton", "\"friction\""),
        (r#"{"type": "plane", "\u001b[2J": 1}"#, ".\\u{1b}[2J", "\\u{1b}"),
    ];
    for (child, path, words) in cases {
        let text =
            format!(r#"{{"type": "scaled", "scale": 2, "child": {{"type": "compound", "children": [{child}]}}}}"#);
        assert_refused(ShapeDesc::from_json(&text), &format!("child.children[0]{path}"), &[words]);
    }
    assert_refused("cylindre".parse::<ShapeType>(), "type", &["did you mean \"cylinder\""]);
}

#[test]
fn nesting_is_read_up_to_the_limit_and_no_further() {
    let nested =
        |depth: usize| r#"{"type":"compound","children":["#.repeat(depth) + r#"{"type":"plane"}"# + &"]}".repeat(depth);
    assert!(read(&nested(ShapeDesc::MAX_NESTING)).to_json().is_ok());
    for depth in [ShapeDesc::MAX_NESTING + 1, 100_000] {
        assert!(ShapeDesc::from_json(&nested(depth)).unwrap_err().problem().contains("nested more than 32"));
    }
}

#[test]
fn what_cannot_be_written_is_named_by_its_path() {
    let children = [ShapeDesc::plane(), ShapeDesc::sphere(f32::INFINITY)];
    assert_refused(ShapeDesc::static_compound(children).to_json(), "children[1].radius", &["must be finite", "inf"]);
    let deep = (0..=ShapeDesc::MAX_NESTING).fold(ShapeDesc::plane(), |child, _| child.scaled(2.0));
    assert_refused(deep.to_json(), "", &["nested more than 32"]);
}

#[test]
fn a_type_is_offered_only_its_own_fields_wherever_it_stands() {
    for text in [r#"{"type": "sphere", "size": 1}"#, r#"{"size": 1, "type": "sphere"}"#] {
        let error = ShapeDesc::from_json(text).unwrap_err();
        let known =
            r#"unknown field "size"; the known ones are type, name, position, rotation, offset, userData, radius at"#;
        assert!(error.problem().starts_with(known), "{error}");
    }
}

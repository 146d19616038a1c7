//! Built shapes as bytes.

use drystone_geom::{Aabb, NarrowPhase, Transform};
use drystone_shapes::contact::{CollideScratch, PairCache, PairQuery, collide};
use drystone_shapes::{
    DynamicMeshStrategy, Geometry, HeightfieldDesc, Shape, ShapeDesc, ShapeErrorKind, SurfaceMaterial, TerrainOptions,
    generate_heightfield, query,
};
use glam::{Mat3, Quat, Vec3};

use crate::kit::{Dice, assert_near, assert_refused, cube_mesh, cup, top};

const SCENERY: &[u8] = include_bytes!("../fixtures/shape-v1.bin");
const DECOMPOSED: &[u8] = include_bytes!("../fixtures/decomposed-v1.bin");

/// What the fixture of this name was cooked from: every type of shape, edited.
fn scenery() -> Shape {
    let materials = [SurfaceMaterial::new("ice").friction(0.02), SurfaceMaterial::new("turf").restitution(0.5)];
    let field = HeightfieldDesc::new((0..30).map(|at| (at * at % 7) as f32 / 8.0).collect::<Vec<_>>(), [10, 3]);
    let field = field.materials(materials.clone()).material_indices((0..18).map(|at| (at < 9).then_some(at % 2)));
    let field = ShapeDesc::from(field.holes([4]).scale([0.25, 1.0, 0.5]));
    let gem = ShapeDesc::convex([[0.5, 0.0, 0.0], [0.0, 0.5, 0.0], [0.0, 0.0, 0.5], [-0.25, -0.25, -0.25]]);
    // The fourth vertex is welded to the third. One triangle has no area, and one is a repeat.
    let corners = [[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [1.0, 1e-6, 0.0], [1.0, 0.5, 1.0]];
    let sheet = ShapeDesc::trimesh(corners, [[0, 1, 2], [0, 0, 1], [3, 1, 4], [1, 2, 0]]).double_sided(true);
    let sheet = sheet.materials(materials).material_indices([Some(1), None, Some(0), None]);
    let small = Shape::heightfield(HeightfieldDesc::new([0.0, 0.25, 0.5, 0.0], [2, 2]).block_size(1)).unwrap();
    let children = [
        ShapeDesc::cuboid([1.0, 2.0, 0.5]).convex_radius(0.125).name("crate"),
        ShapeDesc::sphere(0.5).user_data(7),
        ShapeDesc::capsule(0.25, 1.0).rotation(Quat::from_xyzw(0.6, 0.0, 0.0, 0.8)),
        ShapeDesc::tapered_capsule(0.25, 0.5, 1.0),
        ShapeDesc::cylinder(0.5, 1.0).offset_center_of_mass([0.0, -0.25, 0.0]),
        ShapeDesc::cone(0.5, 1.0),
        ShapeDesc::static_compound([gem.clone().convex_radius(0.0625), gem.clone().scaled([1.0, 2.0, -1.0]), gem]),
        ShapeDesc::static_compound([sheet.clone(), sheet.clone().position([0.0, 0.5, 0.0]), sheet.scaled(-0.5)]),
        ShapeDesc::triangles(cube_mesh().triangles().flatten()),
        field.offset([0.0, 0.5, 0.0]),
        small.deformed(Mat3::from_cols(Vec3::X, Vec3::new(0.5, 1.0, 0.0), Vec3::Z)).unwrap().desc(),
    ];
    let placed = children.into_iter().zip(0_u8..).map(|(child, at)| child.position([3.0 * f32::from(at), 0.0, 0.0]));
    let mut shape = Shape::mutable_compound(placed).unwrap();
    shape.add_sub_shape(ShapeDesc::plane().position([0.0, -3.0, 0.0]), Some(2)).unwrap();
    shape
}

/// The same for the other: an L of three cubic metres, at twice its width, with its hull and its decomposition.
fn decomposed() -> Shape {
    let outline = [[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]];
    let mesh = ShapeDesc::from(Geometry::extrusion(outline, 1.0).mesh().unwrap()).build().unwrap();
    mesh.for_dynamic_body(DynamicMeshStrategy::Convex).unwrap();
    mesh.for_dynamic_body(DynamicMeshStrategy::Decompose).unwrap().scaled([2.0, 1.0, 1.0]).unwrap()
}

/// The bits of what queries and contacts find at some places around `bounds_of`.
fn probed(shape: &Shape, bounds_of: &Shape, places: usize) -> String {
    let (mut dice, mut found) = (Dice::new(1), String::new());
    let (mut scratch, mut narrow) = (CollideScratch::default(), NarrowPhase::default());
    let probes = [Shape::cuboid([0.8; 3]).unwrap(), Shape::capsule(0.3, 0.5).unwrap()];
    // A plane's box is endless. In its place is one around the row of children in `scenery`.
    let row = Aabb::new(Vec3::NEG_ONE, Vec3::new(31.0, 1.0, 1.0));
    let Aabb { min: low, max: high } = Some(bounds_of.bounds()).filter(|own| own.size().is_finite()).unwrap_or(row);
    for probe in probes.iter().cycle().take(places) {
        let origin = low + (high - low) * (dice.vector(0.5) + 0.5);
        let (place, way) = (Transform { basis: Mat3::IDENTITY, origin }, dice.vector(1.0).normalize());
        let pair = PairQuery { second: place, margin: 0.02, pivot: origin, travel: way, ..PairQuery::default() };
        let mut patches = Vec::new();
        collide(shape, probe, &pair, &mut PairCache::default(), &mut scratch, &mut patches);
        let hits = [
            crate::kit::cast(shape, origin - 2.0 * way, way),
            query::cast_shape(shape, probe, &place, way, 5.0),
            query::closest_point(shape, origin, 5.0),
        ];
        found += &format!("{patches:?} {hits:?} {:?}\n", query::overlap(shape, probe, &place, &mut narrow, |_| true));
    }
    found
}

/// Cooks and loads a shape, and compares all that can be seen of the two.
#[track_caller]
fn assert_survives(shape: &Shape) -> Shape {
    let bytes = shape.to_bytes().unwrap();
    // At an odd address.
    let loaded = Shape::from_bytes(&[&[0], &bytes[..]].concat()[1..]).unwrap();
    assert!(loaded.to_bytes().unwrap() == bytes, "cooking it again gives other bytes");
    assert!(loaded == *shape && loaded.desc().key() == shape.desc().key());
    let summary = |shape: &Shape| {
        format!("{:?}", (shape.mass_properties(), shape.bounds(), shape.thickness(), shape.part_keys()))
    };
    assert_eq!(summary(&loaded), summary(shape));
    assert_eq!(probed(&loaded, shape, 12), probed(shape, shape, 12));
    loaded
}

/// The same bytes, ending in the right checksum.
fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn any_shape_comes_back_with_the_bits_of_a_fresh_build() {
    let mut dice = Dice::new(3);
    let shapes: Vec<Shape> = (0..200).filter_map(|_| dice.desc().build().ok()).collect();
    assert!(shapes.len() > 150);
    for shape in shapes {
        let loaded = assert_survives(&shape);
        assert_eq!((loaded.warnings(), loaded.memory_bytes()), (shape.warnings(), shape.memory_bytes()));
        if let Ok(dynamic) = shape.for_dynamic_body(DynamicMeshStrategy::Convex) {
            assert_survives(&dynamic);
        }
    }
}

#[test]
fn hulls_of_any_size_place_and_flatness_come_back() {
    let mut dice = Dice::new(4);
    let mut built = 0;
    for _ in 0..600 {
        let size = Vec3::from([(); 3].map(|()| [1e-6, 1e-3, 0.1, 1.0, 1.0, 1.0][dice.below(6)]));
        let (scale, turn) =
            ([1e-4, 0.1, 1.0, 1e4][dice.below(4)], drystone_geom::math::rotation_matrix(dice.rotation()));
        let (away, is_round) = (dice.vector(1.0) * [0.0, 1.0, 500.0][dice.below(3)], dice.below(2) == 0);
        let points: Vec<Vec3> = (0..4 + dice.below(100)).map(|_| dice.vector(1.0)).collect();
        let place = |point: &Vec3| (turn * (size * if is_round { point.normalize() } else { *point }) + away) * scale;
        let desc =
            ShapeDesc::convex(points.iter().map(place)).convex_radius([0.0, 0.0, 0.0, 0.05 * scale][dice.below(4)]);
        let Ok(shape) = desc.build() else { continue };
        let loaded = Shape::from_bytes(&shape.to_bytes().unwrap()).unwrap();
        assert_eq!(query::as_convex(&loaded).unwrap().0, query::as_convex(&shape).unwrap().0);
        built += 1;
    }
    assert!(built > 400, "{built}");
}

#[test]
fn large_surfaces_come_back_with_their_trees_and_a_field_with_its_edits() {
    let hills = HeightfieldDesc::from(generate_heightfield(&TerrainOptions::new(90).amplitude(3.0)).unwrap());
    let hills = hills.materials([SurfaceMaterial::new("rock"), SurfaceMaterial::new("mud")]);
    let mut field = ShapeDesc::from(hills.material_indices(vec![0; 89 * 89])).scaled([0.5, 1.0, -0.5]).build().unwrap();
    assert_survives(&ShapeDesc::from(field.mesh()).build().unwrap());

    field.set_heights([60, 60], [8, 8], &[9.0; 64]).unwrap();
    field.set_hole([44, 44], true).unwrap();
    field.set_material_index([3, 70], Some(1)).unwrap();
    let mut loaded = assert_survives(&field);
    assert_eq!(probed(&loaded, &field, 100), probed(&field.desc().build().unwrap(), &field, 100));
    assert_eq!((loaded.as_heightfield().unwrap().validate(), top(&loaded, 0.0, 0.0)), (Ok(()), None));
    loaded.set_heights([0, 0], [1, 1], &[20.0]).unwrap();
    assert_eq!((loaded.as_heightfield().unwrap().validate(), loaded.bounds().max.y), (Ok(()), 20.0));
}

#[test]
fn an_edited_compound_comes_back_and_can_be_edited_further() {
    let mut dice = Dice::new(5);
    for scale in [Vec3::ONE, Vec3::new(1.0, 2.0, 0.5)] {
        let mut shape = ShapeDesc::mutable_compound([]).scaled(scale).build().unwrap();
        for round in 0..20 {
            let (child, count) = (dice.desc(), shape.sub_shape_count().unwrap());
            let (index, position, rotation) = (dice.below(count.max(1)), dice.vector(2.0), dice.rotation());
            let edit = |shape: &mut Shape| match round % 5 {
                3 => shape.modify_sub_shape(index, Some(position), Some(rotation)),
                4 => shape.remove_sub_shape(index).map(drop),
                _ => shape.add_sub_shape(child.clone(), Some(index)).map(drop),
            };
            let mut loaded = assert_survives(&shape);
            assert_eq!(edit(&mut loaded), edit(&mut shape));
            assert!(loaded.to_bytes() == shape.to_bytes());
        }
        assert!(shape.sub_shape_count().unwrap() > 3);
    }
    let mut rest = scenery();
    assert_survives(&rest.split_sub_shapes(&[1, 7, 10]).unwrap());
    assert_survives(&rest);
}

#[test]
fn what_children_share_is_written_once() {
    let mesh = Geometry::torus(1.0, 0.3).mesh().unwrap();
    let hull = ShapeDesc::convex(mesh.vertices.iter().copied());
    let group = ShapeDesc::static_compound((0..100).map(|_| ShapeDesc::sphere(1.0)));
    for child in [ShapeDesc::from(mesh), hull.clone().scaled([1.0, 2.0, 1.0]), hull, group] {
        let size = |copies: u8| {
            let children = (0..copies).map(|at| child.clone().position([f32::from(at), 0.0, 0.0]));
            assert_survives(&Shape::static_compound(children).unwrap()).to_bytes().unwrap().len()
        };
        assert!(size(1) > 5000 && size(6) < size(1) + 500, "{} and {} bytes", size(1), size(6));
    }
}

#[test]
fn a_decomposition_is_kept_once_it_has_been_made() {
    let desc = ShapeDesc::from(cup().mesh().unwrap());
    let mut grown = Shape::mutable_compound([]).unwrap();
    grown.add_sub_shape(desc.clone(), None).unwrap();
    for shape in [desc.build().unwrap(), grown] {
        let plain = shape.to_bytes().unwrap().len();
        let dynamic = shape.for_dynamic_body(DynamicMeshStrategy::Decompose).unwrap();
        let loaded = assert_survives(&shape);
        assert!(loaded.to_bytes().unwrap().len() > plain + 1000);
        let theirs = loaded.for_dynamic_body(DynamicMeshStrategy::Decompose).unwrap();
        assert_eq!(probed(&theirs, &dynamic, 20), probed(&dynamic, &dynamic, 20));
        assert_eq!(theirs.mass_properties(), dynamic.mass_properties());
        assert!(assert_survives(&dynamic.scaled([1.0, -2.0, 3.0]).unwrap()).is_all_convex());
    }
}

#[test]
fn the_fixtures_of_version_1_open() {
    let [scenery_v1, decomposed_v1] = [SCENERY, DECOMPOSED].map(|bytes| Shape::from_bytes(bytes).unwrap());
    assert!(scenery_v1 == scenery() && decomposed_v1 == decomposed());
    assert_eq!(probed(&scenery_v1, &scenery_v1, 200), probed(&scenery(), &scenery_v1, 200));
    for (x, height) in [(0.0, 1.0), (3.0, 0.5), (12.0, 0.5), (24.0, 0.5), (-9.0, -3.0)] {
        assert_near(top(&scenery_v1, x, 0.0).unwrap(), height, 1e-4);
    }
    assert_near(decomposed_v1.volume(), 6.0, 1e-5);
}

/// If this fails, building gives other results than it did. Raise the version, and add fixtures for it.
#[test]
fn this_release_writes_the_newest_fixtures() {
    assert!(scenery().to_bytes().unwrap() == SCENERY && decomposed().to_bytes().unwrap() == DECOMPOSED);
}

#[test]
fn other_bytes_damage_and_newer_versions_are_refused_by_name() {
    assert_refused(Shape::from_bytes(b"DRYSTONE and so on"), "", &["not a cooked shape"]);
    let mut newer = DECOMPOSED.to_vec();
    newer[8] = 200;
    assert_refused(Shape::from_bytes(&newer), "", &["newer version 200"]);
    for at in 0..DECOMPOSED.len() {
        let mut flipped = DECOMPOSED.to_vec();
        flipped[at] ^= 1 << (at % 8);
        for bytes in [&flipped, &DECOMPOSED[..at], &sealed(DECOMPOSED[..at.max(4)].to_vec())] {
            assert_eq!(Shape::from_bytes(bytes).unwrap_err().kind(), ShapeErrorKind::Unreadable);
        }
    }
}

#[test]
fn a_few_bytes_cannot_stand_for_a_huge_or_deep_shape() {
    // Each level holds the one below twice, and is stored once.
    let doubled =
        |levels| (0..levels).fold(ShapeDesc::sphere(1.0), |one, _| ShapeDesc::static_compound([one.clone(), one]));
    let padded = doubled(12).build().unwrap().to_bytes().unwrap();
    assert_near(Shape::from_bytes(&padded).unwrap().volume(), 4096.0 * 4.18879, 0.1);
    assert!(Shape::from_bytes(&sealed(padded[..2000].to_vec())).unwrap_err().problem().contains("repeats its parts"));

    // Compounds within compounds, without end.
    let nested = [&padded[..9], &[10, 0, 0, 0, 0, 1, 0, 0, 0].repeat(100_000)].concat();
    assert_refused(Shape::from_bytes(&sealed(nested)), "", &["32 deep"]);
    // Siblings, each of which holds the one before it by number.
    let place = [&[0; 24][..], &1.0_f32.to_le_bytes(), &[0; 17]].concat();
    let mut chained = [&padded[..9], &[10, 0, 0, 0, 0], &100_000_u32.to_le_bytes(), &[10], &[0; 8], &place].concat();
    for before in 1..100_000_u32 {
        chained.extend([&[10, 0, 0, 0, 0, 1, 0, 0, 0, 10][..], &before.to_le_bytes(), &place, &place].concat());
    }
    assert_refused(Shape::from_bytes(&sealed(chained)), "", &["32 deep"]);
}

#[test]
fn forged_bytes_are_refused_or_give_a_shape_that_can_be_used() {
    const ROUNDS: usize = 2000;
    let mut dice = Dice::new(6);
    let numbers = [0.0, -1.0, 1e-30, 1e-7, 0.3, 1e7, 1e30, f32::INFINITY, f32::NAN].map(f32::to_bits);
    for fixture in [SCENERY, DECOMPOSED] {
        let (honest, mut opened) = (Shape::from_bytes(fixture).unwrap(), 0);
        for _ in 0..ROUNDS {
            let mut bytes = fixture.to_vec();
            for _ in 0..1 + dice.below(2) {
                let at = 9 + dice.below(bytes.len() - 13);
                match dice.below(4) {
                    0 => bytes[at] ^= 1 << dice.below(8),
                    1 => bytes[at] = dice.below(10) as u8,
                    2 => bytes[at..at + 4].fill(255),
                    _ => bytes[at..at + 4].copy_from_slice(&numbers[dice.below(numbers.len())].to_le_bytes()),
                }
            }
            let Ok(shape) = Shape::from_bytes(&sealed(bytes)) else { continue };
            opened += 1;
            assert!(shape.volume().is_finite() && shape.center_of_mass().is_finite());
            assert!(!probed(&shape, &honest, 6).contains("NaN"));
            assert!(shape.desc().to_json().is_ok());
        }
        assert!((ROUNDS / 20..ROUNDS * 9 / 10).contains(&opened), "{opened} opened");
    }
}

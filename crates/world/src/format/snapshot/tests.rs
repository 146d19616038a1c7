//! A forger can mend the checksum, which only code in this module can do too.

use glam::{Mat4, Vec3};

use super::*;
use crate::{BodyKind, Geometry, HeightfieldDesc, InstanceOptions, Wake};

/// Flips bits here and there in a range of the bytes. Whatever `open` accepts must make a world that can be used.
fn forge(
    honest: &[u8],
    range: std::ops::Range<usize>,
    stride: usize,
    open: impl Fn(&[u8]) -> Result<Snapshot, Error>,
) -> [u32; 2] {
    let mut outcomes = [0, 0];
    for (at, change) in range.step_by(stride).flat_map(|at| [(at, 1), (at, 4 << (at % 6))]) {
        let mut forged = honest.to_vec();
        forged[at] ^= change;
        let opened = open(&forged);
        outcomes[usize::from(opened.is_ok())] += 1;
        if let Ok(snapshot) = opened {
            let mut world = World::new();
            world.restore(&snapshot);
            world.step();
            world.step();
            world.snapshot().to_bytes();
            let all: Vec<_> = world.bodies().map(|body| body.handle()).collect();
            world.remove_bodies(&all, Wake::Touching).unwrap();
            world.step();
        }
    }
    outcomes
}

#[test]
fn forged_records_are_refused_or_make_a_world_that_steps() {
    let first: &[u8] = include_bytes!("../../../tests/fixtures/snapshot-v1.bin");
    let second: &[u8] = include_bytes!("../../../tests/fixtures/snapshot-v2.bin");
    // The first has the length of its records in the two bytes after its header.
    let first_end = 11 + (usize::from(first[9] & 0x7F) | usize::from(first[10]) << 7);
    let second_end = second.windows(6).rposition(|bytes| bytes == b"\x05build").unwrap();
    for (honest, end) in [(first, first_end), (second, second_end)] {
        let open = |forged: &[u8]| Snapshot::from_bytes(&[forged, &sections::checksum(forged)].concat());
        let outcomes = forge(&honest[..honest.len() - 8], 8..end, 7, open);
        assert!(outcomes[0] > 100 && outcomes[1] > 100, "{outcomes:?}");
    }
}

#[test]
fn forged_bytes_without_a_level_are_refused_or_make_a_world_that_steps() {
    let mut world = World::new();
    let terrain = world.add_body(BodyDesc::fixed(ShapeDesc::from(HeightfieldDesc::new([0.0; 9], [3; 2])))).unwrap();
    let matrices = [1.0, 2.0, 3.0].map(|x| Mat4::from_translation(Vec3::X * x));
    let options = InstanceOptions::default().body(BodyDesc::default().kind(BodyKind::Static));
    let posts = world.add_instances(&Geometry::sphere(0.3), &matrices, options).unwrap();
    let level = Level::new(&world);
    world.body_mut(terrain).unwrap().set_heights([1, 1], [1, 1], &[0.1]).unwrap();
    world.remove_body(world.body_of(posts, 1).unwrap().unwrap()).unwrap();
    world.add_body(BodyDesc::dynamic(ShapeDesc::sphere(0.5)).position([0.7, 0.5, 0.0])).unwrap();
    world.step();

    let bytes = world.snapshot().to_bytes_without(&level);
    let mut input = SectionReader::new(sections::unwrap(&bytes).unwrap().1).unwrap();
    let (named, records) = (input.bytes("level").unwrap(), input.bytes("compressedRecords").unwrap());
    let honest = [named, &decompress(records).unwrap()].concat();
    let outcomes = forge(&honest, 0..honest.len(), 3, |forged| {
        let mut out = SectionWriter::new();
        out.bytes("level", &forged[..named.len()]);
        out.bytes("compressedRecords", &compress(&forged[named.len()..]));
        Snapshot::from_bytes_with(&out.finish(), &level)
    });
    assert!(outcomes[0] > 100 && outcomes[1] > 100, "{outcomes:?}");
}

#[test]
fn a_compressed_section_that_is_changed_or_cut_short_is_not_taken_for_the_original() {
    let content: Vec<u8> = (0..900_u32).flat_map(|number| (number * number % 71).to_le_bytes()).collect();
    let honest = compress(&content);
    assert_eq!(decompress(&honest).as_ref(), Ok(&content));
    for at in 0..honest.len() {
        let mut forged = honest.clone();
        forged[at] ^= 1 << (at % 8);
        assert!(decompress(&forged).as_ref() != Ok(&content) && decompress(&honest[..at]).is_err(), "at {at}");
    }
}

//! A forged cooked shape, with the checksum mended, is refused clearly or can be simulated. An honest one always loads.
//!
//! An input that starts as a cooked shape does is taken as one. Any other describes a shape to build and cook.
#![no_main]

use drystone::ShapeError;
use drystone::prelude::*;
use drystone_fuzz::geometry::{cloud, mesh};
use drystone_fuzz::json::Dice;
use drystone_fuzz::{Input, shown, worlds};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

const MAGIC: &[u8] = b"DRYSHAPE";

fn honest(input: &mut Input) -> Result<Shape, ShapeError> {
    let desc = match input.below(4) {
        0 => ShapeDesc::convex(cloud(input)).convex_radius(input.between(0.0, 1.0) * input.magnitude(-6, 2)),
        1 => {
            let (vertices, triangles) = mesh(input, 16);
            ShapeDesc::trimesh(vertices, triangles)
        }
        _ => input.any(),
    };
    let shape = shown(desc).build()?;
    if input.one_in(4) { shape.for_dynamic_body(DynamicMeshStrategy::Convex) } else { Ok(shape) }
}

fn reloaded(shape: &Shape) -> Shape {
    let bytes = shape.to_bytes().expect("a shape can be cooked");
    let loaded = Shape::from_bytes(&bytes).expect("its own bytes load");
    assert!(loaded == *shape && loaded.to_bytes().unwrap() == bytes, "cooking changed the shape");
    loaded
}

/// Drops things on the shape, and the shape on itself, and gives the state's hash.
fn simulate(shape: &Shape) -> u64 {
    let (mut world, bounds) = (World::new(), shape.bounds());
    let middle = Some(bounds.center()).filter(|middle| middle.is_finite()).unwrap_or_default();
    let bodies = [
        BodyDesc::fixed(shape),
        BodyDesc::dynamic(shape).position([0.3, 0.5, 0.0]),
        BodyDesc::dynamic(Shape::cuboid([1.0; 3]).unwrap()).position(middle),
        BodyDesc::dynamic(Shape::sphere(0.5).unwrap()).position(middle + Vec3::Y).velocity([0.0, -90.0, 0.0]),
    ];
    for body in bodies {
        let _ = world.add_body(body).inspect_err(worlds::check_message);
    }
    (0..3).for_each(|_| world.step());
    worlds::check(&world);
    world.cast_ray_all(middle + 9.0 * Vec3::Y, Vec3::NEG_Y, f32::INFINITY, QueryFilter::default());
    world.snapshot().to_bytes();
    world.state_hash()
}

fuzz_target!(|bytes: &[u8]| {
    if !bytes.starts_with(MAGIC) {
        if let Ok(shape) = honest(&mut Input::new(bytes)) {
            assert_eq!(simulate(&reloaded(&shape)), simulate(&shape), "the loaded shape moves differently");
        }
        return;
    }
    let content = &bytes[..bytes.len() - 4];
    match Shape::from_bytes(&[content, &crc32fast::hash(content).to_le_bytes()].concat()) {
        Ok(shape) => drop(simulate(&shape)),
        Err(error) => worlds::check_message(&error),
    }
});

// Most changes to a cooked shape replace one number in place, which leaves the lengths right and the rest readable.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut dice = Dice(seed.into());
    let value = match (data[..size].starts_with(MAGIC), dice.below(10)) {
        (false, 0) => {
            let cooked = honest(&mut Input::new(&data[..size])).and_then(|shape| shape.to_bytes()).unwrap_or_default();
            let size = cooked.len().min(max_size);
            data[..size].copy_from_slice(&cooked[..size]);
            return size;
        }
        (false, _) | (true, 0..3) => return libfuzzer_sys::fuzzer_mutate(data, size, max_size),
        (true, 3..6) => vec![dice.below(12) as u8],
        (true, 6..9) => dice.number().to_le_bytes().to_vec(),
        (true, _) => f64::from(dice.number()).to_le_bytes().to_vec(),
    };
    data[dice.below(size)..size].iter_mut().zip(value).for_each(|(byte, new)| *byte = new);
    size
});

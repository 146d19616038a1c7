//! A world file is refused clearly, or is written back unchanged and makes a sound world.
#![no_main]

use drystone::{World, WorldDesc};
use drystone_fuzz::{json, worlds};
use libfuzzer_sys::{fuzz_crossover, fuzz_mutator, fuzz_target};

fuzz_target!(|bytes: &[u8]| {
    let loaded = WorldDesc::from_json(bytes).and_then(|desc| {
        let world = World::from_desc(&desc)?;
        assert!(WorldDesc::from_json(desc.to_json().unwrap()).unwrap() == desc, "writing changed the file");
        Ok(world)
    });
    match loaded {
        Ok(world) => worlds::exercise(world),
        Err(error) => worlds::check_message(&error),
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { json::mutate(data, size, max_size, seed) });
fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| { json::cross(first, second, out, seed) });

//! Forged snapshot bytes, with the checksum mended, are refused clearly or make a sound world.
//!
//! An input is a snapshot of any version. It is read as it is, and with a new checksum in its last eight bytes.
#![no_main]

use std::sync::Once;

use drystone::{Snapshot, World};
use drystone_fuzz::json::Dice;
use drystone_fuzz::{Input, calls, worlds};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

/// The same bytes, ending in the right checksum.
fn sealed(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes[..bytes.len().saturating_sub(8)].to_vec();
    let (words, rest) = bytes.as_chunks();
    let last = rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let all =
        [bytes.len() as u64].into_iter().chain(words.iter().map(|&word| u64::from_le_bytes(word))).chain([last, 0]);
    let checksum = all.fold(0, |state: u64, word| {
        let mixed = (state ^ word).wrapping_add(0x2545_F491_4F6C_DD1D).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        mixed ^ (mixed >> 29)
    });
    bytes.extend(checksum.to_le_bytes());
    bytes
}

/// A world after some random calls, so that every kind of record turns up. The solver's caches, which come last and
/// which `from_bytes` passes over, are left out.
fn fresh_snapshot(dice: &mut Dice) -> Vec<u8> {
    let bytes: Vec<u8> = (0..300).map(|_| dice.below(256) as u8).collect();
    let (mut world, mut input) = (calls::start(), Input::new(&bytes));
    input.is_wild = false;
    while !input.is_empty() {
        let _ = calls::make(&mut world, &mut input);
    }
    let mut bytes = world.snapshot().to_bytes();
    let caches = bytes.windows(6).position(|name| name == b"\x05build").expect("the caches name their build");
    bytes.truncate(caches + 8);
    bytes
}

fuzz_target!(|bytes: &[u8]| {
    static CHECKED: Once = Once::new();
    CHECKED.call_once(|| {
        let honest = calls::start().snapshot().to_bytes();
        assert_eq!(sealed(&honest), honest, "`sealed` follows the format");
    });
    for bytes in [bytes, &sealed(bytes)] {
        match Snapshot::from_bytes(bytes) {
            Ok(snapshot) => {
                let mut world = World::new();
                world.restore(&snapshot);
                worlds::exercise(world);
            }
            Err(error) => worlds::check_message(&error),
        }
    }
});

/// In MessagePack, the bytes that come before an `f32` and an `f64`.
const F32: u8 = 0xCA;
const F64: u8 = 0xCB;

// Most changes replace one number in place, which leaves the lengths right and the rest readable.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut dice = Dice(seed.into());
    let (at, value) = match dice.below(200) {
        0 => {
            let fresh = fresh_snapshot(&mut dice);
            let size = fresh.len().min(max_size);
            data[..size].copy_from_slice(&fresh[..size]);
            return size;
        }
        choice if choice < 30 || size == 0 => return libfuzzer_sys::fuzzer_mutate(data, size, max_size),
        choice if choice < 100 => (dice.below(size), vec![dice.below(6) as u8]),
        _ => {
            let from = dice.below(size);
            let marker = (from..size).find(|&at| matches!(data[at], F32 | F64)).unwrap_or(from);
            let wide = f64::from(dice.number()).powi(1 + 7 * dice.below(2) as i32).to_be_bytes();
            (marker + 1, if data[marker] == F64 { wide.to_vec() } else { dice.number().to_be_bytes().to_vec() })
        }
    };
    data[at..size].iter_mut().zip(value).for_each(|(byte, new)| *byte = new);
    size
});

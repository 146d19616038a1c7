//! Forged snapshot bytes, with the checksum mended, are refused clearly or make a sound world.
//!
//! An input that starts like a snapshot is read as it is, and also has its records taken out. Any other is records.
#![no_main]

use std::sync::Once;

use drystone::{Snapshot, World};
use drystone_fuzz::json::Dice;
use drystone_fuzz::{Input, calls, worlds};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

const HEADER: &[u8] = b"DRYSTONE\x01";

/// Seven bits to a byte, lowest first.
fn word(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}

fn records(bytes: &[u8]) -> &[u8] {
    let inside = |rest: &'_ [u8]| {
        let start = 1 + rest.iter().take(4).position(|&byte| byte < 0x80)?;
        let length = rest[..start].iter().rev().fold(0, |length, &byte| length << 7 | usize::from(byte & 0x7F));
        Some(HEADER.len() + start..HEADER.len() + start + length)
    };
    bytes.strip_prefix(HEADER).and_then(inside).and_then(|span| bytes.get(span)).unwrap_or(bytes)
}

/// A whole snapshot with these records and no caches.
fn sealed(records: &[u8]) -> Vec<u8> {
    let mut bytes = [HEADER, &word(records.len() as u64), records, &[0, 0]].concat();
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

/// The records of a world after some random calls, so that every kind of record turns up.
fn fresh_records(dice: &mut Dice) -> Vec<u8> {
    let bytes: Vec<u8> = (0..300).map(|_| dice.below(256) as u8).collect();
    let (mut world, mut input) = (calls::start(), Input::new(&bytes));
    input.is_wild = false;
    while !input.is_empty() {
        let _ = calls::make(&mut world, &mut input);
    }
    records(&world.snapshot().to_bytes()).to_vec()
}

fuzz_target!(|bytes: &[u8]| {
    static CHECKED: Once = Once::new();
    CHECKED.call_once(|| {
        let honest = calls::start().snapshot().to_bytes();
        Snapshot::from_bytes(&sealed(records(&honest))).expect("`sealed` follows the format");
    });
    for bytes in [bytes, &sealed(records(bytes))] {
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

// Most changes replace one whole word, which leaves the rest readable.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let (mut dice, mut records) = (Dice(seed.into()), records(&data[..size]).to_vec());
    match dice.below(200) {
        0 => records = fresh_records(&mut dice),
        choice if choice < 30 || records.is_empty() => return libfuzzer_sys::fuzzer_mutate(data, size, max_size),
        _ => {
            let at = dice.below(records.len());
            let start = records[..at].iter().rposition(|&byte| byte < 0x80).map_or(0, |before| before + 1);
            let end = records[at..].iter().position(|&byte| byte < 0x80).map_or(records.len(), |last| at + last + 1);
            let value = match dice.below(8) {
                _ if end - start > 5 => f64::from(dice.number()).powi(1 + 7 * dice.below(2) as i32).to_bits(),
                choice if choice < 2 || end - start == 5 => dice.number().to_bits().into(),
                2 => u32::MAX.into(),
                _ => dice.below(6) as u64,
            };
            records.splice(start..end, word(value));
        }
    }
    records.truncate(max_size);
    data[..records.len()].copy_from_slice(&records);
    records.len()
});

//! Calls in any order leave a sound world, a refused one changes nothing, and a replay gives the same bits.
#![no_main]

use drystone::World;
use drystone_fuzz::worlds::{self, Ledger};
use drystone_fuzz::{Input, calls};

/// Makes calls, and gives the hash after each.
fn run(world: &mut World, ledger: &mut Ledger, input: &mut Input, most: usize) -> Vec<u64> {
    let mut hashes = vec![world.state_hash()];
    while !input.is_empty() && hashes.len() <= most {
        let outcome = calls::make(world, input);
        let hash = world.state_hash();
        match outcome {
            Ok(false) => {}
            Ok(true) => {
                ledger.replay(world.events());
                ledger.check(world);
            }
            Err(error) => {
                worlds::check_message(&error);
                assert_eq!(hashes.last(), Some(&hash), "a refused call changed the world: {error}");
            }
        }
        worlds::check(world);
        hashes.push(hash);
    }
    hashes
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut input, mut world) = (Input::new(bytes), calls::start());
    let (mut ledger, lead_in, by_bytes) = (Ledger::of(&world), input.below(64), input.flip());
    run(&mut world, &mut ledger, &mut input, lead_in);

    let (snapshot, guest) = (world.snapshot(), by_bytes.then(|| worlds::sent(&world)));
    let history = run(&mut world, &mut ledger.clone(), &mut input.clone(), 64);
    worlds::check_saving(&world);
    world.restore(&snapshot);
    assert!(run(&mut guest.unwrap_or(world), &mut ledger, &mut input, 64) == history, "a replay differs");
});

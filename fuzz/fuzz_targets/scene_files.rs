//! A scene file is refused clearly, or is written back unchanged, can be picked, and plays as its copy does.
#![no_main]

use drystone::scene::{PickFilter, PickSurfaces};
use drystone::{Error, Scene};
use drystone_fuzz::{json, worlds};
use libfuzzer_sys::{fuzz_crossover, fuzz_mutator, fuzz_target};

fn pick(scene: &Scene) {
    let filter = PickFilter::default().surfaces(PickSurfaces::All).hidden(true).sensors(true);
    for found in scene.pick_all([0.1, 9.0, 0.2], [0.0, -1.0, 0.0], 1e9, filter) {
        assert!(found.distance >= 0.0 && found.point.is_finite() && found.normal.is_normalized(), "{found:?}");
    }
}

fn play(mut scene: Scene) -> Result<u64, Error> {
    pick(&scene);
    scene.check_limits()?;
    scene.play()?;
    (0..3).try_for_each(|_| scene.step())?;
    pick(&scene);
    let world = scene.world_mut()?;
    worlds::check(world);
    Ok(world.state_hash())
}

fuzz_target!(|bytes: &[u8]| {
    let played = Scene::from_json(bytes).and_then(|scene| {
        let text = scene.to_json().expect("what was read can be written");
        let copy = Scene::from_json(&text).expect("its own file can be read");
        assert!(copy.to_json().unwrap() == text, "writing changed the file");
        // The file lists the nodes of a branch together, which its source need not, so the two have other ids.
        let [ours, theirs] = [scene, copy].map(play);
        assert_eq!(ours.as_ref().ok(), theirs.as_ref().ok(), "the copy plays differently");
        ours
    });
    if let Err(error) = played {
        worlds::check_message(&error);
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { json::mutate(data, size, max_size, seed) });
fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| { json::cross(first, second, out, seed) });

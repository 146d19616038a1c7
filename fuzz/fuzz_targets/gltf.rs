//! A glTF file is refused clearly, or makes a sound scene that plays the same twice.
#![no_main]

use drystone::scene::{Node, Scene};
use drystone_fuzz::{json, worlds};
use drystone_gltf::{Error, Import, Importer, Solid};
use libfuzzer_sys::{fuzz_crossover, fuzz_mutator, fuzz_target};

fn play(import: &mut Import) -> Result<u64, Error> {
    import.scene.world_mut()?;
    import.scene.play()?;
    for step in 0..3 {
        if import.animation_count() > 0 {
            import.animate(0, 0.4 * step as f32)?;
        }
        import.scene.step()?;
    }
    let world = import.scene.world().expect("the world was asked for");
    worlds::check(world);
    for body in world.bodies() {
        let node = import.scene.node_of_body(body.handle()).expect("a body has a node");
        assert!(import.index_of(node).is_some() && import.scene.node(node)?.position.is_finite());
    }
    Ok(world.state_hash())
}

fn run(importer: &Importer, bytes: &[u8]) -> Result<u64, Error> {
    let mut import = importer.read(bytes)?;
    import.warnings.iter().for_each(worlds::check_message);
    play(&mut import)
}

/// Places two copies in a scene that is playing, and animates each at its own time.
fn place(importer: &Importer, bytes: &[u8]) -> Result<(), Error> {
    let prefab = importer.read_prefab(bytes)?;
    let mut scene = Scene::new();
    let floor = scene.add(Node::box_floor(20.0))?;
    scene.world_mut()?;
    scene.play()?;
    for (root, seconds) in [(Node::new(), 0.0), (Node::new().position([50.0, 0.0, 0.0]).scale([-2.0, 2.0, 2.0]), 0.7)] {
        let counts = |scene: &Scene| (scene.node_count(), scene.world().map(|world| world.body_count()));
        let before = counts(&scene);
        let mut copy = prefab.place(&mut scene, floor, root).inspect_err(|_| assert_eq!(counts(&scene), before))?;
        if prefab.animation_count() > 0 {
            copy.animate(&mut scene, 0, seconds)?;
        }
        scene.step()?;
    }
    worlds::check(scene.world().expect("the world was asked for"));
    Ok(())
}

/// The same JSON in the binary container.
fn as_glb(text: &[u8]) -> Vec<u8> {
    let length = text.len().next_multiple_of(4);
    let words = [2, 20 + length as u32, length as u32].map(u32::to_le_bytes);
    let mut glb = [b"glTF", words.as_flattened(), b"JSON", text].concat();
    glb.resize(20 + length, b' ');
    glb
}

fuzz_target!(|bytes: &[u8]| {
    // A mutation changes the length, so that each file comes to be read in all three ways.
    let solid = [None, Some(Solid::Scenery), Some(Solid::Props)][bytes.len() % 3];
    let importer = &solid.map_or_else(Importer::new, |solid| Importer::new().solid(solid));
    match run(importer, bytes) {
        Ok(hash) if bytes.starts_with(b"{\"") => {
            assert_eq!(run(importer, &as_glb(bytes)).unwrap(), hash, "the .glb differs")
        }
        Ok(hash) => assert_eq!(run(importer, bytes).unwrap(), hash, "a second run differs"),
        Err(error) => return worlds::check_message(&error),
    }
    place(importer, bytes).unwrap_or_else(|error| worlds::check_message(&error));
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { json::mutate(data, size, max_size, seed) });
fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| { json::cross(first, second, out, seed) });

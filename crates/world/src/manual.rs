//! Has the examples in the manual's pages run as doctests.

macro_rules! pages {
    ($($name:ident: $file:literal),* $(,)?) => {$(
        #[doc = include_str!(concat!("../../../docs/", $file))]
        mod $name {}
    )*};
}

pages! {
    characters: "characters.md",
    collision: "collision.md",
    cooking: "cooking.md",
    couplings: "couplings.md",
    determinism: "determinism.md",
    events: "events.md",
    instances: "instances.md",
    joints: "joints.md",
    migrating: "migrating.md",
    netcode: "netcode.md",
    queries: "queries.md",
    ragdolls: "ragdolls.md",
    readme: "../README.md",
    scene_files: "scene-files.md",
    scenes: "scenes.md",
    surprises: "surprises.md",
    shapes: "shapes.md",
    terrain: "terrain.md",
    vehicles: "vehicles.md",
    water: "water.md",
    world_files: "world-files.md",
    worlds: "worlds.md",
}

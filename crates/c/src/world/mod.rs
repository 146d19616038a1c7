//! Worlds.

use std::ffi::c_char;

use drystone::{Scene, World, WorldDesc};

use crate::boundary::*;

pub mod settings;
pub mod step;
pub mod threads;

use settings::DsSettings;

fn adopt(mut world: World) -> DsWorld {
    threads::use_only_the_caller(&mut world);
    DsWorld::new(world)
}

fn read_file(bytes: &[u8]) -> Outcome<World> {
    match WorldDesc::from_json(bytes) {
        Ok(desc) => Ok(World::from_desc(&desc)?),
        // The engine's message would send the caller to a function that only Rust has.
        Err(_) if bytes.len() <= WorldDesc::MAX_FILE_BYTES && Scene::is_scene_file(bytes) => {
            Err(Failure::new(DS_ERROR_FORMAT, "it is a scene file, and the C API reads only world files"))
        }
        Err(error) => Err(error.into()),
    }
}

/// Makes an empty world. `settings` may be null for the defaults. You own the world.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_new(settings: Ptr<DsSettings>, world: PtrMut<PtrMut<DsWorld>>) -> DsStatus {
    world.create("world", || {
        let settings = settings.load_or_default("settings")?.applied_to(Default::default())?;
        Ok(adopt(World::with_settings(settings)?))
    })
}

/// Makes a world from the `length` bytes of a world file, in UTF-8 or UTF-16, with or without a byte order mark.
/// The text need not end with a zero. You own the world.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_from_json(text: Ptr<c_char>, length: usize, world: PtrMut<PtrMut<DsWorld>>) -> DsStatus {
    world.create("world", || Ok(adopt(read_file(text.untyped().bytes("text", length)?)?)))
}

/// Makes a copy that has the same handles and goes on in the same way. It shares the world's threads. You own the copy.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_clone(world: Ptr<DsWorld>, copy: PtrMut<PtrMut<DsWorld>>) -> DsStatus {
    copy.create("copy", || world.get("world")?.view(|world| Ok(DsWorld::new(world.clone()))))
}

/// Frees a world and all that is in it. Null is allowed. No other thread may be using it.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_free(world: PtrMut<DsWorld>) -> DsStatus {
    world.free_world()
}

/// Writes the world as a world file. A world made from that finds its contacts afresh, and has its own handles.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_to_json(
    world: Ptr<DsWorld>,
    text: PtrMut<c_char>,
    capacity: usize,
    length: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| text.put_text(capacity, length, &world.to_desc().to_json()?))
}

/// Gives a hash of all that affects later steps. It is the same on every platform and for any number of threads, and
/// is the one that `drystone run` prints.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_state_hash(world: Ptr<DsWorld>, hash: PtrMut<u64>) -> DsStatus {
    world.read(|world| hash.put("hash", world.state_hash()))
}

/// Gives a hash that leaves out the solver's caches, and is cheap enough for players to compare in every frame.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_sync_hash(world: Ptr<DsWorld>, hash: PtrMut<u64>) -> DsStatus {
    world.read(|world| hash.put("hash", world.sync_hash()))
}

/// Writes what the world has accepted but you may not have meant, a line for each warning, oldest first.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_warnings(
    world: Ptr<DsWorld>,
    text: PtrMut<c_char>,
    capacity: usize,
    length: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        let lines: String = world.warnings().iter().map(|warning| format!("{warning}\n")).collect();
        text.put_text(capacity, length, &lines)
    })
}

/// Forgets the warnings so far.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_clear_warnings(world: PtrMut<DsWorld>) -> DsStatus {
    world.write(|world| {
        world.take_warnings();
        Ok(())
    })
}

/// The size of a world, and the cost of its last step.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsStatistics {
    /// Filled in by the library.
    pub header: DsHeader,
    /// The steps that it has taken.
    pub step_count: u64,
    /// Its bodies, disabled ones too.
    pub bodies: u32,
    /// Its colliders, disabled ones too.
    pub colliders: u32,
    /// Its joints, disabled and broken ones too.
    pub joints: u32,
    /// The bodies that were awake in the last step.
    pub awake_bodies: u32,
    /// The pairs of colliders that were near each other.
    pub pairs: u32,
    /// The areas of contact that were solved.
    pub contacts: u32,
    /// The groups of bodies that touch or are joined.
    pub islands: u32,
    /// The wall time of the step's stages together, in seconds.
    pub seconds: f32,
}
growable!(DsStatistics);

/// Reads the world's counts.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_statistics(world: Ptr<DsWorld>, statistics: PtrMut<DsStatistics>, size: usize) -> DsStatus {
    world.read(|world| {
        let last = world.statistics();
        let value = DsStatistics {
            header: DsHeader::default(),
            step_count: world.step_count(),
            bodies: world.body_count() as u32,
            colliders: world.collider_count() as u32,
            joints: world.joint_count() as u32,
            awake_bodies: last.awake_bodies as u32,
            pairs: last.pairs as u32,
            contacts: last.contacts as u32,
            islands: last.islands as u32,
            seconds: last.stages().map(|(_, seconds)| seconds).sum(),
        };
        statistics.store("statistics", size, value)
    })
}

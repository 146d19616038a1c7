//! Snapshots.

use std::ffi::c_void;

use drystone::Snapshot;

use crate::boundary::*;

/// A world at one moment, to go back to. You own it, and end it with `ds_snapshot_free`. It may outlive its world.
/// Many threads may read one at once, but none while it is being saved over.
pub struct DsSnapshot(Snapshot);

/// Saves everything in a world. Shapes and scenery are shared, not copied. You own the snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_snapshot(world: Ptr<DsWorld>, snapshot: PtrMut<PtrMut<DsSnapshot>>) -> DsStatus {
    snapshot.create("snapshot", || world.get("world")?.view(|world| Ok(DsSnapshot(world.snapshot()))))
}

/// Saves over an earlier snapshot and reuses its memory, for taking one in every frame.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_snapshot_into(world: Ptr<DsWorld>, snapshot: PtrMut<DsSnapshot>) -> DsStatus {
    world.read(|world| {
        snapshot.change("snapshot", |snapshot| {
            world.snapshot_into(&mut snapshot.0);
            Ok(())
        })
    })
}

/// Goes back to a snapshot, of this world or another. The same calls then give the same bits, handles and events.
/// Handles that were issued after the snapshot are void, and will be issued again.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_restore(world: PtrMut<DsWorld>, snapshot: Ptr<DsSnapshot>) -> DsStatus {
    world.overwrite(|world| snapshot.get("snapshot").map(|snapshot| world.restore(&snapshot.0)))
}

/// Frees a snapshot. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn ds_snapshot_free(snapshot: PtrMut<DsSnapshot>) -> DsStatus {
    snapshot.free("snapshot")
}

/// Writes a whole snapshot, shapes included, for a save file or a player who joins late.
#[unsafe(no_mangle)]
pub extern "C" fn ds_snapshot_to_bytes(
    snapshot: Ptr<DsSnapshot>,
    bytes: PtrMut<c_void>,
    capacity: usize,
    length: PtrMut<usize>,
) -> DsStatus {
    call(&mut || bytes.put_bytes(capacity, length, &snapshot.get("snapshot")?.0.to_bytes()))
}

/// Reads a snapshot from any source. It checks every value, and leaves out the solver's caches, so the world goes on
/// nearly and not exactly as the original does. You own the snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn ds_snapshot_from_bytes(
    bytes: Ptr<c_void>,
    length: usize,
    snapshot: PtrMut<PtrMut<DsSnapshot>>,
) -> DsStatus {
    snapshot.create("snapshot", || Ok(DsSnapshot(Snapshot::from_bytes(bytes.bytes("bytes", length)?)?)))
}

/// Reads a snapshot that the same release wrote and that nobody has tampered with. It keeps the solver's caches, so the
/// world goes on exactly as the original does. You own the snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn ds_snapshot_from_trusted_bytes(
    bytes: Ptr<c_void>,
    length: usize,
    snapshot: PtrMut<PtrMut<DsSnapshot>>,
) -> DsStatus {
    snapshot.create("snapshot", || Ok(DsSnapshot(Snapshot::from_trusted_bytes(bytes.bytes("bytes", length)?)?)))
}

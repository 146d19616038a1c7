//! Rollback, and snapshots as bytes.

use std::rc::Rc;

use drystone::{Level, Snapshot};

use crate::resources::{self, Resource};

calls! {
    World {
        "World.snapshot" => |world| world.snapshot();
        "World.snapshotInto" => |world, id: usize| {
            let Resource::Snapshot(mut snapshot) = resources::replace(id, Resource::Absent) else {
                panic!("a resource is of another kind");
            };
            world.snapshot_into(Rc::get_mut(&mut snapshot).expect("only a running call shares a snapshot"));
            drop(resources::replace(id, Resource::Snapshot(snapshot)))
        };
        "World.restore" => |world, snapshot: Rc<Snapshot>| world.restore(&snapshot);
        "new Level" => |world| Level::new(world);
    }
    Free {
        "Level.key" => |_, level: Level| level.key();
        "Snapshot.stepCount" => |_, snapshot: Rc<Snapshot>| snapshot.step_count();
        "Snapshot.stateHash" => |_, snapshot: Rc<Snapshot>| snapshot.state_hash();
        "Snapshot.syncHash" => |_, snapshot: Rc<Snapshot>| snapshot.sync_hash();
        "Snapshot.toBytes" => |_, snapshot: Rc<Snapshot>, level: Option<Level>| {
            level.map_or_else(|| snapshot.to_bytes(), |level| snapshot.to_bytes_without(&level))
        };
        "Snapshot.fromBytes" => |_, bytes: Vec<u8>, is_trusted: bool, level: Option<Level>| match (is_trusted, level) {
            (false, None) => Snapshot::from_bytes(&bytes)?,
            (true, None) => Snapshot::from_trusted_bytes(&bytes)?,
            (false, Some(level)) => Snapshot::from_bytes_with(&bytes, &level)?,
            (true, Some(level)) => Snapshot::from_trusted_bytes_with(&bytes, &level)?,
        };
    }
}

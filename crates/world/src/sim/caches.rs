//! The simulation as bytes that only the same build can read, which a snapshot's bytes call its caches.

use bytemuck::{Pod, Zeroable};
use drystone_broadphase::Activity;
use drystone_geom::Aabb;
use drystone_solver::{ByteReader, Damaged, PlainState, WORLD};
use glam::{Quat, Vec3};

use super::colliders::ColliderEntry;
use super::{BodyEntry, ColliderParams, Home, NextStep, Sim, WorldPose};

const ACTIVITIES: [Activity; 3] = [Activity::Static, Activity::Asleep, Activity::Awake];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StoredBody {
    position: [f64; 3],
    rotation: [f32; 4],
    local_center: Vec3,
    index: u32,
    slot: u32,
    first_collider: u32,
    first_joint: u32,
    unused: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StoredCollider {
    index: u32,
    from_center: Vec3,
    sizes: [f32; 4],
    links: [u32; 3],
    turned: u16,
    activity: u16,
    /// Its box now, and at the broad phase's last update.
    boxes: [[Vec3; 2]; 2],
}

impl Sim {
    /// All that it holds but its colliders' parameters and its events. Only the same build can read it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = |(entry, index): (&BodyEntry, u32)| {
            let &BodyEntry { home, local_center, first_joint } = entry;
            (!matches!(home, Home::Absent)).then(|| StoredBody {
                position: entry.static_pose().position.into(),
                rotation: entry.static_pose().rotation.to_array(),
                local_center,
                index,
                slot: entry.slot(),
                first_collider: self.first_collider(index),
                first_joint,
                unused: 0,
            })
        };
        let collider = |(entry, index): (&Option<ColliderEntry>, u32)| {
            let &ColliderEntry { params: _, from_center, turned, slot, reach, thickness, size, margin, previous, next } =
                entry.as_ref()?;
            let (activity, boxes) = self.broad_phase.history(index)?;
            Some(StoredCollider {
                index,
                from_center,
                sizes: [reach, thickness, size, margin],
                links: [slot, previous, next],
                turned: turned.into(),
                activity: activity as u16,
                boxes: boxes.map(|bounds| [bounds.min, bounds.max]),
            })
        };
        let mut bytes = Vec::new();
        let out = &mut |part: &[u8]| bytes.extend_from_slice(part);
        self.flat.write(out);
        self.bodies.iter().zip(0..).filter_map(body).collect::<Vec<_>>().write(out);
        self.colliders.iter().zip(0..).filter_map(collider).collect::<Vec<_>>().write(out);
        bytes
    }

    pub fn from_bytes(bytes: &[u8], params: impl Fn(u32) -> Option<ColliderParams>) -> Result<Self, Damaged> {
        let (mut sim, input) = (Self::default(), &mut ByteReader(bytes));
        let (mut bodies, mut colliders) = (Vec::<StoredBody>::new(), Vec::<StoredCollider>::new());
        sim.flat.read(input)?;
        bodies.read(input)?;
        colliders.read(input)?;
        for StoredBody { position, rotation, local_center, index, slot, first_collider, first_joint, .. } in bodies {
            let pose = WorldPose { position: position.into(), rotation: Quat::from_array(rotation) };
            let home = if slot == WORLD { Home::Static { pose, first_collider } } else { Home::Slot(slot) };
            sim.bodies.set(index as usize, BodyEntry { home, local_center, first_joint });
        }
        for StoredCollider { index, from_center, sizes, links, turned, activity, boxes } in colliders {
            let ([reach, thickness, size, margin], [slot, previous, next], turned) = (sizes, links, turned != 0);
            let (params, &activity) = params(index).zip(ACTIVITIES.get(usize::from(activity))).ok_or(Damaged)?;
            sim.broad_phase.insert_with_history(
                index,
                activity,
                boxes.map(|[min, max]| Aabb::new(min, max)),
                params.filter,
            );
            let entry =
                ColliderEntry { params, from_center, turned, slot, reach, thickness, size, margin, previous, next };
            sim.colliders.set(index as usize, Some(entry));
        }
        if input.0.is_empty() { Ok(sim) } else { Err(Damaged) }
    }

    /// What has been asked of a body for the next step, if anything.
    pub fn next_step(&self, body: u32) -> Option<NextStep> {
        let slot = self.slot(body);
        if slot == WORLD || self.motion().is_dynamic(slot) {
            let (force, torque) = self.motion().force(slot);
            return (force != Vec3::ZERO || torque != Vec3::ZERO).then_some(NextStep { force, torque, target: None });
        }
        self.target(body).map(|pose| NextStep { force: Vec3::ZERO, torque: Vec3::ZERO, target: Some(pose) })
    }
}

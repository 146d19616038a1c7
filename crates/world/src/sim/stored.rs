//! The simulation as bytes, and what a simulation that is made afresh needs to go on from this one.

use bytemuck::{Pod, Zeroable};
use drystone_broadphase::Activity;
use drystone_geom::Aabb;
use drystone_solver::{ByteReader, Damaged, Flat, WORLD};
use glam::{Quat, Vec3};

use super::bodies::{BodyEntry, origin_pose};
use super::colliders::ColliderEntry;
use super::pairs::TOUCHING;
use super::touches::HeldTouch;
use super::{ColliderParams, NextStep, Sim, Touch, WorldPose};

const ACTIVITIES: [Activity; 3] = [Activity::Static, Activity::Asleep, Activity::Awake];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StoredBody {
    position: [f64; 3],
    rotation: [f32; 4],
    local_center: Vec3,
    links: [u32; 3],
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
        let body = |&BodyEntry { pose, local_center, slot, first_collider, first_joint }: &BodyEntry| StoredBody {
            position: pose.position.into(),
            rotation: pose.rotation.to_array(),
            local_center,
            links: [slot, first_collider, first_joint],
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
        self.live.write(out);
        self.bodies.iter().map(body).collect::<Vec<_>>().write(out);
        self.colliders.iter().zip(0..).filter_map(collider).collect::<Vec<_>>().write(out);
        bytes
    }

    pub fn from_bytes(bytes: &[u8], params: impl Fn(u32) -> Option<ColliderParams>) -> Result<Self, Damaged> {
        let (mut sim, input) = (Self::default(), &mut ByteReader(bytes));
        let (mut bodies, mut colliders) = (Vec::<StoredBody>::new(), Vec::<StoredCollider>::new());
        sim.live.read(input)?;
        bodies.read(input)?;
        colliders.read(input)?;
        for StoredBody { position, rotation, local_center, links: [slot, first_collider, first_joint] } in bodies {
            let pose = WorldPose { position: position.into(), rotation: Quat::from_array(rotation) };
            sim.bodies.push(BodyEntry { pose, local_center, slot, first_collider, first_joint });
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
        let BodyEntry { slot, local_center, .. } = self.bodies[body as usize];
        if slot == WORLD || self.motion().is_dynamic(slot) {
            let (force, torque) = self.motion().force(slot);
            return (force != Vec3::ZERO || torque != Vec3::ZERO).then_some(NextStep { force, torque, target: None });
        }
        let target = self.live.targets.iter().rfind(|target| target.slot == slot);
        let target = target.map(|target| origin_pose(target.center, target.rotation, local_center));
        // One that has reached its target is to stay there.
        let target = target.or(self.live.arrived.contains(slot).then(|| self.pose(body)));
        target.is_some().then_some(NextStep { force: Vec3::ZERO, torque: Vec3::ZERO, target })
    }

    /// The contacts, and the overlaps of sensors, whose begin has been reported and whose end has not.
    pub fn reported_touches(&self) -> [Vec<Touch>; 2] {
        let touching = self.live.pairs.records.iter().filter(|pair| pair.flags & TOUCHING != 0).map(HeldTouch::of);
        let mut touches = [Vec::new(), Vec::new()];
        for held in touching.chain(self.live.held.iter().copied()) {
            touches[usize::from(held.sensor != 0)].push(held.touch);
        }
        touches
    }

    /// Takes over another simulation's reported touches, so that each goes on unbroken or gets its end.
    pub fn hold_reported_touches(&mut self, touches: &[Vec<Touch>; 2]) {
        for (touches, sensor) in touches.iter().zip(0..) {
            self.live.held.extend(touches.iter().map(|&touch| HeldTouch { touch, sensor }));
        }
        self.live.held_changed = 1;
    }
}

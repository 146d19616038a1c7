//! The simulation as bytes that only the same build can read, which a snapshot's bytes call its caches.

use bytemuck::{Pod, Zeroable};
use drystone_broadphase::Activity;
use drystone_geom::Aabb;
use drystone_geom::simd::Cpu;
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

/// A collider that is fast in the broad phase.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StoredTravel {
    collider: u32,
    travel: Vec3,
}

/// Where a body or a collider of the reader's scenery is to come from, as a byte.
mod source {
    /// It is stored, or it is gone.
    pub const BYTES: u8 = 0;
    pub const SCENERY: u8 = 1;
    /// The same, for a collider that the broad phase has yet to find pairs for.
    pub const SCENERY_JUST_ADDED: u8 = 2;
}

impl StoredCollider {
    /// As it is before the broad phase has seen it.
    fn just_added(self) -> Self {
        Self { boxes: [self.boxes[0], [Vec3::NAN; 2]], ..self }
    }
}

fn have_same_bits<T: Pod>(ours: &T, theirs: Option<T>) -> bool {
    theirs.is_some_and(|theirs| bytemuck::bytes_of(ours) == bytemuck::bytes_of(&theirs))
}

impl Sim {
    fn stored_body(&self, index: u32) -> Option<StoredBody> {
        let entry @ &BodyEntry { home, local_center, first_joint } = self.bodies.get(index as usize)?;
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
    }

    fn stored_collider(&self, index: u32) -> Option<StoredCollider> {
        let &ColliderEntry { params: _, from_center, turned, slot, reach, thickness, size, margin, previous, next } =
            self.colliders.get(index as usize)?.as_ref()?;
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
    }

    /// Leaves a simulation of static bodies as a step would, ready to be the `scenery` of the calls below.
    pub fn settle_scenery(&mut self) {
        self.broad_phase.update(Cpu::default(), &mut Vec::new());
        self.prepare();
    }

    /// All that it holds but its colliders' parameters and its events. Only the same build can read it.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_bytes_without(&Self::default(), |_| false)
    }

    /// The same, without what `scenery` has too. `is_unchanged` tells the bodies whose records the two have in common.
    pub fn to_bytes_without(&self, scenery: &Self, is_unchanged: impl Fn(u32) -> bool) -> Vec<u8> {
        let mut body_sources = vec![source::BYTES; scenery.bodies.len()];
        let mut bodies: Vec<_> = (0..self.bodies.len() as u32).filter_map(|body| self.stored_body(body)).collect();
        bodies.retain(|body| {
            let is_shared = is_unchanged(body.index) && have_same_bits(body, scenery.stored_body(body.index));
            if is_shared {
                body_sources[body.index as usize] = source::SCENERY;
            }
            !is_shared
        });
        let (mut collider_sources, mut colliders) = (vec![source::BYTES; scenery.colliders.len()], Vec::new());
        for ours in (0..self.colliders.len() as u32).filter_map(|collider| self.stored_collider(collider)) {
            let theirs =
                is_unchanged(self.entry(ours.index).body()).then(|| scenery.stored_collider(ours.index)).flatten();
            if have_same_bits(&ours, theirs) {
                collider_sources[ours.index as usize] = source::SCENERY;
            } else if have_same_bits(&ours, theirs.map(StoredCollider::just_added)) {
                collider_sources[ours.index as usize] = source::SCENERY_JUST_ADDED;
            } else {
                colliders.push(ours);
            }
        }
        let travels = colliders
            .iter()
            .map(|stored| StoredTravel { collider: stored.index, travel: self.broad_phase.travel(stored.index) });
        let travels: Vec<_> = travels.filter(|stored| stored.travel != Vec3::ZERO).collect();
        let mut bytes = Vec::new();
        let out = &mut |part: &[u8]| bytes.extend_from_slice(part);
        self.flat.write(out);
        bodies.write(out);
        colliders.write(out);
        body_sources.write(out);
        collider_sources.write(out);
        travels.write(out);
        bytes
    }

    /// `scenery` is what the bytes were written without.
    pub fn from_bytes(
        bytes: &[u8],
        scenery: Self,
        params: impl Fn(u32) -> Option<ColliderParams>,
    ) -> Result<Self, Damaged> {
        let (mut sim, input) = (scenery, &mut ByteReader(bytes));
        let (mut bodies, mut colliders) = (Vec::<StoredBody>::new(), Vec::<StoredCollider>::new());
        let (mut body_sources, mut collider_sources) = (Vec::<u8>::new(), Vec::<u8>::new());
        sim.flat.read(input)?;
        bodies.read(input)?;
        colliders.read(input)?;
        body_sources.read(input)?;
        collider_sources.read(input)?;
        if (body_sources.len(), collider_sources.len()) != (sim.bodies.len(), sim.colliders.len()) {
            return Err(Damaged);
        }
        for (body, _) in body_sources.into_iter().enumerate().filter(|&(_, from)| from == source::BYTES) {
            sim.bodies[body] = BodyEntry::default();
        }
        for (collider, from) in (0..).zip(collider_sources).filter(|&(_, from)| from != source::SCENERY) {
            if from == source::SCENERY_JUST_ADDED {
                colliders.push(sim.stored_collider(collider).ok_or(Damaged)?.just_added());
            }
            sim.broad_phase.remove(collider);
            sim.colliders[collider as usize] = None;
        }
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
        let mut travels = Vec::<StoredTravel>::new();
        travels.read(input)?;
        for StoredTravel { collider, travel } in travels {
            sim.broad_phase.set_swept_bounds(collider, sim.broad_phase.bounds(collider), travel);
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

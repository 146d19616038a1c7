//! From a world's state to its records.
//!
//! Each pattern names every field, so that a new one does not compile until it is saved or left out here. What is left
//! out is worked out again by [`load`](super::load).

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use serde::Serialize;

use super::level::{LeftOut, LevelShape};
use super::records::{Records, SavedBody, SavedCollider, SavedHulls, SavedJoint, SavedShape, Section};
use crate::body::{BodyRecord, Extras};
use crate::collider::ColliderRecord;
use crate::joint::JointRecord;
use crate::state::State;
use crate::{BodyKind, BodyRef, JointRef, Settings};

/// Numbers what records share. Equal things get one number, so that equal worlds give equal bytes however their
/// memory is shared.
struct Interner<T> {
    by_address: BTreeMap<usize, u32>,
    by_content: BTreeMap<T, u32>,
}

impl<T: Ord> Interner<T> {
    fn new() -> Self {
        Self { by_address: BTreeMap::new(), by_content: BTreeMap::new() }
    }

    fn index(&mut self, address: usize, content: impl FnOnce() -> T) -> u32 {
        let next = self.by_content.len() as u32;
        *self.by_address.entry(address).or_insert_with(|| *self.by_content.entry(content()).or_insert(next))
    }

    fn into_list(self) -> Vec<T> {
        let mut numbered: Vec<_> = self.by_content.into_iter().collect();
        numbered.sort_unstable_by_key(|(_, index)| *index);
        numbered.into_iter().map(|(content, _)| content).collect()
    }
}

impl Interner<String> {
    fn setup(&mut self, setup: &Arc<impl Serialize>) -> u32 {
        self.index(Arc::as_ptr(setup).addr(), || to_json(&**setup))
    }
}

pub(crate) fn to_json(desc: &impl Serialize) -> String {
    drystone_shapes::json::to_string(desc, drystone_shapes::json::Layout::Compact)
        .expect("a checked descriptor can be written")
}

pub(super) fn records(state: &State, left_out: &LeftOut<'_>) -> Records {
    let State { settings, clock, bodies: _, colliders: _, joints: _, systems, sim, pending } = state;
    let (colliders, shapes) = colliders(state, left_out);
    let mut records = Records {
        // The SIMD ceiling belongs to the machine, and not to the world.
        settings: to_json(&Settings { simd: Default::default(), ..*settings }),
        clock: *clock,
        bodies: bodies(state, left_out),
        shapes,
        colliders,
        joints: joints(state),
        events: pending.clone(),
        touches: sim.reported_touches(),
        systems: Default::default(),
    };
    records.systems.copy_from(systems);
    if left_out.level().is_some() {
        records.systems.leave_out_scenery(&|body| left_out.contains(body));
    }
    records
}

fn bodies(state: &State, left_out: &LeftOut<'_>) -> Section<SavedBody> {
    let mut setups = Interner::new();
    let slots = state.bodies.save(|slot, body| {
        let BodyRecord { setup, colliders, scale, mass: _, user_data, extras: _ } = body;
        let Extras { name, joints: _, excluded, disabled_motion } = body.extras();
        (!left_out.contains(slot)).then(|| SavedBody {
            setup: setups.setup(setup),
            colliders: colliders.clone(),
            pose: state.body_pose(slot),
            velocity: (setup.kind != BodyKind::Static).then(|| state.body_velocity(slot).into()),
            scale: Some(*scale).filter(|&scale| scale != Vec3::ONE),
            name: name.clone(),
            user_data: *user_data,
            excluded: excluded.range(..slot).copied().collect(),
            disabled: disabled_motion.is_some(),
            asleep: BodyRef::new(state, slot).is_asleep(),
            next_step: body.is_enabled().then(|| state.sim.next_step(slot)).flatten().map(Box::new),
        })
    });
    Section { setups: setups.into_list(), slots }
}

fn colliders(state: &State, left_out: &LeftOut<'_>) -> (Section<SavedCollider>, Vec<SavedShape>) {
    let (mut setups, mut shapes) = (Interner::new(), Interner::new());
    let slots = state.colliders.save(|slot, ColliderRecord { body, setup, shape, fitted }| {
        let saved_shape = || {
            let from_level = left_out.level().and_then(|level| LevelShape::new(level, slot, shape));
            let desc =
                from_level.is_none().then(|| shape.desc().to_json().expect("a built shape's descriptor is valid"));
            SavedShape {
                desc: desc.unwrap_or_default(),
                from_level,
                hulls: SavedHulls::of(shape),
                part_keys: shape.part_keys(),
            }
        };
        (!left_out.contains(*body)).then(|| SavedCollider {
            setup: setups.setup(setup),
            shape: shapes.index(shape.address(), saved_shape),
            part_keys: fitted.part_keys(),
        })
    });
    (Section { setups: setups.into_list(), slots }, shapes.into_list())
}

fn joints(state: &State) -> Section<SavedJoint> {
    let mut setups = Interner::new();
    let slots = state.joints.save(|slot, &JointRecord { ref setup, bodies, frames }| {
        Some(SavedJoint {
            setup: setups.setup(setup),
            bodies,
            frames,
            hinge_angle: JointRef { state, slot }.wound_angle(),
        })
    });
    Section { setups: setups.into_list(), slots }
}

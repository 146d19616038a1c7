//! The keys by which static bodies are known to be the same. They are part of the format, so they are made only from what
//! is stable from release to release: a descriptor's JSON, a shape's key and the bits of numbers.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use smallvec::SmallVec;

use super::shapes::key_of;
use crate::BodyKind;
use crate::body::BodyRecord;
use crate::collider::ColliderRecord;
use crate::format::snapshot::save::to_json;
use crate::format::snapshot::sections::{checksum, checksum_of_words};
use crate::state::State;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct BodyKey {
    /// Of its slot, its record, its colliders' records and what the systems hold about it.
    pub stored: u64,
    /// Of the keys of its compounds' parts, which a later release may number in another way.
    pub cached: u64,
}

/// The keys of the setups that records share, by their addresses.
#[derive(Default)]
pub(super) struct SetupKeys(BTreeMap<usize, u64>);

impl SetupKeys {
    fn get(&mut self, setup: &Arc<impl Serialize>, known: &Self) -> u64 {
        let address = Arc::as_ptr(setup).addr();
        let work_out = || *self.0.entry(address).or_insert_with(|| key_of_text(&to_json(&**setup)));
        known.0.get(&address).copied().unwrap_or_else(work_out)
    }
}

fn key_of_text(text: &str) -> u64 {
    u64::from_le_bytes(checksum(text.as_bytes()))
}

impl BodyKey {
    /// Only an enabled static body has one. Setups are looked up in `known`, and those that it lacks are added to `setups`.
    pub fn new(state: &State, body: u32, setups: &mut SetupKeys, known: &SetupKeys) -> Option<Self> {
        // The patterns name every field, so that a new one cannot be forgotten.
        let record @ BodyRecord { setup, colliders, scale, mass: _, user_data, extras: _ } = &state.bodies[body];
        if setup.kind != BodyKind::Static || !record.is_enabled() {
            return None;
        }
        let (pose, name) = (state.body_pose(body), record.name().map_or(0, key_of_text));
        let mut stored = SmallVec::<[u64; 32]>::from_slice(&[body.into(), setups.get(setup, known), name, *user_data]);
        stored.extend(pose.position.to_array().map(f64::to_bits));
        stored.extend(pose.rotation.to_array().iter().chain(&scale.to_array()).map(|part| part.to_bits().into()));
        stored.push(colliders.len() as u64);
        let mut cached = Vec::new();
        for &collider in colliders {
            let ColliderRecord { body: _, setup, shape, fitted } = &state.colliders[collider];
            stored.extend([collider.into(), setups.get(setup, known), key_of(shape)]);
            cached.extend(shape.part_keys().into_iter().chain(fitted.part_keys()).map(u64::from));
        }
        state.systems.describe_scenery(body, &mut |word| stored.push(word));
        Some(Self { stored: checksum_of_words(&stored), cached: checksum_of_words(&cached) })
    }
}

//! The hash of a whole world.

use std::collections::BTreeMap;
use std::sync::Arc;

use drystone_shapes::Shape;

use super::{StateHash, StateHasher};
use crate::World;
use crate::body::BodyRecord;
use crate::collider::ColliderRecord;
use crate::joint::JointRecord;
use crate::state::State;

/// The hashes of what many records share, found again by address.
#[derive(Default)]
struct SharedHashes(BTreeMap<usize, u64>);

impl SharedHashes {
    fn setup(&mut self, setup: &Arc<impl StateHash>) -> u64 {
        *self.0.entry(Arc::as_ptr(setup).addr()).or_insert_with(|| StateHasher::of(&**setup))
    }

    fn shape(&mut self, shape: &Shape) -> u64 {
        *self.0.entry(shape.address()).or_insert_with(|| shape.desc().key())
    }
}

impl World {
    /// A hash of all that affects later steps, for finding out whether two worlds are still in step. It is the same
    /// for any thread count, SIMD level and platform, but may change from release to release.
    ///
    /// It leaves out the names and user data of bodies, colliders and joints, and reads the whole world.
    pub fn state_hash(&self) -> u64 {
        // Each pattern names every field, so that a new one does not compile until it is hashed or left out here.
        // What is left out is a label, or follows from the rest.
        let State { settings, clock, bodies, colliders, joints, systems, sim, pending: _ } = &self.state;
        let (mut hasher, mut shared) = (StateHasher::default(), SharedHashes::default());
        settings.hash_state(&mut hasher);
        clock.hash_state(&mut hasher);
        bodies.hash_with(&mut hasher, |body, hasher| {
            let BodyRecord { setup, colliders, scale, mass: _, user_data: _, extras: _ } = body;
            hasher.word(shared.setup(setup));
            colliders.hash_state(hasher);
            scale.hash_state(hasher);
            body.extras().hash_state(hasher);
        });
        colliders.hash_with(&mut hasher, |ColliderRecord { body: _, setup, shape, fitted: _ }, hasher| {
            [shared.setup(setup), shared.shape(shape)].hash_state(hasher);
        });
        joints.hash_with(&mut hasher, |JointRecord { setup, bodies, frames }, hasher| {
            hasher.word(shared.setup(setup));
            bodies.hash_state(hasher);
            frames.hash_state(hasher);
        });
        systems.hash_state(&mut hasher);
        sim.hash_into(&mut |bytes| hasher.bytes(bytes));
        hasher.finish()
    }
}

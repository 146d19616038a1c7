//! The hashes of a whole world.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{StateHash, StateHasher};
use crate::body::BodyRecord;
use crate::collider::ColliderRecord;
use crate::joint::JointRecord;
use crate::state::State;
use crate::{Snapshot, World};

/// The hashes of what many records share, found again by address.
#[derive(Default)]
struct SharedHashes(BTreeMap<usize, u64>);

impl SharedHashes {
    fn setup(&mut self, setup: &Arc<impl StateHash>) -> u64 {
        *self.0.entry(Arc::as_ptr(setup).addr()).or_insert_with(|| StateHasher::of(&**setup))
    }
}

impl World {
    /// A hash of all that affects later steps, for finding out whether two worlds are still in step. It is the same
    /// for any thread count, SIMD level and platform, but may change from release to release.
    ///
    /// It leaves out the names and user data of bodies, colliders and joints, and reads all that can move, asleep or not.
    /// To compare in every frame, use [`sync_hash`](Self::sync_hash).
    pub fn state_hash(&self) -> u64 {
        self.state.state_hash()
    }

    /// A hash for players to compare in every frame, whose cost follows what is awake and what has been edited since
    /// the last call. Only the first call reads the whole world.
    ///
    /// It is [`state_hash`](Self::state_hash) without the solver's caches, such as the forces in contacts. A difference
    /// in those shows as soon as it changes a body's motion.
    ///
    /// ```
    /// use drystone::prelude::*;
    ///
    /// let mut ours = World::new();
    /// let ball = ours.add_body(BodyDesc::dynamic(Shape::sphere(0.5)?))?;
    /// let mut theirs = ours.clone();
    /// assert_eq!(ours.sync_hash(), theirs.sync_hash());
    /// theirs.body_mut(ball)?.set_velocity([1e-9, 0.0, 0.0])?;
    /// assert_ne!(ours.sync_hash(), theirs.sync_hash());
    /// # Ok::<(), drystone::Error>(())
    /// ```
    pub fn sync_hash(&self) -> u64 {
        self.state.sync_hash()
    }
}

impl Snapshot {
    /// The [`state_hash`](World::state_hash) that the world had.
    pub fn state_hash(&self) -> u64 {
        self.state.state_hash()
    }

    /// The [`sync_hash`](World::sync_hash) that the world had.
    pub fn sync_hash(&self) -> u64 {
        self.state.sync_hash()
    }
}

impl State {
    fn state_hash(&self) -> u64 {
        let mut hasher = self.hash_records();
        self.sim.hash_all(&mut hasher);
        hasher.finish()
    }

    fn sync_hash(&self) -> u64 {
        let mut hasher = self.hash_records();
        self.sim.hash_motion(&mut hasher);
        hasher.finish()
    }

    fn hash_records(&self) -> StateHasher {
        // Each pattern names every field, so that a new one does not compile until it is hashed or left out here.
        // What is left out is a label, or follows from the rest.
        let Self { settings, clock, bodies, colliders, joints, systems, sim: _, pending: _ } = self;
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
            [shared.setup(setup), shape.key()].hash_state(hasher);
            shape.mesh_strategy().hash_state(hasher);
        });
        joints.hash_with(&mut hasher, |JointRecord { setup, bodies, frames }, hasher| {
            hasher.word(shared.setup(setup));
            bodies.hash_state(hasher);
            frames.hash_state(hasher);
        });
        systems.hash_state(&mut hasher);
        hasher
    }
}

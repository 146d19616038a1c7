//! Hashing the state that the world has no record of.

use drystone_solver::PlainState;

use super::{Home, NONE, Sim};
use crate::hash::{StateHash, StateHasher};

/// The exclusive or of the hashes of the sleepers' poses, which is kept up as they come and go (Zobrist hashing). It
/// stays right because whatever moves a body wakes it first.
#[derive(Default, PlainState)]
pub(super) struct SleepersHash {
    low: u32,
    high: u32,
}

impl SleepersHash {
    fn get(&self) -> u64 {
        u64::from(self.high) << 32 | u64::from(self.low)
    }
}

impl Sim {
    /// Must be called when a slot's body becomes a sleeper, and when it stops being one.
    pub(super) fn toggle_in_sleepers_hash(&mut self, slot: u32) {
        let hash = self.flat.sleepers_hash.get() ^ self.hash_pose(slot).finish();
        self.flat.sleepers_hash = SleepersHash { low: hash as u32, high: (hash >> 32) as u32 };
    }

    #[inline]
    fn hash_pose(&self, slot: u32) -> StateHasher {
        let mut hasher = StateHasher::default();
        self.flat.moving_bodies[slot as usize].body.hash_state(&mut hasher);
        self.motion().center(slot).hash_state(&mut hasher);
        self.motion().rotation(slot).hash_state(&mut hasher);
        hasher
    }

    fn hash_static_poses(&self, hasher: &mut StateHasher) {
        hasher.word(self.bodies.merkle_hash(|entry| match &entry.home {
            Home::Static { pose, .. } => StateHasher::of(pose),
            _ => 0,
        }));
    }

    /// All of it, caches included.
    pub fn hash_all(&self, hasher: &mut StateHasher) {
        debug_assert_eq!(self.flat.sleepers_hash.get(), self.hash_sleepers_afresh(), "a body has moved in its sleep");
        self.flat.write(&mut |bytes| hasher.bytes(bytes));
        self.hash_static_poses(hasher);
    }

    fn hash_sleepers_afresh(&self) -> u64 {
        let slots = self.flat.moving_bodies.iter().zip(0..).skip(1);
        let sleepers = slots.filter(|&(mover, slot)| mover.body != NONE && !self.motion().awake().contains(slot));
        sleepers.fold(0, |hash, (_, slot)| hash ^ self.hash_pose(slot).finish())
    }

    /// Every body's pose and velocity, and what is asked of it for the next step. It reads only the awake ones.
    pub fn hash_motion(&self, hasher: &mut StateHasher) {
        self.motion().awake().for_each(|slot| {
            let (mut own, (linear, angular), (force, torque)) =
                (self.hash_pose(slot), self.motion().velocity(slot), self.motion().force(slot));
            [linear, angular, force, torque].hash_state(&mut own);
            hasher.word(own.finish());
        });
        self.flat.targets.write(&mut |bytes| hasher.bytes(bytes));
        hasher.word(self.flat.sleepers_hash.get());
        self.hash_static_poses(hasher);
    }
}

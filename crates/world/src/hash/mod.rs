//! Hashing a world's state, with the same result on every platform.
//!
//! Nothing that is stored depends on this module, so it may change in any release.

mod world;

use std::collections::BTreeSet;
use std::sync::Arc;

pub(crate) use drystone_derive::StateHash;
use drystone_geom::MassProperties;
use drystone_geom::cow_vec::CowVec;
use drystone_shapes::{DynamicMeshStrategy, SubShape};
use glam::{DVec3, Mat3, Quat, Vec2, Vec3};
use smallvec::SmallVec;

/// Like [`std::hash::Hash`], but floats count by their bits, and no word size or byte order shows.
///
/// Derive it, and mark with `#[state_hash(skip)]` the fields that have no effect on later steps, such as names.
pub(crate) trait StateHash {
    fn hash_state(&self, hasher: &mut StateHasher);
}

/// Each word changes the state one to one, so a change to a single word always shows. It is not cryptographic.
#[derive(Default)]
pub(crate) struct StateHasher(u64);

impl StateHasher {
    pub fn of(value: &impl StateHash) -> u64 {
        let mut hasher = Self::default();
        value.hash_state(&mut hasher);
        hasher.finish()
    }

    #[inline]
    pub fn word(&mut self, word: u64) {
        let mixed = (self.0 ^ word).wrapping_add(0x2545_F491_4F6C_DD1D).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        self.0 = mixed ^ (mixed >> 29);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        // Four chains of multiplications do not wait for one another.
        let (blocks, rest) = bytes.as_chunks::<32>();
        if !blocks.is_empty() {
            let mut lanes = [0, 1, 2, 3].map(Self);
            for block in blocks {
                lanes.iter_mut().zip(block.as_chunks().0).for_each(|(lane, &word)| lane.word(u64::from_le_bytes(word)));
            }
            lanes.iter().for_each(|lane| self.word(lane.0));
        }
        let (words, rest) = rest.as_chunks();
        words.iter().for_each(|&word| self.word(u64::from_le_bytes(word)));
        self.list(rest);
    }

    /// The count follows the items, so that two lists in a row cannot trade one unnoticed.
    #[inline]
    pub fn list<T: StateHash>(&mut self, items: impl IntoIterator<Item = T>) {
        let mut count = 0;
        for item in items {
            item.hash_state(self);
            count += 1;
        }
        self.word(count);
    }

    pub fn finish(mut self) -> u64 {
        self.word(0);
        self.0
    }
}

impl StateHash for u64 {
    #[inline]
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.word(*self);
    }
}

/// Implements [`StateHash`] for other crates' types. Each line gives what to hash in a value's place.
macro_rules! hash_as {
    ($($type:ty: $value:pat => $hashed:expr;)*) => {$(
        impl StateHash for $type {
            #[inline]
            fn hash_state(&self, hasher: &mut StateHasher) {
                let $value = *self;
                $hashed.hash_state(hasher);
            }
        }
    )*};
}

hash_as! {
    bool: flag => u64::from(flag);
    u8: number => u64::from(number);
    u32: number => u64::from(number);
    i32: number => number as u64;
    usize: number => number as u64;
    f32: number => number.to_bits();
    f64: number => number.to_bits();
    Vec2: vector => vector.to_array();
    Vec3: vector => vector.to_array();
    DVec3: vector => vector.to_array();
    Quat: rotation => rotation.to_array();
    Mat3: matrix => matrix.to_cols_array();
    DynamicMeshStrategy: strategy => strategy as u64;
    SubShape: part => [part.index as u64, part.user_data.into()];
}

/// Implements [`StateHash`] for containers of `T`.
macro_rules! hash_as_list {
    ($($type:ty),*) => {$(
        impl<T: StateHash> StateHash for $type {
            #[inline]
            fn hash_state(&self, hasher: &mut StateHasher) {
                hasher.list(self.iter());
            }
        }
    )*};
}

hash_as_list!(Option<T>, Vec<T>, BTreeSet<T>);

/// It costs what has been written since the last time.
impl<T: StateHash> StateHash for CowVec<T> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        self.len().hash_state(hasher);
        hasher.word(self.merkle_hash(StateHasher::of));
    }
}

impl<A: smallvec::Array<Item: StateHash>> StateHash for SmallVec<A> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.list(self);
    }
}

impl<T: StateHash, const N: usize> StateHash for [T; N] {
    #[inline]
    fn hash_state(&self, hasher: &mut StateHasher) {
        self.iter().for_each(|item| item.hash_state(hasher));
    }
}

impl<T: StateHash> StateHash for &T {
    #[inline]
    fn hash_state(&self, hasher: &mut StateHasher) {
        T::hash_state(self, hasher);
    }
}

impl<T: StateHash> StateHash for Box<T> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        T::hash_state(self, hasher);
    }
}

impl<T: StateHash> StateHash for Arc<T> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        T::hash_state(self, hasher);
    }
}

impl StateHash for MassProperties {
    fn hash_state(&self, hasher: &mut StateHasher) {
        let Self { mass, center, inertia } = self;
        mass.hash_state(hasher);
        center.hash_state(hasher);
        inertia.hash_state(hasher);
    }
}

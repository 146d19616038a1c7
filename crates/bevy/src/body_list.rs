//! Bodies' states on their way from the engine to Bevy.
//!
//! They are read in the engine's order, and given out in that of their entities, which is roughly the order of Bevy's
//! tables. So on both sides the processor can fetch memory ahead.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use drystone::{BodyKind, BodyRef, Pose};

use crate::convert::ToBevy;
use crate::placement::LocalPose;

/// It fills one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct BodyState {
    pub entity: Entity,
    position: Vec3,
    rotation: [f32; 4],
    /// Linear and angular. A static body has none.
    pub velocities: Option<[Vec3; 2]>,
}

impl BodyState {
    /// In the world.
    #[inline]
    pub fn pose(&self) -> LocalPose {
        LocalPose { translation: self.position, rotation: Quat::from_array(self.rotation) }
    }
}

#[derive(Default)]
pub(crate) struct BodyList {
    states: Vec<BodyState>,
    /// One bit for each entity's index.
    bits: Vec<u64>,
    /// By that index, the place in `states`. Only those whose bits are set mean anything.
    places: Vec<u32>,
    /// Memory for the states in order.
    sorted: Vec<BodyState>,
}

impl BodyList {
    /// Adds the body of an entity that is not listed yet.
    #[inline]
    pub fn push(&mut self, entity: Entity, body: BodyRef) {
        let index = entity.index_u32() as usize;
        if self.places.len() <= index {
            self.bits.resize(index / 64 + 1, 0);
            self.places.resize(self.bits.len() * 64, 0);
        }
        self.bits[index / 64] |= 1 << (index % 64);
        self.places[index] = self.states.len() as u32;
        let Pose { position, rotation } = body.pose();

        let velocities =
            (body.kind() != BodyKind::Static).then(|| [body.velocity().to_bevy(), body.angular_velocity().to_bevy()]);
        self.states.push(BodyState { entity, position: position.to_bevy(), rotation: rotation.to_array(), velocities });
    }

    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        let index = entity.index_u32() as usize;
        self.bits.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    /// They are gathered first, in a loop so short that its cache misses overlap.
    pub fn in_order(&mut self) -> impl Iterator<Item = &BodyState> {
        self.sorted.clear();
        for (mut word, places) in self.bits.iter().copied().zip(self.places.chunks(64)) {
            while word != 0 {
                self.sorted.push(self.states[places[word.trailing_zeros() as usize] as usize]);
                word &= word - 1;
            }
        }
        self.sorted.iter()
    }

    pub fn clear(&mut self) {
        self.states.clear();
        self.bits.fill(0);
    }
}

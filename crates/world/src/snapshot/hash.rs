//! A hash of a world's state that is the same on every platform.

use std::collections::BTreeMap;
use std::sync::Arc;

use drystone_shapes::Shape;

use super::codec::{Hasher, Sink, Stored};
use crate::World;
use crate::handle::Handle;
use crate::state::Slots;

/// The hashes of what many records share, found again by address.
#[derive(Default)]
struct Known(BTreeMap<usize, u64>);

impl Known {
    fn setup(&mut self, setup: &Arc<impl Stored>) -> u64 {
        *self.0.entry(Arc::as_ptr(setup).addr()).or_insert_with(|| Hasher::of(&**setup))
    }

    fn shape(&mut self, shape: &Shape) -> u64 {
        *self.0.entry(shape.address()).or_insert_with(|| shape.desc().key())
    }
}

/// Writes what decides the handles to come, and then each record.
pub(super) fn write_slots<H: Handle, T: Clone, S: Sink>(
    slots: &Slots<H, T>,
    out: &mut S,
    mut write: impl FnMut(u32, &T, &mut S),
) {
    slots.free_slots().collect::<Vec<_>>().write(out);
    slots.generations().count().write(out);
    for (generation, slot) in slots.generations().zip(0..) {
        generation.write(out);
        slots.get(slot).is_some().write(out);
        slots.get(slot).into_iter().for_each(|record| write(slot, record, out));
    }
}

impl World {
    /// A hash of all that affects later steps, for finding out whether two worlds are still in step. It is the same
    /// for any thread count, SIMD level and platform, but may change from release to release.
    ///
    /// It leaves out the names and user data of bodies, colliders and joints, and reads the whole world.
    pub fn state_hash(&self) -> u64 {
        let (state, mut hasher, mut known) = (&self.state, Hasher::default(), Known::default());
        state.settings.write(&mut hasher);
        state.clock.write(&mut hasher);
        write_slots(&state.bodies, &mut hasher, |_, body, hasher| {
            hasher.word(known.setup(&body.setup));
            body.colliders.write(hasher);
            body.scale.write(hasher);
            body.parked().copied().write(hasher);
            body.excluded().for_each(|other| other.write(hasher));
        });
        write_slots(&state.colliders, &mut hasher, |_, collider, hasher| {
            hasher.word(known.setup(&collider.setup));
            hasher.word(known.shape(&collider.shape));
        });
        write_slots(&state.joints, &mut hasher, |_, joint, hasher| {
            hasher.word(known.setup(&joint.setup));
            joint.bodies.write(hasher);
            joint.frames.write(hasher);
        });
        write_slots(&state.instances.sets, &mut hasher, |_, set, hasher| {
            set.frame.write(hasher);
            set.members.iter().for_each(|member| member.write(hasher));
        });
        state.characters.write(&mut hasher);
        state.sim.hash_into(&mut |bytes| hasher.bytes(bytes));
        hasher.finish()
    }
}

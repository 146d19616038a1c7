//! Writing the records.

use std::collections::BTreeMap;
use std::sync::Arc;

use drystone_shapes::Shape;

use crate::body::Motion;
use crate::snapshot::codec::{Sink, Stored, write_list};
use crate::snapshot::hash::write_slots;
use crate::state::State;
use crate::{BodyRef, JointRef};

/// Writes what records share just once: each use is a number, and the first use is followed by the thing itself.
/// Equal things get one number, so that equal worlds give equal bytes however their memory is shared.
#[derive(Default)]
struct Table {
    by_address: BTreeMap<usize, usize>,
    by_content: BTreeMap<Vec<u8>, usize>,
}

impl Table {
    fn write(&mut self, address: usize, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
        if let Some(number) = self.by_address.get(&address) {
            return number.write(out);
        }
        let (mut content, next) = (Vec::new(), self.by_content.len());
        write(&mut content);
        let number = self.by_content.get(&content).copied().unwrap_or(next);
        self.by_address.insert(address, number);
        number.write(out);
        if number == next {
            out.extend_from_slice(&content);
            self.by_content.insert(content, number);
        }
    }

    fn setup(&mut self, setup: &Arc<impl Stored>, out: &mut Vec<u8>) {
        self.write(Arc::as_ptr(setup).addr(), out, |out| setup.write(out));
    }

    fn shape(&mut self, shape: &Shape, out: &mut Vec<u8>) {
        self.write(shape.address(), out, |out| {
            out.bytes(shape.desc().to_json().expect("a built shape's descriptor is valid").as_bytes());
            shape.part_keys().write(out);
        });
    }
}

pub(super) fn records(state: &State) -> Vec<u8> {
    let mut bytes = Vec::new();
    let out = &mut bytes;
    state.settings.write(out);
    state.clock.write(out);

    let mut setups = Table::default();
    write_slots(&state.bodies, out, |slot, body, out| {
        setups.setup(&body.setup, out);
        body.name().map(String::from).write(out);
        body.user_data.write(out);
        body.scale.write(out);
        body.colliders.write(out);
        body.excluded().filter(|&other| other < slot).collect::<Vec<_>>().write(out);
        let (linear, angular) = state.body_velocity(slot);
        Motion { pose: state.body_pose(slot), linear, angular }.write(out);
        [body.is_enabled(), BodyRef::new(state, slot).is_asleep()].write(out);
        body.is_enabled().then(|| state.sim.intent(slot)).flatten().write(out);
    });

    let (mut setups, mut shapes) = (Table::default(), Table::default());
    write_slots(&state.colliders, out, |_, collider, out| {
        setups.setup(&collider.setup, out);
        shapes.shape(&collider.shape, out);
        collider.fitted.part_keys().write(out);
    });

    let mut setups = Table::default();
    write_slots(&state.joints, out, |slot, joint, out| {
        setups.setup(&joint.setup, out);
        joint.bodies.write(out);
        joint.frames.write(out);
        JointRef { state, slot }.wound_angle().write(out);
    });

    write_slots(&state.instances.sets, out, |_, set, out| {
        set.frame.write(out);
        set.bounds.write(out);
        set.members.iter().copied().collect::<Vec<_>>().write(out);
    });
    state.characters.write(out);
    state.pending.write(out);
    state.sim.reported_touches().iter().for_each(|touches| write_list(touches, out));
    bytes
}

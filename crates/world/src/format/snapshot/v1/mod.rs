//! Migrates version 1, which release 0.1 wrote, to today's records.
//!
//! It holds the records as one run of bytes, and then caches that only release 0.1 can use.

mod decode;
mod fields;

use std::sync::Arc;

use drystone_geom::Aabb;
use serde::Serialize;

use self::decode::{Decode, Input};
use super::ensure;
use super::records::{Records, SavedBody, SavedCollider, SavedJoint, SavedShape, Section};
use super::save::to_json;
use crate::state::{SavedSlots, Slots};
use crate::systems::instances::{Instance, InstanceSet};
use crate::{BodyDesc, ColliderDesc, Error, JointDesc, Settings};

pub(super) fn records(content: &[u8]) -> Result<Records, Error> {
    let input = &mut Input(Input(content).bytes()?);
    let mut records = Records { settings: json(input, Settings::validate)?, clock: input.get()?, ..Records::default() };
    records.bodies = section(input, BodyDesc::validate, |setup, input| {
        let (name, user_data, scale) = (input.get()?, input.get()?, Some(input.get()?));
        let (colliders, excluded) = (input.get::<Vec<_>>()?.into(), input.get()?);
        let (pose, velocity) = (input.get()?, Some(input.get()?));
        let (disabled, asleep, next_step) = (!input.get::<bool>()?, input.get()?, input.get()?);
        Ok(SavedBody {
            setup,
            colliders,
            pose,
            velocity,
            scale,
            name,
            user_data,
            excluded,
            disabled,
            asleep,
            next_step,
        })
    })?;
    records.colliders = section(input, ColliderDesc::validate, |setup, input| {
        let shape = shared(input, &mut records.shapes, |input| {
            Ok(SavedShape { desc: input.get()?, from_level: None, hulls: None, part_keys: input.get()? })
        })?;
        Ok(SavedCollider { setup, shape, part_keys: input.get()? })
    })?;
    records.joints = section(input, JointDesc::validate, |setup, input| {
        Ok(SavedJoint { setup, bodies: input.get()?, frames: input.get()?, hinge_angle: input.get()? })
    })?;
    let sets = slots(input, |input| {
        let (frame, bounds) = (input.get()?, Arc::new(Aabb::new(input.get()?, input.get()?)));
        Ok(InstanceSet { frame, bounds, members: input.get::<Vec<Instance>>()?.into_iter().collect(), shorthand: None })
    })?;
    records.systems.instances.sets = Slots::load(sets, |_, set| Ok(set))?;
    records.systems.characters = input.get()?;
    records.events = input.get()?;
    records.touches = [input.get()?, input.get()?];
    ensure(input.0.is_empty(), "its records go on past their end").map(|()| records)
}

/// It is checked first, since JSON cannot hold every bad value.
fn json<T: Decode + Serialize>(input: &mut Input<'_>, validate: fn(&T) -> Result<(), Error>) -> Result<String, Error> {
    let desc = input.get()?;
    validate(&desc).map(|()| to_json(&desc))
}

/// Reads the index of something that records share. At its first use, the thing itself follows.
fn shared<T>(
    input: &mut Input<'_>,
    list: &mut Vec<T>,
    read: impl FnOnce(&mut Input<'_>) -> Result<T, Error>,
) -> Result<u32, Error> {
    let index: u32 = input.get()?;
    if index as usize == list.len() {
        list.push(read(input)?);
    }
    Ok(index)
}

fn slots<T>(
    input: &mut Input<'_>,
    mut read: impl FnMut(&mut Input<'_>) -> Result<T, Error>,
) -> Result<SavedSlots<T>, Error> {
    let mut slots = SavedSlots { free: input.get()?, ..SavedSlots::default() };
    for slot in 0..input.length()? as u32 {
        slots.generations.push(input.get()?);
        if input.get()? {
            slots.records.push((slot, read(input)?));
        }
    }
    Ok(slots)
}

/// Slots whose records each begin with a shared descriptor.
fn section<D: Decode + Serialize, T>(
    input: &mut Input<'_>,
    validate: fn(&D) -> Result<(), Error>,
    mut read: impl FnMut(u32, &mut Input<'_>) -> Result<T, Error>,
) -> Result<Section<T>, Error> {
    let mut setups = Vec::new();
    let slots = slots(input, |input| read(shared(input, &mut setups, |input| json(input, validate))?, input))?;
    Ok(Section { setups, slots })
}

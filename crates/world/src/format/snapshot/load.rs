//! From records to a world's state, checking all that the rest of the world takes for granted about them.

use std::collections::BTreeSet;
use std::sync::Arc;

use drystone_shapes::{Shape, ShapeDesc};
use glam::{DVec3, Vec3};
use serde::de::DeserializeOwned;

use super::level::LeftOut;
use super::rebuild::{BodyMotion, Observed};
use super::records::{Records, SavedBody, SavedCollider, SavedJoint, SavedShape, Section};
use super::{damaged, ensure};
use crate::body::{BodyRecord, Motion};
use crate::collider::{ColliderRecord, Fitter};
use crate::desc::check;
use crate::joint::JointRecord;
use crate::sim::{NextStep, Touch, WorldPose};
use crate::state::{Slots, State};
use crate::systems::Systems;
use crate::text::quoted;
use crate::tolerances::STORED_UNIT_TOLERANCE;
use crate::world::ShapeBudget;
use crate::{BodyDesc, ColliderDesc, Error, JointDesc};

pub(crate) fn check_pose(pose: WorldPose) -> Result<(), Error> {
    // A body may have fallen beyond where one can be put, but distances must still fit an `f32`.
    let is_near = pose.position.abs().cmple(DVec3::splat(check::MAX_MAGNITUDE.into())).all();
    ensure(is_near, "a position is not finite and within ±1e18")?;
    let length = drystone_geom::math::dot(pose.rotation, pose.rotation);
    ensure((length - 1.0).abs() < STORED_UNIT_TOLERANCE, "a rotation is not of length 1")
}

pub(crate) fn check_finite(vectors: &[Vec3]) -> Result<(), Error> {
    ensure(vectors.iter().all(|vector| vector.is_finite()), "a vector is not finite")
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    drystone_shapes::json::from_str(text).map_err(|problem| {
        damaged(format_args!("a descriptor is damaged or of a later release: {}", quoted(&problem.message)))
    })
}

fn setups<T: DeserializeOwned>(
    texts: &[String],
    to_setup: fn(T) -> T,
    validate: fn(&T) -> Result<(), Error>,
) -> Result<Vec<Arc<T>>, Error> {
    let read = |text: &String| {
        let setup = to_setup(from_json(text)?);
        validate(&setup).map(|()| Arc::new(setup))
    };
    texts.iter().map(read).collect()
}

fn look_up<T: Clone>(shared: &[T], index: u32) -> Result<T, Error> {
    shared.get(index as usize).cloned().ok_or_else(|| damaged("a record refers to something that is not there"))
}

/// The state with an empty simulation, and what is needed to make that afresh.
///
/// `uses_caches` insists that compounds' parts get the keys that the solver's caches know them by.
pub(super) fn state(
    records: Records,
    left_out: &LeftOut<'_>,
    uses_caches: bool,
    budget: Option<ShapeBudget>,
) -> Result<(State, Observed), Error> {
    let Records { settings, clock, bodies, shapes, colliders, joints, events, touches, systems } = records;
    let mut state = State { settings: from_json(&settings)?, clock, systems, pending: events, ..State::default() };
    state.settings.validate()?;
    let is_timely = (0.0..=1e19).contains(&clock.accumulator) && (0.0..=1.0).contains(&clock.fraction);
    ensure(is_timely && clock.steps < 1 << 63, "its clock is out of range")?;

    let mut observed = Observed { touches, ..Observed::default() };
    load_bodies(bodies, left_out, &mut state, &mut observed)?;
    load_colliders(colliders, &shapes, left_out, &mut state, uses_caches, budget)?;
    load_joints(joints, &mut state, &mut observed)?;
    left_out.put_back_into_systems(&mut state)?;
    Systems::check_loaded(&mut state)?;

    let mut pairs = BTreeSet::new();
    for &Touch { colliders: [first, second], .. } in observed.touches.iter().flatten() {
        let is_active = |collider| state.colliders.get(collider).is_some() && state.is_collider_active(collider);
        let is_new = first != second && pairs.insert([first.min(second), first.max(second)]);
        ensure(is_active(first) && is_active(second) && is_new, "a contact is not between two colliders")?;
    }
    Ok((state, observed))
}

fn load_bodies(
    section: Section<SavedBody>,
    left_out: &LeftOut<'_>,
    state: &mut State,
    observed: &mut Observed,
) -> Result<(), Error> {
    let setups = setups(&section.setups, |desc: BodyDesc| desc.to_setup(), BodyDesc::validate)?;
    let mut exclusions = Vec::new();
    state.bodies = Slots::load_among(left_out.body_records().collect(), section.slots, |body, saved| {
        let SavedBody {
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
        } = saved;
        let scale = check::scale("scale", scale.unwrap_or(Vec3::ONE))?;
        let mut record = BodyRecord { colliders, ..BodyRecord::new(look_up(&setups, setup)?, scale, name, user_data) };
        exclusions.extend(excluded.into_iter().map(|other| [body, other]));
        let [linear, angular] = velocity.unwrap_or_default();
        check_pose(pose).and(check_finite(&[linear, angular]))?;
        if let Some(&NextStep { force, torque, target }) = next_step.as_deref() {
            check_finite(&[force, torque]).and(target.map_or(Ok(()), check_pose))?;
        }
        let motion = Motion { pose, linear, angular };
        match disabled {
            true => record.extras_mut().disabled_motion = Some(Box::new(motion)),
            false => observed.bodies.push(BodyMotion { body, motion, asleep, next_step }),
        }
        Ok(record)
    })?;
    let scenery = |(body, pose)| BodyMotion { body, motion: Motion::at_rest(pose), asleep: false, next_step: None };
    observed.bodies.extend(left_out.poses().map(scenery));
    observed.bodies.sort_by_key(|motion| motion.body);
    for [body, other] in exclusions {
        ensure(other != body && state.bodies.get(other).is_some(), "an excluded pair is not of two bodies")?;
        state.bodies[body].extras_mut().excluded.insert(other);
        state.bodies[other].extras_mut().excluded.insert(body);
    }
    Ok(())
}

fn load_colliders(
    section: Section<SavedCollider>,
    shapes: &[SavedShape],
    left_out: &LeftOut<'_>,
    state: &mut State,
    uses_caches: bool,
    mut budget: Option<ShapeBudget>,
) -> Result<(), Error> {
    // A later release may split a compound into other parts, and then has no use for their keys.
    let mut accept = |shape: Shape, keys: &[u32]| {
        let shape = match shape.with_part_keys(keys) {
            Err(_) if !uses_caches => shape,
            keyed => keyed?,
        };
        budget.as_mut().map_or(Ok(()), |budget| budget.spend(&shape)).map(|()| shape)
    };
    let build = |saved: &SavedShape| {
        let shape = match &saved.from_level {
            Some(shape) => shape.load(left_out.level())?,
            None => ShapeDesc::from_json(&saved.desc)?.build()?,
        };
        let hulls = saved.hulls.map(|hulls| shape.for_dynamic_body(hulls.strategy())).transpose()?;
        accept(hulls.unwrap_or(shape), &saved.part_keys)
    };
    let shapes = shapes.iter().map(build).collect::<Result<Vec<_>, Error>>()?;
    let setups = setups(&section.setups, |desc: ColliderDesc| desc.to_setup(), ColliderDesc::validate)?;

    let read: Vec<_> = state.bodies.iter().map(|(body, _)| body).filter(|&body| !left_out.contains(body)).collect();
    let owned = read.iter().flat_map(|&body| state.bodies[body].colliders.iter().map(move |&slot| (slot, body)));
    let mut owners: Vec<_> = owned.collect();
    owners.sort_unstable();
    let (mut owners, mut fitter) = (owners.into_iter(), Fitter::default());
    let known = left_out.collider_records().collect();
    state.colliders = Slots::load_among(known, section.slots, |slot, SavedCollider { setup, shape, part_keys }| {
        let owner = owners.next().filter(|owner| owner.0 == slot);
        let body = owner.ok_or_else(|| damaged("a collider is not on exactly one body"))?.1;
        let (setup, shape) = (look_up(&setups, setup)?, look_up(&shapes, shape)?);
        check_pose(WorldPose { rotation: setup.rotation, ..WorldPose::default() })?;
        let fitted = accept(fitter.fit(&shape, setup.rotation, state.fit_of(body))?, &part_keys)?;
        Ok(ColliderRecord { body, setup, shape, fitted })
    })?;
    ensure(owners.next().is_none(), "a body has a collider that is not there")?;
    for body in read {
        state.bodies[body].mass = state.mass_data(body).mass;
    }
    Ok(())
}

fn load_joints(section: Section<SavedJoint>, state: &mut State, observed: &mut Observed) -> Result<(), Error> {
    let setups = setups(&section.setups, JointDesc::into_setup, JointDesc::validate)?;
    state.joints = Slots::load(section.slots, |joint, SavedJoint { setup, bodies, frames, hinge_angle }| {
        frames.into_iter().try_for_each(check_pose)?;
        for body in bodies.into_iter().flatten() {
            let is_joined = state.bodies.get(body).is_some() && state.bodies[body].extras_mut().joints.insert(joint);
            ensure(is_joined, "a joint is not between two bodies")?;
        }
        let angle = check::optional("hingeAngle", hinge_angle, check::number)?;
        observed.hinge_angles.extend(angle.map(|angle| (joint, angle)));
        Ok(JointRecord { setup: look_up(&setups, setup)?, bodies, frames })
    })?;
    Ok(())
}

//! Reading the records, and checking all that the rest of the world takes for granted about them.

use std::collections::BTreeSet;
use std::sync::Arc;

use drystone_geom::Aabb;
use drystone_shapes::{Shape, ShapeDesc};
use glam::{DVec3, Vec3};

use crate::body::{BodyRecord, Motion};
use crate::character::Character;
use crate::collider::{ColliderRecord, Fitter};
use crate::desc::check;
use crate::handle::Handle;
use crate::instances::{Frame, Member, Set};
use crate::joint::JointRecord;
use crate::sim::{Intent, Touch, WorldPose};
use crate::snapshot::codec::{Source, Stored, damaged};
use crate::state::{Slots, State};
use crate::world::ShapeBudget;
use crate::{BodyDesc, ColliderDesc, Error, JointDesc};

/// The observable state that the simulation holds, and the records do not.
#[derive(Default)]
pub(super) struct Moment {
    pub bodies: Vec<BodyMoment>,
    pub hinge_angles: Vec<(u32, f32)>,
    /// The contacts, and the overlaps of sensors, that have begun and not ended.
    pub touches: [Vec<Touch>; 2],
}

pub(super) struct BodyMoment {
    pub body: u32,
    pub motion: Motion,
    pub asleep: bool,
    pub intent: Option<Intent>,
}

fn ensure(holds: bool, problem: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(damaged(problem)) }
}

/// Reads a use of something shared, which follows if this is the first.
fn shared<T: Clone>(
    input: &mut Source<'_>,
    table: &mut Vec<T>,
    read: impl FnOnce(&mut Source<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let number: usize = input.get()?;
    if number == table.len() {
        table.push(read(input)?);
    }
    table.get(number).cloned().ok_or_else(|| damaged("a record refers to something that is not there"))
}

fn setup<T: Stored>(
    input: &mut Source<'_>,
    table: &mut Vec<Arc<T>>,
    validate: fn(&T) -> Result<(), Error>,
) -> Result<Arc<T>, Error> {
    shared(input, table, |input| input.get().and_then(|setup| validate(&setup).map(|()| Arc::new(setup))))
}

fn slots<H: Handle, T: Clone>(
    input: &mut Source<'_>,
    mut read: impl FnMut(u32, &mut Source<'_>) -> Result<T, Error>,
) -> Result<Slots<H, T>, Error> {
    let free: Vec<u32> = input.get()?;
    let mut slots = Slots::default();
    for slot in 0..input.length()? as u32 {
        let generation = input.get()?;
        slots.push_stored(generation, input.get::<bool>()?.then(|| read(slot, input)).transpose()?);
    }
    ensure(slots.set_free(&free), "its list of free handles is wrong").map(|()| slots)
}

fn check_pose(pose: WorldPose) -> Result<(), Error> {
    // A body may have fallen beyond where one can be put, but distances must still fit an `f32`.
    let is_near = pose.position.abs().cmple(DVec3::splat(check::MAX_MAGNITUDE.into())).all();
    ensure(is_near, "a position is not finite and within ±1e18")?;
    let length = drystone_geom::math::dot(pose.rotation, pose.rotation);
    ensure((length - 1.0).abs() < 1e-3, "a rotation is not of length 1")
}

fn check_finite(vectors: &[Vec3]) -> Result<(), Error> {
    ensure(vectors.iter().all(|vector| vector.is_finite()), "a vector is not finite")
}

/// `is_exact` insists that compounds' parts get the keys that the solver's caches know them by.
pub(super) fn records(
    input: &mut Source<'_>,
    is_exact: bool,
    budget: Option<ShapeBudget>,
) -> Result<(State, Moment), Error> {
    let (mut state, mut moment) = (State::default(), Moment::default());
    (state.settings, state.clock) = (input.get()?, input.get()?);
    state.settings.validate()?;
    let is_timely = (0.0..=1e19).contains(&state.clock.accumulator) && (0.0..=1.0).contains(&state.clock.fraction);
    ensure(is_timely && state.clock.steps < 1 << 63, "its clock is out of range")?;

    bodies(input, &mut state, &mut moment)?;
    colliders(input, &mut state, is_exact, budget)?;
    joints(input, &mut state, &mut moment)?;
    instances(input, &mut state)?;
    characters(input, &mut state)?;
    state.pending = input.get()?;
    moment.touches = [input.get()?, input.get()?];

    let mut pairs = BTreeSet::new();
    for &Touch { colliders: [first, second], .. } in moment.touches.iter().flatten() {
        let is_active = |collider| state.colliders.get(collider).is_some() && state.is_collider_active(collider);
        let is_new = first != second && pairs.insert([first.min(second), first.max(second)]);
        ensure(is_active(first) && is_active(second) && is_new, "a contact is not between two colliders")?;
    }
    ensure(input.0.is_empty(), "its records go on past their end").map(|()| (state, moment))
}

fn bodies(input: &mut Source<'_>, state: &mut State, moment: &mut Moment) -> Result<(), Error> {
    let (mut setups, mut exclusions) = (Vec::new(), Vec::new());
    state.bodies = slots(input, |body, input| {
        let setup = setup(input, &mut setups, BodyDesc::validate)?;
        let (name, user_data) = (input.get()?, input.get()?);
        let mut record = BodyRecord::new(setup, check::scale("scale", input.get()?)?, name, user_data);
        record.colliders = input.get()?;
        exclusions.extend(input.get::<Vec<u32>>()?.into_iter().map(|other| [body, other]));
        let (motion, [enabled, asleep], intent): (Motion, [bool; 2], Option<Intent>) =
            (input.get()?, input.get()?, input.get()?);
        check_pose(motion.pose)?;
        check_finite(&[motion.linear, motion.angular])?;
        if let Some(Intent { force, torque, target }) = intent {
            check_finite(&[force, torque]).and(target.map_or(Ok(()), check_pose))?;
        }
        match enabled {
            true => moment.bodies.push(BodyMoment { body, motion, asleep, intent }),
            false => record.extras_mut().parked = Some(Box::new(motion)),
        }
        Ok(record)
    })?;
    for [body, other] in exclusions {
        ensure(other != body && state.bodies.get(other).is_some(), "an excluded pair is not of two bodies")?;
        state.bodies[body].extras_mut().excluded.insert(other);
        state.bodies[other].extras_mut().excluded.insert(body);
    }
    Ok(())
}

fn colliders(
    input: &mut Source<'_>,
    state: &mut State,
    is_exact: bool,
    mut budget: Option<ShapeBudget>,
) -> Result<(), Error> {
    // A later release may split a compound into other parts, and then has no use for their keys.
    let keyed = |shape: Shape, keys: Vec<u32>| match shape.with_part_keys(&keys) {
        Err(_) if !is_exact => Ok(shape),
        keyed => keyed.map_err(Error::from),
    };
    let owned = state.bodies.iter().flat_map(|(body, record)| record.colliders.iter().map(move |&slot| (slot, body)));
    let mut owners: Vec<_> = owned.collect();
    owners.sort_unstable();
    let mut owners = owners.into_iter();

    let (mut setups, mut shapes, mut fitter) = (Vec::new(), Vec::new(), Fitter::default());
    state.colliders = slots(input, |slot, input| {
        let owner = owners.next().filter(|owner| owner.0 == slot);
        let body = owner.ok_or_else(|| damaged("a collider is not on exactly one body"))?.1;
        let setup = setup(input, &mut setups, ColliderDesc::validate)?;
        check_pose(WorldPose { rotation: setup.rotation, ..WorldPose::default() })?;
        let shape = shared(input, &mut shapes, |input| {
            keyed(ShapeDesc::from_json(&input.get::<String>()?)?.build()?, input.get()?)
        })?;
        let fitted = keyed(fitter.fit(&shape, setup.rotation, state.fit_of(body))?, input.get()?)?;
        if let Some(budget) = &mut budget {
            budget.spend(&shape).and(budget.spend(&fitted))?;
        }
        Ok(ColliderRecord { body, setup, shape, fitted })
    })?;
    ensure(owners.next().is_none(), "a body has a collider that is not there")?;
    for body in state.bodies.iter().map(|(body, _)| body).collect::<Vec<_>>() {
        state.bodies[body].mass = state.weigh(body).mass;
    }
    Ok(())
}

fn joints(input: &mut Source<'_>, state: &mut State, moment: &mut Moment) -> Result<(), Error> {
    let mut setups = Vec::new();
    state.joints = slots(input, |joint, input| {
        let setup = setup(input, &mut setups, JointDesc::validate)?;
        let record = JointRecord { setup, bodies: input.get()?, frames: input.get()? };
        record.frames.into_iter().try_for_each(check_pose)?;
        for body in record.bodies.into_iter().flatten() {
            let is_joined = state.bodies.get(body).is_some() && state.bodies[body].extras_mut().joints.insert(joint);
            ensure(is_joined, "a joint is not between two bodies")?;
        }
        let angle = check::optional("hingeAngle", input.get()?, check::number)?;
        moment.hinge_angles.extend(angle.map(|angle| (joint, angle)));
        Ok(record)
    })?;
    Ok(())
}

fn instances(input: &mut Source<'_>, state: &mut State) -> Result<(), Error> {
    state.instances.sets = slots(input, |set, input| {
        let (frame, bounds, members): (Frame, Aabb, Vec<Member>) = (input.get()?, input.get()?, input.get()?);
        check_pose(WorldPose { position: frame.position, rotation: frame.rotation })?;
        check::scale("scale", frame.scale)?;
        check_finite(&[bounds.min, bounds.max])?;
        for (member, index) in members.iter().zip(0..) {
            check::scale("scale", member.scale)?;
            if let Some(body) = member.body {
                let is_free = state.bodies.get(body).is_some() && state.instances.place_of(body).is_none();
                ensure(is_free, "an instance has no body of its own")?;
                state.instances.places.set(body as usize, Some([set, index]));
            }
        }
        Ok(Set { frame, bounds: Arc::new(bounds), members: members.into_iter().collect() })
    })?;
    Ok(())
}

fn characters(input: &mut Source<'_>, state: &mut State) -> Result<(), Error> {
    state.characters = input.get()?;
    ensure(state.characters.is_sorted_by(|first, second| first.body < second.body), "its characters are out of order")?;
    for Character { body, tuning, wish, momentum, velocity, ground, contacts, .. } in &state.characters {
        state.find_body(*body)?;
        ensure(tuning.checked()?.up.abs_diff_eq(tuning.up, 1e-3), "a character's up is not of length 1")?;
        check_finite(&[*wish, *momentum, *velocity])?;
        ground.iter().try_for_each(|ground| check_finite(&[ground.normal, Vec3::splat(ground.level)]))?;
        for contact in contacts.iter().chain(ground.iter().map(|ground| &ground.contact)) {
            check_finite(&[contact.normal, contact.point, contact.point_f64.as_vec3()])?;
        }
    }
    Ok(())
}

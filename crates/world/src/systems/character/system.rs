//! How characters take part in the world's step, files and drawing.

use super::Characters;
use super::surroundings::Scratch;
use crate::debug::Pen;
use crate::state::State;
use crate::systems::{FindBody, System};
use crate::{BodyHandle, BodyId, BodyKind, Error, World, WorldDesc};

impl System for Characters {
    type Scratch = Scratch;

    fn before_step(world: &mut World) {
        // A hook that panicked may have left some.
        world.state.sim.clear_passengers();
        world.scratch.characters.proxies.clear();
        world.state.systems.characters.iter_mut().for_each(|character| character.given_velocities = [None; 2]);
        for index in 0..world.state.systems.characters.len() {
            world.stand_up(index);
            let proxy = world.state.place_proxy(index, &mut world.scratch.characters);
            world.scratch.characters.proxies.push(proxy);
        }
    }

    fn after_step(world: &mut World) {
        for index in 0..world.state.systems.characters.len() {
            world.state.step_character(index, &mut world.scratch.characters);
        }
    }

    fn after_kind_change(world: &mut World, body: u32, was: BodyKind) {
        if let Some(index) = world.state.character_index(body) {
            world.hand_over_character(index, was);
        }
    }

    /// A character goes with its body.
    fn before_body_removal(state: &mut State, body: BodyHandle) {
        let characters = &mut state.systems.characters;
        if let Ok(index) = characters.binary_search_by_key(&body, |character| character.body) {
            characters.remove(index);
        }
    }

    #[cfg(feature = "serde")]
    fn check_loaded(state: &mut State) -> Result<(), Error> {
        use glam::Vec3;

        use crate::format::snapshot::{check_finite, ensure};

        let characters = &state.systems.characters;
        ensure(characters.is_sorted_by(|first, second| first.body < second.body), "its characters are out of order")?;
        for character in characters {
            let super::Character { body, collider, tuning, ground, contacts, bumps, .. } = character;
            let body = state.find_body(*body)?;
            let is_own = state.colliders.find(*collider).is_none_or(|slot| state.colliders[slot].body == body);
            ensure(is_own, "a character's collider is on another body")?;
            ensure(
                tuning.checked()?.up.abs_diff_eq(tuning.up, crate::tolerances::STORED_UNIT_TOLERANCE),
                "a character's up is not of length 1",
            )?;
            check_finite(&[character.wish, character.momentum, character.velocity, character.knockback])?;
            check_finite(&[Vec3::splat(character.turn_rate), character.velocity_gain])?;
            check_finite(&character.given_velocities.map(Option::unwrap_or_default))?;
            bumps.iter().try_for_each(|bump| check_finite(&[Vec3::new(bump.approach_speed, bump.impulse, 0.0)]))?;
            ground.iter().try_for_each(|ground| check_finite(&[ground.normal, Vec3::splat(ground.level)]))?;
            let others = ground.iter().map(|ground| &ground.contact).chain(bumps.iter().map(|bump| &bump.contact));
            for contact in contacts.iter().chain(others) {
                check_finite(&[contact.normal, contact.point, contact.point_f64.as_vec3()])?;
            }
        }
        Ok(())
    }

    /// A footing is made afresh before each step, so only one that came with the solver's caches needs its code.
    #[cfg(feature = "serde")]
    fn restore_constraints(state: &mut State) {
        use drystone_solver::ConstraintHost;

        use crate::handle::Handle;

        for body in state.systems.characters.iter().map(|character| character.body.slot()) {
            if let Some((footing, _)) = state.sim.constraint::<super::footing::Footing>(body) {
                state.sim.restore_constraint(body, &[], footing);
            }
        }
    }

    fn add_to_desc(state: &State, desc: &mut WorldDesc, index_of: &dyn Fn(BodyHandle) -> BodyId) {
        desc.characters = state.saved_characters(index_of);
    }

    fn add_from_desc(world: &mut World, desc: &WorldDesc, find: FindBody<'_>) -> Result<(), Error> {
        for (index, saved) in desc.characters.iter().enumerate() {
            let body = find(&world.state, &saved.body).map_err(|error| error.within("body"));
            let carrier =
                saved.carrier.as_ref().map(|id| find(&world.state, id).map_err(|error| error.within("carrier")));
            let loaded = body.and_then(|body| world.load_character(saved, body, carrier.transpose()?));
            loaded.map_err(|error| error.within(format_args!("characters[{index}]")))?;
        }
        Ok(())
    }

    fn draw(world: &World, pen: &mut Pen<'_>) {
        if pen.options.contacts {
            let contacts = world.state.systems.characters.iter().flat_map(|character| &character.contacts);
            contacts.for_each(|contact| pen.contact(contact.point_f64, contact.normal));
        }
    }
}

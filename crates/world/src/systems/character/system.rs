//! How characters take part in the world's step, files and drawing.

use super::Characters;
use super::surroundings::Scratch;
use crate::debug::Pen;
use crate::state::State;
use crate::systems::{FindBody, System};
use crate::{BodyHandle, BodyId, Error, World, WorldDesc};

impl System for Characters {
    type Scratch = Scratch;

    fn after_step(world: &mut World) {
        for index in 0..world.state.systems.characters.len() {
            world.state.step_character(index, &mut world.scratch.characters);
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
        for super::Character { body, collider: _, tuning, wish, momentum, velocity, ground, contacts } in characters {
            state.find_body(*body)?;
            ensure(
                tuning.checked()?.up.abs_diff_eq(tuning.up, crate::tolerances::STORED_UNIT_TOLERANCE),
                "a character's up is not of length 1",
            )?;
            check_finite(&[*wish, *momentum, *velocity])?;
            ground.iter().try_for_each(|ground| check_finite(&[ground.normal, Vec3::splat(ground.level)]))?;
            for contact in contacts.iter().chain(ground.iter().map(|ground| &ground.contact)) {
                check_finite(&[contact.normal, contact.point, contact.point_f64.as_vec3()])?;
            }
        }
        Ok(())
    }

    fn add_to_desc(state: &State, desc: &mut WorldDesc, index_of: &dyn Fn(BodyHandle) -> BodyId) {
        desc.characters = state.saved_characters(index_of);
    }

    fn add_from_desc(world: &mut World, desc: &WorldDesc, find: FindBody<'_>) -> Result<(), Error> {
        for (index, saved) in desc.characters.iter().enumerate() {
            let body = find(&world.state, &saved.body).map_err(|error| error.within("body"));
            let loaded = body.and_then(|body| world.load_character(saved, body));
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

//! Changing single instances of a set, as a scene does when its matrices are edited. The other bodies are left alone.

use drystone_geom::cow_vec::CowVec;
use glam::{Mat4, Vec3};

use super::frame::{Scales, is_hidden};
use super::matching::match_matrices;
use super::rescale::{Rescale, Rescaler};
use super::template::{ModelBuilder, Models, Template};
use super::{Instance, InstancesHandle, SetFrame};
use crate::tolerances::SCALE_ROUNDING;
use crate::{BodyDesc, BodyHandle, BodyKind, Error, Wake, World};

/// An edit that is checked and whose shapes are built, so that making it cannot fail.
pub(crate) struct SetEdit {
    set: InstancesHandle,
    /// For each instance, the index that it had, unless it is a further one.
    sources: Vec<Option<u32>>,
    /// Each with its instance's index, and the scale of its matrix.
    changes: Vec<(usize, Vec3, Change)>,
    models: Models,
}

enum Change {
    Hide,
    Add { model: u32, place: SetFrame },
    Move { place: SetFrame, rescale: Option<Rescale> },
}

/// What is left to do after an edit.
pub(crate) struct Edited {
    /// For each instance, the index that it had, unless it is a further one.
    pub sources: Vec<Option<u32>>,
    /// The instances that got a body.
    pub added: Vec<usize>,
    /// The bodies whose matrices changed, and the places that they are to go to.
    pub moves: Vec<(BodyHandle, SetFrame)>,
}

impl World {
    /// Plans the change of a set's matrices from `old` to `new`. `body` has the settings of the bodies that it adds.
    pub(crate) fn plan_set_edit(
        &mut self,
        set: InstancesHandle,
        (template, body): (&Template, &BodyDesc),
        [old, new]: [&[Mat4]; 2],
    ) -> Result<SetEdit, Error> {
        let record = self.state.systems.instances.sets[self.state.systems.instances.find(set)?].clone();
        // Kinematic instances are driven by their matrices, and one may be sent to just where another was.
        let sources = match body.kind == BodyKind::Kinematic && old.len() == new.len() {
            true => (0..new.len() as u32).map(Some).collect(),
            false => match_matrices(old, new),
        };
        let (mut builder, mut scales) = (ModelBuilder::new(self, template, body, None)?, Scales::new());
        let (mut rescaler, mut changes) = (Rescaler::new(template.shorthand.as_deref()), Vec::new());
        for (index, (matrix, source)) in new.iter().zip(&sources).enumerate() {
            if source.is_some_and(|source| old[source as usize] == *matrix) {
                continue;
            }
            let member = source.and_then(|source| record.members.get(source as usize));
            let mut plan = || {
                let columns = matrix.to_cols_array();
                if is_hidden(&columns) {
                    return Ok((index, Vec3::ONE, Change::Hide));
                }
                let (own_scale, place) = record.frame.place(columns, &mut scales)?;
                let change = match member {
                    Some(&Instance { body: Some(body), is_bound, .. }) => {
                        let scale = self.state.bodies[body].scale;
                        let is_kept = is_bound || (place.scale - scale).abs().cmple(SCALE_ROUNDING * scale.abs()).all();
                        Change::Move {
                            place,
                            rescale: if is_kept { None } else { rescaler.plan(self, body, place.scale)? },
                        }
                    }
                    _ => Change::Add { model: builder.find(self, index, place.scale)?, place },
                };
                Ok((index, own_scale, change))
            };
            changes.push(plan().map_err(|error: Error| error.within(format_args!("matrices[{index}]")))?);
        }
        Ok(SetEdit { set, sources, changes, models: builder.models })
    }

    /// Removes, adds and scales bodies, and renumbers the instances. It moves no body.
    pub(crate) fn edit_set(&mut self, SetEdit { set, sources, changes, mut models }: SetEdit) -> Result<Edited, Error> {
        let slot = self.state.systems.instances.find(set)?;
        let mut dropped: Vec<Instance> = self.state.systems.instances.sets[slot].members.iter().copied().collect();
        let keep = |source: &Option<u32>| match source.and_then(|source| dropped.get_mut(source as usize)) {
            Some(member) => std::mem::replace(member, Instance::EMPTY),
            None => Instance::EMPTY,
        };
        let mut members: Vec<Instance> = sources.iter().map(keep).collect();
        for (index, ..) in changes.iter().filter(|(.., change)| matches!(change, Change::Hide)) {
            dropped.push(std::mem::replace(&mut members[*index], Instance::EMPTY));
        }
        self.release_instances(&dropped)?;

        let (mut added, mut moves) = (Vec::new(), Vec::new());
        for (index, scale, change) in changes {
            members[index].scale = scale;
            match change {
                Change::Hide => {}
                Change::Add { model, place } => {
                    members[index] =
                        Instance { body: Some(models.add_body(self, model, place)), scale, is_bound: false };
                    added.push(index);
                }
                Change::Move { place, rescale } => {
                    rescale.into_iter().for_each(|rescale| rescale.apply(&mut self.state));
                    moves.extend(members[index].body.map(|body| (self.state.bodies.handle(body), place)));
                }
            }
        }
        let instances = &mut self.state.systems.instances;
        for (body, index) in members.iter().zip(0..).filter_map(|(member, index)| Some((member.body?, index))) {
            if instances.place_of(body) != Some([slot, index]) {
                instances.places.set(body as usize, Some([slot, index]));
            }
        }
        instances.sets[slot].members = CowVec::from_iter(members);
        self.scratch.instances.renumber(slot, &sources);
        Ok(Edited { sources, added, moves })
    }

    /// Removes the bodies that a set made for these instances, and lets go of those that were bound by hand.
    pub(super) fn release_instances(&mut self, members: &[Instance]) -> Result<(), Error> {
        let bodies = |is_bound| members.iter().filter(move |one| one.is_bound == is_bound).filter_map(|one| one.body);
        bodies(true).for_each(|body| self.state.systems.instances.places[body as usize] = None);
        let made: Vec<_> = bodies(false).map(|body| self.state.bodies.handle(body)).collect();
        self.remove_bodies(&made, Wake::Touching)
    }
}

//! Splitting a body in two. What leaves it is called the *piece*, and what stays the *rest*.
//!
//! All that can fail is done first, and gives a [`Split`]. Then the piece's colliders are taken off the body, and
//! [`World::finish_split`] puts them on a body of their own.

mod mass;

use std::sync::Arc;

use drystone_geom::math;
use glam::Vec3;

use super::{BodyMut, Motion, Wake};
use crate::collider::{ColliderRecord, Fit, Fitter};
use crate::handle::Handle;
use crate::{BodyDesc, BodyHandle, BodyKind, ColliderDesc, ColliderHandle, ColliderMut, Error, World};

/// A split that has been checked.
struct Split {
    body: u32,
    /// The whole body's motion, and its centre of mass in its own frame.
    motion: Motion,
    center: Vec3,
    /// The settings of each part.
    piece: Arc<BodyDesc>,
    rest: Arc<BodyDesc>,
}

impl ColliderMut<'_> {
    /// Moves children of its compound to a new body of some kind, which it returns. The compound may be static or
    /// mutable, and its other children keep their indices. See
    /// [`Shape::split_sub_shapes`](crate::Shape::split_sub_shapes).
    ///
    /// Every point keeps its place and its velocity. The new body has this one's pose, scale, settings, user data and
    /// excluded pairs, and one collider with this collider's settings. It has no name and no joints. A mass that was
    /// set outright is shared between the two in proportion to what their colliders weigh. What rested on the children
    /// wakes.
    ///
    /// ```
    /// use drystone::prelude::*;
    ///
    /// let mut world = World::new();
    /// let weights = [-1.0, 1.0].map(|x| ShapeDesc::sphere(0.2).position([x, 0.0, 0.0]));
    /// let desc = BodyDesc::dynamic(Shape::static_compound(weights)?).mass(8.0).angular_velocity([0.0, 0.0, 3.0]);
    /// let dumbbell = world.add_body(desc)?;
    /// let piece = world.body_mut(dumbbell)?.split_sub_shapes(&[1], BodyKind::Dynamic)?;
    /// assert_eq!((world.body(piece)?.mass(), world.body(piece)?.velocity().y), (4.0, 3.0));
    /// # Ok::<(), drystone::Error>(())
    /// ```
    pub fn split_sub_shapes(&mut self, indices: &[usize], kind: BodyKind) -> Result<BodyHandle, Error> {
        let (world, slot) = (&mut *self.world, self.slot);
        let whole = world.state.colliders[slot].clone();
        let mut rest = whole.clone();
        let shape = rest.shape.split_sub_shapes(indices)?;
        let region = if whole.fitted.ptr_eq(&whole.shape) {
            rest.fitted = rest.shape.clone();
            shape.bounds()
        } else {
            rest.fitted.vacate_sub_shapes(indices)?
        };
        let fitted = Fitter::default().fit(&shape, whole.setup.rotation, world.fit_of_piece(whole.body, kind))?;
        let setup = world.sharing.colliders.share(ColliderDesc { name: None, ..(*whole.setup).clone() });
        let piece = ColliderRecord { setup, shape, fitted, ..whole };
        let split = world.check_split(piece.body, kind, &[slot], std::slice::from_ref(&piece), Some(&rest))?;

        let (state, fitted) = (&mut world.state, rest.fitted.clone());
        state.collect_events();
        state.update_mass_after(split.body, |state| {
            (state.bodies[split.body].setup, state.colliders[slot]) = (split.rest.clone(), rest);
        });
        if state.is_collider_active(slot) {
            // A plane's box is endless, and has no form in the world's axes.
            state.sim.edit_region(slot, |shape| (*shape = fitted, region.size().is_finite().then_some(region)));
        }
        let piece = state.colliders.insert(piece).slot();
        Ok(world.finish_split(&split, &[piece]))
    }
}

impl BodyMut<'_> {
    /// Moves some of its colliders to a new body of some kind, which it returns. They keep their handles, names and
    /// settings, and their contacts end. All else is as for [`ColliderMut::split_sub_shapes`].
    pub fn split_colliders(&mut self, colliders: &[ColliderHandle], kind: BodyKind) -> Result<BodyHandle, Error> {
        let (body, handle) = (self.slot, self.handle());
        let world = &mut *self.world;
        if colliders.is_empty() {
            return Err(Error::invalid("colliders", "must name at least one collider"));
        }
        let character = world.character_of(handle).and_then(|character| world.character(character).ok());
        let of_character = character.map(|character| character.collider());
        let find = |(place, &collider): (usize, &ColliderHandle)| {
            let problem = match world.state.find_collider(collider)? {
                slot if world.state.colliders[slot].body != body => "is on another body",
                _ if of_character == Some(collider) => "is a character's own, which it cannot do without",
                slot => return Ok(slot),
            };
            Err(Error::invalid(format!("colliders[{place}]"), problem))
        };
        let mut slots = colliders.iter().enumerate().map(find).collect::<Result<Vec<_>, Error>>()?;
        slots.sort_unstable();
        slots.dedup();
        let (fit, mut fitter) = (world.fit_of_piece(body, kind), Fitter::default());
        let refit = |&slot: &u32| {
            let mut record = world.state.colliders[slot].clone();
            if fit != world.state.fit_of(body) {
                record.fitted = fitter.fit(&record.shape, record.setup.rotation, fit)?;
            }
            Ok(record)
        };
        let records = slots.iter().map(refit).collect::<Result<Vec<_>, Error>>()?;
        let split = world.check_split(body, kind, &slots, &records, None)?;

        let state = &mut world.state;
        slots.iter().for_each(|&slot| state.remove_collider_from_sim(slot, true));
        state.collect_events();
        state.update_mass_after(body, |state| {
            state.bodies[body].setup = split.rest.clone();
            state.bodies[body].colliders.retain(|slot| slots.binary_search(slot).is_err());
        });
        slots.iter().zip(records).for_each(|(&slot, record)| state.colliders[slot] = record);
        Ok(world.finish_split(&split, &slots))
    }
}

impl World {
    fn fit_of_piece(&self, body: u32, kind: BodyKind) -> Fit {
        let record = &self.state.bodies[body];
        Fit::new(&BodyDesc { kind, ..(*record.setup).clone() }, record.scale, &self.state.settings)
    }

    /// The colliders in `changed`, which is sorted, are to become the piece's and what `remnant` has left of them.
    fn check_split(
        &mut self,
        body: u32,
        kind: BodyKind,
        changed: &[u32],
        piece: &[ColliderRecord],
        remnant: Option<&ColliderRecord>,
    ) -> Result<Split, Error> {
        let (state, record) = (&self.state, &self.state.bodies[body]);
        let unchanged = record.colliders.iter().filter(|slot| changed.binary_search(slot).is_err());
        let rest = unchanged.map(|&slot| &state.colliders[slot]).chain(remnant);
        let [piece, rest] = mass::divide(state, body, kind, [state.weigh(record, piece), state.weigh(record, rest)]);
        piece.validate().and(rest.validate())?;
        let (linear, angular) = state.body_velocity(body);
        Ok(Split {
            body,
            motion: Motion { pose: state.body_pose(body), linear, angular },
            center: state.mass_data(body).center,
            piece: self.sharing.bodies.share(piece),
            rest: self.sharing.bodies.share(rest),
        })
    }

    /// Makes the piece's body, for colliders that are on no body's list and not in the simulation.
    fn finish_split(&mut self, split: &Split, colliders: &[u32]) -> BodyHandle {
        let (source, Motion { pose, linear, angular }) = (&self.state.bodies[split.body], split.motion);
        let desc = BodyDesc {
            position: pose.position,
            rotation: pose.rotation,
            scale: source.scale,
            enabled: source.is_enabled(),
            user_data: source.user_data,
            ..(*split.piece).clone()
        };
        let handle = self.insert_body(&desc, split.piece.clone(), &mut std::iter::empty(), Wake::Nothing, &mut None);
        let (state, piece) = (&mut self.state, handle.slot());
        for other in state.bodies[split.body].excluded().collect::<Vec<_>>() {
            state.set_excluded(piece, other, true);
        }
        colliders.iter().for_each(|&slot| state.colliders[slot].body = piece);
        state.update_mass_after(piece, |state| state.bodies[piece].colliders.extend_from_slice(colliders));
        colliders.iter().for_each(|&slot| state.insert_collider_into_sim(slot, true));

        // Each centre of mass takes the velocity `v + ω × r` of its point in the whole. The simulation has seen to
        // that for the rest, unless it is disabled.
        for slot in std::iter::once(piece).chain((!desc.enabled).then_some(split.body)) {
            let arm = math::rotate(pose.rotation, self.state.mass_data(slot).center - split.center);
            BodyMut { world: self, slot }.set_velocities(linear + angular.cross(arm), angular);
        }
        self.warn_of_shapes(piece);
        handle
    }
}

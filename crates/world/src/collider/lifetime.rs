//! Adding and removing colliders.

use std::collections::BTreeMap;

use drystone_shapes::{Shape, nearest_name};

use super::{ColliderMut, ColliderRecord, ColliderRef, Fit, Fitter};
use crate::desc::check;
use crate::handle::Handle;
use crate::text::quoted;
use crate::{BodyHandle, ColliderDesc, ColliderHandle, Error, ShapeSource, World};

/// The shapes that descriptors can refer to by name.
pub(crate) type Library<'a> = BTreeMap<&'a str, Shape>;

impl World {
    /// Adds a collider to a body, whose mass follows. A bare shape will do for the descriptor.
    pub fn add_collider(&mut self, body: BodyHandle, desc: impl Into<ColliderDesc>) -> Result<ColliderHandle, Error> {
        self.attach_collider(self.state.find_body(body)?, &desc.into())
    }

    fn attach_collider(&mut self, body: u32, desc: &ColliderDesc) -> Result<ColliderHandle, Error> {
        desc.validate()?;
        let record = self.prepare_collider(desc, self.state.fit_of(body), &Library::new(), &mut Fitter::default())?;
        let handle = self.state.colliders.insert(ColliderRecord { body, ..record });
        self.state.update_mass_after(body, |state| state.bodies[body].colliders.push(handle.slot()));
        self.state.insert_collider_into_sim(handle.slot(), true);
        self.warn_of_shape(handle.slot());
        Ok(handle)
    }

    /// The record for a valid descriptor, still without its body.
    pub(crate) fn prepare_collider(
        &mut self,
        desc: &ColliderDesc,
        fit: Fit,
        library: &Library,
        fitter: &mut Fitter,
    ) -> Result<ColliderRecord, Error> {
        let rotation = check::rotation("rotation", desc.rotation)?;
        let shape = self.build_shape(&desc.shape, library)?;
        let fitted = fitter.fit(&shape, rotation, fit).map_err(|cause| Error::from(cause).within("shape"))?;
        let setup = ColliderDesc { rotation, ..desc.to_setup() };
        Ok(ColliderRecord { body: 0, setup: self.sharing.colliders.share(setup), shape, fitted })
    }

    pub(super) fn build_shape(&mut self, source: &ShapeSource, library: &Library) -> Result<Shape, Error> {
        match source {
            ShapeSource::Built(shape) => Ok(shape.clone()),
            ShapeSource::Described(desc) => {
                self.sharing.shapes.get(desc).map_err(|cause| Error::from(cause).within("shape"))
            }
            ShapeSource::Named(name) => library.get(&**name).cloned().ok_or_else(|| {
                let guess = nearest_name(name, library.keys().copied());
                let guess = guess.map(|known| format!("; did you mean {}?", quoted(known))).unwrap_or_default();
                Error::invalid("shape", format_args!("\"shapes\" has none named {}{guess}", quoted(name)))
            }),
        }
    }

    /// Removes a collider, and wakes what it held. Its body stays, and its mass follows.
    pub fn remove_collider(&mut self, collider: ColliderHandle) -> Result<(), Error> {
        let state = &mut self.state;
        let slot = state.find_collider(collider)?;
        let body = state.colliders[slot].body;
        state.remove_collider_from_sim(slot, true);
        state.collect_events();
        state.update_mass_after(body, |state| state.bodies[body].colliders.retain(|other| *other != slot));
        state.colliders.remove(slot);
        self.shrink_after_removals();
        Ok(())
    }

    /// A collider, for reading.
    pub fn collider(&self, collider: ColliderHandle) -> Result<ColliderRef<'_>, Error> {
        Ok(ColliderRef::new(&self.state, self.state.find_collider(collider)?))
    }

    /// A collider, for changing.
    pub fn collider_mut(&mut self, collider: ColliderHandle) -> Result<ColliderMut<'_>, Error> {
        Ok(ColliderMut { slot: self.state.find_collider(collider)?, world: self })
    }

    /// All the colliders, disabled ones too, in the order of their handles' [`index`](ColliderHandle::index).
    pub fn colliders(&self) -> impl Iterator<Item = ColliderRef<'_>> {
        self.state.colliders.iter().map(|(slot, _)| ColliderRef::new(&self.state, slot))
    }

    /// The number of colliders, disabled ones too.
    pub fn collider_count(&self) -> usize {
        self.state.colliders.len()
    }

    /// The first collider with this name. It looks at every collider, so keep the handle.
    pub fn collider_named(&self, name: &str) -> Option<ColliderHandle> {
        self.colliders().find(|collider| collider.name() == Some(name)).map(|collider| collider.handle())
    }
}

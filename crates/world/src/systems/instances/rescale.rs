//! Giving the body of an instance another scale.

use drystone_shapes::Shape;
use glam::Vec3;

use super::shorthand::{Shorthand, ShorthandFitter};
use crate::collider::{Fit, Fitter};
use crate::state::State;
use crate::{Error, World};

/// A change of a body's scale, with its shapes built, so that making it cannot fail.
pub(super) struct Rescale {
    body: u32,
    scale: Vec3,
    /// Takes the place of the first collider's shape, where that is the set's shorthand.
    refitted: Option<Shape>,
    shapes: Vec<Shape>,
}

/// Plans the changes of scale in one set, and builds each shape once for all of them.
pub(super) struct Rescaler<'a> {
    shorthand: Option<ShorthandFitter<'a>>,
    fitter: Fitter,
}

impl<'a> Rescaler<'a> {
    pub fn new(shorthand: Option<&'a Shorthand>) -> Self {
        Self { shorthand: shorthand.map(ShorthandFitter::new), fitter: Fitter::default() }
    }

    /// There is no change if the body has that scale.
    pub fn plan(&mut self, world: &mut World, body: u32, scale: Vec3) -> Result<Option<Rescale>, Error> {
        let (state, cache) = (&world.state, &mut world.sharing.shapes);
        let record = &state.bodies[body];
        if scale == record.scale {
            return Ok(None);
        }
        let fit = Fit::new(&record.setup, scale, &state.settings);
        let (mut shapes, mut refitted) = (state.refit(body, fit, &mut self.fitter)?, None);
        // A shape that the user has given the body since is only scaled.
        if let Some((shorthand, &first)) = self.shorthand.as_mut().zip(record.colliders.first())
            && shorthand.shape(record.scale, cache)? == state.colliders[first].shape
        {
            let shape = refitted.insert(shorthand.shape(scale, cache)?);
            shapes[0] = self.fitter.fit(shape, state.colliders[first].setup.rotation, fit)?;
        }
        Ok(Some(Rescale { body, scale, refitted, shapes }))
    }
}

impl Rescale {
    pub fn apply(self, state: &mut State) {
        if let Some(shape) = self.refitted {
            let first = state.bodies[self.body].colliders[0];
            state.colliders[first].shape = shape;
        }
        state.configure_body(self.body, state.bodies[self.body].setup.clone(), self.scale, self.shapes);
    }
}

//! Adding and removing bodies.

use std::sync::Arc;

use drystone_solver::ConstraintHost;
use glam::Vec3;

use super::{BodyMut, BodyRecord, BodyRef, Motion, ParamsAndMass, setup_of};
use crate::collider::{ColliderRecord, Fit, Fitter, Library};
use crate::desc::check;
use crate::handle::Handle;
use crate::sim::WorldPose;
use crate::systems::Systems;
use crate::world::ShapeBudget;
use crate::{BodyDesc, BodyHandle, BodyKind, ColliderDesc, Error, World};

/// What a batch of additions or removals wakes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wake {
    /// The sleepers that the bodies touch, as for a single body.
    #[default]
    Touching,
    /// Nothing, for streaming scenery in and out under bodies that should stay as they lie.
    Nothing,
}

/// Bodies that are checked and whose shapes are built, so that adding them cannot fail.
#[derive(Default)]
struct Batch {
    fitter: Fitter,
    /// Only a file has one.
    budget: Option<ShapeBudget>,
    setups: Vec<Arc<BodyDesc>>,
    /// Each with whether it is the first in the batch to have its fitted shape.
    colliders: Vec<(ColliderRecord, bool)>,
}

impl World {
    /// Adds a body. It can be used, and is found by queries, at once.
    pub fn add_body(&mut self, desc: BodyDesc) -> Result<BodyHandle, Error> {
        let mut batch = Batch::default();
        self.prepare_body(&desc, &Library::default(), &mut batch)?;
        let mut colliders = batch.colliders.into_iter();
        Ok(self.insert_body(&desc, batch.setups.swap_remove(0), &mut colliders, Wake::Touching, &mut None))
    }

    /// Adds all the bodies or, if one is refused, none. The handles are in the order of the descriptors.
    pub fn add_bodies(&mut self, descs: &[BodyDesc], wake: Wake) -> Result<Vec<BodyHandle>, Error> {
        let library = Library::default();
        let mut batch = Batch::default();
        for (index, desc) in descs.iter().enumerate() {
            self.prepare_body(desc, &library, &mut batch).map_err(|error| in_list(error, index))?;
        }
        self.reserve_for(descs.iter());
        let mut colliders = batch.colliders.into_iter();
        let insert = |(desc, setup)| self.insert_body(desc, setup, &mut colliders, wake, &mut None);
        let handles = descs.iter().zip(batch.setups).map(insert).collect();
        self.state.sim.prepare();
        Ok(handles)
    }

    /// Adds bodies one by one, waking nothing, to a world that is given up if one is refused.
    pub(crate) fn load_bodies(
        &mut self,
        descs: &[BodyDesc],
        library: &Library,
        budget: ShapeBudget,
    ) -> Result<Vec<BodyHandle>, Error> {
        let mut batch = Batch { budget: Some(budget), ..Batch::default() };
        self.reserve_for(descs.iter());
        let load = |(index, desc)| {
            self.prepare_body(desc, library, &mut batch).map_err(|error| in_list(error, index))?;
            Ok(self.insert_body(
                desc,
                batch.setups.swap_remove(0),
                &mut batch.colliders.drain(..),
                Wake::Nothing,
                &mut None,
            ))
        };
        descs.iter().enumerate().map(load).collect()
    }

    pub(crate) fn reserve_for<'a>(&mut self, descs: impl Iterator<Item = &'a BodyDesc> + Clone) {
        let movers = descs.filter(|desc| desc.enabled && desc.kind != BodyKind::Static);
        self.state.sim.reserve(movers.clone().count(), movers.filter(|desc| !desc.asleep).count());
    }

    fn prepare_body(&mut self, desc: &BodyDesc, library: &Library, batch: &mut Batch) -> Result<(), Error> {
        desc.validate()?;
        let fit = Fit::new(desc, desc.scale, &self.state.settings);
        let mut prepare = |collider: &ColliderDesc| {
            let record = self.prepare_collider(collider, fit, library, &mut batch.fitter)?;
            if let Some(budget) = &mut batch.budget {
                budget.spend(&record.shape).and(budget.spend(&record.fitted))?;
            }
            let is_first = batch.fitter.is_first_with_warnings(&record.fitted);
            batch.colliders.push((record, is_first));
            Ok::<(), Error>(())
        };
        if let Some(shape) = &desc.shape {
            prepare(&ColliderDesc::new(shape.clone()))?;
        }
        for (place, collider) in desc.colliders.iter().enumerate() {
            prepare(collider).map_err(|error| error.within(format_args!("colliders[{place}]")))?;
        }
        batch.setups.push(self.sharing.bodies.share(setup_of(desc)?));
        Ok(())
    }

    /// Takes the body's own colliders from the front of `colliders`, and weighs it unless `weighing` is known.
    pub(crate) fn insert_body(
        &mut self,
        desc: &BodyDesc,
        setup: Arc<BodyDesc>,
        colliders: &mut dyn Iterator<Item = (ColliderRecord, bool)>,
        wake: Wake,
        weighing: &mut Option<ParamsAndMass>,
    ) -> BodyHandle {
        let state = &mut self.state;
        let body = state.bodies.next_slot();
        let mut record = BodyRecord::new(setup, desc.scale, desc.name.clone(), desc.user_data);
        let mut warns = false;
        for (collider, is_first) in colliders.take(usize::from(desc.shape.is_some()) + desc.colliders.len()) {
            record.colliders.push(state.colliders.insert(ColliderRecord { body, ..collider }).slot());
            warns |= is_first;
        }
        let (params, mass) = weighing.get_or_insert_with(|| state.params_of(&record, None));
        let handle = state.bodies.insert(BodyRecord { mass: *mass, ..record });

        let rotation = check::rotation("rotation", desc.rotation).expect("the descriptor is valid");
        let moving = |velocity| if desc.kind == BodyKind::Static || desc.asleep { Vec3::ZERO } else { velocity };
        let pose = WorldPose { position: desc.position, rotation };
        let motion = Motion { pose, linear: moving(desc.velocity), angular: moving(desc.angular_velocity) };
        if desc.enabled {
            let asleep = desc.asleep && desc.kind != BodyKind::Static;
            state.insert_into_sim(body, params, &motion, asleep, wake == Wake::Touching && !asleep);
        } else {
            state.bodies[body].extras_mut().disabled_motion = Some(Box::new(motion));
        }
        if warns {
            self.warn_of_shapes(body);
        }
        handle
    }

    /// Removes a body with its colliders and joints, and wakes what it held.
    pub fn remove_body(&mut self, body: BodyHandle) -> Result<(), Error> {
        self.remove_bodies(&[body], Wake::Touching)
    }

    /// Removes all the bodies or, if a handle is stale, none. One that is listed twice is removed once.
    pub fn remove_bodies(&mut self, bodies: &[BodyHandle], wake: Wake) -> Result<(), Error> {
        bodies.iter().try_for_each(|&handle| self.state.find_body(handle).map(drop))?;
        for &handle in bodies {
            let state = &mut self.state;
            let Some(body) = state.bodies.find(handle) else { continue };
            Systems::before_body_removal(state, handle);
            state.sim.remove_constraints_of(body);
            for joint in state.bodies[body].joints().collect::<Vec<_>>() {
                if wake == Wake::Nothing { state.remove_joint_quietly(joint) } else { state.remove_joint(joint) }
            }
            if state.bodies[body].is_enabled() {
                state.remove_from_sim(body, wake == Wake::Touching);
            }
            state.collect_events();
            for other in state.bodies[body].excluded().collect::<Vec<_>>() {
                state.bodies[other].extras_mut().excluded.remove(&body);
            }
            for collider in std::mem::take(&mut state.bodies[body].colliders) {
                state.colliders.remove(collider);
            }
            state.bodies.remove(body);
            self.warnings.forget(handle);
            self.shrinking.removed_bodies += 1;
        }
        self.shrink_after_removals();
        Ok(())
    }

    /// A body, for reading.
    #[inline]
    pub fn body(&self, body: BodyHandle) -> Result<BodyRef<'_>, Error> {
        Ok(BodyRef::new(&self.state, self.state.find_body(body)?))
    }

    /// A body, for changing.
    #[inline]
    pub fn body_mut(&mut self, body: BodyHandle) -> Result<BodyMut<'_>, Error> {
        Ok(BodyMut { slot: self.state.find_body(body)?, world: self })
    }

    /// All the bodies, disabled ones too, in the order of their handles' [`index`](BodyHandle::index).
    pub fn bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        self.state.bodies.iter().map(|(slot, _)| BodyRef::new(&self.state, slot))
    }

    /// The number of bodies, disabled ones too.
    pub fn body_count(&self) -> usize {
        self.state.bodies.len()
    }

    /// The first body with this name. It looks at every body, so keep the handle.
    pub fn body_named(&self, name: &str) -> Option<BodyHandle> {
        self.bodies().find(|body| body.name() == Some(name)).map(|body| body.handle())
    }
}

fn in_list(error: Error, index: usize) -> Error {
    error.within(format_args!("bodies[{index}]"))
}

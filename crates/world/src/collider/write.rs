//! Changing a collider.

use drystone_geom::Pose;
use drystone_shapes::Shape;
use glam::Vec3;

use super::{ColliderRecord, ColliderRef, Fitter, Library};
use crate::access::{debug_as_handle, setters};
use crate::desc::check;
use crate::{ColliderDesc, ColliderHandle, Combine, Error, Filter, ShapeSource, World};

/// A collider in a world, for changing. `None` leaves a setting to the body again. A change takes effect at once,
/// the body's mass follows, and what it affects wakes; writing a value that it already has wakes nothing.
///
/// ```
/// use drystone::prelude::*;
///
/// let mut world = World::new();
/// let body = world.add_body(BodyDesc::new(BodyKind::Dynamic))?;
/// let block = world.add_collider(body, Shape::cuboid([1.0; 3])?)?;
/// world.collider_mut(block)?.set_density(500.0)?;
/// assert_eq!(world.body(body)?.mass(), 500.0);
/// # Ok::<(), drystone::Error>(())
/// ```
pub struct ColliderMut<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) slot: u32,
}

debug_as_handle!(ColliderMut);

impl ColliderMut<'_> {
    /// The same collider, for reading.
    pub fn as_ref(&self) -> ColliderRef<'_> {
        ColliderRef::new(&self.world.state, self.slot)
    }

    /// Its handle.
    pub fn handle(&self) -> ColliderHandle {
        self.as_ref().handle()
    }

    pub(super) fn record(&self) -> &ColliderRecord {
        &self.world.state.colliders[self.slot]
    }

    fn setup(&self) -> &ColliderDesc {
        &self.record().setup
    }

    fn edit(&mut self, change: impl FnOnce(&mut ColliderDesc)) -> Result<(), Error> {
        let mut setup = self.setup().clone();
        change(&mut setup);
        if setup == *self.setup() {
            return Ok(());
        }
        setup.validate()?;
        self.reconfigure(setup, self.record().shape.clone())
    }

    fn edit_valid(&mut self, change: impl FnOnce(&mut ColliderDesc)) {
        self.edit(change).expect("the field has no bad values and no bearing on the shape");
    }

    fn reconfigure(&mut self, setup: ColliderDesc, shape: Shape) -> Result<(), Error> {
        let old = self.record();
        let (body, fit) = (old.body, self.world.state.fit_of(old.body));
        let refits = !shape.ptr_eq(&old.shape) || fit.stretch(setup.rotation) != fit.stretch(old.setup.rotation);
        let fitted = if refits { Fitter::default().fit(&shape, setup.rotation, fit)? } else { old.fitted.clone() };
        let setup = self.world.sharing.colliders.share(setup);
        self.world.state.configure_collider(self.slot, ColliderRecord { body, setup, shape, fitted });
        if refits {
            self.world.warn_of_shape(self.slot);
        }
        Ok(())
    }

    /// Replaces its shape, and lets go of the old one. An equal shape changes nothing.
    pub fn set_shape(&mut self, shape: impl Into<ShapeSource>) -> Result<(), Error> {
        let shape = self.world.build_shape(&shape.into(), &Library::new())?;
        if shape == self.record().shape { Ok(()) } else { self.reconfigure(self.setup().clone(), shape) }
    }

    /// Moves it within the body's frame, before the body's scale.
    pub fn set_local_pose(&mut self, pose: Pose) -> Result<(), Error> {
        let Pose { position, rotation } = check::pose(pose)?;
        self.edit(|setup| (setup.position, setup.rotation) = (position, rotation))
    }

    setters!(ColliderDesc checked {
        set_density => density: impl Into<Option<f32>>,
        set_friction => friction: impl Into<Option<f32>>,
        set_restitution => restitution: impl Into<Option<f32>>,
        set_rolling_resistance => rolling_resistance: impl Into<Option<f32>>,
        set_minimum_hit_speed => minimum_hit_speed: impl Into<Option<f32>>,
        set_surface_velocity => surface_velocity: impl Into<Option<Vec3>>,
    });

    setters!(ColliderDesc {
        set_friction_combine => friction_combine: impl Into<Option<Combine>>,
        set_restitution_combine => restitution_combine: impl Into<Option<Combine>>,
        set_layers => layers: impl Into<Option<u64>>,
        set_collides_with => collides_with: impl Into<Option<u64>>,
        set_ignores => ignores: impl Into<Option<u64>>,
        set_group => group: impl Into<Option<u32>>,
        set_sensor => sensor: impl Into<Option<bool>>,
        set_contact_hook => contact_hook: impl Into<Option<bool>>,
        set_enabled => enabled: bool,
        set_user_data => user_data: impl Into<Option<u64>>,
    });

    /// Changes the three masks and the group.
    pub fn set_filter(&mut self, filter: impl Into<Option<Filter>>) {
        let filter = filter.into();
        self.edit_valid(|setup| {
            setup.layers = filter.map(|filter| filter.layers);
            setup.collides_with = filter.map(|filter| filter.collides_with);
            setup.ignores = filter.map(|filter| filter.ignores);
            setup.group = filter.map(|filter| filter.group);
        });
    }

    /// Changes its name.
    pub fn set_name(&mut self, name: Option<&str>) {
        self.edit_valid(|setup| setup.name = name.map(Into::into));
    }
}

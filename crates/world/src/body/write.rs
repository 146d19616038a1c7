//! Changing a body's settings.

use drystone_geom::{MassProperties, Pose};
use drystone_shapes::DynamicMeshStrategy;
use glam::{DVec3, Quat, Vec3};

use super::BodyRef;
use crate::access::{debug_as_handle, read_through, setters};
use crate::desc::check;
use crate::{BodyDesc, BodyHandle, BodyKind, Combine, Error, Filter, IntoScale, World};

/// A body in a world, for changing. A change takes effect at once and wakes what it affects; writing a value that
/// the body already has wakes nothing.
///
/// ```
/// use drystone::prelude::*;
///
/// let mut world = World::new();
/// let handle = world.add_body(BodyDesc::dynamic(Shape::sphere(0.1)?))?;
/// let mut body = world.body_mut(handle)?;
/// body.set_mass(2.0)?;
/// body.apply_impulse([6.0, 0.0, 0.0])?;
/// assert_eq!(body.velocity().x, 3.0);
/// # Ok::<(), drystone::Error>(())
/// ```
pub struct BodyMut<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) slot: u32,
}

debug_as_handle!(BodyMut);

impl BodyMut<'_> {
    /// The same body, for reading.
    pub fn as_ref(&self) -> BodyRef<'_> {
        BodyRef::new(&self.world.state, self.slot)
    }

    read_through!(BodyRef {
        handle: BodyHandle,
        position: Vec3,
        position_f64: DVec3,
        rotation: Quat,
        pose: Pose,
        velocity: Vec3,
        angular_velocity: Vec3,
        mass: f32,
    });

    pub(super) fn setup(&self) -> &BodyDesc {
        &self.world.state.bodies[self.slot].setup
    }

    fn edit(&mut self, change: impl FnOnce(&mut BodyDesc)) -> Result<(), Error> {
        let mut setup = self.setup().clone();
        change(&mut setup);
        if setup == *self.setup() {
            return Ok(());
        }
        setup.validate()?;
        self.world.reconfigure_body(self.slot, setup, self.as_ref().scale())
    }

    fn edit_valid(&mut self, change: impl FnOnce(&mut BodyDesc)) {
        self.edit(change).expect("the field has no bad values and no bearing on shapes");
    }

    setters!(BodyDesc checked {
        set_kind => kind: BodyKind,
        set_density => density: impl Into<Option<f32>>,
        set_mass => mass: impl Into<Option<f32>>,
        set_center_of_mass => center_of_mass: impl Into<Option<Vec3>>,
        set_friction => friction: impl Into<Option<f32>>,
        set_restitution => restitution: impl Into<Option<f32>>,
        set_rolling_resistance => rolling_resistance: impl Into<Option<f32>>,
        set_minimum_hit_speed => minimum_hit_speed: impl Into<Option<f32>>,
        set_gravity_scale => gravity_scale: f32,
        set_linear_damping => linear_damping: f32,
        set_angular_damping => angular_damping: f32,
        set_minimum_substeps => minimum_substeps: u32,
        set_dynamic_mesh_strategy => dynamic_mesh_strategy: impl Into<Option<DynamicMeshStrategy>>,
        set_inertia => inertia: impl Into<Option<Vec3>>,
    });

    setters!(BodyDesc {
        set_friction_combine => friction_combine: impl Into<Option<Combine>>,
        set_restitution_combine => restitution_combine: impl Into<Option<Combine>>,
        set_lock_translation => lock_translation: [bool; 3],
        set_lock_rotation => lock_rotation: [bool; 3],
        set_layers => layers: u64,
        set_collides_with => collides_with: u64,
        set_ignores => ignores: u64,
        set_group => group: u32,
        set_sensor => sensor: bool,
        set_contact_hook => contact_hook: bool,
        set_can_sleep => can_sleep: bool,
        set_bullet => bullet: bool,
    });

    /// Changes its [`surface_velocity`](BodyDesc#structfield.surface_velocity), in m/s along its own axes.
    pub fn set_surface_velocity(&mut self, velocity: impl Into<Vec3>) -> Result<(), Error> {
        self.edit(|setup| setup.surface_velocity = velocity.into())
    }

    /// Changes its [`inertia_rotation`](BodyDesc#structfield.inertia_rotation).
    pub fn set_inertia_rotation(&mut self, rotation: Quat) -> Result<(), Error> {
        let rotation = check::rotation("inertiaRotation", rotation)?;
        self.edit(|setup| setup.inertia_rotation = rotation)
    }

    /// Changes its [`weighed_from`](BodyDesc#structfield.weighed_from).
    pub fn set_weighed_from(&mut self, solid: impl Into<Option<MassProperties>>) -> Result<(), Error> {
        self.edit(|setup| setup.weighed_from = solid.into().map(Box::new))
    }

    /// Changes the three masks and the group.
    pub fn set_filter(&mut self, filter: Filter) {
        self.edit_valid(|setup| *setup = std::mem::take(setup).filter(filter));
    }

    /// Replaces its scale with one number or three. Its bounds and inertia follow, and so does a mass that comes
    /// from density.
    pub fn set_scale(&mut self, scale: impl IntoScale) -> Result<(), Error> {
        let scale = check::scale("scale", scale.into_scale())?;
        if scale == self.as_ref().scale() {
            return Ok(());
        }
        self.world.reconfigure_body(self.slot, self.setup().clone(), scale)
    }

    /// Takes it out of steps and queries, with its joints, or puts it back, awake, with the velocity that it had.
    pub fn set_enabled(&mut self, enabled: bool) {
        if enabled { self.world.state.enable_body(self.slot) } else { self.world.state.disable_body(self.slot) }
    }

    /// Changes its name.
    pub fn set_name(&mut self, name: Option<&str>) {
        if self.as_ref().name() != name {
            self.world.state.bodies[self.slot].extras_mut().name = name.map(Into::into);
        }
    }

    /// Changes its user data.
    pub fn set_user_data(&mut self, user_data: u64) {
        if self.as_ref().user_data() != user_data {
            self.world.state.bodies[self.slot].user_data = user_data;
        }
    }
}

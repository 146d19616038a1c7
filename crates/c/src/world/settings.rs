//! A world's settings.

use drystone::Settings;

use crate::boundary::*;
use crate::values::*;

/// What holds for a whole world.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsSettings {
    /// Filled in by the library.
    pub header: DsHeader,
    /// In m/s^2. By default 9.81 along -Y.
    pub gravity: DsVec3,
    /// The length of a step, from 1e-6 to 10 seconds. By default 1/60.
    pub time_step: f32,
    /// The solver's passes in a step, from 1 to 255. More is stiffer and slower. By default 4.
    pub substeps: u32,
    /// For bodies and colliders that set none. By default 0.5.
    pub friction: f32,
    /// Bounciness, for those that set none. By default 0.
    pub restitution: f32,
    /// For those that set none. By default 0.
    pub rolling_resistance: f32,
    /// For those that set none, in kg/m^3. By default 1,000.
    pub density: f32,
    /// Where neither surface names a rule. By default the geometric mean.
    pub friction_combine: DsCombine,
    /// Where neither surface names a rule. By default the maximum.
    pub restitution_combine: DsCombine,
    /// Whether bodies at rest fall asleep. By default they do.
    pub sleeping: DsBool,
    /// No dynamic body moves faster, in m/s. By default 500.
    pub maximum_speed: f32,
    /// No dynamic body turns faster, in rad/s. By default 180.
    pub maximum_angular_speed: f32,
    /// Impacts at this speed or more give a `DS_EVENT_HIT`, in m/s. By default infinite.
    pub minimum_hit_speed: f32,
    /// For bodies that name none. By default the convex hull.
    pub dynamic_mesh_strategy: DsMeshStrategy,
}
growable!(DsSettings);

impl From<Settings> for DsSettings {
    fn from(settings: Settings) -> Self {
        Self {
            header: DsHeader::default(),
            gravity: settings.gravity.into(),
            time_step: settings.time_step,
            substeps: settings.substeps,
            friction: settings.friction,
            restitution: settings.restitution,
            rolling_resistance: settings.rolling_resistance,
            density: settings.density,
            friction_combine: code(Some(settings.friction_combine), COMBINES),
            restitution_combine: code(Some(settings.restitution_combine), COMBINES),
            sleeping: settings.sleeping.into(),
            maximum_speed: settings.maximum_speed,
            maximum_angular_speed: settings.maximum_angular_speed,
            minimum_hit_speed: settings.minimum_hit_speed,
            dynamic_mesh_strategy: code(Some(settings.dynamic_mesh_strategy), MESH_STRATEGIES),
        }
    }
}

impl Default for DsSettings {
    fn default() -> Self {
        Settings::default().into()
    }
}

fn definite<T: Copy>(name: &str, value: u32, table: &[Option<T>]) -> Outcome<T> {
    choice(name, value, table)?.ok_or_else(|| Failure::invalid(name, "a world cannot leave it unset"))
}

impl DsSettings {
    /// `base` gives the settings that C does not have.
    pub(super) fn applied_to(self, base: Settings) -> Outcome<Settings> {
        Ok(base
            .gravity(self.gravity)
            .time_step(self.time_step)
            .substeps(self.substeps)
            .friction(self.friction)
            .restitution(self.restitution)
            .rolling_resistance(self.rolling_resistance)
            .density(self.density)
            .friction_combine(definite("friction_combine", self.friction_combine, COMBINES)?)
            .restitution_combine(definite("restitution_combine", self.restitution_combine, COMBINES)?)
            .sleeping(flag("sleeping", self.sleeping)?)
            .maximum_speed(self.maximum_speed)
            .maximum_angular_speed(self.maximum_angular_speed)
            .minimum_hit_speed(self.minimum_hit_speed)
            .dynamic_mesh_strategy(definite("dynamic_mesh_strategy", self.dynamic_mesh_strategy, MESH_STRATEGIES)?))
    }
}

/// Fills in the default settings.
#[unsafe(no_mangle)]
pub extern "C" fn ds_settings_init(settings: PtrMut<DsSettings>, size: usize) -> DsStatus {
    settings.init("settings", size)
}

/// Reads a world's settings.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_settings(world: Ptr<DsWorld>, settings: PtrMut<DsSettings>, size: usize) -> DsStatus {
    world.read(|world| settings.store("settings", size, world.settings().into()))
}

/// Changes a world's settings, from the next step and for existing bodies too.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_set_settings(world: PtrMut<DsWorld>, settings: Ptr<DsSettings>) -> DsStatus {
    world.write(|world| {
        let settings = settings.load_over("settings", world.settings().into())?;
        Ok(world.set_settings(settings.applied_to(world.settings())?)?)
    })
}

/// Changes a world's gravity, in m/s^2, and wakes the bodies that sleep.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_set_gravity(world: PtrMut<DsWorld>, gravity: DsVec3) -> DsStatus {
    world.write(|world| Ok(world.set_gravity(gravity)?))
}

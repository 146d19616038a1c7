//! Describing a body.

use std::ffi::c_char;

use drystone::{BodyDesc, BodyKind, Filter};

use crate::boundary::*;
use crate::collider::desc::DsColliderDesc;
use crate::shape::DsShape;
use crate::values::*;

/// What moves a body.
pub type DsBodyKind = u32;
/// Gravity, forces, contacts and joints.
pub const DS_BODY_DYNAMIC: DsBodyKind = 0;
/// The velocity or target pose that you give it. Nothing pushes it.
pub const DS_BODY_KINEMATIC: DsBodyKind = 1;
/// Nothing but a teleport.
pub const DS_BODY_STATIC: DsBodyKind = 2;

pub(crate) const BODY_KINDS: &[BodyKind] = &[BodyKind::Dynamic, BodyKind::Kinematic, BodyKind::Static];

/// All that a body is made from. The world copies what the pointers lead to. The settings of surfaces, from `density`
/// to `minimum_hit_speed`, are for the colliders that set none. They are unset by default, which leaves them to the
/// world.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsBodyDesc {
    /// Filled in by the library.
    pub header: DsHeader,
    /// Makes a first collider that sets nothing else. It may be null.
    pub shape: Ptr<DsShape>,
    /// Its origin.
    pub position: DsPosition,
    /// Its rotation.
    pub rotation: DsQuat,
    /// By default dynamic.
    pub kind: DsBodyKind,
    /// Stretches its colliders and their positions along its axes. By default 1.
    pub scale: DsVec3,
    /// Of its centre of mass, in m/s.
    pub velocity: DsVec3,
    /// About the world's axes, in rad/s.
    pub angular_velocity: DsVec3,
    /// Yours, reported with its events.
    pub user_data: u64,
    /// For messages and for finding it again. It may be null.
    pub name: Ptr<c_char>,
    /// Its colliders, after the one that `shape` makes.
    pub colliders: Ptr<DsColliderDesc>,
    /// The number of those, which may be 0.
    pub collider_count: usize,
    /// For colliders that set none.
    pub filter: DsFilter,
    /// The total, in kg. It may be infinite. By default `DS_UNSET`, for volume times density.
    pub mass: f32,
    /// In its own frame, in metres. By default all `DS_UNSET`, for the computed one.
    pub center_of_mass: DsVec3,
    /// The principal moments, in kg m^2. By default all `DS_UNSET`, for the computed ones.
    pub inertia: DsVec3,
    /// Turns the axes of `inertia` into its own frame.
    pub inertia_rotation: DsQuat,
    /// In kg/m^3.
    pub density: f32,
    /// The coefficient of friction, 0 or more.
    pub friction: f32,
    /// The share of its speed that it keeps in a bounce.
    pub restitution: f32,
    /// The torque that resists rolling, as a share of the normal force times the radius.
    pub rolling_resistance: f32,
    /// How its friction combines with the other side's.
    pub friction_combine: DsCombine,
    /// How its restitution combines with the other side's.
    pub restitution_combine: DsCombine,
    /// Its impacts at this speed or more give a `DS_EVENT_HIT`, in m/s.
    pub minimum_hit_speed: f32,
    /// Makes it a conveyor that runs at this velocity, in m/s along its own axes.
    pub surface_velocity: DsVec3,
    /// Multiplies the world's gravity. By default 1.
    pub gravity_scale: f32,
    /// The rate at which its velocity decays, in 1/s.
    pub linear_damping: f32,
    /// The rate at which its angular velocity decays, in 1/s.
    pub angular_damping: f32,
    /// The world's axes that it does not move along.
    pub lock_translation: DsAxes,
    /// The world's axes that it does not turn about.
    pub lock_rotation: DsAxes,
    /// Whether its colliders only report overlaps, unless they say otherwise.
    pub sensor: DsBool,
    /// Whether their contacts go through the contact hook, unless they say otherwise.
    pub contact_hook: DsBool,
    /// Whether it takes part in steps and queries. By default it does.
    pub enabled: DsBool,
    /// Whether it starts asleep.
    pub asleep: DsBool,
    /// Whether it falls asleep at rest. By default it does.
    pub can_sleep: DsBool,
    /// No fast body passes through a static or kinematic one. A bullet does not pass through dynamic ones.
    pub bullet: DsBool,
    /// It and all that it touches take at least this many substeps, up to 255.
    pub minimum_substeps: u32,
    /// What becomes of its meshes while it is dynamic.
    pub dynamic_mesh_strategy: DsMeshStrategy,
}
growable!(DsBodyDesc);

impl From<&BodyDesc> for DsBodyDesc {
    fn from(desc: &BodyDesc) -> Self {
        let filter = Filter::default().layers(desc.layers).collides_with(desc.collides_with).ignores(desc.ignores);
        Self {
            header: DsHeader::default(),
            shape: Ptr::default(),
            position: desc.position.into(),
            rotation: desc.rotation.into(),
            kind: code(desc.kind, BODY_KINDS),
            scale: desc.scale.into(),
            velocity: desc.velocity.into(),
            angular_velocity: desc.angular_velocity.into(),
            user_data: desc.user_data,
            name: Ptr::default(),
            colliders: Ptr::default(),
            collider_count: 0,
            filter: filter.group(desc.group).into(),
            mass: desc.mass.unwrap_or(UNSET),
            center_of_mass: desc.center_of_mass.map_or(UNSET_VECTOR, Into::into),
            inertia: desc.inertia.map_or(UNSET_VECTOR, Into::into),
            inertia_rotation: desc.inertia_rotation.into(),
            density: desc.density.unwrap_or(UNSET),
            friction: desc.friction.unwrap_or(UNSET),
            restitution: desc.restitution.unwrap_or(UNSET),
            rolling_resistance: desc.rolling_resistance.unwrap_or(UNSET),
            friction_combine: code(desc.friction_combine, COMBINES),
            restitution_combine: code(desc.restitution_combine, COMBINES),
            minimum_hit_speed: desc.minimum_hit_speed.unwrap_or(UNSET),
            surface_velocity: desc.surface_velocity.into(),
            gravity_scale: desc.gravity_scale,
            linear_damping: desc.linear_damping,
            angular_damping: desc.angular_damping,
            lock_translation: axes_mask(desc.lock_translation),
            lock_rotation: axes_mask(desc.lock_rotation),
            sensor: desc.sensor.into(),
            contact_hook: desc.contact_hook.into(),
            enabled: desc.enabled.into(),
            asleep: desc.asleep.into(),
            can_sleep: desc.can_sleep.into(),
            bullet: desc.bullet.into(),
            minimum_substeps: desc.minimum_substeps,
            dynamic_mesh_strategy: code(desc.dynamic_mesh_strategy, MESH_STRATEGIES),
        }
    }
}

impl Default for DsBodyDesc {
    fn default() -> Self {
        (&BodyDesc::new(BodyKind::Dynamic)).into()
    }
}

impl DsBodyDesc {
    pub(super) fn to_engine(self) -> Outcome<BodyDesc> {
        let mut desc = BodyDesc::new(choice("kind", self.kind, BODY_KINDS)?)
            .position_f64(self.position)
            .rotation(self.rotation.into())
            .velocity(self.velocity)
            .angular_velocity(self.angular_velocity)
            .user_data(self.user_data)
            .filter(self.filter.to_engine()?)
            .inertia_rotation(self.inertia_rotation.into())
            .surface_velocity(self.surface_velocity)
            .gravity_scale(self.gravity_scale)
            .linear_damping(self.linear_damping)
            .angular_damping(self.angular_damping)
            .lock_translation(axes("lock_translation", self.lock_translation)?)
            .lock_rotation(axes("lock_rotation", self.lock_rotation)?)
            .sensor(flag("sensor", self.sensor)?)
            .contact_hook(flag("contact_hook", self.contact_hook)?)
            .enabled(flag("enabled", self.enabled)?)
            .asleep(flag("asleep", self.asleep)?)
            .can_sleep(flag("can_sleep", self.can_sleep)?)
            .bullet(flag("bullet", self.bullet)?)
            .minimum_substeps(self.minimum_substeps);
        if !self.shape.is_null() {
            desc.shape = Some(self.shape.shape()?.into());
        }
        desc.scale = self.scale.into();
        desc.name = self.name.optional_text("name")?.map(Into::into);
        desc.colliders = self.colliders.load_all("colliders", self.collider_count, DsColliderDesc::to_engine)?;
        desc.mass = if_set(self.mass);
        desc.center_of_mass = vector_if_set("center_of_mass", self.center_of_mass)?;
        desc.inertia = vector_if_set("inertia", self.inertia)?;
        desc.density = if_set(self.density);
        desc.friction = if_set(self.friction);
        desc.restitution = if_set(self.restitution);
        desc.rolling_resistance = if_set(self.rolling_resistance);
        desc.friction_combine = choice("friction_combine", self.friction_combine, COMBINES)?;
        desc.restitution_combine = choice("restitution_combine", self.restitution_combine, COMBINES)?;
        desc.minimum_hit_speed = if_set(self.minimum_hit_speed);
        desc.dynamic_mesh_strategy = choice("dynamic_mesh_strategy", self.dynamic_mesh_strategy, MESH_STRATEGIES)?;
        Ok(desc)
    }
}

/// Fills in a dynamic body at the origin, with no shape yet.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_desc_init(desc: PtrMut<DsBodyDesc>, size: usize) -> DsStatus {
    desc.init("desc", size)
}

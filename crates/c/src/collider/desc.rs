//! Describing a collider.

use std::ffi::c_char;

use drystone::{ColliderDesc, Filter};

use crate::boundary::*;
use crate::shape::DsShape;
use crate::values::*;

/// In place of 0 or 1 in a collider's `sensor` or `contact_hook`: as its body says.
pub const DS_INHERIT: u32 = 2;

pub(super) const INHERITED_FLAGS: &[Option<bool>] = &[Some(false), Some(true), None];

/// A shape on a body, with its own place and surface. What it leaves unset is the body's, or else the world's. By
/// default that is everything from `density` to `contact_hook`. The world copies what the pointers lead to.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsColliderDesc {
    /// Filled in by the library.
    pub header: DsHeader,
    /// Its shape, before the body's scale. It must not be null.
    pub shape: Ptr<DsShape>,
    /// For messages and for finding it again. It may be null.
    pub name: Ptr<c_char>,
    /// In the body's frame, in metres, before the body's scale.
    pub position: DsVec3,
    /// In the body's frame.
    pub rotation: DsQuat,
    /// In kg/m^3.
    pub density: f32,
    /// The coefficient of friction, 0 or more.
    pub friction: f32,
    /// The share of its speed that a body keeps in a bounce.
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
    /// Whether it only reports overlaps: 0, 1 or `DS_INHERIT`.
    pub sensor: u32,
    /// Whether its contacts go through the contact hook: 0, 1 or `DS_INHERIT`.
    pub contact_hook: u32,
    /// A disabled collider meets nothing and weighs nothing. By default it is enabled.
    pub enabled: DsBool,
    /// Whether `filter` is used in place of the body's.
    pub has_filter: DsBool,
    /// Whether `user_data` is used in place of the body's.
    pub has_user_data: DsBool,
    /// What it meets. Changing it without setting `has_filter` is an error.
    pub filter: DsFilter,
    /// Yours, reported with its events. Changing it without setting `has_user_data` is an error.
    pub user_data: u64,
}
growable!(DsColliderDesc);

impl Default for DsColliderDesc {
    fn default() -> Self {
        // The shape is left out of the result, so a name will do for it.
        (&ColliderDesc::new("")).into()
    }
}

impl From<&ColliderDesc> for DsColliderDesc {
    fn from(desc: &ColliderDesc) -> Self {
        Self {
            header: DsHeader::default(),
            shape: Ptr::default(),
            name: Ptr::default(),
            position: desc.position.into(),
            rotation: desc.rotation.into(),
            density: desc.density.unwrap_or(UNSET),
            friction: desc.friction.unwrap_or(UNSET),
            restitution: desc.restitution.unwrap_or(UNSET),
            rolling_resistance: desc.rolling_resistance.unwrap_or(UNSET),
            friction_combine: code(desc.friction_combine, COMBINES),
            restitution_combine: code(desc.restitution_combine, COMBINES),
            minimum_hit_speed: desc.minimum_hit_speed.unwrap_or(UNSET),
            surface_velocity: desc.surface_velocity.map_or(UNSET_VECTOR, Into::into),
            sensor: code(desc.sensor, INHERITED_FLAGS),
            contact_hook: code(desc.contact_hook, INHERITED_FLAGS),
            enabled: desc.enabled.into(),
            has_filter: (desc.layers.or(desc.collides_with).or(desc.ignores).is_some() || desc.group.is_some()).into(),
            has_user_data: desc.user_data.is_some().into(),
            filter: Filter::default().into(),
            user_data: desc.user_data.unwrap_or(0),
        }
    }
}

/// A value that was changed without its flag would otherwise be ignored in silence.
fn flagged<T: Default + PartialEq>(name: &str, has_value: DsBool, value: T) -> Outcome<Option<T>> {
    match flag(name, has_value)? {
        true => Ok(Some(value)),
        false if value == T::default() => Ok(None),
        false => Err(Failure::invalid(name, "must be 1, since the field that it stands for was changed")),
    }
}

impl DsColliderDesc {
    pub(crate) fn to_engine(self) -> Outcome<ColliderDesc> {
        let mut desc = ColliderDesc::new(self.shape.shape()?)
            .position(self.position)
            .rotation(self.rotation.into())
            .enabled(flag("enabled", self.enabled)?);
        if let Some(filter) = flagged("has_filter", self.has_filter, self.filter.to_engine()?)? {
            desc = desc.filter(filter);
        }
        desc.name = self.name.optional_text("name")?.map(Into::into);
        desc.density = if_set(self.density);
        desc.friction = if_set(self.friction);
        desc.restitution = if_set(self.restitution);
        desc.rolling_resistance = if_set(self.rolling_resistance);
        desc.friction_combine = choice("friction_combine", self.friction_combine, COMBINES)?;
        desc.restitution_combine = choice("restitution_combine", self.restitution_combine, COMBINES)?;
        desc.minimum_hit_speed = if_set(self.minimum_hit_speed);
        desc.surface_velocity = vector_if_set("surface_velocity", self.surface_velocity)?;
        desc.sensor = choice("sensor", self.sensor, INHERITED_FLAGS)?;
        desc.contact_hook = choice("contact_hook", self.contact_hook, INHERITED_FLAGS)?;
        desc.user_data = flagged("has_user_data", self.has_user_data, self.user_data)?;
        Ok(desc)
    }
}

/// Fills in a collider at its body's origin, with no shape yet.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_desc_init(desc: PtrMut<DsColliderDesc>, size: usize) -> DsStatus {
    desc.init("desc", size)
}

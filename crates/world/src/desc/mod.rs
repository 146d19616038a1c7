//! Descriptors: the plain data that worlds, bodies, colliders and joints are made from.

/// Builder methods that each set the field of the same name.
macro_rules! builders {
    ($($field:ident: $argument:ty),* $(,)?) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
        #[must_use]
        pub fn $field(mut self, $field: $argument) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}
pub(crate) use builders;

/// The two builder methods of a position that is kept in double precision.
macro_rules! position_builders {
    ($field:ident, $double:ident) => {
        #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
        #[must_use]
        pub fn $field(self, $field: impl Into<glam::Vec3>) -> Self {
            self.$double($field.into().as_dvec3())
        }

        #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ") in double precision.")]
        #[must_use]
        pub fn $double(self, $field: impl Into<glam::DVec3>) -> Self {
            Self { $field: $field.into(), ..self }
        }
    };
}
pub(crate) use position_builders;

mod body;
pub(crate) mod check;
mod collider;
mod combine;
mod filter;
mod joint;
mod joint_axes;
mod joint_end;
mod settings;
mod world;

pub use body::{BodyDesc, BodyKind};
pub use collider::{ColliderDesc, ShapeSource};
pub use combine::Combine;
pub use filter::Filter;
pub use joint::JointDesc;
pub(crate) use joint::rotation_from_x;
pub use joint_axes::{Drive, DriveMode, Limit, RotationDrive};
pub use joint_end::{Attachment, BodyId, JointId, Space};
pub use settings::Settings;
#[cfg(feature = "serde")]
pub(crate) use world::Version;
pub use world::WorldDesc;

//! The components that describe a world.
//!
//! Each has a summary tick, with which a whole table of unchanged entities is passed over at once.

/// A component or resource that wraps one value, and derefs to it.
macro_rules! wrapper {
    ($(#[$attribute:meta])* $name:ident($type:ty)) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name(pub $type);

        impl std::ops::Deref for $name {
            type Target = $type;

            fn deref(&self) -> &$type {
                &self.0
            }
        }

        impl std::ops::DerefMut for $name {
            fn deref_mut(&mut self) -> &mut $type {
                &mut self.0
            }
        }
    };
}
pub(crate) use wrapper;

/// Components that wrap one value.
macro_rules! values {
    ($($(#[$attribute:meta])* $name:ident($type:ty);)*) => {$(
        $crate::components::wrapper! {
            #[derive(bevy_ecs::component::Component)]
            #[component(summary_tick)]
            $(#[$attribute])*
            $name($type)
        }
    )*};
}

/// Components that hold nothing.
macro_rules! markers {
    ($($(#[$attribute:meta])* $name:ident;)*) => {$(
        $(#[$attribute])*
        #[derive(bevy_ecs::component::Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[component(summary_tick)]
        pub struct $name;
    )*};
}

/// Builder methods that each set the field of their name.
macro_rules! builders {
    ($($field:ident: $type:ty),* $(,)?) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
        #[must_use]
        pub fn $field(mut self, $field: $type) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}
pub(crate) use builders;

mod body;
mod character;
mod collider;
mod forces;
mod joint;
mod surface;
mod vehicle;

pub use body::*;
pub use character::*;
pub use collider::*;
pub use forces::*;
pub use joint::*;
pub use surface::*;
pub use vehicle::*;

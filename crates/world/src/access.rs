//! The getters and setters that bodies, colliders and joints have for each plain field of their descriptors.

/// Getters that read a field of `self.setup()`.
macro_rules! getters {
    ($desc:ident { $($field:ident: $type:ty),* $(,)? }) => {$(
        #[doc = concat!("Its [`", stringify!($field), "`](crate::", stringify!($desc), "#structfield.", stringify!($field), ").")]
        pub fn $field(&self) -> $type {
            self.setup().$field
        }
    )*};
}
pub(crate) use getters;

/// Setters that go through `self.edit`, for values that it may refuse, or `self.edit_valid`.
macro_rules! setters {
    ($desc:ident checked { $($name:ident => $field:ident: $type:ty),* $(,)? }) => {$(
        #[doc = concat!("Changes its [`", stringify!($field), "`](crate::", stringify!($desc), "#structfield.", stringify!($field), ").")]
        pub fn $name(&mut self, $field: $type) -> Result<(), $crate::Error> {
            let value = $field.into();
            if self.setup().$field == value { Ok(()) } else { self.edit(|setup| setup.$field = value) }
        }
    )*};
    ($desc:ident { $($name:ident => $field:ident: $type:ty),* $(,)? }) => {$(
        #[doc = concat!("Changes its [`", stringify!($field), "`](crate::", stringify!($desc), "#structfield.", stringify!($field), ").")]
        pub fn $name(&mut self, $field: $type) {
            let value = $field.into();
            if self.setup().$field != value {
                self.edit_valid(|setup| setup.$field = value);
            }
        }
    )*};
}
pub(crate) use setters;

/// The getters that a view for changing borrows from its view for reading.
macro_rules! read_through {
    ($view:ident { $($name:ident: $type:ty),* $(,)? }) => {$(
        #[doc = concat!("See [`", stringify!($view), "::", stringify!($name), "`].")]
        pub fn $name(&self) -> $type {
            self.as_ref().$name()
        }
    )*};
}
pub(crate) use read_through;

/// `Debug` for a view, which shows its handle and not the world behind it.
macro_rules! debug_as_handle {
    ($($view:ident),*) => {$(
        impl std::fmt::Debug for $view<'_> {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.debug_tuple(stringify!($view)).field(&self.handle()).finish()
            }
        }
    )*};
}
pub(crate) use debug_as_handle;

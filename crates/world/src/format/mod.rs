//! The forms in which a world is stored.

#[cfg(feature = "serde")]
pub(crate) mod json;
#[cfg(feature = "serde")]
pub(crate) mod snapshot;

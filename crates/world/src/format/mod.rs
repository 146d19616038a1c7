//! The forms in which worlds and scenes are stored.

#[cfg(feature = "serde")]
pub(crate) mod json;
#[cfg(feature = "serde")]
pub(crate) mod scene;
mod scene_object;
#[cfg(feature = "serde")]
pub(crate) mod snapshot;

pub(crate) use scene_object::scene_object;

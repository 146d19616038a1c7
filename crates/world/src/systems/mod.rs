//! Systems: the kinds of object that are built on bodies, such as characters.
//!
//! A system is a folder here, with a type that holds its state and implements [`System`], and a line in the list below.
//! The rest of the world knows nothing of it. Its public methods are `impl World` blocks in its own folder.

pub(crate) mod character;
pub(crate) mod instances;
mod system;

pub use character::{CharacterContact, CharacterDesc, CharacterHandle, CharacterMut, CharacterRef};
pub use instances::{InstanceChanges, InstanceCollider, InstanceMatrix, InstanceOptions, InstancesHandle};
pub(crate) use system::{FindBody, System};

// Every hook is called in this order. A name here is the field of `state.systems` and of `world.scratch`, and also
// names the system's section of a snapshot's bytes, so it never changes once it is released.
system::systems! {
    instances: instances::Instances,
    characters: character::Characters,
    character_touches: character::CharacterTouches,
}

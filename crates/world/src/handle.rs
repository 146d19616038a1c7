//! Names for the things in a world.

use std::fmt;

/// What the handle types have in common.
pub(crate) trait Handle: Copy {
    fn new(slot: u32, generation: u32) -> Self;
    fn slot(self) -> u32;
    fn generation(self) -> u32;
}

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        ///
        /// Once that is removed the handle is stale: it gives an error, and never reaches what takes its place.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, $crate::hash::StateHash)]
        pub struct $name {
            slot: u32,
            generation: u32,
        }

        impl $name {
            /// The handle as one number, which is never 0.
            pub const fn to_bits(self) -> u64 {
                (self.generation as u64) << 32 | self.slot as u64
            }

            /// Undoes [`to_bits`](Self::to_bits). A number that no handle gave makes a stale handle.
            pub const fn from_bits(bits: u64) -> Self {
                Self { slot: bits as u32, generation: (bits >> 32) as u32 }
            }

            /// A small number that no other live handle of this type has, for indexing your own arrays.
            /// It is used again after a removal.
            pub const fn index(self) -> usize {
                self.slot as usize
            }
        }

        impl $crate::handle::Handle for $name {
            #[inline]
            fn new(slot: u32, generation: u32) -> Self {
                Self { slot, generation }
            }

            #[inline]
            fn slot(self) -> u32 {
                self.slot
            }

            #[inline]
            fn generation(self) -> u32 {
                self.generation
            }
        }

        /// As the number that `to_bits` gives.
        #[cfg(feature = "serde")]
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                output.serialize_u64(self.to_bits())
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                serde::Deserialize::deserialize(input).map(Self::from_bits)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                $crate::handle::write_handle(out, stringify!($name), self.slot, self.generation)
            }
        }
    };
}
pub(crate) use handle;

pub(crate) fn write_handle(out: &mut fmt::Formatter<'_>, name: &str, slot: u32, generation: u32) -> fmt::Result {
    write!(out, "{name}({slot}v{generation})")
}

handle! {
    /// Names a body in a [`World`](crate::World).
    BodyHandle
}

handle! {
    /// Names a collider in a [`World`](crate::World).
    ColliderHandle
}

handle! {
    /// Names a joint in a [`World`](crate::World).
    JointHandle
}

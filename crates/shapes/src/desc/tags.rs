//! The enums that files spell as one word.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::ShapeError;
use crate::names::not_one_of;

macro_rules! tags {
    ($(#[$attribute:meta])* $type:ident, $field:literal {
        $($(#[$variant_attribute:meta])* $variant:ident = $name:literal $(| $alias:literal)?,)*
    }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$variant_attribute])* $variant,)*
        }

        impl $type {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
            pub(crate) const NAMES: &[&str] = &[$($name, $($alias,)?)*];

            /// How files spell it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl FromStr for $type {
            type Err = ShapeError;

            fn from_str(word: &str) -> Result<Self, ShapeError> {
                match word {
                    $($name $(| $alias)? => Ok(Self::$variant),)*
                    _ => Err(ShapeError::invalid($field, not_one_of(word, Self::NAMES))),
                }
            }
        }

        impl Display for $type {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str(self.name())
            }
        }

        #[cfg(feature = "serde")]
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.serialize_str(self.name())
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let word = String::deserialize(input)?;
                word.parse().map_err(|_| serde::de::Error::unknown_variant(&word, Self::NAMES))
            }
        }
    };
}

tags! {
    /// The type of a shape. [`ShapeForm`](crate::ShapeForm) says what each is.
    #[allow(missing_docs)]
    ShapeType, "type" {
        Box = "box",
        Sphere = "sphere",
        Capsule = "capsule",
        TaperedCapsule = "taperedCapsule",
        Cylinder = "cylinder",
        TaperedCylinder = "taperedCylinder",
        Convex = "convex",
        Trimesh = "trimesh",
        Heightfield = "heightfield",
        Plane = "plane",
        /// Also read from the word `compound`.
        StaticCompound = "staticCompound" | "compound",
        MutableCompound = "mutableCompound",
        Scaled = "scaled",
        OffsetCenterOfMass = "offsetCenterOfMass",
    }
}

tags! {
    /// What becomes of a triangle mesh on a dynamic body, where a shape needs an inside.
    #[derive(Default)]
    DynamicMeshStrategy, "dynamicMeshStrategy" {
        /// The convex hull of its points stands in, with a warning.
        #[default]
        Convex = "convex",
        /// It is refused.
        Error = "error",
        /// Several hulls that follow its hollows stand in, so that a cup holds a ball.
        Decompose = "decompose",
    }
}

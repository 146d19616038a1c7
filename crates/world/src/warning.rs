//! Things that a world went on with, but that may not be what was meant.

use std::fmt;

use drystone_shapes::ShapeWarning;

use crate::BodyHandle;

/// What a [`Warning`] is about.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum WarningKind {
    /// A shape is not quite what was asked for.
    Shape(ShapeWarning),
    /// The body was slowed to the world's maximum speed or angular speed.
    SpeedCapped,
    /// The body's state stopped being finite, so it was disabled where it last was.
    NotFinite,
    /// A joint's limit on several axes asks for a distance or angle below 0, or an angle above π.
    UnreachableLimit,
    /// A scene's collider has no shape, or its rigid body nothing solid, so it is a unit box.
    UnitBox,
    /// A scene's settings skip all the geometry of a dynamic body, so it has no collider.
    AllGeometrySkipped,
}

impl fmt::Display for WarningKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shape(warning) => warning.fmt(out),
            Self::SpeedCapped => out.write_str("slowed to the world's maximumSpeed or maximumAngularSpeed"),
            Self::UnitBox => out.write_str("it has nothing to take a shape from, so it is a unit box"),
            Self::AllGeometrySkipped => out.write_str("all its geometry is skipped, so it falls through everything"),
            Self::UnreachableLimit => out.write_str(
                "no pose meets a limit: over several axes a distance or angle is 0 or more, and an angle at most π",
            ),
            Self::NotFinite => out.write_str("its motion stopped being finite, so it was disabled"),
        }
    }
}

/// Something that a world went on with, but that may not be what was meant. Each also goes to the `log` crate, once.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Warning {
    /// What happened.
    pub kind: WarningKind,
    /// The body that it happened to. Of bodies that were added together with one shape, the first.
    pub body: Option<BodyHandle>,
    /// What it happened to, in words: `body "crate"`.
    pub subject: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.subject, self.kind)
    }
}

use drystone_geom::Pose;
use glam::{DVec3, Quat, Vec3};

use super::check;
use crate::{BodyHandle, Error, JointHandle};

/// Declares the ways in which a descriptor can point to one kind of object.
macro_rules! object_id {
    ($id:ident, $handle:ty, $one:literal, $list:literal) => {
        #[doc = concat!("Which ", $one, " a descriptor means. A handle, an index and a name each convert into one.")]
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $id {
            #[doc = concat!("A ", $one, " that is already in the world.")]
            Handle($handle),
            #[doc = concat!("A place in the [`", $list, "`](crate::WorldDesc::", $list, ") of the same")]
            /// [`WorldDesc`](crate::WorldDesc).
            Index(usize),
            #[doc = concat!("The name of one of those ", $list, ".")]
            Name(Box<str>),
        }

        impl From<$handle> for $id {
            fn from(handle: $handle) -> Self {
                Self::Handle(handle)
            }
        }

        impl From<usize> for $id {
            fn from(index: usize) -> Self {
                Self::Index(index)
            }
        }

        impl From<&str> for $id {
            fn from(name: &str) -> Self {
                Self::Name(name.into())
            }
        }
    };
}

object_id!(BodyId, BodyHandle, "body", "bodies");
object_id!(JointId, JointHandle, "joint", "joints");

/// How the position and rotation of an [`Attachment`] are meant. All are turned into the body's own frame when the
/// joint is added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "camelCase"))]
#[non_exhaustive]
pub enum Space {
    /// In the body's frame, which the body's scale does not stretch. With no body, in the world's.
    #[default]
    Body,
    /// In the world, as the body stands when the joint is added.
    World,
    /// Wherever the other end is when the joint is added. If both ends are matched they meet at the second body's
    /// origin (the first's, if there is no second), with the first end's rotation taken in the world.
    Matched,
}
drystone_shapes::json_enum!(Space);

drystone_shapes::json_object! {
    #[json(expecting = "an end of a joint", default = Self::default())]
    /// One end of a joint: a frame on a body, or fixed in the world.
    ///
    /// | Written as | Means |
    /// |---|---|
    /// | `body` | on that body, wherever the other end is |
    /// | `(body, [x, y, z])` or `(body, pose)` | at that place in the body's frame |
    /// | `Attachment::WORLD` | fixed in the world, wherever the other end is |
    /// | `Attachment::world([x, y, z])` | fixed in the world at that point |
    #[derive(Clone, Debug, Default, PartialEq)]
    #[non_exhaustive]
    pub struct Attachment {
        /// The body, or none for the world.
        pub body: Option<BodyId>,
        /// The frame's origin, in metres.
        pub position: DVec3,
        /// The frame's axes.
        pub rotation: Quat,
        /// How those two are meant.
        pub space: Space,
    }
}

impl Attachment {
    /// Fixed in the world, wherever the other end is.
    pub const WORLD: Self = Self { body: None, position: DVec3::ZERO, rotation: Quat::IDENTITY, space: Space::Matched };

    /// At a point in a body's frame, with the body's axes.
    pub fn local(body: impl Into<BodyId>, position: impl Into<Vec3>) -> Self {
        Self { body: Some(body.into()), ..Self::world(position) }
    }

    /// Fixed in the world at a point.
    pub fn world(position: impl Into<Vec3>) -> Self {
        Self::world_f64(position.into().as_dvec3())
    }

    /// Fixed in the world at a point given in double precision.
    pub fn world_f64(position: impl Into<DVec3>) -> Self {
        Self { position: position.into(), ..Self::default() }
    }

    builders!(rotation: Quat, space: Space);

    pub(crate) fn validate(&self) -> Result<(), Error> {
        check::position("position", self.position)?;
        check::rotation("rotation", self.rotation).map(drop)
    }
}

impl<B: Into<BodyId>> From<B> for Attachment {
    fn from(body: B) -> Self {
        Self { body: Some(body.into()), ..Self::WORLD }
    }
}

impl<B: Into<BodyId>> From<(B, [f32; 3])> for Attachment {
    fn from((body, position): (B, [f32; 3])) -> Self {
        Self::local(body, position)
    }
}

impl<B: Into<BodyId>> From<(B, Vec3)> for Attachment {
    fn from((body, position): (B, Vec3)) -> Self {
        Self::local(body, position)
    }
}

impl<B: Into<BodyId>> From<(B, Pose)> for Attachment {
    fn from((body, frame): (B, Pose)) -> Self {
        Self::local(body, frame.position).rotation(frame.rotation)
    }
}

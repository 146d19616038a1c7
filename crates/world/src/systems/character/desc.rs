//! What a character is made from.

use drystone_shapes::query::as_convex;
use glam::DVec3;

use super::settings::{CharacterSettings, with_settings};
use crate::desc::{builders, check, position_builders};
use crate::{Error, Filter, Shape};

macro_rules! define_desc {
    ($($(#[doc = $doc:literal])* $name:ident($argument:ty): $type:ty = $default:expr,)*) => {
        crate::format::scene_object! {
            #[json(expecting = "a character", default = CharacterDesc::new(Shape::sphere(1.0).expect("it is valid")))]
            /// What a character is made from. The defaults suit a person.
            ///
            /// ```
            /// use drystone::prelude::*;
            ///
            /// let climber = CharacterDesc::new(Shape::capsule(0.3, 1.2)?).position([0.0, 1.0, 0.0]).step_height(0.5);
            /// let error = World::new().add_character(climber.skin(-1.0)).unwrap_err();
            /// assert!(error.to_string().starts_with("skin: "));
            /// # Ok::<(), drystone::Error>(())
            /// ```
            #[derive(Clone, Debug, PartialEq)]
            #[non_exhaustive]
            pub struct CharacterDesc {
                /// Any one convex shape. Its Y axis is turned to `up`.
                #[json(required)]
                pub shape: Shape => Linked,
                /// Of the shape's origin, in metres: the middle of a capsule, not its foot.
                pub position: DVec3,
                /// The turn about `up`, in radians. A turning platform adds to it.
                pub heading: f32,
                $($(#[doc = $doc])* pub $name: $type,)*
                /// What it meets, and the layers that queries and sensors see it in.
                pub filter: Filter => Linked,
                /// Its body's user data.
                pub user_data: u64,
            }
        }

        impl CharacterDesc {
            builders!($($name: $argument),*);

            /// A character of this shape and these settings, at the origin.
            pub(super) fn from_settings(shape: Shape, settings: CharacterSettings) -> Self {
                let (position, filter) = (DVec3::ZERO, Filter::default());
                Self { shape, position, heading: 0.0, $($name: settings.$name,)* filter, user_data: 0 }
            }

            /// As they were given.
            fn settings(&self) -> CharacterSettings {
                CharacterSettings { $($name: self.$name,)* }
            }
        }
    };
}
with_settings!(define_desc);

impl CharacterDesc {
    /// A character of this shape at the origin.
    pub fn new(shape: Shape) -> Self {
        Self::from_settings(shape, CharacterSettings::default())
    }

    builders!(heading: f32, filter: Filter, user_data: u64);

    position_builders!(position, position_f64);

    /// Checks every field, as a world does before it takes them.
    pub fn validate(&self) -> Result<(), Error> {
        self.tuning().map(drop)
    }

    pub(super) fn tuning(&self) -> Result<CharacterSettings, Error> {
        check_shape(&self.shape)?;
        check::position("position", self.position)?;
        check::number("heading", self.heading)?;
        self.settings().checked()
    }
}

pub(super) fn check_shape(shape: &Shape) -> Result<(), Error> {
    check::require("shape", shape.shape_type(), as_convex(shape).is_some(), "one convex shape").map(drop)
}

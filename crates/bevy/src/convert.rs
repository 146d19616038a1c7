//! Between Bevy's vectors and the engine's, which come from different versions of `glam`.

use drystone::glam;

/// A value that the engine has in another type.
pub(crate) trait ToEngine {
    type Engine;
    fn to_engine(self) -> Self::Engine;
}

/// A value that Bevy has in another type.
pub(crate) trait ToBevy {
    type Bevy;
    fn to_bevy(self) -> Self::Bevy;
}

macro_rules! through_arrays {
    ($($name:ident),*) => {$(
        impl ToEngine for bevy_math::$name {
            type Engine = glam::$name;

            #[inline]
            fn to_engine(self) -> glam::$name {
                glam::$name::from_array(self.to_array())
            }
        }

        impl ToBevy for glam::$name {
            type Bevy = bevy_math::$name;

            #[inline]
            fn to_bevy(self) -> bevy_math::$name {
                bevy_math::$name::from_array(self.to_array())
            }
        }
    )*};
}

through_arrays!(Vec3, Quat);

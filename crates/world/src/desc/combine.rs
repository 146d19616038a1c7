use crate::hash::StateHash;
use drystone_geom::math::Bounded;

/// How the friction or restitution of two touching surfaces become one number.
///
/// A side that names no rule defers to the other, and where neither does the world's [`Settings`](crate::Settings)
/// decide. Where the two differ, the one listed first here wins, as in glTF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "camelCase"))]
#[non_exhaustive]
pub enum Combine {
    /// (a + b) / 2.
    Average,
    /// The smaller.
    Minimum,
    /// The larger.
    Maximum,
    /// a · b.
    Multiply,
    /// √(a · b).
    GeometricMean,
    /// (a + b) / 2, like `Average`, but it gives way to any other rule that a side names. With it a collider has glTF's
    /// default, whatever the world's is.
    FallbackAverage,
}
drystone_shapes::json_enum!(Combine);

impl Combine {
    /// The combined value.
    #[inline]
    pub fn apply(self, a: f32, b: f32) -> f32 {
        match self {
            Self::Average | Self::FallbackAverage => 0.5 * (a + b),
            Self::Minimum => a.at_most(b),
            Self::Maximum => a.at_least(b),
            Self::Multiply => a * b,
            Self::GeometricMean => (a * b).sqrt(),
        }
    }

    /// The rule for two sides, which is `self` if neither names one.
    #[inline]
    pub(crate) fn unless(self, first: Option<Self>, second: Option<Self>) -> Self {
        first.into_iter().chain(second).min().unwrap_or(self)
    }
}

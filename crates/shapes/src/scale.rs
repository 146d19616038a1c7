use glam::Vec3;

/// A scale: one number for all axes, or three.
pub trait IntoScale {
    /// The factor on each axis.
    fn into_scale(self) -> Vec3;
}

impl IntoScale for f32 {
    fn into_scale(self) -> Vec3 {
        Vec3::splat(self)
    }
}

impl IntoScale for [f32; 3] {
    fn into_scale(self) -> Vec3 {
        self.into()
    }
}

impl IntoScale for Vec3 {
    fn into_scale(self) -> Vec3 {
        self
    }
}

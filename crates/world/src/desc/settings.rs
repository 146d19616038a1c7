use drystone_geom::simd::SimdLevel;
use drystone_shapes::DynamicMeshStrategy;
use glam::Vec3;

use super::{Combine, check};
use crate::Error;
use crate::hash::StateHash;

drystone_shapes::json_object! {
    #[json(expecting = "settings", default = Self::default())]
    /// What holds for a whole world. A change applies from the next step, to existing bodies too.
    ///
    /// ```
    /// use drystone::prelude::*;
    ///
    /// let moon = World::with_settings(Settings::default().gravity([0.0, -1.62, 0.0]).substeps(8))?;
    /// assert_eq!(moon.settings().substeps, 8);
    /// # Ok::<(), drystone::Error>(())
    /// ```
    #[derive(Clone, Copy, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct Settings {
        /// In m/s². By default 9.81 along −Y.
        pub gravity: Vec3,
        /// The length of a step, in seconds, from 1e-6 to 10. By default 1/60.
        pub time_step: f32,
        /// The solver's passes in a step, from 1 to 255: more is stiffer and slower. By default 4.
        pub substeps: u32,
        /// Has no effect. Each island gets the work that its own loads need. By default 4,096.
        pub extra_substep_budget: u32,
        /// For colliders and bodies that set none. By default 0.5.
        pub friction: f32,
        /// For colliders and bodies that set none. By default 0.
        pub restitution: f32,
        /// For colliders and bodies that set none. By default 0.
        pub rolling_resistance: f32,
        /// For colliders and bodies that set none, in kg/m³. By default 1,000.
        pub density: f32,
        /// For contacts where neither side names a rule. By default the geometric mean.
        pub friction_combine: Combine,
        /// For contacts where neither side names a rule. By default the maximum.
        pub restitution_combine: Combine,
        /// Whether bodies at rest fall asleep. By default they do.
        pub sleeping: bool,
        /// No dynamic body moves faster, in m/s. By default 500.
        pub maximum_speed: f32,
        /// No dynamic body turns faster, in rad/s. By default 180.
        pub maximum_angular_speed: f32,
        /// An impact at this speed or more is reported as a [`Hit`](crate::EventKind::Hit), in m/s, unless one of its sides
        /// names a speed. By default it is infinite, and none is reported.
        pub minimum_hit_speed: f32,
        /// What becomes of a triangle mesh on a dynamic body that names no strategy. By default its hull.
        pub dynamic_mesh_strategy: DynamicMeshStrategy,
        /// The widest vector instructions to use where the processor has them. It never changes a result.
        #[state_hash(skip)]
        pub simd: SimdLevel,
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: Vec3::new(0.0, -9.81, 0.0),
            time_step: 1.0 / 60.0,
            substeps: 4,
            extra_substep_budget: 4096,
            friction: 0.5,
            restitution: 0.0,
            rolling_resistance: 0.0,
            density: 1000.0,
            friction_combine: Combine::GeometricMean,
            restitution_combine: Combine::Maximum,
            sleeping: true,
            maximum_speed: 500.0,
            maximum_angular_speed: 180.0,
            minimum_hit_speed: f32::INFINITY,
            dynamic_mesh_strategy: DynamicMeshStrategy::default(),
            simd: SimdLevel::default(),
        }
    }
}

impl Settings {
    builders! {
        gravity: impl Into<Vec3>,
        time_step: f32,
        substeps: u32,
        extra_substep_budget: u32,
        friction: f32,
        restitution: f32,
        rolling_resistance: f32,
        density: f32,
        friction_combine: Combine,
        restitution_combine: Combine,
        sleeping: bool,
        maximum_speed: f32,
        maximum_angular_speed: f32,
        minimum_hit_speed: f32,
        dynamic_mesh_strategy: DynamicMeshStrategy,
        simd: SimdLevel,
    }

    /// Checks every value, as a world does before it takes them.
    pub fn validate(&self) -> Result<(), Error> {
        check::vector("gravity", self.gravity)?;
        check::require("timeStep", self.time_step, (1e-6..=10.0).contains(&self.time_step), "from 1e-6 to 10")?;
        check::substeps("substeps", self.substeps, 1)?;
        check::non_negative("friction", self.friction)?;
        check::non_negative("restitution", self.restitution)?;
        check::non_negative("rollingResistance", self.rolling_resistance)?;
        check::positive("density", self.density)?;
        check::positive("maximumSpeed", self.maximum_speed)?;
        check::positive("maximumAngularSpeed", self.maximum_angular_speed)?;
        check::cap("minimumHitSpeed", self.minimum_hit_speed)?;
        Ok(())
    }
}

use glam::Vec3;

use crate::desc::builders;
use crate::{Combine, DynamicMeshStrategy, MeshRule, Settings, ShapeType, SimdLevel};

/// Declares the settings: those of a world, which have their meaning and defaults there, and a scene's own.
macro_rules! scene_settings {
    (
        world { $($world:ident: $world_type:ty),* $(,)? }
        own { $($(#[doc = $doc:literal])* $own:ident: $own_type:ty),* $(,)? }
    ) => {
        crate::format::scene_object! {
            #[json(expecting = "settings", default = SceneSettings::default())]
            /// One layer of a scene's settings: the project's, or the scene's overrides. What the overrides leave unset
            /// is the project's, and what both do has its default.
            ///
            /// Where neither layer nor a body sets a restitution, dynamic bodies have 0.3 and everything else 0.
            ///
            /// ```
            /// use drystone::scene::*;
            ///
            /// let project = SceneSettings::default().friction(0.8).substeps(8);
            /// let mut moon = Scene::with_project(project)?;
            /// moon.set_overrides(SceneSettings::default().gravity([0.0, -1.62, 0.0]))?;
            /// assert_eq!(moon.world_settings().substeps, 8);
            /// # Ok::<(), drystone::Error>(())
            /// ```
            #[derive(Clone, Copy, Debug, Default, PartialEq)]
            #[non_exhaustive]
            pub struct SceneSettings {
                /// See [`Settings::gravity`](Settings#structfield.gravity).
                pub gravity: Option<Vec3>,
                $(
                    #[doc = concat!("See [`Settings::", stringify!($world), "`](Settings#structfield.", stringify!($world), ").")]
                    pub $world: Option<$world_type>,
                )*
                $($(#[doc = $doc])* pub $own: Option<$own_type>,)*
            }
        }

        impl SceneSettings {
            /// Sets [`gravity`](#structfield.gravity).
            #[must_use]
            pub fn gravity(self, gravity: impl Into<Vec3>) -> Self {
                Self { gravity: Some(gravity.into()), ..self }
            }

            builders!($($world: $world_type,)* $($own: $own_type,)*);

            /// These settings, with what they leave unset taken from `project`.
            pub(super) fn over(&self, project: &Self) -> Self {
                Self {
                    gravity: self.gravity.or(project.gravity),
                    $($world: self.$world.or(project.$world),)*
                    $($own: self.$own.or(project.$own),)*
                }
            }

            pub(super) fn for_world(&self) -> Settings {
                let default = Settings::default();
                Settings {
                    gravity: self.gravity.unwrap_or(default.gravity),
                    $($world: self.$world.unwrap_or(default.$world),)*
                }
            }
        }
    };
}

scene_settings! {
    world {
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
    own {
        /// The type of shape that all geometry becomes, unless its rigid body names one. By default each geometry
        /// becomes the shape that suits it.
        shape_type: ShapeType,
        /// What a lathe or an extrusion becomes. By default a hull under a rigid body, and the exact mesh as scenery.
        procedural: MeshRule,
        /// What an imported or custom mesh becomes, with the same default.
        imported: MeshRule,
        /// Whether only colliders are solid. Geometry then never is, and a body may have no collider.
        /// By default geometry is solid.
        explicit_colliders_only: bool,
    }
}

impl SceneSettings {
    /// What a dynamic body's restitution is where nothing sets one, so that a dropped thing looks alive.
    pub(super) fn dynamic_restitution(&self) -> Option<f32> {
        self.restitution.is_none().then_some(0.3)
    }

    pub(super) fn geometry_is_solid(&self) -> bool {
        self.explicit_colliders_only != Some(true)
    }
}

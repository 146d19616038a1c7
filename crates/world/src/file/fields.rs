//! The names in a world file. Users' files depend on them: add, and never rename.

use std::marker::PhantomData;

use drystone_geom::MassProperties;
use drystone_geom::simd::SimdLevel;
use drystone_shapes::DynamicMeshStrategy;
use glam::{Mat3, Vec3};
use serde::de::{self, DeserializeSeed, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::record::{In, OneOf, Out, Record, Spelled, names, out, record};
use super::values::{OneOrThree, Version};
use crate::character::{SavedCharacter, Tuning};
use crate::desc::{
    Attachment, BodyDesc, BodyKind, ColliderDesc, Combine, Drive, DriveMode, JointDesc, Limit, Settings, Space,
    WorldDesc,
};
use crate::instances::stored::{MemberDesc, SetDesc};

names!(BodyKind { "dynamic" => Dynamic, "kinematic" => Kinematic, "static" => Static });
names!(DynamicMeshStrategy { "convex" => Convex, "error" => Error, "decompose" => Decompose });
names!(SimdLevel { "scalar" => Scalar, "sse" => Sse, "avx2" => Avx2, "avx512" => Avx512 });
names!(DriveMode { "force" => Force, "acceleration" => Acceleration });
names!(Space { "body" => Body, "world" => World, "matched" => Matched });
names!(Combine {
    "average" => Average,
    "minimum" => Minimum,
    "maximum" => Maximum,
    "multiply" => Multiply,
    "geometricMean" => GeometricMean,
});

record!(WorldDesc, "a world", tag "version" => Version, {
    "settings" => settings,
    "shapes" => shapes,
    "bodies" => bodies,
    "joints" => joints,
    "excludedPairs" => excluded_pairs,
    "characters" => characters,
    "instanceSets" => instance_sets,
});

impl Record for WorldDesc {
    fn blank() -> Self {
        Self::default()
    }

    fn needs(&self, field: &str) -> bool {
        field == "bodies"
    }
}

record!(Settings, "settings", {
    "gravity" => gravity,
    "timeStep" => time_step,
    "substeps" => substeps,
    "extraSubstepBudget" => extra_substep_budget,
    "friction" => friction,
    "restitution" => restitution,
    "rollingResistance" => rolling_resistance,
    "density" => density,
    "frictionCombine" => friction_combine,
    "restitutionCombine" => restitution_combine,
    "sleeping" => sleeping,
    "maximumSpeed" => maximum_speed,
    "maximumAngularSpeed" => maximum_angular_speed,
    "dynamicMeshStrategy" => dynamic_mesh_strategy,
    "simd" => simd,
});

impl Record for Settings {
    fn blank() -> Self {
        Self::default()
    }
}

record!(BodyDesc, "a body", {
    "name" => name,
    "type" => kind,
    "shape" => shape,
    "colliders" => colliders,
    "position" => position,
    "rotation" => rotation,
    "scale" => scale as OneOrThree,
    "velocity" => velocity,
    "angularVelocity" => angular_velocity,
    "density" => density,
    "mass" => mass,
    "centerOfMass" => center_of_mass,
    "inertia" => inertia,
    "inertiaRotation" => inertia_rotation,
    "weighedFrom" => weighed_from,
    "friction" => friction,
    "restitution" => restitution,
    "rollingResistance" => rolling_resistance,
    "frictionCombine" => friction_combine,
    "restitutionCombine" => restitution_combine,
    "gravityScale" => gravity_scale,
    "linearDamping" => linear_damping,
    "angularDamping" => angular_damping,
    "lockTranslation" => lock_translation,
    "lockRotation" => lock_rotation,
    "layers" => layers,
    "collidesWith" => collides_with,
    "ignores" => ignores,
    "group" => group,
    "sensor" => sensor,
    "contactHook" => contact_hook,
    "enabled" => enabled,
    "asleep" => asleep,
    "canSleep" => can_sleep,
    "bullet" => bullet,
    "minimumSubsteps" => minimum_substeps,
    "dynamicMeshStrategy" => dynamic_mesh_strategy,
    "userData" => user_data,
});

impl Record for BodyDesc {
    fn blank() -> Self {
        Self::default()
    }

    fn needs(&self, field: &str) -> bool {
        self.shape.is_none() && field == "colliders"
    }

    fn missing<E: de::Error>(_: &'static str) -> E {
        E::custom(r#"a body needs a "shape" or "colliders" (which may be an empty list)"#)
    }
}

/// Mass properties at a density of 1 kg/m³.
#[derive(Default)]
struct Solid {
    volume: f32,
    center: Vec3,
    inertia: [[f32; 3]; 3],
}

record!(Solid, "a solid", {
    "volume" => volume,
    "center" => center,
    "inertia" => inertia,
});

impl Record for Solid {
    fn blank() -> Self {
        Self::default()
    }

    fn needs(&self, field: &str) -> bool {
        field != "center"
    }
}

impl Spelled for Box<MassProperties> {
    fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let Solid { volume, center, inertia } = Solid::read(input)?;
        Ok(Box::new(MassProperties { mass: volume, center, inertia: Mat3::from_cols_array_2d(&inertia) }))
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        Solid { volume: self.mass, center: self.center, inertia: self.inertia.to_cols_array_2d() }.write(output)
    }
}

record!(ColliderDesc, "a collider", {
    "name" => name,
    "shape" => shape,
    "position" => position,
    "rotation" => rotation,
    "density" => density,
    "friction" => friction,
    "restitution" => restitution,
    "rollingResistance" => rolling_resistance,
    "frictionCombine" => friction_combine,
    "restitutionCombine" => restitution_combine,
    "layers" => layers,
    "collidesWith" => collides_with,
    "ignores" => ignores,
    "group" => group,
    "sensor" => sensor,
    "contactHook" => contact_hook,
    "enabled" => enabled,
    "userData" => user_data,
});

impl Record for ColliderDesc {
    fn blank() -> Self {
        Self::new("")
    }

    fn needs(&self, field: &str) -> bool {
        field == "shape"
    }
}

record!(JointDesc, "a joint", {
    "name" => name,
    "first" => first,
    "second" => second,
    "limits" => limits,
    "drives" => drives,
    "collideConnected" => collide_connected,
    "enabled" => enabled,
    "breakForce" => break_force,
    "breakTorque" => break_torque,
    "hingeAngle" => hinge_angle,
    "userData" => user_data,
});

impl Record for JointDesc {
    fn blank() -> Self {
        Self::new(Attachment::default(), Attachment::default())
    }
}

record!(Attachment, "an end of a joint", {
    "body" => body,
    "position" => position,
    "rotation" => rotation,
    "space" => space,
});

impl Record for Attachment {
    fn blank() -> Self {
        Self::default()
    }
}

record!(Limit, "a limit", {
    "axes" => axes,
    "angular" => angular,
    "minimum" => minimum,
    "maximum" => maximum,
    "stiffness" => stiffness,
    "damping" => damping,
});

impl Record for Limit {
    fn blank() -> Self {
        Self::linear([], f32::NEG_INFINITY, f32::INFINITY)
    }

    fn needs(&self, field: &str) -> bool {
        field == "axes"
    }
}

record!(Drive, "a drive", {
    "axis" => axis,
    "angular" => angular,
    "distance" => distance,
    "mode" => mode,
    "positionTarget" => position_target,
    "velocityTarget" => velocity_target,
    "stiffness" => stiffness,
    "damping" => damping,
    "maximumForce" => maximum_force,
});

impl Record for Drive {
    fn blank() -> Self {
        Self::linear(0)
    }

    fn needs(&self, field: &str) -> bool {
        field == "axis" && !self.distance
    }
}

record!(SetDesc, "a set of instances", {
    "position" => position,
    "rotation" => rotation,
    "scale" => scale as OneOrThree,
    "bounds" => bounds,
    "instances" => instances,
});

impl Record for SetDesc {
    fn blank() -> Self {
        let (position, rotation) = Default::default();
        Self { position, rotation, scale: Vec3::ONE, bounds: [Vec3::ZERO; 2], instances: Vec::new() }
    }
}

record!(MemberDesc, "an instance", {
    "body" => body,
    "scale" => scale as OneOrThree,
    "bound" => bound,
});

impl Record for MemberDesc {
    fn blank() -> Self {
        Self { body: None, scale: Vec3::ONE, bound: false }
    }
}

record!(SavedCharacter, "a character", {
    "body" => body,
    "collider" => collider,
    "up" => up,
    "skin" => skin,
    "stepHeight" => step_height,
    "slopeLimit" => slope_limit,
    "snapDistance" => snap_distance,
    "gravityScale" => gravity_scale,
    "mass" => mass,
    "pushForce" => push_force,
    "wishVelocity" => wish_velocity,
    "momentum" => momentum,
    "velocity" => velocity,
    "airborne" => airborne,
});

impl Record for SavedCharacter {
    fn blank() -> Self {
        Self::new(crate::BodyId::Index(0), Tuning::DEFAULT)
    }

    fn needs(&self, field: &str) -> bool {
        field == "body"
    }
}

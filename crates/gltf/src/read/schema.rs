//! The data of `KHR_physics_rigid_bodies` and `KHR_implicit_shapes`, with their defaults.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::error_with_path;
use super::extensions::EXPORT_AGAIN;
use crate::error::{Error, Result, Warning};

pub(crate) const RIGID_BODIES: &str = "KHR_physics_rigid_bodies";
pub(crate) const SHAPES: &str = "KHR_implicit_shapes";

/// Fields of earlier drafts, by how their path ends, and what took their place.
const OLD_FIELDS: [(&str, &str); 10] = [
    ("collider.shape", "collider.geometry.shape"),
    ("collider.collider", "collider.geometry.shape"),
    ("trigger.shape", "trigger.geometry.shape"),
    ("rigidBody", "motion"),
    ("motion.inverseMass", "motion.mass"),
    ("physicsJointLimits", "physicsJoints"),
    ("jointLimits", "joint"),
    ("springConstant", "stiffness"),
    ("springDamping", "damping"),
    ("shapes", "KHR_implicit_shapes.shapes"),
];

pub(crate) struct Physics {
    pub(crate) shapes: Vec<Shape>,
    pub(crate) shared: Shared,
    /// One for each node.
    pub(crate) nodes: Vec<NodePhysics>,
}

impl Physics {
    pub(super) fn read(json: &Value, warnings: &mut Vec<Warning>) -> Result<Self> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Shapes {
            shapes: Vec<Shape>,
        }
        let shapes = extension::<Shapes>(json, "", SHAPES, warnings)?.shapes;
        let shared = extension(json, "", RIGID_BODIES, warnings)?;
        let nodes = json["nodes"].as_array().into_iter().flatten().enumerate();
        let nodes = nodes.map(|(index, node)| extension(node, &format!("nodes[{index}]."), RIGID_BODIES, warnings));
        Ok(Self { shapes, shared, nodes: nodes.collect::<Result<_>>()? })
    }
}

/// glTF allows fields that it does not know, so those only warn. A field of an earlier draft is refused.
fn extension<'a, T: Default + Deserialize<'a>>(
    owner: &'a Value,
    owner_at: &str,
    name: &str,
    warnings: &mut Vec<Warning>,
) -> Result<T> {
    let Some(value) = owner["extensions"].get(name) else { return Ok(T::default()) };
    let at = format!("{owner_at}extensions.{name}");
    let mut unknown = Vec::new();
    let mut note = |path: serde_ignored::Path| {
        let is_common =
            matches!(&path, serde_ignored::Path::Map { key, .. } if ["name", "extras", "extensions"].contains(&&**key));
        if !is_common {
            unknown.push(path_text(&path));
        }
    };
    let parsed = serde_path_to_error::deserialize(serde_ignored::Deserializer::new(value, &mut note));
    for path in unknown {
        if let Some((old, new)) = OLD_FIELDS.iter().find(|(old, _)| path.ends_with(&format!(".{old}"))) {
            let reason = format_args!("`{old}` is from an earlier draft, and is now `{new}`; {EXPORT_AGAIN}");
            return Err(Error::unsupported(format_args!("{at}{path}"), reason));
        }
        warnings.push(Warning::new(format_args!("{at}{path}"), "this field is unknown, and has no effect"));
    }
    parsed.map_err(|error| error_with_path(error, &at))
}

fn path_text(path: &serde_ignored::Path) -> String {
    use serde_ignored::Path;
    match path {
        Path::Root => String::new(),
        Path::Seq { parent, index } => format!("{}[{index}]", path_text(parent)),
        Path::Map { parent, key } => format!("{}.{key}", path_text(parent)),
        Path::Some { parent } | Path::NewtypeStruct { parent } | Path::NewtypeVariant { parent } => path_text(parent),
    }
}

#[derive(Clone, Deserialize)]
pub(crate) struct Shape {
    #[serde(rename = "type")]
    pub(crate) kind: String,
    pub(crate) sphere: Option<Sphere>,
    #[serde(rename = "box")]
    pub(crate) cuboid: Option<Cuboid>,
    pub(crate) capsule: Option<Tapered>,
    pub(crate) cylinder: Option<Tapered>,
    pub(crate) plane: Option<Plane>,
    /// The parameters of the mesh types of earlier drafts, which are refused by their `type`.
    #[serde(rename = "mesh", alias = "convex", alias = "trimesh")]
    _old: Option<Value>,
}

impl Shape {
    /// Why this shape's `type` is not known.
    pub(crate) fn unknown_type(&self, at: impl std::fmt::Display) -> Error {
        let advice = match self.kind.as_str() {
            "mesh" | "convex" | "trimesh" => {
                format!("is from an earlier draft, and is now `geometry.mesh`; {EXPORT_AGAIN}")
            }
            _ => "is not sphere, box, capsule, cylinder or plane".to_owned(),
        };
        Error::unsupported(at, format_args!("the shape type `{}` {advice}", self.kind))
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(default)]
pub(crate) struct Sphere {
    pub(crate) radius: f32,
}

impl Default for Sphere {
    fn default() -> Self {
        Self { radius: 0.5 }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(default)]
pub(crate) struct Cuboid {
    pub(crate) size: [f32; 3],
}

impl Default for Cuboid {
    fn default() -> Self {
        Self { size: [1.0; 3] }
    }
}

/// A capsule or a cylinder.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Tapered {
    pub(crate) height: f32,
    pub(crate) radius_top: f32,
    pub(crate) radius_bottom: f32,
}

impl Default for Tapered {
    fn default() -> Self {
        Self { height: 0.5, radius_top: 0.25, radius_bottom: 0.25 }
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Plane {
    pub(crate) size_x: Option<f32>,
    pub(crate) size_z: Option<f32>,
    pub(crate) double_sided: bool,
}

/// What nodes refer to by index.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Shared {
    pub(crate) physics_materials: Vec<Material>,
    pub(crate) collision_filters: Vec<Filter>,
    pub(crate) physics_joints: Vec<JointDefinition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Material {
    pub(crate) static_friction: f32,
    pub(crate) dynamic_friction: f32,
    pub(crate) restitution: f32,
    pub(crate) friction_combine: Option<Combine>,
    pub(crate) restitution_combine: Option<Combine>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            static_friction: 0.6,
            dynamic_friction: 0.6,
            restitution: 0.0,
            friction_combine: None,
            restitution_combine: None,
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(crate) enum Combine {
    Average,
    Minimum,
    Maximum,
    Multiply,
}

impl TryFrom<String> for Combine {
    type Error = String;

    fn try_from(name: String) -> std::result::Result<Self, String> {
        match name.as_str() {
            "average" => Ok(Self::Average),
            "minimum" => Ok(Self::Minimum),
            "maximum" => Ok(Self::Maximum),
            "multiply" => Ok(Self::Multiply),
            "AVERAGE" | "MINIMUM" | "MAXIMUM" | "MULTIPLY" => {
                Err(format!("`{name}` is from an earlier draft, and is now in lower case; {EXPORT_AGAIN}"))
            }
            _ => Err(format!("`{name}` is not average, minimum, maximum or multiply")),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Filter {
    pub(crate) collision_systems: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) collide_with_systems: Option<BTreeSet<String>>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) not_collide_with_systems: BTreeSet<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct JointDefinition {
    pub(crate) limits: Vec<Limit>,
    pub(crate) drives: Vec<Drive>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Limit {
    pub(crate) linear_axes: Option<Vec<u8>>,
    pub(crate) angular_axes: Option<Vec<u8>>,
    pub(crate) min: Option<f32>,
    pub(crate) max: Option<f32>,
    pub(crate) stiffness: Option<f32>,
    #[serde(default)]
    pub(crate) damping: f32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Drive {
    #[serde(rename = "type")]
    pub(crate) kind: DriveKind,
    pub(crate) mode: DriveMode,
    pub(crate) axis: u8,
    pub(crate) position_target: Option<f32>,
    pub(crate) velocity_target: Option<f32>,
    pub(crate) stiffness: Option<f32>,
    pub(crate) damping: Option<f32>,
    pub(crate) max_force: Option<f32>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum DriveKind {
    Linear,
    Angular,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum DriveMode {
    Force,
    Acceleration,
}

#[derive(Clone, Default, Deserialize)]
pub(crate) struct NodePhysics {
    pub(crate) motion: Option<Motion>,
    pub(crate) collider: Option<Collider>,
    pub(crate) trigger: Option<Trigger>,
    pub(crate) joint: Option<Joint>,
}

impl NodePhysics {
    /// Whether it has a shape, solid or not.
    pub(crate) fn has_geometry(&self) -> bool {
        self.collider.is_some() || self.trigger.as_ref().is_some_and(|trigger| trigger.geometry.is_some())
    }

    /// Whether it has a body, a collider or a trigger.
    pub(crate) fn is_physical(&self) -> bool {
        self.motion.is_some() || self.collider.is_some() || self.trigger.is_some()
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Motion {
    pub(crate) is_kinematic: bool,
    pub(crate) mass: Option<f32>,
    pub(crate) center_of_mass: Option<[f32; 3]>,
    pub(crate) inertia_diagonal: Option<[f32; 3]>,
    pub(crate) inertia_orientation: Option<[f32; 4]>,
    pub(crate) linear_velocity: [f32; 3],
    pub(crate) angular_velocity: [f32; 3],
    pub(crate) gravity_factor: Option<f32>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Collider {
    pub(crate) geometry: Geometry,
    pub(crate) physics_material: Option<usize>,
    pub(crate) collision_filter: Option<usize>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Geometry {
    pub(crate) shape: Option<usize>,
    pub(crate) mesh: Option<usize>,
    pub(crate) node: Option<usize>,
    #[serde(default)]
    pub(crate) convex_hull: bool,
    /// It is what its own node draws. No file says this: it is set for a mesh that is made solid as it is drawn.
    #[serde(skip)]
    pub(crate) is_drawn: bool,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Trigger {
    pub(crate) geometry: Option<Geometry>,
    pub(crate) nodes: Option<Vec<usize>>,
    pub(crate) collision_filter: Option<usize>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Joint {
    pub(crate) connected_node: usize,
    pub(crate) joint: usize,
    #[serde(default)]
    pub(crate) enable_collision: bool,
}

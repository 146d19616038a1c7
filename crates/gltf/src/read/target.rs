//! What an animation's channel changes, whether it names a node and a path or has a `KHR_animation_pointer`.

use serde_json::Value;

use super::schema::{RIGID_BODIES, SHAPES};

pub(super) const POINTER: &str = "KHR_animation_pointer";
pub(super) const VISIBILITY: &str = "KHR_node_visibility";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MotionField {
    IsKinematic,
    Mass,
    CenterOfMass,
    InertiaDiagonal,
    InertiaOrientation,
    LinearVelocity,
    AngularVelocity,
    GravityFactor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LimitField {
    Min,
    Max,
    Stiffness,
    Damping,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DriveField {
    PositionTarget,
    VelocityTarget,
    Stiffness,
    Damping,
    MaxForce,
}

/// A field that can be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    Motion(MotionField),
    EnableCollision,
    /// Of one of the `physicsMaterials`, as is the next.
    Friction,
    Restitution,
    /// Of the limit with this index in one of the `physicsJoints`, and likewise for a drive.
    Limit(usize, LimitField),
    Drive(usize, DriveField),
}

impl Property {
    /// How many numbers a value has. Four make a rotation.
    pub(super) fn width(self) -> usize {
        use MotionField::*;
        match self {
            Self::Rotation | Self::Motion(InertiaOrientation) => 4,
            Self::Translation | Self::Scale => 3,
            Self::Motion(CenterOfMass | InertiaDiagonal | LinearVelocity | AngularVelocity) => 3,
            _ => 1,
        }
    }

    /// Whether it is true or false, and so cannot be interpolated.
    pub(super) fn is_flag(self) -> bool {
        matches!(self, Self::Motion(MotionField::IsKinematic) | Self::EnableCollision)
    }

    pub(super) fn is_never_negative(self) -> bool {
        matches!(
            self,
            Self::Motion(MotionField::Mass | MotionField::InertiaDiagonal)
                | Self::Friction
                | Self::Restitution
                | Self::Limit(_, LimitField::Stiffness | LimitField::Damping)
                | Self::Drive(_, DriveField::Stiffness | DriveField::Damping | DriveField::MaxForce)
        )
    }

    /// Whether it is a node's position or rotation.
    pub(crate) fn is_pose(self) -> bool {
        matches!(self, Self::Translation | Self::Rotation)
    }

    pub(crate) fn is_transform(self) -> bool {
        self.is_pose() || self == Self::Scale
    }
}

/// What a channel changes, if that can bear on physics.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target {
    /// A field of the node, material or joint with this index.
    Played(usize, Property),
    /// The morph weights of a node.
    NodeWeights(usize),
    /// The default morph weights of a mesh.
    MeshWeights(usize),
    /// Whether a node is drawn.
    Visibility(usize),
    /// A node's matrix, or a single number of its transform.
    UnplayedTransform(usize),
    /// Any other pointer into the physics extensions, or one that is malformed.
    Unplayed,
}

impl Target {
    pub(crate) fn of(channel: &Value) -> Option<Self> {
        let target = &channel["target"];
        match target["path"].as_str()? {
            "pointer" => Self::of_pointer(Self::pointer(channel).unwrap_or_default()),
            path => Self::of_node(target["node"].as_u64()?.try_into().ok()?, &[path]),
        }
    }

    /// A channel's pointer, if it has one.
    pub(crate) fn pointer(channel: &Value) -> Option<&str> {
        channel["target"]["extensions"][POINTER]["pointer"].as_str()
    }

    fn of_pointer(pointer: &str) -> Option<Self> {
        let steps: Vec<&str> = pointer.split('/').collect();
        let found = match steps[..] {
            ["", "nodes", node, ref rest @ ..] => node.parse().ok().and_then(|node| Self::of_node(node, rest)),
            ["", "meshes", mesh, "weights", ..] => mesh.parse().ok().map(Self::MeshWeights),
            ["", "extensions", RIGID_BODIES, list, index, ref rest @ ..] => index
                .parse()
                .ok()
                .zip(shared_property(list, rest))
                .map(|(index, property)| Self::Played(index, property)),
            _ => None,
        };
        let may_matter = !pointer.starts_with('/') || steps.contains(&RIGID_BODIES) || steps.contains(&SHAPES);
        found.or(may_matter.then_some(Self::Unplayed))
    }

    fn of_node(node: usize, path: &[&str]) -> Option<Self> {
        let property = match *path {
            ["translation"] => Property::Translation,
            ["rotation"] => Property::Rotation,
            ["scale"] => Property::Scale,
            ["translation" | "rotation" | "scale" | "matrix", ..] => return Some(Self::UnplayedTransform(node)),
            ["weights", ..] => return Some(Self::NodeWeights(node)),
            ["extensions", VISIBILITY, "visible"] => return Some(Self::Visibility(node)),
            ["extensions", RIGID_BODIES, "joint", "enableCollision"] => Property::EnableCollision,
            ["extensions", RIGID_BODIES, "motion", field] => Property::Motion(match field {
                "isKinematic" => MotionField::IsKinematic,
                "mass" => MotionField::Mass,
                "centerOfMass" => MotionField::CenterOfMass,
                "inertiaDiagonal" => MotionField::InertiaDiagonal,
                "inertiaOrientation" => MotionField::InertiaOrientation,
                "linearVelocity" => MotionField::LinearVelocity,
                "angularVelocity" => MotionField::AngularVelocity,
                "gravityFactor" => MotionField::GravityFactor,
                _ => return None,
            }),
            _ => return None,
        };
        Some(Self::Played(node, property))
    }
}

/// A field of an item in one of the extension's lists at the root of the file.
fn shared_property(list: &str, path: &[&str]) -> Option<Property> {
    Some(match (list, path) {
        ("physicsMaterials", ["dynamicFriction"]) => Property::Friction,
        ("physicsMaterials", ["restitution"]) => Property::Restitution,
        ("physicsJoints", ["limits", limit, field]) => {
            let field = match *field {
                "min" => LimitField::Min,
                "max" => LimitField::Max,
                "stiffness" => LimitField::Stiffness,
                "damping" => LimitField::Damping,
                _ => return None,
            };
            Property::Limit(limit.parse().ok()?, field)
        }
        ("physicsJoints", ["drives", drive, field]) => {
            let field = match *field {
                "positionTarget" => DriveField::PositionTarget,
                "velocityTarget" => DriveField::VelocityTarget,
                "stiffness" => DriveField::Stiffness,
                "damping" => DriveField::Damping,
                "maxForce" => DriveField::MaxForce,
                _ => return None,
            };
            Property::Drive(drive.parse().ok()?, field)
        }
        _ => return None,
    })
}

//! Why a call was refused.

use std::fmt::Display;

use drystone_shapes::ShapeError;

use crate::scene::NodeId;
use crate::{BodyHandle, CharacterHandle, ColliderHandle, InstancesHandle, JointHandle};
use crate::{CouplingHandle, PathHandle, PulleyHandle, RagdollHandle, VehicleHandle, WaterHandle, WindHandle};

/// Why a call was refused. A refused call has changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value is outside what its field allows.
    #[error("{field}: {problem}")]
    #[non_exhaustive]
    Invalid {
        /// The path to the field, as a world file spells it: `bodies[3].colliders[0].friction`.
        field: String,
        /// What is wrong, with the value.
        problem: String,
    },
    /// A shape could not be built or edited.
    #[error("{}{cause}", prefix(field))]
    #[non_exhaustive]
    Shape {
        /// The path to the shape, or nothing for a shape on its own.
        field: String,
        /// What is wrong inside it.
        cause: ShapeError,
    },
    /// The body has been removed, or never was in this world.
    #[error("{0:?} is stale: the body was removed, or is of another world")]
    StaleBody(BodyHandle),
    /// The collider has been removed, or never was in this world.
    #[error("{0:?} is stale: the collider was removed, or is of another world")]
    StaleCollider(ColliderHandle),
    /// The joint has been removed, or never was in this world.
    #[error("{0:?} is stale: the joint was removed, or is of another world")]
    StaleJoint(JointHandle),
    /// The character has been removed, or never was in this world.
    #[error("{0:?} is stale: the character was removed, or is of another world")]
    StaleCharacter(CharacterHandle),
    /// The set of instances has been removed, or never was in this world.
    #[error("{0:?} is stale: the set was removed, or is of another world")]
    StaleInstances(InstancesHandle),
    /// The node has been removed, or never was in this scene.
    #[error("{0:?} is stale: the node was removed, or is of another scene")]
    StaleNode(NodeId),
    /// Something is wrong with a node of a scene.
    #[error("{subject}: {cause}")]
    #[non_exhaustive]
    Node {
        /// The node, unless it was refused before it had an id.
        node: Option<NodeId>,
        /// The node in words: `node "crate"`.
        subject: String,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// The text is not a world file or a scene file that this version can read.
    #[error("{}{problem}", prefix(field))]
    #[non_exhaustive]
    File {
        /// The path to the field, or nothing where the whole file is at fault.
        field: String,
        /// What is wrong, with the line and column where there is one.
        problem: String,
    },
    /// The bytes are not a snapshot that this version can read.
    #[error("not a usable snapshot: {problem}")]
    #[non_exhaustive]
    Snapshot {
        /// What is wrong.
        problem: String,
    },
    /// The bytes of a snapshot leave out a level, and another level or none was given to read them with.
    #[error("the snapshot needs a different level: {problem}")]
    #[non_exhaustive]
    DifferentLevel {
        /// How the two differ.
        problem: String,
    },
    /// The vehicle has been removed, or never was in this world.
    #[error("{0:?} is stale: the vehicle was removed, or is of another world")]
    StaleVehicle(VehicleHandle),
    /// The coupling has been removed, or never was in this world.
    #[error("{0:?} is stale: the coupling was removed, or is of another world")]
    StaleCoupling(CouplingHandle),
    /// The pulley has been removed, or never was in this world.
    #[error("{0:?} is stale: the pulley was removed, or is of another world")]
    StalePulley(PulleyHandle),
    /// The path has been removed, or never was in this world.
    #[error("{0:?} is stale: the path was removed, or is of another world")]
    StalePath(PathHandle),
    /// The ragdoll has been removed, or never was in this world.
    #[error("{0:?} is stale: the ragdoll was removed, or is of another world")]
    StaleRagdoll(RagdollHandle),
    /// The water has been removed, or never was in this world.
    #[error("{0:?} is stale: the water was removed, or is of another world")]
    StaleWater(WaterHandle),
    /// The wind has been removed, or never was in this world.
    #[error("{0:?} is stale: the wind was removed, or is of another world")]
    StaleWind(WindHandle),
}

fn prefix(field: &str) -> String {
    if field.is_empty() { String::new() } else { format!("{field}: ") }
}

impl From<ShapeError> for Error {
    fn from(cause: ShapeError) -> Self {
        Self::Shape { field: String::new(), cause }
    }
}

impl Error {
    #[cold]
    pub(crate) fn invalid(field: impl Display, problem: impl Display) -> Self {
        Self::Invalid { field: field.to_string(), problem: problem.to_string() }
    }

    #[cfg(feature = "serde")]
    #[cold]
    pub(crate) fn file(problem: impl Display) -> Self {
        Self::File { field: String::new(), problem: problem.to_string() }
    }

    /// The same error, with its path starting at `parent`.
    #[cold]
    pub(crate) fn within(mut self, parent: impl Display) -> Self {
        if let Self::Invalid { field, .. } | Self::Shape { field, .. } = &mut self {
            let dot = if field.is_empty() || field.starts_with('[') { "" } else { "." };
            *field = format!("{parent}{dot}{field}");
        }
        self
    }
}

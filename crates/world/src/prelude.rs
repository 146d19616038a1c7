//! The names that most programs use: `use drystone::prelude::*;`.

pub use glam::{DVec3, Quat, Vec3};

pub use crate::{Attachment, Drive, DriveMode, JointDesc, JointHandle, JointMut, JointRef, Limit};
pub use crate::{BodyDesc, BodyHandle, BodyKind, BodyMut, BodyRef, Wake};
pub use crate::{CharacterDesc, CharacterHandle, CharacterMut, CharacterRef, Hit, QueryFilter};
pub use crate::{ColliderDesc, ColliderHandle, ColliderMut, ColliderRef, Combine, Filter};
pub use crate::{DynamicMeshStrategy, Pose, Shape, ShapeDesc};
pub use crate::{Event, EventKind, Settings, Snapshot, World, WorldDesc};
pub use crate::{Geometry, Scene};
pub use crate::{InstanceCollider, InstanceOptions, InstancesHandle};

use std::collections::BTreeMap;

use drystone_shapes::ShapeDesc;

use super::{BodyDesc, BodyId, JointDesc, Settings};
use crate::systems::character::SavedCharacter;
use crate::systems::instances::world_file::SetDesc;
use crate::systems::ragdoll::SavedRagdoll;
use crate::{CouplingDesc, PathDesc, PulleyDesc, RagdollDesc, VehicleDesc, WaterDesc, WindDesc};

drystone_shapes::json_object! {
    #[json(expecting = "a world", default = Self::default())]
    /// A whole world as plain data. As JSON it is a world file.
    ///
    /// ```
    /// use drystone::prelude::*;
    ///
    /// let bob = BodyDesc::dynamic(Shape::sphere(0.2)?).name("bob").position([2.0, 3.0, 0.0]);
    /// let desc = WorldDesc::default().body(bob).joint(JointDesc::rope(Attachment::world([0.0, 3.0, 0.0]), "bob", 2.0));
    /// let world = World::from_desc(&desc)?;
    /// assert_eq!(world.joints().count(), 1);
    /// # Ok::<(), drystone::Error>(())
    /// ```
    #[derive(Clone, Debug, Default, PartialEq)]
    #[non_exhaustive]
    pub struct WorldDesc {
        /// Stands for the `version` of a file.
        pub(crate) version: Version as crate::format::json::WorldVersion,
        /// What holds for the whole world.
        pub settings: Settings,
        /// Shapes that bodies refer to by name. Each is built once.
        pub shapes: BTreeMap<String, ShapeDesc> as crate::format::json::UniqueNames,
        /// The bodies.
        #[json(required)]
        pub bodies: Vec<BodyDesc>,
        /// The joints.
        pub joints: Vec<JointDesc>,
        /// Pairs of bodies that never collide.
        pub excluded_pairs: Vec<[BodyId; 2]>,
        /// Gears and the like, between joints.
        pub couplings: Vec<CouplingDesc>,
        /// Ropes over two points.
        pub pulleys: Vec<PulleyDesc>,
        /// Rails that bodies ride.
        pub paths: Vec<PathDesc>,
        /// The vehicles, each of which names its chassis. Add one with [`vehicle`](Self::vehicle).
        pub vehicles: Vec<VehicleDesc>,
        /// Ragdolls to make. Their bodies and joints come after those that are listed.
        pub ragdolls: Vec<RagdollDesc>,
        /// The volumes of water.
        pub water: Vec<WaterDesc>,
        /// The volumes of moving air.
        pub wind: Vec<WindDesc>,
        /// Which bodies and joints make up ragdolls, in a world that was saved.
        pub(crate) saved_ragdolls: Vec<SavedRagdoll>,
        /// Which bodies are characters, in a world that was saved or read from a file.
        pub(crate) characters: Vec<SavedCharacter>,
        /// Which bodies are instances, in a world that was saved.
        pub(crate) instance_sets: Vec<SetDesc>,
    }
}

/// A file's version is checked when it is read, and the newest is always written, so no number is kept.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Version;

impl WorldDesc {
    builders!(settings: Settings);

    /// Adds a shape that bodies can refer to by name.
    #[must_use]
    pub fn shape(mut self, name: impl Into<String>, shape: ShapeDesc) -> Self {
        self.shapes.insert(name.into(), shape);
        self
    }

    /// Adds a body.
    #[must_use]
    pub fn body(mut self, body: BodyDesc) -> Self {
        self.bodies.push(body);
        self
    }

    /// Adds a joint.
    #[must_use]
    pub fn joint(mut self, joint: JointDesc) -> Self {
        self.joints.push(joint);
        self
    }

    /// Makes one of its bodies a vehicle's chassis.
    #[must_use]
    pub fn vehicle(mut self, chassis: impl Into<BodyId>, vehicle: VehicleDesc) -> Self {
        self.vehicles.push(VehicleDesc { body: Some(chassis.into()), ..vehicle });
        self
    }

    /// Keeps two bodies from colliding.
    #[must_use]
    pub fn exclude_pair(mut self, first: impl Into<BodyId>, second: impl Into<BodyId>) -> Self {
        self.excluded_pairs.push([first.into(), second.into()]);
        self
    }
}

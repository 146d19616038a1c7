use super::NodeId;
use crate::{Attachment, Drive, Error, JointDesc, Limit, RotationDrive};

shares_fields! {
    #[json(expecting = "a joint")]
    /// A joint between the frames of two nodes. Each end moves with the nearest rigid body at or above its node,
    /// and is fixed in the world if there is none. It has no effect once either node is removed.
    ///
    /// ```
    /// use drystone::prelude::*;
    /// use drystone::scene::*;
    ///
    /// let mut scene = Scene::new();
    /// let hook = scene.add(Node::new().position([0.0, 3.0, 0.0]))?;
    /// let lamp = Node::new().position([1.0, 3.0, 0.0]).geometry(Geometry::sphere(0.2));
    /// let lamp = scene.add(lamp.rigid_body(RigidBody::dynamic()))?;
    /// scene.add(Node::new().joint(NodeJoint::rope(hook, lamp, 1.0)))?;
    /// # Ok::<(), drystone::Error>(())
    /// ```
    pub struct NodeJoint {
        /// The node whose axes the limits and drives refer to.
        #[json(required)]
        pub first: NodeId => Linked = NodeId::from_bits(0),
        /// The other node.
        #[json(required)]
        pub second: NodeId => Linked = NodeId::from_bits(0),
        /// An end whose axes are not at right angles in the world is an error, unless this is set. It then has
        /// the rotation that it would have without any scale.
        pub ignore_shear: bool = false,
    }
    with JointDesc = free() => {
        limits: Vec<Limit>,
        drives: Vec<Drive>,
        rotation_drive: Option<RotationDrive> = RotationDrive,
        collide_connected: bool = bool,
        enabled: bool = bool,
        break_force: f32 = f32,
        break_torque: f32 = f32,
        user_data: u64 = u64,
    }
}

fn free() -> JointDesc {
    JointDesc::new(Attachment::WORLD, Attachment::WORLD)
}

macro_rules! named_joints {
    ($($name:ident($($argument:ident),*)),* $(,)?) => {$(
        #[doc = concat!("The limits of [`JointDesc::", stringify!($name), "`].")]
        pub fn $name(first: NodeId, second: NodeId, $($argument: f32),*) -> Self {
            let limits = JointDesc::$name(Attachment::WORLD, Attachment::WORLD, $($argument),*).limits;
            Self { limits, ..Self::new(first, second) }
        }
    )*};
}

impl NodeJoint {
    /// A joint that leaves everything free, until it is given limits and drives.
    pub fn new(first: NodeId, second: NodeId) -> Self {
        Self { first, second, ..Self::blank() }
    }

    named_joints! {
        fixed(), ball(), hinge(), slider(), swing_twist(swing, twist),
        distance(length), rope(length), spring(rest_length, stiffness, damping),
    }

    crate::desc::builders!(ignore_shear: bool);

    /// Adds a limit.
    #[must_use]
    pub fn limit(mut self, limit: Limit) -> Self {
        self.limits.push(limit);
        self
    }

    /// Adds a drive.
    #[must_use]
    pub fn drive(mut self, drive: Drive) -> Self {
        self.drives.push(drive);
        self
    }

    /// A joint with these settings and no ends yet.
    pub(in crate::scene) fn desc(&self) -> JointDesc {
        let mut desc = free();
        self.copy_shared(&mut desc);
        desc
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        self.desc().validate()
    }
}

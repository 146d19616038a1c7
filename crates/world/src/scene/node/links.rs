//! Couplings, pulleys and paths between nodes.

use glam::Vec3;

use super::NodeId;
use crate::desc::builders;
use crate::{Attachment, CoupledJoint, Error, PathDesc, PathMotor, PathRotation, PulleyDesc};

shares_fields! {
    #[json(expecting = "a coupled joint")]
    /// One coordinate of a joint that a node holds, and its factor in a [`NodeCoupling`].
    pub struct NodeCoupledJoint {
        /// The node that holds the joint.
        #[json(required)]
        pub node: NodeId => Linked = NodeId::from_bits(0),
        /// The joint's place among that node's. By default the first.
        pub joint: u32 = 0,
    }
    with CoupledJoint = CoupledJoint::new(0, 1.0) => {
        factor: f32,
        angular: Option<bool> = bool,
        axis: Option<u8> = u8,
    }
}

impl NodeCoupledJoint {
    /// The angle or offset of a node's first joint, times a factor.
    pub fn new(node: NodeId, factor: f32) -> Self {
        Self { node, factor, ..Self::blank() }
    }

    builders!(joint: u32);

    /// With these settings and no joint yet.
    pub(in crate::scene) fn desc(&self) -> CoupledJoint {
        let mut desc = CoupledJoint::new(0, 1.0);
        self.copy_shared(&mut desc);
        desc
    }
}

crate::format::scene_object! {
    #[json(expecting = "a coupling", default = NodeCoupling::new(NodeCoupledJoint::blank(), NodeCoupledJoint::blank()))]
    /// A [coupling](crate::CouplingDesc) between the joints of nodes. It has no effect once either node is removed.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct NodeCoupling {
        /// One joint.
        #[json(required)]
        pub first: NodeCoupledJoint => Linked,
        /// The other.
        #[json(required)]
        pub second: NodeCoupledJoint => Linked,
    }
}

impl NodeCoupling {
    /// A coupling of any two coordinates.
    pub fn new(first: NodeCoupledJoint, second: NodeCoupledJoint) -> Self {
        Self { first, second }
    }

    /// The first joints of two nodes in mesh, as [`CouplingDesc::gear`](crate::CouplingDesc::gear) has them.
    pub fn gear(first: NodeId, second: NodeId, ratio: f32) -> Self {
        Self::new(NodeCoupledJoint::new(first, 1.0), NodeCoupledJoint::new(second, ratio))
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        self.first.desc().validate().map_err(|error| error.within("first"))?;
        self.second.desc().validate().map_err(|error| error.within("second"))
    }
}

fn blank_pulley() -> PulleyDesc {
    PulleyDesc::new(Attachment::default(), Attachment::default(), [Vec3::ZERO; 2])
}

shares_fields! {
    #[json(expecting = "a pulley")]
    /// A [rope](crate::PulleyDesc) from one node's origin, over those of two more, to a fourth's. Each moves with the nearest
    /// rigid body at or above it. It has no effect once one of them is removed.
    pub struct NodePulley {
        /// One end.
        #[json(required)]
        pub first: NodeId => Linked = NodeId::from_bits(0),
        /// The other.
        #[json(required)]
        pub second: NodeId => Linked = NodeId::from_bits(0),
        /// What the rope passes on the first end's side, and on the second's. Both must be on one body, or on none.
        #[json(required)]
        pub over: [NodeId; 2] => Linked = [NodeId::from_bits(0); 2],
    }
    with PulleyDesc = blank_pulley() => {
        ratio: f32 = f32,
        length: Option<f64> = f64,
        clearance: f32 = f32,
    }
}

impl NodePulley {
    /// A taut rope.
    pub fn new(first: NodeId, second: NodeId, over: [NodeId; 2]) -> Self {
        Self { first, second, over, ..Self::blank() }
    }

    pub(in crate::scene) fn nodes(&self) -> [NodeId; 4] {
        [self.first, self.second, self.over[0], self.over[1]]
    }

    /// With these settings and no ends yet.
    pub(in crate::scene) fn desc(&self) -> PulleyDesc {
        let mut desc = blank_pulley();
        self.copy_shared(&mut desc);
        desc
    }
}

fn blank_path() -> PathDesc {
    PathDesc::new(Attachment::default(), [Vec3::ZERO; 0])
}

shares_fields! {
    #[json(expecting = "a path")]
    /// A [path](crate::PathDesc) whose points are in the space of the node that holds it. It moves with the nearest rigid body at
    /// or above that node.
    pub struct NodePath {
        /// The node whose origin stays on the path, with its body. Unless it turns freely, its X is brought along the path.
        #[json(required)]
        pub rider: NodeId => Linked = NodeId::from_bits(0),
    }
    with PathDesc = blank_path() => {
        points: Vec<Vec3>,
        ups: Vec<Vec3> = impl Into<Vec<Vec3>>,
        closed: bool = bool,
        rotation: PathRotation = PathRotation,
        motor: Option<PathMotor> = PathMotor,
        distance: Option<f32> = f32,
    }
}

impl NodePath {
    /// An open path through some points.
    pub fn new(rider: NodeId, points: impl IntoIterator<Item = impl Into<Vec3>>) -> Self {
        Self { rider, points: points.into_iter().map(Into::into).collect(), ..Self::blank() }
    }

    /// With these settings and no ends yet.
    pub(in crate::scene) fn desc(&self) -> PathDesc {
        let mut desc = blank_path();
        self.copy_shared(&mut desc);
        desc
    }
}

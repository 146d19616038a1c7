//! Nodes and their parts: plain data, which a [`Scene`](super::Scene) turns into bodies.

/// Declares a struct that has its own fields and some of a descriptor's, with a builder for each of those, and
/// `copy_shared` to hand them to the descriptor. Their meaning and defaults are stated once, on the descriptor.
/// All its fields are saved in scene files, as `scene_object!` says.
macro_rules! shares_fields {
    (
        #[json(expecting = $expecting:literal)]
        $(#[$attribute:meta])*
        pub struct $name:ident {$(
            $(#[doc = $doc:literal])*
            $(#[serde($($serde:tt)*)])?
            $(#[json($required:ident)])?
            pub $own:ident: $own_type:ty $(=> $link:ident)? = $default:expr,
        )*}
        with $desc:ident = $blank:expr => { $($field:ident: $type:ty $(= $argument:ty)?,)* }
    ) => {
        crate::format::scene_object! {
            #[json(expecting = $expecting, default = $name::blank())]
            $(#[$attribute])*
            #[derive(Clone, Debug, PartialEq)]
            #[non_exhaustive]
            pub struct $name {
                $($(#[doc = $doc])* $(#[serde($($serde)*)])? $(#[json($required)])? pub $own: $own_type $(=> $link)?,)*
                $(
                    #[doc = concat!(
                        "See [`", stringify!($desc), "::", stringify!($field), "`](crate::", stringify!($desc),
                        "#structfield.", stringify!($field), ")."
                    )]
                    pub $field: $type,
                )*
            }
        }

        impl $name {
            fn blank() -> Self {
                let desc: $desc = $blank;
                Self { $($own: $default,)* $($field: desc.$field,)* }
            }

            fn copy_shared(&self, desc: &mut $desc) {
                $(desc.$field.clone_from(&self.$field);)*
            }

            $($(crate::desc::builders!($field: $argument);)?)*
        }
    };
}

mod collider;
mod instances;
mod joint;
mod links;
mod machines;
mod rigid_body;

use std::sync::Arc;

pub use collider::Collider;
use glam::{DMat4, DVec3, Mat4, Quat, Vec3};
pub use instances::Instances;
pub use joint::NodeJoint;
pub use links::{NodeCoupledJoint, NodeCoupling, NodePath, NodePulley};
pub use rigid_body::{RigidBody, RigidBodyKind};

use crate::desc::{builders, check, position_builders};
use crate::handle::handle;
use crate::{
    BodyKind, CharacterDesc, Error, Geometry, IntoScale, RagdollDesc, ShapeSource, VehicleDesc, WaterDesc, WindDesc,
};

handle! {
    /// Names a node in a [`Scene`](super::Scene).
    NodeId
}

crate::format::scene_object! {
    #[json(expecting = "a node", default = Node::new())]
    /// A place in a scene's tree, and what is there.
    ///
    /// ```
    /// use drystone::prelude::*;
    /// use drystone::scene::*;
    ///
    /// let mut scene = Scene::new();
    /// let barrel = Node::named("barrel").position([0.0, 2.0, 0.0]).geometry(Geometry::cylinder(0.4, 1.0));
    /// let barrel = scene.add(barrel.rigid_body(RigidBody::dynamic().mass(30.0)))?;
    /// scene.edit(barrel, |node| node.scale *= 2.0)?;
    /// # Ok::<(), drystone::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Node {
        /// For messages and for finding it again.
        pub name: Option<String>,
        /// In its parent's space, in metres.
        pub position: DVec3,
        /// In its parent's space. A rounded quaternion is normalised.
        pub rotation: Quat,
        /// Along its own axes. Negative mirrors. Nothing solid may be at or below a scale of zero.
        pub scale: Vec3 as drystone_shapes::json::OneOrThree,
        /// Hides it and all below it. Hidden geometry is not solid; a hidden collider is.
        pub visible: bool,
        /// Makes its rigid body or instances static, whatever kind they say, and turns its character off.
        /// Their data is kept.
        pub is_static: bool,
        /// What is drawn here.
        pub geometry: Option<Geometry> => Linked,
        /// Makes the geometry many bodies.
        pub instances: Option<Instances> => Linked,
        /// What is solid here, in place of the geometry at and below this node.
        pub collider: Option<Collider> => Linked,
        /// Makes one body of all that is solid at and below this node.
        pub rigid_body: Option<RigidBody> => Linked,
        /// Makes it a character, which physics moves and you steer through [`Scene::character_mut`](super::Scene::character_mut).
        /// The descriptor's `position` is where the shape sits in the node's space. Below a character only rigid bodies
        /// are solid.
        pub character: Option<CharacterDesc> => Linked,
        /// Joints, between any two nodes. They last as long as this node does.
        pub joints: Vec<NodeJoint> => Linked,
        /// Gives its rigid body wheels, which are in its own space. Drive it through
        /// [`Scene::vehicle_mut`](super::Scene::vehicle_mut).
        pub vehicle: Option<Box<VehicleDesc>> => Linked,
        /// Makes it show this wheel of the vehicle above it. Physics puts it at the wheel's centre, and turns it from the
        /// rotation that it has. Nothing at or below it is solid.
        pub wheel: Option<u32>,
        /// Makes a ragdoll here, whose bones are in its own space. Nothing else at or below it is solid.
        pub ragdoll: Option<Box<RagdollDesc>> => Linked,
        /// Makes it show this bone of the ragdoll above it, as [`wheel`](#structfield.wheel) does a wheel.
        pub bone: Option<u32>,
        /// Water whose level and region count from its position, and whose current and waves turn with it. The region
        /// keeps the world's axes and scale. Geometry that shows the water needs a rigid body of the kind none.
        pub water: Option<Box<WaterDesc>> => Linked,
        /// Wind, placed as water is.
        pub wind: Option<Box<WindDesc>> => Linked,
        /// Couplings between any nodes' joints. They last as long as this node does.
        pub couplings: Vec<NodeCoupling> => Linked,
        /// Pulleys between any nodes, likewise.
        pub pulleys: Vec<NodePulley> => Linked,
        /// Paths in its own space.
        pub paths: Vec<NodePath> => Linked,
        /// Yours.
        pub user_data: u64,
    }
    with {
        parent: Option<crate::format::scene::NodeRef>,
        stays_joined: bool,
    }
}

impl Default for Node {
    fn default() -> Self {
        Self::new()
    }
}

impl Node {
    /// An empty, visible node at its parent's origin.
    pub fn new() -> Self {
        Self {
            name: None,
            position: DVec3::ZERO,
            rotation: Quat::IDENTITY,
            scale: Vec3::ONE,
            visible: true,
            is_static: false,
            geometry: None,
            instances: None,
            collider: None,
            rigid_body: None,
            character: None,
            joints: Vec::new(),
            vehicle: None,
            wheel: None,
            ragdoll: None,
            bone: None,
            water: None,
            wind: None,
            couplings: Vec::new(),
            pulleys: Vec::new(),
            paths: Vec::new(),
            user_data: 0,
        }
    }

    /// An empty node with a name.
    pub fn named(name: impl Into<String>) -> Self {
        Self::new().name(name)
    }

    /// Sets [`name`](#structfield.name).
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    position_builders!(position, position_f64);

    /// Sets [`scale`](#structfield.scale), from one number or three.
    #[must_use]
    pub fn scale(self, scale: impl IntoScale) -> Self {
        Self { scale: scale.into_scale(), ..self }
    }

    /// Sets [`collider`](#structfield.collider), from a [`Collider`] or just its shape.
    #[must_use]
    pub fn collider(self, collider: impl Into<Collider>) -> Self {
        Self { collider: Some(collider.into()), ..self }
    }

    /// Adds a joint.
    #[must_use]
    pub fn joint(mut self, joint: NodeJoint) -> Self {
        self.joints.push(joint);
        self
    }

    builders! {
        rotation: Quat,
        visible: bool,
        is_static: bool,
        geometry: Geometry,
        instances: Instances,
        rigid_body: RigidBody,
        character: CharacterDesc,
        user_data: u64,
    }

    /// Its transform in its parent's space.
    pub fn matrix(&self) -> Mat4 {
        self.matrix_f64().as_mat4()
    }

    /// [`matrix`](Self::matrix) in double precision.
    pub fn matrix_f64(&self) -> DMat4 {
        super::frame::Frame::IDENTITY.child(self).matrix()
    }

    /// What its own rigid body is simulated as.
    pub(super) fn body_kind(&self) -> Option<BodyKind> {
        let kind = self.rigid_body.as_ref()?.kind.body_kind()?;
        Some(if self.is_static { BodyKind::Static } else { kind })
    }

    /// Whether something here moves, so that there has to be a world.
    pub(super) fn can_move(&self) -> bool {
        let mut kinds = [self.body_kind(), self.instances_kind()].into_iter().flatten();
        let has_ragdoll = self.ragdoll.is_some() && !self.is_static;
        has_ragdoll || self.active_character().is_some() || kinds.any(|kind| kind != BodyKind::Static)
    }

    pub(super) fn active_character(&self) -> Option<&CharacterDesc> {
        self.character.as_ref().filter(|_| !self.is_static)
    }

    pub(super) fn collider_shape(&self) -> Option<&ShapeSource> {
        self.collider.as_ref()?.shape.as_ref()
    }

    pub(super) fn has_collider_shape_of(&self, other: &Self) -> bool {
        match (self.collider_shape(), other.collider_shape()) {
            (Some(ShapeSource::Described(one)), Some(ShapeSource::Described(other))) if Arc::ptr_eq(one, other) => true,
            (one, other) => one == other,
        }
    }

    pub(super) fn has_transform_of(&self, other: &Self) -> bool {
        (self.position, self.rotation, self.scale) == (other.position, other.rotation, other.scale)
    }

    /// Checks what can be checked without building a shape or knowing the tree.
    pub(super) fn validate(&mut self) -> Result<(), Error> {
        check::position("position", self.position)?;
        self.rotation = check::rotation("rotation", self.rotation)?;
        check::vector("scale", self.scale)?;
        if let Some(collider) = &self.collider {
            collider.validate().map_err(|error| error.within("collider"))?;
        }
        if let Some(body) = &self.rigid_body {
            body.validate().map_err(|error| error.within("rigidBody"))?;
        }
        if let Some(instances) = &self.instances {
            instances.validate(self).map_err(|error| error.within("instances"))?;
        }
        if let Some(character) = &self.character {
            if self.body_kind().is_some() || self.collider.is_some() || self.instances.is_some() {
                return Err(Error::invalid(
                    "character",
                    "its node cannot also have a rigid body, a collider or instances",
                ));
            }
            character.validate().map_err(|error| error.within("character"))?;
        }
        self.validate_machines()?;
        check::each("joints", &self.joints, NodeJoint::validate)
    }

    /// The node in words, for messages.
    pub(super) fn label(&self, id: Option<NodeId>) -> String {
        match &self.name {
            Some(name) => format!("node {}", crate::text::quoted(name)),
            None => id.map_or_else(|| "a new node".to_owned(), |id| format!("node {id:?}")),
        }
    }

    /// The error, as one of this node's.
    #[cold]
    pub(super) fn error_at(&self, id: Option<NodeId>, cause: impl Into<Error>) -> Error {
        Error::Node { node: id, subject: self.label(id), cause: Box::new(cause.into()) }
    }
}

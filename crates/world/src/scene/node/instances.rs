use std::sync::Arc;

use glam::Mat4;

use super::{Node, RigidBody};
use crate::desc::builders;
use crate::{BodyKind, Error, InstanceCollider, InstanceMatrix};

crate::format::scene_object! {
    #[json(expecting = "instances", default = Instances::new::<Mat4>([]))]
    /// Makes a node's geometry many bodies, one for each matrix. During play the scene writes their poses into the
    /// matrices, and [`Scene::instance_changes`](crate::Scene::instance_changes) says which.
    ///
    /// ```
    /// use drystone::glam::Mat4;
    /// use drystone::prelude::*;
    /// use drystone::scene::*;
    ///
    /// let row = (0..50).map(|at| Mat4::from_translation(Vec3::X * at as f32));
    /// let mut scene = Scene::new();
    /// let bricks = scene.add(Node::new().geometry(Geometry::cuboid([0.2, 0.1, 0.1])).instances(Instances::new(row)))?;
    /// scene.play()?;
    /// scene.step()?;
    /// assert_eq!(scene.instance_changes(bricks).unwrap().ranges, [0..50]);
    /// # Ok::<(), drystone::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Instances {
        #[json(required)]
        matrices: Arc<Vec<Mat4>> => Linked,
        /// What each instance collides with. By default the shape that suits the geometry.
        pub collider: InstanceCollider => Linked,
        /// The settings of each body. By default they are dynamic. Its `shape_type` is not used.
        pub body: RigidBody => Linked,
    }
}

impl Instances {
    /// Dynamic instances at these matrices, which are in the node's space.
    pub fn new<M: InstanceMatrix>(matrices: impl IntoIterator<Item = M>) -> Self {
        let matrices = matrices.into_iter().map(|matrix| Mat4::from_cols_array(&matrix.to_columns())).collect();
        Self { matrices: Arc::new(matrices), collider: InstanceCollider::Auto, body: RigidBody::dynamic() }
    }

    builders!(collider: InstanceCollider, body: RigidBody);

    /// Where the instances are, in the node's space.
    pub fn matrices(&self) -> &[Mat4] {
        &self.matrices
    }

    /// The matrices, for changing. A matrix that stays in the list keeps its body, even at another index. Changing a
    /// matrix moves and scales its body, and a scale of zero hides the instance and takes its body away.
    pub fn matrices_mut(&mut self) -> &mut Vec<Mat4> {
        Arc::make_mut(&mut self.matrices)
    }

    pub(in crate::scene) fn has_matrices_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.matrices, &other.matrices) || self.matrices == other.matrices
    }

    pub(super) fn validate(&self, node: &Node) -> Result<(), Error> {
        if node.geometry.is_none() {
            return Err(Error::invalid("", "the node has no geometry to make instances of"));
        }
        if node.body_kind().is_some() {
            return Err(Error::invalid(
                "",
                "an instanced node cannot also be a single rigid body; set `instances.body`",
            ));
        }
        if node.collider.is_some() {
            return Err(Error::invalid(
                "",
                "an instanced node cannot have a single collider; set `instances.collider`",
            ));
        }
        self.body.validate().map_err(|error| error.within("body"))
    }
}

impl Node {
    /// What its instances are simulated as.
    pub(in crate::scene) fn instances_kind(&self) -> Option<BodyKind> {
        let kind = self.instances.as_ref()?.body.kind.body_kind()?;
        Some(if self.is_static { BodyKind::Static } else { kind })
    }

    pub(in crate::scene) fn instance_collider(&self) -> Option<&InstanceCollider> {
        Some(&self.instances.as_ref()?.collider)
    }
}

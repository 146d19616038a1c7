use drystone::scene::{NodeId, Scene};
use glam::{DQuat, DVec3, Vec3};

use crate::error::Result;

/// How a node's axes lie in the world, whatever their lengths: the matrix `rotation · diag(signs)`.
///
/// The two factors depend on how the transforms are written, since a scale with two negative numbers is a half turn.
/// Their product does not.
#[derive(Clone, Copy)]
pub(super) struct Orientation {
    rotation: DQuat,
    /// The signs of its scale in the world.
    pub(super) signs: DVec3,
}

impl Orientation {
    pub(super) const IDENTITY: Self = Self { rotation: DQuat::IDENTITY, signs: DVec3::ONE };

    pub(super) fn of(scene: &Scene, node: NodeId) -> Result<Self> {
        let (mut path, mut next) = (Vec::new(), Some(node));
        while let Some(id) = next {
            path.push(scene.node(id)?);
            next = scene.parent(id)?;
        }
        Ok(path
            .iter()
            .rev()
            .fold(Self::IDENTITY, |above, node| above.child(node.rotation.as_dquat(), node.scale.as_dvec3())))
    }

    pub(super) fn child(&self, rotation: DQuat, scale: DVec3) -> Self {
        // A mirror in an ancestor's scale reverses the direction of this node's rotation.
        let axis = rotation.xyz() * self.signs * self.signs.element_product();
        Self {
            rotation: (self.rotation * DQuat::from_xyzw(axis.x, axis.y, axis.z, rotation.w)).normalize(),
            signs: DVec3::select(scale.cmplt(DVec3::ZERO), -self.signs, self.signs),
        }
    }

    /// Takes a velocity from the node's space into the world.
    pub(super) fn linear(&self, velocity: Vec3) -> Vec3 {
        (self.rotation * (self.signs * velocity.as_dvec3())).as_vec3()
    }

    /// The same for an angular velocity, which is a pseudovector: a mirror image spins the other way.
    pub(super) fn angular(&self, velocity: Vec3) -> Vec3 {
        self.linear(velocity * self.signs.element_product() as f32)
    }

    /// The half turn that the signs amount to, if two are negative.
    pub(super) fn half_turn(&self) -> Option<DQuat> {
        let axis = 0.5 * (self.signs + DVec3::ONE);
        (axis.element_sum() == 1.0).then(|| DQuat::from_xyzw(axis.x, axis.y, axis.z, 0.0))
    }
}

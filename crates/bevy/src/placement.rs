//! Where an entity is in the world, composed from the `Transform`s up its parents.
//!
//! `GlobalTransform` is a frame old during a fixed tick, and Bevy's single-precision quaternions give different bits
//! on different processors. So this is worked out here, in scalar double precision.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;
use drystone::glam::{DMat3, DQuat, DVec3, Mat3};
use drystone::{BodyRef, glam};

use crate::convert::{ToBevy, ToEngine};

/// Ancestors past this many are not looked at, so that a cycle of parents ends.
const MAX_DEPTH: usize = 1024;

/// Shear below this share of the scale is the rounding of a quarter turn in single precision.
const SHEAR_ROUNDING: f64 = 1e-6;

/// How far the parts of a quaternion move when it is rounded to single precision and normalised there.
const ROTATION_ROUNDING: f64 = 2.0 * f32::EPSILON as f64;

/// A `Transform` without its scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LocalPose {
    pub translation: Vec3,
    pub rotation: Quat,
}

impl LocalPose {
    pub fn of(transform: &Transform) -> Self {
        Self { translation: transform.translation, rotation: transform.rotation }
    }
}

/// A position and a rotation in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WorldPose {
    pub position: DVec3,
    pub rotation: glam::Quat,
}

impl WorldPose {
    #[inline]
    pub fn of(body: BodyRef) -> Self {
        Self { position: body.position_f64(), rotation: body.rotation() }
    }

    /// Where an entity's `Transform` puts its body, which is now at this pose. What the transform only repeats in
    /// single precision stays exactly as it is.
    pub fn as_written(self, world: &World, entity: Entity) -> Self {
        let Some(transform) = world.get::<Transform>(entity) else { return self };
        let parent = Placement::of_parent(world, entity);
        let shown = parent.map_or(self.at_root(), |parent| parent.local(self));
        let written = parent.unwrap_or(Placement::IDENTITY).then(transform).pose();
        let same_axes = written.position.as_vec3().cmpeq(self.position.as_vec3());
        let position = DVec3::select(same_axes, self.position, written.position);
        Self {
            position: if transform.translation == shown.translation { self.position } else { position },
            rotation: if transform.rotation == shown.rotation { self.rotation } else { written.rotation },
        }
    }

    /// As an entity with no parent has it.
    #[inline]
    pub fn at_root(self) -> LocalPose {
        LocalPose { translation: self.position.as_vec3().to_bevy(), rotation: self.rotation.to_bevy() }
    }
}

/// The affine map `x ↦ position + rotation · diag(mirror) · stretch · x`. Mirrors are kept apart from the stretch
/// because a rotation passes through them exactly, so a mirrored hierarchy has no shear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    position: DVec3,
    rotation: DQuat,
    /// 1 or −1 on each axis.
    mirror: DVec3,
    stretch: DMat3,
}

impl Placement {
    pub const IDENTITY: Self =
        Self { position: DVec3::ZERO, rotation: DQuat::IDENTITY, mirror: DVec3::ONE, stretch: DMat3::IDENTITY };

    /// An entity's placement in the world.
    pub fn of(world: &World, entity: Entity) -> Self {
        Self::composed(entity, |entity| node(world, entity))
    }

    /// That of an entity's parent, if it has one.
    fn of_parent(world: &World, entity: Entity) -> Option<Self> {
        Some(Self::of(world, parent(world, entity)?))
    }

    /// An entity's placement, given each entity's transform and parent. As in Bevy, one with no transform ends the chain.
    pub fn composed(entity: Entity, node: impl Fn(Entity) -> Option<(Transform, Option<Entity>)>) -> Self {
        Self::IDENTITY.then_chain(entity, &node, MAX_DEPTH)
    }

    /// The placement of `entity`, if its ancestor `root` had this one.
    pub fn then_descendant(self, world: &World, root: Entity, entity: Entity) -> Self {
        self.then_chain(entity, &|entity| node(world, entity).filter(|_| entity != root), MAX_DEPTH)
    }

    fn then_chain(
        self,
        entity: Entity,
        node: &impl Fn(Entity) -> Option<(Transform, Option<Entity>)>,
        depth: usize,
    ) -> Self {
        match node(entity) {
            Some((transform, Some(parent))) if depth > 0 => self.then_chain(parent, node, depth - 1).then(&transform),
            Some((transform, _)) => self.then(&transform),
            None => self,
        }
    }

    /// The placement of a child with this transform.
    pub fn then(&self, child: &Transform) -> Self {
        let (turn, scale) = (child.rotation.to_engine().as_dquat(), child.scale.to_engine().as_dvec3());
        let mut stretch = self.stretch;
        if stretch != DMat3::from_diagonal(DVec3::splat(stretch.x_axis.x)) {
            let axes = DMat3::from_quat(turn.normalize());
            stretch = DMat3::from_diagonal(scale.signum()) * axes.transpose() * stretch * axes;
            stretch *= DMat3::from_diagonal(scale);
        } else {
            stretch *= DMat3::from_diagonal(scale.abs());
        }
        Self {
            position: self.point(child.translation),
            rotation: self.rotation * mirrored(turn, self.mirror),
            mirror: self.mirror * scale.signum(),
            stretch,
        }
    }

    /// The transform that puts a child at a pose in the world.
    pub fn local(&self, pose: WorldPose) -> LocalPose {
        let back = self.rotation.normalize().conjugate();
        let translation = self.stretch.inverse() * (self.mirror * (back * (pose.position - self.position)));
        let rotation = mirrored(back * pose.rotation.as_dquat(), self.mirror);
        LocalPose { translation: translation.as_vec3().to_bevy(), rotation: rotation.as_quat().to_bevy() }
    }

    /// Whether a child with this transform is at a pose, as nearly as single precision tells.
    pub fn puts(&self, child: &Transform, pose: WorldPose) -> bool {
        let is_turned_so = || {
            self.then(child).rotation.normalize().abs_diff_eq(pose.rotation.as_dquat().normalize(), ROTATION_ROUNDING)
        };
        self.point(child.translation).as_vec3() == pose.position.as_vec3() && is_turned_so()
    }

    fn point(&self, local: Vec3) -> DVec3 {
        self.position + self.rotation.normalize() * (self.mirror * (self.stretch * local.to_engine().as_dvec3()))
    }

    pub fn pose(&self) -> WorldPose {
        WorldPose { position: self.position, rotation: self.rotation.as_quat() }
    }

    /// Its scale and shear, along its own axes.
    pub fn deformation(&self) -> Mat3 {
        let diagonal = self.stretch.diagonal();
        let plain = DMat3::from_diagonal(diagonal);
        let is_plain = self.stretch.abs_diff_eq(plain, SHEAR_ROUNDING * diagonal.max_element());
        (DMat3::from_diagonal(self.mirror) * if is_plain { plain } else { self.stretch }).as_mat3()
    }

    /// Splits its deformation into a body's scale, and what is left for the colliders. A body cannot be sheared, so
    /// then the colliders take all of it.
    pub fn split(&self) -> (glam::Vec3, Self) {
        let deformation = self.deformation();
        let scale = deformation.diagonal();
        if deformation == Mat3::from_diagonal(scale) || !deformation.is_finite() {
            (scale, Self::IDENTITY)
        } else {
            (glam::Vec3::ONE, Self { mirror: self.mirror, stretch: self.stretch, ..Self::IDENTITY })
        }
    }
}

/// `M q M` for the reflection `M = diag(mirror)`. The axis of a rotation is a pseudovector.
fn mirrored(rotation: DQuat, mirror: DVec3) -> DQuat {
    let axis = rotation.xyz() * mirror * mirror.element_product();
    DQuat::from_xyzw(axis.x, axis.y, axis.z, rotation.w)
}

fn node(world: &World, entity: Entity) -> Option<(Transform, Option<Entity>)> {
    let entity = world.get_entity(entity).ok()?;
    Some((*entity.get::<Transform>()?, entity.get::<ChildOf>().map(ChildOf::parent)))
}

fn parent(world: &World, entity: Entity) -> Option<Entity> {
    world.get::<ChildOf>(entity).map(ChildOf::parent)
}

/// An entity, and then its ancestors.
pub(crate) fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(entity), |&entity| parent(world, entity)).take(MAX_DEPTH)
}

/// Calls `visit` on each root and its descendants. It returns whether the entity is new to it, and so whether to go on
/// to the children.
pub(crate) fn descend(world: &World, roots: impl IntoIterator<Item = Entity>, mut visit: impl FnMut(Entity) -> bool) {
    let mut stack = Vec::from_iter(roots);
    while let Some(entity) = stack.pop() {
        if visit(entity) {
            stack.extend(world.get::<Children>(entity).into_iter().flatten());
        }
    }
}

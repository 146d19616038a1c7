//! What a query finds.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use drystone::SubShape;

/// Where a ray or a swept shape meets a collider, or a collider's closest point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct QueryHit {
    /// The collider's entity.
    pub collider: Entity,
    /// Its body's.
    pub body: Entity,
    /// From the start of the query, in metres.
    pub distance: f32,
    /// On the collider's surface. For a ray or a point that starts inside, the start itself.
    pub point: Vec3,
    /// Unit length, out of the collider.
    pub normal: Vec3,
    /// Whether the query starts inside a solid, or a swept shape starts in overlap. The distance is then 0.
    pub inside: bool,
    /// How far along the normal a shape or a point that starts inside must go to be clear.
    pub depth: f32,
    /// The child of a compound.
    pub sub_shape: SubShape,
    /// The triangle of a mesh or a heightfield.
    pub triangle: Option<u32>,
    /// The index of that triangle's material, if it has one.
    pub material: Option<u8>,
}

/// A collider that something overlaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overlap {
    /// The collider's entity.
    pub collider: Entity,
    /// Its body's.
    pub body: Entity,
}

/// An area where a body touches another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactPatch {
    /// The body's own collider.
    pub collider: Entity,
    /// The collider that it touches.
    pub other_collider: Entity,
    /// That collider's body.
    pub other_body: Entity,
    /// One to four, in the world.
    pub points: Vec<Vec3>,
    /// Unit length, toward the other.
    pub normal: Vec3,
    /// What it put on the other, friction included, in N.
    pub force: Vec3,
}

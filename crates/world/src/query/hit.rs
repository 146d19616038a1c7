use drystone_shapes::SubShape;
use glam::{DVec3, Vec3};

use crate::{BodyHandle, ColliderHandle};

/// Where a ray or a swept shape meets a collider, or a collider's closest point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The body.
    pub body: BodyHandle,
    /// Its collider.
    pub collider: ColliderHandle,
    /// The child of a compound.
    pub sub_shape: SubShape,
    /// On a mesh, the triangle's index among those that it was made from. On a heightfield, twice the quad's index,
    /// plus 0 or 1.
    pub triangle: Option<u32>,
    /// The index of that triangle's material, if it has one. [`Shape::material`](crate::Shape::material) looks it up.
    pub material: Option<u8>,
    /// From the start of the query, in metres.
    pub distance: f32,
    /// On the collider's surface. For a ray or a point that starts inside, the start itself.
    pub point: Vec3,
    /// The same in double precision.
    pub point_f64: DVec3,
    /// Unit length, out of the collider. For a ray that starts inside, the reverse of its direction.
    pub normal: Vec3,
    /// Whether the query starts inside a solid, or a swept shape starts in overlap. The distance is then 0.
    pub inside: bool,
    /// How far along the normal a swept shape or a point that starts inside must go to be clear. Otherwise 0.
    pub depth: f32,
}

/// A collider that a shape, a box or a point overlaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OverlapHit {
    /// The body.
    pub body: BodyHandle,
    /// Its collider.
    pub collider: ColliderHandle,
    /// Of a compound, one of the children that are overlapped. A filter with
    /// [`every_child`](crate::QueryFilter#structfield.every_child) gets a hit for each.
    pub sub_shape: SubShape,
}

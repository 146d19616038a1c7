//! Rays, sweeps, overlaps and nearest points against any shape, in that shape's frame.

mod cast;
mod four_wide;
mod overlap;
mod point;
mod wheel;

pub use cast::{cast_ray, cast_shape};
pub use overlap::{overlap, overlap_convex};
pub use point::{closest_point, contains_point};
pub use wheel::{WheelCast, WheelHit, cast_wheel};

pub use crate::solid::Skin;

use drystone_geom::{Aabb, Convex, Transform, Triangle};
use glam::Vec3;

use crate::{Compound, Leaf, Shape, ShapePart, ShapeView};

/// A place on a shape that a query found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PartHit {
    /// From the start of the query.
    pub distance: f32,
    /// On the surface, unless a ray or a point is inside.
    pub point: Vec3,
    /// Unit length, out of the shape.
    pub normal: Vec3,
    /// Whether the query starts inside.
    pub inside: bool,
    /// How deep a swept shape or a point starts.
    pub depth: f32,
    /// The key of the part.
    pub part: u32,
    /// The id of the triangle, on a mesh or a heightfield.
    pub triangle: Option<u32>,
    /// The index of that triangle's material, if it has one.
    pub material: Option<u8>,
}

impl PartHit {
    /// Of two hits, the lower comes first: the nearer, then the deeper.
    #[inline]
    pub fn rank(&self) -> (f32, f32) {
        (self.distance, -self.depth)
    }

    #[inline]
    fn on(self, triangle: &Triangle) -> Self {
        Self { triangle: Some(triangle.id), material: triangle.material, ..self }
    }
}

/// Something convex that a shape is made of.
#[derive(Clone, Copy, Debug)]
pub enum Primitive<'a> {
    /// A convex part.
    Convex(&'a Convex),
    /// A triangle of a mesh or a heightfield.
    Triangle(&'a Triangle),
    /// The half-space y ≤ 0.
    Plane,
}

/// Visits the pieces that may meet a box, each with its part's key and place. `place` puts the shape in the box's
/// frame.
#[inline]
pub fn for_each_primitive(
    shape: &Shape,
    place: &Transform,
    bounds: &Aabb,
    mut visit: impl FnMut(Primitive, u32, &Transform),
) {
    let mut open = |leaf: &Leaf, key: u32, place: &Transform| {
        let local = || bounds.transformed(&place.inverse());
        match leaf {
            Leaf::Convex(convex) => visit(Primitive::Convex(convex), key, place),
            Leaf::Mesh(mesh) => mesh.for_each_triangle(&local(), |found| visit(Primitive::Triangle(found), key, place)),
            Leaf::Heightfield(field) => {
                field.for_each_triangle(&local(), |found| visit(Primitive::Triangle(found), key, place));
            }
            Leaf::Plane => visit(Primitive::Plane, key, place),
        }
    };
    match shape.kind() {
        ShapeView::Leaf(leaf) => open(leaf, 0, place),
        ShapeView::Compound(compound) => {
            compound.for_each_overlap(&bounds.transformed(&place.inverse()), |key, part| {
                open(&part.leaf, key, &(*place * part.transform));
            })
        }
    }
}

/// The one convex part that a shape is, if it is, and its place in the shape.
pub fn as_convex(shape: &Shape) -> Option<(&Convex, Transform)> {
    let (leaf, place) = match shape.kind() {
        ShapeView::Leaf(leaf) => (leaf, Transform::IDENTITY),
        ShapeView::Compound(compound) if compound.part_count() == 1 => {
            compound.parts().next().map(|(_, part)| (&part.leaf, part.transform))?
        }
        ShapeView::Compound(_) => return None,
    };
    if let Leaf::Convex(convex) = leaf { Some((convex, place)) } else { None }
}

/// The first of the hits on a compound's parts. `distance` is a lower bound for a box, and `test` works in a part's
/// frame.
fn first_among(
    compound: &Compound,
    reach: f32,
    distance: impl FnMut(&Aabb) -> f32,
    mut test: impl FnMut(&ShapePart) -> Option<PartHit>,
) -> Option<PartHit> {
    let mut best = None::<PartHit>;
    compound.nearest_first(reach, distance, |key, part, reach| {
        match test(part).filter(|hit| best.is_none_or(|best| (hit.rank(), key) < (best.rank(), best.part))) {
            Some(hit) => {
                let (point, normal) = (part.transform.point(hit.point), part.transform.vector(hit.normal));
                best.insert(PartHit { point, normal, part: key, ..hit }).distance
            }
            None => reach,
        }
    });
    best
}

/// The rounding that is allowed for in a part's bounds, seen from a point.
#[inline]
fn rounding(bounds: &Aabb, from: Vec3) -> f32 {
    (bounds.min.abs().max(bounds.max.abs()) + from.abs()).max_element() * (8.0 * f32::EPSILON)
}

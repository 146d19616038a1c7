//! The surfaces of a shape's convex parts as a few triangles, for integrating what water, wind or a blast does to them.

use drystone_geom::{Convex, ConvexCore, Moments};
use glam::Vec3;

use super::convex_mesh;
use crate::compound::{Leaf, ShapePart};

/// Around the axis of a cylinder or cone with sharp rims, and of a round shape whose profile needs many rows as well.
const SHARP_SEGMENTS: u32 = 32;
const ROUND_SEGMENTS: u32 = 12;

/// One convex part, in its shape's frame.
#[derive(Clone, Debug)]
pub struct Skin {
    /// The part's key.
    pub part: u32,
    /// The centre of its volume.
    pub center: Vec3,
    /// It lies within this many metres of that.
    pub radius: f32,
    /// In m³.
    pub volume: f32,
    /// Whether it is a ball of that radius.
    pub is_ball: bool,
    /// From its centre, counter-clockwise from outside. They enclose its true volume.
    pub triangles: Box<[[Vec3; 3]]>,
    /// The same with fewer facets, for a cylinder or a cone. In calm water it would settle on one of them, but among waves
    /// that does not show.
    pub coarse: Option<Box<[[Vec3; 3]]>>,
}

impl Skin {
    pub(crate) fn of(part: &ShapePart) -> Option<Self> {
        let Leaf::Convex(convex) = &part.leaf else { return None };
        let exact = super::convex_moments(convex);
        let facets = |segments: u32| -> Box<[_]> {
            let mesh = convex_mesh(convex, segments);
            let faceted = Moments::of_triangles(mesh.triangles());
            let (growth, middle) = (libm::cbrt(exact.volume / faceted.volume) as f32, faceted.center.as_vec3());
            let placed = |corner: Vec3| part.transform.vector((corner - middle) * growth);
            mesh.triangles().map(|corners| corners.map(placed)).collect()
        };
        let triangles = facets(if is_sharp(convex) { SHARP_SEGMENTS } else { ROUND_SEGMENTS });
        let has_axis = !matches!(convex.core(), ConvexCore::Box { .. } | ConvexCore::Hull(_));
        let coarse = (is_sharp(convex) && has_axis).then(|| facets(ROUND_SEGMENTS));
        let is_ball = matches!(convex.core(), ConvexCore::Point);
        let reach = triangles.as_flattened().iter().map(|corner| corner.length()).max_by(f32::total_cmp)?;
        let (center, radius) =
            (part.transform.point(exact.center.as_vec3()), if is_ball { convex.radius() } else { reach });
        reach.is_finite().then_some(Self {
            part: part.key,
            center,
            radius,
            volume: exact.volume as f32,
            is_ball,
            triangles,
            coarse,
        })
    }
}

fn is_sharp(convex: &Convex) -> bool {
    convex.radius() == 0.0 && !matches!(convex.core(), ConvexCore::TaperedCapsule(_))
}

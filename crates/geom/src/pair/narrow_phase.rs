//! The narrow phase for built-in shapes: picks the quickest routine for each pair of cores.
//!
//! ```text
//! point and anything but a hull            closed form
//! segment and segment                      closed form
//! two boxes without a radius               separating axis test
//! box and anything over one of its faces   one support point
//! box, capsule or cylinder, by the side    closed form on the axis
//! cylinder and polyhedron or cylinder      guessed features, verified
//! all else, and whatever those decline     GJK from the cached simplex, then EPA if deep
//! ```

use glam::Vec3;

use super::cache::PairCache;
use super::clip::ClipPoint;
use super::cylinder::{Acceptance, Cylinder, FeatureVertices, WitnessPair};
use super::edge_contact::side_by_side;
use super::epa::Epa;
use super::face_contact::{FaceClipper, FaceFrame};
use super::gjk::{ClosestPoints, MinkowskiDifference, SupportPlane};
use crate::tolerances::{
    BOX_MANIFOLD_ERROR, BOX_MANIFOLD_RELATIVE_ERROR, CURVED_TOLERANCE, CYLINDER_SIDE_COSINE, FEATURE_SLOP,
    POLYHEDRON_TOLERANCE, REFINABLE_OVERLAP, SHALLOW_OVERLAP, SWAP_SIZE_RATIO,
};

use super::rounded_core::{Facet, NO_ID, RoundedCore, SupportPoint, largest_axis};
use super::simplex::Simplex;
use super::swept_triangle::SweptTriangle;
use super::{box_box, sphere_capsule};
use crate::math::Bounded;
use crate::{ContactPoint, Convex, ConvexCore, Manifold, Transform};

impl PairCache {
    /// Starts the next search of a pair at a unit normal, from the first shape to the second.
    pub fn toward(first: &Convex, second: &Convex, place: &Transform, normal: Vec3) -> Self {
        Self::with_normal(if should_swap(first, second) { place.inverse_vector(-normal) } else { normal })
    }
}

/// The buffers of the pair routines.
#[derive(Clone, Debug, Default)]
pub struct NarrowPhase {
    clipper: FaceClipper,
    epa: Epa,
}

#[inline]
fn sharp_boxes(first: &Convex, second: &Convex) -> Option<(Vec3, Vec3)> {
    match (&first.core, &second.core) {
        (ConvexCore::Box { half: a }, ConvexCore::Box { half: b }) if first.radius + second.radius == 0.0 => {
            Some((*a, *b))
        }
        _ => None,
    }
}

/// Whether to compute the pair in the second shape's frame. A much larger shape comes first, for precision. Otherwise a
/// box comes first and a curved core second, as the special routines expect.
#[inline]
fn should_swap(first: &Convex, second: &Convex) -> bool {
    let is_box = |shape: &Convex| matches!(shape.core, ConvexCore::Box { .. });
    let simpler = (is_box(second) && !is_box(first)) || (is_curved(first) && !is_curved(second));
    let rather = simpler && first.core_reach <= SWAP_SIZE_RATIO * second.outer_radius();
    rather || second.core_reach > SWAP_SIZE_RATIO * first.outer_radius()
}

/// The half height and the radius of a core that is a segment or a cylinder. A segment's radius is 0.
#[inline]
fn axis_of(shape: &Convex) -> Option<(f32, f32)> {
    match &shape.core {
        ConvexCore::Segment { half_height } => Some((*half_height, 0.0)),
        _ => Cylinder::of(shape, &Transform::IDENTITY).map(|cylinder| (cylinder.half_height, cylinder.radius)),
    }
}

/// The closest points of a capsule or a cylinder and a box, a capsule or a cylinder, with each cylinder treated as a
/// capsule. There are none if a cylinder's cap or rim takes part.
#[inline]
fn along_axis(first: &Convex, second: &Convex, place: &Transform) -> Option<ClosestPoints> {
    let (half_height, theirs) = axis_of(second)?;
    let (segment, radii) = ([place.origin, place.basis.y_axis * half_height], first.radius + second.radius + theirs);
    let (mut closest, (own_height, own)) = match (&first.core, axis_of(first)) {
        (ConvexCore::Box { half }, _) => (sphere_capsule::cuboid_and_segment(*half, segment, radii)?, (0.0, 0.0)),
        (_, Some((height, own))) => {
            (sphere_capsule::segments([Vec3::ZERO, Vec3::Y * height], segment, radii + own), (height, own))
        }
        _ => return None,
    };
    // If the point is closer to a cap than the overlap is deep, the shortest way out may be along the axis.
    let on_side = |radius: f32, half_height: f32, axis: Vec3, offset: Vec3| {
        radius == 0.0
            || (closest.normal.dot(axis).abs() < CYLINDER_SIDE_COSINE
                && offset.dot(axis).abs() - half_height <= closest.separation)
    };
    let shallow =
        own + theirs == 0.0 || closest.separation > -SHALLOW_OVERLAP * first.thickness.at_most(second.thickness);
    if !(on_side(own, own_height, Vec3::Y, closest.points[0])
        && on_side(theirs, half_height, place.basis.y_axis, closest.points[1] - place.origin)
        && shallow)
    {
        return None;
    }
    closest.points = [closest.points[0] + closest.normal * own, closest.points[1] - closest.normal * theirs];
    Some(closest)
}

/// What the depth of an overlap of two cores is measured against.
#[inline]
fn thickness_of([first, second]: [&Convex; 2]) -> f32 {
    let cores = first.thickness + second.thickness - 2.0 * (first.radius + second.radius);
    first.thickness.at_most(second.thickness).at_most(cores)
}

/// The closest points of a cylinder and a polyhedron, a capsule or another cylinder, if guessing the features finds
/// them.
#[inline]
fn with_cylinder(
    first: &Convex,
    second: &Convex,
    place: &Transform,
    limit: f32,
    guess: Option<Vec3>,
    cache: &mut PairCache,
) -> Option<ClosestPoints> {
    let (cylinder, radii) = (Cylinder::of(second, place)?, first.radius + second.radius);
    let (guess, size) = (cache.guess(first, second, place, guess), first.outer_radius().at_most(second.outer_radius()));
    let acceptance =
        Acceptance { lowest: -SHALLOW_OVERLAP * thickness_of([first, second]), limit: limit + radii, size };
    let is_good =
        |witness: &WitnessPair| cylinder.is_as_good_as_guess(witness, first, guess.normalize_or(Vec3::Y), &acceptance);
    if is_curved(first) {
        let (own, mut features) = (Cylinder::of(first, &Transform::IDENTITY)?, cache.features);
        let witness =
            cylinder.closest_to_cylinder(&own, guess.normalize(), &mut features, &acceptance).filter(is_good)?;
        *cache = PairCache::with_normal(witness.normal);
        cache.features = features;
        return Some(witness.closest_points(radii));
    }
    let mut corners = FeatureVertices::new();
    for [id, _] in cache.corners() {
        corners.extend(first.vertex_with_id(id).map(|position| SupportPoint { position, id }));
    }
    if corners.is_empty() {
        corners.push(first.support_point(guess));
    }
    let witness = cylinder.closest_to_polyhedron(first, &mut corners, guess, &acceptance).filter(is_good)?;
    *cache = PairCache::with_normal(witness.normal);
    corners.iter().for_each(|corner| cache.add_corners([corner.id, 0]));
    Some(ClosestPoints { corners: [corners[0].id, NO_ID], ..witness.closest_points(radii) })
}

impl NarrowPhase {
    /// Where two shapes are nearest. The separation is always their gap along the normal. Above `limit`, and for two
    /// sharp boxes, that may be less than their distance, and the points mean nothing.
    #[inline]
    pub fn closest_points(
        &mut self,
        first: &Convex,
        second: &Convex,
        place: &Transform,
        limit: f32,
        cache: &mut PairCache,
    ) -> ClosestPoints {
        let radii = first.radius + second.radius;
        match (&first.core, &second.core) {
            (ConvexCore::Point, ConvexCore::Point) => {
                return sphere_capsule::points(Vec3::ZERO, place.origin, radii, || Vec3::Y);
            }
            (ConvexCore::Segment { half_height: own }, ConvexCore::Segment { half_height: theirs }) => {
                return sphere_capsule::segments(
                    [Vec3::ZERO, Vec3::Y * *own],
                    [place.origin, place.basis.y_axis * *theirs],
                    radii,
                );
            }
            (ConvexCore::Box { half }, ConvexCore::Point) => {
                return sphere_capsule::cuboid_and_point(*half, place.origin, radii);
            }
            (core, ConvexCore::Point) => {
                if let Some((normal, gap)) = core.nearest(place.origin) {
                    return ClosestPoints::new(normal, gap, radii, [place.origin - normal * gap, place.origin]);
                }
            }
            (ConvexCore::Point, core) => {
                if let Some((normal, gap)) = core.nearest(place.inverse_point(Vec3::ZERO)) {
                    let normal = -place.vector(normal);
                    return ClosestPoints::new(normal, gap, radii, [Vec3::ZERO, normal * gap]);
                }
            }
            _ => {}
        }
        if should_swap(first, second) {
            return self.closest_points_in_order(second, first, &place.inverse(), limit, cache).swapped(place);
        }
        self.closest_points_in_order(first, second, place, limit, cache)
    }

    fn closest_points_in_order(
        &mut self,
        first: &Convex,
        second: &Convex,
        place: &Transform,
        limit: f32,
        cache: &mut PairCache,
    ) -> ClosestPoints {
        if let Some((first, second)) = sharp_boxes(first, second) {
            return box_box::separating_axis(first, second, place, limit);
        }
        let mut guess = None;
        if let ConvexCore::Box { half } = first.core {
            // Most contacts with a box are in the interior of the face that the other shape's centre is in front of.
            let center = place.point(second.center);
            let axis = largest_axis(center.abs() - half);
            let normal = Vec3::AXES[axis] * 1f32.copysign(center[axis]);
            let lowest = second.support_point(place.inverse_vector(-normal));
            let point = place.point(lowest.position);
            let (outside, gap) = (point.abs() - half, normal.dot(point) - half[axis]);
            let radii = first.radius + second.radius;
            let side_face_gap = Vec3::select(normal.cmpeq(Vec3::ZERO), outside, Vec3::NEG_INFINITY).max_element();
            if gap - radii > limit || side_face_gap <= gap.at_most(0.0) {
                *cache = PairCache::default();
                let closest = ClosestPoints::new(normal, gap, radii, [point - normal * gap, point]);
                // `side_face_gap` need not cover the second shape's faces: their planes cut into this face, unless they
                // are so nearly parallel to it as not to matter.
                return ClosestPoints { side_face_gap, corners: [NO_ID, lowest.id], ..closest };
            }
            guess = Some(normal);
        }
        along_axis(first, second, place)
            .or_else(|| with_cylinder(first, second, place, limit, guess, cache))
            .unwrap_or_else(|| self.search_cached(first, second, place, limit, guess, cache))
    }

    fn search_cached(
        &mut self,
        first: &Convex,
        second: &Convex,
        place: &Transform,
        limit: f32,
        guess: Option<Vec3>,
        cache: &mut PairCache,
    ) -> ClosestPoints {
        let pair = sized(first, second, place, first.outer_radius().at_most(second.outer_radius()), is_curved(first));
        let mut simplex = Simplex::default();
        for ids in cache.corners() {
            if let (Some(a), Some(b)) = (first.vertex_with_id(ids[0]), second.vertex_with_id(ids[1])) {
                simplex.push(pair.vertex(a, b, ids));
            }
        }
        let guess = cache.guess(first, second, place, guess);
        let closest = self.search(&pair, &mut simplex, guess, thickness_of([first, second]), limit);
        *cache = PairCache::with_normal(closest.normal);
        simplex.vertices().iter().take(3).for_each(|vertex| cache.add_corners(vertex.ids));
        closest
    }

    #[inline]
    fn search<A: RoundedCore>(
        &mut self,
        pair: &MinkowskiDifference<A, Convex>,
        simplex: &mut Simplex,
        guess: Vec3,
        thickness: f32,
        limit: f32,
    ) -> ClosestPoints {
        let (normal, limit) = (guess.normalize_or(Vec3::Y).as_dvec3(), f64::from(limit + pair.radii()));
        let vertex = pair.support(normal);
        let mut plane = SupportPlane { normal, gap: -normal.dot(vertex.point) };
        if simplex.vertices().len() < 3 && simplex.vertices().iter().all(|known| known.point != vertex.point) {
            simplex.push(vertex);
        }
        if plane.gap > limit {
            return ClosestPoints::new(normal.as_vec3(), plane.gap as f32, pair.radii(), [Vec3::ZERO; 2]);
        }
        let shallow = -f64::from(SHALLOW_OVERLAP * thickness);
        if plane.gap > REFINABLE_OVERLAP * shallow {
            (plane, _) = pair.refine_normal(simplex, plane, limit);
        }
        if !(plane.gap > shallow) {
            (plane, _) = pair.signed_distance(simplex, limit, &mut self.epa);
        }
        pair.closest_points(simplex, plane)
    }

    /// The manifold of a [`closest_points`](Self::closest_points) that was within its limit.
    #[inline]
    pub fn manifold(
        &mut self,
        first: &Convex,
        second: &Convex,
        place: &Transform,
        closest: &ClosestPoints,
    ) -> Manifold {
        let rolling = |shape: &Convex| shape.radius;
        let size = first.outer_radius().at_most(second.outer_radius());
        match (&first.core, &second.core) {
            (ConvexCore::Segment { half_height: own }, ConvexCore::Segment { half_height: theirs }) => {
                let ends = |middle: Vec3, half: Vec3| {
                    [SupportPoint { position: middle - half, id: 0 }, SupportPoint { position: middle + half, id: 1 }]
                };
                let edges = [ends(Vec3::ZERO, Vec3::Y * *own), ends(place.origin, place.basis.y_axis * *theirs)];
                let radii = [first.radius, second.radius];
                side_by_side(edges, closest, second.radius, radii, FEATURE_SLOP * size)
                    .unwrap_or_else(|| closest.single_point(second.radius, radii))
            }
            (ConvexCore::Point, ConvexCore::Point | ConvexCore::Segment { .. })
            | (ConvexCore::Segment { .. }, ConvexCore::Point) => {
                closest.single_point(second.radius, [rolling(first), rolling(second)])
            }
            (ConvexCore::Box { .. } | ConvexCore::Hull(_), ConvexCore::Point)
            | (ConvexCore::Point, ConvexCore::Box { .. } | ConvexCore::Hull(_))
                if first.radius == 0.0 || second.radius == 0.0 =>
            {
                closest.single_point(second.radius, [rolling(first), rolling(second)])
            }
            _ if should_swap(first, second) => {
                let inverse = place.inverse();
                self.manifold_in_order(second, first, &inverse, &closest.swapped(&inverse), size).swapped(place)
            }
            _ => self.manifold_in_order(first, second, place, closest, size),
        }
    }

    fn manifold_in_order(
        &mut self,
        first: &Convex,
        second: &Convex,
        place: &Transform,
        closest: &ClosestPoints,
        size: f32,
    ) -> Manifold {
        let Some((own, theirs)) = sharp_boxes(first, second) else {
            return self.clipper.manifold(first, second, place, closest, size);
        };
        let manifold = box_box::manifold(own, theirs, place, closest.normal, &mut self.clipper.clip_points);
        if manifold.least_separation()
            <= closest.separation
                + BOX_MANIFOLD_RELATIVE_ERROR * closest.separation.abs()
                + BOX_MANIFOLD_ERROR * FEATURE_SLOP * size
        {
            return manifold;
        }
        // The boxes are nearest at a corner that is over neither face.
        let closest =
            self.search_cached(first, second, place, f32::INFINITY, Some(closest.normal), &mut PairCache::default());
        self.clipper.manifold(first, second, place, &closest, size)
    }

    /// As [`closest_points`](Self::closest_points), with a triangle for the first shape.
    #[inline]
    pub fn closest_to_facet(&mut self, facet: &Facet, shape: &Convex, place: &Transform, limit: f32) -> ClosestPoints {
        let (size, thickness) = (shape.outer_radius(), shape.thickness - 2.0 * shape.radius);
        let closed_form = match shape.core {
            ConvexCore::Point => Some(sphere_capsule::facet_and_point(facet, place.origin, shape.radius)),
            ConvexCore::Segment { half_height } => {
                sphere_capsule::facet_and_segment(facet, [place.origin, place.basis.y_axis * half_height], shape.radius)
            }
            _ => Cylinder::of(shape, place).and_then(|cylinder| {
                let acceptance = Acceptance { lowest: -SHALLOW_OVERLAP * thickness, limit: limit + shape.radius, size };
                let witness = cylinder.closest_to_facet(facet, &acceptance)?.0;
                cylinder
                    .is_as_good_as_guess(&witness, facet, facet.normal, &acceptance)
                    .then(|| witness.closest_points(shape.radius))
            }),
        };
        closed_form.unwrap_or_else(|| {
            let pair = sized(facet, shape, place, size, false);
            self.search(&pair, &mut Simplex::default(), facet.normal, thickness, limit)
        })
    }

    /// The axis along which a shape stays farthest from a triangle throughout a straight move, or sinks least into it.
    /// The search starts at `guess`, and finds only overlaps that are shallower than `depth`.
    #[doc(hidden)]
    pub fn swept_axis(
        facet: &Facet,
        (shape, place): (&Convex, &Transform),
        travel: Vec3,
        guess: Vec3,
        depth: f32,
    ) -> Option<Vec3> {
        let prism = SweptTriangle { facet, shift: -travel };
        let (pair, mut simplex) = (sized(&prism, shape, place, shape.outer_radius(), false), Simplex::default());
        let normal = guess.as_dvec3();
        let vertex = pair.support(normal);
        simplex.push(vertex);
        let (plane, _) =
            pair.refine_normal(&mut simplex, SupportPlane { normal, gap: -normal.dot(vertex.point) }, f64::INFINITY);
        (plane.gap as f32 - shape.radius > -depth).then(|| plane.normal.as_vec3())
    }

    /// The manifold of a [`closest_to_facet`](Self::closest_to_facet) that was within its limit.
    #[inline]
    pub fn facet_manifold(
        &mut self,
        facet: &Facet,
        shape: &Convex,
        place: &Transform,
        closest: &ClosestPoints,
    ) -> Manifold {
        if matches!(shape.core, ConvexCore::Point) {
            return closest.single_point(shape.radius, [0.0, shape.radius]);
        }
        self.clipper.manifold(facet, shape, place, closest, shape.outer_radius())
    }

    /// The closest points of a shape and the whole plane of a triangle.
    #[inline]
    pub fn closest_to_plane(facet: &Facet, shape: &Convex, place: &Transform) -> ClosestPoints {
        let lowest = shape.support_point(place.inverse_vector(-facet.normal));
        let point = place.point(lowest.position);
        let gap = facet.normal.dot(point - facet.vertices[0]);
        let closest = ClosestPoints::new(facet.normal, gap, shape.radius, [point - facet.normal * gap, point]);
        ClosestPoints { corners: [NO_ID, lowest.id], ..closest }
    }

    /// The points of a shape's lowest face that lie over a triangle, given their
    /// [`closest_to_plane`](Self::closest_to_plane). There may be none. The shape is not a sphere.
    #[inline]
    pub fn over_facet(
        &mut self,
        facet: &Facet,
        shape: &Convex,
        place: &Transform,
        closest: &ClosestPoints,
    ) -> Manifold {
        self.clipper.over_facet(facet, shape, place, closest.corners[1])
    }

    /// The manifold of the half-space y ≤ 0 and a shape.
    #[inline]
    pub fn over_plane(&mut self, shape: &Convex, place: &Transform) -> Manifold {
        self.clipper.over_plane(shape, place)
    }

    /// Reduces many points to at most four, and adds them to an empty manifold. `steady` is a direction that is fixed
    /// in the shape which they touch, so that ties break the same way as it turns, and `size` is that shape's outer
    /// radius. A point that is `clear` above the deepest is unlikely to carry load.
    pub fn merge(&mut self, manifold: &mut Manifold, points: &[ContactPoint], steady: Vec3, size: f32, clear: f32) {
        let frame = FaceFrame::new(manifold.normal, steady, Vec3::ZERO);
        let clip_points = &mut self.clipper.clip_points;
        clip_points.list.clear();
        clip_points.list.extend(points.iter().zip(0u32..).map(|(point, at)| ClipPoint {
            at: frame.across(point.position).extend(point.separation),
            on: [at as u16, (at >> 16) as u16],
        }));
        clip_points.reduce_near(FEATURE_SLOP * size, clear);
        for clip_point in &clip_points.list {
            manifold.push(points[usize::from(clip_point.on[0]) | usize::from(clip_point.on[1]) << 16]);
        }
    }
}

#[inline]
fn is_curved(shape: &Convex) -> bool {
    matches!(shape.core, ConvexCore::Frustum(_) | ConvexCore::TaperedCapsule(_))
}

/// The Minkowski difference of two shapes, with the tolerance for their size. `curved` says whether the first core is.
#[inline]
fn sized<'a, A>(
    first: &'a A,
    second: &'a Convex,
    place: &'a Transform,
    size: f32,
    curved: bool,
) -> MinkowskiDifference<'a, A, Convex> {
    let scale = f64::from(size);
    MinkowskiDifference {
        first,
        second,
        place,
        scale,
        tolerance: scale * if curved || is_curved(second) { CURVED_TOLERANCE } else { POLYHEDRON_TOLERANCE },
    }
}

impl Convex {
    /// As [`manifold`](fn@crate::manifold), by the quickest routine for the two shapes.
    ///
    /// An overlap of under 4% of the thinner shape's thickness takes a normal that no small tilt improves, which need
    /// not be the best of all.
    pub fn manifold(&self, second: &Self, place: &Transform, margin: f32) -> Option<Manifold> {
        let mut narrow = NarrowPhase::default();
        let closest = narrow.closest_points(self, second, place, margin, &mut PairCache::default());
        let manifold = (closest.separation <= margin).then(|| narrow.manifold(self, second, place, &closest));
        manifold.filter(|manifold| manifold.least_separation() <= margin)
    }
}

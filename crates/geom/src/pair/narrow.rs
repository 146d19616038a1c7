//! The quickest routine for each pair of built-in shapes.

use glam::Vec3;

use super::cache::PairCache;
use super::clip::Spot;
use super::drum::{Corners, Drum, Meeting, Terms};
use super::edges::side_by_side;
use super::epa::Polyhedron;
use super::faces::{Faces, Frame, SLACK};
use super::gjk::{ClosestPoints, Difference, Plane};

use super::simplex::Simplex;
use super::solid::{Corner, Facet, Solid, UNNAMED, largest_axis};
use super::swept::Swept;
use super::{cuboids, round};
use crate::math::Bounded;
use crate::{ContactPoint, Convex, ConvexCore, Manifold, Transform};

/// A pair is worked in the frame of a shape that is this many times the larger, to keep its precision, and otherwise
/// in that of a box, and not in that of a curved core.
const SWAP_RATIO: f32 = 4.0;

/// Up to this fraction of the thinner shape, an overlap that no small tilt of the normal lessens is taken as the least.
const SHALLOW: f32 = 0.04;

impl PairCache {
    /// Starts the next search of a pair at a unit normal, from the first shape to the second.
    pub fn toward(first: &Convex, second: &Convex, place: &Transform, normal: Vec3) -> Self {
        Self::with_normal(if should_swap(first, second) { place.inverse_vector(-normal) } else { normal })
    }
}

/// The buffers of the pair routines.
#[derive(Clone, Debug, Default)]
pub struct NarrowPhase {
    faces: Faces,
    polyhedron: Polyhedron,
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

#[inline]
fn should_swap(first: &Convex, second: &Convex) -> bool {
    let is_box = |shape: &Convex| matches!(shape.core, ConvexCore::Box { .. });
    let simpler = (is_box(second) && !is_box(first)) || (is_curved(first) && !is_curved(second));
    let rather = simpler && first.core_reach <= SWAP_RATIO * second.outer_radius();
    rather || second.core_reach > SWAP_RATIO * first.outer_radius()
}

/// Half the height and the radius of a capsule's segment or a cylinder's axis, as a part of its core.
#[inline]
fn axis_of(shape: &Convex) -> Option<(f32, f32)> {
    match &shape.core {
        ConvexCore::Segment { half_height } => Some((*half_height, 0.0)),
        _ => Drum::of(shape, &Transform::IDENTITY).map(|drum| (drum.half_height, drum.radius)),
    }
}

/// The touch of a capsule or a cylinder with a box or another of them, if no cap or rim of a cylinder takes part.
#[inline]
fn along_axis(first: &Convex, second: &Convex, place: &Transform) -> Option<ClosestPoints> {
    let (half_height, theirs) = axis_of(second)?;
    let (segment, radii) = ([place.origin, place.basis.y_axis * half_height], first.radius + second.radius + theirs);
    let (mut touch, (own_height, own)) = match (&first.core, axis_of(first)) {
        (ConvexCore::Box { half }, _) => (round::cuboid_and_segment(*half, segment, radii)?, (0.0, 0.0)),
        (_, Some((height, own))) => {
            (round::segments([Vec3::ZERO, Vec3::Y * height], segment, radii + own), (height, own))
        }
        _ => return None,
    };
    // Nearer a cap than the overlap is deep, the way out may be along the axis.
    let on_side = |radius: f32, half_height: f32, axis: Vec3, offset: Vec3| {
        radius == 0.0
            || (touch.normal.dot(axis).abs() < 1e-4 && offset.dot(axis).abs() - half_height <= touch.separation)
    };
    let shallow = own + theirs == 0.0 || touch.separation > -SHALLOW * first.thickness.at_most(second.thickness);
    if !(on_side(own, own_height, Vec3::Y, touch.points[0])
        && on_side(theirs, half_height, place.basis.y_axis, touch.points[1] - place.origin)
        && shallow)
    {
        return None;
    }
    touch.points = [touch.points[0] + touch.normal * own, touch.points[1] - touch.normal * theirs];
    Some(touch)
}

/// What the depth of an overlap of two cores is measured against.
#[inline]
fn thickness_of([first, second]: [&Convex; 2]) -> f32 {
    let cores = first.thickness + second.thickness - 2.0 * (first.radius + second.radius);
    first.thickness.at_most(second.thickness).at_most(cores)
}

/// The touch of a polyhedron, a capsule or a cylinder with a cylinder, if it is easily found.
#[inline]
fn with_drum(
    first: &Convex,
    second: &Convex,
    place: &Transform,
    limit: f32,
    guess: Option<Vec3>,
    cache: &mut PairCache,
) -> Option<ClosestPoints> {
    let (drum, radii) = (Drum::of(second, place)?, first.radius + second.radius);
    let (guess, size) = (cache.guess(first, second, place, guess), first.outer_radius().at_most(second.outer_radius()));
    let terms = Terms { lowest: -SHALLOW * thickness_of([first, second]), limit: limit + radii, size };
    let is_good = |meeting: &Meeting| drum.bears_out(meeting, first, guess.normalize_or(Vec3::Y), &terms);
    if is_curved(first) {
        let (own, mut case) = (Drum::of(first, &Transform::IDENTITY)?, cache.case);
        let meeting = drum.and_drum(&own, guess.normalize(), &mut case, &terms).filter(is_good)?;
        *cache = PairCache::with_normal(meeting.normal);
        cache.case = case;
        return Some(meeting.closest_points(radii));
    }
    let mut corners = Corners::new();
    for [name, _] in cache.corners() {
        corners.extend(first.corner_named(name).map(|position| Corner { position, name }));
    }
    if corners.is_empty() {
        corners.push(first.corner(guess));
    }
    let meeting = drum.and_polyhedron(first, &mut corners, guess, &terms).filter(is_good)?;
    *cache = PairCache::with_normal(meeting.normal);
    corners.iter().for_each(|corner| cache.add_corners([corner.name, 0]));
    Some(ClosestPoints { corners: [corners[0].name, UNNAMED], ..meeting.closest_points(radii) })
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
                return round::points(Vec3::ZERO, place.origin, radii, || Vec3::Y);
            }
            (ConvexCore::Segment { half_height: own }, ConvexCore::Segment { half_height: theirs }) => {
                return round::segments(
                    [Vec3::ZERO, Vec3::Y * *own],
                    [place.origin, place.basis.y_axis * *theirs],
                    radii,
                );
            }
            (ConvexCore::Box { half }, ConvexCore::Point) => {
                return round::cuboid_and_point(*half, place.origin, radii);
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
            return cuboids::separating_axis(first, second, place, limit);
        }
        let mut guess = None;
        if let ConvexCore::Box { half } = first.core {
            // Most things that meet a box meet the inside of the face that they are in front of.
            let center = place.point(second.center);
            let axis = largest_axis(center.abs() - half);
            let normal = Vec3::AXES[axis] * 1f32.copysign(center[axis]);
            let lowest = second.corner(place.inverse_vector(-normal));
            let point = place.point(lowest.position);
            let (outside, gap) = (point.abs() - half, normal.dot(point) - half[axis]);
            let radii = first.radius + second.radius;
            let beside = Vec3::select(normal.cmpeq(Vec3::ZERO), outside, Vec3::NEG_INFINITY).max_element();
            if gap - radii > limit || beside <= gap.at_most(0.0) {
                *cache = PairCache::default();
                let touch = ClosestPoints::new(normal, gap, radii, [point - normal * gap, point]);
                // The second shape's faces cut into this one, unless they are so nearly parallel to it as not to matter.
                return ClosestPoints { beside, corners: [UNNAMED, lowest.name], ..touch };
            }
            guess = Some(normal);
        }
        along_axis(first, second, place)
            .or_else(|| with_drum(first, second, place, limit, guess, cache))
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
        for names in cache.corners() {
            if let (Some(a), Some(b)) = (first.corner_named(names[0]), second.corner_named(names[1])) {
                simplex.push(pair.vertex(a, b, names));
            }
        }
        let guess = cache.guess(first, second, place, guess);
        let touch = self.search(&pair, &mut simplex, guess, thickness_of([first, second]), limit);
        *cache = PairCache::with_normal(touch.normal);
        simplex.vertices().iter().take(3).for_each(|vertex| cache.add_corners(vertex.names));
        touch
    }

    #[inline]
    fn search<A: Solid>(
        &mut self,
        pair: &Difference<A, Convex>,
        simplex: &mut Simplex,
        guess: Vec3,
        thickness: f32,
        limit: f32,
    ) -> ClosestPoints {
        let (normal, limit) = (guess.normalize_or(Vec3::Y).as_dvec3(), f64::from(limit + pair.radii()));
        let vertex = pair.support(normal);
        let mut plane = Plane { normal, gap: -normal.dot(vertex.point) };
        if simplex.vertices().len() < 3 && simplex.vertices().iter().all(|known| known.point != vertex.point) {
            simplex.push(vertex);
        }
        if plane.gap > limit {
            return ClosestPoints::new(normal.as_vec3(), plane.gap as f32, pair.radii(), [Vec3::ZERO; 2]);
        }
        let shallow = -f64::from(SHALLOW * thickness);
        if plane.gap > 8.0 * shallow {
            (plane, _) = pair.settle(simplex, plane, limit);
        }
        if !(plane.gap > shallow) {
            (plane, _) = pair.resolve(simplex, limit, &mut self.polyhedron);
        }
        pair.closest_points(simplex, plane)
    }

    /// The manifold of a [`closest_points`](Self::closest_points) that was within its limit.
    #[inline]
    pub fn manifold(&mut self, first: &Convex, second: &Convex, place: &Transform, touch: &ClosestPoints) -> Manifold {
        let rolling = |shape: &Convex| shape.radius;
        let size = first.outer_radius().at_most(second.outer_radius());
        match (&first.core, &second.core) {
            (ConvexCore::Segment { half_height: own }, ConvexCore::Segment { half_height: theirs }) => {
                let ends = |middle: Vec3, half: Vec3| {
                    [Corner { position: middle - half, name: 0 }, Corner { position: middle + half, name: 1 }]
                };
                let edges = [ends(Vec3::ZERO, Vec3::Y * *own), ends(place.origin, place.basis.y_axis * *theirs)];
                let radii = [first.radius, second.radius];
                side_by_side(edges, touch, second.radius, radii, SLACK * size)
                    .unwrap_or_else(|| touch.single_point(second.radius, radii))
            }
            (ConvexCore::Point, ConvexCore::Point | ConvexCore::Segment { .. })
            | (ConvexCore::Segment { .. }, ConvexCore::Point) => {
                touch.single_point(second.radius, [rolling(first), rolling(second)])
            }
            (ConvexCore::Box { .. } | ConvexCore::Hull(_), ConvexCore::Point)
            | (ConvexCore::Point, ConvexCore::Box { .. } | ConvexCore::Hull(_))
                if first.radius == 0.0 || second.radius == 0.0 =>
            {
                touch.single_point(second.radius, [rolling(first), rolling(second)])
            }
            _ if should_swap(first, second) => {
                let inverse = place.inverse();
                self.manifold_in_order(second, first, &inverse, &touch.swapped(&inverse), size).swapped(place)
            }
            _ => self.manifold_in_order(first, second, place, touch, size),
        }
    }

    fn manifold_in_order(
        &mut self,
        first: &Convex,
        second: &Convex,
        place: &Transform,
        touch: &ClosestPoints,
        size: f32,
    ) -> Manifold {
        let Some((own, theirs)) = sharp_boxes(first, second) else {
            return self.faces.manifold(first, second, place, touch, size);
        };
        let manifold = cuboids::manifold(own, theirs, place, touch.normal, &mut self.faces.spots);
        if manifold.least_separation() <= touch.separation + 0.1 * touch.separation.abs() + 8.0 * SLACK * size {
            return manifold;
        }
        // The boxes are nearest at a corner that is over neither face.
        let touch =
            self.search_cached(first, second, place, f32::INFINITY, Some(touch.normal), &mut PairCache::default());
        self.faces.manifold(first, second, place, &touch, size)
    }

    /// As [`closest_points`](Self::closest_points), with a triangle for the first shape.
    #[inline]
    pub fn closest_to_facet(&mut self, facet: &Facet, shape: &Convex, place: &Transform, limit: f32) -> ClosestPoints {
        let (size, thickness) = (shape.outer_radius(), shape.thickness - 2.0 * shape.radius);
        let closed_form = match shape.core {
            ConvexCore::Point => Some(round::facet_and_point(facet, place.origin, shape.radius)),
            ConvexCore::Segment { half_height } => {
                round::facet_and_segment(facet, [place.origin, place.basis.y_axis * half_height], shape.radius)
            }
            _ => Drum::of(shape, place).and_then(|drum| {
                let terms = Terms { lowest: -SHALLOW * thickness, limit: limit + shape.radius, size };
                let meeting = drum.and_facet(facet, &terms)?.0;
                drum.bears_out(&meeting, facet, facet.normal, &terms).then(|| meeting.closest_points(shape.radius))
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
        let prism = Swept { facet, shift: -travel };
        let (pair, mut simplex) = (sized(&prism, shape, place, shape.outer_radius(), false), Simplex::default());
        let normal = guess.as_dvec3();
        let vertex = pair.support(normal);
        simplex.push(vertex);
        let (plane, _) = pair.settle(&mut simplex, Plane { normal, gap: -normal.dot(vertex.point) }, f64::INFINITY);
        (plane.gap as f32 - shape.radius > -depth).then(|| plane.normal.as_vec3())
    }

    /// The manifold of a [`closest_to_facet`](Self::closest_to_facet) that was within its limit.
    #[inline]
    pub fn facet_manifold(
        &mut self,
        facet: &Facet,
        shape: &Convex,
        place: &Transform,
        touch: &ClosestPoints,
    ) -> Manifold {
        if matches!(shape.core, ConvexCore::Point) {
            return touch.single_point(shape.radius, [0.0, shape.radius]);
        }
        self.faces.manifold(facet, shape, place, touch, shape.outer_radius())
    }

    /// The touch of a shape with the whole plane of a triangle.
    #[inline]
    pub fn closest_to_plane(facet: &Facet, shape: &Convex, place: &Transform) -> ClosestPoints {
        let lowest = shape.corner(place.inverse_vector(-facet.normal));
        let point = place.point(lowest.position);
        let gap = facet.normal.dot(point - facet.vertices[0]);
        let touch = ClosestPoints::new(facet.normal, gap, shape.radius, [point - facet.normal * gap, point]);
        ClosestPoints { corners: [UNNAMED, lowest.name], ..touch }
    }

    /// The points of a shape's lowest face that lie over a triangle, given their [`closest_to_plane`](Self::closest_to_plane).
    /// There may be none. The shape is not a sphere.
    #[inline]
    pub fn over_facet(&mut self, facet: &Facet, shape: &Convex, place: &Transform, touch: &ClosestPoints) -> Manifold {
        self.faces.over_facet(facet, shape, place, touch.corners[1])
    }

    /// The manifold of the half-space y ≤ 0 and a shape.
    #[inline]
    pub fn over_plane(&mut self, shape: &Convex, place: &Transform) -> Manifold {
        self.faces.over_plane(shape, place)
    }

    /// Adds to an empty manifold the points that best stand for many. `steady` is a direction that turns with the
    /// shape of that `size` which they touch. A point that is `clear` above the deepest is unlikely to carry load.
    pub fn merge(&mut self, manifold: &mut Manifold, points: &[ContactPoint], steady: Vec3, size: f32, clear: f32) {
        let frame = Frame::new(manifold.normal, steady, Vec3::ZERO);
        let spots = &mut self.faces.spots;
        spots.list.clear();
        spots.list.extend(points.iter().zip(0u32..).map(|(point, at)| Spot {
            at: frame.across(point.position).extend(point.separation),
            on: [at as u16, (at >> 16) as u16],
        }));
        spots.reduce_near(SLACK * size, clear);
        for spot in &spots.list {
            manifold.push(points[usize::from(spot.on[0]) | usize::from(spot.on[1]) << 16]);
        }
    }
}

#[inline]
fn is_curved(shape: &Convex) -> bool {
    matches!(shape.core, ConvexCore::Frustum(_) | ConvexCore::Spindle(_))
}

/// The search of a polyhedron ends exactly, but on a curved core each further digit costs steps.
#[inline]
fn sized<'a, A>(
    first: &'a A,
    second: &'a Convex,
    place: &'a Transform,
    size: f32,
    curved: bool,
) -> Difference<'a, A, Convex> {
    let scale = f64::from(size);
    Difference { first, second, place, scale, tolerance: scale * if curved || is_curved(second) { 2e-5 } else { 2e-6 } }
}

impl Convex {
    /// As [`manifold`](crate::manifold), by the quickest routine for the two shapes.
    ///
    /// An overlap of under 4% of the thinner shape's thickness takes a normal that no small tilt improves, which need
    /// not be the best of all.
    pub fn manifold(&self, second: &Self, place: &Transform, margin: f32) -> Option<Manifold> {
        let mut narrow = NarrowPhase::default();
        let touch = narrow.closest_points(self, second, place, margin, &mut PairCache::default());
        let manifold = (touch.separation <= margin).then(|| narrow.manifold(self, second, place, &touch));
        manifold.filter(|manifold| manifold.least_separation() <= margin)
    }
}

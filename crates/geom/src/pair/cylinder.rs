//! Closest points of a cylinder and a point, an edge, a triangle, a polyhedron or another cylinder.
//!
//! GJK converges slowly on a curved rim. These routines instead guess which features are closest, solve for those
//! alone, and then verify the answer. For a unit normal `n`, the cylinder's extent is known exactly:
//!
//! ```text
//! least of n · x  =  n · center − half_height |n · axis| − radius |n × axis|
//! ```
//!
//! That gives the true gap along `n`. A pair of witness points is accepted if each lies in its shape's supporting plane
//! and the line between them is along `n`, because no small tilt of `n` then widens the gap. If no guess is accepted,
//! the caller falls back on GJK.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::gjk::ClosestPoints;
use super::rounded_core::{Facet, RoundedCore, SupportPoint};
use crate::math::Bounded;
use crate::tolerances::{
    CYLINDER_AXIS_SINE, ELLIPSE_ERROR, MIN_ELLIPSE_RATIO, RIM_MAX_NEWTON_STEP, UNIT_NORMAL_ERROR, WITNESS_PLANE_ERROR,
    WITNESS_SIDEWAYS_ERROR,
};
use crate::{Convex, ConvexCore, Frustum, Transform};

/// A cylinder at any position and orientation.
#[derive(Clone, Copy)]
pub(super) struct Cylinder {
    pub center: Vec3,
    /// Unit length.
    pub axis: Vec3,
    pub half_height: f32,
    pub radius: f32,
}

/// A point of the other shape, a point of the cylinder, and the unit normal from the first to the second.
#[derive(Clone, Copy)]
pub(super) struct WitnessPair {
    pub normal: Vec3,
    pub points: [Vec3; 2],
    pub gap: f32,
}

/// What a caller will accept.
#[derive(Clone, Copy)]
pub(super) struct Acceptance {
    /// A gap below this is rejected: so deep an overlap may have a shorter way out in another direction.
    pub lowest: f32,
    /// A gap above this is accepted without a check of the points, since the shapes are too far apart to touch.
    pub limit: f32,
    /// The smaller shape's size.
    pub size: f32,
}

/// The vertices of the polyhedron's feature that is thought to be closest.
pub(super) type FeatureVertices = SmallVec<[SupportPoint; 4]>;

/// The features by which two cylinders can be closest.
#[derive(Clone, Copy)]
enum Features {
    FirstSide,
    SecondSide,
    FirstCap,
    SecondCap,
    Rims,
}

impl Features {
    /// In the order in which they are tried. A [`PairCache`](super::PairCache) holds an index into this list.
    const ALL: [Self; 5] = [Self::FirstSide, Self::SecondSide, Self::FirstCap, Self::SecondCap, Self::Rims];
}

impl WitnessPair {
    #[inline(always)]
    fn new(normal: Vec3, points: [Vec3; 2]) -> Self {
        Self { normal, points, gap: normal.dot(points[1] - points[0]) }
    }

    /// A normal without points. It can be accepted only if the shapes turn out to be far apart along it.
    #[inline(always)]
    fn normal_only(normal: Vec3) -> Self {
        Self { normal, points: [Vec3::NAN; 2], gap: f32::NAN }
    }

    #[inline(always)]
    pub fn closest_points(&self, radii: f32) -> ClosestPoints {
        ClosestPoints::new(self.normal, self.gap, radii, self.points)
    }

    #[inline(always)]
    fn reversed(self) -> Self {
        Self { normal: -self.normal, points: [self.points[1], self.points[0]], gap: self.gap }
    }

    /// Accepts or rejects the pair, given the shapes' true gap along its normal.
    #[inline(always)]
    fn verified(self, gap: f32, acceptance: &Acceptance) -> Option<Self> {
        let rounding = 4.0 * f32::EPSILON * self.points[0].abs().max_element();
        let aside = (self.points[1] - self.points[0] - self.normal * self.gap).abs().max_element();
        let nearest = (self.gap - gap <= WITNESS_PLANE_ERROR * acceptance.size + rounding)
            & (aside <= WITNESS_SIDEWAYS_ERROR * acceptance.size + rounding);
        let unit = (self.normal.length_squared() - 1.0).abs() < UNIT_NORMAL_ERROR;
        (unit & ((nearest & (gap > acceptance.lowest)) | (gap > acceptance.limit))).then_some(Self { gap, ..self })
    }
}

impl Cylinder {
    /// The core of a shape, if that is a cylinder.
    #[inline]
    pub fn of(shape: &Convex, place: &Transform) -> Option<Self> {
        let ConvexCore::Frustum(Frustum { heights, radii, side }) = shape.core else { return None };
        let (center, axis) = (place.origin, place.basis.y_axis);
        (side.y == 0.0).then_some(Self { center, axis, half_height: heights[1], radius: radii[1] })
    }

    /// The least dot product of its points with a unit direction.
    #[inline(always)]
    fn least_along(&self, direction: Vec3) -> f32 {
        let across = self.radius * direction.cross(self.axis).length();
        direction.dot(self.center) - (self.half_height * direction.dot(self.axis).abs() + across)
    }

    /// Whether a result is at least as good as the unit normal that was guessed. An overlap can have several locally
    /// shortest ways out, such as up and backward at a seam, and verification alone cannot tell which is best.
    #[inline]
    pub fn is_as_good_as_guess(
        &self,
        witness: &WitnessPair,
        shape: &impl RoundedCore,
        guess: Vec3,
        acceptance: &Acceptance,
    ) -> bool {
        let guessed = || self.least_along(guess) - guess.dot(shape.support_point(guess).position);
        witness.gap >= 0.0 || witness.gap + WITNESS_SIDEWAYS_ERROR * acceptance.size >= guessed()
    }

    /// Its support point along a unit direction, the unit vector from the axis out to that point, and the sine between
    /// the direction and the axis.
    #[inline(always)]
    fn farthest(&self, direction: Vec3) -> (Vec3, Vec3, f32) {
        let level = self.axis.cross(direction.cross(self.axis));
        let sine = level.length();
        let outward = level * if sine > CYLINDER_AXIS_SINE { 1.0 / sine } else { 0.0 };
        let cap = self.axis * self.half_height.copysign(direction.dot(self.axis));
        (self.center + cap + outward * self.radius, outward, sine)
    }

    #[inline]
    fn closest_to_point(&self, point: Vec3) -> WitnessPair {
        let height = self.axis.dot(point - self.center);
        let level = point - self.center - self.axis * height;
        let distance = level.length();
        let outside = Vec2::new(distance - self.radius, height.abs() - self.half_height);
        let (way, gap) = match outside.min_element() > 0.0 {
            true => (outside / outside.length(), outside.length()),
            false if outside.x > outside.y => (Vec2::X, outside.x),
            false => (Vec2::Y, outside.y),
        };
        let normal = -(level * (way.x / distance.at_least(f32::MIN_POSITIVE)) + self.axis * way.y.copysign(height));
        WitnessPair { normal, points: [point, point + normal * gap], gap }
    }

    /// The closest points to an infinite line, given by a point and a unit direction, and how far along the line they
    /// are. Seen along the line, the line is a point, and the cylinder's outline is two half ellipses joined by
    /// straight sides.
    #[inline]
    fn closest_to_line(&self, start: Vec3, along: Vec3) -> (WitnessPair, f32) {
        let (cosine, across) = (along.dot(self.axis), along.cross(self.axis));
        let (sine, offset) = (across.length(), start - self.center);
        let across = across * (1.0 / sine);
        let up = across.cross(along);
        let (x, y) = (offset.dot(across), offset.dot(up));
        let (across, beyond) = (across * 1f32.copysign(x), y.abs() - self.half_height * sine);
        let (normal, on_cylinder) = if beyond > 0.0 {
            let squash = cosine.abs().at_least(MIN_ELLIPSE_RATIO);
            let (on_circle, normal) = nearest_on_ellipse(squash, Vec2::new(x.abs(), beyond) / self.radius);
            let (up, cap) = (up * 1f32.copysign(y), self.axis * self.half_height.copysign(y));
            let depth = self.axis.cross(across) * 1f32.copysign(-cosine * x * y);
            let rim = (across * on_circle.x + depth * on_circle.y) * self.radius;
            (-(across * normal.x + up * normal.y), self.center + cap + rim)
        } else if x.abs() - self.radius >= beyond - self.radius * cosine.abs() {
            (-across, self.center + self.axis * (y / sine) + across * self.radius)
        } else {
            // The line is inside, and closer to a cap than to the side, as at a seam that the cylinder slides over.
            return (WitnessPair::normal_only(-across), f32::NAN);
        };
        let distance = along.dot(on_cylinder - start);
        (WitnessPair::new(normal, [start + along * distance, on_cylinder]), distance)
    }

    /// The closest points to an edge, and a bit for each end that belongs to the closest feature.
    fn closest_to_edge(&self, [start, end]: [Vec3; 2], lowest: f32) -> (WitnessPair, u32) {
        let length = start.distance(end);
        let (witness, distance) = self.closest_to_line(start, (end - start) * (1.0 / length));
        if (witness.gap > lowest) & (distance >= 0.0) & (distance <= length) {
            return (witness, 3);
        }
        let ends = [self.closest_to_point(start), self.closest_to_point(end)];
        let nearer = usize::from(ends[1].gap < ends[0].gap);
        (ends[nearer], 1 << nearer)
    }

    /// The closest points to the front of a triangle, and a bit for each vertex that belongs to the closest feature.
    pub fn closest_to_facet(&self, facet: &Facet, acceptance: &Acceptance) -> Option<(WitnessPair, u32)> {
        let (Facet { vertices, normal }, lowest) = (*facet, self.farthest(-facet.normal).0);
        let inside = |edge: usize| {
            let start = vertices[edge];
            (vertices[(edge + 1) % 3] - start).cross(lowest - start).dot(normal)
        };
        let verify = |witness: WitnessPair| {
            let top = witness.normal.dot(facet.support_point(witness.normal).position);
            witness.verified(self.least_along(witness.normal) - top, acceptance)
        };
        let insides = Vec3::new(inside(0), inside(1), inside(2));
        if insides.min_element() >= 0.0 {
            let under = lowest - normal * normal.dot(lowest - vertices[0]);
            return Some((verify(WitnessPair::new(normal, [under, lowest]))?, 7));
        }
        let first = insides.min_position();
        let (next, last) = ((first + 1) % 3, (first + 2) % 3);
        let order = if insides[next] < insides[last] { [first, next, last] } else { [first, last, next] };
        order.into_iter().find_map(|edge| {
            let (witness, ends) = self.closest_to_edge([vertices[edge], vertices[(edge + 1) % 3]], acceptance.lowest);
            Some((verify(witness)?, (ends << edge | ends << edge >> 3) & 7))
        })
    }

    /// The closest points to a polyhedron. As in GJK, it keeps one to three vertices: each step solves for their point,
    /// edge or triangle, drops those that are not needed, and adds the support point along the normal. On success, the
    /// first vertex is a support point. `guess` says which side of a triangle the cylinder is on.
    pub fn closest_to_polyhedron(
        &self,
        shape: &impl RoundedCore,
        corners: &mut FeatureVertices,
        mut guess: Vec3,
        acceptance: &Acceptance,
    ) -> Option<WitnessPair> {
        const MAX_STEPS: usize = 5;
        for _ in 0..MAX_STEPS {
            let (witness, used) = match corners[..] {
                [one] => (self.closest_to_point(one.position), 1),
                [start, end] => self.closest_to_edge([start.position, end.position], acceptance.lowest),
                [a, b, c] => {
                    let normal = (b.position - a.position).cross(c.position - a.position).try_normalize()?;
                    let backward = normal.dot(guess) < 0.0;
                    if backward {
                        corners.swap(1, 2);
                    }
                    let vertices = [corners[0].position, corners[1].position, corners[2].position];
                    let facet = Facet { vertices, normal: if backward { -normal } else { normal } };
                    self.closest_to_facet(&facet, &Acceptance { limit: f32::INFINITY, ..*acceptance })?
                }
                _ => return None,
            };
            let mut bit = 0;
            corners.retain(|_| {
                bit += 1;
                used << 1 >> bit & 1 != 0
            });
            let farthest = shape.support_point(witness.normal);
            let gap = self.least_along(witness.normal) - witness.normal.dot(farthest.position);
            if let Some(verified) = witness.verified(gap, acceptance) {
                return Some(verified);
            }
            if corners.iter().any(|corner| corner.id == farthest.id) {
                return None;
            }
            corners.push(farthest);
            guess = witness.normal;
        }
        None
    }

    /// The closest points to another cylinder, which is the first shape. `features` is the index of the [`Features`] to
    /// try first, and is set to those that are accepted.
    pub fn closest_to_cylinder(
        &self,
        first: &Self,
        guess: Vec3,
        features: &mut u16,
        acceptance: &Acceptance,
    ) -> Option<WitnessPair> {
        const COUNT: u16 = Features::ALL.len() as u16;
        let likeliest = *features % COUNT;
        std::iter::once(likeliest).chain((0..COUNT).filter(|&other| other != likeliest)).find_map(|attempt| {
            let witness = match Features::ALL[usize::from(attempt)] {
                Features::FirstSide => self.closest_to_side_of(first),
                Features::SecondSide => first.closest_to_side_of(self).reversed(),
                Features::FirstCap => self.closest_to_cap_of(first, guess),
                Features::SecondCap => first.closest_to_cap_of(self, -guess).reversed(),
                Features::Rims => self.closest_to_rim_of(first, guess, acceptance.size),
            };
            *features = attempt;
            witness.verified(self.least_along(witness.normal) + first.least_along(-witness.normal), acceptance)
        })
    }

    fn closest_to_side_of(&self, first: &Self) -> WitnessPair {
        let (WitnessPair { normal, points, .. }, height) = self.closest_to_line(first.center, first.axis);
        let on_axis = first.center + first.axis * height.at_least(-first.half_height).at_most(first.half_height);
        WitnessPair::new(normal, [on_axis + normal * first.radius, points[1]])
    }

    fn closest_to_cap_of(&self, first: &Self, guess: Vec3) -> WitnessPair {
        let normal = first.axis * 1f32.copysign(guess.dot(first.axis));
        let lowest = self.farthest(-normal).0;
        let level = lowest - first.center - normal * normal.dot(lowest - first.center);
        WitnessPair::new(
            normal,
            [first.center + normal * first.half_height + level.clamp_length_max(first.radius), lowest],
        )
    }

    /// Rim against rim, by Newton's method on the gap as a function of the normal's two tilts. The gradient is the
    /// sideways offset between the support points. The Hessian `[xx xy; xy yy]`, with its sign reversed, is the gap
    /// plus each rim's radius of curvature along its tangent.
    fn closest_to_rim_of(&self, first: &Self, mut normal: Vec3, size: f32) -> WitnessPair {
        const MAX_STEPS: usize = 6;
        for step in 1.. {
            let ((on_first, first_out, first_sine), (on_own, own_out, own_sine)) =
                (first.farthest(normal), self.farthest(-normal));
            let witness = WitnessPair::new(normal, [on_first, on_own]);
            let (x, own_rim) = (first.axis.cross(first_out), self.axis.cross(own_out));
            let y = normal.cross(x);
            let slope = Vec2::new(x.dot(on_own - on_first), y.dot(on_own - on_first));
            let (rim, bend) = (Vec2::new(x.dot(own_rim), y.dot(own_rim)), self.radius / own_sine);
            let xx = witness.gap + first.radius / first_sine + bend * rim.x * rim.x;
            let (xy, yy) = (bend * rim.x * rim.y, witness.gap + bend * rim.y * rim.y);
            let determinant = xx * yy - xy * xy;
            if !(determinant > 0.0 && xx > 0.0) {
                break;
            }
            if step == MAX_STEPS || slope.abs().element_sum() <= WITNESS_SIDEWAYS_ERROR * size {
                return witness;
            }
            let tilt = Vec2::new(yy * slope.x - xy * slope.y, xx * slope.y - xy * slope.x) / determinant;
            let tilt = tilt * (RIM_MAX_NEWTON_STEP / tilt.abs().max_element()).at_most(1.0);
            normal = (normal + x * tilt.x + y * tilt.y).normalize();
        }
        // The Hessian is not definite, so the gap has no maximum here.
        WitnessPair::normal_only(normal)
    }
}

/// The closest point of an ellipse to a point in the first quadrant. The ellipse is the unit circle scaled by `squash`
/// along y. It gives the point of the circle that is scaled to the closest point, and the ellipse's unit normal there.
#[inline]
fn nearest_on_ellipse(squash: f32, point: Vec2) -> (Vec2, Vec2) {
    const MAX_STEPS: usize = 8;
    // Both follow from one Lagrange multiplier, which is `squash²` for a point on the ellipse. Newton's method finds
    // the multiplier that makes `1 / radius` equal to 1, since that function is nearly linear.
    let flatness = 1.0 - squash * squash;
    let least = (squash * point.y).at_least(point.x - flatness);
    let (mut multiplier, mut step) = ((squash * squash).at_least(least), 1);
    loop {
        let scales = Vec2::ONE / Vec2::new(multiplier + flatness, multiplier);
        let normal = point * scales;
        let on_circle = Vec2::new(normal.x, normal.y * squash);
        let (squared, radius) = (on_circle.length_squared(), on_circle.length());
        if step == MAX_STEPS || !((radius - 1.0).abs() > ELLIPSE_ERROR) {
            return (on_circle / radius, normal.normalize());
        }
        multiplier = (multiplier + (radius - 1.0) * squared / (on_circle * on_circle).dot(scales)).at_least(least);
        step += 1;
    }
}

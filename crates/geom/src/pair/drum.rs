//! Where a cylinder is nearest a point, an edge, a triangle, a polyhedron or another cylinder.
//!
//! A general search closes in on a rim a digit at a time. These routines guess which features meet and solve for those
//! alone. An answer counts only once it is proved, and without one the caller falls back on the search.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::gjk::ClosestPoints;
use super::solid::{Corner, Facet, Solid};
use crate::math::Bounded;
use crate::{Convex, ConvexCore, Frustum, Transform};

/// As parts of a radius: how far the two nearest points may lie from their shapes' planes, and from one normal.
const ALONG: f32 = 2e-5;
const ASIDE: f32 = 2e-4;

/// A cylinder, anywhere.
#[derive(Clone, Copy)]
pub(super) struct Drum {
    pub center: Vec3,
    /// Unit length.
    pub axis: Vec3,
    pub half_height: f32,
    pub radius: f32,
}

/// A point of some shape, one of a drum, and the unit normal from the first to the second.
#[derive(Clone, Copy)]
pub(super) struct Meeting {
    pub normal: Vec3,
    pub points: [Vec3; 2],
    pub gap: f32,
}

/// What a caller will accept.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    /// A lower gap than this may be the wrong way out of an overlap.
    pub lowest: f32,
    /// Above this, any gap will do.
    pub limit: f32,
    /// The smaller shape's size.
    pub size: f32,
}

/// The corners of a polyhedron that its nearest point lies among.
pub(super) type Corners = SmallVec<[Corner; 4]>;

/// The ways in which two cylinders meet: on the side of either, on a cap of either, or rim to rim.
const CASES: u16 = 5;

impl Meeting {
    #[inline(always)]
    fn new(normal: Vec3, points: [Vec3; 2]) -> Self {
        Self { normal, points, gap: normal.dot(points[1] - points[0]) }
    }

    /// Only a normal, which serves if the shapes turn out to be far apart along it.
    #[inline(always)]
    fn unproved(normal: Vec3) -> Self {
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

    /// Takes the shapes' true gap along the normal. No tilt widens that if both points lie on one line along the
    /// normal, each in its shape's plane.
    #[inline(always)]
    fn proved(self, gap: f32, terms: &Terms) -> Option<Self> {
        let rounding = 4.0 * f32::EPSILON * self.points[0].abs().max_element();
        let aside = (self.points[1] - self.points[0] - self.normal * self.gap).abs().max_element();
        let nearest = (self.gap - gap <= ALONG * terms.size + rounding) & (aside <= ASIDE * terms.size + rounding);
        // Features that are parallel or coincide leave the normal to rounding.
        let unit = (self.normal.length_squared() - 1.0).abs() < 1e-5;
        (unit & ((nearest & (gap > terms.lowest)) | (gap > terms.limit))).then_some(Self { gap, ..self })
    }
}

impl Drum {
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

    /// Whether a meeting with a shape is no worse than a unit guess at its normal. An overlap can have several ways out
    /// that no tilt improves, such as up and back at a seam.
    #[inline]
    pub fn bears_out(&self, meeting: &Meeting, shape: &impl Solid, guess: Vec3, terms: &Terms) -> bool {
        let guessed = || self.least_along(guess) - guess.dot(shape.corner(guess).position);
        meeting.gap >= 0.0 || meeting.gap + ASIDE * terms.size >= guessed()
    }

    /// Its farthest point along a unit direction, the way to that from the axis, and the sine between direction and axis.
    #[inline(always)]
    fn farthest(&self, direction: Vec3) -> (Vec3, Vec3, f32) {
        let level = self.axis.cross(direction.cross(self.axis));
        let sine = level.length();
        let outward = level * if sine > 1e-6 { 1.0 / sine } else { 0.0 };
        let cap = self.axis * self.half_height.copysign(direction.dot(self.axis));
        (self.center + cap + outward * self.radius, outward, sine)
    }

    #[inline]
    fn and_point(&self, point: Vec3) -> Meeting {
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
        Meeting { normal, points: [point, point + normal * gap], gap }
    }

    /// An endless line, by a point and its unit direction, and how far along it they meet. Seen along the line, that is
    /// a point beside two half ellipses and the straight sides between them.
    #[inline]
    fn and_line(&self, start: Vec3, along: Vec3) -> (Meeting, f32) {
        let (cosine, across) = (along.dot(self.axis), along.cross(self.axis));
        let (sine, offset) = (across.length(), start - self.center);
        let across = across * (1.0 / sine);
        let up = across.cross(along);
        let (x, y) = (offset.dot(across), offset.dot(up));
        let (across, beyond) = (across * 1f32.copysign(x), y.abs() - self.half_height * sine);
        let (normal, on_drum) = if beyond > 0.0 {
            let squash = cosine.abs().at_least(1e-6);
            let (on_circle, normal) = nearest_on_ellipse(squash, Vec2::new(x.abs(), beyond) / self.radius);
            let (up, cap) = (up * 1f32.copysign(y), self.axis * self.half_height.copysign(y));
            let depth = self.axis.cross(across) * 1f32.copysign(-cosine * x * y);
            let rim = (across * on_circle.x + depth * on_circle.y) * self.radius;
            (-(across * normal.x + up * normal.y), self.center + cap + rim)
        } else if x.abs() - self.radius >= beyond - self.radius * cosine.abs() {
            (-across, self.center + self.axis * (y / sine) + across * self.radius)
        } else {
            // The line is less deep under a cap than inside the side, as at a seam that the drum slides over.
            return (Meeting::unproved(-across), f32::NAN);
        };
        let distance = along.dot(on_drum - start);
        (Meeting::new(normal, [start + along * distance, on_drum]), distance)
    }

    /// Also gives a bit for each end that takes part.
    fn and_edge(&self, [start, end]: [Vec3; 2], lowest: f32) -> (Meeting, u32) {
        let length = start.distance(end);
        let (meeting, distance) = self.and_line(start, (end - start) * (1.0 / length));
        if (meeting.gap > lowest) & (distance >= 0.0) & (distance <= length) {
            return (meeting, 3);
        }
        let ends = [self.and_point(start), self.and_point(end)];
        let nearer = usize::from(ends[1].gap < ends[0].gap);
        (ends[nearer], 1 << nearer)
    }

    /// A triangle, from the side of its normal. Also gives a bit for each vertex that takes part.
    pub fn and_facet(&self, facet: &Facet, terms: &Terms) -> Option<(Meeting, u32)> {
        let (Facet { vertices, normal }, lowest) = (*facet, self.farthest(-facet.normal).0);
        let inside = |edge: usize| {
            let start = vertices[edge];
            (vertices[(edge + 1) % 3] - start).cross(lowest - start).dot(normal)
        };
        let prove = |meeting: Meeting| {
            let top = meeting.normal.dot(facet.corner(meeting.normal).position);
            meeting.proved(self.least_along(meeting.normal) - top, terms)
        };
        let insides = Vec3::new(inside(0), inside(1), inside(2));
        if insides.min_element() >= 0.0 {
            let under = lowest - normal * normal.dot(lowest - vertices[0]);
            return Some((prove(Meeting::new(normal, [under, lowest]))?, 7));
        }
        let first = insides.min_position();
        let (next, last) = ((first + 1) % 3, (first + 2) % 3);
        let order = if insides[next] < insides[last] { [first, next, last] } else { [first, last, next] };
        order.into_iter().find_map(|edge| {
            let (meeting, ends) = self.and_edge([vertices[edge], vertices[(edge + 1) % 3]], terms.lowest);
            Some((prove(meeting)?, (ends << edge | ends << edge >> 3) & 7))
        })
    }

    /// Walks from one to three corners of a polyhedron to those that are nearest. The first of them is then farthest
    /// along the normal. `guess` says which side of three corners the drum is on.
    pub fn and_polyhedron(
        &self,
        shape: &impl Solid,
        corners: &mut Corners,
        mut guess: Vec3,
        terms: &Terms,
    ) -> Option<Meeting> {
        const MAX_STEPS: usize = 5;
        for _ in 0..MAX_STEPS {
            let (meeting, used) = match corners[..] {
                [one] => (self.and_point(one.position), 1),
                [start, end] => self.and_edge([start.position, end.position], terms.lowest),
                [a, b, c] => {
                    let normal = (b.position - a.position).cross(c.position - a.position).try_normalize()?;
                    let backward = normal.dot(guess) < 0.0;
                    if backward {
                        corners.swap(1, 2);
                    }
                    let vertices = [corners[0].position, corners[1].position, corners[2].position];
                    let facet = Facet { vertices, normal: if backward { -normal } else { normal } };
                    self.and_facet(&facet, &Terms { limit: f32::INFINITY, ..*terms })?
                }
                _ => return None,
            };
            let mut bit = 0;
            corners.retain(|_| {
                bit += 1;
                used << 1 >> bit & 1 != 0
            });
            let farthest = shape.corner(meeting.normal);
            let gap = self.least_along(meeting.normal) - meeting.normal.dot(farthest.position);
            if let Some(proved) = meeting.proved(gap, terms) {
                return Some(proved);
            }
            if corners.iter().any(|corner| corner.name == farthest.name) {
                return None;
            }
            corners.push(farthest);
            guess = meeting.normal;
        }
        None
    }

    /// Another drum, which is the first shape. `case` says which features to try first, and is set to those that meet.
    pub fn and_drum(&self, first: &Self, guess: Vec3, case: &mut u16, terms: &Terms) -> Option<Meeting> {
        let likeliest = *case % CASES;
        std::iter::once(likeliest).chain((0..CASES).filter(|&other| other != likeliest)).find_map(|attempt| {
            let meeting = match attempt {
                0 => self.and_side_of(first),
                1 => first.and_side_of(self).reversed(),
                2 => self.and_cap_of(first, guess),
                3 => first.and_cap_of(self, -guess).reversed(),
                _ => self.and_rim_of(first, guess, terms.size),
            };
            *case = attempt;
            meeting.proved(self.least_along(meeting.normal) + first.least_along(-meeting.normal), terms)
        })
    }

    fn and_side_of(&self, first: &Self) -> Meeting {
        let (Meeting { normal, points, .. }, height) = self.and_line(first.center, first.axis);
        let on_axis = first.center + first.axis * height.at_least(-first.half_height).at_most(first.half_height);
        Meeting::new(normal, [on_axis + normal * first.radius, points[1]])
    }

    fn and_cap_of(&self, first: &Self, guess: Vec3) -> Meeting {
        let normal = first.axis * 1f32.copysign(guess.dot(first.axis));
        let lowest = self.farthest(-normal).0;
        let level = lowest - first.center - normal * normal.dot(lowest - first.center);
        Meeting::new(normal, [first.center + normal * first.half_height + level.clamp_length_max(first.radius), lowest])
    }

    /// Newton's method on the gap as a function of the normal, whose curvature is that of the two rims and the gap.
    fn and_rim_of(&self, first: &Self, mut normal: Vec3, size: f32) -> Meeting {
        const MAX_STEPS: usize = 6;
        /// In radians.
        const MOST_TILT: f32 = 0.4;
        for step in 1.. {
            let ((on_first, first_out, first_sine), (on_own, own_out, own_sine)) =
                (first.farthest(normal), self.farthest(-normal));
            let meeting = Meeting::new(normal, [on_first, on_own]);
            let (x, own_rim) = (first.axis.cross(first_out), self.axis.cross(own_out));
            let y = normal.cross(x);
            let slope = Vec2::new(x.dot(on_own - on_first), y.dot(on_own - on_first));
            let (rim, bend) = (Vec2::new(x.dot(own_rim), y.dot(own_rim)), self.radius / own_sine);
            let xx = meeting.gap + first.radius / first_sine + bend * rim.x * rim.x;
            let (xy, yy) = (bend * rim.x * rim.y, meeting.gap + bend * rim.y * rim.y);
            let determinant = xx * yy - xy * xy;
            if !(determinant > 0.0 && xx > 0.0) {
                break;
            }
            if step == MAX_STEPS || slope.abs().element_sum() <= ASIDE * size {
                return meeting;
            }
            let tilt = Vec2::new(yy * slope.x - xy * slope.y, xx * slope.y - xy * slope.x) / determinant;
            let tilt = tilt * (MOST_TILT / tilt.abs().max_element()).at_most(1.0);
            normal = (normal + x * tilt.x + y * tilt.y).normalize();
        }
        // The gap is not at a peak here, whatever its slope.
        Meeting::unproved(normal)
    }
}

/// For a point in the first quadrant, and the unit circle squashed along y: the point of the circle that becomes the
/// nearest, and the unit normal there.
#[inline]
fn nearest_on_ellipse(squash: f32, point: Vec2) -> (Vec2, Vec2) {
    const MAX_STEPS: usize = 8;
    // Both follow from one multiplier, which is `squash²` for a point on the ellipse. The reciprocal of the circle's
    // radius is nearly linear in it.
    let flatness = 1.0 - squash * squash;
    let least = (squash * point.y).at_least(point.x - flatness);
    let (mut multiplier, mut step) = ((squash * squash).at_least(least), 1);
    loop {
        let scales = Vec2::ONE / Vec2::new(multiplier + flatness, multiplier);
        let normal = point * scales;
        let on_circle = Vec2::new(normal.x, normal.y * squash);
        let (squared, radius) = (on_circle.length_squared(), on_circle.length());
        if step == MAX_STEPS || !((radius - 1.0).abs() > 0.25 * ASIDE) {
            return (on_circle / radius, normal.normalize());
        }
        multiplier = (multiplier + (radius - 1.0) * squared / (on_circle * on_circle).dot(scales)).at_least(least);
        step += 1;
    }
}

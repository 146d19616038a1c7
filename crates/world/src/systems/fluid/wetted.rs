//! Integrals over the part of a body's surface that a fluid touches.
//!
//! With `n` the outward normal, `d` the depth and `u` the surface's velocity through the fluid, the column of water over an
//! element `dA` has the signed area `w = −(n · up) dA`. By the divergence theorem, only the wetted faces are needed:
//!
//! ```text
//! volume        ∫ w d            its first moment   ∫ w d (r + up d / 2)
//! waterplane    ∫ w f(r)         for any f that does not change along up
//! form drag     −¼ ρ C ∫ |u| (u · n) n dA           half of a plate's drag is pressure in front, and half suction behind
//! ```
//!
//! The midpoints of a triangle's edges integrate a quadratic exactly. Places are counted from the body's centre of mass.

use std::f32::consts::PI;

use drystone_geom::math::Bounded;
use drystone_shapes::query::Skin;
use glam::{Mat3, Mat3A, Vec3, Vec3A};

use super::surface::{Sample, Surface};
use crate::sim::BodyMotion;
use crate::tolerances::{SAMPLES_PER_WAVE, SMALL_TO_WAVE};

/// A part with more triangles than this has small ones, and its drag is taken at their centres alone.
const FEW_TRIANGLES: usize = 32;

#[inline]
fn outer(vector: Vec3, weight: f32) -> Mat3A {
    let scaled = Vec3A::from(vector) * weight;
    Mat3A::from_cols(scaled * vector.x, scaled * vector.y, scaled * vector.z)
}

/// `weight × (|r|² − r rᵀ)`: what a point at `r` adds to a tensor about the origin.
#[inline]
pub(super) fn about_origin(place: Vec3, weight: f32) -> Mat3A {
    Mat3A::from_diagonal(Vec3::splat(weight * place.length_squared())) - outer(place, weight)
}

/// A sum of dampers: their force and torque, and how those change with the body's velocities.
#[derive(Clone, Copy)]
pub(super) struct Damper {
    pub force: Vec3,
    pub torque: Vec3,
    pub linear: Mat3A,
    pub angular: Mat3A,
}

impl Default for Damper {
    fn default() -> Self {
        Self { force: Vec3::ZERO, torque: Vec3::ZERO, linear: Mat3A::ZERO, angular: Mat3A::ZERO }
    }
}

impl Damper {
    /// Adds one that resists a speed along a unit axis.
    #[inline]
    fn along(&mut self, place: Vec3, axis: Vec3, speed: f32, damping: f32) {
        let lever = place.cross(axis);
        self.force -= axis * (speed * damping);
        self.torque -= lever * (speed * damping);
        self.linear += outer(axis, damping);
        self.angular += outer(lever, damping);
    }

    /// Adds one that resists a velocity in every direction.
    #[inline]
    fn all_round(&mut self, place: Vec3, velocity: Vec3, damping: f32) {
        self.force -= velocity * damping;
        self.torque -= place.cross(velocity) * damping;
        self.linear += Mat3A::from_diagonal(Vec3::splat(damping));
        self.angular += about_origin(place, damping);
    }

    pub fn add(&mut self, other: &Self, scale: f32) {
        self.force += other.force * scale;
        self.torque += other.torque * scale;
        self.linear += other.linear * scale;
        self.angular += other.angular * scale;
    }
}

/// The integrals for one body in one fluid. Each damper is for a coefficient of 1.
#[derive(Default)]
pub(super) struct Wetted {
    pub volume: f32,
    pub first_moment: Vec3,
    /// The waves' level force on it and that force's torque, for a density of 1.
    pub push: [Vec3; 2],
    pub area: f32,
    /// `∫ |u| dA`.
    pub swept: f32,
    /// Against `u · n`, by `|u| dA`.
    pub form: Damper,
    /// Against `u`, by `dA`.
    pub skin: Damper,
    /// Against `u · up`, over the waterplane.
    pub waterplane: Damper,
}

/// One convex part of a body, in world axes.
pub(super) struct Part<'a> {
    pub skin: &'a Skin,
    pub axes: Mat3,
    pub center: Vec3,
    pub body: &'a BodyMotion,
}

impl Wetted {
    #[inline]
    fn displace(&mut self, volume: f32, center: Vec3, push: Vec3) {
        self.volume += volume;
        self.first_moment += center * volume;
        self.push = [self.push[0] + push * volume, self.push[1] + center.cross(push) * volume];
    }

    /// Adds a part that lies wholly in a fluid which moves as one.
    pub fn add_immersed(&mut self, part: &Part, flow: Vec3) {
        if part.skin.is_ball {
            return self.add_ball_drag(part, flow, 2.0 * part.skin.radius);
        }
        for corners in &part.skin.triangles {
            self.add_drag(
                part,
                corners.map(|corner| Sample {
                    place: part.center + part.axes * corner,
                    depth: 0.0,
                    flow,
                    push: Vec3::ZERO,
                }),
            );
        }
    }

    /// Adds what a surface covers of a part, and says whether that is any of it.
    pub fn add_submerged(&mut self, part: &Part, surface: &Surface) -> bool {
        let ((middle, slope), radius, area) = (surface.sample_with_slope(part.center), part.skin.radius, self.area);
        let is_small = radius < SMALL_TO_WAVE * surface.shortest_wave();
        if part.skin.is_ball {
            self.add_ball(part, &middle, slope, surface.up);
        } else if is_small && middle.depth >= radius * slope.length() {
            self.displace(part.skin.volume, part.center, middle.push);
            self.add_immersed(part, middle.flow);
        } else if !is_small || middle.depth > -radius * slope.length() {
            // A small part sees the surface as a plane.
            let sample = |corner: Vec3| match part.axes * corner {
                offset if is_small => {
                    Sample { place: part.center + offset, depth: middle.depth + slope.dot(offset), ..middle }
                }
                offset => surface.sample(part.center + offset),
            };
            let longest = if is_small {
                f32::INFINITY
            } else {
                (surface.shortest_wave() / SAMPLES_PER_WAVE).at_least(finest_spacing(part.skin))
            };
            let coarse = part.skin.coarse.as_ref().filter(|_| surface.shortest_wave().is_finite());
            coarse
                .unwrap_or(&part.skin.triangles)
                .iter()
                .for_each(|&[a, b, c]| self.subdivide(part, surface, [sample(a), sample(b), sample(c)], longest));
        }
        self.area > area
    }

    /// Halves a triangle until no edge is longer than `longest`, and adds the pieces.
    fn subdivide(&mut self, part: &Part, surface: &Surface, corners: [Sample; 3], longest: f32) {
        let edge = |at: usize| corners[at].place.distance_squared(corners[(at + 1) % 3].place);
        let edges = [edge(0), edge(1), edge(2)];
        let at = Vec3::from_array(edges).max_position();
        if !(edges[at] > longest * longest) {
            return self.add_clipped(part, corners, surface.up);
        }
        // No point of a triangle is farther from its corners than those of an edge that is 2 / √3 of its longest.
        let bulge = surface.bulge(edges[at] * (4.0 / 3.0));
        if corners.iter().all(|corner| corner.depth < -bulge) {
            return;
        }
        let [from, to, tip] = [corners[at], corners[(at + 1) % 3], corners[(at + 2) % 3]];
        let middle = surface.sample(from.place.midpoint(to.place));
        if middle.place == from.place || middle.place == to.place {
            return;
        }
        self.subdivide(part, surface, [from, middle, tip], longest);
        self.subdivide(part, surface, [middle, to, tip], longest);
    }

    /// Adds what is under the surface of a triangle.
    #[inline]
    fn add_clipped(&mut self, part: &Part, corners: [Sample; 3], up: Vec3) {
        let (mut kept, mut count) = ([Sample::default(); 4], 0);
        for at in 0..3 {
            let (own, next) = (&corners[at], &corners[(at + 1) % 3]);
            if own.depth > 0.0 {
                (kept[count], count) = (*own, count + 1);
            }
            if (own.depth > 0.0) != (next.depth > 0.0) {
                (kept[count], count) = (own.toward(next, own.depth / (own.depth - next.depth)), count + 1);
            }
        }
        for last in 2..count {
            let corners @ [a, b, c] = [kept[0], kept[last - 1], kept[last]];
            let column = -(b.place - a.place).cross(c.place - a.place).dot(up) / 6.0;
            for point in [a.toward(&b, 0.5), b.toward(&c, 0.5), c.toward(&a, 0.5)] {
                self.displace(column * point.depth, point.place + up * (0.5 * point.depth), point.push);
                self.waterplane.along(
                    point.place,
                    up,
                    (part.body.velocity_at(point.place) - point.flow).dot(up),
                    column,
                );
            }
            self.add_drag(part, corners);
        }
    }

    #[inline]
    fn add_drag(&mut self, part: &Part, [a, b, c]: [Sample; 3]) {
        let (normal, twice_area) = (b.place - a.place).cross(c.place - a.place).normalize_and_length();
        let mut add = |point: Sample, area: f32| {
            let velocity = part.body.velocity_at(point.place) - point.flow;
            let swept = velocity.length() * area;
            (self.area, self.swept) = (self.area + area, self.swept + swept);
            self.form.along(point.place, normal, velocity.dot(normal), swept);
            self.skin.all_round(point.place, velocity, area);
        };
        if part.skin.triangles.len() > FEW_TRIANGLES {
            add(a.toward(&b, 0.5).toward(&c, 1.0 / 3.0), 0.5 * twice_area);
        } else {
            [a.toward(&b, 0.5), b.toward(&c, 0.5), c.toward(&a, 0.5)]
                .into_iter()
                .for_each(|point| add(point, twice_area / 6.0));
        }
    }

    /// A cap of height `h` on a ball of radius `r` has the volume `π h² (r − h / 3)`, and cuts a disc of `π h (2r − h)`.
    fn add_ball(&mut self, part: &Part, middle: &Sample, slope: Vec3, up: Vec3) {
        let (radius, (down, steepness)) = (part.skin.radius, slope.normalize_and_length());
        let height = (radius + middle.depth / steepness).at_most(2.0 * radius);
        if height > 0.0 {
            let (volume, dry) = (PI * height * height * (radius - height / 3.0), 2.0 * radius - height);
            self.displace(volume, part.center + down * (0.75 * dry * dry / (3.0 * radius - height)), middle.push);
            self.waterplane.along(
                part.center,
                up,
                (part.body.velocity_at(part.center) - middle.flow).dot(up),
                PI * height * dry,
            );
            self.add_ball_drag(part, middle.flow, height);
        }
    }

    /// The cap is taken as its share of a whole ball, over which the mean of `n nᵀ` is a third.
    fn add_ball_drag(&mut self, part: &Part, flow: Vec3, height: f32) {
        let (radius, velocity) = (part.skin.radius, part.body.velocity_at(part.center) - flow);
        let area = 2.0 * PI * radius * height;
        self.area += area;
        self.swept += (velocity.length() + part.body.angular.length() * radius) * area;
        self.form.all_round(part.center, velocity, velocity.length() * area / 3.0);
        self.skin.all_round(part.center, velocity, area);
        let spinning = area * radius * radius * (2.0 / 3.0);
        self.skin.torque -= part.body.angular * spinning;
        self.skin.angular += Mat3A::from_diagonal(Vec3::splat(spinning));
    }
}

/// The least distance between the places at which a part samples waves, which bounds its work.
pub(super) fn finest_spacing(skin: &Skin) -> f32 {
    if skin.is_ball { skin.radius } else { 0.25 * skin.radius }
}

//! Finds ghost contacts: those that would push along a normal which the exposed surface does not have.
//!
//! The solver takes a contact for a whole plane, and keeps it for the whole step. That is wrong in two ways:
//!
//! - The nearest point of one triangle may be on an edge that a neighbour hides. A normal is exposed only if it lies in
//!   the edge's normal cone, which is to say that no neighbour rises above the contact's plane.
//! - The plane goes on where the triangle ends, as that of a chamfer rises above the floor. If another axis separates
//!   the shape from the triangle throughout the step, but for [the lip](super::seam), then the shape at most grazes
//!   the triangle, and that axis is the normal.

use drystone_geom::math::Bounded;
use drystone_geom::{Facet, NarrowPhase};
use glam::Vec3;

use super::drift::HORIZON;
use super::near::{Mover, Near, is_over};
use super::seam;

/// Normals within 0.08° are the same.
const SAME_COSINE: f32 = 0.999_999;

/// A move of less than this fraction of the lip in a step is rest.
const STILL: f32 = 0.02;

/// A plane, and the shape's gap to it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plane {
    pub normal: Vec3,
    offset: f32,
    pub separation: f32,
}

impl Plane {
    #[inline]
    pub fn new(normal: Vec3, point: Vec3, separation: f32) -> Self {
        Self { normal, offset: normal.dot(point), separation }
    }

    #[inline]
    pub fn of(near: &Near) -> Self {
        Self::new(near.facet.normal, near.facet.vertices[0], near.touch.separation)
    }

    /// The height of a triangle's highest vertex.
    #[inline]
    fn rise(&self, facet: &Facet) -> f32 {
        let [a, b, c] = facet.vertices;
        self.normal.dot(a).at_least(self.normal.dot(b)).at_least(self.normal.dot(c)) - self.offset
    }

    /// The parallel plane that is higher by so much.
    #[inline]
    fn raised(&self, rise: f32) -> Self {
        Self { offset: self.offset + rise, separation: self.separation - rise, ..*self }
    }

    /// The least gap on the way.
    #[inline]
    fn clearance(&self, path: Vec3) -> f32 {
        self.separation + path.dot(self.normal).at_most(0.0)
    }

    #[inline]
    fn is_skimmed(&self, mover: &Mover) -> bool {
        seam::skims(self.normal, self.separation, mover.lip, &mover.drift)
    }
}

/// A plane that a contact keeps the whole shape above, and the triangle of that contact.
#[derive(Clone, Copy, Debug)]
pub(super) struct Floor {
    pub plane: Plane,
    pub vertices: [Vec3; 3],
}

impl Floor {
    /// Whether it keeps the shape off a triangle's edges. A ridge of its own that is as high may have to carry load.
    #[inline]
    pub fn covers(&self, near: &Near, mover: &Mover) -> bool {
        let rise = self.plane.rise(&near.facet);
        let is_crest = || {
            near.has_active_edge()
                && near.facet.normal.dot(self.plane.normal) < SAME_COSINE
                && !near.facet.vertices.iter().any(|vertex| self.vertices.contains(vertex))
        };
        rise <= mover.slack && (rise < -mover.lip || !is_crest())
    }
}

/// Whether a triangle that shares an edge, or a vertex given twice, with `facet` rises by more than `slack` above the
/// plane through a point of that edge.
pub(super) fn is_hidden(facet: &Facet, ends: [Vec3; 2], [normal, point]: [Vec3; 2], slack: f32, mover: &Mover) -> bool {
    /// In radians.
    const LEAST_RISE: f32 = 1e-3;
    let rises = |vertex: &Vec3| {
        let offset = *vertex - point;
        normal.dot(offset) > LEAST_RISE * offset.abs().element_sum() + slack && !facet.vertices.contains(vertex)
    };
    // A neighbour that the shape will not touch hides an edge as well as any.
    mover.sieve.any_around(ends, mover.origin, |index, vertices| {
        let [a, b, c] = vertices;
        let faces_shape = || (b - a).cross(c - a).dot(mover.place.vector(mover.shape.center()) - a) >= 0.0;
        vertices.iter().any(rises) && (faces_shape() || mover.sieve.is_double_sided(mover.ground, index))
    })
}

/// The planes of the near triangles that the shape stays outside of all step, but for the lip.
#[derive(Debug, Default)]
pub(super) struct Skimmed {
    planes: Vec<Plane>,
}

impl Skimmed {
    #[inline]
    pub fn gather(&mut self, near: &[Near], mover: &Mover) {
        self.planes.clear();
        for near in near.iter().filter(|near| near.skims) {
            let plane = Plane::of(near);
            let repeats = |last: &Plane| {
                last.normal.dot(plane.normal) > SAME_COSINE && (last.separation - plane.separation).abs() < mover.slack
            };
            if !self.planes.last().is_some_and(repeats) {
                self.planes.push(plane);
            }
        }
    }

    /// The plane along which the shape only grazes a triangle, if `contact` is a ghost. `floors` are the planes of
    /// the contacts so far.
    #[inline]
    pub fn grazing_plane(&self, contact: &Plane, near: &Near, floors: &[Floor], mover: &Mover) -> Option<Plane> {
        let (travel, is_active) = (mover.drift.travel, near.has_active_edge());
        let (path, closing) = (travel * HORIZON, -travel.dot(contact.normal));
        let clearance = contact.clearance(path);
        let is_better = |plane: &Plane| {
            // A slow shape keeps its contacts for many steps, so one that it slides toward counts however far it is.
            let slides_along =
                || closing > 2.0 * travel.dot(plane.normal).abs() + STILL * mover.lip * sine(contact, plane);
            let cosine = plane.normal.dot(contact.normal);
            cosine < SAME_COSINE
                && (cosine <= seam::STEEP_COSINE || plane.clearance(path) > clearance + mover.slack || slides_along())
                && plane.is_skimmed(mover)
        };
        // Only a ridge may stand out by the lip. A gentle slope of small triangles would be climbed for nothing.
        let highest = if is_active { mover.lip } else { mover.slack };
        let mut best = None::<Plane>;
        for plane in self.planes.iter().chain(floors.iter().map(|floor| &floor.plane)) {
            let rise = plane.rise(&near.facet);
            if rise <= highest {
                let plane = plane.raised(rise);
                // Of several, the one that the shape moves along is the surface that it is on.
                let drift = |plane: &Plane| travel.dot(plane.normal).abs();
                if best.is_none_or(|best| drift(&plane) < drift(&best)) && is_better(&plane) {
                    best = Some(plane);
                }
            }
        }
        if best.is_some() || !(closing > STILL * mover.lip) {
            return best;
        }
        swept_plane(contact, near, mover).filter(is_better)
    }
}

#[inline]
fn sine(first: &Plane, second: &Plane) -> f32 {
    first.normal.cross(second.normal).length()
}

/// The plane that best separates a triangle from the volume that the shape sweeps, for ground that has no such face:
/// the crests of a corrugated sheet, say.
fn swept_plane(contact: &Plane, near: &Near, mover: &Mover) -> Option<Plane> {
    let Mover { shape, place, drift, lip, .. } = mover;
    // Contacts are kept until the shape has moved by the margin.
    let path = drift.travel * HORIZON.at_least(mover.margin / drift.travel.length());
    let guess = contact.normal.reject_from(path).try_normalize()?;
    let lands = || contact.normal == near.facet.normal && is_over(&near.facet, near.touch.points[1] + path);
    if contact.clearance(path) >= 0.0 || drift.swing(guess) > *lip || lands() {
        return None;
    }
    let normal = NarrowPhase::swept_axis(&near.facet, (shape, place), path, guess, *lip)?;
    let mut corners = near.facet.vertices;
    corners.sort_unstable_by(|a, b| normal.dot(*b).total_cmp(&normal.dot(*a)));
    let plane = Plane::new(normal, corners[0], -shape.extent(place.inverse_vector(-normal)) - normal.dot(corners[0]));
    // The way past one triangle may lead into the next.
    let clearance = plane.clearance(path);
    let is_blocked = || is_hidden(&near.facet, [corners[0], corners[1]], [normal, corners[0]], lip + clearance, mover);
    (clearance >= 0.0 || !is_blocked()).then_some(plane)
}

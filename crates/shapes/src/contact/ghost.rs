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
use drystone_geom::{ClosestPoints, ConvexCore, Facet, Manifold, NarrowPhase};
use glam::Vec3;

use super::drift::HORIZON;
use super::near::{Mover, Near, feature_at};
use super::seam;

/// Normals within 0.08° are the same.
const SAME_COSINE: f32 = 0.999_999;

/// A move of less than this fraction of the lip in a step is rest.
const STILL: f32 = 0.002;

/// A contact that closes by more than this fraction of the lip in a step is worth a sweep.
const SWEPT: f32 = 0.05;

/// A shape does not glide if a step's turn moves its surface by more than this fraction of the lip.
const ROCKING: f32 = 0.1;

/// Of 5°, the most that the surface bends at an edge that is not active.
const GENTLE_SINE: f32 = 0.088;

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

    /// Whether this plane, which has a triangle behind it, makes a ghost of another contact with that triangle.
    fn replaces(&self, contact: &Self, mover: &Mover) -> bool {
        let (cosine, travel, still) = (self.normal.dot(contact.normal), mover.drift.travel, STILL * mover.lip);
        if cosine >= SAME_COSINE {
            return false;
        }
        let (own, theirs) = (-travel.dot(self.normal), -travel.dot(contact.normal));
        let is_clearer = self.clearance(travel * HORIZON) > contact.clearance(travel * HORIZON) + mover.slack
            && own <= theirs.at_least(-0.5 * theirs) + still;
        // A slow shape keeps its contacts for many steps, so one that it slides toward counts however far off it is.
        let slides_along = theirs > 2.0 * own.abs() + still;
        (cosine <= seam::STEEP_COSINE || is_clearer || slides_along)
            && seam::skims(self.normal, self.separation, mover.lip, &mover.drift)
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

/// Whether a triangle's nearest point is on an edge or a vertex whose normal cone does not hold the touch's normal.
#[inline]
pub(super) fn is_hidden(near: &Near, touch: &ClosestPoints, mover: &Mover) -> bool {
    let Facet { vertices, normal } = near.facet;
    let [from, to] = feature_at(vertices, touch.points[0], 10.0 * mover.slack);
    let is_gentle = from != to && !near.edges[from].is_active();
    (is_gentle && normal.cross(touch.normal).length_squared() > GENTLE_SINE * GENTLE_SINE)
        || is_overtopped(
            &near.facet,
            [vertices[from], vertices[to]],
            [touch.normal, touch.points[0]],
            mover.slack,
            mover,
        )
}

/// Whether a triangle that shares an edge, or a vertex given twice, with `facet` rises by more than `slack` above the
/// plane through a point of that edge.
fn is_overtopped(facet: &Facet, ends: [Vec3; 2], [normal, point]: [Vec3; 2], slack: f32, mover: &Mover) -> bool {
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

    /// The plane along which the shape only grazes a triangle, if `contact` is a ghost. `floors` are those of the
    /// contacts so far.
    #[inline(always)]
    pub fn grazing_plane(&self, contact: &Plane, near: &Near, floors: &[Floor], mover: &Mover) -> Option<Plane> {
        let is_closing = -mover.drift.travel.dot(contact.normal) > STILL * mover.lip;
        // Behind a gentle bend, a contact that the shape does not run into joins its neighbour's patch.
        if !is_closing && !near.has_active_edge() {
            return None;
        }
        // The lowest point meets the triangle itself, and stays on it.
        let end = near.touch.points[1] + if is_closing { mover.path } else { Vec3::ZERO };
        if contact.normal == near.facet.normal && near.is_well_under(end, mover.lip) {
            return None;
        }
        self.search(contact, near, floors, mover)
    }

    fn search(&self, contact: &Plane, near: &Near, floors: &[Floor], mover: &Mover) -> Option<Plane> {
        let (travel, lip) = (mover.drift.travel, mover.lip);
        let closing = -travel.dot(contact.normal);
        // Only a ridge may stand out by the lip. A gentle slope of small triangles would be climbed for nothing.
        let highest = if near.has_active_edge() { lip } else { mover.slack };
        let (mut best, mut widest, mut is_obstacle) = (None, f32::NEG_INFINITY, false);
        for at in 0..self.planes.len() + floors.len() {
            let plane = self.planes.get(at).unwrap_or_else(|| &floors[at - self.planes.len()].plane);
            let rise = plane.rise(&near.facet);
            if rise > highest {
                // What rises from the plane that the shape slides on is really in its way.
                is_obstacle |= rise > lip && plane.separation < lip && travel.dot(plane.normal).abs() < 0.1 * closing;
                continue;
            }
            let plane = plane.raised(rise);
            if plane.clearance(travel * HORIZON) > widest && plane.replaces(contact, mover) {
                (best, widest) = (Some(plane), plane.clearance(travel * HORIZON));
            }
        }
        if best.is_some() || is_obstacle || !(closing > SWEPT * lip) {
            return best;
        }
        swept_plane(contact, near, mover).filter(|plane| plane.replaces(contact, mover))
    }
}

/// Turns a ghost contact to the plane that the shape grazes along, and drops the points that do not lie in that plane,
/// or all if it is steep to it. Gives the least separation of those that it dropped.
pub(super) fn turn_to(manifold: &mut Manifold, plane: &Plane, lip: f32) -> f32 {
    let is_steep = plane.normal.dot(manifold.normal) <= seam::STEEP_COSINE;
    let highest = if is_steep { f32::NEG_INFINITY } else { plane.separation + lip };
    let mut dropped = f32::INFINITY;
    for point in manifold.points_mut() {
        if point.separation > highest {
            dropped = dropped.at_most(point.separation);
        }
        point.separation = point.separation.at_least(plane.separation);
    }
    manifold.retain(|point| point.separation <= highest);
    seam::level(manifold, plane.normal, 1);
    dropped
}

/// The plane that best separates a triangle from the volume that the shape sweeps, for ground that has no such face:
/// the crests of a corrugated sheet, say.
fn swept_plane(contact: &Plane, near: &Near, mover: &Mover) -> Option<Plane> {
    let Mover { shape, place, drift, lip, path, .. } = *mover;
    let guess = contact.normal.reject_from(path).try_normalize()?;
    // A ball's contacts are already made where it hits.
    if contact.clearance(path) >= 0.0 || matches!(shape.core(), ConvexCore::Point) {
        return None;
    }
    let over = |normal: Vec3| {
        let base = Plane { normal, offset: 0.0, separation: -shape.extent(place.inverse_vector(-normal)) };
        base.raised(base.rise(&near.facet))
    };
    let (plain, swing) = (over(guess), drift.swing(guess));
    if plain.separation > swing {
        return Some(plain);
    }
    if swing > ROCKING * lip {
        return None;
    }
    let plane = over(NarrowPhase::swept_axis(&near.facet, (shape, &place), path, guess, lip)?);

    // The way past one triangle may lead into the next.
    let (clearance, mut corners) = (plane.clearance(path), near.facet.vertices);
    corners.sort_unstable_by(|a, b| plane.normal.dot(*b).total_cmp(&plane.normal.dot(*a)));
    let [top, next, _] = corners;
    (clearance >= 0.0 || !is_overtopped(&near.facet, [top, next], [plane.normal, top], lip + clearance, mover))
        .then_some(plane)
}

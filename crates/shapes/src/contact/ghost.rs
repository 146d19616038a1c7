//! Finds ghost contacts on a mesh: those that would push along a normal which the exposed surface does not have.
//!
//! The solver takes a contact for an infinite plane, and keeps it for the whole step. That goes wrong in two ways.
//!
//! The first is the internal edge problem. The closest point of one triangle may be on an edge that its neighbour
//! hides. A normal is exposed only if it lies in the edge's Voronoi region, which is to say that no neighbour rises
//! above the contact's plane.
//!
//! The second is that the plane goes on where the triangle ends:
//!
//! ```text
//!                       .   the chamfer's plane goes on above the floor, and would act as a ramp
//!      shape →         .
//!    -----------+     +-----------
//!                \   /
//!                 \ /
//! ```
//!
//! If some other plane has the triangle behind it, and the shape [grazes](super::seam) that plane, then the shape at
//! most brushes the triangle. That plane's normal replaces the contact's.

use drystone_geom::math::Bounded;
use drystone_geom::{ClosestPoints, ConvexCore, Facet, Manifold, NarrowPhase};
use glam::Vec3;

use super::candidates::{CandidateTriangle, MovingConvex, feature_at};
use super::seam;
use crate::compound::Leaf;
use crate::tolerances::{
    HIDING_SLOPE, HORIZON, INACTIVE_EDGE_SINE, LEAVING_RATIO, MAX_SWEEP_SWING, OBSTACLE_SLIDING_RATIO,
    ON_FEATURE_DISTANCE, RESTING_TRAVEL, SAME_PLANE_COSINE, SLIDING_RATIO, STEEP_COSINE, SWEEP_CLOSING,
};

/// A contact is compared with at most twice this many grazed planes and as many holding planes, so that the work for a
/// large shape on a fine mesh follows the number of triangles, and not its square.
const NEARBY_PLANES: usize = 16;

/// The holding planes that a contact is compared with: the first, which are under the shape's lowest points, and the
/// last, which are the nearest to it.
#[inline]
pub(super) fn nearby(planes: &[HoldingPlane]) -> impl Iterator<Item = &HoldingPlane> {
    let (first, rest) = planes.split_at(planes.len().min(NEARBY_PLANES));
    first.iter().chain(&rest[rest.len().saturating_sub(NEARBY_PLANES)..])
}

/// A plane, and the shape's gap to it.
#[derive(Clone, Copy, Debug)]
pub(super) struct ContactPlane {
    pub normal: Vec3,
    offset: f32,
    pub separation: f32,
}

impl ContactPlane {
    #[inline]
    pub fn new(normal: Vec3, point: Vec3, separation: f32) -> Self {
        Self { normal, offset: normal.dot(point), separation }
    }

    #[inline]
    pub fn of(candidate: &CandidateTriangle) -> Self {
        Self::new(candidate.facet.normal, candidate.facet.vertices[0], candidate.closest.separation)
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
    fn replaces(&self, contact: &Self, mover: &MovingConvex) -> bool {
        let (cosine, travel, still) =
            (self.normal.dot(contact.normal), mover.motion.travel, RESTING_TRAVEL * mover.lip);
        if cosine >= SAME_PLANE_COSINE {
            return false;
        }
        let (own, theirs) = (-travel.dot(self.normal), -travel.dot(contact.normal));
        let is_clearer = self.clearance(travel * HORIZON) > contact.clearance(travel * HORIZON) + mover.slack
            && own <= theirs.at_least(-LEAVING_RATIO * theirs) + still;
        // A slow shape keeps its contacts for many steps, so one that it slides toward counts however far off it is.
        let slides_along = theirs > SLIDING_RATIO * own.abs() + still;
        (cosine <= STEEP_COSINE || is_clearer || slides_along)
            && seam::grazes(self.normal, self.separation, mover.lip, &mover.motion)
    }
}

/// A plane that a contact keeps the whole shape above, and the triangle of that contact.
#[derive(Clone, Copy, Debug)]
pub(super) struct HoldingPlane {
    pub plane: ContactPlane,
    pub vertices: [Vec3; 3],
}

impl HoldingPlane {
    /// Whether this plane keeps the shape off a triangle's edges. It does not cover a separate ridge that is as high as
    /// the plane, since that ridge may have to carry load.
    #[inline]
    pub fn covers(&self, candidate: &CandidateTriangle, mover: &MovingConvex) -> bool {
        let rise = self.plane.rise(&candidate.facet);
        let is_crest = || {
            candidate.has_active_edge()
                && candidate.facet.normal.dot(self.plane.normal) < SAME_PLANE_COSINE
                && !candidate.facet.vertices.iter().any(|vertex| self.vertices.contains(vertex))
        };
        rise <= mover.slack && (rise < -mover.lip || !is_crest())
    }
}

/// Whether a triangle's closest point is on an edge or a vertex whose Voronoi region does not hold the contact's
/// normal.
#[inline]
pub(super) fn is_hidden(candidate: &CandidateTriangle, closest: &ClosestPoints, mover: &MovingConvex) -> bool {
    let Facet { vertices, normal } = candidate.facet;
    let [from, to] = feature_at(vertices, closest.points[0], ON_FEATURE_DISTANCE * mover.slack);
    let is_gentle = from != to && !candidate.edges[from].is_active();
    (is_gentle && normal.cross(closest.normal).length_squared() > INACTIVE_EDGE_SINE * INACTIVE_EDGE_SINE)
        || neighbor_rises_above(
            &candidate.facet,
            [vertices[from], vertices[to]],
            [closest.normal, closest.points[0]],
            mover.slack,
            mover,
        )
}

/// Whether a neighbour of `facet` rises by more than `slack` above the plane with this normal and point. The neighbours
/// are the triangles that have both `ends`, which are the ends of an edge, or one vertex twice.
fn neighbor_rises_above(
    facet: &Facet,
    ends: [Vec3; 2],
    [normal, point]: [Vec3; 2],
    slack: f32,
    mover: &MovingConvex,
) -> bool {
    let rises = |vertex: &Vec3| {
        let offset = *vertex - point;
        normal.dot(offset) > HIDING_SLOPE * offset.abs().element_sum() + slack && !facet.vertices.contains(vertex)
    };
    // A neighbour that the shape will not touch hides an edge as well as any.
    mover.midphase.any_around(mover.ground, ends, mover.origin, |key, vertices| {
        let [a, b, c] = vertices;
        let faces_shape = || (b - a).cross(c - a).dot(mover.place.vector(mover.shape.center()) - a) >= 0.0;
        let is_double_sided = || matches!(mover.ground, Leaf::Mesh(mesh) if mesh.triangle_at(key).double_sided);
        vertices.iter().any(rises) && (faces_shape() || is_double_sided())
    })
}

/// The planes of the candidate triangles that the shape grazes.
#[derive(Debug, Default)]
pub(super) struct GrazedPlanes {
    planes: Vec<ContactPlane>,
}

impl GrazedPlanes {
    #[inline]
    pub fn gather(&mut self, candidates: &mut [CandidateTriangle], mover: &MovingConvex) {
        self.planes.clear();
        for candidate in candidates {
            candidate.planes_before = self.planes.len() as u32;
            if !candidate.grazes {
                continue;
            }
            let plane = ContactPlane::of(candidate);
            let repeats = |last: &ContactPlane| {
                last.normal.dot(plane.normal) > SAME_PLANE_COSINE
                    && (last.separation - plane.separation).abs() < mover.slack
            };
            if !self.planes.last().is_some_and(repeats) {
                self.planes.push(plane);
            }
        }
    }

    /// If `contact` is a ghost, the plane that replaces it. `holding_planes` are those of the contacts found so far.
    #[inline(always)]
    pub fn grazing_plane(
        &self,
        contact: &ContactPlane,
        candidate: &CandidateTriangle,
        holding_planes: &[HoldingPlane],
        mover: &MovingConvex,
    ) -> Option<ContactPlane> {
        let is_closing = -mover.motion.travel.dot(contact.normal) > RESTING_TRAVEL * mover.lip;
        // Behind a gentle bend, a contact that the shape does not run into joins its neighbour's patch.
        if !is_closing && !candidate.has_active_edge() {
            return None;
        }
        // The lowest point meets the triangle itself, and stays on it.
        let end = candidate.closest.points[1] + if is_closing { mover.path } else { Vec3::ZERO };
        if contact.normal == candidate.facet.normal && candidate.is_well_under(end, mover.lip) {
            return None;
        }
        self.search(contact, candidate, holding_planes, mover)
    }

    fn search(
        &self,
        contact: &ContactPlane,
        candidate: &CandidateTriangle,
        holding_planes: &[HoldingPlane],
        mover: &MovingConvex,
    ) -> Option<ContactPlane> {
        let (travel, lip) = (mover.motion.travel, mover.lip);
        let closing = -travel.dot(contact.normal);
        // Only a ridge may stand above the plane by the whole lip. Otherwise each small triangle of a gentle slope
        // would count as flush, and the shape would climb it without being slowed.
        let highest = if candidate.has_active_edge() { lip } else { mover.slack };
        let (mut best, mut widest, mut is_obstacle) = (None, f32::NEG_INFINITY, false);
        // Triangles that are near each other in the list are near in space too.
        let end = self.planes.len().min((candidate.planes_before as usize).max(NEARBY_PLANES) + NEARBY_PLANES);
        let grazed = &self.planes[end.saturating_sub(2 * NEARBY_PLANES)..end];
        for plane in grazed.iter().chain(nearby(holding_planes).map(|holding| &holding.plane)) {
            let rise = plane.rise(&candidate.facet);
            if rise > highest {
                // What rises from the plane that the shape slides on is really in its way.
                is_obstacle |= rise > lip
                    && plane.separation < lip
                    && travel.dot(plane.normal).abs() < OBSTACLE_SLIDING_RATIO * closing;
                continue;
            }
            let plane = plane.raised(rise);
            if plane.clearance(travel * HORIZON) > widest && plane.replaces(contact, mover) {
                (best, widest) = (Some(plane), plane.clearance(travel * HORIZON));
            }
        }
        if best.is_some() || is_obstacle || !(closing > SWEEP_CLOSING * lip) {
            return best;
        }
        swept_plane(contact, candidate, mover).filter(|plane| plane.replaces(contact, mover))
    }
}

/// Gives a ghost contact the normal of the plane that replaces it. Points that do not lie in that plane are dropped,
/// and all are if the contact is steep to it. Returns the least separation of the dropped points.
pub(super) fn replace_normal(manifold: &mut Manifold, plane: &ContactPlane, lip: f32) -> f32 {
    let is_steep = plane.normal.dot(manifold.normal) <= STEEP_COSINE;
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
fn swept_plane(contact: &ContactPlane, candidate: &CandidateTriangle, mover: &MovingConvex) -> Option<ContactPlane> {
    let MovingConvex { shape, place, motion, lip, path, .. } = *mover;
    let guess = contact.normal.reject_from(path).try_normalize()?;
    // A ball's contacts are already made where it hits.
    if contact.clearance(path) >= 0.0 || matches!(shape.core(), ConvexCore::Point) {
        return None;
    }
    let over = |normal: Vec3| {
        let base = ContactPlane { normal, offset: 0.0, separation: -shape.extent(place.inverse_vector(-normal)) };
        base.raised(base.rise(&candidate.facet))
    };
    let (plain, swing) = (over(guess), motion.swing(guess));
    if plain.separation > swing {
        return Some(plain);
    }
    if swing > MAX_SWEEP_SWING * lip {
        return None;
    }
    let plane = over(NarrowPhase::swept_axis(&candidate.facet, (shape, &place), path, guess, lip)?);

    // The way past one triangle may lead into the next.
    let (clearance, mut corners) = (plane.clearance(path), candidate.facet.vertices);
    corners.sort_unstable_by(|a, b| plane.normal.dot(*b).total_cmp(&plane.normal.dot(*a)));
    let [top, next, _] = corners;
    (clearance >= 0.0
        || !neighbor_rises_above(&candidate.facet, [top, next], [plane.normal, top], lip + clearance, mover))
    .then_some(plane)
}

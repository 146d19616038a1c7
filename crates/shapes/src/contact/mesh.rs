//! A convex part against the triangles of a mesh or a heightfield.
//!
//! The *lowest point* for a triangle is the shape's support point against that triangle's normal.
//!
//! 1. Each triangle that has its lowest point over it gives a face contact, with its own normal. The plane of that
//!    contact holds the whole shape up.
//! 2. Every other triangle gives the points of the shape that lie over it. It gives a contact on an edge or a vertex
//!    only if no holding plane covers it, and no neighbour rises above that contact's plane.
//! 3. Each contact is checked for being a [ghost](super::ghost), and those that are left are [merged](super::merge)
//!    into patches.

use drystone_geom::math::Bounded;
use drystone_geom::{ContactPoint, Convex, ConvexCore, EdgeKind, Facet, Manifold, NarrowPhase, Transform};
use glam::Vec3;

use super::candidates::{CandidateTriangle, Candidates, MovingConvex};
use super::ghost::{ContactPlane, GrazedPlanes, HoldingPlane, is_hidden, nearby, replace_normal};
use super::linear_motion::{LinearMotion, is_on_rim, move_back, moved};
use super::merge::PatchMerger;
use super::midphase::Midphase;
use super::{PairQuery, ShapePatch, near_miss, seam};
use crate::compound::Leaf;
use crate::tolerances::{
    BURIED_CENTER, DEEP_UNDER_TRIANGLE, HORIZON, LEVEL_HEIGHT, MIN_TRAVEL, STEEP_COSINE, TRIANGLE_FACE_COSINE,
};

/// The buffers of the search.
#[derive(Debug, Default)]
pub(super) struct MeshContacts {
    candidates: Candidates,
    grazed_planes: GrazedPlanes,
    holding_planes: Vec<HoldingPlane>,
    merger: PatchMerger,
    /// How far the shape may move before the contacts are out of date.
    allowance: f32,
}

/// What the search for a contact on a triangle's edges and vertices finds.
enum EdgeTest {
    /// Nothing within reach. The distance is at least this.
    Apart(f32),
    /// A contact on an edge or a vertex has been added.
    Edge,
    /// Only points over the triangle count, and none is deeper than this.
    Face(f32),
}

impl MeshContacts {
    /// Appends the patches of a convex part and the triangles that the midphase has loaded, and returns the allowance.
    pub fn collide(
        &mut self,
        (ground, midphase): (&Leaf, &Midphase),
        shape: &Convex,
        motion: LinearMotion,
        query: &PairQuery,
        narrow: &mut NarrowPhase,
        patches: &mut Vec<ShapePatch>,
    ) -> f32 {
        let mover = MovingConvex {
            ground,
            midphase,
            shape,
            place: Transform { origin: Vec3::ZERO, ..query.second },
            origin: query.second.origin,
            motion,
            path: motion.travel * HORIZON.at_least(query.margin / motion.travel.length().at_least(MIN_TRAVEL)),
            margin: query.margin,
            lip: seam::lip(shape.thickness()),
            slack: LEVEL_HEIGHT * shape.thickness() + 2.0 * f32::EPSILON * query.second.origin.abs().max_element(),
        };
        self.candidates.gather(&mover, narrow);
        if self.candidates.list.is_empty() {
            return query.margin;
        }
        self.grazed_planes.gather(&mut self.candidates.list, &mover);
        self.allowance = query.margin;
        self.holding_planes.clear();
        for at in 0..self.candidates.list.len() {
            if self.candidates.list[at].pending && self.is_under_lowest_point(at, &mover) {
                self.candidates.list[at].pending = false;
                let candidate = &self.candidates.list[at];
                if candidate.has_active_edge() && near_miss::may_miss(&[shape], &candidate.closest, &motion).is_some() {
                    self.allowance = self.allowance.at_most(near_miss::allowance(&candidate.closest, &motion));
                }
                let holding = self.add(
                    &mut self.candidates.face_points(at, &mover, true, narrow),
                    ContactPlane::of(candidate),
                    at,
                    &mover,
                );
                self.holding_planes
                    .push(HoldingPlane { plane: holding, vertices: self.candidates.list[at].facet.vertices });
            }
        }
        let (mut distance, face_contacts) = (query.margin, self.holding_planes.len());
        for at in 0..self.candidates.list.len() {
            if self.candidates.list[at].pending {
                distance = distance.at_most(self.collide_off_face(at, &mover, narrow));
            }
        }
        self.hold_buried_center(&mover, narrow);
        if self.merger.is_empty() {
            return distance.at_most(self.allowance).at_least(0.0);
        }
        // A contact keeps its material while it is reused, so near a border between two it is not reused for long.
        let is_near_border =
            self.candidates.list.iter().any(|other| other.material != self.candidates.list[0].material);
        let allowance = if is_near_border { self.allowance.at_most(mover.lip) } else { self.allowance };
        let start = patches.len();
        self.merger.finish(&mover, narrow, patches);
        // A stale normal on an edge, or a stale point on a rim, lags behind the motion and feeds a rocking.
        let on_edge = self.holding_planes.len() > face_contacts;
        let rocks = |ShapePatch { manifold, .. }: &ShapePatch| {
            (on_edge && manifold.rolling_radii[1] > 0.0) || is_on_rim(shape, manifold, 1, mover.lip)
        };
        if patches[start..].iter().any(rocks) { allowance.at_most(mover.lip) } else { allowance }
    }

    /// Adds the contact with a triangle, whose plane is given. If it is a ghost, what is left of it is added instead.
    /// Returns the plane that now holds the shape.
    #[inline(always)]
    fn add(
        &mut self,
        manifold: &mut Manifold,
        mut plane: ContactPlane,
        at: usize,
        mover: &MovingConvex,
    ) -> ContactPlane {
        let candidate = &self.candidates.list[at];
        if let Some(grazed) = self.grazed_planes.grazing_plane(&plane, candidate, &self.holding_planes, mover) {
            let dropped = replace_normal(manifold, &grazed, mover.lip);
            if candidate.has_active_edge() {
                self.allowance = self.allowance.at_most(dropped.at_least(mover.lip));
            }
            plane = grazed;
        }
        if !manifold.points().is_empty() {
            self.merger.add(manifold, candidate, mover.motion.travel);
        }
        plane
    }

    #[inline]
    fn is_under_lowest_point(&self, at: usize, mover: &MovingConvex) -> bool {
        let CandidateTriangle { closest, is_under_lowest, .. } = &self.candidates.list[at];
        let shallow = closest.separation + mover.shape.radius() > -DEEP_UNDER_TRIANGLE * mover.shape.thickness();
        is_under_lowest & shallow
    }

    /// Adds a contact under the centre of a shape that has sunk nearly to its centre, or that has sunk in and has no
    /// other contact. Its lowest points may be over other triangles, and so deep under them that they were rejected as
    /// being round a corner.
    #[inline]
    fn hold_buried_center(&mut self, mover: &MovingConvex, narrow: &mut NarrowPhase) {
        let (middle, is_unheld) = (mover.place.vector(mover.shape.center()), self.merger.is_empty());
        let buries = |CandidateTriangle { facet, closest, is_under_center, .. }: &&CandidateTriangle| {
            let is_deep = || facet.normal.dot(middle - facet.vertices[0]) < BURIED_CENTER * mover.shape.thickness();
            let mut cuts = || narrow.closest_to_facet(facet, mover.shape, &mover.place, 0.0).separation < -mover.lip;
            closest.separation < -mover.lip && *is_under_center && (is_deep() || (is_unheld && cuts()))
        };
        let Some(candidate) = self.candidates.list.iter().find(buries) else { return };
        let mut manifold = Manifold::new(candidate.facet.normal, [0.0; 2]);
        let separation = candidate.closest.separation.at_least(-mover.shape.thickness());
        manifold.push(ContactPoint { position: middle, separation, feature: 0 });
        self.merger.add(&mut manifold, candidate, mover.motion.travel);
    }

    /// Collides a triangle that does not have its lowest point over it. If that adds nothing, the result is a lower
    /// bound on the distance.
    fn collide_off_face(&mut self, at: usize, mover: &MovingConvex, narrow: &mut NarrowPhase) -> f32 {
        let (candidate, shape) = (self.candidates.list[at], mover.shape);
        let holding =
            nearby(&self.holding_planes).find(|holding| holding.covers(&candidate, mover)).map(|holding| holding.plane);
        // Over a gentle bend, the points of a polyhedron's face are all that can touch. A curved shape may rest on the
        // bend.
        let curved = shape.radius() > 0.0 || !matches!(shape.core(), ConvexCore::Box { .. } | ConvexCore::Hull(_));
        let exposed = |edge: &EdgeKind| edge.is_active() || (curved && *edge == EdgeKind::Flat);
        let mut deepest = None;
        if holding.is_none() && candidate.edges.iter().any(exposed) {
            match self.collide_edges(at, mover, narrow) {
                EdgeTest::Apart(distance) => return distance,
                EdgeTest::Edge => return 0.0,
                EdgeTest::Face(separation) => deepest = Some(separation),
            }
        }

        let mut manifold = self.candidates.face_points(at, mover, false, narrow);
        let least = manifold.least_separation();
        if let Some(holding) = holding {
            // The triangle is no closer than the plane that covers it, so points that seem deeper are round a corner
            // from it.
            manifold.retain(|point| point.separation >= holding.separation - mover.lip);
        } else if deepest.is_none() && least < -DEEP_UNDER_TRIANGLE * shape.thickness() {
            match self.collide_edges(at, mover, narrow) {
                EdgeTest::Apart(distance) => return distance,
                EdgeTest::Edge => return 0.0,
                EdgeTest::Face(separation) => deepest = Some(separation),
            }
        }
        if let Some(deepest) = deepest.filter(|&deepest| least < deepest - mover.lip) {
            if deepest > 0.0 {
                manifold.retain(|point| point.separation >= 0.0);
            }
            for point in manifold.points_mut() {
                point.separation = point.separation.at_least(deepest.at_most(0.0));
            }
        }
        if curved
            && holding.is_none()
            && least > candidate.closest.separation + mover.slack
            && self.is_across_valley(&candidate, mover)
        {
            let mut lowest = candidate.closest.single_point(shape.radius(), [0.0, manifold.rolling_radii[1]]);
            self.add(&mut lowest, ContactPlane::of(&candidate), at, mover);
        }
        if manifold.least_separation() <= candidate.reach {
            self.add(&mut manifold, ContactPlane::of(&candidate), at, mover);
        }
        deepest.unwrap_or(candidate.closest.separation)
    }

    /// Whether the shape's lowest point is just short of a triangle that rises from the ground which it is on. Without
    /// a contact in advance, a round shape would sink into that triangle and be pushed out, and that push would keep it
    /// rocking in the valley.
    fn is_across_valley(&self, candidate: &CandidateTriangle, mover: &MovingConvex) -> bool {
        let Facet { vertices, normal } = candidate.facet;
        let within_reach = |at: usize| {
            let along = vertices[(at + 1) % 3] - vertices[at];
            let outside = along.cross(normal).dot(candidate.closest.points[1] - vertices[at]);
            outside <= 0.0 || (!candidate.edges[at].is_active() && outside <= mover.margin * along.length())
        };
        nearby(&self.holding_planes).any(|holding| holding.plane.separation <= candidate.closest.separation)
            && (0..3).all(within_reach)
    }

    /// Finds the nearest points of the shape and a triangle, and adds them if they are on an edge or a vertex that
    /// sticks out.
    fn collide_edges(&mut self, at: usize, mover: &MovingConvex, narrow: &mut NarrowPhase) -> EdgeTest {
        let (candidate, MovingConvex { shape, place, motion, margin, .. }) = (&self.candidates.list[at], mover);
        let face = candidate.facet.normal;
        let mut closest = narrow.closest_to_facet(&candidate.facet, shape, place, margin + motion.most());
        let separation = closest.separation;
        if !motion.brings_within(&closest, *margin) {
            return EdgeTest::Apart(separation);
        }
        let grazes = candidate.grazes;
        let mut closest_after =
            |shift| narrow.closest_to_facet(&candidate.facet, shape, &moved(place, shift), f32::INFINITY);
        let shift =
            if grazes { Some(Vec3::ZERO) } else { motion.advance(&mut closest, shape.thickness(), &mut closest_after) };
        let Some(mut shift) = shift else { return EdgeTest::Apart(separation) };
        if let Some(radius) = near_miss::may_miss(&[shape], &closest, motion).filter(|_| candidate.has_active_edge()) {
            self.allowance = self.allowance.at_most(near_miss::allowance(&closest, motion));
            if let Some(passing) = near_miss::find((shift, closest), radius, motion, closest_after) {
                ((shift, closest), self.allowance) = (passing, 0.0);
            }
        }

        let cosine = closest.normal.dot(face);
        let along_face = cosine > TRIANGLE_FACE_COSINE;
        if cosine < -TRIANGLE_FACE_COSINE || (grazes && cosine <= STEEP_COSINE) {
            return EdgeTest::Face(separation);
        }
        if !along_face && is_hidden(candidate, &closest, mover) {
            return EdgeTest::Face(separation);
        }
        let mut manifold = narrow.facet_manifold(&candidate.facet, shape, &moved(place, shift), &closest);
        move_back(&mut manifold, shift);
        // Clipping snaps a normal to the triangle's. That is right only if the triangle's plane does not cut the shape
        // farther on.
        let is_snapped = manifold.normal == face;
        let holding =
            if (grazes && along_face) || (is_snapped && candidate.closest.separation >= separation - mover.slack) {
                seam::level(&mut manifold, face, 1);
                ContactPlane::of(candidate)
            } else {
                if is_snapped {
                    seam::level(&mut manifold, closest.normal, 1);
                }
                ContactPlane::new(closest.normal, closest.points[0], manifold.least_separation())
            };
        let holding = self.add(&mut manifold, holding, at, mover);
        self.holding_planes.push(HoldingPlane { plane: holding, vertices: self.candidates.list[at].facet.vertices });
        EdgeTest::Edge
    }
}

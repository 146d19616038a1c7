//! A convex part against the triangles of a mesh or a heightfield.
//!
//! A triangle that the shape's lowest point is over gives a contact with its own normal. Any other gives the points
//! that lie over it, and a contact on an edge or a vertex only if no neighbour rises above that contact's plane.
//! Each contact is then checked for being a [ghost](super::ghost).

use drystone_geom::math::Bounded;
use drystone_geom::{ContactPoint, Convex, ConvexCore, EdgeKind, Facet, Manifold, NarrowPhase, Transform};
use glam::Vec3;

use super::drift::{Drift, HORIZON, is_on_rim, move_back, moved};
use super::ghost::{Floor, Plane, Skimmed, is_hidden, turn_to};
use super::merge::Merger;
use super::near::{Mover, Near, face_points, gather, is_over};
use super::sieve::Sieve;
use super::{PairQuery, ShapePatch, seam};
use crate::compound::Leaf;

/// A normal within 0.8° of a triangle's is the triangle's.
const FACE_COSINE: f32 = 0.9999;

/// Deeper than this fraction of the shape's thickness under a triangle, a point may be round a corner from it.
const DEEP: f32 = 0.1;

/// No shape's middle is within this fraction of its thickness of its surface.
const BURIED: f32 = 0.25;

/// The buffers of the search.
#[derive(Debug, Default)]
pub(super) struct Surface {
    near: Vec<Near>,
    skimmed: Skimmed,
    floors: Vec<Floor>,
    merger: Merger,
    /// How far the shape may move before the contacts are out of date.
    allowance: f32,
}

/// What a close look at one triangle finds.
enum Finding {
    /// Nothing within reach. The distance is at least this.
    Apart(f32),
    /// A contact on an edge or a vertex has been added.
    Edge,
    /// Only points over the triangle count, and none is deeper than this.
    Face(f32),
}

impl Surface {
    pub fn collide(
        &mut self,
        (ground, sieve): (&Leaf, &Sieve),
        shape: &Convex,
        drift: Drift,
        query: &PairQuery,
        narrow: &mut NarrowPhase,
        patches: &mut Vec<ShapePatch>,
    ) -> f32 {
        let mover = Mover {
            ground,
            sieve,
            shape,
            place: Transform { origin: Vec3::ZERO, ..query.second },
            origin: query.second.origin,
            drift,
            path: drift.travel * HORIZON.at_least(query.margin / drift.travel.length().at_least(1e-12)),
            margin: query.margin,
            lip: seam::lip(shape.thickness()),
            slack: 1e-4 * shape.thickness() + 2.0 * f32::EPSILON * query.second.origin.abs().max_element(),
        };
        gather(&mover, &mut self.near);
        if self.near.is_empty() {
            return query.margin;
        }
        self.skimmed.gather(&self.near, &mover);
        self.allowance = query.margin;
        self.floors.clear();
        for at in 0..self.near.len() {
            if self.near[at].open && self.is_under_lowest_point(at, &mover) {
                self.near[at].open = false;
                let near = &self.near[at];
                let floor = self.add(&mut face_points(near, &mover, true, narrow), Plane::of(near), at, &mover);
                self.floors.push(Floor { plane: floor, vertices: self.near[at].facet.vertices });
            }
        }
        let (mut distance, face_contacts) = (query.margin, self.floors.len());
        for at in 0..self.near.len() {
            if self.near[at].open {
                distance = distance.at_most(self.look_beside(at, &mover, narrow));
            }
        }
        self.hold_buried_middle(&mover, narrow);
        let allowance = self.allowance;
        if self.merger.is_empty() {
            return distance.at_most(allowance).at_least(0.0);
        }
        let start = patches.len();
        self.merger.finish(&mover, narrow, patches);
        // A stale normal on an edge, or a stale point on a rim, lags behind the motion and feeds a rocking.
        let on_edge = self.floors.len() > face_contacts;
        let rocks = |ShapePatch { manifold, .. }: &ShapePatch| {
            (on_edge && manifold.rolling_radii[1] > 0.0) || is_on_rim(shape, manifold, 1, mover.lip)
        };
        if patches[start..].iter().any(rocks) { allowance.at_most(mover.lip) } else { allowance }
    }

    /// Adds the contact with a triangle, given its plane, or what is left of it if it is a ghost. Gives the plane that
    /// holds.
    #[inline(always)]
    fn add(&mut self, manifold: &mut Manifold, mut plane: Plane, at: usize, mover: &Mover) -> Plane {
        let near = &self.near[at];
        if let Some(grazed) = self.skimmed.grazing_plane(&plane, near, &self.floors, mover) {
            let dropped = turn_to(manifold, &grazed, mover.lip);
            if near.has_active_edge() {
                self.allowance = self.allowance.at_most(dropped.at_least(mover.lip));
            }
            plane = grazed;
        }
        if !manifold.points().is_empty() {
            self.merger.add(manifold, near, mover.drift.travel);
        }
        plane
    }

    #[inline]
    fn is_under_lowest_point(&self, at: usize, mover: &Mover) -> bool {
        let Near { facet, touch, shift, .. } = &self.near[at];
        let shallow = touch.separation + mover.shape.radius() > -DEEP * mover.shape.thickness();
        is_over(facet, touch.points[1] + shift) & shallow
    }

    /// Adds a contact under the middle of a shape that has sunk nearly to there, or that has sunk in and has no other.
    /// Its lowest points may be over other triangles, and so deep that those take them to be round a corner.
    #[inline]
    fn hold_buried_middle(&mut self, mover: &Mover, narrow: &mut NarrowPhase) {
        let (middle, is_unheld) = (mover.place.vector(mover.shape.center()), self.merger.is_empty());
        let buries = |Near { facet, touch, .. }: &&Near| {
            let is_deep = || facet.normal.dot(middle - facet.vertices[0]) < BURIED * mover.shape.thickness();
            let mut cuts = || narrow.closest_to_facet(facet, mover.shape, &mover.place, 0.0).separation < -mover.lip;
            touch.separation < -mover.lip && is_over(facet, middle) && (is_deep() || (is_unheld && cuts()))
        };
        let Some(near) = self.near.iter().find(buries) else { return };
        let mut manifold = Manifold::new(near.facet.normal, [0.0; 2]);
        let separation = near.touch.separation.at_least(-mover.shape.thickness());
        manifold.push(ContactPoint { position: middle, separation, feature: 0 });
        self.merger.add(&mut manifold, near, mover.drift.travel);
    }

    /// Looks at a triangle that the shape's lowest point is not over. If it adds nothing, gives a lower bound on the
    /// distance.
    fn look_beside(&mut self, at: usize, mover: &Mover, narrow: &mut NarrowPhase) -> f32 {
        let (near, shape) = (self.near[at], mover.shape);
        let floor = self.floors.iter().find(|floor| floor.covers(&near, mover)).map(|floor| floor.plane);
        // Over a gentle bend, the points of a polyhedron's face are all that can touch. A curved shape may rest on the bend.
        let curved = shape.radius() > 0.0 || !matches!(shape.core(), ConvexCore::Box { .. } | ConvexCore::Hull(_));
        let exposed = |edge: &EdgeKind| edge.is_active() || (curved && *edge == EdgeKind::Flat);
        let mut deepest = None;
        if floor.is_none() && near.edges.iter().any(exposed) {
            match self.look_closely(at, mover, narrow) {
                Finding::Apart(distance) => return distance,
                Finding::Edge => return 0.0,
                Finding::Face(separation) => deepest = Some(separation),
            }
        }

        let mut manifold = face_points(&near, mover, false, narrow);
        let least = manifold.least_separation();
        if let Some(floor) = floor {
            // The triangle is no nearer than the floor, so lower points are round a corner from it.
            manifold.retain(|point| point.separation >= floor.separation - mover.lip);
        } else if deepest.is_none() && least < -DEEP * shape.thickness() {
            match self.look_closely(at, mover, narrow) {
                Finding::Apart(distance) => return distance,
                Finding::Edge => return 0.0,
                Finding::Face(separation) => deepest = Some(separation),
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
            && floor.is_none()
            && least > near.touch.separation + mover.slack
            && self.is_across_valley(&near, mover)
        {
            let mut lowest = near.touch.single_point(shape.radius(), [0.0, manifold.rolling_radii[1]]);
            self.add(&mut lowest, Plane::of(&near), at, mover);
        }
        if manifold.least_separation() <= near.reach {
            self.add(&mut manifold, Plane::of(&near), at, mover);
        }
        deepest.unwrap_or(near.touch.separation)
    }

    /// Whether the shape's lowest point is just short of a triangle that rises from the ground which it is on. A round
    /// shape that met it unforeseen would be pushed out of it, and that push would keep it rocking in the valley.
    fn is_across_valley(&self, near: &Near, mover: &Mover) -> bool {
        let Facet { vertices, normal } = near.facet;
        let within_reach = |at: usize| {
            let along = vertices[(at + 1) % 3] - vertices[at];
            let outside = along.cross(normal).dot(near.touch.points[1] - vertices[at]);
            outside <= 0.0 || (!near.edges[at].is_active() && outside <= mover.margin * along.length())
        };
        self.floors.iter().any(|floor| floor.plane.separation <= near.touch.separation) && (0..3).all(within_reach)
    }

    /// Finds the nearest points of the shape and a triangle, and adds them if they are on an edge or a vertex that
    /// sticks out.
    fn look_closely(&mut self, at: usize, mover: &Mover, narrow: &mut NarrowPhase) -> Finding {
        let (near, Mover { shape, place, drift, margin, .. }) = (&self.near[at], mover);
        let face = near.facet.normal;
        let mut touch = narrow.closest_to_facet(&near.facet, shape, place, margin + drift.most());
        let separation = touch.separation;
        if !drift.brings_within(&touch, *margin) {
            return Finding::Apart(separation);
        }
        let skims = near.skims;
        let touch_after = |shift| narrow.closest_to_facet(&near.facet, shape, &moved(place, shift), f32::INFINITY);
        let shift = if skims { Some(Vec3::ZERO) } else { drift.advance(&mut touch, shape.thickness(), touch_after) };
        let Some(shift) = shift else { return Finding::Apart(separation) };

        let cosine = touch.normal.dot(face);
        let along_face = cosine > FACE_COSINE;
        if cosine < -FACE_COSINE || (skims && cosine <= seam::STEEP_COSINE) {
            return Finding::Face(separation);
        }
        if !along_face && is_hidden(near, &touch, mover) {
            return Finding::Face(separation);
        }
        let mut manifold = narrow.facet_manifold(&near.facet, shape, &moved(place, shift), &touch);
        move_back(&mut manifold, shift);
        // Clipping rounds a normal to the triangle's, which is right only if that plane does not cut the shape farther on.
        let is_rounded = manifold.normal == face;
        let floor = if (skims && along_face) || (is_rounded && near.touch.separation >= separation - mover.slack) {
            seam::level(&mut manifold, face, 1);
            Plane::of(near)
        } else {
            if is_rounded {
                seam::level(&mut manifold, touch.normal, 1);
            }
            Plane::new(touch.normal, touch.points[0], manifold.least_separation())
        };
        let floor = self.add(&mut manifold, floor, at, mover);
        self.floors.push(Floor { plane: floor, vertices: self.near[at].facet.vertices });
        Finding::Edge
    }
}

//! A convex part against the triangles of a mesh or a heightfield.
//!
//! A triangle that the shape's lowest point is over gives a contact with its own normal. Any other gives the points
//! that lie over it, and a contact on an edge or a vertex only if no neighbour rises above that contact's plane.

use drystone_geom::math::Bounded;
use drystone_geom::{ContactPoint, Convex, Core, EdgeKind, Facet, Manifold, NarrowPhase, Touch, Transform, Triangle};
use glam::Vec3;

use super::drift::{Drift, HORIZON, is_on_rim, move_back, moved};
use super::merge::Merger;
use super::sieve::Sieve;
use super::{PairQuery, Patch, seam};
use crate::compound::Leaf;

/// A normal within 0.8° of a triangle's is the triangle's.
const FACE_COSINE: f32 = 0.9999;

/// Deeper than this fraction of the shape's thickness under a triangle, a point may be round a corner from it.
const DEEP: f32 = 0.1;

/// No shape's middle is within this fraction of its thickness of its surface.
const BURIED: f32 = 0.25;

/// A triangle that faces the shape, measured from the shape's origin.
#[derive(Clone, Copy, Debug)]
struct Near {
    facet: Facet,
    edges: [EdgeKind; 3],
    id: u32,
    material: Option<u8>,
    /// With the triangle's whole plane.
    touch: Touch,
    /// The widest gap that gives a contact with that plane.
    reach: f32,
    /// The shape's move until it meets that plane, if it is fast.
    shift: Vec3,
    /// Whether it still needs a look.
    open: bool,
}

/// A plane that a contact keeps the whole shape above.
#[derive(Clone, Copy, Debug)]
struct Floor {
    normal: Vec3,
    offset: f32,
    separation: f32,
}

impl Floor {
    #[inline]
    fn new(normal: Vec3, point: Vec3, separation: f32) -> Self {
        Self { normal, offset: normal.dot(point), separation }
    }

    #[inline]
    fn covers(&self, facet: &Facet, slack: f32) -> bool {
        let [a, b, c] = facet.vertices;
        self.normal.dot(a).at_least(self.normal.dot(b)).at_least(self.normal.dot(c)) <= self.offset + slack
    }
}

/// The buffers of the search.
#[derive(Debug, Default)]
pub(super) struct Surface {
    near: Vec<Near>,
    floors: Vec<Floor>,
    merger: Merger,
}

/// The convex shape, at the origin.
struct Mover<'a> {
    shape: &'a Convex,
    place: Transform,
    drift: Drift,
    margin: f32,
    lip: f32,
    /// Heights that differ by less than this are level.
    slack: f32,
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
        patches: &mut Vec<Patch>,
    ) -> f32 {
        let mover = Mover {
            shape,
            place: Transform { origin: Vec3::ZERO, ..query.second },
            drift,
            margin: query.margin,
            lip: seam::lip(shape.thickness()),
            slack: 1e-4 * shape.thickness() + 2.0 * f32::EPSILON * query.second.origin.abs().max_element(),
        };
        self.gather(ground, sieve, &mover, query);
        if self.near.is_empty() {
            return query.margin;
        }
        let mut allowance = query.margin;
        if self.close_lips(&mover) {
            allowance = allowance.at_most(mover.lip);
        }
        self.floors.clear();
        for at in 0..self.near.len() {
            if self.near[at].open && self.is_under_lowest_point(at, &mover) {
                let near = &mut self.near[at];
                near.open = false;
                self.floors.push(Floor::new(near.facet.normal, near.facet.vertices[0], near.touch.separation));
                let manifold = face_points(near, &mover, true, narrow);
                self.merger.add(manifold, near.id, near.material);
            }
        }
        let (mut distance, face_contacts) = (allowance, self.floors.len());
        for at in 0..self.near.len() {
            if self.near[at].open {
                distance = distance.at_most(self.look_beside(at, &mover, narrow));
            }
        }
        self.hold_buried_middle(&mover, narrow);
        if self.merger.is_empty() {
            return distance.at_least(0.0);
        }
        let start = patches.len();
        self.merger.finish(shape, &query.second, narrow, patches);
        // A stale normal on an edge, or a stale point on a rim, lags behind the motion and feeds a rocking.
        let on_edge = self.floors.len() > face_contacts;
        let rocks = |Patch { manifold, .. }: &Patch| {
            (on_edge && manifold.rolling_radii[1] > 0.0) || is_on_rim(shape, manifold, 1, mover.lip)
        };
        if patches[start..].iter().any(rocks) { allowance.at_most(mover.lip) } else { allowance }
    }

    fn gather(&mut self, ground: &Leaf, sieve: &Sieve, mover: &Mover, query: &PairQuery) {
        let Mover { shape, place, drift, margin, .. } = mover;
        let (origin, center) = (query.second.origin, place.vector(shape.center()));

        let fast = drift.is_fast(shape.thickness());
        self.near.clear();
        sieve.for_each_near(ground, shape, &query.second, drift, *margin, |mut triangle| {
            let scaled_normal = triangle.scaled_normal();
            let mut normal = scaled_normal * (1.0 / scaled_normal.length());
            let [a, b, c] = triangle.vertices;
            triangle.vertices = [a - origin, b - origin, c - origin];
            let height = normal.dot(center - triangle.vertices[0]);
            if height < 0.0 && triangle.double_sided {
                (triangle, normal) = (triangle.flipped(), -normal);
            } else if !(height >= 0.0) {
                return;
            }
            let facet = Facet { vertices: triangle.vertices, normal };
            let touch = NarrowPhase::plane_touch(&facet, shape, place);

            let reach = margin + drift.closing(normal).at_least(0.0);
            let shift = if fast { drift.travel * landing(&facet, triangle.edges, &touch, mover) } else { Vec3::ZERO };
            let Triangle { edges, id, material, .. } = triangle;
            self.near.push(Near { facet, edges, id, material, touch, reach, shift, open: touch.separation <= reach });
        });
    }

    /// Drops the triangles that fall away steeply from a plane which the shape only skims, and says if there are any.
    fn close_lips(&mut self, mover: &Mover) -> bool {
        let mut any = false;
        for at in 0..self.near.len() {
            let near = &self.near[at];
            if !(near.open && near.edges.iter().any(|edge| edge.is_active())) {
                continue;
            }
            let hides = |top: &Near| {
                let Facet { normal, vertices } = top.facet;
                normal.dot(near.facet.normal) <= seam::STEEP_COSINE
                    && seam::skims(normal, top.touch.separation, mover.lip, &mover.drift)
                    && Floor::new(normal, vertices[0], 0.0).covers(&near.facet, mover.slack)
            };
            if self.near.iter().any(hides) {
                (self.near[at].open, any) = (false, true);
            }
        }
        any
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
            let mut cuts = || narrow.facet_touch(facet, mover.shape, &mover.place, 0.0).separation < -mover.lip;
            touch.separation < -mover.lip && is_over(facet, middle) && (is_deep() || (is_unheld && cuts()))
        };
        let Some(near) = self.near.iter().find(buries) else { return };
        let mut manifold = Manifold::new(near.facet.normal, [0.0; 2]);
        let separation = near.touch.separation.at_least(-mover.shape.thickness());
        manifold.push(ContactPoint { position: middle, separation, feature: 0 });
        self.merger.add(manifold, near.id, near.material);
    }

    /// Looks at a triangle that the shape's lowest point is not over. If it adds nothing, gives a lower bound on the
    /// distance.
    fn look_beside(&mut self, at: usize, mover: &Mover, narrow: &mut NarrowPhase) -> f32 {
        let (near, shape) = (self.near[at], mover.shape);
        let floor = self.floors.iter().find(|floor| floor.covers(&near.facet, mover.slack)).copied();
        // Over a gentle bend, the points of a polyhedron's face are all that can touch. A curved shape may rest on the bend.
        let curved = shape.radius() > 0.0 || !matches!(shape.core(), Core::Box { .. } | Core::Hull(_));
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
            self.merger.add(
                near.touch.single_point(shape.radius(), [0.0, manifold.rolling_radii[1]]),
                near.id,
                near.material,
            );
        }
        if manifold.least_separation() <= near.reach {
            self.merger.add(manifold, near.id, near.material);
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
        self.floors.iter().any(|floor| floor.separation <= near.touch.separation) && (0..3).all(within_reach)
    }

    /// Finds the nearest points of the shape and a triangle, and adds them if they are on an edge or a vertex that
    /// sticks out.
    fn look_closely(&mut self, at: usize, mover: &Mover, narrow: &mut NarrowPhase) -> Finding {
        let (near, Mover { shape, place, drift, margin, lip, .. }) = (&self.near[at], mover);
        let face = near.facet.normal;
        let mut touch = narrow.facet_touch(&near.facet, shape, place, margin + drift.most());
        let separation = touch.separation;
        if !drift.brings_within(&touch, *margin) {
            return Finding::Apart(separation);
        }
        let skims = seam::skims(face, near.touch.separation, *lip, drift);
        let touch_after = |shift| narrow.facet_touch(&near.facet, shape, &moved(place, shift), f32::INFINITY);
        let shift = if skims { Some(Vec3::ZERO) } else { drift.advance(&mut touch, shape.thickness(), touch_after) };
        let Some(shift) = shift else { return Finding::Apart(separation) };

        let cosine = touch.normal.dot(face);
        let along_face = cosine > FACE_COSINE;
        if cosine < -FACE_COSINE || (skims && cosine <= seam::STEEP_COSINE) {
            return Finding::Face(separation);
        }
        let ends = feature_at(near.facet.vertices, touch.points[0], 10.0 * mover.slack);
        if !along_face && self.is_sheltered(&near.facet, ends, &touch, mover.slack) {
            return Finding::Face(separation);
        }
        let mut manifold = narrow.facet_manifold(&near.facet, shape, &moved(place, shift), &touch);
        move_back(&mut manifold, shift);
        let mut floor = Floor::new(touch.normal, touch.points[0], manifold.least_separation());
        if skims && (along_face || (seam::heads_into(touch.normal, face, *lip, drift) && self.is_brink(ends))) {
            seam::level(&mut manifold, face, 1);
            floor = Floor::new(face, near.facet.vertices[0], near.touch.separation);
        }
        self.floors.push(floor);
        self.merger.add(manifold, near.id, near.material);
        Finding::Edge
    }

    /// The triangles that hold both ends of an edge, or a vertex given twice.
    #[inline]
    fn around(&self, ends: [Vec3; 2]) -> impl Iterator<Item = &Near> {
        self.near
            .iter()
            .filter(move |near| near.facet.vertices.contains(&ends[0]) && near.facet.vertices.contains(&ends[1]))
    }

    /// Whether a neighbour rises above the plane of a triangle's contact on an edge or a vertex.
    fn is_sheltered(&self, facet: &Facet, ends: [Vec3; 2], touch: &Touch, slack: f32) -> bool {
        /// In radians.
        const LEAST_RISE: f32 = 1e-3;
        let rises = |vertex: &Vec3| {
            let offset = *vertex - touch.points[0];
            touch.normal.dot(offset) > LEAST_RISE * offset.abs().element_sum() + slack
        };
        self.around(ends)
            .flat_map(|other| &other.facet.vertices)
            .any(|vertex| rises(vertex) && !facet.vertices.contains(vertex))
    }

    /// Whether the surface ends at an edge or a vertex, or falls away there by more than 40°.
    fn is_brink(&self, ends: [Vec3; 2]) -> bool {
        self.around(ends).any(|near| {
            (0..3).filter(|&at| near.edges[at].is_active()).any(|at| {
                let edge = [near.facet.vertices[at], near.facet.vertices[(at + 1) % 3]];
                let goes_on = |other: &Near| other.id != near.id && other.facet.normal.dot(near.facet.normal) > 0.766;
                ends.iter().all(|end| edge.contains(end)) && !self.around(edge).any(goes_on)
            })
        })
    }
}

/// The fraction of the step at which a fast shape's lowest point comes down on a triangle's plane, or 0. If that is
/// short of a valley or a gentle bend that leads onto the triangle, the fraction at which it gets there.
#[inline]
fn landing(facet: &Facet, edges: [EdgeKind; 3], touch: &Touch, mover: &Mover) -> f32 {
    let (travel, gap) = (mover.drift.travel, touch.separation);
    let closing = -travel.dot(facet.normal);
    if !(closing * HORIZON > gap.at_least(mover.lip)) {
        return 0.0;
    }
    let on_plane = gap.at_least(0.0) / closing;
    let (mut enter, mut leave) = (on_plane, HORIZON);
    for at in 0..3 {
        let inward = facet.normal.cross(facet.vertices[(at + 1) % 3] - facet.vertices[at]);
        let inside = inward.dot(touch.points[1] - facet.vertices[at]) - 10.0 * mover.slack * inward.abs().element_sum();
        let speed = inward.dot(travel);
        if inside + speed * on_plane < 0.0 {
            let leads_on = edges[at] == EdgeKind::Concave || (edges[at] == EdgeKind::Flat && gap > -mover.lip);
            enter = enter.at_least(if leads_on && speed > 0.0 { -inside / speed } else { f32::INFINITY });
        } else if speed < 0.0 {
            leave = leave.at_most(-inside / speed);
        }
    }
    if enter <= leave { enter } else { on_plane }
}

#[inline]
fn is_over(&Facet { vertices: [a, b, c], normal }: &Facet, point: Vec3) -> bool {
    let inside = |from: Vec3, to: Vec3| (to - from).cross(point - from).dot(normal) >= 0.0;
    inside(a, b) & inside(b, c) & inside(c, a)
}

/// The ends of the edge that is nearest a point of a triangle, or one vertex twice if the point is there.
fn feature_at(vertices: [Vec3; 3], point: Vec3, slack: f32) -> [Vec3; 2] {
    if let Some(&vertex) = vertices.iter().find(|vertex| vertex.distance_squared(point) <= slack * slack) {
        return [vertex; 2];
    }
    let [a, b, c] = vertices;
    let away = |from: Vec3, to: Vec3| (to - from).cross(point - from).length_squared() / from.distance_squared(to);
    let (ab, bc, ca) = (away(a, b), away(b, c), away(c, a));
    if ab <= bc.at_most(ca) {
        [a, b]
    } else if bc <= ca {
        [b, c]
    } else {
        [c, a]
    }
}

/// The points of the shape that lie over a triangle, with its normal. `lowest_is_over` vouches for the lowest one.
#[inline]
fn face_points(near: &Near, mover: &Mover, lowest_is_over: bool, narrow: &mut NarrowPhase) -> Manifold {
    let shape = mover.shape;
    let mut manifold = Manifold::new(near.facet.normal, [0.0, shape.radius()]);
    if !matches!(shape.core(), Core::Point) {
        manifold = narrow.over_facet(&near.facet, shape, &moved(&mover.place, near.shift), &near.touch);
        if near.shift != Vec3::ZERO {
            move_back(&mut manifold, near.shift);
        }
    }
    if lowest_is_over && manifold.points().is_empty() {
        return near.touch.single_point(shape.radius(), [0.0, shape.radius()]);
    }
    manifold
}

//! What is near a character, and how far it can move among it.
//!
//! Everything here is in the world's axes, measured from where the character starts its move.

use drystone_broadphase::{Activities, ProxyFilter};
use drystone_geom::math::Bounded;
use drystone_geom::{
    Aabb, Convex, ConvexCore, Facet, NarrowPhase, PairCache, Pose, Ray, SupportMap, Transform, Triangle, proximity,
};
use drystone_shapes::query::{Primitive, as_convex, for_each_primitive};
use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::carry::last_move;
use super::proxy::Proxy;
use crate::handle::Handle;
use crate::sim::{Mobility, WorldPose};
use crate::state::State;
use crate::tolerances::{
    FACE_NORMAL_COSINE, GRAZING_ANGLE, MIN_SWEEP_FRACTION, SEAM_COSINE, SKIN_SLACK, SWEEP_SLACK_FRACTION, TOUCH_SKINS,
};

const MAX_ADVANCES: usize = 24;

/// What an obstacle belongs to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ObstacleId {
    pub collider: u32,
    pub body: u32,
    /// As the user sees it, so a pushable character is kinematic.
    pub mobility: Mobility,
    /// Whether it is a part of the vehicle that the character rides, which the solver does not keep out of the character.
    pub is_vehicle: bool,
    /// How far the last step moved its body, where the character starts.
    pub travel: Vec3,
    pub part: u32,
    pub triangle: Option<u32>,
    pub material: Option<u8>,
}

impl ObstacleId {
    /// Whether the solver stops it at the character's shape, so that it may lie within the skin.
    pub fn is_loose(&self) -> bool {
        self.mobility == Mobility::Dynamic && !self.is_vehicle
    }
}

/// Where the character is nearest to an obstacle.
#[derive(Clone, Copy, Debug)]
pub(super) struct ObstacleContact {
    /// Toward the character.
    pub normal: Vec3,
    /// On the obstacle.
    pub point: Vec3,
    pub separation: f32,
    pub source: ObstacleId,
}

pub(super) type ObstacleContacts = SmallVec<[ObstacleContact; 8]>;

enum ObstacleShape {
    /// With its place, and the character's place in its frame when at the start.
    Convex(Convex, Transform, Transform),
    Triangle(Facet, bool),
    /// The half-space under the obstacle's first contact.
    Plane,
}

/// A convex part, a triangle or a plane near the character.
struct Obstacle {
    solid: ObstacleShape,
    /// Where the character's origin must be to touch it.
    bounds: Aabb,
    /// The last contact, with the character at `seen_from`. The piece is convex, so wherever the character goes, it
    /// is at least as far from the piece as from this contact's plane.
    known: ObstacleContact,
    seen_from: Vec3,
    /// Whether `known` was measured, and is not just a plane that the obstacle lies behind.
    exact: bool,
}

/// The memory that moves reuse.
#[derive(Default)]
pub(crate) struct Scratch {
    obstacles: Vec<Obstacle>,
    colliders: Vec<u32>,
    narrow: NarrowPhase,
    /// For each character, from the start of a step until its move.
    pub(super) proxies: Vec<Option<Proxy>>,
}

/// The character's shape.
pub(super) struct CharacterShape<'a> {
    pub convex: &'a Convex,
    /// At the start.
    pub place: Transform,
    pub bounds: Aabb,
}

impl<'a> CharacterShape<'a> {
    pub fn new(convex: &'a Convex, place: Transform) -> Self {
        Self { convex, place, bounds: convex.bounds_at(&place) }
    }

    /// Its farthest point along a direction.
    pub fn support(&self, direction: Vec3) -> Vec3 {
        self.place.point(self.convex.support(self.place.inverse_vector(direction)))
    }

    /// How far it reaches along a unit direction.
    #[inline]
    pub fn extent(&self, direction: Vec3) -> f32 {
        self.place.origin.dot(direction) + self.convex.extent(self.place.inverse_vector(direction))
    }
}

pub(super) struct Surroundings<'a> {
    state: &'a State,
    pub figure: CharacterShape<'a>,
    origin: DVec3,
    filter: ProxyFilter,
    pub skin: f32,
    /// Whether the character is making a move that took place while the obstacles made theirs.
    pub is_carried: bool,
    /// The positions of the character for which the obstacles are complete.
    covered: Aabb,
    scratch: &'a mut Scratch,
}

impl State {
    /// What is around a character at a pose, if it is convex. `shape` stands in for its own.
    pub(super) fn surroundings<'a>(
        &'a self,
        index: usize,
        shape: Option<&'a crate::Shape>,
        pose: WorldPose,
        scratch: &'a mut Scratch,
    ) -> Option<Surroundings<'a>> {
        let character = &self.systems.characters[index];
        let collider = self.sim.collider(character.collider.slot());
        let (convex, within) = as_convex(shape.unwrap_or(&collider.shape))?;
        let place = Transform::from(Pose::new(Vec3::ZERO, pose.rotation) * collider.pose) * within;
        scratch.obstacles.clear();
        Some(Surroundings {
            state: self,
            figure: CharacterShape::new(convex, place),
            origin: pose.position,
            filter: collider.filter,
            skin: character.tuning.skin,
            is_carried: false,
            covered: Aabb::EMPTY,
            scratch,
        })
    }
}

impl Surroundings<'_> {
    pub fn slack(&self) -> f32 {
        SKIN_SLACK * self.skin
    }

    /// Makes sure of having all that the character can touch from these positions.
    #[inline]
    pub fn cover(&mut self, positions: Aabb) {
        if !self.covered.contains(&positions) {
            self.covered = self.covered.union(&positions.grown(self.skin));
            self.gather();
        }
    }

    fn gather(&mut self) {
        let Self { state: State { sim, bodies, .. }, ref figure, origin, ref filter, covered, .. } = *self;
        let Scratch { obstacles, colliders, .. } = &mut *self.scratch;
        let own = figure.bounds.grown(TOUCH_SKINS * self.skin);
        let region = Aabb::new(covered.min + own.min, covered.max + own.max);
        colliders.clear();
        obstacles.clear();
        sim.broad_phase()
            .for_each_overlap(&region.translated_f64(origin), Activities::ALL, |found| colliders.push(found));
        colliders.sort_unstable();
        for &collider in colliders.iter() {
            let params = sim.collider(collider);
            let body = params.filter.owner;
            if params.sensor || !filter.accepts(&params.filter) || sim.are_excluded(filter.owner, body) {
                continue;
            }
            let (pose, is_vehicle) = (sim.collider_pose(collider), sim.is_passenger_of(filter.owner, body));
            let (mobility, travel) = match sim.mobility_of(body) {
                Mobility::Static => (Mobility::Static, Vec3::ZERO),
                _ => (
                    if bodies[body].is_dynamic() { Mobility::Dynamic } else { Mobility::Kinematic },
                    last_move(sim, body, origin).map_or(Vec3::ZERO, |(travel, _)| travel),
                ),
            };
            let place = Pose::new((pose.position - origin).as_vec3(), pose.rotation).into();
            for_each_primitive(&params.shape, &place, &region, |piece, part, place| {
                let mut source =
                    ObstacleId { collider, body, mobility, is_vehicle, travel, part, triangle: None, material: None };
                // A plane that the piece lies under, as a normal and a point.
                let (solid, bounds, normal, point) = match piece {
                    Primitive::Convex(convex) => {
                        let solid = ObstacleShape::Convex(convex.clone(), *place, place.inverse() * figure.place);
                        (solid, convex.bounds_at(place), Vec3::ZERO, Vec3::ZERO)
                    }
                    Primitive::Triangle(triangle) => {
                        (source.triangle, source.material) = (Some(triangle.id), triangle.material);
                        let (normal, moved) = (place.vector(triangle.normal()), triangle.transformed(place));
                        let solid =
                            ObstacleShape::Triangle(Facet { vertices: moved.vertices, normal }, triangle.double_sided);
                        (solid, moved.bounds(), normal, moved.vertices[0])
                    }
                    Primitive::Plane => (ObstacleShape::Plane, region, place.basis.y_axis, place.origin),
                };
                let separation =
                    if normal == Vec3::ZERO { f32::MIN } else { -figure.extent(-normal) - normal.dot(point) };
                let (bounds, known) = (
                    Aabb::new(bounds.min - own.max, bounds.max - own.min),
                    ObstacleContact { normal, point, separation, source },
                );
                if bounds.overlaps(&covered) {
                    obstacles.push(Obstacle { solid, bounds, known, seen_from: Vec3::ZERO, exact: false });
                }
            });
        }
    }

    /// What blocks a straight move, and the part of the move that brings the character to a skin from it. What
    /// `is_passed` blocks nothing.
    pub fn sweep(
        &mut self,
        from: Vec3,
        motion: Vec3,
        is_passed: impl Fn(&ObstacleId) -> bool,
    ) -> Option<(f32, ObstacleContact)> {
        let (mut reach, mut blocker) = (motion.length(), None);
        if !(reach > 0.0) {
            return None;
        }
        let (length, direction, path) = (reach, motion / reach, Aabb::new(from, from).swept(motion));
        let (slack, tolerance) = (self.slack(), SWEEP_SLACK_FRACTION * self.slack());
        self.cover(path);
        let Scratch { obstacles, narrow, .. } = &mut *self.scratch;
        for obstacle in obstacles.iter_mut() {
            let source = &obstacle.known.source;
            if !obstacle.bounds.overlaps(&path) || is_passed(source) {
                continue;
            }
            // An obstacle is seen at the end of its own move. As far as that went the same way, the two kept their
            // distance, so the sweep starts from there. Nor does the skin of a loose one hold the character back.
            let (mut distance, gap) = match self.is_carried {
                true => {
                    let shared = (source.travel - from).dot(direction).at_least(0.0);
                    (shared, if source.is_loose() { 0.0 } else { self.skin })
                }
                false => (0.0, self.skin),
            };
            if distance > reach || obstacle.faces_away(&self.figure, from + direction * distance) {
                continue;
            }
            // Conservative advancement. This is Newton's method on a convex distance, so it never overshoots.
            let deepest = gap - slack;
            for advance in 0..=MAX_ADVANCES {
                let at = from + direction * distance;
                if advance > 0 {
                    obstacle.measure(&self.figure, at, narrow);
                }
                let (room, closing) = (obstacle.least_separation(at) - deepest, -obstacle.known.normal.dot(direction));
                if advance == 0 && room <= 0.0 {
                    continue;
                } else if closing <= GRAZING_ANGLE {
                    break;
                } else if advance > 0 && (room <= tolerance || advance == MAX_ADVANCES) {
                    // With what is left within the tolerance, so that a face comes before its neighbour's edge.
                    let arrival = distance + room.at_least(0.0) / closing;
                    if arrival < reach || blocker.is_none() {
                        (reach, blocker) = (arrival.at_most(length), Some((distance, gap, obstacle.known)));
                    }
                    break;
                }
                distance += room / closing;
                if distance > reach {
                    break;
                }
            }
        }
        blocker.map(|(distance, gap, contact): (f32, f32, ObstacleContact)| {
            let distance = distance - (gap - contact.separation) / -contact.normal.dot(direction);
            (if distance > MIN_SWEEP_FRACTION * tolerance { distance / length } else { 0.0 }, contact)
        })
    }

    /// What the character touches at a position, nearest first.
    pub fn contacts(&mut self, at: Vec3) -> ObstacleContacts {
        self.contacts_within(at, TOUCH_SKINS * self.skin)
    }

    /// What it is closer to than a distance of no more than about the skin, nearest first.
    pub fn contacts_within(&mut self, at: Vec3, distance: f32) -> ObstacleContacts {
        let (here, mut found) = (Aabb::new(at, at), ObstacleContacts::new());
        self.cover(here);
        let Scratch { obstacles, narrow, .. } = &mut *self.scratch;
        for obstacle in obstacles.iter_mut() {
            if obstacle.bounds.overlaps(&here)
                && obstacle.least_separation(at) < distance
                && !obstacle.faces_away(&self.figure, at)
            {
                obstacle.measure(&self.figure, at, narrow);
                if obstacle.known.separation < distance {
                    found.insert(
                        found.partition_point(|other| other.separation <= obstacle.known.separation),
                        obstacle.known,
                    );
                }
            }
        }
        // The edge of the next tile in a floor is near too, with a tilted normal. It lies in the nearer contact's plane.
        let mut real = ObstacleContacts::new();
        for contact in found {
            let hides = |nearer: &ObstacleContact| {
                nearer.normal.dot(contact.normal) > SEAM_COSINE
                    && nearer.normal.dot(contact.point - nearer.point) <= self.slack()
            };
            if !real.iter().any(hides) {
                real.push(contact);
            }
        }
        real
    }

    /// How far a ray goes, if it hits something, and the normal there.
    pub fn probe(&mut self, origin: Vec3, direction: Vec3, maximum_distance: f32) -> Option<(f32, Vec3)> {
        let (mut ray, mut normal) = (Ray { origin, direction, maximum_distance }, None);
        let (path, own) = (Aabb::new(origin, origin).swept(direction * maximum_distance), self.figure.bounds);
        let (low, high) = (path.min - own.min, path.max - own.max);
        self.cover(Aabb::new(low.min(self.covered.min), high.max(self.covered.max)));
        for obstacle in &self.scratch.obstacles {
            let hit = match &obstacle.solid {
                ObstacleShape::Convex(convex, place, _) => {
                    convex.cast_ray(&ray.in_frame(place)).map(|hit| (hit.distance, place.vector(hit.normal)))
                }
                ObstacleShape::Triangle(facet, double_sided) => {
                    let mut triangle = Triangle::new(facet.vertices);
                    triangle.double_sided = *double_sided;
                    triangle.cast_ray(&ray).map(|hit| (hit.distance, hit.normal))
                }
                ObstacleShape::Plane => {
                    let ObstacleContact { normal, point, .. } = obstacle.known;
                    let (height, closing) = (normal.dot(origin - point).at_least(0.0), -normal.dot(direction));
                    (closing > 0.0 && height <= closing * ray.maximum_distance).then_some((height / closing, normal))
                }
            };
            if let Some(hit) = hit {
                (ray.maximum_distance, normal) = (hit.0, Some(hit.1));
            }
        }
        normal.map(|normal| (ray.maximum_distance, normal))
    }
}

impl Obstacle {
    #[inline]
    fn least_separation(&self, at: Vec3) -> f32 {
        self.known.separation + self.known.normal.dot(at - self.seen_from)
    }

    /// Whether it is a one-sided triangle that the middle of the character is behind.
    #[inline]
    fn faces_away(&self, figure: &CharacterShape, at: Vec3) -> bool {
        matches!(&self.solid, ObstacleShape::Triangle(facet, false) if facet.normal.dot(at + figure.bounds.center() - facet.vertices[0]) < 0.0)
    }

    #[inline]
    fn measure(&mut self, figure: &CharacterShape, at: Vec3, narrow: &mut NarrowPhase) {
        if self.exact && at == self.seen_from {
            return;
        }
        let (normal, point, separation) = match &self.solid {
            ObstacleShape::Convex(convex, place, start) => {
                let own = Transform { origin: start.origin + place.inverse_vector(at), ..*start };
                // The quick test of two boxes gives no points.
                let (normal, point, separation) = if matches!(figure.convex.core(), ConvexCore::Box { .. }) {
                    let found = proximity(convex, figure.convex, &own);
                    (found.normal, found.points[0], found.separation)
                } else {
                    let touch =
                        narrow.closest_points(convex, figure.convex, &own, f32::INFINITY, &mut PairCache::default());
                    (touch.normal, touch.points[0] + touch.normal * convex.radius(), touch.separation)
                };
                (place.vector(normal), place.point(point), separation)
            }
            ObstacleShape::Triangle(facet, double_sided) => {
                let own = Transform { origin: figure.place.origin + at, ..figure.place };
                let mut touch = narrow.closest_to_facet(facet, figure.convex, &own, f32::INFINITY);
                // The way out of a one-sided surface is to its front.
                if !double_sided && touch.separation < 0.0 && touch.normal.dot(facet.normal) < 0.0 {
                    touch = NarrowPhase::closest_to_plane(facet, figure.convex, &own);
                }
                // Just beside an edge, rounding would make a level floor slope.
                let normal =
                    if touch.normal.dot(facet.normal) > FACE_NORMAL_COSINE { facet.normal } else { touch.normal };
                (normal, touch.points[0], touch.separation)
            }
            ObstacleShape::Plane => {
                let (normal, separation) = (self.known.normal, self.least_separation(at));
                (normal, at + figure.support(-normal) - normal * separation, separation)
            }
        };
        (self.known, self.seen_from, self.exact) =
            (ObstacleContact { normal, point, separation, ..self.known }, at, true);
    }
}

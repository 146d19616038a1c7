//! Deep overlap, by growing a polyhedron inside the set of differences until it reaches the nearest boundary.

use glam::DVec3;

use super::gjk::{Difference, Plane};
use super::simplex::Simplex;
use super::solid::Solid;

const MAX_VERTICES: usize = 128;

#[derive(Clone, Copy, Debug)]
struct Side {
    corners: [u8; 3],
    normal: DVec3,
    distance: f64,
}

/// The buffers of the search.
#[derive(Clone, Debug, Default)]
pub(crate) struct Polyhedron {
    points: Vec<DVec3>,
    sides: Vec<Side>,
    horizon: Vec<[u8; 2]>,
}

impl Polyhedron {
    /// The plane of least overlap, and whether it is known to be the least. The simplex holds or touches the origin.
    pub fn shallowest<A: Solid, B: Solid>(&mut self, pair: &Difference<A, B>, simplex: &Simplex) -> (Plane, bool) {
        if let Err(normal) = self.start(pair, simplex) {
            return (Plane { normal, gap: -normal.dot(pair.support(normal).point) }, true);
        }
        let mut best = Plane { normal: DVec3::Y, gap: -pair.support(DVec3::Y).point.y };
        while self.points.len() < MAX_VERTICES && self.sides.len() < 4 * MAX_VERTICES {
            let nearer = |least: Side, side: Side| if side.distance < least.distance { side } else { least };
            let Some(Side { normal, distance, .. }) = self.sides.iter().copied().reduce(nearer) else { break };
            let point = pair.support(normal).point;
            if -normal.dot(point) > best.gap {
                best = Plane { normal, gap: -normal.dot(point) };
            }
            if !(-best.gap - distance > 10.0 * pair.tolerance) {
                return (best, true);
            }
            self.grow(point, 1e-3 * pair.tolerance);
        }
        (best, false)
    }

    /// Fills the simplex out to a tetrahedron. If the set has no volume, fails with a direction across it.
    fn start<A: Solid, B: Solid>(&mut self, pair: &Difference<A, B>, simplex: &Simplex) -> Result<(), DVec3> {
        self.points.clear();
        self.points.extend(simplex.vertices().iter().map(|vertex| vertex.point));
        while self.points.len() < 4 {
            let base = self.points[0];
            let across = match self.points[1..] {
                [] => DVec3::Y,
                [end] => (end - base).normalize_or(DVec3::Z).any_orthonormal_vector(),
                [b, c, ..] => (b - base).cross(c - base).normalize_or(DVec3::Y),
            };
            let [ahead, behind] = [across, -across].map(|direction| pair.support(direction).point);
            let (rise, fall) = (across.dot(ahead - base), across.dot(base - behind));
            if !(rise + fall > pair.tolerance) {
                return Err(across);
            }
            self.points.push(if rise >= fall { ahead } else { behind });
        }
        let [a, b, c, d] = [0, 1, 2, 3].map(|at| self.points[at]);
        if (b - a).cross(c - a).dot(d - a) > 0.0 {
            self.points.swap(0, 1);
        }
        self.sides.clear();
        for corners in [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]] {
            self.add_side(corners);
        }
        Ok(())
    }

    fn add_side(&mut self, corners: [u8; 3]) {
        let [a, b, c] = corners.map(|at| self.points[usize::from(at)]);
        // A side with no area is never the nearest, and is never seen.
        let normal = (b - a).cross(c - a).normalize_or_zero();
        let distance = if normal == DVec3::ZERO { f64::INFINITY } else { normal.dot(a) };
        self.sides.push(Side { corners, normal, distance });
    }

    /// Replaces the sides that see a point with a fan to it.
    fn grow(&mut self, point: DVec3, slack: f64) {
        let horizon = &mut self.horizon;
        horizon.clear();
        self.sides.retain(|side| {
            let seen = side.normal.dot(point) - side.distance > slack;
            if seen {
                let [a, b, c] = side.corners;
                for [from, to] in [[a, b], [b, c], [c, a]] {
                    match horizon.iter().position(|&edge| edge == [to, from]) {
                        Some(inner) => drop(horizon.swap_remove(inner)),
                        None => horizon.push([from, to]),
                    }
                }
            }
            !seen
        });
        let apex = self.points.len() as u8;
        self.points.push(point);
        for at in 0..self.horizon.len() {
            let [from, to] = self.horizon[at];
            self.add_side([from, to, apex]);
        }
    }
}

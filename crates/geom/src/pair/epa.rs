//! Penetration depth of two cores that overlap deeply, by the expanding polytope algorithm (EPA).
//!
//! The depth is the distance from the origin to the boundary of the [Minkowski difference](super::gjk). EPA grows a
//! polytope inside the difference, starting from GJK's last simplex. Each iteration takes the face closest to the
//! origin, with normal `n`, and adds the support point along `n`:
//!
//! ```text
//! distance of that face  ≤  depth  ≤  n · support(n)
//! ```
//!
//! It ends when the two bounds agree, or when the polytope is full.

use glam::DVec3;

use super::gjk::{MinkowskiDifference, SupportPlane};
use super::rounded_core::RoundedCore;
use super::simplex::Simplex;
use crate::tolerances::{EPA_CONVERGED, EPA_VISIBLE};

const MAX_VERTICES: usize = 128;

/// A triangle of the polytope, with its outward unit normal and its plane's distance from the origin.
#[derive(Clone, Copy, Debug)]
struct EpaFace {
    corners: [u8; 3],
    normal: DVec3,
    distance: f64,
}

/// The buffers of the search.
#[derive(Clone, Debug, Default)]
pub(crate) struct Epa {
    points: Vec<DVec3>,
    faces: Vec<EpaFace>,
    horizon: Vec<[u8; 2]>,
}

impl Epa {
    /// The plane of least penetration, and whether the search converged. The simplex must hold or touch the origin.
    pub fn least_penetration<A: RoundedCore, B: RoundedCore>(
        &mut self,
        pair: &MinkowskiDifference<A, B>,
        simplex: &Simplex,
    ) -> (SupportPlane, bool) {
        if let Err(normal) = self.start(pair, simplex) {
            return (SupportPlane { normal, gap: -normal.dot(pair.support(normal).point) }, true);
        }
        let mut best = SupportPlane { normal: DVec3::Y, gap: -pair.support(DVec3::Y).point.y };
        while self.points.len() < MAX_VERTICES && self.faces.len() < 4 * MAX_VERTICES {
            let nearer = |least: EpaFace, face: EpaFace| if face.distance < least.distance { face } else { least };
            let Some(EpaFace { normal, distance, .. }) = self.faces.iter().copied().reduce(nearer) else { break };
            let point = pair.support(normal).point;
            if -normal.dot(point) > best.gap {
                best = SupportPlane { normal, gap: -normal.dot(point) };
            }
            if !(-best.gap - distance > EPA_CONVERGED * pair.tolerance) {
                return (best, true);
            }
            self.grow(point, EPA_VISIBLE * pair.tolerance);
        }
        (best, false)
    }

    /// Completes the simplex to a tetrahedron. If the difference has no volume, the error is a direction in which it is
    /// flat.
    fn start<A: RoundedCore, B: RoundedCore>(
        &mut self,
        pair: &MinkowskiDifference<A, B>,
        simplex: &Simplex,
    ) -> Result<(), DVec3> {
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
        self.faces.clear();
        for corners in [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]] {
            self.add_face(corners);
        }
        Ok(())
    }

    fn add_face(&mut self, corners: [u8; 3]) {
        let [a, b, c] = corners.map(|at| self.points[usize::from(at)]);
        // A face with no area must never be the closest, nor be visible from a point.
        let normal = (b - a).cross(c - a).normalize_or_zero();
        let distance = if normal == DVec3::ZERO { f64::INFINITY } else { normal.dot(a) };
        self.faces.push(EpaFace { corners, normal, distance });
    }

    /// Removes the faces that are visible from a point, and joins the horizon that they leave to that point.
    fn grow(&mut self, point: DVec3, slack: f64) {
        let horizon = &mut self.horizon;
        horizon.clear();
        self.faces.retain(|face| {
            let seen = face.normal.dot(point) - face.distance > slack;
            if seen {
                let [a, b, c] = face.corners;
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
            self.add_face([from, to, apex]);
        }
    }
}

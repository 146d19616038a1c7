//! The convex hull of points as triangles, by quickhull (Barber, Dobkin and Huhdanpaa).
//!
//! ```text
//! start with a tetrahedron, and put each outside point in the conflict list of a face that it is above
//! while some face has a conflict list:
//!     eye      the farthest point in that list
//!     horizon  the boundary of the faces that the eye is above
//!     replace those faces by a fan from the horizon to the eye, and hand their points to the fan
//! ```
//!
//! The orientation tests are [exact](super::cloud), so degenerate points cannot break the topology. But an exact hull
//! also keeps every point that rounding has pushed out of a face or an edge. So the hull is built twice. The second
//! pass adds the first one's vertices, sharpest first, and leaves out each that is within the tolerance of the hull so
//! far.

use std::collections::VecDeque;

use glam::DVec3;

use super::cloud::{GridPoint, InitialSimplex, PointCloud, height, to_vector};
use crate::math::Bounded;
use crate::tolerances::MIN_TETRAHEDRON_HEIGHT;

/// Vertices are ranked by sharpness, which is 2π less the sum of the angles around them. Rank 0 is the sharpest, and
/// each further rank is four times blunter.
const RANKS: u8 = 8;

/// A triangle of a closed surface.
#[derive(Clone, Copy)]
pub(super) struct HullTriangle {
    /// Indices into the cloud.
    pub corners: [u32; 3],
    /// The facet across the edge from each corner to the next.
    pub neighbors: [u32; 3],
}

#[derive(Clone, Copy)]
struct ConflictPoint {
    cell: GridPoint,
    index: u32,
    rank: u8,
}

struct QuickhullFace {
    facet: HullTriangle,
    normal: [i64; 3],
    origin: GridPoint,
    /// The conflict list: points above this face. Each point outside the hull is in exactly one list.
    outside: Vec<ConflictPoint>,
    /// The last search that found this face visible.
    seen: u32,
    alive: bool,
}

/// The hull's triangles, or `None` if the cloud has no volume.
pub(super) fn triangulate(cloud: &PointCloud) -> Option<Vec<HullTriangle>> {
    let exact = single_pass(cloud, Simplification::None)?;
    Some(
        Quickhull::run(cloud, ranked_vertices(cloud, &exact), Simplification::Distance(cloud.grid_tolerance()))
            .unwrap_or(exact),
    )
}

/// The triangles after a single pass.
pub(super) fn single_pass(cloud: &PointCloud, slack: Simplification) -> Option<Vec<HullTriangle>> {
    let all = cloud.cells.iter().zip(0..).map(|(&cell, index)| ConflictPoint { cell, index, rank: 0 }).collect();
    Quickhull::run(cloud, all, slack)
}

/// Which points may stay outside. Lengths are in grid units.
#[derive(Clone, Copy)]
pub(super) enum Simplification {
    None,
    /// Those this near to the hull.
    Distance(f64),
    /// Those this near to a face's plane. That is quicker, but beside a sharp edge they can be far from the hull.
    Height(f64),
}

/// The vertices of a hull, each with its rank.
fn ranked_vertices(cloud: &PointCloud, facets: &[HullTriangle]) -> Vec<ConflictPoint> {
    let mut angles = vec![None::<f64>; cloud.cells.len()];
    for facet in facets {
        let points = facet.corners.map(|at| cloud.position(at));
        let area = to_vector(cloud.normal(facet.corners)).length();
        for corner in 0..3 {
            let cosine = (points[(corner + 1) % 3] - points[corner]).dot(points[(corner + 2) % 3] - points[corner]);
            let sum = &mut angles[facet.corners[corner] as usize];
            *sum = Some(sum.unwrap_or(0.0) + libm::atan2(area, cosine));
        }
    }
    let candidate = |(&angle, index): (&Option<f64>, u32)| {
        let deficit = std::f64::consts::TAU - angle?;
        let rank = (0..RANKS - 1).take_while(|rank| deficit * f64::from(4 << (2 * rank)) < 1.0).count() as u8;
        Some(ConflictPoint { cell: cloud.cells[index as usize], index, rank })
    };
    angles.iter().zip(0..).filter_map(candidate).collect()
}

struct Quickhull<'a> {
    cloud: &'a PointCloud<'a>,
    faces: Vec<QuickhullFace>,
    free: Vec<u32>,
    queue: VecDeque<u32>,
    search: u32,
    visible: Vec<u32>,
    /// The edges around the visible faces: both ends, and the face beyond.
    horizon: Vec<[u32; 3]>,
    created: Vec<u32>,
    /// For each vertex on the horizon, the new face whose base starts there.
    starting_at: Vec<u32>,
}

impl<'a> Quickhull<'a> {
    fn run(cloud: &'a PointCloud, candidates: Vec<ConflictPoint>, slack: Simplification) -> Option<Vec<HullTriangle>> {
        let last_rank = candidates.iter().map(|candidate| candidate.rank).max()?;
        let [a, b, c, d] = (0..=last_rank).find_map(|rank| first_tetrahedron(cloud, &candidates, rank))?;
        let mut builder = Self {
            cloud,
            faces: Vec::new(),
            free: Vec::new(),
            queue: VecDeque::new(),
            search: 0,
            visible: Vec::new(),
            horizon: Vec::new(),
            created: Vec::new(),
            starting_at: vec![0; cloud.cells.len()],
        };
        for (corners, neighbors) in
            [([a, b, c], [1, 2, 3]), ([b, a, d], [0, 3, 2]), ([c, b, d], [0, 1, 3]), ([a, c, d], [0, 2, 1])]
        {
            builder.create(HullTriangle { corners, neighbors });
        }
        builder.distribute(candidates);
        for rank in 0..=last_rank {
            builder
                .queue
                .extend((0..).zip(&builder.faces).filter(|(_, face)| !face.outside.is_empty()).map(|(at, _)| at));
            while let Some(face) = builder.queue.pop_front() {
                builder.expand(face, rank, slack);
            }
        }
        Some(builder.finish())
    }

    fn create(&mut self, facet: HullTriangle) -> u32 {
        let (normal, origin) = (self.cloud.normal(facet.corners), self.cloud.cells[facet.corners[0] as usize]);
        let face = QuickhullFace { facet, normal, origin, outside: Vec::new(), seen: 0, alive: true };
        let at = self.free.pop().unwrap_or(self.faces.len() as u32);
        match self.faces.get_mut(at as usize) {
            Some(slot) => *slot = face,
            None => self.faces.push(face),
        }
        self.created.push(at);
        at
    }

    /// Gives each point to a new face that it is above. The others are inside.
    fn distribute(&mut self, candidates: Vec<ConflictPoint>) {
        let mut last = 0;
        for candidate in candidates {
            for at in (last..self.created.len()).chain(0..last) {
                let face = &mut self.faces[self.created[at] as usize];
                if height(face.normal, face.origin, candidate.cell) > 0 {
                    face.outside.push(candidate);
                    last = at;
                    break;
                }
            }
        }
    }

    /// Adds the farthest point above a face, of those that are ranked `rank` or better.
    fn expand(&mut self, at: u32, rank: u8, slack: Simplification) {
        let face = &mut self.faces[at as usize];
        let due = face.outside.iter().enumerate().filter(|(_, candidate)| candidate.rank <= rank);
        let Some((place, _)) = due.max_by_key(|(_, candidate)| height(face.normal, face.origin, candidate.cell)) else {
            return;
        };
        let eye = face.outside.swap_remove(place);
        if let Simplification::Height(least) = slack {
            let normal = to_vector(face.normal);
            let above = normal.dot(self.cloud.position(eye.index) - self.cloud.position(face.facet.corners[0]));
            if above * above < least * least * normal.length_squared() {
                return face.outside.clear();
            }
        }
        self.find_horizon(at, eye.cell);
        if let Simplification::Distance(tolerance) = slack
            && let Some(&near) = self.visible.iter().find(|&&face| self.is_near(face, eye.index, tolerance))
        {
            let mut others = std::mem::take(&mut self.faces[at as usize].outside);
            others.retain(|other| !self.is_near(near, other.index, tolerance));
            self.faces[at as usize].outside = others;
            self.queue.push_back(at);
            return;
        }

        self.created.clear();
        for edge in 0..self.horizon.len() {
            let [from, to, beyond] = self.horizon[edge];
            let new = self.create(HullTriangle { corners: [from, to, eye.index], neighbors: [beyond, 0, 0] });
            self.starting_at[from as usize] = new;
            let beyond = &mut self.faces[beyond as usize].facet;
            if let Some(side) = beyond.corners.iter().position(|&corner| corner == to) {
                beyond.neighbors[side] = new;
            }
        }
        for &new in &self.created {
            let next = self.starting_at[self.faces[new as usize].facet.corners[1] as usize];
            self.faces[new as usize].facet.neighbors[1] = next;
            self.faces[next as usize].facet.neighbors[2] = new;
        }
        for place in 0..self.visible.len() {
            let old = &mut self.faces[self.visible[place] as usize];
            old.alive = false;
            let orphans = std::mem::take(&mut old.outside);
            self.distribute(orphans);
        }
        self.free.extend(&self.visible);
        self.queue.extend(self.created.iter().filter(|&&new| !self.faces[new as usize].outside.is_empty()));
    }

    fn find_horizon(&mut self, start: u32, eye: GridPoint) {
        self.search += 1;
        self.horizon.clear();
        self.visible.clear();
        self.visible.push(start);
        self.faces[start as usize].seen = self.search;
        let mut done = 0;
        while let Some(&at) = self.visible.get(done) {
            done += 1;
            let HullTriangle { corners, neighbors } = self.faces[at as usize].facet;
            for side in 0..3 {
                let beyond = &mut self.faces[neighbors[side] as usize];
                if beyond.seen == self.search {
                    continue;
                }
                if height(beyond.normal, beyond.origin, eye) > 0 {
                    beyond.seen = self.search;
                    self.visible.push(neighbors[side]);
                } else {
                    self.horizon.push([corners[side], corners[(side + 1) % 3], neighbors[side]]);
                }
            }
        }
    }

    fn is_near(&self, face: u32, point: u32, tolerance: f64) -> bool {
        let face = &self.faces[face as usize];
        let (point, normal) = (self.cloud.position(point), to_vector(face.normal));
        let corners = face.facet.corners.map(|at| self.cloud.position(at) - point);
        let above = normal.dot(corners[0]);
        if above * above > tolerance * tolerance * normal.length_squared() {
            return false;
        }
        let edges = [0, 1, 2].map(|side| (corners[side], corners[(side + 1) % 3] - corners[side]));
        let close = |&(from, along): &(DVec3, DVec3)| {
            let fraction = (-from.dot(along) / along.length_squared()).at_least(0.0).at_most(1.0);
            (from + along * fraction).length_squared() <= tolerance * tolerance
        };
        edges.iter().all(|(from, along)| from.cross(*along).dot(normal) >= 0.0) || edges.iter().any(close)
    }

    fn finish(self) -> Vec<HullTriangle> {
        let mut count = 0;
        let mut number = |face: &QuickhullFace| {
            count += u32::from(face.alive);
            count.saturating_sub(1)
        };
        let numbers: Vec<u32> = self.faces.iter().map(&mut number).collect();
        let renumber = |face: &QuickhullFace| HullTriangle {
            neighbors: face.facet.neighbors.map(|at| numbers[at as usize]),
            ..face.facet
        };
        self.faces.iter().filter(|face| face.alive).map(renumber).collect()
    }
}

/// Four points, ranked `rank` or better, of which the last is below the triangle of the others.
fn first_tetrahedron(cloud: &PointCloud, candidates: &[ConflictPoint], rank: u8) -> Option<[u32; 4]> {
    let due: Vec<u32> = candidates.iter().filter(|one| one.rank <= rank).map(|one| one.index).collect();
    if due.len() < 4 {
        return None;
    }
    let simplex = InitialSimplex::of(due.iter().map(|&index| cloud.position(index)));
    let [a, b, c, d] = simplex.corners.map(|at| due[at]);
    let side = height(cloud.normal([a, b, c]), cloud.cells[a as usize], cloud.cells[d as usize]);
    let solid = side != 0 && simplex.height > cloud.grid_tolerance() * MIN_TETRAHEDRON_HEIGHT;
    solid.then_some(if side < 0 { [a, b, c, d] } else { [b, a, c, d] })
}

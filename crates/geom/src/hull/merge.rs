//! Merges a hull's coplanar triangles into convex polygons, and builds the adjacency of vertices, edges and faces.
//!
//! Each polygon grows from a seed triangle, largest first. It takes in a neighbour if that lies in the seed's plane,
//! the outline stays convex, and every vertex keeps at least three edges.

use glam::{DVec3, Vec3};

use super::cloud::{PointCloud, to_vector};
use super::quickhull::HullTriangle;
use super::{Hull, HullEdge, HullPlane};
use crate::Aabb;
use crate::math::Bounded;
use crate::tolerances::{MERGE_COSINE, MERGE_DISTANCE};

const NONE: u32 = u32::MAX;

/// A corner of the polygon that is being grown.
#[derive(Clone, Copy)]
struct PolygonVertex {
    face: u32,
    previous: u32,
    next: u32,
    /// The facet, and its side, along the edge to `next`.
    side: (u32, usize),
}

pub(super) fn polygons(cloud: &PointCloud, facets: &[HullTriangle]) -> Hull {
    let normals: Vec<DVec3> = facets.iter().map(|facet| to_vector(cloud.normal(facet.corners))).collect();
    // Large triangles have the most precise planes, so they are the first seeds.
    let mut order: Vec<(u64, u32)> = normals.iter().map(|normal| !normal.length_squared().to_bits()).zip(0..).collect();
    order.sort_unstable();
    let mut degrees = vec![0_u32; cloud.cells.len()];
    facets.iter().flat_map(|facet| facet.corners).for_each(|corner| degrees[corner as usize] += 1);

    let mut face_of = vec![NONE; facets.len()];
    let mut ring = vec![PolygonVertex { face: NONE, previous: 0, next: 0, side: (0, 0) }; cloud.cells.len()];
    let (mut face_starts, mut sides, mut face_normals) = (vec![0], Vec::new(), Vec::new());
    let (mut open, mut diagonals) = (Vec::new(), Vec::new());
    for (_, seed) in order {
        if face_of[seed as usize] != NONE {
            continue;
        }
        let face = face_normals.len() as u32;
        face_of[seed as usize] = face;
        let corners = facets[seed as usize].corners;
        for side in 0..3 {
            let (previous, next) = (corners[(side + 2) % 3], corners[(side + 1) % 3]);
            ring[corners[side] as usize] = PolygonVertex { face, previous, next, side: (seed, side) };
        }
        let (mut normal, origin) = (normals[seed as usize], cloud.position(corners[0]));
        // Neighbours are tested against the seed's plane. A plane that followed the polygon could creep round a curve.
        let unit = normal.normalize();
        open.extend(corners);
        while let Some(from) = open.pop() {
            let PolygonVertex { previous, next: to, side: (inside, side), .. } = ring[from as usize];
            let beyond = facets[inside as usize].neighbors[side];
            if face_of[beyond as usize] != NONE {
                continue;
            }
            let theirs = facets[beyond as usize].corners;
            let first = theirs.iter().position(|&corner| corner == from).unwrap_or(0);
            let apex = theirs[(first + 1) % 3];
            let turns_left = |corners: [u32; 3]| to_vector(cloud.normal(corners)).dot(unit) > 0.0;
            let fits = ring[apex as usize].face != face
                && degrees[from as usize].min(degrees[to as usize]) > 3
                && unit.dot(cloud.position(apex) - origin).abs() <= MERGE_DISTANCE * cloud.grid_tolerance()
                && unit.dot(normals[beyond as usize].normalize()) > MERGE_COSINE
                && turns_left([previous, from, apex])
                && turns_left([apex, to, ring[to as usize].next]);
            if fits {
                face_of[beyond as usize] = face;
                normal += normals[beyond as usize];
                degrees[from as usize] -= 1;
                degrees[to as usize] -= 1;
                ring[apex as usize] = PolygonVertex { face, previous: from, next: to, side: (beyond, (first + 1) % 3) };
                ring[from as usize] = PolygonVertex { face, previous, next: apex, side: (beyond, first) };
                ring[to as usize].previous = apex;
                open.extend([from, apex]);
                diagonals.extend([[from, to], [to, from]]);
            }
        }
        let mut at = corners[0];
        loop {
            sides.push(ring[at as usize].side);
            at = ring[at as usize].next;
            if at == corners[0] {
                break;
            }
        }
        face_starts.push(sides.len() as u32);
        face_normals.push(normal.normalize().as_vec3());
    }

    let (mut vertices, mut numbers) = (Vec::new(), vec![NONE; cloud.cells.len()]);
    for (index, _) in degrees.iter().enumerate().filter(|&(_, &degree)| degree > 0) {
        numbers[index] = vertices.len() as u32;
        vertices.push(cloud.points[index]);
    }
    diagonals.iter_mut().flatten().for_each(|end| *end = numbers[*end as usize]);
    diagonals.sort_unstable();
    let mut edges = Vec::with_capacity(sides.len() / 2);
    let mut edge_at = vec![[NONE; 3]; facets.len()];
    let (mut face_vertices, mut face_edges) = (Vec::with_capacity(sides.len()), Vec::with_capacity(sides.len()));
    for &(facet, side) in &sides {
        let HullTriangle { corners, neighbors } = facets[facet as usize];
        let (from, to, beyond) = (corners[side], corners[(side + 1) % 3], neighbors[side] as usize);
        if edge_at[facet as usize][side] == NONE {
            let back = facets[beyond].corners.iter().position(|&corner| corner == to).unwrap_or(0);
            edge_at[facet as usize][side] = edges.len() as u32;
            edge_at[beyond][back] = edges.len() as u32;
            let vertices = [from, to].map(|end| numbers[end as usize]);
            edges.push(HullEdge { vertices, faces: [face_of[facet as usize], face_of[beyond]] });
        }
        face_vertices.push(numbers[from as usize]);
        face_edges.push(edge_at[facet as usize][side]);
    }

    let (normals, tolerance) = (face_normals, cloud.tolerance as f32);
    Polygons { vertices, normals, edges, face_starts, face_vertices, face_edges, diagonals, tolerance }.hull()
}

/// The fields of a [`Hull`] that the rest follow from.
pub(super) struct Polygons {
    pub vertices: Vec<Vec3>,
    /// Of each face.
    pub normals: Vec<Vec3>,
    pub edges: Vec<HullEdge>,
    pub face_starts: Vec<u32>,
    pub face_vertices: Vec<u32>,
    pub face_edges: Vec<u32>,
    pub diagonals: Vec<[u32; 2]>,
    pub tolerance: f32,
}

impl Polygons {
    pub fn hull(self) -> Hull {
        let Self { vertices, normals, edges, face_starts, face_vertices, face_edges, diagonals, tolerance } = self;
        let mut hull = Hull {
            bounds: Aabb::from_points(vertices.iter().copied()),
            vertices,
            planes: Vec::new(),
            edges,
            face_starts,
            face_vertices,
            face_edges,
            vertex_starts: Vec::new(),
            vertex_neighbors: Vec::new(),
            vertex_faces: Vec::new(),
            vertex_edges: Vec::new(),
            diagonals,
            extremes: [0; 6],
            centroid: Vec3::ZERO,
            tolerance,
        };
        link_vertices(&mut hull);
        let plane = |(face, normal): (usize, Vec3)| {
            let heights = hull.face_vertices(face).iter().map(|&at| hull.vertices[at as usize].dot(normal));
            HullPlane { normal, offset: heights.fold(f32::NEG_INFINITY, Bounded::at_least) }
        };
        hull.planes = normals.into_iter().enumerate().map(plane).collect();
        hull.extremes = [Vec3::NEG_X, Vec3::X, Vec3::NEG_Y, Vec3::Y, Vec3::NEG_Z, Vec3::Z]
            .map(|axis| hull.farthest_of(0..hull.vertices.len() as u32, axis, 0) as u32);
        hull.centroid = hull.moments().center.as_vec3();
        hull
    }
}

fn link_vertices(hull: &mut Hull) {
    let mut starts = vec![0_u32; hull.vertices.len() + 1];
    hull.edges.iter().flat_map(|edge| edge.vertices).for_each(|end| starts[end as usize + 1] += 1);
    for vertex in 0..hull.vertices.len() {
        starts[vertex + 1] += starts[vertex];
    }
    hull.vertex_starts = starts.clone();
    let blank = || vec![0; 2 * hull.edges.len()];
    (hull.vertex_neighbors, hull.vertex_faces, hull.vertex_edges) = (blank(), blank(), blank());
    for (edge, index) in hull.edges.iter().zip(0..) {
        for end in 0..2 {
            let slot = &mut starts[edge.vertices[end] as usize];
            hull.vertex_neighbors[*slot as usize] = edge.vertices[1 - end];
            hull.vertex_faces[*slot as usize] = edge.faces[end];
            hull.vertex_edges[*slot as usize] = index;
            *slot += 1;
        }
    }
}

//! Convex polyhedra with polygon faces.

mod cloud;
mod cook;
mod merge;
mod quickhull;
mod validate;

use glam::Vec3;

use crate::mass::Moments;
use crate::math::Bounded;
use crate::tolerances::{HULL_FACE_ERROR, MIN_SHRINK};
use crate::{Aabb, MassProperties};

/// Up to this many vertices, testing them all is quicker than walking along edges.
const SCAN_LIMIT: usize = 32;

/// Why points do not make a hull, or what is wrong with one.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum HullError {
    /// Fewer than three points were given.
    #[error("a hull needs at least 3 points, but has {0}")]
    TooFewPoints(usize),
    /// A point has a coordinate that is NaN or infinite.
    #[error("point {index} is not finite: {point}")]
    NotFinite {
        /// Its place in the list.
        index: usize,
        /// Its value.
        point: Vec3,
    },
    /// A point has a coordinate beyond 10⁹ m.
    #[error("point {index} is {point}, but coordinates must be within 1e9")]
    TooFar {
        /// Its place in the list.
        index: usize,
        /// Its value.
        point: Vec3,
    },
    /// The points are all within a micrometre of each other, or flat and far closer than their coordinates can resolve.
    #[error("a hull needs 3 distinct points, but these span only {0:e} m")]
    Coincident(f32),
    /// The points lie on one line.
    #[error("a hull needs 3 points that are not on one line, but these all are")]
    Collinear,
    /// [`Hull::validate`] found this fault.
    #[error("the hull is damaged: {0}")]
    Invalid(String),
}

/// The plane of a hull's face: the points `p` with `normal.dot(p) == offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HullPlane {
    /// Of unit length, pointing out.
    pub normal: Vec3,
    /// The plane's distance from the origin along the normal, in metres.
    pub offset: f32,
}

impl HullPlane {
    /// How far a point is outside the plane; negative inside.
    #[inline]
    pub fn distance(&self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.offset
    }
}

/// An edge of a hull. Each is listed once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HullEdge {
    /// Its two ends.
    pub vertices: [u32; 2],
    /// The face that runs from the first end to the second, then the face that runs back.
    pub faces: [u32; 2],
}

/// The convex hull of a set of points, in the frame that they were given in.
///
/// Triangles that lie in one plane are merged into convex polygons, and points that add less than
/// [`tolerance`](Self::tolerance) are left out.
///
/// ```
/// use drystone_geom::{Hull, glam::Vec3};
///
/// let corners: Vec<Vec3> = (0..8).map(|i| Vec3::new((i & 1) as f32, (i >> 1 & 1) as f32, (i >> 2) as f32)).collect();
/// let cube = Hull::new(&corners)?;
/// assert_eq!((cube.vertices().len(), cube.edges().len(), cube.face_count()), (8, 12, 6));
/// # Ok::<(), drystone_geom::HullError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Hull {
    vertices: Vec<Vec3>,
    planes: Vec<HullPlane>,
    edges: Vec<HullEdge>,
    /// Face `f` owns `face_starts[f]..face_starts[f + 1]` of the two lists below.
    face_starts: Vec<u32>,
    face_vertices: Vec<u32>,
    face_edges: Vec<u32>,
    /// Vertex `v` owns `vertex_starts[v]..vertex_starts[v + 1]` of the three lists below.
    vertex_starts: Vec<u32>,
    vertex_neighbors: Vec<u32>,
    vertex_faces: Vec<u32>,
    vertex_edges: Vec<u32>,
    /// The diagonals of the faces: the edges that were removed when triangles were merged. Each is listed from both
    /// ends, and the list is sorted.
    diagonals: Vec<[u32; 2]>,
    /// The farthest vertices along -x, +x, -y and so on, where walks start.
    extremes: [u32; 6],
    bounds: Aabb,
    centroid: Vec3,
    tolerance: f32,
}

impl Hull {
    /// Builds the hull of any number of points, in time n log n.
    ///
    /// Points in one plane give a plate, a thousandth of their extent thick and normally at most a millimetre.
    pub fn new(points: &[Vec3]) -> Result<Self, HullError> {
        let cloud = cloud::PointCloud::new(points)?;
        let triangles = quickhull::triangulate(&cloud).ok_or(HullError::Collinear)?;
        Ok(merge::polygons(&cloud, &triangles))
    }

    /// A hull with few vertices, which the points lie at most a distance outside of.
    pub(crate) fn simplified(points: &[Vec3], distance: f32) -> Result<Self, HullError> {
        let cloud = cloud::PointCloud::new(points)?;
        let slack = quickhull::Simplification::Distance(f64::from(distance) * cloud.cells_per_metre);
        let facets = quickhull::single_pass(&cloud, slack).ok_or(HullError::Collinear)?;
        let mut kept: Vec<u32> = facets.iter().flat_map(|facet| facet.corners).collect();
        kept.sort_unstable();
        kept.dedup();
        Self::new(&kept.iter().map(|&index| cloud.points[index as usize]).collect::<Vec<_>>())
    }

    /// About the volume and the area of the points' hull, without detail below a height. Zero if they have none.
    pub(crate) fn rough_size(points: &[Vec3], height: f32) -> (f64, f64) {
        let Ok(cloud) = cloud::PointCloud::new(points) else { return (0.0, 0.0) };
        let facets = quickhull::single_pass(
            &cloud,
            quickhull::Simplification::Height(f64::from(height) * cloud.cells_per_metre),
        );
        let (volume, area) = facets.iter().flatten().fold((0.0, 0.0), |(volume, area), facet| {
            let normal = cloud::to_vector(cloud.normal(facet.corners));
            (volume + normal.dot(cloud.position(facet.corners[0])) / 6.0, area + normal.length() / 2.0)
        });
        let square = cloud.cells_per_metre * cloud.cells_per_metre;
        (volume / (square * cloud.cells_per_metre), area / square)
    }

    /// The corners.
    #[inline]
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// The plane of each face.
    #[inline]
    pub fn planes(&self) -> &[HullPlane] {
        &self.planes
    }

    /// The edges.
    #[inline]
    pub fn edges(&self) -> &[HullEdge] {
        &self.edges
    }

    /// The number of faces.
    #[inline]
    pub fn face_count(&self) -> usize {
        self.planes.len()
    }

    /// The vertices of a face, counter-clockwise from outside.
    #[inline]
    pub fn face_vertices(&self, face: usize) -> &[u32] {
        &self.face_vertices[span(&self.face_starts, face)]
    }

    /// The edges of a face. Edge `i` joins the face's vertex `i` to the next.
    #[inline]
    pub fn face_edges(&self, face: usize) -> &[u32] {
        &self.face_edges[span(&self.face_starts, face)]
    }

    /// The vertices that share an edge with a vertex.
    #[inline]
    pub fn vertex_neighbors(&self, vertex: usize) -> &[u32] {
        &self.vertex_neighbors[span(&self.vertex_starts, vertex)]
    }

    /// The edges that meet at a vertex, in the order of its neighbours.
    #[inline]
    pub fn vertex_edges(&self, vertex: usize) -> &[u32] {
        &self.vertex_edges[span(&self.vertex_starts, vertex)]
    }

    /// The faces that meet at a vertex.
    #[inline]
    pub fn vertex_faces(&self, vertex: usize) -> &[u32] {
        &self.vertex_faces[span(&self.vertex_starts, vertex)]
    }

    /// The faces cut into triangles, as vertex indices, counter-clockwise from outside.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> + '_ {
        (0..self.face_count()).flat_map(|face| {
            let corners = self.face_vertices(face);
            corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]])
        })
    }

    /// The box around the vertices.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The centre of the volume, which is always inside.
    #[inline]
    pub fn centroid(&self) -> Vec3 {
        self.centroid
    }

    /// How far outside the hull a point that it was built from may lie, in metres: two millionths of its extent, or
    /// the rounding error of its coordinates if that is more.
    #[inline]
    pub fn tolerance(&self) -> f32 {
        self.tolerance
    }

    /// The index of a vertex that is farthest along a direction.
    #[inline]
    pub fn support_vertex(&self, direction: Vec3) -> usize {
        if self.vertices.len() <= SCAN_LIMIT {
            return self.farthest_of(0..self.vertices.len() as u32, direction, 0);
        }
        let start = self.farthest_of(self.extremes.into_iter(), direction, self.extremes[0] as usize);
        self.support_vertex_from(direction, start)
    }

    /// As [`support_vertex`](Self::support_vertex), walking uphill from a vertex that is thought to be near.
    pub fn support_vertex_from(&self, direction: Vec3, mut vertex: usize) -> usize {
        loop {
            let mut next = self.farthest_of(self.vertex_neighbors(vertex).iter().copied(), direction, vertex);
            if next == vertex {
                // A merged face is not quite flat. So a nearly straight corner can be higher than both its neighbours
                // while another vertex of the face is higher still.
                let own = &self.diagonals[self.diagonals.partition_point(|ends| (ends[0] as usize) < vertex)..];
                let across = own.iter().take_while(|ends| ends[0] as usize == vertex).map(|ends| ends[1]);
                next = self.farthest_of(across, direction, vertex);
            }
            if next == vertex {
                return vertex;
            }
            vertex = next;
        }
    }

    #[inline]
    fn farthest_of(&self, candidates: impl Iterator<Item = u32>, direction: Vec3, mut best: usize) -> usize {
        // Heights are measured from the hull itself. From a distant origin, neighbours would round to the same height
        // and end the hill climbing too soon.
        let height_of = |vertex: usize| (self.vertices[vertex] - self.bounds.min).dot(direction);
        let mut height = height_of(best);
        for candidate in candidates {
            let theirs = height_of(candidate as usize);
            if theirs > height {
                (best, height) = (candidate as usize, theirs);
            }
        }
        best
    }

    /// Mass, centre and inertia at a density of 1 kg/m³.
    pub fn mass_properties(&self) -> MassProperties {
        self.moments().into()
    }

    #[doc(hidden)]
    pub fn moments(&self) -> Moments {
        Moments::of_triangles(self.triangles().map(|corners| corners.map(|at| self.vertices[at as usize])))
    }

    /// The radius of the largest ball about the centroid that fits inside.
    pub fn inner_radius(&self) -> f32 {
        self.planes.iter().fold(f32::INFINITY, |least, plane| least.at_most(-plane.distance(self.centroid)))
    }

    /// The hull with every face moved in by a distance, which must be less than the
    /// [`inner_radius`](Self::inner_radius). There is none if what is left is too thin to be worked out.
    pub fn shrunk(&self, distance: f32) -> Option<Self> {
        // By polar duality about the centroid: a plane `n · x = d` maps to the point `n / d`, and each face of the hull
        // of those points maps back to a vertex of the intersection of the half-spaces.
        let inner = self.inner_radius() - distance;
        if !(inner > 0.0 && distance >= 0.0) {
            return None;
        }
        // A distance within the faces' own error is ignored. At a sharp edge, that error would move vertices far along
        // the faces.
        if distance <= HULL_FACE_ERROR * self.tolerance {
            return Some(self.clone());
        }
        let dual = |plane: &HullPlane| plane.normal * (inner / (-plane.distance(self.centroid) - distance));
        let duals = Self::new(&self.planes.iter().map(dual).collect::<Vec<_>>()).ok()?;
        let corner = |plane: &HullPlane| self.centroid + plane.normal * (inner / plane.offset);
        let corners: Vec<Vec3> = duals.planes.iter().map(corner).collect();
        let room = self.bounds.grown(self.tolerance);
        // The duals of a thin plate's rim are so near the middle that their hull can leave some out.
        let fits =
            |shrunk: &Self| room.contains(&shrunk.bounds) && self.clearance_around(shrunk) >= MIN_SHRINK * distance;
        Self::new(&corners).ok().filter(fits)
    }

    /// The least distance from one of the faces to a hull inside.
    pub(crate) fn clearance_around(&self, inner: &Self) -> f32 {
        let depth = |plane: &HullPlane| -plane.distance(inner.vertices[inner.support_vertex(plane.normal)]);
        self.planes.iter().map(depth).fold(f32::INFINITY, Bounded::at_most)
    }
}

#[inline]
fn span(starts: &[u32], index: usize) -> std::ops::Range<usize> {
    starts[index] as usize..starts[index + 1] as usize
}

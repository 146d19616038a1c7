//! Groups of a hull's faces that are so nearly coplanar that they make contact as one face.
//!
//! A manifold is clipped from one face of each shape, and is then reused while the pair moves a little. If that face
//! were one facet of a slight bulge, a tilt of microradians would bring down points that the manifold does not hold. So
//! each such group is replaced by its outline, in the supporting plane of its mean normal.
//!
//! A group grows by flood fill from the largest face that is still free, which is its seed.

use glam::{Vec2, Vec3};

use crate::math::Bounded;
use crate::tolerances::{COPLANAR_COSINE, COPLANAR_DEPTH_PER_RADIUS, COPLANAR_DEPTH_PER_THICKNESS};
use crate::{Hull, HullPlane};

/// An index past the end of any list of merged faces.
const UNMERGED: u32 = u32::MAX;

/// A convex polygon that stands for two or more faces.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MergedFace {
    pub plane: HullPlane,
    /// The hull's vertices on the outline, counter-clockwise from outside.
    pub ids: Vec<u32>,
    /// Their positions, projected onto the plane.
    pub corners: Vec<Vec3>,
}

/// All the merged faces of a hull.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct MergedFaces {
    list: Vec<MergedFace>,
    /// For each face, its index in the list, or [`UNMERGED`]. Empty if no faces are merged.
    of_face: Vec<u32>,
}

impl MergedFaces {
    pub fn new(hull: &Hull, thickness: f32) -> Self {
        let depth = (COPLANAR_DEPTH_PER_RADIUS * 0.5 * hull.bounds().size().max_element())
            .at_most(COPLANAR_DEPTH_PER_THICKNESS * thickness);
        let areas: Vec<f32> = (0..hull.face_count()).map(|face| area(hull, face)).collect();
        let mut seeds: Vec<usize> = (0..hull.face_count()).collect();
        seeds.sort_by(|&a, &b| areas[b].total_cmp(&areas[a]));

        let (mut merged_faces, mut taken, mut group) = (Self::default(), vec![false; hull.face_count()], Vec::new());
        for seed in seeds {
            if std::mem::replace(&mut taken[seed], true) {
                continue;
            }
            // Measured from the seed, since a plane that followed the group could creep round a curve.
            let plane = hull.planes()[seed];
            let fits = |face: usize| {
                let is_near = |&vertex: &u32| plane.distance(hull.vertices()[vertex as usize]) >= -depth;
                hull.planes()[face].normal.dot(plane.normal) > COPLANAR_COSINE
                    && hull.face_vertices(face).iter().all(is_near)
            };
            group.clear();
            group.push(seed);
            let mut next = 0;
            while let Some(&face) = group.get(next) {
                for beyond in hull.face_edges(face).iter().flat_map(|&edge| hull.edges()[edge as usize].faces) {
                    if !taken[beyond as usize] && fits(beyond as usize) {
                        taken[beyond as usize] = true;
                        group.push(beyond as usize);
                    }
                }
                next += 1;
            }
            if group.len() > 1
                && let Some(merged) = MergedFace::new(hull, &group, &areas)
            {
                merged_faces.of_face.resize(hull.face_count(), UNMERGED);
                group.iter().for_each(|&face| merged_faces.of_face[face] = merged_faces.list.len() as u32);
                merged_faces.list.push(merged);
            }
        }
        merged_faces
    }

    /// The merged face that a face is part of, if any.
    #[inline(always)]
    pub fn of(&self, face: usize) -> Option<&MergedFace> {
        self.list.get(*self.of_face.get(face)? as usize)
    }
}

impl MergedFace {
    fn new(hull: &Hull, faces: &[usize], areas: &[f32]) -> Option<Self> {
        let normal =
            faces.iter().map(|&face| hull.planes()[face].normal * areas[face]).sum::<Vec3>().try_normalize()?;
        let mut members: Vec<u32> = faces.iter().flat_map(|&face| hull.face_vertices(face)).copied().collect();
        members.sort_unstable();
        members.dedup();

        let vertex = |id: u32| hull.vertices()[id as usize];
        let offset = members.iter().fold(f32::NEG_INFINITY, |top, &id| top.at_least(normal.dot(vertex(id))));
        let (plane, first) = (HullPlane { normal, offset }, normal.any_orthonormal_vector());
        let in_plane = |&id: &u32| {
            let offset = vertex(id) - hull.centroid();
            (Vec2::new(first.dot(offset), normal.cross(first).dot(offset)), id)
        };
        let ids = outline(members.iter().map(in_plane).collect());
        let corners = ids.iter().map(|&id| vertex(id) - normal * plane.distance(vertex(id))).collect();
        (ids.len() > 2).then_some(Self { plane, ids, corners })
    }
}

fn area(hull: &Hull, face: usize) -> f32 {
    let corners = hull.face_vertices(face);
    let spoke = |id: u32| hull.vertices()[id as usize] - hull.vertices()[corners[0] as usize];
    0.5 * corners[1..].windows(2).map(|pair| spoke(pair[0]).cross(spoke(pair[1])).length()).sum::<f32>()
}

/// The ids of the points on their 2D convex hull, counter-clockwise, by Andrew's monotone chain.
fn outline(mut points: Vec<(Vec2, u32)>) -> Vec<u32> {
    points.sort_by(|(a, _), (b, _)| (a.x + 0.0).total_cmp(&(b.x + 0.0)).then(a.y.total_cmp(&b.y)));
    let mut ids = Vec::new();
    for _ in 0..2 {
        let mut chain: Vec<(Vec2, u32)> = Vec::new();
        for &(point, id) in &points {
            while let [.., (a, _), (b, _)] = chain[..]
                && (b - a).perp_dot(point - b) <= 0.0
            {
                chain.pop();
            }
            chain.push((point, id));
        }
        chain.pop();
        ids.extend(chain.iter().map(|&(_, id)| id));
        points.reverse();
    }
    ids
}

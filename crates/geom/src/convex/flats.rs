//! Groups of a hull's faces that lie so nearly in one plane that they make contact as one face.
//!
//! A manifold is clipped from one face of each shape and then reused while the pair moves a little. If that face were
//! one facet of a slight bulge, a tilt of microradians would bring down points that the manifold does not hold. So
//! each such group is replaced by its outline, in the supporting plane of its mean normal.

use glam::{Vec2, Vec3};

use crate::math::Bounded;
use crate::{Hull, HullPlane};

/// The faces of a flat are within 0.8° of its largest, so that a finely cut ball stays round.
const LEAST_COSINE: f32 = 0.9999;

/// Their vertices are within the lesser of these fractions of the hull's radius and thickness of that face's plane.
const DEPTH_PER_RADIUS: f32 = 2e-3;
const DEPTH_PER_THICKNESS: f32 = 0.02;

/// A convex polygon that stands for two or more faces.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Flat {
    pub plane: HullPlane,
    /// The hull's vertices on the outline, counter-clockwise from outside.
    pub names: Vec<u32>,
    /// The same, raised into the plane.
    pub corners: Vec<Vec3>,
}

/// All the flats of a hull.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Flats {
    list: Vec<Flat>,
    /// For each face, an index that is past the list if the face stands alone. Empty if they all do.
    of_face: Vec<u32>,
}

impl Flats {
    pub fn new(hull: &Hull, thickness: f32) -> Self {
        let depth =
            (DEPTH_PER_RADIUS * 0.5 * hull.bounds().size().max_element()).at_most(DEPTH_PER_THICKNESS * thickness);
        let areas: Vec<f32> = (0..hull.face_count()).map(|face| area(hull, face)).collect();
        let mut seeds: Vec<usize> = (0..hull.face_count()).collect();
        seeds.sort_by(|&a, &b| areas[b].total_cmp(&areas[a]));

        let (mut flats, mut taken, mut group) = (Self::default(), vec![false; hull.face_count()], Vec::new());
        for seed in seeds {
            if std::mem::replace(&mut taken[seed], true) {
                continue;
            }
            // Measured from the seed, since a plane that followed the group could creep round a curve.
            let plane = hull.planes()[seed];
            let fits = |face: usize| {
                let is_near = |&vertex: &u32| plane.distance(hull.vertices()[vertex as usize]) >= -depth;
                hull.planes()[face].normal.dot(plane.normal) > LEAST_COSINE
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
                && let Some(flat) = Flat::new(hull, &group, &areas)
            {
                flats.of_face.resize(hull.face_count(), u32::MAX);
                group.iter().for_each(|&face| flats.of_face[face] = flats.list.len() as u32);
                flats.list.push(flat);
            }
        }
        flats
    }

    /// The flat that a face is part of.
    #[inline(always)]
    pub fn of(&self, face: usize) -> Option<&Flat> {
        self.list.get(*self.of_face.get(face)? as usize)
    }
}

impl Flat {
    fn new(hull: &Hull, faces: &[usize], areas: &[f32]) -> Option<Self> {
        let normal =
            faces.iter().map(|&face| hull.planes()[face].normal * areas[face]).sum::<Vec3>().try_normalize()?;
        let mut members: Vec<u32> = faces.iter().flat_map(|&face| hull.face_vertices(face)).copied().collect();
        members.sort_unstable();
        members.dedup();

        let vertex = |name: u32| hull.vertices()[name as usize];
        let offset = members.iter().fold(f32::NEG_INFINITY, |top, &name| top.at_least(normal.dot(vertex(name))));
        let (plane, first) = (HullPlane { normal, offset }, normal.any_orthonormal_vector());
        let in_plane = |&name: &u32| {
            let offset = vertex(name) - hull.centroid();
            (Vec2::new(first.dot(offset), normal.cross(first).dot(offset)), name)
        };
        let names = outline(members.iter().map(in_plane).collect());
        let corners = names.iter().map(|&name| vertex(name) - normal * plane.distance(vertex(name))).collect();
        (names.len() > 2).then_some(Self { plane, names, corners })
    }
}

fn area(hull: &Hull, face: usize) -> f32 {
    let corners = hull.face_vertices(face);
    let spoke = |name: u32| hull.vertices()[name as usize] - hull.vertices()[corners[0] as usize];
    0.5 * corners[1..].windows(2).map(|pair| spoke(pair[0]).cross(spoke(pair[1])).length()).sum::<f32>()
}

/// The names of the points on their convex hull, counter-clockwise, by Andrew's monotone chain.
fn outline(mut points: Vec<(Vec2, u32)>) -> Vec<u32> {
    points.sort_by(|a, b| (a.0.x + 0.0).total_cmp(&(b.0.x + 0.0)).then(a.0.y.total_cmp(&b.0.y)));
    let mut names = Vec::new();
    for _ in 0..2 {
        let mut chain: Vec<(Vec2, u32)> = Vec::new();
        for &point in &points {
            while let [.., (a, _), (b, _)] = chain[..]
                && (b - a).perp_dot(point.0 - b) <= 0.0
            {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        names.extend(chain.iter().map(|point| point.1));
        points.reverse();
    }
    names
}

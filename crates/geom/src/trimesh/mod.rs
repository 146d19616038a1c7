//! Triangle meshes.

mod cook;
mod pack;
mod query;
mod topology;
mod weld;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use crate::bvh::lanes::set_lanes;
use crate::bvh::{BvhItem, ensure};
use crate::math::Bounded;
use crate::tolerances::{COORDINATE_LIMIT, MIN_DOUBLE_AREA, SLIVER_RATIO};
use crate::{Aabb, Bvh, InvalidStructure, Triangle};
use pack::{PACK, TrianglePack};
use topology::WeldedTriangle;

/// Why a [`TriMesh`] cannot be built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// No triangles were given.
    #[error("a mesh needs at least one triangle")]
    NoTriangles,
    /// None of the triangles has an area.
    #[error("all {count} triangles are degenerate: none has an area")]
    AllDegenerate {
        /// How many were given.
        count: usize,
    },
    /// There are more than [`TriMesh::MAX_TRIANGLES`] triangles, or three times as many vertices.
    #[error("{triangles} triangles and {vertices} vertices are too many: the limits are {} and {}",
        TriMesh::MAX_TRIANGLES, 3 * TriMesh::MAX_TRIANGLES)]
    TooLarge {
        /// How many triangles were given.
        triangles: usize,
        /// How many vertices were given.
        vertices: usize,
    },
    /// A triangle names a vertex that does not exist.
    #[error("triangle {triangle} has the index {index}, but there are only {vertex_count} vertices")]
    IndexOutOfRange {
        /// The triangle's place in the list.
        triangle: usize,
        /// The index that it has.
        index: u32,
        /// How many vertices were given.
        vertex_count: usize,
    },
    /// A coordinate is not finite, or beyond 10⁹ m.
    #[error("vertex {vertex} is {position}, but coordinates must be finite and within {COORDINATE_LIMIT:e}")]
    BadVertex {
        /// The vertex's place in the list.
        vertex: usize,
        /// Its value.
        position: Vec3,
    },
    /// There is not one material index for each triangle that was given.
    #[error("{given} material indices were given, but there are {needed} triangles")]
    MaterialCount {
        /// How many indices were given.
        given: usize,
        /// How many triangles the mesh was made from.
        needed: usize,
    },
}

/// A surface of triangles, with no inside.
///
/// Vertices within 10 µm (less for a mesh under 5 m) are welded. Degenerate and repeated triangles are left out; the
/// others keep their index as [`Triangle::id`]. A large mesh takes about 46 bytes a triangle.
///
/// ```
/// use drystone_geom::glam::Vec3;
/// use drystone_geom::{Ray, TriMesh};
///
/// let mesh = TriMesh::new(&[Vec3::ZERO, Vec3::Z, Vec3::X], &[[0, 1, 2]], false)?;
/// let ray = Ray::new([0.2, 3.0, 0.2], [0.0, -1.0, 0.0], 10.0).unwrap();
/// assert_eq!(mesh.cast_ray(&ray).unwrap().distance, 3.0);
/// # Ok::<(), drystone_geom::MeshError>(())
/// ```
#[derive(Clone, Debug)]
pub struct TriMesh {
    /// Its items are the packs.
    tree: Bvh,
    /// Only the last has spare lanes.
    packs: Vec<TrianglePack>,
    triangle_count: usize,
    degenerate_count: usize,
    duplicate_count: usize,
    double_sided: bool,
    /// By [`Triangle::id`], so welding and reordering do not disturb them. Empty if the mesh has no materials.
    materials: Arc<[Option<u8>]>,
}

impl TriMesh {
    /// The most triangles that can be given.
    pub const MAX_TRIANGLES: usize = pack::ID_LIMIT;

    /// Builds a mesh in n log n. A triangle is solid from where it is seen counter-clockwise, or from both sides.
    pub fn new(vertices: &[Vec3], triangles: &[[u32; 3]], double_sided: bool) -> Result<Self, MeshError> {
        check(vertices, triangles)?;
        let mut faces = faces_with_area(vertices, triangles);
        let count_with_area = faces.len();
        if count_with_area == 0 {
            return Err(MeshError::AllDegenerate { count: triangles.len() });
        }
        topology::drop_duplicates(&mut faces, vertices.len(), double_sided);
        let edges = topology::edge_kinds(&faces, vertices, double_sided);
        let triangle = |index: u32| Triangle {
            edges: edges[index as usize],
            id: faces[index as usize].id,
            ..Triangle::new(faces[index as usize].corners.map(|corner| vertices[corner as usize]))
        };

        let mut items: Vec<_> = (0..faces.len() as u32).map(|at| BvhItem::new(at, triangle(at).bounds())).collect();
        let (mut tree, mut packs) = (Bvh::default(), Vec::with_capacity(faces.len().div_ceil(PACK)));
        tree.rebuild_in_groups(&mut items, PACK, &mut |group| {
            packs.push(TrianglePack::new(|lane| triangle(group[lane.min(group.len() - 1)].id)));
            packs.len() as u32 - 1
        });
        let (degenerate_count, duplicate_count) = (triangles.len() - count_with_area, count_with_area - faces.len());
        let (triangle_count, materials) = (faces.len(), Arc::default());
        Ok(Self { tree, packs, triangle_count, degenerate_count, duplicate_count, double_sided, materials })
    }

    /// The mesh with a material index, or none, for each triangle that it was made from, kept or not.
    pub fn with_materials(self, materials: impl Into<Arc<[Option<u8>]>>) -> Result<Self, MeshError> {
        let (materials, needed) =
            (materials.into(), self.triangle_count + self.degenerate_count + self.duplicate_count);
        if materials.len() != needed {
            return Err(MeshError::MaterialCount { given: materials.len(), needed });
        }
        Ok(Self { materials, ..self })
    }

    /// The material index of the triangle with this [`id`](Triangle::id), if it exists and has one.
    #[inline]
    pub fn material(&self, id: u32) -> Option<u8> {
        *self.materials.get(id as usize)?
    }

    /// The smallest box that holds it.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.tree.bounds()
    }

    /// Whether its triangles are solid from behind too.
    #[inline]
    pub fn is_double_sided(&self) -> bool {
        self.double_sided
    }

    /// The number of triangles that it kept.
    pub fn triangle_count(&self) -> usize {
        self.triangle_count
    }

    /// The number left out for having no area, or being under a millionth as wide as long.
    pub fn degenerate_count(&self) -> usize {
        self.degenerate_count
    }

    /// The number left out for repeating an earlier one.
    pub fn duplicate_count(&self) -> usize {
        self.duplicate_count
    }

    /// The triangles that it kept, with near ones together.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = Triangle> {
        (0..self.triangle_count).map(|at| self.triangle_in(&self.packs[at / PACK], at % PACK))
    }

    /// The welded vertices, and the kept triangles in the order given, as indices into them.
    pub fn to_indexed(&self) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let mut triangles: Vec<_> = self.triangles().collect();
        triangles.sort_unstable_by_key(|triangle| triangle.id);
        let (mut vertices, mut known) = (Vec::new(), BTreeMap::new());
        let mut index_of = |vertex: Vec3| {
            *known.entry(vertex.to_array().map(f32::to_bits)).or_insert_with(|| {
                vertices.push(vertex);
                vertices.len() as u32 - 1
            })
        };
        let indices = triangles.iter().map(|triangle| triangle.vertices.map(&mut index_of)).collect();
        (vertices, indices)
    }

    /// The heap memory that it holds.
    pub fn memory_bytes(&self) -> usize {
        self.tree.memory_bytes() + self.packs.capacity() * size_of::<TrianglePack>() + size_of_val(&*self.materials)
    }

    /// Checks the tree and the triangles, in linear time.
    pub fn validate(&self) -> Result<(), InvalidStructure> {
        self.tree.validate()?;
        ensure(self.tree.len() == self.packs.len(), "every pack of triangles is in the tree")?;
        for index in 0..self.packs.len() as u32 {
            let vertices = set_lanes(self.used_lanes(index)).flat_map(|lane| self.packs[index as usize].vertices(lane));
            ensure(self.tree.get(index) == Some(Aabb::from_points(vertices)), "a leaf's box fits its triangles")?;
        }
        ensure(self.triangles().all(|triangle| normal_if_any(triangle.vertices).is_some()), "triangles have an area")
    }

    #[inline(always)]
    fn triangle_in(&self, pack: &TrianglePack, lane: usize) -> Triangle {
        Triangle { material: self.material(pack.id(lane)), ..pack.triangle(lane, self.double_sided) }
    }

    #[inline(always)]
    fn used_lanes(&self, pack: u32) -> u32 {
        (1 << (self.triangle_count - pack as usize * PACK).min(PACK)) - 1
    }
}

fn check(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<(), MeshError> {
    if triangles.is_empty() {
        return Err(MeshError::NoTriangles);
    }
    if triangles.len() > TriMesh::MAX_TRIANGLES || vertices.len() > 3 * TriMesh::MAX_TRIANGLES {
        return Err(MeshError::TooLarge { triangles: triangles.len(), vertices: vertices.len() });
    }
    if let Some(vertex) = vertices.iter().position(|vertex| !vertex.abs().cmple(Vec3::splat(COORDINATE_LIMIT)).all()) {
        return Err(MeshError::BadVertex { vertex, position: vertices[vertex] });
    }
    let indices = triangles.as_flattened();
    match indices.iter().position(|&index| index as usize >= vertices.len()) {
        Some(at) => {
            Err(MeshError::IndexOutOfRange { triangle: at / 3, index: indices[at], vertex_count: vertices.len() })
        }
        None => Ok(()),
    }
}

/// The triangles that still have an area after welding.
fn faces_with_area(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Vec<WeldedTriangle> {
    let welded = weld::weld(vertices, Aabb::from_points(vertices.iter().copied()).size().max_element());
    let face = |(corners, id): (&[u32; 3], u32)| {
        let corners = corners.map(|corner| welded[corner as usize]);
        Some(WeldedTriangle { corners, id, normal: normal_if_any(corners.map(|corner| vertices[corner as usize]))? })
    };
    triangles.iter().zip(0..).filter_map(face).collect()
}

fn normal_if_any([a, b, c]: [Vec3; 3]) -> Option<Vec3> {
    let longest_squared = a.distance_squared(b).at_least(b.distance_squared(c)).at_least(c.distance_squared(a));
    let scaled = (b - a).cross(c - a);
    let length = scaled.length();
    (length > (SLIVER_RATIO * longest_squared).at_least(MIN_DOUBLE_AREA)).then(|| scaled / length)
}

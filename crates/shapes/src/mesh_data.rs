//! Indexed triangles for drawing, and the meshes of the built-in shapes.

use std::f64::consts::TAU;
use std::sync::Arc;

use drystone_geom::{Aabb, DecomposeOptions, Heightfield, Hull};
use glam::{Mat3, Vec2, Vec3};

use crate::tolerances::CIRCLE_ZERO;
use crate::{ShapeDesc, ShapeError, ShapeForm, check};

/// Triangles as a renderer takes them, counter-clockwise from the front. A clone shares the arrays.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshData {
    /// In metres.
    pub vertices: Arc<[Vec3]>,
    /// Each triangle's three vertices.
    pub indices: Arc<[[u32; 3]]>,
}

impl MeshData {
    /// A mesh from its arrays.
    pub fn new(
        vertices: impl IntoIterator<Item = impl Into<Vec3>>,
        indices: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        Self { vertices: vertices.into_iter().map(Into::into).collect(), indices: indices.into_iter().collect() }
    }

    /// The corners of each triangle whose indices are in range.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> + Clone + '_ {
        let vertex = |index: u32| self.vertices.get(index as usize).copied();
        self.indices.iter().filter_map(move |&[a, b, c]| Some([vertex(a)?, vertex(b)?, vertex(c)?]))
    }

    /// The smallest box that holds the triangles.
    pub fn bounds(&self) -> Aabb {
        Aabb::from_points(self.triangles().flatten())
    }

    /// A compound of hulls that follows the mesh's hollows.
    ///
    /// With default options they are the hulls of
    /// [`DynamicMeshStrategy::Decompose`](crate::DynamicMeshStrategy::Decompose). Call it to choose the options, or to
    /// save the result and skip the work when loading. The hulls overlap, so the compound weighs more than the mesh.
    pub fn decompose(&self, options: &DecomposeOptions) -> Result<ShapeDesc, ShapeError> {
        check::points("vertices", &self.vertices)?;
        check::indices(&self.indices, self.vertices.len())?;
        Ok(ShapeDesc::static_compound(
            self.hulls(options)?.iter().map(|hull| ShapeDesc::convex(hull.vertices().iter().copied())),
        ))
    }

    pub(crate) fn hulls(&self, options: &DecomposeOptions) -> Result<Vec<Hull>, ShapeError> {
        let found = drystone_geom::decompose(&self.vertices, &self.indices, options);
        found.map(|found| found.hulls).map_err(|error| ShapeError::invalid("", error))
    }

    /// The vertices that some triangle uses.
    pub(crate) fn used_vertices(&self) -> Vec<Vec3> {
        let mut used = vec![false; self.vertices.len()];
        self.indices.as_flattened().iter().for_each(|&index| used[index as usize] = true);
        self.vertices.iter().zip(used).filter_map(|(&vertex, used)| used.then_some(vertex)).collect()
    }

    /// After `x ↦ linear·x + offset`. A mirror reverses the triangles, so that they still face outward.
    pub(crate) fn mapped(&self, linear: Mat3, offset: Vec3) -> Self {
        if linear == Mat3::IDENTITY && offset == Vec3::ZERO {
            return self.clone();
        }
        let vertices = self.vertices.iter().map(|&vertex| linear * vertex + offset).collect();
        let mirrors = linear.as_dmat3().determinant() < 0.0;
        let indices =
            if mirrors { self.indices.iter().map(|&[a, b, c]| [a, c, b]).collect() } else { self.indices.clone() };
        Self { vertices, indices }
    }

    pub(crate) fn joined(meshes: impl IntoIterator<Item = Self>) -> Self {
        let (mut vertices, mut indices) = (Vec::new(), Vec::new());
        for mesh in meshes {
            indices.extend(mesh.indices.iter().map(|corners| corners.map(|at| at + vertices.len() as u32)));
            vertices.extend_from_slice(&mesh.vertices);
        }
        Self::new(vertices, indices)
    }

    /// Level and facing up, by its half extents along x and z.
    pub(crate) fn rectangle(Vec2 { x, y: z }: Vec2) -> Self {
        Self::new([[-x, 0.0, -z], [-x, 0.0, z], [x, 0.0, z], [x, 0.0, -z]], [[0, 1, 2], [0, 2, 3]])
    }

    pub(crate) fn of_hull(hull: &Hull) -> Self {
        Self { vertices: hull.vertices().into(), indices: hull.triangles().collect() }
    }

    /// Every sample is a vertex, row after row.
    pub(crate) fn of_heightfield(field: &Heightfield) -> Self {
        let (columns, scale) = (field.columns() as u32, field.scale());
        let vertices =
            (0..field.rows() * field.columns()).map(|at| field.vertex(at % field.columns(), at / field.columns()));
        let mirrors = (scale.x < 0.0) ^ (scale.y < 0.0) ^ (scale.z < 0.0);
        let halves = |quad: u32| {
            let first = quad + quad / (columns - 1);
            let halves = [[first, first + columns, first + 1], [first + 1, first + columns, first + columns + 1]];
            halves.map(|[a, b, c]| if mirrors { [a, c, b] } else { [a, b, c] })
        };
        Self::new(vertices, (0..field.quad_count() as u32).filter(|&quad| !field.is_hole(quad)).flat_map(halves))
    }

    /// A profile of (distance from the axis, height) turned about Y. It faces outward where the profile climbs.
    pub(crate) fn revolved(profile: &[Vec2], segments: u32) -> Self {
        let mut profile = profile.to_vec();
        profile.dedup();
        let is_loop = profile.len() > 2 && profile.first() == profile.last();
        let (mut vertices, mut indices, mut rings) = (Vec::new(), Vec::new(), Vec::new());
        let around: Vec<Vec2> = (0..segments).map(|step| on_circle(step, segments)).collect();
        for point in &profile[..profile.len() - usize::from(is_loop)] {
            let count = if point.x == 0.0 { 1 } else { segments };
            rings.push((vertices.len() as u32, count));
            vertices.extend(
                around[..count as usize].iter().map(|way| Vec3::new(point.x * way.y, point.y, point.x * way.x)),
            );
        }
        rings.extend(rings.first().copied().filter(|_| is_loop));
        for pair in rings.windows(2) {
            let at = |ring: usize, step: u32| {
                let (first, count) = pair[ring];
                first + step % count
            };
            for step in 0..segments {
                let (a, b, c, d) = (at(0, step), at(0, step + 1), at(1, step + 1), at(1, step));
                indices.extend((a != b).then_some([a, b, c]));
                indices.extend((c != d).then_some([a, c, d]));
            }
        }
        Self::new(vertices, indices)
    }
}

/// A `trimesh` that shares the arrays.
impl From<MeshData> for ShapeDesc {
    fn from(mesh: MeshData) -> Self {
        ShapeForm::trimesh(mesh.vertices, Some(mesh.indices)).into()
    }
}

/// The cosine and sine of `step` out of `steps` in a turn, which are exact at the quarters.
pub(crate) fn on_circle(step: u32, steps: u32) -> Vec2 {
    let (sine, cosine) = libm::sincos(TAU * f64::from(step % steps) / f64::from(steps));
    Vec2::from([cosine, sine].map(|part| if part.abs() < CIRCLE_ZERO { 0.0 } else { part as f32 }))
}

//! The leaves that have no inside: meshes, heightfields and planes.

use std::sync::Arc;

use drystone_geom::{Heightfield, Moments, Transform, TriMesh};
use glam::{Mat3, Vec3};

use super::hulls::{HullMethod, MeshArrays};
use super::materials::Materials;
use super::pieces::ConvexPieces;
use super::{Placement, ShapeBuilder};
use crate::compound::Leaf;
use crate::cook::Cooking;
use crate::{
    DynamicMeshStrategy, HeightfieldDesc, MeshData, ShapeError, ShapeErrorKind, ShapeWarningKind, SurfaceMaterial,
    check,
};

impl ShapeBuilder<'_, '_> {
    pub(super) fn add_mesh(
        &mut self,
        arrays: &MeshArrays,
        double_sided: bool,
        materials: Materials,
        place: &Placement,
    ) -> Result<(), ShapeError> {
        let pieces = match self.strategy {
            None => {
                self.hulls.table();
                return self.add_triangles(arrays, double_sided, materials, place);
            }
            Some(DynamicMeshStrategy::Error) => {
                let problem = "a mesh cannot be on a dynamic body while the strategy is \"error\": \
                    choose \"convex\" for its hull, or \"decompose\" to keep its hollows";
                return Err(ShapeError::new(ShapeErrorKind::NotDynamic, "", problem));
            }
            Some(DynamicMeshStrategy::Convex) => {
                self.warn(ShapeWarningKind::MeshReplacedByHull);
                let make = || ConvexPieces::hull(&checked_mesh(arrays)?.used_vertices(), "vertices");
                self.pieces(arrays, HullMethod::Hull, make)?
            }
            Some(DynamicMeshStrategy::Decompose) => {
                self.pieces(arrays, HullMethod::Decomposition, || ConvexPieces::decomposed(&checked_mesh(arrays)?))?
            }
        };
        if !materials.table.is_empty() {
            self.warn(ShapeWarningKind::MeshMaterialsIgnored);
        }
        let first = self.parts.len();
        pieces.hulls.iter().try_for_each(|hull| self.add_stretched(hull, 0.0, place))?;
        if let Some(whole) = pieces.moments {
            // The hulls are only ever moved or removed together, so the first can carry all the mass.
            self.parts[first..].iter_mut().for_each(|part| part.moments = Moments::ZERO);
            self.parts[first].moments =
                whole.mapped(place.linear.as_dmat3(), (place.origin + place.mass_shift).as_dvec3());
        }
        Ok(())
    }

    fn add_triangles(
        &mut self,
        arrays: &MeshArrays,
        double_sided: bool,
        materials: Materials,
        place: &Placement,
    ) -> Result<(), ShapeError> {
        let (key, table) = ((arrays.address(), double_sided, materials.identity()), materials.checked_table()?);
        let (stretch, basis) =
            if place.stretched { (place.linear, Mat3::IDENTITY) } else { (Mat3::IDENTITY, place.linear) };
        let (mesh, moments) = match self.meshes.get(&key).filter(|_| !place.stretched) {
            Some(known) => known.clone(),
            None => {
                let data = checked_mesh(arrays)?.mapped(stretch, Vec3::ZERO);
                let field = if arrays.indices.is_some() { "indices" } else { "vertices" };
                let mesh = triangle_mesh(&data, field, double_sided, materials, &mut self.cooking)?;
                (mesh, self.cooking.enclosed(&data)?)
            }
        };
        if !place.stretched {
            self.meshes.insert(key, (mesh.clone(), moments));
        }
        if mesh.degenerate_count() > 0 {
            self.warn(ShapeWarningKind::DegenerateTriangles { count: mesh.degenerate_count() });
        }
        self.push(Leaf::Mesh(mesh), moments, basis, place)?;
        self.set_materials(table);
        Ok(())
    }

    pub(super) fn add_heightfield(
        &mut self,
        desc: &HeightfieldDesc,
        offset: Vec3,
        place: &Placement,
    ) -> Result<(), ShapeError> {
        self.refuse_if_dynamic("a heightfield")?;
        let place = place.moved(&Transform { basis: Mat3::IDENTITY, origin: offset });
        let (stretch, table) = (place.stretch(), materials_of(desc).checked_table()?);
        if stretch.sheared {
            self.warn(ShapeWarningKind::ShearedHeightfield);
            let field = heightfield(desc, Vec3::ONE, &mut self.cooking)?;
            let mesh = sheared_mesh(&field, &table, place.linear, &mut self.cooking)?;
            self.push(Leaf::Mesh(mesh), Moments::ZERO, Mat3::IDENTITY, &place)?;
        } else {
            let field = Arc::new(heightfield(desc, stretch.factors, &mut self.cooking)?);
            self.push(Leaf::Heightfield(field), Moments::ZERO, stretch.basis, &place)?;
        }
        self.set_materials(table);
        Ok(())
    }

    /// Gives the last part its table of materials.
    fn set_materials(&mut self, table: Arc<[SurfaceMaterial]>) {
        if let Some(part) = self.parts.last_mut() {
            part.materials = (!table.is_empty()).then_some(table);
        }
    }

    pub(super) fn add_plane(&mut self, place: &Placement) -> Result<(), ShapeError> {
        self.refuse_if_dynamic("a plane")?;
        let mut basis = place.linear;
        if place.stretched {
            let linear = place.linear.as_dmat3();
            let right = linear.x_axis.normalize();
            let up = (linear.z_axis.cross(linear.x_axis) * linear.determinant().signum()).normalize();
            basis = Mat3::from_cols(right.as_vec3(), up.as_vec3(), right.cross(up).as_vec3());
        }
        self.push(Leaf::Plane, Moments::ZERO, basis, place)
    }

    fn refuse_if_dynamic(&self, what: &str) -> Result<(), ShapeError> {
        let problem = || format!("{what} cannot be on a dynamic body: make the body static or kinematic");
        self.strategy.map_or(Ok(()), |_| Err(ShapeError::new(ShapeErrorKind::NotDynamic, "", problem())))
    }
}

fn checked_mesh(MeshArrays { vertices, indices }: &MeshArrays) -> Result<MeshData, ShapeError> {
    check::points("vertices", vertices)?;
    let indices = match indices {
        Some(indices) => check::indices(indices, vertices.len()).map(|()| indices.clone())?,
        None if vertices.len() % 3 == 0 => {
            (0..vertices.len() as u32).step_by(3).map(|at| [at, at + 1, at + 2]).collect()
        }
        None => {
            let problem = format!("without indices their number must be a multiple of 3, but is {}", vertices.len());
            return Err(ShapeError::invalid("vertices", problem));
        }
    };
    Ok(MeshData { vertices: vertices.clone(), indices })
}

/// An error in the triangles is put down to `field`.
fn triangle_mesh(
    data: &MeshData,
    field: &str,
    double_sided: bool,
    materials: Materials,
    cooking: &mut Cooking,
) -> Result<Arc<TriMesh>, ShapeError> {
    let indices = materials.of_faces(data.indices.len())?;
    cooking.mesh(data, double_sided, |loaded| {
        let mesh = loaded.map_or_else(|| TriMesh::new(&data.vertices, &data.indices, double_sided), Ok);
        let mut mesh = mesh.map_err(|error| ShapeError::invalid(field, error))?;
        if let Some(indices) = indices {
            mesh = mesh.with_materials(indices).map_err(|error| ShapeError::invalid("materialIndices", error))?;
        }
        Ok(mesh)
    })
}

/// The mesh that stands in for a sheared heightfield. Its triangles have the field's ids and materials.
fn sheared_mesh(
    field: &Heightfield,
    table: &Arc<[SurfaceMaterial]>,
    shear: Mat3,
    cooking: &mut Cooking,
) -> Result<Arc<TriMesh>, ShapeError> {
    let MeshData { vertices, indices } = MeshData::of_heightfield(field).mapped(shear, Vec3::ZERO);
    let (quads, mut solid) = ((0..2 * field.quad_count() as u32).map(|id| id / 2), indices.iter().copied());
    // Triangles without an area hold the places of a hole's, and the mesh leaves them out.
    let indices = quads.clone().map(|quad| if field.is_hole(quad) { [0; 3] } else { solid.next().unwrap_or_default() });
    let materials = quads.filter(|_| !table.is_empty()).map(|quad| field.material(quad)).collect();
    let data = MeshData { vertices, indices: indices.collect() };
    triangle_mesh(&data, "heights", false, Materials { table, indices: &materials }, cooking)
}

fn materials_of(desc: &HeightfieldDesc) -> Materials<'_> {
    Materials { table: &desc.materials, indices: &desc.material_indices }
}

/// Checks the sides of a grid, and gives its number of samples.
pub(crate) fn check_grid([columns, rows]: [u32; 2], block_size: Option<u32>) -> Result<usize, ShapeError> {
    let samples = u64::from(columns) * u64::from(rows);
    if columns < 2 || rows < 2 {
        return Err(ShapeError::invalid(
            "sampleCount",
            format!("each side needs at least 2, but is {columns} by {rows}"),
        ));
    }
    if samples > Heightfield::MAX_SAMPLES as u64 {
        let problem =
            format!("{columns} by {rows} is {samples} samples, past the limit of {}", Heightfield::MAX_SAMPLES);
        return Err(ShapeError::new(ShapeErrorKind::TooLarge, "sampleCount", problem));
    }
    match block_size {
        Some(0) => Err(ShapeError::invalid("blockSize", "must be at least 1, but is 0")),
        Some(block) if [columns, rows].iter().any(|side| side % block != 0 || side / block < 2) => {
            let problem = format!(
                "each side must be a multiple of blockSize {block} and at least twice it, but is {columns} by {rows}"
            );
            Err(ShapeError::invalid("sampleCount", problem))
        }
        _ => Ok(samples as usize),
    }
}

fn heightfield(desc: &HeightfieldDesc, factors: Vec3, cooking: &mut Cooking) -> Result<Heightfield, ShapeError> {
    let (needed, given) = (check_grid(desc.sample_count, desc.block_size)?, desc.heights.len());
    let [columns, rows] = desc.sample_count.map(|side| side as usize);
    if given != needed {
        return Err(ShapeError::invalid(
            "heights",
            format!("has {given} samples, but {columns} by {rows} needs {needed}"),
        ));
    }
    let scale = check::each("scale", desc.scale, check::not_zero)? * factors;
    check::heights(&desc.heights, scale.y)?;
    let indices = materials_of(desc).of_faces((columns - 1) * (rows - 1))?;

    cooking.heightfield(desc, scale, |loaded| {
        let field = loaded.map_or_else(|| Heightfield::new(columns, rows, &desc.heights, scale), Ok);
        let mut field = field.map_err(|error| ShapeError::invalid("scale", error))?;
        if let Some(indices) = indices {
            field = field.with_materials(&indices).map_err(|error| ShapeError::invalid("materialIndices", error))?;
        }
        let quads = field.quad_count();
        let place = desc.holes.iter().position(|&quad| quad as usize >= quads).unwrap_or(0);
        field.with_holes(&desc.holes).map_err(|error| ShapeError::invalid(format!("holes[{place}]"), error))
    })
}

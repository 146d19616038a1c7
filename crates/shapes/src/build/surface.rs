//! The leaves that have no inside: meshes, heightfields and planes.

use std::sync::Arc;

use drystone_geom::{Heightfield, Moments, Transform, TriMesh};
use glam::{Mat3, Vec3};

use super::hulls::{HullMethod, MeshArrays};
use super::pieces::ConvexPieces;
use super::{Placement, ShapeBuilder};
use crate::compound::Leaf;
use crate::{
    DynamicMeshStrategy, HeightfieldDesc, MeshData, ShapeError, ShapeErrorKind, ShapeWarningKind, check, solid,
};

const MAX_MATERIALS: usize = 256;

impl ShapeBuilder {
    pub(super) fn add_mesh(
        &mut self,
        arrays: &MeshArrays,
        double_sided: bool,
        place: &Placement,
    ) -> Result<(), ShapeError> {
        let pieces = match self.strategy {
            None => {
                self.hulls.table();
                return self.add_triangles(arrays, double_sided, place);
            }
            Some(DynamicMeshStrategy::Error) => {
                let problem = "a mesh cannot be on a dynamic body while the strategy is \"error\": \
                    choose \"convex\" for its hull, or \"decompose\" to keep its hollows";
                return Err(ShapeError::new(ShapeErrorKind::NotDynamic, "", problem));
            }
            Some(DynamicMeshStrategy::Convex) => {
                self.warn(ShapeWarningKind::MeshReplacedByHull);
                let make = || ConvexPieces::hull(&checked_mesh(arrays)?.used_vertices(), "vertices");
                self.hulls.get(arrays, HullMethod::Hull, make)?
            }
            Some(DynamicMeshStrategy::Decompose) => self
                .hulls
                .get(arrays, HullMethod::Decomposition, || ConvexPieces::decomposed(&checked_mesh(arrays)?))?,
        };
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

    fn add_triangles(&mut self, arrays: &MeshArrays, double_sided: bool, place: &Placement) -> Result<(), ShapeError> {
        let key = (arrays.address(), double_sided);
        let (stretch, basis) =
            if place.stretched { (place.linear, Mat3::IDENTITY) } else { (Mat3::IDENTITY, place.linear) };
        let (mesh, moments) = match self.meshes.get(&key).filter(|_| !place.stretched) {
            Some(known) => known.clone(),
            None => {
                let data = checked_mesh(arrays)?.mapped(stretch, Vec3::ZERO);
                let field = if arrays.indices.is_some() { "indices" } else { "vertices" };
                let mesh = TriMesh::new(&data.vertices, &data.indices, double_sided);
                let mesh = Arc::new(mesh.map_err(|error| ShapeError::invalid(field, error))?);
                (mesh, solid::enclosed(&data).unwrap_or_default())
            }
        };
        if !place.stretched {
            self.meshes.insert(key, (mesh.clone(), moments));
        }
        if mesh.degenerate_count() > 0 {
            self.warn(ShapeWarningKind::DegenerateTriangles { count: mesh.degenerate_count() });
        }
        self.push(Leaf::Mesh(mesh), moments, basis, place)
    }

    pub(super) fn add_heightfield(
        &mut self,
        desc: &HeightfieldDesc,
        offset: Vec3,
        place: &Placement,
    ) -> Result<(), ShapeError> {
        self.refuse_if_dynamic("a heightfield")?;
        let place = place.moved(&Transform { basis: Mat3::IDENTITY, origin: offset });
        let stretch = place.stretch();
        if stretch.sheared {
            self.warn(ShapeWarningKind::ShearedHeightfield);
            let MeshData { vertices, indices } = MeshData::of_heightfield(&heightfield(desc, Vec3::ONE)?);
            return self.add_triangles(&MeshArrays { vertices, indices: Some(indices) }, false, &place);
        }
        self.push(
            Leaf::Heightfield(Arc::new(heightfield(desc, stretch.factors)?)),
            Moments::ZERO,
            stretch.basis,
            &place,
        )?;
        self.parts.last_mut().into_iter().for_each(|part| part.materials = Some(desc.materials.clone()));
        Ok(())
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

fn heightfield(desc: &HeightfieldDesc, factors: Vec3) -> Result<Heightfield, ShapeError> {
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
    if desc.materials.len() > MAX_MATERIALS {
        let problem = format!("has {}, past the limit of {MAX_MATERIALS}", desc.materials.len());
        return Err(ShapeError::new(ShapeErrorKind::TooLarge, "materials", problem));
    }
    for (index, material) in desc.materials.iter().enumerate() {
        for (field, value) in [("friction", material.friction), ("restitution", material.restitution)] {
            check::not_negative(field, value.unwrap_or(0.0))
                .map_err(|error| error.within(format!("materials[{index}]")))?;
        }
    }
    for (quad, &index) in desc.material_indices.iter().enumerate() {
        check::material_index(format_args!("materialIndices[{quad}]"), index, desc.materials.len())?;
    }

    let field =
        Heightfield::new(columns, rows, &desc.heights, scale).map_err(|error| ShapeError::invalid("scale", error))?;
    let quads = field.quad_count();
    let field = match (desc.materials.len(), desc.material_indices.len()) {
        (0, 0) => Ok(field),
        (1, 0) => field.with_materials(&vec![Some(0); quads]),
        _ => field.with_materials(&desc.material_indices),
    };
    let field = field.map_err(|error| ShapeError::invalid("materialIndices", error))?;
    let place = desc.holes.iter().position(|&quad| quad as usize >= quads).unwrap_or(0);
    field.with_holes(&desc.holes).map_err(|error| ShapeError::invalid(format!("holes[{place}]"), error))
}

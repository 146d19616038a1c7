//! From a descriptor to a flat list of placed leaves, with the decorators applied.

mod convex;
mod hulls;
mod materials;
mod pieces;
pub(crate) mod placement;
mod surface;

use std::collections::HashMap;
use std::fmt::Display;
use std::mem::discriminant;
use std::sync::Arc;

use drystone_geom::{Moments, Pose, Transform, TriMesh};
use glam::{Mat3, Vec3};
pub(crate) use hulls::{HullCache, HullMethod, MeshArrays};
pub(crate) use pieces::ConvexPieces;
pub(crate) use placement::Placement;
pub(crate) use surface::check_grid;

use crate::compound::{Leaf, ShapePart};
use crate::cook::Cooking;
use crate::error::joined;
use crate::{
    DynamicMeshStrategy, ShapeDesc, ShapeError, ShapeErrorKind, ShapeForm, ShapeWarning, ShapeWarningKind, check,
};

/// The most memory that the hulls made for one shape's scale may take. An oval cylinder is a few words to describe.
const MOST_STRETCHED_BYTES: usize = 256 << 20;

/// The addresses of a mesh's arrays, whether it is double-sided, and the identity of its materials.
type MeshKey = ([usize; 2], bool, [usize; 2]);

#[derive(Default)]
pub(crate) struct ShapeBuilder<'a, 'bytes> {
    /// Set if the shape is for a dynamic body.
    pub strategy: Option<DynamicMeshStrategy>,
    pub hulls: HullCache,
    pub cooking: Cooking<'a, 'bytes>,
    pub parts: Vec<ShapePart>,
    pub warnings: Vec<ShapeWarning>,
    stretched_bytes: usize,
    /// Children that share their arrays, those of their materials too, share one mesh.
    meshes: HashMap<MeshKey, (Arc<TriMesh>, Moments)>,
}

impl ShapeBuilder<'_, '_> {
    pub fn new(strategy: Option<DynamicMeshStrategy>, hulls: HullCache) -> Self {
        Self { strategy, hulls, ..Self::default() }
    }

    /// Appends the parts of a descriptor whose nesting has been checked. Its own pose is the caller's to apply.
    pub fn add(&mut self, desc: &ShapeDesc, place: &Placement) -> Result<(), ShapeError> {
        self.inside(desc, place, |builder, place| match &desc.form {
            ShapeForm::StaticCompound { children } | ShapeForm::MutableCompound { children } => {
                for (index, child) in children.iter().enumerate() {
                    let first = builder.parts.len();
                    builder.under(format_args!("children[{index}]"), |builder| {
                        builder.add(child, &place.moved(&child_pose(child)?.into()))
                    })?;
                    builder.parts[first..].iter_mut().for_each(|part| part.owner = index as u32);
                }
                Ok(())
            }
            ShapeForm::Scaled { child, .. } | ShapeForm::OffsetCenterOfMass { child, .. } => {
                builder.under("child", |builder| builder.add(child, place))
            }
            ShapeForm::Trimesh { vertices, indices, double_sided, materials, material_indices } => builder.add_mesh(
                &MeshArrays { vertices: vertices.clone(), indices: indices.clone() },
                *double_sided,
                materials::Materials { table: materials, indices: material_indices },
                place,
            ),
            ShapeForm::Heightfield(field) => builder.add_heightfield(field, desc.offset, place),
            ShapeForm::Plane {} => builder.add_plane(place),
            convex => builder.add_convex(convex, place),
        })
    }

    /// Does some work with the placement that holds inside a descriptor, which differs if it is a decorator.
    pub fn inside<T>(
        &mut self,
        desc: &ShapeDesc,
        place: &Placement,
        work: impl FnOnce(&mut Self, &Placement) -> Result<T, ShapeError>,
    ) -> Result<T, ShapeError> {
        check::each("offset", desc.offset, check::coordinate)?;
        // A place may be ignored, but one that is not finite could not be saved.
        if !(desc.position.is_finite() && desc.rotation.is_finite()) {
            child_pose(desc)?;
        }
        let mut place = match &desc.form {
            ShapeForm::Scaled { scale, matrix, .. } => {
                let scale = Mat3::from_diagonal(check::each("scale", *scale, check::not_zero)?);
                let matrix = matrix.map(|matrix| check::invertible("matrix", matrix)).transpose()?;
                place.stretched_by(matrix.map_or(scale, |matrix| matrix * scale))
            }
            ShapeForm::OffsetCenterOfMass { center_of_mass, .. } => {
                let shift = place.linear * check::each("centerOfMass", *center_of_mass, check::coordinate)?;
                Placement {
                    mass_shift: check::each("centerOfMass", place.mass_shift + shift, check::coordinate)?,
                    ..*place
                }
            }
            _ => *place,
        };
        if desc.user_data != 0 {
            place.user_data = desc.user_data;
        }
        let first = self.warnings.len();
        let result = work(self, &place)?;
        for warning in self.warnings[first..].iter_mut().filter(|warning| warning.name.is_none()) {
            warning.name.clone_from(&desc.name);
        }
        Ok(result)
    }

    /// Does some work whose errors and warnings lie under a field.
    pub fn under<T>(
        &mut self,
        field: impl Display,
        work: impl FnOnce(&mut Self) -> Result<T, ShapeError>,
    ) -> Result<T, ShapeError> {
        let first = self.warnings.len();
        let result = work(self).map_err(|error| error.within(&field))?;
        self.warnings[first..].iter_mut().for_each(|warning| warning.path = joined(&field, &warning.path));
        Ok(result)
    }

    /// The unscaled hulls of some arrays, which are made unless they are known.
    fn pieces(
        &mut self,
        arrays: &MeshArrays,
        method: HullMethod,
        make: impl FnOnce() -> Result<ConvexPieces, ShapeError>,
    ) -> Result<Arc<ConvexPieces>, ShapeError> {
        self.hulls.get(arrays, method, || self.cooking.allow_hulls().and_then(|()| make()))
    }

    fn warn(&mut self, kind: ShapeWarningKind) {
        match self.warnings.iter_mut().find(|earlier| discriminant(&earlier.kind) == discriminant(&kind)) {
            Some(earlier) => earlier.others += 1,
            None => self.warnings.push(ShapeWarning { kind, path: String::new(), name: None, others: 0 }),
        }
    }

    /// Appends a leaf, turned by `basis`. Its moments are in its own frame.
    fn push(&mut self, leaf: Leaf, moments: Moments, basis: Mat3, place: &Placement) -> Result<(), ShapeError> {
        if self.parts.len() == ShapeDesc::MAX_CHILDREN {
            return Err(check::too_many_children());
        }
        self.cooking.count_part(&leaf)?;
        if place.stretched && matches!(leaf, Leaf::Convex(_)) {
            self.stretched_bytes += leaf.memory_bytes();
            if self.stretched_bytes > MOST_STRETCHED_BYTES {
                let problem =
                    format!("once scaled, the shape's hulls take over {} MiB, the limit", MOST_STRETCHED_BYTES >> 20);
                return Err(ShapeError::new(ShapeErrorKind::TooLarge, "", problem));
            }
        }
        let transform = Transform { basis, origin: place.origin };
        let mut moments = moments.transformed(&transform);
        moments.center += place.mass_shift.as_dvec3();
        let (bounds, key, user_data) = (leaf.bounds_at(&transform), self.parts.len() as u32, place.user_data);
        let part = ShapePart { leaf, transform, bounds, moments, key, owner: 0, user_data, materials: None };
        check_reach(&part)?;
        self.parts.push(part);
        Ok(())
    }
}

/// A child's place in its compound.
pub(crate) fn child_pose(child: &ShapeDesc) -> Result<Pose, ShapeError> {
    Ok(Pose::new(
        check::each("position", child.position, check::coordinate)?,
        check::rotation("rotation", child.rotation)?,
    ))
}

/// Refuses a part that scale and position together have carried out of range.
pub(crate) fn check_reach(part: &ShapePart) -> Result<(), ShapeError> {
    let corners =
        if matches!(part.leaf, Leaf::Plane) { [part.transform.origin; 2] } else { [part.bounds.min, part.bounds.max] };
    let limit = Vec3::splat(2.0 * ShapeDesc::MAX_SIZE);
    match corners.into_iter().find(|corner| !(corner.abs().cmple(limit).all() && part.transform.basis.is_finite())) {
        Some(corner) => {
            let problem =
                format!("reaches {corner} once scaled and placed, past the limit of {:e} m", ShapeDesc::MAX_SIZE);
            Err(ShapeError::new(ShapeErrorKind::TooLarge, "", problem))
        }
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hulls_made_for_a_scale_are_refused_past_their_limit_and_round_shapes_are_not_counted() {
        // Reaching the limit from nothing would take seconds.
        let build = |scale: [f32; 3]| {
            let mut builder =
                ShapeBuilder { stretched_bytes: MOST_STRETCHED_BYTES - 100_000, ..ShapeBuilder::default() };
            let cylinders = ShapeDesc::static_compound(vec![ShapeDesc::cylinder(1.0, 1.0); 20]);
            builder.add(&cylinders.scaled(scale), &Placement::ROOT)
        };
        assert!(build([2.0, 1.0, 2.0]).is_ok());
        assert!(build([2.0, 1.0, 1.0]).unwrap_err().to_string().contains("256 MiB"));
    }
}

//! The hulls that stand in for a mesh, and what they weigh.

use drystone_geom::{Convex, DecomposeOptions, Hull, Moments};
use glam::Vec3;

use crate::{MeshData, ShapeError, solid};

/// The volume of each tetrahedron from a hull's centroid to a face is sampled at these fractions of the way out. Each
/// sample stands for a third of it.
const DEPTHS: [f32; 3] = [0.55, 0.79, 0.94];

pub(crate) struct ConvexPieces {
    pub hulls: Vec<Convex>,
    /// Of the whole, if that is not the sum over the hulls.
    pub moments: Option<Moments>,
}

impl ConvexPieces {
    pub fn hull(points: &[Vec3], field: &str) -> Result<Self, ShapeError> {
        let hull = Hull::new(points).map_err(|error| ShapeError::invalid(field, error))?;
        Ok(Self { hulls: vec![Convex::hull(hull)], moments: None })
    }

    /// The hulls overlap, so they weigh what the mesh encloses, or if it is open, what they fill together.
    pub fn decomposed(mesh: &MeshData) -> Result<Self, ShapeError> {
        let hulls = mesh.hulls(&DecomposeOptions::new())?;
        let union = || (0..hulls.len()).map(|at| hulls[at].moments().times(own_share(at, &hulls))).sum();
        let moments = Some(solid::enclosed(mesh).unwrap_or_else(union));
        Ok(Self { hulls: hulls.into_iter().map(Convex::hull).collect(), moments })
    }
}

/// About the part of a hull's volume that is left to it, when space that several hold is shared out evenly.
fn own_share(own: usize, hulls: &[Hull]) -> f64 {
    let (hull, center) = (&hulls[own], hulls[own].centroid());
    let near: Vec<&Hull> = (0..hulls.len())
        .filter(|&at| at != own)
        .map(|at| &hulls[at])
        .filter(|other| other.bounds().overlaps(&hull.bounds()))
        .collect();
    let (mut kept, mut all) = (0.0, 0.0);
    for corners in hull.triangles() {
        let [a, b, c] = corners.map(|at| hull.vertices()[at as usize] - center);
        let volume = a.as_dvec3().dot(b.as_dvec3().cross(c.as_dvec3())).abs();
        for point in DEPTHS.map(|depth| center + (a + b + c) * (depth / 3.0)) {
            let others =
                near.iter().filter(|other| other.planes().iter().all(|plane| plane.distance(point) < 0.0)).count();
            kept += volume / (1 + others) as f64;
            all += volume;
        }
    }
    if all > 0.0 { kept / all } else { 1.0 }
}

//! Approximate convex decomposition, by recursive plane cuts and then greedy merging.
//!
//! A hull's error, or concavity, is a one-sided Hausdorff distance:
//!
//! ```text
//! concavity = the greatest distance from a point of the hull's surface to the solid that the mesh stands for
//! ```
//!
//! Each connected part of the mesh starts as one piece. The piece with the greatest concavity is cut in two, again and
//! again. Then neighbours are merged wherever their common hull is good enough. Only triangles are clipped and no cut
//! is capped, so the mesh need not be closed, consistently wound or free of crossings.

mod cut;
mod join;
mod piece;
mod solid;
mod voxels;

use glam::Vec3;
use piece::Piece;
use solid::MeshSolid;

use crate::math::Bounded;
use crate::tolerances::{DEFAULT_CONCAVITY, MIN_CONCAVITY};
use crate::{Aabb, Hull, MeshError, TriMesh};

/// Cuts go on until there are this many times the hulls allowed, since joining wins many back.
const SURPLUS: usize = 2;

/// How closely [`decompose`] follows a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DecomposeOptions {
    /// About how far the hulls may stick out of the mesh, in metres. By default it is 0.5% of the diagonal of the
    /// mesh's bounds, and it is never taken to be less than 0.1%.
    pub tolerance: Option<f32>,
    /// The most hulls, from 1 to 1,024. Where they are too few, the tolerance gives way. Default 128.
    pub maximum_hulls: u32,
}

impl Default for DecomposeOptions {
    fn default() -> Self {
        Self { tolerance: None, maximum_hulls: 128 }
    }
}

impl DecomposeOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the tolerance, in metres.
    #[must_use]
    pub fn tolerance(self, tolerance: f32) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Sets the most hulls.
    #[must_use]
    pub fn maximum_hulls(self, maximum_hulls: u32) -> Self {
        Self { maximum_hulls, ..self }
    }
}

/// Why a mesh cannot be decomposed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DecomposeError {
    /// The mesh is not valid.
    #[error(transparent)]
    Mesh(#[from] MeshError),
    /// The mesh is a line or a speck.
    #[error("the mesh is too small or too thin to have a hull")]
    NoHull,
    /// The tolerance is not a positive number.
    #[error("the tolerance must be finite and above 0, but is {0}")]
    Tolerance(f32),
    /// The cap on hulls is out of range.
    #[error("maximum_hulls must be from 1 to 1024, but is {0}")]
    MaximumHulls(u32),
}

/// Convex hulls that together stand for a mesh.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decomposition {
    /// At least one. They may overlap.
    pub hulls: Vec<Hull>,
    /// The farthest that they were found to stick out of the mesh, in metres. The search can miss at most 1.5 times
    /// the larger of this and the tolerance.
    pub error: f32,
}

/// Covers a mesh with convex hulls that leave its hollows open. The same input gives the same bits on any machine.
///
/// What the mesh encloses is filled, and an open surface becomes a shell. The hulls leave out detail below a fifth of
/// the tolerance.
///
/// ```
/// use drystone_geom::{DecomposeOptions, decompose, glam::Vec3};
///
/// // A sheet that is folded into a V.
/// let vertices = [-1.0, 1.0].map(|z| [Vec3::new(-1.0, 1.0, z), Vec3::new(0.0, 0.0, z), Vec3::new(1.0, 1.0, z)]);
/// let triangles = [[0, 3, 1], [1, 3, 4], [1, 4, 2], [2, 4, 5]];
/// assert_eq!(decompose(vertices.as_flattened(), &triangles, &DecomposeOptions::new())?.hulls.len(), 2);
/// # Ok::<(), drystone_geom::DecomposeError>(())
/// ```
pub fn decompose(
    vertices: &[Vec3],
    triangles: &[[u32; 3]],
    options: &DecomposeOptions,
) -> Result<Decomposition, DecomposeError> {
    if let Some(tolerance) = options.tolerance.filter(|tolerance| !(tolerance.is_finite() && *tolerance > 0.0)) {
        return Err(DecomposeError::Tolerance(tolerance));
    }
    if !(1..=1024).contains(&options.maximum_hulls) {
        return Err(DecomposeError::MaximumHulls(options.maximum_hulls));
    }
    let most = options.maximum_hulls as usize;
    let mesh = TriMesh::new(vertices, triangles, true)?;
    let (vertices, triangles) = mesh.to_indexed();
    let diagonal = mesh.bounds().size().length();
    let tolerance =
        options.tolerance.unwrap_or(DEFAULT_CONCAVITY * diagonal).at_least(MIN_CONCAVITY * diagonal).at_most(diagonal);
    let solid = MeshSolid::new(mesh, tolerance);

    let parts = connected_parts(&vertices, &triangles, most).into_iter();
    let mut pieces: Vec<Piece> = parts.filter_map(|part| Piece::whole(part, &solid)).collect();
    // A cut can leave one piece, so the attempts are bounded too.
    for _ in 0..2 * SURPLUS * most {
        let open = (0..pieces.len()).filter(|&at| pieces[at].error.distance > tolerance && !pieces[at].is_final);
        let worst = open.max_by(|&a, &b| pieces[a].error.distance.total_cmp(&pieces[b].error.distance));
        let Some(worst) = worst.filter(|_| pieces.len() < SURPLUS * most) else { break };
        match cut::best(&pieces[worst], &solid) {
            Some(cut) => {
                let halves = pieces.swap_remove(worst).split(&cut, &solid);
                pieces.extend(halves);
            }
            None => pieces[worst].is_final = true,
        }
    }
    if pieces.is_empty() {
        return Err(DecomposeError::NoHull);
    }
    Ok(join::join(pieces.into_iter().map(|piece| (piece.hull, piece.error.distance)).collect(), &solid, most))
}

/// The triangles in groups that share no vertex. Past the `most` largest, the others form one group.
fn connected_parts(vertices: &[Vec3], triangles: &[[u32; 3]], most: usize) -> Vec<Vec<[Vec3; 3]>> {
    fn root(parents: &mut [u32], mut at: u32) -> u32 {
        while parents[at as usize] != at {
            parents[at as usize] = parents[parents[at as usize] as usize];
            at = parents[at as usize];
        }
        at
    }
    let mut parents: Vec<u32> = (0..vertices.len() as u32).collect();
    for corners in triangles {
        let roots = corners.map(|corner| root(&mut parents, corner));
        roots.iter().for_each(|&old| parents[old as usize] = roots[0].min(roots[1]).min(roots[2]));
    }
    let mut parts = vec![Vec::new(); vertices.len()];
    for corners in triangles {
        parts[root(&mut parents, corners[0]) as usize].push(corners.map(|corner| vertices[corner as usize]));
    }
    parts.retain(|part| !part.is_empty());
    parts.sort_by_cached_key(|part| !Aabb::from_points(part.as_flattened().iter().copied()).size().length().to_bits());
    if parts.len() > most {
        let rest = parts.split_off(most).concat();
        parts.push(rest);
    }
    parts
}

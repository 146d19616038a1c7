use std::fmt::{self, Display};

use glam::Vec3;

use crate::names::quoted;

/// A way in which a built shape differs from what was asked for. A shape has at most one of each kind.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShapeWarning {
    /// What happened.
    pub kind: ShapeWarningKind,
    /// The way to the first part that it happened to, such as `children[3]`; empty for the shape itself.
    pub path: String,
    /// That part's name, or its nearest named parent's.
    pub name: Option<String>,
    /// How many more parts it happened to.
    pub others: usize,
}

/// What a [`ShapeWarning`] is about.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ShapeWarningKind {
    /// A sphere, capsule or tapered capsule was scaled unevenly, and took the largest factor on all axes.
    #[non_exhaustive]
    UnevenScale {
        /// How much its own axes were to be stretched.
        scale: Vec3,
        /// The factor that it took.
        used: f32,
    },
    /// A mesh had triangles without area, which were left out.
    #[non_exhaustive]
    DegenerateTriangles {
        /// How many.
        count: usize,
    },
    /// A mesh on a dynamic body was replaced by its convex hull.
    MeshReplacedByHull,
    /// A heightfield was sheared, so a mesh stands in.
    ShearedHeightfield,
    /// A mesh on a dynamic body has materials, which the hulls that replace it do not take.
    MeshMaterialsIgnored,
}

impl Display for ShapeWarning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.name, self.path.as_str()) {
            (None, "") => {}
            (None, path) => write!(out, "{path}: ")?,
            (Some(name), "") => write!(out, "shape {}: ", quoted(name))?,
            (Some(name), path) => write!(out, "{path} ({}): ", quoted(name))?,
        }
        match self.kind {
            ShapeWarningKind::UnevenScale { scale, used } => {
                write!(out, "a sphere or capsule cannot take the uneven scale {scale}, so it takes {used} on all axes")
            }
            ShapeWarningKind::DegenerateTriangles { count: 1 } => write!(out, "1 triangle has no area and is left out"),
            ShapeWarningKind::DegenerateTriangles { count } => {
                write!(out, "{count} triangles have no area and are left out")
            }
            ShapeWarningKind::MeshReplacedByHull => out.write_str(
                "a mesh on a dynamic body is replaced by its convex hull; the strategy \"decompose\" keeps its hollows",
            ),
            ShapeWarningKind::ShearedHeightfield => {
                out.write_str("a heightfield cannot be sheared, so a mesh stands in")
            }
            ShapeWarningKind::MeshMaterialsIgnored => out.write_str(
                "the hulls that replace a mesh on a dynamic body have no materials, \
                so the collider's own friction and restitution apply",
            ),
        }?;
        if self.others > 0 { write!(out, " (and likewise for {} more)", self.others) } else { Ok(()) }
    }
}

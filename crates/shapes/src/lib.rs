//! Shape descriptors and built shapes for the Drystone physics engine.
#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod contact;

mod check;
mod desc;
pub use desc::{
    DynamicMeshStrategy, HeightfieldDesc, HeightfieldMaterial, ShapeDesc, ShapeForm, ShapeType, SurfaceMaterial,
};

mod error;
pub use error::{ShapeError, ShapeErrorKind};

#[cfg(feature = "serde")]
#[doc(hidden)]
pub mod json;
mod json_object;

mod names;
#[doc(hidden)]
pub use names::nearest_name;

mod warning;
pub use warning::{ShapeWarning, ShapeWarningKind};

mod build;
mod cache;
pub use cache::ShapeCache;

mod compound;
pub(crate) use compound::{Compound, Leaf, ShapePart};

mod cook;

mod mesh_data;
pub use drystone_geom::DecomposeOptions;
pub use mesh_data::MeshData;

mod scale;
pub use scale::IntoScale;

mod shape;
pub(crate) use shape::ShapeView;
pub use shape::{MutableCompound, Shape, SubShape};

mod solid;
mod tolerances;

#[doc(hidden)]
pub mod query;

mod describe;
pub use describe::{DescribeOptions, GeometryNode, MeshRule};

mod geometry;
pub use geometry::Geometry;
#[doc(hidden)]
pub use geometry::GeometryIdentity;

mod terrain;
pub use terrain::{
    GeneratedHeights, HeightImage, HeightfieldSource, Noise, TerrainOptions, generate_heightfield,
    generate_heightfield_with,
};

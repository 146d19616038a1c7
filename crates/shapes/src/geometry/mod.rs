//! What a renderer draws.

mod extrusion;
mod identity;
mod mesh;
mod platonic;

use std::f64::consts::PI;
use std::sync::Arc;

use drystone_geom::{MassProperties, Moments};
use glam::{DMat3, DVec3, Vec2, Vec3};
pub use identity::GeometryIdentity;

use crate::{MeshData, ShapeDesc, ShapeError, ShapeErrorKind, check, solid};

/// The most vertices that a lathe or an extrusion may come to.
const MAX_VERTICES: usize = 1 << 22;

/// Something drawn, by its parameters or as a mesh. [`Geometry::describe`] gives the shape that stands for it.
///
/// Lengths are in metres, and are full extents. What has an axis lies along Y and is centred on the origin, and what is
/// flat lies in the XZ plane and faces +Y. A clone is cheap.
///
/// ```
/// # use drystone_shapes as drystone;
/// use drystone::Geometry;
///
/// let plank = Geometry::cuboid([2.0, 0.5, 1.0]);
/// assert_eq!(plank.mesh()?.indices.len(), 12);
/// # Ok::<(), drystone::ShapeError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Geometry {
    #[non_exhaustive]
    Box { size: Vec3 },
    #[non_exhaustive]
    Sphere { radius: f32 },
    /// `height` is between the centres of the caps.
    #[non_exhaustive]
    Capsule { radius: f32, height: f32 },
    /// With one radius of 0, a cone.
    #[non_exhaustive]
    Cylinder { height: f32, top_radius: f32, bottom_radius: f32 },
    /// `radius` reaches the corners, in this and the other regular solids.
    #[non_exhaustive]
    Tetrahedron { radius: f32 },
    #[non_exhaustive]
    Octahedron { radius: f32 },
    #[non_exhaustive]
    Icosahedron { radius: f32 },
    #[non_exhaustive]
    Dodecahedron { radius: f32 },
    /// A rectangle, by its extents along x and z.
    #[non_exhaustive]
    Plane { size: Vec2 },
    #[non_exhaustive]
    Circle { radius: f32 },
    #[non_exhaustive]
    Ring { inner_radius: f32, outer_radius: f32 },
    #[non_exhaustive]
    Triangle { vertices: [Vec3; 3] },
    /// `radius` reaches the middle of the tube.
    #[non_exhaustive]
    Torus { radius: f32, tube_radius: f32 },
    /// A profile of (distance from the axis, height), turned about Y. It faces away from the axis where it climbs.
    /// It is closed if both its ends are on the axis, or if they meet.
    #[non_exhaustive]
    Lathe { profile: Arc<[Vec2]>, segments: u32 },
    /// A polygon in the XY plane, wound either way, that reaches half of `depth` each way along Z.
    #[non_exhaustive]
    Extrusion { outline: Arc<[Vec2]>, holes: Arc<[Vec<Vec2>]>, depth: f32 },
    /// An imported or custom mesh.
    Mesh(MeshData),
}

impl From<MeshData> for Geometry {
    fn from(mesh: MeshData) -> Self {
        Self::Mesh(mesh)
    }
}

impl Geometry {
    /// A box of these full extents.
    pub fn cuboid(size: impl Into<Vec3>) -> Self {
        Self::Box { size: size.into() }
    }

    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Self::Sphere { radius }
    }

    /// A capsule whose caps have their centres `height` apart.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self::Capsule { radius, height }
    }

    /// A cylinder.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self::tapered_cylinder(radius, radius, height)
    }

    /// A cylinder with unequal caps.
    pub fn tapered_cylinder(top_radius: f32, bottom_radius: f32, height: f32) -> Self {
        Self::Cylinder { height, top_radius, bottom_radius }
    }

    /// A cone with its tip up.
    pub fn cone(radius: f32, height: f32) -> Self {
        Self::tapered_cylinder(0.0, radius, height)
    }

    /// A regular tetrahedron with its corners this far from the origin.
    pub fn tetrahedron(radius: f32) -> Self {
        Self::Tetrahedron { radius }
    }

    /// A regular octahedron with its corners this far from the origin.
    pub fn octahedron(radius: f32) -> Self {
        Self::Octahedron { radius }
    }

    /// A regular icosahedron with its corners this far from the origin.
    pub fn icosahedron(radius: f32) -> Self {
        Self::Icosahedron { radius }
    }

    /// A regular dodecahedron with its corners this far from the origin.
    pub fn dodecahedron(radius: f32) -> Self {
        Self::Dodecahedron { radius }
    }

    /// A level rectangle, by its extents along x and z.
    pub fn plane(size: impl Into<Vec2>) -> Self {
        Self::Plane { size: size.into() }
    }

    /// A level disc.
    pub fn circle(radius: f32) -> Self {
        Self::Circle { radius }
    }

    /// A level disc with a hole.
    pub fn ring(inner_radius: f32, outer_radius: f32) -> Self {
        Self::Ring { inner_radius, outer_radius }
    }

    /// One triangle.
    pub fn triangle(vertices: [impl Into<Vec3>; 3]) -> Self {
        Self::Triangle { vertices: vertices.map(Into::into) }
    }

    /// A torus about Y, whose `radius` reaches the middle of its tube.
    pub fn torus(radius: f32, tube_radius: f32) -> Self {
        Self::Torus { radius, tube_radius }
    }

    /// A profile of (distance from the axis, height), turned about Y in at least 3 segments.
    pub fn lathe(profile: impl IntoIterator<Item = impl Into<Vec2>>, segments: u32) -> Self {
        Self::Lathe { profile: profile.into_iter().map(Into::into).collect(), segments }
    }

    /// A polygon in the XY plane, given a depth along Z.
    pub fn extrusion(outline: impl IntoIterator<Item = impl Into<Vec2>>, depth: f32) -> Self {
        Self::extrusion_with_holes(outline, [[Vec2::ZERO; 0]; 0], depth)
    }

    /// An extrusion with polygons cut out of it, which lie inside the outline and apart from each other.
    pub fn extrusion_with_holes(
        outline: impl IntoIterator<Item = impl Into<Vec2>>,
        holes: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Vec2>>>,
        depth: f32,
    ) -> Self {
        let holes = holes.into_iter().map(|hole| hole.into_iter().map(Into::into).collect()).collect();
        Self::Extrusion { outline: outline.into_iter().map(Into::into).collect(), holes, depth }
    }

    /// An imported or custom mesh, whose triangles are counter-clockwise from outside.
    pub fn trimesh(
        vertices: impl IntoIterator<Item = impl Into<Vec3>>,
        indices: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        Self::Mesh(MeshData::new(vertices, indices))
    }

    /// The mass, centre and inertia of what is drawn, at a density of 1 kg/m³.
    ///
    /// Flat geometry, an open mesh and geometry that is not valid have none.
    pub fn mass_properties(&self) -> Option<MassProperties> {
        self.validate().ok()?;
        match (self, self.matching_shape()) {
            (_, Some(desc)) => desc.build().ok().map(|shape| shape.mass_properties()),
            (&Self::Torus { radius, tube_radius }, _) if tube_radius <= radius => {
                let [ring, tube] = [radius, tube_radius].map(|radius| f64::from(radius) * f64::from(radius));
                let (volume, across) = (2.0 * PI * PI * f64::from(radius) * tube, ring / 2.0 + 3.0 * tube / 8.0);
                let spread = DMat3::from_diagonal(DVec3::new(across, tube / 4.0, across) * volume);
                Some(Moments { volume, center: DVec3::ZERO, spread }.into())
            }
            _ => solid::enclosed(&self.mesh().ok()?).map(Into::into),
        }
    }

    /// The shape that is exactly this geometry, if there is one.
    pub(crate) fn matching_shape(&self) -> Option<ShapeDesc> {
        Some(match *self {
            Self::Box { size } => ShapeDesc::cuboid(size),
            Self::Sphere { radius } => ShapeDesc::sphere(radius),
            Self::Capsule { radius, height } => ShapeDesc::capsule(radius, height),
            Self::Cylinder { height, top_radius, bottom_radius } if top_radius == bottom_radius => {
                ShapeDesc::cylinder(top_radius, height)
            }
            Self::Cylinder { height, top_radius, bottom_radius } => {
                ShapeDesc::tapered_cylinder(top_radius, bottom_radius, height)
            }
            Self::Tetrahedron { radius } => platonic::tetrahedron(radius),
            Self::Octahedron { radius } => platonic::octahedron(radius),
            Self::Icosahedron { radius } => platonic::icosahedron(radius),
            Self::Dodecahedron { radius } => platonic::dodecahedron(radius),
            _ => return None,
        })
    }

    /// Checks its parameters. An error names the field and its value.
    pub fn validate(&self) -> Result<(), ShapeError> {
        match self {
            Self::Box { .. } | Self::Sphere { .. } | Self::Capsule { .. } | Self::Cylinder { .. } => {
                self.matching_shape().map(|desc| desc.build()).transpose()?;
            }
            Self::Tetrahedron { radius }
            | Self::Octahedron { radius }
            | Self::Icosahedron { radius }
            | Self::Dodecahedron { radius }
            | Self::Circle { radius } => {
                check::length("radius", *radius)?;
            }
            Self::Plane { size } => {
                check::length("size.x", size.x)?;
                check::length("size.y", size.y)?;
            }
            Self::Ring { inner_radius, outer_radius } => {
                if check::length_or_zero("innerRadius", *inner_radius)? >= check::length("outerRadius", *outer_radius)?
                {
                    let problem = format!("must be below outerRadius {outer_radius}, but is {inner_radius}");
                    return Err(ShapeError::invalid("innerRadius", problem));
                }
            }
            Self::Triangle { vertices } => {
                check::points("vertices", vertices)?;
                drystone_geom::Hull::new(vertices).map_err(|error| ShapeError::invalid("vertices", error))?;
            }
            Self::Torus { radius, tube_radius } => {
                check::length("radius", *radius)?;
                check::length("tubeRadius", *tube_radius)?;
            }
            Self::Lathe { profile, segments } => {
                check_outline("profile", profile, 2)?;
                for (index, point) in profile.iter().enumerate() {
                    check::not_negative("x", point.x)
                        .map_err(|error| error.within(format_args!("profile[{index}]")))?;
                }
                if *segments < 3 {
                    return Err(ShapeError::invalid("segments", format!("must be at least 3, but is {segments}")));
                }
                check_size("segments", profile.len().saturating_mul(*segments as usize))?;
            }
            Self::Extrusion { outline, holes, depth } => {
                check::length("depth", *depth)?;
                check_outline("outline", outline, 3)?;
                holes
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, hole)| check_outline(&format!("holes[{index}]"), hole, 3))?;
                check_size("outline", 2 * (outline.len() + holes.iter().map(Vec::len).sum::<usize>()))?;
            }
            Self::Mesh(mesh) => {
                check::points("vertices", &mesh.vertices)?;
                check::indices(&mesh.indices, mesh.vertices.len())?;
                if mesh.indices.is_empty() {
                    return Err(ShapeError::invalid("indices", "a mesh needs at least one triangle, but has 0"));
                }
            }
        }
        Ok(())
    }
}

fn check_outline(field: &str, points: &[Vec2], least: usize) -> Result<(), ShapeError> {
    if points.len() < least {
        return Err(ShapeError::invalid(field, format!("needs at least {least} points, but has {}", points.len())));
    }
    check::points(field, &points.iter().map(|point| point.extend(0.0)).collect::<Vec<_>>())
}

fn check_size(field: &str, vertices: usize) -> Result<(), ShapeError> {
    let problem = || format!("the mesh would have {vertices} vertices, past the limit of {MAX_VERTICES}");
    if vertices <= MAX_VERTICES { Ok(()) } else { Err(ShapeError::new(ShapeErrorKind::TooLarge, field, problem())) }
}

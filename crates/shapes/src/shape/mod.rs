//! Built shapes.

mod assemble;
mod children;
mod materials;
mod mutable;
mod shortcuts;
mod split;
mod terrain;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub(crate) use assemble::assemble;
use drystone_geom::{Aabb, ConvexCore, MassProperties, Transform};
use glam::{Mat3, Vec3};
pub use mutable::MutableCompound;

use crate::IntoScale;
use crate::build::HullCache;
use crate::compound::{Compound, Leaf, ShapePart, Totals};
use crate::{DynamicMeshStrategy, MeshData, ShapeDesc, ShapeError, ShapeForm, ShapeType, ShapeWarning, solid};

/// A shape that is ready to collide, in the frame that it was authored in.
///
/// It is a handle: a clone shares the shape, which is freed with its last owner. An edit changes only the handle that
/// it is made through.
///
/// ```
/// # use drystone_shapes as drystone;
/// use drystone::Shape;
///
/// let plank = Shape::cuboid([2.0, 0.1, 0.5])?;
/// assert!((plank.volume() - 0.1).abs() < 1e-6);
/// assert_eq!(plank.scaled([2.0, 1.0, 1.0])?.bounds().max.x, 2.0);
/// # Ok::<(), drystone_shapes::ShapeError>(())
/// ```
#[derive(Clone)]
pub struct Shape(pub(crate) Arc<ShapeData>);

#[derive(Clone)]
pub(crate) struct ShapeData {
    parts: PartStorage,
    totals: Totals,
    mass: MassProperties,
    /// Its descriptor, without the children or samples that can be edited. Those are kept in `editable` or the built
    /// parts.
    base_desc: ShapeDesc,
    editable: Editable,
    warnings: Vec<ShapeWarning>,
    /// Set if hulls stand in for its meshes.
    pub strategy: Option<DynamicMeshStrategy>,
    pub hulls: HullCache,
    /// Its forms for a dynamic body: by hull, and by decomposition.
    dynamic: [OnceLock<Shape>; 2],
    /// Its descriptor's key, once that has been asked for.
    key: OnceLock<u64>,
    /// Once a fluid or a blast has needed them.
    skins: OnceLock<Box<[solid::Skin]>>,
}

// Most shapes are a single part, which the step should reach without another pointer.
#[allow(clippy::large_enum_variant)]
#[derive(Clone)]
enum PartStorage {
    /// In the shape's own frame.
    Single(ShapePart),
    Many(Compound),
}

/// What lies under the shape's decorators, if it can be edited.
#[derive(Clone)]
enum Editable {
    No,
    Children(Box<children::ChildList>),
    Terrain(terrain::Terrain),
}

/// A shape as collision routines see it.
#[derive(Clone, Copy)]
pub(crate) enum ShapeView<'a> {
    /// In the shape's own frame, with the key 0.
    Leaf(&'a Leaf),
    Compound(&'a Compound),
}

/// The child of a compound that was touched or hit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct SubShape {
    /// Its index in the outermost compound, or 0 if there is none.
    pub index: usize,
    /// The user data of the innermost descriptor that has some, or 0.
    pub user_data: u32,
}

impl Shape {
    /// The descriptor that builds this shape, with any edits.
    pub fn desc(&self) -> ShapeDesc {
        match &self.0.editable {
            Editable::No => self.0.base_desc.clone(),
            Editable::Children(children) => assemble::with_core(&self.0.base_desc, children.form()),
            Editable::Terrain(terrain) => assemble::with_core(&self.0.base_desc, terrain.form(self)),
        }
    }

    /// The [`key`](ShapeDesc::key) of its descriptor. It is worked out once, and again after an edit.
    pub fn key(&self) -> u64 {
        *self.0.key.get_or_init(|| self.desc().key())
    }

    /// The type of its descriptor.
    pub fn shape_type(&self) -> ShapeType {
        self.0.base_desc.shape_type()
    }

    /// The ways in which it differs from its descriptor.
    pub fn warnings(&self) -> &[ShapeWarning] {
        &self.0.warnings
    }

    /// Whether both are handles to one shape. `==` compares their descriptors.
    pub fn ptr_eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// A number that all handles to one shape share, and that no other living shape has. It suits a map from shapes to
    /// something made from them, such as meshes on a GPU, and costs nothing to get.
    ///
    /// Keep a clone of the shape beside the number. Without one the shape may be edited in place, or dropped and its
    /// address used again. Addresses differ from run to run: [`ShapeDesc::key`] does not.
    ///
    /// ```
    /// # use drystone_shapes as drystone;
    /// use drystone::Shape;
    ///
    /// let (ball, twin) = (Shape::sphere(1.0)?, Shape::sphere(1.0)?);
    /// assert_eq!(ball.address(), ball.clone().address());
    /// assert!(ball == twin && ball.address() != twin.address());
    /// # Ok::<(), drystone_shapes::ShapeError>(())
    /// ```
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// An estimate of the memory that its geometry and names take, in bytes, for keeping to a budget while loading.
    ///
    /// Data that it shares with other shapes counts in full, and a lone sphere or box counts as nothing. The call takes
    /// time in proportion to the number of children.
    pub fn memory_bytes(&self) -> usize {
        fn names(desc: &ShapeDesc) -> usize {
            desc.name.as_ref().map_or(0, String::len) + desc.form.children().iter().map(names).sum::<usize>()
        }
        let of_children = self.children().map_or(0, |children| children.iter().map(|child| names(&child.desc)).sum());
        let of_parts = match &self.0.parts {
            PartStorage::Single(part) => part.leaf.memory_bytes(),
            PartStorage::Many(compound) => {
                compound.parts().map(|(_, part)| 2 * size_of::<ShapePart>() + part.leaf.memory_bytes()).sum()
            }
        };
        names(&self.0.base_desc) + of_children + of_parts
    }

    /// The box around it. A plane's is endless, and an empty compound's is empty.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.0.totals.bounds
    }

    /// In m³. Where children overlap, each counts. Open meshes, heightfields and planes have none.
    pub fn volume(&self) -> f32 {
        self.0.mass.mass
    }

    /// In its own frame.
    pub fn center_of_mass(&self) -> Vec3 {
        self.0.mass.center
    }

    /// Its mass, centre of mass and inertia at a density of 1 kg/m³.
    pub fn mass_properties(&self) -> MassProperties {
        self.0.mass
    }

    /// Its surface, for drawing. Round shapes have 48 sides, and a plane is a square 1 km wide.
    pub fn mesh(&self) -> MeshData {
        match &self.0.parts {
            PartStorage::Single(part) => solid::leaf_mesh(&part.leaf),
            PartStorage::Many(compound) => {
                let placed = |(_, part): (_, &ShapePart)| {
                    solid::leaf_mesh(&part.leaf).mapped(part.transform.basis, part.transform.origin)
                };
                MeshData::joined(compound.parts().map(placed))
            }
        }
    }

    /// This shape, stretched along its axes. A negative factor mirrors it, and zero is an error.
    ///
    /// Spheres and capsules take the largest factor on all axes, with a warning. A hull stands in for what is no longer
    /// its type, such as an oval cylinder.
    pub fn scaled(&self, scale: impl IntoScale) -> Result<Self, ShapeError> {
        let scale = scale.into_scale();
        if scale == Vec3::ONE { Ok(self.clone()) } else { self.rebuilt(self.desc().scaled(scale), self.0.strategy) }
    }

    /// This shape with every point multiplied by a matrix, which may scale, turn, mirror and shear. A scene graph needs
    /// this for a node that is turned below a parent with an uneven scale.
    ///
    /// Round shapes are treated as [`scaled`](Self::scaled) says, and a sheared box becomes a hull. Children keep their
    /// indices. A matrix that is not finite, or that flattens the shape, is an error.
    ///
    /// ```
    /// # use drystone_shapes as drystone;
    /// use drystone::Shape;
    /// # use glam::{Mat3, Vec3};
    ///
    /// let cube = Shape::cuboid([1.0; 3])?;
    /// let leaning = cube.deformed(Mat3::from_cols(Vec3::X, Vec3::new(1.0, 1.0, 0.0), Vec3::Z))?;
    /// assert!((leaning.bounds().size().x - 2.0).abs() < 1e-5 && (leaning.volume() - 1.0).abs() < 1e-5);
    /// assert!(cube.deformed(Mat3::from_cols(Vec3::X, Vec3::X, Vec3::Z)).is_err() && cube.deformed(Mat3::NAN).is_err());
    /// # Ok::<(), drystone_shapes::ShapeError>(())
    /// ```
    pub fn deformed(&self, matrix: Mat3) -> Result<Self, ShapeError> {
        let diagonal = Vec3::new(matrix.x_axis.x, matrix.y_axis.y, matrix.z_axis.z);
        if matrix == Mat3::from_diagonal(diagonal) {
            return self.scaled(diagonal);
        }
        let desc = self.desc().decorated(|child| ShapeForm::Scaled { child, scale: Vec3::ONE, matrix: Some(matrix) });
        self.rebuilt(desc, self.0.strategy)
    }

    /// The shape that a dynamic body uses for this one: itself, unless it holds meshes. It is worked out once.
    ///
    /// A heightfield or a plane is an error.
    pub fn for_dynamic_body(&self, strategy: DynamicMeshStrategy) -> Result<Self, ShapeError> {
        if self.is_all_convex() {
            return Ok(self.clone());
        }
        let slot = &self.0.dynamic[usize::from(strategy == DynamicMeshStrategy::Decompose)];
        if let Some(known) = slot.get().filter(|_| strategy != DynamicMeshStrategy::Error) {
            return Ok(known.clone());
        }
        let dynamic = self.rebuilt(self.desc(), Some(strategy))?;
        Ok(slot.get_or_init(|| dynamic).clone())
    }

    /// The strategy by which hulls stand in for its meshes, if it came from [`for_dynamic_body`](Self::for_dynamic_body).
    #[doc(hidden)]
    pub fn mesh_strategy(&self) -> Option<DynamicMeshStrategy> {
        self.0.strategy
    }

    /// The child that the part with this key belongs to.
    #[doc(hidden)]
    pub fn sub_shape_of(&self, key: u32) -> Option<SubShape> {
        self.part(key).map(|part| {
            let index = self.children().map_or(part.owner as usize, |children| children.index_of(part.owner));
            SubShape { index, user_data: part.user_data }
        })
    }

    /// The surfaces of its convex parts. They are worked out once.
    #[doc(hidden)]
    pub fn skins(&self) -> &[solid::Skin] {
        self.0.skins.get_or_init(|| match &self.0.parts {
            PartStorage::Single(part) => solid::Skin::of(part).into_iter().collect(),
            PartStorage::Many(compound) => compound.parts().filter_map(|(_, part)| solid::Skin::of(part)).collect(),
        })
    }

    /// A close box around it after a rigid motion. That of an empty compound is a point.
    #[doc(hidden)]
    #[inline]
    pub fn bounds_at(&self, place: &Transform) -> Aabb {
        match self.kind() {
            ShapeView::Leaf(leaf) => leaf.bounds_at(place),
            ShapeView::Compound(compound) => compound.bounds_at(place),
        }
    }

    /// The farthest that a turn of one radian about a point can carry the surface outward.
    #[doc(hidden)]
    pub fn reach(&self, about: Vec3) -> f32 {
        match self.kind() {
            ShapeView::Leaf(leaf) => leaf.reach(about),
            ShapeView::Compound(compound) => compound.reach(about),
        }
    }

    /// The least full extent of its thinnest part: 0 for a mesh or heightfield, infinite for a plane or for nothing.
    #[doc(hidden)]
    #[inline]
    pub fn thickness(&self) -> f32 {
        self.0.totals.thickness
    }

    /// The half extents and the radius of a lone sphere, capsule or box, each of which is a box grown by a radius.
    #[doc(hidden)]
    #[inline(always)]
    pub fn as_rounded_box(&self) -> Option<(Vec3, f32)> {
        let ShapeView::Leaf(Leaf::Convex(convex)) = self.kind() else { return None };
        let half = match *convex.core() {
            ConvexCore::Point => Vec3::ZERO,
            ConvexCore::Segment { half_height } => Vec3::new(0.0, half_height, 0.0),
            ConvexCore::Box { half } => half,
            _ => return None,
        };
        Some((half, convex.radius()))
    }

    /// For a lone convex part, the radius by which it stands out beyond its [`reach`](Self::reach). A tapered capsule
    /// has two, and so gives none.
    #[doc(hidden)]
    #[inline]
    pub fn core_radius(&self) -> Option<f32> {
        let ShapeView::Leaf(Leaf::Convex(convex)) = self.kind() else { return None };
        (!matches!(convex.core(), ConvexCore::TaperedCapsule(_))).then(|| convex.radius())
    }

    /// Whether some part is convex, and so can touch anything.
    #[doc(hidden)]
    #[inline]
    pub fn has_volume(&self) -> bool {
        self.0.totals.convex_parts > 0
    }

    /// Whether it holds no mesh, heightfield or plane.
    #[doc(hidden)]
    pub fn is_all_convex(&self) -> bool {
        self.0.totals.convex_parts == self.part_count()
    }

    #[inline]
    pub(crate) fn kind(&self) -> ShapeView<'_> {
        match &self.0.parts {
            PartStorage::Single(part) => ShapeView::Leaf(&part.leaf),
            PartStorage::Many(compound) => ShapeView::Compound(compound),
        }
    }

    /// Its leaves, in the order of its descriptor.
    pub(crate) fn leaves(&self) -> Vec<Leaf> {
        match (self.children(), &self.0.parts) {
            (Some(children), _) => children.iter().flat_map(children::Child::parts).map(|part| part.leaf).collect(),
            (None, PartStorage::Single(part)) => vec![part.leaf.clone()],
            (None, PartStorage::Many(compound)) => compound.parts().map(|(_, part)| part.leaf.clone()).collect(),
        }
    }

    /// Those of its forms for a dynamic body that have been worked out.
    pub(crate) fn dynamic_forms(&self) -> impl Iterator<Item = &Self> {
        self.0.dynamic.iter().filter_map(OnceLock::get)
    }

    fn part(&self, key: u32) -> Option<&ShapePart> {
        match &self.0.parts {
            PartStorage::Single(part) => Some(part),
            PartStorage::Many(compound) => compound.part(key),
        }
    }

    /// The keys of the parts of one of the outermost compound's children. Any other shape is its own child 0.
    fn keys_of_child(&self, index: usize) -> Range<u32> {
        if let Some(children) = self.children() {
            return children.get(index).map_or(0..0, |child| child.keys());
        }
        // The keys count up from 0 in the order of the children, so a binary search finds where a child's begin.
        let first_key = |index: usize| {
            let mut keys = 0..self.part_count() as u32;
            while !keys.is_empty() {
                let middle = keys.start.midpoint(keys.end);
                let is_before = self.part(middle).is_some_and(|part| (part.owner as usize) < index);
                keys = if is_before { middle + 1..keys.end } else { keys.start..middle };
            }
            keys.start
        };
        first_key(index)..first_key(index.saturating_add(1))
    }

    fn part_count(&self) -> usize {
        match &self.0.parts {
            PartStorage::Single(_) => 1,
            PartStorage::Many(compound) => compound.part_count(),
        }
    }

    /// Changes this handle's own copy.
    fn edit(&mut self, change: impl FnOnce(&mut ShapeData)) {
        let built = Arc::make_mut(&mut self.0);
        change(built);
        built.totals = built.parts.totals();
        built.mass = built.editable.mass(&built.totals);
        (built.dynamic, built.key, built.skins) = Default::default();
    }
}

impl Editable {
    fn mass(&self, totals: &Totals) -> MassProperties {
        let mut mass = MassProperties::from(totals.moments);
        if let Self::Children(children) = self {
            mass.center += children.mass_shift();
        }
        mass
    }
}

impl PartStorage {
    fn totals(&self) -> Totals {
        match self {
            Self::Single(part) => part.totals(),
            Self::Many(compound) => compound.totals(),
        }
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.0, &other.0);
        let alike = ours.totals.bounds == theirs.totals.bounds && ours.strategy == theirs.strategy;
        self.ptr_eq(other) || (alike && self.desc() == other.desc())
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Shape")
            .field("type", &self.shape_type())
            .field("parts", &self.part_count())
            .field("bounds", &self.bounds())
            .finish_non_exhaustive()
    }
}

//! Numbers, vectors and choices.

use drystone::glam::{DVec3, Quat, Vec3};
use drystone::{Combine, DynamicMeshStrategy, Filter, Pose};

use crate::boundary::*;

/// 0 for false or 1 for true. Any other value is an error.
pub type DsBool = u32;

/// In place of an index: there is none.
pub const DS_NO_INDEX: u32 = 0xFFFF_FFFF;

/// How the friction or restitution of two surfaces become one number. If they name different rules, the lower wins.
pub type DsCombine = u32;
/// Leaves the rule to the body, the other surface or the world.
pub const DS_COMBINE_UNSET: DsCombine = 0;
/// (a + b) / 2.
pub const DS_COMBINE_AVERAGE: DsCombine = 1;
/// The smaller.
pub const DS_COMBINE_MINIMUM: DsCombine = 2;
/// The larger.
pub const DS_COMBINE_MAXIMUM: DsCombine = 3;
/// a * b.
pub const DS_COMBINE_MULTIPLY: DsCombine = 4;
/// sqrt(a * b).
pub const DS_COMBINE_GEOMETRIC_MEAN: DsCombine = 5;
/// The average, but it gives way to any other rule that a surface names.
pub const DS_COMBINE_FALLBACK_AVERAGE: DsCombine = 6;

/// What becomes of a triangle mesh on a dynamic body, whose shape needs an inside.
pub type DsMeshStrategy = u32;
/// Leaves the choice to the world.
pub const DS_MESH_STRATEGY_UNSET: DsMeshStrategy = 0;
/// Its convex hull stands in, with a warning.
pub const DS_MESH_STRATEGY_CONVEX: DsMeshStrategy = 1;
/// Several hulls that follow its hollows stand in.
pub const DS_MESH_STRATEGY_DECOMPOSE: DsMeshStrategy = 2;
/// It is refused.
pub const DS_MESH_STRATEGY_ERROR: DsMeshStrategy = 3;

/// A set of axes: `DS_AXIS_` values joined with `|`.
pub type DsAxes = u32;
/// The X axis.
pub const DS_AXIS_X: DsAxes = 1;
/// The Y axis.
pub const DS_AXIS_Y: DsAxes = 2;
/// The Z axis.
pub const DS_AXIS_Z: DsAxes = 4;

/// A direction, a velocity, a size or a point in a local frame.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct DsVec3 {
    /// Along X.
    pub x: f32,
    /// Along Y, which is up.
    pub y: f32,
    /// Along Z.
    pub z: f32,
}

/// A point in double precision, in metres. It is in the world unless its description says otherwise.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct DsPosition {
    /// Along X.
    pub x: f64,
    /// Along Y, which is up.
    pub y: f64,
    /// Along Z.
    pub z: f64,
}

/// A rotation, as a unit quaternion. No rotation is {0, 0, 0, 1}.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub struct DsQuat {
    /// The axis's X times the sine of half the angle.
    pub x: f32,
    /// Likewise for Y.
    pub y: f32,
    /// Likewise for Z.
    pub z: f32,
    /// The cosine of half the angle.
    pub w: f32,
}

/// A position and a rotation.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DsPose {
    /// In metres.
    pub position: DsPosition,
    /// The rotation.
    pub rotation: DsQuat,
}

/// A box along the axes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DsBounds {
    /// The low corner, in metres.
    pub minimum: DsPosition,
    /// The high corner, in metres.
    pub maximum: DsPosition,
}

/// What a collider meets. Two colliders meet only if each accepts the other.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DsFilter {
    /// The layers that it is in, one bit each. By default 1.
    pub layers: u64,
    /// It accepts only what is in one of these layers. By default all.
    pub collides_with: u64,
    /// It refuses whatever is in one of these layers. By default none.
    pub ignores: u64,
    /// Colliders that share a group other than 0 never meet. It must fit in 32 bits.
    pub group: u64,
}

impl Default for DsQuat {
    fn default() -> Self {
        Quat::IDENTITY.into()
    }
}

macro_rules! same_fields {
    ($c:ident, $engine:ident, $make:ident, $($field:ident)*) => {
        impl From<$c> for $engine {
            fn from(value: $c) -> Self {
                Self::$make($(value.$field),*)
            }
        }

        impl From<$engine> for $c {
            fn from(value: $engine) -> Self {
                Self { $($field: value.$field),* }
            }
        }
    };
}
same_fields!(DsVec3, Vec3, new, x y z);
same_fields!(DsPosition, DVec3, new, x y z);
same_fields!(DsQuat, Quat, from_xyzw, x y z w);

impl DsPose {
    pub(crate) fn new(position: DVec3, rotation: Quat) -> Self {
        Self { position: position.into(), rotation: rotation.into() }
    }
}

impl From<Pose> for DsPose {
    fn from(pose: Pose) -> Self {
        Self::new(pose.position.as_dvec3(), pose.rotation)
    }
}

impl From<[DVec3; 2]> for DsBounds {
    fn from([minimum, maximum]: [DVec3; 2]) -> Self {
        Self { minimum: minimum.into(), maximum: maximum.into() }
    }
}

impl DsBounds {
    pub(crate) fn checked(self, name: &str) -> Outcome<[DVec3; 2]> {
        let (low, high) = (DVec3::from(self.minimum), DVec3::from(self.maximum));
        let crossed =
            || Failure::invalid(name, format_args!("the low corner {low} must be at or below the high one, {high}"));
        low.cmple(high).all().then_some([low, high]).ok_or_else(crossed)
    }
}

impl From<Filter> for DsFilter {
    fn from(Filter { layers, collides_with, ignores, group, .. }: Filter) -> Self {
        Self { layers, collides_with, ignores, group: group.into() }
    }
}

impl DsFilter {
    pub(crate) fn to_engine(self) -> Outcome<Filter> {
        let too_large = |_| Failure::invalid("filter.group", format_args!("{} does not fit in 32 bits", self.group));
        let group = self.group.try_into().map_err(too_large)?;
        Ok(Filter::default().layers(self.layers).collides_with(self.collides_with).ignores(self.ignores).group(group))
    }
}

/// The header's `DS_UNSET`. It is not NaN, so that a NaN from a fault in the caller's arithmetic is still an error.
pub(crate) const UNSET: f32 = f32::MIN;
pub(crate) const UNSET_VECTOR: DsVec3 = DsVec3 { x: UNSET, y: UNSET, z: UNSET };
pub(crate) const UNSET_POSITION: DsPosition = DsPosition { x: UNSET as f64, y: UNSET as f64, z: UNSET as f64 };

pub(crate) fn if_set(value: f32) -> Option<f32> {
    (value != UNSET).then_some(value)
}

pub(crate) fn vector_if_set(name: &str, value: DsVec3) -> Outcome<Option<Vec3>> {
    match [value.x, value.y, value.z].map(if_set) {
        [Some(x), Some(y), Some(z)] => Ok(Some(Vec3::new(x, y, z))),
        [None, None, None] => Ok(None),
        _ => Err(Failure::invalid(name, "some of its numbers are DS_UNSET; set all three or none")),
    }
}

pub(crate) fn flag(name: &str, value: DsBool) -> Outcome<bool> {
    choice(name, value, &[false, true])
}

/// The entry of a table whose indices are the header's numbers.
pub(crate) fn choice<T: Copy>(name: &str, value: u32, table: &[T]) -> Outcome<T> {
    let unknown = || Failure::invalid(name, format_args!("must be from 0 to {}, not {value}", table.len() - 1));
    table.get(value as usize).copied().ok_or_else(unknown)
}

/// Undoes [`choice`].
pub(crate) fn code<T: PartialEq>(value: T, table: &[T]) -> u32 {
    table.iter().position(|entry| *entry == value).map_or(DS_NO_INDEX, |index| index as u32)
}

pub(crate) fn index_or_none(index: Option<impl Into<u32>>) -> u32 {
    index.map_or(DS_NO_INDEX, Into::into)
}

pub(crate) fn axes(name: &str, mask: DsAxes) -> Outcome<[bool; 3]> {
    if mask > 7 {
        return Err(Failure::invalid(name, format_args!("{mask} is not a set of DS_AXIS_ values")));
    }
    Ok([DS_AXIS_X, DS_AXIS_Y, DS_AXIS_Z].map(|axis| mask & axis != 0))
}

pub(crate) fn axes_mask([x, y, z]: [bool; 3]) -> DsAxes {
    u32::from(x) | u32::from(y) << 1 | u32::from(z) << 2
}

/// Checks a point for one of the engine's calls that return no error.
pub(crate) fn finite_point(name: &str, point: DsPosition) -> Outcome<DVec3> {
    /// In metres. Queries find nothing from farther out.
    const FARTHEST: f64 = 1e15;
    let point = DVec3::from(point);
    let is_near = point.abs().cmple(DVec3::splat(FARTHEST)).all();
    let far = || Failure::invalid(name, format_args!("must be finite and within 1e15 m, not {point}"));
    is_near.then_some(point).ok_or_else(far)
}

pub(crate) fn nonzero(name: &str, direction: DsVec3) -> Outcome<Vec3> {
    let direction = Vec3::from(direction);
    let unusable = || Failure::invalid(name, format_args!("must be finite and not zero, not {direction}"));
    (direction.is_finite() && direction != Vec3::ZERO).then_some(direction).ok_or_else(unusable)
}

pub(crate) fn non_negative(name: &str, value: f32) -> Outcome<f32> {
    if value >= 0.0 { Ok(value) } else { Err(Failure::invalid(name, format_args!("must be 0 or more, not {value}"))) }
}

pub(crate) const COMBINES: &[Option<Combine>] = &[
    None,
    Some(Combine::Average),
    Some(Combine::Minimum),
    Some(Combine::Maximum),
    Some(Combine::Multiply),
    Some(Combine::GeometricMean),
    Some(Combine::FallbackAverage),
];

pub(crate) const MESH_STRATEGIES: &[Option<DynamicMeshStrategy>] =
    &[None, Some(DynamicMeshStrategy::Convex), Some(DynamicMeshStrategy::Decompose), Some(DynamicMeshStrategy::Error)];

/// Gives the version of the library that is linked, to compare with the header's `DS_VERSION`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_version(version: PtrMut<u32>) -> DsStatus {
    let parts = [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")];
    let number = |sum, part: &&str| sum * 1000 + part.parse::<u32>().expect("Cargo gives numbers");
    call(&mut || version.put("version", parts.iter().fold(0, number)))
}

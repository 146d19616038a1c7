//! Paths.

use drystone::{PathDesc, PathMotor, PathRotation};

use crate::boundary::*;
use crate::joint::desc::DsAttachment;
use crate::values::*;

/// How a body on a path may turn. The path's own axes are X along it and Y up.
pub type DsPathRotation = u32;
/// In any way, as a bead does.
pub const DS_PATH_ROTATION_FREE: DsPathRotation = 0;
/// With the path's axes, as a car on a roller coaster does.
pub const DS_PATH_ROTATION_FOLLOW: DsPathRotation = 1;
/// With those, and freely about the direction of travel.
pub const DS_PATH_ROTATION_ABOUT_TANGENT: DsPathRotation = 2;
/// With those, and freely about the up direction.
pub const DS_PATH_ROTATION_ABOUT_UP: DsPathRotation = 3;
/// Not at all, as a lift does.
pub const DS_PATH_ROTATION_FIXED: DsPathRotation = 4;

const ROTATIONS: &[PathRotation] =
    &[PathRotation::Free, PathRotation::Follow, PathRotation::AboutTangent, PathRotation::AboutUp, PathRotation::Fixed];

/// Keeps a point of a body on a smooth curve through some points. The world copies the arrays.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsPathDesc {
    /// Filled in by the library.
    pub header: DsHeader,
    /// The frame that the points are in, which carries the path. By default the world's.
    pub first: DsAttachment,
    /// What rides it.
    pub second: DsAttachment,
    /// At least 2, or 3 if it is closed, in metres.
    pub points: Ptr<DsVec3>,
    /// Null, or the up direction at each point, to bank it.
    pub ups: Ptr<DsVec3>,
    /// The number of points.
    pub point_count: usize,
    /// Whether it goes on from the last point to the first.
    pub closed: DsBool,
    /// By default free.
    pub rotation: DsPathRotation,
    /// About how many metres along it the body starts. By default `DS_UNSET`, for the nearest place.
    pub distance: f32,
    /// Kept for a later release. Leave it at 0.
    pub reserved: u32,
}

/// A motor, a spring or friction along a path, which works as a `DsDrive` does.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsPathMotor {
    /// Filled in by the library.
    pub header: DsHeader,
    /// In metres from the path's start.
    pub position_target: f32,
    /// In m/s.
    pub velocity_target: f32,
    /// In N/m.
    pub stiffness: f32,
    /// In N s/m.
    pub damping: f32,
    /// In N. By default infinity.
    pub maximum_force: f32,
}

/// A path as it is now.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsPathState {
    /// Filled in by the library.
    pub header: DsHeader,
    /// Of the whole curve, in metres.
    pub length: f32,
    /// How far along it the body is, in metres.
    pub distance: f32,
    /// The body's speed along it, in m/s.
    pub speed: f32,
    /// At the end of the last step, in N.
    pub motor_force: f32,
}
growable!(DsPathDesc.reserved, DsPathMotor, DsPathState);

impl Default for DsPathDesc {
    fn default() -> Self {
        Self {
            header: DsHeader::default(),
            first: DsAttachment { space: crate::joint::desc::DS_SPACE_BODY, ..DsAttachment::default() },
            second: DsAttachment::default(),
            points: Ptr::default(),
            ups: Ptr::default(),
            point_count: 0,
            closed: 0,
            rotation: DS_PATH_ROTATION_FREE,
            distance: UNSET,
            reserved: 0,
        }
    }
}

impl Default for DsPathMotor {
    fn default() -> Self {
        let PathMotor { position_target, velocity_target, stiffness, damping, maximum_force, .. } =
            PathMotor::default();
        Self { header: DsHeader::default(), position_target, velocity_target, stiffness, damping, maximum_force }
    }
}

impl From<DsPathMotor> for PathMotor {
    fn from(motor: DsPathMotor) -> Self {
        Self::default()
            .position_target(motor.position_target)
            .velocity_target(motor.velocity_target)
            .stiffness(motor.stiffness)
            .damping(motor.damping)
            .maximum_force(motor.maximum_force)
    }
}

/// Fills in an open path with no points and no body yet.
#[unsafe(no_mangle)]
pub extern "C" fn ds_path_desc_init(desc: PtrMut<DsPathDesc>, size: usize) -> DsStatus {
    desc.init("desc", size)
}

/// Fills in a motor with its targets and gains at 0.
#[unsafe(no_mangle)]
pub extern "C" fn ds_path_motor_init(motor: PtrMut<DsPathMotor>, size: usize) -> DsStatus {
    motor.init("motor", size)
}

/// Puts a body on a path, which goes when one of its bodies is removed. `path` gets its handle, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_add_path(world: PtrMut<DsWorld>, desc: Ptr<DsPathDesc>, path: PtrMut<DsPath>) -> DsStatus {
    world.write(|world| {
        let given = desc.load("desc")?;
        let points = given.points.slice("points", given.point_count)?;
        let ups = given.ups.slice("ups", if given.ups.is_null() { 0 } else { given.point_count })?;
        let mut desc = PathDesc::new(given.second.to_engine("second")?, points.iter().copied())
            .first(given.first.to_engine("first")?)
            .ups(ups.iter().copied())
            .closed(flag("closed", given.closed)?)
            .rotation(choice("rotation", given.rotation, ROTATIONS)?);
        desc.distance = if_set(given.distance);
        path.put_optional("path", || Ok(world.add_path(desc)?.to_c()))
    })
}

/// Removes a path.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_remove_path(world: PtrMut<DsWorld>, path: DsPath) -> DsStatus {
    world.write(|world| Ok(world.remove_path(id(path)?)?))
}

/// Lists the paths, in the order of their indices.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_paths(
    world: Ptr<DsWorld>,
    paths: PtrMut<DsPath>,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| paths.put_list("paths", capacity, count, || Ok(world.paths().map(|path| path.handle().to_c()))))
}

/// Changes a path's motor, or with null takes it away.
#[unsafe(no_mangle)]
pub extern "C" fn ds_path_set_motor(world: PtrMut<DsWorld>, path: DsPath, motor: Ptr<DsPathMotor>) -> DsStatus {
    world.write(|world| {
        let motor = (!motor.is_null()).then(|| motor.load("motor")).transpose()?;
        Ok(world.set_path_motor(id(path)?, motor.map(PathMotor::from))?)
    })
}

/// Reads how far along its path a body is.
#[unsafe(no_mangle)]
pub extern "C" fn ds_path_state(
    world: Ptr<DsWorld>,
    path: DsPath,
    state: PtrMut<DsPathState>,
    size: usize,
) -> DsStatus {
    world.read(|world| {
        let path = world.path(id(path)?)?;
        let (length, distance, speed, motor_force) = (path.length(), path.distance(), path.speed(), path.motor_force());
        state.store("state", size, DsPathState { header: DsHeader::default(), length, distance, speed, motor_force })
    })
}

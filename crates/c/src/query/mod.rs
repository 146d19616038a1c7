//! Queries. A filter may be null, to see every collider that is not a sensor. A direction may have any length but 0,
//! and a maximum distance is in metres and may be infinite.

use drystone::glam::{DVec3, Quat};
use drystone::{BodyDesc, BodyKind, ColliderHandle, Hit, OverlapHit, World};

use crate::boundary::*;
use crate::shape::DsShape;
use crate::values::*;

pub mod filter;

use filter::{DsQueryFilter, query};

/// Where a ray or a swept shape meets a collider, or a collider's closest point.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DsHit {
    /// Filled in by the library.
    pub header: DsHeader,
    /// The body, or 0 if nothing was found. All else is then 0 too.
    pub body: DsBody,
    /// Its collider.
    pub collider: DsCollider,
    /// The collider's user data, which is the body's if it has none.
    pub user_data: u64,
    /// The body's own user data.
    pub body_user_data: u64,
    /// On the collider's surface. For a ray or a point that starts inside, the start itself.
    pub point: DsPosition,
    /// Unit length, out of the collider.
    pub normal: DsVec3,
    /// From the start of the query, in metres.
    pub distance: f32,
    /// Whether the query starts inside a solid or in overlap. The distance is then 0.
    pub inside: DsBool,
    /// How far along the normal a shape or a point that starts inside must go to be clear, in metres.
    pub depth: f32,
    /// The child of a compound, or 0 for other shapes.
    pub sub_shape: u32,
    /// That child's user data.
    pub sub_shape_user_data: u32,
    /// On a mesh the triangle's index, on a heightfield twice the quad's plus 0 or 1, or `DS_NO_INDEX`.
    pub triangle: u32,
    /// The index of that triangle's material, or `DS_NO_INDEX`.
    pub material: u32,
}

/// A collider that a shape, a box or a point overlaps.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsOverlap {
    /// Filled in by the library.
    pub header: DsHeader,
    /// The body.
    pub body: DsBody,
    /// Its collider.
    pub collider: DsCollider,
    /// The collider's user data, which is the body's if it has none.
    pub user_data: u64,
    /// The body's own user data.
    pub body_user_data: u64,
    /// A child of a compound that is overlapped, or 0 for other shapes.
    pub sub_shape: u32,
    /// That child's user data.
    pub sub_shape_user_data: u32,
}
growable!(DsHit, DsOverlap);

/// The collider's and its body's.
fn user_data(world: &World, collider: ColliderHandle) -> [u64; 2] {
    let collider = world.collider(collider).expect("a query finds only live colliders");
    [collider.user_data(), world.body(collider.body()).expect("a collider has a body").user_data()]
}

impl DsHit {
    fn new(world: &World, hit: Hit) -> Self {
        let [user_data, body_user_data] = user_data(world, hit.collider);
        Self {
            header: DsHeader::default(),
            body: hit.body.to_c(),
            collider: hit.collider.to_c(),
            user_data,
            body_user_data,
            point: hit.point_f64.into(),
            normal: hit.normal.into(),
            distance: hit.distance,
            inside: hit.inside.into(),
            depth: hit.depth,
            sub_shape: hit.sub_shape.index as u32,
            sub_shape_user_data: hit.sub_shape.user_data,
            triangle: index_or_none(hit.triangle),
            material: index_or_none(hit.material),
        }
    }
}

impl DsOverlap {
    fn new(world: &World, hit: OverlapHit) -> Self {
        let [user_data, body_user_data] = user_data(world, hit.collider);
        Self {
            header: DsHeader::default(),
            body: hit.body.to_c(),
            collider: hit.collider.to_c(),
            user_data,
            body_user_data,
            sub_shape: hit.sub_shape.index as u32,
            sub_shape_user_data: hit.sub_shape.user_data,
        }
    }
}

/// A shape may be put wherever a body may.
fn checked_pose(position: DsPosition, rotation: DsQuat) -> Outcome<(DVec3, Quat)> {
    let body = BodyDesc::new(BodyKind::Static).position_f64(position).rotation(rotation.into());
    body.validate()?;
    Ok((body.position, body.rotation))
}

fn reach(maximum_distance: f32) -> Outcome<f32> {
    non_negative("maximum_distance", maximum_distance)
}

fn first(world: &World, found: Option<Hit>) -> DsHit {
    found.map(|hit| DsHit::new(world, hit)).unwrap_or_default()
}

/// Finds the first thing that a ray meets. A miss is no error, and gives a hit whose `body` is 0.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_cast_ray(
    world: Ptr<DsWorld>,
    origin: DsPosition,
    direction: DsVec3,
    maximum_distance: f32,
    filter: Ptr<DsQueryFilter>,
    hit: PtrMut<DsHit>,
    size: usize,
) -> DsStatus {
    query(world, filter, |world, filter| {
        let (origin, direction) = (finite_point("origin", origin)?, nonzero("direction", direction)?);
        hit.store("hit", size, first(world, world.cast_ray_f64(origin, direction, reach(maximum_distance)?, filter)))
    })
}

/// Lists where a ray first meets each collider on its way, nearest first.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_cast_ray_all(
    world: Ptr<DsWorld>,
    origin: DsPosition,
    direction: DsVec3,
    maximum_distance: f32,
    filter: Ptr<DsQueryFilter>,
    hits: PtrMut<DsHit>,
    size: usize,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    query(world, filter, |world, filter| {
        let (origin, direction) = (finite_point("origin", origin)?, nonzero("direction", direction)?);
        let found = world.cast_ray_all_f64(origin, direction, reach(maximum_distance)?, filter);
        hits.store_list("hits", (size, capacity), count, || Ok(found.into_iter().map(|hit| DsHit::new(world, hit))))
    })
}

/// Finds the first thing that a shape meets as it moves in a straight line without turning. A miss has a `body` of 0.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_cast_shape(
    world: Ptr<DsWorld>,
    shape: Ptr<DsShape>,
    position: DsPosition,
    rotation: DsQuat,
    direction: DsVec3,
    maximum_distance: f32,
    filter: Ptr<DsQueryFilter>,
    hit: PtrMut<DsHit>,
    size: usize,
) -> DsStatus {
    query(world, filter, |world, filter| {
        let ((position, rotation), direction) = (checked_pose(position, rotation)?, nonzero("direction", direction)?);
        let found =
            world.cast_shape_f64(shape.shape()?, position, rotation, direction, reach(maximum_distance)?, filter);
        hit.store("hit", size, first(world, found))
    })
}

/// Finds the nearest point of any collider. A point inside a solid is its own nearest point. A miss has a `body` of 0.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_closest_point(
    world: Ptr<DsWorld>,
    point: DsPosition,
    maximum_distance: f32,
    filter: Ptr<DsQueryFilter>,
    hit: PtrMut<DsHit>,
    size: usize,
) -> DsStatus {
    query(world, filter, |world, filter| {
        let found = world.closest_point_f64(finite_point("point", point)?, reach(maximum_distance)?, filter);
        hit.store("hit", size, first(world, found))
    })
}

/// Lists the colliders that a shape overlaps.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_overlap_shape(
    world: Ptr<DsWorld>,
    shape: Ptr<DsShape>,
    position: DsPosition,
    rotation: DsQuat,
    filter: Ptr<DsQueryFilter>,
    overlaps: PtrMut<DsOverlap>,
    size: usize,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    query(world, filter, |world, filter| {
        let (position, rotation) = checked_pose(position, rotation)?;
        let found = world.overlap_shape_f64(shape.shape()?, position, rotation, filter);
        overlaps.store_list("overlaps", (size, capacity), count, || {
            Ok(found.into_iter().map(|hit| DsOverlap::new(world, hit)))
        })
    })
}

/// Lists the colliders that overlap the box between a low and a high corner. It may be flat or infinite.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_overlap_box(
    world: Ptr<DsWorld>,
    minimum: DsPosition,
    maximum: DsPosition,
    filter: Ptr<DsQueryFilter>,
    overlaps: PtrMut<DsOverlap>,
    size: usize,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    query(world, filter, |world, filter| {
        let [minimum, maximum] = DsBounds { minimum, maximum }.checked("minimum")?;
        let found = world.overlap_box_f64(minimum, maximum, filter);
        overlaps.store_list("overlaps", (size, capacity), count, || {
            Ok(found.into_iter().map(|hit| DsOverlap::new(world, hit)))
        })
    })
}

/// Lists the solid colliders that hold a point.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_overlap_point(
    world: Ptr<DsWorld>,
    point: DsPosition,
    filter: Ptr<DsQueryFilter>,
    overlaps: PtrMut<DsOverlap>,
    size: usize,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    query(world, filter, |world, filter| {
        let found = world.overlap_point_f64(finite_point("point", point)?, filter);
        overlaps.store_list("overlaps", (size, capacity), count, || {
            Ok(found.into_iter().map(|hit| DsOverlap::new(world, hit)))
        })
    })
}

//! Adding, finding and removing bodies.

use std::ffi::c_char;

use drystone::Wake;

use crate::boundary::*;
use crate::values::*;

pub mod desc;
pub mod motion;
pub mod read;
pub mod write;

use desc::DsBodyDesc;

fn waking(wake: DsBool) -> Outcome<Wake> {
    choice("wake", wake, &[Wake::Nothing, Wake::Touching])
}

/// Adds a body, which can be used at once. `body` gets its handle, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_add_body(world: PtrMut<DsWorld>, desc: Ptr<DsBodyDesc>, body: PtrMut<DsBody>) -> DsStatus {
    world.write(|world| body.put_optional("body", || Ok(world.add_body(desc.load("desc")?.to_engine()?)?.to_c())))
}

/// Adds `count` bodies or, if one is refused, none. They wake the sleepers that they touch only if `wake` is set.
/// `bodies` has room for their handles, or is null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_add_bodies(
    world: PtrMut<DsWorld>,
    descs: Ptr<DsBodyDesc>,
    count: usize,
    wake: DsBool,
    bodies: PtrMut<DsBody>,
) -> DsStatus {
    world.write(|world| {
        let descs = descs.load_all("descs", count, DsBodyDesc::to_engine)?;
        bodies.put_list("bodies", if bodies.is_null() { 0 } else { count }, PtrMut::lend(&mut 0), || {
            Ok(world.add_bodies(&descs, waking(wake)?)?.into_iter().map(Handle::to_c))
        })
    })
}

/// Removes a body with its colliders and joints, and wakes what it held.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_remove_body(world: PtrMut<DsWorld>, body: DsBody) -> DsStatus {
    world.write(|world| Ok(world.remove_body(id(body)?)?))
}

/// Removes `count` bodies or, if a handle is bad, none. What they held wakes only if `wake` is set.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_remove_bodies(
    world: PtrMut<DsWorld>,
    bodies: Ptr<DsBody>,
    count: usize,
    wake: DsBool,
) -> DsStatus {
    world.write(|world| {
        let bodies = bodies.slice("bodies", count)?.iter().map(|&body| id(body)).collect::<Outcome<Vec<_>>>()?;
        Ok(world.remove_bodies(&bodies, waking(wake)?)?)
    })
}

/// Lists all the bodies, disabled ones too, in the order of their indices.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_bodies(
    world: Ptr<DsWorld>,
    bodies: PtrMut<DsBody>,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        bodies.put_list("bodies", capacity, count, || Ok(world.bodies().map(|body| body.handle().to_c())))
    })
}

/// Gives the first body with this name, or 0. It looks at every body, so keep the handle.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_body_named(world: Ptr<DsWorld>, name: Ptr<c_char>, body: PtrMut<DsBody>) -> DsStatus {
    world.read(|world| body.put("body", or_zero(world.body_named(name.text("name")?))))
}

/// Keeps two bodies from colliding, whatever their filters say.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_exclude_pair(world: PtrMut<DsWorld>, first: DsBody, second: DsBody) -> DsStatus {
    world.write(|world| Ok(world.exclude_pair(id(first)?, id(second)?)?))
}

/// Undoes `ds_world_exclude_pair`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_include_pair(world: PtrMut<DsWorld>, first: DsBody, second: DsBody) -> DsStatus {
    world.write(|world| Ok(world.include_pair(id(first)?, id(second)?)?))
}

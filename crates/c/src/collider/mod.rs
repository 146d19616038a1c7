//! Adding, reading and removing colliders.

use std::ffi::c_char;

use crate::boundary::*;
use crate::shape::DsShape;
use crate::values::*;

pub mod desc;
pub mod write;

use desc::DsColliderDesc;

/// A collider as it is now. Its settings are those that take effect, after falling back on the body's and the world's.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsColliderState {
    /// Filled in by the library.
    pub header: DsHeader,
    /// The body that it is on.
    pub body: DsBody,
    /// Yours.
    pub user_data: u64,
    /// In the world.
    pub pose: DsPose,
    /// In the world.
    pub bounds: DsBounds,
    /// What it meets.
    pub filter: DsFilter,
    /// In kg/m^3.
    pub density: f32,
    /// The coefficient of friction.
    pub friction: f32,
    /// The coefficient of restitution.
    pub restitution: f32,
    /// As a share of the normal force times the radius.
    pub rolling_resistance: f32,
    /// Whether it only reports overlaps.
    pub sensor: DsBool,
    /// Whether it is enabled itself. It takes part only while its body is too.
    pub enabled: DsBool,
}
growable!(DsColliderState);

/// Adds a collider to a body, whose mass follows. `collider` gets its handle, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_add_collider(
    world: PtrMut<DsWorld>,
    body: DsBody,
    desc: Ptr<DsColliderDesc>,
    collider: PtrMut<DsCollider>,
) -> DsStatus {
    world.write(|world| {
        collider.put_optional("collider", || Ok(world.add_collider(id(body)?, desc.load("desc")?.to_engine()?)?.to_c()))
    })
}

/// Removes a collider, and wakes what it held. Its body stays.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_remove_collider(world: PtrMut<DsWorld>, collider: DsCollider) -> DsStatus {
    world.write(|world| Ok(world.remove_collider(id(collider)?)?))
}

/// Gives the first collider with this name, or 0. It looks at every collider, so keep the handle.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_collider_named(
    world: Ptr<DsWorld>,
    name: Ptr<c_char>,
    collider: PtrMut<DsCollider>,
) -> DsStatus {
    world.read(|world| collider.put("collider", or_zero(world.collider_named(name.text("name")?))))
}

/// Reads a collider's place and the settings that take effect.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_state(
    world: Ptr<DsWorld>,
    collider: DsCollider,
    state: PtrMut<DsColliderState>,
    size: usize,
) -> DsStatus {
    world.read(|world| {
        let collider = world.collider(id(collider)?)?;
        let value = DsColliderState {
            header: DsHeader::default(),
            body: collider.body().to_c(),
            user_data: collider.user_data(),
            pose: DsPose::new(collider.position_f64(), collider.pose().rotation),
            bounds: collider.bounds_f64().into(),
            filter: collider.filter().into(),
            density: collider.density(),
            friction: collider.friction(),
            restitution: collider.restitution(),
            rolling_resistance: collider.rolling_resistance(),
            sensor: collider.is_sensor().into(),
            enabled: collider.is_enabled().into(),
        };
        state.store("state", size, value)
    })
}

/// Reads a collider's settings as they were given. The pointers in the result are null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_desc(
    world: Ptr<DsWorld>,
    collider: DsCollider,
    desc: PtrMut<DsColliderDesc>,
    size: usize,
) -> DsStatus {
    world.read(|world| {
        let collider = world.collider(id(collider)?)?;
        let mut value = DsColliderDesc::from(&collider.desc());
        // A world file can set a part of a filter, which leaves the rest to the body.
        if value.has_filter != 0 {
            value.filter = collider.filter().into();
        }
        desc.store("desc", size, value)
    })
}

/// Gives a collider's shape with its edits, before the body's scale. You own this share of it, and must free it.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_shape(
    world: Ptr<DsWorld>,
    collider: DsCollider,
    shape: PtrMut<PtrMut<DsShape>>,
) -> DsStatus {
    shape.create("shape", || {
        world.get("world")?.view(|world| Ok(DsShape(world.collider(id(collider)?)?.shape().clone())))
    })
}

/// Writes a collider's name, which is empty if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_name(
    world: Ptr<DsWorld>,
    collider: DsCollider,
    text: PtrMut<c_char>,
    capacity: usize,
    length: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| text.put_text(capacity, length, world.collider(id(collider)?)?.name().unwrap_or_default()))
}

//! Compound shapes.

use drystone::{Shape, ShapeDesc};

use super::{DsShape, build};
use crate::body::desc::{BODY_KINDS, DsBodyKind};
use crate::boundary::*;
use crate::values::*;

/// A child of a compound.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DsSubShapeDesc {
    /// Filled in by the library.
    pub header: DsHeader,
    /// Its shape. It must not be null.
    pub shape: Ptr<DsShape>,
    /// In the compound's frame, in metres.
    pub position: DsVec3,
    /// In the compound's frame.
    pub rotation: DsQuat,
    /// Yours, reported with contacts and hits.
    pub user_data: u32,
}
growable!(DsSubShapeDesc);

impl DsSubShapeDesc {
    fn to_engine(self) -> Outcome<ShapeDesc> {
        Ok(self.shape.shape()?.desc().position(self.position).rotation(self.rotation.into()).user_data(self.user_data))
    }
}

/// Fills in a child at the compound's origin, with no shape yet.
#[unsafe(no_mangle)]
pub extern "C" fn ds_sub_shape_desc_init(desc: PtrMut<DsSubShapeDesc>, size: usize) -> DsStatus {
    desc.init("desc", size)
}

/// Makes one shape of `count` children.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_static_compound(
    children: Ptr<DsSubShapeDesc>,
    count: usize,
    shape: PtrMut<PtrMut<DsShape>>,
) -> DsStatus {
    build(shape, || Ok(Shape::static_compound(children.load_all("children", count, DsSubShapeDesc::to_engine)?)))
}

/// Makes a compound whose children can be added, moved and removed once it is on a collider.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_mutable_compound(
    children: Ptr<DsSubShapeDesc>,
    count: usize,
    shape: PtrMut<PtrMut<DsShape>>,
) -> DsStatus {
    build(shape, || Ok(Shape::mutable_compound(children.load_all("children", count, DsSubShapeDesc::to_engine)?)))
}

/// Gives the number of a compound's children. Any other shape is an error.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_sub_shape_count(shape: Ptr<DsShape>, count: PtrMut<usize>) -> DsStatus {
    call(&mut || count.put("count", shape.shape()?.sub_shape_count()?))
}

/// Adds a child at the end of a collider's mutable compound. `index` gets its index, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_add_sub_shape(
    world: PtrMut<DsWorld>,
    collider: DsCollider,
    child: Ptr<DsSubShapeDesc>,
    index: PtrMut<u32>,
) -> DsStatus {
    world.write(|world| {
        let child = child.load("child")?.to_engine()?;
        index.put_optional("index", || Ok(world.collider_mut(id(collider)?)?.add_sub_shape(child, None)? as u32))
    })
}

/// Moves a child of a collider's mutable compound, within the compound's frame.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_modify_sub_shape(
    world: PtrMut<DsWorld>,
    collider: DsCollider,
    index: u32,
    position: DsVec3,
    rotation: DsQuat,
) -> DsStatus {
    world.write(|world| {
        let mut collider = world.collider_mut(id(collider)?)?;
        Ok(collider.modify_sub_shape(index as usize, Some(position.into()), Some(rotation.into()))?)
    })
}

/// Removes a child of a collider's mutable compound. Higher indices shift down by one.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_remove_sub_shape(world: PtrMut<DsWorld>, collider: DsCollider, index: u32) -> DsStatus {
    world.write(|world| Ok(world.collider_mut(id(collider)?)?.remove_sub_shape(index as usize).map(drop)?))
}

/// Breaks `count` children off a collider's compound, onto a new body of some kind. Every point keeps its place and its
/// velocity, and the other children keep their indices. `body` gets the new body, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_split_sub_shapes(
    world: PtrMut<DsWorld>,
    collider: DsCollider,
    indices: Ptr<u32>,
    count: usize,
    kind: DsBodyKind,
    body: PtrMut<DsBody>,
) -> DsStatus {
    world.write(|world| {
        let indices: Vec<_> = indices.slice("indices", count)?.iter().map(|&index| index as usize).collect();
        let kind = choice("kind", kind, BODY_KINDS)?;
        body.put_optional("body", || Ok(world.collider_mut(id(collider)?)?.split_sub_shapes(&indices, kind)?.to_c()))
    })
}

//! Meshes and terrain.

use drystone::{DecomposeOptions, HeightfieldDesc, MeshData, ShapeDesc, SurfaceMaterial};

use super::{DsShape, build};
use crate::boundary::*;
use crate::values::*;

/// The surface of some of a mesh's triangles or a heightfield's quads.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsMaterial {
    /// Filled in by the library.
    pub header: DsHeader,
    /// The coefficient of friction. By default `DS_UNSET`, for the collider's.
    pub friction: f32,
    /// The coefficient of restitution. By default `DS_UNSET`, for the collider's.
    pub restitution: f32,
}

/// A triangle mesh. Its arrays are copied when a shape is made.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DsMeshDesc {
    /// Filled in by the library.
    pub header: DsHeader,
    /// In metres.
    pub vertices: Ptr<DsVec3>,
    /// The number of vertices.
    pub vertex_count: usize,
    /// Three for each triangle, counter-clockwise from the front.
    pub indices: Ptr<u32>,
    /// The number of triangles.
    pub triangle_count: usize,
    /// Up to 256. If there is one and `material_indices` is null, every triangle has it.
    pub materials: Ptr<DsMaterial>,
    /// The number of materials, which may be 0.
    pub material_count: usize,
    /// For each triangle, a material's index or `DS_NO_INDEX`. It may be null with no more than one material.
    pub material_indices: Ptr<u32>,
    /// Whether the backs of the triangles are solid too. By default they are not.
    pub double_sided: DsBool,
    /// Kept for a later release. Leave it at 0.
    pub reserved: u32,
}

/// A grid of heights, centred on the origin. Its arrays are copied when a shape is made. The quad whose first corner is
/// at a column and a row has the index `row * (columns - 1) + column`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsHeightfieldDesc {
    /// Filled in by the library.
    pub header: DsHeader,
    /// `columns * rows` samples, row after row.
    pub heights: Ptr<f32>,
    /// Up to 256. If there is one and `material_indices` is null, every quad has it.
    pub materials: Ptr<DsMaterial>,
    /// The number of materials, which may be 0.
    pub material_count: usize,
    /// For each quad, a material's index or `DS_NO_INDEX`. It may be null with no more than one material.
    pub material_indices: Ptr<u32>,
    /// The indices of the quads that are left out.
    pub holes: Ptr<u32>,
    /// The number of holes, which may be 0.
    pub hole_count: usize,
    /// The samples along X, at least 2.
    pub columns: u32,
    /// The samples along Z, at least 2.
    pub rows: u32,
    /// The spacing along X in metres, the multiplier of the heights, and the spacing along Z. By default 1.
    pub scale: DsVec3,
    /// Kept for a later release. Leave it at 0.
    pub reserved: u32,
}
growable!(DsMaterial, DsMeshDesc.reserved, DsHeightfieldDesc.reserved);

impl Default for DsMaterial {
    fn default() -> Self {
        Self { header: DsHeader::default(), friction: UNSET, restitution: UNSET }
    }
}

impl Default for DsHeightfieldDesc {
    fn default() -> Self {
        Self {
            header: DsHeader::default(),
            heights: Ptr::default(),
            materials: Ptr::default(),
            material_count: 0,
            material_indices: Ptr::default(),
            holes: Ptr::default(),
            hole_count: 0,
            columns: 0,
            rows: 0,
            scale: DsVec3 { x: 1.0, y: 1.0, z: 1.0 },
            reserved: 0,
        }
    }
}

fn materials(list: Ptr<DsMaterial>, count: usize) -> Outcome<Vec<SurfaceMaterial>> {
    list.load_all("materials", count, |given| {
        let mut material = SurfaceMaterial::default();
        (material.friction, material.restitution) = (if_set(given.friction), if_set(given.restitution));
        Ok(material)
    })
}

fn material_index(name: &str, index: u32) -> Outcome<Option<u8>> {
    let too_large = |_| Failure::invalid(name, format_args!("must be under 256 or DS_NO_INDEX, not {index}"));
    (index != DS_NO_INDEX).then(|| u8::try_from(index).map_err(too_large)).transpose()
}

fn material_indices(list: Ptr<u32>, count: usize) -> Outcome<Vec<Option<u8>>> {
    let indices = list.slice("material_indices", if list.is_null() { 0 } else { count })?;
    indices.iter().map(|&index| material_index("material_indices", index)).collect()
}

fn area(columns: u32, rows: u32) -> usize {
    (columns as usize).saturating_mul(rows as usize)
}

impl DsMeshDesc {
    fn data(&self) -> Outcome<MeshData> {
        let vertices = self.vertices.slice("vertices", self.vertex_count)?;
        let indices = self.indices.slice("indices", self.triangle_count.saturating_mul(3))?;
        Ok(MeshData::new(vertices.iter().copied(), indices.as_chunks().0.iter().copied()))
    }
}

/// Fills in a material that changes nothing.
#[unsafe(no_mangle)]
pub extern "C" fn ds_material_init(material: PtrMut<DsMaterial>, size: usize) -> DsStatus {
    material.init("material", size)
}

/// Fills in an empty mesh.
#[unsafe(no_mangle)]
pub extern "C" fn ds_mesh_desc_init(desc: PtrMut<DsMeshDesc>, size: usize) -> DsStatus {
    desc.init("desc", size)
}

/// Fills in an empty heightfield.
#[unsafe(no_mangle)]
pub extern "C" fn ds_heightfield_desc_init(desc: PtrMut<DsHeightfieldDesc>, size: usize) -> DsStatus {
    desc.init("desc", size)
}

/// Makes a triangle mesh. On a dynamic body it becomes what the `DsMeshStrategy` says.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_trimesh(desc: Ptr<DsMeshDesc>, shape: PtrMut<PtrMut<DsShape>>) -> DsStatus {
    build(shape, || {
        let desc = desc.load("desc")?;
        Ok(ShapeDesc::from(desc.data()?)
            .double_sided(flag("double_sided", desc.double_sided)?)
            .materials(materials(desc.materials, desc.material_count)?)
            .material_indices(material_indices(desc.material_indices, desc.triangle_count)?)
            .build())
    })
}

/// Makes a compound of at most `maximum_hulls` hulls, from 1 to 1,024, that follows the hollows of a mesh. They stick
/// out by about `tolerance` metres, or with `DS_UNSET` by 0.5% of the mesh's diagonal. Materials are not kept.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_decomposed(
    desc: Ptr<DsMeshDesc>,
    tolerance: f32,
    maximum_hulls: u32,
    shape: PtrMut<PtrMut<DsShape>>,
) -> DsStatus {
    build(shape, || {
        let mut options = DecomposeOptions::new();
        (options.tolerance, options.maximum_hulls) = (if_set(tolerance), maximum_hulls);
        Ok(desc.load("desc")?.data()?.decompose(&options)?.build())
    })
}

/// Makes terrain.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_heightfield(desc: Ptr<DsHeightfieldDesc>, shape: PtrMut<PtrMut<DsShape>>) -> DsStatus {
    build(shape, || {
        let desc = desc.load("desc")?;
        let heights = desc.heights.slice("heights", area(desc.columns, desc.rows))?;
        let quads = area(desc.columns.saturating_sub(1), desc.rows.saturating_sub(1));
        let field = HeightfieldDesc::new(heights, [desc.columns, desc.rows])
            .scale(desc.scale)
            .materials(materials(desc.materials, desc.material_count)?)
            .material_indices(material_indices(desc.material_indices, quads)?)
            .holes(desc.holes.slice("holes", desc.hole_count)?.iter().copied());
        Ok(ShapeDesc::from(field).build())
    })
}

/// Replaces `columns * rows` samples of a collider's heightfield, starting at `column` and `row`. The heights are row
/// after row, before the field's scale. Like the next two edits, it changes only this collider, and wakes what lies
/// there.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_heights(
    world: PtrMut<DsWorld>,
    collider: DsCollider,
    column: u32,
    row: u32,
    columns: u32,
    rows: u32,
    heights: Ptr<f32>,
) -> DsStatus {
    world.write(|world| {
        let heights = heights.slice("heights", area(columns, rows))?;
        Ok(world.collider_mut(id(collider)?)?.set_heights([column, row], [columns, rows], heights)?)
    })
}

/// Makes a quad of a collider's heightfield a hole, or fills it again.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_hole(
    world: PtrMut<DsWorld>,
    collider: DsCollider,
    column: u32,
    row: u32,
    is_hole: DsBool,
) -> DsStatus {
    world.write(|world| Ok(world.collider_mut(id(collider)?)?.set_hole([column, row], flag("is_hole", is_hole)?)?))
}

/// Gives a quad of a collider's heightfield one of the field's materials, or none with `DS_NO_INDEX`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_material_index(
    world: PtrMut<DsWorld>,
    collider: DsCollider,
    column: u32,
    row: u32,
    index: u32,
) -> DsStatus {
    world.write(|world| {
        Ok(world.collider_mut(id(collider)?)?.set_material_index([column, row], material_index("index", index)?)?)
    })
}

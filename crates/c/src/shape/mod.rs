//! Shapes.

use std::ffi::{c_char, c_void};

use drystone::{Shape, ShapeDesc, ShapeError, ShapeType, decode_text};

use crate::boundary::*;
use crate::values::*;

pub mod compound;
pub mod surface;

/// A shape that is ready to collide. You own it, and end it with `ds_shape_free`. Whatever is made from a shape keeps
/// its own share, so you may free yours at once. It never changes, and any number of worlds and threads may use it.
pub struct DsShape(pub(crate) Shape);

impl Ptr<DsShape> {
    pub(crate) fn shape(&self) -> Outcome<&Shape> {
        Ok(&self.get("shape")?.0)
    }
}

fn build(shape: PtrMut<PtrMut<DsShape>>, mut make: impl FnMut() -> Outcome<Result<Shape, ShapeError>>) -> DsStatus {
    shape.create("shape", || Ok(DsShape(make()??)))
}

/// Makes a box of these full extents, in metres.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_box(size: DsVec3, shape: PtrMut<PtrMut<DsShape>>) -> DsStatus {
    build(shape, || Ok(Shape::cuboid(size)))
}

/// Makes a ball. The radius is in metres, as are the sizes of all shapes.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_sphere(radius: f32, shape: PtrMut<PtrMut<DsShape>>) -> DsStatus {
    build(shape, || Ok(Shape::sphere(radius)))
}

/// Makes a capsule along Y, whose caps have their centres `height` apart.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_capsule(radius: f32, height: f32, shape: PtrMut<PtrMut<DsShape>>) -> DsStatus {
    build(shape, || Ok(Shape::capsule(radius, height)))
}

/// Makes the hull of two balls on the Y axis whose centres are `height` apart.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_tapered_capsule(
    top_radius: f32,
    bottom_radius: f32,
    height: f32,
    shape: PtrMut<PtrMut<DsShape>>,
) -> DsStatus {
    build(shape, || Ok(Shape::tapered_capsule(top_radius, bottom_radius, height)))
}

/// Makes a cylinder along Y.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_cylinder(radius: f32, height: f32, shape: PtrMut<PtrMut<DsShape>>) -> DsStatus {
    build(shape, || Ok(Shape::cylinder(radius, height)))
}

/// Makes a cylinder along Y with unequal caps.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_tapered_cylinder(
    top_radius: f32,
    bottom_radius: f32,
    height: f32,
    shape: PtrMut<PtrMut<DsShape>>,
) -> DsStatus {
    build(shape, || Ok(Shape::tapered_cylinder(top_radius, bottom_radius, height)))
}

/// Makes a cone with its tip up, and its origin at half its height.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_cone(radius: f32, height: f32, shape: PtrMut<PtrMut<DsShape>>) -> DsStatus {
    build(shape, || Ok(Shape::cone(radius, height)))
}

/// Makes the solid half-space below y = 0.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_plane(shape: PtrMut<PtrMut<DsShape>>) -> DsStatus {
    build(shape, || Ok(Shape::plane()))
}

/// Makes the convex hull of `count` points.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_convex(points: Ptr<DsVec3>, count: usize, shape: PtrMut<PtrMut<DsShape>>) -> DsStatus {
    build(shape, || Ok(Shape::convex(points.slice("points", count)?.iter().copied())))
}

/// Makes a copy of a shape that is stretched along its axes. A negative factor mirrors, and 0 is an error.
/// Spheres and capsules take the largest factor on all axes.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_scaled(source: Ptr<DsShape>, scale: DsVec3, shape: PtrMut<PtrMut<DsShape>>) -> DsStatus {
    build(shape, || Ok(source.get("source")?.0.scaled(drystone::glam::Vec3::from(scale))))
}

/// Makes a copy of a box, cylinder, cone or hull whose edges are rounded with this radius, in metres.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_rounded(source: Ptr<DsShape>, radius: f32, shape: PtrMut<PtrMut<DsShape>>) -> DsStatus {
    use ShapeType::{Box, Convex, Cylinder, TaperedCylinder};
    build(shape, || {
        let source = &source.get("source")?.0;
        match source.shape_type() {
            Box | Cylinder | TaperedCylinder | Convex => Ok(source.desc().convex_radius(radius).build()),
            other => {
                Err(Failure::invalid("source", format_args!("a shape of type {} cannot be rounded", other.name())))
            }
        }
    })
}

/// Makes a copy of a shape whose centre of mass is shifted, in metres.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_offset_center_of_mass(
    source: Ptr<DsShape>,
    shift: DsVec3,
    shape: PtrMut<PtrMut<DsShape>>,
) -> DsStatus {
    build(shape, || Ok(source.get("source")?.0.desc().offset_center_of_mass(shift).build()))
}

/// Makes a shape from `length` bytes of JSON, as a world file has it.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_from_json(text: Ptr<c_char>, length: usize, shape: PtrMut<PtrMut<DsShape>>) -> DsStatus {
    build(shape, || Ok(ShapeDesc::from_json(&decode_text(text.untyped().bytes("text", length)?)?)?.build()))
}

/// Writes a shape as JSON.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_to_json(
    shape: Ptr<DsShape>,
    text: PtrMut<c_char>,
    capacity: usize,
    length: PtrMut<usize>,
) -> DsStatus {
    call(&mut || text.put_text(capacity, length, &shape.shape()?.desc().to_json()?))
}

/// Loads a cooked shape. The bytes need not be trusted or aligned, and are not kept.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_from_bytes(bytes: Ptr<c_void>, length: usize, shape: PtrMut<PtrMut<DsShape>>) -> DsStatus {
    build(shape, || Ok(Shape::from_bytes(bytes.bytes("bytes", length)?)))
}

/// Cooks a shape: writes bytes that load without building its meshes and hulls again.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_to_bytes(
    shape: Ptr<DsShape>,
    bytes: PtrMut<c_void>,
    capacity: usize,
    length: PtrMut<usize>,
) -> DsStatus {
    call(&mut || bytes.put_bytes(capacity, length, &shape.shape()?.to_bytes()?))
}

/// Frees your share of a shape. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_free(shape: PtrMut<DsShape>) -> DsStatus {
    shape.free("shape")
}

/// The size of a shape, in its own frame.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsShapeInfo {
    /// Filled in by the library.
    pub header: DsHeader,
    /// The box around it. A plane's is endless.
    pub bounds: DsBounds,
    /// In metres.
    pub center_of_mass: DsVec3,
    /// In m^3. Open meshes, heightfields and planes have none.
    pub volume: f32,
}
growable!(DsShapeInfo);

/// Measures a shape.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_info(shape: Ptr<DsShape>, info: PtrMut<DsShapeInfo>, size: usize) -> DsStatus {
    call(&mut || {
        let shape = shape.shape()?;
        let bounds = shape.bounds();
        let value = DsShapeInfo {
            header: DsHeader::default(),
            bounds: [bounds.min.as_dvec3(), bounds.max.as_dvec3()].into(),
            center_of_mass: shape.center_of_mass().into(),
            volume: shape.volume(),
        };
        info.store("info", size, value)
    })
}

/// Lists the corners of a shape's surface for drawing, three for each triangle, counter-clockwise from outside.
#[unsafe(no_mangle)]
pub extern "C" fn ds_shape_triangles(
    shape: Ptr<DsShape>,
    corners: PtrMut<DsVec3>,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    call(&mut || {
        let mesh = shape.shape()?.mesh();
        corners.put_list("corners", capacity, count, || Ok(mesh.triangles().flatten().map(Into::into)))
    })
}

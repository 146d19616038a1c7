//! A descriptor as bytes.
//!
//! A struct is its fields in the order that is listed here, a form starts with its number, and an option with 0 or 1.
//! Whatever lies behind an `Arc` is stored once. It starts with a `u32`: 0 if the value follows, or else n to repeat
//! the nth such value that has been completed. So no value can hold itself.
//!
//! The lists name every field, so one that is forgotten does not compile. Adding one takes a new version.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::Pod;
use drystone_geom::cook::{ByteReader, ByteWriter};
use glam::{Mat3, Quat, Vec3};

use super::{damaged, ensure};
use crate::{HeightfieldDesc, HeightfieldMaterial, ShapeDesc, ShapeError, ShapeForm, check};

pub(super) struct SourceWriter {
    pub bytes: ByteWriter,
    /// The number of each shared value, by its address. The caller keeps the values alive.
    numbers: HashMap<(TypeId, usize), u32>,
}

impl SourceWriter {
    pub fn new(bytes: ByteWriter) -> Self {
        Self { bytes, numbers: HashMap::new() }
    }

    /// There is one once the value has been written.
    pub fn number_of<T: ?Sized + 'static>(&self, value: &Arc<T>) -> Option<u32> {
        self.numbers.get(&identity(value)).copied()
    }
}

fn identity<T: ?Sized + 'static>(value: &Arc<T>) -> (TypeId, usize) {
    (TypeId::of::<T>(), Arc::as_ptr(value).addr())
}

pub(super) struct SourceReader<'a> {
    pub bytes: ByteReader<'a>,
    /// Each `Arc` that has been read, with the levels of descriptors that it holds.
    shared: Vec<(Box<dyn Any>, usize)>,
    /// How many descriptors lie around what is being read.
    depth: usize,
    /// The greatest depth that the shared value which is being read has reached.
    deepest: usize,
}

impl<'a> SourceReader<'a> {
    pub fn new(bytes: ByteReader<'a>) -> Self {
        Self { bytes, shared: Vec::new(), depth: 0, deepest: 0 }
    }

    pub fn value<T: Pod>(&mut self) -> Result<T, ShapeError> {
        self.bytes.value().map_err(damaged)
    }

    /// Reading and dropping a descriptor both recurse, so its depth is checked before it exists.
    fn reach(&mut self, depth: usize) -> Result<(), ShapeError> {
        self.deepest = self.deepest.max(depth);
        if depth > ShapeDesc::MAX_NESTING + 1 { Err(check::too_deep()) } else { Ok(()) }
    }
}

/// A field of a descriptor.
pub(super) trait Stored: Sized {
    fn write(&self, out: &mut SourceWriter);
    fn read(input: &mut SourceReader) -> Result<Self, ShapeError>;
}

/// What a descriptor keeps in an `Arc`.
pub(super) trait Shared: 'static {
    fn write_content(&self, out: &mut SourceWriter);
    fn read_content(input: &mut SourceReader) -> Result<Arc<Self>, ShapeError>;
}

impl<T: Shared + ?Sized> Stored for Arc<T> {
    fn write(&self, out: &mut SourceWriter) {
        let known = out.number_of(self);
        out.bytes.value(known.unwrap_or(0));
        if known.is_none() {
            self.write_content(out);
            out.numbers.insert(identity(self), out.numbers.len() as u32 + 1);
        }
    }

    fn read(input: &mut SourceReader) -> Result<Self, ShapeError> {
        let Some(index) = input.value::<u32>()?.checked_sub(1) else {
            let outside = std::mem::replace(&mut input.deepest, input.depth);
            let value = T::read_content(input)?;
            input.shared.push((Box::new(value.clone()), input.deepest - input.depth));
            return input.reach(outside).map(|()| value);
        };
        let known = input.shared.get(index as usize);
        let known = known.and_then(|(value, levels)| Some((value.downcast_ref::<Self>()?.clone(), *levels)));
        let (value, levels) = known.ok_or_else(|| damaged("it repeats a list or a child that it does not have"))?;
        input.reach(input.depth + levels).map(|()| value)
    }
}

macro_rules! numbers {
    ($($type:ty: $is_valid:expr,)*) => {$(
        impl Stored for $type {
            fn write(&self, out: &mut SourceWriter) {
                out.bytes.value(*self);
            }

            fn read(input: &mut SourceReader) -> Result<Self, ShapeError> {
                let value = input.value()?;
                ensure($is_valid(value), "a number of its descriptor is not finite").map(|()| value)
            }
        }
    )*};
}

numbers! {
    u32: |_| true,
    [u32; 2]: |_| true,
    f32: f32::is_finite,
    Vec3: Vec3::is_finite,
    Mat3: |matrix: Mat3| matrix.is_finite(),
}

/// Lists of numbers. The builder checks their values.
macro_rules! arrays {
    ($($item:ty),*) => {$(
        impl Shared for [$item] {
            fn write_content(&self, out: &mut SourceWriter) {
                out.bytes.list(self);
            }

            fn read_content(input: &mut SourceReader) -> Result<Arc<Self>, ShapeError> {
                input.bytes.list().map(Iterator::collect).map_err(damaged)
            }
        }
    )*};
}

arrays!(u32, [u32; 3], f32, Vec3);

/// A struct that is shared alone or in a list.
macro_rules! records {
    ($($type:ty),*) => {$(
        impl Shared for $type {
            fn write_content(&self, out: &mut SourceWriter) {
                self.write(out);
            }

            fn read_content(input: &mut SourceReader) -> Result<Arc<Self>, ShapeError> {
                Self::read(input).map(Arc::new)
            }
        }

        impl Shared for [$type] {
            fn write_content(&self, out: &mut SourceWriter) {
                out.bytes.count(self.len());
                self.iter().for_each(|item| item.write(out));
            }

            fn read_content(input: &mut SourceReader) -> Result<Arc<Self>, ShapeError> {
                (0..input.value::<u32>()?).map(|_| Stored::read(input)).collect()
            }
        }
    )*};
}

records!(ShapeDesc, HeightfieldDesc, HeightfieldMaterial);

/// Each index is a `u16`, and one past 255 stands for none.
impl Shared for [Option<u8>] {
    fn write_content(&self, out: &mut SourceWriter) {
        out.bytes.count(self.len());
        self.iter().for_each(|index| out.bytes.value(index.map_or(u16::MAX, u16::from)));
    }

    fn read_content(input: &mut SourceReader) -> Result<Arc<Self>, ShapeError> {
        Ok(input.bytes.list::<u16>().map_err(damaged)?.map(|index| u8::try_from(index).ok()).collect())
    }
}

impl Stored for bool {
    fn write(&self, out: &mut SourceWriter) {
        out.bytes.value(u8::from(*self));
    }

    fn read(input: &mut SourceReader) -> Result<Self, ShapeError> {
        let flag: u8 = input.value()?;
        ensure(flag <= 1, "a flag is neither 0 nor 1").map(|()| flag == 1)
    }
}

impl Stored for Quat {
    fn write(&self, out: &mut SourceWriter) {
        out.bytes.value(self.to_array());
    }

    fn read(input: &mut SourceReader) -> Result<Self, ShapeError> {
        Ok(Self::from_xyzw(f32::read(input)?, f32::read(input)?, f32::read(input)?, f32::read(input)?))
    }
}

impl Stored for String {
    fn write(&self, out: &mut SourceWriter) {
        out.bytes.list(self.as_bytes());
    }

    fn read(input: &mut SourceReader) -> Result<Self, ShapeError> {
        Self::from_utf8(input.bytes.list().map_err(damaged)?.collect()).map_err(|_| damaged("a name is not UTF-8"))
    }
}

impl<T: Stored> Stored for Option<T> {
    fn write(&self, out: &mut SourceWriter) {
        self.is_some().write(out);
        self.iter().for_each(|value| value.write(out));
    }

    fn read(input: &mut SourceReader) -> Result<Self, ShapeError> {
        bool::read(input)?.then(|| T::read(input)).transpose()
    }
}

macro_rules! structs {
    ($($type:ident { $($field:ident),* })*) => {$(
        impl Stored for $type {
            fn write(&self, out: &mut SourceWriter) {
                $(self.$field.write(out);)*
            }

            fn read(input: &mut SourceReader) -> Result<Self, ShapeError> {
                Ok(Self { $($field: Stored::read(input)?),* })
            }
        }
    )*};
}

structs! {
    ShapeDesc { form, position, rotation, offset, user_data, name }
    HeightfieldDesc { heights, sample_count, scale, block_size, materials, material_indices, holes }
    HeightfieldMaterial { name, friction, restitution }
}

macro_rules! forms {
    ($heightfield:literal: Heightfield, $($number:literal: $form:ident { $($field:ident),* },)*) => {
        impl Stored for ShapeForm {
            fn write(&self, out: &mut SourceWriter) {
                match self {
                    Self::Heightfield(field) => {
                        out.bytes.value::<u8>($heightfield);
                        field.write(out);
                    }
                    $(Self::$form { $($field),* } => {
                        out.bytes.value::<u8>($number);
                        $($field.write(out);)*
                    })*
                }
            }

            fn read(input: &mut SourceReader) -> Result<Self, ShapeError> {
                input.depth += 1;
                input.reach(input.depth)?;
                let form = match input.value::<u8>()? {
                    $heightfield => Self::Heightfield(Stored::read(input)?),
                    $($number => Self::$form { $($field: Stored::read(input)?),* },)*
                    other => return Err(damaged(format_args!("no type of shape has the number {other}"))),
                };
                input.depth -= 1;
                Ok(form)
            }
        }
    };
}

forms! {
    0: Heightfield,
    1: Box { size, convex_radius },
    2: Sphere { radius },
    3: Capsule { radius, height },
    4: TaperedCapsule { height, top_radius, bottom_radius },
    5: Cylinder { radius, height, convex_radius },
    6: TaperedCylinder { height, top_radius, bottom_radius, convex_radius },
    7: Convex { points, convex_radius },
    8: Trimesh { vertices, indices, double_sided, materials, material_indices },
    9: Plane {},
    10: StaticCompound { children },
    11: MutableCompound { children },
    12: Scaled { child, scale, matrix },
    13: OffsetCenterOfMass { child, center_of_mass },
}

use std::fmt::Display;

use gltf::json::accessor::{ComponentType, Type};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};

use super::Document;
use crate::error::{Error, Result, item};
use crate::limits;

/// What an accessor's numbers are read as.
pub(super) trait Number: Copy + Default {
    fn decode(bytes: &[u8], component: ComponentType, normalized: bool) -> Option<Self>;
    const EXPECTED: &str;
}

impl Number for u32 {
    const EXPECTED: &str = "an unsigned integer";

    fn decode(bytes: &[u8], component: ComponentType, _normalized: bool) -> Option<Self> {
        match component {
            ComponentType::U8 => Some(bytes[0].into()),
            ComponentType::U16 => Some(u16::from_le_bytes(*bytes.first_chunk()?).into()),
            ComponentType::U32 => Some(u32::from_le_bytes(*bytes.first_chunk()?)),
            _ => None,
        }
    }
}

impl Number for f32 {
    const EXPECTED: &str = "a finite number";

    fn decode(bytes: &[u8], component: ComponentType, normalized: bool) -> Option<Self> {
        let (whole, largest) = match component {
            ComponentType::F32 => return Some(f32::from_le_bytes(*bytes.first_chunk()?)).filter(|x| x.is_finite()),
            ComponentType::I8 => (f32::from(bytes[0] as i8), 127.0),
            ComponentType::U8 => (f32::from(bytes[0]), 255.0),
            ComponentType::I16 => (f32::from(i16::from_le_bytes(*bytes.first_chunk()?)), 32767.0),
            ComponentType::U16 => (f32::from(u16::from_le_bytes(*bytes.first_chunk()?)), 65535.0),
            ComponentType::U32 => (u32::from_le_bytes(*bytes.first_chunk()?) as f32, u32::MAX as f32),
        };
        Some(if normalized { (whole / largest).clamp(-1.0, 1.0) } else { whole })
    }
}

/// Where the elements of an accessor lie, and how its numbers are stored.
struct ElementRange {
    view: usize,
    offset: u64,
    count: usize,
    component: ComponentType,
    normalized: bool,
}

impl Document<'_> {
    /// The elements of an accessor, of `N` numbers each, with its sparse changes applied. `at` is the JSON path of
    /// the index.
    pub(super) fn accessor<T: Number, const N: usize>(
        &self,
        index: Index<Accessor>,
        at: impl Display,
    ) -> Result<Vec<[T; N]>> {
        let accessor = item(&self.core.accessors, "accessors", index.value(), &at)?;
        let (kind, kind_name) = match N {
            1 => (Type::Scalar, "SCALAR"),
            3 => (Type::Vec3, "VEC3"),
            4 => (Type::Vec4, "VEC4"),
            _ => (Type::Mat4, "MAT4"),
        };
        if accessor.type_ != Checked::Valid(kind) {
            return Err(Error::invalid(at, format_args!("accessors[{index}] must have the type {kind_name}")));
        }
        let at = format_args!("accessors[{index}]");
        let unknown = |at: &dyn Display| Error::invalid(format_args!("{at}.componentType"), "it is not one of glTF's");
        let Checked::Valid(component) = accessor.component_type else { return Err(unknown(&at)) };
        limits::MESH_ITEMS.check(accessor.count.0 / 3)?;
        self.numbers.spend(accessor.count.0 * N as u64)?;

        let (count, normalized) = (accessor.count.0 as usize, accessor.normalized);
        let run = |view, offset, count| ElementRange { view, offset, count, component: component.0, normalized };
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let mut elements = match accessor.buffer_view {
            Some(view) => self.elements(run(view.value(), offset, count), at)?,
            None => vec![[T::default(); N]; count],
        };
        let Some(sparse) = &accessor.sparse else { return Ok(elements) };

        let at = format_args!("{at}.sparse");
        if sparse.count.0 > count as u64 {
            return Err(Error::invalid(at, format_args!("it changes {} elements of {count}", sparse.count.0)));
        }
        let (indices, values, changed) = (&sparse.indices, &sparse.values, sparse.count.0 as usize);
        let indices_at = format_args!("{at}.indices");
        let Checked::Valid(component) = indices.component_type else { return Err(unknown(&indices_at)) };
        let places =
            ElementRange { component: component.0, ..run(indices.buffer_view.value(), indices.byte_offset.0, changed) };
        let places = self.elements::<u32, 1>(places, indices_at)?;
        let values = run(values.buffer_view.value(), values.byte_offset.0, changed);
        for ([place], value) in places.into_iter().zip(self.elements(values, format_args!("{at}.values"))?) {
            let beyond = || Error::invalid(indices_at, format_args!("element {place} is past the last of {count}"));
            *elements.get_mut(place as usize).ok_or_else(beyond)? = value;
        }
        Ok(elements)
    }

    fn elements<T: Number, const N: usize>(&self, run: ElementRange, at: impl Display) -> Result<Vec<[T; N]>> {
        let (bytes, stride) = self.view(run.view, format_args!("{at}.bufferView"))?;
        let size = run.component.size();
        let stride = stride.unwrap_or(size * N);
        if stride < size * N {
            let reason = format_args!("its elements of {} bytes do not fit in a stride of {stride}", size * N);
            return Err(Error::invalid(at, reason));
        }
        let Some(last) = run.count.checked_sub(1) else { return Ok(Vec::new()) };
        let end =
            (last as u64).saturating_mul(stride as u64).saturating_add(run.offset).saturating_add((size * N) as u64);
        if end > bytes.len() as u64 {
            return Err(Error::invalid(at, format_args!("it ends at byte {end} of a buffer view of {}", bytes.len())));
        }
        let mut elements = vec![[T::default(); N]; run.count];
        for (place, (element, bytes)) in
            elements.iter_mut().zip(bytes[run.offset as usize..].chunks(stride)).enumerate()
        {
            for (number, bytes) in element.iter_mut().zip(bytes.chunks(size)) {
                let wrong = || Error::invalid(&at, format_args!("element {place} is not {}", T::EXPECTED));
                *number = T::decode(bytes, run.component, run.normalized).ok_or_else(wrong)?;
            }
        }
        Ok(elements)
    }
}

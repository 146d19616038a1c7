//! A shape descriptor as one object, whose `type` says which of the other fields it may have.
//!
//! The `type` may come last. serde's tagged enums would hold everything before it in a tree of untyped values, which is
//! slow and large for a mesh, and loses the line and column. So the fields of all types are read into one struct.

use std::fmt;
use std::sync::Arc;

use glam::{Mat3, Quat, Vec3};
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
use smallvec::SmallVec;

use super::flat::{Flat, Heights, OneOrAll};
use super::names::{camel_case, unknown_field};
use super::{Entries, Json, JsonObject, JsonValue, field_name, missing_field};
use crate::{HeightfieldDesc, HeightfieldMaterial, ShapeDesc, ShapeForm, ShapeType, check};

crate::json_object! {
    #[json(expecting = "a shape", default = Self::default())]
    /// The fields of all types of shape, in the order in which they are written. One that is a plain value in
    /// [`ShapeForm`] and an `Option` here is required.
    #[derive(Default, PartialEq)]
    pub(crate) struct Fields {
        #[serde(rename = "type")]
        shape_type: Option<ShapeType>,
        name: Option<String>,
        position: Vec3 as Flat,
        rotation: Quat as Flat,
        offset: Vec3 as Flat,
        user_data: u32,
        pub size: Option<Vec3> as OneOrAll,
        pub radius: Option<f32> as Flat,
        pub height: Option<f32> as Flat,
        pub top_radius: Option<f32> as Flat,
        pub bottom_radius: Option<f32> as Flat,
        pub points: Option<Arc<[Vec3]>> as Flat,
        pub vertices: Option<Arc<[Vec3]>> as Flat,
        pub indices: Option<Arc<[[u32; 3]]>> as Flat,
        pub double_sided: bool,
        sample_count: Option<[u32; 2]> as OneOrAll,
        pub scale: Option<Vec3> as OneOrAll,
        block_size: Option<u32>,
        heights: Option<Heights> as Flat,
        pub materials: Arc<[HeightfieldMaterial]>,
        pub material_indices: Arc<[Option<u8>]> as Flat,
        holes: Option<Arc<[u32]>> as Flat,
        pub children: Option<Arc<[ShapeDesc]>>,
        pub matrix: Option<Mat3> as Flat,
        pub center_of_mass: Option<Vec3> as Flat,
        pub child: Option<Arc<ShapeDesc>>,
        pub convex_radius: f32 as Flat,
    }
}

const COMMON_FIELDS: &[&str] = &["type", "name", "position", "rotation", "offset", "userData"];
pub(crate) const HEIGHTFIELD_FIELDS: &[&str] =
    &["heights", "sample_count", "scale", "block_size", "materials", "material_indices", "holes"];

impl Fields {
    fn new(desc: &ShapeDesc) -> Self {
        let &ShapeDesc { ref form, position, rotation, offset, user_data, ref name } = desc;
        let (shape_type, name) = (Some(form.shape_type()), name.clone());
        let mut fields = Self { shape_type, name, position, rotation, offset, user_data, ..Self::default() };
        form.copy_to(&mut fields);
        fields
    }

    fn into_desc<E: Error>(mut self) -> Result<ShapeDesc, E> {
        let Self { position, rotation, offset, user_data, .. } = self;
        let (shape_type, name) = (self.shape_type.ok_or_else(|| missing_field("type", None))?, self.name.take());
        // A matrix may stand without a scale.
        self.scale = self.scale.or(self.matrix.map(|_| Vec3::ONE));
        Ok(ShapeDesc { form: ShapeForm::from_fields(shape_type, self)?, position, rotation, offset, user_data, name })
    }

    pub fn set_heightfield(&mut self, field: &HeightfieldDesc) {
        let HeightfieldDesc { heights, sample_count, scale, block_size, materials, material_indices, holes } =
            field.clone();
        self.heights = Some(Heights { values: heights, row_length: None });
        (self.sample_count, self.block_size) = (Some(sample_count), block_size);
        self.scale = Some(scale).filter(|&scale| scale != Vec3::ONE);
        (self.materials, self.material_indices) = (materials, material_indices);
        self.holes = Some(holes).filter(|holes| !holes.is_empty());
    }

    pub fn into_heightfield<E: Error>(self) -> Result<HeightfieldDesc, E> {
        let heights = self.heights.ok_or_else(|| missing_field("heights", None))?;
        let [columns, rows] = self.sample_count.ok_or_else(|| missing_field("sample_count", None))?;
        if let Some(length) = heights.row_length.filter(|&length| length != columns as usize) {
            return Err(E::custom(format_args!("heights has rows of {length}, but sampleCount has {columns} columns")));
        }
        Ok(HeightfieldDesc {
            heights: heights.values,
            sample_count: [columns, rows],
            scale: self.scale.unwrap_or(Vec3::ONE),
            block_size: self.block_size,
            materials: self.materials,
            material_indices: self.material_indices,
            holes: self.holes.unwrap_or_default(),
        })
    }
}

/// Whether a type of shape has a field. While the type is not known, any field may be its.
fn has_field(shape_type: Option<ShapeType>, key: &str) -> bool {
    let is_own = |own: ShapeType| ShapeForm::field_names(own).iter().any(|name| camel_case(name).eq(key.bytes()));
    shape_type.is_none_or(|own| COMMON_FIELDS.contains(&key) || is_own(own))
}

/// Reads a shape that lies inside `depth` others.
#[derive(Clone, Copy)]
struct Nested {
    depth: usize,
}

impl<'de> DeserializeSeed<'de> for Nested {
    type Value = ShapeDesc;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<ShapeDesc, D::Error> {
        if self.depth > ShapeDesc::MAX_NESTING {
            return Err(Error::custom(check::too_deep()));
        }
        input.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Nested {
    type Value = ShapeDesc;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a shape, as an object with a \"type\"")
    }

    /// Three fields are read here and not by the derive: the type decides which keys may follow, and children need to
    /// know their depth.
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<ShapeDesc, A::Error> {
        let (mut shape_type, mut child, mut children) = (None, None, None);
        let (mut seen, inner) = (SmallVec::<[&str; 12]>::new(), Self { depth: self.depth + 1 });
        let fields = Fields::from_entries(Entries::new(map, |map: &mut A, names| {
            while let Some(key) = map.next_key_seed(field_name(names, |key| has_field(shape_type, key)))? {
                if seen.contains(&key) {
                    return Err(Error::duplicate_field(key));
                }
                match key {
                    "type" => {
                        shape_type = map.next_value::<Option<Json<ShapeType>>>()?.map(|read| read.0);
                        if let Some(stray) = seen.iter().find(|key| !has_field(shape_type, key)) {
                            return Err(Error::custom(unknown_field(stray, names, &|key| has_field(shape_type, key))));
                        }
                    }
                    "child" => child = Some(Arc::new(map.next_value_seed(inner)?)),
                    "children" => children = Some(map.next_value_seed(Children(inner))?),
                    _ => {
                        seen.push(key);
                        return Ok(Some(key));
                    }
                }
                seen.push(key);
            }
            Ok(None)
        }))?;
        Fields { shape_type, child, children, ..fields }.into_desc()
    }
}

struct Children(Nested);

impl<'de> DeserializeSeed<'de> for Children {
    type Value = Arc<[ShapeDesc]>;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Self::Value, D::Error> {
        input.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Children {
    type Value = Arc<[ShapeDesc]>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list of shapes")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut children = Vec::new();
        while let Some(child) = list.next_element_seed(self.0)? {
            if children.len() == ShapeDesc::MAX_CHILDREN {
                return Err(Error::custom(check::too_many_children()));
            }
            children.push(child);
        }
        Ok(children.into())
    }
}

/// `Nested` reads a child, so only writing is needed here.
impl JsonValue for Arc<ShapeDesc> {
    fn expected() -> String {
        "a shape".into()
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        Fields::new(self).serialize(output)
    }
}

/// `Children` reads the list, so only writing is needed here.
impl JsonValue for Arc<[ShapeDesc]> {
    fn expected() -> String {
        "a list of shapes".into()
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(self.iter().map(Fields::new))
    }
}

impl JsonValue for Arc<[HeightfieldMaterial]> {
    fn expected() -> String {
        <Vec<HeightfieldMaterial> as JsonValue>::expected()
    }

    fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        <Vec<HeightfieldMaterial> as JsonValue>::read(input).map(Self::from)
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for ShapeDesc {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Nested { depth: 0 }.deserialize(input)
    }
}

impl Serialize for ShapeDesc {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        fn is_too_deep(desc: &ShapeDesc, depth: usize) -> bool {
            depth > ShapeDesc::MAX_NESTING || desc.form.children().iter().any(|child| is_too_deep(child, depth + 1))
        }
        if is_too_deep(self, 0) {
            return Err(ser::Error::custom(check::too_deep()));
        }
        Fields::new(self).serialize(output)
    }
}

use std::fmt;
use std::sync::Arc;

use glam::{Mat3, Quat, Vec3};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::numbers::{Fixed, Numbers, Single, Triples};
use crate::{HeightfieldDesc, HeightfieldMaterial, ShapeDesc, ShapeForm, ShapeType, check};

/// The fields that a type may have, or that any may while the type is not yet known.
fn field_names(shape_type: Option<ShapeType>) -> &'static [&'static str] {
    macro_rules! and_common {
        ($($name:literal)*) => { &[$($name,)* "type", "name", "position", "rotation", "offset", "userData"] };
    }
    let Some(shape_type) = shape_type else {
        return and_common!("size" "radius" "height" "topRadius" "bottomRadius" "convexRadius" "points" "vertices"
            "indices" "doubleSided" "heights" "sampleCount" "scale" "blockSize" "materials" "materialIndices" "holes"
            "children" "child" "matrix" "centerOfMass");
    };
    match shape_type {
        ShapeType::Box => and_common!("size" "convexRadius"),
        ShapeType::Sphere => and_common!("radius"),
        ShapeType::Capsule => and_common!("radius" "height"),
        ShapeType::TaperedCapsule => and_common!("height" "topRadius" "bottomRadius"),
        ShapeType::Cylinder => and_common!("radius" "height" "convexRadius"),
        ShapeType::TaperedCylinder => and_common!("height" "topRadius" "bottomRadius" "convexRadius"),
        ShapeType::Convex => and_common!("points" "convexRadius"),
        ShapeType::Trimesh => and_common!("vertices" "indices" "doubleSided"),
        ShapeType::Heightfield => {
            and_common!("heights" "sampleCount" "scale" "blockSize" "materials" "materialIndices" "holes")
        }
        ShapeType::Plane => and_common!(),
        ShapeType::StaticCompound | ShapeType::MutableCompound => and_common!("children"),
        ShapeType::Scaled => and_common!("child" "scale" "matrix"),
        ShapeType::OffsetCenterOfMass => and_common!("child" "centerOfMass"),
    }
}

/// A key that must be one of these.
struct Key(&'static [&'static str]);

impl<'de> DeserializeSeed<'de> for Key {
    type Value = &'static str;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<&'static str, D::Error> {
        input.deserialize_str(self)
    }
}

impl Visitor<'_> for Key {
    type Value = &'static str;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a field's name")
    }

    fn visit_str<E: Error>(self, word: &str) -> Result<&'static str, E> {
        self.0.iter().copied().find(|&name| name == word).ok_or_else(|| E::unknown_field(word, self.0))
    }
}

fn next_key<'de, A: MapAccess<'de>>(
    map: &mut A,
    known: &'static [&'static str],
    seen: &mut Vec<&'static str>,
) -> Result<Option<&'static str>, A::Error> {
    let key = map.next_key_seed(Key(known))?;
    if let Some(key) = key.filter(|key| seen.contains(key)) {
        return Err(Error::duplicate_field(key));
    }
    seen.extend(key);
    Ok(key)
}

#[derive(Default)]
struct Fields {
    shape_type: Option<ShapeType>,
    name: Option<String>,
    position: Option<Fixed<f32, 3, false>>,
    rotation: Option<Fixed<f32, 4, false>>,
    offset: Option<Fixed<f32, 3, false>>,
    user_data: Option<Single<u32>>,
    size: Option<Fixed<f32, 3, true>>,
    radius: Option<Single<f32>>,
    height: Option<Single<f32>>,
    top_radius: Option<Single<f32>>,
    bottom_radius: Option<Single<f32>>,
    convex_radius: Option<Single<f32>>,
    points: Option<Triples<f32>>,
    indices: Option<Triples<u32>>,
    double_sided: Option<bool>,
    heights: Option<Numbers<f32>>,
    sample_count: Option<Fixed<u32, 2, true>>,
    scale: Option<Fixed<f32, 3, true>>,
    block_size: Option<Single<u32>>,
    materials: Option<Vec<HeightfieldMaterial>>,
    material_indices: Option<Numbers<Option<u8>>>,
    holes: Option<Numbers<u32>>,
    children: Option<Vec<ShapeDesc>>,
    child: Option<ShapeDesc>,
    matrix: Option<Fixed<f32, 9, false>>,
    center_of_mass: Option<Fixed<f32, 3, false>>,
}

impl Fields {
    fn read<'de, A: MapAccess<'de>>(&mut self, key: &str, map: &mut A, depth: usize) -> Result<(), A::Error> {
        match key {
            "type" => self.shape_type = map.next_value()?,
            "name" => self.name = map.next_value()?,
            "position" => self.position = map.next_value()?,
            "rotation" => self.rotation = map.next_value()?,
            "offset" => self.offset = map.next_value()?,
            "userData" => self.user_data = map.next_value()?,
            "size" => self.size = map.next_value()?,
            "radius" => self.radius = map.next_value()?,
            "height" => self.height = map.next_value()?,
            "topRadius" => self.top_radius = map.next_value()?,
            "bottomRadius" => self.bottom_radius = map.next_value()?,
            "convexRadius" => self.convex_radius = map.next_value()?,
            "points" | "vertices" => self.points = map.next_value()?,
            "indices" => self.indices = map.next_value()?,
            "doubleSided" => self.double_sided = map.next_value()?,
            "heights" => self.heights = map.next_value()?,
            "sampleCount" => self.sample_count = map.next_value()?,
            "scale" => self.scale = map.next_value()?,
            "blockSize" => self.block_size = map.next_value()?,
            "materials" => self.materials = map.next_value()?,
            "materialIndices" => self.material_indices = map.next_value()?,
            "holes" => self.holes = map.next_value()?,
            "children" => self.children = Some(map.next_value_seed(Children { depth: depth + 1 })?),
            "child" => self.child = Some(map.next_value_seed(Descriptor { depth: depth + 1 })?),
            "matrix" => self.matrix = map.next_value()?,
            _ => self.center_of_mass = map.next_value()?,
        }
        Ok(())
    }

    fn into_desc<E: Error>(self, shape_type: ShapeType) -> Result<ShapeDesc, E> {
        fn need<T, E: Error>(value: Option<T>, name: &'static str) -> Result<T, E> {
            value.ok_or_else(|| E::missing_field(name))
        }
        let radius = || need::<_, E>(self.radius.as_ref(), "radius").map(|value| value.0);
        let height = || need::<_, E>(self.height.as_ref(), "height").map(|value| value.0);
        let top = || need::<_, E>(self.top_radius.as_ref(), "topRadius").map(|value| value.0);
        let bottom = || need::<_, E>(self.bottom_radius.as_ref(), "bottomRadius").map(|value| value.0);
        let points = |name| need::<_, E>(self.points.as_ref(), name).map(|list| list.as_slice().iter().copied());
        let scale = self.scale.map(|scale| Vec3::from(scale.0));

        let mut desc = match shape_type {
            ShapeType::Box => ShapeDesc::cuboid(need(self.size, "size")?.0),
            ShapeType::Sphere => ShapeDesc::sphere(radius()?),
            ShapeType::Capsule => ShapeDesc::capsule(radius()?, height()?),
            ShapeType::TaperedCapsule => ShapeDesc::tapered_capsule(top()?, bottom()?, height()?),
            ShapeType::Cylinder => ShapeDesc::cylinder(radius()?, height()?),
            ShapeType::TaperedCylinder => ShapeDesc::tapered_cylinder(top()?, bottom()?, height()?),
            ShapeType::Convex => ShapeDesc::convex(points("points")?),
            ShapeType::Trimesh => match self.indices {
                Some(indices) => ShapeDesc::trimesh(points("vertices")?, indices.as_slice().iter().copied()),
                None => ShapeDesc::triangles(points("vertices")?),
            },
            ShapeType::Heightfield => {
                let (heights, sample_count) =
                    (need(self.heights, "heights")?, need(self.sample_count, "sampleCount")?.0);
                if let Some(width) = heights.width.filter(|&width| width != sample_count[0] as usize) {
                    let columns = sample_count[0];
                    return Err(E::custom(format_args!(
                        "heights has rows of {width}, but sampleCount has {columns} columns"
                    )));
                }
                ShapeDesc::heightfield(HeightfieldDesc {
                    heights: heights.values.into(),
                    sample_count,
                    scale: scale.unwrap_or(Vec3::ONE),
                    block_size: self.block_size.map(|size| size.0),
                    materials: self.materials.unwrap_or_default().into(),
                    material_indices: self.material_indices.map(|list| list.values.into()).unwrap_or_default(),
                    holes: match self.holes {
                        Some(Numbers { width: Some(_), .. }) => {
                            return Err(E::custom("holes is a flat list of quads, each row * (columns - 1) + column"));
                        }
                        holes => holes.map(|list| list.values.into()).unwrap_or_default(),
                    },
                })
            }
            ShapeType::Plane => ShapeDesc::plane(),
            ShapeType::StaticCompound => ShapeDesc::static_compound(need(self.children, "children")?),
            ShapeType::MutableCompound => ShapeDesc::mutable_compound(need(self.children, "children")?),
            ShapeType::Scaled => {
                let matrix = self.matrix.map(|matrix| Mat3::from_cols_array(&matrix.0));
                let scale = need(scale.or(matrix.map(|_| Vec3::ONE)), "scale")?;
                ShapeForm::Scaled { child: Arc::new(need(self.child, "child")?), scale, matrix }.into()
            }
            ShapeType::OffsetCenterOfMass => {
                let center_of_mass = need(self.center_of_mass, "centerOfMass")?.0.into();
                ShapeForm::OffsetCenterOfMass { child: Arc::new(need(self.child, "child")?), center_of_mass }.into()
            }
        };
        desc.name = self.name;
        desc.position = self.position.map_or(Vec3::ZERO, |position| position.0.into());
        desc.rotation = self.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0));
        desc.offset = self.offset.map_or(Vec3::ZERO, |offset| offset.0.into());
        desc.user_data = self.user_data.map_or(0, |data| data.0);
        Ok(desc
            .convex_radius(self.convex_radius.map_or(0.0, |radius| radius.0))
            .double_sided(self.double_sided == Some(true)))
    }
}

impl<'de> Deserialize<'de> for ShapeDesc {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Descriptor { depth: 0 }.deserialize(input)
    }
}

struct Descriptor {
    depth: usize,
}

impl<'de> DeserializeSeed<'de> for Descriptor {
    type Value = ShapeDesc;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<ShapeDesc, D::Error> {
        if self.depth > ShapeDesc::MAX_NESTING {
            Err(Error::custom(check::too_deep()))
        } else {
            input.deserialize_map(self)
        }
    }
}

impl<'de> Visitor<'de> for Descriptor {
    type Value = ShapeDesc;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a shape, as an object with a \"type\"")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<ShapeDesc, A::Error> {
        let (mut fields, mut seen) = (Fields::default(), Vec::new());
        while let Some(key) = next_key(&mut map, field_names(fields.shape_type), &mut seen)? {
            fields.read(key, &mut map, self.depth)?;
        }
        let shape_type = fields.shape_type.ok_or_else(|| Error::missing_field("type"))?;
        let known = field_names(Some(shape_type));
        match seen.iter().find(|key| !known.contains(key)) {
            Some(stray) => Err(Error::unknown_field(stray, known)),
            None => fields.into_desc(shape_type),
        }
    }
}

struct Children {
    depth: usize,
}

impl<'de> DeserializeSeed<'de> for Children {
    type Value = Vec<ShapeDesc>;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Self::Value, D::Error> {
        input.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Children {
    type Value = Vec<ShapeDesc>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list of shapes")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut children = Vec::new();
        while let Some(child) = list.next_element_seed(Descriptor { depth: self.depth })? {
            if children.len() == ShapeDesc::MAX_CHILDREN {
                return Err(Error::custom(check::too_many_children()));
            }
            children.push(child);
        }
        Ok(children)
    }
}

impl<'de> Deserialize<'de> for HeightfieldMaterial {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Material;

        impl<'de> Visitor<'de> for Material {
            type Value = HeightfieldMaterial;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a material, as an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let (mut material, mut seen) = (HeightfieldMaterial::default(), Vec::new());
                while let Some(key) = next_key(&mut map, &["name", "friction", "restitution"], &mut seen)? {
                    match key {
                        "name" => material.name = map.next_value()?,
                        "friction" => material.friction = map.next_value::<Option<Single<f32>>>()?.map(|one| one.0),
                        _ => material.restitution = map.next_value::<Option<Single<f32>>>()?.map(|one| one.0),
                    }
                }
                Ok(material)
            }
        }
        input.deserialize_map(Material)
    }
}

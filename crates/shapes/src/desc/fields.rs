//! A descriptor as a list of named values, which is what gets written and what its key is made from.

use glam::{Quat, Vec3};

use super::{HeightfieldMaterial, ShapeDesc, ShapeForm};

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Text(&'a str),
    Flag(bool),
    Number(f32),
    Numbers(&'a [f32]),
    Integer(u32),
    Integers(&'a [u32]),
    Points(&'a [Vec3]),
    Materials(&'a [HeightfieldMaterial]),
    MaterialIndices(&'a [Option<u8>]),
    Child(&'a ShapeDesc),
    Children(&'a [ShapeDesc]),
}

/// Is shown each field that does not have its default value.
pub(crate) type Visit<'a> = &'a mut dyn FnMut(&'static str, Value<'_>);

impl ShapeDesc {
    pub(crate) fn for_each_field(&self, visit: Visit<'_>) {
        visit("type", Value::Text(self.shape_type().name()));
        if let Some(name) = &self.name {
            visit("name", Value::Text(name));
        }
        if self.position != Vec3::ZERO {
            visit("position", vector(&self.position));
        }
        if self.rotation != Quat::IDENTITY {
            visit("rotation", Value::Numbers(&self.rotation.to_array()));
        }
        if self.offset != Vec3::ZERO {
            visit("offset", vector(&self.offset));
        }
        if self.user_data != 0 {
            visit("userData", Value::Integer(self.user_data));
        }
        self.form.for_each_field(visit);
    }
}

impl ShapeForm {
    fn for_each_field(&self, visit: Visit<'_>) {
        match self {
            Self::Box { size, .. } => visit("size", vector(size)),
            Self::Sphere { radius } => visit("radius", Value::Number(*radius)),
            Self::Capsule { radius, height } | Self::Cylinder { radius, height, .. } => {
                visit("radius", Value::Number(*radius));
                visit("height", Value::Number(*height));
            }
            Self::TaperedCapsule { height, top_radius, bottom_radius }
            | Self::TaperedCylinder { height, top_radius, bottom_radius, .. } => {
                visit("height", Value::Number(*height));
                visit("topRadius", Value::Number(*top_radius));
                visit("bottomRadius", Value::Number(*bottom_radius));
            }
            Self::Convex { points, .. } => visit("points", Value::Points(points)),
            Self::Trimesh { vertices, indices, double_sided } => {
                visit("vertices", Value::Points(vertices));
                if let Some(indices) = indices {
                    visit("indices", Value::Integers(indices.as_flattened()));
                }
                if *double_sided {
                    visit("doubleSided", Value::Flag(true));
                }
            }
            Self::Heightfield(field) => {
                let [columns, rows] = field.sample_count;
                let count = if columns == rows { Value::Integer(rows) } else { Value::Integers(&field.sample_count) };
                visit("sampleCount", count);
                if field.scale != Vec3::ONE {
                    visit("scale", vector(&field.scale));
                }
                if let Some(size) = field.block_size {
                    visit("blockSize", Value::Integer(size));
                }
                visit("heights", Value::Numbers(&field.heights));
                if !field.materials.is_empty() {
                    visit("materials", Value::Materials(&field.materials));
                }
                if !field.material_indices.is_empty() {
                    visit("materialIndices", Value::MaterialIndices(&field.material_indices));
                }
                if !field.holes.is_empty() {
                    visit("holes", Value::Integers(&field.holes));
                }
            }
            Self::Plane {} => {}
            Self::StaticCompound { children } | Self::MutableCompound { children } => {
                visit("children", Value::Children(children));
            }
            Self::Scaled { child, scale, matrix } => {
                visit("scale", vector(scale));
                if let Some(matrix) = matrix {
                    visit("matrix", Value::Numbers(&matrix.to_cols_array()));
                }
                visit("child", Value::Child(child));
            }
            Self::OffsetCenterOfMass { child, center_of_mass } => {
                visit("centerOfMass", vector(center_of_mass));
                visit("child", Value::Child(child));
            }
        }
        if let Self::Box { convex_radius, .. }
        | Self::Cylinder { convex_radius, .. }
        | Self::TaperedCylinder { convex_radius, .. }
        | Self::Convex { convex_radius, .. } = *self
            && convex_radius != 0.0
        {
            visit("convexRadius", Value::Number(convex_radius));
        }
    }
}

impl HeightfieldMaterial {
    pub(crate) fn for_each_field(&self, visit: Visit<'_>) {
        if let Some(name) = &self.name {
            visit("name", Value::Text(name));
        }
        for (name, value) in [("friction", self.friction), ("restitution", self.restitution)] {
            if let Some(value) = value {
                visit(name, Value::Number(value));
            }
        }
    }
}

fn vector(vector: &Vec3) -> Value<'_> {
    Value::Numbers(AsRef::<[f32; 3]>::as_ref(vector))
}

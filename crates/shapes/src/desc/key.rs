//! The hash of a descriptor. Users store keys, so the names and their order here never change.
//!
//! A field at its default is left out, which lets a type gain a field and keep its keys. The patterns name every field,
//! so one that is forgotten does not compile.

use glam::{Quat, Vec3};

use super::{HeightfieldDesc, HeightfieldMaterial, ShapeDesc, ShapeForm};

impl ShapeDesc {
    /// A hash of everything in it. Equal descriptors have equal keys, on every platform.
    ///
    /// It is not made to withstand forgery: [`ShapeCache`](crate::ShapeCache) also compares the descriptors.
    pub fn key(&self) -> u64 {
        let mut hasher = Hasher { state: 0, children_left: Self::MAX_CHILDREN };
        hasher.desc(self, 0);
        hasher.state
    }
}

struct Hasher {
    state: u64,
    /// What lies past the limits cannot be built, and is not read.
    children_left: usize,
}

impl Hasher {
    fn word(&mut self, word: u64) {
        let mixed = (self.state ^ word).wrapping_add(0x9E37_79B9_7F4A_7C15).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        self.state = mixed ^ (mixed >> 29);
    }

    fn list<T>(&mut self, items: &[T], mut each: impl FnMut(&mut Self, &T)) {
        self.word(items.len() as u64);
        items.iter().for_each(|item| each(self, item));
    }

    /// A string, or the name of the field that follows.
    fn text(&mut self, text: &str) -> &mut Self {
        self.list(text.as_bytes(), |hasher, &byte| hasher.word(byte.into()));
        self
    }

    fn number(&mut self, number: &f32) -> &mut Self {
        // The two zeros are equal, and NaNs differ between platforms.
        self.word(if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits().into() });
        self
    }

    fn numbers(&mut self, numbers: &[f32]) -> &mut Self {
        self.word(numbers.len() as u64);
        numbers.iter().fold(self, Self::number)
    }

    fn vector(&mut self, vector: &Vec3) -> &mut Self {
        self.numbers(&vector.to_array())
    }

    fn points(&mut self, points: &[Vec3]) -> &mut Self {
        self.word(points.len() as u64);
        bytemuck::cast_slice(points).iter().fold(self, Self::number)
    }

    fn integers(&mut self, integers: &[u32]) {
        self.list(integers, |hasher, &integer| hasher.word(integer.into()));
    }

    fn desc(&mut self, desc: &ShapeDesc, depth: usize) {
        if depth > ShapeDesc::MAX_NESTING || self.children_left == 0 {
            return;
        }
        self.children_left -= 1;
        let ShapeDesc { form, position, rotation, offset, user_data, name } = desc;
        self.text("type").text(form.shape_type().name());
        if let Some(name) = name {
            self.text("name").text(name);
        }
        if *position != Vec3::ZERO {
            self.text("position").vector(position);
        }
        if *rotation != Quat::IDENTITY {
            self.text("rotation").numbers(&rotation.to_array());
        }
        if *offset != Vec3::ZERO {
            self.text("offset").vector(offset);
        }
        if *user_data != 0 {
            self.text("userData").word((*user_data).into());
        }
        self.form(form, depth);
        self.word(0);
    }

    fn form(&mut self, form: &ShapeForm, depth: usize) {
        match form {
            ShapeForm::Box { size, convex_radius } => self.text("size").vector(size).convex_radius(convex_radius),
            ShapeForm::Sphere { radius } => _ = self.text("radius").number(radius),
            ShapeForm::Capsule { radius, height } => {
                _ = self.text("radius").number(radius).text("height").number(height)
            }
            ShapeForm::Cylinder { radius, height, convex_radius } => {
                self.text("radius").number(radius).text("height").number(height).convex_radius(convex_radius);
            }
            ShapeForm::TaperedCapsule { height, top_radius, bottom_radius } => {
                self.taper(height, top_radius, bottom_radius);
            }
            ShapeForm::TaperedCylinder { height, top_radius, bottom_radius, convex_radius } => {
                self.taper(height, top_radius, bottom_radius).convex_radius(convex_radius);
            }
            ShapeForm::Convex { points, convex_radius } => {
                self.text("points").points(points).convex_radius(convex_radius)
            }
            ShapeForm::Trimesh { vertices, indices, double_sided, materials, material_indices } => {
                self.text("vertices").points(vertices);
                if let Some(indices) = indices {
                    self.text("indices").integers(indices.as_flattened());
                }
                if *double_sided {
                    self.text("doubleSided").word(1);
                }
                self.materials(materials, material_indices);
            }
            ShapeForm::Heightfield(field) => self.heightfield(field),
            ShapeForm::Plane {} => {}
            ShapeForm::StaticCompound { children } | ShapeForm::MutableCompound { children } => {
                self.text("children").list(children, |hasher, child| hasher.desc(child, depth + 1));
            }
            ShapeForm::Scaled { child, scale, matrix } => {
                self.text("scale").vector(scale);
                if let Some(matrix) = matrix {
                    self.text("matrix").numbers(&matrix.to_cols_array());
                }
                self.text("child").desc(child, depth + 1);
            }
            ShapeForm::OffsetCenterOfMass { child, center_of_mass } => {
                self.text("centerOfMass").vector(center_of_mass).text("child").desc(child, depth + 1);
            }
        }
    }

    fn taper(&mut self, height: &f32, top_radius: &f32, bottom_radius: &f32) -> &mut Self {
        self.text("height").number(height);
        self.text("topRadius").number(top_radius).text("bottomRadius").number(bottom_radius)
    }

    fn convex_radius(&mut self, radius: &f32) {
        if *radius != 0.0 {
            self.text("convexRadius").number(radius);
        }
    }

    fn heightfield(&mut self, field: &HeightfieldDesc) {
        let HeightfieldDesc { heights, sample_count, scale, block_size, materials, material_indices, holes } = field;
        match *sample_count {
            [columns, rows] if columns == rows => self.text("sampleCount").word(rows.into()),
            _ => self.text("sampleCount").integers(sample_count),
        }
        if *scale != Vec3::ONE {
            self.text("scale").vector(scale);
        }
        if let Some(size) = *block_size {
            self.text("blockSize").word(size.into());
        }
        self.text("heights").numbers(heights);
        self.materials(materials, material_indices);
        if !holes.is_empty() {
            self.text("holes").integers(holes);
        }
    }

    fn materials(&mut self, materials: &[HeightfieldMaterial], indices: &[Option<u8>]) {
        if !materials.is_empty() {
            self.text("materials").list(materials, Self::material);
        }
        if !indices.is_empty() {
            self.text("materialIndices").list(indices, |hasher, index| hasher.word(index.map_or(256, u64::from)));
        }
    }

    fn material(&mut self, material: &HeightfieldMaterial) {
        let HeightfieldMaterial { name, friction, restitution } = material;
        if let Some(name) = name {
            self.text("name").text(name);
        }
        for (field, value) in [("friction", friction), ("restitution", restitution)] {
            if let Some(value) = value {
                self.text(field).number(value);
            }
        }
        self.word(0);
    }
}

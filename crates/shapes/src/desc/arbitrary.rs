//! Descriptors for fuzzers.

use arbitrary::{Arbitrary, Result, Unstructured};
use drystone_geom::math;
use glam::{Mat3, Vec3};

use crate::{DynamicMeshStrategy, HeightfieldDesc, HeightfieldMaterial, ShapeDesc, ShapeForm, ShapeType};

const MAX_DEPTH: u32 = 4;

/// Gives small descriptors of every type. Most are valid, and the rest have a number or an index from anywhere.
impl<'a> Arbitrary<'a> for ShapeDesc {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> Result<Self> {
        let is_wild = bytes.arbitrary::<u8>()? >= 224;
        Source { bytes, is_wild }.desc(0)
    }
}

impl<'a> Arbitrary<'a> for ShapeType {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> Result<Self> {
        bytes.choose(Self::ALL).copied()
    }
}

impl<'a> Arbitrary<'a> for DynamicMeshStrategy {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> Result<Self> {
        bytes.choose(Self::ALL).copied()
    }
}

struct Source<'a, 'b> {
    bytes: &'b mut Unstructured<'a>,
    is_wild: bool,
}

impl Source<'_, '_> {
    /// True one time in `odds`, and never once the bytes have run out.
    fn chance(&mut self, odds: u8) -> Result<bool> {
        Ok(self.bytes.int_in_range(1..=odds)? == odds)
    }

    fn strays(&mut self) -> Result<bool> {
        Ok(self.is_wild && self.chance(8)?)
    }

    /// In coarse steps half of the time, so that points coincide and line up.
    fn number(&mut self, low: f32, high: f32) -> Result<f32> {
        if self.strays()? {
            return self.bytes.arbitrary();
        }
        let steps: u16 = if self.chance(2)? { 8 } else { u16::MAX };
        Ok(low + (high - low) * f32::from(self.bytes.int_in_range(0..=steps)?) / f32::from(steps))
    }

    fn index(&mut self, low: u32, high: u32) -> Result<u32> {
        if self.strays()? { self.bytes.arbitrary() } else { self.bytes.int_in_range(low..=high) }
    }

    fn length(&mut self) -> Result<f32> {
        self.number(0.05, 4.05)
    }

    fn point(&mut self) -> Result<Vec3> {
        Ok(Vec3::new(self.number(-2.0, 2.0)?, self.number(-2.0, 2.0)?, self.number(-2.0, 2.0)?))
    }

    fn scale(&mut self) -> Result<Vec3> {
        let mut factor = || Ok(self.number(0.25, 2.25)? * if self.chance(4)? { -1.0 } else { 1.0 });
        Ok(Vec3::new(factor()?, factor()?, factor()?))
    }

    fn list<T>(&mut self, least: u32, most: u32, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let least = if self.strays()? { 0 } else { least };
        (0..self.bytes.int_in_range(least..=most)?).map(|_| item(self)).collect()
    }

    fn sometimes<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.chance(3)?.then(|| item(self)).transpose()
    }

    fn desc(&mut self, depth: u32) -> Result<ShapeDesc> {
        let child = |source: &mut Self| source.desc(depth + 1);
        let mut desc = match self.bytes.arbitrary()? {
            _ if depth == MAX_DEPTH => ShapeDesc::sphere(self.length()?),
            ShapeType::Box => ShapeDesc::cuboid([self.length()?, self.length()?, self.length()?]),
            ShapeType::Sphere => ShapeDesc::sphere(self.length()?),
            ShapeType::Capsule => ShapeDesc::capsule(self.length()?, self.number(0.0, 4.0)?),
            ShapeType::TaperedCapsule => ShapeDesc::tapered_capsule(self.length()?, self.length()?, self.length()?),
            ShapeType::Cylinder => ShapeDesc::cylinder(self.length()?, self.length()?),
            ShapeType::TaperedCylinder => {
                ShapeDesc::tapered_cylinder(self.number(0.0, 4.0)?, self.length()?, self.length()?)
            }
            ShapeType::Convex => ShapeDesc::convex(self.list(3, 24, Self::point)?),
            ShapeType::Trimesh => {
                let vertices = self.list(3, 16, Self::point)?;
                let last = vertices.len().saturating_sub(1) as u32;
                let indices = self.list(1, 24, |source| {
                    Ok([source.index(0, last)?, source.index(0, last)?, source.index(0, last)?])
                })?;
                let (materials, material_indices) = self.materials(indices.len() as u32)?;
                let mesh = ShapeDesc::trimesh(vertices, indices).double_sided(self.chance(2)?);
                mesh.materials(materials).material_indices(material_indices)
            }
            ShapeType::Heightfield => self.heightfield()?.into(),
            ShapeType::Plane => ShapeDesc::plane(),
            ShapeType::StaticCompound => ShapeDesc::static_compound(self.list(0, 5, child)?),
            ShapeType::MutableCompound => ShapeDesc::mutable_compound(self.list(0, 5, child)?),
            ShapeType::Scaled => {
                let (scale, slant) = (self.scale()?, self.sometimes(|source| source.number(-1.0, 1.0))?);
                let matrix = slant.map(|slant| Mat3::from_cols(Vec3::X, Vec3::new(slant, 1.0, 0.0), Vec3::Z));
                ShapeForm::Scaled { child: child(self)?.into(), scale, matrix }.into()
            }
            ShapeType::OffsetCenterOfMass => child(self)?.offset_center_of_mass(self.point()?),
        };
        desc.position = self.sometimes(Self::point)?.unwrap_or_default();
        desc.rotation = math::from_rotation_vector(self.sometimes(Self::point)?.unwrap_or_default());
        desc.offset = self.sometimes(Self::point)?.unwrap_or_default();
        desc.user_data = self.sometimes(|source| source.bytes.arbitrary())?.unwrap_or(0);
        desc.name = self
            .sometimes(|source| source.list(0, 4, |source| source.bytes.arbitrary::<char>()))?
            .map(String::from_iter);
        Ok(desc.convex_radius(self.sometimes(|source| source.number(0.0, 0.5))?.unwrap_or(0.0)))
    }

    /// Some materials, and an index for each of so many quads or triangles.
    fn materials(&mut self, faces: u32) -> Result<(Vec<HeightfieldMaterial>, Vec<Option<u8>>)> {
        let materials = self.list(0, 3, |source| {
            let mut value = || source.sometimes(|source| source.number(0.0, 1.0));
            Ok(HeightfieldMaterial { name: None, friction: value()?, restitution: value()? })
        })?;
        let indices = match materials.len() as u32 {
            0 => Vec::new(),
            count => {
                self.list(faces, faces, |source| source.sometimes(|source| Ok(source.index(0, count - 1)? as u8)))?
            }
        };
        Ok((materials, indices))
    }

    fn heightfield(&mut self) -> Result<HeightfieldDesc> {
        let count = [self.index(2, 9)?, self.index(2, 9)?];
        let [columns, rows] = count.map(|side| side.clamp(2, 9));
        let (samples, quads) = (columns * rows, (columns - 1) * (rows - 1));
        let heights = self.list(samples, samples, |source| source.number(-2.0, 2.0))?;
        let (materials, indices) = self.materials(quads)?;
        let holes = self.list(0, 2, |source| source.index(0, quads - 1))?;
        let field = HeightfieldDesc::new(heights, count)
            .scale(self.scale()?)
            .materials(materials)
            .material_indices(indices)
            .holes(holes);
        Ok(HeightfieldDesc { block_size: self.sometimes(|source| source.index(1, 1))?, ..field })
    }
}

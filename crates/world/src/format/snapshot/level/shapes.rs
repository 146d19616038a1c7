//! Shapes that bytes take from the level: as they are, or for terrain with the edits that it has had since.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use drystone_shapes::{HeightfieldDesc, Shape, ShapeDesc, ShapeForm};
use serde::{Deserialize, Serialize};

use super::{Level, different};
use crate::Error;
use crate::format::snapshot::records::SavedHulls;
use crate::format::snapshot::sections::checksum_of_words;
use crate::format::snapshot::{damaged, ensure};

/// A shape's key, which also tells a mesh from the hulls that stand in for it.
pub(super) fn key_of(shape: &Shape) -> u64 {
    SavedHulls::of(shape).map_or(shape.key(), |hulls| checksum_of_words(&[shape.key(), hulls as u64]))
}

/// The shapes that hold geometry, by their keys.
pub(super) fn by_key<'a>(shapes: impl Iterator<Item = &'a Shape>) -> BTreeMap<u64, Shape> {
    let mut seen = BTreeSet::new();
    let shapes = shapes.filter(|shape| seen.insert(shape.address()) && shape.memory_bytes() > 0);
    shapes.map(|shape| (key_of(shape), shape.clone())).collect()
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::format::snapshot) struct LevelShape {
    key: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    edits: Option<TerrainEdits>,
}

/// How a heightfield's descriptor differs from the level's.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct TerrainEdits {
    /// Each sample's index, and the bits of its height.
    heights: Vec<(u32, u32)>,
    /// Each quad's index, and its material's. There is no list if the field has no indices.
    material_indices: Option<Vec<(u32, Option<u8>)>>,
    /// The whole list, unless it is the level's.
    holes: Option<Vec<u32>>,
}

/// The heightfield that lies under a descriptor's decorators.
fn terrain_of(desc: &mut ShapeDesc) -> Option<&mut HeightfieldDesc> {
    match &mut desc.form {
        ShapeForm::Heightfield(field) => Some(Arc::make_mut(field)),
        ShapeForm::Scaled { child, .. } | ShapeForm::OffsetCenterOfMass { child, .. } => {
            terrain_of(Arc::make_mut(child))
        }
        _ => None,
    }
}

/// The items of `now` that differ from those of `before`, with their indices.
fn changes<T: PartialEq>(before: impl Iterator<Item = T>, now: impl Iterator<Item = T>) -> Vec<(u32, T)> {
    (0..).zip(now.zip(before)).filter(|(_, (now, before))| now != before).map(|(at, (now, _))| (at, now)).collect()
}

fn changed<T>(before: impl Iterator<Item = T>, changes: impl Iterator<Item = (u32, T)>) -> Result<Arc<[T]>, Error> {
    let mut items: Vec<T> = before.collect();
    for (at, item) in changes {
        *items.get_mut(at as usize).ok_or_else(|| damaged("an edit lies outside its terrain"))? = item;
    }
    Ok(items.into())
}

/// Each quad's, also in a field with no indices, whose quads have its material if it has just one.
fn material_indices(field: &HeightfieldDesc) -> impl Iterator<Item = Option<u8>> {
    let quads = field.sample_count.iter().map(|&samples| samples as usize - 1).product();
    field
        .material_indices
        .iter()
        .copied()
        .chain(std::iter::repeat((field.materials.len() == 1).then_some(0)))
        .take(quads)
}

impl TerrainEdits {
    /// There are none that would do unless the two are the same terrain, apart from what can be edited.
    fn between(before: &Shape, now: &Shape) -> Option<Self> {
        before.as_heightfield().and(now.as_heightfield())?;
        let (mut before_desc, mut now_desc) = (before.desc(), now.desc());
        let (before, now) = (terrain_of(&mut before_desc)?, terrain_of(&mut now_desc)?);
        let bits = |height: &f32| height.to_bits();
        let edits = Self {
            heights: changes(before.heights.iter().map(bits), now.heights.iter().map(bits)),
            material_indices: (!now.material_indices.is_empty())
                .then(|| changes(material_indices(before), material_indices(now))),
            holes: (now.holes != before.holes).then(|| now.holes.to_vec()),
        };
        for field in [before, now] {
            (field.heights, field.material_indices, field.holes) = Default::default();
        }
        (before_desc == now_desc).then_some(edits)
    }

    fn apply(&self, shape: &Shape) -> Result<Shape, Error> {
        ensure(shape.as_heightfield().is_some(), "it edits a shape that is not terrain")?;
        let mut desc = shape.desc();
        let field = terrain_of(&mut desc).expect("the shape is a heightfield");
        let heights = self.heights.iter().map(|&(at, bits)| (at, f32::from_bits(bits)));
        field.heights = changed(field.heights.iter().copied(), heights)?;
        field.material_indices = match &self.material_indices {
            Some(indices) => changed(material_indices(field), indices.iter().copied())?,
            None => Arc::default(),
        };
        field.holes = self.holes.as_deref().map_or_else(|| field.holes.clone(), Arc::from);
        Ok(desc.build()?)
    }
}

impl LevelShape {
    /// How a collider's shape can be had from the level, if it can.
    pub fn new(level: &Level, collider: u32, shape: &Shape) -> Option<Self> {
        if level.0.shapes.contains_key(&key_of(shape)) {
            return Some(Self { key: key_of(shape), edits: None });
        }
        let before = &level.0.state.colliders.get(collider)?.shape;
        Some(Self { edits: Some(TerrainEdits::between(before, shape)?), key: key_of(before) })
    }

    pub fn load(&self, level: Option<&Level>) -> Result<Shape, Error> {
        let shapes = &level.ok_or_else(|| damaged("a shape is of a level that it does not name"))?.0.shapes;
        let shape = shapes.get(&self.key).ok_or_else(|| {
            different(format_args!(
                "it leaves out the shape with the key {:016x}, which no body of this one has",
                self.key
            ))
        })?;
        self.edits.as_ref().map_or_else(|| Ok(shape.clone()), |edits| edits.apply(shape))
    }
}

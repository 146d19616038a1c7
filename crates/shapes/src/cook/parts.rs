//! The slow results that the builder asks for, which are stored in the order in which it asks.
//!
//! | It asks for | The bytes hold |
//! |---|---|
//! | a mesh or a heightfield | what `drystone-geom` writes for it |
//! | what a mesh encloses | its moments |
//! | a stretched or rounded hull | its index among the different ones, and if it is the first of those, its core, radius and moments |

use std::collections::HashMap;
use std::iter::Peekable;
use std::mem::discriminant;
use std::sync::Arc;
use std::vec;

use drystone_geom::cook::{ByteReader, ByteWriter};
use drystone_geom::{Convex, Heightfield, Hull, Moments, TriMesh};
use glam::Vec3;

use super::allowance::{Allowance, WORK_PER_PART};
use super::hulls::{core_of, read_moments, write_moments};
use super::{damaged, ensure};
use crate::compound::Leaf;
use crate::{HeightfieldDesc, MeshData, ShapeDesc, ShapeError, solid};

/// Where the builder gets its slow results from. Each method takes the way to make one afresh.
#[derive(Default)]
pub(crate) enum Cooking<'a, 'bytes> {
    /// It makes them.
    #[default]
    Off,
    /// From a shape that is built already. They are written down as they pass.
    Writing(&'a mut PartWriter),
    /// From bytes.
    Reading(&'a mut PartReader<'bytes>),
}

pub(crate) struct PartWriter {
    pub(super) out: ByteWriter,
    pub(super) allowance: Allowance,
    /// The leaves of the shape that the builder has yet to reach.
    leaves: Peekable<vec::IntoIter<Leaf>>,
    /// The index of each different hull, by its bytes.
    hulls: HashMap<Vec<u8>, usize>,
}

impl PartWriter {
    pub(super) fn new(leaves: Vec<Leaf>) -> Self {
        let leaves = leaves.into_iter().peekable();
        Self { out: ByteWriter::default(), allowance: Allowance::UNLIMITED, leaves, hulls: HashMap::new() }
    }
}

pub(crate) struct PartReader<'bytes> {
    pub(super) input: ByteReader<'bytes>,
    allowance: Allowance,
    hulls: Vec<(Convex, Moments)>,
}

impl<'bytes> PartReader<'bytes> {
    pub(super) fn new(input: ByteReader<'bytes>, allowance: Allowance) -> Self {
        Self { input, allowance, hulls: Vec::new() }
    }
}

impl Cooking<'_, '_> {
    /// `make` is given the mesh if it was read, and then has only its materials to add.
    pub fn mesh(
        &mut self,
        MeshData { vertices, indices }: &MeshData,
        double_sided: bool,
        make: impl FnOnce(Option<TriMesh>) -> Result<TriMesh, ShapeError>,
    ) -> Result<Arc<TriMesh>, ShapeError> {
        self.spend(vertices.len() + indices.len())?;
        match self {
            Self::Off => make(None).map(Arc::new),
            Self::Writing(writer) => {
                let mesh = match writer.leaves.peek() {
                    Some(Leaf::Mesh(mesh)) => mesh.clone(),
                    _ => Arc::new(make(None)?),
                };
                mesh.write_cooked(vertices, indices, &mut writer.out);
                Ok(mesh)
            }
            Self::Reading(reader) => {
                let mesh = TriMesh::read_cooked(vertices, indices, double_sided, &mut reader.input).map_err(damaged)?;
                make(Some(mesh)).map(Arc::new)
            }
        }
    }

    /// The moments of what a mesh encloses, or zero if it is open.
    pub fn enclosed(&mut self, mesh: &MeshData) -> Result<Moments, ShapeError> {
        if let Self::Reading(reader) = self {
            return read_moments(&mut reader.input);
        }
        let moments = solid::enclosed(mesh).unwrap_or_default();
        if let Self::Writing(writer) = self {
            write_moments(&moments, &mut writer.out);
        }
        Ok(moments)
    }

    /// `make` is given the field if it was read, and then has only its holes and materials to add.
    pub fn heightfield(
        &mut self,
        desc: &HeightfieldDesc,
        scale: Vec3,
        make: impl FnOnce(Option<Heightfield>) -> Result<Heightfield, ShapeError>,
    ) -> Result<Heightfield, ShapeError> {
        self.spend(desc.holes.len())?;
        match self {
            Self::Off => make(None),
            Self::Writing(writer) => {
                let field = match writer.leaves.peek() {
                    Some(Leaf::Heightfield(field)) => Heightfield::clone(field),
                    _ => make(None)?,
                };
                field.write_cooked(&mut writer.out);
                Ok(field)
            }
            Self::Reading(reader) => {
                let sides = desc.sample_count.map(|side| side as usize);
                make(Some(Heightfield::read_cooked(sides, &desc.heights, scale, &mut reader.input).map_err(damaged)?))
            }
        }
    }

    /// A hull that has been stretched or rounded, and its moments.
    pub fn hull(&mut self, make: impl FnOnce() -> Result<Convex, ShapeError>) -> Result<(Convex, Moments), ShapeError> {
        let weighed = |convex: Convex| {
            let moments = solid::convex_moments(&convex);
            (convex, moments)
        };
        match self {
            Self::Off => make().map(weighed),
            Self::Writing(writer) => {
                let (convex, moments) = weighed(match writer.leaves.peek() {
                    Some(Leaf::Convex(convex)) => convex.clone(),
                    _ => make()?,
                });
                let (mut record, count) = (ByteWriter::default(), writer.hulls.len());
                core_of(&convex).inspect(|hull| hull.write_cooked(&mut record));
                record.value(convex.radius());
                write_moments(&moments, &mut record);
                let index = writer.hulls.get(&record.bytes).copied();
                writer.out.count(index.unwrap_or(count));
                if index.is_none() {
                    writer.out.values(&record.bytes);
                    writer.hulls.insert(record.bytes, count);
                }
                Ok((convex, moments))
            }
            Self::Reading(PartReader { input, hulls, .. }) => {
                let index = input.count().map_err(damaged)?;
                if index == hulls.len() {
                    let core = Arc::new(Hull::read_cooked(input).map_err(damaged)?);
                    let radius: f32 = input.value().map_err(damaged)?;
                    ensure((0.0..=2.0 * ShapeDesc::MAX_SIZE).contains(&radius), "a hull's radius is out of range")?;
                    hulls.push((Convex::grown_hull(core, radius), read_moments(input)?));
                }
                hulls.get(index).cloned().ok_or_else(|| damaged("it repeats a hull that it does not have"))
            }
        }
    }

    /// Refuses to work out the hulls of some arrays while loading, since the bytes should have held them.
    pub fn allow_hulls(&self) -> Result<(), ShapeError> {
        ensure(!matches!(self, Self::Reading(_)), "it lacks the hull of some points")
    }

    /// To be told of each part that the builder appends.
    pub fn count_part(&mut self, leaf: &Leaf) -> Result<(), ShapeError> {
        // A body's edit can add a mesh to a shape whose other meshes are hulls. Its leaves are out of step from there.
        if let Self::Writing(writer) = self
            && writer.leaves.next().is_some_and(|old| discriminant(&old) != discriminant(leaf))
        {
            writer.leaves = Vec::new().into_iter().peekable();
        }
        let hull = if let Leaf::Convex(convex) = leaf { core_of(convex) } else { None };
        self.spend(WORK_PER_PART + hull.map_or(0, |hull| hull.edges().len()))
    }

    fn spend(&mut self, work: usize) -> Result<(), ShapeError> {
        match self {
            Self::Off => Ok(()),
            Self::Writing(PartWriter { allowance, .. }) | Self::Reading(PartReader { allowance, .. }) => {
                allowance.spend(work)
            }
        }
    }
}

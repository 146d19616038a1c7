//! Cooked shapes: built shapes as bytes.
//!
//! ```text
//! "DRYSHAPE" | version (u8) | descriptor | strategy (u8) | list of part keys      the source
//!            | hulls of the descriptor's arrays | slow parts | padding            what building found
//!            | CRC-32 of all before it (u32)
//! ```
//!
//! Loading runs the ordinary builder over the descriptor, and hands it each slow result at the point where it would
//! work that out. So a loaded shape passes all the checks of a built one, and whatever is quick, such as a box or a
//! compound's tree, is made by the same code.
//!
//! What building found is only a shortcut. A release that builds other trees or hulls, or asks for them in another
//! order, raises [`VERSION`]. It opens the earlier versions by reading their source and building that.

mod allowance;
mod hulls;
mod parts;
mod source;

use std::fmt::Display;

use allowance::Allowance;
use drystone_geom::cook::{ByteReader, ByteWriter};
pub(crate) use parts::Cooking;
use parts::{PartReader, PartWriter};
use source::{SourceReader, SourceWriter, Stored};

use crate::build::ShapeBuilder;
use crate::shape::assemble;
use crate::{DynamicMeshStrategy, Shape, ShapeDesc, ShapeError, ShapeErrorKind};

const MAGIC: &[u8; 8] = b"DRYSHAPE";
/// The version that is written, and the newest that is read.
const VERSION: u8 = 1;

/// By their numbers in the format.
const STRATEGIES: [Option<DynamicMeshStrategy>; 4] =
    [None, Some(DynamicMeshStrategy::Convex), Some(DynamicMeshStrategy::Error), Some(DynamicMeshStrategy::Decompose)];

impl Shape {
    /// *Cooks* the shape: gives bytes that [`from_bytes`](Self::from_bytes) turns back into it without building its
    /// meshes, heightfields or hulls again. They are the same on every platform, and open in every later release.
    ///
    /// The hulls that stand in for its meshes on a dynamic body are included if they have been worked out, so call
    /// [`for_dynamic_body`](Self::for_dynamic_body) first. It fails only for a shape that edits have taken past a limit.
    ///
    /// ```
    /// # use drystone_shapes as drystone;
    /// use drystone::{DynamicMeshStrategy, Geometry, Shape, ShapeDesc};
    ///
    /// let ring = ShapeDesc::from(Geometry::ring(0.5, 1.0).mesh()?).build()?;
    /// ring.for_dynamic_body(DynamicMeshStrategy::Convex)?;
    /// let bytes = ring.to_bytes()?;
    /// assert_eq!(Shape::from_bytes(&bytes)?, ring);
    /// # Ok::<(), drystone_shapes::ShapeError>(())
    /// ```
    #[doc(alias = "cook")]
    pub fn to_bytes(&self) -> Result<Vec<u8>, ShapeError> {
        let (desc, strategy) = (self.desc(), self.0.strategy);
        let mut builder = ShapeBuilder::new(strategy, self.0.hulls.clone());
        let mut parts = PartWriter::new(self.leaves());
        builder.cooking = Cooking::Writing(&mut parts);
        let rebuilt = assemble(desc.clone(), builder)?;

        let mut out = SourceWriter::new(ByteWriter { bytes: [&MAGIC[..], &[VERSION]].concat() });
        desc.write(&mut out);
        out.bytes.value(STRATEGIES.iter().take_while(|&&other| other != strategy).count() as u8);
        out.bytes.list(&self.part_keys());
        // A dynamic form has a cache of its own if the shape had no mesh when it was built.
        let caches = self.dynamic_forms().chain([&rebuilt]).map(|shape| &shape.0.hulls);
        hulls::write_caches(caches, &mut out, &mut parts.allowance);
        out.bytes.values(&parts.out.bytes);

        let mut out = out.bytes;
        out.bytes.resize(out.bytes.len().max(parts.allowance.bytes_needed()), 0);
        out.value(crc32fast::hash(&out.bytes));
        Ok(out.bytes)
    }

    /// Loads a shape that [`to_bytes`](Self::to_bytes) cooked. It has the same bits as one that is built.
    ///
    /// The bytes may lie at any address, and need not be trusted: every count, index and number is checked, and the
    /// time and memory taken are in proportion to their length. Bytes that are damaged, or of a later release, give an
    /// error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ShapeError> {
        let checked = unwrap(bytes)?;
        let mut input = SourceReader::new(ByteReader { rest: &checked[MAGIC.len() + 1..] });
        let Source { desc, strategy, part_keys } = Source::read(&mut input)?;
        let mut allowance = Allowance::of_bytes(checked.len());
        let mut builder = ShapeBuilder::new(strategy, hulls::read_cache(&mut input, &mut allowance)?);
        let mut parts = PartReader::new(input.bytes, allowance);
        builder.cooking = Cooking::Reading(&mut parts);
        let shape = assemble(desc, builder)?;
        ensure(parts.input.rest.iter().all(|&byte| byte == 0), "it holds more parts than its descriptor has")?;
        // Scaled hulls are read, so a forged scale does not carry them out of range. It still multiplies their mass.
        let mass = shape.mass_properties();
        ensure(mass.mass.is_finite() && mass.center.is_finite() && !mass.inertia.is_nan(), "its mass is not finite")?;
        shape.with_part_keys(&part_keys)
    }
}

/// All that is needed to build the shape afresh.
struct Source {
    desc: ShapeDesc,
    strategy: Option<DynamicMeshStrategy>,
    part_keys: Vec<u32>,
}

impl Source {
    fn read(input: &mut SourceReader) -> Result<Self, ShapeError> {
        let desc = ShapeDesc::read(input)?;
        let strategy = STRATEGIES.get(usize::from(input.value::<u8>()?));
        let strategy = *strategy.ok_or_else(|| damaged("its strategy for meshes is unknown"))?;
        Ok(Self { desc, strategy, part_keys: input.bytes.list().map_err(damaged)?.collect() })
    }
}

/// Checks the header and the checksum, and gives all that lies before the checksum.
fn unwrap(bytes: &[u8]) -> Result<&[u8], ShapeError> {
    let unreadable = |problem: String| ShapeError::new(ShapeErrorKind::Unreadable, "", problem);
    let Some((checked, sum)) = bytes.split_last_chunk().filter(|_| bytes.starts_with(MAGIC)) else {
        let problem = format!("these {} bytes are not a cooked shape, which starts with \"DRYSHAPE\"", bytes.len());
        return Err(unreadable(problem));
    };
    let version = *checked.get(MAGIC.len()).ok_or_else(|| damaged("it is cut short"))?;
    if version > VERSION {
        let problem = format!("the cooked shape is of the newer version {version}: this release reads up to {VERSION}");
        return Err(unreadable(problem));
    }
    ensure(u32::from_le_bytes(*sum) == crc32fast::hash(checked), "its checksum is wrong, or it is cut short")?;
    ensure(version > 0, "its version is 0")?;
    Ok(checked)
}

fn damaged(problem: impl Display) -> ShapeError {
    ShapeError::new(ShapeErrorKind::Unreadable, "", format_args!("the cooked shape is damaged: {problem}"))
}

fn ensure(holds: bool, problem: &str) -> Result<(), ShapeError> {
    if holds { Ok(()) } else { Err(damaged(problem)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// This is how a release with other trees opens version 1.
    #[test]
    fn the_source_of_version_1_builds_the_shape_without_the_rest() {
        let fixture = include_bytes!("../../tests/fixtures/shape-v1.bin");
        let mut input = SourceReader::new(ByteReader { rest: &fixture[MAGIC.len() + 1..] });
        let Source { desc, strategy, part_keys } = Source::read(&mut input).unwrap();
        let built = assemble(desc, ShapeBuilder::new(strategy, Default::default())).unwrap();
        let (built, loaded) = (built.with_part_keys(&part_keys).unwrap(), Shape::from_bytes(fixture).unwrap());
        assert_eq!((built.mesh(), built.mass_properties()), (loaded.mesh(), loaded.mass_properties()));
    }
}

//! A snapshot as bytes.
//!
//! The bytes are a list of named [`sections`]. Most hold the [`records`]: all that a user can observe, which every later
//! release reads and checks. The last two hold the simulation's own memory, its *caches*, and say which build wrote
//! them. Only that build uses them, and any other [rebuilds](rebuild) the simulation from the records. Bytes may
//! also leave out a [`level`] that the reader has.
//!
//! ```text
//! State --save--> Records --sections--> bytes --sections, or v1--> Records --load--> State
//! ```

mod compression;
mod difference;
mod level;
mod load;
mod rebuild;
mod records;
mod save;
mod sections;
#[cfg(test)]
mod tests;
mod v1;
mod with;

use std::borrow::Cow;
use std::fmt::Display;

pub use difference::{Difference, Subject};
pub use level::Level;
pub(crate) use load::{check_finite, check_pose};
pub(crate) use save::to_json;
pub(crate) use sections::{SectionReader, SectionWriter};
pub(crate) use with::{cow_vec, shared_aabb};

use self::compression::{compress, decompress};
use self::level::LeftOut;
use self::records::Records;
use crate::sim::Sim;
use crate::state::State;
use crate::systems::Systems;
use crate::{Attachment, BodyDesc, Error, JointDesc, ShapeDesc, Snapshot, World};

#[cold]
fn damaged(problem: impl Display) -> Error {
    Error::Snapshot { problem: problem.to_string() }
}

/// Refuses the bytes with this problem, unless a condition holds.
pub(crate) fn ensure(holds: bool, problem: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(damaged(problem)) }
}

impl Snapshot {
    /// The whole snapshot, shapes included, for a save file or a player who joins late.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (state, mut out) = (self.settled(), SectionWriter::new());
        save::records(&state, &LeftOut::default()).write(&mut out);
        out.bytes("build", &build_id());
        out.bytes("caches", &state.sim.to_bytes());
        out.finish()
    }

    /// The snapshot without what the reader's [`Level`] already has, and compressed. Its size follows the bodies that can
    /// move, their contacts, and the scenery that differs from the level's.
    ///
    /// Read it with [`from_trusted_bytes_with`](Self::from_trusted_bytes_with) or
    /// [`from_bytes_with`](Self::from_bytes_with).
    pub fn to_bytes_without(&self, level: &Level) -> Vec<u8> {
        let (state, left_out, mut out) = self.write_records_without(level);
        let caches = state.sim.to_bytes_without(level.sim(), |body| left_out.contains(body));
        out.bytes("build", &build_id());
        out.bytes("compressedCaches", &compress(&caches));
        out.finish()
    }

    /// [`to_bytes_without`](Self::to_bytes_without), and without the solver's caches too, which are most of it. A world
    /// that is read from these bytes goes on nearly and not exactly as the original does.
    pub fn to_records_without(&self, level: &Level) -> Vec<u8> {
        self.write_records_without(level).2.finish()
    }

    fn write_records_without<'a>(&self, level: &'a Level) -> (State, LeftOut<'a>, SectionWriter) {
        let (state, mut out) = (self.settled(), SectionWriter::new());
        let left_out = level.unchanged_in(&state);
        let records = SectionWriter::nested(|out| save::records(&state, &left_out).write(out));
        out.value("level", &left_out.save());
        out.bytes("compressedRecords", &compress(&records));
        (state, left_out, out)
    }

    /// Its state, with the events of the last edits among the records.
    fn settled(&self) -> State {
        let mut state = self.state.clone();
        state.collect_events();
        state
    }

    /// Reads bytes with the solver's caches, so that the same release goes on from them to the bit.
    /// A later one opens it whole, as [`from_bytes`](Self::from_bytes) does.
    ///
    /// A checksum makes damaged bytes an error. It does not stop a forger, who could make a later step panic,
    /// though never misuse memory.
    ///
    /// ```
    /// use drystone::prelude::*;
    ///
    /// let mut host = World::new();
    /// host.add_body(BodyDesc::dynamic(Shape::sphere(0.5)?))?;
    /// let bytes = host.snapshot().to_bytes();
    ///
    /// let mut guest = World::new();
    /// guest.restore(&Snapshot::from_trusted_bytes(&bytes)?);
    /// assert_eq!(guest.state_hash(), host.state_hash());
    /// # Ok::<(), drystone::Error>(())
    /// ```
    pub fn from_trusted_bytes(bytes: &[u8]) -> Result<Self, Error> {
        open(bytes, None, true).map_err(as_damage)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, from any source: it checks every value, and leaves out the solver's
    /// caches, which cannot be checked. Everything that can be observed is kept, handles too, but contacts are
    /// found afresh, so the world goes on nearly and not exactly as the original does. To stay in step, use
    /// [`from_trusted_bytes`](Self::from_trusted_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        open(bytes, None, false).map_err(as_damage)
    }

    /// [`from_trusted_bytes`](Self::from_trusted_bytes), also for bytes that leave out a level. If that is not this
    /// one, the error is [`Error::DifferentLevel`].
    pub fn from_trusted_bytes_with(bytes: &[u8], level: &Level) -> Result<Self, Error> {
        open(bytes, Some(level), true).map_err(as_damage)
    }

    /// [`from_bytes`](Self::from_bytes), also for bytes that leave out a level. If that is not this one, the error is
    /// [`Error::DifferentLevel`].
    pub fn from_bytes_with(bytes: &[u8], level: &Level) -> Result<Self, Error> {
        open(bytes, Some(level), false).map_err(as_damage)
    }
}

/// What bytes hold, with the caches only if they are to be used.
struct Parts<'a> {
    records: Records,
    left_out: LeftOut<'a>,
    caches: Option<Cow<'a, [u8]>>,
}

fn take_apart<'a>(bytes: &'a [u8], level: Option<&'a Level>, is_trusted: bool) -> Result<Parts<'a>, Error> {
    let mut input = match sections::unwrap(bytes)? {
        (1, content) => {
            return Ok(Parts { records: v1::records(content)?, left_out: LeftOut::default(), caches: None });
        }
        (_, content) => SectionReader::new(content)?,
    };
    let uses_caches = input.bytes("build").is_some_and(|build| is_trusted && build == build_id());
    let parts = match input.value("level")? {
        None => {
            let caches = input.bytes("caches").filter(|_| uses_caches).map(Cow::from);
            Parts { records: Records::read(&mut input)?, left_out: LeftOut::default(), caches }
        }
        Some(saved) => {
            let left_out = LeftOut::load(&saved, level, uses_caches)?;
            let content = decompress(input.bytes("compressedRecords").unwrap_or_default())?;
            let mut nested = SectionReader::new(&content)?;
            let records = Records::read(&mut nested)?;
            nested.finish()?;
            let caches = input.bytes("compressedCaches").filter(|_| uses_caches).map(decompress).transpose()?;
            Parts { records, left_out, caches: caches.map(Cow::from) }
        }
    };
    input.finish().map(|()| parts)
}

fn open(bytes: &[u8], level: Option<&Level>, is_trusted: bool) -> Result<Snapshot, Error> {
    let Parts { records, left_out, caches } = take_apart(bytes, level, is_trusted)?;
    let (mut state, observed) =
        load::state(records, &left_out, caches.is_some(), (!is_trusted).then(Default::default))?;
    match caches {
        Some(caches) => {
            let params = |collider| state.colliders.get(collider).map(|_| state.collider_params(collider));
            let scenery = left_out.level().map(Level::sim).cloned().unwrap_or_default();
            state.sim =
                Sim::from_bytes(&caches, scenery, params).map_err(|_| damaged("the solver's caches do not fit"))?;
        }
        None => rebuild::simulation(&mut state, &observed),
    }
    Systems::restore_constraints(&mut state);
    if !is_trusted {
        state.check_crowding()?;
    }
    state.sim.prepare();
    Ok(Snapshot { state })
}

/// A value that fails its own check is damage to the bytes too.
fn as_damage(error: Error) -> Error {
    if let Error::Snapshot { .. } | Error::DifferentLevel { .. } = error { error } else { damaged(error) }
}

/// Tells builds apart by their version, and by the state that a small world reaches in them. The second also tells
/// apart the revisions between two releases, and byte orders.
fn build_id() -> [u8; 8] {
    let trial = || {
        let mut world = World::new();
        world.add_body(BodyDesc::fixed(ShapeDesc::plane()))?;
        let block = world.add_body(BodyDesc::dynamic(ShapeDesc::cuboid([1.0; 3])).position([0.0, 0.5, 0.0]))?;
        world.add_joint(JointDesc::ball(Attachment::WORLD, block))?;
        world.step();
        Ok::<_, Error>(world.state.sim.to_bytes())
    };
    let caches = trial().expect("the trial world is valid");
    sections::checksum(&[env!("CARGO_PKG_VERSION").as_bytes(), &caches].concat())
}

//! A snapshot as bytes.
//!
//! The bytes are a list of named [`sections`]. Most hold the [`records`]: all that a user can observe, which every later
//! release reads and checks. The last two hold the simulation's own memory, its *caches*, and say which build wrote
//! them. Only that build uses them, and any other [rebuilds](rebuild) the simulation from the records.
//!
//! ```text
//! State --save--> Records --sections--> bytes --sections, or v1--> Records --load--> State
//! ```

mod load;
mod rebuild;
mod records;
mod save;
mod sections;
mod v1;
mod with;

use std::fmt::Display;

pub(crate) use load::{check_finite, check_pose};
pub(crate) use sections::{SectionReader, SectionWriter};
pub(crate) use with::{cow_vec, shared_aabb};

use self::records::Records;
use crate::sim::Sim;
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
        let mut state = self.state.clone();
        state.collect_events();
        let mut out = SectionWriter::new();
        save::records(&state).write(&mut out);
        out.bytes("build", &build_id());
        out.bytes("caches", &state.sim.to_bytes());
        out.finish()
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
        open(bytes, true).map_err(as_damage)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, from any source: it checks every value, and leaves out the solver's
    /// caches, which cannot be checked. Everything that can be observed is kept, handles too, but contacts are
    /// found afresh, so the world goes on nearly and not exactly as the original does. To stay in step, use
    /// [`from_trusted_bytes`](Self::from_trusted_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        open(bytes, false).map_err(as_damage)
    }
}

fn open(bytes: &[u8], is_trusted: bool) -> Result<Snapshot, Error> {
    let (records, caches) = match sections::unwrap(bytes)? {
        (1, content) => (v1::records(content)?, None),
        (_, content) => {
            let mut input = SectionReader::new(content)?;
            let (records, build, caches) = (Records::read(&mut input)?, input.bytes("build"), input.bytes("caches"));
            input.finish()?;
            (records, caches.filter(|_| is_trusted && build == Some(&build_id())))
        }
    };
    let (mut state, observed) = load::state(records, caches.is_some(), (!is_trusted).then(Default::default))?;
    match caches {
        Some(caches) => {
            let params = |collider| state.colliders.get(collider).map(|_| state.collider_params(collider));
            state.sim = Sim::from_bytes(caches, params).map_err(|_| damaged("the solver's caches do not fit"))?;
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
    if let Error::Snapshot { .. } = error { error } else { damaged(error) }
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

#[cfg(test)]
mod tests {
    use super::*;

    /// A forger can mend the checksum, which only code in this module can do too.
    #[test]
    fn forged_records_are_refused_or_make_a_world_that_steps() {
        let first: &[u8] = include_bytes!("../../../tests/fixtures/snapshot-v1.bin");
        let second: &[u8] = include_bytes!("../../../tests/fixtures/snapshot-v2.bin");
        // The first has the length of its records in the two bytes after its header.
        let first_end = 11 + (usize::from(first[9] & 0x7F) | usize::from(first[10]) << 7);
        let second_end = second.windows(6).rposition(|bytes| bytes == b"\x05build").unwrap();
        for (honest, end) in [(first, first_end), (second, second_end)] {
            let mut outcomes = [0, 0];
            for (at, change) in (8..end).step_by(7).flat_map(|at| [(at, 1), (at, 4 << (at % 6))]) {
                let mut forged = honest[..honest.len() - 8].to_vec();
                forged[at] ^= change;
                forged.extend(sections::checksum(&forged));
                let opened = Snapshot::from_bytes(&forged);
                outcomes[usize::from(opened.is_ok())] += 1;
                if let Ok(snapshot) = opened {
                    let mut world = World::new();
                    world.restore(&snapshot);
                    world.step();
                    world.step();
                    world.snapshot().to_bytes();
                    let all: Vec<_> = world.bodies().map(|body| body.handle()).collect();
                    world.remove_bodies(&all, crate::Wake::Touching).unwrap();
                    world.step();
                }
            }
            assert!(outcomes[0] > 100 && outcomes[1] > 100, "{outcomes:?}");
        }
    }
}

//! A snapshot as bytes.
//!
//! | Part | Holds |
//! |---|---|
//! | `DRYSTONE`, version | what it is |
//! | records | all that a user can observe, which every later release reads and checks |
//! | engine | which build wrote the next part |
//! | caches | the simulation's own memory, which only the same build reads |
//! | checksum | of all the above, in eight bytes |

mod read;
mod rebuild;
mod write;

use super::Snapshot;
use super::codec::{Hasher, Sink, Source, damaged};
use crate::{Attachment, BodyDesc, Error, JointDesc, ShapeDesc, World};

const MAGIC: &[u8; 8] = b"DRYSTONE";
/// Of the records. It is the one that is written, and the newest that is read.
const VERSION: u64 = 1;

impl Snapshot {
    /// The whole snapshot, shapes included, for a save file or a player who joins late.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut state = self.state.clone();
        state.collect_events();
        let mut bytes = MAGIC.to_vec();
        bytes.word(VERSION);
        bytes.bytes(&write::records(&state));
        bytes.word(engine());
        bytes.bytes(&state.sim.to_bytes());
        bytes.extend(checksum(&bytes));
        bytes
    }

    /// Reads bytes with the solver's caches, so that the same release goes on from them to the bit.
    /// A later one opens it whole, as [`from_bytes`](Self::from_bytes) does.
    ///
    /// A checksum makes damaged bytes an error. It does not stop a forger, who could make a later step panic.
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
        open(bytes, true)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, from any source: it checks every value, and leaves out the solver's
    /// caches, which cannot be checked. Everything that can be observed is kept, handles too, but contacts are
    /// found afresh, so the world goes on nearly and not exactly as the original does. To stay in step, use
    /// [`from_trusted_bytes`](Self::from_trusted_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        open(bytes, false)
    }
}

fn open(bytes: &[u8], is_trusted: bool) -> Result<Snapshot, Error> {
    let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| damaged("it does not start with \"DRYSTONE\""))?;
    let version = Source(rest).word()?;
    if version != VERSION {
        return Err(damaged(format_args!("it is version {version}, and this release reads up to {VERSION}")));
    }
    let whole = rest.split_last_chunk().filter(|(_, sum)| **sum == checksum(&bytes[..bytes.len() - sum.len()]));
    let mut input = Source(whole.ok_or_else(|| damaged("it is damaged or cut short: the checksum is wrong"))?.0);
    let (_, records, written_by, caches) = (input.word()?, input.bytes()?, input.word()?, input.bytes()?);

    let as_damage = |error| if let Error::Snapshot { .. } = error { error } else { damaged(error) };
    let is_exact = is_trusted && written_by == engine();
    let budget = (!is_trusted).then(Default::default);
    let (mut state, moment) = read::records(&mut Source(records), is_exact, budget).map_err(as_damage)?;
    if is_exact {
        let params = |collider| state.colliders.get(collider).map(|_| state.collider_params(collider));
        state.sim =
            crate::sim::Sim::from_bytes(caches, params).map_err(|_| damaged("the solver's caches do not fit"))?;
    } else {
        rebuild::simulation(&mut state, &moment);
    }
    if !is_trusted {
        state.check_crowding().map_err(as_damage)?;
    }
    state.sim.prepare();
    Ok(Snapshot { state })
}

fn checksum(bytes: &[u8]) -> [u8; 8] {
    let mut hasher = Hasher::default();
    hasher.bytes(bytes);
    hasher.finish().to_le_bytes()
}

/// Tells builds apart by their version, and by the state that a small world reaches in them. The second also tells
/// apart the revisions between two releases, and byte orders.
fn engine() -> u64 {
    let trial = || {
        let mut world = World::new();
        world.add_body(BodyDesc::fixed(ShapeDesc::plane()))?;
        let block = world.add_body(BodyDesc::dynamic(ShapeDesc::cuboid([1.0; 3])).position([0.0, 0.5, 0.0]))?;
        world.add_joint(JointDesc::ball(Attachment::WORLD, block))?;
        world.step();
        Ok::<_, Error>(world.state.sim.to_bytes())
    };
    let mut hasher = Hasher::default();
    hasher.bytes(env!("CARGO_PKG_VERSION").as_bytes());
    hasher.bytes(&trial().expect("the trial world is valid"));
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A forger can mend the checksum, which only code in this module can do too.
    #[test]
    fn forged_records_are_refused_or_make_a_world_that_steps() {
        let honest = include_bytes!("../../../tests/fixtures/snapshot-v1.bin");
        let mut rest = Source(&honest[MAGIC.len() + 1..]);
        rest.bytes().unwrap();
        let (end, mut outcomes) = (honest.len() - rest.0.len(), [0, 0]);
        for (at, change) in (MAGIC.len()..end).step_by(7).flat_map(|at| [(at, 1), (at, 4 << (at % 6))]) {
            let mut forged = honest[..honest.len() - 8].to_vec();
            forged[at] ^= change;
            forged.extend(checksum(&forged));
            let opened = Snapshot::from_bytes(&forged);
            outcomes[usize::from(opened.is_ok())] += 1;
            if let Ok(snapshot) = opened {
                let mut world = World::new();
                world.restore(&snapshot);
                world.step();
                world.step();
                let all: Vec<_> = world.bodies().map(|body| body.handle()).collect();
                world.remove_bodies(&all, crate::Wake::Touching).unwrap();
                world.step();
            }
        }
        assert!(outcomes[0] > 100 && outcomes[1] > 100, "{outcomes:?}");
    }
}

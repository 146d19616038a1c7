//! The scenery that peers share, which the bytes of a snapshot then leave out.
//!
//! Each static body has a [key](keys) made from all that its record would hold. A body is left out if the level has one
//! with the same key in the same slot. Any other body is written as usual, so scenery may be added, changed and removed.

mod keys;
mod shapes;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use drystone_shapes::Shape;
use serde::{Deserialize, Serialize};

use self::keys::{BodyKey, SetupKeys};
pub(super) use self::shapes::LevelShape;
use super::ensure;
use super::sections::checksum_of_words;
use crate::body::{BodyRecord, Motion};
use crate::collider::ColliderRecord;
use crate::sim::{Sim, WorldPose};
use crate::state::State;
use crate::{Error, World};

/// What all players have loaded before play begins: a world's static bodies, and the geometry of all its shapes.
///
/// [`Snapshot::to_bytes_without`](crate::Snapshot::to_bytes_without) leaves that out. Each player makes a `Level` of
/// their own, from a world to which they have added the same static bodies in the same order. A clone shares it.
///
/// ```
/// use drystone::{Level, prelude::*};
///
/// let load = || {
///     let mut world = World::new();
///     world.add_body(BodyDesc::fixed(Shape::cuboid([40.0, 1.0, 40.0])?))?;
///     Ok::<_, drystone::Error>((Level::new(&world), world))
/// };
/// let (level, mut host) = load()?;
/// host.add_body(BodyDesc::dynamic(Shape::sphere(0.5)?).position([0.0, 3.0, 0.0]))?;
/// let bytes = host.snapshot().to_bytes_without(&level);
///
/// let (level, mut guest) = load()?;
/// guest.restore(&Snapshot::from_trusted_bytes_with(&bytes, &level)?);
/// assert_eq!(guest.state_hash(), host.state_hash());
/// # Ok::<(), drystone::Error>(())
/// ```
#[derive(Clone)]
pub struct Level(Arc<Contents>);

struct Contents {
    /// The world's records, with a simulation of only its static bodies.
    state: State,
    /// By slot, for the enabled static bodies.
    bodies: Vec<Option<BodyKey>>,
    /// The records keep these setups alive, and so their addresses apart.
    setups: SetupKeys,
    /// By their keys. Those that are only a few numbers are not worth sharing, and are not here.
    shapes: BTreeMap<u64, Shape>,
    identity: Identity,
    /// Covers what only the solver's caches depend on.
    cache_key: u64,
}

/// What tells levels apart. It is part of the format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Identity {
    key: u64,
    static_bodies: u64,
}

/// The section that names the level and says what is taken from it.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedLevel {
    identity: Identity,
    cache_key: u64,
    /// The slots of the bodies that are left out, as rising runs: the first slot, and the one after the last.
    left_out: Vec<[u32; 2]>,
}

impl Level {
    /// The level that a world holds now. It reads the whole world, and shares its memory.
    pub fn new(world: &World) -> Self {
        let source = &world.state;
        let mut state =
            State { bodies: source.bodies.clone(), colliders: source.colliders.clone(), ..State::default() };
        state.systems.copy_from(&source.systems);
        let (mut bodies, mut setups) = (Vec::new(), SetupKeys::default());
        let (mut stored, mut cached) = (Vec::new(), Vec::new());
        for (body, _) in source.bodies.iter() {
            let Some(key) = BodyKey::new(source, body, &mut setups, &SetupKeys::default()) else { continue };
            bodies.resize(body as usize, None);
            bodies.push(Some(key));
            stored.push(key.stored);
            cached.push(key.cached);
            // The simulation is made afresh, so that it is the same whatever each player's world has been through.
            let motion = Motion::at_rest(source.body_pose(body));
            state.insert_into_sim(body, &state.body_params(body).0, &motion, false, false);
        }
        state.sim.settle_scenery();
        let shapes = source.colliders.iter().map(|(_, collider)| &collider.shape);
        let shapes = shapes::by_key(shapes);
        let identity = Identity { key: checksum_of_words(&stored), static_bodies: stored.len() as u64 };
        Self(Arc::new(Contents { state, bodies, setups, shapes, identity, cache_key: checksum_of_words(&cached) }))
    }

    /// A hash of its static bodies, which players can compare before they play. It covers their places among the handles,
    /// poses, shapes, settings, names and user data, and is the same on every platform.
    pub fn key(&self) -> u64 {
        self.0.identity.key
    }

    pub(super) fn sim(&self) -> &Sim {
        &self.0.state.sim
    }

    /// The bodies of a state that are as the level has them.
    pub(super) fn unchanged_in(&self, state: &State) -> LeftOut<'_> {
        let mut setups = SetupKeys::default();
        let mut is_unchanged = |body: u32, key: BodyKey| {
            // A body's record also holds its exclusions with the bodies in lower slots.
            state.bodies.get(body).is_some_and(|record| record.excluded().next().is_none_or(|other| other > body))
                && BodyKey::new(state, body, &mut setups, &self.0.setups) == Some(key)
        };
        let bodies = self.0.bodies.iter().zip(0..).map(|(key, body)| key.is_some_and(|key| is_unchanged(body, key)));
        LeftOut { level: Some(self), bodies: bodies.collect() }
    }
}

impl fmt::Debug for Level {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Identity { key, static_bodies } = self.0.identity;
        out.debug_struct("Level").field("key", &key).field("static_bodies", &static_bodies).finish_non_exhaustive()
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bodies = if self.static_bodies == 1 { "body" } else { "bodies" };
        write!(out, "{} static {bodies} and the key {:016x}", self.static_bodies, self.key)
    }
}

#[cold]
fn different(problem: impl fmt::Display) -> Error {
    Error::DifferentLevel { problem: problem.to_string() }
}

/// What the bytes of one snapshot leave to the level. By default there is no level, and nothing is left out.
#[derive(Default)]
pub(super) struct LeftOut<'a> {
    level: Option<&'a Level>,
    /// By slot.
    bodies: Vec<bool>,
}

impl<'a> LeftOut<'a> {
    pub fn load(saved: &SavedLevel, level: Option<&'a Level>, uses_caches: bool) -> Result<Self, Error> {
        let needed = saved.identity;
        let level =
            level.ok_or_else(|| different(format_args!("it leaves out one with {needed}, and none was given")))?;
        let Contents { bodies: keys, identity, cache_key, .. } = &*level.0;
        if needed != *identity {
            return Err(different(format_args!("it leaves out one with {needed}, but this one has {identity}")));
        }
        if uses_caches && saved.cache_key != *cache_key {
            return Err(different("the mutable compounds of the two levels have been through different edits"));
        }
        let mut bodies = Vec::new();
        for &[start, end] in &saved.left_out {
            let run = keys.get(start as usize..end as usize).filter(|_| start as usize >= bodies.len());
            ensure(
                run.is_some_and(|run| run.iter().all(Option::is_some)),
                "it leaves out a body that the level lacks",
            )?;
            bodies.resize(start as usize, false);
            bodies.resize(end as usize, true);
        }
        Ok(Self { level: Some(level), bodies })
    }

    pub fn save(&self) -> Option<SavedLevel> {
        let &Contents { identity, cache_key, .. } = &*self.level?.0;
        let (mut left_out, mut start) = (Vec::new(), 0);
        for run in self.bodies.chunk_by(|first, second| first == second) {
            let end = start + run.len() as u32;
            left_out.extend(run[0].then_some([start, end]));
            start = end;
        }
        Some(SavedLevel { identity, cache_key, left_out })
    }

    pub fn level(&self) -> Option<&'a Level> {
        self.level
    }

    #[inline]
    pub fn contains(&self, body: u32) -> bool {
        self.bodies.get(body as usize) == Some(&true)
    }

    /// The level's state with each of these slots.
    fn slots(&self) -> impl Iterator<Item = (&'a State, u32)> {
        let slots = (0..self.bodies.len() as u32).filter(|&body| self.contains(body));
        slots.filter_map(|body| Some((&self.level?.0.state, body)))
    }

    /// Their records, with no joints or exclusions: those come from the bytes.
    pub fn body_records(&self) -> impl Iterator<Item = (u32, BodyRecord)> {
        self.slots().map(|(state, body)| {
            let mut record = state.bodies[body].clone();
            if record.joints().chain(record.excluded()).next().is_some() {
                let extras = record.extras_mut();
                (extras.joints, extras.excluded) = Default::default();
            }
            (body, record)
        })
    }

    pub fn collider_records(&self) -> impl Iterator<Item = (u32, ColliderRecord)> {
        self.slots().flat_map(|(state, body)| {
            state.bodies[body].colliders.iter().map(|&collider| (collider, state.colliders[collider].clone()))
        })
    }

    pub fn poses(&self) -> impl Iterator<Item = (u32, WorldPose)> {
        self.slots().map(|(state, body)| (body, state.body_pose(body)))
    }

    /// Gives the systems back what they hold about these bodies.
    pub fn put_back_into_systems(&self, state: &mut State) -> Result<(), Error> {
        let Some(level) = self.level else { return Ok(()) };
        state.systems.put_back_scenery(&level.0.state.systems, &|body| self.contains(body))
    }
}

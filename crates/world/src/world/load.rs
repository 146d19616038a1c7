//! Between a world and its descriptor.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use drystone_shapes::nearest_name;
use glam::Vec3;

use super::ShapeBudget;
use crate::collider::Library;
use crate::state::State;
use crate::systems::Systems;
use crate::text::quoted;
use crate::{BodyId, BodyKind, Error, ShapeSource, World, WorldDesc};

impl World {
    /// Makes the world that a descriptor describes. Each handle's `index` is the place of its body or joint there.
    pub fn from_desc(desc: &WorldDesc) -> Result<Self, Error> {
        let mut world = Self::with_settings(desc.settings).map_err(|error| error.within("settings"))?;
        let (mut library, mut budget) = (Library::new(), ShapeBudget::default());
        for (name, shape) in &desc.shapes {
            let built = world.sharing.shapes.get(shape).map_err(Error::from);
            let built = built.and_then(|built| budget.spend(&built).map(|()| built));
            library.insert(name, built.map_err(|error| error.within(format_args!("shapes[{}]", quoted(name))))?);
        }
        world.load_bodies(&desc.bodies, &library, budget)?;
        world.state.check_crowding()?;

        let names =
            LazyCell::new(|| Listed::new(["body", "bodies"], desc.bodies.iter().map(|body| body.name.as_deref())));
        let find = |_: &State, id: &BodyId| match id {
            BodyId::Index(index) if *index < desc.bodies.len() => Ok(*index as u32),
            BodyId::Index(index) => names.at(*index),
            BodyId::Name(name) => names.named(name),
            BodyId::Handle(_) => {
                Err(Error::invalid("", "a WorldDesc names its bodies by index or name, not by handle"))
            }
        };
        for (index, joint) in desc.joints.iter().enumerate() {
            world.insert_joint(joint.clone(), &find).map_err(|error| error.within(format_args!("joints[{index}]")))?;
        }
        for (index, pair) in desc.excluded_pairs.iter().enumerate() {
            let find =
                |id| find(&world.state, id).map_err(|error| error.within(format_args!("excludedPairs[{index}]")));
            let (first, second) = (find(&pair[0])?, find(&pair[1])?);
            world.state.set_excluded(first, second, true);
        }
        Systems::add_from_desc(&mut world, desc, &find)?;
        let enabled = desc.bodies.iter().zip(0..).filter(|(body, _)| body.enabled);
        world
            .state
            .put_back_to_sleep(enabled.map(|(body, slot)| (slot, body.asleep, [body.velocity, body.angular_velocity])));
        world.state.collect_events();
        world.state.pending.clear();
        world.state.sim.prepare();
        Ok(world)
    }

    /// The world as it is now, as a descriptor, in the order of [`bodies`](Self::bodies) and
    /// [`joints`](Self::joints). A world made from it starts from the same state, but finds its contacts afresh and
    /// issues its own handles; a [`snapshot`](Self::snapshot) keeps those too.
    pub fn to_desc(&self) -> WorldDesc {
        let mut bodies: Vec<_> = self.bodies().map(|body| body.desc()).collect();
        let slots: Vec<_> = self.bodies().map(|body| body.handle()).collect();
        let index_of = |handle| BodyId::Index(slots.partition_point(|other| *other < handle));
        let by_place = |id: &mut BodyId| {
            if let BodyId::Handle(handle) = *id {
                *id = index_of(handle);
            }
        };
        let mut joints: Vec<_> = self.joints().map(|joint| joint.desc()).collect();
        joints
            .iter_mut()
            .flat_map(|joint| [&mut joint.first.body, &mut joint.second.body])
            .flatten()
            .for_each(by_place);
        let excluded_pairs = self.excluded_pairs().map(|pair| pair.map(index_of)).collect();

        let (mut shapes, mut names) = (BTreeMap::new(), BTreeMap::new());
        for body in &mut bodies {
            for source in body.shape.iter_mut().chain(body.colliders.iter_mut().map(|collider| &mut collider.shape)) {
                let ShapeSource::Built(shape) = source else { continue };
                let name: &String = names.entry(shape.address()).or_insert_with(|| {
                    let desc = shape.desc();
                    let name = format!("{}{}", desc.shape_type(), shapes.len());
                    shapes.insert(name.clone(), desc);
                    name
                });
                *source = name.as_str().into();
            }
        }
        let mut desc =
            WorldDesc { settings: self.settings(), shapes, bodies, joints, excluded_pairs, ..WorldDesc::default() };
        Systems::add_to_desc(&self.state, &mut desc, &index_of);
        desc
    }
}

impl State {
    /// Joining bodies wakes them. Given whether each enabled body was asleep, and its velocities, this puts the sleepers
    /// back, unless they are joined to one that was awake.
    pub fn put_back_to_sleep(&mut self, bodies: impl Iterator<Item = (u32, bool, [Vec3; 2])> + Clone) {
        let wrong = |state: &Self, should_sleep: bool| -> Vec<_> {
            let movable = bodies.clone().filter(|&(body, ..)| state.bodies[body].setup.kind != BodyKind::Static);
            movable.filter(|&(body, asleep, _)| asleep == should_sleep && state.sim.is_asleep(body) != asleep).collect()
        };
        wrong(self, true).into_iter().for_each(|(body, ..)| self.sim.sleep(body));
        for (body, _, [linear, angular]) in wrong(self, false) {
            self.sim.set_velocity(body, linear, angular, true);
        }
    }
}

/// The bodies or the joints of a descriptor, for finding one by its place or its name.
pub(crate) struct Listed<'a> {
    /// What one is called, and several.
    nouns: [&'static str; 2],
    count: usize,
    /// For each name, the first that has it and the second, if any.
    places: BTreeMap<&'a str, (u32, Option<u32>)>,
}

impl<'a> Listed<'a> {
    pub fn new(nouns: [&'static str; 2], names: impl ExactSizeIterator<Item = Option<&'a str>>) -> Self {
        let (count, mut places) = (names.len(), BTreeMap::new());
        for (name, place) in names.zip(0..).filter_map(|(name, place)| Some((name?, place))) {
            places
                .entry(name)
                .and_modify(|(_, again): &mut (_, Option<_>)| *again = again.or(Some(place)))
                .or_insert((place, None));
        }
        Self { nouns, count, places }
    }

    pub fn at(&self, index: usize) -> Result<u32, Error> {
        let Self { nouns: [one, _], count, .. } = *self;
        let problem = || Error::invalid("", format_args!("there is no {one} {index}: there are {count}, from 0"));
        (index < count).then_some(index as u32).ok_or_else(problem)
    }

    pub fn named(&self, name: &str) -> Result<u32, Error> {
        let [one, several] = self.nouns;
        let problem = match self.places.get(name) {
            Some(&(place, None)) => return Ok(place),
            Some((first, Some(second))) => {
                format!("{several} {first} and {second} are both named {}; use an index", quoted(name))
            }
            None => {
                let guess = nearest_name(name, self.places.keys().copied());
                let guess = guess.map(|known| format!("; did you mean {}?", quoted(known))).unwrap_or_default();
                format!("no {one} is named {}{guess}", quoted(name))
            }
        };
        Err(Error::invalid("", problem))
    }
}

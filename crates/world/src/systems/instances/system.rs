//! How sets of instances follow their bodies, and take part in the world's files.

use super::Instances;
use super::sync::Buffers;
use crate::handle::Handle;
use crate::state::State;
use crate::systems::{FindBody, System};
use crate::{BodyHandle, BodyId, Error, World, WorldDesc};

impl System for Instances {
    type Scratch = Buffers;

    /// The instance stays, with no body.
    fn before_body_removal(state: &mut State, body: BodyHandle) {
        let instances = &mut state.systems.instances;
        if let Some([set, index]) = instances.place_of(body.slot()) {
            instances.places[body.index()] = None;
            instances.sets[set].members[index as usize].body = None;
        }
    }

    fn bodies_moved(&self, buffers: &mut Buffers, bodies: &[BodyHandle]) {
        buffers.note(self, bodies);
    }

    #[cfg(feature = "serde")]
    fn check_loaded(state: &mut State) -> Result<(), Error> {
        use crate::desc::check;
        use crate::format::snapshot::{check_finite, check_pose, ensure};
        use crate::sim::WorldPose;

        let Instances { sets, places } = &mut state.systems.instances;
        for (set, super::InstanceSet { frame, bounds, members, .. }) in sets.iter() {
            check_pose(WorldPose { position: frame.position, rotation: frame.rotation })?;
            check::scale("scale", frame.scale)?;
            check_finite(&[bounds.min, bounds.max])?;
            for (member, index) in members.iter().zip(0..) {
                check::scale("scale", member.scale)?;
                if let Some(body) = member.body {
                    let is_free = places.get(body as usize).is_none_or(Option::is_none);
                    ensure(state.bodies.get(body).is_some() && is_free, "an instance has no body of its own")?;
                    places.set(body as usize, Some([set, index]));
                }
            }
        }
        Ok(())
    }

    #[cfg(feature = "serde")]
    fn describe_scenery(&self, body: u32, out: &mut dyn FnMut(u64)) {
        if let Some([set, index]) = self.place_of(body) {
            let super::Instance { body: _, scale, is_bound } = self.sets[set].members[index as usize];
            let [x, y, z] = scale.to_array().map(f32::to_bits);
            [set, index, x, y, z, is_bound.into()].into_iter().for_each(|word| out(word.into()));
        }
    }

    #[cfg(feature = "serde")]
    fn leave_out_scenery(&mut self, is_left_out: &dyn Fn(u32) -> bool) {
        for set in self.sets.iter().map(|(set, _)| set).collect::<Vec<_>>() {
            let members = &mut self.sets[set].members;
            *members = members.iter().copied().filter(|member| !member.body.is_some_and(is_left_out)).collect();
        }
    }

    /// The level's members go back to their indices, and the stored ones fill the gaps between them.
    #[cfg(feature = "serde")]
    fn put_back_scenery(&mut self, level: &Self, is_left_out: &dyn Fn(u32) -> bool) -> Result<(), Error> {
        use crate::format::snapshot::ensure;

        const PROBLEM: &str = "a set of instances does not fit the level's";
        for (set, original) in level.sets.iter() {
            let left_out =
                original.members.iter().enumerate().filter(|(_, member)| member.body.is_some_and(is_left_out));
            let left_out: Vec<_> = left_out.collect();
            if left_out.is_empty() {
                continue;
            }
            ensure(self.sets.get(set).is_some(), PROBLEM)?;
            let (mut stored, mut members) = (self.sets[set].members.iter().copied(), Vec::new());
            for (index, &member) in left_out {
                members.extend(stored.by_ref().take(index - members.len()));
                ensure(members.len() == index, PROBLEM)?;
                members.push(member);
            }
            self.sets[set].members = members.into_iter().chain(stored).collect();
        }
        Ok(())
    }

    fn add_to_desc(state: &State, desc: &mut WorldDesc, index_of: &dyn Fn(BodyHandle) -> BodyId) {
        desc.instance_sets = state.set_descs(index_of);
    }

    fn add_from_desc(world: &mut World, desc: &WorldDesc, find: FindBody<'_>) -> Result<(), Error> {
        for (index, set) in desc.instance_sets.iter().enumerate() {
            world.state.load_set(set, find).map_err(|error| error.within(format_args!("instanceSets[{index}]")))?;
        }
        Ok(())
    }
}

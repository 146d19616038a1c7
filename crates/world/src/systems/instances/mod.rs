//! Sets of bodies that are drawn as instances of one geometry.

mod add;
mod bounds;
mod edit;
mod frame;
mod matching;
mod options;
mod rescale;
mod shorthand;
mod sync;
mod system;
mod template;
pub(crate) mod world_file;

use std::sync::Arc;

pub(crate) use add::ZeroScale;
use drystone_geom::Aabb;
use drystone_geom::cow_vec::CowVec;
pub(crate) use edit::{Edited, SetEdit};
pub(crate) use frame::{SetFrame, is_hidden};
use glam::{DMat4, Mat4, Vec3};
pub use options::{InstanceCollider, InstanceMatrix, InstanceOptions};
pub use sync::InstanceChanges;
pub(crate) use template::Template;

use self::frame::Scales;
use self::rescale::Rescaler;
use self::shorthand::Shorthand;
use crate::desc::check;
use crate::handle::handle;
use crate::hash::StateHash;
use crate::state::{Slots, State};
use crate::tolerances::SCALE_ROUNDING;
use crate::{BodyHandle, BodyMut, BodyRef, Error, World};

handle! {
    /// Names a set of instances in a [`World`].
    InstancesHandle
}

#[derive(Clone, Default, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub(crate) struct Instances {
    pub sets: Slots<InstancesHandle, InstanceSet>,
    /// For each body slot, its set and its index there. It is only as long as it needs to be.
    #[state_hash(skip)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub places: CowVec<Option<[u32; 2]>>,
}

#[derive(Clone, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub(crate) struct InstanceSet {
    pub frame: SetFrame,
    /// Of the geometry. Its address also tells this set from one that has had its handle, in another timeline.
    #[state_hash(skip)]
    #[cfg_attr(feature = "serde", serde(with = "crate::format::snapshot::shared_aabb"))]
    pub bounds: Arc<Aabb>,
    #[cfg_attr(feature = "serde", serde(with = "crate::format::snapshot::cow_vec"))]
    pub members: CowVec<Instance>,
    /// What its bodies' first colliders were fitted from, if they are round.
    #[state_hash(skip)]
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub shorthand: Option<Arc<Shorthand>>,
}

/// One instance.
#[derive(Clone, Copy, Debug, Default, PartialEq, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub(crate) struct Instance {
    pub body: Option<u32>,
    /// Of its matrix.
    pub scale: Vec3,
    /// Whether its body was built by hand, and so is not the set's to scale or remove.
    pub is_bound: bool,
}

impl Instance {
    const EMPTY: Self = Self { body: None, scale: Vec3::ONE, is_bound: false };
}

impl Instances {
    #[inline]
    pub fn place_of(&self, body: u32) -> Option<[u32; 2]> {
        *self.places.get(body as usize)?
    }

    fn find(&self, set: InstancesHandle) -> Result<u32, Error> {
        self.sets.find(set).ok_or(Error::StaleInstances(set))
    }

    fn member(&self, set: InstancesHandle, index: usize) -> Result<Instance, Error> {
        let members = &self.sets[self.find(set)?].members;
        check::require("index", index, index < members.len(), format_args!("below {}", members.len()))?;
        Ok(members[index])
    }

    /// An instance that can be given a body.
    fn free_member(&self, set: InstancesHandle, index: usize) -> Result<Instance, Error> {
        let taken = || Error::invalid("index", format_args!("instance {index} already has a body; remove that first"));
        Some(self.member(set, index)?).filter(|member| member.body.is_none()).ok_or_else(taken)
    }
}

impl BodyRef<'_> {
    /// The set and the index of the instance that it is drawn as, if any.
    pub fn instance(&self) -> Option<(InstancesHandle, usize)> {
        let instances = &self.state.systems.instances;
        instances.place_of(self.slot).map(|[set, index]| (instances.sets.handle(set), index as usize))
    }
}

impl World {
    /// The body of an instance, or none if it has been removed or none was made.
    pub fn body_of(&self, set: InstancesHandle, index: usize) -> Result<Option<BodyHandle>, Error> {
        Ok(self.state.systems.instances.member(set, index)?.body.map(|body| self.state.bodies.handle(body)))
    }

    /// The number of instances in a set, with or without a body.
    pub fn instance_count(&self, set: InstancesHandle) -> Result<usize, Error> {
        Ok(self.state.systems.instances.sets[self.state.systems.instances.find(set)?].members.len())
    }

    /// All the sets of instances.
    pub fn instance_sets(&self) -> impl Iterator<Item = InstancesHandle> {
        let sets = &self.state.systems.instances.sets;
        sets.iter().map(|(set, _)| sets.handle(set))
    }

    /// Has an instance that has no body follow one that was built by hand. The body stays where it is:
    /// [`add_instance_body`](Self::add_instance_body) adds one where the instance is.
    pub fn bind_instance(&mut self, set: InstancesHandle, index: usize, body: BodyHandle) -> Result<(), Error> {
        let (slot, instances) = (self.state.find_body(body)?, &mut self.state.systems.instances);
        let member = instances.free_member(set, index)?;
        if let Some([_, other]) = instances.place_of(slot) {
            return Err(Error::invalid("body", format_args!("is already the body of an instance, at index {other}")));
        }
        let set = instances.find(set)?;
        instances.sets[set].members[index] = Instance { body: Some(slot), is_bound: true, ..member };
        instances.places.set(slot as usize, Some([set, index as u32]));
        self.scratch.instances.note(instances, &[body]);
        Ok(())
    }

    /// Removes a set and the bodies that it made. Those that were bound by hand stay.
    pub fn remove_instances(&mut self, set: InstancesHandle) -> Result<(), Error> {
        let slot = self.state.systems.instances.find(set)?;
        let members: Vec<_> = self.state.systems.instances.sets[slot].members.iter().copied().collect();
        self.release_instances(&members)?;
        self.state.systems.instances.sets.remove(slot);
        self.scratch.instances.forget(slot);
        Ok(())
    }

    /// The matrix that carries a set into the world.
    pub fn instances_matrix(&self, set: InstancesHandle) -> Result<Mat4, Error> {
        self.instances_matrix_f64(set).map(|matrix| matrix.as_mat4())
    }

    /// [`instances_matrix`](Self::instances_matrix) in double precision.
    pub fn instances_matrix_f64(&self, set: InstancesHandle) -> Result<DMat4, Error> {
        let frame = self.state.systems.instances.sets[self.state.systems.instances.find(set)?].frame;
        Ok(DMat4 { w_axis: frame.position.extend(1.0), ..options::widened(frame.columns()) })
    }

    /// Changes the matrix that carries a set into the world. Its dynamic bodies stay where physics has them, and
    /// their matrices are written afresh in the new frame; its other bodies are carried along. All take the new scale.
    pub fn set_instances_matrix(&mut self, set: InstancesHandle, matrix: impl InstanceMatrix) -> Result<(), Error> {
        self.set_instances_matrix_f64(set, options::widened(matrix.to_columns()))
    }

    /// [`set_instances_matrix`](Self::set_instances_matrix) in double precision.
    pub fn set_instances_matrix_f64(&mut self, set: InstancesHandle, matrix: DMat4) -> Result<(), Error> {
        let set = self.state.systems.instances.find(set)?;
        let (old, new) = (self.state.systems.instances.sets[set].frame, set_frame(matrix)?);
        if new == old {
            return Ok(());
        }
        let shorthand = self.state.systems.instances.sets[set].shorthand.clone();
        let (mut scales, mut rescaler, mut changes) = (Scales::new(), Rescaler::new(shorthand.as_deref()), Vec::new());
        let is_rescaled = !new.scale.abs_diff_eq(old.scale, SCALE_ROUNDING * old.scale.abs().min_element());
        for (body, own_scale) in self.state.made_by(set).collect::<Vec<_>>() {
            let record = &self.state.bodies[body];
            let seen_from = if record.is_dynamic() { new } else { old };
            let place = new.to_world(seen_from.to_local(self.state.body_pose(body), own_scale));
            let scale = if is_rescaled { scales.settle(check::scale("scale", place.scale)?) } else { record.scale };
            check::position("position", place.position)?;
            changes.push((body, place, rescaler.plan(self, body, scale)?));
        }
        self.state.systems.instances.sets[set].frame = new;
        for (body, place, rescale) in changes {
            if let Some(rescale) = rescale {
                rescale.apply(&mut self.state);
            }
            if !self.state.bodies[body].is_dynamic() {
                BodyMut { world: self, slot: body }.teleport_f64(place.position, place.rotation)?;
            }
        }
        Ok(())
    }
}

impl State {
    /// The bodies that a set made, each with its instance's own scale.
    fn made_by(&self, set: u32) -> impl Iterator<Item = (u32, Vec3)> {
        let members = self.systems.instances.sets[set].members.iter().filter(|member| !member.is_bound);
        members.filter_map(|member| Some((member.body?, member.scale)))
    }
}

fn set_frame(matrix: DMat4) -> Result<SetFrame, Error> {
    let frame = SetFrame::new(matrix).map_err(|error| error.within("worldMatrix"))?;
    Ok(SetFrame { scale: Scales::new().settle(frame.scale), ..frame })
}

//! Sets as a [`WorldDesc`](crate::WorldDesc) carries them from one world to another.

use std::sync::Arc;

use drystone_geom::Aabb;
use glam::{DVec3, Quat, Vec3};

use super::shorthand::Shorthand;
use super::{Instance, InstanceSet, SetFrame};
use crate::desc::check;
use crate::handle::Handle;
use crate::state::State;
use crate::systems::FindBody;
use crate::{BodyHandle, BodyId, Error};

drystone_shapes::json_object! {
    #[json(expecting = "a set of instances", default = Self { scale: Vec3::ONE, ..Self::default() })]
    #[derive(Clone, Debug, Default, PartialEq)]
    pub(crate) struct SetDesc {
        pub position: DVec3,
        pub rotation: Quat,
        pub scale: Vec3 as drystone_shapes::json::OneOrThree,
        /// The lowest and highest corner of the geometry.
        pub bounds: [Vec3; 2],
        pub instances: Vec<MemberDesc>,
        pub fitted: Option<Shorthand>,
    }
}

drystone_shapes::json_object! {
    #[json(expecting = "an instance", default = Self { body: None, scale: Vec3::ONE, bound: false })]
    #[derive(Clone, Debug, PartialEq)]
    pub(crate) struct MemberDesc {
        pub body: Option<BodyId>,
        pub scale: Vec3 as drystone_shapes::json::OneOrThree,
        pub bound: bool,
    }
}

impl State {
    pub(super) fn set_descs(&self, index_of: &dyn Fn(BodyHandle) -> BodyId) -> Vec<SetDesc> {
        let member = |member: &Instance| MemberDesc {
            body: member.body.map(|body| index_of(self.bodies.handle(body))),
            scale: member.scale,
            bound: member.is_bound,
        };
        let desc = |(_, set): (u32, &InstanceSet)| {
            let SetFrame { position, rotation, scale } = set.frame;
            let instances = set.members.iter().map(member).collect();
            let fitted = set.shorthand.as_deref().cloned();
            SetDesc { position, rotation, scale, bounds: [set.bounds.min, set.bounds.max], instances, fitted }
        };
        self.systems.instances.sets.iter().map(desc).collect()
    }

    /// Adds a set to a world that is given up if this fails.
    pub(super) fn load_set(&mut self, desc: &SetDesc, find: FindBody<'_>) -> Result<(), Error> {
        let frame = SetFrame {
            position: check::position("position", desc.position)?,
            rotation: check::rotation("rotation", desc.rotation)?,
            scale: check::scale("scale", desc.scale)?,
        };
        let bounds =
            Arc::new(Aabb::new(check::offset("bounds", desc.bounds[0])?, check::offset("bounds", desc.bounds[1])?));
        let set =
            InstanceSet { frame, bounds, members: Default::default(), shorthand: desc.fitted.clone().map(Arc::new) };
        let set = self.systems.instances.sets.insert(set).slot();
        for (member, index) in desc.instances.iter().zip(0..) {
            let checked = || {
                let body =
                    member.body.as_ref().map(|id| find(self, id).map_err(|error| error.within("body"))).transpose()?;
                if body.is_some_and(|body| self.systems.instances.place_of(body).is_some()) {
                    return Err(Error::invalid("body", "is already the body of another instance"));
                }
                Ok(Instance { body, scale: check::scale("scale", member.scale)?, is_bound: member.bound })
            };
            let member = checked().map_err(|error| error.within(format_args!("instances[{index}]")))?;
            self.systems.instances.sets[set].members.push(member);
            if let Some(body) = member.body {
                self.systems.instances.places.set(body as usize, Some([set, index]));
            }
        }
        Ok(())
    }
}

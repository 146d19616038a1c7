//! A node's vehicle, ragdoll, water, wind, couplings, pulleys and paths.

use super::{Node, NodeCoupling, NodeId, NodePath, NodePulley};
use crate::desc::{builders, check};
use crate::{Error, RagdollDesc, VehicleDesc, WaterDesc, WindDesc};

macro_rules! boxed_builders {
    ($($field:ident: $type:ty),*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
        #[must_use]
        pub fn $field(self, $field: $type) -> Self {
            Self { $field: Some(Box::new($field)), ..self }
        }
    )*};
}

macro_rules! list_builders {
    ($($one:ident: $type:ty => $list:ident),*) => {$(
        #[doc = concat!("Adds a ", stringify!($one), ".")]
        #[must_use]
        pub fn $one(mut self, $one: $type) -> Self {
            self.$list.push($one);
            self
        }
    )*};
}

impl Node {
    boxed_builders!(vehicle: VehicleDesc, ragdoll: RagdollDesc, water: WaterDesc, wind: WindDesc);
    list_builders!(coupling: NodeCoupling => couplings, pulley: NodePulley => pulleys, path: NodePath => paths);
    builders!(wheel: u32, bone: u32);

    pub(in crate::scene) fn has_machines(&self) -> bool {
        let has_links = !(self.couplings.is_empty() && self.pulleys.is_empty() && self.paths.is_empty());
        has_links || self.vehicle.is_some() || self.ragdoll.is_some() || self.water.is_some() || self.wind.is_some()
    }

    /// The nodes that its couplings, pulleys and paths name.
    pub(in crate::scene) fn linked_nodes(&self) -> impl Iterator<Item = NodeId> {
        let coupled = self.couplings.iter().flat_map(|coupling| [coupling.first.node, coupling.second.node]);
        coupled.chain(self.pulleys.iter().flat_map(NodePulley::nodes)).chain(self.paths.iter().map(|path| path.rider))
    }

    pub(super) fn validate_machines(&self) -> Result<(), Error> {
        if let Some(vehicle) = &self.vehicle {
            vehicle.validate().map_err(|error| error.within("vehicle"))?;
            if vehicle.body.is_some() {
                return Err(Error::invalid(
                    "vehicle.body",
                    "must be left out: the chassis is the node's own rigid body",
                ));
            }
            if self.rigid_body.is_none() {
                return Err(Error::invalid("vehicle", "its node must have a rigid body, which is the chassis"));
            }
        }
        let roles =
            [("ragdoll", self.ragdoll.is_some()), ("wheel", self.wheel.is_some()), ("bone", self.bone.is_some())];
        let mut roles = roles.into_iter().filter_map(|(field, is_set)| is_set.then_some(field));
        if let Some(field) = roles.next() {
            if let Some(other) = roles.next() {
                return Err(Error::invalid(field, format_args!("its node cannot also have a {other}")));
            }
            if self.body_kind().is_some()
                || self.collider.is_some()
                || self.instances.is_some()
                || self.character.is_some()
            {
                return Err(Error::invalid(
                    field,
                    "its node cannot also have a rigid body, a collider, instances or a character",
                ));
            }
        }
        self.ragdoll.iter().try_for_each(|desc| desc.validate()).map_err(|error| error.within("ragdoll"))?;
        self.water.iter().try_for_each(|desc| desc.validate()).map_err(|error| error.within("water"))?;
        self.wind.iter().try_for_each(|desc| desc.validate()).map_err(|error| error.within("wind"))?;
        check::each("couplings", &self.couplings, NodeCoupling::validate)?;
        check::each("pulleys", &self.pulleys, |pulley| pulley.desc().validate())?;
        check::each("paths", &self.paths, |path| path.desc().validate())
    }
}

//! Reaching from nodes to their vehicles, ragdolls, water, wind, couplings, pulleys and paths in the world.

use super::live::{Made, Place};
use super::{NodeId, Scene};
use crate::{
    CouplingHandle, Error, PathHandle, PulleyHandle, RagdollHandle, RagdollMut, RagdollRef, VehicleHandle, VehicleMut,
    VehicleRef, WaterHandle, WindHandle,
};

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident($($index:ident)?) -> $handle:ty: $kind:ident;)*) => {$(
        $(#[$doc])*
        /// This makes the world.
        pub fn $name(&mut self, node: NodeId $(, $index: usize)?) -> Result<Option<$handle>, Error> {
            self.graph.tree.get(node)?;
            Ok(match self.start()?.machine(node, Place::$kind$(($index))?) {
                Some(Made::$kind(handle, ..)) => Some(*handle),
                _ => None,
            })
        }
    )*};
}

macro_rules! rigs {
    ($($noun:literal $kind:ident: $of:ident, $read:ident -> $reference:ident, $write:ident -> $mutable:ident;)*) => {$(
        #[doc = concat!("A node's ", $noun, ", for reading. This makes no world, so there is none until something has.")]
        pub fn $read(&self, node: NodeId) -> Result<Option<$reference<'_>>, Error> {
            self.graph.tree.get(node)?;
            Ok(self.live.as_ref().and_then(|live| match live.machine(node, Place::$kind)? {
                Made::$kind(handle, ..) => live.world.$read(*handle).ok(),
                _ => None,
            }))
        }

        #[doc = concat!("A node's ", $noun, ", for changing. A node without one is an error.")]
        pub fn $write(&mut self, node: NodeId) -> Result<$mutable<'_>, Error> {
            match self.$of(node)? {
                Some(handle) => self.world_mut()?.$write(handle),
                None => Err(self.graph.tree.error_at(node, Error::invalid($noun, "this node has none"))),
            }
        }
    )*};
}

impl Scene {
    handles! {
        /// The world's vehicle for a node's [`vehicle`](super::Node#structfield.vehicle).
        vehicle_of() -> VehicleHandle: Vehicle;
        /// The world's ragdoll for a node's [`ragdoll`](super::Node#structfield.ragdoll).
        ragdoll_of() -> RagdollHandle: Ragdoll;
        /// The world's water for a node's [`water`](super::Node#structfield.water).
        water_of() -> WaterHandle: Water;
        /// The world's wind for a node's [`wind`](super::Node#structfield.wind).
        wind_of() -> WindHandle: Wind;
        /// The world's coupling for one of a node's [`couplings`](super::Node::couplings), if both its joints are in the world.
        coupling_of(index) -> CouplingHandle: Coupling;
        /// The world's pulley for one of a node's [`pulleys`](super::Node::pulleys).
        pulley_of(index) -> PulleyHandle: Pulley;
        /// The world's path for one of a node's [`paths`](super::Node::paths), unless its rider is on the body that carries it.
        path_of(index) -> PathHandle: Path;
    }

    rigs! {
        "vehicle" Vehicle: vehicle_of, vehicle -> VehicleRef, vehicle_mut -> VehicleMut;
        "ragdoll" Ragdoll: ragdoll_of, ragdoll -> RagdollRef, ragdoll_mut -> RagdollMut;
    }
}

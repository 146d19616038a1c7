//! Making the world's vehicles, ragdolls, water, wind, couplings, pulleys and paths match the nodes'. Here they are all
//! called *machines*.

mod plan;
mod rigs;

use std::collections::{BTreeMap, BTreeSet};

pub(in crate::scene) use plan::Place;
use plan::{MachinePlan, Planned};

use super::table::PerNode;
use super::{Live, TransformEdit, pairs_of};
use crate::scene::{CollisionSide, Graph, NodeId, ResolvedEnd};
use crate::{
    Attachment, BodyHandle, ColliderHandle, CouplingDesc, CouplingHandle, Error, PathDesc, PathHandle, PulleyDesc,
    PulleyHandle, RagdollDesc, RagdollHandle, Space, VehicleDesc, VehicleHandle, WaterDesc, WaterHandle, WindHandle,
    World,
};

#[derive(Clone, Default)]
pub(super) struct Machines {
    held: PerNode<Held>,
    /// A node that a machine depends on, and the node that holds the machine.
    holders: BTreeSet<(NodeId, NodeId)>,
    rigs: rigs::Rigs,
}

#[derive(Clone, Default)]
struct Held {
    named: Vec<NodeId>,
    made: BTreeMap<Place, Made>,
}

/// What the world has, and its descriptor at the last sync.
#[derive(Clone)]
pub(in crate::scene) enum Made {
    Vehicle(VehicleHandle, VehicleDesc),
    Ragdoll(RagdollHandle, RagdollDesc, Vec<(BodyHandle, ColliderHandle)>),
    Water(WaterHandle, WaterDesc),
    Wind(WindHandle, crate::WindDesc),
    Coupling(CouplingHandle, CouplingDesc),
    Pulley(PulleyHandle, PulleyDesc),
    Path(PathHandle, PathDesc),
}

impl Made {
    /// The world removes a machine along with its bodies and joints, and the user can too.
    fn is_in(&self, world: &World) -> bool {
        match *self {
            Self::Vehicle(handle, _) => world.vehicle(handle).is_ok(),
            Self::Ragdoll(handle, ..) => world.ragdoll(handle).is_ok(),
            Self::Water(handle, _) => world.water(handle).is_ok(),
            Self::Wind(handle, _) => world.wind(handle).is_ok(),
            Self::Coupling(handle, _) => world.coupling(handle).is_ok(),
            Self::Pulley(handle, _) => world.pulley(handle).is_ok(),
            Self::Path(handle, _) => world.path(handle).is_ok(),
        }
    }
}

impl Live {
    /// Plans the machines that the nodes hold or are named by.
    pub(super) fn plan_machines(
        &mut self,
        graph: &mut Graph,
        nodes: impl Iterator<Item = NodeId>,
    ) -> Result<Vec<MachinePlan>, Error> {
        let (Machines { held, holders, .. }, mut listed) = (&self.machines, BTreeSet::new());
        let holds =
            |&id: &NodeId| held.get(id).is_some() || graph.tree.get(id).is_ok_and(|slot| slot.node.has_machines());
        let concerned = nodes.flat_map(|id| Some(id).filter(holds).into_iter().chain(pairs_of(holders, id)));
        let concerned: Vec<_> = concerned.filter(|&id| listed.insert(id)).collect();
        concerned.into_iter().map(|holder| self.plan_held(graph, holder)).collect()
    }

    pub(super) fn apply_machines(
        &mut self,
        graph: &Graph,
        plans: Vec<MachinePlan>,
        motion: TransformEdit,
    ) -> Result<(), Error> {
        for MachinePlan { holder, named, machines } in plans {
            let mut old = self.machines.held.remove(holder).unwrap_or_default();
            for &id in &old.named {
                self.machines.holders.remove(&(id, holder));
            }
            self.machines.holders.extend(named.iter().map(|&id| (id, holder)));
            let mut made = BTreeMap::new();
            for (place, planned) in machines {
                let mut before = old.made.remove(&place);
                let kept = self.remake(holder, &mut before, planned, motion);
                made.extend(kept.map_err(|error| graph.tree.error_at(holder, error))?.map(|kept| (place, kept)));
                before.map_or(Ok(()), |before| self.remove_machine(before))?;
            }
            old.made.into_values().try_for_each(|before| self.remove_machine(before))?;
            if !(made.is_empty() && named.is_empty()) {
                self.machines.held.insert(holder, Held { named, made });
            }
        }
        Ok(())
    }

    /// Changes the machine that was made `before` and takes it, or else makes a new one and leaves the old to be removed.
    fn remake(
        &mut self,
        holder: NodeId,
        before: &mut Option<Made>,
        planned: Planned,
        motion: TransformEdit,
    ) -> Result<Option<Made>, Error> {
        let Some(planned) = self.attach(planned) else { return Ok(None) };
        let chassis = self.body_handle(holder);
        let keeps_place = self.is_playing && motion != TransformEdit::Teleported(holder);
        let world = &mut self.world;
        let made = match (before.as_ref().filter(|before| before.is_in(world)), planned) {
            (Some(Made::Vehicle(handle, old)), Planned::Vehicle(new)) => {
                update_vehicle(world, *handle, old, &new)?;
                Made::Vehicle(*handle, new)
            }
            (Some(Made::Ragdoll(handle, old, parts)), Planned::Ragdoll(new))
                if is_same_ragdoll(old, &new, keeps_place) =>
            {
                let mut ragdoll = world.ragdoll_mut(*handle)?;
                write_changes!(ragdoll, old, new; checked { strength: set_strength, root_strength: set_root_strength });
                Made::Ragdoll(*handle, new, parts.clone())
            }
            (Some(Made::Water(handle, old)), Planned::Water(new)) => {
                if *old != new {
                    let time = if old.time == new.time { world.water(*handle)?.desc().time } else { new.time };
                    world.set_water(*handle, WaterDesc { time, ..new.clone() })?;
                }
                Made::Water(*handle, new)
            }
            (Some(Made::Wind(handle, old)), Planned::Wind(new)) => {
                if *old != new {
                    world.set_wind(*handle, new)?;
                }
                Made::Wind(*handle, new)
            }
            (Some(Made::Coupling(handle, old)), Planned::Coupling(_, new)) => {
                if *old != new {
                    world.set_coupling(*handle, new.clone())?;
                }
                Made::Coupling(*handle, new)
            }
            // Before play a rope that names no length is taut, wherever its bodies have been put.
            (Some(Made::Pulley(handle, old)), Planned::Pulley(_, new))
                if keeps_place && *old == PulleyDesc { length: old.length, ..new.clone() } =>
            {
                if let Some(length) = new.length.filter(|_| old.length != new.length) {
                    world.set_pulley_length(*handle, length)?;
                }
                Made::Pulley(*handle, new)
            }
            (Some(Made::Path(handle, old)), Planned::Path(_, new))
                if keeps_place && *old == PathDesc { motor: old.motor, ..new.clone() } =>
            {
                if old.motor != new.motor {
                    world.set_path_motor(*handle, new.motor)?;
                }
                Made::Path(*handle, new)
            }
            (_, planned) => return self.add_machine(holder, chassis, planned),
        };
        *before = None;
        Ok(Some(made))
    }

    /// Gives a descriptor its bodies and joints, unless one is missing.
    fn attach(&self, planned: Planned) -> Option<Planned> {
        let attachment = |end: &ResolvedEnd| {
            let body = end.body.map(|id| self.body_handle(id).ok_or(())).transpose().ok()?.map(Into::into);
            Some(Attachment { body, position: end.position, rotation: end.rotation, space: Space::Body })
        };
        Some(match planned {
            Planned::Coupling(joints @ [one, other], mut desc) => {
                let joint =
                    |(holder, index)| self.joint_handle(holder, index).filter(|&joint| self.world.joint(joint).is_ok());
                (desc.first.joint, desc.second.joint) = (joint(one)?.into(), joint(other)?.into());
                Planned::Coupling(joints, desc)
            }
            Planned::Pulley(ends, desc) => {
                let [first, second, over, _] = ends.each_ref().map(attachment);
                Planned::Pulley(ends, PulleyDesc { first: first?, second: second?, carrier: over?.body, ..desc })
            }
            Planned::Path(ends, _) if ends[0].body == ends[1].body => return None,
            Planned::Path(ends, desc) => {
                Planned::Path(ends, PathDesc { first: attachment(&ends[0])?, second: attachment(&ends[1])?, ..desc })
            }
            whole => whole,
        })
    }

    fn add_machine(
        &mut self,
        holder: NodeId,
        chassis: Option<BodyHandle>,
        planned: Planned,
    ) -> Result<Option<Made>, Error> {
        let world = &mut self.world;
        Ok(Some(match planned {
            Planned::Vehicle(desc) => {
                let Some(chassis) = chassis else { return Ok(None) };
                world.vehicle_of(chassis).map_or(Ok(()), |other| world.remove_vehicle(other))?;
                Made::Vehicle(world.add_vehicle(chassis, desc.clone())?, desc)
            }
            Planned::Ragdoll(desc) => {
                let (handle, mut parts) = (world.add_ragdoll(&desc)?, Vec::new());
                for body in world.ragdoll(handle)?.bodies() {
                    parts.extend(world.body(body)?.colliders().map(|collider| (body, collider)));
                }
                for &(body, collider) in &parts {
                    self.collisions.register(
                        collider,
                        CollisionSide { node: holder, body: holder, instance: None },
                        None,
                    );
                    self.machines.rigs.bones.insert(body, holder);
                }
                Made::Ragdoll(handle, desc, parts)
            }
            Planned::Water(desc) => Made::Water(world.add_water(desc.clone())?, desc),
            Planned::Wind(desc) => Made::Wind(world.add_wind(desc)?, desc),
            Planned::Coupling(_, desc) => Made::Coupling(world.add_coupling(desc.clone())?, desc),
            Planned::Pulley(_, desc) => Made::Pulley(world.add_pulley(desc.clone())?, desc),
            Planned::Path(_, desc) => Made::Path(world.add_path(desc.clone())?, desc),
        }))
    }

    fn remove_machine(&mut self, made: Made) -> Result<(), Error> {
        if let Made::Ragdoll(.., parts) = &made {
            for &(body, collider) in parts {
                self.collisions.retire(collider);
                self.machines.rigs.bones.remove(&body);
            }
        }
        match made {
            _ if !made.is_in(&self.world) => Ok(()),
            Made::Vehicle(handle, _) => self.world.remove_vehicle(handle),
            Made::Ragdoll(handle, ..) => self.world.remove_ragdoll(handle),
            Made::Water(handle, _) => self.world.remove_water(handle),
            Made::Wind(handle, _) => self.world.remove_wind(handle),
            Made::Coupling(handle, _) => self.world.remove_coupling(handle),
            Made::Pulley(handle, _) => self.world.remove_pulley(handle),
            Made::Path(handle, _) => self.world.remove_path(handle),
        }
    }

    /// One of a node's machines, unless it has been removed through the world.
    pub(in crate::scene) fn machine(&self, holder: NodeId, place: Place) -> Option<&Made> {
        self.machines.held.get(holder)?.made.get(&place).filter(|made| made.is_in(&self.world))
    }
}

/// A control that the node has not changed stays as the driver has it.
fn update_vehicle(world: &mut World, handle: VehicleHandle, old: &VehicleDesc, new: &VehicleDesc) -> Result<(), Error> {
    let with_controls = |desc: &VehicleDesc, &VehicleDesc { throttle, brake, steer, handbrake, clutch, .. }| {
        VehicleDesc { throttle, brake, steer, handbrake, clutch, ..desc.clone() }
    };
    let mut vehicle = world.vehicle_mut(handle)?;
    if *old != with_controls(new, old) {
        vehicle.configure(with_controls(new, &vehicle.as_ref().desc()))?;
    }
    write_changes!(vehicle, old, new; checked {
        throttle: set_throttle, brake: set_brake, steer: set_steer, handbrake: set_handbrake, clutch: set_clutch,
    });
    Ok(())
}

fn is_same_ragdoll(old: &RagdollDesc, new: &RagdollDesc, keeps_place: bool) -> bool {
    (&old.bones, old.mass, old.self_collision, old.joint_friction)
        == (&new.bones, new.mass, new.self_collision, new.joint_friction)
        && (keeps_place || (old.position, old.rotation) == (new.position, new.rotation))
}

//! The machines that a node should have. Whatever the world could refuse is found out here.

use glam::{DVec3, Mat3, Vec3};

use super::super::Live;
use crate::scene::context::Context;
use crate::scene::frame::{Frame, deformations_match};
use crate::scene::{Graph, Node, NodeCoupledJoint, NodeCoupling, NodeId, NodePath, NodePulley, ResolvedEnd};
use crate::{CouplingDesc, Error, PathDesc, PulleyDesc, RagdollDesc, ShapeSource, VehicleDesc, WaterDesc, WindDesc};

/// Which of a node's machines it is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::scene) enum Place {
    Vehicle,
    Ragdoll,
    Water,
    Wind,
    Coupling(usize),
    Pulley(usize),
    Path(usize),
}

/// A descriptor in the world's terms, without its bodies and joints, which may not have been made yet.
pub(super) enum Planned {
    Vehicle(VehicleDesc),
    Ragdoll(RagdollDesc),
    Water(WaterDesc),
    Wind(WindDesc),
    Coupling([(NodeId, usize); 2], CouplingDesc),
    Pulley([ResolvedEnd; 4], PulleyDesc),
    Path([ResolvedEnd; 2], PathDesc),
}

pub(in crate::scene::live) struct MachinePlan {
    pub(super) holder: NodeId,
    /// The other nodes that its machines depend on.
    pub(super) named: Vec<NodeId>,
    pub(super) machines: Vec<(Place, Planned)>,
}

impl Live {
    pub(super) fn plan_held(&mut self, graph: &mut Graph, holder: NodeId) -> Result<MachinePlan, Error> {
        let mut plan = MachinePlan { holder, named: Vec::new(), machines: Vec::new() };
        let Ok(node) = graph.tree.get(holder).map(|slot| slot.node.clone()) else { return Ok(plan) };
        plan.named.extend(node.linked_nodes());
        let (context, up) = (graph.context(holder), crate::systems::up_from(self.world.settings().gravity));
        let mut add = |place, field: &dyn std::fmt::Display, planned: Result<Option<Planned>, Error>| {
            let planned = planned.map_err(|error| node.error_at(Some(holder), error.within(field)))?;
            plan.machines.extend(planned.map(|planned| (place, planned)));
            Ok::<_, Error>(())
        };
        let (frame, is_rig) = (&context.world, context.rig == Some(holder));
        if let Some(desc) = node.vehicle.as_ref().filter(|_| is_rig) {
            add(Place::Vehicle, &"vehicle", plan_vehicle(desc, frame).map(Some))?;
        }
        if let Some(desc) = node.ragdoll.as_ref().filter(|_| is_rig && !node.is_static) {
            add(Place::Ragdoll, &"ragdoll", self.plan_ragdoll(desc, frame).map(Some))?;
        }
        if let Some(desc) = &node.water {
            add(Place::Water, &"water", plan_water(desc, frame, up).map(Some))?;
        }
        if let Some(desc) = &node.wind {
            add(Place::Wind, &"wind", plan_wind(desc, frame).map(Some))?;
        }
        for (at, coupling) in node.couplings.iter().enumerate() {
            add(Place::Coupling(at), &format_args!("couplings[{at}]"), plan_coupling(graph, coupling))?;
        }
        for (at, pulley) in node.pulleys.iter().enumerate() {
            add(Place::Pulley(at), &format_args!("pulleys[{at}]"), plan_pulley(graph, pulley))?;
        }
        for (at, path) in node.paths.iter().enumerate() {
            add(Place::Path(at), &format_args!("paths[{at}]"), plan_path(graph, &context, path))?;
        }
        Ok(plan)
    }

    fn plan_ragdoll(&mut self, given: &RagdollDesc, frame: &Frame) -> Result<Planned, Error> {
        if !deformations_match(&frame.deformation(), &Mat3::IDENTITY) {
            return Err(Error::invalid("", "its node must have a scale of 1; give the bones their true size"));
        }
        let position = frame.position + frame.rotation * given.position;
        let rotation = (frame.rotation * given.rotation.as_dquat()).as_quat();
        let desc = RagdollDesc { position, rotation, ..given.clone() };
        for collider in self.world.ragdoll_bodies(&desc)?.0.iter().flat_map(|body| &body.colliders) {
            if let (Some(budget), ShapeSource::Built(shape)) = (&mut self.budget, &collider.shape) {
                budget.spend(shape)?;
            }
        }
        Ok(Planned::Ragdoll(desc))
    }
}

fn scaled(frame: &Frame, vector: Vec3) -> Vec3 {
    frame.scaled(vector.as_dvec3()).as_vec3()
}

fn turned(frame: &Frame, vector: Vec3) -> Vec3 {
    (frame.rotation * frame.mirrored_velocity(vector).as_dvec3()).as_vec3()
}

fn plan_vehicle(given: &VehicleDesc, frame: &Frame) -> Result<Planned, Error> {
    let (mut desc, [across, upward]) = (given.clone(), [Vec3::X, Vec3::Y].map(|axis| scaled(frame, axis).length()));
    for wheel in &mut desc.wheels {
        (wheel.position, wheel.radius) = (scaled(frame, wheel.position), wheel.radius * upward);
        wheel.width = wheel.width.map(|width| width * across);
    }
    desc.validate().map(|()| Planned::Vehicle(desc))
}

fn plan_water(given: &WaterDesc, frame: &Frame, up: Vec3) -> Result<Planned, Error> {
    let mut desc = WaterDesc {
        level: given.level + frame.position.dot(up.as_dvec3()),
        minimum: given.minimum + frame.position,
        maximum: given.maximum + frame.position,
        current: turned(frame, given.current),
        ..given.clone()
    };
    desc.waves.iter_mut().for_each(|wave| wave.direction = turned(frame, wave.direction));
    desc.validate().map(|()| Planned::Water(desc))
}

fn plan_wind(given: &WindDesc, frame: &Frame) -> Result<Planned, Error> {
    let (minimum, maximum) = (given.minimum + frame.position, given.maximum + frame.position);
    let desc = WindDesc { minimum, maximum, velocity: turned(frame, given.velocity), ..*given };
    desc.validate().map(|()| Planned::Wind(desc))
}

fn plan_coupling(graph: &Graph, NodeCoupling { first, second }: &NodeCoupling) -> Result<Option<Planned>, Error> {
    let (Ok(one), Ok(other)) = (graph.tree.get(first.node), graph.tree.get(second.node)) else { return Ok(None) };
    let coordinate = |end: &NodeCoupledJoint, holder: &Node| {
        let Some(joint) = holder.joints.get(end.joint as usize) else {
            let problem = format_args!("there is no joint {} on {}", end.joint, holder.label(Some(end.node)));
            return Err(Error::invalid("joint", problem));
        };
        Ok(((end.node, end.joint as usize), end.desc().coordinate(&joint.limits)?))
    };
    let one = coordinate(first, &one.node).map_err(|error| error.within("first"))?;
    let other = coordinate(second, &other.node).map_err(|error| error.within("second"))?;
    if one == other {
        return Err(Error::invalid("second.joint", "is the same coordinate as the first; a coupling needs two"));
    }
    Ok(Some(Planned::Coupling([one.0, other.0], CouplingDesc::new(first.desc(), second.desc()))))
}

/// Where some nodes are, unless one has been removed.
fn ends<const N: usize>(graph: &mut Graph, nodes: [NodeId; N]) -> Result<Option<[ResolvedEnd; N]>, Error> {
    if !nodes.iter().all(|&id| graph.tree.contains(id)) {
        return Ok(None);
    }
    let ends = nodes.map(|id| ResolvedEnd::at(&graph.context(id)));
    ends.iter().try_for_each(|end| crate::desc::check::position("position", end.position).map(drop))?;
    Ok(Some(ends))
}

fn plan_pulley(graph: &mut Graph, pulley: &NodePulley) -> Result<Option<Planned>, Error> {
    let Some(ends @ [_, _, one, other]) = ends(graph, pulley.nodes())? else { return Ok(None) };
    if one.body != other.body {
        return Err(Error::invalid("over", "both nodes must be on one rigid body, or on none"));
    }
    let over: [DVec3; 2] = [one.position, other.position];
    Ok(Some(Planned::Pulley(ends, PulleyDesc { over, ..pulley.desc() })))
}

fn plan_path(graph: &mut Graph, holder: &Context, path: &NodePath) -> Result<Option<Planned>, Error> {
    let Some([rider]) = ends(graph, [path.rider])? else { return Ok(None) };
    let (mut desc, carrier) = (path.desc(), ResolvedEnd::at(holder));
    crate::desc::check::position("position", carrier.position)?;
    desc.points.iter_mut().chain(&mut desc.ups).for_each(|point| *point = scaled(&holder.world, *point));
    desc.validate().map(|()| Some(Planned::Path([carrier, rider], desc)))
}

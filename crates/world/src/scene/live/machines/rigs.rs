//! The nodes that show wheels and bones. A *rig* is the node with their vehicle or ragdoll.

use std::collections::{BTreeMap, BTreeSet};

use glam::DQuat;

use super::super::Live;
use super::super::table::PerNode;
use super::{Made, Place};
use crate::scene::{Graph, NodeId};
use crate::sim::WorldPose;
use crate::{BodyHandle, Error};

#[derive(Clone, Default)]
pub(super) struct Rigs {
    /// The rig of each bone's body.
    pub bones: BTreeMap<BodyHandle, NodeId>,
    followers: PerNode<Follower>,
    /// A rig, a follower's depth and the follower. A node's pose is relative to its parent, so it is written after it.
    ordered: BTreeSet<(NodeId, u32, NodeId)>,
    /// The rigs whose followers are to be written.
    due: Vec<NodeId>,
}

#[derive(Clone, Copy)]
pub(in crate::scene::live) struct Follower {
    rig: NodeId,
    depth: u32,
    /// The wheel or bone.
    part: usize,
    /// The node's rotation in that part's frame.
    rotation: DQuat,
}

/// What a node shows. An index is checked from the rig's side too, since an edit of the rig syncs all below it.
fn plan_follower(graph: &mut Graph, id: NodeId) -> Result<Option<Follower>, Error> {
    let (context, node) = (graph.context(id), graph.tree[id].node.clone());
    let (Some(rig), Some(part)) = (context.rig, node.wheel.or(node.bone).map(|part| part as usize)) else {
        return Ok(None);
    };
    let (frame, holder) = (graph.context(rig).world, &graph.tree[rig].node);
    let (field, count, rest) = match (&holder.vehicle, &holder.ragdoll) {
        (Some(vehicle), _) if node.wheel.is_some() => ("wheel", vehicle.wheels.len(), DQuat::IDENTITY),
        (_, Some(ragdoll)) if node.bone.is_some() => {
            let own = ragdoll.bones.get(part).map_or(DQuat::IDENTITY, |bone| bone.rotation.as_dquat());
            ("bone", ragdoll.bones.len(), ragdoll.rotation.as_dquat() * own)
        }
        _ => return Ok(None),
    };
    if part >= count {
        return Err(Error::invalid(field, format_args!("there is no {field} {part}: there are {count}, from 0")));
    }
    let rotation = ((frame.rotation * rest).conjugate() * context.world.rotation).normalize();
    Ok(Some(Follower { rig, depth: context.depth, part, rotation }))
}

impl Live {
    pub(in crate::scene::live) fn plan_followers(
        &self,
        graph: &mut Graph,
        nodes: &[NodeId],
    ) -> Result<Vec<(NodeId, Option<Follower>)>, Error> {
        let mut plans = Vec::new();
        for &id in nodes {
            if graph.tree.get(id).is_ok_and(|slot| slot.node.wheel.or(slot.node.bone).is_some()) {
                plans.push((id, plan_follower(graph, id).map_err(|error| graph.tree.error_at(id, error))?));
            } else if self.machines.rigs.followers.get(id).is_some() {
                plans.push((id, None));
            }
        }
        Ok(plans)
    }

    pub(in crate::scene::live) fn apply_followers(&mut self, plans: Vec<(NodeId, Option<Follower>)>) {
        let rigs = &mut self.machines.rigs;
        for (id, plan) in plans {
            let old = rigs.followers.remove(id);
            if let Some(old) = old {
                rigs.ordered.remove(&(old.rig, old.depth, id));
            }
            let Some(mut follower) = plan else { continue };
            // During play the node has the rotation that was written to it, and no longer its own.
            if let Some(old) = old.filter(|_| self.is_playing) {
                follower.rotation = old.rotation;
            }
            rigs.ordered.insert((follower.rig, follower.depth, id));
            rigs.followers.insert(id, follower);
            if rigs.due.last() != Some(&follower.rig) {
                rigs.due.push(follower.rig);
            }
        }
    }

    /// Puts the nodes of the wheels and bones that have moved where those are.
    pub(in crate::scene::live) fn write_followers(&mut self, graph: &mut Graph, fraction: f32) {
        if self.machines.rigs.ordered.is_empty() {
            return self.machines.rigs.due.clear();
        }
        let (mut due, ordered) =
            (std::mem::take(&mut self.machines.rigs.due), std::mem::take(&mut self.machines.rigs.ordered));
        for body in self.world.moved() {
            let of_chassis = || self.world.vehicle_of(*body).and_then(|_| self.node_of_body(*body));
            due.extend(self.machines.rigs.bones.get(body).copied().or_else(of_chassis));
        }
        due.sort_unstable();
        due.dedup();
        for rig in due.drain(..) {
            for &(.., id) in ordered.range((rig, 0, NodeId::from_bits(0))..).take_while(|entry| entry.0 == rig) {
                let Some(&Follower { part, rotation, .. }) = self.machines.rigs.followers.get(id) else { continue };
                if let Some(pose) = self.part_pose(rig, part, fraction) {
                    self.put_node(
                        graph,
                        id,
                        pose.position,
                        (pose.rotation.as_dquat().normalize() * rotation).as_quat(),
                    );
                }
            }
        }
        (self.machines.rigs.due, self.machines.rigs.ordered) = (due, ordered);
    }

    fn part_pose(&self, rig: NodeId, part: usize, fraction: f32) -> Option<WorldPose> {
        match self.machine(rig, Place::Vehicle).or_else(|| self.machine(rig, Place::Ragdoll))? {
            Made::Vehicle(handle, _) => {
                Some(self.world.vehicle(*handle).ok()?.wheels().nth(part)?.world_pose_at(fraction))
            }
            Made::Ragdoll(handle, ..) => Some(self.world.ragdoll(*handle).ok()?.frame_at(part, fraction)),
            _ => None,
        }
    }
}

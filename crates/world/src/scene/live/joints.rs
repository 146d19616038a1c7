//! Making the world's joints match the nodes'.

use std::collections::BTreeSet;

use super::table::PerNode;
use super::{Live, pairs_of};
use crate::scene::{Graph, NodeId, ResolvedEnd};
use crate::{Attachment, BodyKind, Error, JointDesc, JointHandle, Space};

#[derive(Clone, Default)]
pub(super) struct Joints {
    /// By the node that holds them, in its order.
    bound: PerNode<Vec<BoundJoint>>,
    /// The node of an end, and the node that holds its joint.
    holders: BTreeSet<(NodeId, NodeId)>,
}

#[derive(Clone)]
struct BoundJoint {
    nodes: [NodeId; 2],
    /// The world's joint, and its descriptor at the last sync. `None` while there is nothing for it to move.
    made: Option<(JointHandle, JointDesc)>,
}

pub(super) struct JointPlan {
    nodes: [NodeId; 2],
    /// `None` if one of the nodes has been removed.
    ends: Option<[ResolvedEnd; 2]>,
    desc: JointDesc,
}

pub(super) type Plans = Vec<(NodeId, Vec<JointPlan>)>;

impl Joints {
    /// Plans the joints that the nodes hold or are an end of.
    pub(super) fn plan(&self, graph: &mut Graph, nodes: &[NodeId]) -> Result<Plans, Error> {
        let holds = |&id: &NodeId| {
            self.bound.get(id).is_some() || graph.tree.get(id).is_ok_and(|slot| !slot.node.joints.is_empty())
        };
        let mut holders: Vec<_> = nodes.iter().copied().filter(holds).collect();
        let mut listed: BTreeSet<_> = holders.iter().copied().collect();
        holders
            .extend(nodes.iter().flat_map(|&id| pairs_of(&self.holders, id)).filter(|&holder| listed.insert(holder)));
        holders.into_iter().map(|holder| Ok((holder, plan_held(graph, holder)?))).collect()
    }
}

fn plan_held(graph: &mut Graph, holder: NodeId) -> Result<Vec<JointPlan>, Error> {
    let Ok(node) = graph.tree.get(holder).map(|slot| slot.node.clone()) else { return Ok(Vec::new()) };
    let mut plans = Vec::new();
    for joint in &node.joints {
        let nodes = [joint.first, joint.second];
        let mut ends = None;
        if nodes.iter().all(|&id| graph.tree.contains(id)) {
            let mut end = |id| ResolvedEnd::new(id, &graph.context(id), joint, &graph.tree);
            ends = Some([end(joint.first)?, end(joint.second)?]);
        }
        plans.push(JointPlan { nodes, ends, desc: JointDesc { name: node.name.clone(), ..joint.desc() } });
    }
    Ok(plans)
}

impl Live {
    pub(super) fn apply_joints(&mut self, graph: &Graph, plans: Plans) -> Result<(), Error> {
        for (holder, plans) in plans {
            let mut old = self.joints.bound.remove(holder).unwrap_or_default();
            for end in old.iter().flat_map(|joint| joint.nodes) {
                self.joints.holders.remove(&(end, holder));
            }
            let mut bound = Vec::new();
            for JointPlan { nodes, ends, desc } in plans {
                self.joints.holders.extend(nodes.map(|end| (end, holder)));
                let same_nodes = old.iter().position(|joint| joint.nodes == nodes);
                let before = same_nodes.and_then(|place| old.remove(place).made);
                let desc = ends.and_then(|ends| self.attached(desc, &ends));
                let made = self.remake_joint(before, desc).map_err(|error| graph.tree.error_at(holder, error))?;
                bound.push(BoundJoint { nodes, made });
            }
            old.into_iter().try_for_each(|joint| self.remake_joint(joint.made, None).map(drop))?;
            if !bound.is_empty() {
                self.joints.bound.insert(holder, bound);
            }
        }
        Ok(())
    }

    /// The joint between the bodies of its ends, unless it could move nothing.
    fn attached(&self, desc: JointDesc, ends: &[ResolvedEnd; 2]) -> Option<JointDesc> {
        let [first, second] = ends.map(|end| {
            let body = end.body.or(end.scenery).and_then(|id| self.body_handle(id));
            let space = if end.body.is_none() && body.is_some() { Space::World } else { Space::Body };
            let attachment = Attachment::world_f64(end.position).rotation(end.rotation).space(space);
            (end.body.is_none() || body.is_some()).then_some(Attachment { body: body.map(Into::into), ..attachment })
        });
        let (first, second) = first.zip(second)?;
        let mut bodies = ends.iter().filter_map(|end| self.bodies.get(end.body?));
        let can_move = bodies.any(|body| body.plan.desc.kind != BodyKind::Static);
        (can_move && first.body != second.body).then_some(JointDesc { first, second, ..desc })
    }

    fn remake_joint(
        &mut self,
        before: Option<(JointHandle, JointDesc)>,
        desc: Option<JointDesc>,
    ) -> Result<Option<(JointHandle, JointDesc)>, Error> {
        // The world has already removed a joint whose body was removed.
        let before = before.filter(|(handle, _)| self.world.joint(*handle).is_ok());
        match (before, desc) {
            (Some((handle, old)), Some(new))
                if (&old.first.body, &old.second.body) == (&new.first.body, &new.second.body) =>
            {
                let mut joint = self.world.joint_mut(handle)?;
                if (&old.first, &old.second) != (&new.first, &new.second) {
                    joint.set_ends(new.first.clone(), new.second.clone())?;
                }
                if old.name != new.name {
                    joint.set_name(new.name.as_deref());
                }
                if old.limits != new.limits {
                    joint.set_limits(&new.limits)?;
                }
                if old.drives != new.drives {
                    joint.set_drives(&new.drives)?;
                }
                write_changes!(joint, old, new;
                    checked { rotation_drive: set_rotation_drive, break_force: set_break_force, break_torque: set_break_torque }
                    collide_connected: set_collide_connected, enabled: set_enabled, user_data: set_user_data,
                );
                Ok(Some((handle, new)))
            }
            (before, desc) => {
                before.map_or(Ok(()), |(handle, _)| self.world.remove_joint(handle))?;
                desc.map(|desc| Ok((self.world.add_joint(desc.clone())?, desc))).transpose()
            }
        }
    }

    pub(in crate::scene) fn joint_handle(&self, holder: NodeId, index: usize) -> Option<JointHandle> {
        Some(self.joints.bound.get(holder)?.get(index)?.made.as_ref()?.0)
    }
}

//! What a scene file needs of a scene beyond its public calls. The format itself is in `format::scene`.

use std::collections::BTreeMap;

use super::context::ContextCache;
use super::tree::Tree;
use super::{Node, NodeId, Scene};
use crate::handle::Handle;
use crate::{Error, InstanceCollider};

/// A node with its place in the tree.
pub(crate) struct AuthoredNode<'a> {
    pub id: NodeId,
    pub node: &'a Node,
    pub parent: Option<NodeId>,
    /// It was hidden after its shapes had joined a body, so they stay.
    pub stays_joined: bool,
}

impl NodeId {
    /// The id that a node gets in a scene that has had this many added, and none removed.
    pub(crate) fn added_at(place: u32) -> Self {
        Self::new(place, place + 1)
    }
}

impl Scene {
    /// The tree as it is outside play.
    fn authored_tree(&self) -> &Tree {
        self.authored.as_ref().unwrap_or(&self.graph.tree)
    }

    /// The nodes as they are outside play, parents first.
    pub(crate) fn authored_nodes(&self) -> Vec<AuthoredNode<'_>> {
        let tree = self.authored_tree();
        let authored = |id| {
            let slot = &tree[id];
            AuthoredNode { id, node: &slot.node, parent: slot.place.parent, stays_joined: slot.stays_joined }
        };
        tree.all().map(authored).collect()
    }

    /// Adds a node of a file to a scene that has no world. The node may name others that are still to come.
    pub(crate) fn add_loaded(
        &mut self,
        mut node: Node,
        parent: Option<NodeId>,
        stays_joined: bool,
    ) -> Result<(), Error> {
        node.validate()?;
        let (revision, stays_joined) = (self.next_revision(), stays_joined && !node.visible);
        let id = self.graph.tree.insert(node, parent, revision);
        self.graph.tree[id].stays_joined = stays_joined;
        Ok(())
    }

    /// The pairs that the collision rule refuses, if there is one, as pairs of lists in which each of one list is refused each of the
    /// other. A rule can keep a pair apart only if one of the two has a contact hook or is a sensor, so it is asked about
    /// no other pair.
    pub(crate) fn refused_pairs(&self) -> Option<Vec<[Vec<NodeId>; 2]>> {
        let rule = self.rule.as_ref()?;
        let (tree, mut contexts) = (self.authored_tree(), ContextCache::default());
        let (mut solid, mut asking) = (Vec::new(), Vec::new());
        for id in tree.all() {
            let (node, context) = (&tree[id].node, contexts.get(id, tree, &self.graph.settings));
            let has_bodies = node.rigid_body.is_some()
                || node.instances.is_some()
                || node.character.is_some()
                || node.ragdoll.is_some();
            // Geometry that is hidden is solid again once it is shown.
            if !(has_bodies || node.collider.is_some() || node.geometry.is_some()) {
                continue;
            }
            let instances = node.instances.as_ref();
            let above = || tree[context.body?.node].node.rigid_body.as_ref();
            let asks = instances
                .map(|instances| &instances.body)
                .or_else(above)
                .is_some_and(|body| body.contact_hook || body.sensor)
                || node.collider.as_ref().is_some_and(|own| own.contact_hook == Some(true) || own.sensor == Some(true))
                || matches!(node.instance_collider(), Some(InstanceCollider::PerIndex(_)));
            solid.push(id);
            asking.extend(asks.then_some(id));
        }
        // Nodes that refuse the same others share an entry, which keeps the file short.
        let (mut entries, mut places) = (Vec::<[Vec<NodeId>; 2]>::new(), BTreeMap::new());
        for id in asking {
            let refused: Vec<_> = solid.iter().copied().filter(|&other| !rule(id, other)).collect();
            if !refused.is_empty() {
                let place = *places.entry(refused).or_insert_with_key(|refused| {
                    entries.push([Vec::new(), refused.clone()]);
                    entries.len() - 1
                });
                entries[place][0].push(id);
            }
        }
        Some(entries)
    }
}

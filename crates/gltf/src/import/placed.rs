//! Copies a template's nodes into a scene.

use std::collections::BTreeMap;
use std::sync::Arc;

use drystone::scene::{Collider, Node, NodeId, NodeJoint, Scene, SceneSettings};
use drystone::{Combine, DynamicMeshStrategy, Filter, Settings};

use super::filters::FilterTable;
use super::orientation::Orientation;
use super::template::{Part, PartJoint, Template};
use crate::error::{Error, Result};

// What the extension says, or its files rely on, where the engine's defaults differ.
const FRICTION: f32 = 0.6;
const RESTITUTION: f32 = 0.0;
const MESH_STRATEGY: DynamicMeshStrategy = DynamicMeshStrategy::Decompose;

/// One copy of a template.
#[derive(Clone, Debug)]
pub(super) struct PlacedNodes {
    pub(super) template: Arc<Template>,
    /// One for each part.
    pub(super) ids: Vec<NodeId>,
    parts: BTreeMap<NodeId, usize>,
    /// The colliders that parts had when they last vanished.
    pub(super) stashed: BTreeMap<usize, Collider>,
    /// It is in a scene that has its own settings and objects.
    is_in_host: bool,
}

impl PlacedNodes {
    /// A copy in a scene of its own, whose settings are glTF's defaults.
    pub(super) fn alone(template: Arc<Template>) -> Result<(Scene, Self)> {
        let settings = SceneSettings::default()
            .friction(FRICTION)
            .restitution(RESTITUTION)
            .friction_combine(Combine::Average)
            .restitution_combine(Combine::Average)
            .dynamic_mesh_strategy(MESH_STRATEGY);
        let mut scene = Scene::with_project(settings)?;
        let mut table = FilterTable::of(&scene)?;
        let masks = table.masks(&template.filters);
        let placed = Self::add(template.clone(), &mut scene, None, &masks)?;
        table.store(&mut scene);

        // The scene's collision rule decides for the filters that have found no layer.
        if masks.contains(&None) {
            let parts = placed.parts.clone();
            scene.set_collision_rule(move |first, second| {
                let filter = |node| Some(&template.filters[template.parts[*parts.get(&node)?].filter?]);
                filter(first).zip(filter(second)).is_none_or(|(first, second)| first.meets(second))
            })?;
        }
        Ok((scene, placed))
    }

    /// Adds the nodes below a node of a host scene, or else as the roots of their own. `masks` has an entry for each of the
    /// template's filters.
    pub(super) fn add(
        template: Arc<Template>,
        scene: &mut Scene,
        root: Option<NodeId>,
        masks: &[Option<Filter>],
    ) -> Result<Self> {
        let mut placed = Self {
            template: template.clone(),
            ids: Vec::with_capacity(template.parts.len()),
            parts: BTreeMap::new(),
            stashed: BTreeMap::new(),
            is_in_host: root.is_some(),
        };
        let top = root.map_or(Ok(Orientation::IDENTITY), |root| Orientation::of(scene, root))?;
        let vanished = template.vanished(|place| template.parts[place].node.scale);
        let mut orientations: Vec<Orientation> = Vec::with_capacity(template.parts.len());
        for (place, part) in template.parts.iter().enumerate() {
            let above = part.parent.map_or(top, |parent| orientations[parent]);
            orientations.push(above.child(part.node.rotation.as_dquat(), part.node.scale.as_dvec3()));
            let mut node = placed.node_for(part, &orientations[place], masks);
            placed
                .stashed
                .extend(node.collider.take_if(|_| vanished.contains(&place)).map(|collider| (place, collider)));
            let added = match part.parent.map(|parent| placed.ids[parent]).or(root) {
                Some(parent) => scene.add_child(parent, node),
                None => scene.add(node),
            };
            let id = added.map_err(|error| refused(part, error))?;
            placed.ids.push(id);
            placed.parts.insert(id, place);
        }

        for (part, &id) in template.parts.iter().zip(&placed.ids) {
            let Some(found) = &part.joint else { continue };
            // A joint's nodes are often turned below a body whose box was sized by scaling it.
            let mut joint = NodeJoint::new(placed.ids[found.ends[0]], placed.ids[found.ends[1]]).ignore_shear(true);
            (joint.limits, joint.drives) = (found.limits.clone(), found.drives.clone());
            joint.collide_connected = found.enable_collision || placed.always_collides(found);
            scene.edit(id, |node| node.joints.push(joint)).map_err(|error| refused(part, error))?;
        }
        Ok(placed)
    }

    fn node_for(&self, part: &Part, orientation: &Orientation, masks: &[Option<Filter>]) -> Node {
        let mut node = part.node.clone();
        if let Some(body) = &mut node.rigid_body {
            body.velocity = orientation.linear(body.velocity);
            body.angular_velocity = orientation.angular(body.angular_velocity);
        }
        node.collider = node.collider.map(|mut collider| {
            collider.reported_as = part.reported_as.map(|top| self.ids[top]);
            match part.filter.map(|filter| masks[filter]) {
                Some(Some(masks)) => collider.filter(masks),
                Some(None) => collider.contact_hook(true),
                None => collider,
            }
        });
        if self.is_in_host {
            state_defaults(&mut node);
        }
        node
    }

    /// Whether a joint must leave collisions alone. An end that is fixed in the world would otherwise take the host's
    /// object above it for its own, and the other end would pass through that.
    pub(super) fn always_collides(&self, joint: &PartJoint) -> bool {
        self.is_in_host && joint.is_to_the_world
    }

    pub(super) fn node(&self, index: usize) -> Option<NodeId> {
        Some(self.ids[(*self.template.own_parts.get(index)?)?])
    }

    pub(super) fn instances(&self, index: usize) -> impl Iterator<Item = NodeId> {
        self.template.instances.get(&index).into_iter().flatten().map(|&place| self.ids[place])
    }

    pub(super) fn index_of(&self, node: NodeId) -> Option<usize> {
        Some(self.template.parts[*self.parts.get(&node)?].index)
    }

    pub(super) fn instance_of(&self, node: NodeId) -> Option<usize> {
        self.template.parts[*self.parts.get(&node)?].instance
    }
}

/// Writes glTF's defaults into a node, so that it does not inherit the host scene's.
fn state_defaults(node: &mut Node) {
    let engine = Settings::default();
    if let Some(body) = &mut node.rigid_body {
        (body.density, body.dynamic_mesh_strategy) = (Some(engine.density), Some(MESH_STRATEGY));
    }
    if let Some(collider) = &mut node.collider {
        collider.friction.get_or_insert(FRICTION);
        collider.restitution.get_or_insert(RESTITUTION);
        collider.rolling_resistance = Some(engine.rolling_resistance);
        collider.friction_combine.get_or_insert(Combine::FallbackAverage);
        collider.restitution_combine.get_or_insert(Combine::FallbackAverage);
    }
}

/// Rewrites the scene's error about a node, so that it gives the node's JSON path and not its name.
pub(super) fn refused(part: &Part, error: drystone::Error) -> Error {
    match error {
        drystone::Error::Node { cause, .. } => Error::invalid(format_args!("nodes[{}]", part.index), cause),
        error => error.into(),
    }
}

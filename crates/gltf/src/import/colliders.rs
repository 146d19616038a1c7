//! Colliders and triggers, with their materials and filters.

use std::collections::{BTreeMap, BTreeSet};

use drystone::Combine;
use drystone::scene::{Collider, Node, NodeId};

use super::filters::Filters;
use super::shapes::Shapes;
use super::{Builder, at, refused, require, shared_path};
use crate::error::{Error, Result, item};
use crate::read::schema::{self, Geometry};

struct ColliderState {
    shapes: Shapes,
    filters: Filters,
    /// The filter of each node that has a collider.
    filter_of: BTreeMap<NodeId, Option<usize>>,
}

impl Builder<'_, '_> {
    pub(super) fn add_colliders(&mut self, order: &[usize]) -> Result<()> {
        let physics = &self.document.physics;
        let filters = Filters::new(&physics.shared.collision_filters);
        let mut state = ColliderState { shapes: Shapes::default(), filters, filter_of: BTreeMap::new() };
        // Parents come first, so a compound trigger has claimed its members before they are reached.
        let mut members = BTreeSet::new();
        for &index in order {
            if let Some(found) = &physics.nodes[index].collider {
                let collider = self.collider(&mut state, index, "collider", &found.geometry, found.collision_filter)?;
                let collider = collider.map(|collider| self.with_material(collider, index, found.physics_material));
                self.attach(&mut state, index, collider.transpose()?, found.collision_filter)?;
            }
            if physics.nodes[index].trigger.is_some() && !members.contains(&index) {
                self.add_trigger(&mut state, index, &mut members)?;
            }
        }

        let ColliderState { filters, filter_of, .. } = state;
        if filter_of.values().any(|&filter| !filters.is_exact(filter)) {
            let filter = move |node| filter_of.get(&node).copied().flatten();
            self.import.scene.set_collision_rule(move |first, second| filters.meet(filter(first), filter(second)))?;
        }
        Ok(())
    }

    /// Adds a trigger that is no member of another: a sensor for its geometry, or for each one of its members'.
    fn add_trigger(&mut self, state: &mut ColliderState, top: usize, members: &mut BTreeSet<usize>) -> Result<()> {
        let (document, reported_as) = (self.document, self.physics_node(top)?);
        let (mut pending, mut reached) = (vec![top], BTreeSet::new());
        while let Some(index) = pending.pop() {
            document.visits.spend(1)?;
            let Some(trigger) = document.physics.nodes[index].trigger.as_ref().filter(|_| reached.insert(index)) else {
                continue;
            };
            match (&trigger.geometry, &trigger.nodes, trigger.collision_filter) {
                (Some(geometry), None, filter) => {
                    let mut sensor = self.collider(state, index, "trigger", geometry, filter)?;
                    if let Some(sensor) = &mut sensor {
                        sensor.sensor = Some(true);
                        let has_own_node = index == top && document.physics.nodes[index].collider.is_none();
                        sensor.reported_as = (!has_own_node).then_some(reported_as);
                    }
                    self.attach(state, index, sensor, filter)?;
                }
                (None, Some(nodes), None) => {
                    for &member in nodes.iter().rev() {
                        let at = at(index, "trigger.nodes");
                        let has_trigger = item(&document.physics.nodes, "nodes", member, &at)?.trigger.is_some();
                        if !has_trigger || !document.tree.is_descendant(member, index) {
                            return Err(Error::invalid(
                                at,
                                format_args!("nodes[{member}] must be below it and have a trigger"),
                            ));
                        }
                        members.insert(member);
                        pending.push(member);
                    }
                }
                (None, Some(_), Some(_)) => {
                    let reason = "a trigger with `nodes` cannot have a filter; give one to each of them";
                    return Err(Error::invalid(at(index, "trigger.collisionFilter"), reason));
                }
                _ => return Err(Error::invalid(at(index, "trigger"), "it must have either `geometry` or `nodes`")),
            }
        }
        Ok(())
    }

    /// The collider for some geometry at a node, or `None` if a scale of zero disables it.
    fn collider(
        &mut self,
        state: &mut ColliderState,
        index: usize,
        part: &str,
        geometry: &Geometry,
        filter: Option<usize>,
    ) -> Result<Option<Collider>> {
        if let Some(filter) = filter {
            let filters = &self.document.physics.shared.collision_filters;
            item(filters, "collisionFilters", filter, at(index, &format!("{part}.collisionFilter")))?;
        }
        let shape = state.shapes.get(
            self.document,
            index,
            &self.inherited[index],
            geometry,
            &at(index, &format!("{part}.geometry")),
        )?;
        let mut collider = shape.map(|shape| Collider::new(shape).filter(state.filters.masks(filter)));
        if !state.filters.is_exact(filter) {
            collider = collider.map(|collider| collider.contact_hook(true));
        }
        Ok(collider)
    }

    fn with_material(&self, mut collider: Collider, index: usize, material: Option<usize>) -> Result<Collider> {
        let Some(place) = material else { return Ok(collider) };
        let materials = &self.document.physics.shared.physics_materials;
        let material = item(materials, "physicsMaterials", place, at(index, "collider.physicsMaterial"))?;
        let checked = |field, value| {
            require(
                format_args!("{}.{field}", shared_path("physicsMaterials", place)),
                value,
                value >= 0.0,
                "0 or more",
            )
        };
        checked("staticFriction", material.static_friction)?;
        collider.friction = Some(checked("dynamicFriction", material.dynamic_friction)?);
        collider.restitution = Some(checked("restitution", material.restitution)?);
        collider.friction_combine = material.friction_combine.map(combine);
        collider.restitution_combine = material.restitution_combine.map(combine);
        Ok(collider)
    }

    /// Gives a node a collider. One that is reported as another node goes to a new child, since there may be several.
    fn attach(
        &mut self,
        state: &mut ColliderState,
        index: usize,
        collider: Option<Collider>,
        filter: Option<usize>,
    ) -> Result<()> {
        let (mut id, Some(collider)) = (self.physics_node(index)?, collider) else { return Ok(()) };
        if collider.reported_as.is_some() {
            let mut child = Node::new().collider(collider);
            child.name.clone_from(&self.import.scene.node(id)?.name);
            id = self.add(index, Some(id), child)?;
        } else {
            self.import.scene.edit(id, |node| node.collider = Some(collider)).map_err(|error| refused(index, error))?;
        }
        state.filter_of.insert(id, filter);
        Ok(())
    }
}

fn combine(rule: schema::Combine) -> Combine {
    match rule {
        schema::Combine::Average => Combine::Average,
        schema::Combine::Minimum => Combine::Minimum,
        schema::Combine::Maximum => Combine::Maximum,
        schema::Combine::Multiply => Combine::Multiply,
    }
}

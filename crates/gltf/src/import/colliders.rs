//! Colliders and triggers, with their materials and filters.

use std::collections::{BTreeMap, BTreeSet};

use drystone::Combine;
use drystone::scene::{Collider, Node};

use super::builder::Builder;
use super::shapes::Shapes;
use super::{at, require, shared_path};
use crate::error::{Error, Result, item};
use crate::read::schema::{self, Geometry};

#[derive(Default)]
pub(super) struct Colliders {
    pub(super) shapes: Shapes,
    /// The place in the template's filters of each of the file's that is in use, and of the lack of one.
    filters: BTreeMap<Option<usize>, usize>,
    /// For each trigger with a geometry, the triggers that it reports as: itself, or the outermost compounds it is in.
    reported_as: BTreeMap<usize, Vec<usize>>,
}

impl Builder<'_, '_> {
    /// Works out what colliders need to know of one another: the filters in use, and the members of compound triggers.
    pub(super) fn prepare_colliders(&mut self) -> Result<()> {
        let document = self.document;
        let (mut members, mut used) = (BTreeSet::new(), BTreeSet::new());
        // Parents come first, so a compound trigger has claimed its members before they are reached.
        for &index in self.order {
            let schema::NodePhysics { collider, trigger, .. } = &document.physics.nodes[index];
            if trigger.is_some() && !members.contains(&index) {
                self.find_members(index, &mut members)?;
            }
            let collider = collider.as_ref().map(|found| ("collider.collisionFilter", found.collision_filter));
            let trigger = trigger.as_ref().filter(|found| found.geometry.is_some());
            for (part, filter) in
                collider.into_iter().chain(trigger.map(|found| ("trigger.collisionFilter", found.collision_filter)))
            {
                if let Some(filter) = filter {
                    item(&document.physics.shared.collision_filters, "collisionFilters", filter, at(index, part))?;
                }
                used.insert(filter);
            }
        }

        let blank = schema::Filter::default();
        let filter_of =
            |filter: Option<usize>| filter.map_or(&blank, |place| &document.physics.shared.collision_filters[place]);
        // Only an allow list refuses a collider that is in no system. If the file has none, such a collider needs no filter.
        let has_allow_list = used.iter().any(|&filter| filter_of(filter).collide_with_systems.is_some());
        let mut distinct = BTreeMap::new();
        for filter in used.into_iter().filter(|&filter| has_allow_list || *filter_of(filter) != blank) {
            let place = *distinct.entry(filter_of(filter)).or_insert_with(|| {
                self.template.filters.push(filter_of(filter).clone());
                self.template.filters.len() - 1
            });
            self.colliders.filters.insert(filter, place);
        }
        Ok(())
    }

    /// Notes the geometries of a trigger that is no member of another: its own, or those of its members.
    fn find_members(&mut self, top: usize, members: &mut BTreeSet<usize>) -> Result<()> {
        let document = self.document;
        let (mut pending, mut reached) = (vec![top], BTreeSet::new());
        while let Some(index) = pending.pop() {
            document.visits.spend(1)?;
            let Some(trigger) = document.physics.nodes[index].trigger.as_ref().filter(|_| reached.insert(index)) else {
                continue;
            };
            match (&trigger.geometry, &trigger.nodes, trigger.collision_filter) {
                (Some(_), None, _) => self.colliders.reported_as.entry(index).or_default().push(top),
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

    /// Gives a part the collider and the trigger of its node. A node has one collider, so a trigger that shares its node
    /// with one, or reports as another node, goes to a new child.
    pub(super) fn add_colliders(&mut self, place: usize) -> Result<()> {
        let index = self.template.parts[place].index;
        let found = self.physics[index].collider.clone();
        if let Some(found) = &found
            && let Some(collider) = self.collider(place, "collider.geometry", &found.geometry)?
        {
            let collider = self.with_material(collider, index, found.physics_material)?;
            let part = &mut self.template.parts[place];
            (part.node.collider, part.material) = (Some(collider), found.physics_material);
            part.filter =
                self.colliders.filters.get(&found.collision_filter).copied().filter(|_| !found.geometry.is_drawn);
        }

        let Some(schema::Trigger { geometry: Some(geometry), collision_filter, .. }) =
            &self.document.physics.nodes[index].trigger
        else {
            return Ok(());
        };
        let Some(sensor) = self.collider(place, "trigger.geometry", geometry)? else { return Ok(()) };
        for top in self.colliders.reported_as.get(&index).cloned().unwrap_or_default() {
            let has_own_node = top == index && found.is_none();
            let is_repeated = self.template.parts[place].instance.is_some();
            self.document.instance_nodes.spend(u64::from(is_repeated && !has_own_node))?;
            let holder = if has_own_node { place } else { self.add_attachment(place, Node::new()) };
            let part = &mut self.template.parts[holder];
            part.node.collider = Some(sensor.clone().sensor(true));
            part.filter = self.colliders.filters.get(collision_filter).copied();
            part.reported_as = (!has_own_node).then_some(self.latest_parts[top]);
        }
        Ok(())
    }

    /// The collider for some geometry at a part, or `None` if a scale of zero disables it.
    fn collider(&mut self, place: usize, field: &str, geometry: &Geometry) -> Result<Option<Collider>> {
        let index = self.template.parts[place].index;
        let shape =
            self.colliders.shapes.get(self.document, index, &self.inherited[place], geometry, &at(index, field))?;
        Ok(shape.map(Collider::new))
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
}

fn combine(rule: schema::Combine) -> Combine {
    match rule {
        schema::Combine::Average => Combine::Average,
        schema::Combine::Minimum => Combine::Minimum,
        schema::Combine::Maximum => Combine::Maximum,
        schema::Combine::Multiply => Combine::Multiply,
    }
}

//! Walks a file's tree and makes the parts of its template.

use drystone::scene::Node;
use glam::{DMat3, DVec3, Vec3};

use super::colliders::Colliders;
use super::orientation::Orientation;
use super::template::{Part, Role, Template};
use super::{Importer, scaling};
use crate::error::{Error, Result, Warning};
use crate::read::schema::{NodePhysics, RIGID_BODIES};
use crate::read::{Document, LocalTransform, Target};

/// What a part gets from its ancestors.
#[derive(Clone, Copy)]
pub(super) struct Inherited {
    pub(super) orientation: Orientation,
    /// Its transform in the world, without the translation.
    pub(super) linear: DMat3,
    /// The nearest node whose matrix has shear.
    sheared: Option<usize>,
    /// It is at or below a node with a `motion`, and that is not kinematic.
    pub(super) is_dynamic: bool,
    /// It is at or below a node with a `motion` or a `collider`.
    pub(super) is_on_object: bool,
    /// It is at or below a node whose scale is animated.
    is_scalable: bool,
    pub(super) body: BodyCopy,
}

impl Inherited {
    const ROOT: Self = Self {
        orientation: Orientation::IDENTITY,
        linear: DMat3::IDENTITY,
        sheared: None,
        is_dynamic: false,
        is_on_object: false,
        is_scalable: false,
        body: BodyCopy::Single,
    };
}

/// An instanced node with a `motion` gives a body for each instance, and each of those needs all of the body's colliders.
/// So the nodes below it are visited once for their own place in the tree, and again for each instance.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BodyCopy {
    /// The part is not in an instanced body.
    Single,
    /// It has a node's own place in the tree, and leaves that node's physics to the repeats.
    Original,
    /// It is in one instance of the body.
    Repeat,
}

/// A part that is still to be made.
struct Visit {
    index: usize,
    parent: Option<usize>,
    /// The number and the transform of the instance that it is.
    instance: Option<(usize, LocalTransform)>,
}

pub(super) struct Builder<'a, 'source> {
    pub(super) document: &'a Document<'source>,
    pub(super) warnings: &'a mut Vec<Warning>,
    /// The nodes of the scene, parents first.
    pub(super) order: &'a [usize],
    /// What the channels of each animation change.
    pub(super) targets: &'a [Vec<Option<Target>>],
    pub(super) makes_solid: bool,
    pub(super) template: Template,
    pub(super) colliders: Colliders,
    /// One for each part.
    pub(super) inherited: Vec<Inherited>,

    // The rest has an entry for each node of the file.
    /// The file's physics, and that of the meshes that are made solid.
    pub(super) physics: Vec<NodePhysics>,
    /// Whether a body, a collider, a trigger or the end of a joint is at or below it.
    pub(super) is_physical: Vec<bool>,
    /// Whether it leads to a shape of the nearest body above it.
    shapes_body_above: Vec<bool>,
    full_scales: Vec<Option<Vec3>>,
    /// Its most recent part. The walk is depth first, so for an ancestor that is the one above the present part.
    pub(super) latest_parts: Vec<usize>,
}

pub(super) fn build(document: &Document, importer: &Importer, warnings: &mut Vec<Warning>) -> Result<Template> {
    let (order, targets, count) =
        (&document.scene_nodes(importer.scene)?, &document.targets(), document.core.nodes.len());
    let mut builder = Builder {
        document,
        warnings,
        order,
        targets,
        makes_solid: importer.solid.is_some(),
        template: Template { own_parts: vec![None; count], ..Template::default() },
        colliders: Colliders::default(),
        inherited: Vec::new(),
        physics: document.physics.nodes.clone(),
        is_physical: Vec::new(),
        shapes_body_above: vec![false; count],
        full_scales: Vec::new(),
        latest_parts: vec![0; count],
    };
    if let Some(solid) = importer.solid {
        builder.make_solid(solid)?;
    }
    builder.find_physical();
    builder.full_scales = builder.full_scales()?;
    builder.prepare_colliders()?;
    builder.add_parts()?;
    order.iter().try_for_each(|&index| builder.add_joint(index))?;
    builder.template.animations = builder.animations()?;
    builder.warnings.append(&mut builder.colliders.shapes.warnings);
    Ok(builder.template)
}

impl Builder<'_, '_> {
    /// For each node, whether the test holds for it or for a node below it, within the scene.
    pub(super) fn at_or_below(&self, test: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut found = vec![false; self.physics.len()];
        for &index in self.order.iter().rev() {
            found[index] |= test(index);
            if let Some(parent) = self.document.tree.parent(index) {
                found[parent] |= found[index];
            }
        }
        found
    }

    /// Finds the nodes that matter to physics. A scene with none is warned of.
    fn find_physical(&mut self) {
        let mut is_joined = vec![false; self.physics.len()];
        for &index in self.order {
            let ends = self.physics[index].joint.iter().flat_map(|joint| [index, joint.connected_node]);
            ends.filter(|&end| end < self.physics.len()).for_each(|end| is_joined[end] = true);
        }
        self.is_physical = self.at_or_below(|index| self.physics[index].is_physical() || is_joined[index]);
        for &index in self.order.iter().rev() {
            let (physics, children) = (&self.physics[index], self.document.tree.children(index));
            self.shapes_body_above[index] = physics.motion.is_none()
                && (physics.has_geometry() || children.iter().any(|&child| self.shapes_body_above[child]));
        }

        if self.order.iter().any(|&index| self.physics[index].is_physical()) {
            return;
        }
        if self.makes_solid {
            return self.warn("nodes", "none in the scene draws a triangle, so there is nothing to make solid");
        }
        let advice =
            "to make them solid as they are drawn, use `--solid scenery` or `--solid props` (`Importer::solid`)";
        self.warn(
            "nodes",
            format_args!("none in the scene has {RIGID_BODIES}, and meshes alone do not collide; {advice}"),
        );
    }

    fn add_parts(&mut self) -> Result<()> {
        let tree = &self.document.tree;
        let roots = self.order.iter().rev().filter(|&&index| tree.parent(index).is_none());
        let mut pending: Vec<_> = roots.map(|&index| Visit { index, parent: None, instance: None }).collect();
        while let Some(visit) = pending.pop() {
            let Visit { index, instance, .. } = visit;
            let place = self.add_part(&visit);
            let physics = &self.physics[index];
            let (has_motion, is_instance) = (physics.motion.is_some(), instance.is_some());
            let has_physics =
                has_motion || (physics.has_geometry() && self.inherited[place].body != BodyCopy::Original);

            let instances = if has_physics && !is_instance { self.document.instances(index)? } else { None };
            if has_motion {
                self.inherited[place].body = match (is_instance, &instances) {
                    (true, _) => BodyCopy::Repeat,
                    (false, Some(_)) => BodyCopy::Original,
                    (false, None) => BodyCopy::Single,
                };
            }
            // An instance with a scale of zero is not drawn, which is how one is left out.
            if instance.is_some_and(|(_, local)| local.scale == DVec3::ZERO) {
                continue;
            }
            if has_physics && instances.is_none() {
                self.add_physics(place)?;
            }

            let instances = instances.unwrap_or_default();
            // Each instance has a copy of the name, which counts as a node for every kilobyte.
            let weight = 1 + self.document.core.nodes[index].name.as_ref().map_or(0, |name| name.len() as u64 / 1024);
            let is_repeat = self.inherited[place].body == BodyCopy::Repeat;
            self.document
                .instance_nodes
                .spend(weight * (instances.len() as u64 + u64::from(is_repeat && !is_instance)))?;
            let parent = Some(place);
            pending.extend(instances.into_iter().enumerate().rev().map(|found| Visit {
                index,
                parent,
                instance: Some(found),
            }));
            if is_instance && !has_motion {
                continue;
            }
            self.document.visits.spend(if is_repeat { tree.children(index).len() as u64 } else { 0 })?;
            let children =
                tree.children(index).iter().rev().filter(|&&child| !is_repeat || self.shapes_body_above[child]);
            pending.extend(children.map(|&index| Visit { index, parent, instance: None }));
        }
        Ok(())
    }

    /// Adds a part with its name and its transform.
    fn add_part(&mut self, &Visit { index, parent, instance }: &Visit) -> usize {
        let (place, physics) = (self.template.parts.len(), &self.physics[index]);
        let above = parent.map_or(Inherited::ROOT, |parent| self.inherited[parent]);
        let local = instance.map_or(*self.document.tree.local(index), |(_, local)| local);
        let (scale, full_scale) = (local.scale.as_vec3(), self.full_scales[index].filter(|_| instance.is_none()));
        // A floor may be drawn with a scale of zero across it.
        let is_flattened =
            self.makes_solid && self.is_physical[index] && scale != Vec3::ZERO && scale.cmpeq(Vec3::ZERO).any();
        let local = match full_scale.or(is_flattened.then(|| scaling::full_scale(scale.abs()))) {
            Some(full) => local.with_scale(scaling::thickened(scale, full).as_dvec3()),
            None => local,
        };
        let inherited = Inherited {
            orientation: above.orientation.child(local.rotation, local.scale),
            linear: above.linear * local.matrix.matrix3,
            sheared: local.sheared.then_some(index).or(above.sheared),
            is_dynamic: physics.motion.as_ref().map_or(above.is_dynamic, |motion| !motion.is_kinematic),
            is_on_object: above.is_on_object || physics.motion.is_some() || physics.collider.is_some(),
            is_scalable: above.is_scalable || full_scale.is_some(),
            body: above.body,
        };

        let name = self.document.core.nodes[index].name.clone().unwrap_or_else(|| format!("nodes[{index}]"));
        let node = Node::named(name).position_f64(local.translation).rotation(local.rotation.as_quat());
        let role = if instance.is_some() { Role::Instance } else { Role::Node };
        let number =
            instance.map(|(number, _)| number).or(parent.and_then(|parent| self.template.parts[parent].instance));
        let part = Part::new(index, role, parent, number, node.scale(local.scale.as_vec3()));
        self.push(Part { full_scale, ..part }, inherited);

        self.latest_parts[index] = place;
        match role {
            _ if above.body == BodyCopy::Repeat => {}
            Role::Instance => self.template.instances.entry(index).or_default().push(place),
            _ => self.template.own_parts[index] = Some(place),
        }
        place
    }

    fn add_physics(&mut self, place: usize) -> Result<()> {
        self.check_shear(place)?;
        let index = self.template.parts[place].index;
        if let Some(motion) = self.physics[index].motion.clone() {
            self.template.parts[place].node.rigid_body = Some(self.rigid_body(index, &motion)?);
        }
        self.add_colliders(place)
    }

    /// Adds a child that carries something for a part, and has its name.
    pub(super) fn add_attachment(&mut self, parent: usize, mut node: Node) -> usize {
        let holder = &self.template.parts[parent];
        node.name.clone_from(&holder.node.name);
        self.push(
            Part::new(holder.index, Role::Attachment, Some(parent), holder.instance, node),
            self.inherited[parent],
        )
    }

    fn push(&mut self, part: Part, inherited: Inherited) -> usize {
        let place = self.template.parts.len();
        self.template.scalable.extend(inherited.is_scalable.then_some(place));
        self.template.parts.push(part);
        self.inherited.push(inherited);
        place
    }

    pub(super) fn check_shear(&self, place: usize) -> Result<()> {
        let Some(sheared) = self.inherited[place].sheared else { return Ok(()) };
        let reason = "it has shear, which glTF forbids; apply the transform to the mesh before exporting";
        Err(Error::invalid(format_args!("nodes[{sheared}].matrix"), reason))
    }

    pub(super) fn warn(&mut self, at: impl std::fmt::Display, reason: impl std::fmt::Display) {
        let warning = Warning::new(at, reason);
        // The instances of a node follow one another, and would each give the same.
        if self.warnings.last() != Some(&warning) {
            self.warnings.push(warning);
        }
    }
}

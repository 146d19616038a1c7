//! Gives physics to the meshes that have none, as if the file had said so.

use std::ops::Range;

use drystone::Shape;
use glam::{DAffine3, DMat3, DVec3};

use super::builder::Builder;
use crate::error::Result;
use crate::limits::{self, Budget};
use crate::read::Property;
use crate::read::schema::{Collider, Geometry, Motion};

/// Two meshes count as touching across a gap of this share of the smaller one's diagonal, since models are not exact.
const TOUCHING_GAP: f64 = 0.01;

/// What the meshes that have no physics become. See [`Importer::solid`](super::Importer::solid).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Solid {
    /// Static triangle meshes. What an animation moves is kinematic, and so carries its load.
    Scenery,
    /// Dynamic bodies, which keep their hollows. A node with a mesh is one body together with all below it. So is a node
    /// without one if the meshes below it touch, as the parts of a chair do.
    Props,
}

/// A box around a mesh in the world, with room for [`TOUCHING_GAP`].
#[derive(Clone, Copy)]
struct Bounds {
    center: DVec3,
    half_size: DVec3,
    gap: f64,
}

impl Bounds {
    fn new(shape: &Shape, world: &DAffine3) -> Self {
        let (own, linear) = (shape.bounds(), world.matrix3);
        let absolute = DMat3::from_cols(linear.x_axis.abs(), linear.y_axis.abs(), linear.z_axis.abs());
        let size = absolute * own.size().as_dvec3();
        Self {
            center: world.transform_point3(own.center().as_dvec3()),
            half_size: 0.5 * size,
            gap: TOUCHING_GAP * size.length(),
        }
    }

    fn touches(&self, other: &Self) -> bool {
        let gap = ((self.center - other.center).abs() - self.half_size - other.half_size).max_element();
        gap <= self.gap && gap <= other.gap
    }
}

/// Whether each box is connected to every other by a chain of boxes that touch.
fn hang_together(boxes: &[Bounds], tests: &Budget) -> Result<bool> {
    let Some((first, rest)) = boxes.split_first() else { return Ok(false) };
    let (mut reached, mut rest) = (vec![*first], rest.to_vec());
    while let Some(next) = reached.pop().filter(|_| !rest.is_empty()) {
        tests.spend(rest.len() as u64)?;
        reached.extend(rest.extract_if(.., |other| other.touches(&next)));
    }
    Ok(rest.is_empty())
}

impl Builder<'_, '_> {
    pub(super) fn make_solid(&mut self, solid: Solid) -> Result<()> {
        let (document, count) = (self.document, self.physics.len());
        let has_own_physics = self.at_or_below(|index| self.physics[index].is_physical());
        let is_left_alone = self.left_alone();
        // The boxes of the meshes in the order of a depth-first walk, in which those at and below a node are one range.
        let (mut boxes, mut ranges) = (Vec::new(), vec![0..0; count]);
        let mut is_drawn = vec![false; count];
        for &index in self.order {
            let start = boxes.len();
            if document.core.nodes[index].mesh.is_some()
                && !is_left_alone[index]
                && !self.has_stand_in(index)
                && let Some(shape) = self.colliders.shapes.drawn(document, index)?
            {
                let geometry = Geometry { is_drawn: true, ..Geometry::default() };
                self.physics[index].collider =
                    Some(Collider { geometry, physics_material: None, collision_filter: None });
                boxes.push(Bounds::new(&shape, document.tree.world(index)));
                is_drawn[index] = true;
            }
            ranges[index] = start..boxes.len();
        }
        for &index in self.order.iter().rev() {
            document.tree.children(index).last().inspect(|&&last| ranges[index].end = ranges[last].end);
        }

        match solid {
            Solid::Scenery => self.make_platforms(&ranges, &has_own_physics),
            Solid::Props => self.make_props(&boxes, &ranges, &is_drawn, &has_own_physics)?,
        }
        Ok(())
    }

    /// For each node, whether it is not drawn, or the file has already said how it collides.
    fn left_alone(&self) -> Vec<bool> {
        let (document, tree) = (self.document, &self.document.tree);
        let mut is_scaled = vec![false; self.physics.len()];
        for (.., node, _) in self.played_channels().filter(|channel| channel.3 == Property::Scale) {
            is_scaled.get_mut(node).into_iter().for_each(|flag| *flag = true);
        }
        let mut found = vec![false; self.physics.len()];
        for physics in self.order.iter().map(|&index| &self.physics[index]) {
            let of_trigger = physics.trigger.as_ref().and_then(|trigger| trigger.geometry.as_ref());
            for geometry in physics.collider.iter().map(|collider| &collider.geometry).chain(of_trigger) {
                geometry.node.and_then(|node| found.get_mut(node)).into_iter().for_each(|flag| *flag = true);
            }
        }
        for &index in self.order {
            let is_unseen = document.is_hidden(index) || (tree.local(index).scale == DVec3::ZERO && !is_scaled[index]);
            found[index] |= is_unseen
                || self.physics[index].is_physical()
                || tree.parent(index).is_some_and(|parent| found[parent]);
        }
        found
    }

    /// Whether a child that draws nothing holds a node's collider, which is how a file offsets a shape.
    fn has_stand_in(&self, index: usize) -> bool {
        let document = self.document;
        document.tree.children(index).iter().any(|&child| {
            let physics = &document.physics.nodes[child];
            physics.collider.is_some() && physics.motion.is_none() && document.core.nodes[child].mesh.is_none()
        })
    }

    /// Makes each node kinematic that an animation moves together with some meshes.
    fn make_platforms(&mut self, ranges: &[Range<usize>], has_own_physics: &[bool]) {
        for (.., node, _) in self.played_channels().filter(|channel| channel.3.is_pose()) {
            // An instanced body would repeat the meshes below it, which are drawn only once.
            if ranges.get(node).is_some_and(|range| !range.is_empty())
                && !has_own_physics[node]
                && !self.document.is_instanced(node)
            {
                self.physics[node].motion = Some(Motion { is_kinematic: true, ..Motion::default() });
            }
        }
    }

    fn make_props(
        &mut self,
        boxes: &[Bounds],
        ranges: &[Range<usize>],
        is_drawn: &[bool],
        has_own_physics: &[bool],
    ) -> Result<()> {
        let (document, tests) = (self.document, Budget::new(limits::BOX_TESTS));
        let has_instances = self.at_or_below(|index| is_drawn[index] && document.is_instanced(index));
        // Whether the meshes below each node are part of a prop at or above it, and whether they were found not to touch.
        let (mut takes_children, mut is_scattered) = (vec![false; is_drawn.len()], vec![false; is_drawn.len()]);
        for &index in self.order {
            let parent = document.tree.parent(index);
            if parent.is_some_and(|parent| takes_children[parent]) {
                takes_children[index] = true;
                continue;
            }
            if !is_drawn[index] {
                if has_instances[index] || has_own_physics[index] {
                    continue;
                }
                is_scattered[index] = parent
                    .is_some_and(|parent| is_scattered[parent] && ranges[parent] == ranges[index])
                    || !hang_together(&boxes[ranges[index].clone()], &tests)?;
            }
            if !is_scattered[index] {
                self.physics[index].motion = Some(Motion::default());
                // Instancing repeats only a node's own mesh, so the meshes below it are props of their own.
                takes_children[index] = !(is_drawn[index] && document.is_instanced(index));
            }
        }
        Ok(())
    }
}

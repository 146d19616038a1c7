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

/// The least width and depth of the ground, in metres. The base of a lamp or a chessboard is smaller, and a room is not.
const LEAST_GROUND_WIDTH: f64 = 3.0;
/// The greatest height of the ground, as a share of its narrower side.
const GROUND_FLATNESS: f64 = 0.2;
/// Two scales count as equal within this share, which is far above the rounding of a file's numbers.
const EQUAL_SCALES: f64 = 1e-4;

/// What the meshes that have no physics become. See [`Importer::solid`](super::Importer::solid).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Solid {
    /// Static triangle meshes. What an animation moves is kinematic, and so carries its load.
    Scenery,
    /// Dynamic bodies, which keep their hollows. A node with a mesh is one body together with all below it. So is a node
    /// without one if the meshes below it touch, as the parts of a chair do, and are not all copies of one. In a file with no
    /// physics, a wide, flat mesh that others stand on is the ground, and stays static.
    Props,
}

/// A box around a mesh in the world, with room for [`TOUCHING_GAP`].
#[derive(Clone, Copy)]
struct Bounds {
    center: DVec3,
    half_size: DVec3,
    gap: f64,
    /// The node that draws the mesh, the address of its shape, and its scale, which is negative if it mirrors.
    node: usize,
    shape: usize,
    scale: DVec3,
}

impl Bounds {
    fn new(node: usize, shape: &Shape, world: &DAffine3) -> Self {
        let (own, linear) = (shape.bounds(), world.matrix3);
        let absolute = DMat3::from_cols(linear.x_axis.abs(), linear.y_axis.abs(), linear.z_axis.abs());
        let size = absolute * own.size().as_dvec3();
        Self {
            center: world.transform_point3(own.center().as_dvec3()),
            half_size: 0.5 * size,
            gap: TOUCHING_GAP * size.length(),
            node,
            shape: shape.address(),
            scale: DVec3::new(linear.x_axis.length(), linear.y_axis.length(), linear.z_axis.length())
                * linear.determinant().signum(),
        }
    }

    fn touches(&self, other: &Self) -> bool {
        let gap = ((self.center - other.center).abs() - self.half_size - other.half_size).max_element();
        gap <= self.gap && gap <= other.gap
    }

    fn is_copy_of(&self, other: &Self) -> bool {
        self.shape == other.shape && (self.scale - other.scale).abs().cmple(EQUAL_SCALES * self.scale.abs()).all()
    }

    fn is_wide_and_flat(&self) -> bool {
        let size = 2.0 * self.half_size;
        [size.x, size.z].iter().all(|&side| side >= LEAST_GROUND_WIDTH && size.y <= GROUND_FLATNESS * side)
    }
}

/// The node of the widest flat mesh, if others are above it and none is beneath it, as the legs of a table would be.
fn find_ground(boxes: &[Bounds], can_be: impl Fn(usize) -> bool) -> Option<usize> {
    let area = |bounds: &Bounds| bounds.half_size.x * bounds.half_size.z;
    let flat = boxes.iter().filter(|bounds| bounds.is_wide_and_flat() && can_be(bounds.node));
    // Of equal storeys, the lowest wins.
    let ground =
        flat.max_by(|one, other| area(one).total_cmp(&area(other)).then(other.center.y.total_cmp(&one.center.y)))?;
    let offsets = boxes.iter().filter(|other| other.node != ground.node).map(|other| other.center - ground.center);
    let within = offsets.filter(|offset| offset.x.abs() <= ground.half_size.x && offset.z.abs() <= ground.half_size.z);
    let lowest = within.map(|offset| offset.y).min_by(f64::total_cmp)?;
    (lowest >= -ground.half_size.y - ground.gap).then_some(ground.node)
}

/// Whether some meshes are the parts of one thing. Copies of one mesh are a pile of things.
fn is_one_thing(boxes: &[Bounds], tests: &Budget) -> Result<bool> {
    tests.spend(boxes.len() as u64)?;
    let is_pile = boxes.len() > 1 && boxes.iter().all(|other| other.is_copy_of(&boxes[0]));
    Ok(!is_pile && hang_together(boxes, tests)?)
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
                boxes.push(Bounds::new(index, &shape, document.tree.world(index)));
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
        // A file that has physics can say for itself what is static.
        let ground =
            find_ground(boxes, |node| !document.is_instanced(node)).filter(|_| !has_own_physics.contains(&true));
        let holds_ground = self.at_or_below(|index| Some(index) == ground);
        if let Some(ground) = ground {
            self.warn(
                format_args!("nodes[{ground}]"),
                "it is wide and flat with other meshes above it, so it is taken for the ground and stays static",
            );
        }
        // Whether the meshes below each node are part of a prop at or above it, and whether they were found not to touch.
        let (mut takes_children, mut is_scattered) = (vec![false; is_drawn.len()], vec![false; is_drawn.len()]);
        for &index in self.order.iter().filter(|&&index| !holds_ground[index]) {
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
                    || !is_one_thing(&boxes[ranges[index].clone()], &tests)?;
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

//! A BVH of the nodes' surfaces in the world, and one of each node's instances in that node's space.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use drystone_geom::{Bvh, Transform};
use glam::{DMat4, Mat3, Mat4, Vec3};

use super::surfaces::{Surface, Surfaces};
use crate::scene::frame::Frame;
use crate::scene::tree::Tree;
use crate::scene::{Node, NodeId};
use crate::systems::instances::is_hidden;
use crate::{Aabb, Geometry};

/// A BVH is built afresh when more than one in this many of its items change, which is quicker than moving each.
const REBUILD_SHARE: usize = 4;

/// The index, which the first pick makes. A scene that is never picked pays nothing for it.
#[derive(Default)]
pub(in crate::scene) struct Picker(Mutex<Tracked>);

#[derive(Clone, Default)]
struct Tracked {
    /// Shared with the picks that are under way, and with clones of the scene.
    index: Arc<Index>,
    /// The indices of the nodes that have come, gone or changed since the last pick. `None` stands for all.
    changed: Option<BTreeSet<usize>>,
}

#[derive(Clone, Default)]
pub(super) struct Index {
    /// By the node's index.
    pub(super) entries: Vec<Option<Entry>>,
    /// A node's geometry has twice the node's index as its id here, and its collider the next id.
    pub(super) bvh: Bvh,
    surfaces: Surfaces,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) id: NodeId,
    world: Frame,
    /// It or an ancestor is not visible.
    pub(super) is_hidden: bool,
    /// Whether the nearest rigid body at or above it makes its colliders sensors.
    pub(super) in_sensor_body: bool,
    pub(super) geometry: Option<Arc<Surface>>,
    pub(super) instances: Option<Arc<InstanceIndex>>,
    pub(super) collider: Option<Arc<Surface>>,
}

#[derive(Clone, Default)]
pub(super) struct InstanceIndex {
    /// A copy, since sharing the node's would make each step copy them all before it wrote one.
    matrices: Vec<Mat4>,
    /// Of the geometry.
    bounds: Option<Aabb>,
    pub(super) bvh: Bvh,
}

impl Clone for Picker {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()))
    }
}

impl Picker {
    /// Notes that a node, and so all below it, may have changed.
    pub(in crate::scene) fn touch(&mut self, id: NodeId) {
        if let Some(changed) = self.changed() {
            changed.insert(id.index());
        }
    }

    pub(in crate::scene) fn touch_all(&mut self) {
        *self.changed() = None;
    }

    fn changed(&mut self) -> &mut Option<BTreeSet<usize>> {
        &mut self.0.get_mut().unwrap_or_else(PoisonError::into_inner).changed
    }

    /// The index, brought up to date. The lock is not held while a ray is cast, so that threads pick side by side.
    pub(super) fn index(&self, tree: &Tree) -> Arc<Index> {
        let mut tracked = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let changed = tracked.changed.take().unwrap_or_else(|| {
            (0..tracked.index.entries.len()).chain(tree.children(None).map(NodeId::index)).collect()
        });
        if !changed.is_empty() {
            Arc::make_mut(&mut tracked.index).update(tree, &changed);
        }
        tracked.changed = Some(BTreeSet::new());
        tracked.index.clone()
    }
}

impl Index {
    fn update(&mut self, tree: &Tree, changed: &BTreeSet<usize>) {
        // The entries that are replaced live to the end, so that their surfaces can be found and used again.
        let (mut boxes, mut replaced) = (Vec::new(), Vec::new());
        let mut set = |entries: &mut Vec<Option<Entry>>, index: usize, entry: Option<Entry>, bounds: [Aabb; 2]| {
            if entries.len() <= index {
                entries.resize(index + 1, None);
            }
            replaced.extend(std::mem::replace(&mut entries[index], entry).map(|old| (old.geometry, old.collider)));
            boxes.extend((2 * index as u32..).zip(bounds));
        };
        for &index in changed {
            let Some(top) = tree.id_at(index) else {
                set(&mut self.entries, index, None, [Aabb::EMPTY; 2]);
                continue;
            };
            if !tree.ancestors(top).skip(1).any(|above| changed.contains(&above.index())) {
                for id in tree.subtree(top) {
                    let entry = self.entry(tree, id);
                    let bounds = entry.bounds(&tree[id].node);
                    set(&mut self.entries, id.index(), Some(entry), bounds);
                }
            }
        }
        update_boxes(&mut self.bvh, boxes);
    }

    /// The entry for a node whose parent's entry is up to date.
    fn entry(&mut self, tree: &Tree, id: NodeId) -> Entry {
        let node = &*tree[id].node;
        let geometry = node.geometry.as_ref().map(|geometry| self.surfaces.of_geometry(geometry));
        let collider = match (&node.character, &node.collider) {
            (Some(character), _) => self.surfaces.of_shape(&(&character.shape).into()),
            (_, Some(collider)) => match &collider.shape {
                Some(shape) => self.surfaces.of_shape(shape),
                None => (!collider.mutable).then(|| self.surfaces.of_geometry(&Geometry::cuboid([1.0; 3]))),
            },
            _ => None,
        };
        let instances = node.instances.as_ref().zip(geometry.as_ref()).map(|(instances, geometry)| {
            let old = self.entries.get_mut(id.index()).and_then(|old| old.as_mut()?.instances.take());
            let mut index = old.unwrap_or_default();
            if index.bounds != Some(geometry.bounds) || index.matrices != instances.matrices() {
                Arc::make_mut(&mut index).update(instances.matrices(), geometry.bounds);
            }
            index
        });
        let parent = tree[id].place.parent.and_then(|parent| self.entries[parent.index()].as_ref());
        let own_body = node.rigid_body.as_ref().map(|body| body.sensor);
        Entry {
            id,
            world: parent.map_or(Frame::IDENTITY, |parent| parent.world).child(node),
            is_hidden: !node.visible || parent.is_some_and(|parent| parent.is_hidden),
            in_sensor_body: own_body.unwrap_or(parent.is_some_and(|parent| parent.in_sensor_body)),
            geometry,
            instances,
            collider,
        }
    }
}

impl Entry {
    /// Takes the node's geometry into the world.
    pub(super) fn matrix(&self) -> DMat4 {
        self.world.matrix()
    }

    /// Takes the shape of the node's collider or character into the world.
    pub(super) fn collider_matrix(&self, node: &Node) -> DMat4 {
        let offset = node.character.as_ref().map(|character| DMat4::from_translation(character.position));
        self.matrix() * offset.unwrap_or(DMat4::IDENTITY)
    }

    /// The boxes in the world around its geometry and around its collider.
    fn bounds(&self, node: &Node) -> [Aabb; 2] {
        let instances = self.instances.as_ref().map(|instances| instances.bvh.bounds());
        let drawn = instances.or(self.geometry.as_ref().map(|surface| surface.bounds));
        [
            drawn.map_or(Aabb::EMPTY, |bounds| bounds_under(bounds, &self.matrix())),
            self.collider.as_ref().map_or(Aabb::EMPTY, |shape| bounds_under(shape.bounds, &self.collider_matrix(node))),
        ]
    }
}

impl InstanceIndex {
    fn update(&mut self, matrices: &[Mat4], bounds: Aabb) {
        let is_same_geometry = self.bounds.replace(bounds) == Some(bounds);
        let is_changed = |&index: &usize| !is_same_geometry || self.matrices.get(index) != matrices.get(index);
        let bounds_of = |index: usize| {
            let shown = matrices.get(index).filter(|matrix| matrix.is_finite() && !is_hidden(&matrix.to_cols_array()));
            (index as u32, shown.map_or(Aabb::EMPTY, |matrix| bounds_under(bounds, &matrix.as_dmat4())))
        };
        let boxes = (0..matrices.len().max(self.matrices.len())).filter(is_changed).map(bounds_of).collect();
        update_boxes(&mut self.bvh, boxes);
        matrices.clone_into(&mut self.matrices);
    }
}

/// Gives items their boxes. An empty box takes its item out.
fn update_boxes(bvh: &mut Bvh, boxes: Vec<(u32, Aabb)>) {
    if boxes.len() * REBUILD_SHARE <= bvh.len() {
        for (id, bounds) in boxes {
            if bounds.is_empty() { _ = bvh.remove(id) } else { bvh.insert(id, bounds) }
        }
        return;
    }
    boxes.iter().for_each(|&(id, _)| _ = bvh.remove(id));
    *bvh = Bvh::new(bvh.iter().chain(boxes.into_iter().filter(|(_, bounds)| !bounds.is_empty())));
}

/// A box around a box under a matrix. What is endless, as a plane is, or too large for single precision, is everywhere.
fn bounds_under(bounds: Aabb, matrix: &DMat4) -> Aabb {
    if bounds.is_empty() {
        return Aabb::EMPTY;
    }
    let linear = bounds.transformed(&Transform { basis: Mat3::from_mat4(matrix.as_mat4()), origin: Vec3::ZERO });
    match linear.size().is_finite() {
        true => linear.translated_f64(matrix.w_axis.truncate()),
        false => Aabb::new(Vec3::NEG_INFINITY, Vec3::INFINITY),
    }
}

//! Following a ray through the index.

use drystone_geom::math::Bounded;
use drystone_geom::{Bvh, Ray};
use drystone_shapes::query;
use glam::{DMat3, DMat4, DVec3, Vec3};

use super::index::Entry;
use super::surfaces::Surface;
use super::{Pick, PickFilter, PickSurfaces};
use crate::scene::tree::Tree;
use crate::scene::{Graph, NodeId, RigidBodyKind};

/// A ray in the world, with a direction of unit length.
#[derive(Clone, Copy)]
struct WorldRay {
    origin: DVec3,
    direction: DVec3,
}

/// The same ray in another space.
struct LocalRay {
    origin: DVec3,
    /// Unit length.
    direction: DVec3,
    /// The length here of a metre along the ray.
    per_metre: f64,
    /// Takes a direction from the world into this space.
    from_world: DMat3,
}

/// Visits what a ray, given by its origin, direction and reach, meets. `visit` gives a reach from then on.
pub(super) fn cast(
    graph: &Graph,
    (origin, direction, reach): (DVec3, Vec3, f32),
    filter: &PickFilter,
    visit: &mut dyn FnMut(Pick) -> f32,
) {
    let Some(unit) = Ray::new(origin.as_vec3(), direction, reach).map(|ray| ray.direction) else { return };
    let (tree, ray) = (&graph.tree, WorldRay { origin, direction: unit.as_dvec3() });
    let index = graph.picker.index(tree);
    let mut offer = |pick: Option<Pick>, reach: f32| match pick.filter(|pick| pick.distance <= reach) {
        Some(pick) => visit(pick).at_most(reach),
        None => reach,
    };
    ray.through(&index.bvh, &DMat4::IDENTITY, reach, |item, reach| {
        let (entry, is_collider) = (index.entries[item as usize / 2].as_ref(), item % 2 == 1);
        let Some(entry) = entry.filter(|entry| sees(filter, tree, entry, is_collider)) else { return reach };
        let node = &tree[entry.id].node;
        let surface = if is_collider { &entry.collider } else { &entry.geometry };
        let meet = |matrix: DMat4, instance| {
            let pick = ray.meet(entry, surface.as_deref()?, &matrix, filter.back_faces)?;
            Some(Pick { instance, sub_shape: pick.sub_shape.filter(|_| is_collider), ..pick })
        };
        match entry.instances.as_ref().zip(node.instances.as_ref()) {
            _ if is_collider => offer(meet(entry.collider_matrix(node), None), reach),
            None => offer(meet(entry.matrix(), None), reach),
            Some((indexed, instances)) => {
                let matrix = entry.matrix();
                ray.through(&indexed.bvh, &matrix, reach, |instance, reach| {
                    let own = instances.matrices()[instance as usize].as_dmat4();
                    offer(meet(matrix * own, Some(instance as usize)), reach)
                })
            }
        }
    });
}

fn sees(filter: &PickFilter, tree: &Tree, entry: &Entry, is_collider: bool) -> bool {
    let is_wanted = || match filter.surfaces {
        PickSurfaces::Auto => !is_collider || !stands_for_geometry(tree, entry.id),
        PickSurfaces::Geometry => !is_collider,
        PickSurfaces::Colliders => is_collider,
        PickSurfaces::All => true,
    };
    let collider = tree[entry.id].node.collider.as_ref().filter(|_| is_collider);
    let is_sensor = collider.is_some_and(|collider| collider.sensor.unwrap_or(entry.in_sensor_body));
    (filter.hidden || !entry.is_hidden) && (filter.sensors || !is_sensor) && is_wanted() && filter.accepts(entry.id)
}

/// Whether there is geometry at or below a collider's node, other than that of the bodies and characters below it.
fn stands_for_geometry(tree: &Tree, top: NodeId) -> bool {
    let is_apart = |id: NodeId| {
        let node = &tree[id].node;
        node.character.is_some() || node.rigid_body.as_ref().is_some_and(|body| body.kind != RigidBodyKind::None)
    };
    let mut pending = vec![top];
    while let Some(id) = pending.pop() {
        if tree[id].node.geometry.is_some() {
            return true;
        }
        pending.extend(tree.children(Some(id)).filter(|&child| !is_apart(child)));
    }
    false
}

impl WorldRay {
    /// The ray in the space that a matrix takes into the world, unless that matrix is flat.
    fn local(&self, matrix: &DMat4) -> Option<LocalRay> {
        let from_world = Some(DMat3::from_mat4(*matrix)).filter(|linear| linear.determinant() != 0.0)?.inverse();
        let (direction, per_metre) = (from_world * self.direction).normalize_and_length();
        let origin = from_world * (self.origin - matrix.w_axis.truncate());
        (per_metre > 0.0).then_some(LocalRay { origin, direction, per_metre, from_world })
    }

    /// Visits the items of a BVH whose boxes it meets, as [`Bvh::cast`] does but with each reach in metres. `matrix`
    /// takes the boxes into the world.
    fn through(&self, bvh: &Bvh, matrix: &DMat4, mut reach: f32, mut visit: impl FnMut(u32, f32) -> f32) -> f32 {
        let Some(local) = self.local(matrix) else { return reach };
        let in_local = |reach: f32| ((f64::from(reach) * local.per_metre) as f32).next_up();
        if let Some(ray) = Ray::new(local.origin.as_vec3(), local.direction.as_vec3(), in_local(reach)) {
            // The ray is made as thick as the rounding of its origin.
            bvh.cast(&ray, ray.origin.abs() * f32::EPSILON, |item, _| {
                reach = visit(item, reach);
                in_local(reach)
            });
        }
        reach
    }

    /// Where it first meets a surface from outside. `matrix` takes that surface into the world.
    fn meet(&self, entry: &Entry, surface: &Surface, matrix: &DMat4, back_faces: bool) -> Option<Pick> {
        let (local, shape) = (self.local(matrix)?, surface.shape(back_faces)?);
        // The test is in single precision, so the ray first goes most of the way to a distant surface in double precision.
        let (center, diameter) = (surface.bounds.center().as_dvec3(), surface.bounds.size().as_dvec3().length());
        let ahead = (center - local.origin).dot(local.direction) - diameter;
        let skipped = if ahead > 0.0 { ahead } else { 0.0 };
        let ray =
            Ray::new((local.origin + skipped * local.direction).as_vec3(), local.direction.as_vec3(), f32::INFINITY)?;
        let hit = query::cast_ray(shape, &ray).filter(|hit| !hit.inside)?;
        let distance = (skipped + f64::from(hit.distance)) / local.per_metre;
        let point = self.origin + distance * self.direction;
        Some(Pick {
            node: entry.id,
            instance: None,
            triangle: hit.triangle,
            sub_shape: Some(shape.sub_shape_of(hit.part).unwrap_or_default()),
            distance: distance as f32,
            point: point.as_vec3(),
            point_f64: point,
            // A normal goes into the world by the inverse transpose.
            normal: (local.from_world.transpose() * hit.normal.as_dvec3()).normalize().as_vec3(),
        })
    }
}

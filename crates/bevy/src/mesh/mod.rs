//! Colliders from meshes and whole scenes.

use std::collections::{HashMap, HashSet};

use bevy_app::{App, Last};
use bevy_asset::{AssetEvent, AssetEventSystems, AssetId, Assets};
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use bevy_mesh::{Mesh, Mesh3d};
use bevy_transform::components::Transform;

use crate::placement::{descend, lineage};
use crate::{Collider, PhysicsWorld, Wheel};

mod triangles;

/// Gives a [`Collider`] to every `Mesh3d` on this entity or below it, as it appears and its mesh loads. So on the root
/// of a scene, it makes the scene solid as it is drawn.
///
/// The nearest one above a mesh counts, and a mesh that has a `Collider` of yours keeps it. A body with this component
/// waits where it is until it has a collider.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[component(summary_tick)]
#[require(Transform)]
#[non_exhaustive]
pub enum MeshCollider {
    /// The mesh's triangles. On a dynamic body, their convex hull stands in for them.
    #[default]
    Triangles,
    /// The convex hull.
    Hull,
    /// Several hulls, which keep a dynamic body's hollows. It is the slowest to build.
    Decomposed,
    /// The bounding box, along the entity's axes.
    Box,
    /// No collider, for decoration within a solid scene.
    Skip,
}

/// The collider that the plugin gave an entity. If the entity has another now, that is the user's.
#[derive(Component, Clone)]
struct Generated(Collider);

#[derive(Resource, Default)]
struct Meshes {
    /// The entities to look at again with their descendants.
    changed: EntityHashSet,
    /// Those whose meshes have not loaded.
    waiting: EntityHashSet,
    /// A collider outlasts its mesh's data, which Bevy may hand over to the renderer.
    made: HashMap<AssetId<Mesh>, HashMap<MeshCollider, Option<Collider>>>,
    events: MessageCursor<AssetEvent<Mesh>>,
}

pub(crate) fn add_systems(app: &mut App) {
    let note = |removal: On<Remove<(MeshCollider, Mesh3d, ChildOf, Collider, Wheel)>>,
                meshes: Option<ResMut<Meshes>>| {
        if let Some(mut meshes) = meshes {
            meshes.changed.insert(removal.entity);
        }
    };
    app.init_resource::<Meshes>()
        .add_observer(note)
        // A mesh that only the renderer keeps is there for one frame, which may have no tick.
        .add_systems(Last, update.after(AssetEventSystems));
}

pub(crate) fn update(world: &mut World) {
    if world.contains_resource::<Assets<Mesh>>() {
        // It fails only if the app has removed the plugin's resources.
        let _ = world.run_system_cached(find_changes);
        world.try_resource_scope(|world, mut meshes: Mut<Meshes>| meshes.refresh(world));
    } else if let Some(mut meshes) = world.get_resource_mut::<Meshes>() {
        meshes.changed.clear();
    }
}

fn find_changes(
    mut meshes: ResMut<Meshes>,
    events: Option<Res<Messages<AssetEvent<Mesh>>>>,
    rules: Query<(), (With<MeshCollider>, Allow<Disabled>)>,
    changed: Query<
        Entity,
        (
            Or<(Changed<Mesh3d>, Changed<ChildOf>, Changed<MeshCollider>, Added<Wheel>)>,
            Or<(With<Mesh3d>, With<Children>)>,
            Allow<Disabled>,
        ),
    >,
    drawn: Query<(Entity, &Mesh3d), Allow<Disabled>>,
) {
    let meshes = &mut *meshes;
    let mut outdated = HashSet::new();
    for event in events.as_deref().map(|events| meshes.events.read(events)).into_iter().flatten() {
        if let AssetEvent::Modified { id } | AssetEvent::Unused { id } | AssetEvent::Removed { id } = *event {
            meshes.made.remove(&id);
            outdated.insert(id);
        }
    }
    if rules.is_empty() {
        return;
    }
    meshes.changed.extend(&changed);
    if !outdated.is_empty() {
        meshes.changed.extend(drawn.iter().filter(|(_, mesh)| outdated.contains(&mesh.id())).map(|(entity, _)| entity));
    }
}

pub(crate) fn is_generated(world: &World, entity: Entity) -> bool {
    world.get::<Generated>(entity).is_some()
}

impl Meshes {
    fn refresh(&mut self, world: &mut World) {
        let mut entities = std::mem::take(&mut self.waiting);
        let mut seen = EntityHashSet::new();
        descend(world, self.changed.drain(), |entity| seen.insert(entity));
        entities.extend(seen);
        for entity in entities {
            let Ok(found) = world.get_entity(entity) else { continue };
            let (now, generated) = (found.get::<Collider>(), found.get::<Generated>());
            if now.is_some_and(|now| !generated.is_some_and(|generated| generated.0.is(now))) {
                continue;
            }
            let (now, source) = (now.cloned(), found.get::<Mesh3d>().map(|mesh| mesh.id()).zip(rule(world, entity)));
            // A mesh that is missing or bad leaves the old collider in place.
            match (source.map_or(Some(None), |(mesh, rule)| self.collider(world, entity, mesh, rule)), now) {
                (Some(Some(wanted)), now) if !now.as_ref().is_some_and(|now| now.is(&wanted)) => {
                    world.entity_mut(entity).insert((Generated(wanted.clone()), wanted));
                }
                (Some(None), Some(_)) => {
                    world.entity_mut(entity).remove::<(Collider, Generated)>();
                }
                _ => {}
            }
        }
    }

    /// The collider of a mesh, or its lack of one, if the mesh can be read.
    fn collider(
        &mut self,
        world: &mut World,
        entity: Entity,
        id: AssetId<Mesh>,
        rule: MeshCollider,
    ) -> Option<Option<Collider>> {
        if let Some(known) = self.made.get(&id).and_then(|made| made.get(&rule)) {
            return Some(known.clone());
        }
        let Some(mesh) = world.get_resource::<Assets<Mesh>>()?.get(id) else {
            self.waiting.insert(entity);
            return None;
        };
        let made = triangles::collider(mesh, rule);
        let collider = world.get_resource_mut::<PhysicsWorld>()?.errors.check::<MeshCollider, _>(entity, made)?;
        self.made.entry(id).or_default().insert(rule, collider.clone());
        Some(collider)
    }
}

/// The rule for an entity's mesh, if it is to have a collider.
fn rule(world: &World, entity: Entity) -> Option<MeshCollider> {
    let nearest = lineage(world, entity).find_map(|entity| {
        world.get::<Wheel>(entity).map(|_| MeshCollider::Skip).or(world.get::<MeshCollider>(entity).copied())
    });
    nearest.filter(|&rule| rule != MeshCollider::Skip)
}

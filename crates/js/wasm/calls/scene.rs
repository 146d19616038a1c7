//! The scene behind `drystone/three`. JavaScript mirrors objects as nodes, and the scene decides what is solid and how.

use std::sync::Arc;

use drystone::glam::{DVec3, Mat4, Quat, Vec3};
use drystone::scene::{Collider, Collision, Instances, Node, NodeId, RigidBody, RigidBodyKind, SceneSettings};
use drystone::{BodyDesc, BodyKind, CharacterDesc, Geometry, InstanceCollider, MeshData, MeshRule, Scene, ShapeType};

use super::{ragdoll, vehicle};
use crate::failure::Result;
use crate::json;
use crate::output::{List, write_as};
use crate::resources::{self, Resource};

calls! {
    Free {
        "new Physics" => |_, settings: String, has_restitution: bool| new_scene(&settings, has_restitution)?;
    }
    Scene {
        "Physics.snapshot" => |scene| scene.clone();
        "Physics.snapshotInto" => |scene, id: usize| drop(resources::replace(id, Resource::Scene(Box::new(scene.clone()))));
        "Physics.restore" => |scene, saved: Box<Scene>| *scene = *saved;

        "Node.add" => |scene, parent: Option<NodeId>, node: Node, is_solid: bool, source: Option<Source>| {
            let mut node = if is_solid { node } else { node.rigid_body(RigidBody::none()) };
            if let Some(source) = source {
                source.fill(scene, &mut node)?;
            }
            match parent {
                Some(parent) => scene.add_child(parent, node)?,
                None => scene.add(node)?,
            }
        };
        "Node.remove" => |scene, node: NodeId| scene.remove(node)?;
        "Node.exists" => |scene, node: NodeId| scene.node(node).is_ok();
        "Node.makeSolid" => |scene, node: NodeId| scene.edit(node, |node| node.rigid_body = None)?;
        "Node.strip" => |scene, node: NodeId, kept: Vec<usize>| strip(scene, node, &kept)?;
        "Node.place" => |scene, id: NodeId, parent: Option<Option<NodeId>>, new: Node, teleports: bool, has_moved: bool| {
            let is_character = scene.node(id)?.character.is_some();
            if let Some(parent) = parent {
                scene.set_parent(id, parent)?;
            }
            scene.edit(id, |node| (node.position, node.rotation, node.scale) = (new.position, new.rotation, new.scale))?;
            // A character's rotation is the user's to set, and a teleport would stop it.
            if teleports && (has_moved || !is_character) {
                teleport_to_node(scene, id)?;
            }
        };
        "Node.transform" => |scene, id: NodeId| (pose_of(scene, id), scene.node(id)?.scale);
        "Node.takeType" => |scene, id: NodeId| {
            let kind = scene.body(id)?.map_or(BodyKind::Static, |body| body.kind());
            scene.edit(id, |node| node.rigid_body.iter_mut().for_each(|body| body.kind = rigid_kind(kind)))?
        };

        "Node.setBody" => |scene, id: NodeId, desc: String, fit: Option<ShapeType>, vehicle: Option<String>, parts: Option<NodeId>| {
            let desc = json::body(&desc)?;
            desc.validate()?;
            let mut body = rigid_body(&desc);
            body.shape_type = fit;
            let vehicle = vehicle.map(|text| vehicle::read(&text).map_err(|failure| failure.within("vehicle")));
            let vehicle = vehicle.transpose()?.map(Box::new);
            let collider = desc.shape.map(Collider::new);
            scene.edit(id, |node| {
                (node.name, node.rigid_body, node.collider, node.vehicle) = (desc.name, Some(body), collider, vehicle);
            })?;
            if let Some(parts) = parts {
                scene.edit(parts, |node| node.rigid_body = None)?;
            }
            scene.body_of(id)?
        };
        "Node.setCharacter" => |scene, id: NodeId, desc: CharacterDesc| {
            scene.edit(id, |node| node.character = Some(desc))?;
            scene.body_of(id)?
        };
        "Node.setRagdoll" => |scene, id: NodeId, desc: String| {
            let desc = ragdoll::read(&desc)?;
            scene.edit(id, |node| node.ragdoll = Some(Box::new(desc)))?;
            scene.ragdoll_of(id)?
        };
        "Node.follow" => |scene, id: NodeId, wheel: Option<u32>, bone: Option<u32>| {
            scene.edit(id, |node| (node.wheel, node.bone) = (wheel, bone))?
        };
        "Node.setInstances" => |scene, id: NodeId, desc: String, fit: Option<ShapeType>, source: Source, matrices: Vec<Mat4>| {
            let (desc, mut drawn) = (json::body(&desc)?, Node::new());
            desc.validate()?;
            source.fill(scene, &mut drawn)?;
            let mut instances = Instances::new::<Mat4>([]);
            *instances.matrices_mut() = matrices;
            instances.body = rigid_body(&desc);
            instances.collider = instance_collider(&desc, fit, drawn.geometry.as_ref())?;
            scene.edit(id, |node| (node.name, node.geometry, node.instances) = (desc.name, drawn.geometry, Some(instances)))?
        };
        "Node.setMatrices" => |scene, id: NodeId, matrices: Vec<Mat4>| {
            scene.edit(id, |node| node.instances.iter_mut().for_each(|set| set.matrices_mut().clone_from(&matrices)))?
        };
        "Node.instanceBodies" => |scene, id: NodeId| {
            let set = scene.instances_of(id)?;
            let world = &*scene.world_mut()?;
            let count = set.map_or(Ok(0), |set| world.instance_count(set))?;
            List((0..count).map(move |index| world.body_of(set?, index).ok()?))
        };
        "Node.matrices" => |scene, id: NodeId| {
            let matrices = scene.node(id)?.instances.as_ref().map_or(&[][..], Instances::matrices);
            let changes = scene.instance_changes(id);
            let changes = changes.map(|all| (all.bounds, List(all.ranges.iter().map(|range| (range.start, range.end)))));
            // JavaScript copies from the scene's own list.
            (matrices.as_ptr().expose_provenance(), matrices.len(), changes)
        };

        "Physics.moved" => |scene| List(scene.moved().iter().map(|&id| (id.index(), pose_of(scene, id))));
        "Physics.collisionBodies" => |scene| List(scene.collisions().iter().map(|collision| {
            let mut bodies = collision.event.bodies();
            [(); 2].map(|()| bodies.next().map_or(0, |body| body.index()))
        }));
        "Physics.collision" => |scene, index: usize| scene.collisions()[index];
    }
}

fn new_scene(text: &str, has_restitution: bool) -> Result<Scene> {
    let given = json::settings(text)?;
    // A mesh is solid as it is drawn, even on a kinematic body. A dynamic body's mesh strategy makes its hulls.
    let mut settings = SceneSettings::default().imported(MeshRule::Mesh);
    macro_rules! copy {
        ($($field:ident),*) => { $(settings.$field = Some(given.$field);)* };
    }
    copy!(gravity, time_step, substeps, friction, rolling_resistance, density, friction_combine, restitution_combine);
    copy!(sleeping, maximum_speed, maximum_angular_speed, minimum_hit_speed, dynamic_mesh_strategy);
    settings.restitution = has_restitution.then_some(given.restitution);
    let mut scene = Scene::with_project(settings)?;
    scene.play()?;
    scene.world_mut()?;
    Ok(scene)
}

fn pose_of(scene: &Scene, id: NodeId) -> (DVec3, Quat) {
    scene.node(id).map_or((DVec3::ZERO, Quat::IDENTITY), |node| (node.position, node.rotation))
}

/// Leaves a bare node, with only the children whose indices are `kept`.
fn strip(scene: &mut Scene, id: NodeId, kept: &[usize]) -> Result<()> {
    let parts: Vec<_> = scene.children(id)?.filter(|child| !kept.contains(&child.index())).collect();
    for child in parts {
        scene.remove(child)?;
    }
    Ok(scene
        .edit(id, |node| *node = Node::new().position_f64(node.position).rotation(node.rotation).scale(node.scale))?)
}

/// Puts a body that physics moves where its node has been put.
fn teleport_to_node(scene: &mut Scene, id: NodeId) -> Result<()> {
    let position = scene.world_matrix_f64(id)?.w_axis.truncate();
    let (mut rotation, mut above) = (Quat::IDENTITY, Some(id));
    while let Some(next) = above {
        let node = scene.node(next)?;
        // A mirror reflects the axis of a rotation below it, and reverses its sense.
        let axis = rotation.xyz() * node.scale.signum() * node.scale.signum().element_product();
        (rotation, above) = (node.rotation * Quat::from_vec4(axis.extend(rotation.w)), scene.parent(next)?);
    }
    Ok(scene.teleport_f64(id, position, rotation)?)
}

fn rigid_kind(kind: BodyKind) -> RigidBodyKind {
    match kind {
        BodyKind::Dynamic => RigidBodyKind::Dynamic,
        BodyKind::Kinematic => RigidBodyKind::Kinematic,
        _ => RigidBodyKind::Static,
    }
}

fn rigid_body(desc: &BodyDesc) -> RigidBody {
    let mut body = RigidBody::dynamic().may_be_empty(true).kind(rigid_kind(desc.kind));
    macro_rules! copy {
        ($($field:ident),*) => { $(body.$field = desc.$field;)* };
    }
    copy!(velocity, angular_velocity, density, mass, center_of_mass, inertia, inertia_rotation, friction, restitution);
    copy!(rolling_resistance, friction_combine, restitution_combine, surface_velocity, gravity_scale, linear_damping);
    copy!(
        angular_damping,
        lock_translation,
        lock_rotation,
        layers,
        collides_with,
        ignores,
        group,
        sensor,
        contact_hook
    );
    copy!(minimum_hit_speed, enabled, asleep, can_sleep, bullet, minimum_substeps, dynamic_mesh_strategy, user_data);
    body
}

fn instance_collider(desc: &BodyDesc, fit: Option<ShapeType>, geometry: Option<&Geometry>) -> Result<InstanceCollider> {
    let shape = match (&desc.shape, fit) {
        (Some(shape), _) => shape.clone(),
        (None, None) => return Ok(InstanceCollider::Auto),
        (None, Some(ShapeType::Box)) => return Ok(InstanceCollider::Box),
        (None, Some(ShapeType::Sphere)) => return Ok(InstanceCollider::Sphere),
        (None, Some(ShapeType::Capsule)) => return Ok(InstanceCollider::Capsule),
        (None, Some(ShapeType::Cylinder)) => return Ok(InstanceCollider::Cylinder),
        (None, Some(ShapeType::TaperedCylinder)) => return Ok(InstanceCollider::Cone),
        (None, Some(ShapeType::Convex)) => return Ok(InstanceCollider::Convex),
        (None, Some(other)) => {
            let options = drystone::DescribeOptions::new().shape_type(other);
            let desc = geometry.expect("instances have geometry").describe(&options)?;
            desc.expect("a forced type is never skipped").build()?.into()
        }
    };
    Ok(InstanceCollider::PerIndex(Arc::new(move |_| drystone::ColliderDesc::new(shape.clone()))))
}

/// Where a node's geometry comes from.
enum Source {
    New(Geometry),
    /// Another node that draws the same mesh, whose arrays it then shares.
    Like(NodeId),
}

impl Source {
    fn fill(self, scene: &Scene, node: &mut Node) -> Result<()> {
        node.geometry = match self {
            Self::New(geometry) => Some(geometry),
            Self::Like(other) => scene.node(other)?.geometry.clone(),
        };
        Ok(())
    }
}

crate::input::read! {
    Node => |input| {
        let mut node = Self::new();
        (node.position, node.rotation, node.scale) = (input.get(), input.get(), input.get());
        node
    };
    // The first number is the kind's place in the list of `src/three/geometry.ts`.
    Source => |input| Self::New(match input.get::<u8>() {
        0 => Geometry::cuboid(input.get::<Vec3>()),
        1 => Geometry::sphere(input.get()),
        2 => Geometry::capsule(input.get(), input.get()),
        3 => Geometry::tapered_cylinder(input.get(), input.get(), input.get()),
        4 => Geometry::plane(input.get::<[f32; 2]>()),
        5 => Geometry::circle(input.get()),
        6 => Geometry::ring(input.get(), input.get()),
        7 => Geometry::torus(input.get(), input.get()),
        8 => Geometry::Mesh(MeshData::new(input.get::<Vec<Vec3>>(), input.get::<Vec<[u32; 3]>>())),
        _ => return Self::Like(input.get()),
    });
    // Likewise for `src/three/options.ts`.
    ShapeType => |input| {
        let convex = [Self::Box, Self::Sphere, Self::Capsule, Self::Cylinder, Self::TaperedCylinder, Self::Convex];
        [&convex[..], &[Self::Trimesh, Self::Heightfield]].concat()[input.get::<usize>()]
    };
    Vec<Mat4> => |input| input.get::<Vec<f32>>().chunks_exact(16).map(Mat4::from_cols_slice).collect();
}

write_as! {
    Collision => |collision, out| out.put((collision.first.node.index(), collision.second.node.index(), collision.event));
}

//! The scene behind `drystone/three`. JavaScript mirrors objects as nodes, and the scene decides what is solid and how.

use std::sync::Arc;

use drystone::glam::{BVec3, DMat4, DVec3, Mat4, Quat, Vec3};
use drystone::scene::{Collider, Collision, Instances, Node, NodeId, RigidBody, RigidBodyKind, SceneSettings};
use drystone::{
    BodyDesc, BodyKind, CharacterDesc, Geometry, InstanceCollider, MeshData, MeshRule, Scene, ShapeDesc, ShapeType,
};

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
        "Node.makeDoubleSided" => |scene, id: NodeId| scene.edit(id, |node| {
            node.collider = double_sided(node.geometry.as_ref()).map(Collider::new);
        })?;
        "Node.remove" => |scene, node: NodeId| scene.remove(node)?;
        "Node.exists" => |scene, node: NodeId| scene.node(node).is_ok();
        "Node.makeSolid" => |scene, node: NodeId| scene.edit(node, |node| node.rigid_body = None)?;
        "Node.strip" => |scene, node: NodeId, kept: Vec<usize>| strip(scene, node, &kept)?;
        "Node.place" => |scene, id: NodeId, parent: Option<NodeId>, new: Node, teleport: Option<Changed>| {
            if parent.is_some() {
                scene.set_parent(id, parent)?;
            }
            scene.edit(id, |node| {
                (node.position, node.rotation) = (new.position, new.rotation);
                // No shape can have a scale of zero, which is only a way to hide an object.
                node.scale = if new.scale.cmpeq(Vec3::ZERO).any() { node.scale } else { new.scale };
            })?;
            teleport.map_or(Ok(()), |changed| teleport_to_node(scene, id, changed))?
        };
        "Node.goToBody" => |scene, id: NodeId| {
            if let Some((position, rotation)) = scene.body(id)?.map(|body| (body.position_f64(), body.rotation())) {
                scene.teleport_f64(id, position, rotation)?;
            }
            pose_of(scene, id)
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
        "Node.setInstances" => |scene, id: NodeId, desc: String, fit: Option<ShapeType>, source: Source, is_double_sided: bool, matrices: Vec<Mat4>| {
            let (mut desc, mut drawn) = (json::body(&desc)?, Node::new());
            desc.validate()?;
            source.fill(scene, &mut drawn)?;
            if is_double_sided {
                desc.shape = desc.shape.or(double_sided(drawn.geometry.as_ref()).map(Into::into));
            }
            let mut instances = Instances::new::<Mat4>([]);
            *instances.matrices_mut() = matrices;
            instances.body = rigid_body(&desc);
            instances.collider = instance_collider(&desc, fit, drawn.geometry.as_ref())?;
            scene.edit(id, |node| (node.name, node.geometry, node.instances) = (desc.name, drawn.geometry, Some(instances)))?
        };
        "Node.setMatrices" => |scene, id: NodeId, matrices: Vec<Mat4>| {
            scene.edit(id, |node| node.instances.iter_mut().for_each(|set| set.matrices_mut().clone_from(&matrices)))?
        };
        "Node.hideInstances" => |scene, id: NodeId, hidden: Vec<usize>| scene.edit(id, |node| {
            if let Some(set) = &mut node.instances {
                hidden.iter().for_each(|&index| set.matrices_mut()[index] *= Mat4::from_scale(Vec3::ZERO));
            }
        })?;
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

/// The parts of an object's pose that the user has set.
struct Changed {
    position: BVec3,
    rotation: bool,
}

/// Puts a body that physics moves where its node has been put. The object is drawn up to a step behind its body, so what
/// the user has not changed comes from the body. Else turning an object in every frame would undo its travel.
fn teleport_to_node(scene: &mut Scene, id: NodeId, changed: Changed) -> Result<()> {
    let parent = scene.parent(id)?.map_or(Ok(DMat4::IDENTITY), |parent| scene.world_matrix_f64(parent))?;
    let (node, mut rotation) = (scene.node(id)?, world_rotation(scene, id)?);
    let mut position = node.position;
    if node.character.is_some() {
        // Its rotation is the user's to set, and a teleport would stop it.
        if !changed.position.any() {
            return Ok(());
        }
    } else if let Some(body) = scene.body(id)? {
        position = DVec3::select(changed.position, position, parent.inverse().transform_point3(body.position_f64()));
        rotation = if changed.rotation { rotation } else { body.rotation() };
    }
    Ok(scene.teleport_f64(id, parent.transform_point3(position), rotation)?)
}

fn world_rotation(scene: &Scene, id: NodeId) -> Result<Quat> {
    let (mut rotation, mut above) = (Quat::IDENTITY, Some(id));
    while let Some(next) = above {
        let node = scene.node(next)?;
        // A mirror reflects the axis of a rotation below it, and reverses its sense.
        let axis = rotation.xyz() * node.scale.signum() * node.scale.signum().element_product();
        (rotation, above) = (node.rotation * Quat::from_vec4(axis.extend(rotation.w)), scene.parent(next)?);
    }
    Ok(rotation)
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

/// A mesh's triangles, solid from behind too.
fn double_sided(geometry: Option<&Geometry>) -> Option<ShapeDesc> {
    let Some(Geometry::Mesh(mesh)) = geometry else { return None };
    Some(ShapeDesc::from(mesh.clone()).double_sided(true))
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
    Changed => |input| Self { position: BVec3::from_array(input.get()), rotation: input.get() };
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

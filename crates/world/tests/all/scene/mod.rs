//! Scenes: from nodes to bodies and back.

mod bodies;
mod characters;
mod collisions;
mod edits;
mod files;
mod instance_edits;
mod joints;
mod machines;
mod parts;
mod picking;
mod playing;
mod random_edits;
mod reparenting;
mod solidity;

use drystone::prelude::*;
use drystone::scene::*;

/// A unit cube that is only drawn.
fn prop(position: impl Into<Vec3>) -> Node {
    Node::new().position(position).geometry(Geometry::cuboid([1.0; 3]))
}

/// A dynamic unit cube that does not bounce.
fn falling(position: impl Into<Vec3>) -> Node {
    prop(position).rigid_body(RigidBody::dynamic().restitution(0.0))
}

fn floating() -> RigidBody {
    RigidBody::dynamic().use_gravity(false)
}

/// A scene of roots that is playing.
fn playing<const N: usize>(nodes: [Node; N]) -> (Scene, [NodeId; N]) {
    let mut scene = Scene::new();
    let ids = nodes.map(|node| scene.add(node).unwrap());
    scene.play().unwrap();
    (scene, ids)
}

fn run(scene: &mut Scene, steps: usize) {
    (0..steps).for_each(|_| scene.step().unwrap());
}

fn body(scene: &mut Scene, node: NodeId) -> BodyRef<'_> {
    let handle = scene.body_of(node).unwrap().expect("the node has a body");
    scene.world().unwrap().body(handle).unwrap()
}

fn collider(scene: &mut Scene, node: NodeId) -> ColliderRef<'_> {
    let handle = scene.collider_of(node).unwrap().expect("the node has a collider");
    scene.world().unwrap().collider(handle).unwrap()
}

fn place(scene: &Scene, node: NodeId) -> Vec3 {
    scene.world_matrix(node).unwrap().w_axis.truncate()
}

/// The height of the highest solid thing over a point of the ground.
fn top(scene: &mut Scene, x: f32, z: f32) -> Option<f32> {
    let world = scene.world_mut().unwrap();
    world.cast_ray([x, 50.0, z], [0.0, -1.0, 0.0], 100.0, QueryFilter::default()).map(|hit| hit.point.y)
}

fn edit_body(scene: &mut Scene, node: NodeId, change: impl FnOnce(&mut RigidBody)) {
    scene.edit(node, |node| change(node.rigid_body.as_mut().unwrap())).unwrap();
}

fn warnings(scene: &Scene) -> Vec<String> {
    scene.warnings().map(ToString::to_string).collect()
}

/// A mesh of a floor 4 m square at y = 0 with a wall 2 m high at each end of x, which a hull would roof over.
fn trough() -> Geometry {
    let line = [[-2.1, 2.0], [-2.0, 0.0], [2.0, 0.0], [2.1, 2.0]];
    let vertices = line.into_iter().flat_map(|[x, y]| [[x, y, -2.0], [x, y, 2.0]]);
    Geometry::trimesh(vertices, [0, 2, 4].into_iter().flat_map(|at| [[at, at + 1, at + 2], [at + 2, at + 1, at + 3]]))
}

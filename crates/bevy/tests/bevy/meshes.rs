use bevy_asset::{AssetApp, AssetPlugin, Assets, Handle, RenderAssetUsages};
use bevy_ecs::entity_disabling::Disabled;
use bevy_mesh::{Indices, Mesh, Mesh3d, PrimitiveTopology};

use crate::game::*;

fn game() -> Game {
    let mut game = Game::new();
    game.app.add_plugins(AssetPlugin::default()).init_asset::<Mesh>();
    game
}

fn mesh(topology: PrimitiveTopology, points: &[[f32; 3]]) -> Mesh {
    Mesh::new(topology, RenderAssetUsages::default()).with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, points.to_vec())
}

/// A closed trough along Z, from x = −2 to 2. Its rims are at y = 3, its hollow at 1 and its keel at 0.
fn trough() -> Mesh {
    let outline = [[-2.0, 3.0], [0.0, 0.0], [2.0, 3.0], [0.0, 1.0]];
    let points = Vec::from_iter([1.0, -1.0].into_iter().flat_map(|z| outline.map(|[x, y]| [x, y, z])));
    let sides = (0..4).flat_map(|a| [a, a + 4, (a + 1) % 4, (a + 1) % 4, a + 4, (a + 1) % 4 + 4]);
    let indices = sides.chain([0, 1, 3, 1, 2, 3, 4, 7, 5, 5, 7, 6]).collect();
    mesh(PrimitiveTopology::TriangleList, &points).with_inserted_indices(Indices::U16(indices))
}

fn load(game: &mut Game, mesh: Mesh) -> Handle<Mesh> {
    game.resource_mut::<Assets<Mesh>>().add(mesh)
}

#[test]
fn each_rule_gives_its_shape_and_can_be_changed() {
    let mut game = game();
    let mesh = load(&mut game, trough());
    let entity = game.add(Mesh3d(mesh));
    for (rule, kind, top, keel) in [
        (MeshCollider::Triangles, RigidBody::Static, 2.0, false),
        (MeshCollider::Triangles, RigidBody::Dynamic, 3.0, false),
        (MeshCollider::Hull, RigidBody::Static, 3.0, false),
        (MeshCollider::Decomposed, RigidBody::Dynamic, 2.0, false),
        (MeshCollider::Box, RigidBody::Static, 3.0, true),
    ] {
        game.put(entity, (rule, kind));
        game.sync_physics();
        near(game.height_at(1.0, 0.0).unwrap(), top, 0.2);
        assert_eq!(
            game.ask(|physics| physics.overlap_point([1.9, 0.1, 0.0], &SpatialFilter::default()).len() == 1),
            keel
        );
    }
    game.strip::<MeshCollider>(entity);
    game.run(1);
    assert_eq!(game.height_at(1.0, 0.0), None);
}

#[test]
fn a_scene_becomes_solid_as_it_appears_and_loads() {
    let mut game = game();
    let root = game.add((MeshCollider::default(), Transform::from_scale(Vec3::splat(2.0))));
    game.run(2);
    let mesh = game.resource::<Assets<Mesh>>().reserve_handle();
    let node = game.add((ChildOf(root), Transform::default()));
    let parts = [0.0, 10.0, 20.0, 30.0]
        .map(|z| game.add((ChildOf(node), Mesh3d(mesh.clone()), Transform::from_xyz(0.0, 0.0, z))));
    game.put(parts[2], MeshCollider::Skip);
    game.put(parts[3], Collider::sphere(4.0));
    let heights = |game: &mut Game| {
        game.run(2);
        [0.0, 20.0, 40.0, 60.0].map(|z| game.height_at(0.0, z).map(f32::round))
    };
    assert_eq!(heights(&mut game), [None, None, None, Some(8.0)]);

    game.resource_mut::<Assets<Mesh>>().insert(&mesh, trough()).unwrap();
    assert_eq!(heights(&mut game), [Some(2.0), Some(2.0), None, Some(8.0)]);
    let shapes = [parts[0], parts[1]].map(|part| game.read::<Collider>(part).shape().unwrap());
    assert!(shapes[0].ptr_eq(shapes[1]));

    game.resource_mut::<Assets<Mesh>>().get_mut(&mesh).unwrap().translate_by(Vec3::Y);
    assert_eq!(heights(&mut game), [Some(4.0), Some(4.0), None, Some(8.0)]);

    game.strip::<ChildOf>(parts[0]);
    game.strip::<Mesh3d>(parts[1]);
    game.strip::<MeshCollider>(parts[2]);
    game.strip::<Collider>(parts[3]);
    assert_eq!(heights(&mut game), [None, None, Some(4.0), Some(4.0)]);
}

#[test]
fn a_body_waits_for_its_mesh() {
    let mut game = game();
    game.floor();
    let body = game.add((RigidBody::Dynamic, MeshCollider::Box, Transform::from_xyz(0.0, 1.0, 0.0)));
    game.add((ChildOf(body), Collider::sphere(0.1), Sensor));
    game.put(body, (Mass(1.0), Friction(0.0)));
    game.edit::<Forces>(body).apply_impulse(Vec3::X);
    game.run(50);
    assert_eq!(game.at(body).y, 1.0);
    let mesh = load(&mut game, trough());
    game.add((ChildOf(body), Mesh3d(mesh)));
    game.run(100);
    near(game.at(body).y, 0.0, 0.01);
    near(game.velocity(body).x, 1.0, 0.01);
}

#[test]
fn meshes_are_read_in_every_form_that_bevy_draws() {
    let [a, b, c, d] = [[0.0, 2.0, 0.0], [0.0, 2.0, 4.0], [4.0, 2.0, 0.0], [4.0, 2.0, 4.0]];
    let list = mesh(PrimitiveTopology::TriangleList, &[a, b, c, c, b, d]);
    let strip = mesh(PrimitiveTopology::TriangleStrip, &[a, b, c, d]);
    let mut compressed = list.clone();
    compressed.compress_positions().unwrap();
    let restarted = strip.clone().with_inserted_indices(Indices::U16(vec![0, 1, 2, u16::MAX, 2, 1, 3]));
    let joined = strip.clone().with_inserted_indices(Indices::U32(vec![0, 1, 2, 2, 1, 1, 2, 3]));
    for form in [list, strip, compressed, restarted, joined] {
        let mut game = game();
        let mesh = load(&mut game, form);
        game.add((Mesh3d(mesh), MeshCollider::Triangles));
        let balls = [1.0, 3.0].map(|at| game.ball([at, 3.0, at]));
        game.run(64);
        balls.iter().for_each(|&ball| near(game.at(ball).y, 2.5, 0.01));
    }
}

#[test]
fn lines_are_not_solid_and_a_mesh_with_no_positions_is_an_error() {
    let mut game = game();
    let lines = load(&mut game, mesh(PrimitiveTopology::LineList, &[[0.0; 3], [1.0; 3]]));
    let empty = load(&mut game, Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default()));
    let [_, bad] = [lines, empty].map(|mesh| game.add((Mesh3d(mesh), MeshCollider::Hull)));
    game.run(5);
    let [error] = &game.take::<PhysicsError>()[..] else { panic!("there is one error") };
    assert!(error.entity == Some(bad) && error.problem.starts_with("mesh.positions: "));
    assert_eq!(game.engine().collider_count(), 0);
}

#[test]
fn a_collider_follows_a_mesh_that_is_emptied_or_replaced_and_an_entity_from_a_pool() {
    let mut game = game();
    let handle = load(&mut game, trough());
    let chunk = game.add((Mesh3d(handle.clone()), MeshCollider::Triangles, Disabled));
    game.run(3);
    game.strip::<Disabled>(chunk);
    game.run(1);
    near(game.height_at(0.0, 0.0).unwrap(), 1.0, 1e-4);

    game.resource_mut::<Assets<Mesh>>().remove(&handle);
    game.run(3);
    game.resource_mut::<Assets<Mesh>>().insert(&handle, trough().translated_by(Vec3::Y)).unwrap();
    game.run(2);
    near(game.height_at(0.0, 0.0).unwrap(), 2.0, 1e-4);

    game.resource_mut::<Assets<Mesh>>().insert(&handle, mesh(PrimitiveTopology::TriangleList, &[])).unwrap();
    game.run(2);
    assert_eq!(game.height_at(0.0, 0.0), None);
}

//! Shapes that were loaded from bytes, in a world.

use drystone::prelude::*;
use drystone::scene::{Node, RigidBody, Scene};
use drystone::{Geometry, HeightfieldDesc, SurfaceMaterial, TerrainOptions, generate_heightfield};

use crate::kit::*;

const DECOMPOSE: DynamicMeshStrategy = DynamicMeshStrategy::Decompose;

fn cooked(shape: &Shape) -> Shape {
    Shape::from_bytes(&shape.to_bytes().unwrap()).unwrap()
}

fn cup() -> ShapeDesc {
    Geometry::lathe([[0.0, 0.0], [0.5, 0.0], [0.5, 0.6], [0.4, 0.6], [0.4, 0.1], [0.0, 0.1]], 6).mesh().unwrap().into()
}

fn decomposed_cup() -> Shape {
    let cup = cup().build().unwrap();
    cup.for_dynamic_body(DECOMPOSE).unwrap();
    cup
}

fn rock(dice: &mut Dice) -> ShapeDesc {
    ShapeDesc::convex((0..10).map(|_| dice.vector(0.5)))
}

/// A heightfield with a mesh beside it, both with materials.
fn land(side: u32) -> Shape {
    let hills = HeightfieldDesc::from(generate_heightfield(&TerrainOptions::new(side).amplitude(0.5)).unwrap());
    let mesh = ShapeDesc::from(Shape::heightfield(hills.clone()).unwrap().mesh());
    let halves = [(hills.holes([0]).into(), -0.5), (mesh, 0.5)].map(|(half, x): (ShapeDesc, f32)| {
        half.materials([SurfaceMaterial::new("ice").friction(0.05)]).position([x * (side - 1) as f32, 0.0, 0.0])
    });
    Shape::static_compound(halves).unwrap()
}

/// The first shape is the ground, and the others fall on it.
fn heap(shapes: &[Shape], copies: usize, seed: u64) -> Result<World, drystone::Error> {
    let (mut world, mut dice) = (World::new(), Dice(seed));
    world.add_body(BodyDesc::fixed(&shapes[0]))?;
    for (at, shape) in shapes[1..].iter().cycle().take(copies * (shapes.len() - 1)).enumerate() {
        let scale = if at % 2 == 0 { Vec3::ONE } else { dice.vector(0.4) + 1.0 };
        let body = BodyDesc::dynamic(shape).dynamic_mesh_strategy(DECOMPOSE).scale(scale).rotation(dice.rotation());
        let body = body.position(dice.vector(1.5).with_y(1.0 + 0.3 * at as f32)).velocity([0.0, -5.0, 0.0]);
        world.add_body(body.mass(dice.between(1.0, 50.0)))?;
    }
    Ok(world)
}

#[test]
fn loaded_shapes_simulate_and_save_as_built_ones_do() {
    let mut dice = Dice(1);
    let mut club = Shape::mutable_compound([ShapeDesc::capsule(0.1, 0.5), ShapeDesc::cuboid([0.3; 3])]).unwrap();
    club.remove_sub_shape(0).unwrap();
    club.add_sub_shape(rock(&mut dice).position([0.3, 0.0, 0.0]), Some(0)).unwrap();
    let built = [land(12), decomposed_cup(), rock(&mut dice).convex_radius(0.03).build().unwrap(), club];
    let [mut ours, mut theirs] = [built.each_ref().map(cooked), built].map(|shapes| heap(&shapes, 2, 2).unwrap());
    assert_eq!(ours.to_desc().to_json().unwrap(), theirs.to_desc().to_json().unwrap());
    ours.run(30);
    theirs.run(30);
    assert!(ours.contacts().count() > 3);
    assert!(ours.snapshot().to_bytes() == theirs.snapshot().to_bytes());

    let mut rebuilt = World::new();
    rebuilt.restore(&Snapshot::from_trusted_bytes(&ours.snapshot().to_bytes()).unwrap());
    let from = [(); 50].map(|()| dice.vector(4.0).with_y(9.0));
    let [ours, theirs, rebuilt] = [ours, theirs, rebuilt].map(|mut world| {
        world.run(20);
        let hits = from.map(|from| world.cast_ray(from, Vec3::NEG_Y, 20.0, QueryFilter::default()));
        (world.state_hash(), format!("{hits:?}"))
    });
    assert!(ours == theirs && ours == rebuilt);
}

/// Decomposing allocates all the time, so the bytes allocated show whether it happened.
#[test]
fn a_cooked_decomposition_serves_bodies_and_scenes_at_any_scale() {
    let in_world = |cup: Shape, scale: Vec3| {
        World::new().add_body(BodyDesc::dynamic(cup).dynamic_mesh_strategy(DECOMPOSE).scale(scale)).unwrap();
    };
    let in_scene = |cup: Shape, scale: Vec3| {
        let mut scene = Scene::new();
        let body = RigidBody::dynamic().dynamic_mesh_strategy(DECOMPOSE);
        scene.add(Node::new().collider(cup).scale(scale).rigid_body(body)).unwrap();
        scene.play().unwrap();
    };
    let [plain, decomposed] = [cup().build().unwrap(), decomposed_cup()].map(|cup| cup.to_bytes().unwrap());
    for add in [in_world, in_scene] {
        for scale in [Vec3::ONE, Vec3::new(2.0, -1.0, 0.5)] {
            let [with, without] = [&decomposed, &plain]
                .map(|bytes| allocation_counter::measure(|| add(Shape::from_bytes(bytes).unwrap(), scale)).bytes_total);
            assert!(10 * with < without, "{with} bytes, against {without}");
        }
    }
}

#[test]
fn forged_shapes_that_load_can_be_simulated() {
    const ROUNDS: usize = 150;
    let mut dice = Dice(3);
    let honest = [land(3), decomposed_cup(), rock(&mut dice).convex_radius(0.03).build().unwrap()];
    let mut simulated = 0;
    for round in 0..ROUNDS {
        let mut shapes = honest.clone();
        let mut bytes = shapes[round % 3].to_bytes().unwrap();
        bytes.truncate(bytes.len() - 4);
        let at = dice.below(bytes.len());
        bytes[at] ^= 1 << dice.below(8);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        let Ok(forged) = Shape::from_bytes(&bytes) else { continue };
        shapes[round % 3] = forged;
        let Ok(mut world) = heap(&shapes, 1, round as u64) else { continue };
        world.run(8);
        assert!(world.bodies().all(|body| body.position().is_finite() && body.velocity().is_finite()));
        simulated += 1;
    }
    assert!(simulated > ROUNDS / 10, "{simulated}");
}

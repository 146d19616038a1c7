//! A long random walk over a rough level.

use drystone_geom::{Convex, Transform, Triangle, proximity};

use super::*;

const HALF: f32 = 16.0;
const SAMPLES: u32 = 65;
const STEPS: usize = 100_000;

/// Hills with crags that are too steep to climb, as a heightfield or a mesh, strewn with sunken boxes, logs and boulders.
fn level(build: Build, dice: &mut Dice) -> (Vec<BodyDesc>, Vec<(Convex, Transform)>, Vec<Triangle>) {
    let height = |at: u32, dice: &mut Dice| {
        let (x, z) = ((at % SAMPLES) as f32, (at / SAMPLES) as f32);
        let rough = 0.05 + 0.35 * libm::sinf(0.11 * x + 0.07 * z).abs();
        1.2 * libm::sinf(0.2 * x) * libm::cosf(0.23 * z) + dice.between(-rough, rough)
    };
    let heights: Vec<_> = (0..SAMPLES * SAMPLES).map(|at| height(at, dice)).collect();
    let field = Shape::heightfield(HeightfieldDesc::new(heights, [SAMPLES; 2]).scale([0.5, 1.0, 0.5])).unwrap();
    let mesh = field.mesh();
    let triangles =
        mesh.indices.iter().map(|corners| Triangle::new(corners.map(|at| mesh.vertices[at as usize]))).collect();
    let ground = if build == Build::Mesh {
        Shape::trimesh(mesh.vertices.to_vec(), mesh.indices.to_vec()).unwrap()
    } else {
        field
    };

    let (mut bodies, mut solids) = (vec![BodyDesc::fixed(ground)], Vec::new());
    let mut add = |shape: Shape, convex: Result<Convex, _>, position: Vec3, rotation: Quat| {
        bodies.push(BodyDesc::fixed(shape).position(position).rotation(rotation));
        solids.push((convex.unwrap(), Pose::new(position, rotation).into()));
    };
    for side in 0..4 {
        let rotation = turn(Vec3::Y, 90.0 * side as f32);
        let position = Pose::new(Vec3::ZERO, rotation).transform_point([HALF, 0.0, 0.0]);
        add(cuboid(1.0, 40.0, 40.0), Convex::cuboid([1.0, 40.0, 40.0]), position, rotation);
    }
    for index in 0..120 {
        let (size, position) = (dice.vector(1.5).abs() + 0.1, dice.vector(1.0) * Vec3::new(HALF, 1.5, HALF));
        let rotation = if dice.flip() { dice.rotation() } else { turn(Vec3::Y, dice.between(0.0, 90.0)) };
        match index % 4 {
            0 => add(sphere(0.5 * size.x), Convex::sphere(0.5 * size.x), position, rotation),
            1 => add(
                Shape::cylinder(0.3 * size.x, size.y).unwrap(),
                Convex::cylinder(0.3 * size.x, size.y),
                position,
                rotation,
            ),
            _ => add(Shape::cuboid(size).unwrap(), Convex::cuboid(size), position, rotation),
        }
    }
    (bodies, solids, triangles)
}

fn wander(build: Build, seed: u64) {
    let dice = &mut Dice(seed);
    let (bodies, solids, triangles) = level(build, dice);
    let (mut trial, capsule) = (Trial::new(bodies, [0.0, 4.0, 0.0]), Convex::capsule(0.3, 1.2).unwrap());
    let (mut wish, mut airborne, mut visited) = (Vec3::ZERO, 0, std::collections::BTreeSet::new());
    for step in 0..STEPS {
        if step % 50 == 0 {
            wish = dice.vector(1.0).with_y(0.0).normalize() * dice.between(0.3, 9.0);
        }
        if dice.below(60) == 0 {
            trial.edit().jump(dice.between(1.0, 6.0)).unwrap();
        }
        let stride = trial.walk(wish, 1)[0];
        let (center, case) = (trial.get().position(), (build, seed, step, stride));
        let place = Transform { origin: center, ..Transform::IDENTITY };

        let cell = |at: f32| ((at + HALF) * 2.0) as usize;
        let rows = cell(center.z - 0.3)..=cell(center.z + 0.3);
        let near = rows.flat_map(|row| {
            &triangles[2 * (row * 64 + cell(center.x - 0.3))..2 * (row * 64 + cell(center.x + 0.3) + 1)]
        });
        let of_ground = near.clone().map(|triangle| proximity(triangle, &capsule, &place).separation);
        let solids = solids.iter().filter(|(solid, own)| own.origin.distance(center) < solid.outer_radius() + 1.0);
        let of_solids = solids.map(|(solid, own)| proximity(solid, &capsule, &(own.inverse() * place)).separation);
        let gap = lowest(of_ground.chain(of_solids));
        assert!(gap > 0.005, "it is {gap} from something: {case:?}");
        let down = drystone_geom::Ray::new(center, Vec3::NEG_Y, 99.0).unwrap();
        assert!(near.into_iter().any(|triangle| triangle.cast_ray(&down).is_some()), "it fell through: {case:?}");

        airborne = if stride.grounded { 0 } else { airborne + 1 };
        assert!(airborne < 300, "it hangs in the air: {case:?}");
        if step % 100 == 99 && stride.grounded {
            assert!(can_leave(&mut trial), "it is stuck: {case:?}");
        }
        visited.insert([cell(center.x) / 8, cell(center.z) / 8]);
    }
    assert!(visited.len() >= 60, "it saw {} of 64 squares", visited.len());
}

/// Whether walking in some direction, or else jumping, gets it away from where it is.
fn can_leave(trial: &mut Trial) -> bool {
    let (saved, start) = (trial.world.snapshot(), trial.foot());
    (0..32).any(|attempt| {
        if attempt >= 16 {
            trial.edit().jump(6.0).unwrap();
        }
        let (sine, cosine) = libm::sincosf(attempt as f32 * 2.4);
        trial.walk([3.0 * cosine, 0.0, 3.0 * sine], 8);
        let left = trial.foot().distance(start) > 0.15;
        trial.world.restore(&saved);
        left
    })
}

#[test]
fn a_walker_on_a_heightfield_never_ends_inside_anything_falls_through_or_sticks() {
    wander(Build::Heightfield, 1);
}

#[test]
fn a_walker_on_a_mesh_never_ends_inside_anything_falls_through_or_sticks() {
    wander(Build::Mesh, 2);
}

//! The time to find one pair's contacts, as a step does: nearly in touch, and moved a little since it was last asked.
#![allow(missing_docs)]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use drystone_geom::{Transform, math};
use drystone_shapes::contact::{CollideScratch, PairCache, PairQuery, collide, overlaps};
use drystone_shapes::{HeightfieldDesc, Shape, ShapeDesc};
use glam::Vec3;

/// Too many for the processor to learn their branches.
const POSES: usize = 8192;

struct Dice(u64);

impl Dice {
    fn vector(&mut self) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| {
            self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (self.0 >> 40) as f32 / (1 << 23) as f32 - 1.0
        }))
    }

    fn rock(&mut self, radius: f32, count: usize) -> Shape {
        Shape::convex((0..count).map(|_| self.vector().normalize() * radius)).unwrap()
    }
}

fn turned(turn: Vec3, origin: Vec3) -> Transform {
    Transform { basis: math::rotation_matrix(math::from_rotation_vector(turn)), origin }
}

/// `path` gives a point at which the shapes overlap, and the way to one at which they do not.
fn bench(criterion: &mut Criterion, name: &str, first: &Shape, second: &Shape, path: impl Fn(&mut Dice) -> [Vec3; 2]) {
    let (mut dice, mut scratch, mut patches, mut cases) = (Dice(1), CollideScratch::default(), Vec::new(), Vec::new());
    criterion.bench_function(name, |bencher| {
        while cases.len() < POSES {
            let ([inside, outward], turn) = (path(&mut dice), dice.vector() * 3.0);
            let mut along = 0.0;
            for halving in 1..12 {
                let next = along + 1.0 / (1 << halving) as f32;
                if overlaps(first, second, &turned(turn, inside + outward * next), &mut scratch) {
                    along = next;
                }
            }
            let place = turned(turn, inside + outward * along + dice.vector() * 0.005);
            let query = PairQuery {
                second: place,
                margin: 0.02,
                pivot: place.origin,
                travel: dice.vector() * 0.01,
                turn: dice.vector() * 0.02,
                ..PairQuery::default()
            };
            let earlier = PairQuery { second: place * turned(dice.vector() * 0.04, dice.vector() * 0.01), ..query };
            let mut cache = PairCache::default();
            collide(first, second, &earlier, &mut cache, &mut scratch, &mut patches);
            cases.push((query, cache));
        }
        let mut at = 0;
        bencher.iter(|| {
            at = (at + 1) % POSES;
            patches.clear();
            let (query, cache) = &cases[at];
            black_box(collide(first, second, query, &mut { *cache }, &mut scratch, &mut patches))
        });
    });
}

fn contacts(criterion: &mut Criterion) {
    let mut dice = Dice(2);
    let chair = [
        ([0.7, 0.1, 0.7], [0.0; 3]),
        ([0.7, 0.7, 0.1], [0.0, 0.4, -0.3]),
        ([0.1, 0.5, 0.7], [-0.3, -0.3, 0.0]),
        ([0.1, 0.5, 0.7], [0.3, -0.3, 0.0]),
    ];
    let shapes = [
        ("sphere", Shape::sphere(0.4).unwrap()),
        ("capsule", Shape::capsule(0.25, 0.6).unwrap()),
        ("box", Shape::cuboid([0.8, 0.6, 0.7]).unwrap()),
        ("hull16", dice.rock(0.5, 16)),
        ("hull32", dice.rock(1.0, 32)),
        ("cylinder", Shape::cylinder(0.35, 0.8).unwrap()),
        ("chair", Shape::static_compound(chair.map(|(size, at)| ShapeDesc::cuboid(size).position(at))).unwrap()),
    ];
    for (a, b) in [(0, 0), (1, 1), (2, 0), (2, 1), (2, 2), (2, 3), (2, 5), (3, 0), (4, 4), (5, 5), (6, 6)] {
        let ((first_name, first), (second_name, second)) = (&shapes[a], &shapes[b]);
        let path = |dice: &mut Dice| [Vec3::ZERO, dice.vector().normalize() * 2.2];
        bench(criterion, &format!("pair/{first_name}-{second_name}"), first, second, path);
    }

    let hills =
        |x: f32, z: f32| 1.5 * libm::sinf(0.21 * x) * libm::cosf(0.17 * z) + 0.3 * libm::sinf(0.9 * x + 0.6 * z);
    let along = |index: u32| (index as f32 - 63.5) * 0.6;
    let heights: Vec<f32> = (0..128 * 128).map(|at| hills(along(at % 128), along(at / 128))).collect();
    let field = Shape::heightfield(HeightfieldDesc::new(heights, [128; 2]).scale([0.6, 1.0, 0.6])).unwrap();
    let drawn = field.mesh();
    let mesh = Shape::trimesh(drawn.vertices.iter().copied(), drawn.indices.iter().copied()).unwrap();
    for (ground_name, ground) in [("heightfield", &field), ("mesh", &mesh)] {
        for (name, shape) in [0, 1, 2, 3, 5, 6].map(|at| &shapes[at]) {
            bench(criterion, &format!("{ground_name}/{name}"), ground, shape, |dice| {
                let at = dice.vector() * 35.0;
                [at.with_y(hills(at.x, at.z)), Vec3::Y * 1.2]
            });
        }
    }
}

criterion_group!(benches, contacts);
criterion_main!(benches);

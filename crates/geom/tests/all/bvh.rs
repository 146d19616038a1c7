use std::collections::BTreeMap;

use drystone_geom::math::Bounded;
use drystone_geom::{Aabb, Bvh, Ray};
use glam::Vec3;

use crate::dice::Dice;

const EXTENT: Vec3 = Vec3::splat(16.0);

fn any_box(dice: &mut Dice) -> Aabb {
    match dice.below(100) {
        0 => Aabb::new(Vec3::NEG_INFINITY, Vec3::INFINITY),
        1 => Aabb::new(Vec3::NEG_INFINITY, Vec3::INFINITY.with_y(-8.0)),
        2 => Aabb::EMPTY,
        3..8 => dice.bounds(EXTENT, 40.0),
        _ => dice.bounds(EXTENT, 2.0),
    }
}

/// Where a ray enters a box, in double precision.
fn entry(ray: &Ray, bounds: &Aabb) -> Option<f64> {
    let (mut enter, mut leave) = (0.0, f64::from(ray.maximum_distance));
    for axis in 0..3 {
        let [low, high, from, speed] = [bounds.min, bounds.max, ray.origin, ray.direction].map(|v| f64::from(v[axis]));
        if low > high || (speed == 0.0 && !(low..=high).contains(&from)) {
            return None;
        } else if speed != 0.0 {
            let (a, b) = ((low - from) / speed, (high - from) / speed);
            (enter, leave) = (a.at_most(b).at_least(enter), a.at_least(b).at_most(leave));
        }
    }
    (enter <= leave).then_some(enter)
}

fn check(tree: &Bvh, boxes: &BTreeMap<u32, Aabb>, dice: &mut Dice) {
    tree.validate().unwrap();
    assert_eq!(&tree.iter().collect::<BTreeMap<_, _>>(), boxes);
    assert_eq!(tree.bounds(), boxes.values().fold(Aabb::EMPTY, |all, one| all.union(one)));
    let those = |test: &dyn Fn(&Aabb) -> bool| -> Vec<u32> {
        boxes.iter().filter(|(_, bounds)| !bounds.is_empty() && test(bounds)).map(|(&id, _)| id).collect()
    };
    for _ in 0..12 {
        let (query, mut found) = (any_box(dice).grown(2.0), Vec::new());
        tree.for_each_overlap(&query, |id| found.push(id));
        found.sort_unstable();
        assert_eq!(found, those(&|bounds| bounds.overlaps(&query) && !query.is_empty()));

        let (ray, half, mut found) = (dice.ray(EXTENT), [0.0, 0.5][dice.below(2)], Vec::new());
        tree.cast(&ray, Vec3::splat(half), |id, reach| {
            found.push(id);
            reach
        });
        assert!(those(&|bounds| entry(&ray, &bounds.grown(half)).is_some()).iter().all(|id| found.contains(id)));
        assert!(found.iter().all(|id| entry(&ray, &boxes[id].grown(half + 1e-3)).is_some()));

        // Boxes that hold the start would end the search at once.
        let distance = |bounds: &Aabb| entry(&ray, bounds).filter(|&at| at > 0.0).map_or(f32::INFINITY, |at| at as f32);
        let first = tree.cast(&ray, Vec3::ZERO, |id, reach| distance(&boxes[&id]).at_most(reach));
        assert_eq!(first, boxes.values().map(distance).fold(ray.maximum_distance, Bounded::at_most));

        let point = dice.vector() * EXTENT;
        let distance = |bounds: &Aabb| {
            let gap = (bounds.min - point).max(point - bounds.max).max(Vec3::ZERO).length();
            if gap > 0.0 { gap } else { f32::INFINITY }
        };
        let nearest = tree.nearest(point, f32::INFINITY, |id, reach| distance(&boxes[&id]).at_most(reach));
        assert_eq!(nearest, boxes.values().map(distance).fold(f32::INFINITY, Bounded::at_most));
    }
}

#[test]
fn searches_find_what_brute_force_finds_between_random_edits_and_copies_stay_as_they_were() {
    for seed in 0..30 {
        let (dice, count) = (&mut Dice::new(seed), [1, 9, 70, 1500][seed as usize % 4]);
        let listed: Vec<_> = (0..dice.below(count + 1)).map(|_| (dice.below(count) as u32, any_box(dice))).collect();
        let (mut tree, mut boxes) = (Bvh::new(listed.iter().copied()), BTreeMap::from_iter(listed));
        for round in 0..6 {
            let earlier = (tree.clone(), boxes.clone());
            for _ in 0..dice.below(2 * count + 1) {
                let id = dice.below(count) as u32;
                if dice.below(6) < round {
                    assert_eq!(tree.remove(id), boxes.remove(&id).is_some());
                } else {
                    let bounds = any_box(dice);
                    tree.insert(id, bounds);
                    boxes.insert(id, bounds);
                }
            }
            if round == 2 {
                boxes.values_mut().for_each(|bounds| *bounds = any_box(dice));
                tree.refit(|id| boxes[&id]);
            }
            check(&tree, &boxes, dice);
            check(&earlier.0, &earlier.1, dice);
        }
    }
}

#[test]
fn no_arrangement_makes_the_tree_deep() {
    let cube = |x: f32| Aabb::new(Vec3::X * x, Vec3::X * x + 1.0);
    let arrangements: [&dyn Fn(u32) -> Aabb; 4] =
        [&|_| cube(0.0), &|id| cube(id as f32), &|id| cube(libm::exp2f(id as f32 / 170.0)), &|id| {
            cube(0.0).grown(libm::exp2f(id as f32 / 300.0))
        }];
    for (which, arrangement) in arrangements.into_iter().enumerate() {
        let (built, mut grown) = (Bvh::new((0..10_000).map(|id| (id, arrangement(id)))), Bvh::default());
        (0..10_000).for_each(|id| grown.insert(id, arrangement(id)));
        for tree in [built, grown] {
            tree.validate().unwrap();
            assert!(tree.depth() <= 17, "arrangement {which} is {} deep", tree.depth());
            let (ray, mut visits) = (Ray::new([-1.0, 0.5, 0.5], Vec3::X, f32::INFINITY).unwrap(), 0);
            tree.cast(&ray, Vec3::ZERO, |_, reach| {
                visits += 1;
                reach
            });
            assert_eq!(visits, 10_000);
        }
    }
}

#[test]
fn streaming_keeps_the_tree_shallow_and_small() {
    let tile = |id: u32| {
        let corner = Vec3::new((id / 20) as f32, 0.0, (id % 20) as f32);
        Aabb::new(corner, corner + 1.0)
    };
    let mut tree = Bvh::default();
    (0..100_000).for_each(|id| tree.insert(id % 1000, tile(id)));
    tree.validate().unwrap();
    assert!(tree.depth() <= 8 && tree.memory_bytes() < 150_000, "{} {}", tree.depth(), tree.memory_bytes());
}

#[test]
fn interleaved_queries_find_what_single_ones_do() {
    let mut dice = Dice::new(31);
    for count in [0, 100, 60_000] {
        let tree = Bvh::new((0..count).map(|id| (id, dice.bounds(EXTENT, 0.3))));
        let queries: Vec<_> = (0..150).map(|_| any_box(&mut dice)).collect();
        let (mut together, mut singly) = (Vec::new(), Vec::new());
        tree.for_each_overlap_of_many(0..150, |at| queries[at as usize], |_| {}, |at, id| together.push((at, id)));
        (0..).zip(&queries).for_each(|(at, query)| tree.for_each_overlap(query, |id| singly.push((at, id))));
        together.sort_unstable();
        singly.sort_unstable();
        assert!(together == singly && singly.len() >= count as usize, "{count} items");
    }
}

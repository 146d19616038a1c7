use drystone_broadphase::{Activity, BroadPhase, ProxyFilter};
use drystone_geom::Aabb;
use drystone_geom::simd::Cpu;
use drystone_tasks::{Executor, Job, Workers};
use glam::Vec3;

use crate::model::Model;

fn update(broad_phase: &mut BroadPhase) -> Vec<[u32; 2]> {
    let mut pairs = Vec::new();
    broad_phase.update(Cpu::default(), &mut pairs);
    pairs
}

#[test]
fn updates_find_the_pairs_that_brute_force_finds_at_every_simd_level() {
    for seed in 0..24 {
        let mut model = Model::new(seed, [3, 40, 300, 900][seed as usize % 4]);
        let mut copy = BroadPhase::default();
        for round in 0..16 {
            let (expected, mut pairs) = (model.new_pairs(), Vec::new());
            copy.clone_from(&model.broad_phase);
            copy.update(Cpu::all()[round % 4], &mut pairs);
            assert!(pairs == expected, "a copy, seed {seed}, round {round}");
            assert!(update(&mut model.broad_phase) == expected, "seed {seed}, round {round}");
            assert_eq!(model.broad_phase.len(), model.present().count());
            if round == 3 {
                std::mem::swap(&mut copy, &mut model.broad_phase);
            }
            model.edit(!(5..13).contains(&round));
        }
    }
}

#[test]
fn an_update_that_is_shared_among_jobs_finds_the_same_pairs() {
    struct Spawner;
    impl Executor for Spawner {
        fn threads(&self) -> usize {
            3
        }

        fn spawn(&self, job: Job) {
            std::thread::spawn(|| job.run());
        }
    }
    for size in [300, 2000] {
        let (mut model, mut pairs) = (Model::new(3, size), Vec::new());
        for round in 0..6 {
            let expected = model.new_pairs();
            Workers::default()
                .scope(&Spawner, 3, |team| model.broad_phase.update_among(team, Cpu::default(), &mut pairs));
            assert!(pairs == expected, "size {size}, round {round}");
            model.edit(round < 3);
        }
    }
}

#[test]
fn a_lattice_with_equal_keys_pairs_each_box_with_its_neighbours_once() {
    let side = 30;
    let mut broad_phase = BroadPhase::default();
    let cube = |id: u32, shift: f32| {
        let corner = Vec3::new((id % side) as f32, (id / side % side) as f32, (id / side / side) as f32) + shift;
        Aabb::new(corner, corner + 1.0)
    };
    let ids = 0..side * side * side;
    ids.clone().for_each(|id| broad_phase.insert(id, cube(id, 0.0), Activity::Awake, ProxyFilter::of_owner(id)));
    assert_eq!(update(&mut broad_phase).len() as u32, ((3 * side - 2).pow(3) - side.pow(3)) / 2);
    ids.for_each(|id| broad_phase.set_bounds(id, cube(id, 1024.5)));
    assert_eq!(update(&mut broad_phase).len(), 0);
}

#[test]
fn coincident_proxies_whose_masks_match_nothing_make_no_pairs() {
    let cube = Aabb::new(Vec3::ZERO, Vec3::ONE);
    for activity in [Activity::Awake, Activity::Asleep] {
        let mut broad_phase = BroadPhase::default();
        // Enough that testing every pair would not end in any reasonable time.
        for id in 0..200_000 {
            broad_phase.insert(id, cube, activity, ProxyFilter { collides_with: 2, ..ProxyFilter::of_owner(id) });
        }
        assert_eq!(update(&mut broad_phase).len(), 0);
    }
}

#[test]
fn each_side_of_a_filter_must_want_the_other() {
    let filter =
        |layers, collides_with, ignores, group, owner| ProxyFilter { layers, collides_with, ignores, group, owner };
    let own = filter(0b01, 0b110, 0b100, 7, 0);
    let others = [
        (filter(0b010, 1, 0, 0, 1), true),
        (filter(0b001, 1, 0, 0, 1), false),
        (filter(0b110, 1, 0, 0, 1), false),
        (filter(0b010, 2, 0, 0, 1), false),
        (filter(0b010, 1, 1, 0, 1), false),
        (filter(0b010, 1, 0, 7, 1), false),
        (filter(0b010, 1, 0, 0, 0), false),
    ];
    for (other, expected) in others {
        assert_eq!([own.accepts(&other), other.accepts(&own)], [expected; 2], "{other:?}");
    }
}

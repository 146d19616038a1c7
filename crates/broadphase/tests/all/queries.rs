use drystone_broadphase::Activities;
use drystone_geom::simd::Cpu;
use glam::Vec3;

use crate::model::{Model, overlap};

#[test]
fn queries_see_every_edit_from_many_threads() {
    for seed in 0..12 {
        let mut model = Model::new(seed, [5, 90, 700][seed as usize % 3]);
        for round in 0..40 {
            model.edit(round % 8 == 7);
            if round % 5 == 4 {
                model.broad_phase.update(Cpu::default(), &mut Vec::new());
            }
            let choices = [Activities::ALL, Activities::STATIC, Activities::AWAKE | Activities::ASLEEP];
            let queries = choices.map(|among| (model.any_box().grown(2.0), among));
            let model = &model;
            std::thread::scope(|scope| {
                for (bounds, among) in queries {
                    scope.spawn(move || {
                        let mut found = Vec::new();
                        model.broad_phase.for_each_overlap(&bounds, among, |id| found.push(id));
                        found.sort_unstable();
                        let expected = model.present().filter(|(_, entry)| among.contains(entry.activity));
                        let expected = expected.filter(|(_, entry)| overlap(&entry.bounds, &bounds)).map(|(id, _)| id);
                        assert_eq!(found, expected.collect::<Vec<_>>(), "seed {seed}, round {round}");
                    });
                }
            });
        }
    }
}

#[test]
fn a_shrinking_reach_carries_over_from_tree_to_tree() {
    let mut model = Model::new(1, 500);
    for _ in 0..100 {
        model.edit(false);
        let point = model.random.vector() * model.extent * 2.0;
        let distance = |id: u32| {
            let bounds = model.broad_phase.bounds(id);
            let gap = (bounds.min - point).max(point - bounds.max).max(Vec3::ZERO).length();
            if bounds.size().is_finite() && gap > 0.0 { gap } else { f32::MAX }
        };
        let mut nearest = f32::MAX;
        model.broad_phase.nearest(point, f32::MAX, Activities::ALL, |id, reach| {
            assert_eq!(reach, nearest);
            nearest = if distance(id) < reach { distance(id) } else { reach };
            nearest
        });
        assert_eq!(Some(nearest), model.present().map(|(id, _)| distance(id)).min_by(f32::total_cmp));
    }
}

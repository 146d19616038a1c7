use drystone::prelude::*;

use crate::chaos::Chaos;
use crate::kit::*;

#[test]
fn a_snapshot_answers_queries_as_its_world_did() {
    let (mut world, mut chaos) = Chaos::new(8);
    let (probe, filter) = (sphere(0.2), QueryFilter::default());
    let mut dice = Dice(3);
    let mut point = || Vec3::from_array([(); 3].map(|()| dice.below(600) as f32 / 100.0 - 3.0));
    let rays: Vec<_> = (0..40).map(|_| (point() + Vec3::Y * 4.0, point() - Vec3::Y * 3.0)).collect();
    macro_rules! answers {
        ($of:expr) => {{
            let answer = |&(from, along): &(Vec3, Vec3)| {
                let firsts = [
                    $of.cast_ray(from, along, 20.0, filter),
                    $of.cast_shape(&probe, from, Quat::IDENTITY, along, 20.0, filter),
                    $of.closest_point(from, 5.0, filter),
                ];
                let pose = firsts[0].map(|hit| $of.body(hit.body).unwrap().pose());
                let overlaps = [
                    $of.overlap_shape(&probe, from + along, Quat::IDENTITY, filter),
                    $of.overlap_box(along, from, filter),
                    $of.overlap_point(from + along, filter),
                ];
                (firsts, overlaps, $of.cast_ray_all(from, along, 20.0, filter), pose)
            };
            rays.iter().map(answer).collect::<Vec<_>>()
        }};
    }
    // The snapshots are used again, as a server's are.
    let mut history = vec![(Snapshot::default(), Vec::new()); 4];
    for frame in 0..40 {
        chaos.act(&mut world, 3);
        world.step();
        let (snapshot, expected) = &mut history[frame % 4];
        if frame >= 4 {
            assert!(answers!(snapshot) == *expected && answers!(world) != *expected, "frame {frame}");
        }
        world.snapshot_into(snapshot);
        *expected = answers!(world);
    }
}

//! Times of impact.

use drystone_geom::{Pose, proximity};
use drystone_shapes::contact::{Sweep, time_of_impact};

use super::*;

/// Ground whose top is y = 0, in each form.
fn grounds() -> [Shape; 3] {
    let sheet = [[-20.0, -20.0], [-20.0, 20.0], [20.0, 20.0], [20.0, -20.0]].map(|[x, z]| [x, 0.0, z]);
    let slab = ShapeDesc::cuboid([40.0, 0.002, 40.0]).position([0.0, -0.001, 0.0]);
    [Shape::static_compound([slab]), Shape::trimesh(sheet, [[0, 1, 2], [0, 2, 3]]), Shape::plane()].map(Result::unwrap)
}

fn impact(target: &Shape, mover: &Shape, start: Pose, end: Pose) -> Option<f32> {
    time_of_impact(target, mover, &Sweep { start, end, pivot: Vec3::ZERO }, &mut CollideScratch::default())
}

fn between(start: Pose, end: Pose, fraction: f32) -> Transform {
    placed(
        start.position + (end.position - start.position) * fraction,
        math::blend(start.rotation, end.rotation, fraction),
    )
}

#[test]
fn a_tumbling_shape_is_stopped_at_thin_ground() {
    let mut dice = Dice(9);
    for round in 0..40 * KINDS {
        let (shape, convex) = dice.solid(round);
        let [start, end] = [2.0, -2.0].map(|height| Pose::new(dice.vector().with_y(height), dice.rotation()));
        let height = |fraction: f32| convex.bounds_at(&between(start, end, fraction)).min.y;
        for ground in grounds() {
            let fraction = impact(&ground, &shape, start, end).unwrap_or_else(|| panic!("round {round}"));
            // A shallow dip, or one into a triangle that it then leaves, is left to the contacts.
            let shallow = -0.25 * convex.thickness();
            assert!((0..=20).all(|at| height(fraction * at as f32 / 20.0) > shallow), "round {round}");
            assert!(height(fraction) < 0.003, "round {round}");
        }
    }
}

#[test]
fn a_shape_in_touch_slides_freely_but_does_not_pass_through() {
    let mut dice = Dice(10);
    for round in 0..10 * KINDS {
        let (shape, convex) = dice.solid(round);
        let rotation = dice.rotation();
        let rest = -convex.bounds_at(&placed(Vec3::ZERO, rotation)).min.y - 0.002;
        let start = Pose::new([-5.0, rest, 1.0], rotation);
        for ground in grounds() {
            assert_eq!(impact(&ground, &shape, start, Pose::new([5.0, rest, -1.0], rotation)), None);
            let end = Pose::new([5.0, -3.0, -1.0], rotation);
            let fraction = impact(&ground, &shape, start, end).unwrap();
            assert!(fraction > 0.0 && between(start, end, fraction).point(convex.center()).y > 0.0, "round {round}");
        }
    }
}

#[test]
fn no_deep_hit_between_convex_shapes_is_missed() {
    let (mut dice, mut hits) = (Dice(11), 0);
    for round in 0..6 * KINDS * KINDS {
        let ((target, fixed), (shape, convex)) = (dice.solid(round), dice.solid(round / KINDS));
        let heading = dice.vector().normalize() * 2.0;
        let [start, end] = [-heading, heading].map(|end| Pose::new(end + dice.vector() * 0.6, dice.rotation()));
        let gap = |fraction: f32| proximity(&fixed, &convex, &between(start, end, fraction)).separation;
        match impact(&target, &shape, start, end) {
            _ if gap(0.0) < 0.01 => {}
            Some(fraction) => {
                assert!((-1e-3..0.02).contains(&gap(fraction)), "round {round}: {}", gap(fraction));
                hits += 1;
            }
            None => assert!((0..50).all(|at| gap(at as f32 / 49.0) > -0.26 * convex.thickness()), "round {round}"),
        }
    }
    assert!(hits > 100);
}

#[test]
fn a_plank_that_only_spins_is_stopped_by_a_post() {
    let (post, plank) = (Shape::cylinder(0.05, 2.0).unwrap(), Shape::cuboid([4.0, 0.1, 0.1]).unwrap());
    let [start, end] = [-1.0, 1.0].map(|angle| Pose::new([1.5, 0.0, 0.0], math::from_rotation_vector(Vec3::Y * angle)));
    assert!((0.45..0.48).contains(&impact(&post, &plank, start, end).unwrap()));
}

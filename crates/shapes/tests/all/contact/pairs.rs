//! Compounds, either order, and overlaps.

use drystone_geom::proximity;
use drystone_shapes::contact::overlaps;

use super::*;

/// A compound of random parts, and each part in its place.
fn cluster(dice: &mut Dice, count: usize) -> (Shape, Vec<(Convex, Transform)>) {
    let parts = (0..count).map(|kind| {
        let ((shape, convex), position, rotation) = (dice.solid(kind), dice.vector() * 1.5, dice.rotation());
        (shape.desc().position(position).rotation(rotation), (convex, placed(position, rotation)))
    });
    let (descs, parts): (Vec<_>, Vec<_>) = parts.unzip();
    (Shape::static_compound(descs).unwrap(), parts)
}

#[test]
fn compounds_meet_where_their_parts_do() {
    let (mut dice, mut touches) = (Dice(7), 0);
    for round in 0..150 {
        let ((first, own), (second, theirs)) = (cluster(&mut dice, 9), cluster(&mut dice, 1 + round % 9));
        let place = placed(dice.vector() * 1.5, dice.rotation());
        let (patches, allowance) = contacts(&first, &second, &query(place, Vec3::ZERO));
        let mut nearest = f32::INFINITY;
        for (a, b) in (0..own.len()).flat_map(|a| (0..theirs.len()).map(move |b| (a, b))) {
            let truth = proximity(&own[a].0, &theirs[b].0, &(own[a].1.inverse() * place * theirs[b].1));
            let children = |patch: &&ShapePatch| {
                [first.sub_shape_of(patch.parts[0]), second.sub_shape_of(patch.parts[1])]
                    .map(|child| child.unwrap().index)
            };
            let found = patches.iter().find(|patch| children(patch) == [a, b]);
            nearest = nearest.at_most(truth.separation);
            if truth.separation < -0.05 {
                let manifold = found.expect("overlapping parts have a patch").manifold;
                assert!(
                    (manifold.least_separation() / truth.separation - 1.0).abs() < 0.1,
                    "round {round}: {manifold:?} {truth:?}"
                );
                touches += usize::from(manifold.normal.dot(own[a].1.vector(truth.normal)) > 0.99);
            }
            assert!(found.is_none() || truth.separation < 3.0 * MARGIN, "round {round}");
        }
        assert!(!patches.is_empty() || allowance <= nearest + MARGIN);
        assert_eq!(overlaps(&first, &second, &place, &mut CollideScratch::default()), nearest < 0.0, "round {round}");
    }
    assert!(touches > 50);
}

#[test]
fn the_order_of_the_shapes_does_not_matter() {
    let mut dice = Dice(8);
    let sheet = Shape::trimesh([[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]], [[0, 1, 2]]).unwrap();
    for ground in [
        sheet,
        Shape::plane().unwrap(),
        Shape::static_compound([ShapeDesc::plane(), ShapeDesc::sphere(0.01).position([9.0; 3])]).unwrap(),
    ] {
        for round in 0..10 * KINDS {
            let ((shape, convex), mut place) = (dice.solid(round), placed(dice.vector(), dice.rotation()));
            place.origin.y = convex.extent(place.inverse_vector(Vec3::NEG_Y)) + 0.3;
            let (forward, _) = contacts(&ground, &shape, &query(place, Vec3::NEG_Y * 0.4));
            let (backward, _) = contacts(&shape, &ground, &query(place.inverse(), place.inverse_vector(Vec3::Y * 0.4)));
            assert_eq!((forward.len(), backward.len()), (1, 1), "round {round}");
            assert!((least_separation(&forward) - 0.3).abs() + (least_separation(&backward) - 0.3).abs() < 1e-3);
            assert!(place.vector(backward[0].manifold.normal).distance(Vec3::NEG_Y) < 1e-4);

            let mut scratch = CollideScratch::default();
            for (lowered, expected) in [(0.29, false), (0.31, true)] {
                let place = Transform { origin: place.origin - Vec3::Y * lowered, ..place };
                assert_eq!(overlaps(&ground, &shape, &place, &mut scratch), expected);
                assert_eq!(overlaps(&shape, &ground, &place.inverse(), &mut scratch), expected);
            }
        }
    }
}

#[test]
fn a_spinning_plank_gets_a_contact_before_its_end_swings_in() {
    let (floor, plank) = (Shape::cuboid([20.0, 2.0, 20.0]).unwrap(), Shape::cuboid([4.0, 0.1, 0.3]).unwrap());
    let resting = query(placed([0.0, 1.5, 0.0], Quat::IDENTITY), Vec3::ZERO);
    assert!(contacts(&floor, &plank, &PairQuery { turn: Vec3::Y * 0.5, ..resting }).0.is_empty());
    assert_eq!(contacts(&floor, &plank, &PairQuery { turn: Vec3::Z * 0.5, ..resting }).0.len(), 1);
}

#[test]
fn the_spin_of_a_ball_does_not_hide_what_is_about_to_hit_it() {
    let (ball, second) = (Shape::sphere(0.1).unwrap(), placed([2.0, 0.0, 0.0], Quat::IDENTITY));
    let first_turn = Vec3::Z * 0.5;
    let seen = query(second, Vec3::NEG_X * 3.0 - first_turn.cross(second.origin));
    let (patches, _) = contacts(&ball, &ball, &PairQuery { turn: -first_turn, first_turn, ..seen });
    assert!(patches[0].manifold.normal.distance(Vec3::X) < 1e-4 && (least_separation(&patches) - 1.8).abs() < 1e-4);
}

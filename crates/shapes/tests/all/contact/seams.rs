//! Seams, kerbs and near misses.

use super::*;

/// A 2 m tile whose top is at y = 0 and whose near side is at x = 0, in each form that ground comes in.
fn tiles() -> Vec<(&'static str, Shape)> {
    let offset = Vec3::new(1.0, -1.0, 0.0);
    let mesh = Shape::cuboid([2.0; 3]).unwrap().mesh();
    let corners: Vec<Vec3> = mesh.vertices.iter().map(|&vertex| vertex + offset).collect();
    let sheet = [[0.0, -1.0], [0.0, 1.0], [2.0, 1.0], [2.0, -1.0]].map(|[x, z]| [x, 0.0, z]);
    vec![
        ("box", Shape::static_compound([ShapeDesc::cuboid([2.0; 3]).position(offset)]).unwrap()),
        ("hull", Shape::convex(corners.clone()).unwrap()),
        ("closed mesh", Shape::trimesh(corners, mesh.indices.iter().copied()).unwrap()),
        ("open mesh", Shape::trimesh(sheet, [[0, 1, 2], [0, 2, 3]]).unwrap()),
    ]
}

#[test]
fn nothing_trips_on_the_next_tile_and_that_tile_takes_its_weight() {
    let mut dice = Dice(4);
    for (name, tile) in tiles() {
        for round in 0..20 * KINDS {
            let (shape, convex) = dice.solid(round);
            let yaw = math::from_rotation_vector(Vec3::Y * (dice.signed() * (round / KINDS % 2) as f32));
            let lying =
                math::from_rotation_vector(Vec3::X * (std::f32::consts::FRAC_PI_2 * (round / KINDS / 2 % 2) as f32));
            let mut place = placed([-0.9, 0.0, 0.1 * dice.signed()], math::compose(yaw, lying));
            place.origin.y = convex.extent(place.inverse_vector(Vec3::NEG_Y)) - 2e-4;
            let travel = Vec3::X * (0.005 + 0.3 * dice.signed().abs() * dice.signed().abs());
            let (mut cache, mut scratch, mut patches) = (PairCache::default(), CollideScratch::default(), Vec::new());
            while place.origin.x < 0.9 {
                place.origin += travel;
                patches.clear();
                collide(&tile, &shape, &query(place, travel), &mut cache, &mut scratch, &mut patches);
                assert!(!trips(&patches, travel), "{name}, round {round}, at {}: {patches:?}", place.origin);
                assert!(least_separation(&patches) > -1e-3, "{name}, round {round}, at {}: {patches:?}", place.origin);
            }
            assert!(least_separation(&patches) < 0.0, "{name}, round {round}");
        }
    }
}

#[test]
fn a_kerb_stops_every_shape() {
    let mut dice = Dice(5);
    for (name, tile) in tiles().into_iter().take(3) {
        for round in 0..10 * KINDS {
            let ((shape, convex), mut place) = (dice.solid(round), placed([-3.0, 0.0, 0.0], Quat::IDENTITY));
            place.origin.y = convex.extent(Vec3::NEG_Y) - 0.01;
            let travel = Vec3::X * 3.5;
            assert!(trips(&contacts(&tile, &shape, &query(place, travel)).0, travel), "{name}, round {round}");
        }
    }
}

#[test]
fn a_sunken_stack_keeps_the_contacts_that_hold_it_and_is_not_asked_again() {
    let cube = Shape::cuboid([1.0; 3]).unwrap();
    for depth in [0.0, 0.001, 0.004, 0.02] {
        let ask = |origin: [f32; 3]| contacts(&cube, &cube, &query(placed(origin, Quat::IDENTITY), Vec3::ZERO));
        for offset in [[0.5, 0.0], [0.5, 0.5], [0.0, 0.0], [0.95, 0.0]] {
            let (patches, allowance) = ask([offset[0], 1.0 - depth, offset[1]]);
            assert_eq!((patches[0].manifold.normal, patches[0].manifold.points().len()), (Vec3::Y, 4));
            assert!(allowance > MARGIN);
        }
        assert!(ask([1.0, 1.0 - depth, 0.0]).1 > 0.001, "a neighbour along an edge");
    }
}

#[test]
fn a_fast_shape_gets_a_contact_that_acts_just_if_it_would_hit() {
    let mut dice = Dice(6);
    for round in 0..12 * KINDS * KINDS {
        let ((target, fixed), (shape, convex)) = (dice.solid(round), dice.solid(round / KINDS));
        let heading = dice.vector().normalize();
        let (mut place, travel) = (placed(dice.vector() * 0.7 - heading * 2.5, dice.rotation()), heading * 5.0);
        let hit = drystone_geom::cast_shape(&fixed, &convex, &place, heading, 5.0);
        let (patches, _) = contacts(&target, &shape, &query(place, travel));
        let Some(hit) = hit else {
            assert!(
                patches
                    .iter()
                    .all(|patch| patch.manifold.least_separation() + patch.manifold.normal.dot(travel) > -3e-3),
                "round {round}"
            );
            continue;
        };
        place.origin += heading * (hit.distance + 0.1);
        if hit.depth == 0.0
            && hit.normal.dot(heading) < -0.3
            && drystone_geom::proximity(&fixed, &convex, &place).separation < -0.01
        {
            let manifold = patches.first().unwrap_or_else(|| panic!("round {round}")).manifold;
            let stop = manifold.least_separation() / -manifold.normal.dot(heading);
            assert!((stop - hit.distance).abs() < 0.02, "round {round}: {stop} {hit:?} {manifold:?}");
        }
    }
}

#[test]
fn a_ball_at_rest_past_an_edge_is_tipped_off() {
    for (name, tile) in tiles() {
        let place = placed([-0.02, 0.4995, 0.3], Quat::IDENTITY);
        let (patches, _) = contacts(&tile, &Shape::sphere(0.5).unwrap(), &query(place, Vec3::ZERO));
        assert!(patches.len() == 1 && (patches[0].manifold.normal.x + 0.04).abs() < 1e-3, "{name}: {patches:?}");
    }
}

use std::f32::consts::TAU;

use drystone_geom::{Hull, HullError, math};
use glam::Vec3;

use crate::dice::Dice;

/// The hull, after checking that it is sound, that its vertices are among the points and that it holds them all.
#[track_caller]
fn checked(points: &[Vec3], slack: f32) -> Hull {
    let hull = Hull::new(points).unwrap();
    hull.validate().unwrap();
    let stride = 1 + points.len() * hull.face_count() / 2_000_000;
    for (plane, point) in
        hull.planes().iter().flat_map(|plane| points.iter().step_by(stride).map(move |point| (plane, point)))
    {
        assert!(plane.distance(*point) <= slack, "{point} is {} outside", plane.distance(*point));
    }
    hull
}

fn counts(hull: &Hull) -> [usize; 3] {
    [hull.vertices().len(), hull.edges().len(), hull.face_count()]
}

fn ring(count: u32, y: f32) -> impl Iterator<Item = Vec3> {
    (0..count).map(move |step| libm::sincosf(TAU * step as f32 / count as f32)).map(move |(x, z)| Vec3::new(x, y, z))
}

#[test]
fn points_that_span_no_area_are_refused() {
    let line: Vec<Vec3> = (0..10).map(|step| Vec3::new(1.0, 2.0, 3.0) * 0.1 * step as f32).collect();
    for count in 0..3 {
        assert_eq!(Hull::new(&line[..count]), Err(HullError::TooFewPoints(count)));
    }
    assert_eq!(Hull::new(&line), Err(HullError::Collinear));
    assert_eq!(Hull::new(&[Vec3::ONE; 100]), Err(HullError::Coincident(0.0)));
    let speck = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|corner| corner * 1e-23);
    assert!(matches!(Hull::new(&speck), Err(HullError::Coincident(_))));
    assert!(matches!(Hull::new(&[Vec3::X, Vec3::Y, Vec3::NAN, Vec3::Z]), Err(HullError::NotFinite { index: 2, .. })));
}

#[test]
fn a_flat_grid_gives_a_plate_however_it_is_turned() {
    let mut dice = Dice::new(1);
    for _ in 0..50 {
        let turn = math::from_rotation_vector(dice.vector() * 2.0);
        let grid: Vec<Vec3> =
            (0..25).map(|at| math::rotate(turn, Vec3::new((at % 5) as f32, 0.0, (at / 5) as f32))).collect();
        let plate = checked(&grid, 2e-5);
        assert_eq!(plate.vertices().len(), 8);
        assert!((plate.mass_properties().mass / 16.0 - 1e-3).abs() < 1e-5);
    }
}

#[test]
fn a_thin_plate_keeps_its_own_thickness() {
    let corners: Vec<Vec3> = ring(4, 0.0).chain(ring(4, 1e-4)).collect();
    assert!((checked(&corners, 1e-6).mass_properties().mass - 2e-4).abs() < 1e-8);
}

#[test]
fn a_shuffled_and_turned_lattice_gives_a_cube() {
    for (shift, volume_slack, slack) in [(0.0, 1e-4, 1e-5), (1000.0, 1e-3, 5e-4)] {
        for seed in 0..100 {
            let mut dice = Dice::new(seed);
            let turn = math::from_rotation_vector(dice.vector() * 3.0);
            let site = |at: u32| Vec3::from([at % 11, at / 11 % 11, at / 121].map(|step| step as f32 / 10.0));
            let mut points: Vec<Vec3> = (0..1331).map(|at| math::rotate(turn, site(at)) + Vec3::X * shift).collect();
            (1..points.len()).for_each(|at| points.swap(at, dice.below(at + 1)));
            let cube = checked(&points, slack);
            assert!((cube.mass_properties().mass - 1.0).abs() < volume_slack);
            assert_eq!(counts(&cube), [8, 12, 6], "seed {seed} at {shift}");
        }
    }
}

#[test]
fn a_prism_keeps_every_side_and_has_two_whole_caps() {
    let prism = checked(&ring(256, 0.0).chain(ring(256, 1.0)).collect::<Vec<_>>(), 1e-5);
    assert!((prism.mass_properties().mass - 3.1413).abs() < 1e-3);
    assert_eq!(counts(&prism), [512, 768, 258]);
}

#[test]
fn hulls_hold_their_points_at_any_size_and_proportion() {
    let mut dice = Dice::new(2);
    for round in 0..1500 {
        let size = [1e-4, 1.0, 1e4][round % 3];
        let stretch = Vec3::from([(); 3].map(|()| [1.0, 1.0, 0.1, 1e-3, 1e-5][dice.below(5)])).with_x(1.0) * size;
        let (turn, center) =
            (math::from_rotation_vector(dice.vector() * 2.0), dice.vector() * size * [0.0, 5.0][round % 2]);
        let point = |dice: &mut Dice| if round % 5 == 0 { dice.vector().normalize_or_zero() } else { dice.vector() };
        let points: Vec<Vec3> =
            (0..4 + dice.below(120)).map(|_| center + math::rotate(turn, point(&mut dice) * stretch)).collect();
        if stretch.with_x(0.0).max_element() < 1e-4 * size && Hull::new(&points) == Err(HullError::Collinear) {
            continue;
        }
        let hull = checked(&points, 2e-5 * size);
        for direction in [(); 8].map(|()| dice.vector().normalize_or(Vec3::X)) {
            let farthest = points.iter().map(|point| point.dot(direction)).max_by(f32::total_cmp).unwrap();
            let support = hull.vertices()[hull.support_vertex(direction)].dot(direction);
            // A flat cloud is thickened by a thousandth of its extent.
            assert!((-3e-5..2e-3).contains(&((support - farthest) / size)), "round {round}: {support} for {farthest}");
        }
    }
}

#[test]
fn dense_round_clouds_give_sound_hulls() {
    let mut dice = Dice::new(3);
    let ball: Vec<Vec3> = (0..30_000).map(|_| dice.vector().normalize_or(Vec3::X)).collect();
    assert!((checked(&ball, 1e-5).mass_properties().mass - 2.0 * TAU / 3.0).abs() < 5e-3);
    let cylinder: Vec<Vec3> = ring(20_000, 0.0).chain(ring(20_000, 1.0)).collect();
    assert!((checked(&cylinder, 1e-5).mass_properties().mass - TAU / 2.0).abs() < 1e-4);
    let cone: Vec<Vec3> = ring(20_000, 0.0).chain([Vec3::Y]).collect();
    assert!((checked(&cone, 1e-5).mass_properties().mass - TAU / 6.0).abs() < 1e-4);
}

#[test]
fn a_shrunk_hull_has_its_faces_moved_in() {
    let pyramid = Hull::new(&ring(4, 0.0).chain([Vec3::Y]).collect::<Vec<_>>()).unwrap();
    let shrunk = pyramid.shrunk(0.1).unwrap();
    assert_eq!(counts(&shrunk), counts(&pyramid));
    for plane in pyramid.planes() {
        assert!((plane.distance(shrunk.vertices()[shrunk.support_vertex(plane.normal)]) + 0.1).abs() < 1e-5);
    }
    assert_eq!(pyramid.shrunk(0.5), None);
}

#[test]
fn rounding_never_makes_a_thin_plate_larger() {
    let mut dice = Dice::new(12);
    for _ in 0..60 {
        let outline = |step: u32| Vec3::new(libm::sinf(0.21 * step as f32), 0.0, libm::cosf(0.21 * step as f32));
        let points: Vec<Vec3> = (0..30).map(|step| outline(step) * (1.0 + 0.02 * dice.vector().x)).collect();
        let hull = Hull::new(&points).unwrap();
        let rounded = drystone_geom::Convex::hull(hull.clone()).rounded(0.4);
        for plane in hull.planes() {
            let beyond = rounded.extent(plane.normal) - plane.offset;
            assert!(beyond < 5e-4, "{beyond}");
        }
    }
}

#[test]
fn rounding_moves_no_part_of_a_hull_outward() {
    let mut dice = Dice::new(13);
    for round in 0..1500 {
        let stretch = Vec3::from([(); 3].map(|()| [1.0, 0.1, 1e-2, 1e-3, 1e-4][dice.below(5)])).with_x(1.0);
        let turn = math::from_rotation_vector(dice.vector() * [0.0, 2.0][round % 2]);
        let points: Vec<Vec3> = (0..4 + dice.below(30)).map(|_| math::rotate(turn, dice.vector() * stretch)).collect();
        let Ok(hull) = Hull::new(&points) else { continue };
        let sharp = drystone_geom::Convex::hull(hull.clone());
        let rounded = sharp.clone().rounded([0.4, 1e-3, 1e-5][round % 3]);
        let others = [(); 20].map(|()| dice.vector().normalize_or(Vec3::X));
        for direction in hull.planes().iter().map(|plane| plane.normal).chain(others) {
            let beyond = rounded.extent(direction) - sharp.extent(direction);
            assert!(beyond <= 12.0 * hull.tolerance(), "round {round}: {beyond} along {direction}");
        }
    }
}

#[test]
fn points_that_are_too_far_to_work_with_are_refused() {
    assert!(matches!(Hull::new(&[Vec3::X, Vec3::Y, Vec3::Z, Vec3::MAX]), Err(HullError::TooFar { index: 3, .. })));
    let speck = [Vec3::ZERO, Vec3::X * 1e-6, Vec3::Y * 1e-6].map(|point| point.with_z(1e9));
    assert!(matches!(Hull::new(&speck), Err(HullError::Coincident(_))));
}

#[test]
fn the_farthest_vertex_of_a_fine_hull_is_found_far_from_the_origin() {
    let (mut dice, far) = (Dice::new(41), Vec3::new(-7500.0, -7500.0, -10_000.0));
    let turn = drystone_geom::math::from_rotation_vector(Vec3::new(0.3, 0.9, -0.5));
    let ring = |count: usize, radius: f32, y: f32| {
        let angle = move |at: usize| std::f32::consts::TAU * at as f32 / count as f32;
        (0..count).map(move |at| Vec3::new(radius * libm::cosf(angle(at)), y, radius * libm::sinf(angle(at))))
    };
    let rings = ring(100, 0.9, 0.0).chain(ring(15, 0.25, 0.13)).chain(ring(15, 0.7, -0.5));
    let hull =
        Hull::new(&rings.map(|point| far + drystone_geom::math::rotate(turn, point)).collect::<Vec<_>>()).unwrap();
    for _ in 0..20_000 {
        let direction = crate::solids::direction(&mut dice);
        let height = |vertex: &Vec3| (*vertex - far).dot(direction);
        let best = hull.vertices().iter().map(height).max_by(f32::total_cmp).unwrap();
        let found = hull.support_vertex_from(direction, dice.below(hull.vertices().len()));
        assert!(best - height(&hull.vertices()[found]) < 1e-5, "along {direction}");
    }
}

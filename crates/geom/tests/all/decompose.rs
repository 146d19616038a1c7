use std::f32::consts::TAU;

use drystone_geom::{DecomposeError, DecomposeOptions, Decomposition, Hull, MeshError, TriMesh, decompose, math};
use glam::Vec3;

use crate::dice::Dice;

type Soup = Vec<[Vec3; 3]>;

const CUP: [[f32; 2]; 6] = [[0.0, 0.0], [0.5, 0.0], [0.5, 1.0], [0.4, 1.0], [0.4, 0.1], [0.0, 0.1]];

fn lathe(profile: &[[f32; 2]], sides: u32) -> Soup {
    let at = |[radius, y]: [f32; 2], step: u32| {
        let (sine, cosine) = libm::sincosf(TAU * (step % sides) as f32 / sides as f32);
        Vec3::new(radius * sine, y, radius * cosine)
    };
    let quad = |pair: &[[f32; 2]], step| {
        let [a, b, c, d] = [at(pair[0], step), at(pair[0], step + 1), at(pair[1], step + 1), at(pair[1], step)];
        [[a, b, c], [a, c, d]]
    };
    profile.windows(2).flat_map(|pair| (0..sides).flat_map(move |step| quad(pair, step))).collect()
}

fn prism(radius: f32, height: f32) -> Soup {
    lathe(&[[0.0, 0.0], [radius, 0.0], [radius, height], [0.0, height]], 4)
}

fn moved(soup: &[[Vec3; 3]], turn: Vec3, shift: Vec3) -> Soup {
    soup.iter()
        .map(|corners| corners.map(|corner| math::rotate(math::from_rotation_vector(turn), corner) + shift))
        .collect()
}

fn indices(soup: &[[Vec3; 3]]) -> Vec<[u32; 3]> {
    (0..soup.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect()
}

/// How far a point is outside all the hulls' planes; negative inside one.
fn outside(hulls: &[Hull], point: Vec3) -> f32 {
    let of = |hull: &Hull| hull.planes().iter().map(|plane| plane.distance(point)).max_by(f32::total_cmp).unwrap();
    hulls.iter().map(of).min_by(f32::total_cmp).unwrap()
}

/// The decomposition, after checking that it is sound and covers the surface.
#[track_caller]
fn covered(soup: &[[Vec3; 3]], tolerance: f32, maximum_hulls: u32) -> Decomposition {
    let options = DecomposeOptions::new().tolerance(tolerance).maximum_hulls(maximum_hulls);
    let found = decompose(soup.as_flattened(), &indices(soup), &options).unwrap();
    assert!((1..=maximum_hulls as usize).contains(&found.hulls.len()));
    found.hulls.iter().for_each(|hull| hull.validate().unwrap());
    for point in soup.iter().flat_map(|&[a, b, c]| [a, (a + b + c) / 3.0]) {
        assert!(outside(&found.hulls, point) <= 0.25 * tolerance, "{point} is not covered");
    }
    found
}

/// Checks that the hulls take no point that is well clear of the mesh, among those for which `is_free` holds.
#[track_caller]
fn assert_leaves_room(soup: &[[Vec3; 3]], hulls: &[Hull], clearance: f32, is_free: impl Fn(Vec3) -> bool) {
    let (mesh, mut dice) = (TriMesh::new(soup.as_flattened(), &indices(soup), true).unwrap(), Dice::new(5));
    let points = (0..10_000).map(|_| mesh.bounds().center() + dice.vector() * mesh.bounds().size() * 0.5);
    let clear: Vec<Vec3> =
        points.filter(|&point| is_free(point) && mesh.closest_point(point, clearance).is_none()).collect();
    assert!(clear.len() > 200);
    assert_eq!(clear.into_iter().find(|&point| outside(hulls, point) < 0.0), None);
}

#[test]
fn a_convex_mesh_stays_one_hull() {
    let found = covered(&prism(1.0, 2.0), 0.01, 64);
    assert_eq!((found.hulls.len(), found.hulls[0].face_count()), (1, 6));
}

#[test]
fn a_cup_stays_hollow_whether_it_is_solid_open_inside_out_or_scrambled() {
    let solid = lathe(&CUP, 16);
    let inside_out: Soup = solid.iter().map(|&[a, b, c]| [a, c, b]).collect();
    let scrambled: Soup = solid
        .iter()
        .zip(&inside_out)
        .enumerate()
        .filter(|(at, _)| at % 13 != 0)
        .map(|(at, (&a, &b))| if at % 3 == 0 { a } else { b })
        .collect();
    for cup in [solid, inside_out, scrambled, lathe(&CUP[..3], 16)] {
        let found = covered(&cup, 0.02, 256);
        assert!(found.error <= 0.02, "{}", found.error);
        assert_leaves_room(&cup, &found.hulls, 0.03, |point| point.y > 0.1 && point.with_y(0.0).length() < 0.39);
    }
}

#[test]
fn a_thick_solid_is_filled_and_its_dent_is_not() {
    let mortar = lathe(&[[0.0, 0.0], [1.0, 0.0], [1.0, 1.5], [0.6, 1.5], [0.0, 0.9]], 12);
    let found = covered(&mortar, 0.03, 64);
    assert_leaves_room(&mortar, &found.hulls, 0.045, |point| point.y > 0.9 + point.with_y(0.0).length());
    let mut dice = Dice::new(6);
    for point in (0..2000).map(|_| dice.vector() * Vec3::new(0.65, 0.4, 0.65) + Vec3::Y * 0.45) {
        assert!(outside(&found.hulls, point) < 0.01, "{point} is in a void");
    }
}

#[test]
fn solids_that_cross_each_other_keep_their_own_hulls() {
    let bar = moved(&prism(0.1, 2.0), Vec3::ZERO, Vec3::NEG_Y);
    let jack: Soup =
        [Vec3::ZERO, Vec3::X * 1.3, Vec3::Z * 1.7].into_iter().flat_map(|turn| moved(&bar, turn, Vec3::ZERO)).collect();
    assert_eq!(covered(&jack, 0.01, 64).hulls.len(), 3);
}

#[test]
fn a_turned_torus_far_from_the_origin_keeps_its_hole() {
    let tube: Vec<[f32; 2]> = (0..=12)
        .map(|step| libm::sincosf(TAU * (step % 12) as f32 / 12.0))
        .map(|(y, x)| [1.0 + 0.25 * x, 0.25 * y])
        .collect();
    let center = Vec3::new(300.0, -40.0, 7.0);
    let torus = moved(&lathe(&tube, 24), Vec3::new(0.3, 1.0, 0.7), center);
    let found = covered(&torus, 0.03, 64);
    assert!(found.hulls.len() <= 24, "{}", found.hulls.len());
    assert_leaves_room(&torus, &found.hulls, 0.045, |point| point.distance(center) < 0.75);
}

#[test]
fn the_cap_wins_over_the_tolerance_and_the_error_says_so() {
    let errors = [1, 8].map(|most| covered(&lathe(&CUP, 16), 0.005, most).error);
    assert!((0.4 / 1.5..=0.4).contains(&errors[0]) && (0.005..0.2).contains(&errors[1]), "{errors:?}");
}

#[test]
fn loose_triangles_are_covered_within_the_cap_and_the_same_each_time() {
    let mut dice = Dice::new(7);
    for count in [1, 2, 10, 150] {
        let soup: Soup = (0..count)
            .map(|_| dice.vector())
            .collect::<Vec<_>>()
            .into_iter()
            .map(|at| [(); 3].map(|()| at + dice.vector() * 0.3))
            .collect();
        assert_eq!(covered(&soup, 0.02, 12).hulls, covered(&soup, 0.02, 12).hulls);
    }
}

#[test]
fn bad_meshes_and_options_are_refused() {
    let (corners, options) = ([Vec3::X, Vec3::Y, Vec3::Z], DecomposeOptions::new());
    let error = |triangles: &[[u32; 3]], options| decompose(&corners, triangles, &options).unwrap_err();
    assert_eq!(error(&[], options), DecomposeError::Mesh(MeshError::NoTriangles));
    assert!(matches!(error(&[[0, 1, 3]], options), DecomposeError::Mesh(MeshError::IndexOutOfRange { index: 3, .. })));
    assert_eq!(error(&[[0, 1, 2]], options.tolerance(0.0)), DecomposeError::Tolerance(0.0));
    assert_eq!(error(&[[0, 1, 2]], options.maximum_hulls(0)), DecomposeError::MaximumHulls(0));
}

#[test]
fn flat_pieces_at_the_farthest_coordinates_are_covered() {
    let rim = [Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X].map(|outward| (outward + Vec3::Y) * 1e9);
    let funnel: Soup = (0..4).map(|side| [Vec3::ZERO, rim[side], rim[(side + 1) % 4]]).collect();
    covered(&funnel, 6e7, 4);
}

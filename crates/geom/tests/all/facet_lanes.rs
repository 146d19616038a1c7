//! One shape against a triangle in each lane, compared with the routines for one triangle.

use drystone_geom::math::Bounded;
use drystone_geom::simd::{Cpu, Isa, Lanes, WideVec3};
use drystone_geom::wide::{FacetLanes, WideFacet};
use drystone_geom::{Convex, Facet, Hull, NarrowPhase, Transform, dispatch};
use glam::Vec3;

use crate::dice::Dice;
use crate::solids::{direction, place};

fn in_lanes<I: Isa>(isa: I, vector: impl Fn(usize) -> Vec3) -> WideVec3<I> {
    WideVec3::load(isa, &[0, 1, 2].map(|axis| Lanes(std::array::from_fn(|lane| vector(lane)[axis]))), 0)
}

/// Returns the number of points that were compared.
fn compare<I: Isa>(isa: I, (shape, pose): (&Convex, &Transform), cases: &[(Facet, Vec3); 16]) -> usize {
    let wide = WideFacet {
        vertices: [0, 1, 2].map(|at| in_lanes(isa, |lane| cases[lane].0.vertices[at])),
        normal: in_lanes(isa, |lane| cases[lane].0.normal),
    };
    let (mut lanes, mut narrow, all) = (FacetLanes::default(), NarrowPhase::default(), (1 << I::LANES) - 1);
    lanes.find_lowest(&wide, (shape, pose), all);
    let clipped = lanes.clip(&wide, (shape, pose), in_lanes(isa, |lane| cases[lane].1), all);
    let (mut compared, near) = (0, 1e-3 * shape.outer_radius());
    for (lane, (facet, shift)) in cases.iter().enumerate().take(I::LANES) {
        let (closest, found) = (NarrowPhase::closest_to_plane(facet, shape, pose), lanes.plane(lane, shape.radius()).1);
        assert!((found.separation - closest.separation).abs() < near, "{found:?} {closest:?}");
        assert!(found.points[1].distance(closest.points[1]) < near, "{found:?} {closest:?}");
        if clipped >> lane & 1 != 0 {
            let wanted = narrow.over_facet(facet, shape, &Transform { origin: pose.origin + shift, ..*pose }, &closest);
            let found = lanes.manifold(lane, shape, &mut narrow);
            assert_eq!((found.points().len(), found.rolling_radii), (wanted.points().len(), wanted.rolling_radii));
            for (own, point) in found.points().iter().zip(wanted.points()) {
                let error = own.position.distance(point.position).at_least((own.separation - point.separation).abs());
                assert!(own.feature == point.feature && error < near, "{found:?} {wanted:?}");
                compared += 1;
            }
        }
    }
    compared
}

#[test]
fn lanes_find_the_same_lowest_points_and_clip_the_same_faces() {
    let (mut dice, mut compared) = (Dice::new(7), [0; 6]);
    for round in 0..600 {
        let scale = [0.01, 1.0, 100.0][round / 6 % 3];
        let size = (dice.vector().abs() + 0.2) * scale;
        let mut hull = |count: usize| {
            let points: Vec<_> = (0..count).map(|_| direction(&mut dice) * size + 0.3 * size).collect();
            Ok(Convex::hull(Hull::new(&points).unwrap()))
        };
        let shape = match round % 6 {
            0 => Convex::capsule(size.x, size.y),
            1 => Convex::cuboid(size),
            2 => hull(14),
            3 => hull(100),
            4 => Convex::cylinder(size.x, size.y),
            _ => Convex::sphere(size.x),
        };
        let (shape, pose) = (shape.unwrap(), place(&mut dice, scale));
        let cases = std::array::from_fn(|_| {
            let [a, b, c] = [0; 3].map(|_| pose.origin + dice.vector() * (2.0 * scale));
            (Facet { vertices: [a, b, c], normal: (b - a).cross(c - a).normalize() }, dice.vector() * (0.2 * scale))
        });
        for cpu in Cpu::all() {
            compared[round % 6] += dispatch!(cpu, isa => compare(isa, (&shape, &pose), &cases));
        }
    }
    assert!(compared[..3].iter().all(|&count| count > 500), "{compared:?}");
}

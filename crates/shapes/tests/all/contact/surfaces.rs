//! Meshes, heightfields and planes.

use drystone_geom::{Heightfield, Triangle, proximity};
use drystone_shapes::contact::{NearbyTriangles, collide_nearby};
use drystone_shapes::{HeightfieldDesc, HeightfieldMaterial};

use super::*;

/// The same ground as a heightfield and as a mesh, and its triangles.
fn grounds(spacing: f32, mut height: impl FnMut(f32, f32) -> f32) -> ([Shape; 2], Vec<Triangle>) {
    let side = (6.0 / spacing) as u32 + 1;
    let along = |index: u32| (index as f32 - 0.5 * (side - 1) as f32) * spacing;
    let heights: Vec<f32> = (0..side * side).map(|at| height(along(at % side), along(at / side))).collect();
    let scale = Vec3::new(spacing, 1.0, spacing);
    let triangles: Vec<Triangle> =
        Heightfield::new(side as _, side as _, &heights, scale).unwrap().triangles().collect();
    let field = Shape::heightfield(HeightfieldDesc::new(heights, [side; 2]).scale(scale)).unwrap();
    let mesh = ShapeDesc::triangles(triangles.iter().flat_map(|triangle| triangle.vertices)).build().unwrap();
    ([field, mesh], triangles)
}

#[test]
fn level_ground_gives_one_upright_patch_however_the_shape_lies_or_slides() {
    let mut dice = Dice(1);
    for spacing in [0.1, 1.0] {
        let ([field, mesh], _) = grounds(spacing, |_, _| 0.0);
        for round in 0..60 * KINDS {
            let (shape, convex) = dice.solid(round);
            let rotation =
                [Quat::IDENTITY, math::from_rotation_vector(Vec3::X * std::f32::consts::FRAC_PI_2), dice.rotation()]
                    [round / KINDS % 3];
            let (mut place, depth) = (placed(dice.vector(), rotation), 0.002 * dice.signed());
            place.origin.y = convex.extent(place.inverse_vector(Vec3::NEG_Y)) - depth;
            let travel = dice.vector().with_y(0.0) * 0.2;
            for ground in [&field, &mesh, &Shape::plane().unwrap()] {
                let (patches, allowance) = contacts(ground, &shape, &query(place, travel));
                assert!(
                    patches.len() == 1 && patches[0].manifold.normal.distance(Vec3::Y) < 1e-6,
                    "round {round}: {patches:?}"
                );
                assert!(
                    (least_separation(&patches) + depth).abs() < 5e-4 && allowance > 0.001,
                    "round {round}: {patches:?}"
                );
            }
        }
    }
}

#[test]
fn a_box_on_a_fine_mesh_stands_on_its_own_corners() {
    let ([field, _], _) = grounds(0.1, |_, _| 0.0);
    let (cube, mut dice, mut names) = (Shape::cuboid([1.0; 3]).unwrap(), Dice(2), None);
    for _ in 0..100 {
        let place = placed(dice.vector().with_y(0.4999), math::from_rotation_vector(Vec3::Y * dice.signed()));
        let (patches, _) = contacts(&field, &cube, &query(place, Vec3::ZERO));
        let points = patches[0].manifold.points();
        assert!(
            points.len() == 4
                && points.iter().all(|point| place.inverse_point(point.position).abs().min_element() > 0.499),
            "{points:?}"
        );
        let sum: u32 = points.iter().map(|point| point.feature).sum();
        assert_eq!(*names.get_or_insert(sum), sum, "{points:?}");
    }
}

#[test]
fn on_rough_ground_the_nearest_point_is_that_of_the_nearest_triangle() {
    let mut dice = Dice(3);
    for (spacing, roughness) in [(0.6, 0.02), (0.6, 0.1), (0.25, 0.05), (1.5, 0.6)] {
        let (shapes, triangles) = grounds(spacing, |_, _| roughness * dice.signed());
        for round in 0..80 * KINDS {
            let (shape, convex) = dice.solid(round);
            let mut place = placed(
                dice.vector().with_y(3.0),
                if (round / KINDS).is_multiple_of(4) { Quat::IDENTITY } else { dice.rotation() },
            );
            let near: Vec<_> = triangles
                .iter()
                .filter(|triangle| (triangle.vertices[0] - place.origin).with_y(0.0).length() < 1.1 + 1.5 * spacing)
                .collect();
            let drops = near
                .iter()
                .filter_map(|triangle| drystone_geom::cast_shape(*triangle, &convex, &place, Vec3::NEG_Y, 9.0));
            place.origin.y -= drops.fold(9.0, |least: f32, hit| least.at_most(hit.distance)) + 0.003 * dice.signed();
            let truth = near
                .iter()
                .fold(9.0, |least: f32, triangle| least.at_most(proximity(*triangle, &convex, &place).separation));
            for ground in &shapes {
                let (patches, _) = contacts(ground, &shape, &query(place, Vec3::ZERO));
                // Bends of under 5° count as flat for a polyhedron.
                let tolerance = if matches!(round % KINDS, 2 | 3) { 0.004 } else { 0.0015 };
                let case = format!("roughness {roughness}, round {round}: {truth} {patches:?}");
                assert!((least_separation(&patches) - truth).abs() < tolerance, "{case}");
                assert!(patches.iter().all(|patch| patch.manifold.normal.y > 0.0 || roughness > 0.5), "{case}");
            }
        }
    }
}

#[test]
fn a_mesh_is_solid_from_behind_only_if_double_sided() {
    let desc = ShapeDesc::triangles([[-2.0, 0.0, -2.0], [0.0, 0.0, 2.0], [2.0, 0.0, -2.0]]);
    let (ball, below) = (Shape::sphere(0.5).unwrap(), query(placed([0.0, -0.49, 0.0], Quat::IDENTITY), Vec3::ZERO));
    assert!(contacts(&desc.build().unwrap(), &ball, &below).0.is_empty());
    let (patches, _) = contacts(&desc.double_sided(true).build().unwrap(), &ball, &below);
    assert_eq!((patches.len(), patches[0].manifold.normal), (1, Vec3::NEG_Y));
}

#[test]
fn a_pole_that_reaches_under_a_shelf_is_not_lifted_through_it() {
    let ([shelf, _], _) = grounds(0.1, |_, _| 0.0);
    for pole in [
        Shape::cuboid([0.1, 4.0, 0.1]).unwrap(),
        Shape::capsule(0.05, 4.0).unwrap(),
        Shape::cylinder(0.05, 4.0).unwrap(),
    ] {
        // It leans away at the top, and passes the shelf's edge 20 cm off.
        let place = placed([3.5, 0.5, 0.0], math::from_rotation_vector(Vec3::Z * -0.5));
        assert!(least_separation(&contacts(&shelf, &pole, &query(place, Vec3::ZERO)).0) > MARGIN);
    }
}

#[test]
fn each_material_under_a_shape_has_its_own_patch() {
    let materials = ["ice", "grip"].map(HeightfieldMaterial::new);
    let field = HeightfieldDesc::new(vec![0.0; 9], [3, 3]).materials(materials).material_indices([0, 1, 0, 1]);
    let place = placed([0.0, 0.5, 0.0], Quat::IDENTITY);
    let (patches, _) =
        contacts(&Shape::heightfield(field).unwrap(), &Shape::cuboid([1.0; 3]).unwrap(), &query(place, Vec3::ZERO));
    assert_eq!(patches.len(), 2);
    for patch in patches {
        let side = if patch.material == Some(0) { -1.0 } else { 1.0 };
        assert!(
            patch.material.is_some() && patch.manifold.points().iter().all(|point| point.position.x * side > -0.01)
        );
    }
}

#[test]
fn kept_triangles_give_the_contacts_of_a_fresh_search_even_if_the_mesh_is_swapped() {
    let mut dice = Dice(11);
    let meshes = [0.15, 0.4].map(|spacing| grounds(spacing, |_, _| 0.03 * dice.signed()).0[1].clone());
    let (mut scratch, mut kept) = (CollideScratch::default(), NearbyTriangles::default());
    let (mut touching, mut renewals) = (0, 0);
    for round in 0..6 * KINDS {
        let ((shape, convex), mut place) = (dice.solid(round), placed(dice.vector(), dice.rotation()));
        place.origin.y = convex.extent(place.inverse_vector(Vec3::NEG_Y));
        for step in 0..40 {
            let (mesh, travel) =
                (&meshes[usize::from(step % 20 > 3)], dice.vector().with_y(0.0) * 0.1 + Vec3::X * 0.03);
            place.origin += travel;
            let (query, mut patches) = (query(place, travel), Vec::new());
            let memory = (&mut PairCache::default(), || Some(&kept));
            let (allowance, renewed) = collide_nearby([mesh, &shape], &query, memory, &mut scratch, &mut patches);
            let fresh = contacts(mesh, &shape, &query);
            assert!(patches.iter().map(|patch| patch.manifold).eq(fresh.0.iter().map(|patch| patch.manifold)));
            assert_eq!(allowance, fresh.1);
            (touching, renewals) =
                (touching + usize::from(!patches.is_empty()), renewals + usize::from(renewed.is_some()));
            kept = renewed.unwrap_or(kept);
        }
    }
    // Of 1,920 steps.
    assert!(touching > 1_000 && (48..600).contains(&renewals), "{touching} touching, {renewals} renewals");
}

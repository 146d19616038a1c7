//! Every query against the general convex routines, run on each convex piece of a world in turn.

use drystone::prelude::*;
use drystone::{HeightfieldDesc, OverlapHit};
use drystone_geom::{Convex, SupportMap, Transform, Triangle, cast_ray, cast_shape, proximity};

use crate::kit::*;

const EXTENT: f32 = 7.0;
/// Anything that touches or misses by less may go either way.
const TOLERANCE: f32 = 2e-3;

struct Piece {
    solid: Box<dyn SupportMap>,
    place: Transform,
    /// Of a one-sided triangle.
    front: Option<Vec3>,
    is_triangle: bool,
}

struct Form {
    shape: Shape,
    pieces: Vec<Piece>,
    is_convex: bool,
}

fn solid(convex: Convex, pose: Pose) -> Piece {
    Piece { solid: Box::new(convex), place: pose.into(), front: None, is_triangle: false }
}

fn forms(dice: &mut Dice) -> Vec<Form> {
    let points: Vec<_> = (0..12).map(|_| dice.vector(1.0)).collect();
    let convexes = [
        (ShapeDesc::cuboid([1.0, 2.0, 0.5]), Convex::cuboid([1.0, 2.0, 0.5])),
        (ShapeDesc::sphere(0.7), Convex::sphere(0.7)),
        (ShapeDesc::capsule(0.4, 1.5), Convex::capsule(0.4, 1.5)),
        (ShapeDesc::cylinder(0.6, 1.0), Convex::cylinder(0.6, 1.0)),
        (ShapeDesc::tapered_capsule(0.2, 0.6, 1.0), Convex::tapered_capsule(0.2, 0.6, 1.0)),
        (ShapeDesc::cone(0.8, 1.2), Convex::tapered_cylinder(0.0, 0.8, 1.2)),
        (ShapeDesc::convex(points.clone()), Ok(Convex::hull(drystone_geom::Hull::new(&points).unwrap()))),
        (ShapeDesc::cuboid([1.0; 3]).scaled([-2.0, 0.3, 1.0]), Convex::cuboid([2.0, 0.3, 1.0])),
        (ShapeDesc::sphere(0.4).offset_center_of_mass(Vec3::X), Convex::sphere(0.4)),
    ]
    .map(|(desc, convex)| (desc, convex.unwrap(), Pose::new(dice.vector(1.5), dice.rotation())));
    let form = |desc: ShapeDesc, pieces, is_convex| Form { shape: desc.build().unwrap(), pieces, is_convex };
    let mut forms: Vec<_> = convexes
        .iter()
        .map(|(desc, convex, _)| form(desc.clone(), vec![solid(convex.clone(), Pose::IDENTITY)], true))
        .collect();

    for (children, mutable) in [(&convexes[..3], false), (&convexes[2..], true)] {
        let descs = children.iter().map(|(desc, _, pose)| desc.clone().position(pose.position).rotation(pose.rotation));
        let desc = if mutable { ShapeDesc::mutable_compound(descs) } else { ShapeDesc::static_compound(descs) };
        forms.push(form(desc, children.iter().map(|(_, convex, pose)| solid(convex.clone(), *pose)).collect(), true));
    }
    let half_space = solid(Convex::cuboid([400.0; 3]).unwrap(), Pose::new([0.0, -200.0, 0.0], Quat::IDENTITY));
    forms.push(form(ShapeDesc::plane(), vec![half_space], false));

    let heights: Vec<_> = (0..20).map(|_| dice.between(-0.5, 0.5)).collect();
    let soup = ShapeDesc::triangles((0..30).map(|_| dice.vector(2.0)));
    let field = ShapeDesc::heightfield(HeightfieldDesc::new(heights, [5, 4]).holes([5]));
    for (desc, two_sided) in
        [(soup.clone(), false), (soup.double_sided(true), true), (field.scaled([-1.0, 1.0, 1.5]), false)]
    {
        let mesh = desc.build().unwrap().mesh();
        let triangles =
            mesh.indices.iter().map(|corners| Triangle::new(corners.map(|corner| mesh.vertices[corner as usize])));
        let piece = |triangle: Triangle| {
            let front = (!two_sided).then(|| triangle.normal());
            Piece { solid: Box::new(triangle), place: Transform::IDENTITY, front, is_triangle: true }
        };
        forms.push(form(desc, triangles.map(piece).collect(), false));
    }
    forms
}

fn edit(world: &mut World, forms: &[Form], dice: &mut Dice, saved: &mut Snapshot) {
    let bodies: Vec<_> = world.bodies().map(|body| body.handle()).collect();
    let (position, rotation) = (dice.vector(EXTENT), dice.rotation());
    let collider = |dice: &mut Dice, dynamic: bool| loop {
        let index = dice.below(forms.len());
        let is_plane = forms[index].shape.bounds().size().x.is_infinite();
        if (forms[index].is_convex || !dynamic) && (!is_plane || dice.below(6) == 0) {
            let desc = ColliderDesc::new(forms[index].shape.clone()).user_data(index as u64);
            break if dice.flip() { desc } else { desc.position(dice.vector(1.0)).rotation(dice.rotation()) };
        }
    };
    if bodies.len() < 25 {
        let kind = [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic][dice.below(3)];
        let desc = BodyDesc::new(kind).position(position).rotation(rotation).asleep(dice.flip());
        let desc = desc.velocity(dice.vector(4.0)).angular_velocity(dice.vector(if kind == BodyKind::Dynamic {
            4.0
        } else {
            0.2
        }));
        world.add_body(desc.collider(collider(dice, kind == BodyKind::Dynamic))).unwrap();
        return;
    }
    let body = bodies[dice.below(bodies.len())];
    let (enabled, dynamic) = (world.get(body).is_enabled(), world.get(body).kind() == BodyKind::Dynamic);
    match dice.below(10) {
        0 | 1 => world.remove_body(body).unwrap(),
        2 | 3 => world.edit(body).teleport(position, rotation).unwrap(),
        4 => world.edit(body).set_enabled(!enabled),
        5 => _ = world.add_collider(body, collider(dice, dynamic)).unwrap(),
        6 => world.edit_collider(body).set_local_pose(Pose::new(dice.vector(1.0), rotation)).unwrap(),
        7 if dice.flip() => world.snapshot_into(saved),
        7 if saved.step_count() > 0 => world.restore(saved),
        _ => world.run(1 + dice.below(4)),
    }
}

/// Each collider with the least that `measure` gives for its pieces. It is given a piece and the world's place in its frame.
fn least_of_each(
    world: &World,
    forms: &[Form],
    measure: impl Fn(&Piece, &Transform) -> Option<f32>,
) -> Vec<(ColliderHandle, f32)> {
    let present = world.colliders().filter(|collider| world.get(collider.body()).is_enabled());
    let least = |collider: ColliderRef| {
        let (pieces, place) = (&forms[collider.user_data() as usize].pieces, Transform::from(collider.pose()));
        let values = pieces.iter().filter_map(|piece| measure(piece, &(place * piece.place).inverse()));
        values.min_by(f32::total_cmp).map(|least| (collider.handle(), least))
    };
    present.filter_map(least).collect()
}

#[track_caller]
fn assert_first(hit: Option<Hit>, expected: &[(ColliderHandle, f32)]) -> usize {
    let least = expected.iter().map(|found| found.1).min_by(f32::total_cmp);
    assert_eq!(hit.is_some(), least.is_some(), "{hit:?} among {expected:?}");
    let (Some(hit), Some(least)) = (hit, least) else { return 0 };
    let own = expected.iter().find(|found| found.0 == hit.collider).map(|found| found.1);
    assert!(own.is_some_and(|own| own <= least + TOLERANCE), "{hit:?} among {expected:?}");
    assert_near(hit.distance - hit.depth, least, TOLERANCE * (1.0 + hit.depth));
    assert_near(hit.normal.length(), 1.0, 1e-4);
    usize::from(hit.distance > 0.0)
}

#[track_caller]
fn assert_overlaps(found: &[OverlapHit], separations: &[(ColliderHandle, f32)]) -> usize {
    let is_found = |collider| found.iter().any(|hit| hit.collider == collider);
    assert!(found.is_sorted_by(|a, b| a.collider < b.collider));
    assert!(found.iter().all(|hit| separations.iter().any(|known| known.0 == hit.collider)));
    for &(collider, separation) in separations {
        assert!(
            separation.abs() < TOLERANCE || is_found(collider) == (separation < 0.0),
            "{collider:?} at {separation}"
        );
    }
    found.len()
}

/// Returns how much each kind of query found.
fn check(world: &World, forms: &[Form], dice: &mut Dice) -> [usize; 6] {
    let (origin, rotation, direction) = (dice.vector(EXTENT), dice.rotation(), dice.vector(1.0).normalize());
    let (any, reach, size) = (QueryFilter::default(), dice.between(2.0, 30.0), dice.vector(4.0).abs() + 0.01);
    let start = Transform::from(Pose::new(origin, rotation));
    let is_front = |piece: &Piece, normal: Vec3| piece.front.is_none_or(|front| front.dot(normal) >= -1e-4);

    let ray = drystone_geom::Ray::new(origin, direction, reach).unwrap();
    let expected = least_of_each(world, forms, |piece, world| {
        cast_ray(&*piece.solid, &ray.in_frame(&world.inverse()))
            .filter(|hit| is_front(piece, hit.normal))
            .map(|hit| hit.distance)
    });
    let all = world.cast_ray_all(origin, direction, reach, any);
    assert!(all.len() == expected.len() && all.is_sorted_by(|a, b| a.distance <= b.distance), "{all:?} {expected:?}");
    assert!(all.iter().all(|hit| hit.point.distance(ray.at(hit.distance)) < 1e-3 && hit.normal.dot(direction) <= 0.0));
    assert_eq!(world.cast_ray(origin, direction, reach, any), all.first().copied());
    let rays = assert_first(all.first().copied(), &expected);

    let probe = &forms[dice.below(10)];
    let least_over_probe =
        |measure: &dyn Fn(&Piece) -> Option<f32>| probe.pieces.iter().filter_map(measure).min_by(f32::total_cmp);
    let expected = least_of_each(world, forms, |piece, world| {
        least_over_probe(&|own| {
            let hit =
                cast_shape(&*piece.solid, &*own.solid, &(*world * start * own.place), world.vector(direction), reach)?;
            is_front(piece, hit.normal).then_some(hit.distance - hit.depth)
        })
    });
    let sweeps = assert_first(world.cast_shape(&probe.shape, origin, rotation, direction, reach, any), &expected);

    let gap = |piece: &Piece, other: &dyn SupportMap, place: Transform| {
        Some(proximity(&*piece.solid, other, &place).separation)
    };
    let expected = least_of_each(world, forms, |piece, world| {
        least_over_probe(&|own| gap(piece, &*own.solid, *world * start * own.place))
    });
    let shapes = assert_overlaps(&world.overlap_shape(&probe.shape, origin, rotation, any), &expected);

    let (cuboid, middle) = (Convex::cuboid(size).unwrap(), Transform { origin, ..Transform::IDENTITY });
    let expected = least_of_each(world, forms, |piece, world| gap(piece, &cuboid, *world * middle));
    let boxes = assert_overlaps(&world.overlap_box(origin - 0.5 * size, origin + 0.5 * size, any), &expected);

    let mut expected = least_of_each(world, forms, |piece, world| {
        gap(piece, &Vec3::ZERO, *world * middle).map(|gap| if piece.is_triangle { gap.abs() } else { gap })
    });
    let points = assert_overlaps(&world.overlap_point(origin, any), &expected);
    expected.retain(|found| found.1 <= 0.1 * reach);
    let closest = world.closest_point(origin, 0.1 * reach, any);
    assert!(closest.is_none_or(|hit| (hit.point + hit.normal * hit.distance).distance(origin) < TOLERANCE));
    [rays, sweeps, shapes, boxes, points, assert_first(closest, &expected)]
}

#[test]
fn every_query_finds_what_brute_force_finds_between_random_edits() {
    let mut totals = [0; 6];
    for seed in 0..8 {
        let dice = &mut Dice(seed);
        let (forms, mut world, mut saved) =
            (forms(dice), World::with_settings(weightless()).unwrap(), Snapshot::default());
        for _ in 0..200 {
            edit(&mut world, &forms, dice, &mut saved);
            totals.iter_mut().zip(check(&world, &forms, dice)).for_each(|(total, found)| *total += found);
        }
    }
    assert!(totals.iter().all(|&total| total > 50), "{totals:?}");
}

#[test]
fn a_mesh_or_a_plane_can_be_swept_at_a_solid() {
    let (world, _) = world_of(weightless(), [BodyDesc::fixed(sphere(0.5)).position([0.2, 3.0, 0.3])]);
    for shape in [flat_mesh(2), flat_field(3, 1.0), Shape::plane().unwrap()] {
        let hit = world.cast_shape(&shape, Vec3::ZERO, Quat::IDENTITY, Vec3::Y, 9.0, QueryFilter::default()).unwrap();
        assert_near(hit.distance, 2.5, 1e-5);
        assert_at(hit.point, [0.2, 2.5, 0.3], 1e-5);
        assert_at(hit.normal, Vec3::NEG_Y, 1e-5);
        let overlaps =
            |y: f32| world.overlap_shape(&shape, [0.0, y, 0.0], Quat::IDENTITY, QueryFilter::default()).len();
        assert_eq!([overlaps(2.4), overlaps(2.6)], [0, 1]);
    }
}

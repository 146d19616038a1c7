//! Listing the children that an overlap touches, and splitting bodies.

use drystone::prelude::*;
use drystone::{HeightfieldDesc, MassProperties};

use crate::kit::*;

const DYNAMIC: BodyKind = BodyKind::Dynamic;

/// Children of every convex type, a mesh and a compound, 3 m apart in a grid. Each has its index plus 1 as user data.
fn children(count: usize, dice: &mut Dice) -> Vec<ShapeDesc> {
    let child = |index: usize| {
        let (size, sides) = (dice.between(0.2, 0.5), dice.vector(0.8).abs() + 0.2);
        let desc = match dice.below(6) {
            0 => ShapeDesc::sphere(size),
            1 => ShapeDesc::cylinder(size, 1.0),
            2 => ShapeDesc::convex((0..12).map(|_| dice.vector(0.5))),
            3 => ShapeDesc::from(Shape::cuboid(sides).unwrap().mesh()),
            4 => ShapeDesc::static_compound([-0.3, 0.3].map(|x| ShapeDesc::cuboid([size; 3]).position([x, 0.0, 0.0]))),
            _ => ShapeDesc::cuboid(sides),
        };
        let place = Vec3::from([index % 3, index / 3 % 3, index / 9].map(|at| 3.0 * at as f32));
        desc.position(place).rotation(dice.rotation()).user_data(index as u32 + 1)
    };
    (0..count).map(child).collect()
}

fn compound(children: Vec<ShapeDesc>, dice: &mut Dice) -> ShapeDesc {
    if dice.flip() { ShapeDesc::static_compound(children) } else { ShapeDesc::mutable_compound(children) }
}

fn every_child() -> QueryFilter<'static> {
    QueryFilter::default().every_child(true)
}

/// The index and the user data of each child that a body has.
fn children_of(world: &World, body: BodyHandle) -> Vec<(usize, u32)> {
    let all = world.overlap_box(Vec3::NEG_INFINITY, Vec3::INFINITY, every_child());
    all.iter().filter(|hit| hit.body == body).map(|hit| (hit.sub_shape.index, hit.sub_shape.user_data)).collect()
}

#[test]
fn an_overlap_lists_the_children_that_it_would_find_as_bodies_of_their_own() {
    let (mut dice, mut listed) = (Dice(1), 0);
    for _ in 0..6 {
        let parts = children(27, &mut dice);
        let whole = compound(parts.clone(), &mut dice).build().unwrap();
        let (together, _) = world_of(weightless(), [BodyDesc::fixed(&whole), BodyDesc::fixed(&whole)]);
        let mut apart = World::new();
        for part in parts {
            apart.add_body(BodyDesc::fixed(part.clone()).position(part.position).rotation(part.rotation)).unwrap();
        }
        for _ in 0..30 {
            let (at, rotation, size) = (dice.vector(3.0) + 3.0, dice.rotation(), dice.between(0.5, 4.0));
            let probes = [sphere(size), cuboid(size, 1.0, 5.0), cubes("compound", size, &[[0.0; 3], [2.0, 0.0, 0.0]])];
            let (probe, point) = (&probes[dice.below(3)], (at / 3.0).round() * 3.0 + dice.vector(0.3));
            let ask = |world: &World, filter| {
                let in_box = world.overlap_box(at - size, at + size, filter);
                [world.overlap_shape(probe, at, rotation, filter), in_box, world.overlap_point(point, filter)]
            };
            let (alone, once) = (ask(&apart, QueryFilter::default()), ask(&together, QueryFilter::default()));
            for ((found, alone), once) in ask(&together, every_child()).iter().zip(&alone).zip(once) {
                let twice = [0, 1].into_iter().flat_map(|body| alone.iter().map(move |hit| (body, hit.body.index())));
                assert!(found.iter().map(|hit| (hit.body.index(), hit.sub_shape.index)).eq(twice));
                assert_eq!(once.len(), if alone.is_empty() { 0 } else { 2 });
                listed += alone.len();
            }
            let on_shape = whole.overlapping_sub_shapes(probe, Pose::new(at, rotation));
            assert!(on_shape.iter().map(|child| child.index).eq(alone[0].iter().map(|hit| hit.body.index())));
        }
        assert!(whole.overlapping_sub_shapes(&sphere(9.0), Pose::new(Vec3::NAN, Quat::IDENTITY)).is_empty());
    }
    assert!(listed > 1000, "{listed}");
}

/// The mass of some bodies together, their momentum, and their angular momentum about a point.
fn totals(world: &World, bodies: &[BodyHandle], about: Vec3) -> (f32, Vec3, Vec3) {
    bodies.iter().map(|&body| world.get(body)).fold(Default::default(), |(mass, linear, angular), body| {
        let (momentum, rotation) = (body.velocity() * body.mass(), body.rotation());
        let spin = rotation * (body.inertia() * (rotation.inverse() * body.angular_velocity()));
        (mass + body.mass(), linear + momentum, angular + spin + (body.center_of_mass() - about).cross(momentum))
    })
}

/// Splits a body, and insists that its points' velocities, its mass and both its momenta are as they were.
fn split_and_conserve(
    world: &mut World,
    body: BodyHandle,
    split: impl FnOnce(BodyMut) -> Result<BodyHandle, drystone::Error>,
) -> BodyHandle {
    let (center, velocity, spin) =
        (world.get(body).center_of_mass(), world.get(body).velocity(), world.get(body).angular_velocity());
    let (pose, (mass, linear, angular)) = (world.get(body).pose(), totals(world, &[body], center));
    let piece = split(world.edit(body)).unwrap();
    for part in [body, piece].map(|body| world.get(body)) {
        assert_at(part.position(), pose.position, 1e-4);
        assert_eq!((part.rotation(), part.angular_velocity()), (pose.rotation, spin));
        assert_at(part.velocity(), velocity + spin.cross(part.center_of_mass() - center), 1e-3);
    }
    let after = totals(world, &[body, piece], center);
    assert_near(after.0, mass, 1e-5 * mass);
    assert_at(after.1, linear, 1e-4 * linear.length());
    assert_at(after.2, angular, 1e-3 * angular.length());
    piece
}

fn tumbling(desc: BodyDesc, dice: &mut Dice) -> BodyDesc {
    let scale = dice.vector(1.0).map(|factor| factor + 0.7f32.copysign(factor));
    let desc = desc.position(dice.vector(20.0)).rotation(dice.rotation()).density(dice.between(1.0, 8000.0));
    let desc = desc.velocity(dice.vector(10.0) + 11.0).angular_velocity(dice.vector(3.0)).enabled(dice.below(5) > 0);
    if dice.flip() { desc.scale(scale) } else { desc }
}

#[test]
fn splitting_children_off_conserves_mass_momentum_and_angular_momentum() {
    let mut dice = Dice(2);
    for round in 0..60 {
        let shape = compound(children(18, &mut dice), &mut dice);
        let shape = match dice.below(3) {
            0 => shape.scaled([1.5, -1.0, 0.7]),
            1 => shape.offset_center_of_mass(dice.vector(0.3)),
            _ => shape,
        };
        let collider = ColliderDesc::new(shape).position(dice.vector(1.0)).rotation(dice.rotation());
        let other = ColliderDesc::new(cube(0.5)).density(dice.between(1.0, 8000.0));
        let desc = tumbling(BodyDesc::new(DYNAMIC).collider(collider).collider(other), &mut dice);
        let (mut world, [body]) = world_of(weightless(), [desc]);

        // Every way of setting the mass properties outright, each near what the shape would give.
        let (center, scale) = (world.get(body).local_center_of_mass(), world.get(body).scale());
        if round % 2 == 1 {
            world.edit(body).set_mass(dice.between(0.01, 1e5)).unwrap();
        }
        if round % 3 == 1 {
            world.edit(body).set_center_of_mass(Some((center + dice.vector(0.1)) / scale)).unwrap();
        }
        if round % 5 == 1 {
            let largest = world.get(body).principal_inertia().0.max_element();
            world.edit(body).set_inertia(Some((dice.vector(0.3) + 2.0) * largest)).unwrap();
        }
        for indices in [&[4, 11, 4][..], &[7]] {
            split_and_conserve(&mut world, body, |mut body| body.split_sub_shapes(indices, DYNAMIC));
        }
    }
}

#[test]
fn a_body_that_is_weighed_from_another_solid_conserves_its_momenta_too() {
    let mut dice = Dice(3);
    let row = cubes("compound", 1.0, &[[-1.0, 0.0, 0.0], [0.0; 3], [1.0, 0.0, 0.0]]);
    for _ in 0..8 {
        let desc = BodyDesc::dynamic(&row).weighed_from(MassProperties::cuboid([3.1, 0.9, 0.9]));
        let (mut world, [body]) = world_of(weightless(), [tumbling(desc, &mut dice)]);
        split_and_conserve(&mut world, body, |mut body| body.split_sub_shapes(&[2], DYNAMIC));
    }
}

#[test]
fn a_rest_that_no_solid_could_make_up_is_weighed_from_its_shape() {
    let pair = cubes("compound", 1.0, &[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]]);
    let (mut world, [body]) = world_of(weightless(), [BodyDesc::dynamic(pair).mass(12.0).inertia([0.01; 3])]);
    let piece = world.edit(body).split_sub_shapes(&[1], DYNAMIC).unwrap();
    for (part, x) in [(body, -1.0), (piece, 1.0)] {
        assert_at(world.get(part).center_of_mass(), [x, 0.0, 0.0], 1e-6);
        assert_at(world.get(part).principal_inertia().0, [1.0; 3], 1e-5);
    }
}

#[test]
fn colliders_that_are_split_off_keep_their_handles_and_conserve_the_momenta() {
    let mut dice = Dice(4);
    for round in 0..12 {
        let collider =
            |part: ShapeDesc| ColliderDesc::new(part.clone()).position(part.position).rotation(part.rotation);
        let mut desc = tumbling(BodyDesc::new(DYNAMIC), &mut dice);
        desc.colliders = children(6, &mut dice).into_iter().map(collider).collect();
        desc.mass = (round % 2 == 0).then(|| dice.between(0.1, 1e4));
        let (mut world, [body]) = world_of(weightless(), [desc]);
        let all: Vec<_> = world.get(body).colliders().collect();
        let places: Vec<_> = world.colliders().map(|collider| collider.pose().position).collect();
        let piece = split_and_conserve(&mut world, body, |mut body| body.split_colliders(&[all[4], all[1]], DYNAMIC));
        assert!(world.get(piece).colliders().eq([all[1], all[4]]) && world.get(body).colliders().len() == 4);
        assert_eq!(world.collider(all[4]).unwrap().body(), piece);
        world.colliders().zip(places).for_each(|(collider, place)| assert_at(collider.pose().position, place, 1e-4));
    }
}

#[test]
fn the_other_children_keep_their_indices_until_none_is_left() {
    let mut dice = Dice(5);
    for _ in 0..6 {
        let mut parts = children(9, &mut dice);
        parts[2] = ShapeDesc::static_compound([]);
        let shape = compound(parts, &mut dice).build().unwrap();
        let desc = tumbling(BodyDesc::dynamic(&shape), &mut dice).enabled(true).mass(50.0);
        let (mut world, [body, twin]) = world_of(weightless(), [desc.clone(), desc]);
        let (mut left, mut pieces) = (children_of(&world, body), Vec::new());
        let original = left.clone();
        while !left.is_empty() {
            let (index, user_data) = left.remove(dice.below(left.len()));
            pieces.push(world.edit(body).split_sub_shapes(&[index], DYNAMIC).unwrap());
            assert_eq!(children_of(&world, pieces[pieces.len() - 1]), [(0, user_data)]);
            assert_eq!(children_of(&world, body), left);
            assert_eq!(children_of(&World::from_desc(&world.to_desc()).unwrap(), body), left);
        }
        assert_near(totals(&world, &pieces, Vec3::ZERO).0, 50.0, 1e-3);
        assert!(world.get(body).shape().unwrap().bounds().is_empty());
        assert!(original.len() == 8 && children_of(&world, twin) == original);
    }
}

#[test]
fn a_piece_has_the_settings_of_its_body_and_collider() {
    let pair = cubes("compound", 1.0, &[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]]);
    let collider = ColliderDesc::new(pair).name("wall").friction(0.9).density(30.0).layers(4).user_data(6);
    let wall = BodyDesc::new(BodyKind::Kinematic).collider(collider).name("house").restitution(0.3).group(2);
    let wall = wall.scale(2.0).user_data(5).gravity_scale(0.5).angular_velocity([0.0, 0.0, 1.5]);
    let (mut world, [wall, ghost]) = world_of(weightless(), [wall, ball([9.0; 3])]);
    world.exclude_pair(wall, ghost).unwrap();
    let piece = world.edit(wall).split_sub_shapes(&[1], DYNAMIC).unwrap();

    let (body, collider) = (world.get(piece), world.collider(world.first_collider(piece)).unwrap());
    assert_eq!((body.kind(), body.scale(), body.user_data(), body.name()), (DYNAMIC, Vec3::splat(2.0), 5, None));
    assert_eq!((body.mass(), body.gravity_scale(), body.velocity()), (240.0, 0.5, Vec3::new(0.0, 3.0, 0.0)));
    assert_eq!((collider.friction(), collider.restitution(), collider.user_data()), (0.9, 0.3, 6));
    assert_eq!(collider.filter(), Filter::default().layers(4).group(2));
    assert!(world.excluded_pairs().eq([[wall, ghost], [ghost, piece]]));
    assert_eq!((world.get(wall).velocity(), world.get(wall).angular_velocity().z), (Vec3::ZERO, 1.5));
}

/// Two static shelves with a sleeping box on each, as children or as colliders. The first child is empty.
fn shelves(as_colliders: bool) -> (World, [BodyHandle; 3]) {
    let shelf = |x: f32| ShapeDesc::cuboid([2.0, 0.2, 2.0]).position([x, -0.1, 0.0]);
    let parts = [ShapeDesc::static_compound([]), shelf(-2.0), shelf(2.0)];
    let mut desc = BodyDesc::new(BodyKind::Static);
    desc.colliders = match as_colliders {
        true => parts.map(|part| ColliderDesc::new(part.clone()).position(part.position)).into(),
        false => vec![ShapeDesc::static_compound(parts).into()],
    };
    let (mut world, bodies) = world_of(Settings::default(), [desc, block([-2.0, 0.5, 0.0]), block([2.0, 0.5, 0.0])]);
    world.run(60);
    (world, bodies)
}

fn split_right_shelf(world: &mut World, wall: BodyHandle) -> BodyHandle {
    let own_collider = world.get(wall).colliders().nth(2);
    match own_collider {
        Some(shelf) => world.edit(wall).split_colliders(&[shelf], DYNAMIC).unwrap(),
        None => world.edit(wall).split_sub_shapes(&[2], DYNAMIC).unwrap(),
    }
}

#[test]
fn a_shelf_that_breaks_off_a_static_wall_falls_with_its_load_and_leaves_the_rest_asleep() {
    for as_colliders in [false, true] {
        let (mut world, [wall, left, right]) = shelves(as_colliders);
        let held = world.contacts_of(left).unwrap().next().unwrap();
        assert!(world.get(left).is_asleep() && world.get(right).is_asleep());
        let piece = split_right_shelf(&mut world, wall);
        assert!(world.get(left).is_asleep() && !world.get(right).is_asleep());

        let mut ended = Vec::new();
        for _ in 0..30 {
            world.step();
            for event in world.events_for(wall) {
                let EventKind::ContactEnd { second, .. } = event.kind else { panic!("{event:?}") };
                ended.push(second.body);
            }
        }
        assert_eq!(ended, [right]);
        assert!(world.get(left).is_asleep() && world.contacts_of(left).unwrap().eq([held]));
        for body in [piece, right] {
            assert_at(world.get(body).velocity(), [0.0, -0.5 * G, 0.0], 0.01);
        }
    }
}

#[test]
fn snapshots_rewind_a_split_and_carry_one() {
    for as_colliders in [false, true] {
        let (mut world, [wall, ..]) = shelves(as_colliders);
        let (before, hash) = (world.snapshot(), world.state_hash());
        let piece = split_right_shelf(&mut world, wall);
        let bytes = world.snapshot().to_bytes();
        world.run(20);
        let outcome = world.state_hash();

        world.restore(&before);
        assert!(world.state_hash() == hash && world.body(piece).is_err());
        split_right_shelf(&mut world, wall);
        let mut loaded = World::new();
        loaded.restore(&Snapshot::from_trusted_bytes(&bytes).unwrap());
        for world in [&mut world, &mut loaded] {
            world.run(20);
            assert_eq!(world.state_hash(), outcome);
        }
    }
}

#[test]
fn a_split_that_is_refused_changes_nothing() {
    let field = ShapeDesc::from(HeightfieldDesc::new(vec![0.0; 4], [2, 2]));
    let level = ShapeDesc::static_compound([ShapeDesc::sphere(1.0), field, ShapeDesc::sphere(1.0)]);
    let (mut world, [level, lone]) = world_of(weightless(), [BodyDesc::fixed(level), ball([9.0; 3])]);
    let walker = world.add_character(CharacterDesc::new(sphere(0.5))).unwrap();
    let (walker, own) = world.character(walker).map(|walker| (walker.body(), walker.collider())).unwrap();
    world.edit(level).split_sub_shapes(&[2], DYNAMIC).unwrap();
    let (hash, whole) = (world.state_hash(), world.first_collider(level));

    assert_refused(world.edit(level).split_sub_shapes(&[0, 3], DYNAMIC), &["indices[1]", "only 3 children"]);
    assert_refused(world.edit(level).split_sub_shapes(&[0, 2], DYNAMIC), &["indices[1]", "split off already"]);
    assert_refused(world.edit(level).split_sub_shapes(&[], DYNAMIC), &["indices", "at least one"]);
    assert_refused(world.edit(level).split_sub_shapes(&[0, 1], DYNAMIC), &["heightfield", "dynamic"]);
    assert_refused(world.edit(lone).split_sub_shapes(&[0], DYNAMIC), &["sphere", "no children"]);
    assert_refused(world.edit(level).split_colliders(&[whole], DYNAMIC), &["heightfield", "dynamic"]);
    assert_refused(world.edit(level).split_colliders(&[], DYNAMIC), &["colliders", "at least one"]);
    assert_refused(world.edit(lone).split_colliders(&[whole], DYNAMIC), &["colliders[0]", "another body"]);
    assert_refused(world.edit(walker).split_colliders(&[own], DYNAMIC), &["colliders[0]", "character"]);
    assert_eq!(world.state_hash(), hash);
    world.edit(level).split_sub_shapes(&[1], BodyKind::Kinematic).unwrap();
}

#[test]
fn each_begin_has_one_end_while_a_heap_is_broken_up_at_random() {
    let mut dice = Dice(6);
    let mut world = World::new();
    world.add_body(floor()).unwrap();
    for level in 0..6 {
        let brick =
            |at: u8| ShapeDesc::cuboid([0.5; 3]).position([0.5 * f32::from(at % 3), 0.0, 0.5 * f32::from(at / 3)]);
        let slab = BodyDesc::dynamic(compound((0..9).map(brick).collect(), &mut dice));
        let slab = slab.collider(ColliderDesc::new(sphere(0.25)).position([-0.5, 0.0, 0.0]));
        world.add_body(slab.position(dice.vector(0.3).with_y(0.25 + 0.5 * level as f32))).unwrap();
    }
    let (mut touching, mut splits) = (std::collections::BTreeSet::new(), 0);
    for step in 0..=150 {
        let hits = world.overlap_shape(&sphere(0.4), dice.vector(1.5).abs(), Quat::IDENTITY, every_child());
        for hit in hits.iter().filter(|hit| hit.body.index() > 0).take(1) {
            let kind = [BodyKind::Static, BodyKind::Kinematic, DYNAMIC, DYNAMIC, DYNAMIC][dice.below(5)];
            let mut collider = world.collider_mut(hit.collider).unwrap();
            match collider.as_ref().shape().desc().form.children().is_empty() {
                true => world.edit(hit.body).split_colliders(&[hit.collider], kind).unwrap(),
                false => collider.split_sub_shapes(&[hit.sub_shape.index], kind).unwrap(),
            };
            splits += 1;
        }
        if step == 150 {
            let all: Vec<_> = world.bodies().map(|body| body.handle()).collect();
            world.remove_bodies(&all, Wake::Touching).unwrap();
        }
        world.step();
        for event in world.events() {
            let names = |sides: [drystone::Side; 2]| sides.map(|side| (side.body, side.collider));
            match event.kind {
                EventKind::ContactBegin { first, second, .. } => assert!(touching.insert(names([first, second]))),
                EventKind::ContactEnd { first, second, .. } => assert!(touching.remove(&names([first, second]))),
                _ => {}
            }
        }
    }
    assert!(touching.is_empty() && splits > 50, "{touching:?} after {splits} splits");
}

#[test]
fn a_piece_of_a_scenes_body_keeps_its_collider_when_the_nodes_are_removed() {
    use drystone::scene::{Node, RigidBody};

    for removes_wall in [false, true] {
        let mut scene = Scene::new();
        let wall = scene.add(Node::new().rigid_body(RigidBody::dynamic())).unwrap();
        let brick = |x: f32| Node::new().position([x, 0.0, 0.0]).geometry(Geometry::cuboid([0.5; 3]));
        let bricks = [0.0, 1.0, 2.0].map(|x| scene.add_child(wall, brick(x)).unwrap());
        scene.play().unwrap();
        let mut body = scene.body_mut(wall).unwrap();
        let collider = body.as_ref().colliders().last().unwrap();
        let piece = body.split_colliders(&[collider], DYNAMIC).unwrap();

        scene.remove(if removes_wall { wall } else { bricks[2] }).unwrap();
        let world = scene.world().unwrap();
        assert_eq!(world.body(piece).unwrap().colliders().collect::<Vec<_>>(), [collider]);
        assert_eq!(world.collider_count(), if removes_wall { 1 } else { 3 });
    }
}
